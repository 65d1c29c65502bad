"""Quantiles by nearest rank, so that each is a value that was measured."""

from collections.abc import Iterable
from typing import TypedDict


class Spread(TypedDict):
    """The median and the 99th percentile of some values. Both are None if there were no values."""

    p50: float | None
    p99: float | None


def quantile(values: Iterable[float], share: float) -> float | None:
    """The value below which `share` of the values lie, or None if there are none."""
    ordered = sorted(values)
    if not ordered:
        return None
    rank = min(int(share * len(ordered)), len(ordered) - 1)
    return ordered[rank]


def spread(values: Iterable[float]) -> Spread:
    ordered = sorted(values)
    return {"p50": quantile(ordered, 0.5), "p99": quantile(ordered, 0.99)}
