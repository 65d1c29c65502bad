"""Loose, with the errors sent back as the tool's result, a bounded number of times."""

from strictui.checks.reply.shape import check_shape
from strictui.lanes.base import Answer, Lane, Requester
from strictui.model.case import Case, Message, ToolChoice
from strictui.model.result import JudgedReply, Step
from strictui.util.jsondata import label

MOST_REQUESTS = 3
TOKEN_BUDGET = 2048  # completion tokens, over all requests
_CHARACTERS_PER_EVENT = 200  # of a stream, which has about one event for each token
_ADVICE = "Correct the call. If you lack a value, ask the user instead."


def _errors(judged: JudgedReply, call: int | None) -> str:
    found = [finding for finding in judged.findings_of(call) if finding.severity == "error"]
    return "; ".join(f"{label(finding.path)} {finding.message}".strip() for finding in found)


def _with_feedback(case: Case, judged: JudgedReply) -> Case:
    """The conversation after an invalid reply, with its errors as an agent would send them back."""
    reply = judged.as_message()
    messages = [reply]
    for index, call in enumerate(reply.calls):
        errors = _errors(judged, index)
        text = f"Error: {errors}. {_ADVICE}" if errors else "Not run, because another call failed. Send it again."
        messages.append(Message("tool", text, call_id=call.id))
    if errors := _errors(judged, None):
        messages.append(Message("user", f"Error: {errors}. {_ADVICE}"))
    case = case.followed_by(*messages)
    if case.params.tool_mode in ("auto", "none"):
        return case
    return case.with_params(tool_choice=ToolChoice("auto"))  # so that the model can ask the user


def _failed_attempt(number: int, judged: JudgedReply) -> Step:
    written = " ".join(f"{call.name} {call.arguments}" for call in judged.calls) or judged.text
    errors = [_errors(judged, call) for call in [*range(len(judged.calls)), None]]
    return Step(f"attempt {number}", f"{written}\n✗ {'; '.join(filter(None, errors))}")


def _usual_budget(case: Case, most_requests: int) -> int:
    """With thinking on, every request has its whole token limit, so that no thought is cut shorter than in loose."""
    limit = case.params.max_tokens
    if case.params.thinking and limit:
        return max(TOKEN_BUDGET, limit * most_requests)
    return TOKEN_BUDGET


async def _run(requester: Requester, case: Case) -> Answer:
    most_requests = case.settings.retry_requests or MOST_REQUESTS
    tokens_left = case.settings.retry_tokens or _usual_budget(case, most_requests)
    sent = case
    failures: list[Step] = []
    while True:
        sent = sent.with_params(max_tokens=min(case.params.max_tokens or tokens_left, tokens_left))
        reply = await requester.send(sent, "off")
        judged = check_shape(sent, reply)
        if judged.outcome != "invalid":
            return Answer(reply, shape_case=sent, steps=failures)
        tokens_left -= reply.completion_tokens or len(reply.raw) // _CHARACTERS_PER_EVENT
        if len(failures) + 1 >= most_requests or tokens_left <= 0:
            used = "token budget" if tokens_left <= 0 else "requests"
            return Answer(reply, shape_case=sent, steps=failures, caveats=[f"It gave up, having used its {used}."])
        failures.append(_failed_attempt(len(failures) + 1, judged))
        sent = _with_feedback(sent, judged)


RETRY = Lane("retry", "Loose, with the errors sent back.", _run, masks=False, level="off")
