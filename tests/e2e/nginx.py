"""A real reverse proxy on loopback. Its package is unpacked and never installed, which would start a service."""

import contextlib
import subprocess

from clickhouse_server import cached, free_ports, is_listening
from harness import wait_until
from proxies import HOST, make_certificate

CONFIG = """daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
  access_log off;
  client_body_temp_path body;
  proxy_temp_path proxy;
  fastcgi_temp_path fastcgi;
  scgi_temp_path scgi;
  uwsgi_temp_path uwsgi;
  server {{
    listen {host}:{port} ssl http2;
    ssl_certificate certificate.pem;
    ssl_certificate_key key.pem;
    location /clickhouse/ {{
      proxy_pass {upstream}/;
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
    }}
  }}
}}
"""


def install(folder):
    subprocess.run(["apt-get", "download", "-qq", "nginx"], cwd=folder, check=True)
    subprocess.run(["dpkg-deb", "--extract", *folder.glob("*.deb"), folder], check=True)


@contextlib.contextmanager
def run_nginx(folder, upstream):
    """Yields the URL under which it publishes `upstream` over TLS, with a self-signed certificate."""
    (port,) = free_ports(1)
    make_certificate(folder, f"IP:{HOST}")
    (folder / "nginx.conf").write_text(CONFIG.format(host=HOST, port=port, upstream=upstream))
    program = cached("nginx", install) / "usr" / "sbin" / "nginx"
    command = ["setpriv", "--pdeathsig", "KILL", program, "-e", "stderr", "-p", folder, "-c", "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(HOST, port))
            assert process.poll() is None
            yield f"https://{HOST}:{port}/clickhouse"
        finally:
            process.kill()
