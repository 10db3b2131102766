"""Files from one format to another."""

import time
from collections.abc import Callable, Sequence
from typing import Unpack

from colwire import _core
from colwire._files import locations
from colwire._types import Cause, Error, ErrorCode, InputOptions, OutputOptions, Path, Progress


# Programs for 0.1 catch Python's own exceptions from `convert`, so these are both.
class _FileError(Error, OSError): ...


class _MissingFile(Error, FileNotFoundError): ...


class _MissingColumn(Error, KeyError): ...


def _with_builtin_class(error: Error) -> Error:
    kind: type[Error]
    if error.code == ErrorCode.IO:
        kind = _MissingFile if error._cause == Cause.MISSING_FILE else _FileError
    elif error._cause == Cause.MISSING_COLUMN:
        kind = _MissingColumn
    else:
        return error
    both = kind(**vars(error))
    both.args = error.args  # For pickle.
    return both


def convert(
    source: Path | Sequence[Path],
    target: Path,
    *,
    lossless: bool | None = False,
    binary_strings: bool | None = None,
    on_progress: Callable[[Progress], object] | None = None,
    output: OutputOptions | None = None,
    **options: Unpack[InputOptions],
) -> int:
    """Copies files into another format in flat memory, and returns the number of rows.

    `source` and `options` are as for `read`. `target` is as for `write`, and `output` is a dict of its options. The
    target appears only when it is whole. `on_progress` is called after each block.

    `lossless` and `binary_strings` are those of `write`, but Dynamic and JSON become JSON text unless `lossless` is
    True or None. From one Parquet or Arrow file to another, with no option but `columns`, Arrow's types stay.
    """
    start = time.monotonic()

    def report(rows: int, done: int, total: int) -> None:
        if on_progress:
            on_progress(Progress(rows, done, elapsed_seconds=time.monotonic() - start, total_bytes_to_read=total))

    writing = {"lossless": lossless, "binary_strings": binary_strings, **(output or {})}
    try:
        return _core.convert(locations(source), target, dict(options), writing, report if on_progress else None)
    except Error as error:
        raise _with_builtin_class(error) from None
