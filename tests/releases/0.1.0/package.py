"""A user's program, written against the package of colwire 0.1.0. package.txt is what it printed with that release.

Usage, in an empty folder: package.py TCP_URL HTTP_URL
"""

import contextlib
import dataclasses
import datetime
import decimal
import io
import ipaddress
import pathlib
import pickle
import sys
import uuid

import duckdb
import pandas
import polars
import pyarrow
from pyspark.sql import SparkSession

import colwire
from colwire.spark import ColwireDataSource
from pyspark_colwire import DefaultSource

PEOPLE = pyarrow.table({"id": [1, 2], "name": ["Ada", None]})
STRUCTURE = "id UInt32, name LowCardinality(String)"


def show(label, result):
    table = result.to_arrow()
    print(f"{label}:", result.structure, [str(type) for type in table.schema.types], table.to_pylist())


@contextlib.contextmanager
def refused(label):
    """The words of an error may change, so only its class and codes are printed."""
    try:
        yield
        print(f"{label}: no error")
    except colwire.Error as error:
        print(f"{label}:", error.code, error.server_code)
    except (TypeError, ValueError, ZeroDivisionError) as error:
        print(f"{label}:", type(error).__name__)


def native():
    target = io.BytesIO()
    colwire.write(target, PEOPLE, structure=STRUCTURE, null_as_default=True)
    return target.getvalue()


def values_of_the_package():
    print("version:", type(colwire.__version__).__name__)
    print("codes:", [colwire.ErrorCode(number).name for number in range(10)])
    by_name = colwire.Progress(
        read_rows=1, read_bytes=2, written_rows=3, written_bytes=4, total_rows_to_read=5, elapsed_seconds=0.5
    )
    print("progress:", by_name == colwire.Progress(1, 2, 3, 4, 5, 0.5), dataclasses.replace(by_name).elapsed_seconds)


def errors():
    names = ["message", "code", "reason", "server_code", "source", "block", "line", "column", "offset", "frame_offset"]
    made = colwire.Error("text", colwire.ErrorCode.IO, "why", 1, "file", 2, 3, "column", 4, 5)
    fields = {name: getattr(made, name) for name in names}
    print("error:", fields, colwire.Error(**fields), pickle.loads(pickle.dumps(made)).offset)
    try:
        colwire.read(native()[:-1]).to_arrow()
    except colwire.Error as error:
        print("cut:", error.code, error.block, error.line, error.column, error.offset, error.reason in str(error))
    with refused("missing file"):
        colwire.read("missing.native").to_arrow()
    with refused("unknown format"):
        colwire.read(b"", format="Wrong")
    with refused("null"):
        colwire.write(io.BytesIO(), PEOPLE, structure=STRUCTURE)
    with refused("text file"):
        colwire.read(io.StringIO())


def sources():
    print("native:", native().hex())
    print("written:", colwire.write("people.native", colwire.read(native())))
    for source in ("people.native", pathlib.Path("people.native"), bytearray(native()), memoryview(native())):
        show("source", colwire.read(source))
    with open("people.native", "rb") as file:
        show("file", colwire.read(source=file, columns="name"))


class OwnFile:
    """It has nothing but `read` and `write`, which each take three bytes at a time."""

    data = b""

    def write(self, data):
        self.data += data[:3]
        return len(data[:3])

    def read(self, size):
        piece, self.data = self.data[:3], self.data[3:]
        return piece


def own_files():
    file = OwnFile()
    colwire.write(file, PEOPLE)
    show("own file", colwire.read(file))


def options_of_native():
    layout = {"revision": 54493, "binary_types": True, "threads": 2}
    for compression in ("lz4", "zstd"):
        colwire.write(target="framed", data=PEOPLE, format="Native", compression=compression, **layout)
        show(compression, colwire.read("framed", compressed=True, columns=["name", "id"], **layout))


def options_of_text():
    text = b"2024-03-15 09:00:00;x\n"
    options = {"format": "CSV", "structure": "at DateTime, s String", "timezone": "Asia/Tokyo", "csv_delimiter": ";"}
    at = colwire.read(text, **options).to_arrow()["at"]
    print("csv:", at.type, at[0].value)
    for name in ("people.csv", "people.tsv", "people.jsonl"):
        colwire.write(name, PEOPLE)
        print(f"{name}:", pathlib.Path(name).read_bytes())
        show(name, colwire.read(name))


def mappings_to_arrow():
    show("lossless", colwire.read(native(), lossless=True))
    show("binary strings", colwire.read(native(), binary_strings=True))
    show("no dictionaries", colwire.read(native(), dictionaries=False))


def results():
    with colwire.read(native()) as result:
        print("result:", isinstance(result, colwire.Result), result.columns, pyarrow.schema(result).names)
        print("batches:", [batch.num_rows for batch in result.batches()], result.totals())
    print("polars:", colwire.read(native()).to_polars().rows(), polars.DataFrame(colwire.read(native())).shape)
    frame = colwire.read(native()).to_pandas()
    print("pandas:", frame.to_dict("list"), [str(type) for type in frame.dtypes])
    print("pyarrow:", pyarrow.table(colwire.read(native())).num_rows)
    print("duckdb:", duckdb.from_arrow(colwire.read(native())).sum("id").fetchall())
    colwire.read(native()).close()


def data_to_write():
    indexed = pandas.DataFrame({"n": [1.5]}, index=pandas.Index(["a"], name="key"))
    for data in (PEOPLE.to_batches()[0], PEOPLE.to_reader(), polars.from_arrow(PEOPLE), PEOPLE.to_pandas(), indexed):
        colwire.write("data.native", data)
        show("data", colwire.read("data.native"))


def conversions():
    for name in ("people.parquet", "people.arrow", "people.feather", "people.ipc", "people.arrows"):
        print(f"{name}:", colwire.convert("people.native", name, lossless=True), colwire.convert(name, "back.native"))
        show("back", colwire.read("back.native"))
    seen = []
    colwire.convert(source="people.native", target="plain.parquet", binary_strings=False, on_progress=seen.append)
    print("progress:", seen[-1].read_rows)
    colwire.convert("plain.parquet", "id.native", columns=["id"], structure="id Int8", null_as_default=True)
    show("typed", colwire.read("id.native"))
    colwire.convert("framed", "out.tsv", compressed=True, revision=54493, binary_types=True, threads=2)
    colwire.convert("people.csv", "out.csv", format="CSV", structure=STRUCTURE, timezone="UTC", csv_delimiter=",")
    print("converted:", pathlib.Path("out.tsv").read_bytes(), pathlib.Path("out.csv").read_bytes())


def queries(client):
    seen = []
    options = {"settings": {"max_threads": 1, "extremes": False}, "on_progress": seen.append}
    mapping = {"lossless": False, "binary_strings": True, "dictionaries": False}
    sql = "SELECT toLowCardinality(queryID()) AS id FROM numbers({n:UInt8})"
    show("query", client.query(sql=sql, params={"n": 2}, query_id="a_query", **options, **mapping))
    print("progress:", seen[-1].read_rows)
    print("execute:", client.execute(sql, {"n": 3}, query_id="a_statement", **options), seen[-1].read_rows)
    result = client.query("SELECT number % 2 AS k, count() AS n FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k")
    show("groups", result)
    show("totals", result.totals())
    client.query("SELECT * FROM system.numbers").close()
    with refused("unknown table"):
        client.execute("SELECT * FROM missing")
    with refused("callback"):
        client.execute("SELECT count() FROM numbers(10)", on_progress=lambda progress: 1 / 0)


def parameters(client):
    for type, value in [
        ("Nullable(UInt8)", None),
        ("Bool", True),
        ("Decimal(9, 2)", decimal.Decimal("1.50")),
        ("Float64", 0.25),
        ("UInt8", "7"),
        ("String", 7),
        ("String", "a\t'b'\\"),
        ("String", b"bytes"),
        ("Array(Nullable(String))", ["a'", None]),
        ("Array(UInt8)", range(2)),
        ("Array(UInt8)", {1}),
        ("Array(UInt8)", "[1,2]"),
        ("Tuple(UInt8, String)", (1, "a")),
        ("Map(String, UInt8)", {"k": 1}),
        ("Date", datetime.date(2024, 3, 15)),
        ("DateTime('UTC')", datetime.datetime(2024, 3, 15, 9)),
        ("DateTime64(3, 'UTC')", datetime.datetime(2024, 3, 15, 9, 0, 0, 500_000, datetime.UTC)),
        ("Time", datetime.time(9, 30)),
        ("UUID", uuid.UUID(int=1)),
        ("IPv4", ipaddress.ip_address("192.0.2.1")),
        ("IPv6", ipaddress.ip_address("2001:db8::1")),
    ]:
        print(f"{type}:", client.query(f"SELECT toString({{p:{type}}})", {"p": value}).to_polars().item())
    with refused("unknown parameter"):
        client.query("SELECT {p:String}", {"p": object()})


def inserts(client):
    client.execute("CREATE OR REPLACE TABLE release_py (id UInt32, name String, n UInt8 DEFAULT 7) ENGINE = Memory")
    options = {"settings": {"max_threads": 1}, "query_id": "an_insert", "on_progress": lambda progress: None}
    print("inserted:", client.insert(table="release_py", data=PEOPLE, null_as_default=True, **options))
    print("inserted:", client.insert("release_py", client.query("SELECT 3 AS id, 'Cy' AS name")))
    with refused("null"):
        client.insert("release_py", pyarrow.table({"id": [4], "name": pyarrow.nulls(1, pyarrow.string())}))
    with refused("too large"):
        client.insert("release_py", pandas.DataFrame({"n": [300]}))
    show("table", client.query("SELECT * FROM release_py ORDER BY id"))
    client.execute("DROP TABLE release_py")


def spark_data_source():
    options = {"spark.master": "local[1]", "spark.ui.enabled": "false", "spark.log.level": "OFF"}
    options["spark.driver.extraJavaOptions"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    with SparkSession.builder.config(map=options).getOrCreate() as spark:
        print("spark:", ColwireDataSource.name(), DefaultSource is ColwireDataSource)
        layout = {"compressed": True, "revision": 54493, "binary_types": True}
        reader = spark.read.format("colwire").options(columns="id,name", binary_strings=False, **layout)
        frame = reader.options(split_bytes=1 << 20, truncate_times=True).load("framed")
        writer = frame.write.format("colwire").options(structure=STRUCTURE, compression="zstd", null_as_default=True)
        writer.mode("overwrite").save("from_spark")
    for path in pathlib.Path("from_spark").glob("part-*"):
        show("from spark", colwire.read(path, compressed=True))


def main(tcp_url, http_url):
    values_of_the_package()
    errors()
    sources()
    own_files()
    options_of_native()
    options_of_text()
    mappings_to_arrow()
    results()
    data_to_write()
    conversions()
    for client in (colwire.connect(url=tcp_url, password=""), colwire.Client(http_url, password=None)):
        queries(client)
        parameters(client)
        inserts(client)
    spark_data_source()


if __name__ == "__main__":
    main(*sys.argv[1:])
