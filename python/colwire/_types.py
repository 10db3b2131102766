"""The values and options that the rest of the package shares."""

import enum
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypedDict

Path = str | os.PathLike[str]


class ErrorCode(enum.Enum):
    """What kind of thing went wrong. The numbers are those of the C++ enum."""

    INVALID_ARGUMENT = 0
    TYPE_MISMATCH = 1
    CORRUPT = 2
    TRUNCATED = 3
    UNSUPPORTED = 4
    LIMIT_EXCEEDED = 5
    IO = 6
    TIMEOUT = 7
    CANCELLED = 8
    SERVER = 9


@dataclass(eq=False)
class Error(Exception):
    """Bad data, a failed query or a wrong option. The parts of the location that are not known are empty."""

    message: str
    code: ErrorCode
    reason: str
    server_code: int = 0
    source: str = ""
    block: int | None = None
    line: int | None = None
    column: str = ""
    offset: int | None = None
    frame_offset: int | None = None

    def __post_init__(self) -> None:
        self.code = ErrorCode(self.code)

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Progress:
    """Totals since the start. What is not known is 0."""

    read_rows: int = 0
    read_bytes: int = 0
    written_rows: int = 0
    written_bytes: int = 0
    total_rows_to_read: int = 0
    elapsed_seconds: float = 0


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class ArrowBatch(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[object, object]: ...


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


class InputOptions(TypedDict, total=False):
    """The options of `read` that describe its input."""

    format: str | None
    structure: str | None
    columns: Sequence[str]
    compressed: bool
    revision: int
    binary_types: bool
    timezone: str
    csv_delimiter: str
    threads: int
