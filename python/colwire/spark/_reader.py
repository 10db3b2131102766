"""Native files as Spark partitions."""

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import fs
from pyspark.sql.datasource import DataSourceReader, InputPartition
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from colwire import _core
from colwire._files import CHUNK_BYTES, read
from colwire._result import Result
from colwire.spark._folders import Keys, infer_type, keys_of
from colwire.spark._options import Options
from colwire.spark._paths import base_of, find_files, locate
from colwire.spark._schemas import arrow_schema

SPLIT_BYTES = 128 << 20

_KNOWN = (
    "columns",
    "base_path",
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
    keys: Keys  # The columns that its folders give.
    columns: list[str]  # Those to read from it.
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
        """That of the first file that has one, and then the keys of the folders."""
        columns = self._options.names("columns")
        files = [file for file, _ in self._files(columns)]
        for file in files:
            with self._open(file) as rows:
                if rows.columns:
                    fields = list(_spark_schema(rows))
                    break
        else:
            paths = ", ".join(self._options.paths)
            raise ValueError(f"no file of {paths} has a block to tell the columns; give a schema")
        keys = pa.schema((name, infer_type([file.keys[name] for file in files])) for name in files[0].keys)
        schema = StructType([*fields, *from_arrow_schema(keys)])
        return StructType([schema[name] for name in columns]) if columns else schema

    def partitions(self) -> Sequence[Split]:
        files = self._files(self._schema.names)
        with ThreadPoolExecutor() as threads:
            return [split for splits in threads.map(lambda found: self._split(*found), files) for split in splits]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        assert isinstance(partition, Split)
        schema = arrow_schema(self._schema)
        keys = {field.name: _key_value(partition, field) for field in schema if field.name in partition.keys}
        with self._open(partition, only_to_count=len(keys) == len(schema)) as rows:
            self._require_inferred_types(partition, rows)
            for batch in rows.batches():
                stored = iter(batch.columns)
                columns = [
                    pa.repeat(keys[field.name], len(batch)) if field.name in keys else self._cast(next(stored), field)
                    for field in schema
                ]
                yield pa.record_batch(columns, schema=schema)

    def _require_inferred_types(self, split: Split, rows: Result) -> None:
        """A cast that nobody asked for could round a float, drop a field or make a null zero."""
        inferred = [field for field in self._inferred or [] if field.name not in split.keys]
        if not inferred or not rows.columns:
            return
        for (name, type), found, first in zip(rows.columns, _spark_schema(rows), inferred, strict=True):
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

    def _files(self, columns: Sequence[str]) -> list[tuple[Split, int]]:
        """Each with its size, and with what it takes to get `columns`, or all if there are none."""
        files = [found for location in self._options.paths for found in self._files_at(location)]
        first = files[0][0]
        for file, _ in files:
            if file.keys.keys() != first.keys.keys():
                raise ValueError(
                    f"the folders of {file.path} give the columns {list(file.keys)}, "
                    f"but those of {first.path} give {list(first.keys)}"
                )
        stored = self._stored_columns([file for file, _ in files]) if first.keys else []
        keys = [name for name in first.keys if name not in stored]
        # The keys alone do not tell how many rows there are.
        to_read = [name for name in columns if name not in keys] or (stored[:1] if columns else [])
        return [
            (dataclasses.replace(file, keys={name: file.keys[name] for name in keys}, columns=to_read), size)
            for file, size in files
        ]

    def _files_at(self, location: str) -> list[tuple[Split, int]]:
        system, pattern = locate(location)
        base_path = self._options.text("base_path")
        base = locate(base_path)[1] if base_path else base_of(system, pattern)
        if not f"{pattern}/".startswith(f"{base.rstrip('/')}/"):
            raise ValueError(f"{location} is not in the base_path {base_path}")
        files = [(Split(system, at.path, keys_of(at.path, base), []), at.size) for at in find_files(system, pattern)]
        if not files:
            raise FileNotFoundError(f"no file matches {location}")
        return files

    def _stored_columns(self, files: Sequence[Split]) -> list[str]:
        for file in files:
            with self._open(file) as rows:
                if rows.columns:
                    return [name for name, _ in rows.columns]
        return []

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
            ends = _core.block_ends(lambda: stream.read(CHUNK_BYTES), file.path, layout, file.columns[0])
        splits, start = [], 0
        for end in ends:
            if end - start >= wanted or end == ends[-1]:
                splits.append(dataclasses.replace(file, start=start, end=end))
                start = end
        return splits

    @contextlib.contextmanager
    def _open(self, split: Split, only_to_count: bool = False) -> Iterator[Result]:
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
                columns=split.columns,
                compressed=self._compressed,
                revision=self._revision,
                binary_types=self._binary_types,
                server_version=self._server_version,
                binary_strings=only_to_count or self._options.flag("binary_strings"),
                dictionaries=False,
            ) as rows,
        ):
            yield rows


def _key_value(split: Split, field: pa.Field) -> pa.Scalar:
    try:
        return pa.array([split.keys[field.name]], pa.string()).cast(field.type)[0]
    except pa.ArrowException as error:
        raise ValueError(f"{split.path}: column {field.name!r}: {error}") from None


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
