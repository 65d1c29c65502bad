"""The dates and times that a text can be read to state, in English and Chinese."""

import datetime
import re
from collections.abc import Iterator
from typing import NamedTuple

from strictui.util.numbers import HAN_NUMBER, han_number, stated


class Date(NamedTuple):
    """A date as a text gives it, which may be without the year or the day."""

    year: int | None
    month: int
    day: int | None


class Time(NamedTuple):
    """A time of day on the 24-hour clock."""

    hour: int
    minute: int


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (  # "march", "mar", "mar."
    r"\b(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    r"sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_MONTH_OF_MAY = re.compile(  # "may" is also a verb
    r"\bMay\b(?! (?:I|we|you|he|she|it|they|the|this|my|our)\b)"
    r"|(?i:\b(?:in|of|for|from|to|by|since|until|next|last|\d+(?:st|nd|rd|th)?)[ -]may\b|\bmay,? (?:the )?\d)"
)
_ORDINAL_ENDING = r"(?:st|nd|rd|th)?"
_DAY = rf"(?<!\d)(?P<day>\d{{1,2}}){_ORDINAL_ENDING}(?![\d:])"  # "5" or "5th", but not the 5 of "5:30"
_OTHER_DAY = rf"\d\d?{_ORDINAL_ENDING}"  # the end of a range that another spelling reads
_YEAR = r"(?:(?:,| of| in)? ?(?P<year>\d{4})(?!\d))?"  # ", 2027", " of 2027", or nothing
_UNTIL = r" ?(?:-|–|to|and|until|through) ?(?:the )?"  # what joins the two days of a range
_DATE_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        r"(?<!\d)(?P<year>\d{4})[-/.](?P<month>\d{1,2})(?:[-/.](?P<day>\d{1,2}))?(?!\d)",  # 2027-03-25, 2027/03
        r"(?<![\d/.-])(?P<month>\d{1,2})[-/.](?P<day>\d{1,2})[-/.](?P<year>\d{4}|\d\d)(?!\d)",  # 03/25/2027
        r"(?<![\d/.-])(?P<day>\d{1,2})[-/.](?P<month>\d{1,2})[-/.](?P<year>\d{4}|\d\d)(?!\d)",  # 25.03.27
        r"(?<![\d/])(?P<month>\d{1,2})/(?P<day>\d{1,2})(?![\d/])",  # 3/25
        r"(?<![\d/])(?P<day>\d{1,2})/(?P<month>\d{1,2})(?![\d/])",  # 25/3
        rf"{_MONTH} ?(?:the )?{_DAY}{_YEAR}",  # march 25th, 2027
        rf"{_MONTH} ?{_OTHER_DAY}{_UNTIL}{_DAY}{_YEAR}",  # the last day of "march 20 to 25"
        rf"{_DAY}(?:{_UNTIL}{_OTHER_DAY})?[ -]?(?:of )?{_MONTH}-?{_YEAR}",  # 25 march; the first day of "20-25 march"
        rf"{_UNTIL}{_DAY} (?:of )?{_MONTH}{_YEAR}",  # the last day of "20-25 march"
        rf"{_MONTH},? (?:of )?(?P<year>\d{{4}})",  # march 2027
        r"(?:(?P<year>\d{4}) ?年 ?)?(?P<month>\d{1,2}) ?月 ?(?P<day>\d{1,2})?",  # 2027年3月25日, 3月
    )
]
_TIME = re.compile(
    r"(?P<han_pm>下午|晚上|傍晚|今晚)?"  # afternoon or evening
    r"(?<![\d:])(?P<hour>\d{1,2})"
    r"(?:(?:[:.](?P<minute_12h>\d\d))?(?::\d\d)? ?(?P<meridiem>[ap])\.?m\b"  # 3pm, 3.30 p.m., 3:30:15 pm
    r"|:(?P<minute_24h>\d\d)"  # 15:30
    r"| o'clock"
    r"| ?[点时](?P<han_minute>半|\d{1,2})?"  # 3点, 3点半, 3点15
    r"|(?<=at \d)\b|(?<=at \d\d)\b)"  # at 3, at 11
)
_NOON = re.compile(r"\b(noon|midday)\b|中午")  # midnight needs no pattern, since 00:00 needs no support
_HAN_DATE_PART = re.compile(rf"{HAN_NUMBER}(?=[年月日号点时分])")  # the 三 of 三月

# Relative dates that can be worked out when the text also says what day it is.
_DAYS_FROM_TODAY = {
    "day after tomorrow": 2,
    "tomorrow": 1,
    "yesterday": -1,
    "后天": 2,
    "明天": 1,
    "昨天": -1,
    "前天": -2,
}
_RELATIVE_DATE = re.compile(
    r"\b(today|tonight|tomorrow|yesterday|now|ago|weekend"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(next|last|this|past|coming|in) (\w+ )?(day|week|month|year|quarter)s?)\b"  # next week, in 3 days
    r"|[今明昨后前][天日年晚]"  # 今天 (today), 明年 (next year)
    r"|[下上本这]个?(周|星期|月)"  # 下周 (next week), 上个月 (last month)
)


def dates_in(text: str) -> set[Date]:
    """Every date that a folded text can be read to state. Both readings of 03/04/2027 are given."""
    written = set(_written_dates(_with_digits(text)))
    # Any of the written dates may be today's.
    offsets = [days for word, days in _DAYS_FROM_TODAY.items() if word in text]
    shifted = [_shifted(date, days) for date in written for days in offsets]
    return written | {date for date in shifted if date is not None}


def _written_dates(text: str) -> Iterator[Date]:
    for spelling in _DATE_SPELLINGS:
        for match in spelling.finditer(text):
            date = _date_of(match)
            if 1 <= date.month <= 12 and (date.day is None or 1 <= date.day <= 31):
                yield date


def _date_of(match: re.Match[str]) -> Date:
    """The date in a match of one of `_DATE_SPELLINGS`. Its month and day may be out of range."""
    parts = match.groupdict()
    year = int(parts["year"]) if parts.get("year") else None
    if year is not None and year < 100:
        year += 2000
    month = int(parts["month"]) if parts["month"].isdecimal() else _month_number(parts["month"])
    day = int(parts["day"]) if parts.get("day") else None
    return Date(year, month, day)


def _shifted(date: Date, days: int) -> Date | None:
    """The date that is `days` later, or None if either is not a whole date of the calendar."""
    if date.year is None or date.day is None:
        return None
    try:
        later = datetime.date(date.year, date.month, date.day) + datetime.timedelta(days)
    except (ValueError, OverflowError):
        return None
    return Date(later.year, later.month, later.day)


def has_relative_date(text: str) -> bool:
    """Whether a folded text counts from the present, as "tomorrow" and "next week" do."""
    return bool(_RELATIVE_DATE.search(text))


def months_in(text: str, original: str) -> set[int]:
    """The numbers of the months that a folded text names in English. `original` is the text with its capitals."""
    names = set(re.findall(_MONTH, text))
    if "may" in names and not _MONTH_OF_MAY.search(original):
        names.remove("may")
    return set(map(_month_number, names))


def _month_number(name: str) -> int:
    return _MONTHS.index(name[:3]) + 1


def times_in(text: str) -> set[Time]:
    """Every time that a folded text can be read to state. An hour with no a.m. or p.m. is given both ways."""
    found: set[Time] = set()
    if _NOON.search(text):
        found.add(Time(12, 0))
    for match in _TIME.finditer(_with_digits(text)):
        hour = int(match["hour"])
        minute = _minute_of(match)
        if match["meridiem"] or match["han_pm"]:
            found.add(Time(hour_of_day(hour, pm=match["meridiem"] != "a"), minute))
        else:
            found.add(Time(hour, minute))
            if hour < 12:
                found.add(Time(hour + 12, minute))
    return found


def _minute_of(match: re.Match[str]) -> int:
    if match["han_minute"] == "半":
        return 30
    return int(match["minute_12h"] or match["minute_24h"] or match["han_minute"] or 0)


def hour_of_day(hour: int, *, pm: bool) -> int:
    """An hour of the 12-hour clock, on the 24-hour clock."""
    return hour % 12 + (12 if pm else 0)


def _with_digits(text: str) -> str:
    """A folded text with its number words as digits, so that one set of spellings serves."""
    text = _HAN_DATE_PART.sub(lambda match: str(han_number(match[0])), text)
    pieces = []
    position = 0
    for number in stated(text):
        first = text[number.start]
        in_english_words = first.isascii() and first.isalpha()
        if in_english_words and len(number.readings) == 1:
            pieces += [text[position : number.start], str(number.readings[0])]
            position = number.end
    return "".join(pieces) + text[position:]
