"""What the reader and the writer are told, and the files that it names."""

import fnmatch
import json
import os
import re
from collections.abc import Collection, Iterator, Mapping

from pyarrow import fs

_WILDCARD = re.compile(r"[*?[]")


class Options:
    """Spark gives every option as text, with its name in lower case. One that is not `known` is refused."""

    def __init__(self, given: Mapping[str, str], known: Collection[str]) -> None:
        self._given = {name.lower(): value for name, value in given.items()}
        if unknown := sorted(self._given.keys() - {"path", "paths", *known}):
            raise ValueError(f"colwire has no option {unknown[0]!r}; expected one of {', '.join(known)}")
        self.paths: list[str] = json.loads(self._given.get("paths", "[]"))
        if "path" in self._given:
            self.paths.append(self._given["path"])
        if not self.paths:
            raise ValueError("colwire needs a path: give it to load() or save()")

    def text(self, name: str) -> str | None:
        return self._given.get(name)

    def number(self, name: str, default: int = 0) -> int:
        value = self._given.get(name, str(default))
        if not value.isdecimal():
            raise ValueError(f"expected a whole number for the option {name!r}, found {value!r}")
        return int(value)

    def flag(self, name: str) -> bool:
        value = self._given.get(name, "false").lower()
        if value not in ("true", "false"):
            raise ValueError(f"expected true or false for the option {name!r}, found {value!r}")
        return value == "true"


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
