"""The ways to a server: certificates, tokens, headers, proxies, and one that is slow to wake."""

import contextlib
import http.client
import http.server
import shutil
import subprocess
import threading
import time
import urllib.parse
import uuid

import pytest

from clickhouse_server import WHOLE, serve
from harness import Server, on, table, wait_until
from proxies import HOST, Proxy, http_reply, listen, refusing_port, scripted_http

each_scheme = pytest.mark.parametrize("scheme", ["clickhouse", "http"])
each_secure_scheme = pytest.mark.parametrize("scheme", ["clickhouses", "https"])

SPAN_LOG = "<opentelemetry_span_log><engine>ENGINE = Memory</engine></opentelemetry_span_log>"


def port_of(server, scheme):
    return server.http_port if scheme.startswith("http") else server.tcp_port


def url_of(server, scheme, login=""):
    return f"{scheme}://{login}{HOST}:{port_of(server, scheme)}"


@pytest.fixture(scope="module")
def guarded():
    """A whole server, whose secure ports demand a client's certificate."""
    with serve("25.8", tls="mutual", config=SPAN_LOG) as running:
        yield running


@pytest.fixture(scope="module")
def whole(guarded):
    server = Server(guarded.address)
    server.settings = {}
    return server


@contextlib.contextmanager
def web_proxy(server, *, kept=None, prefix="/"):
    """Yields its URL and the requests that it has seen. It passes on only the `kept` arguments, if those are given."""
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def read_body(self):
            if self.headers["Content-Length"]:
                return self.rfile.read(int(self.headers["Content-Length"]))
            body = b""
            while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
                body += chunk
            return body

        def do_POST(self):
            seen.append(self)
            self.body = self.read_body()
            url = urllib.parse.urlsplit(self.path)
            if url.path != prefix:
                return self.send_error(404)
            pairs = [pair for pair in urllib.parse.parse_qsl(url.query) if kept is None or pair[0] in kept]
            upstream = http.client.HTTPConnection(server.host, server.http_port)
            headers = {"Content-Type": self.headers["Content-Type"]}
            upstream.request("POST", "/?" + urllib.parse.urlencode(pairs), self.body, headers)
            answer = upstream.getresponse()
            self.send_response(answer.status)
            for name, value in answer.getheaders():
                if name.lower() not in ("transfer-encoding", "connection"):
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.read())
            upstream.close()

    with http.server.ThreadingHTTPServer((HOST, 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://{HOST}:{proxy.server_port}", seen
        proxy.shutdown()


# TLS


@each_secure_scheme
def test_shows_a_certificate_and_logs_in_by_it(colwire, guarded, scheme):
    folder, port = guarded.folder, port_of(guarded.tls_address, scheme)

    def url(login, options):
        return f"{scheme}://{login}localhost:{port}?ca_file={folder}/server.pem&{options}"

    own = f"cert_file={folder}/client.pem&key_file={folder}/client.key"
    assert colwire("query", url("certified@", own), "SELECT currentUser()") == b"certified\n"
    assert colwire("query", url("", own), "SELECT currentUser()") == b"default\n"
    assert colwire("query", url("reader:open%20sesame@", own), "SELECT currentUser()") == b"reader\n"
    colwire.fails("query", url("certified@", ""), "SELECT 1")
    mismatched = f"cert_file={folder}/client.pem&key_file={folder}/server.key"
    assert "server.key" in colwire.fails("query", url("", mismatched), "SELECT 1", status=2)


@each_secure_scheme
def test_trusts_a_folder_a_variable_and_another_name(colwire, guarded, scheme, tmp_path):
    folder = guarded.folder
    base = f"{scheme}://{HOST}:{port_of(guarded.tls_address, scheme)}?cert_file={folder}/client.pem"
    numbered = f"{base}&key_file={folder}/client.key"
    named = f"{numbered}&tls_server_name=localhost"
    shutil.copy(folder / "server.pem", tmp_path)
    subprocess.run(["openssl", "rehash", tmp_path], check=True)

    assert colwire("query", f"{named}&ca_path={tmp_path}", "SELECT 1") == b"1\n"
    assert colwire("query", named, "SELECT 1", env={"SSL_CERT_FILE": str(folder / "server.pem")}) == b"1\n"
    for url in (named, f"{numbered}&ca_path={tmp_path}", f"{numbered}&ca_path={tmp_path}&tls_server_name=other"):
        assert "certificate is refused" in colwire.fails("query", url, "SELECT 1")


# Logins


@each_scheme
def test_takes_the_user_from_the_environment_unless_the_url_has_one(colwire, whole, scheme):
    login = {"CLICKHOUSE_USER": "reader", "CLICKHOUSE_PASSWORD": "open sesame"}
    assert colwire("query", url_of(whole, scheme), "SELECT currentUser()", env=login) == b"reader\n"
    assert colwire("query", url_of(whole, scheme, "default:@"), "SELECT currentUser()", env=login) == b"default\n"


@each_scheme
def test_a_users_name_may_have_a_colon(colwire, whole, scheme):
    whole.query("CREATE USER OR REPLACE `team:ada` IDENTIFIED BY 'p:w'")
    assert colwire("query", url_of(whole, scheme, "team%3Aada:p%3Aw@"), "SELECT currentUser()") == b"team:ada\n"


@each_scheme
def test_a_quota_is_kept_by_its_key(colwire, whole, scheme):
    whole.query("CREATE USER OR REPLACE metered")
    whole.query("GRANT SELECT, SHOW QUOTAS ON *.* TO metered")
    whole.query("CREATE QUOTA OR REPLACE keyed KEYED BY client_key FOR INTERVAL 1 day MAX queries = 999 TO metered")
    url = f"{url_of(whole, scheme, 'metered@')}?quota_key=tenant%201"
    assert colwire("query", url, "SELECT quota_key FROM system.quota_usage") == b"tenant 1\n"


@each_scheme
def test_the_server_records_its_spans_under_the_trace_parent(colwire, whole, scheme):
    trace, span = uuid.uuid4(), 0x0102030405060708
    colwire("query", url_of(whole, scheme), "SELECT 1", "--trace-parent", f"00-{trace.hex}-{span:016x}-01")

    def is_recorded():
        whole.query("SYSTEM FLUSH LOGS")
        sql = f"SELECT 1 FROM system.opentelemetry_span_log WHERE trace_id = '{trace}' AND parent_span_id = {span}"
        return whole.query(sql, "TSV") != b""

    wait_until(is_recorded)


def test_a_token_takes_the_place_of_the_login_over_tcp(colwire, whole):
    with Proxy(whole.host, whole.tcp_port) as proxy:
        message = colwire.fails("query", f"clickhouse://{HOST}:{proxy.port}?token=barley", "SELECT 1")
    assert proxy.up.endswith(b"\x14 JWT AUTHENTICATION \x06barley")
    assert "Code: " in message and "barley" not in message


def test_sends_a_token_and_headers_under_a_path(colwire, whole):
    with web_proxy(whole, prefix="/ch/") as (url, seen):
        assert colwire("query", f"{url}?http_path=/ch/&token=barley&header.X-Team=a%20b", "SELECT 1") == b"1\n"
    assert {(each.headers["Authorization"], each.headers["X-Team"]) for each in seen} == {("Bearer barley", "a b")}


@pytest.mark.parametrize(
    "options",
    [
        "header.X-A=barley%0D%0AX-B:%201",
        "header.X-A=barley%00",
        "header.X-A%3A%20barley=1",
        "header.Content-Length=1",
        "token=barley%0AX-B:%201",
        "http_path=/a%20barley",
        "token=barley&password=barley",
    ],
)
def test_no_value_adds_a_header_or_shows_in_a_message(colwire, whole, options):
    with web_proxy(whole) as (url, seen):
        assert "barley" not in colwire.fails("query", f"{url}?{options}", "SELECT 1", status=2)
    assert seen == []


def test_hides_the_secrets_that_a_proxy_quotes(colwire, whole):
    def refuse(connection):
        request = connection.recv(1 << 16).split(b"\r\n")
        quoted = b" ".join(line.split()[-1] for line in request if line.startswith((b"Authorization", b"X-Key")))
        connection.sendall(http_reply(b"Not " + quoted, "403 Forbidden"))

    with listen(refuse) as port:
        for url in (f"http://{HOST}:{port}?token=barley&header.X-Key=rye", f"http://me:barley@{HOST}:{port}"):
            assert 'HTTP status 403: "Not ***' in colwire.fails("query", url, "SELECT 1")


@each_scheme
@on(*WHOLE)
def test_times_are_in_the_zone_of_the_users_profile(colwire, any_server, scheme):
    any_server.query("CREATE USER OR REPLACE eastern SETTINGS session_timezone = 'Asia/Tokyo'")
    assert colwire("query", url_of(any_server, scheme, "eastern@"), "SELECT materialize(0)::DateTime") == (
        b"1970-01-01 09:00:00\n"
    )


@each_scheme
@on("24.5", "24.8", "25.8", "26.9")
def test_a_read_only_user_may_ask_for_zstd(colwire, any_server, scheme):
    url = f"{url_of(any_server, scheme, 'reader:open%20sesame@')}?compression=zstd"
    assert colwire("query", url, "SELECT sum(number) FROM numbers(5)") == b"10\n"


# Proxies

CHPROXY = {"query", "database", "default_format", "client_protocol_version", "compress", "decompress"}


def test_settings_pass_a_proxy_that_drops_them_or_are_named(colwire, whole):
    totals = "SELECT '' AS s FROM numbers(2) GROUP BY s WITH TOTALS"
    sizes = "SELECT getSetting('max_block_size'), getSetting('max_threads') SETTINGS max_threads = 3"
    with web_proxy(whole, kept=CHPROXY) as (url, _), table(whole, "(n UInt8) ENGINE = Memory") as name:
        assert colwire("query", url, totals) == whole.query(totals, "TSV")
        assert colwire("query", f"{url}?max_block_size=77&max_threads=5", sizes) == b"77\t3\n"
        assert "a proxy drops" in colwire.fails("query", url, "SELECT {n:UInt8}", "--param", "n=1")

        insert = ["insert", url, name, "--input-format", "TSV"]
        message = colwire.fails(*insert, "--setting", "insert_deduplication_token=a", stdin=b"1\n")
        assert "a proxy drops the setting insert_deduplication_token" in message
        colwire(*insert, stdin=b"2\n")
        assert whole.query(f"SELECT * FROM {name}", "TSV") == b"2\n"


def test_a_large_parameter_stays_out_of_the_url(colwire, whole):
    with web_proxy(whole) as (url, seen):
        assert colwire("query", url, "SELECT length({s:String})", "--param", "s=" + "," * 9000) == b"9000\n"
    assert max(len(each.path) for each in seen) < 1000


def test_an_insert_asks_for_its_table_once(colwire, whole):
    with web_proxy(whole) as (url, seen), table(whole, "(n UInt8) ENGINE = Memory") as name:
        colwire("insert", url, name, "--input-format", "TSV", stdin=b"1\n")
    assert sum(each.body.startswith(b"DESCRIBE") for each in seen) == 1


def test_goes_through_the_proxy_of_the_environment(colwire, whole):
    with web_proxy(whole) as (url, seen), refusing_port() as port:
        assert colwire("query", f"http://{HOST}:{port}", "SELECT 1", env={"http_proxy": url, "no_proxy": ""}) == b"1\n"
    assert seen[0].path.startswith(f"http://{HOST}:{port}/")


@pytest.mark.parametrize("proxy", [f"gopher9://me:barley@{HOST}:1", f"http://me:barley@{HOST}:99999"])
def test_names_a_bad_proxy_without_its_password(colwire, proxy):
    with refusing_port() as port:
        message = colwire.fails("query", f"http://{HOST}:{port}", "SELECT 1", env={"http_proxy": proxy, "no_proxy": ""})
    assert "$http_proxy" in message and "barley" not in message


def test_shows_where_a_redirect_leads(colwire, whole):
    reply = http_reply(b"", "307 Temporary Redirect", Location="https://me:barley@sso.example/login?key=rye")
    with scripted_http(whole, "scripted", reply) as port:
        message = colwire.fails("query", f"http://{HOST}:{port}", "SELECT 'scripted'")
    assert '307 redirects to "https://sso.example/login"' in message


def test_progress_headers_come_seldom_and_too_many_are_named(colwire, whole):
    with web_proxy(whole) as (url, seen):
        colwire("query", f"{url}?send_progress_in_http_headers=1", "SELECT 1")
    assert "http_headers_progress_interval_ms=10000" in seen[-1].path

    start, rest = http_reply(b"\x01\x01\x01n\x05UInt8\x07").split(b"\r\n", 1)
    reply = start + b'\r\nX-ClickHouse-Progress: {"read_rows":"1"}' * 20_000 + b"\r\n" + rest
    with scripted_http(whole, "scripted", reply) as port:
        done = colwire.run("query", f"http://{HOST}:{port}?compression=none", "SELECT 'scripted'")
    assert done.stdout == b"7\n" or b"http_headers_progress_interval_ms" in done.stderr  # By libcurl's version.


# Silence


@each_scheme
def test_waits_for_a_server_to_wake_unless_told_otherwise(colwire, whole, scheme):
    with Proxy(whole.host, port_of(whole, scheme)) as proxy:

        def wake(connection):
            time.sleep(4)
            proxy._handle(connection)

        with listen(wake) as port:
            url = f"{scheme}://{HOST}:{port}"
            assert colwire("query", f"{url}?connect_timeout=0.2&handshake_timeout=60", "SELECT 1") == b"1\n"
            assert "handshake_timeout = 0.2" in colwire.fails("query", f"{url}?handshake_timeout=0.2", "SELECT 1")
            both = f"{url},localhost:{port_of(whole, scheme)}?connect_timeout=1&handshake_timeout=60"
            heard = len(proxy.up)
            assert colwire("query", both, "SELECT 'other host'") == b"other host\n"
            assert b"other host" not in proxy.up[heard:]


def test_names_the_http_port_without_waiting_for_it_to_wake(colwire, whole):
    assert "found HTTP; try http://" in colwire.fails("query", f"clickhouse://{HOST}:{whole.http_port}", "SELECT 1")
