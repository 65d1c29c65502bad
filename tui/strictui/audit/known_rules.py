"""What xgrammar 0.2.8 and 0.2.9 were seen to do, for an audit without an engine."""

import re
from typing import Any

from strictui.audit.findings import MatchResult
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, members
from strictui.util.validation import SchemaProblem, validator_for

LOOKAROUND = re.compile(r"\(\?<?[=!](?:[^()\\]|\\.|\([^()]*\))*\)")
_UNSUPPORTED_ESCAPE = re.compile(r"\\[1-9bBpP]")
_IGNORED = ("uniqueItems", "not", "if", "then", "else", "contains", "dependentRequired", "dependentSchemas")
_NOT_COMPILED_IN_PLACE = (*_IGNORED, "$defs", "definitions")
_KEPT_BESIDE_ALTERNATIVES = {"anyOf", "$defs", "definitions", "$schema"}
_INT64_MIN = -(2**63)
_INT64_MAX = 2**63 - 1
_DATE_PATTERN = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"  # every month has 31 days
_NO_ESCAPES_PATTERN = r'^[^"\\\r\n]*$'


class KnownRules:
    """A stand-in for xgrammar. It rewrites a schema to say what its grammar would, and validates against that."""

    basis = "known rules (no engine was asked)"

    def match(self, schema: Json, instances: list[Any]) -> MatchResult:
        for node in _compiled_nodes(schema):
            if error := _compile_error(node):
                return MatchResult([], error)
        if not instances:
            return MatchResult([])
        try:
            validator = validator_for(schemas.rewrite(schema, _rewrite_as_compiled))
        except SchemaProblem:
            validator = validator_for(schema)
        return MatchResult([validator.is_valid(each) and _keys_in_order(schema, each) for each in instances])

    def close(self) -> None:
        pass


def _compiled_nodes(schema: Json) -> list[Json]:
    """The schemas that xgrammar reads: none under an ignored keyword, and only the definitions that are used."""
    found: dict[int, Json] = {}
    pending = [schema]
    while pending:
        node = pending.pop()
        if not isinstance(node, dict) or id(node) in found:
            continue
        found[id(node)] = node
        compiled = {keyword: value for keyword, value in node.items() if keyword not in _NOT_COMPILED_IN_PLACE}
        pending.append(schemas.target(schema, node))
        pending += [part.node for part in schemas.subschemas(compiled)]
    return list(found.values())


def _compile_error(node: Json) -> str | None:
    """Why xgrammar would refuse the keywords of `node` itself, or None if it would compile them."""
    types = schemas.types(node)
    bounds = [node[keyword] for keyword in schemas.NUMBER_BOUNDS if keyword in node]
    is_numeric = "integer" in types or "number" in types
    if is_numeric and any(isinstance(bound, bool) for bound in bounds):
        return "a bound must be a number"
    if "integer" in types and any(bound < _INT64_MIN or bound > _INT64_MAX for bound in bounds):
        return "an integer's bound must fit in 64 bits"
    pattern = str(node.get("pattern", "")).replace("\\\\", "")  # an escaped backslash starts no escape
    if _UNSUPPORTED_ESCAPE.search(pattern):
        return "back-references, word boundaries and character properties are not supported"
    if node.get("enum") == []:
        return "an enum must not be empty"
    return None


def _rewrite_as_compiled(path: str, node: Json) -> None:
    """Edits a schema so that it allows what its grammar does, but for the order of keys."""
    for keyword in _IGNORED:
        node.pop(keyword, None)
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    if "anyOf" in node or len(node.get("allOf", [])) > 1:
        for keyword in node.keys() - _KEPT_BESIDE_ALTERNATIVES:
            del node[keyword]

    types = schemas.types(node)
    if "number" in types:
        node.pop("multipleOf", None)
    _rewrite_string_rules(node)
    if "object" in types and "required" in node and not schemas.properties(node):
        # The grammar writes declared keys only.
        del node["required"]
        node.setdefault("additionalProperties", False)


def _rewrite_string_rules(node: Json) -> None:
    if node.get("format") == "date":
        node["pattern"] = _DATE_PATTERN
        del node["format"]
    if "pattern" in node:
        # A pattern must match the whole string, loses its look-arounds, and overrides the limits on length.
        node["pattern"] = f"^(?:{LOOKAROUND.sub('', node['pattern'])})$"
        node.pop("maxLength", None)
        node.pop("minLength", None)
    elif "maxLength" in node or "minLength" in node:
        node["pattern"] = _NO_ESCAPES_PATTERN


def _keys_in_order(schema: Json, value: Any, path: str = "") -> bool:
    """Whether every object in `value` has its keys in an order that the schema declares."""
    if isinstance(value, dict) and len(value) > 1:
        orders = []
        for node in schemas.describing(schema, path):
            declared = schemas.properties(node)
            if value.keys() <= declared.keys():
                orders.append([key for key in declared if key in value])
        if orders and list(value) not in orders:
            return False
    return all(_keys_in_order(schema, member, child(path, key)) for key, member in members(value))
