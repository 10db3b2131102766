"""Connections that die, over links that show what was sent, and forks."""

import contextlib
import io
import multiprocessing
import os
import pickle
import select
import signal
import socket
import struct
import threading
import time

import pytest

import colwire
from harness import table
from proxies import HOST, listen

each_scheme = pytest.mark.parametrize("scheme", ["clickhouse", "http"])


class Link:
    """A relay whose present connections can be made to die in some way, when they next have bytes for the server."""

    def __init__(self, server, scheme):
        self.target = (server.host, server.http_port if scheme == "http" else server.tcp_port)
        self.fates, self.up, self.turns = {}, bytearray(), 0
        self.loses_answer_to = None

    def doom(self, fate):
        self.fates = dict.fromkeys(self.fates, fate)

    def handle(self, client):
        if not self.target:
            return
        self.fates[client], last = None, None
        with socket.create_connection(self.target) as server:
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                if self.loses_answer_to and self.loses_answer_to in data:
                    self.fates[client], self.loses_answer_to = "unanswered", None
                fate = self.fates[client]
                if fate == "reset" or (fate == "unanswered" and source is server):
                    return client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                if fate != "silent":
                    self.turns += source is client and last is not client
                    self.up += data if source is client else b""
                    (server if source is client else client).sendall(data)
                    last = source


@contextlib.contextmanager
def linked(server, scheme, options=""):
    link = Link(server, scheme)
    with listen(link.handle) as port:
        client = colwire.connect(f"{scheme}://{HOST}:{port}?{options}")
        client.ping()
        yield link, client


def value_of(client, sql):
    return client.query(sql).to_arrow()[0][0].as_py()


@each_scheme
def test_a_query_on_a_warm_connection_is_one_round_trip(newest_server, scheme):
    with linked(newest_server, scheme) as (link, client):
        before = link.turns
        client.execute("SELECT 1")
        client.execute("DROP TABLE IF EXISTS absent")
        assert (link.turns - before, len(link.fates)) == (2, 1)


@pytest.mark.parametrize(("scheme", "fate"), [("clickhouse", "reset"), ("clickhouse", "silent"), ("http", "reset")])
def test_a_query_replaces_a_connection_that_died_without_a_word(newest_server, scheme, fate):
    with linked(newest_server, scheme, "connect_timeout=1") as (link, client):
        link.doom(fate)
        assert value_of(client, "SELECT 77") == 77
        assert link.up.count(b"SELECT 77") == 1


def test_silent_connections_cost_one_timeout_in_all(newest_server):
    with linked(newest_server, "clickhouse", "connect_timeout=1") as (link, client):
        for result in [client.query("SELECT 1") for _ in range(4)]:
            result.to_arrow()
        assert len(link.fates) == 4
        link.doom("silent")
        assert value_of(client, "SELECT 77") == 77
        assert client.counters().replaced == 1


@each_scheme
@pytest.mark.parametrize("fate", ["reset", "silent"])
def test_a_write_tries_a_rested_connection_first(newest_server, scheme, fate):
    with table(newest_server, "(n UInt8) ENGINE = Memory") as name:
        with linked(newest_server, scheme, "connect_timeout=1") as (link, client):
            link.doom(fate)
            time.sleep(1.1)
            client.execute(f"INSERT INTO {name} SELECT 1")
        assert newest_server.query(f"SELECT * FROM {name}", "TSV") == b"1\n"


@each_scheme
def test_a_write_that_may_have_run_is_not_sent_again(newest_server, scheme):
    with table(newest_server, "(n UInt8) ENGINE = Memory") as name, linked(newest_server, scheme) as (link, client):
        link.loses_answer_to = b"INSERT"
        with pytest.raises(colwire.Error, match="may have run") as raised:
            client.execute(f"INSERT INTO {name} SELECT 1")
        assert (raised.value.delivery, raised.value.transient) == (colwire.Delivery.UNCONFIRMED, True)
        assert link.up.count(b"INSERT") == 1


def test_a_query_that_may_have_run_is_not_called_unsent(newest_server):
    with linked(newest_server, "clickhouse") as (link, client):
        link.doom("unanswered")
        link.target = None
        with pytest.raises(colwire.Error) as raised:
            client.execute("SELECT 77")
        assert b"SELECT 77" in link.up and raised.value.delivery == colwire.Delivery.UNCONFIRMED


@each_scheme
def test_many_inserts_share_a_connection(newest_server, scheme):
    with table(newest_server, "(n UInt8) ENGINE = Memory") as name, linked(newest_server, scheme) as (link, client):
        for n in range(20):
            client.insert(name, {"n": [n]})
        assert (value_of(client, f"SELECT sum(n) FROM {name}"), len(link.fates)) == (190, 1)
        assert client.counters() == colwire.PoolCounters(0, 0, 1, 1, client.counters().reused, 0, 0, 0)


def test_an_insert_retries_a_batch_whose_answer_was_lost_only_where_that_is_safe(newest_server):
    engine = "(n UInt8) ENGINE = MergeTree ORDER BY n"
    for window, accept, stored in [(9, False, b"1\n"), (0, True, b"2\n"), (0, False, b"1\n")]:
        definition = f"{engine} SETTINGS non_replicated_deduplication_window = {window}"
        with table(newest_server, definition) as name, linked(newest_server, "http", "framing=0") as (link, client):
            link.loses_answer_to = b"query=INSERT"
            refusal = pytest.raises(colwire.Error, match="pass accept_duplicates=True")
            with contextlib.nullcontext() if window or accept else refusal:
                assert client.insert(name, {"n": [1]}, retries=2, accept_duplicates=accept) == 1
            assert newest_server.query(f"SELECT count() FROM {name}", "TSV") == stored


def test_an_error_tells_the_delivery_of_the_whole_insert(newest_server):
    client = colwire.connect(newest_server.tcp_url)
    with table(newest_server, "(n UInt8) ENGINE = Memory") as name:
        for rows, delivery in [([(300,)], "UNSENT"), ([(1,)] * 200_000 + [(300,)], "UNCONFIRMED")]:
            with pytest.raises(colwire.Error) as raised:
                client.insert(name, iter(rows))
            assert (raised.value.delivery.name, raised.value.transient) == (delivery, False)
    assert pickle.loads(pickle.dumps(raised.value)).delivery is colwire.Delivery.UNCONFIRMED


@each_scheme
def test_a_timeout_bounds_a_query_that_keeps_answering(newest_server, scheme):
    client = colwire.connect(newest_server.http_url if scheme == "http" else newest_server.tcp_url)
    with pytest.raises(colwire.Error, match=r"timeout = 0\.3 s") as raised:
        client.execute("SELECT number FROM system.numbers", timeout=0.3)
    assert raised.value.code is colwire.ErrorCode.TIMEOUT
    assert value_of(client, "SELECT 7") == 7


# Forks


def holds_in_child(work):
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(30)
        try:
            os._exit(0 if work() else 1)
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


@each_scheme
def test_forked_workers_drop_the_parents_client_or_use_it(newest_server, scheme):
    url = (newest_server.http_url if scheme == "http" else newest_server.tcp_url).replace(HOST, "localhost")
    held = {"client": colwire.connect(url)}
    held["result"] = held["client"].query("SELECT number FROM numbers(3000000)")

    def work():
        assert value_of(held["client"], "SELECT 7") == 7
        held.clear()
        assert value_of(colwire.connect(url), "SELECT 8") == 8

    workers = [multiprocessing.get_context("fork").Process(target=work, daemon=True) for _ in range(2)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(60)
    assert [worker.exitcode for worker in workers] == [0, 0]
    assert held["result"].to_arrow().num_rows == 3_000_000


def test_a_fork_finds_no_lock_held_by_another_thread():
    block = b"\2\1\1a\6UInt64" + bytes(8) + b"\1s\6String\3abc"
    stop = threading.Event()

    def copy(blocks):
        return colwire.write(io.BytesIO(), colwire.read(block * blocks), format="Null") == blocks

    def keep_copying():
        while not stop.is_set():
            copy(20_000)

    copy(1)
    thread = threading.Thread(target=keep_copying)
    thread.start()
    try:
        assert all(holds_in_child(lambda: copy(1)) for _ in range(60))
    finally:
        stop.set()
        thread.join()
