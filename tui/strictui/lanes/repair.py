"""Loose, then decoded again or mended, with every edit reported."""

import re
from collections import Counter
from typing import Any

from msgspec.structs import replace

from strictui.checks.shape import check_shape
from strictui.lanes.base import Answer, Lane, Requester
from strictui.model.case import Case
from strictui.model.findings import Finding, Severity
from strictui.model.result import JudgedCall
from strictui.util.exact_json import BadJson, parse_exact
from strictui.util.jsondata import dumps, leaves, lookup, show

MAX_MENDED = 20_000  # characters; json-repair is slow on more
_WORD = re.compile(r"[\w.+-]*\w")
_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"' + r"|'[^'\\]*(?:\\.[^'\\]*)*'", re.DOTALL)


def _edit(severity: Severity, message: str, path: str, before: Any, after: Any) -> Finding:
    return Finding("repaired", severity, message, path=path, before=before, after=after)


def _words(text: str) -> Counter[str]:
    spaced = re.sub(r"\\[nrt]", " ", text).lower()
    return Counter(word.replace("none", "null") for word in _WORD.findall(spaced))


def _mend(text: str) -> tuple[Any, list[Finding]]:
    from json_repair import repair_json

    # A string left open was cut off, whatever the finish reason says, and closing it would invent its value.
    if len(text) > MAX_MENDED or re.search(r"[:,\[{]\s*[\"']|[:,]\s*$", _STRING.sub("0", text)):
        return None, []
    try:
        mended = str(repair_json(text, ensure_ascii=False, skip_json_loads=True))
        value = parse_exact(mended)
    except (BadJson, ValueError, RecursionError, AssertionError):
        return None, []
    if not isinstance(value, dict):
        return None, []
    edits = [_edit("note", "its JSON was mended", "", text, mended)]
    for path, leaf in leaves(value):
        spellings = (leaf, dumps(leaf)[1:-1], dumps(leaf, ascii_only=True)[1:-1]) if isinstance(leaf, str) else ()
        written = any(each in text for each in spellings) if leaf and spellings else _words(dumps(leaf)) <= _words(text)
        if not written or (leaf == "" and not re.search("\"\"|''", text)):
            edits.append(
                _edit("warning", f"mending gave {show(leaf)}, which the model did not write", path, text, leaf)
            )
    kept = _words(mended) | _words(dumps(value, ascii_only=True))
    if len(edits) == 1 and (lost := _words(text) - kept):
        edits.append(_edit("warning", f"mending dropped {show(' '.join(lost))}", "", text, mended))
    return value, edits


def _repair(call: JudgedCall, findings: list[Finding]) -> tuple[Any, list[Finding]]:
    codes = {finding.code for finding in findings}
    if "bad_json" in codes:
        return _mend(parse_exact(call.arguments) if "double_encoded" in codes else call.arguments)
    edits = []
    for finding in findings:
        path = finding.path or ""
        if finding.code == "double_encoded":
            edits.append(_edit("note", "it was decoded once more", path, call.arguments, lookup(call.decoded, path)))
        elif finding.code == "duplicate_key":
            edits.append(
                _edit(
                    "warning", "of a repeated key, the last value was kept", path, call.arguments, dumps(call.decoded)
                )
            )
    return call.decoded, edits


async def _run(requester: Requester, case: Case) -> Answer:
    reply = await requester.send(case, "off")
    loose = check_shape(case, reply)
    calls = list(reply.calls)
    edits = []
    for index, call in enumerate(loose.calls):
        # A failed, truncated or runaway call has neither a value nor a `bad_json` finding, so it is left alone.
        value, made = _repair(call, loose.findings_of(index))
        if made:
            calls[index] = replace(calls[index], arguments=dumps(value))
            edits += [replace(edit, call=index) for edit in made]
    return Answer(replace(reply, calls=calls), findings=edits)


REPAIR = Lane("repair", "Loose, then decoded again or mended.", _run, masks=False)
