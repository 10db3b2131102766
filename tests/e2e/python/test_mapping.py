"""The Arrow type of each ClickHouse type, and what users' tables become."""

import datetime as dt
import io
import uuid
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import colwire as cw

TEXT = pa.large_string()
CATEGORY = pa.dictionary(pa.int32(), TEXT)
NOON = dt.datetime(2024, 1, 2, 12, 0, 0, 500000)
ID = uuid.UUID("550e8400-e29b-41d4-a716-446655440000")
LONG = "more than twelve bytes"


def required(name, type):
    return pa.field(name, type, nullable=False)


@pytest.mark.parametrize(
    ("type", "arrow"),
    [
        ("Int128", TEXT),
        ("Decimal(9, 2)", pa.decimal128(9, 2)),
        ("Decimal(39, 2)", TEXT),
        ("DateTime", pa.timestamp("s", "UTC")),
        ("DateTime64(4, 'Asia/Tokyo')", pa.timestamp("us", "Asia/Tokyo")),
        ("DateTime64(0, 'Fixed/UTC+03:00:00')", pa.timestamp("s", "Etc/GMT-3")),
        ("DateTime64(0, 'Fixed/UTC+05:45:00')", pa.timestamp("s", "UTC")),
        ("Time64(3)", pa.duration("ms")),
        ("IntervalWeek", pa.duration("s")),
        ("IntervalYear", pa.int64()),
        ("Enum8('a' = 1)", CATEGORY),
        ("LowCardinality(Nullable(String))", CATEGORY),
        ("FixedString(3)", pa.binary(3)),
        ("Variant(String, UInt8)", pa.struct({"String": TEXT, "UInt8": pa.uint8()})),
        ("JSON", TEXT),
    ],
)
def test_exported_type(type, arrow):
    assert pa.schema(cw.read(b"", format="TSV", structure=f"c {type}")).types == [arrow]


def test_what_lies_under_a_null_does_not_matter(server):
    sql = "SELECT nullIf(materialize('\\xff'), '\\xff') s, CAST(NULL AS Nullable(Enum8('a' = 1))) e"
    assert cw.read(server.query(sql, "Native")).to_arrow().to_pylist() == [{"s": None, "e": None}]


def test_a_decimal_past_its_precision_needs_lossless(server):
    native = server.query("SELECT CAST(toDecimal32(12345, 0) AS Decimal(3, 0)) d", "Native")
    with pytest.raises(cw.Error, match='column "d": 12345 does not fit.*lossless'):
        cw.read(native).to_arrow()
    assert cw.read(native, lossless=True).to_arrow()["d"].to_pylist() == [12345]


def test_a_dictionary_of_times_keeps_its_zone_in_pandas(server):
    native = server.query("SELECT CAST(0 AS LowCardinality(DateTime('Asia/Tokyo'))) t", "Native")
    assert cw.read(native).to_pandas()["t"][0].isoformat() == "1970-01-01T09:00:00+09:00"


def test_json_text_keeps_floats_that_are_not_finite(server):
    native = server.query(
        "SELECT inf::Dynamic a, [toFloat32(nan), toFloat32(-inf)]::Array(Float32)::Dynamic b", "Native"
    )
    assert cw.read(native).to_arrow().to_pylist() == [{"a": '"inf"', "b": '["nan","-inf"]'}]


def written(server, data, **options):
    """The server's TSV of what was written: the types, then the rows."""
    file = io.BytesIO()
    cw.write(file, data, **options)
    return server.read(file.getvalue()).decode().replace("\\'", "'").splitlines()[1:]


INFERRED = [
    (pa.array([True, None, False]), "Nullable(Bool)", r"true \N false"),
    (pa.array([1.5, -6e-8, 65504], pa.float16()), "Nullable(Float32)", "1.5 -5.9604645e-8 65504"),
    (pa.array(["a", None, "é"], pa.string_view()), "Nullable(String)", r"a \N é"),
    (pa.array(["a", None, "a"]).dictionary_encode(), "LowCardinality(Nullable(String))", r"a \N a"),
    (pa.DictionaryArray.from_arrays([1, 0], [None, 7]), "Nullable(Int64)", r"7 \N"),
    (pa.RunEndEncodedArray.from_arrays([2, 3], ["a", None]), "Nullable(String)", r"a a \N"),
    (pa.array([Decimal("1.25")], pa.decimal128(5, 2)), "Nullable(Decimal(5, 2))", "1.25"),
    (pa.array([Decimal("-1.25")], pa.decimal32(5, 2)), "Nullable(Decimal(5, 2))", "-1.25"),
    (pa.array([Decimal("-1.25")], pa.decimal256(50, 2)), "Nullable(Decimal(50, 2))", "-1.25"),
    (pa.array([NOON.date()], pa.date64()), "Nullable(Date32)", "2024-01-02"),
    (pa.array([NOON.time()], pa.time32("ms")), "Nullable(Time64(3))", "12:00:00.500"),
    (pa.array([NOON.time()], pa.time64("ns")), "Nullable(Time64(9))", "12:00:00.500000000"),
    (pa.array([-5], pa.duration("ms")), "Nullable(IntervalMillisecond)", "-5"),
    (pa.array([ID.bytes], pa.uuid()), "Nullable(UUID)", str(ID)),
    (pa.array([[1], [], [2, None]]), "Array(Nullable(Int64))", "[1] [] [2,NULL]"),
    (pa.array([[1, 2], [3, 4]], pa.list_(required("item", pa.int8()), 2)), "Array(Int8)", "[1,2] [3,4]"),
    (pa.ListViewArray.from_arrays([1, 0], [2, 2], [1, 2, 3]), "Array(Nullable(Int64))", "[2,3] [1,2]"),
    (pa.array([{"a": 1}, {}], pa.map_(pa.string(), pa.int8())), "Map(String, Nullable(Int8))", "{'a':1} {}"),
    (pa.array([{"x": 1}, {"x": None}]), "Tuple(x Nullable(Int64))", "(1) (NULL)"),
]


@pytest.mark.parametrize(("array", "type", "rows"), INFERRED, ids=[str(case[0].type) for case in INFERRED])
def test_inferred_type_of_a_whole_array_and_of_a_slice(server, array, type, rows):
    assert written(server, pa.table({"c": array})) == [type, *rows.split()]
    if len(array) > 1:
        assert written(server, pa.table({"c": array[1:]})) == [type, *rows.split()[1:]]


CONVERTED = [
    *((pa.array([NOON], pa.timestamp(unit)), "DateTime64(1)", "2024-01-02 12:00:00.5") for unit in ("ms", "us", "ns")),
    (pa.array([86400 - 19800], pa.timestamp("s", "+05:30")), "Date", "1970-01-02"),
    (pa.array([NOON.date()]), "DateTime", "2024-01-02 00:00:00"),
    (pa.array([-dt.timedelta(hours=100)]), "Time", "-100:00:00"),
    (pa.array([dt.timedelta(days=14)]), "IntervalWeek", "2"),
    (pa.array([255]), "UInt8", "255"),
    (pa.array([-1]), "Int256", "-1"),
    (pa.array([3.0]), "UInt8", "3"),
    (pa.array([0.1], pa.float32()), "Decimal(3, 2)", "0.1"),
    (pa.array([Decimal("1.50")]), "Decimal(2, 1)", "1.5"),
    (pa.array([LONG], pa.string_view()), "LowCardinality(String)", LONG),
    (pa.array(["b"]).dictionary_encode(), "Enum8('a' = 1, 'b' = 2)", "b"),
    (pa.array([str(ID)]), "UUID", str(ID)),
    (pa.array([bytes(15) + b"\1"], pa.binary(16)), "IPv6", "::1"),
    (pa.array(['{"a": {"b": 1}}']), "JSON", '{"a":{"b":1}}'),
    (pa.array([{"a": [1]}]), "JSON", '{"a":[1]}'),
    (pa.array([{"y": "s", "x": 1}]), "Tuple(x UInt8, y String)", "(1,'s')"),
    (pa.array([1]), "Variant(String, UInt8)", "1"),
    (pa.array([[1]]), "Dynamic", "[1]"),
]


@pytest.mark.parametrize(("array", "type", "row"), CONVERTED, ids=[f"{case[0].type}-{case[1]}" for case in CONVERTED])
def test_converted_to_a_structure(server, array, type, row):
    assert written(server, pa.table({"c": array}), structure=f"c {type}") == [type, row]


@pytest.mark.parametrize(
    ("values", "type", "message"),
    [
        ([256], "UInt8", "256 does not fit"),
        ([-1], "UInt64", "-1 does not fit"),
        ([-1], "UInt128", "-1 does not fit"),
        ([1.5], "Int32", "1.5 does not fit"),
        ([float("nan")], "Int32", "nan does not fit"),
        ([1e300], "Float32", "does not fit"),
        ([Decimal("100")], "Decimal(3, 1)", "100 does not fit"),
        ([Decimal("0.05")], "Decimal(3, 1)", "0.05 does not fit"),
        ([NOON], "DateTime", "12:00:00.500000' does not fit"),
        ([dt.datetime(2300, 1, 1)], "DateTime64(9)", "does not fit"),
        ([dt.date(1969, 12, 31)], "Date", "1969-12-31' does not fit"),
        ([dt.timedelta(hours=1000)], "Time", "does not fit"),
        (["abc"], "FixedString(2)", "does not fit"),
        (["c"], "Enum8('a' = 1)", "not an item"),
        (["x"], "UUID", "x"),
        ([b"\1\2"], "AggregateFunction(sum, UInt64)", "not one state"),
        ([[1.0]], "QBit(Float32, 2)", "expected 2 values"),
        ([1, None], "Int8", "null_as_default"),
        ([[1], None], "Array(Int8)", "null_as_default"),
        ([{"x": 1}], "Tuple(y Int8, z Int8)", "cannot put"),
        ([{"Int8": 1, "String": "s"}], "Variant(Int8, String)", "more than one"),
        ([[1]], "Int8", "cannot put"),
    ],
)
def test_what_does_not_fit_is_an_error_and_leaves_no_file(tmp_path, values, type, message):
    with pytest.raises(cw.Error, match=message) as caught:
        cw.write(tmp_path / "out.native", pa.table({"c": values}), structure=f"c {type}")
    assert (caught.value.column, caught.value.code) == ("c", cw.ErrorCode.TYPE_MISMATCH)
    assert not list(tmp_path.iterdir())


def test_columns_are_matched_by_name(server):
    table = pa.table({"b": [None, [2]], "a": [None, 1]})
    options = {"structure": "a Int8, b Array(Int8)", "null_as_default": True}
    assert written(server, table, **options) == ["Int8\tArray(Int8)", "0\t[]", "1\t[2]"]
    for structure, message in [("a Int8", 'structure lacks the column "b"'), ("z Int8", 'data lacks the column "z"')]:
        with pytest.raises(cw.Error, match=message):
            written(server, table, structure=structure)


def test_aggregate_states_beside_nulls(server):
    state, rows = "AggregateFunction(sum, UInt64)", "FROM numbers(2) GROUP BY number ORDER BY number"
    one = (1).to_bytes(8, "little")
    sql = f"SELECT if(number = 1, tuple(sumState(number)), 's')::Variant(String, Tuple({state})) c {rows}"
    assert cw.read(server.query(sql, "Native")).to_arrow()["c"].to_pylist() == [
        {"String": "s", f"Tuple({state})": None},
        {"String": None, f"Tuple({state})": {"1": one}},
    ]

    file = io.BytesIO()
    cw.write(file, pa.table({"c": [None, {"1": one}]}), structure=f"c Nullable(Tuple({state}))")
    assert file.getvalue().endswith(b"\1\0" + one * 2)  # The null map, and a whole state for each row.
    with pytest.raises(cw.Error, match="no default value"):
        cw.write(io.BytesIO(), pa.table({"c": [None, one]}), structure=f"c {state}", null_as_default=True)


def test_elements_of_a_result_are_matched_by_name(server):
    result = cw.read(server.query("SELECT (1, 2, 3)::Tuple(a Int8, b Int8, d Dynamic) c", "Native"))
    assert written(server, result, structure="c Tuple(b Int8, a Int8, d Dynamic)")[1] == "(2,1,3)"


def test_the_wide_integers_of_polars(server):
    frame = pl.DataFrame([pl.Series("i", [-(2**127)], pl.Int128), pl.Series("u", [2**128 - 1], pl.UInt128)])
    assert written(server, frame) == ["Nullable(Int128)\tNullable(UInt128)", f"{-(2**127)}\t{2**128 - 1}"]


def test_a_pandas_index_that_holds_data_is_a_column(server):
    assert written(server, pd.DataFrame({"n": [1]}, index=["key"]))[1] == "key\t1"


def test_any_library_can_be_written(server):
    columns = {"n": [0, 1, 2], "s": ["", LONG, None]}
    table = pa.table(columns)
    for data in [
        pl.DataFrame(columns)[1:],
        pd.DataFrame(columns).iloc[[0, 2, 1]].query("n > 0").sort_values("n"),
        duckdb.sql("SELECT * FROM (VALUES (1::BIGINT, 'more than twelve bytes'), (2, NULL)) AS t(n, s)"),
        table.to_struct_array().chunk(0)[1:],
    ]:
        assert written(server, data) == ["Nullable(Int64)\tNullable(String)", f"1\t{LONG}", "2\t\\N"]
    assert written(server, duckdb.sql("SELECT INTERVAL '1 day 1 second' AS c"))[1] == "86401000000"
    with pytest.raises(TypeError, match="speaks Arrow, found dict"):
        written(server, columns)
