"""The parts of a tool's schema that describe a value, each with the path at which it is written."""

from collections.abc import Iterable

from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child
from strictui.util.schema import Subschema, ValueSchema

STRING_RULES = (*schemas.LENGTH_BOUNDS, "pattern", "format")  # without any of these, a string's grammar is plain
_NAMING_KEYWORDS = ("/properties", "/$defs", "/definitions")


def describing(root: Json, value_path: str) -> list[Subschema]:
    """The schemas that may describe the value at a path of an instance."""
    return _editable(ValueSchema.at(root, value_path))


def of_parameters(root: Json) -> list[Subschema]:
    """The schemas that may describe the value of a top-level key."""
    members = schemas.held_under(ValueSchema.at(root).parts, "properties", "additionalProperties")
    return _editable(ValueSchema.of(root, members))


def is_parameter(root: Json, path: str) -> bool:
    """Whether the schema at `path` may describe the value of a top-level key."""
    return any(part.path == path for part in of_parameters(root))


def node_at(root: Json, path: str) -> Json:
    """The schema that is written at `path`, or an empty one if there is none."""
    node = schemas.written_at(root, path)
    return node if isinstance(node, dict) else {}


def without(root: Json, paths: Iterable[str]) -> Json | None:
    """The schema without the field or definition that holds each of the paths, or None if nothing holds one."""
    holders = set()
    for path in paths:
        enclosing = [part.path for part in schemas.walk(root) if f"{path}/".startswith(f"{part.path}/")]
        named = [each for each in enclosing if each.rpartition("/")[0].endswith(_NAMING_KEYWORDS)]
        if not named:
            return None
        holders.add(named[-1])

    def leave_out(path: str, node: Json) -> None:
        if path in holders:
            node.clear()  # a definition stays, since it may be referred to
        declared = schemas.properties(node)
        for key in [key for key in declared if child(f"{path}/properties", key) in holders]:
            del declared[key]
            node["required"] = [name for name in schemas.required(node) if name != key]
            if not declared:  # or it would pass for an object that takes any key
                node.setdefault("additionalProperties", False)

    return schemas.rewrite(root, leave_out)


def _editable(value: ValueSchema) -> list[Subschema]:
    """Those of its parts that a walk of the whole schema reaches, and so a fix can."""
    walked = {part.path for part in schemas.walk(value.root)}
    return [part for part in value.parts if part.path in walked]
