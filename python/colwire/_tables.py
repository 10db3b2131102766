"""Frames, rows and columns of Python's objects, cut into batches that are converted by a table's types."""

from __future__ import annotations

import copy
import enum
import functools
import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from colwire import _core

if TYPE_CHECKING:
    import pandas

BATCH_ROWS = 65_536


@dataclass(frozen=True)
class Piece:
    """Values of one column: a sequence of objects, a numpy array or an Arrow array."""

    name: str
    values: Any
    is_from_pandas: bool = False
    missing: bytes = b""  # Empty, or 1 for each row that leaves the column out.


@dataclass(frozen=True)
class Batch:
    rows: int
    pieces: list[Piece]


@dataclass(frozen=True)
class Table:
    batches: Callable[[list[str]], Iterator[Batch]]  # It is given the names of the table's own columns.

    def open(self, table_names: list[str]) -> Callable[[], Batch | None]:
        """A function that gives each batch in turn, and then None."""
        return functools.partial(next, self.batches(table_names), None)


def is_pandas(data: object, kind: str = "DataFrame") -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(data, getattr(pandas, kind))


def _is_polars(data: object, kind: str) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(data, getattr(polars, kind))


def with_polars_objects(data: Any) -> object:
    """A polars frame that has a column of objects as a table, since Arrow would get their addresses. Else `data`."""
    if _is_polars(data, "DataFrame") and any(_is_polars(dtype, "Object") for dtype in data.dtypes):
        return of_columns(data.to_dict())
    return data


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
        order, columns = list(names or table_names), _core.ColumnNames(table_names)
        remaining, done = _with_names_as_keys(rows, order), 0
        if not isinstance(rows, list | tuple):
            remaining = map(_kept, remaining)
        while chunk := list(itertools.islice(remaining, BATCH_ROWS)):
            has_keys = isinstance(chunk[0], Mapping)
            _check_rows(chunk, done, None if has_keys else order)
            pieces = _by_key(chunk) if has_keys else _by_position(chunk, order)
            yield Batch(len(chunk), _by_column(_chosen(pieces, order) if names and has_keys else pieces, columns))
            done += len(chunk)

    return Table(batches)


def _with_names_as_keys(rows: Iterable[Any], order: list[str]) -> Iterator[Any]:
    """A named tuple, a Series or a record becomes a dict if its names are those of columns."""
    columns = _core.ColumnNames(order)

    @functools.lru_cache
    def are_keys(names: tuple[object, ...]) -> bool:
        places = [columns.find(name) if isinstance(name, str) else None for name in names]
        if None not in places and len(set(places)) == len(places):
            return bool(places)
        if len(names) == len(order) and any(place not in (None, own) for own, place in enumerate(places)):
            raise ValueError(f"the names {list(names)} of a row fit {order} neither by name nor by position")
        return False

    for row in rows:
        if type(row) not in (tuple, list, dict) and are_keys(names := _names_in(row)):
            yield dict(zip(names, row, strict=True))
        else:
            yield row


def _names_in(row: Any) -> tuple[object, ...]:
    if is_pandas(row, "Series"):
        return tuple(row.index)
    return tuple(getattr(row, "_fields", None) or getattr(getattr(row, "dtype", None), "names", None) or ())


def _kept(row: Any) -> Any:
    """A generator may fill the same list, dict or array again for its next row, at any depth."""
    try:
        return _copied(row) if hasattr(row, "__getitem__") else row  # A set is no row, and must not become one.
    except RecursionError:
        return row  # It holds itself, which its conversion reports.


_fixed_kinds: set[type] = {str, bytes}  # Grows by each class that turns out to hold no other values.


def _copied(value: Any) -> Any:
    kind = type(value)
    if kind in _fixed_kinds:
        return value
    if kind is tuple or kind is list:
        return kind(value if _fixed_kinds.issuperset(map(type, value)) else map(_copied, value))
    if isinstance(value, Mapping):
        is_flat = _fixed_kinds.issuperset(map(type, value.values()))
        return dict(value) if is_flat else {key: _copied(item) for key, item in value.items()}
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    has_items = isinstance(value, Iterable) or (hasattr(kind, "__len__") and hasattr(kind, "__getitem__"))
    if isinstance(value, str | bytes | enum.Enum) or not has_items:
        _fixed_kinds.add(kind)
        return value
    if hasattr(value, "dtype"):
        return copy.deepcopy(value)
    if hasattr(value, "to_pylist"):
        return value  # Arrow's arrays never change.
    items = map(_copied, value)
    return tuple(items) if isinstance(value, tuple) else list(items)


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


def _by_key(rows: Sequence[Mapping[str, object]], prefix: str = "") -> list[Piece]:
    keys = dict.fromkeys(itertools.chain.from_iterable(rows))
    are_whole = set(map(len, rows)) == {len(keys)}
    return [
        Piece(
            f"{prefix}{key}",
            [row.get(key) for row in rows],
            missing=b"" if are_whole else bytes(key not in row for row in rows),
        )
        for key in keys
    ]


def _chosen(pieces: list[Piece], names: list[str]) -> list[Piece]:
    """Those that `columns=` asks for. Its names are matched as a table's are."""
    wanted = _core.ColumnNames(names)
    found = [(wanted.find(piece.name), piece) for piece in _by_column(pieces, wanted)]
    chosen = [replace(piece, name=names[place]) for place, piece in found if place is not None]
    if found and not chosen:
        raise ValueError(f"expected one of the keys {names}, found {[piece.name for piece in pieces]}")
    return chosen


def _by_column(pieces: list[Piece], columns: _core.ColumnNames) -> list[Piece]:
    """With dicts spread over dotted columns, and one piece for a column that rows spell in several ways."""
    joined: list[Piece] = []
    places: dict[int, int] = {}
    for piece in itertools.chain.from_iterable(_spread(piece, columns) for piece in pieces):
        column = columns.find(piece.name)
        place = len(joined) if column is None else places.setdefault(column, len(joined))
        if place < len(joined) and (both := _merged(joined[place], piece)):
            joined[place] = both
        else:
            joined.append(piece)
    return joined


def _spread(piece: Piece, columns: _core.ColumnNames) -> list[Piece]:
    """`m` as `m.n` and so on, if those are the columns and it holds dicts."""
    if not columns.is_group(piece.name) or hasattr(piece.values, "__arrow_c_array__"):
        return [piece]
    are_gaps = [value is None or (piece.is_from_pandas and _is_na(value)) for value in piece.values]
    rows: list[Any] = [{} if is_gap else value for value, is_gap in zip(piece.values, are_gaps, strict=True)]
    if not all(isinstance(row, Mapping) for row in rows):
        return [piece]
    parts = [replace(part, is_from_pandas=piece.is_from_pandas) for part in _by_key(rows, f"{piece.name}.")]
    return [leaf for part in parts for leaf in _spread(part, columns)]


def _is_na(value: object) -> bool:
    return sys.modules["pandas"].isna(value) is True


def _merged(first: Piece, second: Piece) -> Piece | None:
    """Nothing if some row has a value in both."""
    gaps = list(zip(first.missing, second.missing, strict=False))
    if not gaps or not all(map(any, gaps)):
        return None
    values = [
        b if is_missing else a for a, b, is_missing in zip(first.values, second.values, first.missing, strict=True)
    ]
    return replace(first, values=values, missing=bytes(map(all, gaps)))


def _piece(name: str, values: Any) -> Piece:
    if is_pandas(values, "Series") or is_pandas(values, "Index"):
        import numpy

        if isinstance(values.dtype, numpy.dtype) and values.dtype.kind in "Obiuf":
            return Piece(name, values.to_numpy(), is_from_pandas=True)
        import pyarrow

        return Piece(name, pyarrow.array(values))
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        found = type(values).__name__
        raise TypeError(f"expected the values of the column {name!r}, found a {found}; one row goes in a list")
    return Piece(name, values if hasattr(values, "__array__") or isinstance(values, Sequence) else list(values))


def _of_pieces(pieces: list[Piece], rows: int) -> Table:
    def batches(table_names: list[str]) -> Iterator[Batch]:
        for first in range(0, max(rows, 1), BATCH_ROWS):
            last = min(first + BATCH_ROWS, rows)
            parts = [replace(piece, values=_part(piece.values, first, last)) for piece in pieces]
            yield Batch(last - first, _by_column(parts, _core.ColumnNames(table_names)))

    return Table(batches)


def _part(values: Any, first: int, last: int) -> Any:
    part = values[first:last]
    if hasattr(part, "combine_chunks"):
        return part.chunk(0) if part.num_chunks == 1 else part.combine_chunks()
    if _is_polars(getattr(part, "dtype", None), "Object"):
        return part.to_list()
    # Any other polars series, whose objects would have lost their nanoseconds.
    return part.to_arrow() if hasattr(part, "to_arrow") else part
