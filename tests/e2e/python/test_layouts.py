"""Each of Arrow's layouts, imported and then read by a server."""

import io
import struct

import duckdb
import pyarrow as pa
import pytest

import colwire as cw
from arrow_samples import LONG, MIXED, SAMPLES


def native(data, **options):
    cw.write(file := io.BytesIO(), data, **options)
    return file.getvalue()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_layout_gives_its_values_whole_and_sliced(newest_server, name):
    array, type, lines = SAMPLES[name]
    for first in range(min(2, len(array))):
        text = newest_server.read(native(pa.table({"c": array[first:]})))
        assert text.decode().split("\n") == ["c", type, *lines[first:], ""]


def test_a_unions_values_keep_their_alternatives(newest_server):
    text = newest_server.read(native(pa.table({"c": MIXED})), format="JSONCompactEachRow")
    assert text.replace(b"\n", b"") == b'[7]["x"][null]["7"]'


def test_a_union_converts_as_a_variant_does(newest_server):
    table = pa.table({"c": MIXED})
    assert newest_server.read(native(table, structure="c Nullable(String)"), format="TSV") == b"7\nx\n\\N\n7\n"
    with pytest.raises(cw.Error, match='row 2, column "c"'):
        native(table, structure="c Nullable(Int64)")


def test_duckdbs_unions(newest_server):
    rows = duckdb.sql("SELECT * FROM (VALUES (1::UNION(n INT, s TEXT)), ('one'), (NULL)) t(c)")
    assert newest_server.read(native(rows)) == b"c\nVariant(Int32, String)\n1\none\n\\N\n"


def test_a_malformed_array_is_refused_with_its_column():
    keys = pa.array([2**64 - 1], pa.uint64())
    table = pa.table({"c": pa.DictionaryArray.from_arrays(keys, pa.array(["a"]), safe=False)})
    with pytest.raises(cw.Error, match='column "c": expected a key of an Arrow dictionary'):
        native(table)


def ipc_file(path, array):
    table = pa.table({"c": array})
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write(table)
    return path


def test_a_file_with_a_union_or_a_view_that_leads_outside(colwire, tmp_path):
    assert colwire("cat", ipc_file(tmp_path / "union.arrow", MIXED)) == b"7\nx\n\\N\n7\n"
    path = ipc_file(tmp_path / "views.arrow", pa.array([LONG], pa.string_view()))
    view = struct.pack("<i4s", len(LONG), LONG[:4].encode())
    path.write_bytes(path.read_bytes().replace(view + bytes(4), view + struct.pack("<i", 9)))
    assert 'column "c": an Arrow string view names buffer 9' in colwire.fails("cat", path)


def test_the_runs_of_a_file_are_expanded_within_the_limit(colwire, tmp_path):
    path = ipc_file(tmp_path / "runs.arrow", pa.RunEndEncodedArray.from_arrays([1000], ["x" * 10_000]))
    assert colwire("check", path).startswith(b"ok: 1000 rows in 2 blocks")  # The first has no rows.
    blocks = int(colwire("check", path, "--max-block-bytes", 1_000_000).removeprefix(b"ok: 1000 rows in ").split()[0])
    assert blocks > 10
