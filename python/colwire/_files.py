"""Reading and writing ClickHouse's formats."""

import io
import os
from collections.abc import Callable
from typing import Unpack

from colwire import _core
from colwire._result import Result, to_write
from colwire._types import ArrowBatch, ArrowStream, InputOptions, OutputOptions, Path, Readable, Writable

CHUNK_BYTES = 1 << 20

_ARROW_FORMATS = {".parquet": "parquet", ".arrow": "file", ".feather": "file", ".ipc": "file", ".arrows": "stream"}


def read(
    source: Path | Readable | bytes | bytearray | memoryview,
    *,
    lossless: bool = False,
    binary_strings: bool | None = None,
    dictionaries: bool = True,
    memory_map: bool = False,
    **options: Unpack[InputOptions],
) -> Result:
    """The rows of a path, a binary file object or bytes.

    `format` is ClickHouse's name for one. Without it the file's extension decides, and failing that it is Native.
    `structure` gives the types of a format that has none. `columns` picks those to build. `timezone` is for times whose
    type has no zone, and is UTC unless given. `threads` is 1 unless given; 0 means one for each core. The other
    `options` are the command's, as `colwire cat --help` lists them, with `csv_delimiter` for `--delimiter` and
    `day_first=False` for `--month-first`. What the reader passes over or guesses gives a `DataWarning`.

    `lossless`, `binary_strings` and `dictionaries` choose the mapping to Arrow.

    `memory_map` maps a path's file, which is faster. If it is then changed while its rows are in use, their values
    can change, and if it is cut the process is killed.
    """
    path, pull = (source, None) if isinstance(source, str | os.PathLike) else (_name_of(source), _puller(source))
    _refuse_arrow_format(path, options.get("format"))
    rows = _core.read(path, pull, pull is not None and _never_waits(source), memory_map, dict(options))
    return Result(rows, _core.Mapping(lossless, binary_strings, dictionaries, thread_option(options)))


def write(
    target: Path | Writable,
    data: ArrowStream | ArrowBatch,
    *,
    structure: str | None = None,
    null_as_default: bool = False,
    round: bool = False,
    **options: Unpack[OutputOptions],
) -> int:
    """Writes any table or dataframe that speaks Arrow, and returns the number of rows.

    A path gets its file only when all of it is written. `format` is as for `read`. `structure` gives the types to
    convert to, and a value that does not fit is an error. `null_as_default` makes a null zero or empty where its type
    has no NULL, and `round` cuts times and rounds decimals. `compression` is "lz4" or "zstd", for Native in
    ClickHouse's compression frames. `threads` convert, compress or print; 0 means one for each core. The other
    `options` are the command's for its output, without `out-`.
    """
    path, push = (target, None) if isinstance(target, str | os.PathLike) else (_name_of(target), _pusher(target))
    _refuse_arrow_format(path, options.get("format"))
    with to_write(data, has_types=structure is not None) as rows:
        return _core.write(path, push, rows, structure, null_as_default, round, dict(options))


def thread_option(options: InputOptions) -> int:
    threads = options.get("threads")
    return 1 if threads is None else threads


def arrow_format(path: Path) -> str | None:
    """The kind of file that the extension names, if it is one that only pyarrow reads and writes."""
    return _ARROW_FORMATS.get(os.path.splitext(path)[1].lower())


def _refuse_arrow_format(path: Path, format: str | None) -> None:
    if format is None and arrow_format(path):
        raise ValueError(f"{path} is named as Parquet or Arrow, and would be taken for Native; use convert or pyarrow")


def _name_of(file: object) -> str:
    if isinstance(file, io.TextIOBase):
        raise TypeError('expected a file in binary mode; open it with "rb" or "wb"')
    name = getattr(file, "name", "")
    return name if isinstance(name, str) else ""


def _never_waits(source: object) -> bool:
    return isinstance(source, bytes | bytearray | memoryview) or (isinstance(source, io.IOBase) and source.seekable())


def _puller(source: Readable | bytes | bytearray | memoryview) -> Callable[[], bytes]:
    if isinstance(source, bytes | bytearray | memoryview):
        chunks = iter([bytes(source)])
        return lambda: next(chunks, b"")
    read = source.read
    return lambda: bytes(read(CHUNK_BYTES))


def _pusher(target: Writable) -> Callable[[bytes], None]:
    def push(data: bytes) -> None:
        # A file without a buffer may take only a part.
        while (taken := target.write(data)) is not None and taken < len(data):
            data = data[taken:]

    return push
