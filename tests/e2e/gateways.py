"""An HTTP client that hides nothing, for the gateway and for the server that it stands in for."""

import base64
import contextlib
import http.client
import json
import socket
import urllib.parse
import uuid
from dataclasses import dataclass

from harness import TIMEOUT_SECONDS
from proxies import HOST

EVENTS, BASE64, STRING = FRAMINGS = ["EventStream", "JSONEachPacketBase64", "JSONEachPacketString"]
PAYLOADS = ("data", "totals", "extremes")
SILENT = "SELECT sum(sleep(0.05)) FROM system.numbers SETTINGS max_block_size = 1"


def parse_packets(body, content_type):
    """Pairs of a kind and its payload's bytes, or its JSON."""
    if content_type.startswith("text/event-stream"):
        assert body.endswith(b"\n\n")
        events = [event.removeprefix("event: ").split("\ndata: ") for event in body.decode().split("\n\n")[:-1]]
        packets = [(kind, text if kind in PAYLOADS else json.loads(text)) for kind, text in events]
        packets = [(kind, value[kind] if kind == "exception" else value) for kind, value in packets]
    else:
        packets = [tuple(json.loads(line).values()) for line in body.splitlines()]
    decode = base64.b64decode if content_type.endswith("payload=base64") else str.encode
    return [(kind, decode(value) if kind in PAYLOADS else value) for kind, value in packets]


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes
    complete: bool

    @property
    def code(self):
        """Of the exception that the response starts with, or 0."""
        return int(self.headers.get("X-ClickHouse-Exception-Code", 0))

    @property
    def packets(self):
        return parse_packets(self.body, self.headers["Content-Type"])

    @property
    def kinds(self):
        return [kind for kind, _ in self.packets]

    def of(self, *kinds):
        return [value for kind, value in self.packets if kind in kinds]

    @property
    def payload(self):
        return b"".join(self.of(*PAYLOADS))


@contextlib.contextmanager
def sent(port, body=None, *, path="/", method=None, headers=None, framing=None, **parameters):
    """Yields the connection of a request that has gone out: a POST if it has a body, or else a GET."""
    parameters |= {"framing_output_format": framing} if framing else {}
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=TIMEOUT_SECONDS)) as connection:
        target = f"{path}?{urllib.parse.urlencode(parameters, doseq=True)}"
        body = body.encode() if isinstance(body, str) else body
        connection.request(method or ("GET" if body is None else "POST"), target, body, headers or {})
        yield connection


def read_reply(response):
    try:
        return Reply(response.status, response.headers, response.read(), True)
    except http.client.IncompleteRead as cut:
        return Reply(response.status, response.headers, cut.partial, False)


def ask(port, body=None, **request):
    with sent(port, body, **request) as connection:
        return read_reply(connection.getresponse())


def exchange(port, data):
    """All that comes back for some raw bytes, until the other side closes."""
    with socket.create_connection((HOST, port), TIMEOUT_SECONDS) as connection:
        connection.sendall(data)
        return connection.makefile("rb").read()


def metric(port, name):
    lines = ask(port, path="/metrics").body.decode().splitlines()
    return float(dict(line.split() for line in lines if not line.startswith("#"))[f"colwire_{name}"])


@contextlib.contextmanager
def new_user(server, settings=""):
    """The name of a user with no password and no grants. `server` must be a whole one."""
    name = f"colwire_{uuid.uuid4().hex}"
    server.query(f"CREATE USER {name}" + (f" SETTINGS {settings}" if settings else ""))
    try:
        yield name
    finally:
        server.query(f"DROP USER {name}")
