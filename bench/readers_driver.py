"""Measures the readers of text in pyarrow, polars and DuckDB, on two threads. driver.hpp describes the requests."""

import os
import sys
import time
from typing import Any

THREADS = 2
os.environ["POLARS_MAX_THREADS"] = str(THREADS)  # It is read on import.

import duckdb  # noqa: E402
import polars as pl  # noqa: E402
import pyarrow as pa  # noqa: E402
import pyarrow.csv  # noqa: E402
import pyarrow.json  # noqa: E402

# ClickHouse's type, as Arrow and DuckDB call it.
TYPES = {
    "DateTime64(3, 'UTC')": (pa.timestamp("ms"), "TIMESTAMP"),
    "String": (pa.string(), "VARCHAR"),
    "Int64": (pa.int64(), "BIGINT"),
    "UInt16": (pa.uint16(), "USMALLINT"),
    "UInt32": (pa.uint32(), "UINTEGER"),
    "Float64": (pa.float64(), "DOUBLE"),
    "Nullable(UInt32)": (pa.uint32(), "UINTEGER"),
}
NULL = "\\N"

Structure = dict[str, str]


def arrow_schema(structure: Structure) -> pa.Schema:
    return pa.schema({name: TYPES[type][0] for name, type in structure.items()})


def with_pyarrow(path: str, structure: Structure) -> Any:
    schema = arrow_schema(structure)
    if not path.endswith("CSV"):
        return pyarrow.json.read_json(path, parse_options=pyarrow.json.ParseOptions(explicit_schema=schema))
    return pyarrow.csv.read_csv(
        path,
        read_options=pyarrow.csv.ReadOptions(column_names=schema.names),
        convert_options=pyarrow.csv.ConvertOptions(column_types=schema, null_values=[NULL], check_utf8=False),
    )


def with_polars(path: str, structure: Structure) -> Any:
    schema = pl.DataFrame(arrow_schema(structure).empty_table()).schema
    if not path.endswith("CSV"):
        return pl.read_ndjson(path, schema=schema)
    return pl.read_csv(path, has_header=False, schema=schema, null_values=NULL)


def with_duckdb(path: str, structure: Structure) -> Any:
    columns = {name: TYPES[type][1] for name, type in structure.items()}
    reader = "read_csv($1, columns = $2, auto_detect = false, header = false, nullstr = $3)"
    arguments: list[object] = [path, columns, NULL]
    if not path.endswith("CSV"):
        reader, arguments = "read_json($1, columns = $2, format = 'newline_delimited')", arguments[:2]
    with duckdb.connect(config={"threads": THREADS}) as database:
        return database.sql(f"SELECT * FROM {reader}", params=arguments).to_arrow_table()


def main() -> None:
    pa.set_cpu_count(THREADS)
    readers = {"pyarrow": with_pyarrow, "polars": with_polars, "DuckDB": with_duckdb}
    for request in sys.stdin:
        _, reader, path, *structure = request.rstrip("\n").split("\t")
        start = time.perf_counter()
        table = readers[reader](path, dict(zip(structure[::2], structure[1::2], strict=True)))
        seconds, rows = time.perf_counter() - start, len(table)
        del table  # Before the reply, so that freeing it takes no time from the next side.
        print(seconds, rows, flush=True)


if __name__ == "__main__":
    main()
