"""A release's files open in every later one, and its users' programs run. See tests/data/releases/README.md."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import colwire as cw
from corpus import DATA, read_lines
from harness import ROOT, TIMEOUT_SECONDS, TSV, assert_same
from release_files import Release

RELEASES = DATA / "releases"
PROGRAMS = ROOT / "tests" / "releases"

each_release = pytest.mark.parametrize("release", sorted(folder.name for folder in PROGRAMS.glob("*/")))


def assert_opens(colwire, folder, file, options, scratch):
    path = folder / file
    want = folder / f"{file.partition('.')[0]}.tsv"
    assert_same(colwire("cat", path, "--format", TSV, *options), want.read_bytes())
    if ".lossless." in file:  # Python reads these with another Arrow.
        cw.convert(path, scratch / "imported.native")
        assert_same(colwire("cat", scratch / "imported.native", "--format", TSV), want.read_bytes())


@pytest.mark.parametrize(
    ("folder", "entry"),
    [
        pytest.param(folder, entry, id=f"{folder.name}/{entry['file']}")
        for folder in sorted(RELEASES.glob("*/"))
        for entry in read_lines(folder / "manifest.jsonl")
    ],
)
def test_opens_a_file_of_a_release(colwire, folder, entry, tmp_path):
    assert_opens(colwire, folder, **entry, scratch=tmp_path)


def test_this_version_keeps_its_files(colwire, newest_server, tmp_path):
    fresh = colwire.path.parent / "release-files"
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir()
    Release(fresh, colwire, newest_server).write()
    entries = read_lines(fresh / "manifest.jsonl")
    for entry in entries:
        print(entry)  # Shown on failure.
        assert_opens(colwire, fresh, **entry, scratch=tmp_path)
    contents = {(fresh / entry["file"]).read_bytes() for entry in entries}
    assert len(contents) == len(entries), "an option has changed no byte"

    kept = RELEASES / cw.__version__
    assert kept.is_dir(), f"copy {fresh} to {kept}"


def assert_prints(command, expected, server, folder, **variables):
    done = subprocess.run(
        [*command, server.tcp_url, server.http_url],
        cwd=folder,
        env=os.environ | {"TZ": "UTC"} | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        timeout=TIMEOUT_SECONDS,
    )
    assert done.stdout.decode().split("\n") == expected.read_bytes().decode().split("\n")
    assert done.returncode == 0


@each_release
def test_runs_the_cpp_program_of_a_release(colwire, newest_server, release, tmp_path):
    program = colwire.path.parent / "tests" / f"library_{release}"
    assert_prints([program], PROGRAMS / release / "library.txt", newest_server, tmp_path)


@each_release
def test_runs_the_python_program_of_a_release(newest_server, release, tmp_path):
    assert_prints(
        [sys.executable, PROGRAMS / release / "package.py"],
        PROGRAMS / release / "package.txt",
        newest_server,
        tmp_path,
        PYTHONPATH=str(Path(cw.__file__).parents[1]),
        PYSPARK_PYTHON=sys.executable,
        SPARK_LOCAL_IP="127.0.0.1",
    )


@each_release
def test_runs_the_shell_script_of_a_release(colwire, newest_server, release, tmp_path):
    script = PROGRAMS / release / "command.sh"
    path = f"{colwire.path.parent}{os.pathsep}{os.environ['PATH']}"
    assert_prints([script], script.with_suffix(".txt"), newest_server, tmp_path, PATH=path)
