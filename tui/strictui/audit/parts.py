"""The parts of a tool's schema that describe a value, each with the path at which it is written."""

from collections.abc import Iterable
from typing import Any

from strictui.util import schema as schemas
from strictui.util.jsondata import Json
from strictui.util.schema import Subschema

STRING_RULES = (*schemas.LENGTH_BOUNDS, "pattern", "format")  # without any of these, a string's grammar is plain


def describing(root: Json, value_path: str) -> list[Subschema]:
    """The schemas that may describe the value at a path of an instance."""
    return _placed(root, schemas.describing(root, value_path))


def of_parameters(root: Json) -> list[Subschema]:
    """The schemas that may describe the value of a top-level key."""
    members: list[Any] = []
    for owner in schemas.facets(root, root):
        members += schemas.properties(owner).values()
        members.append(owner.get("additionalProperties"))
    return _placed(root, schemas.facets(root, {"anyOf": members}))


def is_parameter(root: Json, path: str) -> bool:
    """Whether the schema at `path` may describe the value of a top-level key."""
    return any(part.path == path for part in of_parameters(root))


def _placed(root: Json, nodes: Iterable[Json]) -> list[Subschema]:
    """Those of the nodes that a walk of `root` reaches, and so a fix can, with their paths."""
    paths = {id(node): path for path, node in schemas.walk(root)}
    return [Subschema(paths[id(node)], node) for node in nodes if id(node) in paths]
