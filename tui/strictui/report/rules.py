"""What a schema asks of one value, in a few words."""

from typing import Any

from strictui.util import schema as schemas
from strictui.util.jsondata import Json, is_number, show, split
from strictui.util.schema import ValueSchema
from strictui.util.text import count, one_line

NOT_ALLOWED = "not allowed"
_MAX_CHOICES_LISTED = 12
_NUMBER_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "above",
    "maximum": "at most",
    "exclusiveMaximum": "below",
}
_MAX_DEPTH = 8  # of references and alternatives, which may lead in a circle


def rule_text(schema: Json, path: str) -> str:
    """The rule for the value at `path`, such as "50 to 1000". It is the value's type where there is no other rule.

    It is empty where the schema says nothing of the value.
    """
    if not path:
        return _rule(schema, schema)
    parents = ValueSchema.at(schema, path.rpartition("/")[0]).nodes
    members = [schemas.member_schema(parent, split(path)[-1]) for parent in parents]
    rules = [_rule(schema, member) for member in members if isinstance(member, dict)]
    if not rules and any(member is False for member in members):
        return NOT_ALLOWED
    # Several objects that describe one key may be alternatives, or may all apply.
    joint = " or " if any("anyOf" in parent or "oneOf" in parent for parent in parents) else ", "
    return _joined(rules, joint)


def choices_text(choices: list[Any]) -> str:
    """The values of an `enum` or a `const`."""
    if len(choices) == 1:
        return f"only {show(choices[0])}"
    names = [choice if isinstance(choice, str) and choice else show(choice) for choice in choices[:_MAX_CHOICES_LISTED]]
    more = ", …" if len(choices) > len(names) else ""
    return f"one of {len(choices):,}: {one_line(', '.join(names) + more)}"


def _rule(root: Json, node: Any, depth: int = 0) -> str:
    if not isinstance(node, dict) or depth > _MAX_DEPTH:
        return ""
    if choices := schemas.choices([node]):
        return choices_text(choices)
    parts = _value_rules(node)
    for inner in [schemas.target(root, node), *_branches(node, "allOf")]:
        parts.append(_rule(root, inner, depth + 1))
    alternatives = [_rule(root, inner, depth + 1) for inner in _branches(node, "anyOf") + _branches(node, "oneOf")]
    if all(alternatives):  # one that has no rule allows anything
        parts.append(_joined(alternatives, " or "))

    types = [str(name) for name in schemas.types(node)]
    if not any(parts):
        return " or ".join(types)
    return _joined(parts, ", ") + (" or null" if "null" in types else "")


def _branches(node: Json, keyword: str) -> list[Any]:
    branches = node.get(keyword)
    return branches if isinstance(branches, list) else []


def _joined(rules: list[str], joint: str) -> str:
    return joint.join(dict.fromkeys(filter(None, rules)))


def _value_rules(node: Json) -> list[str]:
    """The rules that a node itself sets, beyond its type. Some are empty."""
    rules = [one_line(node[keyword]) for keyword in ("pattern", "format") if isinstance(node.get(keyword), str)]
    rules += [_range(node), _size(node, "Length", "character"), _size(node, "Items", "item")]
    if is_number(node.get("multipleOf")):
        rules.append(f"a multiple of {show(node['multipleOf'])}")
    if node.get("uniqueItems") is True:
        rules.append("no repeats")
    return rules


def _range(node: Json) -> str:
    bounds = {keyword: show(node[keyword]) for keyword in _NUMBER_BOUNDS if is_number(node.get(keyword))}
    if bounds.keys() == {"minimum", "maximum"}:
        return f"{bounds['minimum']} to {bounds['maximum']}"
    return ", ".join(f"{_NUMBER_BOUNDS[keyword]} {bound}" for keyword, bound in bounds.items())


def _size(node: Json, measure: str, unit: str) -> str:
    least = node.get(f"min{measure}")
    most = node.get(f"max{measure}")
    if not isinstance(most, int):
        return f"at least {count(least, unit)}" if isinstance(least, int) and least else ""
    if least == most:
        return count(most, unit)
    if isinstance(least, int) and least:
        return f"{least:,} to {count(most, unit)}"
    return f"at most {count(most, unit)}"
