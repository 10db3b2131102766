"""Native files as Spark partitions."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import fs
from pyspark.sql.datasource import DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from colwire import _core
from colwire._files import CHUNK_BYTES, read
from colwire._result import Result
from colwire.spark._options import Options
from colwire.spark._paths import find_files, locate

SPLIT_BYTES = 128 << 20

_KNOWN = (
    "columns",
    "split_bytes",
    "compressed",
    "revision",
    "binary_types",
    "server_version",
    "binary_strings",
    "truncate_times",
)
_CODECS = {"gz": "gzip", "zst": "zstd", "lz4": "lz4"}


@dataclass
class Split(InputPartition):
    """The blocks of a file from byte `start` to byte `end`. With no `end` it is the whole file."""

    system: fs.FileSystem
    path: str
    start: int = 0
    end: int | None = None

    @property
    def codec(self) -> str | None:
        return _CODECS.get(self.path.rpartition(".")[2])


@dataclass
class _Stretch:
    """A file object that ends after `left` bytes, if that is set."""

    file: pa.NativeFile
    name: str
    left: int | None

    def read(self, size: int) -> bytes:
        chunk: bytes = self.file.read(size if self.left is None else min(size, self.left))
        if self.left is not None:
            self.left -= len(chunk)
        return chunk


class NativeReader(DataSourceReader):
    def __init__(self, options: Mapping[str, str], schema: StructType, inferred: StructType | None = None) -> None:
        self._options = Options(options, _KNOWN)
        self._schema = schema
        self._inferred = inferred
        self._revision = self._options.number("revision")
        self._binary_types = self._options.flag("binary_types")
        self._server_version = self._options.text("server_version") or ""
        self._compressed = self._options.flag("compressed")

    def infer_schema(self) -> StructType:
        """That of the first file that has one."""
        columns = [name.strip() for name in (self._options.text("columns") or "").split(",") if name.strip()]
        for file, _ in self._files():
            with self._open(file, columns) as rows:
                if rows.columns:
                    return _spark_schema(rows)
        raise ValueError(f"no file of {', '.join(self._options.paths)} has a block to tell the columns; give a schema")

    def partitions(self) -> Sequence[Split]:
        with ThreadPoolExecutor() as threads:
            return [
                split for splits in threads.map(lambda found: self._split(*found), self._files()) for split in splits
            ]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        assert isinstance(partition, Split)
        schema = to_arrow_schema(self._schema, timezone="UTC")
        with self._open(partition, schema.names) as rows:
            self._require_inferred_types(partition, rows)
            for batch in rows.batches():
                columns = [self._cast(column, field) for column, field in zip(batch.columns, schema, strict=True)]
                yield pa.record_batch(columns, schema=schema)

    def _require_inferred_types(self, split: Split, rows: Result) -> None:
        """A cast that nobody asked for could round a float, drop a field or make a null zero."""
        if self._inferred is None or not rows.columns:
            return
        for (name, type), found, first in zip(rows.columns, _spark_schema(rows), self._inferred, strict=True):
            if found != first:
                raise ValueError(
                    f"{split.path}: column {name!r} is {type}, unlike in the first file; give a schema that suits all"
                )

    def _cast(self, column: pa.Array, field: pa.Field) -> pa.Array:
        try:
            return _cast(column, field.type, self._options.flag("truncate_times"))
        except pa.ArrowException as error:
            hint = ""
            with contextlib.suppress(pa.ArrowException):
                _cast(column, field.type, truncate_times=True)
                hint = "; set truncate_times to drop the digits past microseconds"
            raise ValueError(f"column {field.name!r}: {error}{hint}") from None

    def _files(self) -> list[tuple[Split, int]]:
        files = []
        for location in self._options.paths:
            system, pattern = locate(location)
            found = [(Split(system, info.path), info.size) for info in find_files(system, pattern)]
            if not found:
                raise FileNotFoundError(f"no file matches {location}")
            files += found
        return files

    def _split(self, file: Split, size: int) -> list[Split]:
        """Native has no marks to seek to, so this passes over the whole file once. It builds only one column."""
        wanted = self._options.number("split_bytes", SPLIT_BYTES)
        if size <= wanted or self._compressed or file.codec:
            return [file]
        layout: dict[str, object] = {
            "revision": self._revision,
            "binary_types": self._binary_types,
            "server_version": self._server_version,
        }
        with file.system.open_input_file(file.path) as stream:
            ends = _core.block_ends(lambda: stream.read(CHUNK_BYTES), file.path, layout, self._schema.names[0])
        splits, start = [], 0
        for end in ends:
            if end - start >= wanted or end == ends[-1]:
                splits.append(Split(file.system, file.path, start, end))
                start = end
        return splits

    @contextlib.contextmanager
    def _open(self, split: Split, columns: Sequence[str]) -> Iterator[Result]:
        if split.end is None:
            stretch = _Stretch(split.system.open_input_stream(split.path, compression=split.codec), split.path, None)
        else:
            name = f"{split.path} from byte {split.start}"
            stretch = _Stretch(split.system.open_input_file(split.path), name, split.end - split.start)
            stretch.file.seek(split.start)
        with (
            stretch.file,
            read(
                stretch,
                format="Native",
                columns=columns,
                compressed=self._compressed,
                revision=self._revision,
                binary_types=self._binary_types,
                server_version=self._server_version,
                binary_strings=self._options.flag("binary_strings"),
                dictionaries=False,
            ) as rows,
        ):
            yield rows


def _cast(column: pa.Array, type: pa.DataType, truncate_times: bool) -> pa.Array:
    return column.cast(options=pc.CastOptions(type, allow_time_truncate=truncate_times))


def _spark_schema(rows: Result) -> StructType:
    return from_arrow_schema(pa.schema(map(_for_spark, pa.schema(rows))))


def _for_spark(field: pa.Field) -> pa.Field:
    """`field` in the types that Spark has: no unsigned integer, and times in microseconds."""
    type = field.type
    if pa.types.is_large_list(type):
        type = pa.list_(_for_spark(type.value_field))
    elif pa.types.is_struct(type):
        type = pa.struct(map(_for_spark, type))
    elif pa.types.is_unsigned_integer(type):
        type = {8: pa.int16(), 16: pa.int32(), 32: pa.int64(), 64: pa.decimal128(20, 0)}[type.bit_width]
    elif pa.types.is_timestamp(type):
        type = pa.timestamp("us", "UTC")
    elif pa.types.is_duration(type):
        type = pa.duration("us")
    elif pa.types.is_large_string(type):
        type = pa.string()
    elif pa.types.is_large_binary(type) or pa.types.is_fixed_size_binary(type):
        type = pa.binary()
    return field.with_type(type)
