"""Runs every example in README.md and docs/, and follows their links.

An example runs alone, in an empty folder that has the checkout's examples/ and build/colwire, against an empty server.
All that it prints must be what its `prints:` comments say, followed by the text block right after it, if there is one.
The web page is opened in Chromium, and must come to show that text.
"""

import contextlib
import functools
import http.server
import os
import re
import shlex
import subprocess
import sys
import threading
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import pytest

import colwire as cw
from browser import open_browser
from clickhouse_server import serve
from colwire_gateway import run_gateway
from harness import ROOT, TIMEOUT_SECONDS, Server, build_go

PAGES = {
    str(path.relative_to(ROOT)): path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
FENCE = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```\n(?:\n```text\n((?s:.*?))^```\n)?", re.MULTILINE)

# By page and the block's first words.
NOT_RUN = {
    ("README.md", "make demo"): "it installs packages, and runs these tests",
    ("docs/python.md", "make packages"): "it installs packages; `make wheel` tries the same install",
    ("docs/install.md", "tools/arm64-sysroot"): "it downloads another architecture's packages, and takes minutes",
    ("docs/performance.md", "make bench"): "it takes minutes, and the whole machine",
    ("docs/gateway.md", "PYTHONPATH=tools"): "a benchmark that takes minutes",
}

# A session with no ports but free ones on loopback, and one that starts quickly.
SPARK = "--master local[1] --conf spark.ui.enabled=false --conf spark.ui.showConsoleProgress=false pyspark-shell"


@dataclass(frozen=True)
class Example:
    page: str
    line: int
    language: str
    code: str
    output: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def is_called(self, page, start):
        return self.page == page and self.code.lstrip().startswith(start)

    @property
    def headers(self):
        return re.findall(r"^#include (<.*>)", self.code, re.MULTILINE)

    @property
    def own_headers(self):
        return tuple(header for header in self.headers if header.startswith("<colwire/"))


def find_examples():
    for page, text in PAGES.items():
        for block in FENCE.finditer(text):
            language, code, shown = block.groups("")
            said = "".join(re.findall(r"(?:#|//) prints: (.*\n)", code))
            if language != "text":
                yield Example(page, text.count("\n", 0, block.start()) + 1, language, code, said + shown)


BLOCKS = list(find_examples())


def block_called(page, start):
    (found,) = (block for block in BLOCKS if block.is_called(page, start))
    return found


SERVE = block_called("docs/gateway.md", "colwire serve ")  # It runs beside all the examples.
SERVE_FOR_WEB_PAGE = block_called("docs/recipes.md", "colwire serve ")
WEB_PAGE = block_called("docs/recipes.md", "<!doctype html>")
EXAMPLES = [
    block
    for block in BLOCKS
    if block not in (SERVE, SERVE_FOR_WEB_PAGE, WEB_PAGE) and not any(block.is_called(*name) for name in NOT_RUN)
]


def redirect(code, addresses):
    """`code` with the addresses of the test's own servers. It is refused if it could reach any other."""
    own = "|".join(map(re.escape, addresses))
    marked = re.sub(rf"(?:{own})(?![\w.:@,-])", "\0", code)
    elsewhere = r"://|localhost|colwire +serve|ClientOptions|\bcurl\b(?![^\n|;]*\0)|\b(?:sudo|make|pip|git|apt)\b"
    assert not re.search(elsewhere, marked), f"an example may use only {', '.join(addresses)}"
    return re.sub(own, lambda found: addresses[found[0]], code)


@pytest.fixture(scope="module")
def empty_server():
    with serve("26.9") as running:
        yield Server(running.address)


def gateway_of(block, colwire, addresses):
    flag, url, *options = shlex.split(redirect(block.code.removeprefix("colwire serve "), addresses), comments=True)
    assert flag == "--upstream" and "--listen" not in options
    return run_gateway(colwire.path, url, *options)


@pytest.fixture(scope="module")
def addresses(colwire, empty_server):
    """The longest first, where one is the start of another."""
    upstream = {"clickhouse://localhost": empty_server.tcp_url}
    with gateway_of(SERVE, colwire, upstream) as gateway:
        yield upstream | {
            "http://localhost:8124": gateway.url,
            "http://localhost:8123": empty_server.http_url,
            "http://localhost": empty_server.http_url,
        }


def flags_for(module, prefix):
    (folder,) = prefix.rglob("pkgconfig")
    search = os.environ | {"PKG_CONFIG_PATH": f"{folder}:{os.environ.get('PKG_CONFIG_PATH', '')}"}
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", module], env=search, text=True)
    return [*shlex.split(flags), f"-Wl,-rpath,{folder.parent}"]


@pytest.fixture(scope="module")
def program_for(colwire, prefix, addresses, tmp_path_factory):
    """Builds, as a user would from an install, one program for all the examples with the same colwire headers."""
    flags = flags_for("colwire", prefix)
    flags.append(f"-Wl,-rpath,{colwire.path.parent}")  # For Parquet. tests/package tries the installed one.

    @functools.cache
    def build(own_headers):
        group = [example for example in EXAMPLES if example.language == "cpp" and example.own_headers == own_headers]
        source = [f"#include {header}" for header in sorted({name for each in group for name in each.headers})]
        for number, example in enumerate(group):
            code = re.sub(r"^#include .*", "", redirect(example.code, addresses), flags=re.MULTILINE)
            whole = code.replace("int main()", "void run()") if "int main()" in code else f"void run() {{{code}\n}}"
            source += [f"namespace example_{number} {{", f'#line {example.line + 1} "{example.page}"', whole, "}"]
        source.append("int main(int, char** argv) {")
        source += [f'if (argv[1] == std::string("{each}")) example_{n}::run();' for n, each in enumerate(group)]
        program = tmp_path_factory.mktemp("cpp") / "examples"
        compiler = [os.environ.get("CXX", "c++"), "-std=c++20", "-O0", "-Wall", "-Werror", "-o", program]
        subprocess.run([*compiler, "-x", "c++", "-", *flags], input="\n".join([*source, "}"]), text=True, check=True)
        return program

    return lambda example: build(example.own_headers)


@pytest.fixture
def folder(colwire, empty_server, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").mkdir()
    (tmp_path / "build" / "colwire").symlink_to(colwire.path)
    yield tmp_path
    for table in empty_server.query("SHOW TABLES", "TSV").decode().split():
        empty_server.query(f"DROP TABLE {table}")


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_an_example_prints_what_it_says(example, addresses, folder, prefix, request):
    assert example.output, "say what the block prints, or list it in NOT_RUN"
    code = redirect(example.code, addresses)
    match example.language:
        case "sh":
            command = ["bash", "-e", "-o", "pipefail", "-c", code]
        case "python":
            command = [sys.executable, "-c", code]
        case "cpp":
            command = [request.getfixturevalue("program_for")(example), str(example)]
        case "c":
            flags = ["-std=c11", "-Wall", "-Werror", "-o", folder / "example", "-x", "c", "-"]
            subprocess.run(["cc", *flags, *flags_for("colwire-c", prefix)], input=code, text=True, check=True)
            command = [folder / "example"]
        case "go":
            (folder / "main.go").write_text(code)
            command = [build_go(folder / "main.go", folder)]
        case other:
            pytest.fail(f"a block of {other!r} cannot be run; list it in NOT_RUN")
    environment = os.environ | {
        "PATH": f"{folder / 'build'}:{os.environ['PATH']}",
        "PYTHONPATH": str(Path(cw.__file__).parents[1]),
        "ADBC_DRIVER_PATH": str(prefix / "etc/adbc/drivers"),
        "TZ": "UTC",
        "no_proxy": "*",
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": f"--driver-java-options '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' {SPARK}",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    errors = subprocess.STDOUT if example.language == "sh" else None  # A terminal shows both; Spark chatters.
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        input="",
        stdout=subprocess.PIPE,
        stderr=errors,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert (done.stdout, done.returncode) == (example.output, 0)


def test_the_gateways_example_starts_it(addresses):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert opener.open(f"{addresses['http://localhost:8124']}/ping").read() == b"Ok.\n"


@contextlib.contextmanager
def serve_folder(folder):
    """As `python3 -m http.server` does, on a free port. Gives its origin."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_the_web_page_shows_progress_and_then_its_result(colwire, empty_server, tmp_path):
    record_the_bar = """
        window.shares = [];
        new MutationObserver(([change]) => shares.push(change.target.value))
            .observe(document, { subtree: true, attributeFilter: ["value"] });
    """
    with serve_folder(tmp_path) as origin:
        own = {"clickhouse://localhost": empty_server.tcp_url, "http://localhost:8000": origin}
        with gateway_of(SERVE_FOR_WEB_PAGE, colwire, own) as gateway, open_browser() as page:
            (tmp_path / "index.html").write_text(redirect(WEB_PAGE.code, {"http://localhost:8124": gateway.url}))
            page.call("Page.enable")
            page.call("Page.addScriptToEvaluateOnNewDocument", source=record_the_bar)
            page.open(f"{origin}/")
            page.wait_for("/[a-z]/.test(document.querySelector('pre').textContent)")  # Its last line, or an error.
            assert page.texts("pre") == [WEB_PAGE.output]
            shares = page.evaluate("shares")
    assert shares == sorted(shares) and shares[-1] == 1 and any(0 < share < 1 for share in shares), shares


@pytest.mark.parametrize(("page", "start"), NOT_RUN)
def test_an_exception_names_one_block(page, start):
    assert sum(block.is_called(page, start) for block in BLOCKS) == 1


@pytest.mark.parametrize(
    "code",
    [
        "colwire query clickhouse://localhost:9000 'SELECT 1'",
        "colwire query clickhouse://localhost,other 'SELECT 1'",
        "colwire query https://other 'SELECT 1'",
        "colwire serve --upstream clickhouse://localhost",
        "curl other",
    ],
)
def test_an_example_that_could_reach_another_address_is_refused(code):
    with pytest.raises(AssertionError, match="may use only"):
        redirect(code, {"clickhouse://localhost": "own"})


def links(text):
    return re.findall(r"\]\((?!https?://)([^)\s]+)\)", FENCE.sub("", text))


def anchors(text):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_links_lead_somewhere(page):
    assert page == "README.md" or page in links(PAGES["README.md"]), "the README does not list this page"
    for link in links(PAGES[page]):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target.read_text()), link
