"""ClickHouse files and queries as Arrow, for pyarrow, polars, pandas and DuckDB."""

from colwire._client import Client, connect
from colwire._convert import convert
from colwire._core import version as __version__
from colwire._files import read, write
from colwire._result import Result
from colwire._types import DataWarning, Delivery, Error, ErrorCode, PoolCounters, Progress

__all__ = [
    "Client",
    "DataWarning",
    "Delivery",
    "Error",
    "ErrorCode",
    "PoolCounters",
    "Progress",
    "Result",
    "__version__",
    "connect",
    "convert",
    "read",
    "write",
]
