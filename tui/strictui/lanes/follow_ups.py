"""The lanes that begin with a loose request and follow it up: draft, retry and repair.

Draft makes a strict call with the free draft in its context. Retry sends the errors back as the tool's result, a
bounded number of times. Repair decodes the calls again or mends them, and reports every edit.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from strictui.checks.reply.shape import check_shape
from strictui.lanes.base import Answer, Lane, Requester
from strictui.model.case import Case, Message, ToolChoice
from strictui.model.findings import Finding, Severity
from strictui.model.result import JudgedCall, JudgedReply, Step
from strictui.util.exact_json import BadJson, parse_exact
from strictui.util.jsondata import dumps, label, leaves, lookup, show

_FRAME = "\n\nHere is a draft of the answer, which has not been run:\n"

MOST_REQUESTS = 3
TOKEN_BUDGET = 2048  # completion tokens, over all requests
_CHARACTERS_PER_EVENT = 200  # of a stream, which has about one event for each token
_ADVICE = "Correct the call. If you lack a value, ask the user instead."

MAX_MENDED_CHARACTERS = 20_000  # json-repair is slow on more
_WORD = re.compile(r"[\w.+-]*\w")
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"' + r"|'[^'\\]*(?:\\.[^'\\]*)*'", re.DOTALL)
_OPEN_STRING = re.compile(r"[:,\[{]\s*[\"']")  # in a text whose whole strings have been taken out
_OPEN_END = re.compile(r"[:,]\s*$")


def _draft_text(draft: JudgedReply) -> str:
    lines = []
    if draft.text.strip():
        lines.append(draft.text.strip())
    for call in draft.calls:
        arguments = call.arguments if call.decoded is None else dumps(call.decoded)
        lines.append(f"{call.name} {arguments}")
    return "\n".join(lines) or draft.reasoning.strip()


async def _run_draft(requester: Requester, case: Case) -> Answer:
    draft = await requester.send(case, "off")
    if draft.error is not None:
        return Answer(draft)
    text = _draft_text(check_shape(case, draft))
    # It joins the last message. As a message of its own, a model takes it for work that is already done.
    reply = await requester.send(case.with_text_appended(_FRAME + text), "parameter")
    return Answer(reply, steps=[Step("draft", text)])


DRAFT = Lane(
    "draft", "A free draft, then a strict call that sees it.", _run_draft, masks=True, same_prompt=False, level="off"
)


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


async def _run_retry(requester: Requester, case: Case) -> Answer:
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


RETRY = Lane("retry", "Loose, with the errors sent back.", _run_retry, masks=False, level="off")


@dataclass(frozen=True)
class _Repair:
    """A call's repaired arguments, and a finding for each edit that gave them."""

    value: Any
    edits: list[Finding]


def _edit(severity: Severity, message: str, path: str, before: Any, after: Any) -> Finding:
    return Finding("repaired", severity, message, path=path, before=before, after=after)


def _words(text: str) -> Counter[str]:
    """How often each word or number stands in a text, whatever its case. Python's None counts as null."""
    spaced = re.sub(r"\\[nrt]", " ", text).lower()
    return Counter(word.replace("none", "null") for word in _WORD.findall(spaced))


def _is_cut_off(text: str) -> bool:
    """Whether broken JSON ends inside a string, or where a value is due."""
    without_strings = _STRING.sub("0", text)
    return bool(_OPEN_STRING.search(without_strings) or _OPEN_END.search(without_strings))


def _was_written(leaf: Any, text: str) -> bool:
    """Whether a value of the mended arguments stands in the text that the model wrote."""
    if not isinstance(leaf, str):
        return _words(dumps(leaf)) <= _words(text)
    if not leaf:
        return '""' in text or "''" in text
    escaped = dumps(leaf)[1:-1]
    escaped_to_ascii = dumps(leaf, ascii_only=True)[1:-1]
    return leaf in text or escaped in text or escaped_to_ascii in text


def _mending_warnings(text: str, mended: str, value: Any) -> list[Finding]:
    """A warning for each value that mending invented or, if it invented none, for the words that it dropped."""
    warnings = []
    for path, leaf in leaves(value):
        if not _was_written(leaf, text):
            message = f"mending gave {show(leaf)}, which the model did not write"
            warnings.append(_edit("warning", message, path, text, leaf))
    if warnings:
        return warnings
    kept = _words(mended) | _words(dumps(value, ascii_only=True))
    dropped = _words(text) - kept
    if dropped:
        return [_edit("warning", f"mending dropped {show(' '.join(dropped))}", "", text, mended)]
    return []


def _mend(text: str) -> _Repair | None:
    """The object that json-repair makes of broken JSON, or None if it makes none or should not be asked."""
    from json_repair import repair_json  # slow to import, and only a broken call in this lane needs it

    # A string left open was cut off, whatever the finish reason says, and closing it would invent its value.
    if len(text) > MAX_MENDED_CHARACTERS or _is_cut_off(text):
        return None
    try:
        mended = str(repair_json(text, ensure_ascii=False, skip_json_loads=True))
        value = parse_exact(mended)
    except (BadJson, ValueError, RecursionError, AssertionError):
        return None
    if not isinstance(value, dict):
        return None
    note = _edit("note", "its JSON was mended", "", text, mended)
    return _Repair(value, [note, *_mending_warnings(text, mended, value)])


def _repair(call: JudgedCall, findings: list[Finding]) -> _Repair | None:
    """The repair that a call's findings call for, or None if the call is left as it is."""
    codes = {finding.code for finding in findings}
    if "bad_json" in codes:
        text = parse_exact(call.arguments) if "double_encoded" in codes else call.arguments
        return _mend(text)

    # The shape check has already decoded these, so what is left is to say what it did.
    edits = []
    for finding in findings:
        path = finding.path or ""
        if finding.code == "double_encoded":
            edits.append(_edit("note", "it was decoded once more", path, call.arguments, lookup(call.decoded, path)))
        elif finding.code == "duplicate_key":
            message = "of a repeated key, the last value was kept"
            edits.append(_edit("warning", message, path, call.arguments, dumps(call.decoded)))
    return _Repair(call.decoded, edits) if edits else None


async def _run_repair(requester: Requester, case: Case) -> Answer:
    reply = await requester.send(case, "off")
    judged = check_shape(case, reply)
    calls = list(reply.calls)
    edits = []
    for index, call in enumerate(judged.calls):
        # A failed, truncated or runaway call has neither a value nor a `bad_json` finding, so it is left alone.
        if repair := _repair(call, judged.findings_of(index)):
            calls[index] = replace(calls[index], arguments=dumps(repair.value))
            edits += [replace(edit, call=index) for edit in repair.edits]
    return Answer(replace(reply, calls=calls), findings=edits)


REPAIR = Lane("repair", "Loose, then decoded again or mended.", _run_repair, masks=False, level="off")
