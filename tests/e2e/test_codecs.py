"""MergeTree column files in every codec, width and shape of data, as both servers write them."""

from pathlib import Path

import pytest

from clickhouse_server import EMBEDDED, serve
from harness import Server, assert_same

INTEGERS = [f"{sign}Int{bits}" for sign in ("U", "") for bits in (8, 16, 32, 64)]
INTEGER_VALUES = {
    "constant": "77",
    "ramp": "number * 6",
    "around_zero": "(toInt64(intHash64(number) % 21) - 10) * 4",
    "negative": "-1 - toInt64(intHash64(number) % 100)",
    "every_magnitude": "bitShiftRight(intHash64(number), number % 64)",
    "extremes": "[0, 0x7fffffffffffffff, 0x8000000000000000, 0xffffffffffffffff][1 + intHash64(number) % 4]",
}
FLOATS = ["Float32", "Float64"]
FLOAT_VALUES = {
    "constant": "0.25",
    "prices": "(toInt64(intHash64(number) % 200000) - 100000) / 100",
    "periodic": "sqrt(number % 37)",
    "real": "sqrt(intHash32(number)) / 7",
    "narrow": "1000 + sin(number)",
    "special": "if(number % 50 = 0, [nan, inf, -inf, -0., 1e-42][1 + intDiv(number, 50) % 5], number / 10)",
    "noise": "reinterpret(intHash64(number), '{type}')",
}
WIDE_VALUES = {"multiples": "CAST(intHash64(number), '{type}') * intHash64(number + 1) * 1000003 * (number % 3 - 1)"}
LIKE_INTEGERS = [
    *("Date", "Date32", "DateTime", "DateTime64(3)", "Time", "Time64(3)", "Decimal32(2)", "Decimal64(2)"),
    *("Enum8('a' = 0, 'b' = 1, 'c' = -1)", "Enum16('a' = 0, 'b' = 1, 'c' = -1)"),
]
LIKE_INTEGER_VALUES = {"around_zero": "toInt32(number % 3 - 1)"}

# Each codec with the types and the values that it is given.
COLUMNS = [
    *((codec, INTEGERS, INTEGER_VALUES) for codec in ("Delta", "DoubleDelta", "Gorilla", "GCD", "T64", "T64('bit')")),
    *((codec, FLOATS, FLOAT_VALUES) for codec in ("Gorilla", "FPC", "FPC(1)", "FPC(20)", "ALP(STD)", "ALP(RD)")),
    ("GCD", ["UInt128", "Int128", "UInt256", "Int256"], WIDE_VALUES),
    ("T64", LIKE_INTEGERS, LIKE_INTEGER_VALUES),
    ("T64", ["IPv4"], {"random": "intHash32(number)"}),
    ("GCD, Delta, T64, LZ4HC, ZSTD", ["UInt64"], INTEGER_VALUES),
    ("Delta, Gorilla, FPC, NONE", FLOATS, FLOAT_VALUES),
]
ENABLE_ALP = {"26.7": {"allow_experimental_codecs": 1}, "26.9": {"enable_alp_codec": 1}}


@pytest.fixture(scope="module", params=EMBEDDED)
def versioned_server(request):
    """Always one of our own, since its files are read."""
    with serve(request.param) as running:
        yield request.param, Server(running.address)


@pytest.mark.parametrize(("codec", "types", "values"), COLUMNS, ids=[f"{c[0]}-{c[1][0]}" for c in COLUMNS])
def test_decompresses_the_servers_column_files(colwire, versioned_server, codec, types, values):
    version, server = versioned_server
    columns = [(type, value.format(type=type)) for type in types for value in values.values()]
    server.query(
        f"""CREATE OR REPLACE TABLE codecs
            ({", ".join(f"c{index} {type} CODEC({codec})" for index, (type, _) in enumerate(columns))})
            ENGINE = MergeTree ORDER BY tuple()
            SETTINGS min_bytes_for_wide_part = 0, ratio_of_defaults_for_sparse_serialization = 1,
                     max_bytes_to_merge_at_max_space_in_pool = 0""",
        allow_suspicious_codecs=1,
        **ENABLE_ALP[version],
    )
    for rows in (1, 2, 3, 2101):
        server.query(f"INSERT INTO codecs SELECT {', '.join(value for _, value in columns)} FROM numbers({rows})")
    parts = server.query("SELECT path FROM system.parts WHERE table = 'codecs' AND active ORDER BY name", "TSVRaw")

    for index, column in enumerate(columns):
        frames = b"".join(Path(part, f"c{index}.bin").read_bytes() for part in parts.decode().splitlines())
        want = server.query(f"SELECT c{index} FROM codecs ORDER BY _part, _part_offset", "RowBinary")
        print(column)  # Shown on failure.
        assert_same(colwire("decompress", stdin=frames), want)
