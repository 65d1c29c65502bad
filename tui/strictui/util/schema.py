"""Walking JSON Schemas. Every walk ends, also on a schema that refers to itself.

The *root* is a whole schema. A *node* is any schema written in it, the root included.
"""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote

from .jsondata import Json, child, lookup, same, split

NUMBER_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
LENGTH_BOUNDS = ("minLength", "maxLength")
BOUNDS = (*NUMBER_BOUNDS, *LENGTH_BOUNDS, "minItems", "maxItems")
COMBINERS = ("allOf", "anyOf", "oneOf")

# The keywords whose value maps names to schemas.
_HOLDS_NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies")
# All whose value holds schemas. Each of the others has one schema, or a list of them.
HOLDS_SCHEMAS = (
    *_HOLDS_NAMED_SCHEMAS,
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
)
# The keywords that may forbid null whatever `type` says.
_MAY_FORBID_NULL = {"const", "$ref", "not", *COMBINERS}
_NOT_RULES = ("title", "description", "default", "$defs", "definitions")


class Subschema(NamedTuple):
    """A node, together with the pointer that leads to it from the root."""

    path: str
    node: Json


def held_under(owners: Iterable[Subschema], *keywords: str) -> list[Subschema]:
    """The schemas that each owner holds directly under the keywords. Boolean schemas are left out."""
    held: list[tuple[str, Any]] = []
    for path, node in owners:
        for keyword in keywords:
            value = node.get(keyword)
            if keyword in _HOLDS_NAMED_SCHEMAS:
                named = value if isinstance(value, dict) else {}
                held += [(child(f"{path}/{keyword}", name), member) for name, member in named.items()]
            elif isinstance(value, list):
                held += [(f"{path}/{keyword}/{index}", member) for index, member in enumerate(value)]
            elif value is not None:
                held.append((f"{path}/{keyword}", value))
    return [Subschema(path, node) for path, node in held if isinstance(node, dict)]


def walk(node: Json, path: str = "") -> Iterator[Subschema]:
    """Every schema written in `node`, outermost first. References are not followed."""
    own = Subschema(path, node)
    yield own
    for inner in held_under([own], *(keyword for keyword in node if keyword in HOLDS_SCHEMAS)):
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


def written_at(root: Json, path: str) -> Any:
    """What is written at `path` of a schema, or None if nothing is."""
    try:
        return lookup(root, path)
    except LookupError:
        return None


def target(root: Json, node: Json) -> Any:
    """What the local `$ref` of `node` points at, or None if it has none or that points at nothing."""
    path = reference(node)
    return None if path is None else written_at(root, path)


def expanded(root: Json, parts: Iterable[Subschema], *keywords: str) -> list[Subschema]:
    """The parts, and all that they lead to through `$ref` and the keywords, each once and the nearest first."""
    found: dict[int, Subschema] = {}
    pending = deque(parts)
    while pending:
        part = pending.popleft()
        if not isinstance(part.node, dict) or id(part.node) in found:
            continue
        found[id(part.node)] = part
        if (path := reference(part.node)) is not None:
            pending.append(Subschema(path, written_at(root, path)))
        if not part.node.keys().isdisjoint(keywords):
            pending += held_under([part], *keywords)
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


def _member(node: Json, key: str) -> tuple[str, Any]:
    """The schema that `node` gives to one key or index of its value, after its path in `node`."""
    if key in properties(node):
        return child("/properties", key), node["properties"][key]
    if key.isdecimal() and ("items" in node or "prefixItems" in node):
        positional = "prefixItems" if "prefixItems" in node else "items"  # older drafts list these under `items`
        if isinstance(node[positional], list) and int(key) < len(node[positional]):
            return f"/{positional}/{int(key)}", node[positional][int(key)]
        return "/items", node.get("items")
    return "/additionalProperties", node.get("additionalProperties")


def member_schema(node: Json, key: str) -> Any:
    """The schema that `node` gives to one key or index of its value."""
    return _member(node, key)[1]


@dataclass(frozen=True)
class ValueSchema:
    """All that a schema says of one value. Its parts are the nodes that may describe it, in any of its branches."""

    root: Json
    parts: list[Subschema]

    @staticmethod
    def at(root: Json, value_path: str = "") -> "ValueSchema":
        """That of the value at a path of an instance."""
        found = ValueSchema.of(root, [Subschema("", root)])
        for key in split(value_path):
            found = found.member(key)
        return found

    @staticmethod
    def of(root: Json, parts: Iterable[Subschema]) -> "ValueSchema":
        """That of a value which any of the parts may describe."""
        return ValueSchema(root, expanded(root, parts, *COMBINERS))

    def member(self, key: str) -> "ValueSchema":
        """That of the value under one key or index."""
        members = []
        for path, node in self.parts:
            inner_path, member = _member(node, key)
            members.append(Subschema(path + inner_path, member))
        return ValueSchema.of(self.root, members)

    @property
    def nodes(self) -> list[Json]:
        return [part.node for part in self.parts]

    @property
    def types(self) -> list[str]:
        return [name for node in self.nodes for name in types(node)]

    @property
    def choices(self) -> list[Any]:
        return choices(self.nodes)

    @property
    def defaults(self) -> list[Any]:
        return [node["default"] for node in self.nodes if "default" in node]

    @property
    def declared(self) -> list[str]:
        """The keys that it declares for an object, each once."""
        return list(dict.fromkeys(key for node in self.nodes for key in properties(node)))

    @property
    def required(self) -> list[str]:
        """The keys that any of its parts requires, each once."""
        return list(dict.fromkeys(key for node in self.nodes for key in required(node)))


def says_nothing(root: Json, path: str, value: Any) -> bool:
    """Whether `value` at `path` is null or its default, and so means the same as leaving it out."""
    return value is None or equals_default(root, path, value)


def equals_default(root: Json, path: str, value: Any) -> bool:
    return any(same(value, default) for default in ValueSchema.at(root, path).defaults)


def allows_null(root: Json, node: Any) -> bool:
    """Whether the schema names null among its values, or sets no type at all."""
    own_choices = _choices(node) if isinstance(node, dict) else []
    if own_choices and None not in own_choices:
        return False
    whole = ValueSchema.of(root, [Subschema("", node)])
    return not (whole.choices or whole.types) or None in whole.choices or "null" in whole.types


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
