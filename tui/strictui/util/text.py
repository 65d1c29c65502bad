"""Text from users, models, servers and logs, made safe and short enough to show."""

import datetime
import re
from collections.abc import Iterable

# Control characters, line separators, halves of surrogate pairs, and the overrides that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
HIDDEN = "<hidden>"


def printable(text: str) -> str:
    """`text` with everything that a terminal would obey written as an escape."""
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def shorten(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int = 200) -> str:
    return shorten(" ".join(text[: limit * 20].split()), limit)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def without_secrets(text: str, secrets: Iterable[str | None]) -> str:
    for secret in secrets:
        if secret:
            text = text.replace(secret, HIDDEN)
    return text


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "n/a"
    if milliseconds >= 1000:
        return f"{milliseconds / 1000:.{1 if milliseconds < 100_000 else 0}f} s"
    return f"{milliseconds:.{0 if milliseconds >= 10 else 1 if milliseconds >= 1 else 2}f} ms"


def percent(share: float | None, digits: int = 0) -> str:
    return "n/a" if share is None else f"{share:.{digits}%}"


def timestamp() -> str:
    """The present moment in UTC, as it is stored."""
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
