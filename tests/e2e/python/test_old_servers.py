"""Python's objects and options on the servers of 2024 and 2025."""

import io
import json

import colwire as cw
from clickhouse_server import WHOLE
from harness import Server, on, table


@on(*WHOLE)
def test_server_version_is_a_keyword_both_ways(any_server: Server) -> None:
    sql = "SELECT 'hi'::Variant(String, UInt64) AS v, 42::UInt64::Dynamic AS d"
    dump, copy = any_server.query(sql, "Native"), io.BytesIO()
    cw.write(copy, cw.read(dump, server_version=any_server.version), server_version=any_server.version)
    assert copy.getvalue() == dump


@on(*WHOLE)
def test_dicts_go_into_an_object(any_server: Server) -> None:
    columns, allow = "(o Object('json')) ENGINE = Memory", {"allow_experimental_object_type": 1}
    with table(any_server, columns, **allow) as ours, table(any_server, columns, **allow) as theirs:
        row = {"o": {"a": 1, "b": {"at": "2024-01-02T03:04:05Z"}}}
        cw.connect(any_server.tcp_url).insert(ours, [row])
        any_server.post(json.dumps(row), query=f"INSERT INTO {theirs} FORMAT JSONEachRow")
        assert any_server.query(f"SELECT * FROM {ours}") == any_server.query(f"SELECT * FROM {theirs}")
