"""Parquet and Arrow files in the command, against ClickHouse, DuckDB, polars and pyarrow."""

import datetime as dt
import random
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.ipc
import pyarrow.parquet as pq
import pytest

from corpus import CASES
from harness import TSV, assert_same, on, sql_string, table

FORMATS = ["Parquet", "Arrow", "ArrowStream"]
each_format = pytest.mark.parametrize("format", FORMATS)

EVERY_TYPE = {
    **{f"{sign}Int{bits}": "number + 7" for sign in ("", "U") for bits in (8, 16, 32, 64, 128, 256)},
    **dict.fromkeys(["Float32", "Float64", "BFloat16", "Decimal(5, 2)", "Decimal(18, 3)"], "number / 4"),
    **dict.fromkeys(["Decimal(38, 10)", "Decimal(76, 20)"], "number / 8"),
    **dict.fromkeys(["Date", "Date32"], "toDate('2024-02-28') + number"),
    **dict.fromkeys(["DateTime", "DateTime64(3, 'Asia/Tokyo')", "DateTime64(9)"], "toDateTime(1700000000 + number)"),
    **dict.fromkeys(["Time", "Time64(3)"], "'12:30:45'"),
    **dict.fromkeys(["String", "LowCardinality(String)", "FixedString(3)"], "concat('é', toString(number))"),
    **dict.fromkeys(["Nullable(Int32)", "LowCardinality(Nullable(String))"], "nullIf(number, 1)"),
    "IntervalDay": "toIntervalDay(number)",
    "IntervalMonth": "toIntervalMonth(number)",
    "Bool": "number = 1",
    "UUID": "'61f0c404-5cb3-11e7-907b-a6006ad3dba0'",
    "IPv4": "'192.0.2.1'",
    "IPv6": "'2001:db8::1'",
    "Enum8('a' = 0, 'b' = 1, 'c' = 2)": "number",
    "Array(Nullable(String))": "arrayMap(i -> nullIf(toString(i), '1'), range(number))",
    "Map(String, Array(UInt8))": "map('k', range(number), 'l', [])",
    "Tuple(a UInt8, b Tuple(String, Date))": "(number, ('x', toDate('2024-01-01')))",
    "Point": "(number, 1.5)",
    "Variant(String, UInt64)": "if(number = 1, 'one'::Variant(String, UInt64), number::Variant(String, UInt64))",
    "Dynamic": "multiIf(number = 0, toInt8(1)::Dynamic, number = 1, (1, toDate(0))::Dynamic, NULL::Dynamic)",
    "JSON(n UInt8)": """concat('{"n":', toString(number), ',"a":{"at":"2024-01-02 03:04:05","b":[1.5]},"s":"x"}')""",
    "SimpleAggregateFunction(sum, UInt64)": "number",
    "AggregateFunction(sum, UInt64)": "initializeAggregation('sumState', number)",
    "QBit(Float32, 2)": "[toFloat32(number), 0.5]",
}
EVERY_TYPE_SQL = "SELECT {} FROM numbers(3)".format(
    ", ".join(f"CAST({value}, $${type}$$) AS c{index}" for index, (type, value) in enumerate(EVERY_TYPE.items()))
)


def every_value_and_type(server, native):
    """Of the table of every type, as the server reads it."""
    dynamic, json = (list(EVERY_TYPE).index(type) for type in ("Dynamic", "JSON(n UInt8)"))
    inner_types = f"dynamicType(c{dynamic}), JSONAllPathsWithTypes(c{json})"
    return server.query(f"SELECT *, {inner_types} FROM format(Native, {sql_string(native)})")


def parquet_of(data, **options):
    pq.write_table(pa.table(data), file := pa.BufferOutputStream(), **options)
    return file.getvalue().to_pybytes()


def ipc_of(data, new=pa.ipc.new_stream, rows=None):
    data = pa.table(data)
    with new(file := pa.BufferOutputStream(), data.schema) as writer:
        writer.write_table(data, rows)
    return file.getvalue().to_pybytes()


def file_of(format, data, rows=None):
    if format == "Parquet":
        return parquet_of(data, row_group_size=rows)
    return ipc_of(data, pa.ipc.new_file if format == "Arrow" else pa.ipc.new_stream, rows)


@each_format
def test_a_table_of_every_type_comes_back_as_it_was(colwire, newest_server, format):
    native = newest_server.query(EVERY_TYPE_SQL, "Native")
    file = colwire("convert", "-", "-", "--format", format, stdin=native, env={"TZ": "Asia/Kathmandu"})
    back = colwire.convert(file, "--input-format", format)
    assert_same(every_value_and_type(newest_server, back), every_value_and_type(newest_server, native))
    assert newest_server.read(file, format, format="TSV").count(b"\n") == 3


def test_duckdb_and_polars_read_a_table_of_every_type(colwire, newest_server, tmp_path):
    colwire("query", newest_server.tcp_url, EVERY_TYPE_SQL, *newest_server.options(), "-o", tmp_path / "t.parquet")
    relation = duckdb.read_parquet(str(tmp_path / "t.parquet"))
    types = dict(zip(EVERY_TYPE, map(str, relation.types), strict=True))
    values = dict(zip(EVERY_TYPE, relation.to_arrow_table().to_pylist()[2].values(), strict=True))
    assert {
        name: (types[name], values[name])
        for name in ("UInt64", "Decimal(5, 2)", "Date", "LowCardinality(String)", "Map(String, Array(UInt8))")
    } == {
        "UInt64": ("UBIGINT", 9),
        "Decimal(5, 2)": ("DECIMAL(5,2)", Decimal("0.50")),
        "Date": ("DATE", dt.date(2024, 3, 1)),
        "LowCardinality(String)": ("VARCHAR", "é2"),
        "Map(String, Array(UInt8))": ("MAP(VARCHAR, UTINYINT[])", [("k", [0, 1]), ("l", [])]),
    }
    assert values["DateTime"] == dt.datetime.fromtimestamp(1700000002, dt.UTC)
    assert values["JSON(n UInt8)"] == '{"a":{"at":"2024-01-02T03:04:05Z","b":[1.5]},"n":2,"s":"x"}'
    assert pl.read_parquet(tmp_path / "t.parquet").shape == (3, len(EVERY_TYPE))


@pytest.mark.parametrize("case", [case for case in CASES if "read" not in case.skip], ids=lambda case: case.name)
def test_lossless_keeps_every_case(colwire, newest_server, case):
    native = case.ask(newest_server, "Native")
    back = colwire.convert(colwire.convert(native, "--lossless", format="Parquet"), "--input-format", "Parquet")
    assert_same(newest_server.read(back), newest_server.read(native))


USUAL = """id UInt64, at DateTime64(3, 'UTC'), day Date, price Decimal(9, 2), name String, level LowCardinality(String),
    note Nullable(String), tags Array(String), attrs Map(String, UInt8), pair Tuple(a Int8, b String), u UUID,
    ip IPv4"""
USUAL_ROWS = """SELECT number, number * 1001, number, number / 4, toString(number), ['a', 'b', 'c'][number % 7 % 3 + 1],
    nullIf(toString(number), '2'), arrayMap(i -> toString(i), range(number % 3)), map('k', number % 256), (1, 'x'),
    reinterpretAsUUID(number), toIPv4(number) FROM numbers(50) SETTINGS max_block_size = 2"""


@each_format
@on("25.8", "26.9")
def test_clickhouse_loads_our_files(colwire, any_server, format):
    with table(any_server, f"({USUAL}) ENGINE = Log") as first, table(any_server, f"AS {first}") as second:
        any_server.query(f"INSERT INTO {first} {USUAL_ROWS}")
        file = colwire("query", any_server.tcp_url, f"SELECT * FROM {first} SETTINGS max_block_size = 2", "-f", format)
        any_server.post(file, query=f"INSERT INTO {second} FORMAT {format}")
        assert_same(*(any_server.query(f"SELECT * FROM {name} ORDER BY id") for name in (second, first)))


@each_format
@on("25.8", "26.9")
def test_we_load_the_files_of_clickhouse(colwire, any_server, format):
    # Releases differ in how they lay out a UUID, and some mark it as nothing but bytes.
    with table(any_server, f"({USUAL}) ENGINE = Log") as first, table(any_server, f"AS {first}") as second:
        any_server.query(f"INSERT INTO {first} {USUAL_ROWS}")
        sql = "SELECT * EXCEPT u FROM "
        file = any_server.query(sql + first, format)
        colwire("insert", any_server.tcp_url, second, "--input-format", format, stdin=file)
        assert_same(*(any_server.query(f"{sql}{name} ORDER BY id") for name in (second, first)))


def test_a_null_gets_the_default_of_the_table(colwire, newest_server):
    file = parquet_of({"N": [1, None], "tags": [None, ["x"]], "other": [[1], None]})
    columns = "n UInt8 DEFAULT 7, tags Array(String) DEFAULT ['none'], other Array(UInt8), twice UInt8 DEFAULT n * 2"
    with table(newest_server, f"({columns}) ENGINE = Memory") as name:
        command = ("insert", newest_server.tcp_url, name, "--input-format", "Parquet")
        assert 'row 2, column "other"' in (message := colwire.fails(*command, stdin=file))
        assert "pass --null-as-default" in message
        colwire(*command, "--null-as-default", stdin=file)
        assert newest_server.query(f"SELECT * FROM {name}", "TSV") == b"1\t['none']\t[1]\t2\n7\t['x']\t[]\t14\n"


@each_format
def test_columns_are_chosen_renamed_and_converted(colwire, format):
    never = pa.array([pa.MonthDayNano([1, 2, 3])] * 2) if format != "Parquet" else pa.array([{"x": 1, "y": [2]}] * 2)
    file = file_of(format, {"never": never, "a.b": [1, 2], "s": ["2024-01-02", None]})
    read = ("--input-format", format)
    assert colwire.cat(file, *read, "--columns", "t,a.b", "--rename", "s=t") == (
        b"t\ta.b\nNullable(String)\tNullable(Int64)\n2024-01-02\t1\n\\N\t2\n"
    )
    typed = colwire.cat(file, *read, "--structure", "s Nullable(Date), `a.b` UInt8", "--skip-unknown-columns")
    assert typed == b"s\ta.b\nNullable(Date)\tUInt8\n2024-01-02\t1\n\\N\t2\n"
    assert 'no column "z"' in colwire.fails("cat", *read, "--columns", "z", stdin=file)
    lacking = ("--structure", "s Nullable(String), z UInt8", "--skip-unknown-columns")
    assert 'no column "z"' in colwire.fails("cat", *read, *lacking, stdin=file)


@each_format
def test_a_file_without_rows_keeps_its_columns(colwire, format):
    empty = colwire.convert(b"n\nUInt8\n", "--input-format", TSV, format=format)
    assert colwire.cat(empty, "--input-format", format) == b"n\nUInt8\n"


def test_the_extension_tells_the_format_and_the_bytes_the_container(colwire, tmp_path):
    for name, format in {
        "a.PARQUET": "Parquet",
        "a.feather": "Arrow",
        "b.arrow": "ArrowStream",
        "c.arrows": "Arrow",
    }.items():
        (tmp_path / name).write_bytes(file_of(format, {"n": [1, 2]}))
        assert colwire("cat", tmp_path / name) == b"1\n2\n"
    colwire("convert", tmp_path / "a.PARQUET", tmp_path / "b.parquet.gz")
    assert colwire("check", tmp_path / "b.parquet.gz") == b"ok: 2 rows in 2 blocks\n"
    assert b"format   Parquet\n" in colwire("inspect", tmp_path / "a.PARQUET")
    assert "--input-format Parquet" in colwire.fails("cat", stdin=parquet_of({"n": [1]}))


@pytest.mark.parametrize(("flag", "codec"), [(None, "ZSTD"), ("lz4", "LZ4"), ("none", "UNCOMPRESSED")])
def test_compress_chooses_the_codec(colwire, flag, codec):
    file = colwire.convert(b"1\n", "--input-format", "TSV", *(["--compress", flag] if flag else []), format="Parquet")
    assert pq.read_metadata(pa.BufferReader(file)).row_group(0).column(0).compression == codec


def test_bytes_that_are_no_text_need_a_flag(colwire):
    text = ("--input-format", "TSV", "--structure", "s String")
    assert "pass --binary-strings" in colwire.fails("cat", *text, "-f", "Parquet", stdin=b"\xff\n")
    file = colwire.convert(b"\xff\n", *text, "--binary-strings", format="Parquet")
    assert pq.read_table(pa.BufferReader(file)).to_pydict() == {"s": [b"\xff"]}


def test_row_groups_have_a_bounded_size_whatever_the_blocks_were(colwire, newest_server):
    def groups(rows, block_rows):
        native = newest_server.query(
            f"SELECT toUInt8(number) FROM numbers({rows})", "Native", max_block_size=block_rows
        )
        metadata = pq.read_metadata(pa.BufferReader(colwire.convert(native, format="Parquet")))
        return [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]

    assert groups(3000, 1) == [3000]
    assert groups(1_200_000, 1_200_000) == [1 << 20, 1_200_000 - (1 << 20)]


@each_format
def test_no_cut_passes_for_a_whole_file(colwire, format):
    file = file_of(format, {"n": [1, 2, 3]}, rows=1)
    between_batches = [at for at in range(8, len(file), 8) if file[at : at + 4] == b"\xff" * 4]
    for size in {0, 3, len(file) // 2, len(file) - 1, *between_batches}:
        assert "standard input" in colwire.fails("check", "-", "--input-format", format, stdin=file[:size])


def test_what_follows_a_stream_is_not_dropped(colwire):
    stream = ipc_of({"n": [1]})
    assert "more bytes follow" in colwire.fails("cat", "--input-format", "ArrowStream", stdin=stream * 2)


@each_format
def test_a_failure_leaves_no_whole_looking_file_in_a_pipe(colwire, newest_server, format):
    native = newest_server.query("SELECT number FROM numbers(400000)", "Native", max_block_size=150000)
    done = colwire.run("cat", "--format", format, stdin=native[:-1])
    assert done.returncode == 1
    colwire.fails("check", "-", "--input-format", format, stdin=done.stdout)


def test_a_changed_byte_in_our_parquet_is_found(colwire):
    file = bytearray(colwire.convert(b"abcdefgh\n", "--input-format", "TSV", "--compress", "none", format="Parquet"))
    file[file.index(b"abcdefgh")] ^= 1
    assert "CRC" in colwire.fails("cat", "--input-format", "Parquet", stdin=bytes(file))


@each_format
def test_damage_is_an_error_or_other_values_but_never_a_crash(colwire, format):
    strings = ["a string that is too long to be inline", None, "b"] * 3
    data = {"s": strings, "l": [[1, 2], [], [3]] * 3, "d": pa.array(strings).dictionary_encode()}
    file = file_of(format, data | ({} if format == "Parquet" else {"v": pa.array(strings, pa.string_view())}))
    rng = random.Random(format)
    for _ in range(25):
        damaged = bytearray(file)
        for _ in range(3):
            damaged[rng.randrange(len(file))] = rng.choice([0, 0x7F, 0xFF])
        done = colwire.run("cat", "--input-format", format, "--max-block-bytes", 1 << 24, stdin=bytes(damaged))
        assert done.returncode == 0 or (done.returncode == 1 and b"standard input" in done.stderr), done.stderr


def test_a_small_file_cannot_ask_for_much_memory(colwire):
    file = parquet_of({"s": ["x" * 100_000] * 1000}, compression="zstd")
    assert len(file) < 10_000
    message = colwire.fails("check", "-", "--input-format", "Parquet", "--max-block-bytes", 10_000_000, stdin=file)
    assert "max_block_bytes" in message


def test_arrow_is_loaded_only_when_it_is_needed(colwire):
    def libraries(format):
        return colwire.run("cat", "--input-format", "TSV", "-f", format, stdin=b"1\n", env={"LD_DEBUG": "files"}).stderr

    assert b"libarrow" not in libraries("Native")
    assert b"libarrow" in libraries("Parquet") and b"libarrow_s3" not in libraries("Parquet")
