"""`colwire frame` and `colwire unframe`, against ClickHouse 26.9's own packets."""

import base64
import json

import pytest

from gateways import FRAMINGS
from harness import assert_same

# Bytes that JSON escapes, passes on although they are not UTF-8, or treats as line ends.
ODD_TEXT = r"SELECT concat('a/\"\\', char(1, 127, 255, 226, 128, 168), toString(number)) FROM numbers(5)"
SLOW = "SELECT number, sleep(0.02) FROM numbers(4) SETTINGS max_block_size = 1, interactive_delay = 1000"

each_framing = pytest.mark.parametrize("framing", FRAMINGS)


def packets(framing, stream):
    end = b"\n\n" if framing == "EventStream" else b"\n"
    return [packet + end for packet in stream.split(end)[:-1]]


def is_kind(packet, kind):
    return packet.startswith((b"event: %b\n" % kind, b'{"packet":"%b"' % kind))


@each_framing
@pytest.mark.parametrize("sql", [ODD_TEXT, "SELECT number % 2 AS k, count() FROM numbers(9) GROUP BY k WITH TOTALS"])
def test_unframes_to_the_plain_output(colwire, newest_server, framing, sql):
    stream = newest_server.query(sql, "TSV", framing_output_format=framing, extremes=1)
    assert_same(colwire("unframe", "--framing", framing, stdin=stream), newest_server.query(sql, "TSV", extremes=1))


@each_framing
def test_frames_as_the_server_does(colwire, newest_server, framing):
    theirs = packets(framing, newest_server.query(ODD_TEXT, "TSV", framing_output_format=framing))
    plain = newest_server.query(ODD_TEXT, "TSV")
    stream = colwire("frame", "--framing", framing, stdin=plain)
    *data, last = packets(framing, stream)
    assert data == [packet for packet in theirs if is_kind(packet, b"data")]
    assert is_kind(last, b"progress")
    assert colwire("unframe", "--framing", framing, stdin=stream) == plain


def test_frames_long_text_without_splitting_a_character(colwire):
    text = "€" * 1_000_000
    stream = colwire("frame", "--framing", "JSONEachPacketString", stdin=text.encode())
    assert "".join(json.loads(line.decode()).get("data", "") for line in stream.splitlines()) == text


def test_frames_any_bytes_in_base64(colwire):
    data = bytes(range(256)) * 5000
    stream = colwire("frame", "--framing", "JSONEachPacketBase64", stdin=data)
    assert b"".join(base64.b64decode(json.loads(line).get("data", "")) for line in stream.splitlines()) == data


@each_framing
def test_a_stream_cut_after_any_packet_with_data_fails(colwire, newest_server, framing, tmp_path):
    whole = packets(framing, newest_server.query(SLOW, "TSV", framing_output_format=framing))
    first_data = next(index for index, packet in enumerate(whole) if is_kind(packet, b"data"))
    for count in range(first_data + 1, len(whole)):
        colwire.fails("unframe", "--framing", framing, "-", tmp_path / "out", stdin=b"".join(whole[:count]))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "command",
    [["unframe"], ["cat", "--input-format=TSVWithNames", "--structure=number UInt64", "--format=TSVWithNames"]],
)
def test_says_what_an_empty_result_cannot_prove(colwire, newest_server, command):
    def stream(sql, format):
        return newest_server.query(sql, format, framing_output_format="EventStream")

    unframe = [*command, "--framing", "EventStream"]
    filtered = "SELECT number FROM numbers(5) WHERE sipHash64(number) = 0"
    nothing = b"" if command == ["unframe"] else b"number\n"
    header_only = stream("SELECT 1 AS number WHERE 0", "TSVWithNames")
    for data, want in [(stream(filtered, "TSV"), nothing), (header_only, b"number\n")]:
        done = colwire.run(*unframe, stdin=data)
        assert (done.returncode, done.stdout) == (0, want) and b"empty" in done.stderr
    assert "--allow-unconfirmed" in colwire.fails(*unframe, stdin=stream(filtered, "TSVWithNames"))
    assert colwire(*unframe, "--allow-unconfirmed", stdin=stream(filtered, "TSVWithNames")) == b"number\n"
