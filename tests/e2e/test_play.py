"""The gateway's page and its module in a browser, against a server that sends logs."""

import base64
import json
import signal

import pytest

from browser import open_browser
from colwire_gateway import run_gateway
from gateways import FRAMINGS, ask, metric
from harness import is_running, table, wait_until
from nginx import run_nginx
from proxies import HOST, Proxy

ENDLESS_ROWS = "SELECT number, sleep(0.05), queryID() FROM system.numbers SETTINGS max_block_size = 1"
TOTALS = "SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k SETTINGS extremes = 1"


@pytest.fixture(scope="module")
def browser():
    with open_browser() as page:
        yield page


def open_page(browser, url):
    browser.resize(1100, 900)
    browser.open(f"{url}/play")
    return browser


@pytest.fixture
def page(browser, whole_gateway):
    url = f"http://{HOST}:{whole_gateway}"
    browser.call("Storage.clearDataForOrigin", origin=url, storageTypes="local_storage")
    return open_page(browser, url)


def fill(page, **fields):
    for name, value in fields.items():
        field = f"document.getElementById('{name}')"
        page.evaluate(
            f"{field}.value = {json.dumps(value)}; {field}.dispatchEvent(new Event('input', {{bubbles: true}}))"
        )


def text(page, selector):
    return "".join(page.texts(selector))


def style(page, selector, name):
    return page.evaluate(f"getComputedStyle(document.querySelector('{selector}')).{name}")


def is_shown(page, selector):
    return page.evaluate(f"document.querySelector('{selector}').checkVisibility()")


def start(page, sql):
    fill(page, sql=sql)
    page.click("#run")


def ending(page):
    wait_until(lambda: text(page, "#state") not in ("Running", "No answer"))
    return text(page, "#state")


def run(page, sql, state="Done"):
    start(page, sql)
    assert ending(page) == state, text(page, "#error")
    return page.texts("td")


# Values


def test_values_and_errors_are_text(page):
    markup = "<img src=x onerror=alert(1)>"
    assert run(page, f"SELECT '{markup}' AS `<b>`, 18446744073709551615 AS n") == [markup, "18446744073709551615"]
    assert page.texts("thead th")[1:] == ["<b>String", "nUInt64"] and not page.texts("table img, table b")
    run(page, f"SELECT throwIf(1, '{markup}')", "Failed")
    assert markup in text(page, "#error") and not page.texts("img, td")


def test_no_two_values_look_the_same(page):
    shown = {
        r"'ab'": "ab",
        r"'ab\n'": r"ab\n",
        r"'ab\\n'": r"ab\\n",
        r"'a\0b'": r"a\0b",
        r"'\t'": r"\t",
        r"'é\xFFé\xE2\x82'": r"é\xFFé\xE2\x82",
        r"'\xED\xA0\x80'": r"\xED\xA0\x80",
        r"'\\xFF'": r"\\xFF",
        r"'\xEF\xBF\xBD'": "\ufffd",
        r"'\xEF\xBB\xBF\x01\xC2\xA0'": r"\u{FEFF}\u{1}\u{A0}",
        r"'it\'s'": "it's",
        r"NULL": "ᴺᵁᴸᴸ",
        r"'NULL'": "NULL",
        r"'\\N'": r"\\N",
        r"''": "",
    }
    assert run(page, f"SELECT arrayJoin([{', '.join(shown)}])") == list(shown.values())
    run(page, "SELECT ' a b  '")
    assert page.texts("td .space") == [" ", "  "]


def test_a_string_inside_any_type_keeps_its_escapes(page):
    types = ["Array(String)", "Dynamic", "Variant(Array(String), UInt8)", "SimpleAggregateFunction(any, Array(String))"]
    assert run(page, "SELECT " + ", ".join(f"['a'',''b']::Array(String)::{each}" for each in types)) == [
        r"['a\',\'b']"
    ] * len(types)


def test_totals_and_extremes_have_labels(page):
    assert run(page, TOTALS) == ["0", "3", "1", "2", "0", "5", "0", "2", "1", "3"]
    assert page.texts("th[scope=row]") == ["1", "2", "Totals", "Min", "Max"]
    assert text(page, "#counts").startswith("2 rows, ")


def test_a_million_rows_are_counted_and_a_few_shown(page):
    assert len(run(page, "SELECT number FROM numbers(1000000)")) == 1000
    assert text(page, "#more") == "Showing the first 1,000 of 1,000,000 rows."
    assert run(page, "SELECT repeat('é', 10000)") == ["é" * 8192 + " … and 3,616 bytes"]


# States


def test_a_quick_query_has_no_charts_and_a_failure_looks_like_one(page):
    run(page, "SELECT 1")
    assert text(page, "#counts").startswith("1 row, ") and not is_shown(page, "#charts")
    done = style(page, "#state", "backgroundColor"), style(page, "#progress", "accentColor")
    run(page, "SELECT nope", "Failed")
    assert style(page, "#state", "backgroundColor") not in done and style(page, "#progress", "accentColor") not in done


def test_a_running_query_has_charts_and_escape_cancels_it(page, whole_server):
    start(page, ENDLESS_ROWS)
    wait_until(lambda: page.texts("td") and is_shown(page, "#speed"))
    query_id = page.texts("td")[2]
    assert is_running(whole_server, query_id) and page.evaluate("document.activeElement.id") == "run"
    page.press("Escape")
    assert ending(page) == "Cancelled" and "so far" in text(page, "#counts") and not text(page, "#notes")
    assert page.evaluate("document.activeElement.id") == "run"
    wait_until(lambda: not is_running(whole_server, query_id))


def test_cancel_is_heard_while_rows_pour_in(page):
    start(page, "SELECT number FROM system.numbers")
    wait_until(lambda: text(page, "#more"))
    page.click("#cancel")
    assert ending(page) == "Cancelled"


def test_an_insert_runs_once_and_says_what_it_wrote(page, whole_server):
    with table(whole_server, "(n UInt8) ENGINE = Memory") as name:
        run(page, f"INSERT INTO {name} VALUES (1), (2), (3)")
        assert text(page, "#counts").startswith("3 rows written, ")
        page.click("#run", count=2)
        page.press("Enter", control=True, repeat=True)
        assert ending(page) == "Done"
        assert run(page, f"SELECT count() FROM {name}") == ["3"]


def test_a_failed_insert_has_a_warning_unless_it_never_ran(page, whole_server):
    with table(whole_server, "(n UInt8) ENGINE = Memory") as name:
        for rows, warns in [("SELECT throwIf(number = 50) FROM numbers(99)", True), ("SELEC 1", False)]:
            start(page, f"INSERT INTO {name} {rows}")
            assert (ending(page), "may have taken effect" in text(page, "#notes")) == ("Failed", warns)


@pytest.mark.parametrize(
    "sql", ["INSERT INTO {} SELECT sleep(0.05) FROM system.numbers", "DELETE FROM {} WHERE sleepEachRow(2) = 0"]
)
def test_a_cancelled_change_has_a_warning(page, whole_server, whole_gateway, sql):
    with table(whole_server, "(n UInt8) ENGINE = MergeTree ORDER BY n AS SELECT 1") as name:
        whole_server.query(f"SYSTEM STOP MERGES {name}")  # Which also keeps a DELETE waiting.
        start(page, "/* SELECT */ " + sql.format(name) + " SETTINGS max_block_size = 1")
        wait_until(lambda: metric(whole_gateway, "running_queries") == 1)
        page.click("#cancel")
        assert ending(page) == "Cancelled" and "may have taken effect" in text(page, "#notes")
        whole_server.query(f"KILL MUTATION WHERE table = '{name}'")


def test_a_gateway_that_has_frozen_or_stopped_is_named(browser, colwire, whole_server):
    with run_gateway(colwire.path, whole_server.tcp_url) as running:
        page = open_page(browser, running.url)
        running.process.send_signal(signal.SIGSTOP)
        try:
            start(page, "SELECT 1")
            wait_until(lambda: text(page, "#state") == "No answer")
            assert f"{running.url}/ cannot be reached" in text(page, "#notes")
            clock = text(page, "#counts")
            wait_until(lambda: text(page, "#counts") != clock)
        finally:
            running.process.send_signal(signal.SIGCONT)
        assert ending(page) == "Done" and not text(page, "#notes")
    run(page, "SELECT 1", "Failed")
    assert f"{running.url}/ cannot be reached" in text(page, "#error")


# The log, logins and sessions


def test_the_log_is_text_in_a_fixed_font_and_follows_its_lines(page):
    fill(page, level="trace")
    run(page, "SELECT '<b>'" + "".join(f" UNION ALL SELECT toString(count()) FROM numbers({n})" for n in range(9)))
    assert "SELECT '<b>'" in text(page, "#log") and not page.texts("#log *")
    assert "monospace" in style(page, "#log", "fontFamily")
    above, below = page.evaluate("(l => [l.scrollTop, l.scrollHeight - l.scrollTop - l.clientHeight])(window.log)")
    assert above > 0 and below <= 1


def test_a_reader_gets_rows_and_a_word_about_the_log(page):
    fill(page, user="reader", password="open sesame")
    for _ in range(2):
        assert run(page, "SELECT value FROM system.settings WHERE name = 'readonly'") == ["1"]
        assert "not available" in page.evaluate("getComputedStyle(window.log, '::before').content")
    run(page, "SELECT 1 SETTINGS max_threads = 7", "Failed")
    assert "max_threads" in text(page, "#error")


def test_use_lasts_until_the_page_is_left(browser, colwire, whole_server):
    with run_gateway(colwire.path, whole_server.tcp_url) as running:
        page = open_page(browser, running.url)
        run(page, "USE system")
        assert run(page, "SELECT currentDatabase()") == ["system"]
        page.open("about:blank")
        wait_until(lambda: metric(running.port, "sessions") == 0)


def test_a_session_that_has_ended_is_not_passed_over(page, whole_gateway):
    run(page, "USE system")
    last_request = "performance.getEntriesByType('resource').findLast(entry => entry.name.includes('session_id'))"
    page.wait_for(f"Boolean({last_request})")
    session_id = page.evaluate(f"new URL({last_request}.name).searchParams.get('session_id')")
    assert ask(whole_gateway, "SELECT 1", session_id=session_id, session_check=1, close_session=1).status == 200
    run(page, "SELECT currentDatabase()", "Failed")
    assert "The session has ended" in text(page, "#error") and run(page, "SELECT currentDatabase()") == ["default"]


def test_a_reload_keeps_the_query_and_the_history_but_no_password(page, whole_gateway):
    run(page, "SELECT 1")
    fill(page, user="reader", password="open sesame")
    run(page, "SELECT 2")
    run(page, "CREATE USER u IDENTIFIED BY 'another secret'", "Failed")
    stored = page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie, location.href])")
    assert "SELECT 2" in stored and "sesame" not in stored and "secret" not in stored
    fill(page, sql="SELECT 'a draft'")
    open_page(page, f"http://{HOST}:{whole_gateway}")
    assert page.evaluate("[sql.value, user.value, password.value]") == ["SELECT 'a draft'", "reader", ""]
    assert page.texts("#queries li") == ["SELECT 2", "SELECT 1"]
    page.click("#history summary")
    page.click("#queries li:last-child button")
    assert page.evaluate("sql.value") == "SELECT 1"
    page.click("#forget")
    assert "SELECT" not in page.evaluate("JSON.stringify(localStorage)")


def test_a_format_clause_offers_a_download(page, whole_server, tmp_path):
    page.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    run(page, "SELECT 'FORMAT CSV' AS format -- FORMAT CSV")
    assert not text(page, "#notes")
    sql = "SELECT 1 AS n, 'a' AS s FORMAT CSVWithNames SETTINGS format_csv_delimiter = ';';"
    assert run(page, sql) == ["1", "a"] and page.texts("#notes button") == ["Download as CSVWithNames"]
    page.click("#notes button")
    file = tmp_path / "result.csv"
    wait_until(lambda: file.exists() and file.read_bytes())
    assert file.read_bytes() == whole_server.query(sql) and page.texts("td") == ["1", "a"]


def test_controls_fit_a_finger_on_a_phone(page):
    page.resize(360, 740, phone=True)
    run(page, "SELECT repeat('wide ', 100) FORMAT CSV")
    controls = "[...document.querySelectorAll('input, select, button, summary')].filter(node => node.checkVisibility())"
    heights = page.evaluate(f"{controls}.map(node => node.offsetHeight)")
    assert len(heights) >= 9 and min(heights) >= 44 and page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_works_behind_tls_and_a_reverse_proxy(browser, colwire, whole_server, tmp_path):
    browser.call("Security.setIgnoreCertificateErrors", ignore=True)
    with run_gateway(colwire.path, whole_server.tcp_url) as running, run_nginx(tmp_path, running.url) as url:
        page = open_page(browser, url)
        fill(page, level="debug")
        assert run(page, "SELECT 'é'") == ["é"] and "executeQuery" in text(page, "#log")

        start(page, ENDLESS_ROWS)
        wait_until(lambda: page.texts("td"))
        query_id = page.texts("td")[2]
        page.click("#cancel")
        assert ending(page) == "Cancelled"
        wait_until(lambda: not is_running(whole_server, query_id))

        running.process.terminate()
        running.process.wait()
        run(page, "SELECT 1", "Failed")
        assert f"{url}/ cannot be reached: a proxy has answered 502" in text(page, "#error")


def test_a_response_that_is_cut_is_no_success(browser, whole_gateway):
    with Proxy(HOST, whole_gateway, down_limit=150_000) as proxy:
        page = open_page(browser, f"http://{HOST}:{proxy.port}")
        run(page, "SELECT rand64() FROM numbers(100000) SETTINGS max_block_size = 1000", "Failed")
        assert "was lost before the query's end" in text(page, "#error")


# Other pages

# Gives the payloads' bytes by kind, the other kinds, and how it ended.
READ = """async response => {
    const {packets} = await import(MODULE);
    const seen = {};
    try {
        for await (const {kind, value} of packets(response)) {
            seen[kind] = value instanceof Uint8Array ? (seen[kind] ?? '') + String.fromCharCode(...value) : 'JSON';
        }
    } catch (error) {
        seen.error = [error.name, error.code ?? null];
    }
    return seen;
}"""


@pytest.fixture
def read(browser, newest_server, whole_gateway):
    """The source of `READ`, for a page of ClickHouse's own origin that imports the module from a gateway."""
    browser.open(f"{newest_server.http_url}/ping")
    return "(" + READ.replace("MODULE", f"'http://{HOST}:{whole_gateway}/framing.js'") + ")"


def fetch(sql, framing):
    return f"fetch('/?framing_output_format={framing}&max_threads=1', {{method: 'POST', body: {json.dumps(sql)}}})"


@pytest.mark.parametrize("framing", FRAMINGS)
def test_the_module_reads_clickhouse_itself(browser, read, newest_server, framing):
    def answer(sql):
        return browser.evaluate(f"{fetch(sql, framing)}.then({read})")

    for value in [r"'é\xE2\x80\xA8/\x01\\u2028'", r"'é\xE2\x80\xA8/\x01\\u2028\xFF'"]:
        sql = TOTALS.replace("count()", f"any({value})")
        seen = answer(sql)
        assert (seen["data"] + seen["totals"] + seen["extremes"]).encode("latin-1") == newest_server.query(sql, "TSV")
        assert seen["progress"] == seen["profile_events"] == "JSON" and "error" not in seen
    assert "error" not in answer("SELECT 1 FROM numbers(5) WHERE rand() = 0.5 FORMAT JSON")
    assert answer("SELECT nope")["error"] == ["ServerError", 47]
    late = answer("SELECT throwIf(number = 900) FROM numbers(1000) SETTINGS max_block_size = 10")
    assert late["data"].startswith("0\n") and late["error"] == ["ServerError", 395]


def test_the_module_refuses_a_response_without_framing(browser, read):
    assert browser.evaluate(f"{fetch('SELECT 1', 'None')}.then({read})") == {"error": ["TypeError", None]}
    assert browser.evaluate(f"{fetch('SELECT nope', 'None')}.then({read})") == {"error": ["ServerError", 47]}


@pytest.mark.parametrize("framing", FRAMINGS)
def test_the_module_takes_any_chunks_and_no_cut(browser, read, whole_gateway, framing):
    sql = "SELECT 'é', sleep(0.03) FROM numbers(3) SETTINGS max_block_size = 1"
    reply = ask(whole_gateway, sql, framing=framing, send_profile_events=0, interactive_delay=1000)
    newer = b'{"packet":"newer","x":1}\n' if framing != FRAMINGS[0] else b": a comment\r\nevent: newer\ndata: ?\n\n"
    body = newer + reply.body
    whole, *cuts = browser.evaluate(f"""(async () => {{
        const bytes = [...atob('{base64.b64encode(body).decode()}')].map(character => character.charCodeAt(0));
        const options = {{headers: {{'Content-Type': '{reply.headers["Content-Type"]}'}}}};
        const trickle = new ReadableStream({{start(stream) {{
            for (const byte of bytes) stream.enqueue(Uint8Array.of(byte));
            stream.close();
        }}}});
        const bodies = [trickle, ...bytes.map((_, size) => new Uint8Array(bytes.slice(0, size)))];
        return Promise.all(bodies.map(body => {read}(new Response(body, options))));
    }})()""")
    assert whole == {"data": ("é\t0\n" * 3).encode().decode("latin-1"), "progress": "JSON"}
    # Before any payload, a cut after a progress packet has the very bytes of an empty result.
    passed = [seen for seen in cuts if seen.get("error") != ["CutError", None]]
    assert len(cuts) == len(body) and all(seen == {"progress": "JSON"} for seen in passed)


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
