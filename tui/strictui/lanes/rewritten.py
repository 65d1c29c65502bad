"""What the lanes that rewrite schemas share: the rewrite, and reading their nulls back."""

import re
from dataclasses import replace
from typing import Any

from strictui.checks.shape import judge, settle
from strictui.lanes.base import Requester
from strictui.model.case import Case
from strictui.model.findings import Finding
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, dumps, leaves

# These describe part of an object that is declared elsewhere, and closing one would forbid the other parts.
_PARTIAL = re.compile(r"(?<!/properties)/(if|then|else|not|dependentSchemas/[^/]*|allOf/\d+)(/|$)")


def closed_schema(schema: Json, *, all_nullable: bool) -> Json:
    """Every key required and no other allowed, at every depth. A key that may be absent may be null instead."""

    def close(path: str, node: Json) -> None:
        declared = schemas.properties(node)
        if not declared or _PARTIAL.search(path):
            return
        for key, member in declared.items():
            may_be_absent = all_nullable or key not in schemas.required(node)
            if may_be_absent and isinstance(member, dict) and not schemas.allows_null(schema, member):
                schemas.admit_null(member)
        node["required"] = list(
            dict.fromkeys([*(k for k in declared if declared[k] is not False), *schemas.required(node)])
        )
        if set(node["required"]) <= set(declared):
            node["additionalProperties"] = False

    return schemas.rewrite(schema or {"type": "object", "properties": {}, "additionalProperties": False}, close)


def _without_nulls(tool: Tool, value: Any, path: str, unknown: list[str]) -> Any:
    """Drops the nulls that stand for "left out", and lists those that stand for "not known"."""
    if isinstance(value, list):
        return [_without_nulls(tool, member, child(path, index), unknown) for index, member in enumerate(value)]
    if not isinstance(value, dict):
        return value
    owners = schemas.describing(tool.schema, path)
    # Of several alternatives, the one that was written declares exactly these keys.
    owners = [node for node in owners if schemas.properties(node).keys() == value.keys()] or owners
    kept = {}
    for key, member in value.items():
        declared = [schemas.properties(node)[key] for node in owners if key in schemas.properties(node)]
        if member is None and declared and not any(key in schemas.required(node) for node in owners):
            continue
        if member is None and declared and not any(schemas.allows_null(tool.schema, each) for each in declared):
            unknown.append(child(path, key))
        kept[key] = _without_nulls(tool, member, child(path, key), unknown)
    return kept


async def ask_rewritten(requester: Requester, case: Case, *, all_nullable: bool) -> LaneResult:
    sent = case.with_tools(
        t.with_schema(closed_schema(t.schema, all_nullable=all_nullable)) for t in case.tools.values()
    )
    turn = await requester.ask(sent, "parameter")
    calls, steps, unknown = list(turn.calls), [], dict[int, list[str]]()
    for index, written in enumerate(judge(sent, turn).calls):
        if written.valid:
            value = _without_nulls(case.tools[written.name], written.decoded, "", unknown.setdefault(index, []))
            if value != written.decoded:
                calls[index] = replace(calls[index], arguments=dumps(value))
                steps.append(["as written", written.arguments])
    result = judge(case, replace(turn, calls=calls))
    result.steps = steps
    _report_nulls(result, unknown)
    return result


def _report_nulls(result: LaneResult, unknown: dict[int, list[str]]) -> None:
    for index, paths in unknown.items():
        result.findings = [
            f for f in result.findings if not (f.call == index and f.code == "schema" and f.path in paths)
        ]
        result.findings += [
            Finding("ask_user", "warning", "the model did not know this: ask the user", index, p) for p in paths
        ]
    for index, call in enumerate(result.calls):
        result.findings += [
            Finding(
                "null_string", "warning", f'"{value}" is a string, where the model may have meant null', index, path
            )
            for path, value in leaves(call.decoded)
            if isinstance(value, str) and value.strip().lower() == "null"
        ]
    if result.has("ask_user"):
        settle(result)
        for index, paths in unknown.items():
            result.calls[index].valid &= not paths
        # It is no call to run, and no fault of shape either.
        result.outcome = "no_call" if result.outcome == "valid" else result.outcome
