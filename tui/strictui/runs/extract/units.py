"""The units that a numeric field may have. They are converted by code, never by the model."""

import re
from dataclasses import dataclass
from decimal import Decimal

from strictui.checks.grounding.numbers import EXACT


@dataclass(frozen=True)
class _Unit:
    """A unit that a schema's `x-unit` can name, and that a text can be written in."""

    name: str
    size: Decimal  # in the first unit of its dimension
    spellings: str  # a regular expression, for folded text


# Units convert only within a dimension. A month has no fixed size, so it is not here.
_DIMENSIONS = (
    (
        _Unit("seconds", Decimal("1"), "s|secs?|seconds?|秒"),
        _Unit("minutes", Decimal("60"), "mins?|minutes?|分钟"),
        _Unit("hours", Decimal("3600"), "h|hrs?|hours?|个?小时"),
        _Unit("days", Decimal("86400"), "d|days?|天"),
        _Unit("weeks", Decimal("604800"), "wks?|weeks?|周|个?星期"),
    ),
    (
        _Unit("MB", Decimal("1"), "mb|megabytes?"),
        _Unit("GB", Decimal("1000"), "gb?|gigs?|gigabytes?"),
        _Unit("TB", Decimal("1000000"), "tb?|terabytes?"),
        _Unit("MiB", Decimal("1.048576"), "mib"),
        _Unit("GiB", Decimal("1073.741824"), "gib"),
        _Unit("TiB", Decimal("1099511.627776"), "tib"),
    ),
    (
        _Unit("g", Decimal("1"), "g|grams?|克"),
        _Unit("kg", Decimal("1000"), "kgs?|kilos?|kilograms?|公斤|千克"),
        _Unit("t", Decimal("1000000"), "t|tonnes?|吨"),
        _Unit("lb", Decimal("453.59237"), "lbs?|pounds?"),
        _Unit("jin", Decimal("500"), "斤"),
    ),
    (
        _Unit("mm", Decimal("1"), "mm|millimet(?:er|re)s?|毫米"),
        _Unit("cm", Decimal("10"), "cm|centimet(?:er|re)s?|厘米"),
        _Unit("m", Decimal("1000"), "m|met(?:er|re)s?|米"),
        _Unit("km", Decimal("1000000"), "km|kilomet(?:er|re)s?|公里|千米"),
    ),
)
_UNITS = {unit.name: unit for dimension in _DIMENSIONS for unit in dimension}
NAMES = list(_UNITS)


@dataclass(frozen=True)
class Converted:
    """An amount in the unit that was wanted, and the unit that the text wrote it in."""

    amount: Decimal
    written_unit: str

    @property
    def json_amount(self) -> int | Decimal:
        """The amount, as an integer if it is whole."""
        return int(self.amount) if self.amount == self.amount.to_integral_value() else self.amount


def convert(number: Decimal, following: str, unit: str) -> Converted | None:
    """`number` in `unit`, from the unit that opens the folded text `following`. None if no such unit converts."""
    wanted = _UNITS[unit]
    (dimension,) = [dimension for dimension in _DIMENSIONS if wanted in dimension]
    for candidate in dimension:
        if written := re.match(rf"[ -]?({candidate.spellings})(?![a-z])", following):
            return Converted(EXACT.multiply(number, candidate.size) / wanted.size, written[1])
    return None
