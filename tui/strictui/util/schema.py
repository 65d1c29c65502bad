"""Walking JSON Schemas. Every walk ends, also on a schema that refers to itself."""

import json
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from strictui.util.jsondata import Json, child, lookup, same, split

_BY_NAME = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies")
_DIRECT = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
)
_NOT_RULES = ("title", "description", "default", "$defs", "definitions")
NUMBER_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
BOUNDS = (*NUMBER_BOUNDS, "minLength", "maxLength", "minItems", "maxItems")
COMBINERS = ("allOf", "anyOf", "oneOf")


def subschemas(node: Json, path: str = "") -> Iterator[tuple[str, Json]]:
    for keyword, value in node.items():
        found: list[tuple[str, Any]] = []
        if keyword in _BY_NAME and isinstance(value, dict):
            found = [(child(child(path, keyword), name), member) for name, member in value.items()]
        elif keyword in _DIRECT and isinstance(value, list):
            found = [(f"{path}/{keyword}/{index}", member) for index, member in enumerate(value)]
        elif keyword in _DIRECT:
            found = [(f"{path}/{keyword}", value)]
        yield from ((place, member) for place, member in found if isinstance(member, dict))


def walk(node: Json, path: str = "") -> Iterator[tuple[str, Json]]:
    """Every schema written in `node`, outermost first. References are not followed."""
    yield path, node
    for place, member in subschemas(node, path):
        yield from walk(member, place)


def rewrite(schema: Json, change: Callable[[str, Json], None]) -> Json:
    """A copy of `schema` in which `change` has edited every schema in place, innermost first."""
    copy: Json = json.loads(json.dumps(schema))  # unlike deepcopy, this parts nodes that were shared
    for path, node in reversed(list(walk(copy))):
        change(path, node)
    return copy


def reference(node: Json) -> str | None:
    """The pointer that a local `$ref` names."""
    ref = node.get("$ref")
    return unquote(ref[1:]) if isinstance(ref, str) and (ref == "#" or ref.startswith("#/")) else None


def target(root: Json, node: Json) -> Any:
    path = reference(node)
    try:
        return None if path is None else lookup(root, path)
    except LookupError:
        return None


def facets(root: Json, node: Any) -> list[Json]:
    """`node` and all that describes the same value: what it refers to, and the branches that it combines."""
    found: dict[int, Json] = {}
    pending = [node]
    while pending:
        current = pending.pop(0)
        if isinstance(current, dict) and id(current) not in found:
            found[id(current)] = current
            pending.append(target(root, current))
            for keyword in COMBINERS:
                pending += current[keyword] if isinstance(current.get(keyword), list) else []
    return list(found.values())


def properties(node: Json) -> Json:
    declared = node.get("properties")
    return declared if isinstance(declared, dict) else {}


def required(node: Json) -> list[str]:
    keys = node.get("required")
    return [key for key in keys if isinstance(key, str)] if isinstance(keys, list) else []


def types(node: Json) -> list[str]:
    declared = node.get("type")
    return declared if isinstance(declared, list) else [declared] if isinstance(declared, str) else []


def member_schema(node: Json, key: str) -> Any:
    """The schema that `node` gives to one key or index of its value."""
    if key in properties(node):
        return properties(node)[key]
    if key.isdecimal() and ("items" in node or "prefixItems" in node):
        fixed = node.get("prefixItems", node.get("items"))
        return fixed[int(key)] if isinstance(fixed, list) and int(key) < len(fixed) else node.get("items")
    return node.get("additionalProperties")


def describing(root: Json, path: str) -> list[Json]:
    """Every schema that may describe the value at `path` of an instance."""
    nodes = facets(root, root)
    for key in split(path):
        nodes = facets(root, {"anyOf": [member_schema(node, key) for node in nodes]})[1:]
    return nodes


def says_nothing(root: Json, path: str, value: Any) -> bool:
    """Whether `value` at `path` is null or its default, and so means the same as leaving it out."""
    return value is None or any(same(value, node.get("default")) for node in describing(root, path))


def allows_null(root: Json, node: Any) -> bool:
    """Whether the schema names null among its values, or sets no type at all."""
    nodes = facets(root, node)
    listed = [value for facet in nodes for value in _choices(facet)]
    named = [name for facet in nodes for name in types(facet)]
    if any(_choices(facet) and None not in _choices(facet) for facet in nodes[:1]):
        return False
    return None in listed or "null" in named or not (listed or named)


def _choices(node: Json) -> list[Any]:
    return [node["const"]] if "const" in node else node["enum"] if isinstance(node.get("enum"), list) else []


def choices(nodes: list[Json]) -> list[Any]:
    return [value for node in nodes for value in _choices(node)]


def admit_null(node: Json) -> None:
    """Edits a schema so that it also allows null."""
    kinds = types(node)
    if kinds and not node.keys() & {"const", "$ref", "not", *COMBINERS}:
        node["type"] = list(dict.fromkeys([*kinds, "null"]))
        if "enum" in node and None not in node["enum"]:
            node["enum"] = [*node["enum"], None]
    elif {"type": "null"} not in node.get("anyOf", []):
        rules = {key: node.pop(key) for key in list(node) if key not in _NOT_RULES}
        node["anyOf"] = [rules, {"type": "null"}]
