"""What `Client.insert` makes of each kind of data."""

import contextlib
import logging
import os
from collections.abc import Iterable, Mapping

from colwire import _core, _tables
from colwire._convert import read_arrow
from colwire._files import arrow_format, thread_option
from colwire._result import Result, to_write
from colwire._types import InputOptions, Path

# The options that are not about reading a file.
_FOR_ANY_DATA = {"round", "skip_unknown_columns", "threads"}


def insert(
    client: _core.Client,
    table: str,
    data: object,
    query: _core.QueryOptions,
    null_as_default: bool,
    create: bool,
    retries: int,
    accept_duplicates: bool,
    reading: InputOptions,
) -> int:
    options = _core.InsertOptions(
        query,
        reading.get("round", False),
        null_as_default,
        reading.get("skip_unknown_columns", False),
        (lambda statement: logging.getLogger("colwire").info("%s", statement)) if create else None,
        thread_option(reading),
        retries,
        accept_duplicates,
    )
    if isinstance(data, str | os.PathLike) and (reading.get("format") or not arrow_format(data)):
        return _core.insert_file(client, table, options, data, dict(reading))

    columns = reading.get("columns") or []
    columns = [columns] if isinstance(columns, str) else list(columns)
    takes_columns = isinstance(data, str | os.PathLike) or _is_rows(data)
    if stray := reading.keys() - _FOR_ANY_DATA - ({"columns"} if takes_columns else set()):
        raise TypeError(f"{', '.join(sorted(stray))} does not apply to this {type(data).__name__}")
    if isinstance(data, Result) and (rows := _core.insert_unread(client, table, options, data._rows)) is not None:
        return rows
    with contextlib.ExitStack() as stack:
        if isinstance(data, str | os.PathLike):
            data = _arrow_file(stack, data, columns)
        elif isinstance(data, Mapping):
            data = _tables.of_columns(data)
        elif isinstance(data, Iterable) and _is_rows(data):
            data = _tables.of_rows(data, columns)
        return _core.insert_table(client, table, options, stack.enter_context(to_write(data, has_types=True)))


def _is_rows(data: object) -> bool:
    speaks_arrow = hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")
    is_file = hasattr(data, "read") or isinstance(data, bytes | bytearray | memoryview)
    return isinstance(data, Iterable) and not (speaks_arrow or is_file or isinstance(data, Mapping))


def _arrow_file(stack: contextlib.ExitStack, path: Path, columns: list[str]) -> object:
    import pyarrow

    return pyarrow.RecordBatchReader.from_batches(*read_arrow(stack, path, arrow_format(path) or "", columns))
