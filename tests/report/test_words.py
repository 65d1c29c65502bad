"""A word is written in one file, and everything that shows it follows."""

import ast
import re
import subprocess
import sys
from pathlib import Path

from tests.fakes.server import Reply, is_strict
from tests.helpers import ROOT, case_for, obj

SOURCE = ROOT / "tui" / "strictui"
# It stands for an edit of `words.py`, so it comes before any other module is imported.
REWORDED = """
import sys
from strictui.report import words
words._VERDICTS["declined"] = words.Line("withheld", "accent", "⊘")
from strictui.cli.main import strictui
for command in sys.argv[1:]:
    print(f"\\f{command.split()[0]}")
    strictui(command.split(), standalone_mode=False)
"""


def test_a_declined_call_is_reworded_in_every_command_and_export_by_one_edit(server):
    server.script = lambda body: Reply([("tool", {"mg": 150 if is_strict(body) else 1500})])
    case = case_for(obj(mg={"type": "integer", "maximum": 1000}), "Record 1500 mg.")
    Path("case.jsonl").write_text(case.to_line())
    lanes = f"--url {server.url} --lanes loose,strict,guarded"
    commands = [
        f"ask --request case.jsonl {lanes}",
        f"bench case.jsonl --name run {lanes}",
        "runs show run",
        "runs show run --case 1",
        "runs show run --cases guarded:declined",
        "runs export run --format md",
        "runs export run --format html",
    ]
    printed = subprocess.check_output([sys.executable, "-c", REWORDED, *commands], text=True).split("\f")[1:]
    assert len(printed) == len(commands)
    for output in printed:
        shown = re.sub(r"(?s)<style>.*</style>|<[^>]*>|--cases \S+", "", output)
        assert "withheld" in shown and "declin" not in shown.lower()


def sentences_in(path):
    """The texts of a module that have a space, and so are no key. Its docstrings are left out."""
    tree = ast.parse(path.read_text())
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in docstrings)
    return [text for text in texts if isinstance(text, str) and " " in text]


def test_no_screen_spells_the_word_for_a_declined_call_itself():
    modules = [path for path in SOURCE.rglob("*.py") if "probe" not in path.relative_to(SOURCE).parts]
    assert [text for path in modules for text in sentences_in(path) if "declined" in text.lower()] == []
