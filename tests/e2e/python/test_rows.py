"""A result as tuples, as a pandas frame, and in a notebook."""

import datetime as dt
import io
import ipaddress
import json
import pickle
import re
import uuid
from decimal import Decimal
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

import colwire as cw
from corpus import CASES, RANDOM_CASES

ID = "550e8400-e29b-41d4-a716-446655440000"
NEW_YORK = ZoneInfo("America/New_York")

VALUES = {
    "toInt8(-128)": -128,
    "toUInt64(18446744073709551615)": 2**64 - 1,
    f"toInt128('{-(2**127)}')": -(2**127),
    f"toUInt256('{2**256 - 1}')": 2**256 - 1,
    "true": True,
    "toFloat32(0.5)": 0.5,
    "toBFloat16(-2)": -2.0,
    "toDecimal32('-1.5', 2)": Decimal("-1.50"),
    f"toDecimal256('{'9' * 56}.{'1' * 20}', 20)": Decimal(f"{'9' * 56}.{'1' * 20}"),
    "'żółw'": "żółw",
    "toFixedString('a', 2)": b"a\0",
    f"toUUID('{ID}')": uuid.UUID(ID),
    "toIPv4('192.0.2.1')": ipaddress.IPv4Address("192.0.2.1"),
    "toIPv6('2001:db8::1')": ipaddress.IPv6Address("2001:db8::1"),
    "CAST('b', 'Enum16(\\'a\\' = -300, \\'b\\' = 7)')": "b",
    "CAST(NULL, 'Nullable(Enum8(\\'a\\' = 1))')": None,
    "toDate32('1900-01-01')": dt.date(1900, 1, 1),
    "toDateTime(1730611800, 'America/New_York')": dt.datetime(2024, 11, 3, 1, 30, tzinfo=NEW_YORK),
    "toDateTime(1730615400, 'America/New_York')": dt.datetime(2024, 11, 3, 1, 30, tzinfo=NEW_YORK, fold=1),
    "toDateTime(0, 'Fixed/UTC+05:30:00')": dt.datetime(1970, 1, 1, 5, 30, tzinfo=dt.timezone(dt.timedelta(hours=5.5))),
    "toDateTime64('1969-12-31 23:59:59.25', 9)": dt.datetime(1969, 12, 31, 23, 59, 59, 250_000, dt.UTC),
    "CAST('-100:00:00.5', 'Time64(1)')": -dt.timedelta(hours=100, milliseconds=500),
    "INTERVAL 2 WEEK": dt.timedelta(weeks=2),
    "INTERVAL 3 MONTH": 3,
    "NULL": None,
    "[[1, NULL], []]": [[1, None], []],
    "CAST(['a', NULL, ''], 'Array(LowCardinality(Nullable(String)))')": ["a", None, ""],
    "(1, 'a', tuple())": (1, "a", ()),
    "CAST((1, [2]), 'Tuple(a UInt8, b Array(UInt8))')": {"a": 1, "b": [2]},
    "map('a', map(1, [2]))": {"a": {1: [2]}},
    "map([1, 2], 'a')": {(1, 2): "a"},
    "[1::UInt8::Variant(UInt8, String), 'a', NULL]": [1, "a", None],
    "CAST([toUInt8(1)::Dynamic, 'a'::Dynamic, NULL], 'Array(Dynamic(max_types = 1))')": [1, "a", None],
    """'{"b": {"c": 1, "d": [{"e": 2}]}, "a": "x"}'::JSON""": {"a": "x", "b": {"c": 1, "d": [{"e": 2}]}},
    """'{"b": {"c": 1}, "a": 2}'::JSON(max_dynamic_paths = 0, t Nullable(Date))""": {"a": 2, "b": {"c": 1}, "t": None},
    """'{"a": 1, "a": {"b": 2}}'::JSON""": {"a": 1, "a.b": 2},
    "CAST((1, 2), 'Point')": (1.0, 2.0),
}


@pytest.fixture(scope="module")
def query(newest_server):
    with cw.connect(newest_server.tcp_url) as client:
        yield lambda sql, **options: client.query(sql, settings=newest_server.settings, **options)


@pytest.mark.parametrize("sql", VALUES)
def test_a_value_is_pythons_own(query, sql):
    ((value,),) = query(f"SELECT {sql}").rows()
    assert repr(value) == repr(pickle.loads(pickle.dumps(value))) == repr(VALUES[sql])
    assert value == VALUES[sql]


def test_rows_go_back_into_a_file_as_the_server_wrote_them(newest_server):
    """Where a value alone tells all: not its type in a Dynamic, nor the text of a float."""
    checked = 0
    for case in CASES + RANDOM_CASES:
        native = case.ask(newest_server, "Native")
        result = cw.read(native, binary_strings=True)
        try:
            rows = list(result.rows())
        except cw.Error as error:
            assert re.search("past the microseconds|repeats the key|in the year", error.reason), case.name
            continue
        if not rows or re.search("Dynamic|JSON|Variant|Geometry|Float|Aggregate|Nothing", result.structure):
            continue
        cw.write(written := io.BytesIO(), cw._tables.of_rows(rows, []), structure=result.structure)
        assert newest_server.read(written.getvalue()) == newest_server.read(native), case.name
        checked += 1
    assert checked > 30


@pytest.mark.parametrize(
    ("sql", "message", "options", "round", "expected"),
    [
        ("unhex('ff')", "pass binary_strings=True", {"binary_strings": True}, False, b"\xff"),
        (
            "toDateTime64('1969-12-31 23:59:59.9999999', 7)",
            "pass round=True",
            {},
            True,
            dt.datetime.fromtimestamp(-1e-6, dt.UTC),
        ),
    ],
)
def test_a_value_that_python_cannot_hold_needs_leave(query, sql, message, options, round, expected):
    with pytest.raises(cw.Error, match=f'block 1, column "x".*{message}'):
        list(query(f"SELECT {sql} AS x").rows())
    assert list(query(f"SELECT {sql}", **options).rows(round=round)) == [(expected,)]


@pytest.mark.parametrize(
    ("structure", "data", "message"),
    [
        ("x Map(UInt8, UInt8)", bytes([2, 1, 2, 1, 3]), "repeats the key"),
        ("x Date32", (2**31 - 1).to_bytes(4, "little"), "no date in the year"),
        ("x DateTime64(0)", (2**63).to_bytes(8, "little"), "no date in the year"),
        ("x IntervalWeek", (2**62).to_bytes(8, "little"), "no timedelta"),
    ],
)
def test_a_value_that_python_would_change_is_an_error(structure, data, message):
    with pytest.raises(cw.Error, match=message):
        list(cw.read(data, format="RowBinary", structure=structure).rows())


def test_rows_stream_once_and_leave_the_totals(query):
    result = query("SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k")
    assert (list(result.rows()), list(result.totals().rows())) == ([(0, 3), (1, 2)], [(0, 5)])
    with pytest.raises(cw.Error, match="has been read"):
        next(result.rows())
    assert next(query("SELECT * FROM system.numbers").rows()) == (0,)
    assert list(query("DROP TABLE IF EXISTS absent").rows()) == []


def test_categories_sort_as_on_the_server_and_each_has_a_row(query):
    sql = """SELECT toLowCardinality(['pear', 'apple', NULL, 'fig'][number + 1]) AS fruit,
             toLowCardinality(10 - number) AS n,
             CAST(number % 2 + 1, 'Enum8(\\'low\\' = 1, \\'high\\' = 2, \\'top\\' = 3)') AS level
             FROM numbers(4) SETTINGS max_block_size = 2"""
    for backend in ("pyarrow", "numpy"):
        frame = query(sql).to_pandas(dtype_backend=backend)
        assert (
            frame.fruit.dropna().sort_values().tolist() == list(frame.fruit.cat.categories) == ["apple", "fig", "pear"]
        )
        assert frame.fruit.isna().tolist() == [False, False, True, False]
        assert (frame.n.tolist(), list(frame.n.cat.categories)) == ([10, 9, 8, 7], [7, 8, 9, 10])
        assert frame.level.sort_values().tolist() == ["low", "low", "high", "high"]
    assert query(f"SELECT * FROM ({sql}) WHERE 0").to_pandas().shape == (0, 3)


def test_numpy_dtypes_change_no_integer(query):
    sql = """SELECT number AS n, n, toFloat32(n), toDate(n), toDateTime(n, 'Asia/Tokyo'),
             if(n = 1, NULL, 9007199254740993) AS big, if(n = 1, NULL, true), [big] FROM numbers(2)"""
    frame = query(sql).to_pandas(dtype_backend="numpy")
    assert list(map(str, frame.dtypes)) == [
        *("uint64", "uint64", "float32", "datetime64[ms]", "datetime64[s, Asia/Tokyo]", "UInt64", "boolean", "object")
    ]
    assert frame.big.tolist() == [9007199254740993, pd.NA]
    assert [list(items) for items in frame.iloc[:, -1]] == [[9007199254740993], [None]]
    with pytest.raises(ValueError, match="dtype_backend"):
        query("SELECT 1").to_pandas(dtype_backend="polars")


def cells(result):
    return re.findall("<td>(.*?)</td>", result._repr_html_())


def test_a_notebook_shows_rows_and_leaves_them(query):
    result = query("SELECT number FROM numbers(25) SETTINGS max_block_size = 4")
    assert cells(result) == cells(result) == [str(number) for number in range(10)]
    assert "The first 10 rows" in result._repr_html_()
    assert result.to_arrow()["number"].to_pylist() == list(range(25))
    assert cells(result) == [] and "have been read" in result._repr_html_()

    result = query("SELECT '<script>' AS `<b>`, NULL, repeat('x', 500), unhex('ff')")
    assert cells(result) == ["&lt;script&gt;", "<i>NULL</i>", "x" * 99 + "…", "\\xff"]
    assert "<b>" not in result._repr_html_() and "1 row." in result._repr_html_()


def test_text_that_was_shown_is_still_parsed_with_the_tables_types(newest_server):
    name = f"python_{uuid.uuid4().hex}"
    result = cw.read(b"code\n1.50\n2.0\n", format="CSVWithNames")
    assert cells(result) == ["1.5", "2"]
    with cw.connect(newest_server.tcp_url) as client:
        client.execute(f"CREATE TABLE {name} (code String) ENGINE = Memory")
        assert client.insert(name, result) == 2
        assert list(client.query(f"SELECT * FROM {name}").rows()) == [("1.50",), ("2.0",)]
        client.execute(f"DROP TABLE {name}")


def test_a_tuple_of_many_names_goes_each_way():
    row = {f"f{place}": place % 251 for place in range(30_000)}
    structure = f"t Tuple({', '.join(f'{name} UInt8' for name in row)})"

    def read():
        return cw.read(bytes(row.values()), format="RowBinary", structure=structure)

    assert list(read().rows()) == [(row,)]
    cw.write(text := io.BytesIO(), read(), format="JSONEachRow")
    assert json.loads(text.getvalue()) == {"t": row}
    backwards = pd.DataFrame({"t": [dict(reversed(row.items()))]})
    cw.write(binary := io.BytesIO(), backwards, structure=structure, format="RowBinary")
    assert binary.getvalue() == bytes(row.values())
