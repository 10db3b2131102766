"""ClickHouse files and queries as Arrow, for pyarrow, polars, pandas and DuckDB."""

import importlib
from typing import TYPE_CHECKING

from colwire._client import Client, connect
from colwire._convert import convert
from colwire._core import version as __version__
from colwire._files import read, write
from colwire._result import Result
from colwire._system import locate_data as _locate_data
from colwire._types import DataWarning, Delivery, Error, ErrorCode, PoolCounters, Progress

_locate_data()

if TYPE_CHECKING:
    from colwire import dbapi as dbapi
    from colwire._async import AsyncClient, AsyncResult, connect_async
else:

    def __getattr__(name: str) -> object:
        """These are imported on first use: asyncio takes longer than all the rest, and ADBC may not be installed."""
        if name == "dbapi":
            return importlib.import_module("colwire.dbapi")
        if name in ("AsyncClient", "AsyncResult", "connect_async"):
            return getattr(importlib.import_module("colwire._async"), name)
        raise AttributeError(f"module 'colwire' has no attribute {name!r}")


__all__ = [
    "AsyncClient",
    "AsyncResult",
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
    "connect_async",
    "convert",
    "read",
    "write",
]
