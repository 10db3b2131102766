"""Installs the wheels of this folder and uses colwire, on a system that has only Python. tools/check-wheel runs it."""

import os
import re
import subprocess
import sys
from pathlib import Path

_, HTTPS_PORT, TCP_PORT = os.environ["SERVER"].split(":")
URLS = [f"https://localhost:{HTTPS_PORT}", f"clickhouses://localhost:{TCP_PORT}"]
NOON_IN_TOKYO = "SELECT toDateTime(1700017200, 'Asia/Tokyo')"


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def python(code):
    return run(sys.executable, "-c", code)


def the_system_is_bare():
    assert not Path("/usr/share/zoneinfo").exists() and not Path("/etc/ssl/certs/ca-certificates.crt").exists()
    assert not re.search(r"libcurl|libfmt|libhwy|libcctz|libre2", run("/sbin/ldconfig", "-p"))


def install():
    [pip] = Path().glob("pip-*.whl")
    options = ["--quiet", "--no-index", "--find-links=.", "--break-system-packages", "--root-user-action=ignore"]
    run(sys.executable, f"{pip}/pip", "install", *options, "colwire[dbapi,polars]")


def there_is_one_copy_of_the_code():
    folder = Path(python("import colwire; print(colwire.__path__[0], end='')"))
    assert [path.name.partition(".")[0] for path in folder.rglob("*.so*")] == ["_core"]
    assert Path("/usr/local/bin/colwire").read_text().startswith("#!")


def the_readme_runs():
    code = re.search(r"```python\n(.*?)```", Path("README.md").read_text(), re.DOTALL)[1]
    assert python(code) == "".join(re.findall(r"# prints: (.*\n)", code))


def the_command_has_parquet():
    run("colwire", "convert", "examples/sample.native", "sample.parquet")
    run("colwire", "diff", "examples/sample.native", "sample.parquet")


def tls_trusts_only_certifis_certificates():
    for url in URLS:
        refusal = subprocess.run(["colwire", "query", url, "SELECT 1"], capture_output=True, text=True)
        assert refusal.returncode == 1 and "self-signed certificate" in refusal.stderr, refusal
    with open(python("import certifi; print(certifi.where(), end='')"), "a") as trusted:
        trusted.write(Path("server.pem").read_text())
    for url in URLS:
        assert run("colwire", "query", url, "SELECT 1") == "1\n"


def each_front_end_has_tls_and_time_zones():
    for url in URLS:
        assert run("colwire", "query", url, NOON_IN_TOKYO) == "2023-11-15 12:00:00\n"
        rows = f"next(colwire.connect({url!r}).query({NOON_IN_TOKYO!r}).rows())"
        cursor = f"colwire.dbapi.connect({url!r}).cursor().execute({NOON_IN_TOKYO!r}).fetchone()"
        for row in (rows, cursor):
            assert python(f"import colwire; print({row}[0])") == "2023-11-15 12:00:00+09:00\n"


for step in (
    the_system_is_bare,
    install,
    there_is_one_copy_of_the_code,
    the_readme_runs,
    the_command_has_parquet,
    tls_trusts_only_certifis_certificates,
    each_front_end_has_tls_and_time_zones,
):
    step()
    print("ok:", step.__name__.replace("_", " "), flush=True)
