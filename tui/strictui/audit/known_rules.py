"""What xgrammar 0.2.8 and 0.2.9 were seen to do, for an audit without an engine."""

import re
from typing import Any

from strictui.audit.findings import Trial
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, members
from strictui.util.validation import SchemaProblem, validator_for

LOOKAROUND = re.compile(r"\(\?<?[=!](?:[^()\\]|\\.|\([^()]*\))*\)")
_IGNORED = ("uniqueItems", "not", "if", "then", "else", "contains", "dependentRequired", "dependentSchemas")
_KEPT_BESIDE_ALTERNATIVES = ("anyOf", "$defs", "definitions", "$schema")


class KnownRules:
    basis = "known rules (no engine was asked)"

    def trial(self, schema: Json, instances: list[Any]) -> Trial:
        if error := next(filter(None, (_refusal(node) for node in _reachable(schema))), None):
            return Trial([], error)
        try:
            validator = validator_for(schemas.rewrite(schema, _as_compiled)) if instances else None
        except SchemaProblem:
            validator = validator_for(schema)
        return Trial([bool(validator and validator.is_valid(each)) and _in_order(schema, each) for each in instances])

    def close(self) -> None:
        pass


def _reachable(schema: Json) -> list[Json]:
    found: dict[int, Json] = {}
    pending = [schema]
    while pending:
        node = pending.pop()
        if isinstance(node, dict) and id(node) not in found:
            found[id(node)] = node
            used = {key: value for key, value in node.items() if key not in (*_IGNORED, "$defs", "definitions")}
            pending += [schemas.target(schema, node), *(inner for _, inner in schemas.subschemas(used))]
    return list(found.values())


def _refusal(node: Json) -> str | None:
    bounds = [
        node[name]
        for name in schemas.NUMBER_BOUNDS
        if name in node and {"integer", "number"} & set(schemas.types(node))
    ]
    if any(isinstance(bound, bool) for bound in bounds):
        return "a bound must be a number"
    if "integer" in schemas.types(node) and any(abs(bound) >= 2**63 + (bound < 0) for bound in bounds):
        return "an integer's bound must fit in 64 bits"
    if re.search(r"\\[1-9bBpP]", str(node.get("pattern", "")).replace("\\\\", "")):
        return "back-references, word boundaries and character properties are not supported"
    return "an enum must not be empty" if node.get("enum") == [] else None


def _as_compiled(path: str, node: Json) -> None:
    for keyword in _IGNORED:
        node.pop(keyword, None)
    if "oneOf" in node:
        node["anyOf"] = node.pop("oneOf")
    if "anyOf" in node or len(node.get("allOf", [])) > 1:
        for keyword in node.keys() - set(_KEPT_BESIDE_ALTERNATIVES):
            del node[keyword]
    kinds = schemas.types(node)
    if "number" in kinds:
        node.pop("multipleOf", None)
    if node.get("format") == "date":
        node["pattern"] = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"
        del node["format"]
    if "pattern" in node:
        node["pattern"] = f"^(?:{LOOKAROUND.sub('', node['pattern'])})$"
        node.pop("maxLength", None)
        node.pop("minLength", None)
    elif "maxLength" in node or "minLength" in node:
        node["pattern"] = r'^[^"\\\r\n]*$'
    if "object" in kinds and "required" in node and not schemas.properties(node):
        del node["required"]
        node.setdefault("additionalProperties", False)


def _in_order(schema: Json, value: Any, path: str = "") -> bool:
    if isinstance(value, dict) and len(value) > 1:
        orders = [list(schemas.properties(node)) for node in schemas.describing(schema, path)]
        orders = [[key for key in order if key in value] for order in orders if set(value) <= set(order)]
        if orders and list(value) not in orders:
            return False
    return all(_in_order(schema, member, child(path, key)) for key, member in members(value))
