#!/usr/bin/env python3
"""Run a real ClickHouse on loopback, speaking HTTP and the native TCP protocol.

    tools/clickhouse_server.py --http 8123 --tcp 9000     # until interrupted
    tools/clickhouse_server.py --version 26.9 -- COMMAND  # while COMMAND runs

It prints its address as HOST:HTTP_PORT:TCP_PORT, and COMMAND finds that in COLWIRE_SERVER. User "default" has no
password. The engine is chDB, ClickHouse's embedded build, installed on first use under ~/.cache/colwire.
"""

import argparse
import contextlib
import fcntl
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ENGINES = {"26.7": "chdb-core==26.7.3", "26.9": "chdb-core==26.9.0"}
HOST = "127.0.0.1"
START_SECONDS = 120

CONFIG = """<clickhouse>
  <listen_host>{address.host}</listen_host>
  <http_port>{address.http_port}</http_port>
  <tcp_port>{address.tcp_port}</tcp_port>
  {extra}
</clickhouse>
"""

# chDB contains clickhouse-local, which opens its ports on SYSTEM START LISTEN. Only the command-line entry point,
# _chdb.query, allows that. The engine takes over its process's signals, so it gets a process of its own, and that
# ends when its standard input does: no server outlives the program that started it.
ENGINE_MAIN = """
import os, sys, threading
from chdb import _chdb
threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
sql = '''SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
         SELECT sleep(86400) SETTINGS function_sleep_max_microseconds_per_block = 0'''
print(_chdb.query(sql, "CSV", path=os.path.abspath("data")).error_message(), flush=True)
os._exit(1)
"""


@dataclass(frozen=True)
class Address:
    host: str
    http_port: int
    tcp_port: int

    @staticmethod
    def parse(text: str) -> "Address":
        try:
            host, http_port, tcp_port = text.rsplit(":", 2)
            return Address(host, int(http_port), int(tcp_port))
        except ValueError:
            raise ValueError(f"expected HOST:HTTP_PORT:TCP_PORT, found {text!r}") from None

    def __str__(self) -> str:
        return f"{self.host}:{self.http_port}:{self.tcp_port}"


@dataclass(frozen=True)
class RunningServer:
    address: Address
    process: "subprocess.Popen[bytes]"


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in range(count)]


def engine_python(version: str) -> Path:
    """The interpreter of a virtual environment that holds this engine, made if it is missing."""
    package = ENGINES[version]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "colwire"
    cache.mkdir(parents=True, exist_ok=True)
    venv = cache / package.replace("==", "-")
    python, complete = venv / "bin" / "python", venv / "complete"
    with (cache / f"{venv.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (complete.exists() and python.exists()):
            print(f"Installing {package} (ClickHouse {version}) into {venv}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
            # Its dependencies serve data frames, which a server has no use for.
            pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", package]
            subprocess.run([python, *pip], check=True, stdout=sys.stderr)
            complete.touch()
    return python


def is_listening(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


@contextlib.contextmanager
def serve(version: str = "26.7", *, config: str = "", http_port: int = 0, tcp_port: int = 0) -> Iterator[RunningServer]:
    """Runs a server with no data, and raises if it cannot start.

    `config` is more XML for inside <clickhouse>. Port 0 means any free one.
    """
    python = engine_python(version)
    for port in filter(None, (http_port, tcp_port)):
        socket.create_server((HOST, port)).close()  # Or another program's answer would pass for ours.
    spare_http, spare_tcp = free_ports(2)
    address = Address(HOST, http_port or spare_http, tcp_port or spare_tcp)

    with tempfile.TemporaryDirectory(prefix="clickhouse-") as folder, tempfile.TemporaryFile() as log:
        Path(folder, "clickhouse-local.xml").write_text(CONFIG.format(address=address, extra=config))
        command = [str(python), "-c", ENGINE_MAIN]
        environment = os.environ | {"TZ": "UTC"}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=log, stderr=log)
        with process:
            try:
                deadline = time.monotonic() + START_SECONDS
                while not is_listening(HOST, address.http_port):
                    if process.poll() is not None or time.monotonic() > deadline:
                        log.seek(0)
                        raise RuntimeError(f"ClickHouse {version} did not start: {log.read().decode(errors='replace')}")
                    time.sleep(0.05)
                yield RunningServer(address, process)
            finally:
                process.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--version", choices=ENGINES, default="26.7")
    parser.add_argument("--http", type=int, default=0, metavar="PORT", help="default: a free one")
    parser.add_argument("--tcp", type=int, default=0, metavar="PORT", help="default: a free one")
    parser.add_argument("--config", default="", metavar="XML", help="more elements for inside <clickhouse>")
    parser.add_argument("command", nargs="*", metavar="COMMAND")
    args = parser.parse_args()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with serve(args.version, config=args.config, http_port=args.http, tcp_port=args.tcp) as server:
            if args.command:
                return subprocess.call(args.command, env=os.environ | {"COLWIRE_SERVER": str(server.address)})
            print(server.address, flush=True)
            return server.process.wait()
    except KeyboardInterrupt:
        return 130
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
