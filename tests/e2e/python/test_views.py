"""Arrow's string views, mapped files and threads give the values that a server has."""

import json

import pyarrow
import pytest

import colwire

SQL = """
SELECT repeat(['a', 'é', '/'][number % 3 + 1], number % 300) AS text, nullIf(toString(number), '7') AS maybe,
       [text, ''] AS list, toLowCardinality(toString(number % 3)) AS key, toIPv4(number) AS address
FROM numbers(9000)"""


@pytest.fixture(scope="module")
def rows(server):
    return [json.loads(line) for line in server.query(SQL, "JSONEachRow").splitlines()]


@pytest.fixture(params=["file", "mapped file", "frames", "server"])
def result(request, server, tmp_path):
    if request.param == "server":
        return colwire.connect(server.tcp_url).query(SQL, threads=2)
    path = tmp_path / "rows.native"
    path.write_bytes(server.query(SQL, "Native"))
    if request.param == "frames":
        colwire.write(path, colwire.read(path), compression="lz4")
    return colwire.read(path, memory_map=request.param != "file", compressed=request.param == "frames", threads=2)


def test_a_consumer_that_asks_for_views_gets_them(result, rows):
    wish = pyarrow.schema([("text", pyarrow.string_view())]).__arrow_c_schema__()
    table = pyarrow.RecordBatchReader._import_from_c_capsule(result.__arrow_c_stream__(wish)).read_all()
    table.validate(full=True)
    assert table.schema.field("text").type == table.schema.field("list").type.value_type == pyarrow.string_view()
    assert table.to_pylist() == rows


def test_the_default_types_have_no_views(result, rows):
    table = result.to_arrow()
    assert table.schema.field("text").type == pyarrow.large_string()
    assert table.to_pylist() == rows


def test_polars_gets_the_same_values(result, rows):
    assert result.to_polars().to_dicts() == rows


@pytest.mark.parametrize("size", [0, 200])
def test_bytes_that_are_no_text_are_refused_beside_any_length(server, size):
    dump = server.query(f"SELECT arrayJoin([repeat('a', {size}), unhex('80')]) AS text", "Native")
    with pytest.raises(colwire.Error, match="expected UTF-8 text"):
        colwire.read(dump).to_polars()
