"""Where a value breaks its schema, in plain sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.errors import did_you_mean
from strictui.util.jsondata import Json, child, members, pointer, show
from strictui.util.patterns import portable_pattern
from strictui.util.schema import ValueSchema
from strictui.util.text import count, one_line

MAX_VIOLATIONS = 50
MAX_EXPLAINING_STEPS = 50_000
_MAX_OPTIONS_SHOWN = 8
_LIMIT_SENTENCES = {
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
    """One place where a value breaks its schema."""

    path: str  # into the value
    schema_path: str
    keyword: str
    value: Any  # what stands at `path`; None where the fault is a key that is missing or not allowed
    message: str


def violations(tool: Tool, value: Any) -> list[Violation]:
    """The ways in which `value` breaks a tool's schema, up to MAX_VIOLATIONS of them."""
    if tool.validator.is_valid(value):
        return []
    if _steps_to_explain(tool.schema, tool.schema, value, {}) > MAX_EXPLAINING_STEPS:
        return [Violation("", "", "anyOf", value, "fits none of the schema's alternatives, too many to list")]
    found = _explain(tool.validator.iter_errors(value), tool.schema)
    return list(islice(found, MAX_VIOLATIONS))


def _steps_to_explain(root: Json, node: Any, value: Any, known: dict[tuple[int, int], int]) -> int:
    """How many sets of alternatives the validator would visit to list the errors: exponentially many if they chain.

    `known` holds the counts so far, by the identities of a node and a value, so that the counting itself is quick.
    """
    if not isinstance(node, dict):
        return 0
    key = (id(node), id(value))
    if key in known:
        return known[key]
    known[key] = 0  # for a schema that leads back to itself

    branches = [branch for keyword in schemas.COMBINERS for branch in node.get(keyword, [])]
    steps = 1 if branches else 0
    try:
        for inner in [schemas.target(root, node), *branches]:
            steps += _steps_to_explain(root, inner, value, known)
        for name, member in members(value):
            steps += _steps_to_explain(root, schemas.member_schema(node, str(name)), member, known)
    except RecursionError:
        steps = MAX_EXPLAINING_STEPS + 1
    known[key] = steps
    return steps


def _explain(errors: Iterable[Any], root: Json) -> Iterator[Violation]:
    """The validator's errors, each at the key or the value that is to blame."""
    for error in errors:
        keyword = error.kind.name
        details = error.kind.as_dict()
        path = pointer(error.instance_path)
        schema_path = pointer(error.schema_path)
        if keyword == "required":
            yield Violation(child(path, details["property"]), schema_path, keyword, None, "is required, and missing")
        elif keyword in ("additionalProperties", "unevaluatedProperties"):
            declared = ValueSchema.at(root, path).declared
            for key in details["unexpected"]:
                message = f"is not a key that the schema allows.{did_you_mean(key, declared)}".rstrip(".")
                yield Violation(child(path, key), schema_path, keyword, None, message)
        elif keyword in ("anyOf", "oneOf") and (branch_errors := _errors_of_meant_branch(error, details)):
            yield from _explain(branch_errors, root)
        else:
            message = _sentence(error, details, ValueSchema.at(root, path).nodes)
            yield Violation(path, schema_path, keyword, error.instance, message)


def _errors_of_meant_branch(error: Any, details: Json) -> list[Any]:
    """The errors of the only alternative that has the value's type, or none if there is no single such one."""
    # Where a oneOf matched twice, both of those branches count as having the type.
    errors_by_branch: list[list[Any]] = details.get("context", [])

    def is_wrong_type(inner: Any) -> bool:
        return bool(inner.kind.name == "type" and inner.instance_path == error.instance_path)

    of_its_type = [errors for errors in errors_by_branch if not any(map(is_wrong_type, errors))]
    return of_its_type[0] if len(of_its_type) == 1 else []


def _sentence(error: Any, details: Json, nodes: list[Json]) -> str:
    """One of the validator's errors in plain words. `nodes` are the schemas of the value."""
    if error.instance is None and any(node.get("nullable") is True for node in nodes):
        return 'null is not allowed: "nullable": true is OpenAPI, not JSON Schema. Add "null" to its type'
    keyword = error.kind.name
    value = show(error.instance)
    if keyword in _LIMIT_SENTENCES:
        return f"{value} {_LIMIT_SENTENCES[keyword].format(details['limit'])}"
    if keyword == "enum":
        return f"{value} is not one of {_listed(details['options'])}"
    if keyword == "type":
        return f"{value} is not of type {' or '.join(details['types'])}"
    if keyword == "pattern":
        return _pattern_sentence(value, details, nodes)
    if keyword == "format":
        return f"{value} is not a valid {details['format']}"
    if keyword == "uniqueItems":
        return f"{value} repeats an item"
    if keyword == "anyOf":
        return f"{value} fits none of the allowed forms"
    return one_line(error.message)


def _pattern_sentence(value: str, details: Json, nodes: list[Json]) -> str:
    """It quotes the pattern as the schema spells it, which may not be as the validator was given it."""
    written = [node["pattern"] for node in nodes if isinstance(node.get("pattern"), str)]
    if "pattern" not in details:  # the search was given up
        pattern = written[0] if len(written) == 1 else "its pattern"
        return f"{value} was not found to match {pattern}, which backtracks too much on it. Simplify the pattern"
    pattern = next((each for each in written if portable_pattern(each) == details["pattern"]), details["pattern"])
    return f"{value} does not match {pattern}"


def _needs_no_quotes(option: Any) -> bool:
    """Whether it is a string that cannot be taken for another type, as "2012" and "true" can."""
    return isinstance(option, str) and not re.fullmatch(r"-?[\d.]+|true|false|null|", option)


def _listed(options: list[Any]) -> str:
    """An enum's first options, and how many others it has."""
    names = [option if _needs_no_quotes(option) else show(option) for option in options[:_MAX_OPTIONS_SHOWN]]
    listed = one_line(", ".join(names))
    others = len(options) - len(names)
    return f"{listed} and {count(others, 'other')}" if others else listed
