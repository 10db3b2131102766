"""The formats JSON and JSONCompact, written by real servers and read by colwire."""

import pytest

from corpus import SHORT_CASES
from harness import TSV, assert_same, table

FORMATS = ["JSON", "JSONCompact"]


@pytest.mark.parametrize("case", SHORT_CASES, ids=lambda case: case.name)
def test_a_document_gives_what_its_rows_give_under_a_header(colwire, newest_server, case):
    """test_parse.py holds those to the server's reading."""
    lined, settings = "JSONCompactEachRowWithNamesAndTypes", {"output_format_json_quote_denormals": 1}
    rows = case.ask(newest_server, lined, output_format_json_validate_utf8=1, **settings)
    want = colwire.run("cat", "--input-format", lined, "--format", TSV, stdin=rows)
    for format in FORMATS:
        document = case.ask(newest_server, format, **settings)
        got = colwire.run("cat", "--input-format", format, "--format", TSV, stdin=document)
        assert got.returncode == want.returncode, got.stderr
        assert_same(got.stdout, want.stdout)


@pytest.mark.parametrize("format", FORMATS)
def test_every_servers_document_with_totals_and_extremes(colwire, any_server, tmp_path, format):
    sql = "SELECT toString(number % 3) AS k, count() AS n, [n] AS a FROM numbers(7) GROUP BY k {} ORDER BY k LIMIT 9"
    (path := tmp_path / "result.json").write_bytes(any_server.query(sql.format("WITH TOTALS"), format, extremes=1))
    assert colwire("cat", path, "--format", TSV) == any_server.query(sql.format(""))


@pytest.mark.parametrize("format", FORMATS)
def test_a_long_document_on_any_number_of_threads(colwire, newest_server, tmp_path, format):
    sql = """SELECT number AS n, '"}],{' AS s, [[n]] AS a FROM numbers(20000)"""
    rows, path = newest_server.query(sql), tmp_path / "result.json"
    path.write_bytes(document := newest_server.query(sql, format))
    for threads in (1, 3):  # The limits make the stretches short, and leave no room for the whole text.
        options = ["--threads", threads, "--max-block-bytes", 4 << 20, "--max-line-bytes", 10_000]
        assert_same(colwire("cat", path, "--format", TSV, *options), rows)
    path.write_bytes(document[: document.rindex(b"\n\t],")])
    assert "cut short" in colwire.fails("check", path, *options)


@pytest.mark.parametrize("format", FORMATS)
def test_our_own_document_goes_into_a_table(colwire, newest_server, tmp_path, format):
    sql = "SELECT number AS n, map('k', (n, toDate(n))) AS m, nan AS f FROM numbers(3)"
    colwire("query", newest_server.tcp_url, sql, "--format", format, "-o", path := tmp_path / "result.json")
    with table(newest_server, f"ENGINE = Memory EMPTY AS {sql}") as name:
        colwire("insert", newest_server.tcp_url, name, path)
        assert newest_server.query(f"SELECT * FROM {name}") == newest_server.query(sql)
