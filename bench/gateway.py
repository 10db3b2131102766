"""The gateway under load, and the delay that it adds to a first packet.

    PYTHONPATH=tools python3 bench/gateway.py build/colwire

It starts a ClickHouse of its own, kills it under load and starts it again. It fails if a stream is wrong or starved,
if one passes for whole after the kill, or if the gateway misses a target.
"""

import argparse
import base64
import hashlib
import socket
import statistics
import sys
import threading
import time
import urllib.parse
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from clickhouse_server import HOST, Address, serve
from colwire_gateway import RunningGateway, run_gateway

STREAMS = 200
ROWS = 500_000
MAX_MEBIBYTES = 512
MAX_DELAY_MS = 5
LATENCY_RUNS = 300
SERVER_CONFIG = "<max_concurrent_queries>1000</max_concurrent_queries>"


def events(port: int, sql: str) -> Iterator[tuple[bytes, bytes]]:
    """The kind and body of each packet. HTTP/1.0 has no chunks, which Python would be the slowest part in reading."""
    parameters = urllib.parse.urlencode({"query": sql, "framing_output_format": "EventStream", "max_threads": 1})
    with socket.create_connection((HOST, port), 120) as connection, connection.makefile("rb", 1 << 18) as lines:
        connection.sendall(f"GET /?{parameters} HTTP/1.0\r\n\r\n".encode())
        while lines.readline().strip():
            pass
        for name, data, _ in zip(lines, lines, lines, strict=True):
            yield name.removeprefix(b"event: ")[:-1], data.removeprefix(b"data: ")[:-1]


@dataclass
class Stream:
    digest: bytes
    last_kind: bytes
    longest_gap: float


def read_stream(port: int, sql: str, all_open: threading.Barrier) -> Stream:
    """Stops after its first rows until every stream has some, so that all are open at once and all are held up."""
    digest, kind, longest_gap, last_data = hashlib.sha1(), b"", 0.0, None
    for kind, body in events(port, sql):
        if kind == b"data":
            digest.update(base64.b64decode(body))
            if last_data is None:
                all_open.wait(120)
            else:
                longest_gap = max(longest_gap, time.monotonic() - last_data)
            last_data = time.monotonic()
        elif kind == b"exception" and last_data is None:
            print(f"a stream did not start: {body.decode()}")
            all_open.abort()
    return Stream(digest.digest(), kind, longest_gap)


def run_streams(port: int, sql: Callable[[int], str], when_open: Callable[[], None] = lambda: None) -> list[Stream]:
    all_open = threading.Barrier(STREAMS, when_open)
    with ThreadPoolExecutor(STREAMS) as pool:
        return list(pool.map(lambda n: read_stream(port, sql(n), all_open), range(STREAMS)))


def load(gateway: RunningGateway, title: str) -> bool:
    """Each stream has rows of its own, so that one which got another's would show."""
    start = time.monotonic()
    streams = run_streams(gateway.port, lambda n: f"SELECT {n}, number FROM numbers({ROWS})")
    seconds = time.monotonic() - start
    rows = b"".join(b"#\t%d\n" % number for number in range(ROWS))
    wrong = sum(
        stream.last_kind != b"progress" or stream.digest != hashlib.sha1(rows.replace(b"#", b"%d" % n)).digest()
        for n, stream in enumerate(streams)
    )
    gap = max(stream.longest_gap for stream in streams)
    print(f"{title}: {STREAMS} streams of {ROWS} rows in {seconds:.1f} s, {wrong} wrong; longest wait {gap:.1f} s")
    return wrong == 0 and gap < seconds / 2


def kill_under_load(gateway: RunningGateway, kill: Callable[[], None]) -> bool:
    streams = run_streams(gateway.port, lambda _: "SELECT number FROM system.numbers", kill)
    told = sum(stream.last_kind == b"exception" for stream in streams)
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
                packets = events(gateway.port, f"SELECT unhex('{marker.hex()}') AS x")
                arrivals = [time.perf_counter() for kind, _ in packets if kind == b"data"]
                delays.append((arrivals[0] - passed[0]) * 1000)
    median, p99 = statistics.median(delays), statistics.quantiles(delays, n=100)[98]
    print(f"first packet after the upstream's: median {median:.2f} ms, 99th percentile {p99:.2f} ms")
    return median < MAX_DELAY_MS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("colwire", type=Path)
    colwire = parser.parse_args().colwire.resolve()

    with serve("26.7", config=SERVER_CONFIG) as server:
        port = server.address.tcp_port
        results = [first_packet_delay(colwire, server.address)]
        # The first stream stalls until the last is open, which on a busy machine takes longer than the default allows.
        with run_gateway(colwire, f"clickhouse://{HOST}:{port}", "--idle-timeout", "120") as gateway:
            results += [load(gateway, "load"), kill_under_load(gateway, server.process.kill)]
            with serve("26.7", config=SERVER_CONFIG, tcp_port=port):
                results.append(load(gateway, "upstream restarted"))
            print(f"the gateway's peak memory: {gateway.peak_mebibytes():.0f} MiB")
            results.append(gateway.peak_mebibytes() < MAX_MEBIBYTES)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
