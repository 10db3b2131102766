"""INSERT through `colwire serve`: data that the server parses, and data that is too long for that."""

import gzip

import pytest

from colwire_gateway import run_gateway
from gateways import EVENTS, STRING, ask, exchange, metric, read_reply, sent
from harness import assert_same, is_running, on, table, wait_until

COLUMNS = "(n UInt64, s String, d UInt8 DEFAULT 7) ENGINE = Memory"
MANY = "SELECT number AS n, hex(sipHash64(n)) AS s FROM numbers(70000)"  # Over 1 MiB in any format.


def test_statements_without_a_result_have_progress_and_no_data(gateway, server):
    with table(server, COLUMNS) as name:
        for sql, rows in [
            (f"INSERT INTO {name} (n) VALUES (1), (1 + 1)", "2"),
            (f"INSERT INTO {name} (n) SELECT 3", "1"),
            (f"INSERT INTO {name} (n) SELECT x + 1 FROM input('x UInt8') FORMAT CSV\n3", "1"),
            (f"INSERT INTO {name} FORMAT TSV", None),
            (f"DROP TABLE IF EXISTS {name}_not", None),
        ]:
            reply = ask(gateway, sql, framing=STRING, default_format="Native", async_insert=0)
            assert reply.status == 200 and set(reply.kinds) <= {"progress", "profile_events"}, reply.body
            assert reply.kinds[-1] == "progress" and reply.packets[-1][1].get("result_rows") == rows
        assert server.query(f"SELECT sum(n), sum(d) FROM {name}", "TSV") == b"10\t28\n"


@pytest.mark.parametrize(
    "columns, format",
    [("", "Native"), ("", "JSONEachRow"), ("", "CSVWithNames"), ("(n, s)", "RowBinary"), ("(n, s)", "Values")],
)
def test_streams_a_long_insert(parsing_gateway, server, columns, format):
    data = server.query(MANY, format)
    with table(server, COLUMNS) as name:
        pieces = (data[at : at + 50_001] for at in range(0, len(data), 50_001))
        reply = ask(parsing_gateway, pieces, query=f"INSERT INTO {name} {columns} FORMAT {format}", framing=EVENTS)
        assert reply.kinds[-1] == "progress" and "data" not in reply.kinds, reply.body
        assert reply.packets[-1][1]["result_rows"] == "70000"
        assert_same(server.query(f"SELECT n, s FROM {name} WHERE d = 7 ORDER BY n"), server.query(MANY))


@pytest.mark.parametrize("columns", ["", "(t)"])
def test_a_streamed_insert_reads_times_in_the_sessions_zone(parsing_gateway, server, columns):
    with table(server, "(t DateTime) ENGINE = Memory") as name:
        sql = f"INSERT INTO {name} {columns} SETTINGS session_timezone = 'Asia/Tokyo' FORMAT TSV\n"
        assert ask(parsing_gateway, sql + "1970-01-02 09:00:00\n" * 60_000).status == 200
        assert server.query(f"SELECT DISTINCT toUInt32(t) FROM {name}", "TSV") == b"86400\n"


@pytest.mark.parametrize("columns", ["", "(n, d, c)"])
def test_a_streamed_insert_gives_missing_values_their_default(parsing_gateway, server, columns):
    with table(server, "(n UInt8, d UInt8 DEFAULT 7, c UInt8 DEFAULT n + 1) ENGINE = Memory") as name:
        sql = f"INSERT INTO {name} {columns} FORMAT JSONEachRow"
        assert ask(parsing_gateway, b'{"n":1,"d":5}\n{"n":2}\n' * 60_000, query=sql).status == 200
        assert ask(parsing_gateway, b'{"n":3,"c":5}\n{"n":4}\n' * 60_000, query=sql).status == 200
        stored = server.query(f"SELECT *, count() FROM {name} GROUP BY ALL ORDER BY n", "Values")
        assert stored == b"(1,5,2,60000),(2,7,3,60000),(3,7,5,60000),(4,7,5,60000)"


def test_an_insert_that_would_lose_or_change_rows_is_refused(parsing_gateway, server):
    with table(server, "(n UInt8) ENGINE = Memory") as name:
        assert (
            b"FROM INFILE is not" in ask(parsing_gateway, f"INSERT INTO {name} FROM INFILE 'rows.tsv' FORMAT TSV").body
        )
        no_length = f"POST /?query=INSERT+INTO+{name}+FORMAT+TSV HTTP/1.0\r\n\r\n1\n"
        assert exchange(parsing_gateway, no_length.encode()).startswith(b"HTTP/1.1 411")
        sql = f"INSERT INTO {name} FORMAT TSVWithNames\nn\n" + "1\n" * 600_000
        for setting in ["with_names_use_header", "null_as_default", "defaults_for_omitted_fields"]:
            assert ask(parsing_gateway, sql, **{f"input_format_{setting}": 0}).status == 501
        assert ask(parsing_gateway, f"INSERT INTO {name} FORMAT JSONEachRow\n[" + '{"n":1},' * 150_000).status == 400
        assert server.query(f"SELECT count() FROM {name}", "TSV") == b"0\n"


def test_an_insert_reports_progress_before_its_body_ends(parsing_gateway, server):
    rows = b"1\n" * 1_000_000
    with table(server, "(n UInt8) ENGINE = Memory") as name:
        request = {"query": f"INSERT INTO {name} FORMAT TSV", "headers": {"Content-Length": 2 * len(rows)}}
        with sent(parsing_gateway, rows, framing=STRING, interactive_delay=1, **request) as connection:
            response = connection.getresponse()
            assert any(b'"read_rows"' in line for line in response)
            connection.send(rows)
            assert read_reply(response).packets[-1][1]["result_rows"] == "2000000"


def test_a_bad_or_cut_insert_is_not_confirmed(parsing_gateway, server):
    rows = b"1\n" * 600_000
    with table(server, "(n UInt8) ENGINE = Memory") as name:
        sql = f"INSERT INTO {name} FORMAT TSV"
        reply = ask(parsing_gateway, rows + b"x\n" + rows, query=sql)
        assert reply.status == 400 and b"line 600001" in reply.body
        with sent(parsing_gateway, rows, query=sql, query_id=name, headers={"Content-Length": 2 * len(rows)}):
            wait_until(lambda: is_running(server, name))
        wait_until(lambda: not is_running(server, name))
        assert server.query(f"SELECT count() FROM {name}", "TSV") == b"0\n"


def test_inserts_into_every_version(any_gateway, any_server):
    with table(any_server, COLUMNS) as name:
        reply = ask(any_gateway, f"INSERT INTO {name} (n, s) VALUES (1, 'a')", framing=STRING)
        assert reply.packets[-1][1]["result_rows"] == "1"
        assert ask(any_gateway, query=f"SELECT * FROM {name}", framing=EVENTS).payload == b"1\ta\t7\n"


# The same rows on both sides of --max-query-bytes

# Most of these are text that colwire's own readers take otherwise than a server, or that servers differ about.
AWKWARD = [
    ("a Nullable(UInt8), b Nullable(UInt8)", "CSV", '1,2\n,\n"",""\n'),
    ("a Nullable(UInt8), s String", "TSV", "\ta\\Nb\n"),
    ("s String, t String", "CSV", "S,T\n\ufeffa,b\n"),
    ("f Float64, d Decimal(9, 2), n UInt8", "CSV", "1.7091,1.239,256\n"),
    ("user_id UInt8, t DateTime64(3)", "JSONEachRow", '{"UserId":1,"t":1700000000,"extra":2}\n'),
    ("n UInt8, s String, d UInt8 DEFAULT 7", "Values", "(1 + 1, upper('a'), DEFAULT),"),
    ("n UInt8, s String", "TSKV", "s=a\tn=1\n"),
    ("n UInt8", "CSV", "1\nx\n"),
]


@on("24.8", "25.8", "26.9")
def test_a_long_insert_stores_what_a_short_one_does(colwire, any_gateway, any_server):
    with run_gateway(colwire.path, any_server.tcp_url, "--max-query-bytes", "200") as strict:
        for columns, format, rows in AWKWARD:
            outcomes = []
            with table(any_server, f"({columns}) ENGINE = Memory") as name:
                for port in any_server.http_port, any_gateway, strict.port:
                    pieces = [rows.encode()] * 100
                    reply = ask(port, pieces, query=f"INSERT INTO {name} FORMAT {format}", async_insert=0)
                    outcomes.append((reply.code, any_server.query(f"SELECT * FROM {name}")))
                    any_server.query(f"TRUNCATE TABLE {name}")
            assert outcomes[0] == outcomes[1] == outcomes[2], (format, rows)
            assert (outcomes[0][0] != 0) == ("x" in rows.split())


@pytest.mark.parametrize("held_bytes", [0, 1_200_000, 1 << 30])
def test_a_long_insert_keeps_its_rows_of_nulls(colwire, server, held_bytes):
    rows = b"1,2\n,\n" * 400_000
    with (
        run_gateway(colwire.path, server.tcp_url, "--max-held-insert-bytes", str(held_bytes)) as running,
        table(server, "(a Nullable(UInt8), b Nullable(UInt8)) ENGINE = Memory") as name,
    ):
        request = {"query": f"INSERT INTO {name} FORMAT CSV", "headers": {"Content-Encoding": "gzip"}}
        reply = ask(running.port, gzip.compress(rows), framing=STRING, async_insert=0, **request)
        assert reply.packets[-1][1]["written_rows"] == "800000"
        assert server.query(f"SELECT count(), count(a) FROM {name}", "TSV") == b"800000\t400000\n"


def test_a_held_insert_is_not_in_memory(colwire, whole_server):
    row = b"x" * (2**20 - 1) + b"\n"
    with (
        run_gateway(colwire.path, whole_server.tcp_url) as running,
        table(whole_server, "(s String) ENGINE = Memory") as name,
    ):
        assert ask(running.port, [row] * 3, query=f"INSERT INTO {name} FORMAT TSV").status == 200
        before = running.peak_mebibytes()
        assert ask(running.port, [row] * 50, query=f"INSERT INTO {name} FORMAT TSV").status == 200
        assert running.peak_mebibytes() - before < 25
        assert whole_server.query(f"SELECT length(s), count() FROM {name} GROUP BY s", "TSV") == b"1048575\t53\n"


def test_a_held_insert_that_is_bad_or_cut_stores_nothing(gateway, server):
    rows = b"1\n" * 600_000
    with table(server, "(n UInt8) ENGINE = Memory") as name:
        sql = f"INSERT INTO {name} FORMAT TSV"
        reply = ask(gateway, rows + b"x\n", query=sql)
        assert reply.status == 400 and b"row 600001" in reply.body
        with sent(gateway, rows, query=sql, headers={"Content-Length": 2 * len(rows)}):
            wait_until(lambda: metric(gateway, "running_queries") == 1)
        wait_until(lambda: metric(gateway, "running_queries") == 0)
        assert server.query(f"SELECT count() FROM {name}", "TSV") == b"0\n"
        assert ask(gateway, rows, query="INSERT INTO no_such_table FORMAT TSV").code == 60
        assert ask(gateway, "SELECT 1").body == b"1\n"


@pytest.mark.parametrize("format", ["Parquet", "Arrow", "ArrowStream"])
def test_gives_and_takes_the_formats_of_arrow(gateway, parsing_gateway, server, format):
    columns = "n UInt64, s String, a Array(Nullable(Int8))"
    sql = "SELECT number AS n, base64Encode(SHA512(toString(n))) AS s, [NULL, toInt8(n)] AS a FROM numbers(20000)"
    want = server.query(sql)
    theirs = ask(server.http_port, sql, default_format=format)
    ours = ask(gateway, sql, default_format=format)
    assert ours.headers["Content-Type"] == theirs.headers["Content-Type"]
    assert ask(gateway, sql, default_format=format, framing=EVENTS).payload == ours.body
    assert ask(gateway, sql, default_format=format, framing=STRING).status == 400
    with table(server, f"({columns}) ENGINE = Memory") as name:
        for port, data in [(server.http_port, ours.body), (gateway, theirs.body), (parsing_gateway, theirs.body)]:
            assert len(data) > 2**20 and ask(port, data, query=f"INSERT INTO {name} FORMAT {format}").status == 200
            assert_same(server.query(f"SELECT * FROM {name} ORDER BY n"), want)
            server.query(f"TRUNCATE TABLE {name}")


@pytest.mark.parametrize("detects", [1, 0])
@pytest.mark.parametrize("first", ["key,value,42", "key,value,other", "KEY,VALUE,NOTE", "value,key,note", "sep=;,b,c"])
def test_a_first_line_is_a_header_where_it_is_for_the_server(gateway, server, first, detects):
    columns, stored = "key String, value String, note String", []
    for port in server.http_port, gateway:
        with table(server, f"({columns}) ENGINE = Memory") as name:
            sql = f"INSERT INTO {name} SELECT * FROM input('{columns}') FORMAT CSV"
            assert ask(port, f"{first}\na,b,c\n", query=sql, input_format_csv_detect_header=detects).status == 200
            stored.append(server.query(f"SELECT * FROM {name}"))
    assert stored[0] == stored[1]
