"""Units are converted by code, never by the model."""

import re
from dataclasses import dataclass
from decimal import Decimal

from strictui.checks.grounding.numbers import EXACT

# In each dimension: a unit's name, its size, and its spellings. A month has no fixed size, so it is not here.
_DIMENSIONS = (
    (
        ("seconds", "1", "s|secs?|seconds?|秒"),
        ("minutes", "60", "mins?|minutes?|分钟"),
        ("hours", "3600", "h|hrs?|hours?|个?小时"),
        ("days", "86400", "d|days?|天"),
        ("weeks", "604800", "wks?|weeks?|周|个?星期"),
    ),
    (
        ("MB", "1", "mb|megabytes?"),
        ("GB", "1000", "gb?|gigs?|gigabytes?"),
        ("TB", "1000000", "tb?|terabytes?"),
        ("MiB", "1.048576", "mib"),
        ("GiB", "1073.741824", "gib"),
        ("TiB", "1099511.627776", "tib"),
    ),
    (
        ("g", "1", "g|grams?|克"),
        ("kg", "1000", "kgs?|kilos?|kilograms?|公斤|千克"),
        ("t", "1000000", "t|tonnes?|吨"),
        ("lb", "453.59237", "lbs?|pounds?"),
        ("jin", "500", "斤"),
    ),
    (
        ("mm", "1", "mm|millimet(?:er|re)s?|毫米"),
        ("cm", "10", "cm|centimet(?:er|re)s?|厘米"),
        ("m", "1000", "m|met(?:er|re)s?|米"),
        ("km", "1000000", "km|kilomet(?:er|re)s?|公里|千米"),
    ),
)
NAMES = [name for dimension in _DIMENSIONS for name, _, _ in dimension]


@dataclass(frozen=True)
class Converted:
    """An amount in the unit that was wanted, and the unit that the text wrote it in."""

    amount: Decimal
    written_unit: str

    @property
    def json_amount(self) -> int | Decimal:
        return int(self.amount) if self.amount == self.amount.to_integral_value() else self.amount


def convert(number: Decimal, following: str, unit: str) -> Converted | None:
    """`number` in `unit`. Its own unit opens the folded text `following`; None if no unit does."""
    dimension = next(each for each in _DIMENSIONS if any(name == unit for name, _, _ in each))
    wanted = next(Decimal(size) for name, size, _ in dimension if name == unit)
    for _, size, spellings in dimension:
        if written := re.match(rf"[ -]?({spellings})(?![a-z])", following):
            return Converted(EXACT.multiply(number, Decimal(size)) / wanted, written[1])
    return None
