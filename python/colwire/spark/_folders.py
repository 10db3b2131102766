"""Columns whose values are the names of folders, as Hive and Spark write them: `day=2026-01-31/city=S%C3%A3o`."""

import contextlib
import re
import urllib.parse
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa

NULL = "__HIVE_DEFAULT_PARTITION__"

Keys = dict[str, str | None]


def keys_of(path: str, base: str) -> Keys:
    """Those of a file's folders below `base`."""
    keys: Keys = {}
    for folder in path.removeprefix(base).split("/")[:-1]:
        name, is_key, value = folder.partition("=")
        if not is_key:
            continue
        if (name := _unescaped(name)) in keys:
            raise ValueError(f"{path}: two folders give the column {name!r}")
        keys[name] = None if value == NULL else _unescaped(value)
    return keys


def folder_for(keys: Mapping[str, str | None]) -> str:
    return "/".join(f"{_escaped(name)}={NULL if value is None else _escaped(value)}" for name, value in keys.items())


def infer_type(values: Sequence[str | None]) -> pa.DataType:
    """Integers or dates, if those print as the folders have them. So `007` stays text."""
    texts = pa.array({value for value in values if value is not None}, pa.string())
    for type in (pa.int32(), pa.int64(), pa.date32()):
        with contextlib.suppress(pa.ArrowInvalid):
            if len(texts) != 0 and texts.cast(type).cast(pa.string()) == texts:
                return type
    return pa.string()


def check_key_type(field: pa.Field) -> None:
    kinds = ("string", "integer", "floating", "decimal", "boolean", "date", "timestamp")
    if not any(getattr(pa.types, f"is_{kind}")(field.type) for kind in kinds):
        raise ValueError(f"the column {field.name!r} is {field.type}, which cannot name a folder")


def split_by_keys(table: pa.Table, names: Sequence[str]) -> Iterator[tuple[Keys, pa.Table]]:
    """The rows for each folder, in their order and without those columns."""
    texts = {f"key{index}": table[name].cast(pa.string()) for index, name in enumerate(names)}
    numbered = pa.table({**texts, "row": pa.array(range(len(table)), pa.int64())})
    groups = numbered.group_by(list(texts), use_threads=False).aggregate([("row", "list")])
    rest = table.drop_columns(list(names))
    for values, rows in zip(groups.select(list(texts)).to_pylist(), groups["row_list"], strict=True):
        yield dict(zip(names, values.values(), strict=True)), rest.take(rows.values)


def _escaped(text: str) -> str:
    """Also where it would hide its folder, or be taken for a null."""
    return re.sub(rf"^\.|^_(?={NULL[1:]}$)", lambda found: f"%{ord(found[0]):02X}", urllib.parse.quote(text, safe=" "))


def _unescaped(text: str) -> str:
    return urllib.parse.unquote(text, errors="strict")
