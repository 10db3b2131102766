"""CPU time from Native to Arrow, and from a query to a dataframe. bench/README.md has the method."""

import ctypes
import functools
import itertools
import re
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Callable, Sized
from dataclasses import dataclass
from pathlib import Path

import clickhouse_connect

import colwire
from clickhouse_server import RunningServer, serve

PASSES = 5

Case = Callable[[], object]


@dataclass(frozen=True)
class Cost:
    client: float
    server: float

    @property
    def total(self) -> float:
        return self.client + self.server


class Bench:
    def __init__(self, server: RunningServer, file: Path) -> None:
        self.address = server.address
        self.file = file
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(server.process.pid, ctypes.byref(clock)) != 0:
            raise OSError("cannot read the server's CPU time")
        self.server_clock = clock.value
        self.http_url = f"http://{self.address.host}:{self.address.http_port}"

        datasets = Path(__file__).with_name("datasets.sql").read_text()
        (logs,) = re.findall(r"-- name: logs\n(.*?);", datasets, re.DOTALL)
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

    def compare(self, title: str, ours: dict[str, Case], theirs: dict[str, Case]) -> None:
        print(f"\n{title:<58}{'client ms':>10}{'server ms':>10}{'total ms':>10}")
        best = {}
        for name, case in (ours | theirs).items():
            cost = min((self.cost(case) for _ in range(PASSES)), key=lambda each: each.total)
            best[name] = cost.total
            print(f"  {name:<56}{cost.client * 1e3:>10.0f}{cost.server * 1e3:>10.0f}{cost.total * 1e3:>10.0f}")
        print(f"  best against best: {min(map(best.__getitem__, theirs)) / min(map(best.__getitem__, ours)):.1f}x")

    def conversion(self) -> None:
        def ours() -> range:
            return range(sum(batch.num_rows for batch in colwire.read(self.file).batches()))

        # The server writes into /dev/null, so that it pays for no socket.
        structure = colwire.read(self.file).structure
        sql = f"""INSERT INTO FUNCTION file('/dev/null', ArrowStream)
                  SELECT * FROM file('{self.file}', Native, $${structure}$$)"""
        settings = {"max_threads": "1", "output_format_arrow_compression_method": "none"}
        theirs: dict[str, Case] = {
            f"ClickHouse, {name}": functools.partial(
                self.ask, sql, **settings, output_format_arrow_low_cardinality_as_dictionary=dictionaries
            )
            for name, dictionaries in (("plain strings", "0"), ("dictionaries", "1"))
        }
        self.compare("Native to Arrow", {"colwire": ours}, theirs)

    def queries(self) -> None:
        sql = "SELECT * FROM logs"
        ours: dict[str, Case] = {}
        urls = {"TCP": f"clickhouse://{self.address.host}:{self.address.tcp_port}", "HTTP": self.http_url}
        for (transport, url), compression in itertools.product(urls.items(), ("none", "lz4")):
            client = colwire.connect(f"{url}?compression={compression}")
            ours[f"colwire {transport} {compression}, to_pandas"] = functools.partial(
                lambda client: client.query(sql).to_pandas(), client
            )

        theirs: dict[str, Case] = {}
        for compression in ("none", "lz4"):
            peer = clickhouse_connect.get_client(
                host=self.address.host,
                port=self.address.http_port,
                compress=compression != "none" and compression,
                native_codec="rust_strict",
            )
            name = f"clickhouse-connect {compression}"
            theirs[f"{name}, query_df with Rust"] = functools.partial(peer.query_df, sql)
            for dictionaries in (0, 1):
                settings = {
                    "output_format_arrow_compression_method": "none",
                    "output_format_arrow_low_cardinality_as_dictionary": dictionaries,
                }
                theirs[f"{name}, query_arrow{', dictionaries' * dictionaries}"] = functools.partial(
                    peer.query_arrow, sql, settings=settings
                )
        self.compare("Query to dataframe", ours, theirs)


def main() -> None:
    with serve() as server, tempfile.TemporaryDirectory() as folder:
        bench = Bench(server, Path(folder, "logs.native"))
        print(f"logs: {bench.rows} rows, {bench.file.stat().st_size / 1e6:.0f} MB as Native")
        bench.conversion()
        bench.queries()


if __name__ == "__main__":
    main()
