"""The generated pages are current, and every command line that the manual shows is one that strictui takes."""

import re
import shlex
from contextlib import suppress
from itertools import takewhile

import click
import pytest

from docs import generate
from strictui.cli.main import strictui
from strictui.lanes.registry import parse_lanes
from strictui.util.errors import InputError
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
OPERATORS = "();<>|&\n"
# The word strictui where a shell takes it as a command: first, or after an operator or some variables.
COMMAND = re.compile(r"(?m)(?:^|[|;&(]) *(?:\w+=\S* +)*(?:[\w./]*/)?strictui(?=\s)")


@pytest.mark.parametrize("path", generate.PAGES, ids=lambda path: path.name)
def test_a_generated_page_is_current(path):
    assert path.read_text() == generate.PAGES[path](), f"{path.name} is out of date. Run `make docs`."


def command_lines(markdown):
    """The words after `strictui` of each such command in the `sh` blocks."""
    for block in re.findall(r"(?ms)^ *```sh\n(.*?)^ *```", markdown):
        script = re.sub(r" \d>", " >", block.replace("\\\n", " "))
        script = re.sub(r"(?m)(^| )# .*", "", script)
        for found in COMMAND.finditer(script):
            words = shlex.shlex(script[found.end() :], posix=True, punctuation_chars=OPERATORS)
            words.whitespace, words.whitespace_split, words.commenters = " ", True, ""
            yield list(takewhile(lambda word: not word or word.strip(OPERATORS), words))


def refusal(words):
    """Why strictui would not take these words, or None. No command runs."""
    command = strictui
    context = click.Context(command, **command.context_settings)
    try:
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            name, command, words = command.resolve_command(context, words)
            context = click.Context(command, context, name)
        context.allow_extra_args = False
        with suppress(click.exceptions.Exit):  # of --help and --version
            click.Command.parse_args(command, context, list(words))  # a group's own would keep a misplaced command
        if lanes := context.params.get("lanes"):
            parse_lanes(lanes)
    except click.UsageError as error:
        return error.format_message()
    except InputError as error:
        return str(error)
    return None


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_line_parses(page):
    refused = {shlex.join(words): why for words in command_lines(page.read_text()) if (why := refusal(words))}
    assert refused == {}


def test_command_lines_are_found_wherever_a_shell_would_run_them():
    markdown = """`strictui inline`
   ```sh
   strictui ask "One; two" \\
     --json 2>/dev/null | jq .  # it's not; strictui here
   cat x | A=1 .venv/bin/strictui profiles import - && strictui
   pip install strictui
   ```
```
strictui output
```"""
    assert list(command_lines(markdown)) == [["ask", "One; two", "--json"], ["profiles", "import", "-"], []]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("launch", "No such command"),
        ("runs open today", "No such command"),
        ("serve granite-350m --background", "No such option"),
        ("serve granite-350m --level loose", "is not one of"),
        ("serve", "Missing argument"),
        ("stop 8000 8001", "extra argument"),
        ("--url http://127.0.0.1:8000 demo", "extra argument"),
        ("bench builtin --lanes loose,strcit", "strcit"),
    ],
)
def test_a_wrong_command_line_is_refused(line, reason):
    assert reason in refusal(line.split())
