"""The single-turn categories of the Berkeley Function Calling Leaderboard, as suites.

The data and its labels are the Gorilla team's (Apache-2.0). They are downloaded from their own package.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from uv import find_uv_bin

from strictui.api.chat import ChatCase
from strictui.audit.instances import Instances
from strictui.audit.static_checks import unsatisfiable
from strictui.model.case import Case, CaseSettings, ExpectedCall
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.documents import read_entries
from strictui.util.errors import EngineError, InputError, did_you_mean
from strictui.util.files import write_text
from strictui.util.jsondata import Json
from strictui.util.paths import data_dir

VERSION = "2026.3.23"
CREDIT = "BFCL v4's cases and labels are by the Gorilla team at UC Berkeley (Apache-2.0)."
CATEGORIES = (
    "simple_python",
    "multiple",
    "parallel",
    "parallel_multiple",
    "irrelevance",
    "live_simple",
    "live_multiple",
    "live_parallel",
    "live_parallel_multiple",
    "live_irrelevance",
    "live_relevance",
)
_WHEEL = f"bfcl-eval=={VERSION} --hash=sha256:3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a"
_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
_ERROR_WORDS = 40  # of uv's output, quoted when it fails
TOKEN_LIMIT = 1024


def category_file(category: str) -> Path:
    """The path of a category's suite, which is downloaded and converted on first use."""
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
    """Unpacks BFCL's wheel into a folder, and returns the folder of its data."""
    requirements = folder / "wheel.txt"
    requirements.write_text(_WHEEL)
    options = ["--no-deps", "--require-hashes", "--only-binary", ":all:", "--python", sys.executable]
    command = [find_uv_bin(), "pip", "install", *options, "--target", str(folder), "-r", str(requirements)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        reason = " ".join(done.stderr.split()[-_ERROR_WORDS:])
        raise EngineError(f"BFCL's data did not download: {reason} Check the network.")
    return folder / "bfcl_eval" / "data"


def _use_json_types(path: str, node: Json) -> None:
    """Replaces the Python type in a node of BFCL's schemas with JSON Schema's."""
    if node.get("type") == "any":
        del node["type"]
    elif isinstance(node.get("type"), str):
        node["type"] = _JSON_TYPES.get(node["type"], node["type"])


def _tool_name(function_name: str) -> str:
    """A function's name without its dots, which OpenAI's API does not allow in the name of a tool."""
    return function_name.replace(".", "_")


def _tools(functions: list[Json]) -> list[Tool]:
    """The tools of one case. Of two that get the same name, the later is kept."""
    tools = {}
    for function in functions:
        name = _tool_name(function["name"])
        schema = schemas.rewrite(function["parameters"], _use_json_types)
        tools[name] = Tool(name, function.get("description"), schema)
    return list(tools.values())


def _expected_calls(ground_truth: list[Json]) -> list[ExpectedCall]:
    """The calls of one answer, in which each call maps a function's name to the values that its keys may have."""
    calls = []
    for call in ground_truth:
        for name, allowed in call.items():
            calls.append(ExpectedCall(_tool_name(name), allowed=allowed))
    return calls


def _is_unsatisfiable(tool: Tool) -> bool:
    """Whether some part of a tool's schema allows no value, such as an array with an enum of words."""
    return any(unsatisfiable(tool, Instances(tool.schema)))


def _ground_truths(path: Path) -> list[list[Json]]:
    """Each case's answer, in order. A category that expects no call in particular has no file of them."""
    if not path.exists():
        return []
    return [entry["ground_truth"] for _, entry in read_entries(path)]


def convert(data: Path, category: str) -> Iterator[Case]:
    """The cases of one category, from BFCL's folder of data."""
    file_name = f"BFCL_v4_{category}.json"
    # A few answers carry another id than their case, so they are paired by line.
    ground_truths = iter(_ground_truths(data / "possible_answer" / file_name))
    for _, entry in read_entries(data / file_name):
        tools = _tools(entry["function"])
        calls = _expected_calls(next(ground_truths, []))
        settings = CaseSettings(
            expected="any" if category == "live_relevance" else calls,
            unsatisfiable=True if any(map(_is_unsatisfiable, tools)) else None,
        )
        first_turn = entry["question"][0]
        case = ChatCase.of({"messages": first_turn}, {"id": entry["id"]})
        yield case.with_params(max_tokens=TOKEN_LIMIT).with_tools(tools).with_settings(settings)
