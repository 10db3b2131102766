"""ClickHouse's format settings and the flags that stand for them, against what a real server writes."""

import re

import pytest

from gateways import ask
from harness import ROOT, assert_same, table
from test_print import FORMATS, INT64_ENDS, REVISION, stored, up_to_statistics

VALUES = """SELECT toDateTime(1730615400 - 3600 * number, 'America/New_York') AS t, toDateTime(number) AS early,
    toDateTime64(1730615400.012, 9, 'Asia/Tokyo') AS fine, toDateTime64('1960-01-01 00:00:00.25', 2, 'UTC') AS old,
    toDate(5) AS day, [t] AS times, map(t, fine) AS by_time, toUInt32(1) AS u32, number AS u64, toInt64(-1) AS i64,
    toInt128(-2) AS i128, toUInt256(3) AS u256, toIntervalSecond(3) AS span, toFloat32(1.5) AS f32, 1.5 AS f64,
    [nan, inf, -inf] AS odd64, odd64::Array(Float32) AS odd32, toDecimal32(1.5, 2) AS d32, toDecimal64(-1.5, 2) AS d64,
    toDecimal256(1.5, 2) AS d256, map(u64, f64) AS by_number, map([u64], d32) AS by_list, (u64, nullIf(u64, 1)) AS pair,
    '{"n":1,"f":1.5,"t":"2024-01-02 03:04:05"}'::JSON AS doc, [doc] AS docs, nullIf(u64, 0)::Dynamic AS any,
    NULL AS nothing, [NULL] AS nulls, toLowCardinality(nullIf(toString(number), '1')) AS label, 'NA' AS text,
    NULL::Variant(String, UInt8) AS either FROM numbers(2)"""

QUOTES = ["64bit_integers", "64bit_floats", "denormals", "decimals"]
CHOICES = {
    "iso": ({"date_time_output_format": "iso"}, ["--time-style", "iso"]),
    "unix": ({"date_time_output_format": "unix_timestamp"}, ["--time-style", "unix_timestamp"]),
    **{kind: ({f"output_format_json_quote_{kind}": 1}, [f"--quote-{kind.replace('_', '-')}"]) for kind in QUOTES},
    "all_quotes": (
        {f"output_format_json_quote_{kind}": 1 for kind in QUOTES},
        [f"--quote-{kind.replace('_', '-')}" for kind in QUOTES],
    ),
    "null": ({f"format_{kind}_null_representation": "NA" for kind in ("csv", "tsv")}, ["--out-null", "NA"]),
    "empty_null": ({f"format_{kind}_null_representation": "" for kind in ("csv", "tsv")}, ["--out-null", ""]),
    "crlf": ({f"output_format_{kind}_crlf_end_of_line": 1 for kind in ("csv", "tsv")}, ["--crlf"]),
}
MANY_ROWS = 600_000  # The gateway reads the rows itself only if they are too many for a query.


def setting_flags(settings):
    return [word for name, value in settings.items() for word in ("--setting", f"{name}={value}")]


@pytest.mark.parametrize("choice", CHOICES)
def test_a_setting_and_its_flag_write_the_servers_bytes(colwire, server, gateway, choice):
    settings, flags = CHOICES[choice]
    dump = server.query(VALUES, "Native", client_protocol_version=REVISION)
    for format in FORMATS:
        rows_of = up_to_statistics if format in ("JSON", "JSONCompact") else bytes
        want = rows_of(server.query(VALUES, format, **settings))
        every = server.settings | settings
        done = colwire.run("query", server.tcp_url, VALUES, "--format", format, *setting_flags(every))
        assert done.stderr == b""
        assert_same(rows_of(done.stdout), want)
        assert_same(rows_of(ask(gateway, VALUES, default_format=format, **every).body), want)
        assert_same(rows_of(colwire.cat(dump, "--revision", REVISION, *flags, format=format)), want)


@pytest.mark.parametrize("style", ["iso", "unix_timestamp"])
@pytest.mark.parametrize("scale", [0, 3, 9])
def test_the_ends_of_time_are_written_as_the_server_writes_them(colwire, server, style, scale):
    sql = stored(f"DateTime64({scale})", "q", [tick for tick in INT64_ENDS if tick != -1] * 300)
    want = server.query(sql, "CSV", date_time_output_format=style)
    assert_same(colwire.cat(server.query(sql, "Native"), "--time-style", style, format="CSV"), want)


def test_the_last_second_before_1970_is_a_negative_number(colwire, server):
    dump = server.query(stored("DateTime64(2)", "q", [-75]), "Native")
    assert colwire.cat(dump, "--time-style", "unix_timestamp", format="TSV") == b"-0.75\n"


def test_totals_keep_the_line_ends_of_the_server(colwire, server):
    sql = "SELECT count() GROUP BY 1 + 1 WITH TOTALS SETTINGS extremes = 1, output_format_csv_crlf_end_of_line = 1"
    assert colwire("query", server.tcp_url, sql, "--format", "CSV") == server.query(sql, "CSV")


def test_a_flag_comes_before_the_statement_and_that_before_the_url(colwire, server):
    url, sql = server.tcp_url + "?format_csv_delimiter=a", "SELECT 1, 2 FORMAT CSV"
    assert "delimiter" in colwire.fails("query", url, sql, status=2)
    given = ["--setting", "format_csv_delimiter=;"]
    assert colwire("query", url, sql, *given) == b"1;2\n"
    sql += " SETTINGS format_csv_delimiter = '|'"
    assert colwire("query", url, sql, *given) == b"1|2\n"
    assert colwire("query", url, sql, *given, "--out-delimiter", ":") == b"1:2\n"


def test_a_setting_that_is_lacking_gets_a_warning_unless_it_changes_nothing(colwire, server):
    def warnings(format, **settings):
        done = colwire.run("query", server.tcp_url, "SELECT 1", "--format", format, *setting_flags(settings))
        assert done.returncode == 0
        return done.stderr.decode()

    assert "output_format_json_array_of_rows" in warnings("JSONEachRow", output_format_json_array_of_rows=1)
    assert warnings("JSONEachRow", output_format_json_array_of_rows=0) == ""
    assert warnings("CSV", output_format_json_array_of_rows=1) == ""


def test_insert_reads_with_the_settings_of_the_url_and_the_flags(colwire, server):
    settings = {"format_csv_null_representation": "NA", "date_time_input_format": "best_effort"}
    settings |= {"input_format_allow_errors_num": 1, "input_format_csv_enum_as_number": 1}
    rows = b"1|NA|2024-01-01T00:00:00.999Z\nx|y|z\n"
    with table(server, "(n UInt8, s Nullable(String), t DateTime('UTC')) ENGINE = Memory") as name:
        url = server.tcp_url + "?format_csv_delimiter=%7C"
        done = colwire.run("insert", url, name, "--input-format", "CSV", *setting_flags(settings), stdin=rows)
        assert done.returncode == 0 and done.stderr.count(b"input_format_csv_enum_as_number") == 1
        want = server.read(
            rows, "CSV", "n UInt8, s Nullable(String), t DateTime('UTC')", "TSV", format_csv_delimiter="|", **settings
        )
        assert server.query(f"SELECT * FROM {name}", "TSV") == want == b"1\t\\N\t2024-01-01 00:00:00\n"


def test_the_gateway_names_a_setting_and_no_flag(parsing_gateway, server):
    with table(server, "(n UInt8) ENGINE = Memory") as name:
        sql = f"INSERT INTO {name} FORMAT TSVWithNames\nn\textra\n" + "1\t2\n" * MANY_ROWS
        refused = ask(parsing_gateway, sql, input_format_skip_unknown_fields=0)
        assert refused.status == 400 and b"set input_format_skip_unknown_fields=1" in refused.body
        assert ask(parsing_gateway, sql).status == 200  # The server's default.


def test_the_gateway_reads_with_the_settings_of_the_request(parsing_gateway, server):
    rows = "title\n" + "1;NA;2024-01-01T00:00:00.123Z\n" * (MANY_ROWS // 10) + "x;y;z\n"
    settings = {"format_csv_delimiter": ";", "format_csv_null_representation": "NA"}
    settings |= {"input_format_csv_skip_first_lines": 1, "input_format_allow_errors_ratio": 0.5}
    with table(server, "(n UInt8, s Nullable(String), t DateTime('UTC')) ENGINE = Memory") as name:
        sql = f"INSERT INTO {name} FORMAT CSV\n{rows}"
        refused = ask(parsing_gateway, sql, date_time_input_format="basic", **settings)
        assert b"set date_time_input_format=best_effort" in refused.body
        settings |= {"date_time_input_format": "best_effort", "input_format_allow_errors_num": 1}
        assert ask(parsing_gateway, sql, **settings).status == 200
        stored_rows = server.query(f"SELECT *, count() FROM {name} GROUP BY ALL", "TSV")
        assert stored_rows == b"1\t\\N\t2024-01-01 00:00:00\t60000\n"


def test_advice_is_spelled_as_a_flag(colwire):
    def refusal(text, structure, *flags):
        return colwire.fails("cat", "--input-format", "CSV", "--structure", structure, *flags, stdin=text)

    assert re.search("pass --round; .*, pass --truncate-times\n$", refusal(b"2024-01-01 00:00:00.5\n", "t DateTime"))
    assert re.search("pass --day-first; .*, pass --month-first", refusal(b"01/02/2024\n", "d Date"))
    assert refusal(b"long\n", "s String", "--max-string-bytes", 2).endswith("; to raise it, pass --max-string-bytes\n")


def test_no_message_of_the_library_names_a_flag():
    sources = [path for path in (ROOT / "src").rglob("*.?pp") if path.parent.name != "gateway"]
    named = {path.name for path in sources if re.search(r'^[^/"]*".*[ "]--[a-z]{2}', path.read_text(), re.MULTILINE)}
    assert named <= {"option_table.cpp"} and len(sources) > 100
