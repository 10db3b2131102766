"""Files that a release wrote open in every later one. tests/data/releases/README.md says how to add a release's."""

import shutil

import pytest

import colwire as cw
from corpus import DATA, read_lines
from harness import TSV, assert_same
from release_files import Release

RELEASES = DATA / "releases"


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
