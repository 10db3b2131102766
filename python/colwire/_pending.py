"""One query on asyncio's event loop."""

import asyncio
import contextlib
import select
from collections.abc import Callable

from colwire import _core
from colwire._types import ErrorCode, Progress, own_error


class Query:
    """For one task at a time. Whatever ends a wait early, the task's cancellation too, cancels the query."""

    def __init__(self, pending: _core.Pending, on_progress: Callable[[Progress], object] | None) -> None:
        self._pending: _core.Pending | None = pending
        self._on_progress = on_progress
        self._progress = Progress()
        self._wait = contextlib.ExitStack()
        self.totals: _core.Block | None = None

    @property
    def is_open(self) -> bool:
        return self._pending is not None

    async def header(self) -> _core.Block:
        """A block with the columns and no rows."""
        await self._until_ready()
        return self._open().header()

    async def next(self) -> _core.Block | None:
        await self._until_ready()
        block = self._open().next()
        if block is None:
            self.totals = self._open().totals()
        return block

    def close(self) -> None:
        self._wait.close()  # First: the loop must forget the descriptor before another file gets its number.
        self._pending = None

    def _open(self) -> _core.Pending:
        """Never kept in a variable, where a traceback would keep the query running."""
        if self._pending is None:
            raise own_error(ErrorCode.CANCELLED, "the query was closed")
        return self._pending

    async def _until_ready(self) -> None:
        try:
            await asyncio.sleep(0)  # Or a fast server would keep the loop from its other tasks.
            while wanted := self._open().advance():
                self._report()
                await self._until(*wanted)
            self._report()
        except BaseException:
            self.close()
            raise

    def _report(self) -> None:
        if self._on_progress and (now := Progress(*self._open().progress())) != self._progress:
            self._progress = now
            self._on_progress(now)

    async def _until(self, descriptor: int, events: int, seconds: float) -> None:
        self._open()  # The callback may have closed it.
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        with self._wait as wait:
            wait.callback(woken.set)
            wait.callback(loop.call_later(seconds, woken.set).cancel)
            if descriptor >= 0 and events & select.POLLIN:
                loop.add_reader(descriptor, woken.set)
                wait.callback(loop.remove_reader, descriptor)
            if descriptor >= 0 and events & select.POLLOUT:
                loop.add_writer(descriptor, woken.set)
                wait.callback(loop.remove_writer, descriptor)
            await woken.wait()
