"""The programs in examples/."""

import os
import subprocess
import uuid

import pytest

from harness import TIMEOUT_SECONDS, Colwire, table, wait_until


@pytest.fixture
def example(colwire):
    return lambda name: Colwire(colwire.path.parent / "examples" / name)


def test_events_reads_what_it_wrote(example, colwire, server, tmp_path):
    assert example("events")(cwd=tmp_path) == b"1 ada 2\n2 grace 0\n"
    rows = server.read(colwire("decompress", tmp_path / "events.native"), format="TSV")
    assert rows == b"""1\t['new','mobile']\t{"user":{"name":"ada"}}\n2\t[]\t{"user":{"name":"grace"}}\n"""


@pytest.mark.parametrize("transport", ["tcp_url", "http_url"])
def test_ingest_inserts_batches_and_skips_bad_lines(example, server, transport):
    lines = [f'api{n % 3}\t{{"n": {n}, "user": {{"name": "u{n}"}}}}' for n in range(25_000)]
    lines[7:7] = ['web\t{"n": ', "no tab"]
    with table(server, "(time DateTime64(6), service String, payload JSON(n UInt32), x UInt8) ENGINE = Memory") as name:
        done = example("ingest").run(getattr(server, transport), name, stdin="\n".join(lines).encode())
        assert done.returncode == 0, done.stderr
        assert done.stdout.startswith(b"25000 rows in ") and int(done.stdout.split()[3]) >= 3
        assert [line.split(b":")[0] for line in done.stderr.splitlines()] == [
            b'skipped line 8, column "payload"',
            b"skipped line 9",
        ]
        right = "service = 'api' || toString(payload.n % 3) AND payload.user.name = 'u' || toString(payload.n)"
        sql = f"SELECT uniqExact(payload.n), countIf({right} AND abs(time - now64(6)) < 3600) FROM {name}"
        assert server.query(sql, "TSV") == b"25000\t25000\n"


def test_ingest_ends_with_the_servers_refusal(example, server):
    assert "Code: 60" in example("ingest").fails(server.http_url, "no_such_table", stdin=b"a\t{}\n" * 30_000)


def test_watch_query_prints_rows_and_progress(example, server):
    sql = "SELECT number, [toDate(number)] AS days FROM numbers(3)"
    done = example("watch_query").run(server.tcp_url, sql, TIMEOUT_SECONDS)
    assert (done.returncode, done.stdout) == (0, server.query(sql, "JSONEachRow"))
    assert done.stderr.endswith(b"read 3 of about 3 rows\ndone: 3 rows\n")


def test_watch_query_cancels_on_the_server(example, newest_server):
    mark = uuid.uuid4().hex
    sql = f"SELECT sum(sleep(0.05)), '{mark}' FROM system.numbers SETTINGS max_block_size = 1"
    assert "cancelled" in example("watch_query").fails(newest_server.tcp_url, sql, 1, status=3)
    others = f"SELECT 1 FROM system.processes WHERE query LIKE '%{mark}%' AND query_id != queryID()"
    wait_until(lambda: newest_server.query(others, "TSV") == b"")


def test_event_loop_is_not_held_up_by_a_stalled_or_cut_stream(example, server, tmp_path):
    dump = server.query("SELECT toDate(number), [toString(number)] FROM numbers(5)", "Native", max_block_size=3)
    (tmp_path / "cut").write_bytes(dump[:-1])
    os.mkfifo(tmp_path / "slow")
    command = [example("event_loop").path, "slow", "cut"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as loop:
        with open(tmp_path / "slow", "wb", buffering=0) as slow:
            slow.write(dump[:9])
            assert loop.stdout.readline() == b"cut: 3 rows from 1970-01-01 ['0']\n"
            slow.write(dump[9:])
        assert loop.stdout.read() == b"slow: 3 rows from 1970-01-01 ['0']\nslow: 2 rows from 1970-01-04 ['3']\n"
        assert loop.stderr.read().startswith(b"cut: block 2")
    assert loop.returncode == 1
