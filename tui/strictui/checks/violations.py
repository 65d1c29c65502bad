"""Where a value breaks its schema, in plain sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.errors import did_you_mean
from strictui.util.jsondata import Json, child, members, pointer, show
from strictui.util.text import count, one_line

MAX_VIOLATIONS = 50
MAX_EXPLAINING_STEPS = 50_000
_LIMITS = {
    "maximum": "is above the maximum, {}",
    "minimum": "is below the minimum, {}",
    "exclusiveMaximum": "must be less than {}",
    "exclusiveMinimum": "must be more than {}",
    "maxLength": "is longer than the limit of {} characters",
    "minLength": "is shorter than the minimum of {} characters",
    "maxItems": "has more than {} items",
    "minItems": "has fewer than {} items",
}


@dataclass(frozen=True)
class Violation:
    path: str
    schema_path: str
    keyword: str
    value: Any
    message: str


def violations(tool: Tool, value: Any) -> list[Violation]:
    if tool.validator.is_valid(value):
        return []
    if _steps_to_explain(tool.schema, tool.schema, value, {}) > MAX_EXPLAINING_STEPS:
        return [Violation("", "", "anyOf", value, "fits none of the schema's alternatives, too many to list")]
    found = (each for error in tool.validator.iter_errors(value) for each in _explain(error, tool.schema))
    return list(islice(found, MAX_VIOLATIONS))


def _steps_to_explain(root: Json, node: Any, value: Any, known: dict[tuple[int, int], int]) -> int:
    """How often listing the errors would repeat itself: it is exponential on chained alternatives."""
    key = (id(node), id(value))
    if not isinstance(node, dict) or key in known:
        return known.get(key, 0)
    known[key] = 0
    branches = [b for keyword in schemas.COMBINERS for b in node.get(keyword, [])]
    pairs = [(branch, value) for branch in [schemas.target(root, node), *branches]]
    pairs += [(schemas.member_schema(node, str(name)), member) for name, member in members(value)]
    try:
        known[key] = bool(branches) + sum(_steps_to_explain(root, *pair, known) for pair in pairs)
    except RecursionError:
        known[key] = MAX_EXPLAINING_STEPS + 1
    return known[key]


def _explain(error: Any, root: Json) -> Iterator[Violation]:
    keyword, details = error.kind.name, error.kind.as_dict()
    path, place = pointer(error.instance_path), pointer(error.schema_path)
    if keyword == "required":
        yield Violation(child(path, details["property"]), place, keyword, None, "is required, and missing")
    elif keyword in ("additionalProperties", "unevaluatedProperties"):
        declared = [key for node in schemas.describing(root, path) for key in schemas.properties(node)]
        for key in details["unexpected"]:
            message = f"is not a key that the schema allows.{did_you_mean(key, declared)}".rstrip(".")
            yield Violation(child(path, key), place, keyword, None, message)
    elif keyword in ("anyOf", "oneOf") and len(branches := _branches_of_its_type(error, details)) == 1:
        for inner in branches[0]:
            yield from _explain(inner, root)
    else:
        message = _sentence(keyword, details, error, schemas.describing(root, path))
        yield Violation(path, place, keyword, error.instance, message)


def _branches_of_its_type(error: Any, details: Json) -> list[list[Any]]:
    context = details.get("context", [])
    if not all(context):  # a oneOf that matched twice
        return []
    return [
        branch
        for branch in context
        if not any(inner.kind.name == "type" and inner.instance_path == error.instance_path for inner in branch)
    ]


def _sentence(keyword: str, details: Json, error: Any, nodes: list[Json]) -> str:
    value = show(error.instance)
    if error.instance is None and any(node.get("nullable") is True for node in nodes):
        return 'null is not allowed: "nullable": true is OpenAPI, not JSON Schema. Add "null" to its type'
    if keyword in _LIMITS:
        return f"{value} {_LIMITS[keyword].format(details['limit'])}"
    if keyword == "enum":
        options = [option if isinstance(option, str) else show(option) for option in details["options"]]
        more = f" and {count(len(options) - 8, 'other')}" if len(options) > 8 else ""
        return f"{value} is not one of {one_line(', '.join(options[:8]))}{more}"
    if keyword == "type":
        return f"{value} is not of type {' or '.join(details['types'])}"
    if keyword == "pattern":
        return f"{value} does not match {details['pattern']}"
    if keyword == "format":
        return f"{value} is not a valid {details['format']}"
    if keyword == "uniqueItems":
        return f"{value} repeats an item"
    if keyword == "anyOf":
        return f"{value} fits none of the allowed forms"
    return one_line(error.message)
