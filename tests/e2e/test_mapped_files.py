"""A file that changes while the command has it mapped."""

import os
import subprocess

import pytest


@pytest.fixture(scope="module")
def dump(server):
    return server.query("SELECT number, toString(number) AS text FROM numbers(400000)", "Native")


def cut(path):
    os.truncate(path, 4096)


def overwrite(path):
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"x")


def append(path):
    with path.open("ab") as file:
        file.write(b"\0")


@pytest.mark.parametrize("threads", ["1", "2"])
@pytest.mark.parametrize("format", ["TSV", "Native"])
@pytest.mark.parametrize("change", [cut, overwrite, append])
def test_a_change_is_an_error_and_no_crash(colwire, dump, tmp_path, change, format, threads):
    path = tmp_path / "dump.native"
    path.write_bytes(dump)
    os.utime(path, (0, 0))
    command = [colwire.path, "cat", path, "--format", format, "--threads", threads]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(1)  # It has begun, and cannot end before the pipe is read.
        change(path)
        _, message = process.communicate()
    assert process.returncode == 1
    assert b"while it was read" in message
