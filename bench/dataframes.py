"""CPU time from Native to Arrow, and between a server and a dataframe. docs/performance.md has the method."""

import argparse
import ctypes
import functools
import re
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Sized
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import clickhouse_connect
import pandas

import colwire
import colwire.dbapi
from clickhouse_server import RunningServer, serve

PASSES = 5

ARROW_SETTINGS = {
    name: {"output_format_arrow_compression_method": "none", "output_format_arrow_low_cardinality_as_dictionary": on}
    for name, on in (("plain strings", "0"), ("dictionaries", "1"))
}

Case = Callable[[], object]


@dataclass(frozen=True)
class Cost:
    client: float
    server: float

    @property
    def total(self) -> float:
        return self.client + self.server


class Bench:
    def __init__(self, server: RunningServer, file: Path, most_rows: int | None) -> None:
        self.address = server.address
        self.file = file
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(server.process.pid, ctypes.byref(clock)) != 0:
            raise OSError("cannot read the server's CPU time")
        self.server_clock = clock.value
        self.http_url = f"http://{self.address.host}:{self.address.http_port}"

        datasets = Path(__file__).with_name("datasets.sql").read_text()
        (logs,) = re.findall(r"-- name: logs\n(.*?);", datasets, re.DOTALL)
        logs = f"SELECT * FROM ({logs}) LIMIT {most_rows}" if most_rows else logs
        self.ask(f"CREATE TABLE logs ENGINE = Memory AS {logs}")
        file.write_bytes(self.ask("SELECT * FROM logs FORMAT Native"))
        self.rows = int(self.ask("SELECT count() FROM logs"))

    def ask(self, sql: str, **settings: str) -> bytes:
        with urllib.request.urlopen(f"{self.http_url}/?{urllib.parse.urlencode(settings)}", sql.encode()) as reply:
            return bytes(reply.read())

    def cost(self, case: Case) -> Cost:
        client, server = time.process_time(), time.clock_gettime(self.server_clock)
        result = case()
        cost = Cost(time.process_time() - client, time.clock_gettime(self.server_clock) - server)
        if isinstance(result, Sized) and not isinstance(result, bytes) and len(result) != self.rows:
            raise AssertionError(f"expected {self.rows} rows, found {len(result)}")
        return cost

    def compare(self, title: str, ours: dict[str, Case], theirs: dict[str, Case], *, client_only: bool = False) -> None:
        print(f"\n{title:<58}{'client ms':>10}{'server ms':>10}{'total ms':>10}")
        cases = ours | theirs
        # In turns, so that a busy moment of the machine falls on no case alone.
        passes = [{name: self.cost(case) for name, case in cases.items()} for _ in range(PASSES)]
        best = {}
        for name in cases:
            cost = min((costs[name] for costs in passes), key=lambda each: each.client if client_only else each.total)
            best[name] = cost.client if client_only else cost.total
            print(f"  {name:<56}{cost.client * 1e3:>10.0f}{cost.server * 1e3:>10.0f}{cost.total * 1e3:>10.0f}")
        print(f"  best against best: {min(map(best.__getitem__, theirs)) / min(map(best.__getitem__, ours)):.2f}x")

    def conversion(self) -> None:
        def ours() -> range:
            return range(sum(batch.num_rows for batch in colwire.read(self.file, memory_map=True).batches()))

        # The server writes into /dev/null, so that it pays for no socket.
        structure = colwire.read(self.file).structure
        sql = f"""INSERT INTO FUNCTION file('/dev/null', ArrowStream)
                  SELECT * FROM file('{self.file}', Native, $${structure}$$)"""
        theirs: dict[str, Case] = {
            f"ClickHouse, {name}": functools.partial(self.ask, sql, max_threads="1", **settings)
            for name, settings in ARROW_SETTINGS.items()
        }
        self.compare("Native to Arrow", {"colwire": ours}, theirs)

    def queries(self) -> None:
        sql = "SELECT * FROM logs"
        tcp = colwire.connect(f"clickhouse://{self.address.host}:{self.address.tcp_port}?compression=none")
        http = colwire.connect(f"{self.http_url}?compression=none")
        ours: dict[str, Case] = {
            "colwire over TCP, to_pandas": lambda: tcp.query(sql).to_pandas(),
            "colwire over HTTP, to_pandas": lambda: http.query(sql).to_pandas(),
        }
        peer = clickhouse_connect.get_client(
            host=self.address.host, port=self.address.http_port, compress=False, native_codec="rust_strict"
        )
        theirs: dict[str, Case] = {"clickhouse-connect, query_df with Rust": lambda: peer.query_df(sql)}
        for name, settings in ARROW_SETTINGS.items():
            theirs[f"clickhouse-connect, query_arrow, {name}"] = functools.partial(
                peer.query_arrow, sql, settings=settings
            )
        self.compare("Query to dataframe", ours, theirs)

        ours = {
            "colwire over TCP, to_polars": lambda: tcp.query(sql).to_polars(),
            "colwire over HTTP, to_polars": lambda: http.query(sql).to_polars(),
        }
        theirs = {}
        for name, settings in ARROW_SETTINGS.items():
            theirs[f"clickhouse-connect, query_df_arrow, {name}"] = functools.partial(
                peer.query_df_arrow, sql, settings=settings, dataframe_library="polars"
            )
        self.compare("Query to polars, by the client's time", ours, theirs, client_only=True)

    def tuples(self) -> None:
        sql = "SELECT * FROM logs"
        tcp = colwire.connect(f"clickhouse://{self.address.host}:{self.address.tcp_port}?compression=none")
        http = colwire.connect(f"{self.http_url}?compression=none")
        ours: dict[str, Case] = {
            "colwire over TCP, rows": lambda: list(tcp.query(sql).rows()),
            "colwire over HTTP, rows": lambda: list(http.query(sql).rows()),
        }
        for codec in ("python", "rust_strict"):
            peer = clickhouse_connect.get_client(
                host=self.address.host, port=self.address.http_port, compress=False, native_codec=codec
            )
            rows = functools.partial(lambda client: client.query(sql).result_rows, peer)
            theirs: dict[str, Case] = {f"clickhouse-connect, result_rows, {codec} codec": rows}
            self.compare("Query to tuples, by the client's time", ours, theirs, client_only=True)

    def driver(self) -> None:
        for mapping, dictionaries in (("dictionaries", True), ("plain strings", False)):
            self.driver_with(mapping, dictionaries)

    def driver_with(self, mapping: str, dictionaries: bool) -> None:
        sql = "SELECT * FROM logs"
        url = f"clickhouse://{self.address.host}:{self.address.tcp_port}?compression=none"
        with colwire.connect(url) as client, colwire.dbapi.connect(url, dictionaries=dictionaries) as connection:
            own: dict[str, Case] = {"client.query": lambda: client.query(sql, dictionaries=dictionaries).to_arrow()}
            adbc: dict[str, Case] = {"ADBC": lambda: connection.execute(sql).fetch_arrow_table()}
            self.compare(f"What ADBC costs, by the client's time: {mapping}", own, adbc, client_only=True)

    def inserts(self) -> None:
        numbers = range(self.rows)
        logs = colwire.read(self.file).to_arrow().drop_columns("client_ip").to_pandas()
        logs["user_id"] = logs["user_id"].astype("UInt64")
        self.insert("logs", "AS logs", logs)
        for title, type, objects in [
            ("Decimal", "Decimal(18, 2)", [Decimal(number * 7919 % 10**7).scaleb(-2) for number in numbers]),
            ("dicts for a Map", "Map(String, UInt32)", [{f"k{n % 7}": n, "status": n % 500} for n in numbers]),
            ("dicts for JSON", "JSON", [{f"k{n % 7}": n, "user": {"name": f"u{n % 1000}"}} for n in numbers]),
        ]:
            frame = pandas.DataFrame({"id": numbers, "value": objects})
            self.insert(f"an id and {title}", f"(id UInt64, value {type})", frame)

    def insert(self, title: str, columns: str, frame: pandas.DataFrame) -> None:
        tcp = colwire.connect(f"clickhouse://{self.address.host}:{self.address.tcp_port}?compression=none")
        http = colwire.connect(f"{self.http_url}?compression=none")
        ours: dict[str, Case] = {
            "colwire over TCP": lambda: tcp.insert("sink", frame),
            "colwire over HTTP": lambda: http.insert("sink", frame),
        }
        theirs: dict[str, Case] = {}
        for codec in ("python", "rust"):
            peer = clickhouse_connect.get_client(
                host=self.address.host, port=self.address.http_port, compress=False, native_codec=codec
            )
            theirs[f"clickhouse-connect, insert_df, {codec} codec"] = functools.partial(peer.insert_df, "sink", frame)

        stored = set()
        for case in (ours | theirs).values():
            self.ask(f"CREATE OR REPLACE TABLE sink {columns} ENGINE = Memory")
            case()
            stored.add(self.ask("SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM sink"))
        if len(stored) != 1:
            raise AssertionError(f"{title}: the clients have stored different rows: {stored}")
        self.ask(f"CREATE OR REPLACE TABLE sink {columns} ENGINE = Null")
        self.compare(f"Dataframe into a table: {title}", ours, theirs)


def main() -> None:
    parts = ["conversion", "queries", "tuples", "driver", "inserts"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="a part to run; all by default")
    parser.add_argument("--rows", type=int, help="fewer rows than the dataset has, for a trial")
    arguments = parser.parse_args()
    with serve("26.7") as server, tempfile.TemporaryDirectory() as folder:
        bench = Bench(server, Path(folder, "logs.native"), arguments.rows)
        print(f"logs: {bench.rows} rows, {bench.file.stat().st_size / 1e6:.0f} MB as Native")
        for part in arguments.only or parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
