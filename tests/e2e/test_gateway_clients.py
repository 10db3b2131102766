"""Other people's clients through `colwire serve`. The official ones must get what they get from the server itself."""

import datetime
import decimal
import json
import os
import shutil
import subprocess
import uuid
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import clickhouse_connect
import pytest
from clickhouse_connect.driver.exceptions import DatabaseError
from clickhouse_connect.driver.external import ExternalData

from clickhouse_server import cached
from gateways import ask
from harness import TIMEOUT_SECONDS, is_running, on, table, wait_until
from proxies import HOST

JAVASCRIPT = Path(__file__).with_name("javascript")
each_version = on("24.8", "25.8", "26.9")


def curl(port, target, *options, stdin=b""):
    command = ["curl", "--silent", "--noproxy", "*", *options, f"http://{HOST}:{port}/{target}"]
    return subprocess.run(command, input=stdin, capture_output=True)


def test_curl(gateway, server):
    with table(server, "(n UInt8) ENGINE = Memory") as name:
        upload = ["--request", "POST", "--upload-file", "-", "--expect100-timeout", "600"]
        done = curl(gateway, f"?query=INSERT+INTO+{name}+FORMAT+CSV", *upload, stdin=b"2\n" * 1_000_000)
        assert (done.returncode, done.stdout) == (0, b"")
        assert curl(gateway, "", "--compressed", "--data", f"SELECT sum(n) FROM {name}").stdout == b"2000000\n"
    partial_file = 18
    assert curl(gateway, "", "--data", "SELECT throwIf(number = 3e6) FROM system.numbers").returncode == partial_file


@pytest.mark.parametrize("compress, count", [(True, 3), (True, 60_000), ("zstd", 60_000), (False, 3)])
def test_clickhouse_connect(gateway, server, compress, count):
    client = clickhouse_connect.get_client(host=HOST, port=gateway, compress=compress)
    day = datetime.date(2026, 1, 31)
    rows = [(n, f"row {n}", ["é"] * (n % 3), day if n % 2 else None) for n in range(count)]
    with table(server, "(n UInt64, s String, a Array(LowCardinality(String)), d Nullable(Date)) ENGINE=Memory") as name:
        assert client.insert(name, rows).written_rows == count
        assert client.query(f"SELECT * FROM {name} ORDER BY n").result_rows == rows
        assert client.query(f"SELECT n FROM {name} WHERE s = {{s:String}}", {"s": "row 2"}).result_rows == [(2,)]
        assert client.query(f"SELECT n FROM {name} LIMIT 0").column_names == ("n",)
        client.command(f"TRUNCATE TABLE {name}")
        assert client.command(f"SELECT count() FROM {name}") == 0
    with pytest.raises(DatabaseError, match="UNKNOWN_IDENTIFIER"):
        client.query("SELECT nope")
    assert client.ping()


def test_clickhouse_connect_pins_no_connection(gateway, server):
    clients = [clickhouse_connect.get_client(host=HOST, port=gateway, session_id="shared") for _ in range(2)]
    query_id = uuid.uuid4().hex
    with ThreadPoolExecutor() as pool:
        endless = "SELECT sum(sleep(0.05)) FROM system.numbers SETTINGS max_block_size = 1"
        first = pool.submit(clients[0].raw_query, endless, settings={"query_id": query_id})
        wait_until(lambda: is_running(server, query_id))
        try:
            assert clients[1].command("SELECT 7") == 7
        finally:
            ask(gateway, f"KILL QUERY WHERE query_id = '{query_id}'")
        first.exception()


COLUMNS = """(n UInt64, s String, a Array(LowCardinality(String)), m Map(String, Int8), d Nullable(Date),
    t DateTime64(3, 'Asia/Tokyo'), x Decimal(9, 2), u UUID, e Enum8('a' = 1, 'b' = 2)) ENGINE = Memory"""


def use_clickhouse_connect(port, name):
    """What a program sees, by step."""
    client = clickhouse_connect.get_client(host=HOST, port=port)
    time = datetime.datetime(2026, 1, 31, 1, 2, 3, 456000, datetime.UTC)
    rows = [
        (2**63 + n, f"é\t{n}", ["a"] * n, {"k": -n}, None, time, decimal.Decimal("1.25"), uuid.UUID(int=n), "b")
        for n in range(3)
    ]
    select = f"SELECT * FROM {name} ORDER BY n"
    seen = {"server": (client.server_version, str(client.server_tz), client.ping())}
    seen["insert"] = client.insert(name, rows, settings={"async_insert": 0}).written_rows
    client.raw_insert(name, ["n", "s"], b'7,"raw"\n', fmt="CSV")
    result = client.query(select)
    seen["query"] = (result.column_names, [column.name for column in result.column_types], result.result_rows)
    seen["frame"] = client.query_df(select).to_csv()
    seen["empty"] = client.query(select + " LIMIT 0").result_rows
    seen["raw"] = [client.raw_query(select, fmt=format) for format in ["CSVWithNames", "JSONEachRow", "RowBinary"]]
    with client.query_column_block_stream("SELECT * FROM numbers(5)", settings={"max_block_size": 2}) as blocks:
        seen["stream"] = [list(block[0]) for block in blocks]
    bound = {"s": "a\t'b\\", "a": [1, 2], "t": time}
    seen["bound"] = client.query("SELECT {s:String}, {a:Array(UInt8)}, {t:DateTime('UTC')}", bound).result_rows
    data = ExternalData(file_name="ids", data=b"1\n2\n", fmt="CSV", structure=["id UInt8"])
    seen["external"] = client.query("SELECT sum(id) FROM ids", external_data=data).result_rows

    client.command("SET max_block_size = 7")
    client.command("CREATE TEMPORARY TABLE kept (n UInt8)")
    client.insert("kept", [(1,), (2,)])
    client.command("USE system")
    state = "SELECT sum(n), getSetting('max_block_size'), currentDatabase() FROM kept"
    seen["session"] = client.query(state).result_rows
    seen["external in a session"] = client.query("SELECT count() FROM ids", external_data=data).result_rows
    with pytest.raises(DatabaseError) as refusal:
        client.query("SELECT nope")
    seen["error"] = (refusal.value.code, refusal.value.name)
    return seen


@each_version
def test_clickhouse_connect_sees_the_server(any_gateway, any_server):
    seen = []
    for port in any_gateway, any_server.http_port:
        with table(any_server, COLUMNS) as name:
            seen.append(use_clickhouse_connect(port, name))
    assert seen[0] == seen[1] and seen[0]["session"] == [(3, 7, "system")]


@pytest.fixture(scope="module")
def node_modules():
    def install(folder):
        for name in "package.json", "package-lock.json":
            shutil.copy(JAVASCRIPT / name, folder)
        subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True)

    return cached(f"npm-{zlib.crc32((JAVASCRIPT / 'package-lock.json').read_bytes())}", install) / "node_modules"


@each_version
def test_the_javascript_client_sees_the_server(any_gateway, any_server, node_modules):
    seen = []
    for port in any_gateway, any_server.http_port:
        with table(any_server, COLUMNS) as name:
            command = ["node", JAVASCRIPT / "use_client.js", f"http://{HOST}:{port}", name]
            environment = os.environ | {"NODE_PATH": str(node_modules)}
            seen.append(json.loads(subprocess.check_output(command, env=environment, timeout=TIMEOUT_SECONDS)))
    assert seen[0] == seen[1]
    assert seen[0]["session"] == [[3, 7, "system"]] and seen[0]["long insert"] == [[20_000, 19_999]]
