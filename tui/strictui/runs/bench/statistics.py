"""Intervals and tests for rates."""

import math
from dataclasses import dataclass

from msgspec import field

from strictui.util.records import Record

Z_95 = 1.959964
Interval = tuple[float, float]


def rate(part: float, whole: float) -> float | None:
    """The part divided by the whole, or None if the whole is zero."""
    return part / whole if whole else None


def wilson(part: int, whole: int) -> Interval | None:
    """Wilson's 95% interval for a rate, which stays honest near 0 and 1."""
    if not whole:
        return None
    centre = (part + Z_95**2 / 2) / (whole + Z_95**2)
    half_width = Z_95 * math.sqrt(part * (whole - part) / whole + Z_95**2 / 4) / (whole + Z_95**2)
    # At either end, rounding must not move the bound off 0 or 1.
    low = max(0.0, centre - half_width) if part else 0.0
    high = min(1.0, centre + half_width) if part < whole else 1.0
    return low, high


class PairedTest(Record, frozen=True):
    """How often a yes-or-no answer flipped between two lanes or runs, and the chance of that by luck."""

    pairs: int
    gained: int
    lost: int
    difference: float | None
    p_value: float | None = field(name="p")


@dataclass
class Paired:
    """A running count of two yes-or-no answers to the same cases."""

    pairs: int = 0
    both: int = 0  # yes before, and yes after
    gained: int = 0  # no, then yes
    lost: int = 0  # yes, then no

    def add(self, before: bool, after: bool) -> None:
        self.pairs += 1
        self.both += before and after
        self.gained += after and not before
        self.lost += before and not after

    @property
    def f1(self) -> float | None:
        """The F1 score of the later answers, with the earlier ones taken as the truth."""
        return rate(2 * self.both, 2 * self.both + self.gained + self.lost)

    @property
    def p_value(self) -> float | None:
        """McNemar's exact test: the chance of so uneven a split, were the two alike."""
        if not self.pairs:
            return None
        flips = self.gained + self.lost
        # The tail is a sum of binomial coefficients. Each comes from the one before, which is faster than math.comb.
        coefficient = 1
        tail = 1
        for k in range(min(self.gained, self.lost)):
            coefficient = coefficient * (flips - k) // (k + 1)
            tail += coefficient
        return min(1.0, float(2 * tail / 2**flips))

    def test(self) -> PairedTest:
        difference = rate(self.gained - self.lost, self.pairs)
        return PairedTest(self.pairs, self.gained, self.lost, difference, self.p_value)


class PairedCounts:
    """The three questions that are asked of each pair of turns."""

    def __init__(self) -> None:
        self.shape = Paired()  # is it valid?
        self.task = Paired()  # is it right?
        self.trigger = Paired()  # did it finish with tool calls?
