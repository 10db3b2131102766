"""A value in another type is the server's value or an error, and the same by every route."""

import contextlib
import datetime as dt
import io
import random
import re
import subprocess
import zoneinfo

import pyarrow as pa
import pytest
from cast_cases import CHICAGO, REPEATED, TARGETS, VALUES

import colwire as cw
from colwire_gateway import run_gateway
from gateways import ask
from harness import ROOT, ServerError, sql_string, table

REFUSED = None
BINARY_TYPES = {"output_format_native_encode_types_in_binary_format": 1}  # Only these keep a DateTime's zone.


def documented_differences():
    """The names in the first two columns of each row of the table in the docs."""
    section = (ROOT / "docs" / "types.md").read_text().split("### Where ClickHouse differs")[1]
    rows = [line.split("|")[1:3] for line in section.splitlines() if line.startswith("| `")]
    return [tuple(tuple(re.findall("`(.*?)`", cell)) for cell in row) for row in rows]


def difference_for(source, value, target):
    held = {"5::Int64": "Int64"}.get(value, source)
    names = [re.sub(r"^(LowCardinality\(|Nullable\()+", "", type) for type in (held, target)]
    return next((row for row in documented_differences() if all(map(str.startswith, names, row))), None)


def shown(server, source, **settings):
    """Rows with their instants, which a local time would not tell apart."""
    try:
        return server.query(f"SELECT {source}", "TSV", date_time_output_format="iso", **settings)
    except ServerError:
        return REFUSED


def shown_native(server, native):
    return server.read(native, format="TSV", date_time_output_format="iso")


def cast(sql, type):
    return f"CAST({sql}, {sql_string(type)})"


def by_server(server, sql, target):
    if "String" in target:  # The style of times is to show in the result, but not to change it.
        with contextlib.suppress(ServerError):
            return shown_native(server, server.query(f"SELECT {cast(sql, target)}", "Native"))
    return shown(server, cast(sql, target))


def by_write(server, data, target, **options):
    file = io.BytesIO()
    try:
        cw.write(file, data, structure=f"c {target}", **options)
    except cw.Error as error:
        assert (error.code, error.column.partition(".")[0], error.row) == (cw.ErrorCode.TYPE_MISMATCH, "c", 1)
        return REFUSED
    return shown_native(server, file.getvalue())


@pytest.fixture(scope="module")
def outcomes(newest_server):
    """For each value and target: the value in Native, ours in the target, and the server's."""
    found = {}
    for source, value in VALUES:
        sql = f"materialize({cast(value, source)})"
        native = newest_server.query(f"SELECT {sql} AS c", "Native", **BINARY_TYPES)
        for target in TARGETS:
            ours = by_write(newest_server, cw.read(native, binary_types=True), target)
            found[source, value, target] = native, ours, by_server(newest_server, sql, target)
    return found


def test_every_value_is_the_servers_or_an_error_unless_the_docs_say_otherwise(outcomes):
    differing = [
        case for case, (_, ours, theirs) in outcomes.items() if REFUSED not in (ours, theirs) and ours != theirs
    ]
    assert [(*case, *outcomes[case][1:]) for case in differing if not difference_for(*case)] == []


def test_every_pair_that_the_server_converts_exactly_is_converted(newest_server, outcomes):
    def is_exact(source, value, target):
        original = cast(value, source)
        back = cast(cast(f"materialize({original})", target), source)
        return shown(newest_server, back) == shown(newest_server, original)

    converted = {(source, target) for (source, _, target), (_, ours, _) in outcomes.items() if ours is not REFUSED}
    refused = [case for case, (*_, theirs) in outcomes.items() if theirs and (case[0], case[2]) not in converted]
    assert [case for case in refused if not difference_for(*case) and is_exact(*case)] == []


def test_each_documented_difference_is_real(outcomes):
    seen = {difference_for(*case) for case, (_, ours, theirs) in outcomes.items() if theirs and ours != theirs}
    assert set(documented_differences()) <= seen


class Routes:
    """Each gives the rows of one value in `target`, or `REFUSED`."""

    def __init__(self, server, colwire, gateway):
        self.server, self.colwire, self.gateway = server, colwire, gateway

    def stored(self, target, insert):
        with table(self.server, f"(c {target}) ENGINE = Memory") as name:
            return shown(self.server, f"c FROM {name}") if insert(name) else REFUSED

    def command(self, native, target):
        def insert(name):
            done = self.colwire.run("insert", self.server.tcp_url, name, "--binary-types", stdin=native)
            assert done.returncode == 0 or b'row 1, column "c' in done.stderr
            return done.returncode == 0

        return self.stored(target, insert)

    def through_gateway(self, native, target):
        def insert(name):
            sql = f"INSERT INTO {name} FORMAT Native"
            reply = ask(self.gateway, native, query=sql, input_format_native_decode_types_in_binary_format=1)
            assert reply.status == 200 or b'row 1, column "c' in reply.body
            return reply.status == 200

        return self.stored(target, insert)

    def python(self, data, target):
        def insert(name):
            try:
                return cw.connect(self.server.http_url).insert(name, data) == 1
            except cw.Error as error:
                assert (error.code, error.row) == (cw.ErrorCode.TYPE_MISMATCH, 1)
                return False

        return self.stored(target, insert)

    def library(self, route, native, target):
        program = self.colwire.path.parent / "tests" / "cast_routes"
        done = subprocess.run([program, route, target], input=native, capture_output=True)
        assert done.returncode in (0, 1), done.stderr
        return shown_native(self.server, done.stdout) if done.returncode == 0 else REFUSED


# Arrow's default mapping, and Python's objects, keep all that these types say.
PLAIN = re.compile(r"(Bool|U?Int(8|32|64)|Float64|Decimal\(9|Date|String|Nullable|LowCard|Array\((Int|Null|Date))")


def test_a_seeded_sample_lands_the_same_by_every_route(newest_server, colwire, outcomes):
    chance = random.Random(12)
    accepted = [case for case, (_, ours, _) in outcomes.items() if ours is not REFUSED]
    with run_gateway(colwire.path, newest_server.tcp_url) as gateway:
        routes = Routes(newest_server, colwire, gateway.port)
        for case in chance.sample(accepted, 120) + chance.sample(list(outcomes), 40):
            (source, _, target), (native, expected, _) = case, outcomes[case]
            found = {
                "command": routes.command(native, target),
                "gateway": routes.through_gateway(native, target),
                "result": routes.python(cw.read(native, binary_types=True), target),
                "match_columns": routes.library("match_columns", native, target),
                "Value::to": routes.library("Value::to", native, target),
            }
            if PLAIN.match(source):
                arrow = cw.read(native, binary_types=True).to_arrow()
                found["Arrow"] = routes.python(arrow, target)
                # A datetime always has microseconds, which show in its text and its count.
                if "DateTime" not in source or target.startswith("Date"):
                    found["objects"] = routes.python(arrow.to_pylist(), target)
            assert found == dict.fromkeys(found, expected), case


ZONES = ["America/Chicago", "America/Sao_Paulo", "Australia/Lord_Howe", "Asia/Tehran", "America/Havana", "Africa/Cairo"]


def days_around_changes(zone, chance):
    def offset(day):
        return dt.datetime.combine(day, dt.time(12), zoneinfo.ZoneInfo(zone)).utcoffset()

    days = [dt.date(1995, 1, 1) + dt.timedelta(count) for count in range(27 * 365)]
    changes = [day for day in days if offset(day) != offset(day - dt.timedelta(1))]
    return [day + dt.timedelta(step) for day in chance.sample(changes, 20) for step in (-1, 0, 1)]


@pytest.mark.parametrize("zone", ZONES)
def test_dates_and_times_convert_in_their_zone_around_changes_of_the_clocks(newest_server, zone):
    chance = random.Random(zone)
    days = days_around_changes(zone, chance)
    instants = [(day - dt.date(1970, 1, 1)).days * 86400 + chance.randrange(-50_000, 50_000) for day in days * 5]
    dates = f"arrayJoin({[str(day) for day in days]})::Date"
    times = f"toDateTime(arrayJoin({instants}), '{zone}')"
    for sql, target in [(dates, f"DateTime('{zone}')"), (times, "Date"), (times, "Date32"), (times, "String")]:
        native = newest_server.query(f"SELECT {sql} AS c", "Native", **BINARY_TYPES)
        ours = by_write(newest_server, cw.read(native, binary_types=True), target, round=True)
        assert ours == by_server(newest_server, sql, target)


@pytest.mark.parametrize("shape", ["{}", "[{}]", "tuple({})::Tuple(u {type})", "map('u', {})"])
def test_an_instant_keeps_its_meaning_on_the_way_into_json(newest_server, shape):
    inner = shape.format(f"toDateTime({REPEATED}, {CHICAGO})", type=f"DateTime({CHICAGO})")
    native = newest_server.query(f"SELECT map('t', {inner}) AS c", "Native")
    assert b"2024-11-03T07:30:00Z" in by_write(newest_server, cw.read(native), "JSON")


@pytest.mark.parametrize(
    ("array", "type", "message"),
    [
        (pa.array([0, 3_000_000], pa.date32()), "Date32", "the count 3000000"),
        (pa.array([0, 1_704_067_200_000_000], pa.timestamp("ms", "UTC")), "DateTime64(3, 'UTC')", "the count 1704"),
        (pa.array([[0], [2**62]], pa.list_(pa.timestamp("s"))), "Array(DateTime64(0))", "the count 4611"),
        (pa.array([0, 2**53 + 1]), "Float64", "to round it, pass round=True"),
    ],
)
def test_what_arrow_holds_and_the_type_cannot_show_is_an_error(array, type, message):
    with pytest.raises(cw.Error, match=message) as caught:
        cw.write(io.BytesIO(), pa.table({"c": array}), structure=f"c {type}")
    assert (caught.value.row, caught.value.column) == (2, "c")


def test_an_unknown_extension_over_integers_is_no_count_of_days(newest_server):
    months = pa.ExtensionArray.from_storage(pa.opaque(pa.int64(), "months", "elsewhere"), pa.array([648]))
    for type in ("Date", "DateTime", "String"):
        assert by_write(newest_server, pa.table({"c": months}), type) is REFUSED
    assert by_write(newest_server, pa.table({"c": months}), "Int32") == b"648\n"
