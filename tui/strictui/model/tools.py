"""Tools, from every shape that people keep them in."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from strictui.util.documents import read_records
from strictui.util.errors import InputError, refuse_newer
from strictui.util.jsondata import Json, dumps
from strictui.util.validation import SchemaProblem, validator_for

TOOLS_VERSION = 1
MAX_TOOLS = 2000
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_SHAPES = "Give a list of OpenAI or Anthropic tools, an MCP tools/list reply, or a chat request."


@dataclass(frozen=True)
class Tool:
    name: str
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None

    @property
    def schema(self) -> Json:
        return self.parameters if self.parameters is not None else {}

    @cached_property
    def validator(self) -> Any:
        return validator_for(self.schema)

    def with_schema(self, schema: Json) -> "Tool":
        return replace(self, parameters=schema)

    def to_json(self) -> Json:
        fields = {"description": self.description, "parameters": self.parameters, "strict": self.strict}
        function = {"name": self.name} | {key: value for key, value in fields.items() if value is not None}
        return {"type": "function", "function": function}


def read_tools(path: Path, *, keep_invalid: bool = False) -> list[Tool]:
    records = [record for _, record in read_records(path)]
    if not records:
        raise InputError(f"{path}: it is empty. {_SHAPES}")
    return tools_from(records[0] if len(records) == 1 else records, path, keep_invalid=keep_invalid)


def tools_from(document: Any, source: object, *, keep_invalid: bool = False) -> list[Tool]:
    """`keep_invalid` lets a broken schema through, for an audit or an editor to report."""
    entries = _entries(document, source)
    if not entries:
        raise InputError(f"{source}: it holds no tools. {_SHAPES}")
    if len(entries) > MAX_TOOLS:
        raise InputError(f"{source}: {len(entries):,} tools is past the limit of {MAX_TOOLS:,}. Split them.")
    tools = [_tool(entry, f"{source}, tool {number}") for number, entry in enumerate(entries, 1)]
    numbers: dict[str, int] = {}
    for number, tool in enumerate(tools, 1):
        if numbers.setdefault(tool.name, number) != number:
            raise InputError(
                f"{source}: tools {numbers[tool.name]} and {number} are both named {tool.name}. Rename one."
            )
        try:
            _ = tool.validator
        except SchemaProblem as problem:
            if problem.remote or not keep_invalid:
                raise InputError(f"{source}, tool {tool.name}, at {problem.path or '/'}: {problem}") from problem
    return tools


def _entries(document: Any, source: object) -> list[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InputError(f"{source}: this is not a set of tools. {_SHAPES}")
    if isinstance(marker := document.get("strictui"), dict):
        refuse_newer(marker.get("version", TOOLS_VERSION), TOOLS_VERSION, str(source))
    holders = [key for key in ("tools", "functions", "result") if document.get(key) is not None]
    if len(holders) > 1:
        raise InputError(f"{source}: it holds both {holders[0]} and {holders[1]}. Keep one.")
    return _entries(document[holders[0]], source) if holders else [document]


def _tool(entry: Any, place: str) -> Tool:
    function = entry.get("function", entry) if isinstance(entry, dict) else None
    if not isinstance(function, dict):
        raise InputError(f"{place}: this is not a tool. {_SHAPES}")
    name = function.get("name")
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"{place}: it has no name, so it is not a function tool. {_SHAPES}")
    keys = [key for key in _SCHEMA_KEYS if function.get(key) is not None]
    if len(keys) > 1:
        raise InputError(f"{place} ({name}): it holds both {keys[0]} and {keys[1]}. Keep one.")
    strays = [key for key in ("properties", "schema", "params", "arguments", "args") if key in function]
    if strays and not keys:
        raise InputError(f"{place} ({name}): it has {strays[0]} but no parameters. Put its schema there.")
    parameters = function[keys[0]] if keys else None
    if parameters is not None and not isinstance(parameters, dict):
        raise InputError(f"{place} ({name}): {keys[0]} must be a JSON Schema object.")
    description, strict = function.get("description"), function.get("strict")
    return Tool(
        name,
        None if description is None else str(description),
        parameters,
        strict if isinstance(strict, bool) else None,
    )


def tools_text(tools: Iterable[Tool]) -> str:
    """A tool set as strictui saves it."""
    return dumps({"strictui": {"version": TOOLS_VERSION}, "tools": [t.to_json() for t in tools]}, 2) + "\n"
