"""colwire as another project gets it: installed, in Debian packages, and fetched from git.

COLWIRE_BUILD names the built tree to install, static or shared; build/ by default.
"""

import json
import os
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from clickhouse_server import serve

ROOT = Path(__file__).resolve().parents[2]
PROJECT = Path(__file__).resolve().with_name("project")
BUILD = Path(os.environ.get("COLWIRE_BUILD") or ROOT / "build").resolve()

# With these, CMake fails as soon as anything requires more than the core's dependencies.
ONLY_CORE = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "CLI11", "CURL", "GTest", "OpenSSL")]


def run(*command, env=None, succeeds=True):
    done = subprocess.run(command, env=os.environ | (env or {}), text=True, capture_output=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout if succeeds else " ".join(done.stderr.split())


def configure(folder, use, *options, **keywords):
    return run("cmake", "-G", "Ninja", "-S", PROJECT, "-B", folder, f"-DUSE={use}", *options, **keywords)


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def is_shared(prefix):
    return any(prefix.rglob("libcolwire_core.so"))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def two_rows(tmp_path):
    path = tmp_path / "two.native"
    path.write_bytes(b"\x01\x02" + b"\x01n" + b"\x05UInt8" + b"\x07\x08")
    return path


@pytest.fixture(scope="module")
def urls():
    with serve() as server:
        address = server.address
        yield [f"clickhouse://{address.host}:{address.tcp_port}", f"http://{address.host}:{address.http_port}"]


def test_the_command_comes_with_its_manual(prefix, two_rows):
    command = prefix / "bin" / "colwire"
    assert run(command, "cat", two_rows) == "7\n8\n"
    for kind, path in {
        "man": "man/man1/colwire.1",
        "bash": "bash-completion/completions/colwire",
        "zsh": "zsh/site-functions/_colwire",
        "fish": "fish/vendor_completions.d/colwire.fish",
    }.items():
        assert (prefix / "share" / path).read_text() == run(command, "--generate", kind)


def test_an_installed_tree_has_its_own_arrow(prefix, tmp_path, two_rows):
    log = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(tmp_path / "log")}
    run(prefix / "bin" / "colwire", "convert", two_rows, tmp_path / "two.parquet", env=log)
    [loaded] = re.findall(r"calling init: (.*/libarrow\.so.*)", next(tmp_path.glob("log.*")).read_text())
    assert Path(loaded).resolve().is_relative_to(prefix)
    assert "LICENSE.txt" in files_under(prefix / "share/doc/colwire-parquet/apache-arrow")


def test_without_its_component_parquet_says_how_to_get_it(tmp_path, two_rows):
    for component in ("command", "runtime"):
        run("cmake", "--install", BUILD, "--prefix", tmp_path, "--component", component)
    message = run(tmp_path / "bin" / "colwire", "convert", two_rows, tmp_path / "two.parquet", succeeds=False)
    assert "install the package colwire-parquet" in message and not (tmp_path / "two.parquet").exists()


def test_the_headers_are_the_public_ones(prefix):
    assert files_under(prefix / "include") == files_under(ROOT / "include")


def test_find_package_gives_every_component(prefix, tmp_path, two_rows, urls):
    configure(
        tmp_path,
        "core;formats;client;parquet",
        f"-DCMAKE_PREFIX_PATH={prefix}",
        "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON",
    )
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "core", two_rows) == "2 rows\n"
    assert "absent.native" in run("sh", "-c", f"{tmp_path}/core absent.native >&2", succeeds=False)
    assert run(tmp_path / "formats", two_rows) == '{"n":7}\n{"n":8}\n'
    run(prefix / "bin" / "colwire", "convert", two_rows, tmp_path / "two.parquet")
    assert run(tmp_path / "formats", tmp_path / "two.parquet") == '{"n":7}\n{"n":8}\n'
    assert [run(tmp_path / "client", url) for url in urls] == ["42\n", "42\n"]


@pytest.mark.parametrize("use", ["core", ""])
def test_find_package_needs_only_the_dependencies_of_the_core(prefix, tmp_path, use):
    configure(tmp_path, use, f"-DCMAKE_PREFIX_PATH={prefix}", *ONLY_CORE)


def test_find_package_says_what_is_missing(prefix, tmp_path):
    path = f"-DCMAKE_PREFIX_PATH={prefix}"
    assert "no component gateway: this installation has only" in configure(tmp_path, "gateway", path, succeeds=False)
    if is_shared(prefix):
        configure(tmp_path, "client", path, *ONLY_CORE)
    else:
        assert "needs OpenSSL::SSL" in configure(tmp_path, "client", path, *ONLY_CORE, succeeds=False)


def test_pkg_config_gives_flags_that_link(prefix, tmp_path, two_rows, urls):
    [folder] = prefix.rglob("pkgconfig")
    environment = {"PKG_CONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(folder.parent)}

    def build(module, program):
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", module, env=environment))
        run("c++", "-std=c++20", PROJECT / f"{program}.cpp", "-o", tmp_path / program, *flags)
        return tmp_path / program

    assert run(build("colwire-core", "core"), two_rows, env=environment) == "2 rows\n"
    assert run(build("colwire", "client"), urls[0], env=environment) == "42\n"
    assert not re.search("curl|ssl|utf8proc", run("pkg-config", "--libs", "colwire-core", env=environment))


def test_the_c_library_finds_parquet_beside_it(prefix, tmp_path, two_rows):
    [folder] = prefix.rglob("pkgconfig")
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "colwire-c", env={"PKG_CONFIG_PATH": str(folder)}))
    run("cc", "-std=c99", PROJECT / "convert.c", "-o", tmp_path / "convert", *flags, f"-Wl,-rpath,{folder.parent}")
    run(tmp_path / "convert", two_rows, tmp_path / "two.parquet")
    run(tmp_path / "convert", tmp_path / "two.parquet", tmp_path / "two.csv")
    assert (tmp_path / "two.parquet").read_bytes().startswith(b"PAR1")
    assert run(prefix / "bin" / "colwire", "cat", tmp_path / "two.csv") == "7\n8\n"


@pytest.mark.parametrize("configuration", ["BOOST_ASIO_DISABLE_EPOLL", "BOOST_ASIO_DISABLE_THREADS"])
def test_a_program_brings_its_own_asio(prefix, tmp_path, urls, configuration):
    for library in prefix.rglob("libcolwire_*"):
        assert "boost::" not in run("nm", "--demangle", library)
    [folder] = prefix.rglob("pkgconfig")
    environment = {"PKG_CONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(folder.parent)}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "colwire", env=environment))
    run("c++", "-std=c++20", f"-D{configuration}", PROJECT / "asio.cpp", "-o", tmp_path / "asio", *flags)
    assert {run(tmp_path / "asio", url, env=environment) for url in urls} == {"20 2000001000000\n"}


def test_debian_packages_have_their_files_and_dependencies(prefix, tmp_path, two_rows):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    depends = {}
    for package in tmp_path.glob("*.deb"):
        run("dpkg-deb", "--extract", package, tmp_path / "root")
        name = run("dpkg-deb", "--field", package, "Package").strip()
        depends[name] = {item.split()[0] for item in run("dpkg-deb", "--field", package, "Depends").split(",")}
        assert (tmp_path / "root/usr/share/doc" / name / "copyright").is_file()

    usr = tmp_path / "root" / "usr"
    assert run(usr / "bin" / "colwire", "cat", two_rows) == "7\n8\n"
    assert run(usr / "bin" / "colwire", "convert", two_rows, tmp_path / "two.parquet") == ""
    assert {"man/man1/colwire.1.gz", "zsh/vendor-completions/_colwire"} <= files_under(usr / "share")
    manifest = tomllib.loads((tmp_path / "root/etc/adbc/drivers/colwire.toml").read_text())
    assert (usr / Path(manifest["Driver"]["shared"]).relative_to("/usr")).is_file()
    configure(tmp_path / "user", "client", f"-DCMAKE_PREFIX_PATH={usr}")

    if is_shared(prefix):
        [runtime] = set(depends) - {"colwire", "colwire-parquet", "libcolwire-dev", "libcolwire-c"}
        assert depends["libcolwire-dev"] == {runtime, "libcolwire-c"}
    else:
        runtime = "colwire"
        assert {"libcolwire-c", "libcctz-dev", "libutf8proc-dev", "libssl-dev"} <= depends["libcolwire-dev"]
    assert {"libc6", "liblz4-1", "libzstd1", "tzdata"} <= depends[runtime]
    run("apt-get", "install", "--simulate", *tmp_path.glob("*.deb"))


def test_fetch_content_builds_the_core_and_imposes_nothing(tmp_path, two_rows):
    """It fetches the last commit, not the working tree."""
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    source = [f"-DGIT_URL={ROOT.as_uri()}", f"-DGIT_TAG={commit}"]
    configure(tmp_path, "core", *source, *ONLY_CORE, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_CXX_FLAGS=")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "core", two_rows) == "2 rows\n"

    commands = {
        entry["file"]: entry["command"] for entry in json.loads((tmp_path / "compile_commands.json").read_text())
    }
    own = commands.pop(str(PROJECT / "core.cpp"))
    headers = tmp_path / "_deps" / "colwire-src" / "include"
    assert [flag for flag in shlex.split(own) if flag.startswith("-")] == [f"-I{headers}", "-std=gnu++20", "-o", "-c"]
    assert all("/colwire_core.dir/" in command for command in commands.values())

    cache = (tmp_path / "CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    assert not re.search(r"^(CPACK_|BUILD_|CMAKE_INSTALL_LIBDIR|CMAKE_UNITY|zstd_|lz4_|re2_)", cache, re.MULTILINE)
    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "installed")
    assert not (tmp_path / "installed").exists()
