"""Fixes: small edits to a schema, each with what it changes in meaning, and the file that `audit --fix` writes.

OpenAI's chat form has no place for a namespace or a built-in tool. Where the sources hold either, or functions of the
Responses API, each entry stays as it was written, with only its schema changed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from strictui.audit import parts
from strictui.model.findings import Finding
from strictui.model.tools import SCHEMA_KEYS, TOOLS_VERSION, Tool, built_in_kinds, tools_text, whole_name
from strictui.util import schema as schemas
from strictui.util.documents import read_entries
from strictui.util.jsondata import Json, dumps, is_number, split

_DRAFT_2020_12 = "https://json-schema.org/draft/2020-12/schema"
_BOUND_OF_FLAG = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}  # as draft-04 pairs them
_SAME_MEANING = "none"
# The keywords with which an object may forbid some of its keys to be sent together.
_MAY_EXCLUDE_KEYS = (*schemas.COMBINERS, "not", "if", "maxProperties", "dependencies", "dependentSchemas")

_WRAPPER_KEYS = ("tools", "functions", "result", "body")


@dataclass(frozen=True)
class SetKeyword:
    """An edit that gives a keyword a value."""

    keyword: str
    value: Any = field(hash=False)  # it may be a dict

    def apply(self, node: Json) -> None:
        node[self.keyword] = self.value


@dataclass(frozen=True)
class RespellOldBounds:
    """An edit that turns draft-04's `minimum: 0, exclusiveMinimum: true` into `exclusiveMinimum: 0`, at both ends."""

    def apply(self, node: Json) -> None:
        for flag in old_bound_flags(node):
            bound = _BOUND_OF_FLAG[flag]
            is_exclusive = node.pop(flag)
            if is_exclusive and is_number(node.get(bound)):
                node[flag] = node.pop(bound)


@dataclass(frozen=True)
class MoveOutOfGrammar:
    """An edit that moves keywords under `if: {}, then:`.

    There a rule means the same to any validator, and xgrammar does not compile it.
    """

    keywords: tuple[str, ...]

    def apply(self, node: Json) -> None:
        moved = {keyword: node.pop(keyword) for keyword in self.keywords if keyword in node}
        node["if"] = {}
        node["then"] = node.get("then", {}) | moved


@dataclass(frozen=True)
class DeclareKeys:
    """An edit that declares keys, each with the schema that it had while it was not declared."""

    keys: tuple[str, ...]

    def apply(self, node: Json) -> None:
        others = node.get("additionalProperties")
        member = others if isinstance(others, dict) else {}
        node["properties"] = schemas.properties(node) | dict.fromkeys(self.keys, member)


@dataclass(frozen=True)
class RequireKeys:
    """An edit that makes an object's keys required. Those in `nullable` gain null, to stand for "left out"."""

    keys: tuple[str, ...]
    nullable: tuple[str, ...]

    def apply(self, node: Json) -> None:
        node["required"] = list(dict.fromkeys([*self.keys, *schemas.required(node)]))
        for key in self.nullable:
            schemas.admit_null(node["properties"][key])


@dataclass(frozen=True)
class AllowNull:
    """An edit that makes null valid."""

    def apply(self, node: Json) -> None:
        schemas.admit_null(node)


@dataclass(frozen=True)
class RespellNullable:
    """An edit that replaces OpenAPI's `nullable: true` with JSON Schema's way to allow null."""

    def apply(self, node: Json) -> None:
        del node["nullable"]
        schemas.admit_null(node)


Edit = SetKeyword | RespellOldBounds | MoveOutOfGrammar | DeclareKeys | RequireKeys | AllowNull | RespellNullable

# When each kind of edit runs, among the edits of one schema. Allowing null may wrap the schema in an `anyOf`,
# where the other edits would not find its keywords, so it comes last.
_STAGES: dict[type[Edit], int] = {
    SetKeyword: 0,
    DeclareKeys: 0,
    RespellOldBounds: 0,
    MoveOutOfGrammar: 1,
    RequireKeys: 2,
    AllowNull: 3,
    RespellNullable: 3,
}


@dataclass(frozen=True)
class Fix:
    """An edit to one part of a tool's schema, with the words that offer it to the user.

    Two fixes are duplicates when they have the same path and the same words.
    """

    path: str  # of the schema that it edits
    summary: str
    meaning: str  # what it changes in the meaning of the schema
    edit: Edit = field(compare=False)
    # Whether the new schema asks for calls that the tool, as it stands, may reject or misread.
    needs_agent_change: bool = False


def apply_fixes(tool: Tool, fixes: Iterable[Fix]) -> Tool:
    """The tool with each distinct fix applied to a copy of its schema."""
    ordered = sorted(dict.fromkeys(fixes), key=lambda fix: _STAGES[type(fix.edit)])
    if not ordered:
        return tool

    def apply_at(path: str, node: Json) -> None:
        for fix in ordered:
            if fix.path == path:
                fix.edit.apply(node)

    return tool.with_schema(schemas.rewrite(tool.schema, apply_at))


def field_name(path: str | None) -> str:
    """The name of the field that a path into a schema describes: `box.w` for `/properties/box/properties/w`."""
    names = []
    steps = split(path or "")
    while steps:
        step = steps.pop(0)
        if step in ("properties", "$defs", "definitions") and steps:
            names.append(steps.pop(0))
    return ".".join(names)


def field_or_arguments(path: str) -> str:
    """What a sentence calls the value that a path into a schema describes."""
    return field_name(path) or "the arguments"


def set_keyword(path: str, keyword: str, value: Any) -> Fix:
    """The fix that writes what the schema's author meant to."""
    return Fix(path, f'write "{keyword}": {dumps(value)}', _SAME_MEANING, SetKeyword(keyword, value))


def declare_keys(path: str, keys: list[str]) -> Fix:
    """The fix for required keys that the grammar cannot write, because they are not declared."""
    return Fix(path, f"declare {', '.join(keys)} under properties", _SAME_MEANING, DeclareKeys(tuple(keys)))


def make_nullable(path: str) -> Fix:
    """The fix that gives the model a way not to invent a required value."""
    meaning = "it may now be null, which means that the model did not know; the tool must handle that"
    return Fix(path, f"make {field_name(path)} nullable", meaning, AllowNull(), needs_agent_change=True)


def require_keys(root: Json, path: str, node: Json) -> Fix:
    """The fix that requires every key of an object, so that the grammar's key order cannot lose one."""
    declared = schemas.properties(node)
    optional = _optional_keys(node)
    nullable = [key for key in optional if _needs_null(root, declared[key])]
    meaning = f"{', '.join(optional)} must now be sent"
    if nullable:
        meaning += f"; null for {', '.join(nullable)} means left out"
    edit = RequireKeys(tuple(declared), tuple(nullable))
    # Only a default is known to mean "left out". A null that is valid already may mean something else.
    has_defaults = all(isinstance(declared[key], dict) and "default" in declared[key] for key in optional)
    needs_change = bool(nullable) or not has_defaults or not node.keys().isdisjoint(_MAY_EXCLUDE_KEYS)
    return Fix(path, f"require every key of {field_or_arguments(path)}", meaning, edit, needs_change)


def _optional_keys(node: Json) -> list[str]:
    required = schemas.required(node)
    return [key for key in schemas.properties(node) if key not in required]


def _needs_null(root: Json, member: Any) -> bool:
    """Whether a key's schema has neither a default nor null with which to say "left out"."""
    return isinstance(member, dict) and member.get("default") is None and not schemas.allows_null(root, member)


def check_afterwards(path: str, node: Json, keywords: Iterable[str]) -> tuple[Fix, ...]:
    """The fix that leaves some keywords to be checked after decoding, and not by the grammar.

    There is none if `node` has none of the keywords, or has a condition of its own.
    """
    moved = tuple(keyword for keyword in keywords if keyword in node)
    if not moved or node.get("if"):
        return ()
    summary = f"move {' and '.join(moved)} of {field_or_arguments(path)} out of the grammar"
    meaning = "the same values are valid, but the mask no longer bends one to fit: validate each call, and refuse it"
    return (Fix(path, summary, meaning, MoveOutOfGrammar(moved)),)


def respell_nullable(path: str, node: Json) -> Fix:
    """The fix for OpenAPI's `nullable: true`, which means nothing in JSON Schema."""
    types = schemas.types(node)
    spelling = f'"type": {dumps([*types, "null"])}' if types else "anyOf with null"
    summary = f'write {spelling} in place of "nullable"'
    return Fix(path, summary, "null is now valid, as was meant", RespellNullable(), needs_agent_change=True)


def old_bound_flags(node: Json) -> list[str]:
    """The exclusive bounds that `node` writes as draft-04 does: as true or false, beside the bound itself."""
    return [flag for flag in _BOUND_OF_FLAG if isinstance(node.get(flag), bool)]


def respell_old_bounds(root: Json) -> tuple[Fix, ...]:
    """The fixes for every draft-04 bound in a schema. They go all at once, together with the declared draft."""
    fixes = []
    for path, node in schemas.walk(root):
        for flag in old_bound_flags(node):
            bound = _BOUND_OF_FLAG[flag]
            has_exclusive_bound = node[flag] and bound in node
            summary = f'write "{flag}": {node[bound]}' if has_exclusive_bound else f"remove {flag}"
            fixes.append(Fix(path, summary, _SAME_MEANING, RespellOldBounds()))
    if fixes and "$schema" in root:
        fixes.append(Fix("", "declare draft 2020-12", _SAME_MEANING, SetKeyword("$schema", _DRAFT_2020_12)))
    return tuple(fixes)


def fixes_for_value(tool: Tool, finding: Finding) -> list[Fix]:
    """The fixes for a call's value that was forced or invented, or for its key that was dropped."""
    if finding.path is None or finding.code not in ("forced", "ungrounded", "dropped_key"):
        return []
    root = tool.schema
    parent_path = finding.path.rpartition("/")[0]
    owners = [owner for owner in parts.describing(root, parent_path) if schemas.properties(owner.node)]
    if finding.code == "dropped_key":
        return [require_keys(root, path, node) for path, node in owners if _optional_keys(node)]

    members = parts.describing(root, finding.path)
    if finding.code == "forced":
        moves: list[Fix] = []
        for path, node in members:
            moves += check_afterwards(path, node, schemas.BOUNDS)
        if moves:
            return moves

    if not finding.path or not members:
        return []
    key = split(finding.path)[-1]
    is_required = any(key in schemas.required(owner.node) for owner in owners)
    if is_required and not schemas.allows_null(root, members[0].node):
        return [make_nullable(members[0].path)]
    return []


def written_entries(files: list[Path]) -> list[Json]:
    """Each tool's entry as some files write it. As when tools are read, a file's last one and the first file win."""
    entries: dict[str, Json] = {}
    for path in files:
        found = (entry for _, record in read_entries(path) for entry in _unwrapped(record))
        for identity, entry in {_identity(entry): entry for entry in found}.items():
            entries.setdefault(identity, entry)
    return list(entries.values())


def _unwrapped(record: Any) -> Iterator[Json]:
    if isinstance(record, list):
        for item in record:
            yield from _unwrapped(item)
    elif isinstance(record, dict):
        wrapped = [record[key] for key in _WRAPPER_KEYS if record.get(key) is not None]
        if wrapped and record.get("type") != "namespace":
            yield from _unwrapped(wrapped)
        elif record.keys() & {"type", "name", "function"}:
            yield record


def _identity(entry: Json) -> str:
    name = _fields(entry).get("name")
    return dumps([entry.get("type") == "namespace", name]) if name else dumps(entry)


def _fields(entry: Json) -> Json:
    """The part of an entry that holds its name and its schema."""
    return next((entry[key] for key in ("function", "custom") if isinstance(entry.get(key), dict)), entry)


def fixed_text(tools: list[Tool], entries: list[Json]) -> str:
    """The file of the fixed tools, given the `written_entries` of their sources."""
    is_responses = any(_is_of_responses(entry) for entry in entries)
    if not (is_responses or built_in_kinds(entries)):
        return tools_text(tools)
    unplaced = {tool.name: tool for tool in tools}
    own_entries = [entry for entry in entries if not (is_responses and _is_of_another_api(entry, unplaced))]
    written = list(_with_fixed_schemas(own_entries, unplaced, namespace=None))
    for tool in unplaced.values():  # those of another API, or of a source that is no file
        entry = tool.to_json()
        if is_responses and not tool.fault:
            written.append({"type": "function", **entry["function"]})
        elif "name" in _fields(entry):  # a faulty one with no name has kept its place
            written.append(entry)
    return dumps({"strictui": {"version": TOOLS_VERSION}, "tools": written}, indent=2) + "\n"


def _is_of_responses(entry: Json) -> bool:
    return entry.get("type") in ("namespace", "custom", "function") and "name" in entry


def _is_of_another_api(entry: Json, tools: dict[str, Tool]) -> bool:
    """Whether an entry is that of a sound function, in a form that the Responses API does not take."""
    tool = tools.get(str(_fields(entry).get("name")))
    return tool is not None and not tool.fault and not _is_of_responses(entry)


def _with_fixed_schemas(entries: list[Any], unplaced: dict[str, Tool], namespace: Any) -> Iterator[Any]:
    """The entries with the schemas of their tools, each of which is taken out of `unplaced`."""
    for entry in entries:
        if not isinstance(entry, dict) or built_in_kinds([entry]):
            yield entry
        elif entry.get("type") == "namespace" and isinstance(entry.get("tools"), list):
            yield entry | {"tools": list(_with_fixed_schemas(entry["tools"], unplaced, entry.get("name")))}
        elif not isinstance(name := _fields(entry).get("name"), str):
            yield entry
        # An entry with no tool of its name was renamed or left out for a clash, of which the user was told.
        elif tool := unplaced.pop(whole_name(namespace, name), None):
            yield _with_schema(entry, tool)


def _with_schema(entry: Json, tool: Tool) -> Json:
    fields = _fields(entry)
    key = next((key for key in SCHEMA_KEYS if fields.get(key) is not None), None)
    if key is None or tool.fault:
        return entry
    fixed = fields | {key: tool.schema}
    return entry | {"function": fixed} if "function" in entry else fixed
