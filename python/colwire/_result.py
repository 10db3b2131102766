"""Rows on their way into a dataframe."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from colwire import _core, _notebook, _pandas, _tables

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_T = TypeVar("_T")


class Result:
    """The rows of a file or a query. They are read as they are asked for, and can be read once.

    Anything that takes an Arrow stream takes a result: `pyarrow.table(r)`, `polars.DataFrame(r)`, DuckDB. Those
    report a failure in an exception of their own, with our message. The methods here raise `colwire.Error`.
    """

    def __init__(self, rows: _core.Rows, mapping: _core.Mapping) -> None:
        self._rows = rows
        self._mapping = mapping

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The name and the ClickHouse type of each column."""
        return self._rows.columns()

    @property
    def structure(self) -> str:
        """The columns as `write` takes them: `id UInt64, name String`."""
        return self._rows.structure()

    def __arrow_c_schema__(self) -> object:
        return self._rows.arrow_schema(self._mapping)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        mapping = self._mapping if requested_schema is None else self._mapping.as_requested(requested_schema)
        return self._rows.arrow_stream(mapping, keep_error=False)

    def rows(self, *, round: bool = False) -> Iterator[tuple[Any, ...]]:
        """A tuple of Python's own values for each row, in flat memory.

        Python's times end at microseconds. A finer one is an error, unless `round` cuts it.
        """
        return itertools.chain.from_iterable(self._each_block(lambda block: block.rows(self._mapping, round)))

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        """One batch for each block, in flat memory."""
        return self._each_block(lambda block: batch_of(block, self._mapping))

    def to_arrow(self) -> pyarrow.Table:
        import pyarrow

        with self._stream(self._mapping) as stream:
            return pyarrow.table(stream)

    def to_polars(self) -> polars.DataFrame:
        """It does not need pyarrow."""
        import polars

        with self._stream(self._mapping.with_views()) as stream:
            return polars.DataFrame(stream)

    def to_pandas(self, *, dtype_backend: _pandas.Backend = "pyarrow") -> pandas.DataFrame:
        """Enum and LowCardinality are categorical. Other columns keep Arrow's types, or get NumPy's with "numpy".

        Either way no NULL makes an integer a float: NumPy has no such integers, so those columns get pandas' own.
        """
        _pandas.check_backend(dtype_backend)
        return _pandas.frame_of(self.to_arrow(), [type for _, type in self.columns], dtype_backend)

    def totals(self) -> Result | None:
        """The row of a query's WITH TOTALS, once the other rows have been read."""
        rows = self._rows.totals()
        return Result(rows, self._mapping) if rows else None

    def close(self) -> None:
        """Gives up the rows that are left, and so cancels a query. Another thread that is reading them raises."""
        self._rows.close()

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<colwire.Result {self.structure}>"

    def _repr_html_(self) -> str:
        """For a notebook. The rows that it shows stay to be read."""
        return _notebook.table_of(self._rows)

    def _each_block(self, convert: Callable[[_core.Block], _T]) -> Generator[_T, None, None]:
        self._rows.claim()
        with self:
            yield from map(convert, iter(self._rows.next_block, None))

    @contextlib.contextmanager
    def _stream(self, mapping: _core.Mapping) -> Iterator[_WatchedStream]:
        """If the stream fails, its own exception takes the place of the one that its consumer makes."""
        try:
            yield _WatchedStream(self._rows, mapping)
        except Exception:
            try:
                self._rows.raise_error()
            except BaseException as cause:
                raise cause from None
            raise


@dataclass
class _WatchedStream:
    rows: _core.Rows
    mapping: _core.Mapping

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.rows.arrow_stream(self.mapping, keep_error=True)


@dataclass
class _Batch:
    capsules: tuple[object, object]

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self.capsules


def batch_of(block: _core.Block, mapping: _core.Mapping) -> pyarrow.RecordBatch:
    import pyarrow

    return pyarrow.record_batch(_Batch(block.arrow_array(mapping)))


def to_write(data: object, *, has_types: bool = False) -> contextlib.AbstractContextManager[object]:
    """`data` as it is to be written: a result with its own types, and a pandas frame without its row numbers.

    If the target `has_types`, they convert a frame's objects. Otherwise pyarrow guesses.
    """
    if isinstance(data, Result):
        return data._stream(_core.Mapping(lossless=True))
    if _tables.is_pandas(data):
        data = _tables.of_frame(data) if has_types else _tables.with_index_as_columns(data)
    return contextlib.nullcontext(data)
