"""An array in each of Arrow's layouts, as pyarrow makes it, with the type and the TSV that it stands for."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa

LONG = "more than twelve bytes"


def dense(ids, offsets, children, codes=None):
    return pa.UnionArray.from_dense(pa.array(ids, pa.int8()), pa.array(offsets, pa.int32()), children, type_codes=codes)


def sparse(ids, children, codes=None):
    return pa.UnionArray.from_sparse(pa.array(ids, pa.int8()), children, type_codes=codes)


MIXED = dense([5, 2, 5, 2], [0, 0, 1, 1], [pa.array([7, None]), pa.array(["x", "7"])], codes=[5, 2])
INT_OR_STRING = "Variant(Int64, String)"

UNIONS = {
    "dense": (MIXED, INT_OR_STRING, ["7", "x", r"\N", "7"]),
    "sparse": (sparse([1, 0, 1], [pa.array([1, 2, 3]), pa.array(["a", "b", None])]), INT_OR_STRING, ["a", "2", r"\N"]),
    "one type twice": (
        sparse([0, 1], [pa.array(["a", "b"]), pa.array(["c", "d"]).dictionary_encode()]),
        "Variant(String)",
        ["a", "d"],
    ),
    "null child": (dense([0, 1], [0, 0], [pa.nulls(1), pa.array([True])]), "Variant(Bool)", [r"\N", "true"]),
    "only nulls": (sparse([0, 0], [pa.nulls(2)]), "Nullable(Nothing)", [r"\N", r"\N"]),
    "composites": (
        dense([0, 1, 0], [0, 0, 1], [pa.array([[1], None]), pa.array([{"a": 0.5}])]),
        "Variant(Array(Nullable(Int64)), Tuple(a Nullable(Float64)))",
        ["[1]", "(0.5)", r"\N"],
    ),
    "in a union": (
        dense([0, 1, 0], [0, 0, 1], [MIXED, pa.array([0.5])]),
        "Variant(Float64, Int64, String)",
        ["7", "0.5", "x"],
    ),
    "in a list": (pa.ListArray.from_arrays([0, 1, 4], MIXED), f"Array({INT_OR_STRING})", ["[7]", "['x',NULL,'7']"]),
    "in a dictionary": (pa.DictionaryArray.from_arrays([3, None, 0], MIXED), INT_OR_STRING, ["7", r"\N", "7"]),
}

SAMPLES = UNIONS | {
    "bools": (pa.array([True, None]), "Nullable(Bool)", ["true", r"\N"]),
    "decimals": (pa.array([Decimal("1.5")], pa.decimal128(5, 2)), "Nullable(Decimal(5, 2))", ["1.5"]),
    "times": (pa.array([dt.time(1)], pa.time32("s")), "Nullable(Time64(0))", ["01:00:00"]),
    "strings": (pa.array(["a", None, ""]), "Nullable(String)", ["a", r"\N", ""]),
    "views": (pa.array([LONG, None, "a"], pa.string_view()), "Nullable(String)", [LONG, r"\N", "a"]),
    "dictionary": (pa.array(["a"] * 5).dictionary_encode(), "LowCardinality(Nullable(String))", ["a"] * 5),
    "runs": (pa.RunEndEncodedArray.from_arrays([2, 3], [7, None]), "Nullable(Int64)", ["7", "7", r"\N"]),
    "list views": (pa.ListViewArray.from_arrays([1, 0], [1, 2], [4, 5]), "Array(Nullable(Int64))", ["[5]", "[4,5]"]),
    "fixed lists": (pa.FixedSizeListArray.from_arrays(pa.array([4, 5]), 2), "Array(Nullable(Int64))", ["[4,5]"]),
    "maps": (pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())), "Map(String, Nullable(Int8))", ["{'k':1}"]),
}
