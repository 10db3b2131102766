"""Multipart forms, which the gateway reads as the server behind it does."""

import pytest

from colwire_gateway import run_gateway
from gateways import ask

FORM = {"Content-Type": "multipart/form-data; boundary=cut"}
ALL = "SELECT * FROM t FORMAT TSVWithNamesAndTypes"


@pytest.fixture(scope="module")
def port(colwire, whole_server):
    limits = ["--max-query-bytes=200000", "--max-header-bytes=10000", "--max-block-bytes=20000000"]
    with run_gateway(colwire.path, whole_server.tcp_url, *limits) as running:
        yield running.port


def form(*parts):
    """Pairs of a name and its content. Text is a field, and bytes are a file."""
    body = b""
    for name, content in parts:
        file, data = ("", content.encode()) if isinstance(content, str) else ('; filename="f"', content)
        body += f'--cut\r\nContent-Disposition: form-data; name="{name}"{file}\r\n\r\n'.encode() + data + b"\r\n"
    return body + b"--cut--\r\n"


@pytest.mark.parametrize(
    ("parts", "arguments"),
    [
        ([("query", "SELECT 1"), ("query", "2")], {}),
        ([("query", "2")], {"query": "SELECT 1"}),
        ([("query", "SELECT {a:String}, {b:String}"), ("param_a", "x\\ty\\\\"), ("param_b", "")], {}),
        (
            [("query", "SELECT {a:UInt8}, {b:UInt8}"), ("param_a", "2"), ("param_b", "3"), ("param_b", "4")],
            {"param_a": 1},
        ),
        ([("query", "SELECT getSetting('max_block_size')"), ("max_block_size", "7"), ("other", "1")], {}),
        ([("t", b"1.5\ta\n2\tb\n")], {"query": ALL, "t_types": "Decimal(9, 2),String"}),
        ([("t_structure", "a UInt8, b String"), ("t_format", "CSVWithNames"), ("t", b"b,a\nx,1\n")], {"query": ALL}),
        ([("t", b"")], {"query": ALL, "t_structure": "a UInt8"}),
        ([("t", b"--cu\r\n-cut\r\n")], {"query": ALL, "t_types": "String", "t_format": "CSV"}),
        ([("t", b"1|a")], {"query": ALL, "t_types": "UInt8,String", "t_format": "CSV", "format_csv_delimiter": "|"}),
        (
            [("t", b"a,b;c\n")],
            {
                "query": "SELECT * FROM t SETTINGS format_csv_delimiter = ';'",
                "t_types": "String,String",
                "t_format": "CSV",
            },
        ),
        ([("t", b"\x01\x02")], {"query": ALL, "t_types": "UInt8", "t_format": "RowBinary"}),
        (
            [("t", b"2024-01-01 00:00:00\n")],
            {"query": "SELECT toUInt32(_1) FROM t", "t_types": "DateTime", "session_timezone": "Asia/Tokyo"},
        ),
        (
            [("t", b"1\n2\n"), ("u", b"2\n")],
            {"query": "SELECT * FROM t WHERE _1 IN u", "t_types": "UInt8", "u_types": "UInt8"},
        ),
    ],
)
def test_a_form_means_what_it_does_to_the_server(whole_server, port, parts, arguments):
    direct, through = (ask(each, form(*parts), headers=FORM, **arguments) for each in (whole_server.http_port, port))
    assert direct.status == 200
    assert (through.status, through.body) == (200, direct.body)


def test_native_is_converted_to_the_structure(whole_server, port):
    body = form(("t", whole_server.query("SELECT 'x' AS b, 1 AS a", "Native")))
    arguments = {"query": ALL, "t_structure": "a UInt64, b LowCardinality(String)", "t_format": "Native"}
    direct, through = (ask(each, body, headers=FORM, **arguments) for each in (whole_server.http_port, port))
    assert (through.status, through.body) == (200, direct.body)


def test_other_spellings_of_a_form(port):
    body = (
        b"ignored\r\n--a;b \r\nX: y\r\ncontent-disposition: form-data; NAME=query\r\n\r\nSELECT 1\r\n--a;bc\r\n--a;b--"
    )
    reply = ask(port, body, headers={"Content-Type": 'Multipart/Form-Data; charset=utf-8; boundary="a;b"'})
    assert (reply.status, reply.body) == (200, b"1\n")


def test_our_client_sends_large_parameters_and_tables(colwire, port, tmp_path):
    (tmp_path / "t.jsonl").write_text('{"s": "a", "d": "2024-01-02 03:04:05"}\n')
    value = "a\\\t\r\n" * 700
    sql = f"SELECT hex({{p:String}}), s, d FROM t /* {'long ' * 30_000} */"
    options = ["--param", f"p={value}", "--external", f"t={tmp_path / 't.jsonl'}"]
    rows = colwire("query", f"http://127.0.0.1:{port}", "-", *options, stdin=sql.encode(), env={"TZ": "UTC"})
    assert rows.decode() == f"{value.encode().hex().upper()}\ta\t2024-01-02 03:04:05\n"


@pytest.mark.parametrize(
    ("body", "arguments", "status", "words"),
    [
        (form(("t", b"1\n2\n"))[:-9], {"t_types": "UInt8"}, 400, "cut short"),
        (b"--cut\r\nX: y\r\n\r\n1\r\n--cut--", {}, 400, "with a name"),
        (b"--cut\r\nX: y\r\n--cut--", {}, 400, "empty line"),
        (form(), {"headers": {"Content-Type": "multipart/form-data"}}, 400, "boundary"),
        (form(("t", b"1\n")), {}, 400, "t_structure"),
        (form(("t", b"1\nx\n")), {"t_types": "UInt8"}, 400, 'table "t": line 2'),
        (form(("t", b"")), {"t_types": "UInt8", "t_format": "Avro"}, 404, "Avro"),
        (form(("t", b"1\n" * 106_000)), {"t_types": "UInt8"}, 413, "the form exceeds"),
        (form(("query", " " * 201_000)), {}, 413, "the query exceeds"),
        (form(("t", b"a\n" * 50_000)), {"t_types": "FixedString(1000)"}, 413, "max-block-bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_form_is_refused(port, body, arguments, status, words):
    reply = ask(port, body, query=ALL, **({"headers": FORM} | arguments))
    assert reply.status == status and words in reply.body.decode()


def test_a_file_is_not_added_to_a_temporary_table_of_its_name(port, whole_server):
    for target in whole_server.http_port, port:
        ask(target, "CREATE TEMPORARY TABLE t AS SELECT 9::UInt8 AS _1", session_id="clash")
        clash = ask(target, form(("t", b"1\n")), headers=FORM, query=ALL, t_types="UInt8", session_id="clash")
        assert (clash.status, clash.code) == (500, 57)
        assert ask(target, "SELECT * FROM t", session_id="clash", close_session=1).body == b"9\n"
