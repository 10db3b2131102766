"""Queries and inserts."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Unpack

from colwire import _core, _insert
from colwire._result import Result
from colwire._types import ArrowBatch, ArrowStream, InputOptions, Limits, Path, PoolCounters, Progress

OnProgress = Callable[[Progress], object]


class Client:
    """A pool of connections to ClickHouse, which opens them when they are needed. Threads can share it.

    `params` are the values of `{name:Type}`, which the server binds. If `on_progress` raises, the query is cancelled.
    So it is once it has taken `timeout` seconds, unless that is 0. `trace_parent` is a W3C `traceparent`.
    """

    def __init__(self, url: str, *, password: str | None = None, **limits: Unpack[Limits]) -> None:
        self._client = _core.Client(url, password, dict(limits))

    def query(
        self,
        sql: str,
        params: Mapping[str, object] | None = None,
        *,
        settings: Mapping[str, object] | None = None,
        query_id: str = "",
        on_progress: OnProgress | None = None,
        timeout: float = 0,
        trace_parent: str = "",
        lossless: bool = False,
        binary_strings: bool | None = None,
        dictionaries: bool = True,
        maps: bool = False,
        threads: int = 1,
    ) -> Result:
        """Returns once the columns are known. The result holds a connection until it is read, closed or dropped."""
        rows = self._client.query(sql, _options(params, settings, query_id, on_progress, timeout, trace_parent))
        return Result(rows, _core.Mapping(lossless, binary_strings, dictionaries, threads, maps))

    def execute(
        self,
        sql: str,
        params: Mapping[str, object] | None = None,
        *,
        settings: Mapping[str, object] | None = None,
        query_id: str = "",
        on_progress: OnProgress | None = None,
        timeout: float = 0,
        trace_parent: str = "",
    ) -> None:
        """Runs a statement to its end, and drops any rows."""
        self._client.execute(sql, _options(params, settings, query_id, on_progress, timeout, trace_parent))

    def insert(
        self,
        table: str,
        data: ArrowStream | ArrowBatch | Path | Mapping[str, object] | Iterable[object],
        *,
        create: bool = False,
        retries: int = 0,
        accept_duplicates: bool = False,
        settings: Mapping[str, object] | None = None,
        query_id: str = "",
        on_progress: OnProgress | None = None,
        timeout: float = 0,
        trace_parent: str = "",
        **options: Unpack[InputOptions],
    ) -> int:
        """Converts `data` to the table's types, column by column and by name, and returns the number of rows.

        `data` is a table or dataframe, a result, files as `read` takes them, a dict of columns, or rows as dicts or
        tuples. Tuples are in the order of `columns`, or else of the table. A missing value gets the table's DEFAULT,
        and so does a null that the column cannot hold; without a DEFAULT that is an error, unless `null_as_default`
        makes it zero or empty. `round` cuts times and rounds numbers that are too precise. `create` makes the table if
        it is missing, and logs the statement. `threads` convert the columns. The other `options` are those of `read`,
        for a path.

        With `retries` the rows go in batches, each of which is tried again so often and stored once. One that the
        server may have is sent again only if the table deduplicates, or with `accept_duplicates`.

        After an error the server may keep some of the rows.
        """
        query = _options(None, settings, query_id, on_progress, timeout, trace_parent)
        return _insert.insert(self._client, table, data, query, create, retries, accept_duplicates, options)

    def ping(self, *, timeout: float = 0) -> None:
        """Returns once a server has answered, and raises if none does."""
        self._client.ping(_options(None, None, "", None, timeout, ""))

    def counters(self) -> PoolCounters:
        """The state of the pool."""
        return PoolCounters(*self._client.counters())


def connect(url: str, *, password: str | None = None, **limits: Unpack[Limits]) -> Client:
    """A client for `clickhouse://user:password@host:9000/db`, `clickhouses://`, `http://` or `https://`."""
    return Client(url, password=password, **limits)


def _options(
    params: Mapping[str, object] | None,
    settings: Mapping[str, object] | None,
    query_id: str,
    on_progress: OnProgress | None,
    timeout: float,
    trace_parent: str,
) -> _core.QueryOptions:
    return _core.QueryOptions(
        dict(params or {}),
        {name: str(int(value) if isinstance(value, bool) else value) for name, value in (settings or {}).items()},
        query_id,
        (lambda *counters: on_progress(Progress(*counters))) if on_progress else None,
        math.ceil(timeout * 1000),
        trace_parent,
    )
