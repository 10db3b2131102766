"""Python values as parameters arrive as they were meant, or are an error. The server shows what it got."""

import datetime as dt
import enum
import ipaddress
import random
import struct
import uuid
import zoneinfo
from decimal import Decimal
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

import colwire as cw
from harness import Server, table

BERLIN = zoneinfo.ZoneInfo("Europe/Berlin")
AWKWARD = "C:\\new\t'); --\n\0\\N"
ID = uuid.UUID("61f0c404-5cb3-11e7-907b-a6006ad3dba0")


class Level(enum.Enum):
    low = 1
    high = 2


class Colour(enum.StrEnum):
    RED = "red"


class Status(enum.IntEnum):
    FOUND = 302


@pytest.fixture(params=["tcp_url", "http_url"])
def client(request: pytest.FixtureRequest, any_server: Server) -> cw.Client:
    skip_before(any_server, "24.5", "there are no query parameters")
    settings = any_server.settings | {"session_timezone": "Asia/Tokyo"}
    return cw.connect(f"{getattr(any_server, request.param)}?{urlencode(settings)}")


def row(client: cw.Client, sql: str, **params: object) -> list[object]:
    return [column[0].as_py() for column in client.query(sql, params).to_arrow().columns]


def skip_before(server: Server, version: str, reason: str) -> None:
    if server.is_before(version):
        pytest.skip(f"before {version}, {reason}")


def shown(client: cw.Client, type: str, value: object) -> object:
    """The value as the server prints it inside an array."""
    return row(client, f"SELECT toString([{{v:{type}}}]) AS shown", v=value)[0][1:-1]


NUMBERS = [
    ("Int64", np.int64(3), "3"),
    ("UInt8", True, "1"),
    ("Bool", np.True_, "true"),
    ("Int256", -(2**255), str(-(2**255))),
    ("UInt16", Status.FOUND, "302"),
    ("UInt8", Level.high, "2"),
    ("Float32", np.float32(0.1), "0.1"),
    ("Float64", float("nan"), "nan"),
    ("Nullable(Float64)", float("nan"), "nan"),
    ("Float64", Decimal("0.1"), "0.1"),
    ("Array(Float64)", [-0.0, float("-inf")], "[-0,-inf]"),
    ("Decimal(76, 40)", Decimal("-1." + "1" * 40), "-1." + "1" * 40),
    ("Decimal(9, 2)", 0.1, "0.1"),
    ("Decimal(9, 2)", Decimal("1E+3"), "1000"),
    ("Nullable(Int8)", pd.NA, "NULL"),
]
TIMES = [
    ("DateTime('UTC')", dt.datetime(2024, 9, 1, 0, 0, 25, 999999, dt.UTC), "'2024-09-01 00:00:25'"),
    ("DateTime", dt.datetime(2024, 9, 1, 0, 0, 25, 26208), "'2024-09-01 00:00:25'"),
    ("DateTime('America/Chicago')", dt.datetime(2024, 9, 1, 12), "'2024-09-01 12:00:00'"),
    ("DateTime", dt.date(2024, 1, 2), "'2024-01-02 00:00:00'"),
    ("DateTime", dt.datetime.fromtimestamp(5, dt.UTC), "'1970-01-01 09:00:05'"),
    ("DateTime64(3)", dt.datetime.fromtimestamp(-0.5, dt.UTC), "'1970-01-01 08:59:59.500'"),
    ("Array(DateTime64(3, 'UTC'))", [dt.datetime.fromtimestamp(-0.5, dt.UTC)], "['1969-12-31 23:59:59.500']"),
    ("DateTime64(1, 'UTC')", dt.datetime(1903, 1, 2, 3, 4, 5, 690000, dt.UTC), "'1903-01-02 03:04:05.6'"),
    ("DateTime64(9, 'UTC')", pd.Timestamp("2024-01-01 01:00:00.123456789+01:00"), "'2024-01-01 00:00:00.123456789'"),
    ("DateTime64(9)", pd.Timestamp("2024-01-01 00:00:00.123456789"), "'2024-01-01 00:00:00.123456789'"),
    ("DateTime64(9)", np.datetime64("2024-01-01T00:00:00.123456789"), "'2024-01-01 00:00:00.123456789'"),
    ("DateTime64(3, 'UTC')", 1700000000, "'2023-11-14 22:13:20.000'"),
    ("DateTime64(3, 'UTC')", 1700000000123, "'2023-11-14 22:13:20.123'"),
    ("DateTime64(3, 'UTC')", "1700000000123", "'2023-11-14 22:13:20.123'"),
    ("DateTime64(3, 'UTC')", 1700000000.25, "'2023-11-14 22:13:20.250'"),
    ("Nullable(DateTime)", pd.NaT, "NULL"),
    ("Date", 20240102, "'2024-01-02'"),
    ("UInt32", dt.datetime.fromtimestamp(5, BERLIN), "5"),
    ("Array(String)", [dt.datetime.fromtimestamp(5, BERLIN)], "['0000000005']"),
    ("Date32", dt.date(1900, 1, 1), "'1900-01-01'"),
    ("Date", np.datetime64("2024-01-02"), "'2024-01-02'"),
    ("Date", dt.datetime(2024, 1, 2, 23, 59), "'2024-01-02'"),
    ("IntervalMinute", dt.timedelta(hours=2), "120"),
    ("IntervalNanosecond", pd.Timedelta(1001), "1001"),
    ("IntervalSecond", np.timedelta64(2, "m"), "120"),
]
CLOCKS = [
    ("Time", dt.time(1, 2, 3, 4), "'01:02:03'"),
    ("Time64(3)", dt.timedelta(milliseconds=-500), "'-00:00:00.500'"),
]
TEXTS = [
    ("Nullable(String)", None, "NULL"),
    ("Nullable(String)", "\\N", r"'\\N'"),
    ("LowCardinality(Nullable(String))", "NULL", "'NULL'"),
    ("FixedString(2)", b"\\", r"'\\\0'"),
    ("String", np.str_("a"), "'a'"),
    ("String", Colour.RED, "'red'"),
    ("Enum8('red' = 1)", Colour.RED, "'red'"),
    ("Enum8('low' = 1, 'high' = 2)", Level.high, "'high'"),
    ("Enum8('2' = 1, 'b' = 2)", 2, "'b'"),
    ("UUID", ID, f"'{ID}'"),
    ("IPv6", ipaddress.ip_address("1.2.3.4"), "'::ffff:1.2.3.4'"),
    ("String", 5, "'5'"),
    ("String", 1.5, "'1.5'"),
    ("String", Decimal("1.50"), "'1.50'"),
    ("String", ID, f"'{ID}'"),
    ("String", dt.date(2024, 1, 2), "'2024-01-02'"),
    ("String", dt.datetime(2024, 1, 2, 3, 4, 5), "'2024-01-02 03:04:05'"),
    ("String", [1, 2], "'[1,2]'"),
    ("String", {1: 2}, "'{1:2}'"),
    ("UInt8", "7", "7"),
    ("Array(UInt8)", "[1, 2]", "[1,2]"),
    ("Array(String)", "['a\\'b']", r"['a\'b']"),
    ("DateTime", "2024-01-02 03:04:05", "'2024-01-02 03:04:05'"),
    ("DateTime", "2024-01-02T03:04:05Z", "'2024-01-02 12:04:05'"),
    ("DateTime('UTC')", "0000-00-00 00:00:00", "'1970-01-01 00:00:00'"),
    ("DateTime('UTC')", "20240102", "'1970-08-23 06:15:02'"),
    ("DateTime64(3, 'UTC')", "-0.5", "'1969-12-31 23:59:59.500'"),
    ("DateTime64(3, 'UTC')", "1700000000", "'2023-11-14 22:13:20.000'"),
]
COMPOSITES = [
    ("Array(Float32)", np.array([1.5, 2]), "[1.5,2]"),
    ("Array(Array(UInt8))", np.array([[1], [2]]), "[[1],[2]]"),
    ("Array(Int8)", pd.Series([1, 2]), "[1,2]"),
    ("Array(UInt8)", range(2), "[0,1]"),
    ("Array(UInt8)", {1}, "[1]"),
    ("Array(UInt8)", (1, 2), "[1,2]"),
    ("Array(UUID)", [str(ID), ID], f"['{ID}','{ID}']"),
    ("Array(Nullable(String))", ["a\\'", None, "NULL"], r"['a\\\'',NULL,'NULL']"),
    ("Tuple(a UInt8, b String)", {"b": "x", "a": 1}, "(1,'x')"),
    ("Tuple(DateTime, UInt8)", (dt.datetime(2024, 1, 2, 3, 4, 5, 6), 1), "('2024-01-02 03:04:05',1)"),
    ("Map(Date, Array(Int8))", {dt.date(2024, 1, 2): []}, "{'2024-01-02':[]}"),
    ("Map(String, String)", {}, "{}"),
]
DOCUMENTS = [
    ("JSON", {"a": {"b": "x\ny"}, "c": 1}, r"""'{"a":{"b":"x\\ny"},"c":1}'"""),
    ("JSON", {"d": "2024-01-02"}, """'{"d":"2024-01-02"}'"""),
    ("Array(JSON)", [{"a": "'\\"}], r"""['{"a":"\'\\\\"}']"""),
    ("JSON", '{"a": "\\\\"}', r"""'{"a":"\\\\"}'"""),
]


@pytest.mark.parametrize("cases", [NUMBERS, TIMES, TEXTS, COMPOSITES], ids=["numbers", "times", "texts", "composites"])
def test_a_value_arrives_as_meant(client: cw.Client, cases: list[tuple[str, object, str]]) -> None:
    assert [(type, value, shown(client, type, value)) for type, value, _ in cases] == cases


@pytest.mark.parametrize(("cases", "first"), [(CLOCKS, "25.8"), (DOCUMENTS, "24.8")], ids=["clocks", "documents"])
def test_a_value_of_a_newer_type_arrives_as_meant(
    client: cw.Client, any_server: Server, cases: list[tuple[str, object, str]], first: str
) -> None:
    skip_before(any_server, first, f"there is no {cases[0][0]} type")
    assert [(type, value, shown(client, type, value)) for type, value, _ in cases] == cases


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("UInt8", 256),
        ("UInt8", "256"),
        ("UInt64", np.int8(-1)),
        ("Array(Int8)", [1, 128]),
        ("Int32", 1.5),
        ("Decimal(9, 2)", Decimal("1.234")),
        ("Tuple(DateTime, Decimal(9, 2))", (dt.datetime(2024, 1, 2, 3, 4, 5, 6), Decimal("1.234"))),
        ("String", None),
        ("Date", dt.date(1969, 12, 31)),
        ("Date", "2200-01-01"),
        ("DateTime", dt.datetime(2107, 1, 1)),
        ("IntervalHour", dt.timedelta(minutes=90)),
        ("Int64", dt.timedelta(seconds=5)),
        ("Enum8('a' = 1)", 2),
    ],
)
def test_a_value_that_does_not_fit_is_an_error_that_names_it(server: Server, type: str, value: object) -> None:
    with pytest.raises(cw.Error, match='the parameter "v"') as caught:
        shown(cw.connect(server.tcp_url), type, value)
    assert caught.value.code == cw.ErrorCode.TYPE_MISMATCH


@pytest.mark.parametrize("day", [dt.date(1850, 1, 1), dt.date(2300, 1, 1), dt.date.max])
def test_a_far_day_is_not_clamped(client: cw.Client, any_server: Server, day: dt.date) -> None:
    if day.year < 1900:
        skip_before(any_server, "26.7", "there is no Date32 before 1900")
    count = (day - dt.date(1970, 1, 1)).days
    for type, value, part in [
        ("Date32", day, "c"),
        ("Nullable(Date32)", str(day), "c"),
        ("Array(Nullable(Date32))", [None, day], "c[2]"),
        ("Tuple(s String, d Array(Date32))", ("a", [day]), "c.d[1]"),
        ("Map(Date32, Date32)", {day: day}, "c[mapKeys(c)[1]]"),
        ("Dynamic", day, "c.Date32"),
    ]:
        with table(any_server, f"(c {type}) ENGINE = Memory") as name:
            client.execute(f"INSERT INTO {name} VALUES ({{v:{type}}})", {"v": value})
            assert row(client, f"SELECT toInt32({part}) FROM {name}") == [count], type
        assert row(client, f"SELECT toInt32({part}) FROM (SELECT {{v:{type}}} AS c)", v=value) == [count], type
    for type, value in [("Array(Dynamic)", [day]), ("JSON(d Date32)", {"d": day})]:
        with pytest.raises(cw.Error, match="a parameter of its own"):
            shown(client, type, value)
    if not any_server.is_before("26.7"):  # Earlier servers infer a Date for any day, and clamp it.
        assert str(day) in shown(client, "JSON", {"d": str(day)})


@pytest.mark.parametrize("value", [dt.datetime(9999, 12, 31), "9999-12-31 00:00:00", dt.datetime(1800, 1, 1)])
def test_a_far_time_keeps_its_ticks(client: cw.Client, value: object) -> None:
    ticks = [(dt.datetime.fromisoformat(str(value)) - dt.datetime(1970, 1, 1)) // dt.timedelta(milliseconds=1)]
    assert row(client, "SELECT toUnixTimestamp64Milli({v:DateTime64(3, 'UTC')})", v=value) == ticks


@pytest.mark.parametrize("count", [10_413_792_000, 253_402_300_799, 253_402_300_801])
def test_the_server_says_whether_a_large_number_is_seconds(client: cw.Client, any_server: Server, count: int) -> None:
    sql = "SELECT toUnixTimestamp64Milli({v:DateTime64(3)})"
    expected = [int(any_server.query(sql, "TSV", param_v=count))]
    assert row(client, sql, v=count) == row(client, sql, v=str(count)) == expected


def test_an_object_that_is_no_value_is_a_type_error(server: Server) -> None:
    with pytest.raises(TypeError, match='the parameter "v"'):
        shown(cw.connect(server.tcp_url), "String", object())


def test_both_passes_of_the_repeated_hour_are_told_apart(client: cw.Client) -> None:
    sql = "SELECT toUInt32({t:DateTime('Europe/Berlin')}), toUInt32({ts:Array(DateTime64(3, 'Europe/Berlin'))}[1])"
    for fold, seconds in [(0, 1729989000), (1, 1729992600)]:
        time = dt.datetime(2024, 10, 27, 2, 30, tzinfo=BERLIN, fold=fold)
        assert row(client, sql, t=time, ts=[time]) == [seconds, seconds]


def test_a_time_in_json_keeps_its_instant_or_is_an_error(client: cw.Client, any_server: Server) -> None:
    skip_before(any_server, "24.8", "there is no JSON type")
    sql = "SELECT toUInt32(getSubcolumn({j:JSON(t DateTime('Europe/Berlin'))}, 't'))"
    first = dt.datetime(2024, 10, 27, 2, 30, tzinfo=BERLIN)
    assert row(client, sql, j={"t": first}) == [1729989000]
    with pytest.raises(cw.Error, match="would be read as another"):
        row(client, sql, j={"t": first.replace(fold=1)})


def test_a_wall_clock_follows_the_zone_of_the_statement(client: cw.Client) -> None:
    sql = "SELECT toUInt32({a:DateTime}), toUnixTimestamp64Milli({b:DateTime64(3)}) SETTINGS session_timezone = 'UTC'"
    assert row(client, sql, a=dt.datetime(1970, 1, 2), b=dt.datetime.fromtimestamp(-0.5, dt.UTC)) == [86400, -500]


def test_random_floats_keep_every_bit(client: cw.Client, any_server: Server) -> None:
    skip_before(any_server, "26.7", "the server can misread the last bit")
    assert shown(client, "Float64", 5e-324) == "5e-324"
    rng = random.Random(12)
    for type, code, size in [("Float64", "d", 8), ("Float32", "f", 4)]:
        any_size = [struct.unpack(code, rng.randbytes(size))[0] for _ in range(200)]
        everyday = [struct.unpack(code, struct.pack(code, rng.uniform(-10, 10)))[0] for _ in range(200)]
        floats = [number for number in any_size + everyday if number == number]
        assert row(client, f"SELECT {{v:Array({type})}} AS v", v=floats) == [floats]


def test_a_variant_or_dynamic_keeps_the_type_of_its_value(client: cw.Client) -> None:
    sql = "SELECT toString({v:Dynamic}) AS text, dynamicType({v:Dynamic}) AS type"
    assert row(client, sql, v=5) == ["5", "Int64"]
    assert row(client, sql, v=AWKWARD) == [AWKWARD, "String"]
    assert row(client, sql, v=None)[1] == "None"
    sql = "SELECT toString(variantType({v:Variant(Date, String)})) AS type"
    assert [row(client, sql, v=value) for value in [dt.date(2024, 1, 2), b"2024-01-02"]] == [["Date"], ["String"]]
    assert shown(client, "Array(Dynamic)", [1, "a\\n", None]) == r"[1,'a\\n',NULL]"


def test_one_name_is_written_for_each_of_its_declarations(client: cw.Client) -> None:
    sql = "SELECT toString({t:Date}), toString({t:DateTime}), toString({t:DateTime64(3)}), {t_2:UInt8}"
    found = row(client, sql, t=dt.datetime(2024, 1, 2, 3, 4, 5, 678000), t_2=9)
    assert found == ["2024-01-02", "2024-01-02 03:04:05", "2024-01-02 03:04:05.678", 9]


def test_an_identifier_is_a_name_whatever_is_in_it(client: cw.Client) -> None:
    name = "a`b\\n\t'. c"
    sql = "SELECT {name:Identifier} AS found, {name:String} AS text FROM (SELECT 7 AS `a\\`b\\\\n\\t'. c`)"
    assert row(client, sql, name=name) == [7, name]


def test_a_parameter_may_be_named_like_a_setting(client: cw.Client) -> None:
    sql = "SELECT number FROM numbers(9) LIMIT {limit:UInt8} OFFSET {offset:UInt8}"
    assert row(client, sql, limit=1, offset=4) == [4]


def test_parameters_stand_after_values_and_in_definitions(client: cw.Client, any_server: Server) -> None:
    skip_before(any_server, "25.8", "a DEFAULT takes no parameter")
    params = {"table": f"t_{uuid.uuid4().hex}", "s": AWKWARD, "t": pd.Timestamp(1700000000123456789, tz="UTC")}
    client.execute(
        "CREATE TABLE {table:Identifier} (s String, t DateTime64(9), d String DEFAULT {s:String}) ENGINE = Memory",
        params,
    )
    client.execute(
        "INSERT INTO {table:Identifier} (s, t) VALUES ({s:String}, {t:DateTime64(9)}), ('{s:String}', 0)", params
    )
    stored = client.query("SELECT s, toUnixTimestamp64Nano(t) AS t, d FROM {table:Identifier}", params).to_arrow()
    client.execute("DROP TABLE {table:Identifier}", params)
    assert stored.to_pydict() == {"s": [AWKWARD, "{s:String}"], "t": [1700000000123456789, 0], "d": [AWKWARD] * 2}
