"""What a table holds after an insert: defaults, and each kind of input. The server's own parser gives the answers."""

import collections
import datetime as dt
import enum
import io
import ipaddress
import json
import logging
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import colwire as cw
from gateways import ask
from harness import table

ID = uuid.UUID("550e8400-e29b-41d4-a716-446655440000")
MANY = 70_000  # More than one block.


@pytest.fixture(params=["tcp_url", "http_url"])
def client(server, request):
    return cw.connect(getattr(server, request.param))


def rows_of(server, name, what="*", order="tuple()"):
    return server.query(f"SELECT {what} FROM {name} ORDER BY {order}", "Values", date_time_output_format="iso").decode()


# Defaults

DEFAULTS = """(id UInt32, plain String, literal UInt8 DEFAULT 7, twice UInt32 DEFAULT id * 2,
    chained String DEFAULT concat(toString(twice), '/', toString(shifted), '/', toString(literal)),
    maybe Nullable(UInt32) DEFAULT id + 100, list Array(UInt32) DEFAULT [id, next],
    label LowCardinality(String) DEFAULT 'x' || plain,
    pairs Map(String, UInt32) DEFAULT map('id', id), raw String EPHEMERAL 'none', `h.ex` String DEFAULT hex(raw),
    shifted UInt32 MATERIALIZED id + 1, next UInt32 ALIAS id + 2) ENGINE = Memory"""
GIVEN = {"plain": "p", "literal": 1, "twice": 5, "chained": "c", "maybe": 9, "list": [3], "label": "l"}
GIVEN |= {"pairs": {"k": 4}, "raw": "ab", "h.ex": "h"}
RAGGED = [{"id": 0}, {"id": 1} | GIVEN, {"id": 2, "maybe": None, "twice": None, "list": None}]
RAGGED += [{"id": number, key: GIVEN[key]} for number, key in enumerate(GIVEN, 3)]


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def by_the_server(server, rows):
    with table(server, DEFAULTS) as name:
        names = ", ".join(f"`{key}`" for key in ["id", *GIVEN])
        server.post(as_lines(rows), query=f"INSERT INTO {name} ({names}) FORMAT JSONEachRow", async_insert=0)
        return rows_of(server, name, order="id")


@pytest.mark.parametrize("head", [0, MANY], ids=["first block", "later block"])
@pytest.mark.parametrize("route", ["dicts", "file", "result", "command", "gateway"])
def test_a_missing_value_gets_its_default_in_any_row(server, colwire, parsing_gateway, tmp_path, route, head):
    rows = [{"id": 100 + number, "literal": 3} for number in range(head)] + RAGGED
    path = tmp_path / "rows.jsonl"
    path.write_bytes(as_lines(rows))
    with table(server, DEFAULTS) as name:
        if route == "command":
            colwire("insert", server.http_url, name, path)
        elif route == "gateway":
            too_long_to_pass_on = path.read_bytes() + b" " * (2 << 20)
            reply = ask(parsing_gateway, too_long_to_pass_on, query=f"INSERT INTO {name} FORMAT JSONEachRow")
            assert reply.status == 200, reply.body
        else:
            data = {"dicts": iter(rows), "file": path}.get(route) or cw.read(path)
            assert cw.connect(server.tcp_url).insert(name, data) == len(rows)
        assert rows_of(server, name, order="id") == by_the_server(server, rows)


def test_a_null_that_a_column_cannot_hold_gets_its_default(server, client):
    rows = [{"id": 1, "twice": 5, "list": None, "maybe": None}, {"id": 2, "twice": None, "list": [3], "maybe": 4}]
    for data in (pa.Table.from_pylist(rows), pd.DataFrame(rows), pl.DataFrame(rows), rows):
        with table(server, DEFAULTS) as name:
            client.insert(name, data)
            assert rows_of(server, name, order="id") == by_the_server(server, rows)


def test_a_null_without_a_default_is_an_error_unless_it_is_to_be_zero(server, colwire, client):
    with table(server, "(n UInt8, d UInt8 DEFAULT 5) ENGINE = Memory") as name:
        with pytest.raises(cw.Error, match='row 2, column "n".*pass null_as_default=True'):
            client.insert(name, [(1, 1), (None, None)])
        native = server.query("SELECT NULL::Nullable(UInt8) AS n, NULL AS d", "Native")
        assert "--null-as-default" in colwire.fails("insert", server.tcp_url, name, stdin=native)
        client.insert(name, [(None, None)], null_as_default=True)
        colwire("insert", server.tcp_url, name, "--null-as-default", stdin=native)
        assert rows_of(server, name) == "(0,5),(0,5)"


def test_a_default_that_builds_on_a_random_one_sees_the_stored_value(server, client):
    with table(server, "(u UUID DEFAULT generateUUIDv4(), s String DEFAULT toString(u)) ENGINE = Memory") as name:
        client.insert(name, [{"s": "given"}, {}, {}])
        assert rows_of(server, name, "countIf(s = toString(u)), uniqExact(u)") == "(2,3)"


SUSPICIOUS = {f"allow_suspicious_{kind}_types": 1 for kind in ("low_cardinality", "fixed_string", "variant")}
TOKYO = {"session_timezone": "Asia/Tokyo"}


@pytest.mark.parametrize(
    ("columns", "row", "settings"),
    [
        ("a Float64, m UInt32 MATERIALIZED a, b Float64 DEFAULT m * 2", {"a": 3.7}, {}),
        ("a Float64, k UInt8 ALIAS a, m Float64 ALIAS k / 2, b Float64 DEFAULT m", {"a": 3.7}, {}),
        ("n Nested(x Int8, y String), b Int8 DEFAULT length(`n.y`)", {"n.x": [1, 2]}, {}),
        ("n Nested(x Int8), b Int8 DEFAULT length(n.x) + n.x[1]", {"n.x": [4]}, {}),
        ("`m.t` Tuple(x Int8), `m.u` Int8, b Int8 DEFAULT m.t.x + m.u + length('m.u')", {"m.t": [4]}, {}),
        ("length String, b Int8 DEFAULT length(length)", {"length": "abc"}, {}),
        ("a Array(LowCardinality(UInt16)), b LowCardinality(Int8) DEFAULT a[1]", {"a": [3]}, {}),
        ("a FixedString(300), v Variant(Int8, Int16), b Int16 DEFAULT length(a)", {"a": "x", "v": None}, {}),
        ("a Nullable(Int8), b Int8 DEFAULT a", {"a": 3}, {"cast_keep_nullable": 1}),
        ("t DateTime, b Int8 DEFAULT toDayOfMonth(t)", {"t": 1704121200}, TOKYO),
        ("t Array(DateTime64(3)) DEFAULT [now()], b Int8 DEFAULT toHour(t[1])", {"t": ["2024-01-02 00:00:00"]}, TOKYO),
    ],
)
def test_a_default_is_the_same_whether_or_not_another_row_has_a_value(server, client, columns, row, settings):
    """Where no row has one, the statement leaves the column out and the server does all the work."""
    with table(server, f"(id UInt8, {columns}) ENGINE = Memory", flatten_nested=1, **SUSPICIOUS) as name:
        client.insert(name, [{"id": 1} | row], settings=settings)
        client.insert(name, [{"id": 2} | row, {"id": 3, "b": 99} | row], settings=settings)
        alone, among_others = (rows_of(server, f"{name} WHERE id = {id}", "* EXCEPT id") for id in (1, 2))
        assert among_others == alone
        assert rows_of(server, f"{name} WHERE id = 3", "b") == "(99)"


@pytest.mark.parametrize("format", ["JSONCompactEachRow", "TSV"])
def test_a_null_in_text_gives_a_variant_its_default_as_on_the_server(server, colwire, format):
    columns = "(v Variant(Int8, String) DEFAULT 'd', d Dynamic DEFAULT 5, plain Dynamic) ENGINE = Memory"
    text = server.query("SELECT arrayJoin([NULL, 'a']) AS v, v AS d, v AS plain", format)
    with table(server, columns) as ours, table(server, columns) as theirs:
        colwire("insert", server.tcp_url, ours, "--input-format", format, stdin=text)
        server.post(text, query=f"INSERT INTO {theirs} FORMAT {format}", async_insert=0)
        assert rows_of(server, ours, "*, dynamicType(d)") == rows_of(server, theirs, "*, dynamicType(d)")


def test_rows_with_no_values_at_all_are_rows(server, client):
    with table(server, "(a UInt8 DEFAULT 1 + 1, b String) ENGINE = Memory") as name:
        assert client.insert(name, [{}, {}]) == 2
        assert rows_of(server, name) == "(2,''),(2,'')"


@pytest.mark.parametrize("settings", [{"insert_deduplication_token": "t"}, {"limit": 5, "offset": 1}], ids=str)
def test_no_setting_loses_the_rows_that_need_a_default(server, client, settings):
    columns = "(id UInt32, d UInt32 DEFAULT id + 1)"
    engine = "ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 10"
    with table(server, f"{columns} {engine}") as name:
        rows = [(number, 1 if number < MANY else None) for number in range(MANY + 20)]
        client.insert(name, rows, settings=settings)
        assert rows_of(server, name, "count(), countIf(d = id + 1 AND d > 1)") == f"({MANY + 20},20)"


def test_text_without_names_leaves_out_ephemeral_columns(server, colwire):
    with table(server, "(a UInt8, raw String EPHEMERAL 'r', h String DEFAULT hex(raw)) ENGINE = Memory") as name:
        colwire("insert", server.tcp_url, name, "--input-format", "CSV", stdin=b"1,x\n2,\n")
        colwire("insert", server.tcp_url, name, "--input-format", "CSVWithNames", stdin=b"raw,a\nab,3\n,4\n")
        assert rows_of(server, name, order="a") == "(1,'x'),(2,'72'),(3,'6162'),(4,'72')"


def test_the_server_judges_a_column_that_is_not_described(server, client):
    with table(server, "(a UInt8, m UInt8 MATERIALIZED 1) ENGINE = Memory") as name:
        with pytest.raises(cw.Error, match="typo"):
            client.insert(name, {"a": [1], "typo": [2]})
        client.insert(name, {"a": [1], "typo": [2]}, skip_unknown_columns=True)
        client.insert(name, {"a": [2], "m": [5]}, settings={"insert_allow_materialized_columns": 1})
        assert rows_of(server, name, "a, m", "a") == "(1,1),(2,5)"


# Kinds of input


def test_every_kind_of_input_gives_the_same_rows(server, client, tmp_path):
    columns = {"id": [1, 2], "name": ["a", None]}
    (tmp_path / "a.csv").write_text("name,id\na,1\nNA,2\n")
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "a.parquet")
    reused = {}
    for data, options in [
        ([(1, "a"), [2, None]], {}),
        ([("a", 1), (None, 2)], {"columns": ["name", "id"]}),
        ([{"id": 1, "name": "a"}, {"id": 2}], {}),
        ((reused.update(id=id, name=name) or reused for id, name in zip(*columns.values(), strict=True)), {}),
        (columns, {}),
        ({"id": np.array([1, 2]), "name": pd.Series(["a", None])}, {}),
        ({"id": pa.chunked_array([[1], [2]]), "name": pl.Series(["a", None])}, {}),
        ({"id": range(1, 3), "name": np.ma.array(["a", "b"], mask=[0, 1])}, {}),
        (pd.DataFrame(columns).set_index("id", drop=False), {}),
        (pd.DataFrame(columns).set_index("id"), {}),
        (tmp_path / "a.csv", {"null": "NA"}),
        (str(tmp_path / "a.csv"), {"settings": {"format_csv_null_representation": "NA"}}),
        (cw.read(io.BytesIO(b"1\ta\n2\t\\N\n"), format="TSV"), {}),
        (tmp_path / "a.parquet", {}),
    ]:
        with table(server, "(id UInt8, name Nullable(String)) ENGINE = Memory") as name:
            assert client.insert(name, data, **options) == 2
            assert rows_of(server, name) == "(1,'a'),(2,NULL)", data


def test_keys_and_the_names_in_rows_are_matched_to_columns(server, client):
    swapped = collections.namedtuple("swapped", "b a")
    frame = pd.DataFrame({"b": [2, 4], "a": [1, 3]})
    for data, options in [
        ([{"A": 1, "B": 2, "c": 9}, {"A": 3, "B": 4}], {"columns": ["a", "b"]}),
        ([{"a": 1, "b": 2}, {"A": 3, "B": 4}], {"columns": ["B", "A"]}),
        ([{"a": 1, "b": 2}, {"A": 3, "B": 4}], {}),
        ([swapped(2, 1), swapped(4, 3)], {}),
        (frame.itertuples(index=False), {"columns": ["a", "b"]}),
        ((row for _, row in frame.iterrows()), {}),
        (frame.to_records(index=False), {}),
        (map(collections.namedtuple("unrelated", "x y")._make, [(1, 2), (3, 4)]), {}),
    ]:
        with table(server, "(a UInt8, b UInt8) ENGINE = Memory") as name:
            client.insert(name, data, **options)
            assert rows_of(server, name) == "(1,2),(3,4)", data


def test_dicts_fill_dotted_columns_as_json_does(server, client):
    columns = "(id UInt8, `m.n` String DEFAULT 'none', `m.o.p` UInt8) ENGINE = Memory"
    rows = [{"id": 1, "m": {"n": "z", "o": {"p": 2}}}, {"id": 2, "m": {"o": {"p": 3}}}, {"id": 3}]
    with table(server, columns) as name:
        flat = [{"id": 1, "m.n": "z", "m.o.p": 2}, {"id": 2, "m.o.p": 3}, {"id": 3}]
        server.post(as_lines(flat), query=f"INSERT INTO {name} FORMAT JSONEachRow")
        expected = rows_of(server, name)
    for data, options in [
        (rows, {}),
        (rows, {"columns": ["id", "m.n", "m.o.p"]}),
        (rows, {"columns": ["id", "m"]}),
        ([rows[0], *flat[1:]], {}),
        (pd.DataFrame(rows), {}),
    ]:
        with table(server, columns) as name:
            client.insert(name, data, **options)
            assert rows_of(server, name) == expected
    with table(server, columns) as name, pytest.raises(cw.Error, match="under its dotted name$"):
        client.insert(name, pa.Table.from_pylist(rows))


def test_a_generator_may_fill_the_same_objects_again(server, client):
    def refilled(row, cell, index):
        for number in (1, 2):
            cell[index] = number
            yield row

    items, array, record, text = [0], np.zeros((1, 1), int), np.zeros(1, [("c", int)])[0], bytearray(1)
    for type, rows, expected in [
        ("UInt8", refilled(array[0], array[0], 0), "(1),(2)"),
        ("UInt8", refilled(record, record, "c"), "(1),(2)"),
        ("Array(UInt8)", refilled((items,), items, 0), "([1]),([2])"),
        ("Array(UInt8)", refilled([array[0]], array[0], 0), "([1]),([2])"),
        ("Map(String, Array(UInt8))", refilled({"c": {"k": items}}, items, 0), "({'k':[1]}),({'k':[2]})"),
        ("String", refilled((text,), text, 0), "('\x01'),('\x02')"),
    ]:
        with table(server, f"(c {type}) ENGINE = Memory") as name:
            client.insert(name, rows)
            assert rows_of(server, name) == expected


def test_a_polars_column_of_objects_is_converted_by_the_tables_type(server, client):
    frame = pl.DataFrame({"c": [ID], "n": [1]})
    expected = f"('{ID}',1)"
    for data in (frame, frame.to_dict()):
        with table(server, "(c String, n UInt8) ENGINE = Memory") as name:
            client.insert(name, data)
            assert rows_of(server, name) == expected
    file = io.BytesIO()
    cw.write(file, frame, structure="c UUID, n UInt8")
    assert server.read(file.getvalue(), format="Values").decode() == expected
    with pytest.raises(cw.Error, match="pass structure="):
        cw.write(io.BytesIO(), frame)


@pytest.mark.parametrize("dtype", ["m8[s]", "m8[ms]", "m8[ns]", "M8[s]", "M8[ms]", "M8[ns]"])
def test_a_numpy_time_is_a_count_of_its_own_unit_by_every_route(server, client, dtype):
    times = np.array([5], dtype)
    with table(server, "(c Int64) ENGINE = Memory") as name:
        for data in ({"c": times}, [tuple(times)], pd.DataFrame({"c": times}), pa.table({"c": times})):
            client.insert(name, data)
        with pytest.raises(cw.Error, match="does not fit"):
            client.insert(name, pd.DataFrame({"c": times}).itertuples(index=False))
        assert rows_of(server, name) == "(5),(5),(5),(5)"


def test_unread_text_is_parsed_with_the_tables_types(server, client):
    text = b"t,amount,code\n2024-06-01 12:00:00,12345678901234567.89,1e5\n"
    with table(server, "(t DateTime('Europe/Berlin'), amount Decimal(20, 2), code String) ENGINE = Memory") as name:
        client.insert(name, cw.read(text, format="CSVWithNames"))
        assert rows_of(server, name) == "('2024-06-01T10:00:00Z',12345678901234567.89,'1e5')"


def test_dates_and_text_go_into_a_time_without_a_zone_in_the_sessions(server, client):
    with table(server, "(t DateTime) ENGINE = Memory") as name:
        client.insert(name, [(dt.date(2024, 1, 2),), ("2024-01-02",)], settings={"session_timezone": "Asia/Tokyo"})
        assert rows_of(server, name) == "('2024-01-01T15:00:00Z'),('2024-01-01T15:00:00Z')"


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        ([(1, 2), (1,)], {}, ValueError, "row 2: expected values for"),
        ([(1, 2), {"a": 1, "b": 2}], {}, TypeError, "row 2: .* found dict"),
        (["ab"], {}, TypeError, "found str"),
        ({"a": 1, "b": 2}, {}, TypeError, "one row goes in a list"),
        ({"a": [1], "b": [1, 2]}, {}, ValueError, "one length"),
        ({"a": [1]}, {"csv_delimiter": ";"}, TypeError, "csv_delimiter does not apply"),
        (pd.DataFrame({"a": [1]}, index=pd.Index([2], name="a")), {}, ValueError, "both called 'a' and differ"),
        ([(1, 1)] * MANY + [(1, 256)], {}, cw.Error, f'row {MANY + 1}, column "b": 256 does not fit'),
        ([(1, object())], {}, cw.Error, 'row 1, column "b": cannot put a object'),
        (pd.DataFrame({"a": [1.5]}), {}, cw.Error, "to round it, pass round=True"),
        ([{"x": 1}], {"columns": ["a"]}, ValueError, "expected one of the keys"),
        ([{"a": 1, "A": 2}], {"columns": ["a"]}, cw.Error, "twice"),
        ([collections.namedtuple("row", "b x")(1, 2)], {}, ValueError, "neither by name nor by position"),
        (iter([{1, 2}]), {}, TypeError, "found set"),
    ],
    ids=range(14),
)
def test_bad_data_says_where_and_why(server, data, options, error, message):
    with table(server, "(a UInt8, b UInt8) ENGINE = Memory") as name, pytest.raises(error, match=message):
        cw.connect(server.tcp_url).insert(name, data, **options)


# Python's objects


class Colour(enum.Enum):
    red = 5


NEW_YORK_FOLD = pd.Timestamp(1730615400_123456789, tz="America/New_York")
OBJECTS = [
    ("Float64", [float("nan"), 1, Decimal("0.5"), np.float32(2)], "nan,1,0.5,2"),
    ("Decimal(38, 2)", [Decimal("1.5"), Decimal("1E+3"), 2, 0.1, "3.25", np.float32(0.1)], "1.5,1000,2,0.1,3.25,0.1"),
    ("Int256", [-(2**255), 2**64, True, np.int8(-1), Decimal("7")], f"{-(2**255)},{2**64},1,-1,7"),
    ("Nullable(UInt64)", [2**64 - 1, None, pd.NA], f"{2**64 - 1},NULL,NULL"),
    ("String", [ID, ipaddress.ip_address("::1"), b"b", 5, Decimal("1.50")], f"'{ID}','::1','b','5','1.5'"),
    ("String", [{"a": [1.0, None]}, ipaddress.ip_interface("10.0.0.1/8")], """'{"a":[1.0,null]}','10.0.0.1/8'"""),
    ("UUID", [ID, str(ID)], f"'{ID}','{ID}'"),
    ("IPv6", [ipaddress.ip_address("192.0.2.1"), "::1"], "'::ffff:192.0.2.1','::1'"),
    ("Enum8('red' = 1, 'b' = 5)", [Colour.red, "b", 1], "'red','b','red'"),
    ("Date32", [dt.date(1900, 1, 1), pd.Timestamp("2024-01-02", tz="Asia/Tokyo")], "'1900-01-01','2024-01-02'"),
    (
        "Nullable(DateTime64(9, 'Asia/Tokyo'))",
        [NEW_YORK_FOLD, dt.datetime(1960, 1, 1), np.datetime64(1, "ns"), pd.NaT],
        "'2024-11-03T06:30:00.123456789Z','1960-01-01T00:00:00.000000000Z','1970-01-01T00:00:00.000000001Z',NULL",
    ),
    (
        "Time64(3)",
        [dt.time(1, 2, 3, 4000), -dt.timedelta(hours=30), pd.Timedelta(1, "s")],
        "'01:02:03.004','-30:00:00.000','00:00:01.000'",
    ),
    ("Array(Float32)", [np.array([1.5, 2]), np.arange(4)[::2], (1,), {2}, []], "[1.5,2],[0,2],[1],[2],[]"),
    ("Array(Array(UInt8))", [np.eye(2, dtype=int), [[], [1]]], "[[1,0],[0,1]],[[],[1]]"),
    ("Map(UInt8, Array(Date))", [{1: [dt.date(2024, 1, 2)]}, {}, [(2, [])]], "{1:['2024-01-02']},{},{2:[]}"),
    ("Tuple(a Int8, b Nullable(String))", [(1, "x"), {"b": "y", "a": 2}, {}], "(1,'x'),(2,'y'),(0,NULL)"),
    ("Point", [(1, 2.5), [3, 4]], "(1,2.5),(3,4)"),
    (
        "Variant(Array(UInt8), Map(String, UInt8), String, UInt8)",
        [1, "1", [1], {"k": 1}, None],
        "1,'1',[1],{'k':1},NULL",
    ),
    (
        "JSON",
        [{"a": 1}, {"l": [1], "o": {"q": 'é"\n'}}, {}, {1: ID, "t": NEW_YORK_FOLD.floor("s", ambiguous=False)}],
        r"""'{"a":1}','{"l":[1],"o":{"q":"é\\"\\n"}}','{}',"""
        + f"""'{{"1":"{ID}","t":"2024-11-03T06:30:00.000000000Z"}}'""",
    ),
]


@pytest.mark.parametrize(("type", "objects", "expected"), OBJECTS, ids=[case[0] for case in OBJECTS])
def test_objects_are_converted_by_the_tables_type(server, type, objects, expected):
    client = cw.connect(server.tcp_url)
    for data in ({"c": objects}, pd.DataFrame({"c": pd.Series(objects, dtype=object)})):
        with table(server, f"(c {type}) ENGINE = Memory") as name:
            client.insert(name, data)
            stored = server.query(f"SELECT [c] FROM {name}", "TSV", date_time_output_format="iso").decode()
            assert ",".join(row[1:-1] for row in stored.splitlines()) == expected


def test_a_dynamic_takes_each_object_as_what_it_is(server, client):
    with table(server, "(c Dynamic) ENGINE = Memory") as name:
        client.insert(name, {"c": [1, "a", [1, None], (1, "a"), {"k": 1.5}, dt.date(2024, 1, 2), None]})
        types = "Int64 String Array(Nullable(Int64)) Tuple(Int64,String) Map(String,Float64) Date32 None"
        assert (
            server.query(f"SELECT dynamicType(c) FROM {name}", "TSV").decode().replace(" ", "").split() == types.split()
        )


def test_nan_in_a_frame_is_a_null_except_for_a_float_that_has_none(server, client):
    with table(
        server, "(f Float64 DEFAULT 1, n Nullable(Float64), i Nullable(Int8), d Int8 DEFAULT 5) ENGINE = Memory"
    ) as t:
        client.insert(t, pd.DataFrame({name: [2.0, np.nan] for name in "fnid"}))
        assert rows_of(server, t) == "(2,2,2,2),(nan,NULL,NULL,5)"


def test_objects_that_would_lose_something_are_refused(server):
    endless = []
    endless.append(endless)
    for type, value, message in [
        ("Tuple(a Int8)", {"a": 1, "typo": 2}, 'no place for the key "typo"'),
        ("String", dt.timedelta(seconds=5), "cannot put .*Interval"),
        ("Float64", dt.timedelta(seconds=5), "cannot put .*Interval"),
        ("UInt256", 2**256, "does not fit"),
        ("Date", dt.datetime(2024, 1, 2, 3), "to cut it"),
        ("Time", dt.time(1, tzinfo=dt.UTC), "does not fit"),
        ("IPv6", ipaddress.ip_address("fe80::1%eth0"), "fe80::1%eth0"),
        ("Date", pd.Period("2024-01", "M"), "cannot put a .*Period"),
        ("JSON", {"a": endless}, "max_depth"),
        ("Dynamic", endless, "max_depth"),
    ]:
        with table(server, f"(c {type}) ENGINE = Memory") as name, pytest.raises(cw.Error, match=message):
            cw.connect(server.tcp_url).insert(name, iter([(value,)]))


def test_a_frames_objects_are_written_to_a_file_by_its_structure(server):
    file = io.BytesIO()
    cw.write(file, pd.DataFrame({"m": [{"k": 1}, {}], "f": [np.nan, 1]}), structure="f Float32, m Map(String, UInt8)")
    assert server.read(file.getvalue(), format="Values") == b"(nan,{'k':1}),(1,{})"


# Creating the table


@pytest.fixture
def new_name(server):
    name = f"colwire `{uuid.uuid4().hex}"
    quoted = "`" + name.replace("`", "``") + "`"
    yield quoted
    server.query(f"DROP TABLE IF EXISTS {quoted}")


def test_the_command_creates_a_missing_table_once_and_prints_the_statement(server, colwire, new_name):
    arguments = ["insert", server.tcp_url, new_name, "--input-format", "JSONEachRow", "--create"]
    first, second = (colwire.run(*arguments, stdin=b'{"a`) b":1,"t":"2024-01-02","e":[]}\n') for _ in range(2))
    assert (first.returncode, second.returncode, second.stderr) == (0, 0, b"")
    assert b"CREATE TABLE" in first.stderr and b"`t` Nullable(Date)" in first.stderr
    assert rows_of(server, new_name) == "(1,'2024-01-02',[]),(1,'2024-01-02',[])"


def test_a_missing_table_is_an_error_that_names_the_option(server, colwire, new_name):
    assert "--create" in colwire.fails("insert", server.tcp_url, new_name, "--input-format", "CSV", stdin=b"1\n")


def test_python_creates_a_table_for_objects(server, client, new_name, caplog):
    with caplog.at_level(logging.INFO, "colwire"):
        client.insert(new_name, [{"n": 1, "tags": ["a"], "id": ID}, {"n": None, "tags": [], "id": ID}], create=True)
    assert "(`n` Nullable(Int64), `tags` Array(String), `id` UUID)" in caplog.text
    assert rows_of(server, new_name) == f"(1,['a'],'{ID}'),(NULL,[],'{ID}')"


@pytest.mark.parametrize(
    ("objects", "type", "expected"),
    [
        ([Decimal("1.5"), Decimal("10.25"), 3], "Decimal(38, 2)", "(1.5),(10.25),(3)"),
        ([1, 2.5, None], "Nullable(Float64)", "(1),(2.5),(NULL)"),
        ([[1], [2.5]], "Array(Float64)", "([1]),([2.5])"),
        ([-1, 2**63], "Int128", f"(-1),({2**63})"),
        ([2**53 + 1, 2.5], "Dynamic", f"({2**53 + 1}),(2.5)"),
        ([1, True], "Dynamic", "(1),(true)"),
    ],
)
def test_a_new_column_has_the_type_that_holds_all_its_numbers(server, new_name, objects, type, expected):
    cw.connect(server.tcp_url).insert(new_name, {"c": objects}, create=True)
    assert server.query(f"SELECT DISTINCT toTypeName(c) FROM {new_name}", "TSV").decode() == f"{type}\n"
    assert rows_of(server, new_name) == expected


# Settings


def test_a_format_setting_that_was_set_applies_to_a_later_file(server, client, tmp_path):
    (tmp_path / "a.csv").write_text("NA\n")
    client.execute("SET format_csv_null_representation = 'NA'")
    with table(server, "(s Nullable(String)) ENGINE = Memory") as name:
        client.insert(name, tmp_path / "a.csv", format="CSV")
        assert rows_of(server, name) == "(NULL)"


def test_best_effort_cuts_times_and_rounds_no_number(server, client, tmp_path):
    (tmp_path / "a.csv").write_text("2024-01-01T00:00:00.9Z,1.26\n")
    options = {"format": "CSV", "settings": {"date_time_input_format": "best_effort"}}
    refused = pytest.raises(cw.Error, match='column "d".*round=True')
    with table(server, "(t DateTime, d Decimal(9, 1)) ENGINE = Memory") as name, refused:
        client.insert(name, tmp_path / "a.csv", **options)


def test_a_batch_keeps_the_values_of_an_array_that_is_filled_again(newest_server):
    numbers = np.zeros(MANY, dtype="u8")

    def batches():
        for first in (0, MANY):
            numbers[:] = np.arange(first, first + MANY)
            yield pa.record_batch([pa.array(numbers), pa.FixedSizeListArray.from_arrays(numbers, 1)], schema=schema)

    schema = pa.schema([("n", pa.uint64()), ("list", pa.list_(pa.uint64(), 1))])
    with table(newest_server, "(n UInt64, list Array(UInt64)) ENGINE = Memory") as name:
        cw.connect(newest_server.tcp_url).insert(name, pa.RecordBatchReader.from_batches(schema, batches()), retries=1)
        assert rows_of(newest_server, name, "uniqExact(n), uniqExact(list)") == f"({2 * MANY},{2 * MANY})"
