"""Saved responses of servers that end a failed one without a tag."""

import pytest

from gateways import ask
from harness import assert_same

ROWS = "SELECT concat('user-', toString(number + throwIf(number = {}, '{}'))) AS s{} FROM numbers(10000000)"
SECOND_COLUMN = ", 'x' AS t"
TEXT = ["TSV", "TSVRaw", "TSVWithNamesAndTypes", "CSV", "CSVWithNames", "Values", "JSONEachRow", "JSONCompactEachRow"]
FORMATS = [*TEXT, "JSONCompactEachRowWithNamesAndTypes", "RowBinary", "RowBinaryWithNamesAndTypes", "Native"]


@pytest.fixture(scope="module", params=["24.8", "25.8"])
def port(request, servers):
    return servers(request.param).http_port


def saved(port, sql, format, **settings):
    """All that arrives. With these settings, every block before a failure does."""
    settings = {"max_threads": 1, "output_format_parallel_formatting": 0, "max_block_size": 50_000} | settings
    return ask(port, sql, default_format=format, **settings).body


def read(colwire, dump, format, *options):
    return colwire.run("cat", "--input-format", format, "--format", "TSV", *options, stdin=dump)


def expect_failure(done, rows, code=395):
    assert done.returncode == 1
    message = next(line for line in done.stderr.splitlines() if b"--structure is not used" not in line)
    assert f": Code: {code}. DB::Exception: ".encode() in message
    assert_same(done.stdout, rows)


def users(count, rest=b""):
    return b"".join(b"user-%d%s\n" % (number, rest) for number in range(count))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("more", ["", SECOND_COLUMN])
def test_a_late_failure_follows_the_good_rows(colwire, port, format, more):
    dump = saved(port, ROWS.format(200_000, "far", more), format)
    rows = users(200_000, b"\tx" if more else b"")
    structure = ["--structure", "s String, t String" if more else "s String"]
    # The limit makes the stretches of text short, so that the threads have some.
    for options in (["--threads", 1], ["--threads", 3, "--max-block-bytes", 8 << 20], ["--max-errors", 9]):
        expect_failure(read(colwire, dump, format, *structure, *options), rows)
    if format != "RowBinary":
        expect_failure(read(colwire, dump, format), rows)


@pytest.mark.parametrize("format", ["JSON", "JSONCompact"])
@pytest.mark.parametrize("as_member", [0, 1])
@pytest.mark.parametrize("rows", [0, 50_000])
def test_a_failure_in_a_document(colwire, port, format, as_member, rows):
    dump = saved(port, ROWS.format(rows, "far", ""), format, http_write_exception_in_output_format=as_member)
    expect_failure(read(colwire, dump, format), users(dump.split(b"Code: 395")[0].count(b"user-")))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("threads", [1, 3])
def test_a_late_failure_in_frames(colwire, port, format, threads):
    dump = saved(port, ROWS.format(400_000, "far", ""), format, compress=1)
    count = colwire("decompress", stdin=dump).split(b"Code: 395")[0].count(b"user-")
    assert count > 0
    done = read(colwire, dump, format, "--compressed", "--structure", "s String", "--threads", threads)
    expect_failure(done, users(count))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("compress", [0, 1])
def test_a_failure_before_any_row(colwire, port, format, compress):
    dump = saved(port, ROWS.format(0, "soon", ""), format, compress=compress)
    expect_failure(read(colwire, dump, format, "--structure", "s String", *["--compressed"] * compress), b"")


@pytest.mark.parametrize("format", ["TSV", "CSV", "Values", "JSONCompactEachRow", "RowBinary", "Native"])
@pytest.mark.parametrize(
    "message",
    [
        r"two\nlines\tand a tab",
        r"tried:\n\nCode: 210. DB::NetException: no. (NETWORK_ERROR) (version 24.8.4.1)\n",
        "from another: Code: 60. DB::Exception: no",
        "long " * 1500,
    ],
    ids=["lines", "whole_message", "quoted_message", "long"],
)
def test_the_message_may_hold_anything(colwire, port, format, message):
    dump = saved(port, ROWS.format(200_000, message, ""), format)
    expect_failure(read(colwire, dump, format, "--structure", "s String"), users(200_000))


@pytest.mark.parametrize(
    ("format", "settings"),
    [
        ("TSV", {"stacktrace": 1}),
        ("JSONEachRow", {"http_write_exception_in_output_format": 0}),
        ("JSONCompactEachRow", {"http_write_exception_in_output_format": 0}),
        ("JSONEachRow", {"output_format_json_array_of_rows": 1}),
        ("PrettyJSONEachRow", {}),
    ],
)
def test_settings_that_change_the_ending(colwire, port, format, settings):
    dump = saved(port, ROWS.format(200_000, "far", ""), format, **settings)
    expect_failure(read(colwire, dump, format.removeprefix("Pretty")), users(200_000))


@pytest.mark.parametrize("format", ["TSV", "CSV"])
def test_a_failure_in_the_middle_of_a_row(colwire, port, format):
    label = "CAST(toInt8(if(number = 200000, 5, 1)) AS Enum8('x' = 1))"
    dump = saved(port, f"SELECT concat('user-', toString(number)), {label} FROM numbers(300000)", format)
    code = int(dump.split(b"Code: ")[1].split(b".")[0])
    expect_failure(read(colwire, dump, format), users(200_000, b"\tx"), code)


def message_of(port, sql):
    """As system.query_log has it, and as a literal."""
    message = ask(port, sql).body.removesuffix(b"\n")
    assert message.startswith(b"Code: ")
    return f"unhex('{message.hex()}')"


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("columns", ["'a' AS a, {0} AS exception", "{0} AS exception, 'a' AS a", "{0} AS a, {0} AS b"])
@pytest.mark.parametrize("count", [1, 3])
def test_messages_in_a_good_dump_are_values(colwire, port, format, columns, count):
    sql = f"SELECT {columns.format(message_of(port, 'SELECT * FROM nowhere.t'))} FROM numbers({count})"
    structure = ", ".join(column.split(" AS ")[1] + " String" for column in columns.split(", "))
    done = read(colwire, saved(port, sql, format), format, "--structure", structure)
    assert (done.returncode, done.stdout) == (0, saved(port, sql, "TSV"))


@pytest.mark.parametrize("format", ["TSV", "CSV", "Values", "JSONEachRow", "RowBinaryWithNamesAndTypes", "Native"])
@pytest.mark.parametrize("count", [1, 3])
def test_a_column_of_messages_is_told_by_its_quoting(colwire, port, format, count):
    message = message_of(port, "SELECT throwIf(1, 'quoted')")
    sql = f"SELECT {message} AS exception FROM numbers({count})"
    done = read(colwire, saved(port, sql, format), format, "--structure", "exception String")
    assert (done.returncode, done.stdout) == (0, saved(port, sql, "TSV"))


@pytest.mark.parametrize("format", ["TSV", "TSVRaw", "JSONCompactEachRow"])
def test_a_last_row_that_cannot_be_told_has_a_way_out(colwire, port, format):
    sql = f"SELECT {message_of(port, 'SELECT * FROM nowhere.t')} FROM numbers(3)"
    dump, rows = saved(port, sql, format), saved(port, sql, "TSV")
    done = read(colwire, dump, format)
    expect_failure(done, b"".join(rows.splitlines(keepends=True)[:2]), code=81)
    assert b"pass --errors-as-data" in done.stderr
    done = read(colwire, dump, format, "--errors-as-data")
    assert (done.returncode, done.stdout) == (0, rows)


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_dump_of_messages_keeps_them(colwire, port, format):
    message = message_of(port, "SELECT * FROM nowhere.t")
    sql = f"SELECT {message} AS s FROM numbers({{}}) WHERE NOT throwIf(number = 50000)"
    done = read(colwire, saved(port, sql.format(60_000), format), format, "--structure", "s String")
    expect_failure(done, saved(port, sql.format(50_000), "TSV"))
