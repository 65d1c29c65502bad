"""The judge: is a turn's shape what its request asked for?"""

import re
from collections.abc import Iterator
from dataclasses import replace

from strictui.checks.call_shape import judge_call
from strictui.model.case import Case
from strictui.model.findings import Finding
from strictui.model.reply import RUNAWAY_WHITESPACE, Call, Turn
from strictui.model.result import JudgedCall, LaneResult
from strictui.util.exact_json import BadJson, parse_exact
from strictui.util.jsondata import same
from strictui.util.text import count, shorten

# How the model families that vLLM parses open a call.
_CALL_MARKUP = re.compile(
    r"<(?:\w+[:_])?tool_calls?>|<\|tool_calls?(?:_section)?(?:_begin|_start)?\|?>|<function[=_]\w|<invoke name="
    r"|<｜tool▁calls?▁begin｜>|<｜DSML｜|\[TOOL_CALLS\]|<\|python_tag\|>|to=functions\.\w"
)
_BARE_CALL = re.compile(r'\{\s*"name"\s*:\s*"([^"]+)"\s*,\s*"(?:arguments|parameters)"\s*:')
_RUNAWAY = Finding("runaway", "error", "the model looped on whitespace")


def judge(case: Case, turn: Turn, lane: str = "") -> LaneResult:
    result = LaneResult(
        lane,
        "error",
        text=turn.text,
        reasoning=turn.reasoning,
        error=turn.error,
        finish_reason=turn.finish_reason,
    )
    if turn.error is not None:
        result.calls = [JudgedCall(call.name, call.arguments, call.id) for call in turn.calls]
        return result
    for index, call in enumerate(turn.calls):
        stopped = _stopped_early(case, turn, call) if index == len(turn.calls) - 1 else None
        judged, findings = judge_call(case.tools, call, stopped)
        result.calls.append(judged)
        result.findings += [replace(finding, call=index) for finding in findings]
    if not turn.calls:
        result.findings += _lost_call(case, turn)
    if turn.calls or not result.findings:
        result.findings += _disobeyed_choice(case, turn)
    result.findings += _repeats(result.calls)
    result.findings += [Finding("stream_quirk", "note", quirk) for quirk in turn.quirks]
    settle(result)
    return result


def settle(result: LaneResult) -> None:
    """Sets the outcome, and each call's validity, from the findings."""
    faulty = {finding.call for finding in result.findings if finding.severity == "error"}
    for index, call in enumerate(result.calls):
        call.valid = index not in faulty
    result.outcome = "invalid" if faulty else "valid" if result.calls else "no_call"


def _hit_limit(case: Case, turn: Turn) -> bool:
    return case.token_limit is not None and (turn.completion_tokens or 0) >= case.token_limit


def _truncated(what: str) -> Finding:
    return Finding("truncated", "error", f"the token limit cut off {what}; raise the limit")


def _stopped_early(case: Case, turn: Turn, call: Call) -> Finding | None:
    if turn.runaway or len(call.arguments) - len(call.arguments.rstrip()) >= RUNAWAY_WHITESPACE:
        return _RUNAWAY
    if turn.finish_reason == "length":
        return _truncated("the call")
    if _hit_limit(case, turn):  # some releases say "tool_calls" of a call that they cut
        try:
            parse_exact(call.arguments)
        except BadJson:
            return _truncated("the call")
    return None


def _holds_call(case: Case, text: str) -> bool:
    return bool(_CALL_MARKUP.search(text)) or any(name in case.tools for name in _BARE_CALL.findall(text))


def _lost_call(case: Case, turn: Turn) -> Iterator[Finding]:
    """Why a turn without calls is still a failed attempt at one, if it is."""
    answered = bool(turn.text.strip())
    in_text = _holds_call(case, turn.text if answered else turn.reasoning)
    if turn.runaway:
        yield _RUNAWAY
    elif turn.finish_reason == "length" and (in_text or not answered):
        yield _truncated("the call" if in_text else "the reply before any answer")
    elif in_text:
        where = "text" if answered else "reasoning"
        yield Finding("call_in_text", "error", f"a call was left in the {where}; check the tool parser")


def _disobeyed_choice(case: Case, turn: Turn) -> Iterator[Finding]:
    choice = case.request.get("tool_choice")
    function = choice.get("function", choice) if isinstance(choice, dict) else None
    named = function.get("name") if isinstance(function, dict) else None
    if not turn.calls and (named or choice == "required"):
        yield Finding("tool_choice", "error", f"a call to {named or 'a tool'} was required, and none was made")
    for index, call in enumerate(turn.calls):
        if choice == "none":
            yield Finding("tool_choice", "error", "tool_choice was none, and a call was made", index)
        elif named and call.name != named:
            yield Finding("tool_choice", "error", f"tool_choice named {named}, not {shorten(call.name)}", index)
    if case.request.get("parallel_tool_calls") is False and len(turn.calls) > 1:
        yield Finding("tool_choice", "error", f"parallel calls were off, and it made {count(len(turn.calls), 'call')}")


def _repeats(calls: list[JudgedCall]) -> Iterator[Finding]:
    for index, call in enumerate(calls):
        for number, earlier in enumerate(calls[:index], 1):
            if call.name == earlier.name and call.decoded is not None and same(call.decoded, earlier.decoded):
                yield Finding("repeated_call", "warning", f"the same as call {number}", index)
                break
