"""What the module and the shared libraries hold and export, and where they find a system's data."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest
import tzdata

import colwire as cw
from clickhouse_server import serve
from harness import ROOT, TIMEOUT_SECONDS

DRIVER = {"AdbcColwireInit", "AdbcDriverInit"}
COMMAND = [sys.executable, "-m", "colwire"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(cw.__file__).parents[1])}


def exports(library):
    return set(subprocess.check_output(["nm", "-DCj", "--defined-only", library], text=True).splitlines())


def command(*arguments, stdin=b"", **variables):
    return subprocess.run([*COMMAND, *arguments], input=stdin, env=ENVIRONMENT | variables, capture_output=True)


def test_the_module_and_the_c_library_export_only_their_entry_points(colwire):
    assert exports(cw._core.__file__) == {"PyInit__core", *DRIVER}
    declared = set(re.findall(r"\b(colwire_\w+)\(", (ROOT / "include/colwire/colwire.h").read_text()))
    assert exports(colwire.path.with_name("libcolwire.so")) == declared | DRIVER


def test_the_cpp_library_exports_only_names_of_the_public_headers(colwire):
    headers = "".join(path.read_text() for path in (ROOT / "include").rglob("*.hpp"))
    public = set(re.findall(r"\w+", re.sub(r"//.*", "", headers))) - {"Impl"}

    def is_public(symbol):
        name = re.match(r"(?:(?:typeinfo name|typeinfo|vtable) for |std::\S+<.*> )?(colwire(?:::~?\w+)+)", symbol)
        return name and set(re.findall(r"\w+", name[1])) <= public

    symbols = exports(colwire.path.with_name("libcolwire_cpp.so"))
    assert "colwire::Reader::next()" in symbols
    assert sorted(symbol for symbol in symbols if not is_public(symbol)) == []


def test_every_part_has_the_version_of_the_header(colwire, tmp_path):
    source = """#include <colwire/version.h>
        #include <stdio.h>
        int main() { printf("%s %d", COLWIRE_VERSION, COLWIRE_VERSION_NUMBER); }"""
    subprocess.run(
        ["cc", "-I", ROOT / "include", "-o", tmp_path / "a", "-xc", "-"], input=source, text=True, check=True
    )
    major, minor, patch = map(int, cw.__version__.split("."))
    assert (
        subprocess.check_output([tmp_path / "a"], text=True)
        == f"{cw.__version__} {major * 10000 + minor * 100 + patch}"
    )
    assert colwire("--version") == command("--version").stdout == f"colwire {cw.__version__}\n".encode()


def test_the_modules_command_has_parquet_and_any_file_name(tmp_path):
    path = os.fsencode(tmp_path) + b"/\xff.parquet"
    assert command("convert", "-", path, "--input-format", "CSVWithNames", stdin=b"n\n7\n").returncode == 0
    with open(path, "rb") as file:
        assert pyarrow.parquet.read_table(file)["n"] == pa.chunked_array([[7]])
    assert command("cat", path).stdout == b"7\n"


@pytest.mark.parametrize("arguments", [["cat", "absent.native"], ["cat", "--colour"], ["cat", "--help"]])
def test_the_modules_command_ends_as_the_program_does(colwire, arguments):
    inside, alone = command(*arguments), subprocess.run([colwire.path, *arguments], capture_output=True)
    assert (inside.returncode, inside.stdout, inside.stderr) == (alone.returncode, alone.stdout, alone.stderr)


def test_ctrl_c_ends_the_modules_command():
    arguments = ["cat", "-", "--input-format", "Native"]
    with subprocess.Popen(
        [*COMMAND, *arguments], env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as cat:
        cat.stdin.write(b"\x01\x01\x01n\x05UInt8\x07")
        cat.stdin.flush()
        assert cat.stdout.readline() == b"7\n"
        cat.send_signal(signal.SIGINT)
        assert cat.wait(TIMEOUT_SECONDS) == -signal.SIGINT


@pytest.mark.parametrize(("options", "variables"), [(["--timezone", "Asia/Tokyo"], {}), ([], {"TZ": "Asia/Tokyo"})])
def test_a_zone_that_the_system_lacks_comes_from_tzdata(tmp_path, options, variables):
    assert (Path(tzdata.__file__).parent / "zoneinfo/Asia/Tokyo").is_file()
    block = b"\x01\x01\x01t\x08DateTime" + (1700017200).to_bytes(4, "little")
    done = command("cat", "-", *options, stdin=block, TZDIR=str(tmp_path), **variables)
    assert done.stdout == b"2023-11-15 12:00:00\n"


def test_without_the_systems_certificates_certifis_are_trusted(tmp_path):
    code = """import ssl, sys
ssl.get_default_verify_paths = lambda: ssl.DefaultVerifyPaths(*[None] * 6)
import colwire
for url in sys.argv[1:]: colwire.connect(url).ping()"""
    (tmp_path / "certifi").mkdir()
    (tmp_path / "certifi/__init__.py").touch()
    environment = {name: value for name, value in ENVIRONMENT.items() if not name.startswith("SSL_CERT_")}
    with serve("25.8", tls="server") as server:
        urls = [
            f"https://localhost:{server.tls_address.http_port}",
            f"clickhouses://localhost:{server.tls_address.tcp_port}",
        ]

        def ping(*urls):
            return subprocess.run(
                [sys.executable, "-c", code, *urls], cwd=tmp_path, env=environment, capture_output=True
            )

        shutil.copy(server.folder / "client.pem", tmp_path / "certifi/cacert.pem")
        assert all(b"certificate" in ping(url).stderr for url in urls)
        shutil.copy(server.folder / "server.pem", tmp_path / "certifi/cacert.pem")
        assert ping(*urls).stderr == b""
