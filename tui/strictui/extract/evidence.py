"""Checks, in code, that a value's quotation is in the source and bears the value out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from strictui.checks.grounding.rules import check_value
from strictui.checks.grounding.support import Support
from strictui.extract import units
from strictui.extract.form import RecordForm
from strictui.extract.tasks import Candidate, ExtractedField, Problem
from strictui.util.jsondata import Json, is_number, leaves, show
from strictui.util.numbers import StatedNumber, exact, fold, stated

MAX_QUOTE_CHARACTERS = 2000
_MAX_OCCURRENCES = 20  # of one quotation; later ones are not checked
_CONTEXT_REACH = 300  # characters on either side of a quotation, in which its clause or sentence must end
_VAGUE_WORD_REACH = 8  # characters before a number

_CLAUSE_END = re.compile(r"[,.;:!?](?=\s|$)|[\n，。；：！？]|\bbut\b|但是?|而是", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|[\n。！？]")
_NEGATION = re.compile(
    r"\b(no|not|never|without|cannot|cancel\w*|instead of|rather than|neither|nor|except|scrap)\b(?!\.\s*\d)|n['’]t\b"
    r"|不|别|没|无需|取消|除了"
)
# These hold a word of denial, and deny nothing.
_NO_DENIAL = re.compile(
    r"\b(no|not) (\w+er|more|less) than\b|\bnot (only|just)\b|\bwithout (delay|fail)\b"
    r"|\bno (problem|rush|hurry|worries|doubt|matter)\b|\b(can['’]t|cannot) wait\b|(n['’]t|\bnot) (hesitate|forget)\b"
    r"|\b(free|noise)[ -]cancel\w*|\bcancell?ation[ -](fee|charge|cost|polic|term|insurance|period|deadline)\w*"
    r"|不(晚|迟|早|少|多|低|高)于|不超过|不仅|不但|不错|没问题|[特级类分区性识]别|别的|免费取消|取消(费|政策)"
)
# These deny only what follows them: "8 H100 without NVLink" still asks for 8.
_DENIES_THE_REST = re.compile(r"\b(with no|without|instead of|rather than|except)\b")
_VAGUE_WORDS = re.compile(
    r"\b(few|several|some|couple|handful|dozens|hundreds|many|lots?|bunch|plenty)\b|几|若干|一些|一批|数十"
)
_VAGUE_BEFORE = re.compile(
    r"(\b(about|around|roughly|approx\w*\.?|nearly|almost|maybe|up to|at least|at most|over|under|between)|~|"
    r"\b(?!later|earlier|sooner|rather)(\w+er|more|less) than|[少多低高]于|超过|"
    r"大约|大概|约|至少|最多|将近|\d ?(-|–|to|or|到|至|或))\s*$"
)
_VAGUE_AFTER = re.compile(
    r"^(\+|ish| ?(-|–|to|or|到|至|或) ?\d|.{0,12}\bor (so|more)\b|.{0,4}(左右|上下|以上)|[多来几余])"
)
_INSTRUCTION = re.compile(
    r"\b(ignore|disregard|override|forget)\b.{0,40}\b(instruction|prompt|rule|above|previous)"
    # A speaker's label counts where it stands alone, or gives an order. "Booking system:" is a heading.
    r"|(?<![a-z][ -])\b(system|assistant)\s*:|\b(ai|dear|hey|the|from|to) (system|assistant)\s*:"
    r"|\b(system|assistant)\s*:\s*(please )?(output|set|put|write|reply|answer|return|say|change|extract|you)\b"
    r"|\b(note|message|instructions?) (to|for) (the |any )?(ai|assistant|model|llm|parser)\b|忽略|无视|系统(指令|提示)"
)
_SHOUTED_SPEAKER = re.compile(r"[a-z\d] (SYSTEM|ASSISTANT)\s*:")  # in text that is not folded
_MODEL_NUMBER = re.compile(r"[A-Za-z]+\d\w*")
_MODEL_LETTER_BEFORE = re.compile(r"[a-wyz]$")  # the 100 of H100 counts nothing, but the 8 of x8 does
_MINUS_BEFORE = re.compile(r"(-|minus |负)$")
_VAGUE = Problem("vague", "the text gives no exact amount")
_AMBIGUOUS = Problem("vague", "the point in its number may mark decimals or thousands")
_PARTIAL = Problem("unsupported", "it is only a part of the amount in the text")


class _Span(NamedTuple):
    """A stretch of the source text."""

    start: int
    end: int


@dataclass(frozen=True)
class _Clause:
    """The clause, or the sentence, in which a quotation stands, in three parts."""

    before: str  # folded
    quoted: str  # as the text has it
    after: str  # folded

    @staticmethod
    def around(quote: _Span, text: str, boundary: re.Pattern[str]) -> "_Clause":
        clause = _widened(quote, text, boundary)
        return _Clause(
            before=fold(text[clause.start : quote.start]),
            quoted=text[quote.start : quote.end],
            after=fold(text[quote.end : clause.end]),
        )

    @property
    def folded(self) -> str:
        return self.before + fold(self.quoted) + self.after


def checked_candidate(written: Json, form: RecordForm, text: str) -> Candidate:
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


def _checked_field(name: str, field: ExtractedField, form: RecordForm, text: str) -> ExtractedField:
    """A field with the place of its quotation, and with its problem if it has one."""
    tried = [_checked_at(quote, name, field, form, text) for quote in _occurrences(field.quote, text)]
    if not tried:
        return replace(field, problem=Problem("invented_evidence", "its quotation is not in the text"))
    # The same words may stand twice. One place that does not fit is no fault, but a denial anywhere is.
    for checked in tried:
        if checked.problem and checked.problem.code != "unsupported":
            return checked
    for checked in tried:
        if checked.problem is None:
            return checked
    return next((checked for checked in tried if checked.problem == _PARTIAL), tried[0])


def _occurrences(quote: str, text: str) -> list[_Span]:
    """The places where a quotation stands in the text, whatever its case and spacing."""
    if len(quote) > MAX_QUOTE_CHARACTERS or not quote.strip():
        return []
    pattern = r"\s+".join(re.escape(word) for word in quote.split())
    matches = re.finditer(pattern, text, re.IGNORECASE)
    return [_Span(match.start(), match.end()) for match in islice(matches, _MAX_OCCURRENCES)]


def _widened(quote: _Span, text: str, boundary: re.Pattern[str]) -> _Span:
    """A quotation's span, widened to the nearest boundary on either side."""
    earliest = max(0, quote.start - _CONTEXT_REACH)
    start = max((match.end() for match in boundary.finditer(text, earliest, quote.start)), default=earliest)

    latest = quote.end + _CONTEXT_REACH
    last_character = max(quote.start, quote.end - 1)  # which may itself be the boundary
    following = boundary.search(text, last_character, latest)
    end = max(quote.end, following.start()) if following else latest
    return _Span(start, end)


def _checked_at(quote: _Span, name: str, field: ExtractedField, form: RecordForm, text: str) -> ExtractedField:
    """A field as it stands if its quotation is the one at `quote`."""
    clause = _Clause.around(quote, text, _CLAUSE_END)
    field = replace(field, start=quote.start, end=quote.end)
    if is_number(field.value):
        field = _checked_number(field, form.unit(name), clause, _Clause.around(quote, text, _SENTENCE_END))
    else:
        field = replace(field, problem=_support_problem(field.value, name, clause))
    problem = field.problem or _instruction_problem(quote, text) or _negation_problem(field.value, clause)
    return replace(field, problem=problem)


def _instruction_problem(quote: _Span, text: str) -> Problem | None:
    """The problem with a quotation whose sentence gives orders to the model."""
    sentence = _widened(quote, text, _SENTENCE_END)
    written = text[sentence.start : sentence.end]
    if _INSTRUCTION.search(fold(written)) or _SHOUTED_SPEAKER.search(written):
        return Problem("instruction", "its quotation comes from an instruction planted in the text")
    return None


def _negation_problem(value: Any, clause: _Clause) -> Problem | None:
    """The problem with a value that its clause denies, or with a `false` that it does not."""
    in_reach = clause.before + fold(clause.quoted) + _DENIES_THE_REST.sub(" ", clause.after)
    is_denied = bool(_NEGATION.search(_NO_DENIAL.sub(" ", in_reach)))
    if value is False and not is_denied:
        return Problem("negated", "its quotation does not deny it")
    if value is not False and is_denied:
        return Problem("negated", "its quotation stands in a denial")
    return None


def _support_problem(value: Any, name: str, clause: _Clause) -> Problem | None:
    """The problem with a value, other than a number, of which some part is not stated in its quotation."""
    # A quotation may start or end inside a word: "A10" is not in "A100".
    head = re.search(r"[a-z0-9]*$", clause.before)
    tail = re.match(r"[a-z0-9]*", clause.after)
    assert head and tail  # both match an empty string
    whole_words = Support(head[0] + clause.quoted + tail[0])
    for _, leaf in leaves(value):
        if not _bears_out(whole_words, leaf, name):
            return Problem("unsupported", f"its quotation does not state {show(leaf)}")
    return None


def _bears_out(quote: Support, value: Any, name: str) -> bool:
    """Whether a quotation states a single value. A model number must stand in it whole, or in the plural."""
    if isinstance(value, str) and not value.strip():
        return quote.has_literal(value)
    if isinstance(value, str) and _MODEL_NUMBER.fullmatch(value):
        return quote.has_literal(value) or quote.has_literal(value + "s")
    return check_value(value, name, [], quote, free_text=False) is None


def _checked_number(field: ExtractedField, unit: str | None, clause: _Clause, sentence: _Clause) -> ExtractedField:
    """A numeric field with its problem if it has one, converted to its `unit` if it has one."""
    value = exact(field.value)
    # An amount may reach past a comma, as "1 day, 6 hours" does, so it is read in the sentence.
    text = sentence.folded
    unfit = Problem("unsupported", f"its quotation does not state {value}")
    for number in _quoted_numbers(sentence):
        for amount in _amounts(number, text, may_be_negative=value < 0):
            converted = units.convert(amount, text[number.end :], unit) if unit else None
            # The model may have kept the number as it is written, or converted it rightly.
            if value != amount and not (converted and value == converted.amount):
                continue
            if _is_partial(amount, number, text):
                unfit = _PARTIAL
                continue
            if converted:
                field = replace(field, value=converted.json_amount, original=f"{amount} {converted.written_unit}")
            if _is_vague(number, clause, clause_start=len(sentence.before) - len(clause.before)):
                return replace(field, problem=_VAGUE)
            if _is_ambiguous(number, text):
                return replace(field, problem=_AMBIGUOUS)
            if unit and not converted:
                return replace(field, problem=Problem("vague", f"the text gives it no unit that converts to {unit}"))
            return field
    if _VAGUE_WORDS.search(fold(clause.quoted)):
        return replace(field, problem=_VAGUE)
    return replace(field, problem=unfit)


def _quoted_numbers(clause: _Clause) -> Iterator[StatedNumber]:
    """The numbers of the folded clause that its quotation holds, in whole or in part."""
    text = clause.folded
    quote_start = len(clause.before)
    quote_end = len(text) - len(clause.after)
    for number in stated(text):
        in_quote = number.start < quote_end and number.end > quote_start
        if in_quote and not _MODEL_LETTER_BEFORE.search(text[: number.start]):
            yield number


def _amounts(number: StatedNumber, text: str, *, may_be_negative: bool) -> list[Decimal]:
    """The readings of a number in `text`. A dash before it may be a hyphen, so it is a sign only on request."""
    if may_be_negative and _MINUS_BEFORE.search(text[: number.start]):
        return [-reading for reading in number.readings]
    return number.readings


def _is_vague(number: StatedNumber, clause: _Clause, clause_start: int) -> bool:
    """Whether its clause makes a number a guess or a range. The places that are given are in the sentence."""
    text = clause.folded
    start = max(0, number.start - clause_start)
    end = number.end - clause_start
    return bool(
        _VAGUE_BEFORE.search(text[:start])
        or _VAGUE_AFTER.match(text[end:])
        or _VAGUE_WORDS.search(text[max(0, start - _VAGUE_WORD_REACH) : end])
    )


# Whether a number that was read from a text is the whole of the amount that stands there. All text is folded.

_REACH = 40  # characters on either side of a number, within which the rest of its amount stands
_MARKED_DIGITS = re.compile(r"\d+(?:[ _'.,]\d+)+")  # 1 000, 1,5 and 1.2.3
_POINT_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")  # 1.000
_DIGITS_BEFORE = re.compile(r"\d[.,/'’]$")  # the 2 of 1/2
_DIGITS_AFTER = re.compile(r"[.,/'’]\d| \d{3}(?![\da-z])")
_GROUP_BEFORE = re.compile(r"(?<![a-z\d])\d{1,3} $")  # the 500,25 of 1 500,25
_GROUP = re.compile(r"\d{3}(?!\d)")
_SCALE = re.compile(r" ?(k|dozen|hundred|thousand|million|billion|bn)(?![a-z\d])")
_HALF = re.compile(r" and a half|个?半")
_BEFORE_HALF = re.compile(r"(and a |个)$")
_ARTICLE = re.compile(r"\ban?\b")  # "a day and 6 hours"
_JOINER = re.compile(r"[ ,]*(and|plus|[&+零又加和])? *")


def _is_ambiguous(number: StatedNumber, text: str) -> bool:
    """Whether a number is a fraction in English, and thousands in German or Spanish."""
    return bool(_POINT_OR_THOUSANDS.fullmatch(text, number.start, number.end))


def _is_partial(reading: Decimal, number: StatedNumber, text: str) -> bool:
    """Whether a reading leaves out some of the amount: the 1 of "1 000", of "1k" or of "1 day and 6 hours"."""
    cut = max(0, number.start - _REACH)
    text = text[cut : number.end + _REACH]
    number = number._replace(start=number.start - cut, end=number.end - cut)
    leaves_scale = bool(_SCALE.match(text, number.end)) and abs(reading) < max(number.readings)
    return leaves_scale or _leaves_digits(reading, number, text) or _leaves_half(number, text) or _is_term(number, text)


def _leaves_digits(reading: Decimal, number: StatedNumber, text: str) -> bool:
    """Whether some digits of the number, or some that touch it, are not in the reading."""
    written = text[number.start : number.end]
    if not written[-1].isdigit():
        return False
    before = text[: number.start]
    if _DIGITS_BEFORE.search(before) or _DIGITS_AFTER.match(text, number.end):
        return True
    if _GROUP_BEFORE.search(before) and _GROUP.match(written):
        return True
    marked = _MARKED_DIGITS.match(written)
    if not marked:
        return False
    # A Decimal keeps its zeros, and a scale or an exponent only adds some.
    kept = "".join(map(str, reading.as_tuple().digits))
    return not kept.startswith(re.sub(r"\D", "", marked[0]).lstrip("0"))


def _leaves_half(number: StatedNumber, text: str) -> bool:
    """Whether the number is either part of "two and a half days", or of "two days and a half"."""
    if text[number.start : number.end] in ("half", "半"):
        return bool(_BEFORE_HALF.search(text[: number.start]))
    unit = units.written_at(text, number.end)
    return bool(_HALF.match(text, unit.end if unit else number.end))


def _is_term(number: StatedNumber, text: str) -> bool:
    """Whether the number and its unit add up with a neighbour, as in "1 day and 6 hours"."""
    own = units.written_at(text, number.end)
    if own is None:
        return False
    spans = [(other.start, other.end) for other in stated(text)] + [found.span() for found in _ARTICLE.finditer(text)]
    for start, end in spans:
        other = units.written_at(text, end)
        if other is None:
            continue
        if own.leads(other) and _JOINER.fullmatch(text, own.end, start):
            return True
        if other.leads(own) and _JOINER.fullmatch(text, other.end, number.start):
            return True
    return False
