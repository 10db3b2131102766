"""The files that a path, a URI or a glob names."""

import fnmatch
import os
import re
from collections.abc import Iterator

from pyarrow import fs

_WILDCARD = re.compile(r"[*?[]")


def locate(location: str) -> tuple[fs.FileSystem, str]:
    """The file system of a local path or a URI, and the path in it."""
    if "://" not in location:
        return fs.LocalFileSystem(), os.path.abspath(location)
    system, path = fs.FileSystem.from_uri(location)
    return system, path.rstrip("/")


def find_files(system: fs.FileSystem, pattern: str) -> Iterator[fs.FileInfo]:
    """The files of a path, a folder or a glob, in order. As in Spark, names that start with `_` or `.` are left out."""
    found = system.get_file_info(pattern)
    if found.type == fs.FileType.File:
        yield found
        return
    wildcard = _WILDCARD.search(pattern) if found.type == fs.FileType.NotFound else None
    folder = pattern[: wildcard.start()].rpartition("/")[0] if wildcard else pattern
    yield from _walk(system, folder, pattern[len(folder) + 1 :].split("/") if wildcard else [])


def _walk(system: fs.FileSystem, folder: str, patterns: list[str]) -> Iterator[fs.FileInfo]:
    for entry in sorted(system.get_file_info(fs.FileSelector(folder, allow_not_found=True)), key=lambda at: at.path):
        if entry.base_name.startswith(("_", ".")) or (
            patterns and not fnmatch.fnmatchcase(entry.base_name, patterns[0])
        ):
            continue
        if entry.type == fs.FileType.Directory:
            yield from _walk(system, entry.path, patterns[1:])
        elif len(patterns) <= 1:
            yield entry
