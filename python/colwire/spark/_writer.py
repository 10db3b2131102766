"""Spark partitions as Native files.

Each attempt of a task writes a draft of its own in a folder that readers leave out. Spark names the attempts that
count, and only their drafts are moved into place.
"""

import contextlib
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql.datasource import DataSourceArrowWriter, WriterCommitMessage
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from colwire._files import write
from colwire.spark._options import Options
from colwire.spark._paths import find_files, locate

_KNOWN = ("structure", "compression", "null_as_default")


@dataclass
class Draft(WriterCommitMessage):
    path: str
    rows: int


class NativeWriter(DataSourceArrowWriter):
    def __init__(self, options: Mapping[str, str], schema: StructType, overwrite: bool) -> None:
        self._options = Options(options, _KNOWN)
        self._schema = schema
        self._overwrite = overwrite
        self._system, self._folder = locate(self._options.paths[0])
        self._job = uuid.uuid4().hex
        self._drafts = f"{self._folder}/_drafts-{self._job}"
        # Made here and not by the tasks, so that one which outlives an abort cannot bring it back.
        self._system.create_dir(self._drafts)

    def write(self, iterator: Iterator[pa.RecordBatch]) -> Draft:
        schema = to_arrow_schema(self._schema, timezone="UTC")
        path = f"{self._drafts}/{uuid.uuid4().hex}"
        with self._system.open_output_stream(path) as file:
            rows = write(
                file,
                pa.RecordBatchReader.from_batches(schema, (batch.cast(schema) for batch in iterator)),
                structure=self._options.text("structure"),
                null_as_default=self._options.flag("null_as_default"),
                compression=self._options.text("compression"),
            )
        return Draft(path, rows)

    def commit(self, messages: list[WriterCommitMessage | None]) -> None:
        drafts = [message for message in messages if isinstance(message, Draft)]
        older = list(find_files(self._system, self._folder)) if self._overwrite else []
        placed: list[str] = []
        try:
            # With no rows at all, one file still tells the columns.
            for draft in [draft for draft in drafts if draft.rows] or drafts[:1]:
                path = f"{self._folder}/part-{len(placed):05}-{self._job}.native"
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
