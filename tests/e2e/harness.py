"""The two sides of every comparison: a ClickHouse server and the colwire command."""

import contextlib
import http.client
import os
import subprocess
import time
import urllib.parse
import uuid
from pathlib import Path

import pytest

from clickhouse_server import VERSIONS

ROOT = Path(__file__).resolve().parents[2]
TSV = "TSVWithNamesAndTypes"
TIMEOUT_SECONDS = 120
NEWEST_REVISION = {"26.7": 54488, "26.9": 54492}

# Sent with every query, where the server has them: rows come in one order, and every type is allowed.
SETTINGS = {
    "max_threads": 1,
    "session_timezone": "UTC",
    "allow_suspicious_low_cardinality_types": 1,
    "allow_suspicious_variant_types": 1,
    "allow_suspicious_fixed_string_types": 1,
    "enable_nullable_tuple_type": 1,
    "flatten_nested": 0,
}
EXPERIMENTAL_TYPES = {
    "24.5": ["variant", "dynamic"],
    "24.8": ["variant", "dynamic", "json"],
    "25.8": ["time_time64"],
}


def release(version):
    return tuple(map(int, version.split(".")))


def on(*versions):
    """Gives a test only these as `any_server`."""
    return pytest.mark.parametrize("any_server", versions, indirect=True)


def since(first, reason):
    """Gives a test every `any_server`, and skips those before `first` with the reason."""
    skip = pytest.mark.skip(reason=f"before {first}, {reason}")
    return on(*(pytest.param(each, marks=[skip] * (release(each) < release(first))) for each in VERSIONS))


class ServerError(Exception):
    pass


def sql_string(data):
    """A literal for any text or bytes."""
    return f"x'{(data.encode() if isinstance(data, str) else data).hex()}'"


class Server:
    def __init__(self, address):
        self.host, self.http_port, self.tcp_port = address.host, address.http_port, address.tcp_port
        self.http_url = f"http://{self.host}:{self.http_port}"
        self.tcp_url = f"clickhouse://{self.host}:{self.tcp_port}"
        self.settings = {}
        self.version = ".".join(self.query("SELECT version()", "TSV").decode().split(".")[:2])
        known = self.query("SELECT name FROM system.settings", "TSV").decode().split()
        self.settings = {name: value for name, value in SETTINGS.items() if name in known}
        self.settings |= {f"allow_experimental_{name}_type": 1 for name in EXPERIMENTAL_TYPES.get(self.version, [])}

    def is_before(self, version):
        return release(self.version) < release(version)

    def options(self, **settings):
        """The command's flags for the settings that `post` sends."""
        return [f"--setting={name}={value}" for name, value in (self.settings | settings).items()]

    def post(self, body, **parameters):
        """The body of the answer to one HTTP request. Any status but 200 is a `ServerError`."""
        connection = http.client.HTTPConnection(self.host, self.http_port, timeout=TIMEOUT_SECONDS)
        with contextlib.closing(connection):
            connection.request("POST", f"/?{urllib.parse.urlencode(self.settings | parameters)}", body)
            reply = connection.getresponse()
            answer = reply.read()
        if reply.status != 200:
            raise ServerError(answer[-2000:].decode(errors="replace"))
        return answer

    def query(self, sql, format=TSV, **settings):
        """`settings` may also hold HTTP parameters, such as `compress` and `client_protocol_version`."""
        return self.post(sql.encode(), default_format=format, **settings)

    def read(self, data, input_format="Native", structure="", format=TSV, **settings):
        """What the server makes of `data`, printed in `format`. It needs no file that both sides can see."""
        arguments = [input_format, *([sql_string(structure)] if structure else []), sql_string(data)]
        sql = f"SELECT * FROM format({', '.join(arguments)})"
        return self.query(sql, format, max_query_size=len(sql) + 1024, **settings)


class Colwire:
    def __init__(self, path):
        self.path = path

    def run(self, *args, stdin=b"", env=None, cwd=None):
        """The finished process, whatever its exit status."""
        return subprocess.run(
            [self.path, *map(str, args)],
            input=stdin,
            env=os.environ | {"TZ": "UTC"} | (env or {}),
            cwd=cwd,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )

    def __call__(self, *args, **options):
        """The standard output of a run that must succeed."""
        return self._expect(0, args, options).stdout

    def fails(self, *args, status=1, **options):
        """The message of a run that must end with `status`."""
        return self._expect(status, args, options).stderr.decode(errors="replace")

    def cat(self, data, *options, format=TSV):
        return self("cat", "-", "--format", format, *options, stdin=data)

    def convert(self, data, *options, format="Native"):
        return self("convert", "-", "-", "--format", format, *options, stdin=data)

    def _expect(self, status, args, options):
        done = self.run(*args, **options)
        if done.returncode != status:
            message = done.stderr.decode(errors="replace")
            raise AssertionError(f"colwire {args}: expected exit status {status}, got {done.returncode}: {message}")
        return done


@contextlib.contextmanager
def table(server, definition, **settings):
    name = f"colwire_{uuid.uuid4().hex}"
    server.query(f"CREATE TABLE {name} {definition}", **settings)
    try:
        yield name
    finally:
        server.query(f"DROP TABLE {name}")


def build_go(source, folder):
    """A program with the modules of tests/go. Without optimising, Arrow and the driver manager compile far sooner."""
    command = [ROOT / "tools" / "go", "build", "-gcflags=all=-N -l", "-ldflags=-s -w", "-o", folder / "program", source]
    environment = os.environ | {"CGO_CFLAGS": "-O0", "CGO_CXXFLAGS": "-O0"}
    subprocess.run(command, cwd=ROOT / "tests" / "go", env=environment, check=True)
    return folder / "program"


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(server, query_id):
    return server.query(f"SELECT 1 FROM system.processes WHERE query_id = '{query_id}'", "TSV") != b""


def assert_same(got, want):
    """Shows where long byte strings part, which pytest's own diff takes minutes to do."""
    __tracebackhide__ = True
    if got != want:
        at = len(os.path.commonprefix([got, want]))
        near = slice(max(0, at - 60), at + 60)
        raise AssertionError(f"first difference at byte {at}:\n got: {got[near]!r}\nwant: {want[near]!r}")
