"""Compiling a schema for validation. Nothing is ever fetched for one."""

import json
from functools import lru_cache
from typing import Any

from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, pointer, show, split
from strictui.util.text import one_line

_DRAFTS = {"draft-04": "Draft4", "draft-06": "Draft6", "draft-07": "Draft7", "2019-09": "Draft201909"}
_TYPE_NAMES = {"dict": "object", "float": "number", "int": "integer", "str": "string", "bool": "boolean"}
_TYPE_NAMES |= {"list": "array", "tuple": "array"}


class SchemaProblem(Exception):
    def __init__(self, path: str, message: str, *, remote: bool = False) -> None:
        super().__init__(message)
        self.path = path
        self.remote = remote


def validator_for(schema: Json) -> Any:
    """A jsonschema-rs validator for the schema's declared draft. Raises SchemaProblem."""
    return _compile(json.dumps(schema))


@lru_cache(maxsize=1024)
def _compile(text: str) -> Any:
    import jsonschema_rs

    schema = json.loads(text)
    _check_references(schema)
    declared = str(schema.pop("$schema", ""))
    draft = next((name for mark, name in _DRAFTS.items() if mark in declared), "Draft202012")
    try:
        return getattr(jsonschema_rs, f"{draft}Validator")(schema, offline=True, validate_formats=True)
    except jsonschema_rs.ValidationError as error:
        path = pointer(error.instance_path)
        raise SchemaProblem(path, _explain(path, error.instance, error.message)) from error
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise SchemaProblem("", f"{one_line(str(error))}. Correct the schema.") from error


def _explain(path: str, value: Any, message: str) -> str:
    keyword = path.rpartition("/")[2]
    if keyword == "type":
        name = _TYPE_NAMES.get(str(value).lower())
        return f"{show(value)} is not a JSON Schema type. " + (
            f'Write "{name}".' if name else "Use object, array, string, number, integer, boolean or null."
        )
    if keyword.startswith("exclusiveM") and isinstance(value, bool):
        return f"{keyword} must be the bound itself; true or false is draft-04's spelling. Write the number."
    if keyword == "required" and isinstance(value, bool):
        return "required must be a list of keys, on the object that holds them."
    return f"{one_line(message)}. Correct the schema."


def _check_references(schema: Json) -> None:
    nodes = list(schemas.walk(schema))
    own_ids = [str(node["$id"]) for _, node in nodes if "$id" in node]
    for path, node in nodes:
        ref = node.get("$ref")
        if not isinstance(ref, str):
            continue
        document = ref.partition("#")[0]
        if document and not any(own.endswith(document) for own in own_ids):
            message = f"$ref {show(ref, 120)} names a file or URL, and nothing is fetched. Put it under $defs."
            raise SchemaProblem(child(path, "$ref"), message, remote=True)
        wanted = schemas.reference(node)
        if wanted and schemas.target(schema, node) is None and not any("$id" in n for _, n in nodes[1:]):
            name = split(wanted)[-1]
            homes = [place for place, _ in nodes if place and split(place)[-1] == name and place != path]
            advice = f'{name} is at "#{homes[0]}": refer to that.' if homes else "Define it under $defs."
            raise SchemaProblem(child(path, "$ref"), f"$ref {show(ref, 120)} points at nothing. {advice}")
