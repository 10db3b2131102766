"""The client for asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import weakref
from collections.abc import AsyncIterator, Callable, Generator, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

from colwire import _core, _insert, _pandas
from colwire._client import Client, Insertable, OnProgress, query_options
from colwire._pending import Query
from colwire._result import Result, batch_of
from colwire._types import ErrorCode, InputOptions, Limits, PoolCounters, Progress, own_error

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_T = TypeVar("_T")


class _Items(AsyncIterator[_T]):
    """The items of many lists. A generator that a timeout has interrupted would next say that all had come."""

    def __init__(self, lists: AsyncIterator[list[_T]]) -> None:
        self._lists = lists
        self._items: Iterator[_T] = iter(())
        self._was_interrupted = False

    async def __anext__(self) -> _T:
        while True:
            for item in self._items:
                return item
            if self._was_interrupted:
                raise own_error(ErrorCode.CANCELLED, "the query was interrupted, and some rows have not been read")
            self._was_interrupted = True
            items = await anext(self._lists, None)
            self._was_interrupted = False
            if items is None:
                raise StopAsyncIteration
            self._items = iter(items)


class AsyncResult:
    """A `Result` whose rows are awaited. `async for` gives those of `rows()`. They can be read once."""

    def __init__(self, query: Query, header: _core.Block, mapping: _core.Mapping) -> None:
        self._query = query
        self._header = header
        self._mapping = mapping
        self._is_claimed = False

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The name and the ClickHouse type of each column."""
        return self._result_of([]).columns

    @property
    def structure(self) -> str:
        return self._result_of([]).structure

    def rows(self, *, round: bool = False) -> AsyncIterator[tuple[Any, ...]]:
        """As `Result.rows`."""
        return _Items(self._each_block(lambda block: block.rows(self._mapping, round)))

    def __aiter__(self) -> AsyncIterator[tuple[Any, ...]]:
        return self.rows()

    def batches(self) -> AsyncIterator[pyarrow.RecordBatch]:
        """One batch for each block, in flat memory."""
        return _Items(self._each_block(lambda block: [batch_of(block, self._mapping)]))

    async def load(self) -> Result:
        """All the rows, as a `Result` that never waits: for `write`, `insert` or DuckDB."""
        return self._result_of([block async for block in self._each_block(lambda block: block)])

    async def to_arrow(self) -> pyarrow.Table:
        return (await self.load()).to_arrow()

    async def to_polars(self) -> polars.DataFrame:
        return (await self.load()).to_polars()

    async def to_pandas(self, *, dtype_backend: _pandas.Backend = "pyarrow") -> pandas.DataFrame:
        _pandas.check_backend(dtype_backend)
        return (await self.load()).to_pandas(dtype_backend=dtype_backend)

    def totals(self) -> Result | None:
        """The row of a query's WITH TOTALS, once the other rows have been read."""
        return self._result_of([self._query.totals]) if self._query.totals else None

    async def close(self) -> None:
        """Gives up the rows that are left, and so cancels the query. A task that is reading them raises."""
        self._query.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return f"<colwire.AsyncResult {self.structure}>"

    def _result_of(self, blocks: list[_core.Block]) -> Result:
        return Result(_core.rows_of([self._header, *blocks]), self._mapping)

    async def _each_block(self, convert: Callable[[_core.Block], _T]) -> AsyncIterator[_T]:
        if self._is_claimed or not self._query.is_open:
            raise own_error(ErrorCode.INVALID_ARGUMENT, "the result has been read or closed")
        self._is_claimed = True
        with contextlib.closing(self._query):
            while block := await self._query.next():
                yield convert(block)


class AsyncClient:
    """A `Client` whose calls are coroutines, for the tasks of one event loop. Cancelling a task cancels its call."""

    def __init__(self, url: str, *, password: str | None = None, **limits: Unpack[Limits]) -> None:
        self._blocking = Client(url, password=password, **limits)
        self._queries: weakref.WeakSet[Query] = weakref.WeakSet()
        self._inserts: set[_core.Stop] = set()

    async def query(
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
    ) -> AsyncResult:
        """Returns with the first rows or the end. The result holds a connection until it is read, closed or dropped."""
        mapping = _core.Mapping(lossless, binary_strings, dictionaries, threads, maps)
        query = self._start(
            sql, query_options(params, settings, query_id, None, timeout, trace_parent, None), on_progress
        )
        return AsyncResult(query, await query.header(), mapping)

    async def execute(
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
        options = query_options(params, settings, query_id, None, timeout, trace_parent, None)
        with contextlib.closing(self._start(sql, options, on_progress)) as query:
            while await query.next():
                pass

    async def insert(
        self,
        table: str,
        data: Insertable,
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
        """As `Client.insert`. Reading and converting `data` would hold up the loop, so it runs in the loop's executor.

        Once a cancelled call has raised, it reads no more of `data`. The server may keep some of the rows.
        """
        loop, stop, client = asyncio.get_running_loop(), _core.Stop(), self._blocking._client

        async def report(now: Progress) -> None:
            if on_progress:
                on_progress(now)

        def report_on_loop(now: Progress) -> None:
            asyncio.run_coroutine_threadsafe(report(now), loop).result()

        query = query_options(None, settings, query_id, on_progress and report_on_loop, timeout, trace_parent, stop)
        arguments = client, table, data, query, create, retries, accept_duplicates, options
        running = loop.run_in_executor(None, _insert.insert, *arguments)
        self._inserts.add(stop)
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            stop.request()
            with contextlib.suppress(Exception):
                await running
            raise
        finally:
            self._inserts.remove(stop)

    async def ping(self, *, timeout: float = 0) -> None:
        """Returns once a server has answered, and raises if none does."""
        await self.execute("SELECT 1", timeout=timeout)

    def counters(self) -> PoolCounters:
        """The state of the pool."""
        return self._blocking.counters()

    async def close(self) -> None:
        """Closes the connections and the results, and cancels the calls of other tasks. Later calls raise."""
        self._blocking.close()
        for query in self._queries:
            query.close()
        for stop in self._inserts:
            stop.request()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def __await__(self) -> Generator[object, None, Self]:
        return self.__aenter__().__await__()

    def _start(self, sql: str, options: _core.QueryOptions, on_progress: OnProgress | None) -> Query:
        query = Query(_core.Pending(self._blocking._client, sql, options), on_progress)
        self._queries.add(query)
        return query


def connect_async(url: str, *, password: str | None = None, **limits: Unpack[Limits]) -> AsyncClient:
    """As `connect`, for asyncio. Use it with `async with`, or await it."""
    return AsyncClient(url, password=password, **limits)
