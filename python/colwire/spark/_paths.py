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


def base_of(system: fs.FileSystem, pattern: str) -> str:
    """The folder in which a search starts: the path itself, or what a file or the first wildcard stands in."""
    found = system.get_file_info(pattern)
    if found.type == fs.FileType.File:
        return pattern.rpartition("/")[0]
    wildcard = _WILDCARD.search(pattern) if found.type == fs.FileType.NotFound else None
    return pattern[: wildcard.start()].rpartition("/")[0] if wildcard else pattern


def find_files(system: fs.FileSystem, pattern: str) -> Iterator[fs.FileInfo]:
    """The files of a path, a folder or a glob, in order."""
    found = system.get_file_info(pattern)
    if found.type == fs.FileType.File:
        yield found
        return
    folder = base_of(system, pattern)
    yield from _walk(system, folder, pattern[len(folder) + 1 :].split("/") if folder != pattern else [])


def _is_hidden(entry: fs.FileInfo) -> bool:
    """As in Spark. The name of a column may start with `_`."""
    is_key = entry.type == fs.FileType.Directory and "=" in entry.base_name
    return bool(entry.base_name.startswith("." if is_key else ("_", ".")))


def _walk(system: fs.FileSystem, folder: str, patterns: list[str]) -> Iterator[fs.FileInfo]:
    for entry in sorted(system.get_file_info(fs.FileSelector(folder, allow_not_found=True)), key=lambda at: at.path):
        if _is_hidden(entry) or (patterns and not fnmatch.fnmatchcase(entry.base_name, patterns[0])):
            continue
        if entry.type == fs.FileType.Directory:
            yield from _walk(system, entry.path, patterns[1:])
        elif len(patterns) <= 1:
            yield entry
