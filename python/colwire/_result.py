"""Rows on their way into a dataframe."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from colwire import _core, _tables

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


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

    def batches(self) -> Iterator[pyarrow.RecordBatch]:
        """One batch for each block, in flat memory."""
        import pyarrow

        with self._stream(self._mapping) as stream, pyarrow.RecordBatchReader.from_stream(stream) as reader:
            yield from reader

    def to_arrow(self) -> pyarrow.Table:
        import pyarrow

        with self._stream(self._mapping) as stream:
            return pyarrow.table(stream)

    def to_polars(self) -> polars.DataFrame:
        """It does not need pyarrow."""
        import polars

        with self._stream(self._mapping.with_views()) as stream:
            return polars.DataFrame(stream)

    def to_pandas(self) -> pandas.DataFrame:
        """Dictionaries are categorical. Other columns keep Arrow's types, so no NULL makes an integer a float."""
        import pandas
        import pyarrow

        return self.to_arrow().to_pandas(
            types_mapper=lambda type: None if pyarrow.types.is_dictionary(type) else pandas.ArrowDtype(type)
        )

    def totals(self) -> Result | None:
        """The row of a query's WITH TOTALS, once the other rows have been read."""
        rows = self._rows.totals()
        return Result(rows, self._mapping) if rows else None

    def close(self) -> None:
        """Gives up the rows that are left, and so cancels a query."""
        self._rows.close()

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<colwire.Result {self.structure}>"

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


def to_write(data: object, *, has_types: bool = False) -> contextlib.AbstractContextManager[object]:
    """`data` as it is to be written: a result with its own types, and a pandas frame without its row numbers.

    If the target `has_types`, they convert a frame's objects. Otherwise pyarrow guesses.
    """
    if isinstance(data, Result):
        return data._stream(_core.Mapping(lossless=True))
    if _tables.is_pandas(data):
        data = _tables.of_frame(data) if has_types else _tables.with_index_as_columns(data)
    return contextlib.nullcontext(data)
