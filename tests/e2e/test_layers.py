"""The check of includes that `make lint` runs, on a small tree with one fault at a time."""

import pytest

from check_includes import problems

TREE = {
    "layers.txt": "# Comment\nsrc/low core colwire/low.hpp fmt/\nsrc/high client colwire/high.hpp boost/\n"
    "src/low/top client\n",
    "front_ends.txt": "# Comment\nsrc/low/top high/b.hpp\n",
    "docs/architecture.md": "| `high`, `low` | Both. |\n| `low/top` | The last. |\n",
    "include/colwire/low.hpp": "#include <string>\n",
    "include/colwire/high.hpp": "#include <colwire/low.hpp>\n",
    "src/low/a.hpp": "#include <colwire/low.hpp>\n#include <fmt/format.h>\n",
    "src/high/b.hpp": '#include "low/a.hpp"\n#include <boost/asio.hpp>\n',
    "src/low/top/c.hpp": '#include "high/b.hpp"\n',
    "examples/main.cpp": "#include <colwire/high.hpp>\n",
}


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("src/low/x.cpp", '#include "high/b.hpp"', "x.cpp:1: high/b.hpp belongs to src/high, which comes after"),
        ("src/low/x.cpp", '#include "../high/b.hpp"', "belongs to src/high"),
        ("src/low/x.cpp", '#include "low/top/c.hpp"', "belongs to src/low/top"),
        ("src/low/x.cpp", "#include <colwire/high.hpp>", "belongs to src/high"),
        ("src/low/x.cpp", "#include <boost/asio.hpp>", "belongs to src/high"),
        ("src/new/x.cpp", "", "gives it no layer"),
        ("include/colwire/new.hpp", "", "gives it no layer"),
        ("include/colwire/low.hpp", "#include <colwire/high.hpp>", "belongs to src/high"),
        ("include/colwire/high.hpp", '#include "low/a.hpp"', "not a public header"),
        ("include/colwire/high.hpp", "#include <fmt/format.h>", "of another library"),
        ("examples/main.cpp", '#include "../src/low/a.hpp"', "not a public header"),
        ("src/low/top/x.cpp", '#include "low/a.hpp"', "x.cpp:1: low/a.hpp is not a public header"),
        ("src/low/top/c.hpp", "#include <colwire/high.hpp>", "src/low/top no longer includes high/b.hpp"),
        ("layers.txt", TREE["layers.txt"].replace("fmt/", "colwire/gone.hpp"), "there is no include/colwire/gone.hpp"),
        ("docs/architecture.md", "| `high` |\n| `low` |\n| `low/top` |\n", "expected a table of low, high, low/top"),
    ],
)
def test_a_fault_is_the_only_problem(tmp_path, path, text, expected):
    for name, content in (TREE | {path: text}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    [problem] = problems(tmp_path)
    assert expected in problem
