"""The findings that follow from a schema alone, with no grammar."""

import re
from collections.abc import Iterator
from functools import partial

from strictui.audit import fixes
from strictui.audit.findings import AuditFinding
from strictui.audit.instances import Instances
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, is_number
from strictui.util.validation import SchemaProblem

SLOW_LENGTH = 64  # a limit of 80 was measured to compile as slowly as one of 4,096
SLOW_FIELDS = 1500
_RANGES = (
    ("minimum", "maximum"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
)


def invalid(tool: Tool, problem: SchemaProblem) -> AuditFinding:
    path, _, keyword = problem.path.rpartition("/")
    cures = fixes.respell_old_bounds(tool.schema) if keyword.startswith("exclusiveM") else ()
    if meant := re.search(r'(?:is at|Write) "([^"]+)"', str(problem)):
        cures = (fixes.set_keyword(path, keyword, meant[1]),)
    return AuditFinding(tool.name, "invalid_schema", "error", problem.path, str(problem), fixes=cures)


def unsatisfiable(tool: Tool, instances: Instances) -> Iterator[AuditFinding]:
    found = partial(AuditFinding, tool.name, "unsatisfiable", "error")
    for path, node in schemas.walk(tool.schema):
        options = schemas.choices([node])
        if ("enum" in node or options) and not any(instances.allows((path, node), option) for option in options):
            keyword = "enum" if "enum" in node else "const"
            yield found(child(path, keyword), f"no value of its {keyword} fits its other keywords, such as its type")
        for low, high in _RANGES:
            lowest, highest = node.get(low), node.get(high)
            if low == "minimum":
                lowest, highest = _bound(node, "Minimum"), _bound(node, "Maximum")
            open_end = low == "minimum" and lowest == highest and not instances.allows((path, node), lowest)
            if lowest is not None and highest is not None and (lowest > highest or open_end):
                yield found(path, f"nothing lies between its {low}, {lowest}, and its {high}, {highest}")
        closed = node.get("additionalProperties") is False and "patternProperties" not in node
        for key in schemas.required(node):
            if schemas.properties(node).get(key, not closed) is False:
                yield found(child(path, "required"), f"{key} is required, and also forbidden")
    if _endless(tool.schema, tool.schema, set(), {}):
        yield found("", "it requires a value that holds itself without end")


def _bound(node: Json, side: str) -> float | None:
    values = [node[name] for name in (side.lower(), f"exclusive{side}") if is_number(node.get(name))]
    return None if not values else max(values) if side == "Minimum" else min(values)


def _endless(root: Json, node: object, trail: set[int], known: dict[int, bool]) -> bool:
    if not isinstance(node, dict) or id(node) in known:
        return known.get(id(node), False)
    if id(node) in trail:
        return True
    needed = [schemas.properties(node).get(key) for key in schemas.required(node) if node.get("type") == "object"]
    inner = [schemas.target(root, node), *needed] if len(trail) < 200 else []
    known[id(node)] = any(_endless(root, each, trail | {id(node)}, known) for each in inner)
    return known[id(node)]


def slow(tool: Tool) -> Iterator[AuditFinding]:
    for path, node in schemas.walk(tool.schema):
        for keyword in ("maxLength", "minLength"):
            if node.get(keyword, 0) >= SLOW_LENGTH and "string" in schemas.types(node) and "pattern" not in node:
                yield AuditFinding(
                    *(tool.name, "slow", "warning", child(path, keyword)),
                    f"{keyword} {node[keyword]} on {fixes.field_name(path)} makes the grammar count characters, "
                    "which takes seconds to compile and slows each token",
                    fixes=fixes.check_afterwards(path, node, ("minLength", "maxLength")),
                    basis="known rules",
                )


def slow_set(tools: list[Tool]) -> Iterator[AuditFinding]:
    fields = sum(len(schemas.properties(node)) for tool in tools for _, node in schemas.walk(tool.schema))
    if fields >= SLOW_FIELDS:
        message = f"{len(tools)} tools with {fields:,} fields are compiled as one grammar, so the first request is slow"
        yield AuditFinding(None, "slow", "note", None, message, basis="known rules")


def inventions(tool: Tool) -> Iterator[AuditFinding]:
    for path, node in schemas.walk(tool.schema):
        for key in schemas.required(node):
            member, place = schemas.properties(node).get(key), child(f"{path}/properties", key)
            facets = schemas.facets(tool.schema, member)
            fixed = len(schemas.choices(facets)) == 1 or any("default" in facet for facet in facets)
            if isinstance(member, dict) and not fixed and not schemas.allows_null(tool.schema, member):
                yield AuditFinding(
                    *(tool.name, "forces_invention", "note", place),
                    f"{key} is required, has no default and cannot be null: if the user gave none, one is invented",
                    fixes=(
                        fixes.make_nullable(place),
                        *fixes.check_afterwards(place, member, schemas.NUMBER_BOUNDS),
                    ),
                )
