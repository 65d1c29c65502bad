"""Whether a number that was read from a text is the whole of the amount that stands there. All text is folded."""

import re
from decimal import Decimal

from strictui.extract import units
from strictui.util.numbers import StatedNumber, stated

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


def is_ambiguous(number: StatedNumber, text: str) -> bool:
    """Whether a number is a fraction in English, and thousands in German or Spanish."""
    return bool(_POINT_OR_THOUSANDS.fullmatch(text, number.start, number.end))


def is_partial(reading: Decimal, number: StatedNumber, text: str) -> bool:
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
