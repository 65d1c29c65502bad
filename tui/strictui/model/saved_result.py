"""A lane's result from a file, which people edit: all that the screens rely on is checked first."""

from typing import Any, get_args

from strictui.model.findings import ChangeKind, Severity
from strictui.model.result import LaneResult, Outcome
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, label, pointer
from strictui.util.validation import validator_for


def _object(required: Json, optional: Json | None = None) -> Json:
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def _list(items: Json) -> Json:
    return {"type": "array", "items": items}


def _or_null(schema: Json) -> Json:
    return schema | {"type": [schema["type"], "null"]}


_TEXT, _SWITCH = {"type": "string"}, {"type": "boolean"}
_AMOUNT = {"type": "number", "minimum": 0, "maximum": 2**53}
_SHARE = {"type": "number", "minimum": 0, "maximum": 2}  # rounding may take a probability just past 1
_POINTER = _or_null(_TEXT | {"pattern": "^(/|$)"})
_PLACE = {"call": _or_null(_AMOUNT | {"type": "integer"}), "path": _POINTER}
_CALL = _object({"name": _TEXT, "arguments": _TEXT}, {"id": _TEXT})
_CHOICE = _object({"text": _TEXT, "p": _SHARE, "masked": _SWITCH, "chosen": _SWITCH})
_TOKEN = _object({"text": _TEXT, "forced": _SWITCH, "removed": _SHARE, "top": _list(_CHOICE)}, _PLACE)
_FINDING = _object(
    {"code": _TEXT, "severity": {"enum": list(get_args(Severity))}, "message": _TEXT},
    _PLACE | {"schema_path": _POINTER},
)
_CHANGE = _object({"kind": {"enum": list(get_args(ChangeKind))}, "before": {}, "after": {}} | _PLACE)
_ATTEMPT = _object(
    {"calls": _list(_CALL)},
    {"raw": _TEXT, "request": _object({}), "prompt_tokens": _or_null(_AMOUNT), "completion_tokens": _or_null(_AMOUNT)},
)
_RESULT = _object(
    {
        "lane": _TEXT,
        "outcome": {"enum": list(get_args(Outcome))},
        "calls": _list(_CALL),
        "findings": _list(_FINDING),
        "attempts": _list(_ATTEMPT),
    },
    {
        "text": _TEXT,
        "reasoning": _TEXT,
        "error": _or_null(_TEXT),
        "changes": _or_null(_list(_CHANGE)),
        "mask": _or_null(_object({"steps": _AMOUNT, "total_ms": _or_null(_AMOUNT)})),
        "xray": _or_null(_object({"tokens": _list(_TOKEN), "unavailable": _or_null(_TEXT)})),
        "caveats": _list(_TEXT),
        "steps": _list(_list(_TEXT) | {"minItems": 2, "maxItems": 2}),
        "duration_ms": _AMOUNT,
    },
)


def saved_results(data: Any, place: str) -> list[LaneResult]:
    def damaged(path: str) -> InputError:
        return InputError(
            f"{place}: {label('/strictui/results' + path)} is damaged. Correct it, or remove the results."
        )

    for error in validator_for(_list(_RESULT)).iter_errors(data):
        raise damaged(pointer(error.instance_path))
    results = [LaneResult.from_json(each) for each in data]
    for index, result in enumerate(results):
        if any(
            finding.call not in (None, *range(len(result.calls))) or isinstance(finding.call, float)
            for finding in result.findings
        ):
            raise damaged(f"/{index}/findings")
    return results
