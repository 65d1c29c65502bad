"""Tools, from every shape that people keep them in.

A misplaced schema would hold a call to nothing, so it is refused.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from strictui.util.errors import InputError, did_you_mean, misspelling_of, refuse_newer
from strictui.util.jsondata import Json, dumps
from strictui.util.text import one_line
from strictui.util.validation import SchemaProblem, validator_for

TOOLS_VERSION = 1
MAX_TOOLS = 2000
_FUNCTION_TYPES = ("function", "custom")
_WRAPPER_KEYS = ("tools", "functions", "result")  # under which a document may hold its tools
# A custom tool takes free text, and vLLM shows it to the model as a function with these parameters.
_CUSTOM_SCHEMA = {
    "type": "object",
    "properties": {"input": {"type": "string"}},
    "required": ["input"],
    "additionalProperties": False,
}
# The tools that an API's server or client brings itself. Some have a version after the name.
BUILT_IN_TYPES = (
    "advisor",
    "apply_patch",
    "bash",
    "code_execution",
    "code_interpreter",
    "computer",
    "container",
    "file_search",
    "image_generation",
    "local_shell",
    "mcp",
    "memory",
    "programmatic_tool_calling",
    "shell",
    "text_editor",
    "tool_search",
    "web_fetch",
    "web_search",
)
_SHAPES_HINT = "Give a list of OpenAI or Anthropic tools, an MCP tools/list reply, or a chat request."

OnNote = Callable[[str], None]

SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_MISPLACED_KEYS = ("properties", "schema", "params", "arguments", "args")
_RESULT_PREFIXES = ("output", "response", "return")  # of the keys that describe what a tool gives back
_DECLARES_FIELDS = ("properties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf")
_TAKE_AN_OBJECT = (
    *_DECLARES_FIELDS,
    *("additionalProperties", "unevaluatedProperties", "propertyNames", "definitions", "not", "if", "then", "else"),
    *("dependencies", "dependentRequired", "dependentSchemas", "const", "default", "example", "examples"),
)
_TAKE_A_PLAIN_VALUE = ("type", "title", "description", "required", "enum", "minProperties", "maxProperties", "strict")
_TYPE_NAMES = ("string", "integer", "number", "boolean", "array", "object", "str", "int", "float", "bool", "list")


@dataclass(frozen=True)
class Tool:
    """A function that a model may call. A field that its source left out is None."""

    name: str
    description: str | None = None
    parameters: Json | None = None
    strict: bool | None = None
    fault: str | None = None  # why its entry could not be read
    faulty_entry: Json | None = None  # kept as it was written, so that saving the tool loses nothing

    @property
    def schema(self) -> Json:
        """The schema of the arguments. A tool without one takes anything."""
        return self.parameters if self.parameters is not None else {}

    @cached_property
    def validator(self) -> Any:
        """The compiled schema. Raises SchemaProblem if the schema is not valid."""
        if self.fault:
            raise SchemaProblem("", self.fault)
        return validator_for(self.schema)

    @cached_property
    def problem(self) -> str | None:
        """Why its calls cannot be judged, or None if they can."""
        if self.fault:
            return f"{self.name}: {self.fault}"
        try:
            _ = self.validator
        except SchemaProblem as problem:
            return f"{self.name}, at {problem.path or '/'}: {problem}"
        return None

    def with_schema(self, schema: Json) -> "Tool":
        return replace(self, parameters=schema, fault=None, faulty_entry=None)

    def to_json(self) -> Json:
        """The tool in OpenAI's form, or as it was written if that could not be read."""
        if self.faulty_entry is not None:
            return _renamed(self.faulty_entry, self.name)
        fields = {"description": self.description, "parameters": self.parameters, "strict": self.strict}
        function = {"name": self.name} | {key: value for key, value in fields.items() if value is not None}
        return {"type": "function", "function": function}


def tools_from(
    document: Any, source: object, *, keep_invalid: bool = False, on_note: OnNote | None = None
) -> list[Tool]:
    """The tools in a decoded document, which errors name as `source`.

    A tool that cannot be used is among them, with its `problem`, unless none can be used. `on_note` is told of each
    such tool, and of the built-in tools, which have no schema and are left out. `keep_invalid` is for a caller that
    reports broken schemas itself, such as an audit: it gets them without a note, and even if all are broken.
    """
    all_entries = _entries(document, source)
    entries = list(_functions(all_entries))
    if built_in := ", ".join(built_in_kinds(all_entries)):
        if not entries:
            raise InputError(f"{source}: it holds only built-in tools, which have no schema: {built_in}.")
        if on_note:
            on_note(f"{source}: these built-in tools have no schema, and are left out: {built_in}.")
    if not entries:
        raise InputError(f"{source}: it holds no tools. {_SHAPES_HINT}")
    refuse_unless_tool_set(all_entries, source)
    tools = [_tool(entry, number) for number, entry in enumerate(entries, 1)]
    if not any(_is_worth_having(tool, keep_invalid) for tool in tools):
        others = " No other tool can be used either." if len(tools) > 1 else ""
        raise InputError(f"{source}, tool {tools[0].problem}{others}")
    if on_note and not keep_invalid:
        for tool in tools:
            if tool.problem:
                on_note(unusable_note(tool, source))
    return tools


def unusable_note(tool: Tool, source: object) -> str:
    return f"{source}: a tool cannot be used, so no call to it is valid. {one_line(tool.problem or '', 400)}"


def _is_worth_having(tool: Tool, keep_invalid: bool) -> bool:
    try:
        _ = tool.validator
    except SchemaProblem as problem:
        return keep_invalid and not tool.fault and not problem.remote
    return True


def refuse_unless_tool_set(all_entries: list[Any], source: object) -> None:
    """Raises InputError for what is wrong with a list of tools as a whole."""
    entries = list(_functions(all_entries))
    if len(entries) > MAX_TOOLS:
        raise InputError(f"{source}: {len(entries):,} tools is past the limit of {MAX_TOOLS:,}. Split them.")
    number_by_name: dict[str, int] = {}
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise InputError(f"{source}, tool {number}: this is not a tool. {_SHAPES_HINT}")
        name = _name_in(entry)
        if name in number_by_name:
            raise InputError(f"{source}: tools {number_by_name[name]} and {number} are both named {name}. Rename one.")
        if name:
            number_by_name[name] = number


def tools_as_sent(entries: list[Json]) -> dict[str, Tool]:
    """The functions of a request, of which none is refused. Each has its own `problem`."""
    functions = [entry for entry in _functions(entries) if isinstance(entry, dict)]
    tools = [_tool(entry, number, is_sent=True) for number, entry in enumerate(functions, 1)]
    return {tool.name: tool for tool in tools}


def whole_name(namespace: Any, name: str) -> str:
    """The name under which the model sees a function, which may stand in a namespace of the Responses API."""
    return f"{namespace}__{name}" if namespace else name


def built_in_kinds(entries: Any) -> list[str]:
    """The types of the built-in tools among some entries, each once."""
    entries = entries if isinstance(entries, list) else []
    return list(dict.fromkeys(entry["type"] for entry in entries if _is_built_in(entry)))


def _is_built_in(entry: Any) -> bool:
    if not isinstance(entry, dict) or any(key in entry for key in ("function", *SCHEMA_KEYS)):
        return False
    return isinstance(entry.get("type"), str) and entry["type"].startswith(BUILT_IN_TYPES)


def _functions(entries: list[Any]) -> Iterator[Any]:
    """The entries as vLLM shows them to a model: no built-in tools, no namespaces, and a custom tool as a function."""
    for entry in entries:
        kind = entry.get("type") if isinstance(entry, dict) else None
        if kind == "namespace" and isinstance(entry.get("tools"), list):
            for member in _functions(entry["tools"]):
                is_named = isinstance(member, dict) and isinstance(member.get("name"), str)
                yield member | {"name": whole_name(entry.get("name"), member["name"])} if is_named else member
        elif kind == "custom" and not any(key in entry for key in SCHEMA_KEYS):
            custom = entry["custom"] if isinstance(entry.get("custom"), dict) else entry
            yield {"name": custom.get("name"), "description": custom.get("description"), "parameters": _CUSTOM_SCHEMA}
        elif not _is_built_in(entry):
            yield entry


def _entries(document: Any, source: object) -> list[Any]:
    """The unchecked entry of each tool in a document, from inside whatever wraps them."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InputError(f"{source}: this is not a set of tools. {_SHAPES_HINT}")
    if isinstance(marker := document.get("strictui"), dict):
        refuse_newer(marker.get("version", TOOLS_VERSION), TOOLS_VERSION, str(source))
    wrappers = [key for key in _WRAPPER_KEYS if document.get(key) is not None]
    if not wrappers or document.get("type") == "namespace":
        return [document]  # a single tool
    if len(wrappers) > 1:
        raise InputError(f"{source}: it holds both {wrappers[0]} and {wrappers[1]}. Keep one.")
    return _entries(document[wrappers[0]], source)


def _function_in(entry: Json) -> Json:
    """A tool's fields, which stand at the top of its entry or under `function`."""
    return entry["function"] if isinstance(entry.get("function"), dict) else entry


def _name_in(entry: Json) -> str | None:
    name = _function_in(entry).get("name")
    return name if isinstance(name, str) and name.strip() else None


def _tool(entry: Json, number: int, *, is_sent: bool = False) -> Tool:
    """The tool in one entry, with a `fault` if it cannot be read. One that has no name is known by its number."""
    function = _function_in(entry)
    description = function.get("description")
    strict = function.get("strict")
    tool = Tool(
        name=_name_in(entry) or f"#{number}",
        description=None if description is None else str(description),
        strict=strict if isinstance(strict, bool) else None,
    )
    try:
        _refuse_unless_function(entry, is_sent)
        return replace(tool, parameters=_schema_of(entry, function))
    except InputError as error:
        written = next((function[key] for key in SCHEMA_KEYS if isinstance(function.get(key), dict)), None)
        return replace(tool, parameters=written, fault=str(error), faulty_entry=entry)  # for an editor to show


def _refuse_unless_function(entry: Json, is_sent: bool) -> None:
    """A tool file's function is written afresh for a request, so its type matters only in an entry that `is_sent`."""
    kind = entry.get("type") or "function"
    has_function = any(key in entry for key in ("function", *SCHEMA_KEYS))
    if kind not in _FUNCTION_TYPES and (is_sent or not has_function):
        hint = did_you_mean(str(kind).lower(), _FUNCTION_TYPES) or ' A function has the type "function".'
        raise InputError(f"its type, {dumps(str(kind)[:40])}, is not a kind of tool that strictui knows.{hint}")
    if _name_in(entry) is None:
        raise InputError(f"it has no name, so it is not a function tool. {_SHAPES_HINT}")
    if not isinstance(entry.get("function", entry), dict):
        raise InputError("its function must be an object, with the name and the parameters.")


def _renamed(entry: Json, name: str) -> Json:
    """A faulty entry under the name that its tool has now, which may have gained a prefix."""
    if _name_in(entry) is None:
        return entry
    function = _function_in(entry)
    return entry | {"name": name} if function is entry else entry | {"function": function | {"name": name}}


def tools_text(tools: Iterable[Tool]) -> str:
    """A tool set as strictui saves it."""
    document = {"strictui": {"version": TOOLS_VERSION}, "tools": [tool.to_json() for tool in tools]}
    return dumps(document, indent=2) + "\n"


def _schema_of(entry: Json, function: Json) -> Json | None:
    """A tool's schema, or None if it has none. `function` is the entry itself, or the object under its `function`."""
    keys = [key for key in SCHEMA_KEYS if function.get(key) is not None]
    if len(keys) > 1:
        raise InputError(f"it holds both {keys[0]} and {keys[1]}. Keep one.")
    if not keys:
        if key := _misplaced_key(function):
            raise InputError(f"it has {one_line(key, 40)} but no parameters. Put its schema there.")
        if function is not entry and (key := _misplaced_key(entry)):
            raise InputError(f"{one_line(key, 40)} stands beside function. Move the schema to function.parameters.")
        return None
    schema = function[keys[0]]
    if not isinstance(schema, dict):
        raise InputError(f"{keys[0]} must be a JSON Schema object.")
    if fields := _stray_fields(schema):
        raise InputError(
            f"{keys[0]} has {one_line(', '.join(fields), 80)} directly under it, where a schema ignores them. "
            'Put the fields in {"type": "object", "properties": {...}}.'
        )
    return schema


def _misplaced_key(fields: Json) -> str | None:
    for key, value in fields.items():
        if key in _MISPLACED_KEYS:
            return key
        if value is None or key == "function" or key.startswith(_RESULT_PREFIXES):
            continue
        is_schema = isinstance(value, dict) and "properties" in value
        if is_schema or key in SCHEMA_KEYS or misspelling_of(key, SCHEMA_KEYS):
            return key
    return None


def _stray_fields(schema: Json) -> list[str]:
    """The keys that look like a tool's fields, in a schema that declares none."""
    if any(schema.get(keyword) for keyword in _DECLARES_FIELDS) or schema.get("type") == "array":
        return []
    return [key for key, value in schema.items() if _is_field(key, value, has_type="type" in schema)]


def _is_field(key: str, value: Any, *, has_type: bool) -> bool:
    if key.startswith(("$", "x-")) or key in _TAKE_AN_OBJECT:
        return False
    if isinstance(value, dict):
        return True
    return key not in _TAKE_A_PLAIN_VALUE and (value in _TYPE_NAMES or not has_type)
