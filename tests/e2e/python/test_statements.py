"""USE and SET hold for a client's later statements, on every connection and for no other client."""

import concurrent.futures
import uuid
from collections.abc import Callable, Iterator

import pyarrow as pa
import pytest

import colwire as cw
from gateways import ask
from harness import Server

Connect = Callable[..., cw.Client]


@pytest.fixture(params=["tcp_url", "http_url"])
def transport(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture(params=["session=0", "session=1"])
def connect(request: pytest.FixtureRequest, transport: str) -> Connect:
    def connect(server: Server, database: str = "", options: str = "") -> cw.Client:
        return cw.connect(f"{getattr(server, transport)}/{database}?{request.param}{options}")

    return connect


@pytest.fixture
def database(any_server: Server) -> Iterator[str]:
    name = f"use_{uuid.uuid4().hex}"
    any_server.post(f"CREATE DATABASE {name}")
    yield name
    any_server.post(f"DROP DATABASE IF EXISTS {name}")


def one(client: cw.Client, sql: str, **options: object) -> object:
    return client.query(sql, **options).to_arrow().column(0)[0].as_py()


def setting(client: cw.Client, name: str, **options: object) -> object:
    return one(client, f"SELECT value FROM system.settings WHERE name = '{name}'", **options)


def test_use_decides_which_table_is_meant(connect: Connect, any_server: Server, database: str) -> None:
    for place in ["default", database]:
        any_server.post(f"CREATE TABLE {place}.{database} ENGINE = Memory AS SELECT 1 AS n")
    client = connect(any_server, "default")
    client.execute(f"USE `{database}`;")
    client.execute(f"TRUNCATE TABLE {database}")
    client.insert(database, pa.table({"n": [2]}))
    stored = [any_server.query(f"SELECT n FROM {place}.{database}", "TSV") for place in ["default", database]]
    any_server.post(f"DROP TABLE default.{database}")
    assert stored == [b"1\n", b"2\n"]


def test_use_works_after_its_database_is_dropped(connect: Connect, any_server: Server, database: str) -> None:
    client = connect(any_server)
    client.execute(f"USE {database}")
    client.execute(f"DROP DATABASE {database}")
    client.execute("USE system")
    assert one(client, "SELECT currentDatabase()") == "system"


def test_set_wins_over_the_url_and_a_query_wins_over_set(connect: Connect, any_server: Server) -> None:
    client = connect(any_server, options="&max_block_size=5&max_ast_depth=500")
    client.execute("SET max_block_size = 0x10, `totals_mode` = 'before\\x5fhaving'")
    client.execute("SET max_ast_elements = 9000")
    names = ["max_block_size", "totals_mode", "max_ast_elements", "max_ast_depth"]
    assert [setting(client, name) for name in names] == ["16", "before_having", "9000", "500"]
    assert setting(client, "max_block_size", settings={"max_block_size": 3}) == "3"


def test_what_the_server_refuses_changes_nothing(connect: Connect, any_server: Server) -> None:
    client = connect(any_server)
    client.execute("SET max_block_size = 7")
    for sql in ["USE no_such_database", "SET totals_mode = 'none', max_block_size = 8"]:
        with pytest.raises(cw.Error) as caught:
            client.execute(sql)
        assert caught.value.code == cw.ErrorCode.SERVER
    assert (one(client, "SELECT currentDatabase()"), setting(client, "max_block_size")) == ("default", "7")


def test_every_connection_and_thread_follows(transport: str, any_server: Server) -> None:
    client = cw.connect(getattr(any_server, transport))
    sql = "SELECT concat(currentDatabase(), value) FROM system.settings WHERE name = 'max_block_size'"

    def on_three_connections() -> set[object]:
        results = [client.query(sql) for _ in range(3)]
        return {result.to_arrow().column(0)[0].as_py() for result in results}

    before = on_three_connections()
    with concurrent.futures.ThreadPoolExecutor() as threads:
        list(threads.map(client.execute, ["USE system", "SET max_block_size = 7"]))
    assert on_three_connections() == {"system7"}
    assert {one(cw.connect(getattr(any_server, transport)), sql)} == before


def test_a_profile_holds(connect: Connect, any_server: Server) -> None:
    client = connect(any_server)
    client.execute("SET profile = 'reader'")
    assert setting(client, "readonly") == "1"
    with pytest.raises(cw.Error) as caught:
        client.execute("SET max_block_size = 7")
    assert caught.value.server_code == 164


def test_a_profile_after_a_setting_holds_over_tcp_and_needs_a_session_over_http(newest_server: Server) -> None:
    tcp, http = cw.connect(newest_server.tcp_url), cw.connect(newest_server.http_url)
    for client in [tcp, http]:
        client.execute("SET max_block_size = 7")
    tcp.execute("SET profile = 'reader'")
    with pytest.raises(cw.Error, match="session"):
        http.execute("SET profile = 'reader'")
    assert [(setting(c, "readonly"), setting(c, "max_block_size")) for c in [tcp, http]] == [("1", "7"), ("0", "7")]


def test_readonly_cannot_be_taken_back(transport: str, newest_server: Server) -> None:
    client = cw.connect(f"{getattr(newest_server, transport)}?max_ast_depth=500")
    client.execute("SET readonly = 1, max_block_size = 7")
    with pytest.raises(cw.Error) as caught:
        client.execute("SET readonly = 0")
    assert caught.value.server_code == 164
    assert [setting(client, name) for name in ["readonly", "max_block_size", "max_ast_depth"]] == ["1", "7", "500"]


def test_default_undoes_set_and_the_url(connect: Connect, newest_server: Server) -> None:
    default = setting(connect(newest_server), "max_block_size")
    client = connect(newest_server, options="&max_block_size=5")
    client.execute("SET max_block_size = 7, session_timezone = 'Asia/Tokyo'")
    client.execute("SET max_block_size = DEFAULT, session_timezone = default")
    assert setting(client, "max_block_size") == default
    assert one(client, "SELECT toUInt32({t:DateTime})", params={"t": "1970-01-02 00:00:00"}) == 86400


def test_a_limit_that_is_set_does_not_block_the_next_set(connect: Connect, newest_server: Server) -> None:
    client = connect(newest_server)
    for rows in [2, 3]:
        client.execute(f"SET max_rows_to_read = {rows}")
    assert one(client, "SELECT sum(number) FROM numbers(3)") == 3
    with pytest.raises(cw.Error) as caught:
        one(client, "SELECT sum(number) FROM numbers(4)")
    assert caught.value.server_code == 158


def test_use_and_set_take_parameters(connect: Connect, newest_server: Server) -> None:
    awkward = f"it's `a\\n.{uuid.uuid4().hex}', readonly = 1 --"
    client = connect(newest_server)
    client.execute("CREATE DATABASE {name:Identifier} ENGINE = Memory", {"name": awkward})
    client.execute("USE {name:Identifier}", {"name": awkward})
    client.execute("SET log_comment = {text:String}, max_block_size = {n:UInt8}", {"text": awkward, "n": 7})
    found = [one(client, "SELECT currentDatabase()"), setting(client, "log_comment"), setting(client, "max_block_size")]
    client.execute("DROP DATABASE {name:Identifier}", {"name": awkward})
    assert found == [awkward, awkward, "7"]


def test_set_gives_parameters(connect: Connect, newest_server: Server) -> None:
    client = connect(newest_server)
    client.execute(r"SET param_s = 'a\\tb', param_list = [1, 2], param_t = one, param_n = -0x10")
    sql = "SELECT toString(({s:String}, {list:Array(UInt8)}, {n:Int8})) FROM system.{t:Identifier}"
    assert one(client, sql) == r"('a\tb',[1,2],-16)"
    assert one(client, sql, params={"s": "mine"}) == "('mine',[1,2],-16)"


@pytest.mark.parametrize("sql", ["SET session_timezone = 'Asia/Tokyo'", "SET TIME ZONE 'Asia/Tokyo'"])
def test_the_zone_that_is_set_is_that_of_results_and_parameters(
    connect: Connect, newest_server: Server, sql: str
) -> None:
    client = connect(newest_server)
    client.execute(sql)
    row = client.query("SELECT {t:DateTime} AS t", {"t": "2024-01-02 00:00:00"}).to_arrow()
    assert row["t"][0].as_py().isoformat() == "2024-01-02T00:00:00+09:00"


@pytest.mark.parametrize(
    "sql", ["CREATE TEMPORARY TABLE t (n UInt8)", "BEGIN TRANSACTION", "SET ROLE NONE", "EXECUTE AS reader"]
)
def test_what_needs_a_session_is_refused_without_one(transport: str, server: Server, sql: str) -> None:
    with pytest.raises(cw.Error, match="session") as caught:
        cw.connect(getattr(server, transport)).execute(sql)
    assert caught.value.code == cw.ErrorCode.INVALID_ARGUMENT


def test_no_request_to_the_gateway_changes_the_next(gateway: int) -> None:
    state = "SELECT currentDatabase(), getSetting('log_comment'), currentUser()"
    before = ask(gateway, state).body
    for sql in [
        "USE system",
        "SET log_comment = 'theirs'",
        "SET param_secret = 1",
        "SET profile = 'reader'",
        "\N{BYTE ORDER MARK}# note\nSET log_comment = 'theirs'",
        "EXECUTE AS default SET log_comment = 'theirs'",
        "DROP TABLE IF EXISTS no_such_table PARALLEL WITH USE system",
    ]:
        ask(gateway, sql)
        assert ask(gateway, state).body == before, sql
    ask(gateway, "SELECT {secret:UInt8} SETTINGS log_comment = 'theirs'", database="system", param_secret=1)
    assert ask(gateway, state).body == before
    assert b"UNKNOWN_QUERY_PARAMETER" in ask(gateway, "SELECT {secret:UInt8}").body
