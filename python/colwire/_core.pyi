import os
from collections.abc import Callable

version: str

# The table of options: the type that each takes, by its name.
input_options: dict[str, type]
output_options: dict[str, type]
limits: dict[str, type]

class Mapping:
    def __init__(
        self,
        lossless: bool = False,
        binary_strings: bool | None = None,
        dictionaries: bool = True,
        threads: int = 1,
        maps: bool = False,
    ) -> None: ...
    def with_views(self) -> Mapping: ...
    def as_requested(self, schema: object, /) -> Mapping: ...

class QueryOptions:
    def __init__(
        self,
        params: dict[str, object],
        settings: dict[str, str],
        query_id: str,
        on_progress: Callable[[int, int, int, int, int, float], object] | None,
        timeout_ms: int,
        trace_parent: str,
    ) -> None: ...

class Rows:
    def columns(self) -> list[tuple[str, str]]: ...
    def structure(self) -> str: ...
    def arrow_schema(self, mapping: Mapping, /) -> object: ...
    def arrow_stream(self, mapping: Mapping, keep_error: bool) -> object: ...
    def raise_error(self) -> None: ...
    def totals(self) -> Rows | None: ...
    def close(self) -> None: ...

class Client:
    def __init__(self, url: str, password: str | None, limits: dict[str, object]) -> None: ...
    def query(self, sql: str, options: QueryOptions, /) -> Rows: ...
    def execute(self, sql: str, options: QueryOptions, /) -> None: ...
    def ping(self, options: QueryOptions, /) -> None: ...
    def counters(self) -> tuple[int, int, int, int, int, int, int, int]: ...

class InsertOptions:
    def __init__(
        self,
        query: QueryOptions,
        round: bool,
        null_as_default: bool,
        skip_unknown_columns: bool,
        on_create: Callable[[str], object] | None,
        threads: int,
        retries: int,
        accept_duplicates: bool,
    ) -> None: ...

class ColumnNames:
    def __init__(self, names: list[str], /) -> None: ...
    def find(self, name: str, /) -> int | None: ...
    def is_group(self, name: str, /) -> bool: ...

def insert_table(client: Client, table: str, options: InsertOptions, data: object) -> int: ...
def insert_file(
    client: Client,
    table: str,
    options: InsertOptions,
    paths: list[str | os.PathLike[str]],
    reading: dict[str, object],
    /,
) -> int: ...
def insert_unread(client: Client, table: str, options: InsertOptions, rows: Rows, /) -> int | None: ...
def convert(
    paths: list[str | os.PathLike[str]],
    target: str | os.PathLike[str],
    reading: dict[str, object],
    writing: dict[str, object],
    on_progress: Callable[[int, int, int], None] | None,
) -> int: ...
def read(
    paths: list[str | os.PathLike[str]],
    read: Callable[[], bytes] | None,
    never_waits: bool,
    memory_map: bool,
    options: dict[str, object],
) -> Rows: ...
def write(
    path: str | os.PathLike[str],
    write: Callable[[bytes], None] | None,
    data: object,
    structure: str | None,
    null_as_default: bool,
    round: bool,
    options: dict[str, object],
) -> int: ...
def block_ends(read: Callable[[], bytes], name: str, options: dict[str, object], column: str, /) -> list[int]: ...
