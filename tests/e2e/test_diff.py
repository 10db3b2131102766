"""`colwire diff`, on what a real server writes and holds."""

import collections
import random
import subprocess

import pytest

from corpus import SHORT_CASES
from harness import sql_string, table

EVENTS = """SELECT number AS id, toLowCardinality(toString(id % 3)) AS kind, toDecimal64(id / 4, 2) AS price,
            if(id % 2, NULL, toFloat32(id / 10)) AS score, toDateTime(id * 3600) AS at, [(id, 'a')] AS pairs
            FROM numbers(50)"""


@pytest.fixture
def dump(newest_server, tmp_path):
    """Saves the server's answer to a query in a new file."""

    def save(sql, format="Native", **settings):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.{format}"
        path.write_bytes(newest_server.query(sql, format, **settings))
        return path

    return save


def report(colwire, *arguments):
    """The lines of a run that finds a difference."""
    done = colwire.run("diff", *arguments)
    assert (done.returncode, done.stderr) == (1, b"")
    return done.stdout.decode().splitlines()


@pytest.mark.parametrize("case", SHORT_CASES, ids=lambda case: case.name)
def test_every_type_is_equal_in_any_order_and_layout_until_a_row_is_missing(colwire, dump, case):
    whole = dump(case.sql, **case.settings)
    settings = case.settings | {"max_block_size": 2, "max_query_size": 1 << 24}
    flattened = {"output_format_native_use_flattened_dynamic_and_json_serialization": 1}
    rows = f"SELECT * FROM format(Native, {sql_string(whole.read_bytes())}) ORDER BY rowNumberInAllBlocks() DESC"
    assert colwire("diff", whole, dump(rows, **settings | flattened)).startswith(b"equal: ")
    fewer = dump(f"{rows} OFFSET 1", "RowBinaryWithNamesAndTypes", **settings)
    assert report(colwire, whole, fewer)[-1].endswith("; 1 only in A, 0 only in B")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("0.", "-0."),
        ("nan", "inf"),
        ("0.1", "0.10000000000000002"),
        ("NULL::Nullable(String)", "''::Nullable(String)"),
        ("'\\xff'", "'\\xfe'"),
        ("('a', 'bc')", "('ab', 'c')"),
        ("[[1], []]", "[[], [1]]"),
        ("map(1, 1, 2, 2)", "map(2, 2, 1, 1)"),
        ("1::UInt8::Dynamic", "1::Int8::Dynamic"),
        ("'1'::String::Variant(String, Array(Int8))", "[1]::Array(Int8)::Variant(String, Array(Int8))"),
        ("""'{"a":1}'::JSON""", """'{"b":1}'::JSON"""),
        # These differ in type too.
        ("NULL::Nullable(UInt8)", "0"),
        ("300", "44"),
        ("-1", "255"),
        ("-0.", "0"),
        ("0.1234567891", "toFloat32(0.1234567891)"),
        ("9007199254740993", "9007199254740992."),
        ("7", "'007'"),
        ("toDecimal32(1, 1)", "toDecimal32(0.1, 2)"),
        ("toDate(0)", "toDateTime(1)"),
        ("'a'::Enum('a' = 1)", "'b'::Enum('b' = 1)"),
        ("INTERVAL 1 DAY", "INTERVAL 1 HOUR"),
        ("tuple(1)::Tuple(a UInt8)", "(1, 2)::Tuple(a UInt8, b UInt8)"),
        ("toUUID('00000000-0000-0000-0000-000000000000')", "[1]"),
    ],
)
def test_different_values_are_never_equal(colwire, dump, a, b):
    files = [dump(f"SELECT 1 AS k, {value} AS c") for value in (a, b)]
    for sides in (files, files[::-1]):
        lines = report(colwire, *sides, "--ignore-types", "--key", "k")
        assert lines[0].startswith("row 1 of A, row 1 of B: k = 1: c is ")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("nan", "reinterpretAsFloat64(0xfff8000000000123)"),
        ("['a']", "['a']::Array(LowCardinality(String))"),
        ("toDateTime64(5, 3, 'UTC')", "toDateTime64(5, 3, 'Asia/Tokyo')"),
        ("1::UInt64", "1::SimpleAggregateFunction(sum, UInt64)"),
    ],
)
def test_how_a_value_is_stored_or_shown_is_no_difference(colwire, dump, a, b):
    assert colwire("diff", dump(f"SELECT {a} AS c"), dump(f"SELECT {b} AS c")) == b"equal: 1 row of 1 column\n"


def test_json_is_equal_wherever_its_paths_are_kept(colwire, dump):
    documents = ['{"a":1}', '{"b":"x"}', '{"a":2,"b":"y"}']
    sql = "SELECT arrayJoin({})::JSON(max_dynamic_paths=1) AS j"
    colwire("diff", dump(sql.format(documents)), dump(sql.format([documents[1], documents[2], documents[0]])))


def test_other_types_are_a_difference_unless_they_are_ignored(colwire, dump):
    a = dump("SELECT 1 AS n, 'a'::Enum('a' = 5) AS e, toDateTime(7) AS t, [0.5] AS f")
    b = dump("SELECT [0.5]::Array(Nullable(Float32)) AS f, toDateTime64(7, 3) AS t, 'a' AS e, 1::Nullable(Int64) AS n")
    lines = report(colwire, a, b)
    assert lines[0] == "column n: UInt8 in A, Nullable(Int64) in B"
    assert lines[4:] == ["different: 4 columns; the values are equal in 1 row of 4 columns"]
    colwire("diff", a, b, "--ignore-types")
    colwire("diff", b, a, "--ignore-types")


def test_columns_go_by_name(colwire, dump):
    a, b = dump("SELECT 1 AS x, 2 AS y, 3 AS old"), dump("SELECT 2 AS y, 1 AS x, 3 AS new")
    assert report(colwire, a, b)[:2] == ["column old: only in A, as UInt8", "column new: only in B, as UInt8"]
    colwire("diff", a, b, "--columns", "x,y")
    colwire("diff", a, b, "--rename", "old=new")
    assert report(colwire, a, dump("SELECT 2 AS x, 1 AS y, 3 AS old"))[-1].endswith("1 only in A, 1 only in B")
    assert "old" in colwire.fails("diff", a, b, "--key", "old", status=2)


def test_the_report_has_the_first_rows_that_differ(colwire, dump):
    sql = "SELECT * FROM values('id UInt8, s String, n UInt8', {})"
    a = dump(sql.format("(1, 'a', 1), (2, 'b', 2), (3, 'c', 3), (3, 'c', 3), (4, 'd', 4)"))
    b = dump(sql.format("(3, 'c', 3), (2, '\\x1b[2J', 2), (1, 'a', 1), (5, 'e', 5), (4, 'x', 0)"))
    assert report(colwire, a, b, "--key", "id") == [
        r"row 2 of A, row 2 of B: id = 2: s is 'b' in A, '\x1B[2J' in B",
        "row 4 of A, no match in B: id = 3, s = 'c', n = 3",
        "row 4 of B, no match in A: id = 5, s = 'e', n = 5",
        "row 5 of A, row 5 of B: id = 4: s is 'd' in A, 'x' in B; n is 4 in A, 0 in B",
        "different: 5 rows in A, 5 in B; 2 changed, 1 only in A, 1 only in B",
    ]
    assert report(colwire, a, b, "-n", 1) == [
        "row 2 of A, no match in B: id = 2, s = 'b', n = 2",
        "different: 5 rows in A, 5 in B; 3 only in A, 3 only in B",
    ]


@pytest.mark.parametrize("sort_bytes", [200, 20_000, 10**7])
def test_repeated_rows_count_however_much_is_sorted_on_disk(colwire, tmp_path, sort_bytes):
    rng = random.Random(sort_bytes)
    a, b = ([(rng.randrange(300), rng.randrange(4)) for _ in range(count)] for count in (4000, 3900))
    for name, rows in {"a": a, "b": b, "shuffled": rng.sample(a, len(a))}.items():
        (tmp_path / f"{name}.csv").write_text("".join(f"{k},{v}\n" for k, v in rows))
    options = ["--structure", "k UInt16, v UInt8", "--key", "k", "--max-sort-bytes", sort_bytes]
    colwire("diff", tmp_path / "a.csv", tmp_path / "shuffled.csv", *options)

    extra = [collections.Counter(x) - collections.Counter(y) for x, y in ((a, b), (b, a))]
    in_a, in_b = (collections.Counter(k for k, _ in rows.elements()) for rows in extra)
    counts = f"{(in_a & in_b).total()} changed, {(in_a - in_b).total()} only in A, {(in_b - in_a).total()} only in B"
    assert report(colwire, tmp_path / "a.csv", tmp_path / "b.csv", *options)[-1].endswith(counts)


def test_memory_is_flat_and_a_full_disk_is_an_error(colwire, dump, tmp_path):
    sql = "SELECT {} AS n, repeat('x', 4000) AS s FROM numbers(25000) SETTINGS max_block_size = 200"
    files = [tmp_path / "a.native.zst", tmp_path / "b.native.zst"]
    for file, order in zip(files, ["number", "toUInt64(24999 - number)"], strict=True):
        colwire("convert", dump(sql.format(order)), file)
    command = [colwire.path, "diff", *files, "--threads=1", f"--max-sort-bytes={8 << 20}"]
    done = subprocess.run(["prlimit", f"--data={64 << 20}", *command], capture_output=True)
    assert (done.stdout, done.stderr) == (b"equal: 25000 rows of 2 columns\n", b"")
    done = subprocess.run(["prlimit", "--fsize=1000", *command], capture_output=True)
    assert (done.returncode, done.stdout, b"cannot write" in done.stderr) == (1, b"", True)


@pytest.mark.parametrize("format", ["CSV", "TSVWithNames", "JSONEachRow", "JSON", "RowBinary", "Values", "Native"])
def test_a_file_against_the_table_that_it_was_loaded_into(colwire, newest_server, dump, format):
    zone = "Asia/Kathmandu"
    file = dump(EVENTS, format, session_timezone=zone)
    tcp, http = (f"{url}?session_timezone={zone}" for url in (newest_server.tcp_url, newest_server.http_url))
    sparse = "SETTINGS ratio_of_defaults_for_sparse_serialization = 0.1"
    with table(newest_server, f"ENGINE = MergeTree ORDER BY kind {sparse} EMPTY AS {EVENTS}") as name:
        colwire("insert", tcp, name, file)
        assert colwire("diff", file, tcp, name) == b"equal: 50 rows of 6 columns\n"
        colwire("diff", http, name, file, "--columns", "price,id")
        colwire("diff", http, name, tcp, EVENTS)
        assert report(colwire, file, http, f"SELECT * FROM {name} WHERE 0")[-1].endswith("50 only in A, 0 only in B")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n,s,f\n,,0.5\n", 'line 2, column "n"'),
        ("n,s,f\n0,\\N,0.5\n", 'line 2, column "s"'),
        ("n,s,f\n0,,0.50000001\n", "more precise"),
        ("n,s,f,more\n0,,0.5,1\n", '"more"'),
        ("n,f\n0,0.5\n", "column s: only in B"),
        ("n,s,f\n0,,0.5\n,,\n", "line 3"),
    ],
)
def test_what_a_load_would_lose_is_not_equal(colwire, dump, tmp_path, text, cause):
    loaded = dump("SELECT 0 AS n, '' AS s, toFloat32(0.5) AS f")
    (path := tmp_path / "a.csv").write_text(text)
    done = colwire.run("diff", path, loaded)
    assert (done.returncode, cause in (done.stdout + done.stderr).decode()) == (1, True), done
    if "more" not in text and "s" in text:
        colwire("diff", path, loaded, "--no-exact")


def test_two_texts_without_types_are_compared_as_text(colwire, tmp_path):
    a, b, c = (tmp_path / name for name in ("a.csv", "b.jsonl", "c.tsv"))
    a.write_text("id,version\n1,1.10\n2,3\n")
    b.write_text('{"version":3,"id":2}\n{"version":1.10,"id":1}\n')
    c.write_text("id\tversion\n1\t1.1\n2\t3\n")
    colwire("diff", a, b)
    assert report(colwire, a, c, "--key=id")[0].endswith("version is '1.10' in A, '1.1' in B")
    colwire("diff", a, c, "--structure", "id UInt8, version Float64")
    for pipe in ("-", "/dev/stdin"):
        assert "--structure" in colwire.fails("diff", a, pipe, "--input-format=CSV", stdin=a.read_bytes(), status=2)


def test_a_data_frames_index_has_no_name_and_is_compared_too(colwire, tmp_path):
    for name, index in [("a.csv", 0), ("b.csv", 1)]:
        (tmp_path / name).write_text(f",x,y\n{index},1,2\n")
    assert report(colwire, tmp_path / "a.csv", tmp_path / "b.csv", "--key=x")[0].endswith("c1 is '0' in A, '1' in B")


def test_parquet_against_native(colwire, dump, tmp_path):
    native, servers = dump(EVENTS), dump(f"{EVENTS} ORDER BY kind", "Parquet")
    colwire("convert", native, ours := tmp_path / "ours.parquet")
    assert colwire("diff", ours, native) == b"equal: 50 rows of 6 columns\n"
    assert report(colwire, native, servers)[-1].endswith("the values are equal in 50 rows of 6 columns")
    colwire("diff", native, servers, "--ignore-types")
    colwire("diff", servers, native, "--ignore-types")


def test_a_partitioned_folder_of_text(colwire, dump, tmp_path):
    for day, rows in [(1, "n\n1\n2\n"), (2, "n\n3\n")]:
        (folder := tmp_path / "lake" / f"day={day}").mkdir(parents=True)
        (folder / "a.csv").write_text(rows)
    sql = "SELECT * FROM values('day UInt8, n UInt8', (2, 3), (1, 1), ({}, 2))"
    for format in ("Native", "CSVWithNames"):
        assert colwire("diff", tmp_path / "lake", dump(sql.format(1), format)) == b"equal: 3 rows of 2 columns\n"
        assert ": day is " in report(colwire, tmp_path / "lake", dump(sql.format(2), format), "--key=n")[0]


def test_a_doubt_about_a_text_is_told_once(colwire, tmp_path):
    (path := tmp_path / "a.csv").write_text("name,city\nann,Oslo\n")
    (empty := tmp_path / "b.csv").touch()
    done = colwire.run("diff", path, empty)
    assert (done.returncode, done.stderr.count(b"may be a header")) == (1, 1)
    assert done.stdout.decode().splitlines()[2:] == ["different: 2 rows in A, 0 in B; 2 only in A, 0 only in B"]


@pytest.mark.parametrize("command", ["copy", "diff"])
def test_the_computed_columns_that_a_table_leaves_out_are_named(colwire, newest_server, command):
    columns = "(n UInt8, at DateTime MATERIALIZED now(), e UInt8 EPHEMERAL, twice UInt16 ALIAS 2 * n) ENGINE = Memory"
    url = newest_server.tcp_url
    with table(newest_server, columns) as name, table(newest_server, "(n UInt8) ENGINE = Memory") as other:
        done = colwire.run(command, url, name, url, other)
        assert done.returncode == 0 and b"columns are left out: at, twice;" in done.stderr
        assert b"left out" not in colwire.run(command, url, f"SELECT n FROM {name}", url, other).stderr
        done = colwire.run(command, f"{url}?asterisk_include_materialized_columns=1", name, url, other)
        assert b"columns are left out: twice;" in done.stderr


def test_a_server_needs_its_table(colwire, newest_server):
    url = newest_server.tcp_url
    assert "expected a table or a SELECT after" in colwire.fails("diff", "-", url, status=2)


def test_an_input_that_fails_is_never_equal(colwire, newest_server, dump):
    whole, cut = dump("SELECT 1 AS n"), dump("SELECT 1 AS n")
    cut.write_bytes(cut.read_bytes() + b"\x01")
    assert "the data ends" in colwire.fails("diff", whole, cut)
    failing = "SELECT 1 + throwIf(number = 1) AS n FROM numbers(2) SETTINGS max_block_size = 1"
    assert "Code: 395" in colwire.fails("diff", whole, newest_server.tcp_url, failing, "--ignore-types")
    for arguments in ([whole], ["-", "-"], [whole] * 3, [whole, cut, "--salvage"], [whole, cut, "--max-errors=1"]):
        colwire.fails("diff", *arguments, status=2)
