"""Writes the files that a release keeps in tests/data/releases, and beside them a server's text of the same rows."""

import json
import subprocess

import colwire as cw
from harness import TSV

SERVER_REVISION = 54492  # The newest that ClickHouse 26.9 speaks.
REVISIONS = [0, 1, 54337, 54405, 54452, 54454, 54455, 54473, 54480, 54491, 54492, 54493]  # Each changes the bytes.
FRAMINGS = ["EventStream", "JSONEachPacketBase64", "JSONEachPacketString"]

TYPES = r"""SELECT
    toUInt8(number) AS n, toInt16(-300) AS i16, toUInt32(4e9) AS u32, toInt64(-5e18) AS i64,
    bitNot(toUInt128(n)) AS u128, toInt256(-7) AS i256, toBFloat16(1.5) AS f16, toFloat32(0.1) AS f32,
    [-inf, 1e300][n + 1] AS f64, toBool(n) AS bool, toDecimal32('-1.25', 2) AS d32, toDecimal256('1e50', 3) AS d256,
    toDate('2024-02-29') AS date, toDate32('1900-01-01') AS date32, toDateTime(1700000000) AS datetime,
    toDateTime64('1969-12-31 23:59:59.5', 3, 'Asia/Tokyo') AS datetime64, CAST(-45296 AS Time) AS time,
    CAST('100:00:00.001' AS Time64(3)) AS time64, toIntervalMonth(5) AS months,
    toUUID('550e8400-e29b-41d4-a716-446655440000') AS uuid, toIPv4('192.0.2.1') AS v4, toIPv6('2001:db8::1') AS v6,
    CAST(n AS Enum8('no' = 0, 'it\'s' = 1)) AS e8, CAST('z' AS Enum16('z' = -300)) AS e16,
    ['', 'é\t\xff'][n + 1] AS string, toFixedString('ab', 3) AS fixed, NULL AS nothing, nullIf(n, 0) AS nullable,
    [range(n), [7]] AS arrays, (n, 'x')::Tuple(a UInt8, `b c` String) AS tuple, map('k', [n]) AS map,
    [(n, 'y')]::Nested(a UInt8, b String) AS nested, toLowCardinality(nullIf(toString(n), '1')) AS low,
    if(n, 'v'::Variant(String, UInt8), n::Variant(String, UInt8)) AS variant,
    if(n, [n]::Dynamic, NULL::Dynamic) AS dynamic, ['{"a":{"b":1}}', '{"c":"d"}'][n + 1]::JSON AS json,
    [(1., 2.)]::Ring AS ring, (3., n)::Point::Geometry AS geometry, [1., n]::QBit(Float32, 2) AS qbit,
    n::SimpleAggregateFunction(max, UInt8) AS simple, initializeAggregation('avgState', n) AS state
FROM numbers(2)"""

# Two blocks, with typed, dynamic and shared paths, and with the shared variant.
DYNAMIC = """SELECT
    multiIf(number = 0, 7::Dynamic, number = 1, 'a'::Dynamic, number = 2, [0.5]::Dynamic, NULL)::Dynamic(max_types = 1)
        AS d,
    format('{{"id":{0},"k{0}":[{{"x":true}}],"s":{{"t":"u"}}}}', number)::JSON(max_dynamic_paths = 1, id UInt8) AS j
FROM numbers(5) SETTINGS max_block_size = 3"""

REPEATS = """SELECT if(number = 2, 7, 0) AS n, if(n, 'seven', '') AS s, nullIf(s, '') AS maybe, [n] AS list,
    (n, s) AS pair FROM numbers(6)"""
KINDS = {
    "sparse": (54465, "n=sparse s=sparse pair.2=sparse"),
    "sparse-nullable": (54483, "maybe=sparse"),
    "replicated": (54482, "n=replicated s=sparse+replicated list=replicated pair=replicated"),
    "detached": (54478, "n=detached s=sparse+detached list=detached"),
    "all-kinds": (54492, "s=sparse+replicated+detached maybe=sparse+replicated"),
}


def gated(revision):
    """What depends on the revision, in the types that are left of it at `revision`."""

    def state(function, types, arguments, since):
        version = "1, " if revision == 0 or revision >= since else "0, "
        return f"CAST({function}State({arguments}) AS AggregateFunction({version}{function}, {types}))"

    zone = ", 'UTC'" if revision >= 54337 else ""
    low = "String" if 0 < revision < 54405 else "LowCardinality(String)"
    return f"""SELECT uniqState(number) AS uniq, toDateTime(1700000000{zone}) AS at, 'a'::{low} AS low,
        ['bc', ''] AS strings, 'd'::Dynamic AS dynamic,
        {state("sumMap", "Array(UInt8), Array(UInt8)", "[1], [2]", 54452)} AS sums,
        {state("groupBitmapOr", "AggregateFunction(groupBitmap, UInt8)", "bitmapBuild([3])", 54455)} AS bitmap,
        {state("quantileDeterministic", "UInt8, UInt8", "4, 5", 54491)} AS quantile
    FROM numbers(1)"""


class Release:
    def __init__(self, folder, colwire, server):
        self.folder, self.colwire, self.server = folder, colwire, server
        self.manifest = []

    def write(self):
        self.write_revisions()
        self.write_types()
        self.write_layouts()
        self.write_kinds_and_framings()
        (self.folder / "manifest.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in self.manifest))

    def write_revisions(self):
        newest = self.server.query(gated(SERVER_REVISION), "Native", client_protocol_version=SERVER_REVISION)
        for revision in REVISIONS:
            name, sql, reading = f"revision-{revision}", gated(revision), ["--revision", revision]
            if revision > SERVER_REVISION:  # No server can print this version of uniq, so it is only passed over.
                sql = f"SELECT * EXCEPT uniq FROM ({sql})"
                reading += ["--columns", "at,low,strings,dynamic,sums,bitmap,quantile"]
            self.expect(name, sql)
            self.convert(f"{name}.native", newest, ["--revision", SERVER_REVISION, "--out-revision", revision], reading)

    def write_types(self):
        native = self.expect("types", TYPES)
        for extension in ["native", "native.gz", "native.zst", "native.lz4"]:
            self.convert(f"types.{extension}", native)
        for method in ["none", "lz4", "zstd"]:
            self.convert(f"types.{method}-frames.native", native, ["--compress", method], ["--compressed"])
        self.convert("types.binary-types.native", native, ["--out-binary-types"], ["--binary-types"])
        self.convert("types.newest.native", native, ["--out-revision", REVISIONS[-1]], ["--revision", REVISIONS[-1]])
        rows = "RowBinaryWithNamesAndTypes"
        self.convert("types.rows", native, ["--format", rows], ["--input-format", rows])
        for extension in ["arrows", "arrow", "parquet"]:
            cw.convert(self.folder / "types.native", self.keep(f"types.lossless.{extension}"), lossless=True)
            self.convert(f"types.{extension}", native, ["--binary-strings"])

    def write_layouts(self):
        native = self.expect("dynamic", DYNAMIC)
        self.convert("dynamic.lossless.parquet", native, ["--lossless"])
        self.convert("dynamic.parquet", native)
        for layout in ["v1", "v2", "flattened"]:
            self.convert(f"dynamic.{layout}.native", native, ["--dynamic-layout", layout])
        self.convert("dynamic.json-as-string.native", native, ["--json-as-string"])
        structure = ["--structure", cw.read(native).structure]
        self.convert("dynamic.buffers", native, ["--format", "Buffers"], ["--input-format", "Buffers", *structure])

    def write_kinds_and_framings(self):
        native = self.expect("repeats", REPEATS)
        for name, (revision, kinds) in KINDS.items():
            command = [self.colwire.path.parent / "tests" / "with_kinds", str(revision), *kinds.split()]
            path = self.keep(f"repeats.{name}.native", "--revision", revision)
            path.write_bytes(subprocess.check_output(command, input=native))
        for framing in FRAMINGS:
            format = TSV if framing == "JSONEachPacketString" else "Native"
            path = self.keep(f"repeats.{framing}", "--framing", framing, "--input-format", format)
            self.colwire("frame", "-", path, "--framing", framing, stdin=self.colwire.convert(native, format=format))

    def expect(self, name, sql):
        """Keeps the server's text for the files called `name.*`, and returns its Native."""
        (self.folder / f"{name}.tsv").write_bytes(self.server.query(sql))
        return self.server.query(sql, "Native")

    def convert(self, name, native, writing=(), reading=()):
        self.colwire("convert", "-", self.keep(name, *reading), *writing, stdin=native)

    def keep(self, name, *reading):
        self.manifest.append({"file": name, "options": [str(option) for option in reading]})
        return self.folder / name
