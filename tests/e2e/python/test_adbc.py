"""The driver through Python's driver manager, and the libraries that take a DB-API connection."""

import concurrent.futures
import datetime as dt
import json
import os
import subprocess
import uuid
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from adbc_driver_manager import AdbcStatusCode as Status

from colwire import dbapi
from corpus import CASES
from harness import ROOT, assert_same, build_go, is_running, on, since, table, wait_until

ENDLESS = "SELECT count() FROM system.numbers WHERE NOT sleep(0.01) SETTINGS max_block_size = 1"
TWO_ROWS = pa.table({"id": [1, 2], "name": ["a", None]})


@pytest.fixture
def database(whole_server):
    name = f"adbc_{uuid.uuid4().hex}"
    whole_server.query(f"CREATE DATABASE {name}")
    yield name
    whole_server.query(f"DROP DATABASE {name}")


@pytest.fixture
def ask(whole_server, database):
    return lambda sql: whole_server.query(sql, "TSV", database=database).decode()


@pytest.fixture
def connection(whole_server, database):
    with dbapi.connect(whole_server.tcp_url, database=database) as connection:
        yield connection


@pytest.fixture
def cursor(connection):
    with connection.cursor() as cursor:
        yield cursor


def fails(status, message=None):
    return pytest.raises(dbapi.Error, match=message, check=lambda error: error.status_code == status)


def test_gos_driver_manager_finds_it_by_its_manifest(whole_server, database, prefix, tmp_path):
    program = build_go(ROOT / "tests" / "go" / "main.go", tmp_path)
    environment = os.environ | {"ADBC_DRIVER_PATH": str(prefix / "etc/adbc/drivers")}
    output = subprocess.check_output([program, f"{whole_server.tcp_url}/{database}", "t"], env=environment, text=True)
    count, *rows, has_standard_schema, error = output.splitlines()
    assert (count, has_standard_schema, error) == ("3", "true", "true true 60")
    assert list(map(json.loads, rows)) == [
        {"id": 3, "label": "c"},
        {"id": 2, "label": None},
        {"info_name": 0, "info_value": [0, "ClickHouse"]},
    ]


def test_every_type_survives_a_query_and_an_ingest(newest_server):
    for case in (case for case in CASES if not {"query", "write"} & set(case.skip)):
        settings = newest_server.settings | case.settings
        with dbapi.connect(newest_server.tcp_url, lossless=True, **settings) as connection:
            rows = connection.execute(case.sql).fetch_arrow_table()
            if "Nothing" in str(rows.schema) or len(set(rows.column_names)) < rows.num_columns:
                continue  # No table has such columns.
            with table(newest_server, f"ENGINE = Memory EMPTY AS {case.sql}", **case.settings) as name:
                assert connection.cursor().adbc_ingest(name, rows, "append") == len(rows)
                stored = newest_server.query(f"SELECT * FROM {name}", "JSONEachRow", **case.settings)
                assert_same(stored, case.ask(newest_server, "JSONEachRow"))


@pytest.mark.parametrize("transport", ["tcp_url", "http_url"])
def test_each_server_ingests_lists_and_answers(any_server, transport):
    name = f"adbc_{uuid.uuid4().hex}"
    with dbapi.connect(getattr(any_server, transport)) as connection, connection.cursor() as cursor:
        assert connection.adbc_get_info()["vendor_version"].startswith(any_server.version)
        assert cursor.adbc_ingest(name, TWO_ROWS, "replace") == 2
        cursor.executemany(f"INSERT INTO {name} VALUES (?, ?)", [(3, "c")])
        assert [column["column_name"] for column in tables(connection, table_name_filter=name)[0]["table_columns"]] == [
            "id",
            "name",
        ]
        sql = f"SELECT * FROM {name} ORDER BY id"
        assert cursor.adbc_execute_schema(sql) == connection.adbc_get_table_schema(name)
        assert cursor.execute(sql).fetchall() == [(1, "a"), (2, None), (3, "c")]
        cursor.execute(f"DROP TABLE {name}")


# Parameters


@since("24.5", "there are no parameters over TCP")
def test_parameters_stay_values(any_server):
    values = (
        *("it's ? \\N\t\n\0'); --", None, True, -(2**63), 0.1, Decimal("1.50"), dt.date(1901, 2, 3), [1, None], []),
        *(dt.datetime(2024, 1, 2, 3, 4, 5, 6, dt.UTC), dt.timedelta(microseconds=7), {"a": "{x:String}"}),
    )
    sql = f"SELECT {', '.join(f'? AS c{n}' for n in range(len(values)))}"
    with dbapi.connect(any_server.tcp_url) as connection:
        assert connection.execute(sql, values).fetchall() == [values]
        assert connection.execute("SELECT hex(?) AS x", [b"\xff\0"]).fetchall() == [("FF00",)]
        sql = "SELECT number FROM numbers(?) WHERE number IN ? ORDER BY number LIMIT ?"
        assert connection.execute(sql, (9, [2, 4, 6], 2)).fetchall() == [(2,), (4,)]


@pytest.mark.parametrize(
    ("expression", "values", "expected"),
    [
        ("concat('?', ?, $$?$$) /* ? */ AS `?` -- ?", ["x"], "?x?"),
        ("1 = 2 ? 'a' : 'b'", [], "b"),
        ("? ? ? : ?", [False, "a", "b"], "b"),
        ("? = 1 ? ? + 1 : 0", [1, 5], 6),
        ("1 ? 'ab' LIKE ? : 0", ["a%"], 1),
        ("(1 ? (0 ? ? : ?) : 3)::String", [1, 2], "2"),
        ("CASE WHEN ? THEN ?::String END", [True, 5], "5"),
        ("toDate('2024-01-01') + INTERVAL ? DAY", [2], dt.date(2024, 1, 3)),
    ],
)
def test_a_question_mark_may_be_an_operator_or_text(cursor, expression, values, expected):
    assert cursor.execute(f"SELECT {expression}", values).fetchall() == [(expected,)]


def test_parameters_are_bound_on_the_server(cursor):
    sql = "SELECT toTypeName(?), toTypeName(?)"
    assert cursor.execute(sql, (1, None)).fetchall() == [("Int64", "Nullable(Nothing)")]
    with fails(Status.INVALID_ARGUMENT, r"\{p1:String\}"):
        cursor.execute("SELECT no such syntax, ?", ["secret"])


def test_a_query_runs_for_each_row_of_parameters(cursor):
    rows = pa.Table.from_batches([pa.record_batch({"n": [2, 0]}), pa.record_batch({"n": [None, 1]})])
    sql = "SELECT number, ? FROM numbers(2)"
    assert cursor.execute(sql, rows).fetchall() == [(number, n) for n in (2, 0, None, 1) for number in (0, 1)]
    assert cursor.execute(sql, rows.slice(0, 0)).fetch_arrow_table().shape == (0, 2)


def test_named_parameters_keep_their_declared_types(cursor):
    sql = "SELECT {b:UInt8} + {a:UInt8}, {b:UInt8} FROM system.{t:Identifier}"
    assert cursor.adbc_prepare(sql).names == ["b", "a", "t"]
    assert cursor.execute(sql, {"t": "one", "a": 1, "b": 2}).fetchall() == [(3, 2)]
    assert cursor.execute(sql, (1, 2, "one")).fetchall() == [(3, 1)]
    with fails(Status.INVALID_DATA, "300"):
        cursor.execute(sql, (300, 2, "one"))
    assert [(field.name, field.type) for field in cursor.adbc_prepare("SELECT ?, ?")] == [("", pa.null())] * 2


@pytest.mark.parametrize(
    ("sql", "values", "status"),
    [
        ("SELECT ?, ?", [1], Status.INVALID_ARGUMENT),
        ("SELECT 1", [1], Status.INVALID_ARGUMENT),
        ("SELECT ?", None, Status.INVALID_STATE),
        ("SELECT ?", {"a": 1}, Status.INVALID_ARGUMENT),
        ("SELECT {a:UInt8}", {"b": 1}, Status.INVALID_ARGUMENT),
        ("SELECT ?, {a:UInt8}", [1, 2], Status.INVALID_ARGUMENT),
    ],
)
def test_parameters_that_do_not_match_are_refused(cursor, sql, values, status):
    cursor.execute("SELECT ?", [1])  # Nothing of it may be used again.
    with fails(status):
        cursor.execute(sql, values)


def test_many_rows_of_values_are_one_insert(cursor, ask):
    ask("CREATE TABLE t (id UInt8, name String DEFAULT 'none', day Date) ENGINE = MergeTree ORDER BY id")
    ask("SYSTEM STOP MERGES t")
    cursor.executemany("INSERT INTO t (name, id) VALUES (?, ?);", [("a", 1), (None, 2), ("c", 3)])
    assert (cursor.rowcount, ask("SELECT groupArray(name), uniq(_part) FROM t")) == (3, "['a','none','c']\t1\n")
    cursor.executemany("INSERT INTO t VALUES (? + 1, upper(?), today())", [(3, "d"), (4, "e")])
    assert (cursor.rowcount, ask("SELECT name FROM t WHERE id > 3 ORDER BY id")) == (2, "D\nE\n")
    with fails(Status.INVALID_DATA, 'row 2, column "id"'):
        cursor.executemany("INSERT INTO t (id) VALUES (?)", [(9,), (300,)])
    with fails(Status.INVALID_ARGUMENT, "3 columns and 2 values"):
        cursor.execute("INSERT INTO t VALUES (?, ?)", (1, "a"))
    assert cursor.execute("INSERT INTO t (id) SELECT number FROM numbers(?)", [4]).rowcount == 4
    assert cursor.execute("INSERT INTO t (id, name) FORMAT CSV 7,?").rowcount == 1
    assert (cursor.execute("SELECT count() FROM t").fetchall(), cursor.rowcount) == ([(10,)], -1)


@pytest.mark.parametrize("row", ["(?, 1)", "(?, 1 + 1), (?, length([1, 2]))"])
@pytest.mark.parametrize(
    ("type", "bad", "good", "stored"),
    [
        ("UInt8", 300, 255, "255"),
        ("UInt8", None, 0, "0"),
        ("Nullable(Int32)", 1.7, None, "\\N"),
        ("Decimal(9, 2)", 1.239, Decimal("1.25"), "1.25"),
        ("Date", dt.date(1960, 1, 1), "2024-02-29", "2024-02-29"),
        ("DateTime('UTC')", dt.datetime(2200, 1, 1), dt.datetime(2024, 1, 2, 3), "2024-01-02 03:00:00"),
        ("Enum8('a' = 1)", "b", "a", "a"),
        ("Array(UInt8)", [300], [1, 2], "[1,2]"),
    ],
)
def test_a_whole_value_beside_expressions_is_checked_against_its_column(cursor, ask, row, type, bad, good, stored):
    ask(f"CREATE TABLE t (v {type}, n UInt8) ENGINE = Memory")
    sql, count = f"INSERT INTO t VALUES {row}", row.count("?")
    with fails(Status.INVALID_DATA):
        cursor.execute(sql, [good] * (count - 1) + [bad])
    cursor.execute(sql, [good] * count)
    assert ask("SELECT v FROM t") == f"{stored}\n" * count


@pytest.mark.parametrize("token", [None, "mine"])
def test_the_runs_of_an_insert_are_not_taken_for_repeats(whole_server, database, ask, token):
    ask(
        "CREATE TABLE t (n UInt8, m UInt8) ENGINE = MergeTree ORDER BY n "
        "SETTINGS non_replicated_deduplication_window = 9"
    )
    with dbapi.connect(whole_server.tcp_url, database=database, insert_deduplication_token=token) as connection:
        cursor = connection.cursor()
        for _ in range(2):
            cursor.executemany("INSERT INTO t VALUES (?, 1)", [(1,), (1,), (2,)])
        with fails(Status.INVALID_ARGUMENT, "only the first row"):
            cursor.executemany("INSERT INTO t SETTINGS insert_deduplication_token = 'a' VALUES (?, 1)", [(3,), (4,)])
    assert ask("SELECT count() FROM t") == ("3\n" if token else "6\n")


def test_a_schema_comes_without_running_the_statement(cursor, ask):
    schema = cursor.adbc_execute_schema("SELECT throwIf(number = 0) AS a, ? AS b FROM numbers(1); -- end", ["x"])
    assert schema == pa.schema([pa.field("a", pa.uint8(), False), pa.field("b", pa.large_string(), False)])
    assert cursor.adbc_execute_schema(
        "SELECT {a:Date} AS a, now() AS b SETTINGS session_timezone = 'Asia/Tokyo'"
    ).types == [
        pa.date32(),
        pa.timestamp("s", "Asia/Tokyo"),
    ]
    assert cursor.adbc_execute_schema("SHOW TABLES").names == ["name"]
    assert cursor.adbc_execute_schema("CREATE TABLE t (n UInt8) ENGINE = Memory").names == []
    assert cursor.adbc_execute_schema("INSERT INTO t VALUES (?)", [1]).names == []
    assert cursor.execute("SHOW TABLES").fetchall() == []


# Ingest


@pytest.mark.parametrize(
    ("mode", "if_missing", "if_there"),
    [
        ("create", 2, Status.ALREADY_EXISTS),
        ("append", Status.NOT_FOUND, 3),
        ("replace", 2, 2),
        ("create_append", 2, 3),
    ],
)
@pytest.mark.parametrize("temporary", [False, True])
def test_each_mode_of_ingest(whole_server, database, mode, if_missing, if_there, temporary):
    name, other = "it's `a`.b", "TABLE" if temporary else "TEMPORARY TABLE"
    quoted = '"it\'s `a`.b"'
    own = quoted if temporary else f"{database}.{quoted}"
    with dbapi.connect(whole_server.tcp_url, database=database, session=True) as connection:
        cursor = connection.cursor()

        def ingest():
            try:
                assert cursor.adbc_ingest(name, TWO_ROWS, mode, temporary=temporary) == 2
            except dbapi.Error as error:
                return error.status_code
            return cursor.execute(f"SELECT count() FROM {own}").fetchall()[0][0]

        cursor.execute(f"CREATE {other} {quoted} (other Date) ENGINE = Memory")  # A namesake, to be left alone.
        assert ingest() == if_missing
        cursor.execute(f"DROP {'TEMPORARY' * temporary} TABLE IF EXISTS {own}")
        cursor.adbc_ingest(name, TWO_ROWS.slice(1), temporary=temporary)
        assert ingest() == if_there
        assert sorted(each["table_type"] for each in tables(connection, table_name_filter=name)) == [
            "TABLE",
            "TEMPORARY TABLE",
        ]


@pytest.mark.parametrize("mode", ["append", "create_append"])
def test_rows_that_do_not_suit_the_table(cursor, ask, mode):
    ask("CREATE TABLE t (id UInt8) ENGINE = Memory")
    for rows, status in [
        (TWO_ROWS, Status.ALREADY_EXISTS),
        (pa.table({"id": [[1]]}), Status.ALREADY_EXISTS),
        (pa.table({"id": [300]}), Status.INVALID_DATA),
    ]:
        with fails(status):
            cursor.adbc_ingest("t", rows, mode)
    with fails(Status.INVALID_DATA, "set the option round"):
        cursor.adbc_ingest("t", pa.table({"id": [1.5]}), mode)
    cursor.adbc_statement.set_options(round=True, skip_unknown_columns=True)
    assert cursor.adbc_ingest("t", pa.table({"id": [1.5], "more": [1]}), mode) == 1
    assert ask("SELECT * FROM t") == "2\n"


def test_an_ingest_that_fails_leaves_the_tables_as_they_were(connection, cursor, ask):
    def breaking():
        yield from TWO_ROWS.to_batches()
        raise OSError("no more rows")

    cursor.adbc_ingest("t", TWO_ROWS)
    for name, mode in [("t", "replace"), ("new", "create")]:
        with fails(Status.IO, "no more rows"):
            cursor.adbc_ingest(name, pa.RecordBatchReader.from_batches(TWO_ROWS.schema, breaking()), mode)
    with connection.execute("SELECT id + 1 AS id FROM t") as source:
        assert cursor.adbc_ingest("t", source.fetch_arrow(), "replace") == 2
    assert (ask("SHOW TABLES"), ask("SELECT * FROM t")) == ("t\n", "2\n3\n")
    with fails(Status.INVALID_ARGUMENT, "set the option session to 1"):
        cursor.adbc_ingest("u", TWO_ROWS, temporary=True)
    with fails(Status.NOT_FOUND, "no catalog"):
        cursor.adbc_ingest("u", TWO_ROWS, catalog_name="main")


def test_replace_stores_its_rows_although_inserts_are_asynchronous(whole_server, database, ask):
    ask("CREATE TABLE t ENGINE = Memory AS SELECT 0 AS id")
    with dbapi.connect(whole_server.tcp_url, database=database, async_insert=1, wait_for_async_insert=0) as connection:
        assert connection.cursor().adbc_ingest("t", TWO_ROWS, "replace") == 2
    assert ask("SELECT id FROM t") == "1\n2\n"


def test_a_database_that_is_left_over_from_another_ingest_is_refused(whole_server, database, ask):
    with dbapi.connect(whole_server.tcp_url) as connection, connection.cursor() as cursor:
        cursor.adbc_ingest("t", TWO_ROWS, db_schema_name=database)
        with fails(Status.INVALID_STATE, "earlier ingest"):
            cursor.adbc_ingest("t", TWO_ROWS[:1], "replace")
        cursor.adbc_ingest("t", TWO_ROWS, "append", db_schema_name=database)
    assert ask("SELECT count() FROM t") == "4\n"


# Metadata


def objects(connection, **filters):
    found = connection.adbc_get_objects(**filters).read_all()
    found.validate(full=True)
    return found.to_pylist()


def tables(connection, **filters):
    (catalog,) = objects(connection, **filters)
    return [table for schema in catalog["catalog_db_schemas"] for table in schema["db_schema_tables"]]


def test_objects_at_every_depth(connection, database, ask):
    ask(
        "CREATE TABLE t (id UInt32, price Nullable(Decimal(9, 2)) COMMENT 'net', twice Int64 ALIAS id * 2) ENGINE = Log"
    )
    ask(r"CREATE VIEW `v\\'` AS SELECT 1")
    assert objects(connection, depth="catalogs") == [{"catalog_name": "", "catalog_db_schemas": None}]
    assert objects(connection, catalog_filter="other") == []
    assert objects(connection, depth="db_schemas", catalog_filter="", db_schema_filter=database[:-1] + "_") == [
        {"catalog_name": "", "catalog_db_schemas": [{"db_schema_name": database, "db_schema_tables": None}]}
    ]
    assert [tuple(table.values()) for table in tables(connection, depth="tables", db_schema_filter=database)] == [
        ("t", "TABLE", None, None),
        ("v\\'", "VIEW", None, None),
    ]
    for only_the_view in ({"table_name_filter": "_\\'"}, {"table_types_filter": ["VIEW"]}):
        assert [each["table_name"] for each in tables(connection, db_schema_filter=database, **only_the_view)] == [
            "v\\'"
        ]
    assert {"TABLE", "VIEW"} < set(connection.adbc_get_table_types())

    (found,) = tables(connection, db_schema_filter=database, table_name_filter="t", column_name_filter="%ice")
    price, twice = (
        {name: value for name, value in each.items() if value is not None} for each in found["table_columns"]
    )
    assert price == {
        **{"column_name": "price", "ordinal_position": 2, "remarks": "net", "xdbc_data_type": 3},
        **{"xdbc_type_name": "Nullable(Decimal(9, 2))", "xdbc_column_size": 9, "xdbc_decimal_digits": 2},
        **{"xdbc_num_prec_radix": 10, "xdbc_nullable": 1, "xdbc_is_nullable": "YES"},
        **{"xdbc_is_autoincrement": False, "xdbc_is_generatedcolumn": False},
    }
    assert (twice["xdbc_column_def"], twice["xdbc_is_generatedcolumn"], found["table_constraints"]) == (
        "id * 2",
        True,
        [],
    )
    assert connection.adbc_get_table_schema("t", db_schema_filter=database).types == [pa.uint32(), pa.decimal128(9, 2)]
    with fails(Status.NOT_FOUND):
        connection.adbc_get_table_schema("absent")


def test_the_servers_own_tables_come_when_they_are_asked_for(connection):
    assert tables(connection, table_name_filter="one") == []
    assert len(tables(connection, db_schema_filter="%", table_name_filter="one")) == 1


def test_info_and_statistics(connection, cursor, database):
    info = connection.adbc_get_info()
    assert (info["vendor_name"], info["driver_name"], info["driver_adbc_version"], info[3], info[4]) == (
        *("ClickHouse", "colwire", 1_001_000),
        *(True, False),
    )
    cursor.adbc_ingest("t", TWO_ROWS)
    (catalog,) = connection.adbc_get_statistics(db_schema_filter=database).read_all().to_pylist()
    (statistic,) = catalog["catalog_db_schemas"][0]["db_schema_statistics"]
    assert tuple(statistic.values()) == ("t", None, 6, 2.0, True)
    assert connection.adbc_get_statistic_names().read_all().shape == (0, 2)


# Options, errors and cancelling


def test_the_current_database_is_the_connections_own(whole_server, connection, database):
    with pytest.warns(dbapi.Warning, match="autocommit"), connection.adbc_clone() as other:
        connection.adbc_current_db_schema = "system"
        assert (connection.adbc_current_db_schema, other.adbc_current_db_schema) == ("system", database)
    assert connection.execute("SELECT * FROM one").fetchall() == [(0,)]
    connection.execute("USE default")
    assert (connection.adbc_current_db_schema, connection.adbc_current_catalog) == ("default", "")
    with fails(Status.NOT_FOUND):
        connection.adbc_current_db_schema = "absent`"


def test_options_at_each_level(whole_server):
    sql = "SELECT getSetting('max_block_size'), toLowCardinality('a')"
    with dbapi.connect(whole_server.tcp_url + "?max_block_size=1", max_block_size=2, compression="zstd") as connection:
        cursor = connection.cursor()
        assert cursor.execute(sql).fetchall() == [(2, "a")]
        assert [column[1] for column in cursor.description] == [dbapi.NUMBER, dbapi.STRING]
        assert cursor.execute("SET max_block_size = 3").execute(sql).fetchall() == [(3, "a")]
        connection.adbc_connection.set_options(max_block_size=4, binary_strings=True)
        assert cursor.execute(sql).fetchall() == [(4, b"a")]
        cursor.adbc_statement.set_options(max_block_size=5, dictionaries=True)
        assert cursor.execute(sql).fetchall() == [(5, b"a")]
        assert cursor.description[1][1] == pa.dictionary(pa.int32(), pa.large_binary())
        assert cursor.adbc_statement.get_option_int("max_block_size") == 5
        for name, value, status in [
            ("compression", "none", Status.INVALID_STATE),
            ("lossless", "perhaps", Status.INVALID_ARGUMENT),
            ("adbc.other", "1", Status.NOT_IMPLEMENTED),
        ]:
            with fails(status, name):
                cursor.adbc_statement.set_options(**{name: value})
        for name in ("uri", "absent"):
            with fails(Status.NOT_FOUND):
                connection.adbc_connection.get_option(name)


def test_transactions_are_refused(connection, cursor):
    with fails(Status.NOT_IMPLEMENTED):
        connection.adbc_connection.set_autocommit(False)
    for end in (connection.adbc_connection.commit, connection.adbc_connection.rollback):
        with fails(Status.INVALID_STATE):
            end()
    connection.adbc_connection.set_options(**{"adbc.connection.readonly": "true"})
    with fails(Status.UNAUTHORIZED):
        cursor.adbc_ingest("t", TWO_ROWS)


@pytest.mark.parametrize(
    ("sql", "kind", "status", "code"),
    [
        ("SELEKT", dbapi.ProgrammingError, Status.INVALID_ARGUMENT, 62),
        ("SELECT * FROM absent", dbapi.ProgrammingError, Status.NOT_FOUND, 60),
        (
            "SELECT intDiv(1, 3 - number) FROM numbers(9) SETTINGS max_block_size = 1",
            dbapi.DataError,
            Status.INVALID_DATA,
            153,
        ),
        ("INSERT INTO checked VALUES (0)", dbapi.IntegrityError, Status.INTEGRITY, 469),
        (ENDLESS + ", max_execution_time = 0.05", dbapi.OperationalError, Status.TIMEOUT, 159),
        ("SELECT unhex('ff')", dbapi.DataError, Status.INVALID_DATA, None),
    ],
)
def test_an_error_has_its_status_and_the_servers_code(cursor, ask, sql, kind, status, code):
    ask("CREATE TABLE checked (n UInt8, CONSTRAINT positive CHECK n > 0) ENGINE = Memory")
    with pytest.raises(kind) as caught:
        cursor.execute(sql).fetchall()
    assert (caught.value.status_code, caught.value.vendor_code) == (status, code)


def test_connecting_checks_the_login(whole_server):
    with fails(Status.UNAUTHENTICATED):
        dbapi.connect(whole_server.tcp_url, username="reader", password="wrong")
    with dbapi.connect(whole_server.tcp_url, username="reader", password="open sesame") as connection:
        assert connection.execute("SELECT currentUser()").fetchall() == [("reader",)]
        assert tables(connection, db_schema_filter="system", table_name_filter="one")
    with fails(Status.INVALID_ARGUMENT, "clickhouse://"):
        dbapi.connect("localhost")


@on("25.8")
@pytest.mark.parametrize("sql", [ENDLESS, f"INSERT INTO FUNCTION null('n UInt64') {ENDLESS}"])
def test_another_thread_can_watch_and_cancel(any_server, cursor, sql):
    query_id = uuid.uuid4().hex
    cursor.adbc_statement.set_options(query_id=query_id)
    with concurrent.futures.ThreadPoolExecutor() as threads:
        rows = threads.submit(lambda: cursor.execute(sql).fetchall())
        try:
            wait_until(lambda: cursor.adbc_statement.get_option_float("adbc.statement.exec.progress") > 0)
        finally:
            cursor.adbc_cancel()
        with fails(Status.CANCELLED):
            rows.result()
    wait_until(lambda: not is_running(any_server, query_id))
    assert cursor.execute("SELECT 1").fetchall() == [(1,)]


# Dataframes


def test_pandas_writes_and_reads(connection, database, ask):
    frame = pd.DataFrame(
        {"id": [2, 1], "name": ["b", None], "at": pd.to_datetime(["2024-01-02 03:04:05"] * 2, utc=True)}
    )
    assert frame.to_sql("events", connection, index=False) == 2  # As a table of the server's own is called.
    with pytest.raises(ValueError, match="already exists"):
        frame.to_sql("events", connection)
    assert frame.to_sql("events", connection, index=False, if_exists="append") == 2
    assert ask("SELECT count(), count(name), any(at) = '2024-01-02 03:04:05' FROM events") == "4\t2\t1\n"
    frame.to_sql("events", connection, schema=database, index=False, if_exists="replace")
    for sql in ("events", "SELECT * FROM events"):
        pd.testing.assert_frame_equal(pd.read_sql(sql, connection), frame)
    fruit = pd.read_sql("SELECT toLowCardinality(arrayJoin(['pear', 'fig'])) AS x", connection).x
    assert fruit.sort_values().tolist() == ["fig", "pear"]


def test_polars_writes_and_reads(connection, database):
    frame = pl.DataFrame({"id": [1, 2], "name": ["a", None], "tags": [["x"], []], "day": [dt.date(2024, 1, 2)] * 2})
    assert frame.write_database("t", connection, engine="adbc", if_table_exists="append") == 2
    assert frame.write_database(f"{database}.t", connection, if_table_exists="replace") == 2
    assert pl.read_database("SELECT * FROM t", connection).equals(frame)
    chosen = pl.read_database("SELECT * FROM t WHERE id = ?", connection, execute_options={"parameters": [2]})
    assert chosen.equals(frame.slice(1))
    batches = pl.read_database("SELECT * FROM numbers(5) SETTINGS max_block_size = 2", connection, iter_batches=True)
    assert [len(batch) for batch in batches] == [2, 2, 1]
