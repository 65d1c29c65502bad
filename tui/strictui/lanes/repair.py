"""The repair lane: a loose request whose calls are then decoded again or mended, with every edit reported."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from strictui.checks.reply.shape import check_shape
from strictui.lanes.base import Answer, Lane, Requester
from strictui.model.case import Case
from strictui.model.findings import Finding, Severity
from strictui.model.result import JudgedCall
from strictui.util.exact_json import BadJson, parse_exact
from strictui.util.jsondata import dumps, leaves, lookup, show

MAX_MENDED_CHARACTERS = 20_000  # json-repair is slow on more
_WORD = re.compile(r"[\w.+-]*\w")
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"' + r"|'[^'\\]*(?:\\.[^'\\]*)*'", re.DOTALL)
_OPEN_STRING = re.compile(r"[:,\[{]\s*[\"']")  # in a text whose whole strings have been taken out
_OPEN_END = re.compile(r"[:,]\s*$")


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


async def _run(requester: Requester, case: Case) -> Answer:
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


REPAIR = Lane("repair", "Loose, then decoded again or mended.", _run, masks=False, level="off")
