"""The man page as mandoc shows it, and the completions as each shell runs them."""

import os
import pty
import re
import select
import subprocess

import pytest

from harness import TIMEOUT_SECONDS


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def helps(colwire):
    commands = re.findall(r"^  (\w+)  ", colwire("--help").decode().split("Subcommands:")[1], re.MULTILINE)
    return {command: colwire(command, "--help").decode() for command in commands}


def long_options(help):
    return set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", help, re.MULTILINE))


def test_the_man_page_has_every_option_and_example(colwire, helps):
    source = colwire("--generate", "man").decode()
    page = re.sub(".\b", "", output_of("mandoc", "-T", "ascii", "-O", "width=200", input=source))
    for help in helps.values():
        assert long_options(help) <= set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", page, re.MULTILINE))
        for line in help.split("Examples:")[1].splitlines():
            assert line.strip() in page
    assert "colwire convert [OPTION]... IN OUT\n" in page
    assert "Input (without --columns, --salvage)" in page.split("\n   inspect\n")[1].split("\n   check\n")[0]
    assert re.search(r"\nEXIT STATUS\n +0 done", page)

    # A date would make two builds differ.
    lint = subprocess.run(["mandoc", "-T", "lint", "-W", "warning"], input=source, capture_output=True, text=True)
    assert [line for line in lint.stdout.splitlines() if "missing date" not in line] == []


def on_terminal(shell, keys, folder):
    """All that an interactive shell prints for `keys`, up to its exit."""
    ours, theirs = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "dumb", "COLUMNS": "200"}
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(["setsid", "--ctty", *shell], cwd=folder / "files", env=environment, **streams) as process:
        os.close(theirs)
        screen = b""
        try:
            while select.select([ours], [], [], TIMEOUT_SECONDS)[0]:
                screen += os.read(ours, 65536)
                if keys and b"ready>" in screen:
                    os.write(ours, keys.encode())
                    keys = ""
        except OSError:  # The shell has closed the terminal.
            pass
        finally:
            process.kill()
            os.close(ours)
    return screen.decode()


def complete_in_bash(folder, line):
    # Alt-* puts every match on the line, which is then printed in place of being run.
    (folder / "rc").write_text(f"source {folder}/bash; PS1='ready>'")
    keys = f"{line}\x1b*\x01printf '<%s>' \nexit\n"
    screen = on_terminal(["bash", "--rcfile", folder / "rc"], keys, folder)
    words = re.findall(r"<([^<>%]*)>", screen[screen.rindex("<colwire>") :])
    typed = line.split(" ")
    return {word.split("=")[-1] for word in words[len(typed) - 1 :]}


def complete_in_zsh(folder, line):
    # _all_matches does the same as Alt-* in bash.
    (folder / "_colwire").write_bytes((folder / "zsh").read_bytes())
    (folder / ".zshrc").write_text(f"""
        fpath=({folder} $fpath); autoload compinit; compinit -u; bindkey -e; PS1='ready>'
        zstyle ':completion:*' completer _all_matches _complete
        zstyle ':completion:*' insert true
    """)
    screen = on_terminal(["zsh", "--no-globalrcs"], f"{line}\t\x01printf '<%s>' \nexit\n", folder)
    words = re.findall(r"<([^<>%]*)>", screen[screen.rindex("<colwire>") :])
    return {word.rstrip("=").split("=")[-1] for word in words[len(line.split(" ")) - 1 :]}


def complete_in_fish(folder, line):
    script = f"source {folder}/fish; complete --do-complete $argv[1]"
    matches = output_of("fish", "--no-config", "-c", script, line, cwd=folder / "files")
    return {match.split("\t")[0].split("=")[-1] for match in matches.splitlines()}


@pytest.fixture(scope="module", params=["bash", "zsh", "fish"])
def complete(request, colwire, tmp_path_factory):
    """Gives the words that a shell offers at the end of a line, in a folder with two files."""
    folder = tmp_path_factory.mktemp(request.param)
    (folder / request.param).write_bytes(colwire("--generate", request.param))
    (folder / "files").mkdir()
    for name in ("a.native", "b.csv"):
        (folder / "files" / name).touch()
    in_shell = {"bash": complete_in_bash, "zsh": complete_in_zsh, "fish": complete_in_fish}[request.param]
    return lambda line: in_shell(folder, line)


def test_every_command_and_its_options_are_offered(complete, helps):
    assert complete("colwire ") == set(helps)
    for command, help in helps.items():
        assert complete(f"colwire {command} --") == long_options(help)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("colwire --generate ", {"man", "bash", "zsh", "fish"}),
        ("colwire cat ", {"a.native", "b.csv"}),
        ("colwire convert --salvage a.native b", {"b.csv"}),
        ("colwire cat -f CSVW", {"CSVWithNames", "CSVWithNamesAndTypes"}),
        ("colwire cat --format=Vert", {"Vertical"}),
        ("colwire compress --compress ", {"lz4", "none", "zstd"}),
        ("colwire unframe --framing Ev", {"EventStream"}),
        ("colwire query clickhouse://localhost --output ", {"a.native", "b.csv"}),
        ("colwire cat --limit ", set()),
        ("colwire serve --listen ", set()),
    ],
)
def test_values_are_offered_by_their_kind(complete, line, expected):
    assert complete(line) == expected
