"""The data source on real Spark, in one session with two cores."""

import datetime as dt
import gzip
import os
import sys
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

import colwire as cw
from colwire.spark import ColwireDataSource
from colwire.spark._paths import find_files, locate

SQL = """SELECT number AS n, toLowCardinality(toString(n % 3)) AS s, map('k', toUInt8(n)) AS m, toInt128(n) AS wide,
         toDateTime64(n, 3, 'Asia/Tokyo') AS at, concat('{{"a":', toString(n), '}}')::JSON AS doc,
         toUInt8(n)::Variant(String, UInt8) AS v, toUInt32(n)::Time AS time, toFixedString('f', 1) AS f
         FROM numbers({}, {}) SETTINGS max_block_size = 10"""


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(cw.__file__).parents[1]))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        options = {
            "spark.master": "local[2, 2]",  # Two cores, and two attempts for each task.
            "spark.ui.enabled": "false",
            "spark.log.level": "OFF",
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
            "spark.sql.execution.arrow.maxRecordsPerBatch": "10",
        }
        with SparkSession.builder.config(map=options).getOrCreate() as session:
            yield session


def test_reads_a_folder_in_splits(spark, server, tmp_path):
    (tmp_path / "a.native").write_bytes(big := server.query(SQL.format(0, 40), "Native"))
    (tmp_path / "b.native.gz").write_bytes(gzip.compress(server.query(SQL.format(40, 5), "Native")))
    (tmp_path / "_SUCCESS").write_text("not Native")
    frame = spark.read.format("colwire").option("split_bytes", len(big) // 3).load(tmp_path.as_uri())
    rows = frame.selectExpr("*", "spark_partition_id() AS part").collect()
    assert [(row.n, row.part) for row in rows] == [(n, n // 20) for n in range(45)]
    row = rows[7].asDict(recursive=True)
    assert row.pop("at").timestamp() == 7
    assert row == {
        "n": Decimal(7),
        "s": "1",
        "m": [{"key": "k", "value": 7}],
        "wide": "7",
        "doc": '{"a":7}',
        "v": {"String": None, "UInt8": 7},
        "time": dt.timedelta(seconds=7),
        "f": b"f",
        "part": 0,
    }


def read_without_spark(**options):
    source = ColwireDataSource(options)
    reader = source.reader(source.schema())
    return [row for split in reader.partitions() for batch in reader.read(split) for row in batch.to_pylist()]


def test_columns_that_are_left_out_are_not_converted(server, tmp_path):
    path = tmp_path / "a.native"
    path.write_bytes(
        server.query("SELECT 1 AS n, '\\xff' AS bad, fromUnixTimestamp64Nano(1000000001) AS fine", "Native")
    )
    assert read_without_spark(path=str(path), columns="n") == [{"n": 1}]
    assert read_without_spark(path=str(path), columns="bad", binary_strings="true") == [{"bad": b"\xff"}]
    assert read_without_spark(path=str(path), columns="fine", truncate_times="true")[0]["fine"].timestamp() == 1
    for options, message in [({"columns": "fine"}, "truncate_times"), ({"colums": "n"}, "no option 'colums'")]:
        with pytest.raises(ValueError, match=message):
            read_without_spark(path=str(path), **options)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("toFloat32(1)", "0.1"),
        ("1", "NULL::Nullable(UInt8)"),
        ("'s'::Variant(String)", "[1]::Array(UInt8)::Variant(String, Array(UInt8))"),
    ],
)
def test_a_file_with_other_types_than_the_first_is_refused(server, tmp_path, first, second):
    for name, value in [("a.native", first), ("b.native", second)]:
        (tmp_path / name).write_bytes(server.query(f"SELECT {value} AS c", "Native"))
    with pytest.raises(ValueError, match=r"b\.native: column 'c' is"):
        read_without_spark(path=str(tmp_path))


def test_spark_keeps_to_the_first_files_types_unless_it_has_a_schema(spark, server, tmp_path):
    (tmp_path / "a.native").write_bytes(server.query("SELECT toFloat32(1) AS c", "Native"))
    (tmp_path / "b.native").write_bytes(server.query("SELECT 0.1 AS c", "Native"))
    with pytest.raises(Exception, match="unlike in the first file"):
        spark.read.format("colwire").load(str(tmp_path)).collect()
    assert spark.read.format("colwire").schema("c double").load(str(tmp_path)).collect() == [(1,), (0.1,)]


def test_globs(tmp_path):
    for name in ["d1/a.native", "d1/b.txt", "d1/deep/c.native", "d2/a.native", "d2/_drafts/a.native", "e[1]/a.native"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for pattern, names in {
        "d*/*.native": "d1/a.native d2/a.native",
        "d[2]": "d2/a.native",
        "d1/": "d1/a.native d1/b.txt d1/deep/c.native",
        "e[1]": "e[1]/a.native",
        "nothing": "",
    }.items():
        found = find_files(*locate(f"{tmp_path}/{pattern}"))
        assert [os.path.relpath(file.path, tmp_path) for file in found] == names.split()


def failing(spark, attempts):
    """100 rows in two tasks. The second fails after some of its rows, in its first `attempts`."""

    def rows(batches):
        from pyspark import TaskContext

        for index, batch in enumerate(batches):
            if index == 3 and TaskContext.get().partitionId() == 1 and TaskContext.get().attemptNumber() < attempts:
                raise RuntimeError("this task fails")
            yield batch

    return spark.range(0, 100, 1, 2).mapInArrow(rows, "id long").write.format("colwire").mode("overwrite")


def test_a_retried_task_counts_once_and_a_failed_job_not_at_all(spark, server, tmp_path):
    (tmp_path / "old.native").write_bytes(b"to be replaced")
    failing(spark, attempts=1).option("structure", "id UInt8").save(str(tmp_path))
    files = sorted(tmp_path.iterdir())
    assert [file.name[:10] for file in files] == ["part-00000", "part-00001"]
    want = server.query("SELECT toUInt8(number) AS id FROM numbers(100)")
    assert server.read(b"".join(file.read_bytes() for file in files)) == want

    with pytest.raises(Exception, match="this task fails"):
        failing(spark, attempts=2).save(str(tmp_path))
    assert sorted(tmp_path.iterdir()) == files


def test_partitioned_folders_are_written_as_spark_writes_its_own_and_read_back(spark, server, tmp_path):
    rows = [(n, dt.date(2026, 1, 1 + n % 2), ["a/b", "x=1", None][n % 3]) for n in range(12)]
    frame = spark.sql(
        "SELECT id AS n, date_add(DATE '2026-01-01', int(id % 2)) AS day, array('a/b', 'x=1', NULL)[id % 3] AS _s "
        "FROM range(0, 12, 1, 2)"
    )
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    frame.write.format("colwire").option("partition_by", "day,_s").mode("append").save(str(ours))
    frame.write.partitionBy("day", "_s").json(str(theirs))
    folders = [{path.parent.relative_to(root) for path in root.glob("*/*/part-*")} for root in (ours, theirs)]
    assert folders[0] == folders[1]
    files = sorted(ours.glob("day=2026-01-01/_s=a%2Fb/*"))
    assert server.read(b"".join(file.read_bytes() for file in files)) == b"n\nInt64\n0\n6\n"
    assert sorted(spark.read.format("colwire").load(str(ours)).collect()) == rows

    # Spark does not pass this on to a source in Python, and must not write as if it had.
    with pytest.raises(Exception, match="provided partitioning"):
        frame.write.format("colwire").partitionBy("day").mode("append").save(str(tmp_path / "other"))


def write_without_spark(table, overwrite=False, **options):
    writer = ColwireDataSource(options).writer(from_arrow_schema(table.schema), overwrite)
    writer.commit([writer.write(iter(table.to_batches(max_chunksize=2)))])


def test_any_text_names_a_folder_and_comes_back(tmp_path, monkeypatch):
    monkeypatch.setattr("colwire.spark._writer.GATHERED_BYTES", 50)
    texts = ["", None, "..", "../up", "%41", "__HIVE_DEFAULT_PARTITION__", "São Paulo", "007", "*", "a\nb", "", None]
    table = pa.table({"n": range(len(texts)), ".k": texts})
    write_without_spark(table, path=str(tmp_path), partition_by=".k")
    assert sorted(read_without_spark(path=str(tmp_path)), key=lambda row: row["n"]) == table.to_pylist()

    write_without_spark(table.slice(0, 0), overwrite=True, path=str(tmp_path), partition_by=".k")
    assert ColwireDataSource({"path": str(tmp_path)}).schema().names == ["n", ".k"]
    assert read_without_spark(path=str(tmp_path)) == []


@pytest.mark.parametrize(
    ("keys", "message"), [("m", "found 'm'"), ("n,n", "once"), ("a", "cannot name a folder"), ("n", None)]
)
def test_partition_by_needs_columns_that_can_name_folders(tmp_path, keys, message):
    table = pa.table({"n": [1], "a": [[1]]} if message else {"n": [1]})
    with pytest.raises(ValueError, match=message or "leaves no column"):
        write_without_spark(table, path=str(tmp_path), partition_by=keys)
    assert list(tmp_path.iterdir()) == []


def test_the_keys_of_folders_are_columns(server, tmp_path):
    root = tmp_path / "not=this"
    for folder, n in [("year=2025/zip=007", 1), ("year=2026/more/zip=12", 2)]:
        (root / folder).mkdir(parents=True)
        (root / folder / "a.native").write_bytes(server.query(f"SELECT '\\xff' AS bad, {n} AS n", "Native"))

    def read(path, **options):
        return [tuple(row.values()) for row in read_without_spark(path=f"{root}/{path}", **options)]

    assert read("", binary_strings="true") == [(b"\xff", 1, 2025, "007"), (b"\xff", 2, 2026, "12")]
    assert read("", columns="zip,n", split_bytes="1") == [("007", 1), ("12", 2)]
    assert read("", columns="year") == [(2025,), (2026,)]
    assert read("year=*6", columns="year,n") == [(2026, 2)]
    assert read("year=2026", columns="year,n", base_path=str(root)) == [(2026, 2)]
    with pytest.raises(ValueError, match="not in the base_path"):
        read("year=2026", base_path=f"{root}/year=2025")
    reader = ColwireDataSource({"path": str(root)}).reader(from_arrow_schema(pa.schema([("zip", pa.bool_())])))
    with pytest.raises(ValueError, match=r"zip=007/a\.native: column 'zip'"):
        list(reader.read(reader.partitions()[0]))

    (root / "stray.native").write_bytes(server.query("SELECT '' AS bad, 3 AS n", "Native"))
    with pytest.raises(ValueError, match=r"give the columns \['year', 'zip'\], but those of .*stray"):
        read("")


def test_a_key_that_the_files_have_too_keeps_its_type(server, tmp_path):
    (tmp_path / "k=1").mkdir()
    (tmp_path / "k=1" / "a.native").write_bytes(server.query("SELECT '1' AS k, 2 AS n", "Native"))
    assert read_without_spark(path=str(tmp_path)) == [{"k": "1", "n": 2}]
