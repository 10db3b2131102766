"""What the library asks of Apache Arrow, answered with pyarrow. src/formats/arrow_files/library.hpp has the contract.

A number that is called `address` is that of one of Arrow's C structs.
"""

from collections.abc import Callable, Iterator

try:
    import pyarrow
    import pyarrow.fs
    import pyarrow.ipc
    import pyarrow.parquet
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("Parquet, Arrow files and object stores need pyarrow; pip install pyarrow") from error

# Its name, whether it is a folder, its size, and when it was changed.
Entry = tuple[str, bool, int | None, int]


class _Input:
    closed = False

    def __init__(self, read: Callable[[int, int], bytes], size: int) -> None:
        self._read, self._size, self._place = read, size, 0

    def read(self, size: int) -> bytes:
        data = self._read(self._place, size)
        self._place += len(data)
        return data

    def seek(self, offset: int, whence: int = 0) -> None:
        self._place = offset + (0, self._place, self._size)[whence]

    def tell(self) -> int:
        return self._place

    def close(self) -> None:
        pass


class _Output:
    closed = False

    def __init__(self, write: Callable[[bytes], None]) -> None:
        self._write = write

    def write(self, data: bytes) -> None:
        self._write(bytes(data))

    def close(self) -> None:
        pass


class Reader:
    def __init__(
        self,
        container: str,
        read: Callable[[int, int], bytes],
        size: int,
        use_threads: bool,
        buffer_bytes: int,
        int96_as_microseconds: bool,
    ) -> None:
        self._container, self._use_threads, self._buffer_bytes = container, use_threads, buffer_bytes
        self._file = pyarrow.PythonFile(_Input(read, size), mode="r")
        self._int96_unit = "us" if int96_as_microseconds else "ns"
        self._checks_contents = False
        self._fields: list[int] = []
        self._leaves: list[int] = []
        self._reader = self._open([])
        self._schema = self._reader.schema_arrow if container == "parquet" else self._reader.schema

    def schema(self, address: int) -> None:
        self._schema._export_to_c(address)

    def row_groups(self) -> list[tuple[int, int]]:
        groups = map(self._reader.metadata.row_group, range(self._reader.num_row_groups))
        return [(group.num_rows, group.total_byte_size) for group in groups]

    def int96_leaves(self) -> list[int]:
        schema = self._reader.schema
        return [leaf for leaf in range(len(schema)) if schema.column(leaf).physical_type == "INT96"]

    def select(self, fields: list[int], leaves: list[int], dictionaries: list[int], checks_contents: bool) -> None:
        self._fields, self._leaves, self._checks_contents = fields, leaves, checks_contents
        if self._container != "stream":
            self._reader = self._open(dictionaries)
        whole = self._reader.schema_arrow if self._container == "parquet" else self._schema
        self._schema = pyarrow.schema([whole.field(field) for field in fields], whole.metadata)

    def batches(self, group: int, batch_rows: int) -> Iterator[pyarrow.RecordBatch]:
        if self._container == "parquet":
            groups = [group] if group >= 0 else []
            batches = self._reader.reader.iter_batches(batch_rows, groups, self._leaves, self._use_threads)
        elif self._container == "file":
            batches = map(self._reader.get_batch, range(self._reader.num_record_batches))
        else:
            batches = (batch.select(self._fields) for batch in self._reader)
        for batch in batches:
            batch.validate(full=self._checks_contents)
            yield batch

    def _open(self, dictionaries: list[int]) -> pyarrow.parquet.ParquetFile:
        if self._container == "parquet":
            return pyarrow.parquet.ParquetFile(
                self._file,
                read_dictionary=dictionaries,
                buffer_size=self._buffer_bytes,
                pre_buffer=False,
                coerce_int96_timestamp_unit=self._int96_unit,
                page_checksum_verification=True,
            )
        options = pyarrow.ipc.IpcReadOptions(use_threads=self._use_threads, included_fields=self._fields)
        open_ipc = pyarrow.ipc.open_file if self._container == "file" else pyarrow.ipc.open_stream
        return open_ipc(self._file, options=options)


class Writer:
    def __init__(
        self, container: str, write: Callable[[bytes], None], address: int, use_threads: bool, codec: str, level: int
    ) -> None:
        self._schema = pyarrow.Schema._import_from_c(address)
        self._is_parquet = container == "parquet"
        self._group: list[pyarrow.RecordBatch] = []
        file = pyarrow.PythonFile(_Output(write), mode="w")
        zstd_level = level if codec == "zstd" else None
        if self._is_parquet:
            self._writer = pyarrow.parquet.ParquetWriter(
                file, self._schema, compression=codec, compression_level=zstd_level, write_page_checksum=True
            )
        else:
            compression = None if codec == "none" else pyarrow.Codec(codec, zstd_level)
            options = pyarrow.ipc.IpcWriteOptions(compression=compression, use_threads=use_threads)
            new_ipc = pyarrow.ipc.new_file if container == "file" else pyarrow.ipc.new_stream
            self._writer = new_ipc(file, self._schema, options=options)

    def write(self, address: int) -> None:
        batch = pyarrow.RecordBatch._import_from_c(address, self._schema)
        if self._is_parquet:
            self._group.append(batch)  # pyarrow writes a row group only in one call.
        else:
            self._writer.write_batch(batch)

    def end_group(self) -> None:
        if self._is_parquet:
            group, self._group = pyarrow.Table.from_batches(self._group), []
            self._writer.write_table(group, row_group_size=group.num_rows)

    def finish(self) -> None:
        self._writer.close()


class Store:
    def __init__(self, url: str) -> None:
        self._system, self._root = pyarrow.fs.FileSystem.from_uri(url)

    def find(self, path: str) -> Entry | None:
        info = self._system.get_file_info(self._root + path)
        return None if info.type == pyarrow.fs.FileType.NotFound else _entry(info)

    def entries(self, folder: str) -> list[Entry]:
        return [_entry(info) for info in self._system.get_file_info(pyarrow.fs.FileSelector(self._root + folder))]

    def open(self, path: str) -> pyarrow.NativeFile:
        return self._system.open_input_file(self._root + path)

    def create(self, path: str) -> pyarrow.NativeFile:
        return self._system.open_output_stream(self._root + path, compression=None)


def _entry(info: pyarrow.fs.FileInfo) -> Entry:
    return info.base_name, not info.is_file, info.size, info.mtime_ns or 0
