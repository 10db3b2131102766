"""A web server and an S3 store on loopback."""

import contextlib
import functools
import http.server
import logging
import os
import re
import threading
from dataclasses import dataclass, field

# No client may look for credentials or a region anywhere else.
S3_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "key",
    "AWS_SECRET_ACCESS_KEY": "secret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


@dataclass
class Site:
    """`files` has each body by its path. `on_request` may change them."""

    url: str = ""
    files: dict = field(default_factory=dict)
    has_ranges: bool = True
    cut_bytes: int = 0
    bytes_sent: int = 0
    on_request: object = None


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def __init__(self, site, *arguments):
        self.site = site
        super().__init__(*arguments)

    def do_GET(self):
        site, path = self.site, self.path.partition("?")[0]
        if site.on_request:
            site.on_request()
        if path.startswith("/moved/"):
            return self.answer(302, b"", {"Location": path.removeprefix("/moved")})
        if path not in site.files:
            return self.answer(404, b"nothing here", {})
        body = site.files[path]
        headers = {"ETag": f'"{hash(body)}"'}
        if site.has_ranges and (wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))):
            first, last = map(int, wanted.groups())
            headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
            return self.answer(206, body[first : last + 1], headers)
        return self.answer(200, body, headers)

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) - self.site.cut_bytes])
        self.site.bytes_sent += len(body)
        self.close_connection |= self.site.cut_bytes != 0

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(server):
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    try:
        yield f"127.0.0.1:{server.server_address[1]}"
    finally:
        server.shutdown()
        thread.join()
        server.server_close()


@contextlib.contextmanager
def web_site():
    site = Site()
    with serving(http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, site))) as address:
        site.url = f"http://{address}"
        yield site


class Bucket:
    """The bucket `lake` of moto's S3. It refuses the parts of an upload from `refused_part` on."""

    def __init__(self):
        from moto.server import create_backend_app

        self.app = create_backend_app("s3")
        self.refused_part = None

    def __call__(self, request, respond):
        part = re.search(r"partNumber=(\d+)", request["QUERY_STRING"])
        if not (part and self.refused_part and int(part[1]) >= self.refused_part):
            return self.app(request, respond)
        request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or -1))
        respond("403 Forbidden", [("Content-Type", "application/xml")])
        return [b"<Error><Code>AccessDenied</Code><Message>no more parts</Message></Error>"]

    def connect(self, address):
        import boto3

        self.environment = S3_ENVIRONMENT | {"AWS_ENDPOINT_URL": f"http://{address}"}
        self.query = f"?endpoint_override={address}&scheme=http&region=us-east-1"
        self.client = boto3.client(
            "s3", "us-east-1", endpoint_url=f"http://{address}", aws_access_key_id="key", aws_secret_access_key="secret"
        )
        self.client.create_bucket(Bucket="lake")

    def url(self, key):
        return f"s3://lake/{key}{self.query}"

    def put(self, key, body):
        self.client.put_object(Bucket="lake", Key=key, Body=body)

    def get(self, key):
        return self.client.get_object(Bucket="lake", Key=key)["Body"].read()

    def keys(self, prefix):
        return [item["Key"] for item in self.client.list_objects_v2(Bucket="lake", Prefix=prefix).get("Contents", [])]


@contextlib.contextmanager
def s3_bucket():
    import pytest
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in S3_ENVIRONMENT.items():
            patch.setenv(name, value)
        bucket = Bucket()
        with serving(make_server("127.0.0.1", 0, bucket, threaded=True)) as address:
            bucket.connect(address)
            yield bucket
