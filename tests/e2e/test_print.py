"""The text and row formats, written by colwire and by a real server."""

import struct

import pytest

from corpus import Case, each_case, skip_if_csv_differs
from harness import assert_same, sql_string

REVISION = 54488  # Unlike revision 0, it keeps a DateTime's zone.
FORMATS = [
    *("TSVWithNamesAndTypes", "TSVRawWithNames", "CSVWithNamesAndTypes", "JSONEachRow"),
    *("JSONCompactEachRowWithNamesAndTypes", "Values", "JSON", "JSONCompact"),
]
ROW_BINARY = "RowBinaryWithNamesAndTypes"


def stored(type_name, code, values):
    """A query for values that SQL cannot spell, given as the numbers that stand for them."""
    data = struct.pack(f"<{len(values)}{code}", *values)
    return f"SELECT * FROM format(RowBinary, $$c {type_name}$$, {sql_string(data)})"


def mixture(pieces, count):
    """An expression for `count` of the SQL strings in `pieces`, which differ from row to row."""
    piece = f"[{', '.join(pieces)}][1 + cityHash64(number, i) % {len(pieces)}]"
    return f"arrayStringConcat(arrayMap(i -> {piece}, range({count})))"


INT32_ENDS, INT64_ENDS = [-(2**31), -1, 0, 2**31 - 1], [-(2**63), -1, 0, 2**63 - 1]
YEAR_0, YEAR_10000 = -62167219200, 253402300800
AWKWARD = [sql_string(piece) for piece in (b"a" * 23, b"\xe2", b"\x80", b"\xa8", "\u2029", *"\"'\\/\0\t\x1f")]
GROUPS = [sql_string(group) for group in (b"\0\0", b"\0\0", b"\0\1", b"\1\0", b"\xff\xff")]
RANDOM_OBJECT = """'{' || arrayStringConcat(arrayMap(
    i -> format('"{}":{}', ['a', 'a.b', 'a.b.c', 'a!', 'a.b!', 'a..c', '.', 'b.', 'c.d.e', 'c.d.f', 'c.e', 'é/'][i],
                ['1', '"x"', '[1,{"p":2}]', '[{"q":{"r":1}}]', '1.5', 'null'][1 + cityHash64(number, i, 1) % 6]),
    arrayFilter(i -> cityHash64(number, i) % 3 = 0, range(1, 13))), ',') || '}'"""

CORNERS = {
    "float_bits": "SELECT reinterpretAsFloat64(intHash64(number)), reinterpretAsFloat32(intHash32(number)), "
    "toBFloat16(reinterpretAsFloat32(toUInt32(number * 13 * 65536))) FROM numbers(5000)",
    "round_floats": "SELECT pow(2, toInt64(number) - 1074) a, toFloat32(a), exp10(toInt64(number % 60) - 30), "
    "intHash64(number) % exp10(number % 17) / -exp10(number % 9) b, toFloat32(b) FROM numbers(2100)",
    "integer_lengths": "SELECT toUInt64(exp10(intDiv(number, 2))) - number % 2 a, -toInt64(a) FROM numbers(38)",
    "decimal_ends": stored("Decimal(18, 18)", "q", INT64_ENDS),
    "date_ends": stored("Date32", "i", [*INT32_ENDS, -719529, -719528, -719163, 2932896, 2932897]),
    "datetime_ends": stored("DateTime64(3)", "q", [*INT64_ENDS, YEAR_0 * 1000 - 1, YEAR_10000 * 1000]),
    "datetime_ends_east": stored("DateTime64(0, 'Europe/Berlin')", "q", [*INT64_ENDS, YEAR_0 - 9, YEAR_10000 - 9]),
    "datetime_ends_west": stored("DateTime64(0, 'America/St_Johns')", "q", [YEAR_0 + 9, YEAR_10000 + 9]),
    "summer_time": "SELECT toDateTime64(1300000000 + number * 1799, 0, 'Australia/Lord_Howe') a, "
    "toTimeZone(a, 'Pacific/Apia'), toTimeZone(a + 20000000000, 'Europe/Berlin') FROM numbers(16000)",
    "time_ends": stored("Time", "i", [*INT32_ENDS, 359999, 360000, 3600000]),
    "time64_ends": stored("Time64(3)", "q", INT64_ENDS),
    "ipv6_gaps": f"SELECT toIPv6(toFixedString({mixture(GROUPS, 8)}, 16)) a FROM numbers(5000)",
    "escapes": f"SELECT {mixture(AWKWARD, 'number % 40')} s, [s], map(s, 1), s::String::Dynamic FROM numbers(700)",
    "map_keys": r"""SELECT map(('"/', NULL), 1), map(nan, 1), map(true, 1), map(map('a', 1), 1), map(toDate(1), 1),
        map(NULL::Dynamic, 1), map('{"a":"/"}'::JSON, 1)""",
    "tuples_in_csv": "SELECT (1, (tuple(), NULL), [(1, '\"')]), CAST((1, 'a') AS Variant(Tuple(UInt8, String))) v, [v]",
    "long_arrays": "SELECT range(number * 700) a, arrayMap(x -> [toString(x)], a) FROM numbers(4)",
    "qbit_not_finite": "SELECT CAST([nan, -inf] AS QBit(Float32, 2)) q, [q]",
    "json_paths": f"WITH {RANDOM_OBJECT} AS s "
    "SELECT s::JSON a, s::JSON(max_dynamic_paths = 4, max_dynamic_types = 2) b FROM numbers(700)",
    "json_typed_nulls": """SELECT '{"a":{"b":1}}'::JSON(a.c Nullable(UInt8), t Tuple(u Date), x.y Dynamic, n JSON)""",
}


def up_to_statistics(document):
    """What follows the number of rows in JSON and JSONCompact is about the query, which a dump knows nothing of."""
    return document[: document.index(b",", document.rindex(b'\n\t"rows": '))]


def check_every_format(colwire, server, case):
    dump = case.ask(server, "Native", client_protocol_version=REVISION)
    for format in FORMATS:
        got, want = colwire.cat(dump, "--revision", REVISION, format=format), case.ask(server, format)
        if format in ("JSON", "JSONCompact"):
            got, want = up_to_statistics(got), up_to_statistics(want)
        assert_same(got, want)

    got, want = colwire.cat(dump, "--revision", REVISION, format=ROW_BINARY), case.ask(server, ROW_BINARY)
    if "JSON" in case.sql:  # The server writes paths in an order that the dump does not record.
        assert sorted(got) == sorted(want)
        got, want = (server.read(data, ROW_BINARY, **case.settings) for data in (got, want))
    assert_same(got, want)


@each_case("print")
def test_prints_each_format_as_the_server_does(colwire, server, case):
    skip_if_csv_differs(server, case)
    check_every_format(colwire, server, case)


@pytest.mark.parametrize("name", CORNERS)
def test_prints_hard_corners_as_the_server_does(colwire, server, name):
    check_every_format(colwire, server, Case(name, CORNERS[name]))


@pytest.mark.parametrize("format", ["TSV", "TSVRaw", "CSV", "JSONCompactEachRow", "RowBinary"])
@pytest.mark.parametrize("header", ["", "WithNames", "WithNamesAndTypes"])
def test_writes_each_header(colwire, server, format, header):
    sql = r"""SELECT number `a'"/\t\\`, (1, CAST('\'' AS Enum8('\'' = 1))) t FROM numbers(2)"""
    assert_same(colwire.cat(server.query(sql, "Native"), format=format + header), server.query(sql, format + header))


@pytest.mark.parametrize("threads", [1, 5])
@pytest.mark.parametrize("format", ["TSV", "JSONEachRow", "Values"])
def test_any_number_of_threads_decompresses_and_prints_as_the_server_does(colwire, server, format, threads):
    sql = "SELECT repeat(toString(number), number % 30), range(number % 9)::Dynamic FROM numbers(70000)"
    frames = server.query(sql, "Native", compress=1, network_compression_method="zstd")
    assert_same(colwire.cat(frames, "--compressed", "--threads", threads, format=format), server.query(sql, format))


@pytest.mark.parametrize("format", ["RawBLOB", "Null"])
def test_writes_bare_bytes_or_nothing(colwire, server, format):
    sql = "SELECT number, toLowCardinality(nullIf(toString(number), '1')), range(number) FROM numbers(3)"
    assert_same(colwire.cat(server.query(sql, "Native"), format=format), server.query(sql, format))
