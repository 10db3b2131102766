"""`colwire query` and `colwire insert`, against real servers and over links that break."""

import base64
import contextlib
import os
import pty
import signal
import subprocess
import uuid

import pytest

from clickhouse_server import VERSIONS, WHOLE, serve
from corpus import each_case
from gateways import SILENT
from harness import TIMEOUT_SECONDS, TSV, Server, ServerError, assert_same, is_running, on, table, wait_until
from proxies import HOST, Proxy, http_reply, listen, make_certificate, refusing_port, scripted_http

BLOCKS = "SELECT number AS n, toString(number) AS s FROM numbers(12) SETTINGS max_block_size = 4"

each_scheme = pytest.mark.parametrize("scheme", ["clickhouse", "http"])
all_but_fragile = on(*(each for each in VERSIONS if each != "26.7"))  # A failed login or a cut request can crash it.


def port_of(server, scheme):
    return server.http_port if scheme.startswith("http") else server.tcp_port


def url_of(server, scheme, login=""):
    return f"{scheme}://{login}{server.host}:{port_of(server, scheme)}"


def proxy_to(server, scheme, **behaviour):
    return Proxy(server.host, port_of(server, scheme), **behaviour)


@contextlib.contextmanager
def running(colwire, server, url, sql):
    """The command, and its query's id, once the server is at work on it."""
    query_id = uuid.uuid4().hex
    with subprocess.Popen([colwire.path, "query", url, sql, "--query-id", query_id], stderr=subprocess.PIPE) as process:
        try:
            wait_until(lambda: is_running(server, query_id))
            yield process, query_id
        finally:
            process.kill()


# Types


@each_case("query")
def test_prints_a_result_as_the_server_does(colwire, server, case):
    want = case.ask(server)
    for url in (server.tcp_url, server.http_url):
        assert_same(colwire("query", url, case.sql, "--format", TSV, *server.options(**case.settings)), want)


NO_TABLE_HOLDS = {"nothing"}


@each_case("write")
def test_rows_survive_insert_and_select(colwire, server, case):
    definition = f"ENGINE = Memory EMPTY AS {case.sql}"
    if case.name in NO_TABLE_HOLDS:
        with pytest.raises(ServerError, match="cannot be used in tables"), table(server, definition, **case.settings):
            pass
        return
    dump, options = case.ask(server, "Native"), server.options(**case.settings)
    with table(server, definition, **case.settings) as name:
        select = f"SELECT * FROM {name}"
        server.post(dump, query=f"INSERT INTO {name} FORMAT Native", **case.settings)
        want = server.query(select)
        for url in (server.tcp_url, server.http_url):
            server.query(f"TRUNCATE TABLE {name}")
            colwire("insert", url, name, *options, stdin=dump)
            assert_same(server.query(select), want)
            assert_same(colwire("query", url, select, "--format", TSV, *options), want)
        # A batch joins its blocks.
        colwire("insert", server.tcp_url, name, *options, "--retries", 1, stdin=dump * 2)
        rows = want.split(b"\n", 2)[2]
        assert_same(server.query(select), want + rows * 2)


@each_scheme
@pytest.mark.parametrize("compression", ["none", "lz4", "zstd"])
def test_every_version_takes_and_gives_many_blocks(colwire, any_server, scheme, compression):
    columns = """number AS n, toLowCardinality(toString(n % 300)) AS l, range(n % 4) AS a, nullIf(n, 2) AS o,
                 toDateTime(n * 9000, 'Asia/Tokyo') AS t, toDecimal64(n, 0) AS d, (n, hex(sipHash64(n))) AS p"""
    rows = f"SELECT {columns} FROM numbers(30000)"
    allow = {"allow_experimental_low_cardinality_type": 1} if any_server.version == "18.16" else {}
    url = f"{url_of(any_server, scheme)}?compression={compression}"
    with table(any_server, f"ENGINE = Memory AS {rows} LIMIT 0", **allow) as name:
        colwire("insert", url, name, stdin=any_server.query(rows, "Native", max_block_size=7000))
        assert_same(any_server.query(f"SELECT * FROM {name} ORDER BY n"), any_server.query(rows))
        # Over HTTP, 18.16 leaves out a DateTime's zone.
        select = f"SELECT n, l, a, o, toUInt32(t), d, p FROM {name} ORDER BY n"
        assert_same(colwire("query", url, select, "--format", "TSV"), any_server.query(select, "TSV"))


def test_sparse_and_replicated_columns_arrive_over_tcp(colwire, server):
    rows = "SELECT number AS n, if(n % 100 = 0, toString(n), '') AS rare, range(n % 4) AS a FROM numbers(1000)"
    with table(server, f"ENGINE = MergeTree ORDER BY n AS {rows}") as name:
        # The column's name and type, then that it has a kind, and which.
        for sql, header in [
            (f"SELECT rare FROM {name}", b"\x04rare\x06String\x01\x01"),
            (
                f"SELECT s, item FROM (SELECT hex(n) AS s, a FROM {name}) ARRAY JOIN a AS item",
                b"\x01s\x06String\x01\x04",
            ),
        ]:
            with proxy_to(server, "clickhouse") as proxy:
                got = colwire("query", f"clickhouse://{HOST}:{proxy.port}?compression=none", sql, "--format", TSV)
            assert header in proxy.down
            assert_same(got, server.query(sql))


@pytest.mark.parametrize("mode", ["chunked", "chunked_optional"])
def test_speaks_the_chunked_protocol(colwire, mode):
    with serve(config=f"<proto_caps><send>{mode}</send><recv>{mode}</recv></proto_caps>") as own:
        server, rows = Server(own.address), "SELECT number AS n FROM numbers(300000)"
        with table(server, "(n UInt64) ENGINE = Memory") as name, proxy_to(server, "clickhouse") as proxy:
            url = f"clickhouse://{HOST}:{proxy.port}?chunked={int(mode.endswith('optional'))}"
            colwire("insert", url, name, stdin=server.query(rows, "Native"))
            assert_same(colwire("query", url, f"SELECT * FROM {name} ORDER BY n", "--format", TSV), server.query(rows))
            assert proxy.down.endswith(b"\x05\0\0\0\0")  # EndOfStream, and the end of its chunks.


# The commands


@each_scheme
def test_prints_times_in_the_sessions_zone(colwire, server, scheme):
    arguments = ["query", url_of(server, scheme), "SELECT materialize(0)::DateTime", "--format", "TSV"]
    assert colwire(*arguments, env={"TZ": "America/Lima"}) == b"1970-01-01 00:00:00\n"
    assert colwire(*arguments, "--setting", "session_timezone=Asia/Tokyo") == b"1970-01-01 09:00:00\n"


def test_takes_parameters_a_format_clause_and_a_table_from_a_file(colwire, server, tmp_path):
    (tmp_path / "ids.native").write_bytes(server.query("SELECT number AS id FROM numbers(5)", "Native"))
    sql = b"SELECT sum(id), {s:String} FROM ids FORMAT CSV;"
    options = ["--param", "s=a=b,'\\", "--external", f"ids={tmp_path / 'ids.native'}"]
    assert colwire("query", server.tcp_url, "-", *options, stdin=sql) == b'10,"a=b,\'\\"\n'


@each_scheme
def test_a_failed_query_gives_the_servers_code_and_no_file(colwire, any_server, scheme, tmp_path):
    url, path = url_of(any_server, scheme), tmp_path / "out.csv"
    late = "SELECT sipHash64(number), throwIf(number = 400000) FROM system.numbers"
    for options in ("", "?compression=none", "?framing=0"):
        assert "Code: 395" in colwire.fails("query", url + options, late, "--output", path)
    assert list(tmp_path.iterdir()) == []
    colwire("query", url, "SELECT 1, 'a'", "--output", path)
    assert path.read_text().endswith('1,"a"\n')


@each_scheme
@pytest.mark.parametrize(
    ("format", "text", "want"),
    [
        ("CSVWithNames", "zip,id\n007,1\n", "1\t007\t2\n"),
        ("JSONEachRow", '{"zip":"007","id":1}\n{"id":2}\n', "1\t007\t2\n2\t\t3\n"),
        ("TSV", "1\t007\t9\n", "1\t007\t9\n"),
        ("CSVWithNames", "", ""),
    ],
)
def test_inserts_text_by_name_with_the_tables_types(colwire, server, scheme, format, text, want):
    with table(server, "(id UInt8, zip String, next UInt8 DEFAULT id + 1) ENGINE = Memory") as name:
        colwire("insert", url_of(server, scheme), name, "--input-format", format, stdin=text.encode())
        assert server.query(f"SELECT * FROM {name}", "TSV").decode() == want


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("CSVWithNames", 'id,day,s,n,a\n1,,,,\n2,2021-01-01,"",\\N,[]\n3,\\N,\\N,7,[7]\n'),
        ("JSONEachRow", '{"id":1}\n{"id":2,"day":"2021-01-01","s":"","n":null,"a":[]}\n{"id":3,"day":null}\n'),
    ],
)
def test_a_missing_value_takes_the_tables_default(colwire, server, format, text):
    columns = (
        "(id UInt8, day Date DEFAULT '2020-02-02', s String DEFAULT 'it''s', n Nullable(Int8) DEFAULT -1, "
        "a Array(UInt8) DEFAULT [1, 2]) ENGINE = Memory"
    )
    with table(server, columns) as ours, table(server, columns) as theirs:
        colwire("insert", server.tcp_url, ours, "--input-format", format, stdin=text.encode())
        server.post(f"INSERT INTO {theirs} FORMAT {format}\n{text}".encode())
        assert_same(server.query(f"SELECT * FROM {ours}"), server.query(f"SELECT * FROM {theirs}"))


@pytest.mark.parametrize("default", ["concat(a, '!')", "a", "1 + 1"])
def test_a_missing_value_takes_a_default_that_only_the_server_knows(colwire, server, default):
    columns, text = f"(a String, b String DEFAULT {default}) ENGINE = Memory", b"a,b\nx,y\nx,\n"
    with table(server, columns) as ours, table(server, columns) as theirs:
        colwire("insert", server.tcp_url, ours, "--input-format", "CSV", stdin=text)
        server.post(text, query=f"INSERT INTO {theirs} FORMAT CSVWithNames")
        assert_same(server.query(f"SELECT * FROM {ours}"), server.query(f"SELECT * FROM {theirs}"))


@pytest.mark.parametrize("format", ["Native", "RowBinaryWithNamesAndTypes", "CSVWithNames"])
def test_matches_names_alike_in_every_format(colwire, server, format):
    with table(server, "(user_id UInt32, s String) ENGINE = Memory") as name:
        insert = ["insert", server.tcp_url, name, "--input-format", format]
        data = server.query("SELECT 'a' AS S, 2 AS extra, 1 AS `User ID`", format)
        assert "extra" in colwire.fails(*insert, stdin=data)
        colwire(*insert, "--skip-unknown-columns", stdin=data)
        unrelated = server.query("SELECT 2 AS extra", format)
        assert "none of them" in colwire.fails(*insert, "--skip-unknown-columns", stdin=unrelated)
        assert server.query(f"SELECT * FROM {name}", "TSV") == server.query("SELECT 1, 'a'", "TSV")


def test_an_integer_is_a_count_of_ticks(colwire, server):
    with table(server, "(t DateTime64(3), a Array(DateTime64(3))) ENGINE = Memory") as name:
        colwire("insert", server.tcp_url, name, stdin=server.query("SELECT 1700000000123 AS t, [1] AS a", "Native"))
        expected = server.query("SELECT fromUnixTimestamp64Milli(1700000000123), [fromUnixTimestamp64Milli(1)]", "TSV")
        assert server.query(f"SELECT * FROM {name}", "TSV") == expected


def test_refuses_into_outfile(colwire, server):
    assert "INTO OUTFILE" in colwire.fails("query", server.tcp_url, "SELECT 1 INTO OUTFILE 'one.csv'", status=2)


@each_scheme
def test_refuses_rows_that_do_not_fit_the_table(colwire, server, scheme):
    with table(server, "(id UInt8) ENGINE = Memory") as name:
        insert = ["insert", url_of(server, scheme), name]
        assert "line 3" in colwire.fails(*insert, "--input-format", "CSVWithNames", stdin=b"id\n1\n300\n")
        assert "extra" in colwire.fails(*insert, "--input-format", "JSONEachRow", stdin=b'{"id":1,"extra":2}')
        assert "300" in colwire.fails(*insert, stdin=server.query("SELECT 300 AS id", "Native"))
        assert server.query(f"SELECT count() FROM {name}", "TSV") == b"0\n"


@each_scheme
@all_but_fragile
def test_logs_in_without_showing_the_password(colwire, any_server, scheme):
    server = any_server
    url = url_of(server, scheme, "reader@")
    assert colwire("query", url, "SELECT 1", env={"CLICKHOUSE_PASSWORD": "open sesame"}) == b"1\n"
    assert colwire("query", url_of(server, scheme, "reader:open%20sesame@"), "SELECT 1") == b"1\n"
    message = colwire.fails("query", url_of(server, scheme, "reader:barley@"), "SELECT 1")
    assert "Code: " in message and "barley" not in message


@each_scheme
def test_ctrl_c_stops_the_query_on_the_server(colwire, any_server, scheme):
    with running(colwire, any_server, url_of(any_server, scheme), SILENT) as (process, query_id):
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT_SECONDS) == -signal.SIGINT
    wait_until(lambda: not is_running(any_server, query_id))


def test_shows_progress_only_on_a_terminal(colwire, server):
    arguments = ["query", server.tcp_url, "SELECT sum(sleep(0.1)) FROM numbers(8) SETTINGS max_block_size = 1"]
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb"):
        subprocess.run([colwire.path, *arguments], stdout=subprocess.PIPE, stderr=terminal, check=True)
        os.write(terminal, b"end")
        assert b"%" in shown.read(1 << 16)
    assert colwire.run(*arguments).stderr == b""


@on("18.16", *WHOLE)  # The embedded builds send no log.
def test_shows_the_servers_log(colwire, any_server):
    done = colwire.run("query", any_server.tcp_url, "SELECT 1", "--setting", "send_logs_level=debug")
    assert done.stdout == b"1\n" and b"<Debug> executeQuery" in done.stderr


# Links


@pytest.mark.parametrize("scheme", ["clickhouses", "https"])
def test_tls_verifies_the_certificate_and_the_name(colwire, server, scheme, tmp_path):
    certificate, context = make_certificate(tmp_path, "DNS:localhost")
    rows = "SELECT sipHash64(number) AS n FROM numbers(200000) ORDER BY n"
    with proxy_to(server, scheme, tls=context) as proxy, table(server, "(n UInt64) ENGINE = Memory") as name:
        named, numbered = f"{scheme}://localhost:{proxy.port}", f"{scheme}://{HOST}:{proxy.port}"
        for url in (named, f"{numbered}?ca_file={certificate}"):
            assert "certificate is refused" in colwire.fails("query", url, "SELECT 1")
        assert proxy.up == b""
        assert colwire("query", f"{numbered}?verify_tls=0", "SELECT 1") == b"1\n"
        trusted = f"{named}?ca_file={certificate}"
        colwire("insert", trusted, name, stdin=server.query(rows, "Native"))
        assert_same(colwire("query", trusted, f"SELECT n FROM {name} ORDER BY n", "--format", TSV), server.query(rows))


def cut_points(size):
    """Spread over the stream, and close together near its end, where a cut is hardest to notice."""
    return sorted({*range(0, size, size // 10), *range(size - 30, size, 6), size - 1})


def statuses_for(proxy):
    if proxy.down.endswith(b"\n0\r\n\r"):
        return {0, 1}  # libcurl does not miss the last byte after HTTP's last chunk, which says nothing.
    return {1 if proxy.was_cut else 0}


@each_scheme
@all_but_fragile
@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_a_cut_result_is_never_a_success(colwire, any_server, scheme, compression):
    def ask(**limit):
        with proxy_to(any_server, scheme, **limit) as proxy:
            url = f"{scheme}://{HOST}:{proxy.port}?compression={compression}"
            return colwire.run("query", url, BLOCKS, "--format", "TSV"), proxy

    want = any_server.query(BLOCKS, "TSV")
    whole, proxy = ask()
    assert whole.stdout == want
    for limit in cut_points(len(proxy.down)):
        done, proxy = ask(down_limit=limit)  # Counters make the stream's length vary.
        assert done.returncode in statuses_for(proxy), (limit, done.stderr)
        assert want.startswith(done.stdout) if done.returncode else done.stdout == want


@each_scheme
@all_but_fragile
@pytest.mark.parametrize("direction", ["up", "down"])
def test_a_cut_insert_is_never_a_success_and_never_repeated(colwire, any_server, scheme, direction):
    dump = any_server.query(BLOCKS, "Native")
    with table(any_server, "(n UInt64, s String) ENGINE = Memory") as name:

        def insert(**limit):
            with proxy_to(any_server, scheme, **limit) as proxy:
                return colwire.run("insert", f"{scheme}://{HOST}:{proxy.port}", name, stdin=dump), proxy

        whole, proxy = insert()
        assert whole.returncode == 0
        for limit in cut_points(len(getattr(proxy, direction))):
            done, proxy = insert(**{f"{direction}_limit": limit})
            assert done.returncode in statuses_for(proxy), (limit, done.stderr)
            assert proxy.up.count(b"INSERT") <= 1


@each_scheme
def test_ends_when_the_server_dies(colwire, scheme):
    with serve() as own:
        server = Server(own.address)
        with running(colwire, server, url_of(server, scheme), SILENT) as (process, _):
            own.process.kill()
            assert process.wait(TIMEOUT_SECONDS) == 1


@each_scheme
def test_times_out_on_a_silent_peer(colwire, newest_server, scheme):
    with proxy_to(newest_server, scheme, down_limit=0, stall=True) as proxy:
        url = f"{scheme}://{HOST}:{proxy.port}?connect_timeout=0.2"
        assert "connect_timeout" in colwire.fails("query", url, "SELECT 1")
    url = f"{url_of(newest_server, scheme)}?read_timeout=0.2"
    assert "read_timeout" in colwire.fails("query", url, "SELECT sleep(1)", "--setting", "interactive_delay=9000000")


@each_scheme
def test_tries_each_host_in_turn(colwire, server, scheme):
    with refusing_port() as refusing, listen(lambda connection: None) as closing:
        dead = f"{scheme}://{HOST}:{refusing},{HOST}:{closing}"
        assert colwire("query", f"{dead},{server.host}:{port_of(server, scheme)}", "SELECT 1") == b"1\n"
        message = colwire.fails("query", dead, "SELECT 1")
        assert str(refusing) in message and str(closing) in message


def test_names_the_other_protocol_on_the_wrong_port(colwire, newest_server):
    assert "try http://" in colwire.fails(
        "query", f"clickhouse://{newest_server.host}:{newest_server.http_port}?connect_timeout=0.5", "SELECT 1"
    )
    assert "try clickhouse://" in colwire.fails(
        "query", f"http://{newest_server.host}:{newest_server.tcp_port}", "SELECT 1"
    )


# HTTP answers that are hard to provoke

ROW = b"\x01\x01\x01n\x05UInt8\x07"  # At revision 0, whatever the client asked for.
MESSAGE = b"Code: 241. DB::Exception: Out of memory.\n"
TAG = {"X_ClickHouse_Exception_Tag": "abcdefghijklmnop"}
CODE = {"X_ClickHouse_Exception_Code": 241}
TRAILER = b"\r\n__exception__\r\nabcdefghijklmnop\r\n%b%d abcdefghijklmnop\r\n__exception__\r\n" % (
    MESSAGE,
    len(MESSAGE),
)

FAILURES = {
    "status": (MESSAGE, {"status": "500 Error", **CODE}),
    "status_after_rows": (ROW + MESSAGE, {"status": "500 Error", **CODE, **TAG}),
    "status_200_with_a_code": (MESSAGE, CODE),
    "only_a_code": (ROW, CODE),
    "trailer": (ROW + TRAILER, {"complete": False, **TAG}),
    "trailer_ended_by_a_proxy": (ROW + TRAILER, TAG),
    "trailer_inside_a_block": (ROW[:-1] + TRAILER, TAG),
    "cut_trailer": (ROW + TRAILER[:-30], {"complete": False, **TAG}),
    "bare_message": (ROW + MESSAGE, {}),
    "bare_message_and_a_cut": (ROW + MESSAGE, {"complete": False}),
}


def ask_scripted(colwire, server, reply, compression="none"):
    with scripted_http(server, "scripted", reply) as port:
        return colwire.run("query", f"http://{HOST}:{port}?compression={compression}", "SELECT 'scripted'")


@pytest.mark.parametrize("compression", ["none", "lz4"])
@pytest.mark.parametrize("shape", FAILURES)
def test_recognises_each_shape_of_failure(colwire, server, shape, compression):
    body, options = FAILURES[shape]
    body = colwire("compress", stdin=body) if compression == "lz4" else body
    done = ask_scripted(colwire, server, http_reply(body, **options), compression)
    assert done.returncode == 1 and b"Code: 241" in done.stderr


def test_reads_a_result_whose_protocol_version_was_ignored(colwire, server):
    assert ask_scripted(colwire, server, http_reply(ROW, **TAG)).stdout == b"7\n"


def test_a_framed_result_with_rows_needs_its_final_counters(colwire, server):
    packets = (
        b'event: log\ndata: {"priority":"Debug","source":"a","text":"b"}\n\nevent: data\ndata: %b\n\n'
        % base64.b64encode(ROW)
    )
    for counter, status in [(b"result_rows", 0), (b"read_rows", 1)]:
        body = packets + b'event: progress\ndata: {"%b":"1"}\n\n' % counter
        done = ask_scripted(colwire, server, http_reply(body, Content_Type="text/event-stream; payload=base64"))
        assert (done.returncode, done.stdout) == (status, b"7\n") and b"<Debug> a: b" in done.stderr


def test_reports_a_gateways_page_as_what_it_is(colwire, server):
    done = ask_scripted(colwire, server, http_reply(b"<h1>Bad Gateway</h1>", "502 Bad Gateway"), "lz4")
    assert done.returncode == 1 and b"502" in done.stderr
