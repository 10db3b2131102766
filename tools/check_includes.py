#!/usr/bin/env python3
"""Check that includes follow layers.txt, and that all outside the library include only public headers.

front_ends.txt names the exceptions.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*(?:"(?P<quoted>[^"]+)"|<(?P<angled>[^>]+)>)')


@dataclass(frozen=True)
class Layer:
    rank: int
    folder: str
    brings: tuple[str, ...]


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        layers = self.rows("layers.txt")
        self.layers = [Layer(rank, folder, tuple(brings)) for rank, (folder, _, *brings) in enumerate(layers)]

    def rows(self, name: str) -> list[list[str]]:
        lines = (self.root / name).read_text().splitlines()
        return [line.split() for line in lines if line and not line.startswith("#")]

    def sources(self, *folders: str) -> list[Path]:
        paths = (path for name in folders for path in (self.root / name).rglob("*"))
        return sorted(path.relative_to(self.root) for path in paths if path.suffix in (".cpp", ".hpp", ".h"))

    def bringer(self, header: str) -> Layer | None:
        return next((layer for layer in self.layers if header.startswith(layer.brings)), None)

    def layer_of(self, path: Path) -> Layer | None:
        if path.is_relative_to("include"):
            return self.bringer(path.relative_to("include").as_posix())
        around = [layer for layer in self.layers if path.is_relative_to(layer.folder)]
        return max(around, key=lambda layer: len(layer.folder), default=None)

    def find(self, header: str, beside: Path) -> Path | None:
        """The file of ours that `header` names, however it is spelt."""
        for folder in (beside.parent, "include", "src", "cli"):
            path = (self.root / folder / header).resolve()
            if path.is_file() and path.is_relative_to(self.root):
                return path.relative_to(self.root)
        return None

    def includes(self, path: Path) -> Iterator[tuple[str, str]]:
        """Each as its place and its header."""
        for number, line in enumerate((self.root / path).read_text().splitlines(), 1):
            if match := INCLUDE.match(line):
                yield f"{path}:{number}", match["quoted"] or match["angled"]


def against_layers(tree: Tree) -> Iterator[str]:
    for path in tree.sources("include", "src", "cli", "python"):
        own = tree.layer_of(path)
        if own is None:
            yield f"{path}: layers.txt gives it no layer"
            continue
        for place, header in tree.includes(path):
            found = tree.find(header, path)
            used = tree.layer_of(found) if found else tree.bringer(header)
            if used and used.rank > own.rank:
                yield f"{place}: {header} belongs to {used.folder}, which comes after {own.folder}"


def beyond_public_headers(tree: Tree) -> Iterator[str]:
    for path in tree.sources("include", "examples"):
        for place, header in tree.includes(path):
            if found := tree.find(header, path):
                if found.parts[0] not in ("include", path.parts[0]):
                    yield f"{place}: {header} is not a public header"
            elif path.is_relative_to("include") and tree.bringer(header):
                yield f"{place}: {header} is of another library, which users would then need"


def in_front_ends(tree: Tree) -> Iterator[str]:
    exceptions: dict[str, set[str]] = {}
    for folder, *headers in tree.rows("front_ends.txt"):
        exceptions.setdefault(folder, set()).update(headers)
    for folder, allowed in exceptions.items():
        used = set()
        for path in tree.sources(folder):
            for place, header in tree.includes(path):
                found = tree.find(header, path)
                if not found or found.is_relative_to("include") or found.is_relative_to(folder):
                    continue
                used.add(header)
                if header not in allowed:
                    yield f"{place}: {header} is not a public header"
        for header in sorted(allowed - used):
            yield f"front_ends.txt: {folder} no longer includes {header}"


def stale_lists(tree: Tree) -> Iterator[str]:
    for layer in tree.layers:
        for header in layer.brings:
            if header.startswith("colwire/") and not (tree.root / "include" / header).exists():
                yield f"layers.txt: there is no include/{header}"

    # A row of the table in the docs may name several neighbours, in any order.
    folders = [layer.folder.removeprefix("src/") for layer in tree.layers if layer.folder.startswith("src/")]
    first_cells = re.findall(r"^\| (.*?) \|", (tree.root / "docs" / "architecture.md").read_text(), re.MULTILINE)
    rows = [re.findall(r"`([^`]+)`", cell) for cell in first_cells]
    shown = [name for row in rows for name in folders if name in row]
    if shown != folders:
        yield f"docs/architecture.md: expected a table of {', '.join(folders)}; found {', '.join(shown)}"


def problems(root: Path) -> list[str]:
    tree = Tree(root)
    return [*against_layers(tree), *beyond_public_headers(tree), *in_front_ends(tree), *stale_lists(tree)]


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(__file__).parent.parent)) or 0)
