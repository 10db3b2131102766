"""Other people's clients through `colwire serve`: curl, clickhouse-connect, and a browser with the page."""

import datetime
import json
import subprocess

import clickhouse_connect
import pytest

from browser import open_browser
from colwire_gateway import run_gateway
from gateways import SILENT
from harness import is_running, table, wait_until
from proxies import HOST


def curl(port, target, *options, stdin=b""):
    command = ["curl", "--silent", "--noproxy", "*", *options, f"http://{HOST}:{port}/{target}"]
    return subprocess.run(command, input=stdin, capture_output=True)


def test_curl(gateway, server):
    with table(server, "(n UInt8) ENGINE = Memory") as name:
        upload = ["--request", "POST", "--upload-file", "-", "--expect100-timeout", "600"]
        done = curl(gateway, f"?query=INSERT+INTO+{name}+FORMAT+CSV", *upload, stdin=b"2\n" * 1_000_000)
        assert (done.returncode, done.stdout) == (0, b"")
        assert curl(gateway, "", "--compressed", "--data", f"SELECT sum(n) FROM {name}").stdout == b"2000000\n"
    partial_file = 18
    assert curl(gateway, "", "--data", "SELECT throwIf(number = 3e6) FROM system.numbers").returncode == partial_file


@pytest.mark.parametrize("compress, count", [(True, 3), (True, 60_000), ("zstd", 60_000), (False, 3)])
def test_clickhouse_connect(gateway, server, compress, count):
    client = clickhouse_connect.get_client(host=HOST, port=gateway, compress=compress)
    day = datetime.date(2026, 1, 31)
    rows = [(n, f"row {n}", ["é"] * (n % 3), day if n % 2 else None) for n in range(count)]
    with table(server, "(n UInt64, s String, a Array(LowCardinality(String)), d Nullable(Date)) ENGINE=Memory") as name:
        assert client.insert(name, rows).written_rows == count
        assert client.query(f"SELECT * FROM {name} ORDER BY n").result_rows == rows
        assert client.query(f"SELECT n FROM {name} WHERE s = {{s:String}}", {"s": "row 2"}).result_rows == [(2,)]
        assert client.query(f"SELECT n FROM {name} LIMIT 0").column_names == ("n",)
        client.command(f"TRUNCATE TABLE {name}")
        assert client.command(f"SELECT count() FROM {name}") == 0
    with pytest.raises(clickhouse_connect.driver.exceptions.DatabaseError, match="UNKNOWN_IDENTIFIER"):
        client.query("SELECT nope")
    assert client.ping()


@pytest.fixture(scope="module")
def browser():
    with open_browser() as page:
        yield page


@pytest.fixture
def page(browser, gateway):
    browser.open(f"http://{HOST}:{gateway}/play")
    return browser


def run(page, sql, until):
    page.evaluate(f"$('sql').value = {json.dumps(sql)}; $('run').click()")
    page.wait_for(f"$('status').textContent.startsWith({json.dumps(until)}) || $('error').textContent")


def test_event_source(page):
    listen = """sql => new Promise(resolve => {
        const source = new EventSource('/?framing_output_format=EventStream&query=' + encodeURIComponent(sql));
        const seen = {data: ''};
        source.addEventListener('data', event => seen.data += atob(event.data));
        source.addEventListener('progress', event => seen.rows = JSON.parse(event.data).result_rows);
        source.addEventListener('exception', event => seen.exception = JSON.parse(event.data).exception);
        source.onerror = () => { source.close(); resolve(seen); };
    })"""
    assert page.evaluate(f"({listen})('SELECT * FROM numbers(3)')") == {"data": "0\n1\n2\n", "rows": "3"}
    assert "UNKNOWN_IDENTIFIER" in page.evaluate(f"({listen})('SELECT nope')")["exception"]


def test_the_page_shows_values_and_errors_as_text(page):
    markup = "<img src=x onerror=alert(1)>"
    run(page, f"SELECT '{markup}' AS `<b>`, 18446744073709551615 AS n, NULL AS z, 'é\\t\\'' AS s FORMAT JSON", "Done")
    assert page.texts("td") == [markup, "18446744073709551615", "NULL", "é\t'"]
    assert page.texts("th")[:2] == ["<b>String", "nUInt64"] and not page.texts("table img, table b")
    run(page, f"SELECT throwIf(1, '{markup}')", "Failed")
    assert markup in page.texts("#error")[0] and not page.texts("img, td")
    run(page, "SELECT * FROM numbers(5000)", "Done")
    assert page.texts("#more") == ["The first 1,000 of 5,000 rows."] and page.evaluate("$('progress').value") == 1


def test_the_page_shows_a_running_query_and_cancels_it(page, server):
    run(page, SILENT.replace("sum(sleep(0.05))", "number, sleep(0.05), queryID()"), "Running")
    page.wait_for("$('rows').rows.length && [...document.querySelectorAll('polyline')].every(l => l.points.length > 1)")
    query_id = page.texts("td")[2]
    assert is_running(server, query_id)
    page.evaluate("$('cancel').click()")
    page.wait_for("$('status').textContent.startsWith('Cancelled')")
    wait_until(lambda: not is_running(server, query_id))


def test_the_page_shows_the_log_and_logs_in(browser, colwire, whole_server):
    with run_gateway(colwire.path, whole_server.tcp_url) as running:
        browser.open(f"{running.url}/play")
        browser.evaluate("$('level').value = 'debug'")
        run(browser, "SELECT '<b>'", "Done")
        assert "SELECT '<b>'" in browser.texts("#log")[0] and not browser.texts("#log *")
        browser.evaluate("$('level').value = 'none'; $('user').value = 'reader'; $('password').value = 'open sesame'")
        run(browser, "SELECT value FROM system.settings WHERE name = 'readonly'", "Done")
        assert browser.texts("td") == ["1"]
