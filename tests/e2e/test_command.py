"""What the command does around the formats: files, options, messages, inspect, check and salvage."""

import gzip
import itertools
import json
import os
import pty
import re
import signal
import subprocess
import time

import pytest

from corpus import CAPTURED
from harness import assert_same

ROWS = 50
BLOCKS = 10


def rows_sql(block):
    return f"""SELECT number AS id, concat('name ', toString(number)) AS name, range(number % 4) AS items,
        toLowCardinality(toString(number % 3)) AS kind FROM numbers({block * ROWS}, {ROWS})"""


class Dump:
    """Ten blocks from the server, each with its own bytes and its own text."""

    def __init__(self, server, **settings):
        self.blocks = [server.query(rows_sql(block), "Native", **settings) for block in range(BLOCKS)]
        self.texts = [server.query(rows_sql(block), "TSV") for block in range(BLOCKS)]
        self.data = b"".join(self.blocks)

    def start(self, block):
        return sum(map(len, self.blocks[:block]))

    def text_without(self, *lost):
        return b"".join(text for block, text in enumerate(self.texts) if block not in lost)

    def with_block(self, block, data):
        return b"".join([*self.blocks[:block], data, *self.blocks[block + 1 :]])


@pytest.fixture(scope="module")
def dump(server):
    return Dump(server)


LZ4_FRAMES = {"compress": 1, "network_compression_method": "lz4"}  # The default of 26.9 is ZSTD.
WIRES = {
    "plain": ({}, []),
    "raised": ({"client_protocol_version": 54488}, ["--revision", 54488]),
    "frames": (LZ4_FRAMES, ["--compressed"]),
}


@pytest.fixture(scope="module", params=WIRES)
def wire(server, request):
    settings, options = WIRES[request.param]
    return Dump(server, **settings), options


def lost_ranges(done):
    return [(int(begin), int(end)) for begin, end in re.findall(rb"lost bytes (\d+) to (\d+)", done.stderr)]


DAMAGE = {
    "start": lambda block: b"\xff" * 12 + block[12:],
    "zeros": lambda block: bytes(len(block)),
    "middle": lambda block: block[:450] + b"\xff" * 40 + block[490:],
    "shortened": lambda block: block[:200] + block[500:],
    "end_missing": lambda block: block[:-300],
    "name": lambda block: block.replace(b"\x02id", b"\x02ix"),
}


@pytest.mark.parametrize("block", [0, 1, 4, 9])
@pytest.mark.parametrize("damage", DAMAGE)
def test_salvage_saves_nine_blocks_of_ten(colwire, wire, damage, block):
    dump, options = wire
    damaged = DAMAGE[damage](dump.blocks[block])
    assert damaged != dump.blocks[block]
    done = colwire.run("cat", "--salvage", *options, stdin=dump.with_block(block, damaged))
    assert_same(done.stdout, dump.text_without(block))
    assert lost_ranges(done) == [(dump.start(block), dump.start(block) + len(damaged))]
    assert done.returncode == 1


def test_salvage_of_a_sound_file_loses_nothing(colwire, wire):
    dump, options = wire
    done = colwire.run("cat", "--salvage", *options, stdin=dump.data)
    assert (done.returncode, done.stdout, done.stderr) == (0, dump.text_without(), b"")


def test_salvage_reports_each_loss(colwire, wire):
    dump, options = wire
    lost = [0, 2, 4, 6, 8]
    data = b"".join(DAMAGE["start"](data) if block in lost else data for block, data in enumerate(dump.blocks))
    done = colwire.run("cat", "--salvage", *options, stdin=data)
    assert_same(done.stdout, dump.text_without(*lost))
    assert lost_ranges(done) == [(dump.start(block), dump.start(block + 1)) for block in lost]


def test_salvage_drops_a_block_that_swallows_the_start_of_the_next(colwire, server):
    blocks = [server.query(f"SELECT number AS n FROM numbers({block * 9}, 9)", "Native") for block in range(4)]
    blocks[2] = blocks[2][:-5]
    done = colwire.run("cat", "--salvage", stdin=b"".join(blocks))
    assert list(map(int, done.stdout.split())) == [*range(18), *range(27, 36)]


def test_salvage_finds_blocks_that_start_inside_frames(colwire, dump):
    cuts = [0, dump.start(3) + 100, dump.start(5) + 100, len(dump.data)]
    frames = [colwire("compress", stdin=dump.data[begin:end]) for begin, end in itertools.pairwise(cuts)]
    frames[1] = DAMAGE["start"](frames[1])
    done = colwire.run("cat", "--salvage", "--compressed", stdin=b"".join(frames))
    assert_same(done.stdout, dump.text_without(3, 4, 5))


def test_salvage_writes_a_file_that_the_server_reads(colwire, server, dump, tmp_path):
    (tmp_path / "in.native.gz").write_bytes(gzip.compress(dump.data[:-10]))
    colwire.fails("convert", "in.native.gz", "out.native", "--salvage", "--columns", "id,name,items,kind", cwd=tmp_path)
    assert_same(server.read((tmp_path / "out.native").read_bytes(), format="TSV"), dump.text_without(9))


@pytest.mark.parametrize("is_damaged", [False, True])
def test_salvage_finds_no_rows_in_frames_that_it_was_not_told_of(colwire, server, is_damaged):
    # The bytes of the second column do not compress, so in a frame they look like a block of their own.
    sql = "SELECT materialize(0) AS zero, sipHash64(number) AS noise FROM numbers(900) SETTINGS max_block_size = 300"
    frames = server.query(sql, "Native", **LZ4_FRAMES)
    done = colwire.run("cat", "--salvage", stdin=frames[:40] + b"XX" + frames[42:] if is_damaged else frames)
    assert (done.returncode, done.stdout) == (1, b"")
    assert done.stderr.endswith(
        b"byte 0: found a compression frame where a block should start; to read it, pass --compressed\n"
    )
    assert b"lost" not in done.stderr


def test_no_row_of_a_changed_gzip_file_is_called_intact(colwire, server, tmp_path):
    plain = server.query("SELECT 'right' AS s UNION ALL SELECT toString(number) FROM numbers(200000)", "Native")
    packed = gzip.compress(plain, compresslevel=0)
    (tmp_path / "changed.native.gz").write_bytes(packed.replace(b"\x041000\x041001", b"\x041000\x049999"))
    (tmp_path / "cut.native.gz").write_bytes(packed[:-1000])

    message = colwire.fails("check", tmp_path / "changed.native.gz")
    assert "intact" not in message and "read before that, perhaps with wrong values: " in message
    assert "any saved row may have wrong values" in colwire.fails("cat", tmp_path / "changed.native.gz", "--salvage")
    assert "intact before that" in colwire.fails("check", tmp_path / "cut.native.gz")
    assert "wrong values" not in colwire.fails("cat", tmp_path / "cut.native.gz", "--salvage")


def test_an_error_says_where_and_follows_the_good_blocks(colwire, dump, tmp_path):
    offsets = dump.blocks[2].index(b"Array(UInt8)") + len(b"Array(UInt8)")
    damaged = dump.blocks[2][: offsets + 24] + bytes(8) + dump.blocks[2][offsets + 32 :]
    (tmp_path / "a.native").write_bytes(dump.with_block(2, damaged))
    where = f'a.native: block 3, column "items", byte {dump.start(2) + offsets + 24}: expected an array offset'

    done = colwire.run("cat", "a.native", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, b"".join(dump.texts[:2]))
    assert where in done.stderr.decode()
    assert b"name 99" in colwire.run("cat", "a.native", "--format", "Pretty", cwd=tmp_path).stdout
    report = colwire.fails("check", "a.native", cwd=tmp_path)
    assert where in report
    assert "100 rows in 2 blocks" in report
    assert "450 rows in 9 blocks" in colwire.fails("check", "a.native", "--salvage", cwd=tmp_path)


def test_check_counts_a_sound_file(colwire, dump):
    assert colwire("check", "-", stdin=dump.data) == b"ok: 500 rows in 10 blocks\n"


def test_check_finds_an_enum_value_without_a_label(colwire, server):
    data = server.query("SELECT 'a'::Enum8('a' = 1) AS e", "Native")
    assert 'column "e"' in colwire.fails("check", "-", stdin=data[:-1] + b"\x07")


@pytest.mark.parametrize("command", ["check", "inspect"])
def test_a_tail_of_zeros_is_an_error(colwire, dump, command):
    assert f"byte {len(dump.data)}: found zero bytes" in colwire.fails(command, "-", stdin=dump.data + bytes(4096))


def test_a_failed_convert_leaves_the_old_file_and_nothing_else(colwire, dump, tmp_path):
    (tmp_path / "out.csv").write_bytes(b"old")
    colwire.fails("convert", "-", "out.csv", stdin=dump.data[:-1], cwd=tmp_path)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("out.csv", b"old")]


@pytest.mark.parametrize("killer", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_convert_leaves_nothing(colwire, dump, tmp_path, killer):
    with subprocess.Popen([colwire.path, "convert", "-", "out.native"], stdin=subprocess.PIPE, cwd=tmp_path) as process:
        process.stdin.write(dump.data * 100)  # More than a pipe holds, so the output is under way.
        process.send_signal(killer)
        assert process.wait() == -killer
    assert list(tmp_path.iterdir()) == []


def test_convert_may_replace_its_input(colwire, dump, tmp_path):
    (tmp_path / "a").write_bytes(dump.data)
    colwire("convert", "a", "a", "--compress", "zstd", cwd=tmp_path)
    assert_same(colwire("decompress", "a", cwd=tmp_path), dump.data)


def test_a_full_disk_is_an_error(colwire, dump):
    assert "No space left" in colwire.fails("convert", "-", "/dev/full", stdin=dump.data)


@pytest.mark.parametrize("name", ["out.native", "out.csv", "out.csv.gz", "out.native.zst"])
def test_a_disk_that_fills_up_leaves_the_old_file_and_nothing_else(colwire, dump, tmp_path, name):
    (tmp_path / name).write_bytes(b"old")
    command = ["prlimit", "--fsize=500", colwire.path, "convert", "-", name]
    done = subprocess.run(command, input=dump.data, cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr.decode()) == (1, f"colwire: {name}: cannot write: File too large\n")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(name, b"old")]


def test_cat_joins_files_under_one_header(colwire, server, dump, tmp_path):
    for name, data in {"a": dump.blocks[0], "empty": b"", "b": dump.blocks[1]}.items():
        (tmp_path / name).write_bytes(data)
    got = colwire("cat", "a", "empty", "b", "--columns", "kind,id", "--limit", 70, "-f", "csvwithnames", cwd=tmp_path)
    assert_same(got, server.query("SELECT toString(number % 3) AS kind, number AS id FROM numbers(70)", "CSVWithNames"))

    (tmp_path / "other").write_bytes(server.query("SELECT 1 AS id", "Native"))
    assert "other: its columns differ" in colwire.fails("cat", "a", "other", cwd=tmp_path)


def test_limit_stops_before_later_damage(colwire, dump):
    assert colwire("cat", "--limit", ROWS, stdin=dump.blocks[0] + b"\xff" * 20) == dump.texts[0]


@pytest.fixture
def closed_pipe():
    read_end, write_end = os.pipe()
    os.close(read_end)
    yield write_end
    os.close(write_end)


@pytest.mark.parametrize("command", [["cat"], ["convert", "-", "-"]])
def test_a_closed_pipe_ends_quietly(colwire, dump, closed_pipe, command):
    done = subprocess.run([colwire.path, *command], input=dump.data, stdout=closed_pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_a_closed_pipe_for_its_messages_leaves_nothing_of_a_convert(colwire, dump, closed_pipe, tmp_path):
    command = [colwire.path, "convert", "-", "out.native", "--salvage"]
    done = subprocess.run(command, input=dump.with_block(5, b"damage"), stderr=closed_pipe, cwd=tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (-signal.SIGPIPE, [])


def test_timezone_applies_to_types_without_one(colwire, server):
    sql = "SELECT toDateTime(1700000000) AS t, toDateTime64(1700000000, 3, 'UTC') AS u"
    want = server.query(sql, session_timezone="Asia/Kathmandu")
    assert colwire.cat(server.query(sql, "Native"), "--timezone", "Asia/Kathmandu") == want


@pytest.mark.parametrize(
    ("written", "options", "advice"),
    [
        ({"compress": 1}, [], "pass --compressed"),
        ({"client_protocol_version": 54454}, [], "--revision"),
        ({"client_protocol_version": 54488}, [], "--revision"),
        ({"client_protocol_version": 54488, "compress": 1}, ["--compressed"], "--revision"),
        ({"output_format_native_encode_types_in_binary_format": 1}, [], "pass --binary-types"),
        ({}, ["--compressed"], "leave out --compressed"),
        ({}, ["--revision", 54488], "pass --revision 0"),
        ({}, ["--binary-types"], "leave out --binary-types"),
        ({"format": "CSVWithNames"}, [], "--input-format"),
    ],
)
def test_a_missing_option_is_named(colwire, server, written, options, advice):
    data = server.query(rows_sql(0), **({"format": "Native"} | written))
    assert advice in colwire.fails("cat", *options, stdin=data)


@pytest.mark.parametrize(("parameters", "options"), [("", []), ("&compress=1", ["--compressed"])])
def test_a_dump_that_ends_in_the_trailer_gives_the_servers_error(colwire, server, parameters, options):
    sql = "SELECT sipHash128(number), throwIf(number = 400000, 'on purpose') FROM numbers(500000) FORMAT Native"
    saved = subprocess.run(
        ["curl", "-s", f"{server.http_url}/?max_threads=1{parameters}", "-d", sql], capture_output=True
    )
    report = colwire.fails("check", "-", *options, stdin=saved.stdout)
    assert re.search(r"Code: 395\..*on purpose", report)
    assert re.search(r"intact before that: [1-9]\d{5} rows", report)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["nonsense"],
        ["convert", "-"],
        ["cat", "--format", "nonsense"],
        ["cat", "--limit", "-1"],
        ["cat", "--columns", "absent"],
        ["cat", "--timezone", "Mars/Olympus"],
        ["cat", "--structure", "a Nonsense"],
        ["cat", "--format", "CSV", "--out-revision", "54454"],
        ["compress", "--compress", "gzip"],
    ],
)
def test_bad_usage_has_status_2(colwire, dump, arguments):
    assert colwire.fails(*arguments, status=2, stdin=dump.data)


def test_every_command_has_help_with_examples(colwire):
    commands = re.findall(r"^  (\w+)  ", colwire("--help").decode().split("Subcommands:")[1], re.MULTILINE)
    assert {"cat", "convert", "inspect", "check", "compress", "decompress"} <= set(commands)
    for command in commands:
        assert f"colwire {command} " in colwire(command, "--help").decode().split("Examples:")[1]
    assert re.fullmatch(rb"colwire \d+\.\d+\.\d+\n", colwire("--version"))


def test_inspect_accounts_for_every_byte(colwire, server, dump):
    frames = Dump(server, **LZ4_FRAMES).data
    report = json.loads(colwire("inspect", "-", "--json", "--compressed", stdin=frames))
    columns = report.pop("columns")
    assert report == {
        "format": "Native",
        "bytes": len(frames),
        "rows": 500,
        "blocks": 10,
        "frames": 10,
        "methods": {"LZ4": 10},
    }
    assert [column["name"] for column in columns] == ["id", "name", "items", "kind"]
    assert columns[0] == {
        "name": "id",
        "type": "UInt64",
        "bytes": BLOCKS * (len(b"\2id\6UInt64") + ROWS * 8),
        "kinds": {},
    }
    assert sum(column["bytes"] for column in columns) == len(dump.data) - 2 * BLOCKS
    assert re.search(
        r"^id +4\.0 KiB +\d+\.\d% █+.* UInt64$", colwire("inspect", "-", stdin=dump.data).decode(), re.MULTILINE
    )


def test_inspect_shows_kinds(colwire):
    path = next(path for path in sorted(CAPTURED.glob("sparse*.native")))
    assert b"; sparse in " in colwire("inspect", path, "--revision", 54488)


def read_terminal(terminal):
    shown = b""
    try:
        while chunk := os.read(terminal, 65536):
            shown += chunk
    except OSError:  # The other end has closed.
        pass
    os.close(terminal)
    return shown


def test_a_terminal_gets_a_table_and_no_control_characters(colwire, server):
    data = server.query(r"SELECT '\e[2J' AS `\e[1m`", "Native")
    for command in ("cat", "inspect"):
        terminal, other_end = pty.openpty()
        subprocess.run([colwire.path, command, "-"], input=data, stdout=other_end, check=True)
        os.close(other_end)
        shown = read_terminal(terminal)
        assert b"\x1b" not in shown
        assert rb"\x1B[1m" in shown
        assert ("│".encode() in shown) == (command == "cat")


def test_long_work_shows_progress_on_a_terminal(colwire, dump):
    terminal, other_end = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": other_end}
    with subprocess.Popen([colwire.path, "check", "-"], **pipes) as process:
        process.stdin.write(dump.data * 100)
        time.sleep(0.5)
        process.communicate(dump.data)
    os.close(other_end)
    assert re.search(rb"iB/s.*\r\x1b\[K$", read_terminal(terminal))


def test_a_structure_for_native_gets_a_warning(colwire):
    done = colwire.run("cat", "-", "--structure", "s String", stdin=b"\x01\x01\x01n\x05UInt8\x07")
    assert (done.returncode, done.stdout) == (0, b"7\n") and b"--structure is not used" in done.stderr
