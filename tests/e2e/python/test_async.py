"""The client for asyncio."""

import asyncio
import gc
import itertools
import os
import socket
import threading
import uuid

import pytest

import colwire as cw
from harness import TIMEOUT_SECONDS, is_running, table

ENDLESS = "SELECT count() FROM system.numbers WHERE NOT sleep(0.01) SETTINGS max_block_size = 1"


@pytest.fixture(params=["tcp_url", "http_url"])
def run(request, newest_server):
    """Runs a coroutine function, which is given a client."""

    async def with_client(test):
        async with asyncio.timeout(TIMEOUT_SECONDS), cw.connect_async(getattr(newest_server, request.param)) as client:
            await test(client)

    return lambda test: asyncio.run(with_client(test), debug=True)


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


def is_cancelled():
    return pytest.raises(cw.Error, check=lambda error: error.code == cw.ErrorCode.CANCELLED)


def test_each_call_and_each_form_of_a_result(run, newest_server):
    @run
    async def _(client):
        await client.ping()
        with table(newest_server, "(id UInt8, name String DEFAULT 'none') ENGINE = Memory") as name:
            assert await client.insert(name, [{"id": 1, "name": "a"}, {"id": 2}]) == 2
            await client.execute(f"INSERT INTO {name} VALUES ({{id:UInt8}}, 'c')", {"id": 3})
            rows = [(1, "a"), (2, "none"), (3, "c")]

            def query():
                return client.query(f"SELECT * FROM {name} ORDER BY id", settings={"max_block_size": 2})

            result = await query()
            assert result.columns == [("id", "UInt8"), ("name", "String")]
            assert [row async for row in result] == rows
            with pytest.raises(cw.Error, match="has been read"):
                await result.to_arrow()
            assert [len(batch) async for batch in (await query()).batches()] == [2, 1]
            assert (await (await query()).to_polars()).rows() == rows
            assert (await (await query()).to_pandas(dtype_backend="numpy")).id.tolist() == [1, 2, 3]
            assert await client.insert(name, await (await query()).load()) == 3
            assert (await (await client.query(f"SELECT * FROM {name} WHERE 0")).to_arrow()).shape == (0, 2)
        result = await client.query("SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS")
        assert (len(await result.to_arrow()), list(result.totals().rows())) == (2, [(0, 5)])
        assert client.counters().busy == 0


def test_errors_and_progress(run):
    @run
    async def _(client):
        seen = []
        await client.execute("SELECT sum(number) FROM numbers(1000)", on_progress=seen.append)
        assert seen[-1].read_rows == 1000
        with pytest.raises(ZeroDivisionError):
            await client.execute(ENDLESS, on_progress=lambda _: 1 / 0)
        with pytest.raises(cw.Error, check=lambda error: error.code == cw.ErrorCode.TIMEOUT):
            await client.query(ENDLESS, timeout=0.05)
        with pytest.raises(cw.Error, check=lambda error: error.server_code == 395):
            sql = "SELECT throwIf(number = 5) FROM numbers(9) SETTINGS max_block_size = 1"
            await (await client.query(sql)).to_arrow()


def test_many_queries_share_the_pool_and_one_thread(run):
    @run
    async def _(client):
        async def square(n):
            ((value,),) = [row async for row in await client.query("SELECT {n:UInt16} * {n:UInt16}", {"n": n})]
            counts.add(len(os.listdir("/proc/self/task")))
            return value

        counts, before = set(), len(os.listdir("/proc/self/task"))
        assert await asyncio.gather(*map(square, range(40))) == [n * n for n in range(40)]
        assert max(counts) <= before and client.counters().opened == 8


def test_a_silent_server_holds_up_no_other_task():
    async def test(port):
        client = await cw.connect_async(f"clickhouse://127.0.0.1:{port}")
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.ping(), 0.05)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        asyncio.run(test(silent.getsockname()[1]))


async def wait_for_rows(client, **options):
    await client.query(ENDLESS, **options)


async def read_without_a_pause(client, **options):
    await client.execute("SELECT 1 FROM system.numbers", **options)


async def sleep_between_rows(client, **options):
    async for _ in await client.query("SELECT * FROM system.numbers", **options):
        await asyncio.Event().wait()


@pytest.mark.parametrize("work", [wait_for_rows, read_without_a_pause, sleep_between_rows])
def test_cancelling_a_task_cancels_its_query(run, newest_server, work):
    @run
    async def _(client):
        query_id = uuid.uuid4().hex
        task = asyncio.create_task(work(client, query_id=query_id))
        await until(lambda: is_running(newest_server, query_id))
        task.cancel()
        with pytest.raises(asyncio.CancelledError) as kept:  # Its traceback must not keep the query.
            await task
        await until(lambda: not is_running(newest_server, query_id) and client.counters().busy == 0)
        assert kept and [row async for row in await client.query("SELECT 1")] == [(1,)]


def test_cancelling_a_task_cancels_its_insert(run, newest_server):
    @run
    async def _(client):
        numbers = itertools.count()
        with table(newest_server, "(n UInt64) ENGINE = Null") as name:
            query_id = uuid.uuid4().hex
            task = asyncio.create_task(client.insert(name, zip(numbers), query_id=query_id))
            await until(lambda: next(numbers) > 200_000)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            assert client.counters().busy == 0
            await until(lambda: not is_running(newest_server, query_id))


def test_an_insert_reports_on_the_loops_thread(newest_server):
    async def test(name):
        async with cw.connect_async(newest_server.http_url) as client:
            await client.insert(name, [(1,)], on_progress=lambda _: seen.add(threading.current_thread()))

    seen = set()
    with table(newest_server, "(n UInt8) ENGINE = Memory") as name:
        asyncio.run(test(name))
    assert seen == {threading.current_thread()}


def test_closing_wakes_the_tasks_that_wait(run, newest_server):
    @run
    async def _(client):
        ids = [uuid.uuid4().hex for _ in range(2)]
        result = await client.query(f"SELECT 1 UNION ALL ({ENDLESS})", query_id=ids[0], settings={"max_threads": 2})
        tasks = [asyncio.create_task(each) for each in (result.load(), client.execute(ENDLESS, query_id=ids[1]))]
        await until(lambda: all(is_running(newest_server, each) for each in ids))
        for closed, task, query_id in zip((result, client), tasks, ids, strict=True):
            await closed.close()
            with is_cancelled():
                await task
            await until(lambda query_id=query_id: not is_running(newest_server, query_id))
        with pytest.raises(cw.Error, match="closed"):
            await client.ping()


def test_a_result_in_a_cycle_is_collected(run):
    @run
    async def _(client):
        cycle = []
        cycle.append(await client.query("SELECT * FROM system.numbers", on_progress=cycle.count))
        del cycle
        gc.collect()
        await until(lambda: client.counters().busy == 0)


@pytest.mark.parametrize("form", ["rows", "batches"])
def test_an_iterator_that_timed_out_does_not_pass_for_complete(run, form):
    @run
    async def _(client):
        result = await client.query("SELECT sleep(0.2) FROM numbers(30) SETTINGS max_block_size = 1")
        items = getattr(result, form)()
        with pytest.raises(TimeoutError):
            while True:
                await asyncio.wait_for(anext(items), 0.05)
        with is_cancelled():
            await anext(items)
