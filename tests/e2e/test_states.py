"""AggregateFunction columns against real servers. States have no lengths, so a wrong layout shifts all that follows."""

import pytest

from harness import NEWEST_REVISION, assert_same

INTEGERS = ["toUInt8(n)", "toInt32(n)", "n", "nullIf(toUInt16(n), 0)"]
NUMBERS = [*INTEGERS, "toFloat32(n)", "n / 3"]
WIDE = ["toInt128(n)", "toUInt128(n)", "toInt256(n)", "toUInt256(n)"]
AMOUNTS = [*NUMBERS, *WIDE, "toDecimal32(n, 2)", "toDecimal128(n, 2)", "toDecimal256(n, 2)"]
ORDERED = [*NUMBERS, "toDate(n)", "toDateTime(n)"]
VALUES = [
    *AMOUNTS,
    *("toDate(n)", "toDate32(n)", "toDateTime64(n, 3)", "CAST(n % 2 AS Enum8('a' = 0, 'b' = 1))"),
    *("toIPv4(toUInt32(n))", "toIPv6(toIPv4(toUInt32(n)))", "reinterpretAsUUID(sipHash128(n))"),
    *("repeat(toString(n), n % 3)", "toFixedString(toString(n), 7)", "toLowCardinality(nullIf(toString(n), '0'))"),
    *("range(n % 3)", "(n, toString(n))", "map('k', n)", "CAST(tuple(n) AS Nullable(Tuple(UInt64)))"),
]
FEW = ["toUInt16(n)", "nullIf(toUInt32(n), 0)"]
QUANTILES = "{0} {0}Exact {0}ExactLow {0}ExactHigh {0}ExactInclusive {0}ExactExclusive {0}TDigest {0}Timing {0}BFloat16"
WEIGHTED_QUANTILES = (
    "{0}Deterministic {0}ExactWeighted {0}InterpolatedWeighted {0}ExactWeightedInterpolated "
    "{0}TDigestWeighted {0}TimingWeighted {0}BFloat16Weighted"
)

# Functions, their parameters and arguments, and what X stands for in those.
CALLS = [
    ("sum sumKahan sumWithOverflow avg sumCount groupArrayMovingSum groupArrayMovingAvg", "(X)", AMOUNTS),
    ("groupBitAnd groupBitOr groupBitXor groupBitmap", "(X)", INTEGERS),
    ("deltaSum varPop varSamp stddevPop stddevSamp skewPop skewSamp kurtPop kurtSamp", "(X)", NUMBERS),
    ("varPopStable varSampStable stddevPopStable stddevSampStable", "(X)", NUMBERS),
    ("avgWeighted covarPop covarSamp corr covarPopStable covarSampStable corrStable", "(X, X)", NUMBERS),
    ("deltaSumTimestamp", "(X, toDateTime(n))", ["n", "toFloat32(n)", "nullIf(toInt32(n), 0)"]),
    ("boundingRatio simpleLinearRegression intervalLengthSum", "(X, X)", NUMBERS),
    ("exponentialMovingAverage", "(1)(X, n)", FEW),
    ("studentTTest welchTTest", "(X, n % 2)", FEW),
    ("meanZTest", "(1., 1., 0.9)(X, n % 2)", FEW),
    ("count min max any anyLast anyHeavy groupArray groupUniqArray topK approx_top_k groupConcat", "(X)", VALUES),
    ("uniq uniqExact uniqHLL12 uniqCombined uniqCombined64 uniqUpTo entropy", "(X)", VALUES),
    ("uniq uniqExact uniqHLL12 uniqCombined uniqCombined64 uniqUpTo entropy", "(X, n)", FEW),
    ("argMin argMax argAndMin argAndMax", "(X, X)", VALUES),
    ("groupArray groupArrayLast groupArraySorted", "(3)(X)", VALUES),
    ("groupArraySample", "(3, 1)(X)", VALUES),
    ("groupArrayInsertAt", "(X, toUInt8(n % 5 * 2))", VALUES),
    ("topKWeighted approx_top_sum", "(X, n % 3 + 1)", VALUES),
    ("sumMap minMap maxMap sumMapWithOverflow", "([toString(n % 3)], [X])", AMOUNTS),
    ("sumMapFiltered sumMapFilteredWithOverflow", "([1, 2])([n % 3], [X])", FEW),
    ("groupBitmapAndIf groupBitmapOrIf groupBitmapXorIf", "(bitmapBuild([X]), n > 0)", ["toUInt16(n)", "n"]),
    (QUANTILES.format("quantile"), "(X)", NUMBERS),
    (QUANTILES.format("quantiles"), "(0.5, 0.9)(X)", FEW),
    (WEIGHTED_QUANTILES.format("quantile"), "(X, n % 3 + 1)", NUMBERS),
    (WEIGHTED_QUANTILES.format("quantiles"), "(0.5, 0.9)(X, n % 3 + 1)", FEW),
    ("quantileGK quantilesGK", "(100, 0.5)(X)", ORDERED),
    ("histogram", "(5)(X)", NUMBERS),
    ("windowFunnel", "(10)(X, n % 2 = 0, n % 3 = 0)", FEW),
    ("sequenceMatch sequenceCount", "('(?1)')(X, n % 2 = 0, n % 3 = 0)", FEW),
    ("retention", "(X = 1, n = 2)", FEW),
    # Combinators
    ("sumIf countIf uniqIf groupArrayIf sumOrNullIf sumIfOrNull uniqCombinedIf", "(X, n % 2 = 0)", FEW),
    ("sumIf countIf uniqIf groupArrayIf", "(X, nullIf(n % 2 = 0, 0))", FEW),
    ("maxIf maxArgMin sumCountArgMax", "(X, n % 2 = 0)", FEW),
    ("anyIf", "(X, n % 2 = 0)", VALUES),
    ("maxOrNull maxOrDefault maxDistinct", "(X)", VALUES),
    ("sumArray uniqArray sumForEach countForEach groupArrayArray sumOrNullForEach", "([X, X])", FEW),
    ("sumMap uniqMap avgMap", "(map(toString(n % 2), X))", FEW),
    ("sumMap", "(map(X, n))", ["toDate(n % 2)", "toFixedString('a', 2)", "toIPv6('::1')"]),
    ("sumResample uniqResample groupArrayResample", "(0, 5, 2)(X, n % 5)", FEW),
]

# These change their layout as they grow.
GROWING = [
    *(f"{name}State(n)" for name in ("uniq", "uniqHLL12", "groupBitmap", "quantile", "quantileTiming", "topK")),
    *(f"uniqCombined{bits}State({precision})(n)" for bits in ("", 64) for precision in range(12, 21)),
    "quantileDeterministicState(n, n)",
]

SUM_MAP = "sumMapState([n % 3], [toInt8(n % 2)], [toFloat32(n)])"
VERSIONED = [
    SUM_MAP,
    f"[({SUM_MAP}, 1)]",
    f"map('k', {SUM_MAP})",
    "anySimpleState(initializeAggregation('sumMapState', [n], [toUInt8(1)]))",
    "sumMapIfState([n % 3], [toUInt8(1)], n > 0)",
    "sumMapForEachState([[n % 3]], [[toUInt8(1)]])",
    "sumMapOrNullState([n % 3], [toUInt8(1)])",
    "maxMapResampleState(0, 2, 1)([n % 3], [toUInt8(1)], n % 2)",
    "groupBitmapOrIfState(bitmapBuild([n]), n > 0)",
    "quantileDeterministicState(nullIf(n, 0), n)",
    "quantileDeterministicForEachState([n], [n])",
]


def grouped(states, rows=100, starts=(1, 4, 24)):
    """Groups of growing size, of which the first has only the row in which every Nullable is NULL."""
    columns = ", ".join(f"{state} AS s{i}" for i, state in enumerate(states))
    group = " + ".join(f"(n >= {start})" for start in starts)
    return f"SELECT {columns} FROM (SELECT number AS n FROM numbers({rows})) GROUP BY {group} AS g ORDER BY g"


def assert_cut_like_the_server(colwire, server, sql):
    revision = NEWEST_REVISION[server.version]  # At this one it keeps the versions that it prints.
    data = server.query(sql, "Native", client_protocol_version=revision)
    assert_same(colwire.cat(data, "--revision", revision, format="TSV"), server.query(sql, "TSV"))


@pytest.mark.parametrize(("names", "call", "arguments"), CALLS, ids=[names.split()[0] for names, _, _ in CALLS])
def test_states_are_cut_where_the_server_cuts_them(colwire, server, names, call, arguments):
    if server.version == "26.9" and "Deterministic" in names:
        names = names.split(maxsplit=1)[1]  # It prints some of those states in one version, and sends the other.
    states = [f"{name}State{call.replace('X', x)}" for name in names.split() for x in arguments]
    assert_cut_like_the_server(colwire, server, grouped(states))
    assert_cut_like_the_server(colwire, server, f"SELECT {', '.join(states)} FROM (SELECT number AS n FROM numbers(0))")


@pytest.mark.parametrize(("names", "call", "arguments"), CALLS, ids=[names.split()[0] for names, _, _ in CALLS])
def test_a_dump_of_the_newest_server_is_rewritten_unchanged(colwire, newest_server, names, call, arguments):
    states = [f"{name}State{call.replace('X', x)}" for name in names.split() for x in arguments]
    dump = newest_server.query(grouped(states), "Native")
    assert_same(colwire.convert(dump), dump)


def test_large_states(colwire, server):
    assert_cut_like_the_server(colwire, server, grouped(GROWING, rows=150_000, starts=(100, 1000, 4000)))


@pytest.mark.parametrize(("source", "target"), [(54451, 54492), (54492, 54451), (54488, 54492), (54492, 54488)])
def test_versions_are_converted_as_the_server_converts_them(colwire, newest_server, source, target):
    def at(revision):
        return newest_server.query(grouped(VERSIONED), "Native", client_protocol_version=revision)

    assert_same(colwire.convert(at(source), "--revision", source, "--out-revision", target), at(target))


@pytest.mark.parametrize("revision", [0, 54451, 54492])
@pytest.mark.parametrize("version", ["", "0, ", "1, "])
def test_a_variant_keeps_its_discriminators_whatever_the_versions(colwire, server, version, revision):
    variant = f"Variant(AggregateFunction(count), AggregateFunction({version}sumMap, Array(UInt8), Array(UInt8)))"
    sql = f"SELECT CAST(countState(), '{variant}') AS v FROM numbers(65)"
    data = server.query(sql, "Native", client_protocol_version=revision)
    assert colwire.cat(data, "--revision", revision, format="TSV") == b"A\n"


def test_the_server_finalizes_rewritten_states(colwire, server):
    sql = grouped(["uniqState(n)", "argMaxState(toString(n), n)", "quantilesState(0.5)(n)", SUM_MAP])
    finalized = "SELECT * APPLY finalizeAggregation FROM "
    rewritten = colwire.convert(server.query(sql, "Native"), "--out-revision", 54493)
    rewritten = colwire.convert(rewritten, "--revision", 54493, "--out-revision", 54488)  # Neither knows uniq's 1.
    dump = colwire.convert(rewritten, "--revision", 54488, "--out-revision", 0)
    assert server.query(f"{finalized} format(Native, x'{dump.hex()}')") == server.query(f"{finalized} ({sql})")


def test_an_unknown_function_is_named_with_a_way_out(colwire, server):
    dump = server.query("SELECT sparkbarState(3)(number, number) AS bars FROM numbers(3)", "Native")
    message = colwire.fails("cat", "-", stdin=dump)
    assert all(words in message for words in ('column "bars"', 'function "sparkbar"', "finalizeAggregation"))


def test_an_unknown_function_is_no_obstacle_without_rows(colwire, server):
    sql = "SELECT sparkbarState(3)(number, number) AS bars FROM numbers(3) LIMIT 0"
    header = server.query(sql, "RowBinaryWithNamesAndTypes")  # A count of columns, a name and a type.
    assert colwire.cat(header[:1] + b"\0" + header[1:]) == server.query(sql)
