"""How one pin's results differ from the first pin's, over the prompts and lanes that both have."""

from collections.abc import Iterator

from strictui.checks.turn.changes import is_same_answer
from strictui.model.result import LaneResult
from strictui.session.pins.pin import Pin
from strictui.session.pins.setups import headings, looks_alike
from strictui.session.pins.speed import Speed, timings
from strictui.session.pins.totals import could_not_run
from strictui.util.text import count

_GIB = 2**30
_SPEED_NOISE = 1.1  # a ratio of speeds that two replays on one server may well show
_FEWEST_TIMED = 3  # turns; with fewer, one stall decides the median
_MEMORY_NOISE = _GIB // 10
_PHRASES_NAMED = 2
_LANES_NAMED = 2  # the totals tell of the others


def gibibytes(size: int | None) -> str:
    return "n/a" if size is None else f"{size / _GIB:.1f} GiB"


def rate_text(tokens_per_second: float | None) -> str:
    if tokens_per_second is None:
        return "n/a"
    return f"{tokens_per_second:.0f}" if tokens_per_second >= 100 else f"{tokens_per_second:.1f}"


def differs(first: LaneResult | None, other: LaneResult | None) -> bool | None:
    """Whether two results are different answers. None where either lane did not run, or both requests failed."""
    if first is None or other is None or could_not_run(first) or could_not_run(other):
        return None
    if first.outcome == other.outcome == "error":
        return None
    return not is_same_answer(first, other)


def contrast(first: Pin, other: Pin) -> str:
    """One sentence on what changed from `first` to `other`."""
    opening = _opening(first, other)
    pairs = list(_pairs(first, other))
    if not pairs:
        return f"{opening}, no answer can be compared with pin 1's."
    prompts = count(len({key for key, _, _ in pairs}), "prompt")
    changed = {key for key, before, after in pairs if differs(before, after)}
    clauses = [f"the answers to {prompts} stayed the same"]
    if changed:
        clauses = [f"{len(changed)} of {prompts} got another answer"]
    by_lane = [_lane_clause(lane, [(old, new) for _, old, new in pairs if new.label == lane]) for lane in other.lanes]
    clauses += [clause for clause in by_lane if clause][-_LANES_NAMED:]
    if refused := _refused_lanes(other):
        clauses.append(f"{' and '.join(refused)} could not run")
    clauses += filter(None, [_speed_clause(first, other), _memory_clause(first, other)])
    *earlier, last = clauses
    return f"{opening}, {', '.join(earlier)}, and {last}." if earlier else f"{opening}, {last}."


def _opening(first: Pin, other: Pin) -> str:
    setups = [first.origin.setup, other.origin.setup]
    if looks_alike(*setups):
        return "Asked again"
    _, phrases = headings(setups)
    if len(phrases) > _PHRASES_NAMED:
        return f"With {phrases[0]} and {len(phrases) - 1} more changes"
    return f"With {' and '.join(phrases)}"


def _pairs(first: Pin, other: Pin) -> Iterator[tuple[str, LaneResult, LaneResult]]:
    """A case's key and both pins' results, for each lane in which those can be compared."""
    for key, turn in other.turns.items():
        for after in turn.results:
            before = first.turns[key].result(after.label) if key in first.turns else None
            if before and differs(before, after) is not None:
                yield key, before, after


def _lane_clause(lane: str, pairs: list[tuple[LaneResult, LaneResult]]) -> str | None:
    changes = []
    if valid := sum((after.outcome == "valid") - (before.outcome == "valid") for before, after in pairs):
        changes.append(f"is valid in {_more_or_fewer(valid)}")
    if warned := sum(bool(after.doubts) - bool(before.doubts) for before, after in pairs):
        changes.append(f"has warnings in {_more_or_fewer(warned)}")
    return f"{lane} {' and '.join(changes)}" if changes else None


def _more_or_fewer(change: int) -> str:
    return f"{change} more" if change > 0 else f"{-change} fewer"


def _refused_lanes(pin: Pin) -> list[str]:
    results = [result for turn in pin.turns.values() for result in turn.results]
    return list(dict.fromkeys(result.label for result in results if could_not_run(result)))


def _speed_clause(first: Pin, other: Pin) -> str | None:
    """The change of speed in the last lane that both have timed, over the turns that ran in the same lanes."""
    alike = [key for key in other.turns if key in first.turns and _lanes_run(first, key) == _lanes_run(other, key)]
    for lane in reversed(other.lanes):
        old = timings(first, lane)
        new = timings(other, lane)
        timed = [key for key in alike if key in old and key in new]
        if len(timed) >= _FEWEST_TIMED:
            return _speed_change(lane, Speed.of(old[key] for key in timed), Speed.of(new[key] for key in timed))
    return None


def _speed_change(lane: str, before: Speed, after: Speed) -> str | None:
    """It counts only if the pace of the streams shows it too, since a prompt that was cached speeds up the start."""
    if not (before.tokens_per_second and after.tokens_per_second and before.pace and after.pace):
        return None
    ratios = (after.tokens_per_second / before.tokens_per_second, after.pace / before.pace)
    if min(ratios) <= _SPEED_NOISE and max(ratios) >= 1 / _SPEED_NOISE:
        return None
    figures = f"from {rate_text(before.tokens_per_second)} to {rate_text(after.tokens_per_second)} tokens a second"
    return f"{lane} went {figures} over {count(after.turns, 'turn')}"


def _lanes_run(pin: Pin, key: str) -> set[str]:
    """The lanes that shared the server in a turn. Speeds are comparable only where they were the same."""
    return {result.label for result in pin.turns[key].results if not could_not_run(result)}


def _memory_clause(first: Pin, other: Pin) -> str | None:
    old = first.origin.memory
    new = other.origin.memory
    for name, before, after in (("VRAM", old.vram, new.vram), ("RAM", old.ram, new.ram)):
        if before is not None and after is not None and abs(after - before) >= _MEMORY_NOISE:
            return f"{name} {'rose' if after > before else 'fell'} by {gibibytes(abs(after - before))}"
    return None
