"""Closing, collecting, interrupting and exiting, with colwire in the middle of something."""

import concurrent.futures
import gc
import io
import itertools
import os
import signal
import subprocess
import sys
import threading
import uuid
import weakref
from pathlib import Path

import pyarrow as pa
import pytest

import colwire as cw
from harness import TIMEOUT_SECONDS, is_running, table, wait_until

ENDLESS = "SELECT count() FROM system.numbers WHERE NOT sleep(0.01) SETTINGS max_block_size = 1"
ONE_BLOCK = b"\x01\x01" + b"\x01n" + b"\x05UInt8" + b"\x07"

READERS = [cw.Result.to_arrow, cw.Result.to_polars, lambda result: list(result.rows())]


@pytest.fixture
def client(whole_server):
    with cw.connect(whole_server.tcp_url) as client:
        yield client


@pytest.fixture
def threads():
    with concurrent.futures.ThreadPoolExecutor() as threads:
        yield threads


@pytest.fixture
def pipe():
    """The paths of its two ends. It has one block in it, and stays open."""
    ends = os.pipe()
    os.write(ends[1], ONE_BLOCK)
    yield [f"/dev/fd/{end}" for end in ends]
    for end in ends:
        os.close(end)


def is_cancelled():
    return pytest.raises(cw.Error, check=lambda error: error.code == cw.ErrorCode.CANCELLED)


@pytest.mark.parametrize("read", READERS)
def test_closing_a_result_cancels_another_threads_read(whole_server, client, threads, read):
    query_id, has_begun = uuid.uuid4().hex, threading.Event()
    here = threading.current_thread()
    result = client.query(
        ENDLESS, query_id=query_id, on_progress=lambda _: threading.current_thread() is here or has_begun.set()
    )
    reading = threads.submit(read, result)
    assert has_begun.wait(TIMEOUT_SECONDS)
    result.close()
    with is_cancelled():
        reading.result(TIMEOUT_SECONDS)
    assert client.counters().busy == 0
    wait_until(lambda: not is_running(whole_server, query_id))


def test_closing_a_result_ends_a_wait_for_a_pipe(pipe, threads):
    result = cw.read(pipe[0])
    rows = result.rows()
    assert next(rows) == (7,)
    waiting = threads.submit(next, rows)
    wait_until(waiting.running)
    result.close()
    with is_cancelled():
        waiting.result(TIMEOUT_SECONDS)


def test_closing_a_client_ends_all_that_it_runs(whole_server, threads):
    mark = uuid.uuid4().hex
    ids = [mark + kind for kind in ("result", "execute", "insert")]
    with table(whole_server, "(n UInt8) ENGINE = Null") as name:
        with cw.connect(whole_server.tcp_url) as client:
            result = client.query(ENDLESS, query_id=ids[0])
            calls = [
                threads.submit(client.execute, ENDLESS, query_id=ids[1]),
                threads.submit(client.insert, name, itertools.repeat((1,)), query_id=ids[2]),
            ]
            wait_until(lambda: all(is_running(whole_server, each) for each in ids))
        for call in calls:
            with is_cancelled():
                call.result(TIMEOUT_SECONDS)
        wait_until(lambda: not any(is_running(whole_server, each) for each in ids))
    client.close()
    for call in (result.to_arrow, client.ping, lambda: client.query("SELECT 1")):
        with pytest.raises(cw.Error, match="closed"):
            call()


def test_closing_a_client_closes_its_sockets(whole_server):
    gc.collect()
    before = set(os.listdir("/proc/self/fd"))
    with cw.connect(whole_server.tcp_url) as client:
        results = [client.query("SELECT * FROM system.numbers"), client.query("SELECT 1")]
        client.ping()
        assert set(os.listdir("/proc/self/fd")) > before
    assert results and set(os.listdir("/proc/self/fd")) == before


@pytest.mark.parametrize("keep", [lambda result: result, cw.Result.rows, cw.Result.batches])
def test_a_query_in_a_cycle_is_collected(client, keep):
    class Job:
        def __init__(self):
            self.kept = keep(client.query("SELECT * FROM system.numbers", on_progress=self.show))
            if not isinstance(self.kept, cw.Result):
                next(self.kept)

        def show(self, progress):
            pass

    job = weakref.ref(Job())
    gc.collect()
    assert (job(), client.counters().busy) == (None, 0)


@pytest.mark.parametrize(("data", "format"), [(ONE_BLOCK, "Native"), (b"7\n", "CSV")])
def test_a_file_in_a_cycle_is_collected(data, format):
    class File(io.BytesIO):
        def __init__(self):
            super().__init__(data)
            self.result = cw.read(self, format=format)

    file = weakref.ref(File())
    gc.collect()
    assert file() is None


def test_a_stream_keeps_the_callback_of_a_result_that_is_gone(client):
    class Job:
        def __init__(self):
            self.seen = seen
            self.result = client.query("SELECT sum(sleep(0.2) + 1) FROM numbers(3)", on_progress=self.show)

        def show(self, progress):
            self.seen.append(progress.read_rows)

    seen = []
    stream = pa.RecordBatchReader.from_stream(Job().result)
    gc.collect()
    assert (stream.read_all()[0].to_pylist(), seen[-1]) == ([3], 3)


@pytest.mark.parametrize(
    "wait",
    [
        lambda pipe: cw.read(pipe[0]).to_arrow(),
        lambda pipe: cw.read(pipe[0], format="CSV"),
        lambda pipe: cw.write(pipe[1], pa.table({"s": ["x" * 2**20]})),
    ],
)
def test_ctrl_c_ends_a_wait_for_a_pipe(pipe, wait):
    timer = threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        wait(pipe)


@pytest.mark.parametrize("use", [cw.read, lambda path: cw.write(path, pa.table({"n": [7]}))])
def test_ctrl_c_ends_a_wait_for_a_named_pipes_other_end(tmp_path, use):
    os.mkfifo(tmp_path / "pipe")
    timer = threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        use(tmp_path / "pipe")


@pytest.mark.parametrize("late", ["reader", "writer"])
def test_a_named_pipe_waits_for_its_other_end(tmp_path, threads, late):
    os.mkfifo(path := tmp_path / "pipe")
    calls = {
        "reader": lambda: cw.read(path).to_arrow().num_rows,
        "writer": lambda: cw.write(path, pa.table({"n": range(100_000)})),
    }
    last = calls.pop(late)
    first = threads.submit(*calls.values())
    assert not concurrent.futures.wait([first], 0.1).done
    assert (last(), first.result(TIMEOUT_SECONDS)) == (100_000, 100_000)


DAEMONS = """
import atexit, itertools, os, sys, threading, time
atexit.register(lambda: answered.clear() or answered.wait())  # It runs after colwire's, and needs a thread.
answered = threading.Event()

import colwire
client = colwire.connect(sys.argv[1])
pipe = os.pipe()

def slowly(*given):
    for _ in range(100): time.sleep(0.0001)

class Slow:
    def read(self, size): return slowly() or b"1\\n" * 100_000

calls = [
    lambda: client.execute("SELECT 1") or answered.set(),
    lambda: client.execute(sys.argv[2], on_progress=slowly, settings={"interactive_delay": 1000}),
    lambda: all(client.query("SELECT now('Asia/Tokyo'), toString(number) FROM system.numbers").rows()),
    lambda: client.insert(sys.argv[3], (slowly() or (1,) for _ in itertools.count())),
    lambda: colwire.read(f"/dev/fd/{pipe[0]}"),
    lambda: colwire.write(os.devnull, colwire.read(Slow(), format="CSV", structure="n UInt8")),
]
begun = threading.Barrier(len(calls) + 1)

def repeat(call):
    begun.wait()
    while True: call()

for call in calls: threading.Thread(target=repeat, args=[call], daemon=True).start()
begun.wait()
time.sleep(0.3)

class Late:
    def __del__(self, sleep=time.sleep, close=client.close): sleep(0.1), close()

late = Late()
"""


# Arrow's own thread reads ahead, and Arrow waits for it at the exit.
READING_AHEAD = """
import sys, threading, colwire, pyarrow, pyarrow.dataset
begun = threading.Event()
result = colwire.connect(sys.argv[1]).query(sys.argv[2], on_progress=lambda _: begun.set())
begun.clear()
batches = pyarrow.dataset.Scanner.from_batches(pyarrow.RecordBatchReader.from_stream(result)).to_reader()
begun.wait()
"""


@pytest.mark.parametrize("program", [DAEMONS, DAEMONS, READING_AHEAD], ids=["daemons", "again", "reading ahead"])
def test_a_program_exits_while_other_threads_are_inside(whole_server, program):
    environment = os.environ | {"PYTHONPATH": str(Path(cw.__file__).parents[1])}
    with table(whole_server, "(n UInt8) ENGINE = Null") as name:
        command = [sys.executable, "-c", program, whole_server.tcp_url, ENDLESS, name]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert (done.returncode, done.stderr) == (0, "")
