"""Things to put between the command and a server, or in a server's place. All of them listen on loopback."""

import contextlib
import http.client
import math
import select
import socket
import ssl
import subprocess
import threading
import urllib.parse

HOST = "127.0.0.1"


@contextlib.contextmanager
def listen(handle):
    """Yields a port, and runs `handle(connection)` in a thread for each connection to it."""

    def serve(connection):
        with contextlib.suppress(OSError), connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            handle(connection)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)


@contextlib.contextmanager
def refusing_port():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as unused:
        unused.bind((HOST, 0))
        yield unused.getsockname()[1]


def make_certificate(folder, names):
    """A self-signed certificate for `names`, such as "DNS:localhost": its file, and a context that serves it."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=colwire"]
    options = ["-addext", f"subjectAltName={names}", "-out", certificate, "-keyout", key]
    subprocess.run([*command, *options], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return certificate, context


class Proxy:
    """Passes connections on to a server, and keeps what went `up` to it and came `down`.

    Once `up_limit` or `down_limit` bytes have passed, over all connections, it cuts each one that has more. With
    `stall` it goes silent instead.
    """

    def __init__(self, host, port, *, up_limit=math.inf, down_limit=math.inf, stall=False, tls=None):
        self.target, self.stall, self.tls = (host, port), stall, tls
        self.up, self.down = bytearray(), bytearray()
        self.up_limit, self.down_limit = up_limit, down_limit
        self.was_cut = False

    def __enter__(self):
        self._listening = listen(self._handle)
        self.port = self._listening.__enter__()
        return self

    def __exit__(self, *error):
        self._listening.__exit__(*error)

    def _handle(self, client):
        if self.tls:
            client = self.tls.wrap_socket(client, server_side=True)
        with client, socket.create_connection(self.target) as server:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            routes = {client: (server, self.up, self.up_limit), server: (client, self.down, self.down_limit)}
            while all(self._pass(source, *routes[source]) for source in select.select(routes, [], [])[0]):
                pass

    def _pass(self, source, target, passed, limit):
        data = source.recv(1 << 16)
        allowed = data[: min(len(data), max(0, limit - len(passed)))]
        passed += allowed
        self.was_cut |= allowed != data
        target.sendall(allowed)
        return data and (allowed == data or self.stall)


def http_reply(body, status="200 OK", *, complete=True, **headers):
    """A chunked response. Without `complete` it lacks the last chunk, as after a failure."""
    lines = [
        f"HTTP/1.1 {status}",
        "Transfer-Encoding: chunked",
        *(f"{k.replace('_', '-')}: {v}" for k, v in headers.items()),
    ]
    chunk = b"%x\r\n%b\r\n" % (len(body), body) if body else b""
    return "\r\n".join([*lines, "Connection: close", "", ""]).encode() + chunk + (b"0\r\n\r\n" if complete else b"")


def scripted_http(server, marker, reply):
    """Yields a port that answers a query containing `marker` with `reply`, and asks `server` about any other."""

    def handle(connection):
        with connection.makefile("rb") as request:
            arguments = urllib.parse.parse_qs(urllib.parse.urlsplit(request.readline().split()[1].decode()).query)
            sql = request.read(int(http.client.parse_headers(request)["Content-Length"])).decode()
        compress = int("compress" in arguments)
        connection.sendall(reply if marker in sql else http_reply(server.query(sql, "Native", compress=compress)))

    return listen(handle)
