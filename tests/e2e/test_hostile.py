"""The command's limits, and small inputs that ask for much memory or time."""

import gzip
import random
import struct
import subprocess

import pytest

from corpus import DATA, read_lines
from harness import TIMEOUT_SECONDS

MILLION = 10**6
KINDS = ["--revision", "54465"]


def varuint(number):
    return bytes([number]) if number < 128 else bytes([128 + number % 128]) + varuint(number // 128)


def string(text):
    return varuint(len(text)) + text.encode()


def u64s(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def block(type, rows, body):
    return b"\x01" + varuint(rows) + string("c") + string(type) + body


def with_kind(kind, type, rows, body):
    return bytes.fromhex("01 00 02 ff ff ff ff 00") + block(type, rows, bytes([1, kind]) + body)


def sparse(type, rows):
    return with_kind(1, type, rows, varuint(rows | 1 << 62))


def nested(depth):
    return "Array(" * depth + "UInt8" + ")" * depth


def zstd(piece, times=1, start=b""):
    """`start`, and then `piece` many times."""

    def frame(data):
        return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout

    return frame(start) + frame(piece) * times


FRAME = (DATA / "captured" / "codec_none_u16.frames").read_bytes()
LINE = b"x" * 99 + b"\n"
PACKET = b'{"packet":"data","data":"%b"}\n{"packet":"progress","progress":{"result_rows":"1"}}\n' % (b"x" * 99)

# For each reader of rows: a table with that many columns.
WIDE = {
    "CSV": lambda count: b",".join([b"1"] * count) + b"\n",
    "TSV": lambda count: b"\t".join([b"1"] * count) + b"\n",
    "Values": lambda count: b"(%b)" % b",".join([b"1"] * count),
    "JSONCompactEachRow": lambda count: b"[%b]" % b",".join([b"1"] * count),
    "JSONEachRow": lambda count: b"{%b}" % b",".join(b'"%d":1' % key for key in range(count)),
    "JSON": lambda count: b'{"meta":[%b],"data":[]}' % b",".join([b'{"name":"c","type":"Int8"}'] * count),
    "RowBinaryWithNamesAndTypes": lambda count: varuint(count) + string("c") * count + string("Int8") * count,
}

# The limit, a value that refuses the input, one that admits it, the command, and the input.
LIMITS = [
    ("max_block_bytes", MILLION, 9 * MILLION, ["check", "-", *KINDS], sparse("UInt8", 2 * MILLION)),
    ("max_block_bytes", MILLION, 9 * MILLION, ["cat", "--input-format=TSV", "--structure=c FixedString(999999)"], LINE),
    ("max_string_bytes", 98, 99, ["cat"], block("String", 1, string("x" * 99))),
    ("max_string_bytes", 98, 99, ["cat", "--input-format=CSV"], LINE),
    ("max_frame_bytes", 100, 10_000, ["decompress"], FRAME),
    ("max_frame_bytes", 100, 200, ["unframe", "--framing=JSONEachPacketString"], PACKET),
    ("max_depth", 9, 10, ["inspect", "-"], block(nested(9), 0, b"")),
    ("max_depth", 9, 20, ["cat", "--input-format=JSONEachRow"], b'{"a":%b}' % (b"[" * 12 + b"]" * 12)),
    ("max_type_bytes", 11, 12, ["convert", "-", "-"], block(nested(1), 0, b"")),
    ("max_line_bytes", 99, 100, ["cat", "--input-format=TSV"], LINE),
    ("max_columns", 1, 2, ["cat"], b"\2\0" + (string("c") + string("UInt8")) * 2),
    *(("max_columns", 1, 2, ["cat", f"--input-format={format}"], make(2)) for format, make in WIDE.items()),
]


@pytest.mark.parametrize(("name", "low", "high", "command", "data"), LIMITS, ids=[row[0] for row in LIMITS])
def test_a_limit_is_named_and_has_a_flag(colwire, name, low, high, command, data):
    flag = "--" + name.replace("_", "-")
    assert f"exceeds the limit {name} = {low}" in colwire.fails(*command, flag, low, stdin=data)
    colwire(*command, flag, high, stdin=data)


def run_capped(colwire, *args):
    """Within 1 GiB of address space and five seconds: of the processor's, so that a busy machine fails no test."""
    command = ["prlimit", f"--as={1 << 30}", "--cpu=5", "--core=0", colwire.path, *args]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=TIMEOUT_SECONDS)
    return done.returncode, done.stderr.decode(errors="replace")


@pytest.mark.parametrize("format", [*WIDE, "TSVWithNamesAndTypes", "Native"])
def test_what_columns_cost_is_held_to_the_limit_of_a_block(colwire, format):
    one_tuple = "Tuple(" + "Int8," * 50_000 + "Int8)"
    others = {
        "TSVWithNamesAndTypes": lambda _: f"c\n{one_tuple}\n".encode(),
        "Native": lambda count: varuint(count) + b"\0" + (string("c") + string("Int8")) * count,
    }
    command = ["prlimit", f"--data={80 << 20}", colwire.path, "cat", "--threads=1", "--max-block-bytes", "10000000"]
    data = (WIDE | others)[format](200_000)
    done = subprocess.run([*command, "--input-format", format], input=data, capture_output=True)
    assert (done.returncode, b"exceeds the limit max_block_bytes" in done.stderr) == (1, True), done.stderr


DEEP = {
    "objects in arrays": lambda depth: '{"a":[' * (depth // 2) + ("{}" if depth % 2 else "1") + "]}" * (depth // 2),
    "mixed arrays": lambda depth: '{"a":' + '["x",' * (depth - 1) + "1" + "]" * (depth - 1) + "}",
    "arrays": lambda depth: '{"a":' + "[" * (depth - 1) + "1" + "]" * (depth - 1) + "}",
}


@pytest.mark.parametrize("shape", DEEP)
@pytest.mark.parametrize("type", ["JSON", "JSON(max_dynamic_paths=0)", "Dynamic", None])
def test_what_is_written_within_a_depth_is_read_within_it(colwire, shape, type):
    limit, structure = ["--max-depth", 20], [f"--structure=o {type}"] if type else []
    outputs = [
        ("Native", [], []),
        ("Native", ["--dynamic-layout=flattened", "--out-binary-types"], ["--binary-types"]),
        ("RowBinaryWithNamesAndTypes", [], []),
        ("JSON", [], []),
    ]
    written = set()
    for depth in (17, 19, 20, 21):
        row = f'{{"o":{DEEP[shape](depth)}}}'.encode()
        for format, writing, reading in outputs:
            arguments = ["--input-format=JSONEachRow", *structure, "--format", format, *writing, *limit]
            done = colwire.run("convert", "-", "-", *arguments, stdin=row)
            if done.returncode != 0:
                assert b"max_depth" in done.stderr
                break
            colwire("check", "-", "--input-format", format, *reading, *limit, stdin=done.stdout)
            written.add(depth)
    assert written & {17, 21} == {17}


def every_command(path, options):
    yield from ([command, path, *options] for command in ("cat", "check", "inspect"))
    yield ["convert", path, "-", "--format=Native", *options]
    if ".native" in path.name:
        yield ["cat", path, "--salvage", *options]


# By file name: what the refusal says, the options, and how to make the bytes.
BOMBS = {
    "sparse.native": ("max_block_bytes", KINDS, lambda: sparse("UInt8", 10**12)),
    "sparse_strings.native": ("max_block_bytes", KINDS, lambda: sparse("String", 10**9)),
    "sparse_within_the_limit.native": ("out of memory", KINDS, lambda: sparse("UInt64", 200 * MILLION)),
    "replicated.native": (
        "max_block_bytes",
        ["--revision", "54482"],
        lambda: with_kind(
            4, "FixedString(50000)", 50_000, varuint(50_000) + b"\x01" + bytes(50_000) + b"\x01" + bytes(50_000)
        ),
    ),
    "json_without_paths.native": ("max_block_bytes", [], lambda: block("JSON", 10**12, u64s(3) + b"\0")),
    "claimed_rows.native": ("the data ends", [], lambda: block("UInt8", 2000 * MILLION, b"x")),
    "claimed_string.native": ("max_string_bytes", [], lambda: block("String", 1, varuint(1 << 40))),
    "claimed_type.native": ("max_type_bytes", [], lambda: b"\x01\x01\x01c" + varuint(1 << 40)),
    "deep_type.native": ("max_depth", [], lambda: block(nested(9000), 0, b"")),
    "deep_binary_type.native": ("max_depth", ["--binary-types"], lambda: b"\x01\x00\x01c" + b"\x1e" * 20_000),
    "regular_expressions.native": (
        "max_type_bytes",
        [],
        lambda: block("JSON(" + ", ".join([r"SKIP REGEXP '\\pL{300}'"] * 1000) + ")", 1, u64s(1) + string("{}")),
    ),
    # A T64 frame of one value, 2**30 times.
    "constant_frame.native": (
        "out of memory",
        ["--compressed"],
        lambda: bytes.fromhex("3d9c176f69186504f3b366f1f5c0e54b931a000000000000400101000000000000000100000000000000"),
    ),
    "zeros.native.gz": ("found zero bytes", [], lambda: gzip.compress(bytes(MILLION)) * 60),
    "zeros.native.zst": ("found zero bytes", [], lambda: zstd(bytes(MILLION), 60)),
    "endless_line.tsv.zst": ("out of memory", [], lambda: zstd(b"x" * 10 * MILLION, 200)),
    "deep_value.jsonl": ("max_depth", [], lambda: b'{"a":' + b"[" * 60_000),
    "deep_dynamic.bin": ("max_depth", ["--structure=d Dynamic"], lambda: b"\x1e\x2b\x20\x01" * 15_000),
    "empty_tuples.bin": ("max_block_bytes", ["--structure=a Array(Tuple())"], lambda: varuint(10**12)),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_by_every_command(colwire, tmp_path, name):
    reason, options, make = BOMBS[name]
    (tmp_path / name).write_bytes(make())
    for command in every_command(tmp_path / name, options):
        status, message = run_capped(colwire, *command)
        assert (status, reason in message) == (1, True), (command, message)


def test_salvage_finds_deep_binary_types_behind_lookalikes(colwire):
    good = b"\x01\x01\x01c" + b"\x1e" * 9 + b"\x01" + u64s(0)
    done = colwire.run("check", "-", "--salvage", "--binary-types", stdin=b"\x1e" * 200 + b"\xff" * 40 + good * 2)
    assert b"can be saved: 2 rows in 2 blocks" in done.stderr


RELEASE = DATA / "releases" / "0.1.0"
FILES = [entry for entry in read_lines(RELEASE / "manifest.jsonl") if not entry["file"].endswith(".arrows")]


@pytest.mark.parametrize("entry", FILES, ids=lambda entry: entry["file"])
def test_a_damaged_file_is_read_or_refused_by_every_command(colwire, tmp_path, entry):
    path, rng = tmp_path / entry["file"], random.Random(entry["file"])
    for _ in range(3):
        data = bytearray((RELEASE / entry["file"]).read_bytes())
        at = rng.randrange(len(data))
        data[at : at + 1] = rng.choice([b"", b"\xff", varuint(1 << 28), varuint(1 << 62)])
        path.write_bytes(data)
        for command in every_command(path, entry["options"]):
            status, message = run_capped(colwire, *command)
            assert status == 0 or (status in (1, 2) and message.startswith("colwire: ")), (command, data, message)
