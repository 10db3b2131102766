"""What the reader and the writer are told."""

import json
from collections.abc import Collection, Mapping


class Options:
    """Spark gives every option as text, with its name in lower case. One that is not `known` is refused."""

    def __init__(self, given: Mapping[str, str], known: Collection[str]) -> None:
        self._given = {name.lower(): value for name, value in given.items()}
        if unknown := sorted(self._given.keys() - {"path", "paths", *known}):
            raise ValueError(f"colwire has no option {unknown[0]!r}; expected one of {', '.join(known)}")
        self.paths: list[str] = json.loads(self._given.get("paths", "[]"))
        if "path" in self._given:
            self.paths.append(self._given["path"])
        if not self.paths:
            raise ValueError("colwire needs a path: give it to load() or save()")

    def text(self, name: str) -> str | None:
        return self._given.get(name)

    def names(self, name: str) -> list[str]:
        return [each.strip() for each in self._given.get(name, "").split(",") if each.strip()]

    def number(self, name: str, default: int = 0) -> int:
        value = self._given.get(name, str(default))
        if not value.isdecimal():
            raise ValueError(f"expected a whole number for the option {name!r}, found {value!r}")
        return int(value)

    def flag(self, name: str) -> bool:
        value = self._given.get(name, "false").lower()
        if value not in ("true", "false"):
            raise ValueError(f"expected true or false for the option {name!r}, found {value!r}")
        return value == "true"
