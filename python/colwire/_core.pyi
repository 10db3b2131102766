import os
from collections.abc import Callable, Sequence

version: str

class Mapping:
    def __init__(
        self, lossless: bool = False, binary_strings: bool | None = None, dictionaries: bool = True
    ) -> None: ...

class Layout:
    def __init__(
        self, revision: int = 0, binary_types: bool = False, compressed: bool = False, threads: int = 1
    ) -> None: ...

class QueryOptions:
    def __init__(
        self,
        params: dict[str, str],
        settings: dict[str, str],
        query_id: str,
        on_progress: Callable[[int, int, int, int, int, float], object] | None,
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
    def __init__(self, url: str, password: str | None) -> None: ...
    def query(self, sql: str, options: QueryOptions, /) -> Rows: ...
    def execute(self, sql: str, options: QueryOptions, /) -> None: ...
    def insert(self, table: str, data: object, null_as_default: bool, options: QueryOptions) -> int: ...

def read(
    path: str | os.PathLike[str],
    read: Callable[[], bytes] | None,
    format: str | None,
    structure: str | None,
    columns: Sequence[str],
    timezone: str,
    csv_delimiter: str,
    layout: Layout,
) -> Rows: ...
def write(
    path: str | os.PathLike[str],
    write: Callable[[bytes], None] | None,
    data: object,
    format: str | None,
    structure: str | None,
    null_as_default: bool,
    compression: str | None,
    revision: int,
    binary_types: bool,
    threads: int,
) -> int: ...
def block_ends(read: Callable[[], bytes], name: str, layout: Layout, column: str, /) -> list[int]: ...
