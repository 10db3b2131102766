"""Frames, rows and columns of Python's objects, cut into batches that are converted by a table's types."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

BATCH_ROWS = 65_536


@dataclass(frozen=True)
class Piece:
    """Values of one column: a sequence of objects, a numpy array or an Arrow array."""

    name: str
    values: Any
    nan_is_null: bool = False
    missing: bytes = b""  # Empty, or 1 for each row that leaves the column out.


@dataclass(frozen=True)
class Batch:
    rows: int
    pieces: list[Piece]


@dataclass(frozen=True)
class Table:
    batches: Callable[[list[str]], Iterator[Batch]]  # It is given the names of the table's own columns.


def is_pandas(data: object, kind: str = "DataFrame") -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, getattr(pandas, kind))


def with_index_as_columns(frame: pandas.DataFrame) -> pandas.DataFrame:
    """Without an index that only numbers the rows, or that repeats a column."""
    import pandas

    index = frame.index
    if pandas.api.types.is_integer_dtype(index) and not any(index.names):
        return frame.reset_index(drop=True)
    repeated = [level for level, name in enumerate(index.names) if name is not None and name in frame.columns]
    for level in repeated:
        name = index.names[level]
        if not index.get_level_values(level).equals(pandas.Index(frame[name])):
            raise ValueError(f"the index and a column are both called {name!r} and differ; rename or drop one")
    frame = frame.reset_index(level=repeated, drop=True) if repeated else frame
    return frame if len(repeated) == index.nlevels else frame.reset_index()


def of_frame(frame: pandas.DataFrame) -> Table:
    return _of_pieces([_piece(str(name), series) for name, series in with_index_as_columns(frame).items()], len(frame))


def of_columns(columns: Mapping[str, object]) -> Table:
    pieces = [_piece(name, values) for name, values in columns.items()]
    lengths = {piece.name: len(piece.values) for piece in pieces}
    if len(set(lengths.values())) > 1:
        raise ValueError(f"expected columns of one length, found {lengths}")
    return _of_pieces(pieces, max(lengths.values(), default=0))


def of_rows(rows: Iterable[Any], names: Sequence[str]) -> Table:
    def batches(table_names: list[str]) -> Iterator[Batch]:
        remaining, done = iter(rows), 0
        while chunk := [_kept(row) for row in itertools.islice(remaining, BATCH_ROWS)]:
            has_keys = isinstance(chunk[0], Mapping)
            _check_rows(chunk, done, None if has_keys else list(names or table_names))
            yield Batch(len(chunk), _by_key(chunk, names) if has_keys else _by_position(chunk, names or table_names))
            done += len(chunk)

    return Table(batches)


def _kept(row: Any) -> Any:
    """A generator may fill the same list or dict again for its next row."""
    return row.copy() if isinstance(row, list | dict) else row


def _check_rows(rows: list[Any], done: int, names: list[str] | None) -> None:
    """Each must be a dict if there are no `names`, and otherwise have a value for each."""
    for kind in set(map(type, rows)):
        is_sequence = hasattr(kind, "__getitem__") and not issubclass(kind, Mapping | str | bytes)
        if not (issubclass(kind, Mapping) if names is None else is_sequence):
            number = done + list(map(type, rows)).index(kind) + 1
            raise TypeError(f"row {number}: expected rows that are all tuples or all dicts, found {kind.__name__}")
    if names is not None and set(map(len, rows)) != {len(names)}:
        number, row = next((number, row) for number, row in enumerate(rows, done + 1) if len(row) != len(names))
        raise ValueError(f"row {number}: expected values for {names}, found {len(row)}; columns= says which they are")


def _by_position(rows: list[Sequence[object]], names: Sequence[str]) -> list[Piece]:
    return [Piece(name, values) for name, values in zip(names, zip(*rows, strict=True), strict=True)]


def _by_key(rows: list[Mapping[str, object]], only: Sequence[str]) -> list[Piece]:
    keys = dict.fromkeys(itertools.chain.from_iterable(rows))
    are_whole = not only and set(map(len, rows)) == {len(keys)}
    return [
        Piece(str(key), [row.get(key) for row in rows], missing=b"" if are_whole else bytes(key not in r for r in rows))
        for key in only or keys
    ]


def _piece(name: str, values: Any) -> Piece:
    if is_pandas(values, "Series") or is_pandas(values, "Index"):
        import numpy

        if isinstance(values.dtype, numpy.dtype) and values.dtype.kind in "Obiuf":
            return Piece(name, values.to_numpy(), nan_is_null=True)
        import pyarrow

        return Piece(name, pyarrow.array(values))
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        found = type(values).__name__
        raise TypeError(f"expected the values of the column {name!r}, found a {found}; one row goes in a list")
    return Piece(name, values if hasattr(values, "__array__") or isinstance(values, Sequence) else list(values))


def _of_pieces(pieces: list[Piece], rows: int) -> Table:
    def batches(_: list[str]) -> Iterator[Batch]:
        for first in range(0, max(rows, 1), BATCH_ROWS):
            last = min(first + BATCH_ROWS, rows)
            yield Batch(last - first, [replace(piece, values=_part(piece.values, first, last)) for piece in pieces])

    return Table(batches)


def _part(values: Any, first: int, last: int) -> Any:
    part = values[first:last]
    if hasattr(part, "combine_chunks"):
        return part.chunk(0) if part.num_chunks == 1 else part.combine_chunks()
    # A polars series, whose objects would have lost their nanoseconds.
    return part.to_arrow() if hasattr(part, "to_arrow") else part
