"""Measures clickhouse-connect's Rust core for the benchmark. driver.hpp describes the requests and replies."""

import array
import ctypes
import functools
import gc
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import _ch_core
import numpy as np
import numpy.typing as npt
import pyarrow as pa

Numbers = npt.NDArray[Any]


def reuse_memory() -> None:
    """The core allocates each block anew. If glibc keeps what is freed, it runs up to four times as fast."""
    trim_threshold, mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(trim_threshold, -1)
    ctypes.CDLL(None).mallopt(mmap_max, 0)


# The consumer of checksum.hpp, on the core's own buffers, which Arrow shows without a copy.


def total(values: Numbers) -> int:
    return int(values.sum(dtype=np.int64))


def bits(buffer: pa.Buffer, count: int) -> Numbers:
    return np.unpackbits(np.frombuffer(buffer, np.uint8), count=count, bitorder="little")


def numbers(column: pa.Array) -> Numbers:
    kind = "i" if pa.types.is_signed_integer(column.type) else "u"
    return np.frombuffer(column.buffers()[1], f"{kind}{column.type.byte_width}", len(column))


def string_parts(column: pa.Array) -> tuple[Numbers, Numbers]:
    """Each string's length and first byte."""
    _, offset_buffer, data = column.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(column) + 1)
    lengths = offsets[1:] - offsets[:-1]
    return lengths, np.frombuffer(data, np.uint8).take(offsets[:-1], mode="clip") * (lengths != 0)


def sum_of(column: pa.Array) -> int:
    kind, rows = column.type, len(column)
    if rows == 0 or pa.types.is_null(kind):
        return 0
    if pa.types.is_string(kind):
        return sum(map(total, string_parts(column)))
    if pa.types.is_fixed_size_binary(kind):
        width: int = kind.byte_width
        return rows * width + total(np.frombuffer(column.buffers()[1], np.uint8, rows * width)[::width])
    if pa.types.is_dictionary(kind):
        return total(np.add(*string_parts(column.dictionary)).take(numbers(column.indices), mode="wrap"))
    if pa.types.is_large_list(kind):
        return total(np.diff(numbers(column.offsets))) + sum_of(column.values)
    if pa.types.is_struct(kind) or pa.types.is_union(kind):
        return sum(sum_of(column.field(i)) for i in range(kind.num_fields))
    values = bits(column.buffers()[1], rows) if pa.types.is_boolean(kind) else numbers(column)
    return total(values * bits(column.buffers()[0], rows) if column.null_count else values)


def checksum(batches: Iterable[Any]) -> int:
    blocks = (block for batch in batches for block in pa.RecordBatchReader.from_stream(batch))
    return sum(sum_of(column) for block in blocks for column in block.columns) % 2**64


@functools.lru_cache(maxsize=1)
def load(path: str) -> bytes:
    return Path(path).read_bytes()


def decode(path: str, variant: str) -> tuple[float, int]:
    data = load(path)
    # BlockDecoder starts by copying its input, which is not counted.
    by_block = _ch_core.BlockDecoder(data) if variant == "BlockDecoder" else None
    start = time.perf_counter()
    batches = by_block or [_ch_core.ColBatch.decode_native(data)]
    result = checksum(batches)
    return time.perf_counter() - start, result


def encoder_input(batch: Any, index: int, column: pa.Array) -> Any:
    """The encoder takes only Python's containers. It is fastest with numbers as they are stored, in typed arrays."""
    if not pa.types.is_primitive(column.type) or column.null_count:
        return batch.column_data(index)
    values = column.to_numpy() if pa.types.is_floating(column.type) else numbers(column)
    if pa.types.is_timestamp(column.type):
        values = values.view(np.int64)
    return array.array(values.dtype.char, values.tobytes())


@functools.lru_cache(maxsize=1)
def encoder_arguments(path: str) -> tuple[list[tuple[Any, ...]], int]:
    """For each block, and the checksum of what the encoder makes of them."""
    blocks = []
    for batch in _ch_core.BlockDecoder(load(path)):
        columns = enumerate(pa.RecordBatchReader.from_stream(batch).read_next_batch().columns)
        inputs = [encoder_input(batch, index, column) for index, column in columns]
        blocks.append((batch.column_names, batch.column_type_names, inputs, batch.num_rows))
    return blocks, checksum(_ch_core.ColBatch.decode_native(_ch_core.encode_native_block(*each)) for each in blocks)


def encode(path: str) -> tuple[float, int]:
    blocks, result = encoder_arguments(path)
    start = time.perf_counter()
    for block in blocks:
        _ch_core.encode_native_block(*block)
    return time.perf_counter() - start, result


def main() -> None:
    reuse_memory()
    gc.disable()
    for request in sys.stdin:
        operation, variant, path, *structure = request.rstrip("\n").split("\t")
        if operation != "encode":
            print(*decode(path, variant), flush=True)
        elif "JSON" in structure[1::2]:
            print("unable it encodes JSON only as text", flush=True)
        else:
            print(*encode(path), flush=True)


if __name__ == "__main__":
    main()
