"""Where xgrammar blocks a valid instance, once key order and undeclared keys are ruled out. No audit code decides."""

import re

from strictui.util import schema as schemas
from strictui.util.jsondata import child, dumps, split
from strictui.util.schema import Subschema, ValueSchema


def member_schemas(node, key):
    found = [schemas.member_schema(node, key)]
    for pattern, member in node.get("patternProperties", {}).items():
        try:
            found += [member] if re.search(pattern, key) else []
        except re.error:  # Python's patterns are not quite JSON Schema's
            found.append(member)
    return [member for member in found if member not in (None, False)]


def describing(root, path):
    """Every schema that may describe the value at `path` of an instance, also through `patternProperties`."""
    nodes = ValueSchema.at(root).nodes
    for key in split(path):
        nodes = ValueSchema.of(
            root, [Subschema("", each) for node in nodes for each in member_schemas(node, key)]
        ).nodes
    return nodes


def without_undeclared_keys(root, value, path=""):
    """An object that declares no key at all is free, and keeps its keys: nothing else could be meant by it."""
    if isinstance(value, list):
        return [without_undeclared_keys(root, item, child(path, index)) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    nodes = describing(root, path)
    is_free = not any(node.get("properties") or node.get("patternProperties") for node in nodes)
    kept = [key for key in value if is_free or any(member_schemas(node, key) for node in nodes)]
    return {key: without_undeclared_keys(root, value[key], child(path, key)) for key in kept}


def pieces(value, path=""):
    """The JSON text of a value in pieces, each with the place of the value to which it belongs."""
    if isinstance(value, dict):
        yield "{", path
        for index, (key, member) in enumerate(value.items()):
            yield f"{', ' if index else ''}{dumps(key)}: ", path
            yield from pieces(member, child(path, key))
        yield "}", path
    elif isinstance(value, list):
        yield "[", path
        for index, item in enumerate(value):
            yield ", " if index else "", path
            yield from pieces(item, child(path, index))
        yield "]", path
    else:
        yield dumps(value), path


def blocked_place(tool, instance, grammar):
    """The place of the first value at which xgrammar stops, or None if key order or an undeclared key is the reason."""
    declared = without_undeclared_keys(tool.schema, instance)
    if not tool.validator.is_valid(declared):  # it needs an undeclared key
        return None
    if grammar.match_texts(tool.schema, [dumps(declared)], any_order=True).accepted != [False]:
        return None
    texts, places = zip(*pieces(declared), strict=True)
    starts = ["".join(texts[:length]) for length in range(1, len(texts) + 1)]
    result = grammar.match_texts(tool.schema, starts, any_order=True)
    if result.error:
        return None
    return next((place for place, passed in zip(places, result.passed, strict=True) if not passed), "")
