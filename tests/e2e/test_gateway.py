"""`colwire serve` as ClickHouse's HTTP interface: the rules of framing, plain responses and formats."""

import gzip
import itertools
import json
import re
import subprocess
import time
import zlib

import pytest

from clickhouse_server import WHOLE
from colwire_gateway import run_gateway
from gateways import BASE64, EVENTS, FRAMINGS, PAYLOADS, SILENT, STRING, ask, new_user, parse_packets, sent
from harness import assert_same, on
from proxies import Proxy

ROWS = "SELECT number AS n, ['é', '\\r\\n/'] AS a, toDateTime(n, 'UTC') AS t FROM numbers(5) SETTINGS max_block_size=2"
TOTALS = "SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k SETTINGS extremes = 1"
EMPTY = "SELECT 1 AS x WHERE 0"
LARGE = "SELECT number, toString(number) FROM numbers(150000)"
FAILS_LATE = "SELECT number, throwIf(number = 900000, 'boom') FROM numbers(1000000)"
SLOW = "SELECT sleep(0.02) FROM numbers(20) SETTINGS max_block_size = 1"
FINAL_COUNTERS = {"result_rows", "result_bytes", "memory_usage"}
TEXT_FORMATS = ["TSV", "CSVWithNames", "JSONEachRow", "JSONCompactEachRowWithNamesAndTypes", "JSON", "Values", "Null"]

each_framing = pytest.mark.parametrize("framing", FRAMINGS)
sends_logs = on("18.16", *WHOLE)


def untimed(data):
    return re.sub(rb'"elapsed": [\d.e-]+', b"", data)


def unzstd(data):
    return subprocess.run(["zstd", "-d"], input=data, capture_output=True, check=True).stdout


# Beside ClickHouse 26.9


@each_framing
@pytest.mark.parametrize("sql", [ROWS, TOTALS, EMPTY, LARGE], ids=["rows", "totals", "empty", "large"])
def test_packets_are_those_of_a_server_with_framing(newest_gateway, newest_server, framing, sql):
    def shape(reply):
        return [(kind, untimed(value) if kind in PAYLOADS else None) for kind, value in reply.packets]

    binary = ["RowBinaryWithNamesAndTypes", "Native"] * (framing != STRING)
    for format in ["TSV", *binary[1:]] if sql == LARGE else TEXT_FORMATS + binary:
        request = {"framing": framing, "default_format": format, "interactive_delay": 10**9, "max_threads": 1}
        got, want = (ask(port, sql, **request) for port in (newest_gateway, newest_server.http_port))
        assert got.kinds == want.kinds, format
        for ours, theirs in zip(shape(got), shape(want), strict=True):
            assert_same(ours[1], theirs[1])
        for header in ["Content-Type", "X-ClickHouse-Format", "X-ClickHouse-Timezone"]:
            assert got.headers[header] == want.headers[header]
        for counter in ["read_rows", "read_bytes", "total_rows_to_read", "result_rows"]:
            assert got.packets[-1][1].get(counter) == want.packets[-1][1].get(counter)
        assert list(got.of("profile_events")[0][0]) == list(want.of("profile_events")[0][0])


@pytest.mark.parametrize("framing", [EVENTS, STRING, "None"])
@pytest.mark.parametrize("sql", ["SELECT nope", "SELEC 1", "SELECT * FROM nope", "SELECT throwIf(1)", ""])
def test_failures_are_those_of_a_server_with_framing(newest_gateway, newest_server, framing, sql):
    def message(reply):
        text = reply.body.decode() if framing == "None" else reply.packets[-1][1]
        return re.sub(r"\(version .*", "", text)

    got, want = (ask(port, sql, framing=framing) for port in (newest_gateway, newest_server.http_port))
    assert got.status == want.status != 200 and got.complete
    assert got.headers["X-ClickHouse-Exception-Code"] == want.headers["X-ClickHouse-Exception-Code"]
    assert message(got) == message(want)


# Requests


def test_takes_the_query_from_the_url_the_body_or_both(gateway):
    assert ask(gateway, query="SELECT 1 + 1").body == b"2\n"
    assert ask(gateway, "SELECT 1 + 1;").body == b"2\n"
    assert ask(gateway, "+ 1", query="SELECT 1 -- a comment").body == b"2\n"
    assert ask(gateway, path="/ping").body == ask(gateway).body == b"Ok.\n"
    assert ask(gateway, method="HEAD", query="SELECT 1").status == 200


def test_takes_the_format_from_the_header_the_sql_or_the_default(gateway):
    assert ask(gateway, "SELECT 'a'", default_format="csv").body == b'"a"\n'
    assert ask(gateway, "SELECT 'a' FORMAT Values", default_format="CSV").body == b"('a')"
    assert ask(gateway, "SELECT 'a' FORMAT Values", headers={"X-ClickHouse-Format": "CSV"}).body == b'"a"\n'
    assert ask(gateway, "SELECT 1, 2 FORMAT CSV SETTINGS format_csv_delimiter = ';'").body == b"1;2\n"
    assert ask(gateway, """SELECT 1, 2 FORMAT `CSV` SETTINGS "format_csv_delimiter" = ';'""").body == b"1;2\n"


def test_the_settings_of_a_user_reach_the_server(gateway):
    clause = "SETTINGS enable_http_compression = 0"
    assert clause in ask(gateway, f"CREATE USER u quoted_from_here {clause}").body.decode()


def test_passes_on_the_database_id_parameters_and_settings(gateway, server):
    sql = "SELECT currentDatabase(), queryID(), {s:String}, {n:Nullable(String)}, getSetting('max_block_size')"
    request = {"database": "system", "param_s": r"a\tb'", "param_n": r"\N", "max_block_size": 7}
    request |= {"session_timezone": "Asia/Tokyo", "wait_end_of_query": 1, "default_format": "TSV"}
    # A server frees an id only a moment after it has answered, so the two cannot share one.
    got, want = ask(gateway, sql, query_id="mine", **request), ask(server.http_port, sql, query_id="other", **request)
    for reply, query_id in [(got, "mine"), (want, "other")]:
        assert reply.body.decode() == f"system\t{query_id}\ta\\tb\\'\t\\N\t7\n"
        assert reply.headers["X-ClickHouse-Query-Id"] == query_id
    for name in ["Format", "Timezone", "Server-Display-Name"]:
        assert got.headers[f"X-ClickHouse-{name}"] == want.headers[f"X-ClickHouse-{name}"]
    assert json.loads(got.headers["X-ClickHouse-Summary"])["result_rows"] == "1"
    assert b"UNKNOWN_SETTING" in ask(gateway, "SELECT 1", no_such_setting=1).body


@pytest.mark.parametrize(
    "clause",
    [
        "SETTINGS max_block_size = 7, {}",
        "SETTINGS {}, max_block_size = 7 FORMAT TSV",
        "SETTINGS {}, `max_block_size` = 7",
        "SETTINGS max_threads = 1, {}, send_profile_events = 0, max_block_size = 7;",
        "SETTINGS max_block_size = 7 FORMAT TSV settings /* , */ send_profile_events = true, {}",
    ],
)
def test_the_querys_own_settings_choose_the_framing(gateway, clause):
    text = "SETTINGS framing_output_format = 1"
    sql = f"SELECT getSetting('max_block_size'), '{text}' " + clause.format("framing_output_format = 'eventstream'")
    reply = ask(gateway, sql, framing=STRING)
    assert reply.headers["Content-Type"] == "text/event-stream; charset=UTF-8; payload=base64"
    assert reply.payload == f"7\t{text}\n".encode()


@pytest.mark.parametrize(
    "request_, status, words",
    [
        ({"default_format": "Avro"}, 404, "the formats are Native, Buffers, TSV"),
        ({"framing": "Frames"}, 404, "JSONEachPacketBase64"),
        ({"compress": "maybe"}, 400, "expected 0 or 1 for compress"),
        ({"output_format_decimal_trailing_zeros": 1}, 501, "has no setting"),
        ({"interval_output_format": "kusto"}, 501, "has no setting"),
        ({"send_logs_source_regexp": "("}, 400, "send_logs_source_regexp"),
        ({"http_response_headers": "{'A' 'b'}"}, 400, "{'Name': 'value', ...}"),
        ({"http_response_headers": "{'content-length': '0'}"}, 400, "cannot set"),
        ({"http_response_headers": "{'Content-Security-Policy': ''}"}, 400, "cannot set"),
        ({"headers": {"Content-Encoding": "br"}}, 501, "gzip, zstd or lz4"),
        ({"headers": {"Content-Type": "multipart/mixed"}}, 501, "multipart"),
        ({"path": "/nothing"}, 404, "/play"),
        ({"method": "PUT"}, 405, "GET or POST"),
    ],
)
def test_refuses_what_it_cannot_do(gateway, request_, status, words):
    reply = ask(gateway, "SELECT 1", **request_)
    assert reply.status == status and words in reply.body.decode()


# Payloads


@pytest.mark.parametrize("format", [*TEXT_FORMATS, "TSVRaw", "RowBinary", "Native", "Buffers"])
def test_payloads_join_to_the_servers_plain_output(gateway, server, format):
    for sql in [ROWS, TOTALS, EMPTY]:
        want = untimed(ask(server.http_port, sql, default_format=format).body)
        assert untimed(ask(gateway, sql, default_format=format).body) == want
        framed = ask(gateway, sql, default_format=format, framing=BASE64)
        if format.startswith("JSONCompactEachRow") and sql == TOTALS:
            assert b"".join(framed.of("data")) == want and framed.of("totals") == [b"\n[0, 5]\n"]
        else:
            assert untimed(framed.payload) == want


@pytest.mark.parametrize(
    "settings",
    [
        {"client_protocol_version": 54405},
        {"client_protocol_version": 54473, "output_format_native_encode_types_in_binary_format": 1},
        {"output_format_native_write_json_as_string": 1},
        {"output_format_native_use_flattened_dynamic_and_json_serialization": 1},
    ],
)
def test_native_follows_its_settings(gateway, server, settings):
    sql = """SELECT toLowCardinality('a'), toDateTime(0, 'Asia/Tokyo'), '{"a":1}'::JSON AS j FORMAT Native"""
    assert ask(gateway, sql, framing=EVENTS, **settings).payload == ask(server.http_port, sql, **settings).body


@pytest.mark.parametrize(
    "framing, sql, settings",
    [
        (EVENTS, "SELECT 1 FORMAT JSONEachRowWithProgress", {}),
        (BASE64, "SELECT 1 FORMAT JSONCompactEachRowWithProgress", {}),
        *((STRING, f"SELECT 'a' FORMAT {name}", {}) for name in ["Native", "RowBinary", "RawBLOB", "TSVRaw"]),
        (STRING, r"SELECT 1 AS `\xff` FORMAT CSVWithNames", {}),
        (STRING, r"SELECT 1 AS `\xff` FORMAT JSONEachRow", {}),
        (STRING, r"SELECT CAST(1, 'Enum8(\'\xff\' = 1)') AS e FORMAT TSVWithNamesAndTypes", {}),
        (STRING, r"SELECT CAST(tuple(1), 'Tuple(`\xff` UInt8)') AS t FORMAT JSONEachRow", {}),
        (STRING, "SELECT 1, 2 FORMAT CSV", {"format_csv_delimiter": b"\xff"}),
        (STRING, "SELECT NULL FORMAT TSV", {"format_tsv_null_representation": b"\xff"}),
        (STRING, "SELECT true FORMAT CSV", {"bool_true_representation": b"\xff"}),
    ],
)
def test_refuses_what_a_framing_cannot_carry(gateway, newest_server, framing, sql, settings):
    for port in gateway, newest_server.http_port:
        reply = ask(port, sql, framing=framing, send_profile_events=0, **settings)
        assert reply.status == 400 and reply.kinds == ["exception"] and "BAD_ARGUMENTS" in reply.packets[0][1]


def test_payloads_keep_any_byte_but_other_packets_are_utf8(gateway):
    sql = r"SELECT '\xff' AS `\xfe`"
    assert ask(gateway, sql + " FORMAT RawBLOB", framing=EVENTS).payload == b"\xff"
    assert ask(gateway, sql, framing=STRING).body.startswith(b'{"packet":"data","data":"\xff\\n"}\n')
    assert "a\ufffdb" in ask(gateway, r"SELECT throwIf(1, 'a\xffb')", framing=STRING).packets[-1][1]


# Progress, profile events and logs


@pytest.mark.parametrize("delay", [30_000, 150_000])
def test_progress_is_cumulative_paced_and_ends_with_the_final_counters(gateway, delay):
    start = time.monotonic()
    reply = ask(gateway, SLOW, framing=STRING, interactive_delay=delay)
    most = (time.monotonic() - start) * 1e6 / delay
    *running, final = reply.of("progress")
    assert 1 <= len(running) <= most and 2 <= len(reply.of("profile_events")) <= most + 1
    rows = [int(progress.get("read_rows", 0)) for progress in [*running, final]]
    assert rows == sorted(rows) and rows[-1] == 20
    assert reply.kinds[-1] == "progress" and set(final) >= FINAL_COUNTERS and final["result_rows"] == "20"
    assert not any(FINAL_COUNTERS & set(progress) for progress in running)
    events = itertools.chain(*reply.of("profile_events"))
    assert sum(int(e["value"]) for e in events if (e["name"], e["thread_id"]) == ("SelectedRows", "0")) == 20


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_packets_come_while_the_query_runs(gateway, encoding):
    with sent(gateway, SILENT, framing=STRING, headers={"Accept-Encoding": encoding}) as connection:
        response = connection.getresponse()
        first = response.read1()
    plain = zlib.decompressobj(wbits=31).decompress(first) if encoding == "gzip" else first
    assert json.loads(plain.splitlines()[0])["packet"] in ("progress", "profile_events")


def test_profile_events_can_be_turned_off(gateway):
    assert ask(gateway, "SELECT 1", framing=STRING).of("profile_events")
    assert not ask(gateway, "SELECT 1", framing=STRING, send_profile_events=0).of("profile_events")
    assert not ask(gateway, "SELECT 1 SETTINGS send_profile_events = 0", framing=STRING).of("profile_events")


@sends_logs
def test_logs_follow_their_level_and_source(any_gateway):
    def sources(sql="SELECT 1", **settings):
        reply = ask(any_gateway, sql, framing=STRING, **settings)
        assert reply.payload == b"1\n" and reply.kinds[-1] == "progress"
        return {entry["source"] for entry in reply.of("log")}

    assert not sources() and not sources(send_logs_level="error")
    assert sources(send_logs_level="trace") > {"executeQuery"}
    assert sources(send_logs_level="trace", send_logs_source_regexp="^exec") == {"executeQuery"}
    assert sources("SELECT 1 SETTINGS send_logs_source_regexp = 'Query$'", send_logs_level="trace") == {"executeQuery"}


@sends_logs
def test_logs_precede_the_exception(any_gateway):
    reply = ask(any_gateway, "SELECT nope", framing=EVENTS, send_logs_level="trace", query_id=b"a\xff")
    assert reply.kinds[-2:] == ["log", "exception"] and reply.of("log")[0]["query_id"] == "a\ufffd"


# Failures


@each_framing
def test_a_failure_before_any_row_has_no_data_packet(gateway, framing):
    sql = "SELECT throwIf(number = 0) FROM numbers(1) FORMAT JSON"
    reply = ask(gateway, sql, framing=framing, http_write_exception_in_output_format=1)
    assert reply.kinds[-1] == "exception" and "data" not in reply.kinds and reply.complete


@each_framing
def test_a_late_failure_has_no_suffix_and_no_final_counters(gateway, framing):
    reply = ask(gateway, FAILS_LATE + " FORMAT JSONCompact", framing=framing, max_threads=1)
    assert reply.status == 200 and reply.complete and re.search(rb"\[\d+, 0\]$", reply.payload[-20:])
    kind, message = reply.packets[-1]
    assert kind == "exception" and re.match(r"Code: 395\. .*boom.*\(FUNCTION_THROW_IF_VALUE_IS_NON_ZERO\)", message)
    assert b"result_rows" not in reply.body


def test_a_lost_upstream_is_an_exception(colwire, server):
    with (
        Proxy(server.host, server.tcp_port, down_limit=1_000_000) as proxy,
        run_gateway(colwire.path, f"clickhouse://{server.host}:{proxy.port}") as running,
    ):
        reply = ask(running.port, "SELECT number FROM system.numbers", framing=BASE64)
        assert reply.payload.startswith(b"0\n1\n") and "NETWORK_ERROR" in reply.packets[-1][1]
        assert ask(running.port, "SELECT 1").status == 502
        proxy.down_limit = float("inf")
        assert ask(running.port, "SELECT 1").body == b"1\n"


@pytest.mark.parametrize("compress", [0, 1])
def test_a_late_plain_failure_ends_with_the_trailer(colwire, gateway, compress):
    reply = ask(gateway, FAILS_LATE, compress=compress, max_threads=1)
    body = colwire("decompress", stdin=reply.body) if compress else reply.body
    tag = reply.headers["X-ClickHouse-Exception-Tag"].encode()
    trailer = rb"\r\n__exception__\r\n%b\r\n(Code: 395.*\n)(\d+) %b\r\n__exception__\r\n$" % (tag, tag)
    message, length = re.search(trailer, body[-2000:]).groups()
    assert reply.status == 200 and not reply.complete and len(message) == int(length) and body.startswith(b"0\t0\n")


# Buffering and compression


@pytest.mark.parametrize("hold", [{"wait_end_of_query": 1}, {"http_response_buffer_size": 10**8}])
def test_a_held_response_gets_the_status_of_its_end(gateway, server, hold):
    plain = ask(gateway, FAILS_LATE, **hold)
    assert plain.status == 500 and plain.complete and plain.body.startswith(b"Code: 395")
    framed = ask(gateway, FAILS_LATE, framing=STRING, **hold)
    assert framed.status == 500 and framed.kinds[-1] == "exception"
    assert_same(ask(gateway, LARGE, framing=EVENTS, **hold).payload, server.query(LARGE, "TSV"))


def test_a_response_past_its_buffer_is_streamed(gateway, server):
    assert ask(gateway, FAILS_LATE, framing=STRING, http_response_buffer_size=2_000_000, max_threads=1).status == 200
    assert_same(ask(gateway, LARGE, buffer_size=1_500_000).body, server.query(LARGE, "TSV"))


def test_compression_wraps_the_whole_stream(colwire, gateway, server):
    want = server.query(LARGE, "TSV")
    for encoding, decode in {"gzip": gzip.decompress, "zstd": unzstd}.items():
        reply = ask(gateway, LARGE, framing=STRING, compress=1, headers={"Accept-Encoding": f"br, lz4;q=0, {encoding}"})
        assert reply.headers["Content-Encoding"] == encoding
        packets = parse_packets(colwire("decompress", stdin=decode(reply.body)), reply.headers["Content-Type"])
        assert_same(b"".join(value for kind, value in packets if kind == "data"), want)
    assert ask(gateway, "SELECT 1", enable_http_compression=0, headers={"Accept-Encoding": "gzip"}).body == b"1\n"


def test_reads_compressed_bodies(gateway, server):
    frames = server.query("SELECT 'SELECT 7'", "RawBLOB", compress=1)
    assert ask(gateway, frames, decompress=1).body == b"7\n"
    assert ask(gateway, gzip.compress(frames), decompress=1, headers={"Content-Encoding": "gzip"}).body == b"7\n"
    assert ask(gateway, frames[:-1], decompress=1).status == 400


def test_plain_progress_comes_in_headers(gateway):
    reply = ask(gateway, SLOW, send_progress_in_http_headers=1)
    assert int(json.loads(reply.headers.get_all("X-ClickHouse-Progress")[-1])["read_rows"]) > 0
    assert reply.body == b"0\n" * 20


# Formats that have their progress among the rows

WITH_PROGRESS = ["JSONEachRowWithProgress", "JSONCompactEachRowWithProgress"]


def without_progress(reply):
    return [line for line in reply.body.splitlines() if not line.startswith(b'{"progress":')]


@pytest.mark.parametrize("format", WITH_PROGRESS)
def test_a_format_with_progress_has_the_servers_lines(gateway, server, format):
    limited = TOTALS.replace("SETTINGS", "LIMIT 5 SETTINGS rows_before_aggregation = 1,")
    for sql in [ROWS, limited, EMPTY, "SELECT repeat('é\n', 100000) AS `a/b` FROM numbers(3)"]:
        got, want = (ask(port, sql, default_format=format) for port in (gateway, server.http_port))
        assert without_progress(got) == without_progress(want) and got.complete
        for header in ["Content-Type", "X-ClickHouse-Format"]:
            assert got.headers[header] == want.headers[header]
    *_, last = map(json.loads, ask(gateway, ROWS, default_format=format).body.splitlines())
    assert last["progress"]["read_rows"] == "5" and not FINAL_COUNTERS & set(last["progress"])


def test_a_format_with_progress_sends_it_while_the_query_runs(gateway):
    with sent(gateway, SILENT, default_format=WITH_PROGRESS[0]) as connection:
        lines = map(json.loads, connection.getresponse())
        assert any(int(line.get("progress", {}).get("read_rows", 0)) > 2 for line in lines)


@pytest.mark.parametrize("in_format", [0, 1])
def test_a_format_with_progress_fails_as_the_servers_does(newest_gateway, newest_server, in_format):
    request = {"default_format": WITH_PROGRESS[0], "http_write_exception_in_output_format": in_format, "max_threads": 1}
    for port in newest_gateway, newest_server.http_port:
        early, late = (ask(port, sql, **request) for sql in ["SELECT nope", FAILS_LATE])
        assert (early.status, late.status, late.complete) == (404, 200, bool(in_format))
        if in_format:
            assert early.body.startswith(b'{"meta":[]}\n{"exception":"Code: 47.')
            assert json.loads(late.body.splitlines()[-1])["exception"].startswith("Code: 395.")
        else:
            assert early.body.startswith(b"Code: 47.") and late.body.endswith(b"\r\n__exception__\r\n")


# The upstream's defaults

WIDE = "SELECT toUInt64(1) AS n, toDateTime(86400, 'UTC') AS t FORMAT JSONEachRow"


def test_json_has_the_quotes_of_the_upstreams_version(any_gateway, any_server):
    for settings in [{}, *({"output_format_json_quote_64bit_integers": value} for value in (0, 1))]:
        assert ask(any_gateway, WIDE, **settings).body == ask(any_server.http_port, WIDE, **settings).body


@on("24.8", "25.8")
def test_formats_follow_the_users_profile(any_gateway, any_server):
    with new_user(any_server, "output_format_json_quote_64bit_integers = 1, date_time_output_format = 'iso'") as user:
        for request, want in [
            ({"user": user}, b'{"n":"1","t":"1970-01-02T00:00:00Z"}\n'),
            ({"user": user, "date_time_output_format": "simple"}, b'{"n":"1","t":"1970-01-02 00:00:00"}\n'),
            ({}, b'{"n":1,"t":"1970-01-02 00:00:00"}\n'),
        ]:
            assert ask(any_gateway, WIDE, **request).body == ask(any_server.http_port, WIDE, **request).body == want


@pytest.mark.parametrize("any_server, number", [("24.8", b'"1"'), ("25.8", b"1")], indirect=["any_server"])
def test_the_version_decides_for_a_user_who_cannot_read_the_settings(any_gateway, any_server, number):
    with new_user(any_server, "max_query_size = 200") as user:
        assert ask(any_gateway, WIDE, user=user).body.startswith(b'{"n":' + number + b",")


def test_a_request_can_add_headers(newest_gateway, newest_server):
    headers = "{'Content-Type': 'text/x-mine', 'Cache-Control': 'max-age=5', 'X-Mine': 'it\\'s'}"
    for port in newest_gateway, newest_server.http_port:
        reply = ask(port, "SELECT 1", http_response_headers=headers)
        found = [reply.headers.get_all(name) for name in ["Content-Type", "Cache-Control", "X-Mine"]]
        assert found == [["text/x-mine"], ["max-age=5"], ["it's"]] and reply.body == b"1\n"
        assert ask(port, "SELECT 1 SETTINGS http_response_headers = {'A': 'b'}").headers["A"] == "b"
    assert "B" not in ask(newest_gateway, "SELECT 1", http_response_headers=r"{'A': 'a\r\nB: b'}").headers
