"""Sessions, roles and quota keys through `colwire serve`, beside the server's own HTTP interface."""

import contextlib
import functools
import uuid

import pytest

from colwire_gateway import run_gateway
from gateways import SILENT, STRING, ask, metric, new_user, sent
from harness import is_running, on, table, wait_until
from proxies import Proxy

NO_ROOM, NOT_FOUND, LOCKED = 202, 372, 373
BLOCK_SIZE = "SELECT getSetting('max_block_size') = 7"
STATE = f"{BLOCK_SIZE}, currentDatabase()"


def session(port, **terms):
    return functools.partial(ask, port, session_id=uuid.uuid4().hex, **terms)


def outcome(reply):
    return (reply.status, reply.code) if reply.code else reply.body


def assert_both_answer(steps, gateway, server, **terms):
    """Each step is a statement, its parameters and its outcome."""
    for port in server.http_port, gateway:
        run = session(port, **terms)
        for sql, request, want in steps:
            assert outcome(run(sql, **request)) == want, ("gateway" if port == gateway else "server", sql, request)


@contextlib.contextmanager
def running_query(port, server, **request):
    query_id = uuid.uuid4().hex
    with sent(port, SILENT, query_id=query_id, **request):
        wait_until(lambda: is_running(server, query_id))
        yield


@on("24.8", "25.8", "26.9")
def test_a_session_keeps_what_the_servers_does(any_gateway, any_server):
    steps = [
        ("SELECT 1", {"session_check": 1}, (500, NOT_FOUND)),
        ("SELECT 1", {"session_timeout": "soon"}, (500, 374)),
        ("SELECT 1", {"session_timeout": 3601}, (500, 374)),
        (STATE, {"max_block_size": 7, "database": "system"}, b"1\tsystem\n"),
        (STATE, {"session_check": 1}, b"0\tdefault\n"),
        ("SET max_block_size = 7", {"database": "system"}, b""),
        (STATE, {}, b"1\tdefault\n"),
        (STATE, {"max_block_size": 8, "database": "system"}, b"0\tsystem\n"),
        ("USE information_schema", {"database": "system"}, b""),
        (STATE, {}, b"1\tinformation_schema\n"),
        (STATE, {"database": "default"}, b"1\tdefault\n"),
        (STATE, {"database": "nope"}, (404, 81)),
        ("SET no_such_setting = 1", {}, (404, 115)),
        (STATE, {}, b"1\tinformation_schema\n"),
        ("CREATE TEMPORARY TABLE t (n UInt8)", {}, b""),
        ("INSERT INTO t VALUES (1), (2)", {}, b""),
        ("INSERT INTO t SELECT x FROM input('x UInt8') FORMAT CSV\n3", {}, b""),
        ("SELECT nope", {}, (404, 47)),
        ("SET param_p = 4, format_csv_delimiter = ';', session_timezone = 'Asia/Tokyo'", {}, b""),
        ("SELECT sum(n), {p:UInt8}, toDateTime(0) FROM t FORMAT CSV", {}, b'6;4;"1970-01-01 09:00:00"\n'),
        ("SET format_csv_delimiter = DEFAULT", {}, b""),
        ("SELECT 1, 2 FORMAT CSV", {}, b"1,2\n"),
        ("DROP TEMPORARY TABLE t", {}, b""),
        ("EXISTS TEMPORARY TABLE t", {}, b"0\n"),
    ]
    assert_both_answer(steps, any_gateway, any_server)


@on("25.8", "26.9")  # 24.8's own close_session leaves the session open.
def test_a_session_closes_after_the_request_that_says_so(any_gateway, any_server):
    steps = [
        ("SET max_block_size = 7", {}, b""),
        (BLOCK_SIZE, {"close_session": 1}, b"1\n"),
        (BLOCK_SIZE, {"session_check": 1}, (500, NOT_FOUND)),
        (BLOCK_SIZE, {}, b"0\n"),
    ]
    assert_both_answer(steps, any_gateway, any_server)


def test_a_session_keeps_the_gateways_own_settings(whole_gateway):
    run = session(whole_gateway)
    assert run(f"SET framing_output_format = '{STRING}';").status == 200  # 25.8 itself has no such setting.
    assert run("SET send_logs_level = 'debug', default_format = 'CSV', max_block_size = 7").status == 200
    reply = run(STATE)
    assert reply.payload == b'1,"default"\n' and reply.of("log")
    assert run("SET framing_output_format = DEFAULT").status == 200
    assert run(STATE).body == b'1,"default"\n'
    assert run("SET wait_end_of_query = 'perhaps'").status == 400 and run("SELECT 1").status == 200


def test_set_wins_over_the_upstreams_url(colwire, whole_server):
    with run_gateway(colwire.path, whole_server.tcp_url + "/system?max_block_size=8&default_format=CSV") as running:
        run = session(running.port)
        assert run("SET max_block_size = 7").status == 200
        assert run(STATE).body == b'1,"system"\n' and ask(running.port, STATE).body == b'0,"system"\n'


def test_get_is_read_only_in_a_session_and_leaves_it_writable(whole_gateway):
    run = session(whole_gateway)
    assert run(query="SET max_block_size = 7").status == run("CREATE TEMPORARY TABLE t (n UInt8)").status == 200
    assert run(query="SET readonly = 0").code == run(query="CREATE TABLE no (n UInt8) ENGINE = Memory").code == 164
    assert run(f"{BLOCK_SIZE}, getSetting('readonly')").body == b"1\t0\n"


def test_a_session_belongs_to_its_login(whole_gateway):
    run = session(whole_gateway)
    assert run("SET max_block_size = 7").status == 200
    assert run(BLOCK_SIZE, password="wrong", close_session=1).status == 403
    assert run(BLOCK_SIZE, user="reader", password="open sesame", close_session=1).body == b"0\n"
    assert run(BLOCK_SIZE).body == b"1\n"


def test_a_session_runs_one_query_at_a_time_once_it_has_state(whole_gateway, whole_server):
    terms = {"session_id": uuid.uuid4().hex}
    run = functools.partial(ask, whole_gateway, **terms)
    with running_query(whole_gateway, whole_server, **terms):
        assert run("SELECT 1").body == b"1\n"
    assert run("SET max_block_size = 7").status == 200
    with running_query(whole_gateway, whole_server, **terms):
        assert outcome(run("SELECT 1")) == (500, LOCKED)
    wait_until(lambda: run("SELECT 1").code != LOCKED)
    assert run(BLOCK_SIZE).body == b"1\n"  # It has outlived the query that was cancelled.


def test_only_sessions_with_state_count_and_they_expire(colwire, whole_server):
    with run_gateway(colwire.path, whole_server.tcp_url, "--max-sessions", "1") as running:
        first, second, third = (session(running.port) for _ in range(3))
        assert first("SELECT 1").status == 200 and first("SET no_such_setting = 1").code == 115
        assert metric(running.port, "sessions") == 0
        assert second("USE system").status == 200 and metric(running.port, "sessions") == 1
        refused = third("USE system")
        assert outcome(refused) == (503, NO_ROOM) and b"--max-sessions = 1" in refused.body
        assert third("SELECT 1").status == second("SELECT 1", close_session=1).status == 200

        assert third("CREATE TEMPORARY TABLE t (n UInt8)", session_timeout=0).status == 200
        wait_until(lambda: metric(running.port, "sessions") == 0)
        assert third("SELECT 1", session_check=1).code == NOT_FOUND and third("SELECT * FROM t").code == 60


def test_a_session_that_has_lost_its_connection_says_so(colwire, whole_server):
    with (
        Proxy(whole_server.host, whole_server.tcp_port, down_limit=1_000_000) as proxy,
        run_gateway(colwire.path, f"clickhouse://{whole_server.host}:{proxy.port}") as running,
    ):
        run = session(running.port)
        assert run("USE system").status == 200
        assert run("SELECT rand64() FROM system.numbers", wait_end_of_query=1).status == 502
        assert metric(running.port, "sessions") == 0
        reply = run(STATE)
        assert reply.code == NOT_FOUND and b"ended with its connection" in reply.body


@on("18.16")
def test_a_server_that_keeps_each_querys_settings_gets_no_state(any_gateway):
    run = session(any_gateway)
    assert run("USE system").status == 501 and run("SELECT 1", session_check=1).body == b"1\n"


@on("24.8", "25.8")
@pytest.mark.parametrize("has_state", [False, True])
def test_roles_hold_for_their_request(any_gateway, any_server, has_state):
    with new_user(any_server) as user, table(any_server, "(n UInt8) ENGINE = Memory") as name:
        one, two, other = f"{user}_1", f"{user}_2`'", f"{user}_3"
        every = f'{one}, "{two}", {other}'
        for sql in [
            f"CREATE ROLE {every}",
            f"GRANT SELECT, INSERT ON {name} TO {one}",
            f'GRANT {one}, "{two}" TO {user}',
            f'SET DEFAULT ROLE "{two}" TO {user}',
        ]:
            any_server.query(sql)
        roles = f"SELECT arraySort(arrayMap(role -> substring(role, {len(user) + 2}, 1), currentRoles()))"
        steps = [("SET max_block_size = 7", {}, b"")] * has_state + [
            (roles, {"role": one}, b"['1']\n"),
            (roles, {"role": [one, two]}, b"['1','2']\n"),
            (f"INSERT INTO {name} VALUES (1)", {"role": one}, b""),
            (f"SELECT DISTINCT n FROM {name}", {"role": one}, b"1\n"),
            (roles, {"role": other}, (403, 512)),
            (roles, {"role": "nope"}, (404, 511)),
            (roles, {}, b"['2']\n"),
            ("SET ROLE NONE", {"role": two}, b""),
            (roles, {"role": one}, b"['1']\n"),
            (roles, {}, b"[]\n"),
        ]
        assert_both_answer(steps, any_gateway, any_server, user=user)
        assert ask(any_gateway, f"SELECT n FROM {name}", user=user).code == 497
        any_server.query(f"DROP ROLE {every}")


@on("24.8", "25.8")
def test_a_quota_counts_each_key(any_gateway, any_server):
    with new_user(any_server) as user:
        any_server.query(f"CREATE QUOTA {user} KEYED BY client_key FOR INTERVAL 1 YEAR MAX queries = 99 TO {user}")
        run, sql = session(any_gateway, user=user), "SELECT count() FROM numbers(1)"
        assert run(sql, quota_key="first").status == 200
        assert run(sql, quota_key="a").status == run(sql, headers={"X-ClickHouse-Quota": "a"}).status == 200
        assert run("SET max_block_size = 7", quota_key="first").status == run(sql, quota_key="b").status == 200
        used = (
            f"SELECT quota_key, queries FROM system.quotas_usage WHERE quota_name = '{user}' AND length(quota_key) = 1"
        )
        assert any_server.query(used + " ORDER BY 1", "TSV") == b"a\t2\nb\t1\n"
        any_server.query(f"DROP QUOTA {user}")


@on("24.8", "25.8", "26.9")
def test_a_session_outlives_a_refused_setting(any_gateway, any_server):
    count = "SELECT count() FROM t"
    steps = [
        ("CREATE TEMPORARY TABLE t AS SELECT 1", {}, b""),
        (count, {"no_such_setting": 1}, (404, 115)),
        (count, {"max_block_size": 7}, b"1\n"),
        ("SET readonly = 1", {}, b""),
        (count, {"max_block_size": 7}, (500, 164)),
        (count, {}, b"1\n"),
    ]
    assert_both_answer(steps, any_gateway, any_server)


@on("25.8")
def test_a_querys_default_undoes_the_sessions_format_setting(any_gateway, any_server):
    steps = [
        ("SET format_csv_delimiter = ';'", {}, b""),
        ("SELECT 1, 2 FORMAT CSV", {}, b"1;2\n"),
        ("SELECT 1, 2 SETTINGS format_csv_delimiter = DEFAULT FORMAT CSV", {}, b"1,2\n"),
    ]
    assert_both_answer(steps, any_gateway, any_server)
