"""A result's table as a pandas frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, get_args

if TYPE_CHECKING:
    import pandas
    import pyarrow

Backend = Literal["pyarrow", "numpy"]


def check_backend(backend: str) -> None:
    if backend not in get_args(Backend):
        raise ValueError(f'expected "pyarrow" or "numpy" for dtype_backend, found {backend!r}')


def frame_of(table: pyarrow.Table, types: list[str], backend: Backend) -> pandas.DataFrame:
    """`types` are ClickHouse's."""
    import pandas

    columns = {place: _series(table.select([place]), type, backend) for place, type in enumerate(types)}
    frame = pandas.DataFrame(columns, copy=False)
    frame.columns = table.column_names  # They may repeat.
    return frame


def _series(alone: pyarrow.Table, type: str, backend: Backend) -> pandas.Series:
    import pandas
    import pyarrow

    field = alone.field(0)
    if pyarrow.types.is_dictionary(field.type):
        series = alone.to_pandas().iloc[:, 0]
        # An Enum's categories are its labels, in the order of their numbers, which is how the server sorts it.
        return series if "Enum8(" in type or "Enum16(" in type else _with_categories_of_rows(series)
    if backend == "pyarrow":
        return pandas.Series(pandas.arrays.ArrowExtensionArray(alone.column(0)), copy=False)
    masked = None
    if field.nullable and pyarrow.types.is_integer(field.type):
        masked = pandas.api.types.pandas_dtype(str(field.type).replace("uint", "UInt").replace("int", "Int"))
    elif field.nullable and pyarrow.types.is_boolean(field.type):
        masked = pandas.BooleanDtype()
    frame = alone.to_pandas(types_mapper={field.type: masked}.get, date_as_object=False, integer_object_nulls=True)
    return frame.iloc[:, 0]


def _with_categories_of_rows(series: pandas.Series) -> pandas.Series:
    """In their own order, by which pandas sorts. A dictionary has that of arrival, and entries that no row has."""
    import numpy

    categories = series.cat.categories
    is_used = numpy.zeros(len(categories) + 1, dtype=bool)
    is_used[series.array.codes] = True  # NULL is -1.
    return series.cat.set_categories(categories[is_used[:-1]].sort_values())
