"""Loose, with the errors sent back as the tool's result, a bounded number of times."""

from strictui.checks.shape import judge
from strictui.lanes.base import Lane, Requester
from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.util.jsondata import Json, label

MOST_REQUESTS = 3
TOKEN_BUDGET = 2048  # completion tokens, over all requests
_ADVICE = "Correct the call. If you lack a value, ask the user instead."


def _errors(result: LaneResult, call: int | None) -> str:
    found = [finding for finding in result.findings_of(call) if finding.severity == "error"]
    return "; ".join(f"{label(finding.path)} {finding.message}".strip() for finding in found)


def _feedback(result: LaneResult) -> list[Json]:
    reply = result.as_message()
    messages = [reply]
    for index, call in enumerate(reply.get("tool_calls", [])):
        errors = _errors(result, index)
        text = f"Error: {errors}. {_ADVICE}" if errors else "Not run, because another call failed. Send it again."
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
    if errors := _errors(result, None):
        messages.append({"role": "user", "content": f"Error: {errors}. {_ADVICE}"})
    return messages


async def _run(requester: Requester, case: Case) -> LaneResult:
    left, most = case.meta.get("retry_tokens", TOKEN_BUDGET), case.meta.get("retry_requests", MOST_REQUESTS)
    sent, steps = case, list[list[str]]()
    while True:
        sent = sent.setting(max_tokens=min(case.token_limit or left, left))
        turn = await requester.ask(sent, "off")
        # After a first attempt, asking the user is allowed even where a call was required.
        result = judge(sent.setting(tool_choice=None) if steps and not turn.calls else sent, turn)
        result.steps = list(steps)
        left -= turn.completion_tokens or len(turn.raw) // 200  # about one event a token
        if result.outcome != "invalid":
            return result
        if len(steps) + 1 >= most or left <= 0:
            result.caveats.append(f"It gave up, having used its {'token budget' if left <= 0 else 'requests'}.")
            return result
        written = " ".join(f"{call.name} {call.arguments}" for call in result.calls) or result.text
        errors = "; ".join(filter(None, (_errors(result, call) for call in [*range(len(result.calls)), None])))
        steps.append([f"attempt {len(steps) + 1}", f"{written}\n✗ {errors}"])
        sent = sent.followed_by(*_feedback(result))
        sent = sent.setting(tool_choice="auto") if sent.request.get("tool_choice") not in (None, "none") else sent


RETRY = Lane("retry", "Loose, with the errors sent back.", _run, masks=False)
