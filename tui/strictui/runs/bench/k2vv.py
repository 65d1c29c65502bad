"""K2 Vendor Verifier's way of scoring a turn, and its result line."""

import hashlib
import json

from strictui.api.chat import as_completion
from strictui.api.wire_case import EXTENSIONS_KEY
from strictui.checks.reply.violations import violations
from strictui.model.case import Case
from strictui.model.result import JudgedCall, LaneResult
from strictui.runs.store.runs import StoredCase
from strictui.util.jsondata import Json, too_deep

_NOT_A_NUMBER = "\0NaN"  # stands in for NaN and Infinity, so that a violation by one can be told apart


def triggered(result: LaneResult) -> bool:
    """Whether the reply finished with tool calls, which is what K2VV counts as calling a tool."""
    return result.finish_reason == "tool_calls"


def calls_valid(case: Case, result: LaneResult) -> bool | None:
    """Whether K2VV counts a turn's calls as valid, or None for a turn that it leaves out of its denominator."""
    if result.outcome == "error" or not triggered(result):
        return None
    if result.outcome == "valid" and not result.has("empty_arguments"):
        return True
    return bool(result.calls) and all(_passes(case, call) for call in result.calls)


def _passes(case: Case, call: JudgedCall) -> bool:
    """Whether a call passes K2VV's check, which lets NaN, repeated keys and bad formats through."""
    try:
        value = json.loads(call.arguments, parse_constant=lambda _: _NOT_A_NUMBER)
        if call.name not in case.tools or too_deep(value):
            return False
        broken = violations(case.tools[call.name], value)
    except (ValueError, RecursionError):
        return False
    return all(each.keyword == "format" or each.value == _NOT_A_NUMBER for each in broken)


def _request_hash(request: Json) -> str:
    """The hash by which K2VV tells one request from another."""
    text = json.dumps(request, sort_keys=True, default=str)
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def result_line(stored: StoredCase, lane: str) -> Json:
    """One line of a results file, in K2VV's own format."""
    result = stored.results[lane]
    request = result.sent[-1].request if result.attempts else stored.case.request
    return {
        "data_index": stored.number,
        "request": {key: value for key, value in request.items() if key != EXTENSIONS_KEY},
        "extra_body": {key: value for key, value in request.items() if key == EXTENSIONS_KEY},
        "response": {"error": result.error} if result.error else as_completion(result),
        "status": "failed" if result.error else "success",
        "finish_reason": result.finish_reason,
        "tool_calls_valid": calls_valid(stored.case, result),
        "last_run_at": stored.finished[lane],
        "duration_ms": round(result.duration_ms),
        "hash": _request_hash(request),
    }
