"""Reading and writing ClickHouse's formats."""

import io
import os
from collections.abc import Callable, Sequence
from typing import Unpack

from colwire import _core
from colwire._result import Result, to_write
from colwire._types import ArrowBatch, ArrowStream, InputOptions, OutputOptions, Path, Readable, Writable

CHUNK_BYTES = 1 << 20


def read(
    source: Path | Sequence[Path] | Readable | bytes | bytearray | memoryview,
    *,
    lossless: bool = False,
    binary_strings: bool | None = None,
    dictionaries: bool = True,
    maps: bool = False,
    memory_map: bool = False,
    **options: Unpack[InputOptions],
) -> Result:
    """The rows of a path, folder, pattern or URL, of a list of those, of a binary file object or of bytes.

    `format` is ClickHouse's name for one. Without it the file's extension decides, and failing that it is Native.
    `structure` gives the types of a format that has none. `columns` picks those to build. `timezone` is for times whose
    type has no zone, and is UTC unless given. `threads` is 1 unless given; 0 means one for each core. The other
    `options` are the command's, as `colwire cat --help` lists them, with `csv_delimiter` for `--delimiter` and
    `day_first=False` for `--month-first`. What the reader passes over or guesses gives a `DataWarning`.

    `lossless`, `binary_strings`, `dictionaries` and `maps` choose the mapping to Arrow.

    `memory_map` maps a path's file, which is faster. If it is then changed while its rows are in use, their values
    can change, and if it is cut the process is killed.
    """
    if isinstance(source, bytes | bytearray | memoryview) or not isinstance(source, str | os.PathLike | Sequence):
        rows = _core.read([_name_of(source)], _puller(source), _never_waits(source), memory_map, dict(options))
    else:
        rows = _core.read(locations(source), None, False, memory_map, dict(options))
    return Result(rows, _core.Mapping(lossless, binary_strings, dictionaries, thread_option(options), maps))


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

    A path or URL gets its file only when all of it is written. `format` is as for `read`. `structure` gives the types
    to convert to, and a value that does not fit is an error. `null_as_default` makes a null zero or empty where its
    type has no NULL, and `round` cuts times and rounds decimals. `compression` is "lz4" or "zstd", for Native in
    ClickHouse's compression frames, or as the codec of Parquet and Arrow. `threads` convert, compress or print; 0 means
    one for each core. The other `options` are the command's for its output, without `out-`.
    """
    path, push = (target, None) if isinstance(target, str | os.PathLike) else (_name_of(target), _pusher(target))
    with to_write(data, has_types=structure is not None) as rows:
        return _core.write(path, push, rows, structure, null_as_default, round, dict(options))


def thread_option(options: InputOptions) -> int:
    threads = options.get("threads")
    return 1 if threads is None else threads


def locations(source: Path | Sequence[Path]) -> list[Path]:
    return [source] if isinstance(source, str | os.PathLike) else list(source)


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
