"""A short, fixed sample of some cases. It goes by their kinds and their order alone, and never by any answer."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

SAMPLE_SIZE = 27  # three of each of the shipped suite's nine kinds, which a CPU answers in a minute or two


def sampled_positions(kinds: Iterable[Hashable]) -> frozenset[int]:
    """An equal share of each kind, evenly spaced from its first case to its last. Every kind gets at least one.

    `kinds` has the kind of each case, in order.
    """
    by_kind: dict[Hashable, list[int]] = defaultdict(list)
    for position, kind in enumerate(kinds):
        by_kind[kind].append(position)
    share = max(1, SAMPLE_SIZE // len(by_kind))
    return frozenset(
        positions[step * (len(positions) - 1) // max(1, share - 1)]
        for positions in by_kind.values()
        for step in range(share)
    )
