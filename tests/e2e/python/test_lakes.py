"""Parquet, Arrow files, many files and URLs from Python, where pyarrow does Arrow's part."""

import datetime as dt
import io
import os
import pickle
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import colwire as cw
from harness import assert_same, table
from stores import s3_bucket, web_site
from test_parquet import EVERY_TYPE_SQL, each_format, every_value_and_type, file_of, parquet_of


@each_format
@pytest.mark.parametrize("threads", [1, 2])
def test_a_table_of_every_type_comes_back_as_it_was(colwire, newest_server, format, threads):
    native = newest_server.query(EVERY_TYPE_SQL, "Native")
    assert cw.write(file := io.BytesIO(), cw.read(native), format=format, threads=threads) == 3
    cw.write(back := io.BytesIO(), cw.read(file.getvalue(), format=format, threads=threads))
    for copy in (back.getvalue(), colwire.convert(file.getvalue(), "--input-format", format)):
        assert_same(every_value_and_type(newest_server, copy), every_value_and_type(newest_server, native))


def test_a_query_goes_into_parquet_and_its_files_into_a_table(newest_server, tmp_path):
    client = cw.connect(newest_server.tcp_url)
    for key in (1, 2):
        (tmp_path / f"k={key}").mkdir()
        assert cw.write(tmp_path / f"k={key}/t.parquet", client.query(f"SELECT map('a', {key}) AS m")) == 1
    files = sorted(tmp_path.glob("*/*"))
    for source in (tmp_path, files, f"{tmp_path}/*/*.parquet"):
        assert cw.read(source, maps=True).to_arrow().to_pydict() == {"m": [[("a", 1)], [("a", 2)]], "k": [1, 2]}
        with table(newest_server, "(k UInt8, m Map(String, UInt8)) ENGINE = Memory") as name:
            assert client.insert(name, source) == 2
            assert newest_server.query(f"SELECT * FROM {name} ORDER BY k", "TSV") == b"1\t{'a':1}\n2\t{'a':2}\n"


def test_a_map_is_a_list_unless_a_map_is_asked_for(newest_server):
    client, sql = cw.connect(newest_server.tcp_url), "SELECT map('a', 1) AS m"
    assert pa.types.is_large_list(pa.schema(client.query(sql)).field("m").type)
    assert pa.types.is_map(pa.schema(client.query(sql, maps=True)).field("m").type)


def test_convert_writes_maps_and_keeps_dynamic_as_text(newest_server, tmp_path):
    (tmp_path / "a.native").write_bytes(
        newest_server.query("SELECT map('k', 1) AS m, array(1)::Dynamic AS d", "Native")
    )
    cw.convert(tmp_path / "a.native", tmp_path / "a.parquet")
    assert newest_server.read((tmp_path / "a.parquet").read_bytes(), "Parquet", format="TSV") == b"{'k':1}\t[1]\n"
    assert cw.read(tmp_path / "a.parquet").columns == [("m", "Map(String, UInt8)"), ("d", "Nullable(String)")]


def test_convert_between_arrows_own_formats_keeps_its_types(tmp_path):
    data = pa.table({"l": [None, [1]], "other": [1, 2], "t": pa.array([dt.time(1), None], pa.time32("ms"))})
    pq.write_table(data, tmp_path / "a.parquet", row_group_size=1)
    assert cw.convert(tmp_path / "a.parquet", tmp_path / "a.arrow", columns=["t", "l"]) == 2
    cw.convert(tmp_path / "a.arrow", tmp_path / "b.parquet")
    assert pq.read_table(tmp_path / "b.parquet").equals(data.select(["t", "l"]))
    assert pq.read_metadata(tmp_path / "b.parquet").num_row_groups == 1


def test_progress_tells_how_much_is_left(tmp_path):
    (tmp_path / "a.parquet").write_bytes(file := file_of("Parquet", {"n": range(3)}, rows=1))
    seen = []
    cw.convert(tmp_path / "a.parquet", tmp_path / "a.csv", on_progress=seen.append)
    assert [now.read_rows for now in seen] == [1, 2, 3]
    assert seen[-1].read_bytes == seen[-1].total_bytes_to_read == len(file)


def test_parquet_keeps_the_mode_of_a_file_and_a_link(tmp_path):
    for name in ("private.parquet", "real.parquet"):
        (tmp_path / name).write_text("old")
    (tmp_path / "private.parquet").chmod(0o600)
    (tmp_path / "link.parquet").symlink_to("real.parquet")
    for name in ("private.parquet", "link.parquet"):
        cw.write(tmp_path / name, pa.table({"n": [1]}))
    assert (tmp_path / "private.parquet").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "link.parquet").is_symlink() and pq.read_table(tmp_path / "real.parquet")["n"].to_pylist() == [1]


@each_format
def test_errors_are_ours_and_a_file_objects_own_come_through(format):
    file = file_of(format, {"n": range(3)}, rows=1)
    with pytest.raises(cw.Error) as raised:
        cw.read(file[:-8], format=format).to_arrow()
    assert raised.value.code in (cw.ErrorCode.CORRUPT, cw.ErrorCode.TRUNCATED)

    class Failing(io.BytesIO):
        def read(self, size):
            return super().read(size) or 1 / 0

        def write(self, data):
            return 1 / 0

    with pytest.raises(ZeroDivisionError):
        cw.read(Failing(file), format=format).to_arrow()
    with pytest.raises(ZeroDivisionError):
        cw.write(Failing(), pa.table({"n": [1]}), format=format)


def test_without_pyarrow_the_error_says_how_to_get_it():
    script = "import sys, colwire; sys.modules['pyarrow'] = None; colwire.read(b'PAR1', format='Parquet')"
    assert (
        "pip install pyarrow" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


def test_a_file_on_a_web_server():
    with web_site() as site:
        site.files = {"/a.parquet": parquet_of({"n": [1], "s": ["a"]})}
        assert cw.read(f"{site.url}/a.parquet", columns=["s"], threads=2).to_arrow().to_pydict() == {"s": ["a"]}


def test_s3():
    with s3_bucket() as bucket:
        cw.write(bucket.url("python/k=1/a.parquet"), pa.table({"n": [1]}))
        assert pq.read_table(io.BytesIO(bucket.get("python/k=1/a.parquet"))).to_pydict() == {"n": [1]}
        assert cw.read(bucket.url("python")).to_arrow().to_pydict() == {"n": [1], "k": [1]}
        bucket.refused_part = 2
        with pytest.raises(cw.Error, match="no more parts"):
            cw.write(bucket.url("python/b.native"), pa.table({"s": [os.urandom(1 << 20)] * 21}))
        assert bucket.keys("python/") == ["python/k=1/a.parquet"]


def int96_file(path, **columns):
    pq.write_table(pa.table(columns), path, use_deprecated_int96_timestamps=True, store_schema=False, row_group_size=2)
    return path


def each_reading(colwire, path):
    yield lambda: cw.read(colwire("cat", path, "--format", "Native", "--null-as-default")).to_arrow()
    yield lambda: cw.read(path, null_as_default=True).to_arrow()


@pytest.mark.parametrize("far", [dt.datetime(9999, 12, 31, 0, 0, 0, 1), dt.datetime(1, 1, 1), dt.datetime(2262, 4, 12)])
def test_int96_keeps_a_far_year_at_any_depth(colwire, tmp_path, far):
    near = dt.datetime(2024, 1, 2, 3, 4, 5, 6)
    micros = [(time - dt.datetime(1970, 1, 1)) // dt.timedelta(microseconds=1) for time in (near, far)]
    for read in each_reading(colwire, int96_file(tmp_path / "a.parquet", n=[1, 2, 3], t=[near, None, far])):
        assert read()["t"].cast("int64").to_pylist() == [micros[0], None, micros[1]]
    for read in each_reading(
        colwire, int96_file(tmp_path / "b.parquet", t=[[{"n": 1, "at": near}, {"n": 2, "at": far}]])
    ):
        assert read()["t"].combine_chunks().flatten().field("at").cast("int64").to_pylist() == micros


def test_int96_keeps_nanoseconds_or_says_that_it_cannot(colwire, tmp_path):
    fine = pa.array([1_700_000_000_123_456_789], pa.timestamp("ns"))
    for read in each_reading(colwire, int96_file(tmp_path / "a.parquet", t=fine)):
        assert read()["t"].cast("int64").to_pylist() == [1_700_000_000_123_456_789]
    for read in each_reading(colwire, int96_file(tmp_path / "b.parquet", t=fine, u=[dt.datetime(9999, 12, 31)])):
        with pytest.raises((AssertionError, cw.Error), match="both nanoseconds and years"):
            read()


def test_convert_between_arrows_own_formats_checks_the_contents(tmp_path):
    keys = pa.DictionaryArray.from_arrays(pa.array([70_000_000], pa.int32()), ["a"], safe=False)
    with pa.ipc.new_file(tmp_path / "a.arrow", pa.schema({"d": keys.type})) as writer:
        writer.write_batch(pa.record_batch({"d": keys}))
    for target in ("b.parquet", "b.arrow"):
        with pytest.raises(cw.Error, check=lambda error: error.code == cw.ErrorCode.CORRUPT):
            cw.convert(tmp_path / "a.arrow", tmp_path / target)


def test_a_merge_does_not_take_in_its_own_last_output(colwire, tmp_path):
    cw.write(tmp_path / "a.parquet", pa.table({"n": [1]}))
    assert cw.convert(f"{tmp_path}/*.parquet", tmp_path / "all.parquet") == 1
    with pytest.raises(cw.Error, match="also one of the inputs"):
        cw.convert(tmp_path, tmp_path / "all.parquet")
    assert "also one of the inputs" in colwire.fails("convert", "*.parquet", "./all.parquet", cwd=tmp_path, status=2)
    assert cw.convert(tmp_path / "all.parquet", tmp_path / "all.parquet") == 1


def test_a_null_that_another_program_has_added_can_be_read(tmp_path):
    text = "550e8400-e29b-41d4-a716-446655440000"
    schema = pa.schema([pa.field("id", pa.string(), metadata={"clickhouse.type": "UUID"})])
    pq.write_table(pa.table({"id": [text, None]}, schema), path := tmp_path / "a.parquet")
    with pytest.raises(cw.Error, match="NULL"):
        cw.read(path).to_arrow()
    assert cw.read(path, structure="id Nullable(UUID)").to_arrow()["id"].to_pylist() == [text, None]
    assert cw.read(path, null_as_default=True).to_arrow()["id"][1].as_py() == "00000000-0000-0000-0000-000000000000"


@pytest.mark.parametrize(
    ("source", "target", "options", "kind"),
    [
        ("absent.parquet", "b.native", {}, FileNotFoundError),
        ("a.parquet", "absent/b.parquet", {}, FileNotFoundError),
        ("a.parquet", "a.parquet/b.parquet", {}, OSError),
        ("a.parquet", "b.native", {"columns": ["absent"]}, KeyError),
    ],
)
def test_convert_raises_the_builtin_exceptions_of_the_first_release(tmp_path, source, target, options, kind):
    pq.write_table(pa.table({"n": [1]}), tmp_path / "a.parquet")
    with pytest.raises(kind) as caught:
        cw.convert(tmp_path / source, tmp_path / target, **options)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, cw.Error) and (type(copy), str(copy)) == (caught.type, str(caught.value))
