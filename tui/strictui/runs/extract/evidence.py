"""Checks, in code, that a value's quotation is in the source and bears the value out."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec.structs import replace

from strictui.checks.grounding.numbers import exact, fold, stated
from strictui.checks.grounding.rules import check_value
from strictui.checks.grounding.support import Support
from strictui.model.extraction import Candidate, ExtractedField, Problem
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
_VAGUE = Problem("vague", "the text gives no exact amount")
Span = tuple[int, int]


def checked_candidate(written: Json, form: Form, text: str) -> Candidate:
    """One record of the model's answer, with each field's evidence checked against the text."""
    fields = {}
    for name, entry in written.items():
        if entry is not None and entry["value"] is not None:
            fields[name] = _checked_field(name, ExtractedField(entry["value"], entry["quote"]), form, text)
    for faulty, message in form.faults({name: field.value for name, field in fields.items()}).items():
        # A fault of the whole record is shown on every field.
        blamed = [faulty] if faulty in fields else list(fields)
        for name in blamed:
            if fields[name].problem is None:
                fields[name] = replace(fields[name], problem=Problem("schema", message))
    return Candidate(fields, missing=[name for name in form.fields if name not in fields])


def _checked_field(name: str, field: ExtractedField, form: Form, text: str) -> ExtractedField:
    tried = [_checked_at(span, name, field, form, text) for span in _occurrences(field.quote, text)]
    if not tried:
        return replace(field, problem=Problem("invented_evidence", "its quotation is not in the text"))
    # The same words may stand twice. One place that does not fit is no fault, but a denial anywhere is.
    fitting = [each for each in tried if each.problem is None or each.problem.code != "unsupported"]
    doubted = [each for each in fitting if each.problem]
    return (doubted or fitting or tried)[0]


def _occurrences(quote: str, text: str) -> Iterator[Span]:
    words = quote.split() if len(quote) <= MAX_QUOTE else []
    matches = re.finditer(r"\s+".join(map(re.escape, words)), text, re.IGNORECASE) if words else iter(())
    return (match.span() for match in islice(matches, 20))


def _around(text: str, span: Span, boundary: re.Pattern[str]) -> Span:
    start = max(
        (m.end() for m in boundary.finditer(text, max(0, span[0] - 300), span[0])), default=max(0, span[0] - 300)
    )
    end = boundary.search(text, max(span[0], span[1] - 1), span[1] + 300)
    return start, max(span[1], end.start()) if end else span[1] + 300


def _checked_at(span: Span, name: str, field: ExtractedField, form: Form, text: str) -> ExtractedField:
    """A field as it stands if its quotation is the one at `span`."""
    quote_start, quote_end = span
    clause_start, clause_end = _around(text, span, _CLAUSE_END)
    before = fold(text[clause_start:quote_start])
    quoted = text[quote_start:quote_end]
    after = fold(text[quote_end:clause_end])
    field = replace(field, start=quote_start, end=quote_end)
    if is_number(field.value):
        field = _checked_number(field, form.unit(name), before, fold(quoted), after)
    else:
        field = replace(field, problem=_unsupported(field.value, name, before, quoted, after))
    if field.problem:
        return field
    sentence_start, sentence_end = _around(text, span, _SENTENCE_END)
    if _INSTRUCTION.search(fold(text[sentence_start:sentence_end])):
        return replace(
            field, problem=Problem("instruction", "its quotation comes from an instruction planted in the text")
        )
    is_denied = bool(_NEGATION.search(before + fold(quoted) + after))
    if field.value is False and not is_denied:
        return replace(field, problem=Problem("negated", "its quotation does not deny it"))
    if field.value is not False and is_denied:
        return replace(field, problem=Problem("negated", "its quotation stands in a denial"))
    return field


def _unsupported(value: Any, name: str, before: str, quoted: str, after: str) -> Problem | None:
    # A quotation may start or end inside a word: "A10" is not in "A100".
    head = re.search(r"[a-z0-9]*$", before)
    tail = re.match(r"[a-z0-9]*", after)
    assert head and tail
    whole_words = Support(head[0] + quoted + tail[0])
    for _, leaf in leaves(value):
        if not _bears_out(whole_words, leaf, name):
            return Problem("unsupported", f"its quotation does not state {show(leaf)}")
    return None


def _bears_out(quote: Support, value: Any, name: str) -> bool:
    if isinstance(value, str) and (not value.strip() or re.fullmatch(r"[A-Za-z]+\d\w*", value)):
        return quote.has_literal(value) or quote.has_literal(value + "s" * bool(value.strip()))  # a model number, whole
    return check_value(value, name, [], quote, free_text=False) is None


def _checked_number(field: ExtractedField, unit: str | None, before: str, quoted: str, after: str) -> ExtractedField:
    """A numeric field, converted to its `unit` if it has one. The three texts are the folded parts of its clause."""
    value = exact(field.value)
    clause = before + quoted + after
    for start, end, readings in stated(clause):
        in_quote = start < len(before) + len(quoted) and end > len(before)
        if not in_quote or re.search(r"[a-wyz]$", clause[:start]):  # the 100 of H100 counts nothing
            continue
        is_negative = value < 0 and re.search(r"(-|minus |负)$", clause[:start])
        for reading in readings:
            amount = -reading if is_negative else reading
            converted = units.convert(amount, clause[end:], unit) if unit else None
            if value != amount and not (converted and value == converted.amount):
                continue
            if converted:
                field = replace(field, value=converted.json_amount, original=f"{amount} {converted.written_unit}")
            if _is_vague(clause, start, end):
                return replace(field, problem=_VAGUE)
            if unit and not converted:
                return replace(field, problem=Problem("vague", f"the text gives it no unit that converts to {unit}"))
            return field
    if _VAGUE_WORDS.search(quoted):
        return replace(field, problem=_VAGUE)
    return replace(field, problem=Problem("unsupported", f"its quotation does not state {value}"))


def _is_vague(clause: str, start: int, end: int) -> bool:
    """Whether the words around a number make it a guess or a range."""
    return bool(
        _VAGUE_BEFORE.search(clause[:start])
        or _VAGUE_AFTER.match(clause[end:])
        or _VAGUE_WORDS.search(clause[max(0, start - 8) : end])
    )
