"""The typed level's schema: a tool's own, with its keys' JSON types kept, and every rule about a value dropped.

It is meant for xgrammar's `any_order`. It must accept every call that is valid, so where it cannot tell, it frees.
Null passes everywhere: a model that has no value must be able to say so, or the mask would make it invent one.
Undeclared keys pass too: a mask that dropped `dry_run: true` would make a real deletion valid.

xgrammar has exceptions. In JSON, a declared key that is not ASCII may have a value of any type. In XML, a top-level
string cannot hold the tag that closes it, and an undeclared key cannot be empty or hold the mark that ends a key.
In Qwen's and GLM's XML, a top-level string is any text, so `5` passes as one.
"""

from typing import Any

from ..util import schema as schemas
from ..util.jsondata import json_type

Schema = dict[str, Any]

SPARE_KEYS = 8  # how many keys a closed object may have beyond those that it declares
_SCALARS = ("string", "number", "boolean", "null")
_TYPES = (*_SCALARS, "array", "object")
_STRUCTURE = ("properties", "additionalProperties", "items")
_XML_KEY_ENDS = {"qwen_xml": ">", "glm_xml": "<"}  # the other styles put a key in quotes


class CannotRelax(ValueError):
    """A schema that is not understood. The text is a reason, to follow "because"."""


def relax(schema: Schema, style: str = "json") -> Schema:
    """The typed schema for a tool's arguments, in one of xgrammar's styles. Raises CannotRelax."""
    try:
        return _Relaxer(schema).arguments(style)
    except RecursionError as error:
        raise CannotRelax("its schema is nested too deeply") from error


class _Relaxer:
    """Relaxes one schema. Each object and array becomes one definition, so recursion and sharing cost nothing."""

    def __init__(self, root: Schema) -> None:
        self._root = root
        self._has_inner_id = _has_inner_id(root)
        self._names: dict[tuple[int, str], str] = {}  # of each definition, by its node's identity and its type
        self._waiting: list[tuple[str, Schema, str]] = []  # definitions to write: the name, the node and the type
        self._choices_by_ref: dict[str, list[Schema] | None] = {}  # None while it is being followed

    def arguments(self, style: str) -> Schema:
        objects = [self._object(node) for node in self._choices(self._root) if "object" in _types(node)]
        if not objects:
            raise CannotRelax("its schema is not that of an object")
        if style != "json":  # each top-level key is a tag
            objects = [_with_other_keys_apart(each, _XML_KEY_ENDS.get(style, '"')) for each in objects]
        relaxed = objects[0] if len(objects) == 1 else {"anyOf": objects}
        definitions = {}
        while self._waiting:
            name, node, kind = self._waiting.pop()
            definitions[name] = self._object(node) if kind == "object" else self._array(node)
        return relaxed | {"$defs": definitions} if definitions else relaxed

    def _value(self, schema: Any) -> Schema:
        choices = self._choices(schema)
        if not all(map(_holds_something, choices)):
            return {}
        types = {"null"}
        containers = []
        for node in choices:
            own_types = _types(node)
            types |= own_types
            containers += [self._reference(node, kind) for kind in ("array", "object") if kind in own_types]
        scalars = {"type": [name for name in _SCALARS if name in types]}
        return {"anyOf": [*containers, scalars]} if containers else scalars

    def _object(self, node: Schema) -> Schema:
        declared = node.get("properties") or {}
        if not isinstance(declared, dict):
            raise CannotRelax("its `properties` are not a mapping from keys to schemas")
        relaxed = {"type": "object", "properties": {key: self._value(each) for key, each in declared.items()}}
        others = True if node.get("patternProperties") else node.get("additionalProperties", True)
        if others is False:
            # With any_order, nothing but a count would end a loop of repeated keys. An open object has no limit.
            return relaxed | {"additionalProperties": True, "maxProperties": len(declared) + SPARE_KEYS}
        return relaxed | {"additionalProperties": self._value(others) or True}

    def _array(self, node: Schema) -> Schema:
        items = node.get("items", True)
        is_tuple = "prefixItems" in node or isinstance(items, list)
        return {"type": "array", "items": {} if is_tuple else self._value(items)}

    def _reference(self, node: Schema, kind: str) -> Schema:
        key = id(node), kind
        if key not in self._names:
            self._names[key] = f"d{len(self._names)}"
            self._waiting.append((self._names[key], node, kind))
        return {"$ref": f"#/$defs/{self._names[key]}"}

    def _choices(self, schema: Any) -> list[Schema]:
        """Nodes such that each valid value fits the own keywords of at least one.

        A value must fit all of a schema's parts, so any one of them will do. The first that says something is taken.
        """
        if isinstance(schema, bool):
            return [{}]
        if not isinstance(schema, dict):
            raise CannotRelax("a part of its schema is neither a mapping nor true or false")
        if "$ref" in schema:  # older drafts ignore what stands beside it
            return self._follow(schema)
        if any(keyword in schema for keyword in _STRUCTURE):
            return [schema]
        for branches in _alternatives(schema):
            found = {id(node): node for branch in branches for node in self._choices(branch)}
            if found and all(map(_holds_something, found.values())):
                return list(found.values())
        return [schema]

    def _follow(self, node: Schema) -> list[Schema]:
        ref = node["$ref"]
        if not isinstance(ref, str):
            raise CannotRelax("a `$ref` in its schema is not text")
        if self._has_inner_id:
            raise CannotRelax("an inner `$id` changes what a `$ref` in its schema means")
        if ref not in self._choices_by_ref:
            self._choices_by_ref[ref] = None
            self._choices_by_ref[ref] = self._choices(_target(self._root, node))
        choices = self._choices_by_ref[ref]
        if choices is None:
            raise CannotRelax("a `$ref` in its schema leads back to itself")
        return choices


def _alternatives(schema: Schema) -> list[list[Any]]:
    """For each of a schema's combinations, the branches of which a valid value fits at least one."""
    parts = {keyword: schema.get(keyword, []) for keyword in ("anyOf", "oneOf", "allOf")}
    for keyword, branches in parts.items():
        if not isinstance(branches, list):
            raise CannotRelax(f"an `{keyword}` in its schema is not a list")
    return [parts["anyOf"], parts["oneOf"], *([part] for part in parts["allOf"])]


def _target(root: Schema, node: Schema) -> Any:
    if schemas.reference(node) is None:
        raise CannotRelax("a `$ref` in its schema is not a path within that schema")
    if (target := schemas.target(root, node)) is None:
        raise CannotRelax("a `$ref` in its schema leads nowhere")
    return target


def _has_inner_id(root: Schema) -> bool:
    """Whether a part of a schema both has an address of its own and holds a `$ref`, which starts from there."""

    def holds_ref(value: Any) -> bool:
        if isinstance(value, dict):
            return "$ref" in value or any(map(holds_ref, value.values()))
        return isinstance(value, list) and any(map(holds_ref, value))

    def search(value: Any) -> bool:
        if isinstance(value, dict):
            address = value.get("$id")
            if isinstance(address, str) and not address.startswith("#"):
                return holds_ref(value)
            return any(map(search, value.values()))
        return isinstance(value, list) and any(map(search, value))

    return any(map(search, root.values()))


def _holds_something(node: Schema) -> bool:
    return any(keyword in node for keyword in ("type", "enum", "const", *_STRUCTURE))


def _types(node: Schema) -> set[str]:
    """The JSON types that a node's own keywords allow. An integer is a number, or 2.5 would be bent to 2."""
    if "type" in node:
        written = node["type"] if isinstance(node["type"], list) else [node["type"]]
        names = ["number" if name == "integer" else name for name in written]
        if not all(name in _TYPES for name in names):
            raise CannotRelax("a `type` in its schema is not one of JSON's")
        return set(names)
    if "const" in node:
        return {json_type(node["const"])}
    if isinstance(node.get("enum"), list):
        return set(map(json_type, node["enum"]))
    return set(_TYPES)


def _with_other_keys_apart(relaxed: Schema, key_end: str) -> Schema:
    """In XML, xgrammar's rule for undeclared keys takes the declared ones too, and so would free their types."""
    others = relaxed["additionalProperties"]
    pattern = _other_keys_pattern(list(relaxed["properties"]), key_end)
    return relaxed | {"patternProperties": {pattern: {} if others is True else others}, "additionalProperties": False}


def _other_keys_pattern(declared: list[str], key_end: str) -> str:
    """A regular expression for every key but these. xgrammar has no look-ahead, so it follows their letters."""
    starts = dict.fromkeys(key[:length] for key in declared for length in range(1, len(key)))
    stops_short = [_escaped(start) for start in starts if start not in declared]
    return "^(?:" + "|".join([f"(?:{_departure(declared, key_end)})[^{_escaped(key_end)}]*", *stops_short]) + ")$"


def _departure(endings: list[str], key_end: str) -> str:
    """A regular expression for a text up to the first letter at which it differs from all of `endings`."""
    by_letter: dict[str, list[str]] = {}
    for ending in filter(None, endings):
        by_letter.setdefault(ending[0], []).append(ending[1:])
    departs_here = f"[^{_escaped(''.join(by_letter) + key_end)}]"
    departs_later = [f"{_escaped(letter)}(?:{_departure(rests, key_end)})" for letter, rests in by_letter.items()]
    return "|".join([departs_here, *departs_later])


def _escaped(text: str) -> str:
    r"""Not with \x, after which xgrammar takes every hexadecimal digit, such as the b of "a_b"."""
    return "".join(letter if letter.isalnum() or not letter.isascii() else f"\\u{ord(letter):04x}" for letter in text)
