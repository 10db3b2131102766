"""What differs on the servers of 2024 and 2025."""

import json

import pytest

from clickhouse_server import WHOLE
from colwire_gateway import run_gateway
from corpus import each_case
from gateways import ask
from harness import TSV, ServerError, assert_same, on, since, table

each_whole = on(*WHOLE)
each_url = pytest.mark.parametrize("url", ["tcp_url", "http_url"])


def answer_or_skip(server, case):
    try:
        return case.ask(server)
    except ServerError as error:
        pytest.skip(f"{server.version} refuses {case.name}: {error!s:.100}")


def insert_text(colwire, server, url, name, text, **settings):
    options = ["--input-format", "JSONEachRow", *server.options(**settings)]
    colwire("insert", getattr(server, url), name, *options, stdin=text.encode())


# Every type


@each_whole
@each_case("query")
def test_prints_a_result_as_the_server_does(colwire, any_server, case):
    want = answer_or_skip(any_server, case)
    for url in (any_server.tcp_url, any_server.http_url):
        assert_same(colwire("query", url, case.sql, "--format", TSV, *any_server.options(**case.settings)), want)


@each_whole
@each_case("write")
def test_a_dump_is_rewritten_and_inserted_unchanged(colwire, any_server, case):
    server, reading = any_server, ["--server-version", any_server.version]
    answer_or_skip(server, case)
    dump = case.ask(server, "Native")
    assert_same(colwire.convert(dump, *reading, "--out-server-version", server.version), dump)
    if not server.is_before("24.8"):
        assert_same(colwire.convert(dump), dump)
    if case.name == "nothing":
        return  # No table holds it.
    with table(server, f"ENGINE = Memory EMPTY AS {case.sql}", **case.settings) as name:
        server.post(dump, query=f"INSERT INTO {name} FORMAT Native", **case.settings)
        want = server.query(f"SELECT * FROM {name}")
        for url in (server.tcp_url, server.http_url):
            server.query(f"TRUNCATE TABLE {name}")
            colwire("insert", url, name, *reading, *server.options(**case.settings), stdin=dump)
            assert_same(server.query(f"SELECT * FROM {name}"), want)


# Variant and Dynamic

MIXED = """SELECT n, if(n % 3 = 0, NULL, if(n % 3 = 1, toString(n) || 'x', toString(n)))::Variant(String, UInt64) AS v,
                  [v, v] AS a, v::Dynamic AS d, map('k', d) AS m, NULL::Dynamic AS nulls
           FROM (SELECT number AS n FROM numbers(20))"""
WITH_TYPES = "SELECT *, variantType(v), dynamicType(d) FROM"
has_variant = since("24.5", "there is no Variant")


@has_variant
@each_url
def test_text_goes_into_variant_and_dynamic(colwire, any_server, url):
    columns = "(v Variant(String, UInt64), d Dynamic, a Array(Variant(String, UInt64))) ENGINE = Memory"
    text = '{"v":42,"d":"hi","a":[]}\n{"v":"hi","d":-7,"a":[1,"x",null]}\n{"v":null,"d":null,"a":[]}\n'
    with table(any_server, columns) as ours, table(any_server, columns) as theirs:
        insert_text(colwire, any_server, url, ours, text)
        any_server.post(text, query=f"INSERT INTO {theirs} FORMAT JSONEachRow")
        assert_same(any_server.query(f"{WITH_TYPES} {ours}"), any_server.query(f"{WITH_TYPES} {theirs}"))


@on("24.5", "24.8")
def test_a_dump_moves_between_versions(colwire, any_server, newest_server):
    def as_read_by(server, dump):
        return server.query(f"{WITH_TYPES} format(Native, x'{dump.hex()}')", "TSV")

    old, new = any_server.query(MIXED, "Native"), newest_server.query(MIXED, "Native")
    upgraded = colwire.convert(old, "--server-version", any_server.version)
    assert_same(as_read_by(newest_server, upgraded), as_read_by(any_server, old))
    downgraded = colwire.convert(new, "--out-server-version", any_server.version)
    assert_same(as_read_by(any_server, downgraded), as_read_by(newest_server, new))


@on("24.5")
@pytest.mark.parametrize("column", ["v", "a", "d", "m", "nulls"])
def test_an_old_dump_without_its_version_names_the_option(colwire, any_server, column):
    dump = any_server.query(f"SELECT {column} FROM ({MIXED})", "Native")
    assert "--server-version" in colwire.fails("check", "-", stdin=dump)


@on("24.5")
def test_shared_values_get_their_own_types_or_are_refused(colwire, any_server, newest_server):
    values = "[1::UInt8::Dynamic, 'a'::String::Dynamic, [2]::Array(UInt8)::Dynamic]"
    dump = newest_server.query(f"SELECT arrayJoin({values})::Dynamic(max_types = 1) AS d", "Native")
    with table(any_server, "(d Dynamic(max_types = 3)) ENGINE = Memory") as name:
        colwire("insert", any_server.tcp_url, name, stdin=dump)
        stored = any_server.query(f"SELECT d, dynamicType(d) FROM {name}", "TSV")
        assert stored == newest_server.query(f"SELECT arrayJoin({values}) AS d, dynamicType(d)", "TSV")
    with table(any_server, "(d Dynamic(max_types = 2)) ENGINE = Memory") as name:
        assert "at most 1 other types" in colwire.fails("insert", any_server.tcp_url, name, stdin=dump)


@has_variant
def test_the_gateway_has_the_layout_of_its_upstream(colwire, any_server):
    dump = any_server.query(MIXED, "Native")
    with (
        run_gateway(colwire.path, any_server.tcp_url) as gateway,
        table(any_server, f"ENGINE = Memory EMPTY AS {MIXED}") as name,
    ):
        assert ask(gateway.port, dump, query=f"INSERT INTO {name} FORMAT Native").status == 200
        assert_same(any_server.query(f"{WITH_TYPES} {name}"), any_server.query(f"{WITH_TYPES} ({MIXED})"))
        select = f"SELECT * FROM {name} FORMAT Native"
        assert_same(ask(gateway.port, select).body, any_server.query(select))


@has_variant
def test_alternatives_are_in_the_order_of_the_servers_own_spelling(colwire, any_server):
    sql = "SELECT tuple(255)::Tuple(`from` UInt8)::Variant(Tuple(a Int8), Tuple(`from` UInt8))"
    assert colwire("query", any_server.tcp_url, sql, *any_server.options()) == any_server.query(sql, "TSV")


# The first number of Dynamic and JSON V1


@since("24.8", "there is no JSON type")
@pytest.mark.parametrize("route", ["tcp_url", "http_url", "file"])
def test_a_later_block_keeps_its_own_types_and_paths(colwire, any_server, route):
    server, structure = any_server, "d Dynamic, j JSON"
    rows = [b'{"d":1,"j":{"a":1}}', b'{"d":"x","j":{"a":"x","b":2}}']
    reading = ["--input-format", "JSONEachRow", "--structure", structure]
    dump = b"".join(colwire.convert(row, *reading) for row in rows)
    shared = "isDynamicElementInSharedData(d), isDynamicElementInSharedData(j.a), JSONSharedDataPaths(j)"
    definition = f"({structure}) ENGINE = MergeTree ORDER BY tuple()"
    with table(server, definition) as ours, table(server, definition) as theirs:
        if route == "file":
            server.post(dump, query=f"INSERT INTO {ours} FORMAT Native")
        else:
            colwire("insert", getattr(server, route), ours, stdin=dump)
        server.post(b"\n".join(rows), query=f"INSERT INTO {theirs} FORMAT JSONEachRow")
        assert_same(server.query(f"SELECT *, {shared} FROM {ours}"), server.query(f"SELECT *, {shared} FROM {theirs}"))


@on("24.8")
def test_a_path_in_shared_data_is_still_found_after_a_later_block(colwire, any_server, newest_server):
    whole = newest_server.query("""SELECT '{"a":1,"b":2}'::JSON AS j""", "Native")
    # The same type, but with one path and no room for more, as after a merge.
    full = newest_server.query("""SELECT '{"a":1,"b":2}'::JSON(max_dynamic_paths = 1) AS j""", "Native")
    full = full.replace(b"\x19JSON(max_dynamic_paths=1)", b"\x04JSON")
    with table(any_server, "(j JSON) ENGINE = MergeTree ORDER BY tuple()") as name:
        colwire("insert", any_server.tcp_url, name, stdin=full + whole)
        assert any_server.query(f"SELECT j.a, j.b FROM {name}", "TSV") == b"1\t2\n" * 2


# Object('json')

OBJECTS = {"allow_experimental_object_type": 1}
DOCUMENTS = [
    {
        "a": 1,
        "b": {"c": 'x"y', "when": "2024-01-02T03:04:05Z"},
        "big": 2**63,
        "list": [{"on": "2024-01-02 03:04:05.1"}],
    },
    {"a": -2.5, "days": ["2024-01-02T00:00:00"], "none": None, "yes": True},
    {},
]


@each_whole
@each_url
def test_text_goes_into_an_object_as_on_the_server(colwire, any_server, url):
    columns = "(id UInt8, o Object('json'), n Object(Nullable('json')), a Array(Object('json'))) ENGINE = Memory"
    text = "\n".join(json.dumps({"id": id, "o": each, "n": each, "a": [each]}) for id, each in enumerate(DOCUMENTS))
    with table(any_server, columns, **OBJECTS) as ours, table(any_server, columns, **OBJECTS) as theirs:
        insert_text(colwire, any_server, url, ours, text)
        any_server.post(text, query=f"INSERT INTO {theirs} FORMAT JSONEachRow")
        want = any_server.query(f"SELECT * FROM {theirs}")
        assert_same(any_server.query(f"SELECT * FROM {ours}"), want)
        assert_same(colwire("query", getattr(any_server, url), f"SELECT * FROM {ours}", "--format", TSV), want)


@each_whole
@each_url
def test_an_object_takes_the_tuples_that_it_gives_and_may_be_left_out(colwire, any_server, url):
    columns = "(id UInt8, o Object('json')) ENGINE = Memory"
    with table(any_server, columns, **OBJECTS) as ours, table(any_server, columns, **OBJECTS) as theirs:
        any_server.post(json.dumps({"id": 1, "o": DOCUMENTS[0]}), query=f"INSERT INTO {theirs} FORMAT JSONEachRow")
        colwire("insert", getattr(any_server, url), ours, stdin=any_server.query(f"SELECT * FROM {theirs}", "Native"))
        insert_text(colwire, any_server, url, ours, '{"id":2}')
        any_server.post('{"id":2}', query=f"INSERT INTO {theirs} FORMAT JSONEachRow")
        assert_same(any_server.query(f"SELECT * FROM {ours}"), any_server.query(f"SELECT * FROM {theirs}"))


@each_whole
@each_url
def test_reads_an_object_that_no_table_has_made_a_tuple(colwire, any_server, url):
    sql = """SELECT format('{{"a":{0},"b":{{"c":["2024-01-02T03:04:05Z"],"d":"x"}}}}', toString(number))::Object('json')
             AS o, [o] AS a FROM numbers(3)"""
    got = colwire("query", getattr(any_server, url), sql, "--format", TSV, *any_server.options(**OBJECTS))
    # colwire nests the path b.c, as for JSON, where the server writes "b.c". Both are read as the same.
    assert_same(any_server.read(got, TSV, **OBJECTS), any_server.query(sql, **OBJECTS))


# Parameters and settings

has_parameters = since("24.5", "there are no query parameters")


@has_parameters
def test_a_parameter_may_have_the_name_of_any_setting(colwire, any_server):
    names = any_server.query("SELECT name FROM system.settings", "TSV").decode().split()
    sql = f"SELECT [{', '.join(f'{{{name}:UInt16}}' for name in names)}] AS all"
    options = [f"--param={name}={number}" for number, name in enumerate(names)]
    assert json.loads(colwire("query", any_server.tcp_url, sql, *options)) == list(range(len(names)))
    assert colwire("query", any_server.tcp_url, "SELECT 1", *options) == b"1\n"


@has_parameters
@each_url
def test_such_a_parameter_works_in_any_statement_and_a_view_keeps_its_name(colwire, any_server, url):
    def run(sql, *options):
        return colwire("query", getattr(any_server, url), sql, *options)

    with table(any_server, "ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(5)") as name:
        run(f"DELETE FROM {name} WHERE n >= {{limit:UInt8}}", "--param", "limit=3")
        run(f"CREATE VIEW {name}_view AS SELECT n FROM {name} WHERE n >= {{min_n:UInt8}}", "--param", "min_n=0")
        assert run(f"SELECT n FROM {name}_view(min_n = {{offset:UInt8}})", "--param", "offset=1") == b"1\n2\n"
        run(f"DROP VIEW {name}_view")


@each_whole
@each_url
def test_a_custom_setting_has_the_prefix_that_the_server_is_given(colwire, any_server, url):
    query = ["query", getattr(any_server, url), "SELECT getSetting('app_tenant')", "--format", "CSV"]
    want = any_server.query("SELECT getSetting('app_tenant')", "CSV", app_tenant="it's \\")
    assert colwire(*query, "--setting", "app_tenant=it's \\") == want


@each_url
@pytest.mark.parametrize("name", ["max_thraeds", "custom_tenant"])
def test_an_unknown_setting_is_refused(colwire, any_server, url, name):
    assert name in colwire.fails("query", getattr(any_server, url), "SELECT 1", "--setting", f"{name}=1")


@since("24.5", "settings are sent in a SET")
def test_each_kind_of_setting_means_over_tcp_what_it_does_over_http(colwire, any_server):
    settings = {
        "max_block_size": "8K",
        "max_threads": "3",
        "network_zstd_compression_level": "-3",
        "join_use_nulls": "true",
        "totals_auto_threshold": "0.25",
        "max_execution_time": "90.5",
        "queue_max_wait_ms": "1500",
        "join_algorithm": "hash,partial_merge",
        "totals_mode": "before_having",
        "format_csv_delimiter": "'",
        "log_comment": "'a'\t\\",
        "session_timezone": "Asia/Tokyo",
        "insert_quorum": "auto",
        "additional_table_filters": "{'t':'n > 1'}",
        "format_avro_schema_registry_url": "http://localhost/a",
    }
    sql = f"SELECT name, value FROM system.settings WHERE name IN {tuple(settings)} ORDER BY name"
    got = colwire("query", any_server.tcp_url, sql, "--format", TSV, *any_server.options(**settings))
    assert_same(got, any_server.query(sql, **settings))


@each_whole
def test_reads_json_whose_wide_integers_are_quoted(colwire, any_server):
    sql = "SELECT -9007199254740993 AS i, [18446744073709551615] AS u"
    text = any_server.query(sql, "JSONEachRow", output_format_json_quote_64bit_integers=1)  # The default before 25.8.
    reading = ["--input-format", "JSONEachRow", "--structure", "i Int64, u Array(UInt64)"]
    assert colwire.cat(text, *reading) == any_server.query(sql)
    assert colwire.cat(text, *reading, "--quote-64bit-integers", format="JSONEachRow") == text
