"""What makes `colwire serve` safe to run: logins, origins, limits, clients that stall or leave, and shutdown."""

import base64
import contextlib
import json
import socket
import ssl
import urllib.request
import uuid

import pytest

from clickhouse_server import is_listening
from colwire_gateway import run_gateway
from gateways import BASE64, SILENT, STRING, ask, exchange, metric, read_reply, sent
from harness import is_running, table, wait_until
from proxies import HOST, make_certificate

READER = {"user": "reader", "password": "open sesame"}


@pytest.fixture
def start(colwire, server):
    """Starts a gateway with some options."""
    with contextlib.ExitStack() as stack:
        yield lambda *options: stack.enter_context(run_gateway(colwire.path, server.tcp_url, *options))


@pytest.fixture
def logins(colwire, whole_server):
    """The gateway for logins that fail. The embedded build of 26.7 dies of one over TCP."""
    with run_gateway(colwire.path, whole_server.tcp_url) as running:
        yield running


def log_of(running):
    return [json.loads(line) for line in running.log.read_text().splitlines()[1:]]


def test_each_request_has_its_own_login(logins):
    def level(**request):
        reply = ask(logins.port, "SELECT value FROM system.settings WHERE name = 'readonly'", **request)
        return reply.body if reply.status == 200 else reply.status

    basic = {"Authorization": "Basic " + base64.b64encode(b"reader:open sesame").decode()}
    named = {"X-ClickHouse-User": "reader", "X-ClickHouse-Key": "open sesame"}
    for login in [READER, {"headers": basic}, {"headers": named}]:
        assert level(**login) == b"1\n" and level() == b"0\n"
    assert level(user="reader", password="wrong") == 403 and level(user="reader") in (401, 403)
    assert level(headers=basic, **READER) == 400
    assert ask(logins.port, query="SELECT 1", **READER).body == b"1\n"


def test_holds_no_login(colwire):
    assert "each request brings its own" in colwire.fails(
        "serve", "--upstream", "clickhouse://me:pw@localhost", status=2
    )


def test_no_state_carries_over(gateway):
    for sql in ["SET max_block_size = 7", "USE system", "/**/ create temporary table t (x UInt8)"]:
        assert ask(gateway, sql).status == 200
    for start in [
        "\ufeff",
        "\u00a0\u2003",
        "SELECT \u2018'\u2019 PARALLEL WITH ",
        "DROP TABLE IF EXISTS no PARALLEL WITH ",
    ]:
        ask(gateway, start + "SET max_block_size = 7")
        assert ask(gateway, "SELECT getSetting('max_block_size') = 7").body == b"0\n"
    assert ask(gateway, "EXISTS TEMPORARY TABLE t").body == b"0\n"
    sql = "SELECT getSetting('max_block_size') = 7, currentDatabase(), getSetting('readonly')"
    assert ask(gateway, query=sql, max_block_size=7, database="system").body == b"1\tsystem\t2\n"
    assert ask(gateway, sql).body == b"0\tdefault\t0\n"


def test_get_is_read_only(gateway, server):
    with table(server, "(n UInt8) ENGINE = Memory") as name:
        for sql in [
            f"INSERT INTO {name} VALUES (1)",
            f"DROP TABLE {name}",
            f"DROP TABLE {name} SETTINGS readonly = 0",
            f"DROP TABLE {name} SETTINGS readonly = DEFAULT",
            f"DROP TABLE {name} settings `read\\x6fnly` =\u00a0default",
            f"DROP TABLE {name} SETTINGS profile = 'default'",
        ]:
            for more in {}, {"readonly": 0}:
                assert b"READONLY" in ask(gateway, query=sql, **more).body, (sql, more)
        assert server.query(f"SELECT count() FROM {name}", "TSV") == b"0\n"


def test_other_sites_are_refused_unless_named(gateway, start):
    site = {"Origin": "https://app.example"}
    refused = ask(gateway, "SELECT 1", headers=site, add_http_cors_header=1)
    assert refused.status == 403 and "Access-Control-Allow-Origin" not in refused.headers
    assert ask(gateway, query="SELECT 1", headers={"Host": "127.0.0.1.example"}).status == 403
    assert ask(gateway, "SELECT 1", headers={"Origin": f"http://{HOST}:{gateway}"}).status == 200

    port = start("--allow-origin", "https://app.example").port
    assert ask(port, "SELECT 1", headers=site).headers["Access-Control-Allow-Origin"] == site["Origin"]
    preflight = ask(port, method="OPTIONS", headers=site | {"Access-Control-Request-Headers": "authorization"})
    assert preflight.status == 200 and preflight.headers["Access-Control-Allow-Headers"] == "authorization"
    assert ask(port, "SELECT 1", headers={"Origin": "https://app.example.org"}).status == 403


def test_serves_tls(start, tmp_path):
    certificate, _ = make_certificate(tmp_path, f"IP:{HOST}")
    running = start("--tls-cert", str(certificate), "--tls-key", str(tmp_path / "key.pem"))
    with pytest.raises(ConnectionError):
        ask(running.port, path="/ping")
    context = ssl.create_default_context(cafile=certificate)
    with urllib.request.urlopen(running.url, b"SELECT 1 FROM numbers(3000000)", context=context) as reply:
        assert reply.read() == b"1\n" * 3_000_000


@pytest.mark.parametrize("framing", [STRING, "None"])
def test_a_client_that_leaves_cancels_its_query(gateway, server, framing):
    name = uuid.uuid4().hex
    with sent(gateway, SILENT, framing=framing, query_id=name):
        wait_until(lambda: is_running(server, name))
    wait_until(lambda: not is_running(server, name))


def test_a_stalled_client_holds_up_the_query_and_is_cut_with_nothing_added(start, server):
    running, name = start("--idle-timeout", "1"), uuid.uuid4().hex
    with sent(running.port, "SELECT number FROM system.numbers", framing=BASE64, query_id=name) as connection:
        response = connection.getresponse()
        wait_until(lambda: log_of(running))
        reply = read_reply(response)
    assert not reply.complete and b'"exception"' not in reply.body and b"result_rows" not in reply.body
    assert log_of(running)[0]["sent_bytes"] < 64 << 20 and not log_of(running)[0]["complete"]
    wait_until(lambda: not is_running(server, name))


def test_limits_have_clear_refusals(start):
    sizes = ["--max-header-bytes", "2000", "--max-query-bytes", "1000", "--max-held-bytes", "100000"]
    port = start(*sizes, "--idle-timeout", "1").port
    for reply, status, option in [
        (ask(port, query="x" * 3000), 431, "--max-header-bytes = 2000"),
        (ask(port, "SELECT 1", headers={"X-Long": "x" * 3000}), 431, "--max-header-bytes = 2000"),
        (ask(port, "SELECT 1" + " " * 1000), 413, "--max-query-bytes = 1000"),
        (ask(port, "SELECT * FROM system.numbers", wait_end_of_query=1), 413, "--max-held-bytes = 100000"),
        (ask(port, "SELECT", headers={"Content-Length": 9}), 408, "--idle-timeout = 1 s"),
    ]:
        assert reply.status == status and option in reply.body.decode()
    with socket.create_connection((HOST, port)) as silent:
        assert exchange(port, b"GET /ping HTTP/1.1\r\nHo").startswith(b"HTTP/1.1 408")
        assert silent.recv(1) == b""


def test_connections_past_the_limit_are_refused(start):
    port = start("--max-connections", "2").port
    with socket.create_connection((HOST, port)), socket.create_connection((HOST, port)):
        reply = ask(port, "SELECT 1")
        assert reply.status == 503 and b"--max-connections = 2" in reply.body
    wait_until(lambda: ask(port, "SELECT 1").status == 200)


@pytest.mark.parametrize(
    "data",
    [
        b"\x00\x01 nonsense\r\n\r\n",
        b"GET /?query=%zz HTTP/1.1\r\n\r\n",
        b"POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\nab",
        b"POST / HTTP/1.1\r\nContent-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
        b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nxyz\r\n",
    ],
)
def test_bad_http_ends_the_connection(gateway, data):
    answer = exchange(gateway, data + b"GET /ping HTTP/1.1\r\n\r\n")
    assert answer.startswith(b"HTTP/1.1 400") and b"Ok." not in answer


def test_a_connection_takes_many_requests(gateway):
    requests = [
        b"POST / HTTP/1.1\r\nContent-Length: 11\r\n\r\nSELECT nope",
        b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n7\r\nSELECT \r\n3\r\n111\r\n0\r\n\r\n",
        b"GET /?query=SELECT+222 HTTP/1.0\r\n\r\n",
    ]
    answer = exchange(gateway, b"".join(requests))
    assert b"UNKNOWN_IDENTIFIER" in answer and b"\r\n111\n" in answer and answer.endswith(b"\r\n\r\n222\n")


def test_text_stays_inside_its_header_and_its_log_line(logins):
    running, hostile = logins, 'x\r\nSet-Cookie: a="b\r\n\r\n'
    reply = ask(running.port, "SELECT 'private'", query_id=hostile)
    assert reply.body == b"private\n" and "Set-Cookie" not in reply.headers
    ask(running.port, query="SELECT 'private'", user=hostile, password="private")
    wait_until(lambda: len(log_of(running)) == 2)
    first, second = sorted(log_of(running), key=lambda line: line["status"])
    assert (first["query_id"], first["status"], first["sent_bytes"]) == (hostile, 200, 8)
    assert (second["user"], second["status"]) == (hostile, 403) and "private" not in running.log.read_text()


def test_metrics_count_requests(start):
    port = start().port
    ask(port, "SELECT 1")
    ask(port, "SELECT throwIf(1)")
    wait_until(lambda: metric(port, "failed_requests_total") == 1)
    assert metric(port, 'requests_total{status="500"}') == 1 and metric(port, "received_bytes_total") == 25
    with sent(port, SILENT):
        wait_until(lambda: metric(port, "running_queries") == 1)
    wait_until(lambda: metric(port, "incomplete_responses_total") == 1)
    assert metric(port, "running_queries") == 0


@pytest.mark.parametrize("sql, seconds, last", [("SELECT sleep(0.7)", "60", "progress"), (SILENT, "0", "exception")])
def test_sigterm_lets_queries_end_and_then_cancels_them(start, sql, seconds, last):
    running = start("--drain-timeout", seconds)
    with socket.create_connection((HOST, running.port)) as idle, sent(running.port, sql, framing=STRING) as connection:
        response = connection.getresponse()
        running.process.terminate()
        wait_until(lambda: not is_listening(HOST, running.port))
        assert idle.recv(1) == b""
        reply = read_reply(response)
    assert reply.complete and reply.kinds[-1] == last and running.process.wait() == 0
