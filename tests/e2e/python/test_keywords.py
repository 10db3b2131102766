"""The table of options as Python's keywords, and the advice and warnings that name them."""

import collections.abc
import datetime as dt
import io
import types
import typing
import warnings
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import colwire as cw
from colwire import _core, _types
from harness import table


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


def test_read_takes_each_kind_of_option(tmp_path):
    text = "Report\nday;price;note;extra\n01/02/2024;1.234,5;NA;x\nsoon;1;é;x\n02/02/2024;2;é;x\n".encode("latin-1")
    with pytest.warns(cw.DataWarning, match="1 "):
        rows = cw.read(
            text,
            format="CSVWithNames",
            structure="day Date, cost Decimal(9, 2), note Nullable(String)",
            rename={"price": "cost"},
            skip_unknown_columns=True,
            encoding="latin1",
            skip_lines=1,
            csv_delimiter=";",
            null="NA",
            decimal_comma=True,
            thousands=".",
            day_first=True,
            max_errors=1,
            rejects=tmp_path / "bad",
        ).to_arrow()
    assert [tuple(row.values()) for row in rows.to_pylist()] == [
        (dt.date(2024, 2, 1), Decimal("1234.5"), None),
        (dt.date(2024, 2, 2), Decimal(2), "é"),
    ]
    assert b"soon" in (tmp_path / "bad").read_bytes()


def test_write_and_convert_take_the_options_of_the_output(tmp_path):
    data = pa.table({"s": ["=1", None], "t": pa.array([0, 1], pa.timestamp("s", "Asia/Tokyo"))})
    output = {"csv_delimiter": ";", "null": "", "crlf": True, "defuse_formulas": True, "time_style": "iso"}
    want = b'"\'=1";"1970-01-01T00:00:00Z"\r\n;"1970-01-01T00:00:01Z"\r\n'
    cw.write(file := io.BytesIO(), data, format="CSV", **output)
    assert file.getvalue() == want
    cw.write(tmp_path / "a.native", data)
    cw.convert(tmp_path / "a.native", tmp_path / "a.csv", output=output)
    assert (tmp_path / "a.csv").read_bytes() == want


def test_write_and_convert_round_only_when_asked(tmp_path):
    data = pa.table({"t": pa.array([1999], pa.timestamp("ms", "UTC")), "d": [Decimal("1.26")]})
    structure = "t DateTime, d Decimal(5, 1)"
    with pytest.raises(cw.Error, match="pass round=True") as raised:
        cw.write(tmp_path / "a.tsv", data, structure=structure)
    assert (raised.value.row, raised.value.column) == (1, "t")
    cw.write(tmp_path / "a.tsv", data, structure=structure, round=True)
    pq.write_table(data, tmp_path / "a.parquet")
    cw.convert(tmp_path / "a.parquet", tmp_path / "b.tsv", structure=structure, round=True)
    assert (tmp_path / "a.tsv").read_text() == (tmp_path / "b.tsv").read_text() == "1970-01-01 00:00:01\t1.3\n"


def test_text_in_compression_frames_is_read_as_advised(server):
    frames = server.query("SELECT 7 AS n", "CSVWithNames", compress=1)
    with pytest.raises(cw.Error, match="pass compressed=True"):
        cw.read(frames, format="CSVWithNames")
    assert cw.read(frames, format="CSVWithNames", compressed=True).to_arrow().to_pydict() == {"n": [7]}


def test_text_in_compression_frames_is_inserted(server, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_bytes(server.query("SELECT '007' AS s", "CSV", compress=1))
    client = cw.connect(server.tcp_url)
    with table(server, "(s String) ENGINE = Memory") as name:
        assert client.insert(name, path, compressed=True) == client.insert(name, cw.read(path, compressed=True)) == 1
        assert server.query(f"SELECT s FROM {name}", "TSV") == b"007\n007\n"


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
    with pytest.raises((pa.ArrowException, OSError), match="pass binary_strings=True"):
        pa.table(cw.read(b"\x01\xff", format="RowBinary", structure="s String"))


def test_a_guessed_format_warns_at_the_callers_line_and_a_named_one_does_not(tmp_path):
    (path := tmp_path / "a.csv").write_text("name,2023,2024\nx,1,2\n")
    with pytest.warns(cw.DataWarning, match='pass format="CSVWithNames"') as caught:
        cw.read(path).to_arrow()
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        assert cw.read(path, format="CSV").to_arrow().num_rows == 2
        with pytest.raises(cw.DataWarning):
            cw.read(path).to_arrow()
