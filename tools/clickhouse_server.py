#!/usr/bin/env python3
"""Run a real ClickHouse on loopback, speaking HTTP and the native TCP protocol.

    tools/clickhouse_server.py --http 8123 --tcp 9000     # until interrupted
    tools/clickhouse_server.py --version 26.9 -- COMMAND  # while COMMAND runs

It prints its address as HOST:HTTP_PORT:TCP_PORT, and COMMAND finds that in COLWIRE_SERVER. User "default" has no
password, and "reader", who has readonly=1, has "open sesame".

Engines are installed on first use under ~/.cache/colwire:

    18.16             a whole server, from apt's package, which is unpacked and never installed as a service
    24.5, 24.8, 25.8  whole servers, from chDB's wheels of those years, which still export the server's main
    26.7, 26.9        chDB's embedded build. It sends clients no log, and has no TLS and no CREATE USER. 26.7 can
                      crash after a failed or changed TCP login, or a request that is cut short.

The whole servers of 2024 and 2025 let "default" manage users, and take custom settings that start with app_ or SQL_.
With --tls=server they also listen on COLWIRE_TLS_SERVER, as "localhost". The folder COLWIRE_CERTIFICATES holds
server.pem to trust, and client.pem and client.key, which --tls=mutual demands and which log in the user "certified".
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
from typing import Literal

WHOLE = {"24.5": "chdb==2.0.4", "24.8": "chdb==3.2.0", "25.8": "chdb==3.7.2"}
EMBEDDED = {"26.7": "chdb-core==26.7.3", "26.9": "chdb-core==26.9.0"}
VERSIONS = ["18.16", *WHOLE, *EMBEDDED]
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
  <logger><console>1</console><level>{level}</level></logger>
  <mark_cache_size>16777216</mark_cache_size>
  <timezone>UTC</timezone>
"""

WHOLE_CONFIG = """<mlock_executable>false</mlock_executable>
  <send_crash_reports><enabled>false</enabled></send_crash_reports>
  <background_schedule_pool_size>8</background_schedule_pool_size>
  <custom_settings_prefixes>app_,SQL_</custom_settings_prefixes>
  <access_control_path>./access/</access_control_path>
"""

TLS_CONFIG = """<https_port>{address.http_port}</https_port>
  <tcp_port_secure>{address.tcp_port}</tcp_port_secure>
  <openSSL><server>
    <certificateFile>server.pem</certificateFile><privateKeyFile>server.key</privateKeyFile>
    <caConfig>client.pem</caConfig><loadDefaultCAFile>false</loadDefaultCAFile>
    <verificationMode>{verification}</verificationMode>
  </server></openSSL>
"""

USERS = """<{root}>
  <profiles><default/><reader><readonly>1</readonly></reader></profiles>
  <quotas><default/></quotas>
  <users>
    <default><password/><profile>default</profile><access_management>1</access_management>{access}</default>
    <reader><password>open sesame</password><profile>reader</profile>{access}</reader>
    {extra}
  </users>
</{root}>
"""
ACCESS = "<networks><ip>127.0.0.1</ip></networks><quota>default</quota>"
CERTIFIED_USER = (
    f"<certified><ssl_certificates><common_name>certified</common_name></ssl_certificates>{ACCESS}</certified>"
)

# An engine takes over its process's signals, so it gets a process of its own. That ends when its standard input does:
# no server outlives the program that started it.
END_WITH_INPUT = """
import os, sys, threading
threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
"""

# The symbol is mainEntryClickHouseServer(int, char**).
WHOLE_MAIN = f"""
import ctypes, glob, sysconfig
library = ctypes.CDLL(*glob.glob(sysconfig.get_path("platlib") + "/chdb/_chdb*.so"))
argv = (ctypes.c_char_p * 3)(b"clickhouse-server", b"--config-file={CONFIG_FILE}", None)
os._exit(library._Z25mainEntryClickHouseServeriPPc(2, argv))
"""

# This is clickhouse-local, which opens its ports on SYSTEM START LISTEN. Only the command-line entry point,
# _chdb.query, allows that.
EMBEDDED_MAIN = """
from chdb import _chdb
sql = '''SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
         SELECT sleep(86400) SETTINGS function_sleep_max_microseconds_per_block = 0'''
print(_chdb.query(sql, "TabSeparated", path=os.path.abspath("data")).error_message(), flush=True)
os._exit(1)
"""

Tls = Literal["none", "server", "mutual"]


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


def launch(command: list[str], folder: Path) -> "subprocess.Popen[bytes]":
    env = os.environ | {"TZ": "UTC", "CLICKHOUSE_WATCHDOG_ENABLE": "0"}
    with (folder / "server.log").open("ab") as log:
        return subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.PIPE, stdout=log, stderr=log)


@dataclass
class RunningServer:
    address: Address
    process: "subprocess.Popen[bytes]"
    folder: Path  # Holds server.log, and the certificates.
    tls_address: Address | None
    command: list[str]

    def wait_for_ports(self) -> None:
        ports = [port for at in (self.address, self.tls_address) if at for port in (at.http_port, at.tcp_port)]
        deadline = time.monotonic() + START_SECONDS
        while not all(is_listening(HOST, port) for port in ports):
            if self.process.poll() is not None or time.monotonic() > deadline:
                said = (self.folder / "server.log").read_text(errors="replace")
                raise RuntimeError(f"ClickHouse did not start: {said}")
            time.sleep(0.05)

    def kill(self) -> None:
        with self.process:
            self.process.kill()

    def start_again(self) -> None:
        """After `kill`, with the data and the ports that it had."""
        self.process = launch(self.command, self.folder)
        self.wait_for_ports()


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


def chdb_command(name: str, package: str, main: str) -> list[str]:
    def install(venv: Path) -> None:
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        # Its dependencies serve data frames, which a server has no use for.
        pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", package]
        subprocess.run([venv / "bin" / "python", *pip], check=True, stdout=sys.stderr)

    return [str(cached(name, install) / "bin" / "python"), "-c", END_WITH_INPUT + main]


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


def make_certificate(folder: Path, name: str, subject: str) -> None:
    """Writes the self-signed NAME.pem, and NAME.key."""
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "7", "-subj", f"/CN={subject}"]
    files = ["-addext", f"subjectAltName=DNS:{subject}", "-out", f"{name}.pem", "-keyout", f"{name}.key"]
    subprocess.run(request + files, cwd=folder, check=True, capture_output=True)


def engine(version: str) -> tuple[list[str], str]:
    """The command that runs a version, and the configuration that it needs."""
    if version in EMBEDDED:
        return chdb_command(EMBEDDED[version].replace("==", "-"), EMBEDDED[version], EMBEDDED_MAIN), ""
    if version in WHOLE:
        command = chdb_command(f"clickhouse-server-{version}", WHOLE[version], WHOLE_MAIN)
        return command, SERVER_CONFIG.format(level="warning") + WHOLE_CONFIG
    if version == "18.16":
        return packaged_command(), SERVER_CONFIG.format(level="debug")  # It sends a client no more than it logs.
    raise RuntimeError(f"expected one of the versions {', '.join(VERSIONS)}, found {version!r}")


@contextlib.contextmanager
def serve(
    version: str = "26.9", *, config: str = "", http_port: int = 0, tcp_port: int = 0, tls: Tls = "none"
) -> Iterator[RunningServer]:
    """Runs a server with no data, and raises if it cannot start.

    `config` is more XML for inside <clickhouse>. Port 0 means any free one.
    """
    if tls != "none" and version not in WHOLE:
        raise RuntimeError(f"ClickHouse {version} has no TLS here: use one of {', '.join(WHOLE)}")
    command, own_config = engine(version)
    root = "yandex" if version == "18.16" else "clickhouse"
    for port in filter(None, (http_port, tcp_port)):
        socket.create_server((HOST, port)).close()  # Or another program's answer would pass for ours.
    spare_http, spare_tcp, *tls_ports = free_ports(4)
    address = Address(HOST, http_port or spare_http, tcp_port or spare_tcp)
    tls_address = None if tls == "none" else Address("localhost", *tls_ports)

    with tempfile.TemporaryDirectory(prefix="clickhouse-") as name:
        folder = Path(name)
        if tls_address:
            make_certificate(folder, "server", tls_address.host)
            make_certificate(folder, "client", "certified")
            own_config += TLS_CONFIG.format(address=tls_address, verification="strict" if tls == "mutual" else "none")
        users = USERS.format(root=root, access=ACCESS, extra=CERTIFIED_USER if tls == "mutual" else "")
        (folder / "users.xml").write_text(users)
        (folder / CONFIG_FILE).write_text(CONFIG.format(root=root, address=address, extra=own_config + config))
        server = RunningServer(address, launch(command, folder), folder, tls_address, command)
        try:
            server.wait_for_ports()
            yield server
        finally:
            server.kill()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--version", choices=VERSIONS, default="26.9")
    parser.add_argument("--http", type=int, default=0, metavar="PORT", help="default: a free one")
    parser.add_argument("--tcp", type=int, default=0, metavar="PORT", help="default: a free one")
    parser.add_argument("--config", default="", metavar="XML", help="more elements for inside <clickhouse>")
    parser.add_argument("--tls", choices=["none", "server", "mutual"], default="none")
    parser.add_argument("command", nargs="*", metavar="COMMAND")
    args = parser.parse_args()

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with serve(args.version, config=args.config, http_port=args.http, tcp_port=args.tcp, tls=args.tls) as server:
            found = {"COLWIRE_SERVER": str(server.address)}
            if server.tls_address:
                found |= {"COLWIRE_TLS_SERVER": str(server.tls_address), "COLWIRE_CERTIFICATES": str(server.folder)}
            if args.command:
                return subprocess.call(args.command, env=os.environ | found)
            print(*found.values(), flush=True)
            return server.process.wait()
    except KeyboardInterrupt:
        return 130
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        print(error, file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
