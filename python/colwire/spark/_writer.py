"""Spark partitions as Native files.

Each attempt of a task writes drafts of its own in a folder that readers leave out. Spark names the attempts that
count, and only their drafts are moved into place.
"""

import contextlib
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql.datasource import DataSourceArrowWriter, WriterCommitMessage
from pyspark.sql.types import StructType

from colwire._files import write
from colwire.spark._folders import check_key_type, folder_for, split_by_keys
from colwire.spark._options import Options
from colwire.spark._paths import find_files, locate
from colwire.spark._schemas import arrow_schema

GATHERED_BYTES = 128 << 20

_KNOWN = ("structure", "compression", "null_as_default", "partition_by")


@dataclass
class Draft:
    path: str
    rows: int
    folder: str  # That it is meant for.


@dataclass
class Drafts(WriterCommitMessage):
    files: list[Draft]


class NativeWriter(DataSourceArrowWriter):
    def __init__(self, options: Mapping[str, str], schema: StructType, overwrite: bool) -> None:
        self._options = Options(options, _KNOWN)
        self._schema = arrow_schema(schema)
        self._keys = self._options.names("partition_by")
        self._check_keys()
        self._overwrite = overwrite
        self._system, self._folder = locate(self._options.paths[0])
        self._job = uuid.uuid4().hex
        self._drafts = f"{self._folder}/_drafts-{self._job}"
        # Made here and not by the tasks, so that one which outlives an abort cannot bring it back.
        self._system.create_dir(self._drafts)

    def _check_keys(self) -> None:
        for name in self._keys:
            if self._schema.names.count(name) != 1 or self._keys.count(name) != 1:
                raise ValueError(f"expected partition_by to name each of its columns once, found {name!r}")
            check_key_type(self._schema.field(name))
        if self._keys and len(self._keys) == len(self._schema):
            raise ValueError("partition_by leaves no column for the files")

    def write(self, iterator: Iterator[pa.RecordBatch]) -> Drafts:
        batches = (batch.cast(self._schema) for batch in iterator)
        if not self._keys:
            return Drafts([self._draft(pa.RecordBatchReader.from_batches(self._schema, batches), self._folder)])
        drafts = [
            self._draft(rows, f"{self._folder}/{folder_for(keys)}")
            for table in _gathered(batches)
            for keys, rows in split_by_keys(table, self._keys)
        ]
        if not drafts:
            no_rows = self._schema.empty_table().drop_columns(self._keys)
            drafts.append(self._draft(no_rows, f"{self._folder}/{folder_for(dict.fromkeys(self._keys))}"))
        return Drafts(drafts)

    def _draft(self, data: pa.Table | pa.RecordBatchReader, folder: str) -> Draft:
        path = f"{self._drafts}/{uuid.uuid4().hex}"
        with self._system.open_output_stream(path) as file:
            rows = write(
                file,
                data,
                structure=self._options.text("structure"),
                null_as_default=self._options.flag("null_as_default"),
                compression=self._options.text("compression"),
            )
        return Draft(path, rows, folder)

    def commit(self, messages: list[WriterCommitMessage | None]) -> None:
        drafts = [draft for message in messages if isinstance(message, Drafts) for draft in message.files]
        older = list(find_files(self._system, self._folder)) if self._overwrite else []
        placed: list[str] = []
        try:
            # With no rows at all, one file still tells the columns.
            for draft in [draft for draft in drafts if draft.rows] or drafts[:1]:
                path = f"{draft.folder}/part-{len(placed):05}-{self._job}.native"
                self._system.create_dir(draft.folder)
                self._system.move(draft.path, path)
                placed.append(path)
        except OSError:
            for path in placed:
                self._system.delete_file(path)
            raise
        for file in older:
            self._system.delete_file(file.path)
        self._drop_drafts()

    def abort(self, messages: list[WriterCommitMessage | None]) -> None:
        self._drop_drafts()

    def _drop_drafts(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            self._system.delete_dir(self._drafts)


def _gathered(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    """As many rows as a task may hold. Each folder gets a file from each such table, so none stays open."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size >= GATHERED_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)
