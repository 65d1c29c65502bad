"""Walking JSON Schemas. Every walk ends, also on a schema that refers to itself.

The *root* is a whole schema. A *node* is any schema written in it, the root included.
"""

import json
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from .jsondata import Json, child, lookup, same, split

NUMBER_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
LENGTH_BOUNDS = ("minLength", "maxLength")
BOUNDS = (*NUMBER_BOUNDS, *LENGTH_BOUNDS, "minItems", "maxItems")
COMBINERS = ("allOf", "anyOf", "oneOf")

# The keywords whose value maps names to schemas.
_HOLDS_NAMED_SCHEMAS = {"properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"}
# The keywords whose value is a schema, or a list of them.
_HOLDS_SCHEMAS = {
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "not",
    "if",
    "then",
    "else",
    *COMBINERS,
}
# The keywords that may forbid null whatever `type` says.
_MAY_FORBID_NULL = {"const", "$ref", "not", *COMBINERS}
_NOT_RULES = ("title", "description", "default", "$defs", "definitions")


class Subschema(NamedTuple):
    """A node, together with the pointer that leads to it from the root."""

    path: str
    node: Json


def subschemas(node: Json, path: str = "") -> Iterator[Subschema]:
    """The schemas written directly in `node`, which stands at `path`. Boolean schemas are left out."""
    for keyword, value in node.items():
        if keyword in _HOLDS_NAMED_SCHEMAS and isinstance(value, dict):
            held = {child(f"{path}/{keyword}", name): member for name, member in value.items()}
        elif keyword in _HOLDS_SCHEMAS and isinstance(value, list):
            held = {f"{path}/{keyword}/{index}": member for index, member in enumerate(value)}
        elif keyword in _HOLDS_SCHEMAS:
            held = {f"{path}/{keyword}": value}
        else:
            continue
        for member_path, member in held.items():
            if isinstance(member, dict):
                yield Subschema(member_path, member)


def walk(node: Json, path: str = "") -> Iterator[Subschema]:
    """Every schema written in `node`, outermost first. References are not followed."""
    yield Subschema(path, node)
    for inner in subschemas(node, path):
        yield from walk(inner.node, inner.path)


def rewrite(schema: Json, change: Callable[[str, Json], None]) -> Json:
    """A copy of `schema` in which `change` has edited every schema in place, innermost first."""
    copy: Json = json.loads(json.dumps(schema))  # unlike deepcopy, this parts nodes that were shared
    for path, node in reversed(list(walk(copy))):
        change(path, node)
    return copy


def reference(node: Json) -> str | None:
    """The pointer that a local `$ref` names, or None if `node` has no such reference."""
    ref = node.get("$ref")
    if isinstance(ref, str) and (ref == "#" or ref.startswith("#/")):
        return unquote(ref.removeprefix("#"))
    return None


def target(root: Json, node: Json) -> Any:
    """What the local `$ref` of `node` points at, or None if it has none or that points at nothing."""
    path = reference(node)
    if path is None:
        return None
    try:
        return lookup(root, path)
    except LookupError:
        return None


def facets(root: Json, node: Any) -> list[Json]:
    """`node` and all that describes the same value: what it refers to, and the branches that it combines."""
    found: dict[int, Json] = {}
    pending = deque([node])
    while pending:
        current = pending.popleft()
        if not isinstance(current, dict) or id(current) in found:
            continue
        found[id(current)] = current
        pending.append(target(root, current))
        for keyword in COMBINERS:
            if isinstance(current.get(keyword), list):
                pending += current[keyword]
    return list(found.values())


def properties(node: Json) -> Json:
    """The schema of each declared key. A malformed `properties` counts as empty."""
    declared = node.get("properties")
    return declared if isinstance(declared, dict) else {}


def required(node: Json) -> list[str]:
    """The required keys. A malformed `required` counts as empty."""
    keys = node.get("required")
    if not isinstance(keys, list):
        return []
    return [key for key in keys if isinstance(key, str)]


def types(node: Json) -> list[str]:
    """The declared types as a list, whether `type` names none, one or several."""
    declared = node.get("type")
    if isinstance(declared, list):
        return declared
    if isinstance(declared, str):
        return [declared]
    return []


def member_schema(node: Json, key: str) -> Any:
    """The schema that `node` gives to one key or index of its value."""
    if key in properties(node):
        return properties(node)[key]
    if key.isdecimal() and ("items" in node or "prefixItems" in node):
        positional = node.get("prefixItems", node.get("items"))  # older drafts list these under `items`
        if isinstance(positional, list) and int(key) < len(positional):
            return positional[int(key)]
        return node.get("items")
    return node.get("additionalProperties")


def describing(root: Json, path: str) -> list[Json]:
    """Every schema that may describe the value at `path` of an instance."""
    nodes = facets(root, root)
    for key in split(path):
        any_member = {"anyOf": [member_schema(node, key) for node in nodes]}
        nodes = facets(root, any_member)[1:]  # the first is `any_member` itself
    return nodes


def says_nothing(root: Json, path: str, value: Any) -> bool:
    """Whether `value` at `path` is null or its default, and so means the same as leaving it out."""
    return value is None or equals_default(root, path, value)


def equals_default(root: Json, path: str, value: Any) -> bool:
    return any("default" in node and same(value, node["default"]) for node in describing(root, path))


def allows_null(root: Json, node: Any) -> bool:
    """Whether the schema names null among its values, or sets no type at all."""
    nodes = facets(root, node)
    own_choices = _choices(node) if isinstance(node, dict) else []
    if own_choices and None not in own_choices:
        return False
    listed_values = choices(nodes)
    named_types = [name for facet in nodes for name in types(facet)]
    if not listed_values and not named_types:
        return True
    return None in listed_values or "null" in named_types


def _choices(node: Json) -> list[Any]:
    if "const" in node:
        return [node["const"]]
    listed = node.get("enum")
    return listed if isinstance(listed, list) else []


def choices(nodes: list[Json]) -> list[Any]:
    """Every value that the schemas list, under `const` or `enum`."""
    return [value for node in nodes for value in _choices(node)]


def admit_null(node: Json) -> None:
    """Edits a schema so that it also allows null: in its `type` if that is enough, or else by wrapping it."""
    declared = types(node)
    if declared and _MAY_FORBID_NULL.isdisjoint(node):
        node["type"] = list(dict.fromkeys([*declared, "null"]))
        if "enum" in node and None not in node["enum"]:
            node["enum"] = [*node["enum"], None]
    elif {"type": "null"} not in node.get("anyOf", []):
        rules = {keyword: node.pop(keyword) for keyword in list(node) if keyword not in _NOT_RULES}
        node["anyOf"] = [rules, {"type": "null"}]
