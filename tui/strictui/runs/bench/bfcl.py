"""The single-turn categories of the Berkeley Function Calling Leaderboard, as suites.

The data and its labels are the Gorilla team's (Apache-2.0). They are downloaded from their own package.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from strictui.api.chat import ChatCase
from strictui.audit.instances import Instances
from strictui.audit.static_checks import unsatisfiable
from strictui.model.case import Case, CaseSettings, ExpectedCall
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.documents import read_records
from strictui.util.errors import EngineError, InputError, did_you_mean
from strictui.util.files import write_text
from strictui.util.jsondata import Json
from strictui.util.paths import data_dir

VERSION = "2026.3.23"
CREDIT = "BFCL v4's cases and labels are by the Gorilla team at UC Berkeley (Apache-2.0)."
CATEGORIES = (
    *("simple_python", "multiple", "parallel", "parallel_multiple", "irrelevance"),
    *("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple", "live_irrelevance", "live_relevance"),
)
_WHEEL = f"bfcl-eval=={VERSION} --hash=sha256:3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a"
_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
TOKEN_LIMIT = 1024


def category_file(category: str) -> Path:
    if category not in CATEGORIES:
        hint = did_you_mean(category, CATEGORIES)
        raise InputError(f"BFCL has no category {category}.{hint} Choose from {', '.join(CATEGORIES)}.")
    path = data_dir() / "suites" / f"bfcl-{VERSION}" / f"{category}.jsonl"
    if not path.exists():
        with tempfile.TemporaryDirectory() as folder:
            cases = convert(_download(Path(folder)), category)
            write_text(path, "".join(case.to_line() + "\n" for case in cases))
    return path


def _download(folder: Path) -> Path:
    from uv import find_uv_bin

    (folder / "wheel.txt").write_text(_WHEEL)
    options = ["--no-deps", "--require-hashes", "--only-binary", ":all:", "--python", sys.executable]
    command = [find_uv_bin(), "pip", "install", *options, "--target", str(folder), "-r", str(folder / "wheel.txt")]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise EngineError(f"BFCL's data did not download: {' '.join(done.stderr.split()[-40:])} Check the network.")
    return folder / "bfcl_eval" / "data"


def _json_types(path: str, node: Json) -> None:
    if node.get("type") == "any":
        del node["type"]
    elif isinstance(node.get("type"), str):
        node["type"] = _TYPES.get(node["type"], node["type"])


def convert(data: Path, category: str) -> Iterator[Case]:
    answers = data / "possible_answer" / f"BFCL_v4_{category}.json"
    # A few answers carry another id than their case, so they are paired by line.
    truths = iter([entry["ground_truth"] for _, entry in read_records(answers)] if answers.exists() else [])
    for _, entry in read_records(data / answers.name):
        tools = {
            name: Tool(name, each.get("description"), schemas.rewrite(each["parameters"], _json_types))
            for each in entry["function"]
            for name in [each["name"].replace(".", "_")]
        }
        calls = [
            ExpectedCall(name.replace(".", "_"), allowed=keys)
            for call in next(truths, [])
            for name, keys in call.items()
        ]
        # Such as one with an enum of words on an array.
        impossible = any(next(unsatisfiable(tool, Instances(tool.schema)), None) for tool in tools.values())
        settings = CaseSettings(
            expected="any" if category == "live_relevance" else calls, unsatisfiable=True if impossible else None
        )
        case = ChatCase.of({"messages": entry["question"][0]}, {"id": entry["id"]})
        yield case.with_params(max_tokens=TOKEN_LIMIT).with_tools(tools.values()).with_settings(settings)
