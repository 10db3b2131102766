"""Queries and inserts."""

from collections.abc import Callable, Mapping

from colwire import _core
from colwire._result import Result, to_write
from colwire._types import ArrowBatch, ArrowStream, Progress

OnProgress = Callable[[Progress], object]


class Client:
    """A pool of connections to ClickHouse, which opens them when they are needed. Threads can share it.

    `params` are the values of `{name:Type}`, which the server binds. If `on_progress` raises, the query is cancelled.
    """

    def __init__(self, url: str, *, password: str | None = None) -> None:
        self._client = _core.Client(url, password)

    def query(
        self,
        sql: str,
        params: Mapping[str, object] | None = None,
        *,
        settings: Mapping[str, object] | None = None,
        query_id: str = "",
        on_progress: OnProgress | None = None,
        lossless: bool = False,
        binary_strings: bool | None = None,
        dictionaries: bool = True,
    ) -> Result:
        """Returns once the columns are known. The result holds a connection until it is read, closed or dropped."""
        rows = self._client.query(sql, _options(params, settings, query_id, on_progress))
        return Result(rows, _core.Mapping(lossless, binary_strings, dictionaries))

    def execute(
        self,
        sql: str,
        params: Mapping[str, object] | None = None,
        *,
        settings: Mapping[str, object] | None = None,
        query_id: str = "",
        on_progress: OnProgress | None = None,
    ) -> None:
        """Runs a statement to its end, and drops any rows."""
        self._client.execute(sql, _options(params, settings, query_id, on_progress))

    def insert(
        self,
        table: str,
        data: ArrowStream | ArrowBatch,
        *,
        null_as_default: bool = False,
        settings: Mapping[str, object] | None = None,
        query_id: str = "",
        on_progress: OnProgress | None = None,
    ) -> int:
        """Converts the columns of `data` to the types of the table's, by name, and returns the number of rows.

        The server gives the other columns their defaults. After an error it may keep some of the rows.
        """
        with to_write(data) as rows:
            return self._client.insert(table, rows, null_as_default, _options(None, settings, query_id, on_progress))


def connect(url: str, *, password: str | None = None) -> Client:
    """A client for `clickhouse://user:password@host:9000/db`, `clickhouses://`, `http://` or `https://`."""
    return Client(url, password=password)


def _options(
    params: Mapping[str, object] | None,
    settings: Mapping[str, object] | None,
    query_id: str,
    on_progress: OnProgress | None,
) -> _core.QueryOptions:
    return _core.QueryOptions(
        dict(params or {}),
        {name: str(int(value) if isinstance(value, bool) else value) for name, value in (settings or {}).items()},
        query_id,
        (lambda *counters: on_progress(Progress(*counters))) if on_progress else None,
    )
