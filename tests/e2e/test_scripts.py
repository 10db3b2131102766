"""`colwire query` with several statements, and the flags that bound and trace a statement."""

import uuid

import pytest

from harness import table
from proxies import Proxy

CREATE = "CREATE TEMPORARY TABLE t (s String);\n"


@pytest.fixture(params=["tcp_url", "http_url"])
def url(request, whole_server):
    return getattr(whole_server, request.param)


@pytest.fixture
def script(tmp_path):
    def write(text):
        (tmp_path / "script.sql").write_bytes(text.encode())
        return f"--queries-file={tmp_path / 'script.sql'}"

    return write


def test_statements_share_one_session(colwire, url, script):
    text = (
        CREATE + "INSERT INTO t VALUES ('a');; SET max_block_size = 7;\nSELECT s, getSetting('max_block_size') FROM t"
    )
    assert colwire("query", url, text) == b"a\t7\n"
    assert colwire("query", url, "-", stdin=text.encode()) == b"a\t7\n"
    assert colwire("query", url, script(text)) == b"a\t7\n"


def test_only_a_bare_semicolon_ends_a_statement(colwire, url, script):
    text = (
        "\ufeff-- one; it's\r\nSELECT 'a;''\\';' AS `b;`, 1 AS \";\" /* ; /* ; */ ; */;\r\n"
        "# ;\r\nSELECT $x$;'$x$ -- ;\r\n;\r\n-- the end;"
    )
    assert colwire("query", url, script(text), "--format", "TSVRaw") == b"a;'';\t1\n;'\n"


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ("VALUES ('a;'), ('b');", b"a;\nb\n"),
        ('FORMAT JSONEachRow {"s": "a;"}\n\n{"s": "b"};', b"a;\nb\n"),
        ('FORMAT JSONEachRow\n{"s": "it\'s"}\n\n', b"it's\n"),
        ("FORMAT TSV\na;b\nit's\n\n", b"a;b\nit's\n"),
        ("FORMAT TSV\n-- a\n;b\n\n", b"-- a\n;b\n"),
        ("FORMAT TSV\n;a\n\n", b";a\n"),
        ("FORMAT CSV\r\na;b\r\nc\r\n\r\n", b"a;b\nc\n"),
        ('FORMAT CSV\n"a""\n\nb;\n"\n5" c\n\n', b'a"\n\nb;\n\n5" c\n'),
        ("FORMAT TSV\na\\\n\nb\\\\\n\n", b"a\n\nb\\\n"),
    ],
)
def test_where_the_data_of_an_insert_ends(colwire, url, script, data, rows):
    assert colwire("query", url, script(f"{CREATE}INSERT INTO t {data}SELECT s FROM t FORMAT TSVRaw;")) == rows


@pytest.mark.parametrize("rest", ["SELECT 1;", "SELECT 1; -- one", "SELECT 1; /* one */", " \nSELECT 1"])
def test_sql_is_not_inserted_as_a_row(colwire, whole_server, script, rest):
    with table(whole_server, "(s String) ENGINE = Memory") as name:
        text = f"INSERT INTO {name} VALUES ('a');\nINSERT INTO {name} FORMAT TSV\nb\n{rest}\n"
        message = colwire.fails("query", whole_server.tcp_url, script(text), status=2)
        assert "line 4" in message and "empty line" in message
        assert whole_server.query(f"SELECT count() FROM {name}", "TSV") == b"0\n"


def test_the_data_of_one_insert_is_all_of_its_text(colwire, whole_server, url):
    with table(whole_server, "(s String) ENGINE = Memory") as name:
        colwire("query", url, f"INSERT INTO {name} FORMAT TSV\na;\n\nSELECT 1;\n")
        assert whole_server.query(f"SELECT s FROM {name}", "TSV") == b"a;\n\nSELECT 1;\n"


def test_the_first_failure_ends_it_and_has_its_line(colwire, whole_server, url, script):
    with table(whole_server, "(s String) ENGINE = Memory") as name:
        text = f"SELECT 'a\r\nb';\r\n-- why\r\nSELECT\r\nthrowIf(1); INSERT INTO {name} VALUES ('late')"
        for source, place in ((script(text), b"script.sql: line 4: "), (text, b"colwire: line 4: ")):
            done = colwire.run("query", url, source)
            assert (done.returncode, done.stdout) == (1, b"a\\r\\nb\n")
            assert place in done.stderr and b"Code: 395" in done.stderr
        assert whole_server.query(f"SELECT count() FROM {name}", "TSV") == b"0\n"
    assert "line 1" not in colwire.fails("query", url, "SELECT throwIf(1); -- alone")


def test_each_statement_has_its_own_id(colwire, url):
    name = uuid.uuid4().hex
    assert colwire("query", url, "SELECT queryID();", "--query-id", name).decode() == f"{name}\n"
    ids = colwire("query", url, "SELECT queryID(); SELECT queryID()", "--query-id", name)
    assert ids.decode() == f"{name}-1\n{name}-2\n"


def test_a_set_wins_over_the_flags_before_it(colwire, url):
    show = "SELECT getSetting('max_block_size'), {p:UInt8} FORMAT CSV;"
    text = f"{show} SET max_block_size = 8, format_csv_delimiter = '|'; SET param_p = 2; {show}"
    assert colwire("query", url, text, "--setting", "max_block_size=7", "--param", "p=1") == b"7,1\n8|2\n"


def test_external_tables_serve_each_statement_that_names_them(colwire, url, tmp_path):
    (tmp_path / "e.jsonl").write_text('{"s": "a"}\n')
    text = CREATE + "INSERT INTO t SELECT s FROM e; SELECT s FROM t; SELECT count() FROM e"
    assert colwire("query", url, text, "--external", f"e={tmp_path / 'e.jsonl'}") == b"a\n1\n"


def test_results_follow_each_other_as_text(colwire, whole_server):
    statements = ["SELECT 1 AS a FORMAT CSVWithNames", "SELECT 2 FORMAT Null", "SELECT 'x' AS b FORMAT JSONEachRow"]
    assert colwire("query", whole_server.tcp_url, ";".join(statements)) == b"".join(map(whole_server.query, statements))


def test_results_of_one_shape_make_one_file(colwire, whole_server, tmp_path):
    text = CREATE + "SELECT 1 AS a; SELECT 'x' FORMAT Null; SELECT 2 AS a; DROP TABLE t"
    both = "SELECT arrayJoin([1, 2]) AS a"
    colwire("query", whole_server.tcp_url, text, "--output", tmp_path / "a.native")
    assert whole_server.read((tmp_path / "a.native").read_bytes()) == whole_server.query(both)
    binary = "RowBinaryWithNamesAndTypes"
    assert colwire("query", whole_server.tcp_url, "SELECT 1 AS a; SELECT 2 AS a", "-f", binary) == whole_server.query(
        both, binary
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("SELECT 1 AS a;\nSELECT 'x' AS a", "cannot join"),
        ("SELECT 1 AS a;\nSELECT 1 AS a FORMAT TSV", "expected the format CSV"),
        ("SELECT 1 AS a;\nSELECT 1 AS a SETTINGS format_csv_delimiter = '|'", "format settings"),
        ("SELECT count() AS a GROUP BY 'k' WITH TOTALS;\nSELECT count() AS a", "totals"),
        ("SELECT 1 AS a;\nSELECT throwIf(1) AS a", "Code: 395"),
    ],
)
def test_a_file_is_whole_or_left_as_it_was(colwire, whole_server, tmp_path, text, words):
    (tmp_path / "a.csv").write_text("old")
    message = colwire.fails("query", whole_server.tcp_url, text, "--output", tmp_path / "a.csv")
    assert "line 2" in message and words in message
    assert (tmp_path / "a.csv").read_text() == "old"


def test_bad_usage(colwire, whole_server, script):
    for arguments, words in [
        ([], "SQL or --queries-file"),
        (["SELECT 1", script("SELECT 1")], "excludes"),
        ([script("-- nothing;\n")], "found none"),
        (["SELECT 1", "--timeout", "soon"], "seconds"),
        (["SELECT 1", "--trace-parent", "00-1"], "32 hex digits"),
    ]:
        assert words in colwire.fails("query", whole_server.tcp_url, *arguments, status=2)


def test_the_timeout_is_for_each_statement(colwire, whole_server, url):
    assert colwire("query", url, "SELECT sleep(0.7);" * 4, "--timeout", 2.5) == b"0\n" * 4
    endless = "SELECT sum(sleep(0.05)) FROM system.numbers SETTINGS max_block_size = 1"
    assert "timeout" in colwire.fails("query", url, endless, "--timeout", 0.3)
    with table(whole_server, "(n UInt8, slow UInt8 MATERIALIZED sleepEachRow(2) + n) ENGINE = Memory") as name:
        assert "timeout" in colwire.fails("insert", url, name, "--input-format=TSV", "--timeout", 0.3, stdin=b"1\n")


def test_the_trace_parent_is_sent(colwire, whole_server):
    parent = f"00-{uuid.uuid4().hex}-00f067aa0ba902b7-01"
    with table(whole_server, "(n UInt8) ENGINE = Memory") as name:
        for command, *rest in (["query", "SELECT 1"], ["insert", name, "--input-format=TSV"]):
            with Proxy(whole_server.host, whole_server.http_port) as proxy:
                colwire(
                    command, f"http://{whole_server.host}:{proxy.port}", *rest, "--trace-parent", parent, stdin=b"1\n"
                )
            assert f"traceparent: {parent}".encode() in proxy.up
