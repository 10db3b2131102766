"""Python values as the parameters of a query."""

import datetime
import decimal
import ipaddress
import uuid

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\t": "\\t", "\n": "\\n", "\r": "\\r", "\0": "\\0"})


def parameter_text(value: object, nested: bool = False) -> str:
    """`value` as ClickHouse prints it in TSV, or inside an array if `nested`."""
    match value:
        case None:
            return "NULL" if nested else "\\N"
        case bool():
            return str(int(value))
        case decimal.Decimal():
            return f"{value:f}"
        case int() | float():
            return str(value)
        case list() | set() | frozenset() | range():
            return f"[{','.join(parameter_text(item, True) for item in value)}]"
        case tuple():
            return f"({','.join(parameter_text(item, True) for item in value)})"
        case dict():
            entries = (f"{parameter_text(key, True)}:{parameter_text(item, True)}" for key, item in value.items())
            return f"{{{','.join(entries)}}}"
        case bytes():
            text = "".join(f"\\x{byte:02x}" for byte in value)
        case datetime.datetime() if value.utcoffset() is not None:
            # The server takes no offset here, and would take a short count of seconds for a year.
            microseconds = (value - _EPOCH) // datetime.timedelta(microseconds=1)
            text = f"{decimal.Decimal(microseconds).scaleb(-6):017f}".removesuffix(".000000")
        case str():
            text = value.translate(_ESCAPES)
        case datetime.date() | datetime.time() | uuid.UUID() | ipaddress.IPv4Address() | ipaddress.IPv6Address():
            text = str(value)
        case _:
            raise TypeError(f"a {type(value).__name__} cannot be a parameter; give it as text")
    return f"'{text}'" if nested else text
