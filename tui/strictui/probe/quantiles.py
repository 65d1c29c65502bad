"""Quantiles by nearest rank, so that each is a value that was measured."""

from collections.abc import Iterable


def quantile(values: Iterable[float], share: float) -> float | None:
    ordered = sorted(values)
    return ordered[min(len(ordered) - 1, int(share * len(ordered)))] if ordered else None


def spread(values: Iterable[float]) -> list[float | None]:
    """The median and the 99th percentile."""
    ordered = sorted(values)
    return [quantile(ordered, 0.5), quantile(ordered, 0.99)]
