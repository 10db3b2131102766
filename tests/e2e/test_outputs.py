"""No way of naming an output loses what a file held."""

import subprocess

import pytest

NUMBERS = b"\x01\x02\x01n\x05UInt8\x07\x08"


def shell(colwire, script, folder):
    """With the command as $0. The limit stands in for the size of the disk."""
    command = ["bash", "-c", f"ulimit -f 1000; {script}", colwire.path]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.native").write_bytes(NUMBERS)
    return tmp_path


@pytest.mark.parametrize("output", ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/dev/stderr 2>&1"])
def test_an_open_descriptor_is_written_where_it_stands(colwire, folder, output):
    shell(colwire, f'echo earlier > log; {{ "$0" convert --format CSV a.native {output}; echo later; }} >> log', folder)
    assert (folder / "log").read_text() == "earlier\n7\n8\nlater\n"


@pytest.mark.parametrize(
    "command",
    [
        "cat --format Native a.native",
        "cat --format Native < a.native",
        "convert a.native /dev/stdout",
        "compress a.native",
        "frame --framing EventStream a.native",
    ],
)
def test_an_input_that_is_the_output_is_refused(colwire, folder, command):
    done = shell(colwire, f'"$0" {command} >> a.native', folder)
    assert done.returncode == 2 and "also the output" in done.stderr
    assert (folder / "a.native").read_bytes() == NUMBERS


def test_salvage_replaces_neither_its_input_nor_a_file_with_nothing(colwire, folder):
    frames = colwire("compress", stdin=b"\x01\x64\x01n\x05UInt8" + bytes(100)).replace(b"UInt8", b"uint8")
    (folder / "frames.native").write_bytes(frames)
    (folder / "link.native").symlink_to("frames.native")
    for output, status, words in [("link.native", 2, "never replaces"), ("a.native", 1, "nothing is written")]:
        assert words in colwire.fails("convert", "frames.native", output, "--salvage", cwd=folder, status=status)
    assert [(folder / name).read_bytes() for name in ("frames.native", "a.native")] == [frames, NUMBERS]


@pytest.mark.parametrize(
    "command", ["cat a.native", "check a.native", "inspect a.native", "inspect a.native --json", "--help", "--version"]
)
def test_a_command_that_cannot_write_fails(colwire, folder, command):
    assert shell(colwire, f'"$0" {command} > /dev/full', folder).returncode == 1
