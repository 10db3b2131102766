"""Queries that cover the types, written and random, and the bytes captured from a server."""

import json
import random
from dataclasses import dataclass, field

import pytest

from harness import ROOT, TSV

DATA = ROOT / "tests" / "data"
CAPTURED = DATA / "captured"

SCALARS = [
    *(f"{sign}Int{bits}" for sign in ("U", "") for bits in (8, 16, 32, 64, 128, 256)),
    *("Float32", "Float64", "Bool", "String", "FixedString(1)", "FixedString(7)"),
    *("Date", "Date32", "DateTime", "UUID", "IPv4", "IPv6"),
]
PARAMETRIC = [
    *("Decimal(7, 2)", "Decimal(18, 0)", "Decimal(30, 30)", "Decimal(76, 20)"),
    *("DateTime64(0)", "DateTime64(9)", "DateTime64(3, 'America/St_Johns')", "DateTime('Asia/Kathmandu')"),
    *("Enum8('a' = -128, 'b, (c' = 127)", r"Enum16('it\'s' = -300, '' = 0, 'z' = 30000)"),
]
MAP_KEYS = ["String", "UInt16", "UUID", "LowCardinality(String)", "Date"]


@dataclass(frozen=True)
class Case:
    name: str
    sql: str
    settings: dict = field(default_factory=dict)
    skip: list = field(default_factory=list)  # The checks that have no meaning for this query.

    def ask(self, server, format=TSV, **settings):
        return server.query(self.sql, format, **(self.settings | settings))


def random_type(rng, depth):
    if depth == 0 or rng.random() < 0.25:
        leaf, plain = rng.choice(SCALARS + PARAMETRIC), rng.choice(SCALARS)
        return rng.choice([leaf, f"Nullable({leaf})", f"LowCardinality({plain})", f"LowCardinality(Nullable({plain}))"])
    a, b, key = random_type(rng, depth - 1), random_type(rng, depth - 1), rng.choice(MAP_KEYS)
    return rng.choice([f"Array({a})", f"Tuple({a}, {b})", f"Tuple(x {a}, `y z` {b})", f"Map({key}, {a})"])


def random_case(seed):
    rng = random.Random(seed)
    structure = ", ".join(f"c{index} {random_type(rng, 3)}" for index in range(3))
    sql = f"SELECT * FROM generateRandom($${structure}$$, {seed}, 12, 3) LIMIT {rng.choice([1, 9, 300])}"
    return Case(f"random_{seed}", sql, {"max_block_size": 128})


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


CASES = [Case(**line) for line in read_lines(DATA / "cases.jsonl")]
SHORT_CASES = [case for case in CASES if not case.skip and case.name != "many_frames"]
RANDOM_CASES = [random_case(seed) for seed in range(36)]
CAPTURES = read_lines(CAPTURED / "manifest.jsonl")


def each_case(check):
    """Runs a test once for each `case` that suits `check`: read, write, wire, print, parse or query."""
    cases = [case for case in CASES + RANDOM_CASES if check not in case.skip]
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


def skip_if_csv_differs(server, case):
    if case.name == "nullable_tuple" and not server.is_before("26.9"):
        pytest.skip("26.9 has a Nullable(Tuple) as one field of CSV, and colwire follows 26.7")


def each_capture(kind):
    """Runs a test once for each readable `capture` of a kind: native or frames."""
    captures = [capture for capture in CAPTURES if capture["kind"] == kind and "skip" not in capture]
    return pytest.mark.parametrize("capture", captures, ids=lambda capture: capture["name"])
