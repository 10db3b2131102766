"""Files from one format to another, with pyarrow for Parquet and Arrow IPC."""

from __future__ import annotations

import contextlib
import pathlib
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Unpack

from colwire._files import arrow_format, read, write
from colwire._types import InputOptions, OutputOptions, Path, Progress

if TYPE_CHECKING:
    import pyarrow

ROW_GROUP_BYTES = 64 << 20


def convert(
    source: Path,
    target: Path,
    *,
    lossless: bool = False,
    binary_strings: bool | None = None,
    null_as_default: bool = False,
    on_progress: Callable[[Progress], object] | None = None,
    output: OutputOptions | None = None,
    **options: Unpack[InputOptions],
) -> int:
    """Copies a file into another format in flat memory, and returns the number of rows.

    The extensions decide: `.parquet`; `.arrow`, `.feather` or `.ipc` for an Arrow file; `.arrows` for an Arrow stream;
    any other as in `read` and `write`. `options` are those of `read`, and `output` is a dict of those of `write`. From
    Parquet or Arrow only `columns` applies, and `structure` and `round`, which then say what types to write. The
    target appears only when it is whole.
    """
    import pyarrow

    source_format, target_format = arrow_format(source), arrow_format(target)
    if output and target_format:
        raise TypeError(f"output does not apply to {target}")
    failure: BaseException | None = None
    rows = 0

    def watched(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        nonlocal failure, rows
        try:
            for batch in batches:
                rows += batch.num_rows
                if on_progress:
                    on_progress(Progress(read_rows=rows))
                yield batch
        except (Exception, KeyboardInterrupt) as error:
            failure = error  # Only its message would get through Arrow's C interface.
            raise

    with contextlib.ExitStack() as stack:
        if source_format:
            structure, round = options.pop("structure", None), options.pop("round", False)
            schema, batches = read_arrow(stack, source, source_format, list(options.pop("columns", ())))
            if options or (structure and target_format):
                raise TypeError(f"{', '.join(options) or 'structure'} does not apply to {source}")
        else:
            structure, round = None, False
            result = read(
                source,
                lossless=lossless or not target_format,
                binary_strings=binary_strings if target_format else None,
                dictionaries=target_format == "stream",  # A file takes one dictionary for all its batches.
                **options,
            )
            schema, batches = pyarrow.schema(stack.enter_context(result)), result.batches()
        try:
            if target_format:
                _write_arrow(pathlib.Path(target), target_format, schema, watched(batches))
            else:
                stream = pyarrow.RecordBatchReader.from_batches(schema, watched(batches))
                write(
                    target, stream, structure=structure, null_as_default=null_as_default, round=round, **(output or {})
                )
        except Exception:
            if failure:
                raise failure from None
            raise
    return rows


def read_arrow(
    stack: contextlib.ExitStack, path: Path, format: str, columns: list[str]
) -> tuple[pyarrow.Schema, Iterable[pyarrow.RecordBatch]]:
    import pyarrow.ipc
    import pyarrow.parquet

    file = stack.enter_context(pyarrow.OSFile(str(pathlib.Path(path))))
    if format == "parquet":
        parquet = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        schema = parquet.schema_arrow
        # One group at a time: pyarrow cannot join the nested dictionaries of two.
        batches = (
            batch
            for group in range(parquet.num_row_groups)
            for batch in parquet.iter_batches(row_groups=[group], columns=columns or None)
        )
    elif format == "file":
        reader = pyarrow.ipc.open_file(file)
        schema, batches = reader.schema, (reader.get_batch(index) for index in range(reader.num_record_batches))
    else:
        batches = pyarrow.ipc.open_stream(file)
        schema = batches.schema
    if not columns:
        return schema, batches
    return pyarrow.schema(schema.field(name) for name in columns), (batch.select(columns) for batch in batches)


def _write_arrow(
    path: pathlib.Path, format: str, schema: pyarrow.Schema, batches: Iterable[pyarrow.RecordBatch]
) -> None:
    import pyarrow.ipc
    import pyarrow.parquet

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".colwire-") as folder:
        draft = pathlib.Path(folder, path.name)
        if format == "parquet":
            with pyarrow.parquet.ParquetWriter(draft, schema, compression="zstd") as writer:
                for group in _row_groups(batches):
                    writer.write_table(pyarrow.Table.from_batches(group, schema))
        else:
            with (pyarrow.ipc.new_file if format == "file" else pyarrow.ipc.new_stream)(str(draft), schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
        draft.replace(path)


def _row_groups(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[list[pyarrow.RecordBatch]]:
    """A row group for each small block would make the file slow to read."""
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        size += batch.nbytes
        if size >= ROW_GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
