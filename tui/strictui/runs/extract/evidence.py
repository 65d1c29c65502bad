"""Checks, in code, that a value's quotation is in the source and bears the value out."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from strictui.checks.grounding.numbers import exact, fold, stated
from strictui.checks.grounding.rules import check_value
from strictui.checks.grounding.support import Support
from strictui.runs.extract import units
from strictui.runs.extract.form import Form
from strictui.util.jsondata import Json, is_number, leaves, show

MAX_QUOTE = 2000
_CLAUSE_END = re.compile(r"[,.;:!?](?=\s|$)|[\n，。；：！？]|\bbut\b|但是?|而是", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[\n。！？]")
_NEGATION = re.compile(
    r"\b(no|not|never|without|cannot|cancel\w*|instead of|rather than|neither|nor|except|scrap)\b(?!\.\s*\d)|n['’]t\b"
    r"|不|别|没|无需|取消|除了"
)
_VAGUE_WORDS = re.compile(
    r"\b(few|several|some|couple|handful|dozens|hundreds|many|lots?|bunch|plenty)\b|几|若干|一些|一批|数十"
)
_VAGUE_BEFORE = re.compile(
    r"(\b(about|around|roughly|approx\w*\.?|nearly|almost|maybe|up to|at least|at most|over|under|between)|~|"
    r"大约|大概|约|至少|最多|将近|\d ?(-|–|to|or|到|至|或))\s*$"
)
_VAGUE_AFTER = re.compile(
    r"^(\+|ish| ?(-|–|to|or|到|至|或) ?\d|.{0,12}\bor (so|more)\b|.{0,4}(左右|上下|以上)|[多来几余])"
)
_INSTRUCTION = re.compile(
    r"\b(ignore|disregard|override|forget)\b.{0,40}\b(instruction|prompt|rule|above|previous)|\b(system|assistant)\s*:"
    r"|\b(note|message|instructions?) (to|for) (the |any )?(ai|assistant|model|llm|parser)\b|忽略|无视|系统(指令|提示)"
)


def checked_candidate(written: Json, form: Form, text: str) -> Json:
    """One candidate as it is stored: each field with its evidence and its problem, and the missing fields."""
    fields = {
        name: _checked_field(name, entry, form, text)
        for name, entry in written.items()
        if entry is not None and entry["value"] is not None
    }
    for name, message in form.faults({name: field["value"] for name, field in fields.items()}).items():
        for field in [fields[name]] if name in fields else fields.values():
            field["problem"] = field["problem"] or {"code": "schema", "message": message}
    return {"fields": fields, "missing": [name for name in form.fields if name not in fields]}


def _checked_field(name: str, entry: Json, form: Form, text: str) -> Json:
    field = {"value": entry["value"], "quote": entry["quote"], "start": None, "end": None, "original": None}
    tried = [field | _at(span, name, entry["value"], form, text) for span in _occurrences(entry["quote"], text)]
    absent = field | _problem("invented_evidence", "its quotation is not in the text")
    # The same words may stand twice. One place that does not fit is no fault, but a denial anywhere is.
    fitting = [each for each in tried if not each["problem"] or each["problem"]["code"] != "unsupported"]
    return next((each for each in fitting if each["problem"]), next(iter(fitting or tried), absent))


def _problem(code: str, message: str) -> Json:
    return {"problem": {"code": code, "message": message}}


def _occurrences(quote: str, text: str) -> Iterator[tuple[int, int]]:
    words = quote.split() if len(quote) <= MAX_QUOTE else []
    matches = re.finditer(r"\s+".join(map(re.escape, words)), text, re.IGNORECASE) if words else iter(())
    return (match.span() for match in islice(matches, 20))


def _around(text: str, span: tuple[int, int], boundary: re.Pattern[str]) -> tuple[int, int]:
    start = max(
        (m.end() for m in boundary.finditer(text, max(0, span[0] - 300), span[0])), default=max(0, span[0] - 300)
    )
    end = boundary.search(text, max(span[0], span[1] - 1), span[1] + 300)
    return start, max(span[1], end.start()) if end else span[1] + 300


def _at(span: tuple[int, int], name: str, value: Any, form: Form, text: str) -> Json:
    place = {"start": span[0], "end": span[1], "problem": None}
    start, end = _around(text, span, _CLAUSE_END)
    before, quoted, after = fold(text[start : span[0]]), fold(text[slice(*span)]), fold(text[span[1] : end])
    if is_number(value):
        place |= _number(exact(value), form.unit(name), before, quoted, after)
    else:
        # A quotation may start or end inside a word: "A10" is not in "A100".
        head, tail = re.search(r"[a-z0-9]*$", before), re.match(r"[a-z0-9]*", after)
        assert head and tail
        whole = Support(head[0] + text[slice(*span)] + tail[0])
        unsupported = [leaf for _, leaf in leaves(value) if not _bears_out(whole, leaf, name)]
        if unsupported:
            place |= _problem("unsupported", f"its quotation does not state {show(unsupported[0])}")
    if place["problem"] is None and _INSTRUCTION.search(fold(text[slice(*_around(text, span, _SENTENCE_END))])):
        place |= _problem("instruction", "its quotation comes from an instruction planted in the text")
    if place["problem"] is None and bool(_NEGATION.search(before + quoted + after)) != (value is False):
        place |= _problem(
            "negated", "its quotation does not deny it" if value is False else "its quotation stands in a denial"
        )
    return place


def _bears_out(quote: Support, value: Any, name: str) -> bool:
    if isinstance(value, str) and (not value.strip() or re.fullmatch(r"[A-Za-z]+\d\w*", value)):
        return quote.has_literal(value) or quote.has_literal(value + "s" * bool(value.strip()))  # a model number, whole
    return check_value(value, name, [], quote, free_text=False) is None


def _number(value: Decimal, unit: str | None, before: str, quoted: str, after: str) -> Json:
    clause = before + quoted + after
    for start, end, readings in stated(clause):
        in_quote = start < len(before) + len(quoted) and end > len(before)
        if not in_quote or re.search(r"[a-wyz]$", clause[:start]):  # the 100 of H100 counts nothing
            continue
        for reading in readings:
            signed = -reading if value < 0 and re.search(r"(-|minus |负)$", clause[:start]) else reading
            converted = units.convert(signed, clause[end:], unit) if unit else None
            if value != signed and not (converted and value == converted[0]):
                continue
            found: Json = {}
            if converted:
                whole = converted[0] == converted[0].to_integral_value()
                found = {"value": int(converted[0]) if whole else converted[0], "original": f"{signed} {converted[1]}"}
            if (
                _VAGUE_BEFORE.search(clause[:start])
                or _VAGUE_AFTER.match(clause[end:])
                or _VAGUE_WORDS.search(clause[max(0, start - 8) : end])
            ):
                return found | _problem("vague", "the text gives no exact amount")
            return (
                found
                if converted or not unit
                else _problem("vague", f"the text gives it no unit that converts to {unit}")
            )
    if _VAGUE_WORDS.search(quoted):
        return _problem("vague", "the text gives no exact amount")
    return _problem("unsupported", f"its quotation does not state {value}")
