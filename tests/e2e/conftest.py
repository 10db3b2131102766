"""Fixtures for tests that compare the colwire command with a real ClickHouse.

`make test` runs what needs no server, 25.8 or 26.9. Every other test is marked `more_servers`, for `make test-servers`.
To run one version alone, pass `-k 24.8`.

COLWIRE         the command; build/colwire by default
COLWIRE_SERVER  HOST:HTTP_PORT:TCP_PORT of a server to use in place of the test server of the same version

A server of your own needs the user "default" with no password. One that cannot be started or reached fails the tests.
"""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from clickhouse_server import EMBEDDED, VERSIONS, Address, serve
from colwire_gateway import run_gateway
from harness import ROOT, Colwire, Server

# A background job ignores Ctrl-C and so would the programs that it starts, which some tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


EVERYDAY_VERSIONS = {"25.8", "26.9"}


def versions_of(item):
    """A test's servers are named by its parameters."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return {value for value in parameters if isinstance(value, str) and value in VERSIONS}


@pytest.hookimpl(tryfirst=True)  # Before -m chooses.
def pytest_collection_modifyitems(items):
    for item in items:
        if versions_of(item) - EVERYDAY_VERSIONS:
            item.add_marker("more_servers")


@pytest.fixture(scope="session")
def servers():
    """Gives the server of a version, which is started on first use."""
    started = {}
    if own := os.environ.get("COLWIRE_SERVER"):
        server = Server(Address.parse(own))
        started[server.version] = server
    with contextlib.ExitStack() as stack:

        def provide(version):
            if version not in started:
                started[version] = Server(stack.enter_context(serve(version)).address)
            return started[version]

        yield provide


@pytest.fixture(scope="session", params=EMBEDDED)
def server(request, servers):
    """26.7 and 26.9, which have every type and format that colwire has."""
    return servers(request.param)


@pytest.fixture(params=VERSIONS)
def any_server(request, servers):
    """Each version. `harness.on` and `harness.since` choose fewer."""
    return servers(request.param)


@pytest.fixture(scope="session")
def newest_server(servers):
    """26.9, which has the framing formats and String offsets."""
    return servers("26.9")


@pytest.fixture(scope="session")
def whole_server(servers):
    """25.8, which unlike the embedded builds has logs and access control."""
    return servers("25.8")


@pytest.fixture(scope="session")
def colwire():
    path = Path(os.environ.get("COLWIRE") or ROOT / "build" / "colwire").resolve()
    if not path.is_file():
        pytest.fail(f"{path} does not exist: run make, or set COLWIRE", pytrace=False)
    return Colwire(path)


@pytest.fixture(scope="session")
def prefix(colwire, tmp_path_factory):
    """Where the libraries, their headers and the driver's manifest are installed."""
    prefix = tmp_path_factory.mktemp("prefix")
    for component in ("development", "runtime", "c"):
        install = ["cmake", "--install", colwire.path.parent, "--prefix", prefix, "--component", component]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
    return prefix


@pytest.fixture(scope="session")
def gateway(colwire, server):
    """The port of `colwire serve` in front of `server`."""
    with run_gateway(colwire.path, server.tcp_url) as running:
        yield running.port


@pytest.fixture(scope="session")
def parsing_gateway(colwire, server):
    """The same for one that holds no INSERT, and so itself parses each that is longer than a query may be."""
    with run_gateway(colwire.path, server.tcp_url, "--max-held-insert-bytes", "0") as running:
        yield running.port


@pytest.fixture
def any_gateway(colwire, any_server):
    with run_gateway(colwire.path, any_server.tcp_url) as running:
        yield running.port


@pytest.fixture(scope="session")
def newest_gateway(colwire, newest_server):
    with run_gateway(colwire.path, newest_server.tcp_url) as running:
        yield running.port


@pytest.fixture(scope="session")
def whole_gateway(colwire, whole_server):
    with run_gateway(colwire.path, whole_server.tcp_url) as running:
        yield running.port
