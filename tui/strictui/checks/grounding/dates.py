"""The dates and times that a text can be read to state, in English and Chinese."""

import datetime
import re
from contextlib import suppress

from strictui.checks.grounding.numbers import HAN_NUMBER, han_number, stated

Date = tuple[int | None, int, int | None]  # a text may leave out the year or the day
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"\b(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    r"sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?<!\d)(?P<day>\d{1,2})(?:st|nd|rd|th)?(?![\d:])"
_YEAR = r"(?:(?:,| of| in)? ?(?P<year>\d{4})(?!\d))?"
_UNTIL = r" ?(?:-|–|to|and|until|through) ?(?:the )?"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4})[-/.](?P<month>\d{1,2})(?:[-/.](?P<day>\d{1,2}))?(?!\d)",
        r"(?<![\d/.-])(?P<month>\d{1,2})[-/.](?P<day>\d{1,2})[-/.](?P<year>\d{4}|\d\d)(?!\d)",
        r"(?<![\d/.-])(?P<day>\d{1,2})[-/.](?P<month>\d{1,2})[-/.](?P<year>\d{4}|\d\d)(?!\d)",
        r"(?<![\d/])(?P<month>\d{1,2})/(?P<day>\d{1,2})(?![\d/])",
        r"(?<![\d/])(?P<day>\d{1,2})/(?P<month>\d{1,2})(?![\d/])",
        rf"{_MONTH} ?(?:the )?{_DAY}{_YEAR}",
        rf"{_MONTH} ?\d\d?(?:st|nd|rd|th)?{_UNTIL}{_DAY}{_YEAR}",
        rf"{_DAY}(?:{_UNTIL}\d\d?(?:st|nd|rd|th)?)?[ -]?(?:of )?{_MONTH}-?{_YEAR}",
        rf"{_UNTIL}{_DAY} (?:of )?{_MONTH}{_YEAR}",
        rf"{_MONTH},? (?:of )?(?P<year>\d{{4}})",
        r"(?:(?P<year>\d{4}) ?年 ?)?(?P<month>\d{1,2}) ?月 ?(?:(?P<day>\d{1,2}) ?[日号]?)?",
    )
]
_TIME = re.compile(
    r"(?P<period>下午|晚上|傍晚|今晚)?(?<![\d:])(?P<hour>\d{1,2})"
    r"(?:(?:[:.](?P<minute>\d\d))?(?::\d\d)? ?(?P<half>[ap])\.?m\b|:(?P<plain>\d\d)| o'clock|"
    r" ?[点时](?P<han>半|\d{1,2})?|(?<=at \d)\b|(?<=at \d\d)\b)"
)
_OFFSETS = {
    "day after tomorrow": 2,
    "tomorrow": 1,
    "yesterday": -1,
    "后天": 2,
    "明天": 1,
    "昨天": -1,
    "前天": -2,
}
RELATIVE = re.compile(
    r"\b(today|tonight|tomorrow|yesterday|now|ago|weekend|(mon|tues|wednes|thurs|fri|satur|sun)day|"
    r"(next|last|this|past|coming|in) (\w+ )?(day|week|month|year|quarter)s?)\b|"
    r"[今明昨后前][天日年晚]|[下上本这]个?(周|星期|月)"
)


def _with_digits(text: str) -> str:
    """Folded text with its number words as digits, so that one set of spellings serves."""
    text = re.sub(HAN_NUMBER + "(?=[年月日号点时分])", lambda match: str(han_number(match[0])), text)
    pieces, position = [], 0
    for start, end, readings in stated(text):
        if text[start].isalpha() and text[start].isascii() and len(readings) == 1:
            pieces += [text[position:start], str(readings[0])]
            position = end
    return "".join(pieces) + text[position:]


def dates_in(text: str) -> set[Date]:
    """Both readings of 03/04/2027 are given."""
    found: set[Date] = set()
    digits = _with_digits(text)
    for match in (match for spelling in _SPELLINGS for match in spelling.finditer(digits)):
        parts = match.groupdict()
        month = int(parts["month"]) if parts["month"].isdecimal() else _MONTHS.index(parts["month"][:3]) + 1
        year, day = (int(parts[name]) if parts.get(name) else None for name in ("year", "day"))
        if 1 <= month <= 12 and (day is None or 1 <= day <= 31):
            found.add((2000 + year if year is not None and year < 100 else year, month, day))
    offsets = [days for word, days in _OFFSETS.items() if word in text]
    for year, month, day in list(found) if offsets else ():
        for days in offsets:
            with suppress(ValueError, OverflowError):
                moved = datetime.date(year or 0, month, day or 0) + datetime.timedelta(days)
                found.add((moved.year, moved.month, moved.day))
    return found


def times_in(text: str) -> set[tuple[int, int]]:
    """An hour with no a.m. or p.m. is given both ways."""
    found = {(12, 0)} if re.search(r"\b(noon|midday)\b|中午", text) else set()
    found |= {(0, 0)} if re.search(r"\bmidnight\b|午夜", text) else set()
    for match in _TIME.finditer(_with_digits(text)):
        hour = int(match["hour"])
        minute = 30 if match["han"] == "半" else int(match["minute"] or match["plain"] or match["han"] or 0)
        if match["half"] or match["period"]:
            found.add((hour % 12 + (0 if match["half"] == "a" else 12), minute))
        else:
            found |= {(hour, minute), (hour + 12, minute)} if hour < 12 else {(hour, minute)}
    return found


def months_in(text: str) -> set[int]:
    return {_MONTHS.index(name[:3]) + 1 for name in re.findall(_MONTH, text)}
