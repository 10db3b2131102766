"""Many files, folders, web servers and S3 in the command; and formats that pass through to a server."""

import gzip
import io
import itertools
import random

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import TSV, assert_same, on, table
from stores import s3_bucket, web_site
from test_parquet import parquet_of


@pytest.fixture
def site():
    with web_site() as running:
        yield running


@pytest.fixture(scope="module")
def bucket():
    with s3_bucket() as running:
        yield running


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def test_a_folder_gives_its_files_in_order_without_what_writers_leave(colwire, tmp_path):
    put(tmp_path, {"b/1.tsv": b"3\n", "a/2.tsv.gz": gzip.compress(b"2\n"), "a/1.tsv": b"1\n", "a/empty.tsv": b""})
    put(tmp_path, {"_SUCCESS": b"", "a/.1.tsv.crc": b"\0", "_temporary/1.tsv": b"9\n"})
    assert colwire("cat", tmp_path) == colwire("cat", f"{tmp_path}/") == b"1\n2\n3\n"
    assert b"files    4\n" in colwire("inspect", tmp_path)
    assert colwire("check", tmp_path).startswith(b"ok: 3 rows")


@pytest.mark.parametrize(
    ("pattern", "rows"),
    [("*.tsv", "0"), ("*/1.tsv", "13"), ("**/*.tsv", "01234"), ("**/**/?.tsv", "01234"), ("[b]", "34"), ("b/**", "34")],
)
def test_patterns(colwire, tmp_path, pattern, rows):
    put(tmp_path, {"0.tsv": b"0\n", "a/1.tsv": b"1\n", "a/2.tsv": b"2\n", "b/1.tsv": b"3\n", "b/c/1.tsv": b"4\n"})
    assert colwire("cat", pattern, cwd=tmp_path).split() == [digit.encode() for digit in rows]
    assert colwire("cat", tmp_path / pattern).split() == [digit.encode() for digit in rows]


@pytest.mark.parametrize("bare", ["a", "b", "c", "abc"])
def test_a_part_with_only_its_header_has_no_say_in_the_types(colwire, tmp_path, bare):
    put(tmp_path, {f"{part}.csv": b"n,s\n" + (b"" if part in bare else b"7,x\n") for part in "abc"})
    names, types, *rows = colwire("cat", tmp_path, "--input-format", "CSVWithNames", "-f", TSV).splitlines()
    assert (names, rows) == (b"n\ts", [b"7\tx"] * (3 - len(bare)))
    assert not rows or types == b"Nullable(Int64)\tNullable(String)"


@pytest.mark.parametrize("parts", [("n,s\n1,x\n", "2,y\n"), ("2,y\n", "n,s\n1,x\n"), ("n,s\n", "2,y\n")])
def test_a_lone_row_is_not_dropped_as_a_header(colwire, tmp_path, parts):
    put(tmp_path, {f"{number}.csv": text.encode() for number, text in enumerate(parts)})
    assert "its columns differ" in colwire.fails("cat", tmp_path, "--input-format", "CSVWithNames")


def test_a_name_that_exists_is_no_pattern_and_nothing_found_is_an_error(colwire, tmp_path):
    put(tmp_path, {"[a].tsv": b"1\n", "a.tsv": b"2\n", "none/_SUCCESS": b""})
    assert colwire("cat", tmp_path / "[a].tsv") == b"1\n"
    assert "no file matches" in colwire.fails("cat", tmp_path / "a.tsv", tmp_path / "x/*.tsv")
    assert "the folder has no files" in colwire.fails("cat", tmp_path / "none")
    assert "expected a path or one of http://" in colwire.fails("cat", "ftp://127.0.0.1/a.tsv", status=2)


@pytest.mark.parametrize(
    ("log", "kind"),
    [("_delta_log/0.json", "Delta Lake"), ("metadata/v1.metadata.json", "Iceberg"), (".hoodie/x", "Hudi")],
)
def test_a_table_with_a_log_is_refused(colwire, tmp_path, log, kind):
    put(tmp_path, {"data/a.tsv": b"1\n", log: b"{}"})
    assert kind in colwire.fails("cat", tmp_path)
    assert kind in colwire.fails("cat", tmp_path / "**/*.tsv")


def test_files_are_matched_by_name(colwire, tmp_path):
    put(tmp_path, {"1.parquet": parquet_of({"n": [1], "s": ["a"]}), "2.jsonl": b'{"s":"b","n":2}\n'})
    put(tmp_path, {"3.parquet": parquet_of({"s": ["c"], "n": pa.array([3], pa.int8())})})
    assert colwire("cat", tmp_path) == b"1\ta\n2\tb\n3\tc\n"


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"n": [2]}, 'it lacks "x"'),
        ({"n": [2], "x": pa.array([1], pa.float32()), "more": [0]}, 'it also has "more"'),
        ({"n": [2], "x": [0.1]}, 'expected "x" to be "Nullable(Float32)", found "Nullable(Float64)"'),
        ({"n": [300], "x": pa.array([1], pa.float32())}, "300 does not fit"),
    ],
)
def test_a_file_that_does_not_fit_the_first_is_an_error(colwire, tmp_path, second, message):
    first = {"n": pa.array([1], pa.int8()), "x": pa.array([1], pa.float32())}
    put(tmp_path, {"in/1.parquet": parquet_of(first), "in/2.parquet": parquet_of(second)})
    error = colwire.fails("convert", tmp_path / "in", tmp_path / "out.native")
    assert "2.parquet" in error and message in error
    assert not (tmp_path / "out.native").exists()


LAKE = "SELECT * FROM (VALUES (1, DATE '2024-01-02', 7, 'a/b c'), (2, DATE '2024-01-03', -1, '007')) t(n, dt, k, s)"
LAKE_TEXT = b"n\tdt\tk\ts\nNullable(Int32)\tDate32\tInt64\tString\n1\t2024-01-02\t7\ta/b c\n2\t2024-01-03\t-1\t007\n"


@pytest.fixture
def lake(tmp_path):
    duckdb.sql(f"COPY ({LAKE}) TO '{tmp_path / 'lake'}' (FORMAT parquet, PARTITION_BY (dt, k, s))")
    return tmp_path / "lake"


def test_folders_become_columns(colwire, lake):
    files = sorted(lake.rglob("*.parquet"))
    for named in ([lake], [lake / "**/*.parquet"], files):
        assert colwire("cat", *named, "-f", TSV) == LAKE_TEXT
    assert colwire("cat", lake, "--columns", "s,n") == b"a/b c\t1\n007\t2\n"
    assert colwire("cat", lake, "--columns", "day", "--rename", "dt=day") == b"2024-01-02\n2024-01-03\n"
    typed = colwire("cat", lake, "--structure", "n UInt8, k Int8", "--skip-unknown-columns", "-f", TSV)
    assert typed == b"n\tk\nUInt8\tInt8\n1\t7\n2\t-1\n"
    assert colwire("cat", files[0]) == b"1\n"


def test_a_folder_may_be_null_and_the_file_may_have_its_column(colwire, tmp_path):
    pq.write_to_dataset(pa.table({"n": [1, 2], "k": [5, None]}), tmp_path / "without", ["k"])
    pl.DataFrame({"k": [5, None], "n": [1, 2]}).write_parquet(tmp_path / "with", partition_by="k")
    for name in ("without", "with"):
        assert colwire("cat", tmp_path / name, "--columns", "n,k") == b"1\t5\n2\t\\N\n"
    assert colwire("cat", tmp_path / "with") == b"5\t1\n\\N\t2\n"
    put(tmp_path, {"without/stray.parquet": parquet_of({"n": [3]})})
    assert "expected the folders k=/" in colwire.fails("cat", tmp_path / "without")


def test_cat_leaves_named_files_of_clickhouse_as_they_are(colwire, tmp_path):
    put(tmp_path, {"k=1/a.tsv": b"a\n", "k=2/a.tsv": b"b\n"})
    done = colwire.run("cat", "k=1/a.tsv", "k=2/a.tsv", cwd=tmp_path)
    assert (done.stdout, b"quote the pattern" in done.stderr) == (b"a\nb\n", True)
    assert colwire("cat", "*/a.tsv", cwd=tmp_path) == b"a\t1\nb\t2\n"


def test_insert_takes_many_files_of_any_formats_with_their_folders(colwire, newest_server, tmp_path):
    put(tmp_path, {"dt=20240102/a.parquet": parquet_of({"s": ["007"], "n": [1]}), "dt=20240103/b.csv": b"2,008\n"})
    put(tmp_path, {"dt=20240104/c.jsonl": b'{"n":3}\n', "dt=20240105/d.csv": b"dt,n,s\n2024-01-05,4,x\n"})
    put(tmp_path, {"dt=20240106/e.native": newest_server.query("SELECT 5 AS n", "Native")})
    want = b"1\t2024-01-02\t007\n2\t2024-01-03\t008\n3\t2024-01-04\t-\n4\t2024-01-05\tx\n5\t2024-01-06\t-\n"
    for named in ([tmp_path], sorted(tmp_path.glob("*/*"))):
        with table(newest_server, "(n UInt8, dt Date, s String DEFAULT '-') ENGINE = Memory") as name:
            colwire("insert", newest_server.tcp_url, name, *named)
            assert newest_server.query(f"SELECT * FROM {name} ORDER BY n", "TSV") == want


def test_insert_names_the_file_and_its_own_row(colwire, newest_server, tmp_path):
    put(
        tmp_path,
        {"1.parquet": parquet_of({"n": [1, 2]}), "k=1/2.native": newest_server.query("SELECT 300 n", "Native")},
    )
    put(tmp_path, {"2.native": (tmp_path / "k=1/2.native").read_bytes()})
    with table(newest_server, "(n UInt8) ENGINE = Memory") as name:
        insert = ("insert", newest_server.tcp_url, name)
        assert "cannot open" in colwire.fails(*insert, "1.parquet", "absent.parquet", cwd=tmp_path)
        assert newest_server.query(f"SELECT count() FROM {name}", "TSV") == b"0\n"
        assert '2.native: row 1, column "n"' in colwire.fails(*insert, "1.parquet", "2.native", cwd=tmp_path)
        assert "the folder k= is no column" in colwire.fails(*insert, "k=1/2.native", cwd=tmp_path)


def test_a_file_on_a_web_server(colwire, site):
    site.files = {"/data.csv.gz": gzip.compress(b"n,s\n1,a\n")}
    assert colwire("cat", f"{site.url}/moved/data.csv.gz?signature=1") == b"1\ta\n"
    message = colwire.fails("cat", site.url.replace("//", "//me:secret@") + "/absent.csv?token=secret")
    assert message == f'colwire: {site.url}/absent.csv: HTTP status 404: "nothing here"\n'
    assert "can only be read" in colwire.fails("convert", f"{site.url}/data.csv.gz", f"{site.url}/a.csv", status=2)


def test_a_download_that_is_cut_is_an_error(colwire, site):
    site.files, site.cut_bytes = {"/a.tsv": b"1\n2\n"}, 2
    assert "cannot read" in colwire.fails("cat", f"{site.url}/a.tsv")


WIDE = parquet_of(
    {"n": range(3000), "blob": [random.Random(row).randbytes(500) for row in range(3000)]}, row_group_size=1000
)


@pytest.mark.parametrize("has_ranges", [True, False])
def test_only_the_wanted_columns_of_parquet_are_fetched(colwire, site, has_ranges):
    site.files, site.has_ranges = {"/a.parquet": WIDE}, has_ranges
    assert colwire("cat", f"{site.url}/moved/a.parquet", "--columns", "n").split() == [b"%d" % n for n in range(3000)]
    assert site.bytes_sent < len(WIDE) / 10 if has_ranges else site.bytes_sent == len(WIDE)


def test_parquet_that_changes_between_ranges_is_an_error(colwire, site):
    site.files = {"/a.parquet": WIDE}
    site.on_request = lambda: site.bytes_sent > 1 and site.files.update({"/a.parquet": WIDE[:99] + b"?" + WIDE[100:]})
    assert "was changed while it was read" in colwire.fails("check", f"{site.url}/a.parquet")


def test_s3_objects_are_written_found_and_read(colwire, bucket, lake):
    for file in lake.rglob("*.parquet"):
        bucket.put(f"found/{file.relative_to(lake)}", file.read_bytes())
    for key in ("found", "found/", "found/*/*/*/*.parquet"):
        assert colwire("cat", bucket.url(key), "-f", TSV) == LAKE_TEXT
    colwire("convert", "s3://lake/found", "s3://lake/out/all.tsv.gz", "-f", TSV, env=bucket.environment)
    assert gzip.decompress(bucket.get("out/all.tsv.gz")) == LAKE_TEXT
    assert colwire("cat", bucket.url("out/all.tsv.gz"), "-f", TSV) == LAKE_TEXT
    assert "s3://lake/absent.csv: cannot open" in colwire.fails("cat", bucket.url("absent.csv"))


def test_a_failed_upload_leaves_no_object(colwire, bucket, monkeypatch):
    bucket.put("failed/old.tsv", b"old\n")
    text = ("--input-format", "TSV", "--structure", "n UInt8")
    colwire.fails("convert", "-", bucket.url("failed/old.tsv"), *text, stdin=b"1\n300\n")
    monkeypatch.setattr(bucket, "refused_part", 2)
    for key in ("failed/old.tsv", "failed/new.tsv"):
        assert "no more parts" in colwire.fails(
            "compress", "-", bucket.url(key), "--compress", "none", stdin=bytes(21 << 20)
        )
    assert (bucket.keys("failed/"), bucket.get("failed/old.tsv")) == (["failed/old.tsv"], b"old\n")


@on("24.5", "25.8", "26.9")
def test_a_format_of_the_server_passes_through_both_ways(colwire, any_server, tmp_path):
    url, sql = any_server.http_url, "SELECT toInt32(number) AS n, toString(n) AS s FROM numbers(3000)"
    assert_same(colwire("query", url, sql + " FORMAT MsgPack"), any_server.query(sql, "MsgPack"))
    colwire("query", url, sql, "-o", tmp_path / "a.avro")
    packed = colwire("query", url, sql, "--format", "Protobuf")
    with table(any_server, "(n Int32, s String) ENGINE = Log") as name:
        colwire("insert", url, name, tmp_path / "a.avro", tmp_path / "a.avro")
        colwire("insert", url, name, "--input-format", "Protobuf", stdin=packed)
        assert_same(any_server.query(f"SELECT * FROM {name}", "TSV"), any_server.query(sql, "TSV") * 3)
        cut = (tmp_path / "a.avro").read_bytes()[:20]
        assert "Exception" in colwire.fails("insert", url, name, "--input-format", "Avro", stdin=cut)
        assert "--columns does not apply" in colwire.fails(
            "insert", url, name, tmp_path / "a.avro", "--columns", "n", status=2
        )


@on("18.16", "24.5", "25.8", "26.9")
@pytest.mark.parametrize("format", ["XML", "TSKV"])
def test_a_late_error_in_such_a_format_is_caught(colwire, any_server, tmp_path, format):
    sql = "SELECT number, throwIf(number = 300000) FROM system.numbers"
    assert "throwIf" in colwire.fails("query", any_server.http_url, sql, "--format", format, "-o", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_such_a_format_needs_http(colwire, newest_server):
    message = colwire.fails("query", newest_server.tcp_url, "SELECT 1", "--format", "Avro", status=2)
    assert 'unknown format "Avro"' in message and "http://" in message


@pytest.mark.parametrize(
    ("log", "start"),
    [("_delta_log/0.json", "a=1/b=2"), (".hoodie/0.commit", "a=1/*/*.csv"), ("metadata/v1.metadata.json", "data/a=1")],
)
def test_a_part_of_a_table_with_a_log_is_refused_too(colwire, tmp_path, log, start):
    put(tmp_path, {"a=1/b=2/x.csv": b"1\n", "data/a=1/x.csv": b"1\n"})
    assert colwire("cat", start, cwd=tmp_path).startswith(b"1\t")
    put(tmp_path, {log: b""})
    assert "rows that it has deleted" in colwire.fails("cat", start, cwd=tmp_path)


def test_a_lone_parquet_file_in_a_partition_gets_a_warning(colwire, tmp_path):
    put(tmp_path, {"d=1/a.parquet": colwire.convert(b"7\n", "--input-format", "CSV", format="Parquet")})
    done = colwire.run("cat", tmp_path / "d=1/a.parquet")
    assert (done.stdout, b"the folder d= is no column" in done.stderr) == (b"7\n", True)


def test_an_object_that_changes_between_ranges_is_an_error(colwire, bucket, monkeypatch):
    file = io.BytesIO()
    pq.write_table(pa.table({"n": range(100_000)}), file, row_group_size=25_000)
    bucket.put("changing.parquet", file.getvalue())
    gets, app = itertools.count(1), bucket.app

    def replacing(request, respond):
        if request["REQUEST_METHOD"] == "GET" and next(gets) == 2:
            bucket.put("changing.parquet", file.getvalue() + b"more")
        return app(request, respond)

    monkeypatch.setattr(bucket, "app", replacing)
    assert "changed while it was read" in colwire.fails("check", bucket.url("changing.parquet"), env=bucket.environment)


def test_an_empty_object_with_a_folders_name_does_not_hide_its_files(colwire, bucket):
    bucket.put("marked", b"")
    bucket.put("marked/a.csv", b"1\n")
    for location in ("marked", "marked/", "marked/*.csv"):
        assert colwire("cat", bucket.url(location), env=bucket.environment) == b"1\n"
