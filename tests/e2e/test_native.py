"""Native blocks and compression frames, read and written, against real servers."""

import re
from dataclasses import dataclass

import pytest

from corpus import CAPTURED, CASES, RANDOM_CASES, Case, each_capture, each_case
from harness import NEWEST_REVISION, assert_same

STRIDED = Case("qbit_stride", "SELECT arrayMap(x -> x / 3 - number, range(24))::QBit(Float32, 24, 8) FROM numbers(3)")


@dataclass(frozen=True)
class Wire:
    """One way to write blocks, in the server's words and in the command's."""

    revision: int = 0
    binary_types: bool = False
    layout: str = ""  # v2, flattened or string; otherwise the revision decides.

    def settings(self):
        return {
            "client_protocol_version": self.revision,
            "output_format_native_encode_types_in_binary_format": int(self.binary_types),
            "output_format_native_use_flattened_dynamic_and_json_serialization": int(self.layout == "flattened"),
            "output_format_native_write_json_as_string": int(self.layout == "string"),
        }

    def reading(self):
        return ["--revision", self.revision, *["--binary-types"] * self.binary_types]

    def writing(self):
        layout = {"": [], "string": ["--json-as-string"]}.get(self.layout, ["--dynamic-layout", self.layout])
        return ["--out-revision", self.revision, *["--out-binary-types"] * self.binary_types, *layout]


@pytest.fixture
def versioned(server):
    """Each server, with the newest revision that it speaks."""
    return server, NEWEST_REVISION[server.version]


def has_layouts(case):
    return re.search("Dynamic|JSON", case.sql) is not None


def each_written_case(wanted=lambda case: True):
    cases = [case for case in [*CASES, STRIDED] if "wire" not in case.skip and wanted(case)]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


def assert_read_and_rewritten(colwire, server, case, wires):
    text = case.ask(server)
    for wire in wires:
        print(wire)  # Shown on failure.
        data = case.ask(server, "Native", **wire.settings())
        assert_same(colwire.convert(data, *wire.reading(), *wire.writing()), data)
        if wire.revision >= 54337:  # Below that, a DateTime has lost its zone.
            assert_same(colwire.cat(data, *wire.reading()), text)


@each_case("read")
def test_prints_a_compressed_dump_as_the_server_reads_it(colwire, server, case):
    want = server.read(case.ask(server, "Native"), **case.settings)  # Revision 0 drops a DateTime's zone.
    assert_same(colwire.cat(case.ask(server, "Native", compress=1), "--compressed"), want)


@pytest.mark.parametrize("case", RANDOM_CASES, ids=lambda case: case.name)
def test_reads_and_rewrites_random_types(colwire, newest_server, case):
    assert_read_and_rewritten(colwire, newest_server, case, [Wire(), Wire(54492, binary_types=True)])


@each_written_case()
def test_reads_and_rewrites_the_very_bytes(colwire, versioned, case):
    server, newest = versioned
    assert_read_and_rewritten(colwire, server, case, [Wire(), Wire(newest), Wire(newest, binary_types=True)])


@each_written_case(has_layouts)
def test_reads_and_rewrites_each_layout(colwire, versioned, case):
    server, newest = versioned
    wires = [Wire(54472), Wire(54473), Wire(0, False, "flattened"), Wire(0, True), Wire(0, False, "string")]
    wires += [Wire(newest, False, "flattened"), Wire(newest, True, "flattened"), Wire(newest, False, "string")]
    assert_read_and_rewritten(colwire, server, case, wires)


GATED = Case(
    "gated",
    """SELECT toDateTime(number, 'Asia/Tokyo') AS t, toNullable(t), [t], toLowCardinality(t), toDateTime64(t, 3),
              toString(number) AS s, toLowCardinality(s) AS l, [toLowCardinality(nullIf(s, '1'))], (l, 1), map(l, [s])
       FROM numbers(3)""",
)


@pytest.mark.parametrize("gate", [54337, 54405, 54454, 54480, 54492])
def test_writes_what_the_server_writes_on_both_sides_of_a_gate(colwire, versioned, gate):
    server, newest = versioned
    source = Wire(newest)
    data = GATED.ask(server, "Native", **source.settings())
    wires = [Wire(min(revision, newest), binary) for revision in (gate - 1, gate) for binary in (False, True)]
    for wire in wires:
        print(wire)
        want = GATED.ask(server, "Native", **wire.settings())
        assert_same(colwire.convert(data, *source.reading(), *wire.writing()), want)
        assert_same(colwire.convert(want, *wire.reading(), *wire.writing()), want)


@each_written_case(has_layouts)
def test_server_reads_columns_that_we_rearrange(colwire, versioned, case):
    server, newest = versioned
    flattened = Wire(newest, False, "flattened")
    targets = {
        Wire(newest): [Wire(0, False, "flattened"), Wire(0, True, "flattened"), Wire(0, True, "v2")],
        flattened: [Wire(), Wire(0, False, "v2"), Wire(0, True)],
    }
    want = server.read(case.ask(server, "Native"), **case.settings)
    for source, wires in targets.items():
        data = case.ask(server, "Native", **source.settings())
        for wire in wires:
            print(source, wire)
            ours = colwire.convert(data, *source.reading(), *wire.writing())
            binary = {"input_format_native_decode_types_in_binary_format": int(wire.binary_types)}
            assert_same(server.read(ours, **case.settings, **binary), want)


@each_written_case(lambda case: "JSON" in case.sql)
def test_writes_json_as_the_servers_own_text(colwire, versioned, case):
    server, _ = versioned
    ours = colwire.convert(case.ask(server, "Native"), "--json-as-string")
    theirs = case.ask(server, "Native", **Wire(layout="string").settings())
    assert_same(ours, theirs)
    assert_same(colwire.cat(ours), server.read(ours, **case.settings))


@each_written_case()
def test_buffers_both_ways(colwire, server, case):
    dump = case.ask(server, "Native")
    types = server.read(dump, **case.settings).split(b"\n")[1].split(b"\t")
    unescaped = (type.decode("unicode_escape").encode("latin-1") for type in types)
    structure = b", ".join(b"c%d %s" % column for column in enumerate(unescaped)).decode()
    theirs = case.ask(server, "Buffers")
    ours = colwire.convert(dump, format="Buffers")
    assert_same(ours, theirs)
    want = server.read(ours, "Buffers", structure, "TSV", **case.settings)
    assert_same(colwire.cat(theirs, "--input-format", "Buffers", "--structure", structure, format="TSV"), want)


NEW_IN_26_9 = {
    "multi_point": "SELECT [(1., 2.), (3., number)]::MultiPoint AS m, m::Geometry AS g FROM numbers(3)",
    "quoted_keywords": """SELECT [tuple(255)::Tuple(top UInt8)::Dynamic, tuple(-1)::Tuple(a Int8)::Dynamic] AS d,
        tuple(255)::Tuple(top UInt8)::Variant(Tuple(top UInt8), Tuple(a Int8)) AS v""",
    "shared_strings": """SELECT 'a'::Dynamic(max_types = 0) AS d,
        '{"t":"a","b":"c","d":"e"}'::JSON(max_dynamic_paths = 1, t String) AS j""",
}


@pytest.mark.parametrize("name", NEW_IN_26_9)
def test_what_only_the_newest_server_writes(colwire, newest_server, name):
    case = Case(name, NEW_IN_26_9[name])
    for wire in [Wire(), Wire(0, True), Wire(54492), Wire(54492, False, "flattened"), Wire(54492, False, "string")]:
        print(wire)
        data = case.ask(newest_server, "Native", **wire.settings())
        assert_same(colwire.convert(data, *wire.reading(), *wire.writing()), data)
        assert_same(colwire.cat(data, *wire.reading(), format="TSV"), case.ask(newest_server, "TSV"))


def test_buffers_follows_the_revision_for_dynamic_but_not_for_strings(colwire, newest_server):
    case = Case("buffers", "SELECT toString(number) AS s, s::Dynamic AS d FROM numbers(3)")
    for wire in [Wire(54492), Wire(54492, True, "flattened")]:
        theirs = case.ask(newest_server, "Buffers", **wire.settings())
        options = ["--input-format", "Buffers", "--structure", "s String, d Dynamic", *wire.reading()]
        assert_same(colwire.cat(theirs, *options), case.ask(newest_server))
        assert_same(colwire.convert(theirs, *options, *wire.writing(), format="Buffers"), theirs)


@pytest.mark.parametrize("gate", [54452, 54455, 54491])
def test_states_change_their_version_where_the_servers_do(colwire, newest_server, gate):
    sql = """SELECT quantileDeterministicState(number, number), sumMapState([1], [toUInt8(number)]),
                    groupBitmapOrIfState(bitmapBuild([number]), number > 0), uniqState(number) FROM numbers(5)"""
    before, after = (newest_server.query(sql, "Native", client_protocol_version=at) for at in (gate - 1, gate))
    assert before != after
    assert_same(colwire.convert(before, "--revision", gate - 1, "--out-revision", gate), after)
    assert_same(colwire.convert(after, "--revision", gate, "--out-revision", gate - 1), before)


def test_reads_and_rewrites_a_dump_of_every_version(colwire, any_server):
    sql = """SELECT number, toString(number) AS s, nullIf(s, '1'), [s], (s, 0.5), toDate(number + 1),
                    toDecimal64(number, 0), CAST('a' AS Enum8('a' = 1)), toFixedString(s, 1) FROM numbers(3)"""
    dump = any_server.query(f"{sql} FORMAT Native", "Native")
    assert_same(colwire.convert(dump), dump)
    assert_same(colwire.cat(dump, format="TSV"), any_server.query(sql, "TSV"))


@each_capture("native")
def test_prints_captured_blocks(colwire, capture):
    stem = CAPTURED / capture["name"]
    options = ["--revision", capture["revision"], *(["--compressed"] if capture["compressed"] else [])]
    assert_same(colwire.cat(stem.with_suffix(".native").read_bytes(), *options), stem.with_suffix(".tsv").read_bytes())


@each_capture("frames")
def test_decompresses_captured_column_files(colwire, capture):
    stem = CAPTURED / capture["name"]
    assert_same(colwire("decompress", stem.with_suffix(".frames")), stem.with_suffix(".bin").read_bytes())


@pytest.mark.parametrize("method", ["none", "lz4", "zstd"])
def test_server_accepts_a_block_that_spans_frames(colwire, server, method):
    rows = "SELECT number AS n, hex(sipHash64(number)) AS s FROM numbers(100000)"
    frames = colwire.convert(server.query(rows, "Native"), "--compress", method)
    table = f"colwire_frames_{method}"
    server.query(f"CREATE OR REPLACE TABLE {table} (n UInt64, s String) ENGINE = Memory")
    try:
        server.post(frames, query=f"INSERT INTO {table} FORMAT Native", decompress=1)
        assert_same(server.query(f"SELECT * FROM {table} ORDER BY n"), server.query(rows))
    finally:
        server.query(f"DROP TABLE {table}")
