"""Writes fuzz/seeds from the tests' fixtures, and from servers' answers to the tests' queries.

    PYTHONPATH=tools tools/python tests/e2e/fuzz_seeds.py

It is needed again when a target changes the order of its choices, which the replay test then notices.
"""

import ctypes
import gzip
import itertools
import json
import random
import struct
import zlib
from pathlib import Path

import pyarrow as pa

import test_codecs
import test_states
from arrow_samples import SAMPLES
from clickhouse_server import serve
from corpus import CAPTURED, CAPTURES, CASES, DATA, RANDOM_CASES, read_lines
from harness import ROOT, Colwire, Server, table
from proxies import HOST, Proxy
from test_hostile import varuint

RELEASE = DATA / "releases" / "0.1.0"
MOST_BYTES = 3000  # Longer ones slow the fuzzer down.
QUERIES = [case for case in CASES if not case.skip]

# As the targets list them.
REVISIONS = [0, 1, 54337, 54405, 54452, 54454, 54455, 54465, 54473, 54478, 54480, 54482, 54483, 54491, 54492, 54493]
FAMILIES = ["TSV", "TSVRaw", "CSV", "JSONCompactEachRow", "RowBinary", "JSON", "JSONEachRow", "Values"]
HEADERS = ["", "WithNames", "WithNamesAndTypes"]
FRAMINGS = ["EventStream", "JSONEachPacketBase64", "JSONEachPacketString"]


def seed(data, *choices):
    """An input for `Case` in fuzz/harness.hpp. A choice is a flag, or a number and a count; later ones are random."""
    data = data.encode() if isinstance(data, str) else data
    bits = random.Random(zlib.crc32(data)).getrandbits(64)
    for choice in reversed(choices):
        number, count = choice if isinstance(choice, tuple) else (choice, 2)
        bits = bits << (count - 1).bit_length() | number
    return (bits % 2**64).to_bytes(8, "little") + data


def state_queries():
    """A column of three states for each function of the tests."""
    for names, call, arguments in test_states.CALLS:
        for index, name in enumerate(names.split()):
            argument = arguments[zlib.crc32(f"{name}{index}".encode()) % len(arguments)]
            yield test_states.grouped([f"{name}State{call.replace('X', argument)}"], rows=6, starts=(1, 3))
    for state in test_states.VERSIONED:
        yield test_states.grouped([state], rows=6, starts=(1, 3))


def columns_of(server, sql, **settings):
    rows = server.query(f"DESCRIBE ({sql})", "JSONCompactEachRow", print_pretty_type_names=0, **settings)
    return [json.loads(row)[:2] for row in rows.splitlines()]


def structure_of(server, case):
    return ", ".join(f"c{i} {type}" for i, (_, type) in enumerate(columns_of(server, case.sql, **case.settings)))


def types_of(server):
    columns = [columns_of(server, case.sql, **case.settings) for case in QUERIES + RANDOM_CASES[:12]]
    columns += [columns_of(server, sql) for sql in list(state_queries())[::3]]
    return sorted({type for each in columns for _, type in each})


def type_strings(server):
    yield from (seed(type, False) for type in types_of(server))
    yield from (seed(structure_of(server, case), True) for case in QUERIES[::6])


def binary_types(server):
    for type in types_of(server):
        sql = f"SELECT * FROM null($$c {type}$$)" if "Nothing" not in type else "SELECT [] AS c LIMIT 0"
        head = server.query(sql, "RowBinaryWithNamesAndTypes", output_format_binary_encode_types_in_binary_format=1)
        yield seed(head.removeprefix(b"\x01\x01c"))


def block(data, revision=0, binary_types=False, compressed=False, structure="", salvage=False):
    place = max(index for index, known in enumerate(REVISIONS) if known <= revision)
    data = f"{structure}\n".encode() + data if structure else data
    return seed(data, (place, len(REVISIONS)), binary_types, compressed, bool(structure), salvage)


def blocks(server):
    for capture in CAPTURES:
        if capture["kind"] == "native" and "skip" not in capture:
            data = (CAPTURED / f"{capture['name']}.native").read_bytes()
            yield block(data, capture["revision"], compressed=capture["compressed"])
    for entry in read_lines(RELEASE / "manifest.jsonl"):
        options, data = entry["options"], (RELEASE / entry["file"]).read_bytes()
        values = dict(itertools.pairwise(options))
        if entry["file"].endswith((".native", ".buffers")):
            wire = (int(values.get("--revision", 0)), "--binary-types" in options, "--compressed" in options)
            yield block(data, *wire, values.get("--structure", ""))
            if len(data) < 400 or "--compressed" in options:
                yield block(data + b"damage" + data, *wire, values.get("--structure", ""), salvage=True)
    for case in QUERIES:
        yield block(case.ask(server, "Native"))
        flattened = {"output_format_native_use_flattened_dynamic_and_json_serialization": 1}
        yield block(case.ask(server, "Native", client_protocol_version=54492, **flattened), 54492)
    yield from (block(server.query(sql, "Native")) for sql in state_queries())


def frames(server):
    for codec, types, values in test_codecs.COLUMNS:
        columns = [(type, value.format(type=type)) for type in types[:4] for value in list(values.values())[-2:]]
        definition = ", ".join(f"c{index} {type} CODEC({codec})" for index, (type, _) in enumerate(columns))
        storage = "SETTINGS min_bytes_for_wide_part = 0, ratio_of_defaults_for_sparse_serialization = 1"
        definition = f"({definition}) ENGINE = MergeTree ORDER BY tuple() {storage}"
        with table(server, definition, allow_suspicious_codecs=1, enable_alp_codec=1) as name:
            server.query(f"INSERT INTO {name} SELECT {', '.join(value for _, value in columns)} FROM numbers(12)")
            part = server.query(f"SELECT path FROM system.parts WHERE table = '{name}'", "TSVRaw").decode().strip()
            yield from (seed(Path(part, f"c{index}.bin").read_bytes(), False, False) for index in range(len(columns)))
    for name in ("lz4hc_u64", "zstd_string", "t64_u8", "t64bit_u8", "multiple_delta_lz4", "multiple_t64_lz4"):
        yield seed((CAPTURED / f"codec_{name}.frames").read_bytes() * 2, True, False)
    yield from (seed(path.read_bytes()) for path in sorted(DATA.glob("outfile/numbers.*")))


def framings(_):
    for path in sorted([*DATA.glob("framing/*.*"), *RELEASE.glob("repeats.*")]):
        if path.suffix[1:] in FRAMINGS:
            yield seed(path.read_bytes(), (FRAMINGS.index(path.suffix[1:]), 5))
    log = (
        '{"event_time":"2026-01-02 03:04:05.000006","host_name":"h","query_id":"q","thread_id":"7",'
        '"priority":"Debug","source":"s","text":"\\u00e9\\ud83d\\ude00\\n"}'
    )
    event = (
        '[{"host_name":"h","current_time":"2026-01-02 03:04:05","thread_id":"0",'
        '"type":"gauge","name":"n","value":"-1"}]'
    )
    packets = {"log": log, "profile_events": event, "progress": '{"result_rows":"1"}'}
    yield seed("".join(f"event: {kind}\ndata: {body}\n\n" for kind, body in packets.items()), (0, 5))
    yield seed("".join(f'{{"packet":"{kind}","{kind}":{body}}}\n' for kind, body in packets.items()), (2, 5))
    message, tag, marker = (
        "Code: 395. DB::Exception: failed. (THROWN) (version 26.7.1.1)\n",
        "t" * 16,
        "\r\n__exception__\r\n",
    )
    yield seed(f"{tag}\n1\n{marker}{tag}\r\n{message}{len(message)} {tag}{marker}", (4, 5))
    yield seed(f"\n1\n{message}", (4, 5))


def tcp_packets(colwire, server):
    queries = [
        ["SELECT number AS n, toString(n) AS s, [now()] AS a FROM numbers(3) LIMIT 2"],
        ["SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS", "--setting", "extremes=1"],
        ["SELECT throwIf(number = 1) FROM numbers(2)"],
        ["SELECT 1", "--setting", "send_logs_level=information"],
    ]
    is_new = "session_timezone" in server.settings
    quiet = ["--setting", "send_profile_events=0"] if is_new else []
    runs = [["query", *query, *quiet] for query in queries] + [["query", "SELECT 1 WHERE 0"]]
    with table(server, "(a UInt8 DEFAULT 1) ENGINE = Memory") as name:
        runs.append(["insert", name, "-", "--input-format", "TSV", *quiet])
        for (command, *arguments), compression in itertools.product(runs, ["none", "lz4"]):
            with Proxy(server.host, server.tcp_port) as proxy:
                url = f"clickhouse://{HOST}:{proxy.port}?compression={compression}"
                colwire.run(command, url, *arguments, stdin=b"2\n")
            yield seed(bytes(proxy.down), compression != "none", False)


def text(data, family, header="", structure=""):
    data = data.encode() if isinstance(data, str) else data
    data = f"{structure}\n".encode() + data if structure else data
    layout = [(FAMILIES.index(family), 8), (HEADERS.index(header), 3), bool(structure)]
    return seed(data, *layout, False, False, False, (0, 3), False, True, (0, 4), (0, 4), (0, 4), False)


def text_formats(server):
    grouped = "SELECT toString(number % 2) AS k, [count() / 0] AS a FROM numbers(3) GROUP BY k WITH TOTALS"
    yield from (text(server.query(grouped, format, extremes=1), "JSON") for format in ("JSON", "JSONCompact"))
    for index, case in enumerate(case for case in QUERIES if "parse" not in case.skip):
        family = ["TSV", "CSV", "JSONCompactEachRow"][index % 3]
        for typed in (family, "RowBinary"):
            yield text(case.ask(server, typed + HEADERS[2]), typed, HEADERS[2])
        plain = ["Values", "TSV", "CSV", "JSONCompactEachRow"][index % 4]
        structure = structure_of(server, case)
        plain = "TSV" if "Nullable(Tuple" in structure else plain  # 26.9 has its own CSV for these.
        yield text(case.ask(server, plain), plain, structure=structure)
        if "Map(" not in structure:  # A map may repeat a key, which no inferred type takes.
            yield text(case.ask(server, "JSONEachRow"), "JSONEachRow")
    loose = ["1", "-2.5e3", "yes", "5 Mar 2024 9:30 PM", "31/01/2024", "2024-01-02T03:04:05.678+01:00", "[1,NULL]"]
    names = "abcdefg"
    yield text(f"{','.join(names)}\r\n" + ",".join(f'"{value}"' for value in loose) + "\r\n", "CSV")
    yield text("\t".join(loose) + "\n", "TSVRaw")
    yield text(
        "\t".join(loose) + "\n",
        "TSV",
        structure="a Decimal(9, 2), b Int64, c Bool, d DateTime, e Date, f DateTime64(3), g Dynamic",
    )
    yield text("(1, 'a', [(2.5, NULL)], {'k': true}), (2, 'b', [], {})", "Values")
    yield text('[{"a": {"b": [1, "x"]}, "c": null},\n {"c": "2024-01-02"}]', "JSONEachRow")


def request(target, body=None, **headers):
    body = body.encode() if isinstance(body, str) else body
    if body is not None and "Transfer_Encoding" not in headers:
        headers["Content_Length"] = len(body)
    lines = [f"{'GET' if body is None else 'POST'} {target} HTTP/1.1", "Host: localhost"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode() + (body or b"")


def gateway_requests(colwire):
    insert, rows = "/?query=INSERT+INTO+db.t+(a)+FORMAT+CSV", b"1\n" * 200
    requests = [
        request("/?query=SELECT+1&user=u&password=p&database=d&param_x=%41&query_id=q") * 2,
        request("/?wait_end_of_query=1&buffer_size=9", "SELECT 1 FORMAT JSON", Authorization="Basic dTpw"),
        request("/?compress=1&default_format=Native", "SELECT 1", Origin="https://example.com", X_ClickHouse_User="u"),
        request("/?send_progress_in_http_headers=1", "SELECT 1", Accept_Encoding="gzip;q=0.5, zstd;q=0"),
        request("/", "8\r\nSELECT 1\r\n0\r\n\r\n", Transfer_Encoding="chunked", Expect="100-continue"),
        request("/", "SELECT 1 SETTINGS format_csv_delimiter = ';'", X_ClickHouse_Format="CSV"),
        *(request(f"/?framing_output_format={name}&send_logs_source_regexp=a.*", "SELECT 1") for name in FRAMINGS),
        request(insert, rows),
        request(insert, gzip.compress(rows, mtime=0), Content_Encoding="gzip"),
        request(insert + "&decompress=1", colwire("compress", stdin=rows)),
    ]
    yield from (seed(each, (0, 4)) for each in requests)
    statements = [
        "WITH 1 AS `a b` SELECT {x:Array(String)}, $q$;$q$, 'it''s' /* c */",
        "SELECT 1 SETTINGS readonly = 0, a = 'b' FORMAT TSV; -- d",
        'INSERT INTO TABLE db."t" (a, `b`) SETTINGS async_insert = 1 VALUES (1, 2)',
        "INSERT INTO t FORMAT CSV\n1,2",
    ]
    yield from (seed(sql, (2, 4)) for sql in statements)
    urls = ["clickhouse://u:p%40@a:9000,[::1]/db?compression=zstd&read_timeout=1.5&x=y", "https://host?session=1"]
    yield from (seed(url, (3, 4)) for url in urls)


def arrow_field(field, array):
    """As fuzz/arrow_arrays.cpp reads one. @pre `array` is no slice."""

    def string(data):
        return varuint(len(data)) + data

    schema = (ctypes.c_char_p * 9)()  # An ArrowSchema, which starts with its format.
    field._export_to_c(ctypes.addressof(schema))
    format, type = schema[0], field.type
    if pa.types.is_run_end_encoded(type):
        children = [array.run_ends, array.values]
    elif pa.types.is_struct(type) or pa.types.is_union(type):
        children = [array.field(index) for index in range(type.num_fields)]
    else:
        children = [array.values] if type.num_fields else []
    buffers = array.buffers() if format.startswith(b"v") else array.buffers()[: type.num_buffers]
    if format.startswith(b"v"):
        buffers.append(pa.py_buffer(b""))  # For the sizes.
    elif format.startswith((b"+u", b"+r", b"n")):
        del buffers[0]  # The C interface has no place for the bitmap that these never have.
    flags = field.nullable + 2 * pa.types.is_dictionary(type)
    parts = [string(format), string(field.name.encode()), string((field.metadata or {}).get(b"clickhouse.type", b""))]
    parts.append(struct.pack("<BhhhBB", flags, len(array), 0, array.null_count, len(children), len(buffers)))
    parts += [b"\0" if buffer is None else b"\1" + string(buffer.to_pybytes()) for buffer in buffers]
    parts += [arrow_field(type.field(index), child) for index, child in enumerate(children)]
    if pa.types.is_dictionary(type):
        parts.append(arrow_field(pa.field("", type.value_type), array.dictionary))
    return b"".join(parts)


def arrow_arrays():
    def batch(field, array):
        rows = pa.StructArray.from_arrays([array], fields=[field])
        return arrow_field(pa.field("", rows.type), rows)

    for array, type, _ in SAMPLES.values():
        data = batch(pa.field("c", array.type), array)
        yield seed(data, False, False)
        yield seed(f"c {type}\n".encode() + data, False, True)
    with pa.ipc.open_stream(RELEASE / "types.lossless.arrows") as stream:
        first = stream.read_next_batch()
    yield from (seed(batch(*each), False, False) for each in zip(first.schema, first.columns, strict=True))


def write(target, seeds):
    kept = [each for each in dict.fromkeys(seeds) if len(each) <= MOST_BYTES]
    packed = b"".join(len(each).to_bytes(4, "little") + each for each in kept)
    (ROOT / "fuzz" / "seeds" / f"{target}.gz").write_bytes(gzip.compress(packed, mtime=0))
    print(f"{target}: {len(kept)} seeds")


def main():
    colwire = Colwire(ROOT / "build" / "colwire")
    write("gateway_requests", gateway_requests(colwire))
    write("arrow_arrays", arrow_arrays())
    with serve("26.9") as new, serve("18.16") as old:
        newest, oldest = Server(new.address), Server(old.address)
        for make in (type_strings, binary_types, blocks, frames, framings, text_formats):
            write(make.__name__, make(newest))
        write("tcp_packets", [*tcp_packets(colwire, newest), *tcp_packets(colwire, oldest)])


if __name__ == "__main__":
    main()
