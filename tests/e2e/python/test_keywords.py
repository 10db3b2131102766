"""The table of options as Python's keywords, and the advice and warnings that name them."""

import collections.abc
import io
import types
import typing

import pyarrow as pa
import pytest

import colwire as cw
from colwire import _core, _types


def plain_type(hint):
    """The first type that a hint allows, without its parameters."""
    origin = typing.get_origin(hint)
    if origin in (typing.Union, types.UnionType):
        return plain_type(typing.get_args(hint)[0])
    return {typing.Literal: str, collections.abc.Sequence: list, collections.abc.Mapping: dict}.get(origin, hint)


@pytest.mark.parametrize(
    ("typed", "table"),
    [(_types.InputOptions, _core.input_options), (_types.OutputOptions, _core.output_options), (_types.Limits, {})],
)
def test_the_typed_keywords_are_those_of_the_table(typed, table):
    assert {name: plain_type(hint) for name, hint in typing.get_type_hints(typed).items()} == table | _core.limits


def test_write_and_convert_take_the_options_of_the_output(tmp_path):
    data = pa.table({"s": ["=1", None], "t": pa.array([0, 1], pa.timestamp("s", "Asia/Tokyo"))})
    output = {"csv_delimiter": ";", "null": "", "crlf": True, "defuse_formulas": True, "time_style": "iso"}
    want = b'"\'=1";"1970-01-01T00:00:00Z"\r\n;"1970-01-01T00:00:01Z"\r\n'
    cw.write(file := io.BytesIO(), data, format="CSV", **output)
    assert file.getvalue() == want
    cw.write(tmp_path / "a.native", data)
    cw.convert(tmp_path / "a.native", tmp_path / "a.csv", output=output)
    assert (tmp_path / "a.csv").read_bytes() == want
    with pytest.raises(TypeError, match="output does not apply"):
        cw.convert(tmp_path / "a.native", tmp_path / "a.parquet", output=output)


def test_a_wrong_keyword_is_refused_at_once(tmp_path):
    for wrong in [{"delimiter": ";"}, {"round": "no"}, {"skip_lines": -1}, {"rename": ["a"]}, {"null": 0}]:
        with pytest.raises(TypeError, match=next(iter(wrong))):
            cw.read(b"1\n", format="CSV", **wrong)
    with pytest.raises(cw.Error, match="csv_delimiter: expected one character") as raised:
        cw.read(b"1\n", format="CSV", csv_delimiter=";;")
    assert raised.value.code == cw.ErrorCode.INVALID_ARGUMENT
    with pytest.raises(cw.Error, match="cannot open"):
        cw.read(tmp_path / "missing.csv")


def test_advice_is_spelled_as_a_keyword():
    with pytest.raises(cw.Error, match="pass day_first=True; .*, pass day_first=False$"):
        cw.read(b"01/02/2024\n", format="CSV", structure="d Date").to_arrow()
    with pytest.raises(cw.Error, match=r"max_line_bytes = 4; to raise it, pass max_line_bytes=\.\.\.$"):
        cw.read(b"a long row\n", format="TSV", max_line_bytes=4).to_arrow()
    with pytest.raises(cw.Error, match="framed HTTP response$"):  # Only the command has an option for that.
        cw.read(b"event: data\ndata: AQE=\n\n")


def test_advice_is_spelled_as_a_keyword_in_the_error_of_another_library():
    text = b"2024-01-01 00:00:00\n" * 200_000 + b"2024-01-01 00:00:00.5\n"
    rows = cw.read(text, format="CSV", structure="t DateTime")
    with pytest.raises((pa.ArrowException, OSError), match="line 200001.*pass round=True"):
        pa.table(rows)
