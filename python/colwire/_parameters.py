"""Where a Python value means something else as a parameter than it does in an insert.

Each function is given the values for one sort of type, at any depth. It leaves the rest of the work to the cast.
"""

import datetime
import decimal
import enum
import ipaddress
import numbers
import uuid
from typing import TypeGuard

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_SECONDS_UNTIL_2300 = 10_413_792_000


def for_text(value: object) -> object:
    """Python's own text for a value. That of an instant is its Unix time, which needs no zone to be read."""
    if _is_instant(value):
        return f"{_unix_time(value):017f}".removesuffix(".000000")  # A short one would be taken for a year.
    match value:
        case enum.Enum():
            return for_text(value.value)
        case bool():
            return str(int(value))
        case decimal.Decimal():
            return f"{value:f}"
        case int() | float() | uuid.UUID() | ipaddress.IPv4Address() | ipaddress.IPv6Address():
            return str(value)
        case datetime.date() | datetime.time() if not _is_missing(value):
            return str(value)
    return value


def for_number(value: object) -> object:
    """An instant is its Unix time. For any other time the unit is not clear, so it is left as text, which won't fit."""
    if _is_instant(value):
        return _unix_time(value)
    if _is_time(value) and not _is_missing(value):
        return f"{value!r}"
    return value


def for_date(value: object) -> object:
    """An integer such as 20240102 is that date. As a count of days it would be past the year 9999."""
    return str(value) if _is_integer(value) and len(str(value)) == len("YYYYMMDD") else value


def for_datetime64(value: object) -> object:
    """As on 24.8, an integer counts ticks only if as seconds it would be past the year 2299."""
    return value if _is_integer(value) and int(value) >= _SECONDS_UNTIL_2300 else for_time64(value)


def for_time64(value: object) -> object:
    """An integer counts seconds, as it does in SQL, and not ticks."""
    return decimal.Decimal(int(value)) if _is_integer(value) else value


def _is_integer(value: object) -> TypeGuard[numbers.Integral]:
    return isinstance(value, numbers.Integral) and not _is_time(value)  # To numpy, a duration is an integer.


def _is_missing(time: object) -> bool:
    return bool(time != time)  # Only NaT differs from itself.


def _is_time(value: object) -> bool:
    numpy_kind = getattr(getattr(value, "dtype", None), "kind", None)
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta) or numpy_kind in ("m", "M")


def _is_instant(value: object) -> TypeGuard[datetime.datetime]:
    return isinstance(value, datetime.datetime) and not _is_missing(value) and value.utcoffset() is not None


def _unix_time(instant: datetime.datetime) -> decimal.Decimal:
    microseconds = (instant - _EPOCH) // datetime.timedelta(microseconds=1)
    if nanoseconds := getattr(instant, "nanosecond", 0):
        return decimal.Decimal(f"{microseconds * 1000 + nanoseconds}e-9")
    return decimal.Decimal(f"{microseconds}e-6")
