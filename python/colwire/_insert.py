"""What `Client.insert` makes of each kind of data."""

import logging
import os
from collections.abc import Iterable, Mapping

from colwire import _core, _tables
from colwire._files import locations, thread_option
from colwire._result import Result, to_write
from colwire._types import InputOptions

# The options that are not about reading a file.
_FOR_ANY_DATA = {"round", "null_as_default", "skip_unknown_columns", "threads"}


def insert(
    client: _core.Client,
    table: str,
    data: object,
    query: _core.QueryOptions,
    create: bool,
    retries: int,
    accept_duplicates: bool,
    reading: InputOptions,
) -> int:
    options = _core.InsertOptions(
        query,
        reading.get("round", False),
        reading.get("null_as_default", False),
        reading.get("skip_unknown_columns", False),
        (lambda statement: logging.getLogger("colwire").info("%s", statement)) if create else None,
        thread_option(reading),
        retries,
        accept_duplicates,
    )
    # A string in a list could be meant as a row, so only path objects make a list of files.
    is_files = isinstance(data, list) and data and all(isinstance(item, os.PathLike) for item in data)
    if isinstance(data, str | os.PathLike) or (isinstance(data, list) and is_files):
        return _core.insert_file(client, table, options, locations(data), dict(reading))

    columns = reading.get("columns") or []
    columns = [columns] if isinstance(columns, str) else list(columns)
    if stray := reading.keys() - _FOR_ANY_DATA - ({"columns"} if _is_rows(data) else set()):
        raise TypeError(f"{', '.join(sorted(stray))} does not apply to this {type(data).__name__}")
    if isinstance(data, Result) and (rows := _core.insert_unread(client, table, options, data._rows)) is not None:
        return rows
    if isinstance(data, Mapping):
        data = _tables.of_columns(data)
    elif isinstance(data, Iterable) and _is_rows(data):
        data = _tables.of_rows(data, columns)
    with to_write(data, has_types=True) as written:
        return _core.insert_table(client, table, options, written)


def _is_rows(data: object) -> bool:
    speaks_arrow = hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")
    is_file = hasattr(data, "read") or isinstance(data, bytes | bytearray | memoryview)
    return isinstance(data, Iterable) and not (speaks_arrow or is_file or isinstance(data, Mapping))
