"""K2 Vendor Verifier's way of scoring a turn, and its result line."""

import hashlib
import json

from strictui.checks.violations import violations
from strictui.model.case import Case
from strictui.model.reply import Call, assistant_message
from strictui.model.result import JudgedCall, LaneResult
from strictui.runs.store.runs import StoredCase
from strictui.util.jsondata import Json, too_deep

_NOT_A_NUMBER = "\0NaN"


def triggered(result: LaneResult) -> bool:
    return result.finish_reason == "tool_calls"


def calls_valid(case: Case, result: LaneResult) -> bool | None:
    """None for a turn that K2VV leaves out of its denominator."""
    if result.outcome == "error" or not triggered(result):
        return None
    if result.outcome == "valid" and not result.has("empty_arguments"):
        return True
    return bool(result.calls) and all(_passes(case, call) for call in result.calls)


def _passes(case: Case, call: JudgedCall) -> bool:
    """It lets NaN, repeated keys and bad formats through."""
    try:
        value = json.loads(call.arguments, parse_constant=lambda _: _NOT_A_NUMBER)
        if call.name not in case.tools or too_deep(value):
            return False
        broken = violations(case.tools[call.name], value)
    except (ValueError, RecursionError):
        return False
    return all(each.keyword == "format" or each.value == _NOT_A_NUMBER for each in broken)


def result_line(stored: StoredCase, lane: str) -> Json:
    result = stored.results[lane]
    request = result.attempts[-1].request if result.attempts else stored.case.request
    message = assistant_message(result.text, [Call(call.name, call.arguments, call.id) for call in result.calls])
    usage = result.usage | {"total_tokens": sum(tokens or 0 for tokens in result.usage.values())}
    choice = {"index": 0, "message": message, "finish_reason": result.finish_reason}
    return {
        "data_index": stored.position + 1,
        "request": {key: value for key, value in request.items() if key != "vllm_xargs"},
        "extra_body": {key: value for key, value in request.items() if key == "vllm_xargs"},
        "response": {"error": result.error} if result.error else {"choices": [choice], "usage": usage},
        "status": "failed" if result.error else "success",
        "finish_reason": result.finish_reason,
        "tool_calls_valid": calls_valid(stored.case, result),
        "last_run_at": stored.finished[lane],
        "duration_ms": round(result.duration_ms),
        "hash": hashlib.md5(
            json.dumps(request, sort_keys=True, default=str).encode(), usedforsecurity=False
        ).hexdigest(),
    }
