"""Every row is stored once, or the failure says what was: the inserter, `insert --retries` and `copy`."""

import contextlib
import select
import socket
import struct
import subprocess
import threading
import uuid
from collections import namedtuple

import pytest

from clickhouse_server import EMBEDDED, free_ports, serve
from harness import Colwire, Server, on, table, wait_until
from proxies import HOST, listen

each_scheme = pytest.mark.parametrize("scheme", ["clickhouse", "http"])

PLAIN = "(n UInt64, text String) ENGINE = MergeTree PARTITION BY n % 3 ORDER BY n"
DEDUPLICATING = f"{PLAIN} SETTINGS non_replicated_deduplication_window = 1000"
ROWS = "SELECT number AS n, toString(number) AS text FROM numbers({})"

Counters = namedtuple("Counters", "written confirmed retries unsent refused unconfirmed")


class Saboteur:
    """A relay that gives each INSERT of a batch the next of its `fates`, and passes all once they are spent.

    before    is cut in the middle of its rows
    during    is cut after the first byte of its confirmation, or without it if that is all of it
    lost      is cut when the confirmation comes
    after     is cut once the confirmation has passed

    A fate may come with an action, which is called at the cut.
    """

    def __init__(self, server, scheme, fates):
        self.target = (server.host, server.http_port if scheme == "http" else server.tcp_port)
        self.fates, self.server, self.scheme = list(fates), server, scheme

    @contextlib.contextmanager
    def address(self):
        with listen(self.handle) as port:
            yield f"{HOST}:{port}"

    def is_end(self, answer):
        return answer.endswith(b"\r\n0\r\n\r\n" if self.scheme == "http" else b"\x05")

    def handle(self, client):
        fate, action, sent, held = None, None, 0, b""
        with socket.create_connection(self.target) as server:
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                if source is client:
                    if b"INSERT" in data and b"rows" in data and self.fates:
                        fate, action = self.fates.pop(0)
                        sent = 0
                    sent += len(data)
                    if fate == "before" and sent > 20_000:
                        break
                    server.sendall(data)
                elif fate is None or sent < 20_000:
                    client.sendall(data)
                elif self.is_end(held := held + data):
                    client.sendall({"during": held[:-1][:20], "lost": b"", "after": held}[fate])
                    break
            if action:
                action()


def fates(*names):
    return [(name, None) for name in names]


def contents(server, name):
    """The rows, the distinct ones, and those that are whole."""
    sql = f"SELECT count(), uniqExact(n), countIf(text = toString(n)) FROM {name}"
    return tuple(map(int, server.query(sql, "TSV").split()))


@pytest.fixture
def produce(colwire):
    def run(url, name, rows, *more):
        done = Colwire(colwire.path.parent / "tests/client/producers").run(url, name, rows, *more)
        assert done.returncode in (0, 1), done.stderr
        return done, Counters(*map(int, done.stdout.split()))

    return run


@each_scheme
def test_two_million_rows_are_stored_once_through_kills_and_cuts(produce, scheme):
    with serve("25.8") as running:
        server, restarts = Server(running.address), []

        def kill():
            running.kill()
            restarts.append(threading.Timer(0.2, running.start_again))
            restarts[-1].start()

        cuts = fates(None, "before", "during", "lost", "lost", "after", None)
        saboteur = Saboteur(server, scheme, [*cuts, ("before", kill), *cuts, ("lost", kill), *cuts])
        server.query(f"CREATE TABLE events {DEDUPLICATING}")
        with saboteur.address() as address:
            done, counters = produce(f"{scheme}://{address}", "events", 2_000_000)
        for restart in restarts:
            restart.join()
        assert (done.returncode, len(restarts), saboteur.fates) == (0, 2, []), done.stderr
        assert counters.confirmed == 2_000_000 and counters.retries >= 14
        assert contents(server, "events") == (2_000_000,) * 3


@each_scheme
@on("24.5", "24.8", "26.9")
def test_other_versions_store_each_row_once(produce, any_server, scheme):
    saboteur = Saboteur(any_server, scheme, fates("before", "lost", None, "during", "after"))
    with table(any_server, DEDUPLICATING) as name, saboteur.address() as address:
        done, counters = produce(f"{scheme}://{address}?insert_deduplicate=0", name, 300_000)
        assert (done.returncode, saboteur.fates) == (0, []) and counters.retries >= 3, done.stderr
        assert contents(any_server, name) == (300_000,) * 3


@each_scheme
@pytest.mark.parametrize("fate", ["before", "lost"])
def test_a_table_without_deduplication_gets_no_duplicate_and_no_success(produce, whole_server, scheme, fate):
    saboteur = Saboteur(whole_server, scheme, fates(None, fate))
    with table(whole_server, PLAIN) as name, saboteur.address() as address:
        done, counters = produce(f"{scheme}://{address}", name, 300_000)
        assert done.returncode == 1 and b"MODIFY SETTING non_replicated_deduplication_window" in done.stderr
        assert counters.confirmed > 0 and counters.unconfirmed > 0 and counters.retries == 0
        assert counters.written == counters.confirmed + counters.unconfirmed + counters.unsent
        stored = counters.confirmed + (counters.unconfirmed if fate == "lost" else 0)
        assert contents(whole_server, name) == (stored,) * 3


@on("24.8", "25.8", "26.9")
def test_a_cut_just_before_a_block_loses_nothing(colwire, any_server):
    """A server takes that for the end of the rows. The input has two blocks, and the cut is before the last sent."""
    rows = any_server.query(ROWS.format(4), "Native", max_block_size=2)
    block_start = b"\x02\x00\x01\x00\x02\xff\xff\xff\xff"  # The packet's code, no table's name, and the block's info.
    cuts = []

    def handle(client):
        with socket.create_connection((any_server.host, any_server.tcp_port)) as server:
            while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 16):
                if source is client and not cuts and (last_row := data.find(struct.pack("<QQ", 2, 3))) >= 0:
                    cuts.append(data.rindex(block_start, 0, last_row) + 2)
                    server.sendall(data[: cuts[0]])
                    server.shutdown(socket.SHUT_WR)
                    while server.recv(1 << 16):
                        pass
                    return
                (server if source is client else client).sendall(data)

    with table(any_server, DEDUPLICATING) as name, listen(handle) as port:
        colwire("insert", f"clickhouse://{HOST}:{port}?compression=none", name, "--retries", 1, stdin=rows)
        assert cuts and contents(any_server, name) == (4, 4, 4)

        # One INSERT of two blocks shows why.
        cuts.clear()
        any_server.query(f"TRUNCATE TABLE {name}")
        colwire.fails("insert", f"clickhouse://{HOST}:{port}?compression=none&async_insert=0", name, stdin=rows)
        assert contents(any_server, name)[0] == 2


def test_duplicates_can_be_accepted(produce, whole_server):
    saboteur = Saboteur(whole_server, "clickhouse", fates("lost"))
    with table(whole_server, PLAIN) as name, saboteur.address() as address:
        assert produce(f"clickhouse://{address}", name, 100_000, "accept")[0].returncode == 0
        count, distinct, _ = contents(whole_server, name)
        assert count > distinct == 100_000


@each_scheme
def test_a_batch_in_doubt_goes_to_no_server_with_a_table_of_its_own(colwire, whole_server, newest_server, scheme):
    """The first host turns away the connection that follows the cut, so the pool would move on."""
    first = Saboteur(whole_server, scheme, fates("lost"))
    turned_away = []

    def handle(client):
        if first.fates or turned_away:
            return first.handle(client)
        turned_away.append(client)

    other = f"{HOST}:{newest_server.http_port if scheme == 'http' else newest_server.tcp_port}"
    with table(whole_server, DEDUPLICATING) as name, listen(handle) as port:
        newest_server.query(f"CREATE TABLE {name} {DEDUPLICATING}")
        rows = whole_server.query(ROWS.format(50_000), "Native")
        colwire("insert", f"{scheme}://{HOST}:{port},{other}", name, "--retries", 5, stdin=rows)
        assert turned_away
        assert (contents(whole_server, name)[0], contents(newest_server, name)[0]) == (50_000, 0)
        newest_server.query(f"DROP TABLE {name}")


def test_a_host_that_refuses_for_now_is_left_for_another(colwire, whole_server, newest_server):
    url = f"clickhouse://{HOST}:{whole_server.tcp_port},{HOST}:{newest_server.tcp_port}"
    with table(whole_server, f"{PLAIN} SETTINGS parts_to_throw_insert = 1") as name:
        whole_server.query(f"INSERT INTO {name} {ROWS.format(1)}")
        newest_server.query(f"CREATE TABLE {name} {PLAIN}")
        insert = ["insert", url, name, "--input-format", "TSV"]
        assert "Code: 252" in colwire.fails(*insert, stdin=b"5\t5\n")
        colwire(*insert, "--retries", 1, stdin=b"5\t5\n")
        assert (contents(whole_server, name)[0], contents(newest_server, name)[0]) == (1, 1)
        newest_server.query(f"DROP TABLE {name}")


@each_scheme
@on("24.8", "25.8", "26.9")
def test_a_batch_is_stored_when_it_is_confirmed_although_the_table_would_queue_it(colwire, any_server, scheme):
    url = any_server.http_url if scheme == "http" else any_server.tcp_url
    slow = "wait_for_async_insert=0&async_insert_use_adaptive_busy_timeout=0&async_insert_busy_timeout_ms=5000"
    with table(any_server, f"{DEDUPLICATING}, async_insert = 1") as name:
        colwire("insert", f"{url}?{slow}", name, "--input-format", "TSV", "--retries", 1, stdin=b"5\t5\n")
        assert contents(any_server, name) == (1, 1, 1)


@contextlib.contextmanager
def view(server, source, destination):
    name = f"view_{uuid.uuid4().hex}"
    server.query(f"CREATE MATERIALIZED VIEW {name} {destination} AS SELECT * FROM {source}")
    try:
        yield name
    finally:
        server.query(f"DROP TABLE {name}")


def insert_and_lose_the_confirmation(colwire, server, name, views_deduplicate):
    rows = server.query(ROWS.format(9000), "Native")
    options = f"compression=none&deduplicate_blocks_in_dependent_materialized_views={views_deduplicate}"
    with Saboteur(server, "clickhouse", fates("lost")).address() as address:
        return colwire.run("insert", f"clickhouse://{address}?{options}", name, "--retries", 2, stdin=rows)


@on("24.8", "25.8", "26.9")
@pytest.mark.parametrize(
    ("setting", "last", "advice"),
    [(0, DEDUPLICATING, "dependent_materialized_views = 1"), (1, PLAIN, "MODIFY SETTING"), (1, DEDUPLICATING, "")],
    ids=["setting off", "no window", "all deduplicate"],
)
def test_no_view_gets_a_batch_twice(colwire, any_server, setting, last, advice):
    """The second view reads what the first writes. It has a table of its own, where the server tells its UUID."""
    with (
        table(any_server, DEDUPLICATING) as name,
        table(any_server, DEDUPLICATING) as middle,
        view(any_server, name, f"TO {middle}"),
        table(any_server, last) as target,
        view(any_server, middle, f"TO {target}" if any_server.version in EMBEDDED else last) as end,
    ):
        done = insert_and_lose_the_confirmation(colwire, any_server, name, setting)
        assert done.returncode == bool(advice) and advice.encode() in done.stderr, done.stderr
        assert [contents(any_server, each)[0] for each in (name, middle, end)] == [9000] * 3


@on("24.5", "24.8", "25.8", "26.9")
def test_a_token_drops_no_rows_of_two_views_into_one_table(colwire, any_server):
    with (
        table(any_server, DEDUPLICATING) as name,
        table(any_server, DEDUPLICATING) as both,
        view(any_server, name, f"TO {both}"),
        view(any_server, name, f"TO {both}"),
    ):
        done = insert_and_lose_the_confirmation(colwire, any_server, name, 1)
        assert (done.returncode, contents(any_server, both)[0]) == (0, 18_000), done.stderr


@on("24.8", "25.8")
def test_a_batch_that_a_view_turns_away_is_not_stored_again(colwire, any_server):
    """24.8 has stored it in the view's source by then."""
    with (
        table(any_server, PLAIN) as name,
        table(any_server, f"{PLAIN} SETTINGS parts_to_throw_insert = 1 AS {ROWS.format(1)}") as full,
        view(any_server, name, f"TO {full}"),
    ):
        insert = ["insert", any_server.http_url, name, "--input-format", "TSV", "--retries", 2]
        assert "not sent again" in colwire.fails(*insert, stdin=b"5\t5\n")
        assert contents(any_server, name)[0] <= 1


@each_scheme
def test_a_replicated_table_takes_a_batch_in_doubt_through_any_host(colwire, scheme):
    """The first host is gone after the cut. These builds have no Keeper, but a stand-in for one in the server."""
    config = f"""<zookeeper><implementation>testkeeper</implementation></zookeeper>
        <interserver_http_host>{HOST}</interserver_http_host>
        <interserver_http_port>{free_ports(1)[0]}</interserver_http_port>"""
    with serve("25.8", config=config) as running:
        server = Server(running.address)
        rows = server.query(ROWS.format(50_000), "Native")
        other = f"{HOST}:{server.http_port if scheme == 'http' else server.tcp_port}"
        for name, settings in [("usual", ""), ("forgetful", "SETTINGS replicated_deduplication_window = 0")]:
            definition = PLAIN.replace("MergeTree", f"ReplicatedMergeTree('/{name}', 'one')")
            server.query(f"CREATE TABLE {name} {definition} {settings}")
            first = Saboteur(server, scheme, fates("lost"))
            with listen(lambda client, first=first: first.fates and first.handle(client)) as port:
                done = colwire.run("insert", f"{scheme}://{HOST}:{port},{other}", name, "--retries", 3, stdin=rows)
            assert done.returncode == bool(settings), done.stderr
            assert (b"MODIFY SETTING replicated_deduplication_window" in done.stderr) == bool(settings)
            assert first.fates == [] and contents(server, name) == (50_000,) * 3


# The commands


@each_scheme
@on("25.8", "26.9")
def test_insert_retries_rows_that_need_a_default(colwire, any_server, scheme):
    definition = DEDUPLICATING.replace("String", "String DEFAULT toString(n)")
    text = "".join(f"{n},{n if n % 2 else ''}\n" for n in range(600_000)).encode()
    saboteur = Saboteur(any_server, scheme, fates("lost", None, "before", "lost"))
    with table(any_server, definition) as name, saboteur.address() as address:
        insert = ["insert", f"{scheme}://{address}", name, "--input-format", "CSV", "--query-id", name]
        colwire(*insert, "--retries", 5, stdin=text)
        assert saboteur.fates == [] and contents(any_server, name) == (600_000,) * 3


@pytest.mark.parametrize("retries", [0, 3])
def test_a_killed_load_runs_again_under_its_token(colwire, whole_server, tmp_path, retries):
    rows = whole_server.query(ROWS.format(1_500_000), "Native")
    (tmp_path / "rows.native").write_bytes(rows)
    with table(whole_server, DEDUPLICATING) as name:
        url = f"{whole_server.tcp_url}?min_insert_block_size_rows=200000"
        insert = ["insert", url, name, "--retries", str(retries), "--setting", "insert_deduplication_token=load 1"]
        with subprocess.Popen([colwire.path, *insert], stdin=subprocess.PIPE) as load:
            load.stdin.write(rows[: len(rows) * 3 // 4])
            load.stdin.flush()
            wait_until(lambda: contents(whole_server, name)[0] > 0)
            load.kill()
        colwire(*insert[:3], tmp_path / "rows.native", *insert[3:])
        assert contents(whole_server, name) == (1_500_000,) * 3


@each_scheme
def test_copies_a_table_into_a_new_one(colwire, whole_server, newest_server, scheme):
    saboteur = Saboteur(newest_server, scheme, fates("lost"))
    with table(whole_server, f"{PLAIN} AS {ROWS.format(100_000)}") as name, saboteur.address() as address:
        done = colwire.run(
            "copy", whole_server.tcp_url, name, f"{scheme}://{address}", name, "--create", "--retries", 3
        )
        assert done.returncode == 0 and done.stderr.endswith(b"copied 100000 rows\n"), done.stderr
        assert saboteur.fates == [] and contents(newest_server, name) == (100_000,) * 3
        newest_server.query(f"DROP TABLE {name}")


def test_a_copy_whose_source_fails_says_how_many_rows_are_confirmed(colwire, whole_server, newest_server):
    failing = ROWS.format(2_000_000) + " WHERE NOT throwIf(number = 900000)"
    with table(newest_server, PLAIN) as name:
        copy = ["copy", f"{whole_server.http_url}?max_threads=1", failing, newest_server.tcp_url, name]
        message = colwire.fails(*copy)
        count = contents(newest_server, name)[0]
        assert count > 0 and f"failed; {count} rows are confirmed\n" in message and "Code: 395" in message
        assert "cannot be set" in colwire.fails(*copy, "--setting", "insert_deduplication_token=a", status=2)
