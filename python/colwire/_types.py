"""The values and options that the rest of the package shares."""

import enum
import inspect
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypedDict, runtime_checkable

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


class Delivery(enum.Enum):
    """What has become of a statement whose query or insert failed. The numbers are those of the C++ enum."""

    UNSENT = 0
    REFUSED = 1
    UNCONFIRMED = 2


class Cause(enum.IntEnum):
    """What the package itself must tell apart within one `ErrorCode`. The numbers are those of the C++ enum."""

    OTHER = 0
    MISSING_FILE = 1
    MISSING_COLUMN = 2
    NO_CONVERSION = 3


@dataclass(eq=False)
class Error(Exception):
    """Bad data, a failed query or a wrong option. The parts of the location that are not known are empty.

    `transient` says that a query or insert may succeed if it is tried again, and `delivery` whether that is safe.
    """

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
    row: int | None = None
    delivery: Delivery | None = None
    transient: bool = False
    _cause: int = field(default=Cause.OTHER, repr=False)

    def __post_init__(self) -> None:
        self.code = ErrorCode(self.code)
        self.delivery = None if self.delivery is None else Delivery(self.delivery)

    def __str__(self) -> str:
        return self.message


def own_error(code: ErrorCode, reason: str) -> Error:
    """One that has no location."""
    return Error(reason, code, reason)


class DataWarning(UserWarning):
    """Something that was passed over or guessed, and that the caller should know of."""


def warn(message: str) -> None:
    """Issues a `DataWarning` from the line of the caller's own code."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("colwire."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, DataWarning, stacklevel=level)


@dataclass(frozen=True)
class Progress:
    """Totals since the start. What is not known is 0."""

    read_rows: int = 0
    read_bytes: int = 0
    written_rows: int = 0
    written_bytes: int = 0
    total_rows_to_read: int = 0
    elapsed_seconds: float = 0
    total_bytes_to_read: int = 0


@dataclass(frozen=True)
class PoolCounters:
    """The queries that have or await their turn and the connections at rest, then totals since the client was made."""

    busy: int
    waiting: int
    idle: int
    opened: int
    reused: int
    replaced: int
    failed: int
    timed_out: int


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class ArrowBatch(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> tuple[object, object]: ...


@runtime_checkable
class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


class Limits(TypedDict, total=False):
    """How much untrusted input may ask for."""

    max_block_bytes: int
    max_string_bytes: int
    max_frame_bytes: int
    max_type_bytes: int
    max_line_bytes: int
    max_depth: int
    max_columns: int


class InputOptions(Limits, total=False):
    """The options of `read` that describe its input."""

    format: str | None
    structure: str | None
    columns: Sequence[str]
    rename: Mapping[str, str]
    skip_unknown_columns: bool
    timezone: str
    round: bool
    truncate_times: bool
    encoding: str
    skip_lines: int
    csv_delimiter: str
    null: str | None
    decimal_comma: bool
    thousands: str
    day_first: bool | None
    date_format: str
    max_errors: int
    rejects: Path | None
    revision: int
    binary_types: bool
    server_version: str
    compressed: bool
    threads: int
    errors_as_data: bool
    null_as_default: bool
    exact: bool
    detect_header: bool


class OutputOptions(Limits, total=False):
    """The options of `write` that describe its output."""

    format: str | None
    timezone: str
    time_style: Literal["simple", "iso", "unix_timestamp"]
    csv_delimiter: str
    null: str | None
    crlf: bool
    defuse_formulas: bool
    quote_64bit_integers: bool
    quote_64bit_floats: bool
    quote_denormals: bool
    quote_decimals: bool
    lossless: bool | None
    binary_strings: bool | None
    compression: str | None
    revision: int
    binary_types: bool
    server_version: str
    dynamic_layout: Literal["flattened", "v1", "v2"] | None
    json_as_string: bool
    choose_sparse: bool
    threads: int
