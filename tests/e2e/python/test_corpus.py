"""Every case in four dataframe libraries, against the server's JSON; and through Parquet and back."""

import datetime
import io
import json
import math
from decimal import Decimal
from fractions import Fraction

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import colwire as cw
from corpus import each_case
from harness import assert_same

SECONDS = {"s": 1, "ms": Fraction(1, 10**3), "us": Fraction(1, 10**6), "ns": Fraction(1, 10**9)}
INTERVALS = {"IntervalDay": 86400, "IntervalNanosecond": SECONDS["ns"]}
EPOCH = datetime.datetime(1970, 1, 1)
DUCKDB = duckdb.connect(config={"threads": 1})

LOADERS = {
    "pyarrow": pa.table,
    "polars": lambda result: pl.DataFrame(result).to_arrow(),
    "pandas": lambda result: pa.Table.from_pandas(result.to_pandas()),
    "duckdb": lambda result: DUCKDB.from_arrow(result).to_arrow_table(),
}


class Pairs(list):
    """A JSON object, whose keys may repeat."""


def parse(data):
    text = data.decode(errors="surrogateescape") if isinstance(data, bytes) else data
    return json.loads(text, parse_float=Decimal, object_pairs_hook=Pairs, strict=False)


def seconds_in(text):
    """Of `2020-01-01T00:00:00.5Z` or `-100:00:00.5`."""
    if text.endswith("Z"):
        whole = (datetime.datetime.fromisoformat(text[:19]) - EPOCH) // datetime.timedelta(seconds=1)
        return whole + Fraction("0" + text[19:-1])
    hours, minutes, seconds = map(Fraction, text.lstrip("-").split(":"))
    return (hours * 3600 + minutes * 60 + seconds) * (-1 if text[0] == "-" else 1)


def same(got, want, slack):
    """Whether an Arrow scalar means what the server printed. Times may differ by less than `slack` seconds."""
    if not got.is_valid or want is None:
        return not got.is_valid and want is None
    match got:
        case pa.DictionaryScalar():
            return same(got.value, want, slack)
        case pa.StructScalar() if got.type[0].name == "empty":
            return want == []
        case pa.StructScalar() if got.type[0].name[0].isupper():
            (alternative,) = (value for value in got.values() if value.is_valid)
            return same(alternative, want, slack)
        case pa.StructScalar() if got.type[0].name == "key":
            text = isinstance(got[0].as_py(), str | bytes | datetime.date)
            return same(got[0], want[0] if text else parse(want[0]), slack) and same(got[1], want[1], slack)
        case pa.StructScalar():
            values = [value for _, value in want] if isinstance(want, Pairs) else want
            return all(same(*pair, slack) for pair in zip(got.values(), values, strict=True))
        case pa.ListScalar():
            return all(same(*pair, slack) for pair in zip(got, want, strict=True))
        case pa.TimestampScalar() | pa.DurationScalar() | pa.MonthDayNanoIntervalScalar():
            if isinstance(got, pa.MonthDayNanoIntervalScalar):
                seconds = got.value.days * 86400 + got.value.nanoseconds * SECONDS["ns"]
            else:
                seconds = got.value * SECONDS[got.type.unit]
            return abs(seconds - (seconds_in(want) if isinstance(want, str) else want)) < slack
        case pa.Date32Scalar():
            return got.as_py().isoformat() == want
        case pa.FloatScalar() | pa.DoubleScalar():
            return pa.scalar(float(want), got.type) == got or (want in ("nan", "-nan") and math.isnan(got.as_py()))
        case pa.BinaryScalar():
            data = got.as_buffer().to_pybytes()
            return (isinstance(want, str) and data == want.encode(errors="surrogateescape")) or parse(data) == want
    return got.as_py() == want


@each_case("read")
def test_loads_with_the_servers_values(server, case):
    native = case.ask(server, "Native")
    printed = case.ask(
        server, "JSONCompactEachRow", date_time_output_format="iso", output_format_json_quote_denormals=1
    )
    want = [parse(line) for line in printed.split(b"\n") if line]
    binary = False
    try:
        cw.read(native).to_arrow()
    except cw.Error as error:
        assert "binary_strings" in str(error) and error.column
        binary = True
        with pytest.raises(UnicodeDecodeError):
            printed.decode()

    for library, load in LOADERS.items():
        result = cw.read(native, binary_strings=binary)
        table = load(result)
        table.validate(full=True)
        assert (table.column_names, len(table)) == ([name for name, _ in result.columns], len(want))
        slack = SECONDS["us" if library == "duckdb" else "ns"]  # DuckDB has nothing finer with a zone.
        for index, (name, type) in enumerate(result.columns):
            for row in range(0, len(want), 1 + len(want) // 40):
                got, value = table[index][row], want[row][index]
                value = int(value) * INTERVALS[type] if type in INTERVALS else value
                assert same(got, value, slack), f"{library}, {name} {type}, row {row}: {got!r} is not {value!r}"


@each_case("read")
def test_lossless_comes_back_through_parquet(server, case):
    native, parquet, back = case.ask(server, "Native"), io.BytesIO(), io.BytesIO()
    pq.write_table(pa.table(cw.read(native, lossless=True)), parquet)
    cw.write(back, pq.ParquetFile(parquet).read())
    # RowBinary has the type of each value in a Dynamic or JSON.
    format = "RowBinaryWithNamesAndTypes"
    assert_same(server.read(back.getvalue(), format=format), server.read(native, format=format))


def test_an_empty_result_is_a_table_with_no_columns(server):
    native = server.query("SELECT number FROM numbers(0)", "Native")
    assert cw.read(native).to_arrow().shape == cw.read(native).to_polars().shape == (0, 0)
    assert cw.read(native).to_pandas().shape == (0, 0)
