"""Fixtures for tests that compare the colwire command with a real ClickHouse.

COLWIRE                the command; build/colwire by default
COLWIRE_SERVER         HOST:HTTP_PORT:TCP_PORT of a server to use in place of starting ClickHouse 26.7
COLWIRE_NEWEST_SERVER  the same, in place of 26.9
COLWIRE_OLDEST_SERVER  the same, in place of 18.16

A server of your own needs the user "default" with no password. One that cannot be started or reached fails the tests.
"""

import contextlib
import os
import signal
from pathlib import Path

import pytest

from clickhouse_server import Address, serve
from colwire_gateway import run_gateway
from harness import ROOT, Colwire, Server

# A background job ignores Ctrl-C and so would the programs that it starts, which some tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def provide_server(version, variable):
    with contextlib.ExitStack() as stack:
        own = os.environ.get(variable)
        server = Server(Address.parse(own) if own else stack.enter_context(serve(version)).address)
        if version == "18.16":
            server.settings = {"max_threads": 1}  # It knows none of the others.
        assert server.query("SELECT 1", "TSV") == b"1\n"
        yield server


@pytest.fixture(scope="session")
def server():
    """ClickHouse 26.7."""
    yield from provide_server("26.7", "COLWIRE_SERVER")


@pytest.fixture(scope="session")
def newest_server():
    """ClickHouse 26.9, which has the framing formats and String offsets."""
    yield from provide_server("26.9", "COLWIRE_NEWEST_SERVER")


@pytest.fixture(scope="session")
def oldest_server():
    """ClickHouse 18.16, as Debian packages it."""
    yield from provide_server("18.16", "COLWIRE_OLDEST_SERVER")


@pytest.fixture(scope="session")
def colwire():
    path = Path(os.environ.get("COLWIRE") or ROOT / "build" / "colwire").resolve()
    if not path.is_file():
        pytest.fail(f"{path} does not exist: run make, or set COLWIRE", pytrace=False)
    return Colwire(path)


@pytest.fixture(scope="session")
def gateway(colwire, server):
    """The port of `colwire serve` in front of 26.7, which has no framing of its own."""
    with run_gateway(colwire.path, server.tcp_url) as running:
        yield running.port
