#!/usr/bin/env python3
"""Run a real ClickHouse on loopback, speaking HTTP and the native TCP protocol.

    tools/clickhouse_server.py --http 8123 --tcp 9000     # until interrupted
    tools/clickhouse_server.py --version 26.9 -- COMMAND  # while COMMAND runs

It prints its address as HOST:HTTP_PORT:TCP_PORT, and COMMAND finds that in COLWIRE_SERVER. User "default" has no
password, and "reader", who has readonly=1, has "open sesame".

Engines are installed on first use under ~/.cache/colwire. 26.7 and 26.9 are chDB, ClickHouse's embedded build.
chDB sends clients no log, and its 26.7 can crash after a failed or changed TCP login, or a request that is cut short.
18.16 is the program in apt's clickhouse-server package, which is unpacked and never installed as a service.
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
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

CHDB = {"26.7": "chdb-core==26.7.3", "26.9": "chdb-core==26.9.0"}
VERSIONS = [*CHDB, "18.16"]
HOST = "127.0.0.1"
START_SECONDS = 120
CONFIG_FILE = "clickhouse-local.xml"  # The name that chDB looks for.

CONFIG = """<{root}>
  <listen_host>{address.host}</listen_host>
  <http_port>{address.http_port}</http_port>
  <tcp_port>{address.tcp_port}</tcp_port>
  <users_config>users.xml</users_config>
  {extra}
</{root}>
"""

# A whole server, unlike clickhouse-local, assumes none of this.
SERVER_CONFIG = """<path>./data/</path>
  <logger><console>1</console><level>debug</level></logger> <!-- A client gets no more than this. -->
  <mark_cache_size>16777216</mark_cache_size>
  <timezone>UTC</timezone>
"""

USERS = """<{root}>
  <profiles><default/><reader><readonly>1</readonly></reader></profiles>
  <quotas><default/></quotas>
  <users>
    <default><password/><profile>default</profile>{access}</default>
    <reader><password>open sesame</password><profile>reader</profile>{access}</reader>
  </users>
</{root}>
"""
ACCESS = "<networks><ip>127.0.0.1</ip></networks><quota>default</quota>"

# chDB contains clickhouse-local, which opens its ports on SYSTEM START LISTEN. Only the command-line entry point,
# _chdb.query, allows that. The engine takes over its process's signals, so it gets a process of its own, and that
# ends when its standard input does: no server outlives the program that started it.
ENGINE_MAIN = """
import os, sys, threading
from chdb import _chdb
threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
sql = '''SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
         SELECT sleep(86400) SETTINGS function_sleep_max_microseconds_per_block = 0'''
print(_chdb.query(sql, "TabSeparated", path=os.path.abspath("data")).error_message(), flush=True)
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


def cached(name: str, install: Callable[[Path], None]) -> Path:
    """A folder that `install` fills once, however many programs ask at the same time."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "colwire"
    folder = cache / name
    folder.mkdir(parents=True, exist_ok=True)
    with (cache / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            print(f"Installing {name} into {folder}", file=sys.stderr)
            install(folder)
            (folder / "complete").touch()
    return folder


def chdb_command(package: str) -> list[str]:
    def install(venv: Path) -> None:
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        # Its dependencies serve data frames, which a server has no use for.
        pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", package]
        subprocess.run([venv / "bin" / "python", *pip], check=True, stdout=sys.stderr)

    return [str(cached(package.replace("==", "-"), install) / "bin" / "python"), "-c", ENGINE_MAIN]


def packaged_command() -> list[str]:
    def run(*command: str | Path, cwd: Path | None = None) -> None:
        try:
            subprocess.run(command, cwd=cwd, check=True, stdout=sys.stderr)
        except (OSError, subprocess.CalledProcessError) as error:
            raise RuntimeError(
                f"ClickHouse 18.16 needs apt's clickhouse-server and clickhouse-common, as in Debian 12: {error}"
            ) from error

    def install(folder: Path) -> None:
        run("apt-get", "download", "-qq", "clickhouse-server=18.16*", cwd=folder)
        run("dpkg-deb", "--extract", *folder.glob("*.deb"), folder)

    run(Path(__file__).with_name("install-packages"), "clickhouse-18.16")  # Its libraries, which have no service.
    program = cached("clickhouse-server-18.16", install) / "usr" / "sbin" / "clickhouse-server"
    return ["setpriv", "--pdeathsig", "KILL", str(program), f"--config-file={CONFIG_FILE}"]


def is_listening(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


@contextlib.contextmanager
def serve(version: str = "26.7", *, config: str = "", http_port: int = 0, tcp_port: int = 0) -> Iterator[RunningServer]:
    """Runs a server with no data, and raises if it cannot start.

    `config` is more XML for inside <clickhouse>. Port 0 means any free one.
    """
    if version in CHDB:
        root, command = "clickhouse", chdb_command(CHDB[version])
    else:
        root, command, config = "yandex", packaged_command(), SERVER_CONFIG + config
    for port in filter(None, (http_port, tcp_port)):
        socket.create_server((HOST, port)).close()  # Or another program's answer would pass for ours.
    spare_http, spare_tcp = free_ports(2)
    address = Address(HOST, http_port or spare_http, tcp_port or spare_tcp)

    with tempfile.TemporaryDirectory(prefix="clickhouse-") as folder, tempfile.TemporaryFile() as log:
        Path(folder, CONFIG_FILE).write_text(CONFIG.format(root=root, address=address, extra=config))
        Path(folder, "users.xml").write_text(USERS.format(root=root, access=ACCESS))
        environment = os.environ | {"TZ": "UTC"}
        process = subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=log, stderr=log)
        with process:
            try:
                deadline = time.monotonic() + START_SECONDS
                while not (is_listening(HOST, address.http_port) and is_listening(HOST, address.tcp_port)):
                    if process.poll() is not None or time.monotonic() > deadline:
                        log.seek(0)
                        raise RuntimeError(f"ClickHouse {version} did not start: {log.read().decode(errors='replace')}")
                    time.sleep(0.05)
                yield RunningServer(address, process)
            finally:
                process.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--version", choices=VERSIONS, default="26.7")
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
