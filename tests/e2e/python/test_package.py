"""Files, queries, errors and interruption, as a Python program meets them."""

import datetime as dt
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import uuid
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import colwire as cw
from harness import assert_same

SQL = """SELECT number AS n, toLowCardinality(toString(intDiv(n, 3))) AS s, [s] AS a, toInt128(n) AS wide,
         if(n % 2, n::Dynamic, 'x'::Dynamic) AS d FROM numbers(10) SETTINGS max_block_size = 4"""
ENDLESS = "SELECT count() FROM system.numbers WHERE NOT sleep(0.01) SETTINGS max_block_size = 1"


@pytest.fixture(scope="module")
def native(server):
    return server.query(SQL, "Native")


@pytest.fixture(params=["tcp_url", "http_url"])
def client(server, request):
    return cw.connect(getattr(server, request.param))


def run_python(code, cwd):
    environment = os.environ | {"PYTHONPATH": str(Path(cw.__file__).parents[1])}
    return subprocess.run([sys.executable, "-c", code], cwd=cwd, env=environment, capture_output=True, text=True)


def test_polars_needs_no_pyarrow(native, tmp_path):
    (tmp_path / "a.native").write_bytes(native)
    code = (
        "import sys; sys.modules['pyarrow'] = None; import colwire; print(colwire.read('a.native').to_polars().shape)"
    )
    assert run_python(code, tmp_path).stdout == "(10, 5)\n"


def test_every_kind_of_source(native, tmp_path):
    path = tmp_path / "a.native"
    path.write_bytes(native)
    with path.open("rb") as file:
        for source in [path, str(path), file, io.BytesIO(native), native, bytearray(native), memoryview(native)]:
            assert cw.read(source, columns=["n"]).to_arrow().to_pydict() == {"n": list(range(10))}
    with path.open() as file, pytest.raises(TypeError, match="binary mode"):
        cw.read(file)


def test_a_result_is_written_with_its_own_types(server, native, tmp_path):
    assert cw.write(tmp_path / "a.native", cw.read(native), compression="zstd") == 10
    cw.write(tmp_path / "a.tsv", cw.read(tmp_path / "a.native", compressed=True), format="TSVWithNamesAndTypes")
    assert_same((tmp_path / "a.tsv").read_bytes(), server.query(SQL))


def test_a_file_that_takes_a_little_at_a_time(server, native):
    class Slow(io.BytesIO):
        def write(self, data):
            return super().write(data[:7])

    cw.write(file := Slow(), cw.read(native))
    assert_same(server.read(file.getvalue()), server.query(SQL))


def test_rows_are_read_once(native):
    result = cw.read(io.BytesIO(native))
    assert duckdb.sql("SELECT sum(n) FROM result").fetchall() == [(45,)]
    with pytest.raises(cw.Error, match="has been read"):
        result.to_arrow()


def test_an_error_keeps_its_location_and_comes_after_the_good_blocks(native, tmp_path):
    path = tmp_path / "cut.native"
    path.write_bytes(native[:-1])
    rows = []
    with pytest.raises(cw.Error) as caught:
        rows.extend(len(batch) for batch in cw.read(path).batches())
    error = pickle.loads(pickle.dumps(caught.value))
    assert (rows, error.code, error.source, error.block, error.column) == (
        [4, 4],
        cw.ErrorCode.TRUNCATED,
        str(path),
        3,
        "d",
    )
    for load in (cw.Result.to_polars, cw.Result.to_pandas, lambda result: cw.write(io.BytesIO(), result)):
        with pytest.raises(cw.Error, match="block 3"):
            load(cw.read(path))
    for load in (pa.table, pl.DataFrame, lambda result: duckdb.from_arrow(result).fetchall()):
        with pytest.raises(Exception, match='block 3, column "d"'):
            load(cw.read(path))


def test_a_file_objects_exception_comes_through(native):
    class Failing(io.BytesIO):
        def read(self, size):
            return super().read(size) or 1 / 0

    with pytest.raises(ZeroDivisionError):
        cw.read(Failing(native)).to_arrow()


@pytest.mark.parametrize("extension", ["parquet", "arrow", "arrows"])
def test_convert_there_and_back(server, native, tmp_path, extension):
    first, middle, last = tmp_path / "a.native", tmp_path / f"b.{extension}", tmp_path / "c.native"
    first.write_bytes(native)
    seen = []
    assert cw.convert(first, middle, lossless=True, on_progress=lambda now: seen.append(now.read_rows)) == 10
    assert seen == [4, 8, 10]
    assert cw.convert(middle, last) == 10
    assert_same(server.read(last.read_bytes()), server.query(SQL))
    cw.convert(middle, last, columns=["wide"], structure="wide UInt8")
    assert server.read(last.read_bytes()) == server.query("SELECT toUInt8(number) AS wide FROM numbers(10)")

    before = middle.read_bytes()
    first.write_bytes(native[:-1])
    for target in (middle, last):
        with pytest.raises(cw.Error, match="block 3") as caught:
            cw.convert(first, target)
        assert caught.value.block == 3
    assert middle.read_bytes() == before and len(list(tmp_path.iterdir())) == 3


def test_convert_holds_a_few_blocks_at_a_time(tmp_path):
    batch = pa.record_batch({"s": [os.urandom(1024) for _ in range(256)]})
    pyarrow.parquet.write_table(pa.Table.from_batches([batch] * 128), tmp_path / "a.parquet", row_group_size=1024)
    held, start = [], pa.total_allocated_bytes()
    cw.convert(
        tmp_path / "a.parquet", tmp_path / "b.native", on_progress=lambda _: held.append(pa.total_allocated_bytes())
    )
    assert max(held) - start < 128 * batch.nbytes / 2


def test_query_insert_and_totals(client, server):
    table = f"python_{uuid.uuid4().hex}"
    client.execute(f"CREATE TABLE {table} (id UInt8, at DateTime, doc JSON, more UInt8 DEFAULT 7) ENGINE = Memory")
    try:
        frame = pl.DataFrame({"doc": ['{"a":1}'], "id": [1], "at": [dt.datetime(2024, 1, 2)]})
        assert client.insert(table, frame) == 1
        assert client.insert(table, client.query(f"SELECT * FROM {table} LIMIT 1")) == 1
        with pytest.raises(cw.Error, match='column "id": 300 does not fit'):
            client.insert(table, frame.with_columns(id=300))
        assert server.query(f"SELECT * FROM {table}", "TSV") == b'1\t2024-01-02 00:00:00\t{"a":1}\t7\n' * 2
    finally:
        client.execute(f"DROP TABLE {table}")
    result = client.query("SELECT number % 2 AS k, count() AS n FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k")
    assert result.to_pandas()["n"].tolist() == [3, 2]
    assert result.totals().to_arrow()["n"].to_pylist() == [5]


def test_parameters_stay_values(client):
    awkward = "it's \\N\t\n\0'); --"
    instant = dt.datetime(2024, 1, 2, 3, 4, 5, 6, dt.timezone(dt.timedelta(hours=2)))
    values = {
        "String": awkward,
        "FixedString(2)": b"\xff\\",
        "Nullable(String)": None,
        "Array(Nullable(String))": [awkward, None],
        "Bool": True,
        "Decimal(9, 8)": Decimal("1E-8"),
        "Date": dt.date(2024, 1, 2),
        "DateTime64(6, 'Asia/Tokyo')": instant,
        "DateTime('Asia/Tokyo')": dt.datetime.fromtimestamp(2024, dt.UTC),
        "DateTime64(3)": dt.datetime.fromtimestamp(-1.5, dt.UTC),
        "Array(DateTime64(6, 'Asia/Tokyo'))": [instant],
    }
    sql = "SELECT " + ", ".join(f"{{p{index}:{type}}} AS c{index}" for index, type in enumerate(values))
    result = client.query(sql, {f"p{index}": value for index, value in enumerate(values.values())})
    assert list(result.to_arrow().to_pylist()[0].values()) == list(values.values())


def test_a_server_error_keeps_its_code(client):
    with pytest.raises(cw.Error) as caught:
        client.query("SELECT throwIf(number = 5) FROM numbers(9)", settings={"max_block_size": 1}).to_polars()
    assert (caught.value.code, caught.value.server_code) == (cw.ErrorCode.SERVER, 395)


def test_progress_and_an_exception_from_its_callback(client):
    seen = []
    client.query("SELECT sum(number) FROM numbers(1000)", on_progress=seen.append).to_arrow()
    assert seen[-1].read_rows == 1000
    with pytest.raises(ZeroDivisionError):
        client.query("SELECT sum(number) FROM numbers(1000)", on_progress=lambda _: 1 / 0).to_arrow()


def test_closing_a_result_from_its_own_callback_is_an_error_and_no_deadlock(native):
    class Closing(io.BytesIO):
        def read(self, size):
            return super().read(size) or result.close()

    result = cw.read(Closing(native))
    with pytest.raises(cw.Error, match="own callback"):
        result.to_arrow()


@pytest.mark.parametrize("load", [cw.Result.to_arrow, cw.Result.to_polars, pl.DataFrame])
def test_ctrl_c_from_another_thread_ends_a_query(client, load):
    """The thread can only run if the query has let go of the GIL."""
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        try:
            load(client.query(ENDLESS))
        except pl.exceptions.PolarsError:
            time.sleep(5)  # A program that catches the library's own error is still interrupted.
    assert client.query("SELECT 1 AS n").to_arrow()["n"].to_pylist() == [1]


def test_threads_change_nothing_in_a_file(tmp_path):
    table = pa.table({"n": pa.array(range(500_000), pa.int64())})
    for threads in (1, 3):
        cw.write(tmp_path / f"{threads}.native", table, compression="zstd", threads=threads)
    assert (tmp_path / "1.native").read_bytes() == (tmp_path / "3.native").read_bytes()
    assert cw.read(tmp_path / "3.native", compressed=True, threads=3).to_arrow()["n"].equals(table["n"])
