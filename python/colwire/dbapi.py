"""PEP 249, for pandas, polars and whatever else takes a connection. It is ADBC's DB-API, over colwire's driver."""

try:
    import adbc_driver_manager.dbapi
except ImportError as error:
    raise ImportError('colwire.dbapi needs adbc-driver-manager: pip install "colwire[dbapi]"') from error

from adbc_driver_manager import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    Warning,
)
from adbc_driver_manager.dbapi import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Connection,
    Cursor,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
    apilevel,
    paramstyle,
    threadsafety,
)

from colwire import _core

__all__ = [
    "BINARY",
    "Binary",
    "Connection",
    "Cursor",
    "DATETIME",
    "DRIVER",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Error",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NUMBER",
    "NotSupportedError",
    "OperationalError",
    "ProgrammingError",
    "ROWID",
    "STRING",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "Warning",
    "apilevel",
    "connect",
    "paramstyle",
    "threadsafety",
]

Binary = bytes

DRIVER = _core.__file__
"""The driver's path, for any other driver manager in a Python process."""


def connect(url: str, *, password: str | None = None, **options: str | float | bool | None) -> Connection:
    """A connection to `clickhouse://user:password@host:9000/db`, or to any other URL that `colwire.connect` takes.

    `options` are the driver's: the URL's names, the Arrow mapping's, an insert's, and ClickHouse's settings.
    `dictionaries` is off unless given, since pandas would sort their values in the order of arrival.

    There are no transactions: each statement takes effect at once, and `commit` and `rollback` do nothing.
    """
    named = {"dictionaries": False, "password": password, **options}
    given = {name: value for name, value in named.items() if value is not None}
    texts = {name: str(int(value) if isinstance(value, bool) else value) for name, value in given.items()}
    # A class of our own would lose polars' way through Arrow, which it chooses by the module's name.
    return adbc_driver_manager.dbapi.connect(DRIVER, url, db_kwargs=texts, autocommit=True)
