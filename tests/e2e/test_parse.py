"""The text and row formats, written by a real server and read by colwire."""

import gzip
import http.client
import json
import subprocess
import urllib.request

import pytest

from corpus import each_case, skip_if_csv_differs
from harness import TSV, ServerError, assert_same

FORMATS = ["TSV", "CSVWithNames", "JSONEachRow", "JSONCompactEachRowWithNamesAndTypes", "Values"]
ROW_BINARY = "RowBinaryWithNamesAndTypes"


def with_plain_names(server, case):
    """The query with columns c0, c1 and so on, and its structure."""
    described = server.query(f"DESCRIBE ({case.sql})", "JSON", print_pretty_type_names=0, **case.settings)
    types = [column["type"] for column in json.loads(described)["data"]]
    names = [f"c{index}" for index in range(len(types))]
    sql = f"WITH t({', '.join(names)}) AS ({case.sql}) SELECT * FROM t"
    return sql, ", ".join(f"{name} {type_name}" for name, type_name in zip(names, types, strict=True))


@each_case("parse")
def test_reads_what_the_server_writes(colwire, server, case):
    skip_if_csv_differs(server, case)
    sql, structure = with_plain_names(server, case)
    exact = server.query(sql, **case.settings)
    assert_same(colwire.cat(server.query(sql, ROW_BINARY, **case.settings), "--input-format", ROW_BINARY), exact)
    for format in FORMATS:
        text = server.query(sql, format, **case.settings)
        done = colwire.run("cat", "-", "--format", TSV, "--input-format", format, "--structure", structure, stdin=text)
        if done.returncode == 0 and done.stdout == exact:
            continue
        # The text has lost something, such as an infinity or the type of a Dynamic. The server must fare the same.
        if done.returncode == 0:
            assert_same(done.stdout, server.read(text, format, structure, **case.settings))
        else:
            with pytest.raises(ServerError):
                server.read(text, format, structure, **case.settings)


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("CSV", 'id,price,ok,day,at,tags\n1,1.5,true,2024-01-02,2024-01-02 03:04:05,"[1,2]"\n2,,false,,,"[3]"\n'),
        ("CSV", "a,b\nUInt8,Array(String)\n1,\"['x']\"\n"),
        ("TSV", "1\tx\t(1,'a')\t{'k':[1.5]}\t2024-01-02 03:04:05.5\n\\N\t2\t(2,'b')\t{}\t\\N\n"),
        ("JSONEachRow", '{"a":1,"o":{"y":[1,null],"x":"2024-01-02"}}\n{"a":1.5,"s":"1","m":[1,"a"],"n":null}\n'),
        ("JSONCompactEachRow", '[18446744073709551615, "a", [[1], []]]\n[1, 2, [[1.5]]]\n'),
        ("Values", "(1,'a',[NULL,1]),(-2,NULL,[])"),
    ],
)
def test_infers_the_types_that_the_server_infers(colwire, server, format, text):
    want = server.read(text, format, enable_nullable_tuple_type=0)  # As it is by default.
    assert_same(colwire.cat(text.encode(), "--input-format", format), want)


def test_options_settle_an_ambiguous_file(colwire, tmp_path):
    path = tmp_path / "sales.csv"
    path.write_bytes(b"\xef\xbb\xbfDay;Amount\r\n01/02/2024;1,5\r\n")
    done = colwire.run("cat", path, "--input-format", "CSVWithNames", "--delimiter", ";")
    assert done.stdout == b"01/02/2024\t1,5\n"
    for needed in (b"sales.csv: line 2", b"--day-first", b"--month-first", b"--decimal-comma"):
        assert needed in done.stderr
    assert "--delimiter ';'" in colwire.fails("cat", path, "--input-format", "CSV")
    assert colwire("cat", path, "--delimiter", ";", "--day-first", "--decimal-comma") == b"2024-02-01\t1.5\n"


@pytest.mark.parametrize("format", ["CSV", "TSV"])
@pytest.mark.parametrize(
    ("structure", "text"),
    [("n UInt8", "1\n\n2\n\n"), ("s String", "\na\n\n"), ("n UInt8, s String", ",\n1,a\n,\n")],
)
def test_an_empty_row_is_a_row_as_on_the_server(colwire, server, format, structure, text):
    text = text.replace(",", "\t") if format == "TSV" else text
    got = colwire.cat(text.encode(), "--input-format", format, "--structure", structure)
    assert_same(got, server.read(text, format, structure))


def test_an_object_fills_dotted_columns_as_on_the_server(colwire, server):
    structure = "id UInt8, `m.a` String, `n.x` Array(UInt8), `n.y` Array(String)"
    text = '{"id":1,"m":{"a":"x"},"n":{"x":[1,2],"y":["p","q"]}}\n{"m":{},"id":2}\n'
    got = colwire.cat(text.encode(), "--input-format", "JSONEachRow", "--structure", structure)
    assert_same(got, server.read(text, "JSONEachRow", structure, input_format_import_nested_json=1))


@pytest.mark.parametrize("encoding", [None, "windows-1252", "UTF-16", "UTF-16BE", "ISO-2022-JP"])
def test_rejected_rows_can_be_mended_and_read_again(colwire, tmp_path, encoding):
    path, rejects = tmp_path / "in.csv", tmp_path / "bad.csv"
    long_text = "§" * 5000
    path.write_text(f's,n\na,1\n"{long_text},""c""",two\nd,3\n', encoding or "UTF-8")
    options = ["--structure", "n UInt8, s String", *(["--encoding", encoding] if encoding else [])]
    done = colwire.run("cat", path, *options, "--max-errors", "1", "--rejects", rejects)
    assert (done.returncode, done.stdout) == (0, b"1\ta\n3\td\n")
    assert b"passed over 1 bad row" in done.stderr
    lines = rejects.read_text(encoding or "UTF-8").splitlines(keepends=True)
    assert lines.pop(1).startswith('# line 3, column "n": ')
    rejects.write_text("".join(lines).replace("two", "2"), encoding or "UTF-8")
    assert colwire("cat", rejects, *options).decode() == f'2\t{long_text},"c"\n'


def test_a_rejects_comment_may_name_a_column_that_the_encoding_cannot_spell(colwire, tmp_path):
    options = [
        "--structure",
        "`数` UInt8",
        "--encoding",
        "latin1",
        "--max-errors",
        1,
        "--rejects",
        tmp_path / "bad.tsv",
    ]
    assert colwire.run("cat", "--input-format", "TSV", *options, stdin=b"1\n\xe9\n").stdout == b"1\n"
    assert (tmp_path / "bad.tsv").read_bytes().endswith(b'found "\xe9"\n\xe9\n')


@pytest.mark.parametrize(
    ("name", "data", "way_out"),
    [
        ("ragged.csv", b"1;2;3\n4;5\n6;7;8;9\n", "pass --delimiter ';'"),
        ("other_name.csv", b"a,b,sum\n1,2,3\n", "pass --rename"),
        ("spreadsheet.txt", "a\tb\tc\r\n1\t2\t3\r\n".encode("UTF-16"), "pass --input-format"),
    ],
)
def test_a_common_mistake_names_its_option(colwire, tmp_path, name, data, way_out):
    (tmp_path / name).write_bytes(data)
    assert way_out in colwire.fails("cat", tmp_path / name, "--structure", "a UInt8, b UInt8, c UInt8")


def test_the_suggested_structure_can_be_pasted_into_a_shell(colwire, tmp_path):
    path = tmp_path / "late.csv"
    path.write_text("it's $(id),n\n" + "x,1\n" * 30_000 + "y,1.5\n")
    message = colwire.fails("cat", path)
    assert 'late.csv: line 30002, column "n"' in message
    command = f'"$0" cat "$1" {message[message.index("--structure") :]}'
    output = subprocess.run(["sh", "-c", command, colwire.path, path], capture_output=True, check=True).stdout
    assert output.endswith(b"x\t1\ny\t1.5\n")


@pytest.mark.parametrize("format", ["TSV", "CSV", "JSONEachRow", ROW_BINARY])
def test_a_dump_of_a_failed_query_is_that_failure(colwire, server, format):
    # On more threads the failure may overtake the first rows, and then it comes as a status.
    settings = "SETTINGS max_threads = 1, output_format_parallel_formatting = 0"
    sql = f"SELECT number, throwIf(number = 300000, 'too far') FROM numbers(400000) {settings} FORMAT {format}"
    with (
        urllib.request.urlopen(server.http_url, sql.encode()) as reply,
        pytest.raises(http.client.IncompleteRead) as cut,
    ):
        reply.read()
    dump = cut.value.partial
    assert dump.endswith(b"__exception__\r\n")
    message = colwire.fails("cat", "-", "--input-format", format, "--format", "Null", stdin=dump)
    assert "Code: 395" in message
    assert "too far" in message


@pytest.mark.parametrize("format", ["TSV", "CSV", "JSONEachRow"])
def test_a_saved_error_message_is_that_failure(colwire, server, format):
    with pytest.raises(ServerError) as failure:
        server.query("SELECT throwIf(1, 'too soon')", format, http_write_exception_in_output_format=1)
    message = colwire.fails("cat", "--input-format", format, stdin=str(failure.value).encode())
    assert "Code: 395" in message


@pytest.mark.parametrize("format", ["TSV", "CSVWithNames"])
@pytest.mark.parametrize(("totals", "extremes"), [("WITH TOTALS", 0), ("", 1), ("WITH TOTALS", 1)])
@pytest.mark.parametrize("groups", [3, 30_000])
def test_totals_and_extremes_are_not_taken_for_rows(colwire, server, format, totals, extremes, groups):
    sql = f"SELECT concat('key ', number) AS k, sum(number) AS n FROM numbers({groups}) GROUP BY k {{}} ORDER BY k"
    dump, rows = server.query(sql.format(totals), format, extremes=extremes), server.query(sql.format(""), format)
    options = ["--input-format", format, "--structure", "k String, n UInt64", "--format", format]
    done = colwire.run("cat", *options, stdin=dump)
    assert done.returncode == 1
    assert_same(done.stdout, rows)
    assert b"totals or extremes" in done.stderr and b"head -n %d " % rows.count(b"\n") in done.stderr


@pytest.mark.parametrize(
    ("format", "text"),
    [("TSV", "1\ta\n\n2\tb\n"), ("TSV", "1\ta\n\n2\tb\n3\tc\n"), ("CSV", "1,a\n\n0,b\n"), ("CSV", "1,2\n\n0,0\n\n")],
)
def test_a_stray_empty_line_is_not_taken_for_totals(colwire, server, format, text):
    want = server.read(text.replace("\n\n", "\n"), format)
    assert_same(colwire.cat(text.encode(), "--input-format", format), want)


@pytest.mark.parametrize(
    ("name", "text", "usual", "other"),
    [
        ("words.csv", "name,city\nann,paris\n", "CSV", "CSVWithNames"),
        ("years.csv", "region,2023,2024\nnorth,1,2\n", "CSV", "CSVWithNames"),
        ("paths.tsv", "1\tC:\\Users\\bob\n", "TSV", "TSVRaw"),
    ],
)
def test_warns_where_the_extension_leaves_a_doubt(colwire, server, tmp_path, name, text, usual, other):
    (tmp_path / name).write_text(text)
    warning = colwire.run("cat", tmp_path / name).stderr.decode()
    assert f"--input-format {usual};" in warning and f"--input-format {other}\n" in warning
    for format in (usual, other):
        done = colwire.run("cat", tmp_path / name, "--input-format", format)
        assert (done.stdout, done.stderr) == (server.read(text, format, format="TSV"), b"")


def test_names_what_a_misnamed_or_cut_file_is(colwire, server, tmp_path):
    sql = "SELECT number FROM numbers(3)"
    frames, gzipped = server.query(sql, "CSV", compress=1), gzip.compress(server.query(sql, "CSV"))
    for name, data, cause in [
        ("frames.csv", frames, "--compressed"),
        ("frames.csv.lz4", frames, "compression frames"),
        ("gzip.csv", gzipped, "a .gz file"),
        ("gzip.csv.zst", gzipped, "a .gz file"),
        ("plain.csv.gz", server.query(sql, "CSV"), "not compressed"),
        ("cut.json", server.query(sql, "JSONEachRow", output_format_json_array_of_rows=1).rstrip(b"]\n"), "cut short"),
    ]:
        (tmp_path / name).write_bytes(data)
        assert cause in colwire.fails("cat", tmp_path / name)
    assert "not supported" in colwire.fails("convert", "-", tmp_path / "out.xlsx", stdin=server.query(sql, "Native"))


def test_rejects_are_refused_for_several_inputs_since_each_would_replace_the_file(colwire, tmp_path):
    (tmp_path / "a.csv").write_text("1\n")
    arguments = ["cat", "a.csv", "a.csv", "--max-errors", "1", "--rejects", "bad.csv"]
    assert "one input" in colwire.fails(*arguments, status=2, cwd=tmp_path)
