"""Native blocks and compression frames, read and written, against a real server."""

import pytest

from corpus import CAPTURED, each_capture, each_case
from harness import assert_same

FLATTENED = {"output_format_native_use_flattened_dynamic_and_json_serialization": 1}
BINARY_TYPES = {"output_format_native_encode_types_in_binary_format": 1}
JSON_AS_STRING = {"output_format_native_write_json_as_string": 1}

# The revision, the server's settings, and the options that tell colwire about them.
WIRE_MODES = {
    "54405": (54405, {}, []),
    "54454": (54454, {}, []),
    "54473": (54473, {}, []),
    "54488": (54488, {}, []),
    "flattened": (54488, FLATTENED, []),
    "binary_types": (54488, BINARY_TYPES, ["--binary-types"]),
    "binary_types_flattened": (54488, BINARY_TYPES | FLATTENED, ["--binary-types"]),
    "json_as_string": (54488, JSON_AS_STRING, []),
}


@each_case("read")
def test_prints_a_dump_as_the_server_reads_it(colwire, server, case):
    dump = case.ask(server, "Native")
    want = server.read(dump, **case.settings)  # Revision 0 drops a DateTime's zone, so ask about these very bytes.
    assert_same(colwire.cat(dump), want)
    assert_same(colwire.cat(case.ask(server, "Native", compress=1), "--compressed"), want)


@each_case("write")
def test_server_reads_a_rewritten_dump_like_its_own(colwire, server, case):
    dump = case.ask(server, "Native")
    assert_same(server.read(colwire.convert(dump), **case.settings), server.read(dump, **case.settings))


@pytest.mark.parametrize("mode", WIRE_MODES)
@each_case("wire")
def test_reads_each_revision_and_layout(colwire, server, case, mode):
    revision, settings, options = WIRE_MODES[mode]
    data = case.ask(server, "Native", client_protocol_version=revision, **settings)
    assert_same(colwire.cat(data, "--revision", revision, *options), case.ask(server))


@each_case("wire")
def test_values_survive_a_compressed_rewrite_with_string_offsets(colwire, server, case):
    data = case.ask(server, "Native", client_protocol_version=54488)
    rewritten = colwire.convert(data, "--revision", 54488, "--out-revision", 54492, "--compress", "zstd")
    assert_same(colwire.cat(rewritten, "--revision", 54492, "--compressed"), case.ask(server))


@each_case("wire")
def test_reads_string_offsets_from_the_newest_server(colwire, newest_server, case):
    data = case.ask(newest_server, "Native", client_protocol_version=54492)
    assert_same(colwire.cat(data, "--revision", 54492), case.ask(newest_server))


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
