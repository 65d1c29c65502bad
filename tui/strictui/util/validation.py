"""Compiling a schema for validation. Nothing is ever fetched for one."""

import json
from functools import lru_cache
from typing import Any

from . import schema as schemas
from .exact_json import exact_text
from .jsondata import Json, child, pointer, show, split
from .patterns import portable_pattern
from .schema import Subschema
from .text import one_line, shorten

_LONGEST_REF_SHOWN = 120
_ANNOTATIONS = ("description", "title", "examples", "format", "$comment", "deprecated", "readOnly", "writeOnly")
# The class for each older draft, in jsonschema_rs and in jsonschema, by the text that marks the draft in `$schema`.
_OLDER_VALIDATORS = {
    "draft-04": "Draft4Validator",
    "draft-06": "Draft6Validator",
    "draft-07": "Draft7Validator",
    "2019-09": "Draft201909Validator",
}
_JSON_TYPE_OF_PYTHON_TYPE = {
    "dict": "object",
    "list": "array",
    "tuple": "array",
    "str": "string",
    "float": "number",
    "int": "integer",
    "bool": "boolean",
}


class SchemaProblem(Exception):
    """The reason why a schema cannot be compiled. Its message says what to do."""

    def __init__(self, path: str, message: str, *, remote: bool = False, suggested_value: str | None = None) -> None:
        super().__init__(message)
        self.path = path  # of the keyword at fault
        self.remote = remote  # whether that is a `$ref` to a file or URL
        self.suggested_value = suggested_value  # what the author most likely meant to write at `path`


def validator_for(schema: Json) -> Any:
    """A jsonschema-rs validator for the schema's declared draft. Raises SchemaProblem."""
    return _compile(json.dumps(schema))


@lru_cache(maxsize=1024)
def _compile(text: str) -> Any:
    """The validator of `validator_for`. The schema comes as JSON text, because a cache's key must be hashable."""
    import jsonschema_rs  # slow to import

    schema = json.loads(text)
    validator_class = getattr(jsonschema_rs, prepare(schema))
    try:
        return validator_class(schema, offline=True, validate_formats=True)
    except jsonschema_rs.ValidationError as error:
        raise _explain(pointer(error.instance_path), error.instance, error.message) from error
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise SchemaProblem("", f"{one_line(str(error))}. Correct the schema.") from error


def prepare(schema: Json) -> str:
    """Edits a schema for a validator, and returns the name of its draft's class. Raises SchemaProblem."""
    _check_references(schema)
    for _, node in reversed(list(schemas.walk(schema))):
        _respell(node)
    return _validator_name(str(schema.pop("$schema", "")))


def _respell(node: Json) -> None:
    """Edits what clients and servers accept, and the library would refuse, into words of the same meaning."""
    for keyword in _ANNOTATIONS:
        if keyword in node and node[keyword] is None:
            del node[keyword]
    if isinstance(node.get("pattern"), str):
        node["pattern"] = portable_pattern(node["pattern"])
    if isinstance(node.get("patternProperties"), dict):
        node["patternProperties"] = {portable_pattern(key): each for key, each in node["patternProperties"].items()}


def _validator_name(declared_draft: str) -> str:
    for mark, name in _OLDER_VALIDATORS.items():
        if mark in declared_draft:
            return name
    return "Draft202012Validator"


def _explain(path: str, value: Any, library_message: str) -> SchemaProblem:
    """The problem with the value at `path` of a schema: in our own words for a common mistake."""
    keyword = path.rpartition("/")[2]
    if keyword == "type":
        meant = _JSON_TYPE_OF_PYTHON_TYPE.get(str(value).lower())
        advice = f'Write "{meant}".' if meant else "Use object, array, string, number, integer, boolean or null."
        return SchemaProblem(path, f"{show(value)} is not a JSON Schema type. {advice}", suggested_value=meant)
    if keyword.startswith("exclusiveM") and isinstance(value, bool):
        message = f"{keyword} must be the bound itself; true or false is draft-04's spelling. Write the number."
        return SchemaProblem(path, message)
    if keyword == "required" and isinstance(value, bool):
        return SchemaProblem(path, "required must be a list of keys, on the object that holds them.")
    return SchemaProblem(path, f"{one_line(library_message)}. Correct the schema.")


def _check_references(schema: Json) -> None:
    """Raises SchemaProblem for a `$ref` that leaves the schema, or that points at nothing in it."""
    subschemas = list(schemas.walk(schema))
    own_ids = [str(node["$id"]) for _, node in subschemas if "$id" in node]
    # Under an inner `$id` a pointer starts from there and not from the root, so the library judges those.
    has_inner_id = any(path and "$id" in node for path, node in subschemas)
    for path, node in subschemas:
        ref = node.get("$ref")
        if not isinstance(ref, str):
            continue
        document = ref.partition("#")[0]
        if document and not any(own_id.endswith(document) for own_id in own_ids):
            raise _remote_reference(path, ref)
        target_path = schemas.reference(node)
        if target_path and not has_inner_id and schemas.target(schema, node) is None:
            raise _dangling_reference(path, ref, split(target_path)[-1], subschemas)


def _remote_reference(path: str, ref: str) -> SchemaProblem:
    shown = shorten(exact_text(ref), _LONGEST_REF_SHOWN)
    message = f"$ref {shown} names a file or URL, and nothing is fetched. Put it under $defs."
    return SchemaProblem(child(path, "$ref"), message, remote=True)


def _dangling_reference(path: str, ref: str, name: str, subschemas: list[Subschema]) -> SchemaProblem:
    """The problem of a `$ref` that finds no schema called `name`. It suggests another of that name, if there is one."""
    ref_path = child(path, "$ref")
    fault = f"$ref {shorten(exact_text(ref), _LONGEST_REF_SHOWN)} points at nothing."
    for other_path, _ in subschemas:
        if other_path not in ("", path) and split(other_path)[-1] == name:
            meant = f"#{other_path}"
            return SchemaProblem(ref_path, f'{fault} {name} is at "{meant}": refer to that.', suggested_value=meant)
    return SchemaProblem(ref_path, f"{fault} Define it under $defs.")
