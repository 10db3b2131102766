"""The gateway under load, and the delay that it adds to a first packet.

    PYTHONPATH=tools python3 bench/gateway.py build/colwire

It starts a ClickHouse of its own, kills it under load and starts it again. It fails if a stream is wrong or starved,
if one passes for whole after the kill, or if the gateway misses a target. It needs 2 GB of memory for what it reads.
"""

import argparse
import base64
import itertools
import os
import re
import selectors
import socket
import statistics
import sys
import threading
import time
import urllib.parse
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from clickhouse_server import HOST, Address, serve
from colwire_gateway import run_gateway

STREAMS = 200
MAX_MEBIBYTES = 512
MAX_DELAY_MS = 5
MAX_WAIT_SECONDS = 1
LATENCY_RUNS = 300
PATIENCE_SECONDS = 120
VERSION = "26.9"  # It has the framings itself, and so can take the same load without the gateway.
SERVER_CONFIG = "<max_concurrent_queries>1000</max_concurrent_queries>"


def send_query(port: int, sql: str) -> socket.socket:
    """HTTP/1.0 has no chunks, which Python would be the slowest part in reading."""
    parameters = urllib.parse.urlencode({"query": sql, "framing_output_format": "EventStream", "max_threads": 1})
    connection = socket.create_connection((HOST, port), PATIENCE_SECONDS)
    connection.sendall(f"GET /?{parameters} HTTP/1.0\r\n\r\n".encode())
    return connection


@dataclass
class Stream:
    connection: socket.socket
    body: bytearray | None  # None to keep nothing.
    data_times: list[float] = field(default_factory=list)  # When each data packet began to arrive.

    def packets(self) -> list[tuple[bytes, bytes]]:
        return re.findall(rb"event: (\w+)\ndata: (.*)\n\n", self.body or b"")


def receive(streams: list[Stream], *, until_rows: bool = False) -> None:
    """One thread takes from each stream in turn. With a thread for each, they would wait for Python's lock."""
    buffer = bytearray(1 << 20)
    with selectors.DefaultSelector() as selector:
        for stream in streams:
            selector.register(stream.connection, selectors.EVENT_READ, stream)
        while selector.get_map():
            if not (ready := selector.select(PATIENCE_SECONDS)):
                raise TimeoutError("no stream has anything to read")
            for key, _ in ready:
                stream = key.data
                size = stream.connection.recv_into(buffer)
                if buffer.find(b"event: data", 0, size) >= 0:
                    stream.data_times.append(time.perf_counter())
                if stream.body is not None:
                    stream.body += memoryview(buffer)[:size]
                if size == 0 or (until_rows and stream.data_times):
                    selector.unregister(stream.connection)


def run_streams(
    port: int, sql: Callable[[int], str], *, keep: bool, when_open: Callable[[], None] = lambda: None
) -> list[Stream]:
    """Each stops at its first rows until all have some, so that all are open at once and all are held up."""
    with ExitStack() as stack:
        connections = [stack.enter_context(send_query(port, sql(n))) for n in range(STREAMS)]
        streams = [Stream(connection, bytearray() if keep else None) for connection in connections]
        receive(streams, until_rows=True)
        when_open()
        for stream in streams:
            stream.data_times = [time.perf_counter()]
        receive(streams)
    return streams


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def time_load(title: str, port: int, rows: int, processes: dict[str, int]) -> bool:
    """The reader drops the bytes. To decode them would take more time than the server and the gateway do together."""
    start, before = time.perf_counter(), {name: cpu_seconds(pid) for name, pid in processes.items()}
    streams = run_streams(port, lambda n: f"SELECT {n}, number FROM numbers({rows})", keep=False)
    seconds = time.perf_counter() - start
    gaps = [later - earlier for stream in streams for earlier, later in itertools.pairwise(stream.data_times)]
    wait = max(gaps, default=0)
    cpu = ", ".join(f"{name} {cpu_seconds(pid) - before[name]:.1f} s" for name, pid in processes.items())
    print(f"{title}: {STREAMS} streams of {rows} rows in {seconds:.1f} s; longest wait {wait:.2f} s; CPU: {cpu}")
    return wait < MAX_WAIT_SECONDS


def check_load(title: str, port: int, rows: int) -> bool:
    """Each stream has rows of its own, so that one which got another's would show."""
    template = b"".join(b"#\t%d\n" % number for number in range(rows))
    wrong = 0
    for n, stream in enumerate(run_streams(port, lambda n: f"SELECT {n}, number FROM numbers({rows})", keep=True)):
        packets = stream.packets()
        payload = b"".join(base64.b64decode(body) for kind, body in packets if kind == b"data")
        wrong += payload != template.replace(b"#", b"%d" % n) or packets[-1][0] != b"progress"
    print(f"{title}: {wrong} of {STREAMS} streams are wrong")
    return wrong == 0


def kill_under_load(port: int, kill: Callable[[], None]) -> bool:
    streams = run_streams(port, lambda _: "SELECT number FROM system.numbers", keep=True, when_open=kill)
    told = sum([kind for kind, _ in stream.packets()][-1:] == [b"exception"] for stream in streams)
    print(f"upstream killed: {told} of {STREAMS} streams end with an exception packet")
    return told == STREAMS


def first_packet_delay(colwire: Path, address: Address) -> bool:
    """A relay notes when the upstream's first rows pass on their way to the gateway. One clock times both ends."""
    marker = b"\xfa\xce\xb0\x0c"
    passed: list[float] = []

    def pump(source: socket.socket, target: socket.socket) -> None:
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            while piece := source.recv(1 << 16):
                if marker in piece:
                    passed.append(time.perf_counter())
                target.sendall(piece)

    def relay(listener: socket.socket) -> None:
        ends = listener.accept()[0], socket.create_connection((HOST, address.tcp_port))
        threading.Thread(target=pump, args=ends, daemon=True).start()
        pump(ends[1], ends[0])

    delays = []
    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=relay, args=(listener,), daemon=True).start()
        with run_gateway(colwire, f"clickhouse://{HOST}:{listener.getsockname()[1]}?compression=none") as gateway:
            for _ in range(LATENCY_RUNS):
                passed.clear()
                with send_query(gateway.port, f"SELECT unhex('{marker.hex()}') AS x") as connection:
                    receive([stream := Stream(connection, None)])
                delays.append((stream.data_times[0] - passed[0]) * 1000)
    median, p99 = statistics.median(delays), statistics.quantiles(delays, n=100)[98]
    print(f"first packet after the upstream's: median {median:.2f} ms, 99th percentile {p99:.2f} ms")
    return median < MAX_DELAY_MS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("colwire", type=Path)
    parser.add_argument("--rows", type=int, default=500_000, help="of each stream")
    arguments = parser.parse_args()
    colwire, rows = arguments.colwire.resolve(), arguments.rows

    with serve(VERSION, config=SERVER_CONFIG) as server:
        port = server.address.tcp_port
        results = [first_packet_delay(colwire, server.address)]
        processes = {"reader": os.getpid(), "server": server.process.pid}
        time_load("the server's own HTTP", server.address.http_port, rows, processes)
        # The first stream stalls until the last is open, which on a busy machine takes longer than the default allows.
        with run_gateway(colwire, f"clickhouse://{HOST}:{port}", "--idle-timeout", str(PATIENCE_SECONDS)) as gateway:
            results.append(time_load("the gateway", gateway.port, rows, processes | {"gateway": gateway.process.pid}))
            results += [check_load("under load", gateway.port, rows), kill_under_load(gateway.port, server.kill)]
            with serve(VERSION, config=SERVER_CONFIG, tcp_port=port):
                results.append(check_load("upstream restarted", gateway.port, rows))
            print(f"the gateway's peak memory: {gateway.peak_mebibytes():.0f} MiB")
            results.append(gateway.peak_mebibytes() < MAX_MEBIBYTES)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
