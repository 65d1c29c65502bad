"""The lanes that rewrite each schema to OpenAI's strict convention, and read the nulls back afterwards.

In `closed`, every key is required and no other is allowed. In `nullable`, any value may also be null, so that the
model can say that it does not know.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

from msgspec.structs import replace

from strictui.checks.reply.shape import check_shape
from strictui.lanes.base import Answer, Lane, Requester
from strictui.model.case import Case
from strictui.model.findings import Finding
from strictui.model.result import JudgedReply, Step
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, dumps, leaves
from strictui.util.schema import ValueSchema

# These describe part of an object that is declared elsewhere, and closing one would forbid the other parts.
_PARTIAL = re.compile(r"(?<!/properties)/(if|then|else|not|dependentSchemas/[^/]*|allOf/\d+)(/|$)")


def closed_schema(schema: Json, *, all_nullable: bool) -> Json:
    """The schema with every key required and no other allowed, at every depth.

    A key that could be absent may be null instead. With `all_nullable`, so may every other key.
    """

    def close(path: str, node: Json) -> None:
        declared = schemas.properties(node)
        if not declared or _PARTIAL.search(path):
            return
        required = schemas.required(node)
        for key, member in declared.items():
            needs_null = all_nullable or key not in required
            if needs_null and isinstance(member, dict) and not schemas.allows_null(schema, member):
                schemas.admit_null(member)
        allowed = [key for key, member in declared.items() if member is not False]
        node["required"] = list(dict.fromkeys(allowed + required))
        # Forbidding other keys would also forbid one that is required and not declared.
        if all(key in declared for key in required):
            node["additionalProperties"] = False

    no_arguments = {"type": "object", "properties": {}, "additionalProperties": False}
    return schemas.rewrite(schema or no_arguments, close)


def _object_schemas(tool: Tool, value: Json, path: str) -> list[Json]:
    """The parts of a tool's schema that describe the object written at `path`."""
    nodes = ValueSchema.at(tool.schema, path).nodes
    # Of several alternatives, the one that was written declares exactly these keys.
    with_same_keys = [node for node in nodes if schemas.properties(node).keys() == value.keys()]
    return with_same_keys or nodes


def _meaning_of_null(tool: Tool, owners: list[Json], key: str) -> Literal["left_out", "unknown", "null"]:
    """What the model says by writing null for a key of the object that `owners` describe."""
    declarations = [schemas.properties(node)[key] for node in owners if key in schemas.properties(node)]
    if not declarations:
        return "null"
    if not any(key in schemas.required(node) for node in owners):
        return "left_out"
    if any(schemas.allows_null(tool.schema, declaration) for declaration in declarations):
        return "null"
    return "unknown"


def _without_nulls(tool: Tool, value: Any, path: str, unknown: list[str]) -> Any:
    """The value without the nulls that stand for "left out". The paths of those for "not known" go into `unknown`."""
    if isinstance(value, list):
        return [_without_nulls(tool, member, child(path, index), unknown) for index, member in enumerate(value)]
    if not isinstance(value, dict):
        return value
    owners = _object_schemas(tool, value, path)
    kept = {}
    for key, member in value.items():
        if member is None:
            meaning = _meaning_of_null(tool, owners, key)
            if meaning == "left_out":
                continue
            if meaning == "unknown":
                unknown.append(child(path, key))
        kept[key] = _without_nulls(tool, member, child(path, key), unknown)
    return kept


def _null_strings(judged: JudgedReply) -> Iterator[Finding]:
    """A warning for each string that reads "null"."""
    for index, call in enumerate(judged.calls):
        for path, value in leaves(call.decoded):
            if isinstance(value, str) and value.strip().lower() == "null":
                message = f'"{value}" is a string, where the model may have meant null'
                yield Finding("null_string", "warning", message, index, path)


async def _run(requester: Requester, case: Case, *, all_nullable: bool) -> Answer:
    tools = [tool.with_schema(closed_schema(tool.schema, all_nullable=all_nullable)) for tool in case.tools.values()]
    sent = case.with_tools(tools)
    reply = await requester.send(sent, "parameter")
    calls = list(reply.calls)
    steps = []
    findings = []
    for index, written in enumerate(check_shape(sent, reply).calls):
        if not written.valid:
            continue
        unknown: list[str] = []
        value = _without_nulls(case.tools[written.name], written.decoded, "", unknown)
        if value != written.decoded:
            calls[index] = replace(calls[index], arguments=dumps(value))
            steps.append(Step("as written", written.arguments))
        for path in unknown:
            findings.append(Finding("ask_user", "warning", "the model did not know this: ask the user", index, path))
    reply = replace(reply, calls=calls)
    findings += _null_strings(check_shape(case, reply))
    return Answer(reply, findings=findings, steps=steps)


CLOSED = Lane(
    "closed",
    "Strict, with every key required; null leaves one out.",
    partial(_run, all_nullable=False),
    masks=True,
    same_prompt=False,
    level="parameter",
)
NULLABLE = Lane(
    "nullable",
    "As closed, and null can say that a value is not known.",
    partial(_run, all_nullable=True),
    masks=True,
    same_prompt=False,
    level="parameter",
)
