"""The lines of BFCL's own files, as cases. Its answers are in a file of the same name, in `possible_answer`."""

from functools import cached_property
from pathlib import Path
from typing import Any

from strictui.api.chat import ChatCase
from strictui.api.reader import MALFORMED
from strictui.model.case import Case, CaseSettings, ExpectedCall
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.documents import read_entries
from strictui.util.errors import InputError
from strictui.util.jsondata import Json

TOKEN_LIMIT = 1024
_JSON_TYPES = {"dict": "object", "float": "number", "tuple": "array"}


def is_bfcl_line(record: Any) -> bool:
    if not isinstance(record, dict) or record.keys() & {"messages", "input"}:
        return False
    return "question" in record and bool(record.keys() & {"function", "involved_classes"})


class BfclFile:
    """A converter of the lines of one file, which finds each line's answer."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._answers_path = path.parent / "possible_answer" / path.name

    def case(self, line: Json, position: int, place: str) -> Case:
        try:
            case = ChatCase.of({"messages": _messages(line, place)}, {"id": line.get("id")})
            case = case.with_params(max_tokens=TOKEN_LIMIT).with_tools(_tools(line["function"]))
            return case.with_settings(self._labels(line, position, case, place))
        except MALFORMED as error:
            raise InputError(
                f"{place}: this is not a case of BFCL's. It needs a question, functions that each have a name and "
                "parameters, and any answer as a ground_truth."
            ) from error

    @cached_property
    def _answers(self) -> list[Any]:
        return [answer for _, answer in read_entries(self._answers_path)] if self._answers_path.exists() else []

    @cached_property
    def _answers_by_id(self) -> dict[str, Json]:
        return {answer.get("id"): answer for answer in self._answers}

    def _labels(self, line: Json, position: int, case: Case, place: str) -> CaseSettings:
        if "ground_truth" in line:
            return CaseSettings(expected=_expected_calls(line["ground_truth"]))
        if not self._answers:
            names = f"{line.get('id')} {self._path.name}"
            if "irrelevance" in names:
                return CaseSettings(expected=[])
            return CaseSettings(expected="any" if "relevance" in names else None)
        if answer := self._answers_by_id.get(line.get("id", "")):
            return CaseSettings(expected=_expected_calls(answer["ground_truth"]))
        if position < len(self._answers):  # a few answers carry another id than their case
            calls = _expected_calls(self._answers[position]["ground_truth"])
            if all(call.name in case.tools for call in calls):
                return CaseSettings(expected=calls)
        raise InputError(f"{place}: {self._answers_path} has no answer for it. Add one with its id.")


def _messages(line: Json, place: str) -> Any:
    """Older releases give the question as a text, or as one list of messages."""
    question = line["question"]
    if isinstance(question, str):
        return [{"role": "user", "content": question}]
    turns = question if isinstance(question[0], list) else [question]
    if len(turns) > 1 or "function" not in line:
        raise InputError(f"{place}: this BFCL case needs its tools to be run, turn by turn. Use a single-turn file.")
    return turns[0]


def _use_json_types(path: str, node: Json) -> None:
    """Replaces the Python type in a node of BFCL's schemas with JSON Schema's."""
    if node.get("type") == "any":
        del node["type"]
    elif isinstance(node.get("type"), str):
        node["type"] = _JSON_TYPES.get(node["type"], node["type"])


def tool_name(function_name: str) -> str:
    """A function's name without its dots, which OpenAI's API does not allow in the name of a tool."""
    return function_name.replace(".", "_")


def _tools(functions: list[Json] | Json) -> list[Tool]:
    """The tools of one case. Of two that get the same name, the later is kept."""
    tools = {}
    for function in functions if isinstance(functions, list) else [functions]:
        name = tool_name(function["name"])
        schema = schemas.rewrite(function["parameters"], _use_json_types)
        tools[name] = Tool(name, function.get("description"), schema)
    return list(tools.values())


def _expected_calls(ground_truth: list[Json]) -> list[ExpectedCall]:
    """The calls of one answer, in which each call maps a function's name to the values that its keys may have."""
    calls = []
    for call in ground_truth:
        for name, allowed in call.items():
            calls.append(ExpectedCall(tool_name(name), allowed=allowed))
    return calls
