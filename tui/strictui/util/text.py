"""Text from users, models, servers and logs, made safe and short enough to show."""

import datetime
import re

# Control characters, line separators, halves of surrogate pairs, and the overrides that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_READ_AHEAD = 20  # `one_line` reads only this many times its limit, so that a huge text costs no more


def printable(text: str) -> str:
    """`text` with everything that a terminal would obey written as an escape."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def shorten(text: str, limit: int = 60) -> str:
    """`text` cut to at most `limit` characters, ending in an ellipsis if it was cut."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int = 200) -> str:
    """`text` shortened, with each run of white space as one space."""
    words = text[: limit * _READ_AHEAD].split()
    return shorten(" ".join(words), limit)


def count(number: int, noun: str) -> str:
    """A number with its noun, such as "1 tool" or "1,200 tools"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def and_joined(names: list[str]) -> str:
    """Such as "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def duration(milliseconds: float | None) -> str:
    """A length of time with its unit, and with fewer decimals the longer it is."""
    if milliseconds is None:
        return "n/a"
    if milliseconds >= 100_000:
        return f"{milliseconds / 1000:.0f} s"
    if milliseconds >= 1000:
        return f"{milliseconds / 1000:.1f} s"
    if milliseconds >= 10:
        return f"{milliseconds:.0f} ms"
    if milliseconds >= 1:
        return f"{milliseconds:.1f} ms"
    return f"{milliseconds:.2f} ms"


def rough_time(seconds: float) -> str:
    """A time that is only an estimate, such as "35 s" or "3 min"."""
    if seconds > 90:
        return f"{seconds / 60:,.0f} min"
    return f"{max(1, round(seconds / 5)) * 5} s"


def percent(share: float | None, digits: int = 0) -> str:
    """A share from 0 to 1 as a percentage, with `digits` decimals."""
    return "n/a" if share is None else f"{share:.{digits}%}"


def timestamp() -> str:
    """The present moment in UTC, as it is stored."""
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
