"""The units that a numeric field may have. They are converted by code, never by the model."""

import re
from dataclasses import dataclass
from decimal import Decimal

from strictui.util.numbers import EXACT


@dataclass(frozen=True)
class _Unit:
    """A unit that a schema's `x-unit` can name, and that a text can be written in."""

    name: str
    size: Decimal  # in the first unit of its dimension
    spellings: str  # a regular expression, for folded text
    converts: bool = True  # one that does not is known only as a neighbour: "1 month and 2 days"


_DATA_SIZES = (
    _Unit("MB", Decimal("1"), "mb|megabytes?"),
    _Unit("GB", Decimal("1000"), "gb?|gigs?|gigabytes?"),
    _Unit("TB", Decimal("1000000"), "tb?|terabytes?"),
    _Unit("MiB", Decimal("1.048576"), "mib"),
    _Unit("GiB", Decimal("1073.741824"), "gib"),
    _Unit("TiB", Decimal("1099511.627776"), "tib"),
)
# The dimensions in which one amount may be written in two units. "1 TB and 16 GB" is a disk and a memory.
_ADDITIVE = (
    (
        _Unit("seconds", Decimal("1"), "s|secs?|seconds?|秒"),
        _Unit("minutes", Decimal("60"), "mins?|minutes?|分钟"),
        _Unit("hours", Decimal("3600"), "h|hrs?|hours?|个?小时"),
        _Unit("days", Decimal("86400"), "d|days?|天"),
        _Unit("weeks", Decimal("604800"), "wks?|weeks?|周|个?星期"),
        # The first of these has other meanings, and the others have no fixed size.
        _Unit("short minutes", Decimal("60"), "m|分", converts=False),
        _Unit("months", Decimal("2592000"), "months?|个月", converts=False),
        _Unit("years", Decimal("31536000"), "years?|年", converts=False),
    ),
    (
        _Unit("g", Decimal("1"), "g|grams?|克"),
        _Unit("kg", Decimal("1000"), "kgs?|kilos?|kilograms?|公斤|千克"),
        _Unit("t", Decimal("1000000"), "t|tonnes?|吨"),
        _Unit("lb", Decimal("453.59237"), "lbs?|pounds?"),
        _Unit("jin", Decimal("500"), "斤"),
        _Unit("ounces", Decimal("28"), "oz|ounces?", converts=False),
    ),
    (
        _Unit("mm", Decimal("1"), "mm|millimet(?:er|re)s?|毫米"),
        _Unit("cm", Decimal("10"), "cm|centimet(?:er|re)s?|厘米"),
        _Unit("m", Decimal("1000"), "m|met(?:er|re)s?|米"),
        _Unit("km", Decimal("1000000"), "km|kilomet(?:er|re)s?|公里|千米"),
    ),
)
_DIMENSIONS = (_ADDITIVE[0], _DATA_SIZES, *_ADDITIVE[1:])  # units convert only within one
_UNITS = {unit.name: unit for dimension in _DIMENSIONS for unit in dimension if unit.converts}
NAMES = list(_UNITS)
# A letter that goes on into a number is a name, as in H100, T-4 and m2.
_NAME = re.compile(r"[ -]?[a-z]+-?\d|[ -]?[a-z]-[a-z]| h \d")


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
    if _NAME.match(following):
        return None
    for candidate in dimension:
        if candidate.converts and (written := _spelling(candidate).match(following)):
            return Converted(EXACT.multiply(number, candidate.size) / wanted.size, written[1])
    return None


def _spelling(unit: _Unit) -> re.Pattern[str]:
    return re.compile(rf"[ -]?({unit.spellings})(?![a-z])")


@dataclass(frozen=True)
class WrittenUnit:
    """A unit in a text. It may have several meanings, as "m" has."""

    meanings: list[_Unit]
    end: int

    def leads(self, other: "WrittenUnit") -> bool:
        """Whether an amount may begin in this unit and go on in the other, as from days to hours."""
        for dimension in _ADDITIVE:
            own_sizes = [unit.size for unit in self.meanings if unit in dimension]
            other_sizes = [unit.size for unit in other.meanings if unit in dimension]
            if own_sizes and other_sizes and own_sizes[0] > other_sizes[0]:
                return True
        return False


def written_at(text: str, position: int) -> WrittenUnit | None:
    """The unit of time, weight or length that stands at a position in a folded text, if one does."""
    if _NAME.match(text, position):
        return None
    ends = {}
    for dimension in _ADDITIVE:
        for unit in dimension:
            if written := _spelling(unit).match(text, position):
                ends[unit] = written.end()
    return WrittenUnit(list(ends), max(ends.values())) if ends else None
