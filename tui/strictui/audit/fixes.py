"""The cures: small edits to a schema, each with what it changes in meaning."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from strictui.model.findings import Finding
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, dumps, is_number, split

_DRAFT = "https://json-schema.org/draft/2020-12/schema"


@dataclass(frozen=True)
class Fix:
    path: str  # of the schema that it edits
    summary: str
    meaning: str
    order: int  # among the edits of one schema: a wrapping edit must come last
    edit: Callable[[Json], None] = field(compare=False)


def field_name(path: str | None) -> str:
    """A path into a schema, as the name of the field that it describes."""
    names, parts = [], split(path or "")
    while parts:
        part = parts.pop(0)
        if part in ("properties", "$defs", "definitions") and parts:
            names.append(parts.pop(0))
    return ".".join(names)


def apply_fixes(tool: Tool, fixes: Iterable[Fix]) -> Tool:
    chosen = sorted(dict.fromkeys(fixes), key=lambda fix: fix.order)

    def change(path: str, node: Json) -> None:
        for fix in chosen:
            if fix.path == path:
                fix.edit(node)

    return tool.with_schema(schemas.rewrite(tool.schema, change)) if chosen else tool


def make_nullable(path: str) -> Fix:
    meaning = "it may now be null, which means that the model did not know; the tool must handle that"
    return Fix(path, f"make {field_name(path)} nullable", meaning, 3, schemas.admit_null)


def require_keys(root: Json, path: str, node: Json) -> Fix:
    declared = schemas.properties(node)
    optional = [key for key in declared if key not in schemas.required(node)]
    unset = [k for k in optional if isinstance(declared[k], dict) and declared[k].get("default") is None]
    unset = [key for key in unset if not schemas.allows_null(root, declared[key])]

    def edit(copy: Json) -> None:
        copy["required"] = list(dict.fromkeys([*declared, *schemas.required(copy)]))
        for key in unset:
            schemas.admit_null(copy["properties"][key])

    meaning = f"{', '.join(optional)} must now be sent" + (
        f"; null for {', '.join(unset)} means left out" if unset else ""
    )
    return Fix(path, f"require every key of {field_name(path) or 'the arguments'}", meaning, 2, edit)


def check_afterwards(path: str, node: Json, keywords: Iterable[str]) -> tuple[Fix, ...]:
    """Under `if: {}, then:` a rule means the same to any validator, and xgrammar does not compile it."""
    moved = [keyword for keyword in keywords if keyword in node]

    def edit(copy: Json) -> None:
        copy["if"] = {}
        copy["then"] = copy.get("then", {}) | {keyword: copy.pop(keyword) for keyword in moved if keyword in copy}

    summary = f"move {' and '.join(moved)} of {field_name(path) or 'the arguments'} out of the grammar"
    meaning = "the same values are valid, but the mask no longer bends one to fit: validate each call, and refuse it"
    return (Fix(path, summary, meaning, 1, edit),) if moved and not node.get("if") else ()


def respell_nullable(path: str, node: Json) -> Fix:
    def edit(copy: Json) -> None:
        del copy["nullable"]
        schemas.admit_null(copy)

    spelling = f'"type": {dumps([*schemas.types(node), "null"])}' if schemas.types(node) else "anyOf with null"
    return Fix(path, f'write {spelling} in place of "nullable"', "null is now valid, as was meant", 3, edit)


def respell_old_bounds(root: Json) -> tuple[Fix, ...]:
    """Draft-04 writes `minimum: 0, exclusiveMinimum: true`. All of them go at once, with the draft."""
    pairs = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}

    def edit(copy: Json) -> None:
        for flag, bound in pairs.items():
            if isinstance(copy.get(flag), bool) and copy.pop(flag) and is_number(copy.get(bound)):
                copy[flag] = copy.pop(bound)

    def redate(copy: Json) -> None:
        copy["$schema"] = _DRAFT

    fixes = [
        Fix(
            path,
            f'write "{flag}": {node[bound]}' if node[flag] and bound in node else f"remove {flag}",
            "none",
            0,
            edit,
        )
        for path, node in schemas.walk(root)
        for flag, bound in pairs.items()
        if isinstance(node.get(flag), bool)
    ]
    return (*fixes, Fix("", "declare draft 2020-12", "none", 0, redate)) if fixes and "$schema" in root else (*fixes,)


def set_keyword(path: str, keyword: str, value: object, meaning: str = "none") -> Fix:
    return Fix(path, f'write "{keyword}": {dumps(value)}', meaning, 0, lambda copy: copy.update({keyword: value}))


def fixes_for_value(tool: Tool, finding: Finding) -> list[Fix]:
    """The cure for what a call's value or key went through."""
    if finding.path is None or finding.code not in ("forced", "ungrounded", "dropped_key"):
        return []
    root = tool.schema
    paths = {id(node): path for path, node in schemas.walk(root)}
    parent = finding.path.rpartition("/")[0]
    owners = [node for node in schemas.describing(root, parent) if schemas.properties(node) and id(node) in paths]
    nodes = [node for node in schemas.describing(root, finding.path) if id(node) in paths]
    if finding.code == "dropped_key":
        loose = [node for node in owners if schemas.properties(node).keys() - set(schemas.required(node))]
        return [require_keys(root, paths[id(node)], node) for node in loose]
    if finding.code == "forced" and (
        moves := [f for n in nodes for f in check_afterwards(paths[id(n)], n, schemas.BOUNDS)]
    ):
        return moves
    needed = finding.path and any(split(finding.path)[-1] in schemas.required(node) for node in owners)
    if nodes and needed and not schemas.allows_null(root, nodes[0]):
        return [make_nullable(paths[id(nodes[0])])]
    return []
