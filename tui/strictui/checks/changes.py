"""What differs between two lanes' decoded calls."""

from collections.abc import Iterator
from typing import Any

from strictui.model.findings import Change
from strictui.model.result import JudgedCall, LaneResult
from strictui.util.jsondata import child, same

MAX_PAIRED = 64  # past this many unequal calls, they are paired in order


def readable(result: LaneResult) -> bool:
    lost = result.outcome == "error" or result.has("truncated", "runaway", "call_in_text", "program_failed")
    return not lost and all(isinstance(call.decoded, dict) for call in result.calls)


def changes_between(first: LaneResult, other: LaneResult) -> list[Change] | None:
    """None when either side cannot be read. Key order, spacing, encoding and call order are no change."""
    if not (readable(first) and readable(other)):
        return None
    changes = []
    if len(first.calls) != len(other.calls):
        changes.append(Change("count", None, None, len(first.calls), len(other.calls)))
    for index, before in sorted(_pair(first.calls, other.calls).items()):
        after = other.calls[index]
        if before.name != after.name:
            changes.append(Change("tool", index, None, before.name, after.name))
        else:
            changes += differences(before.decoded, after.decoded, index)
    return changes


def compare_with_first(results: list[LaneResult]) -> None:
    for result in results[1:]:
        result.changes = changes_between(results[0], result)


def group_equal(results: list[LaneResult]) -> list[list[LaneResult]]:
    """Repeats of a turn, grouped by their answer, the commonest first."""
    groups: list[list[LaneResult]] = []
    for result in results:
        group = next((group for group in groups if _equal(group[0], result)), None)
        if group is None:
            groups.append([result])
        else:
            group.append(result)
    return sorted(groups, key=len, reverse=True)


def _equal(one: LaneResult, other: LaneResult) -> bool:
    if one.outcome != other.outcome:
        return False
    if one.calls and readable(one):
        return changes_between(one, other) == []
    return [(c.name, c.arguments) for c in one.calls] == [(c.name, c.arguments) for c in other.calls] and (
        (one.text, one.error) == (other.text, other.error)
    )


def _pair(before: list[JudgedCall], after: list[JudgedCall]) -> dict[int, JudgedCall]:
    """For each call of `after`, its likeliest counterpart: the closest pairs are taken first."""
    if max(len(before), len(after)) > MAX_PAIRED:
        return dict(enumerate(before[: len(after)]))
    distances = sorted(
        (old.name != new.name, len(list(differences(old.decoded, new.decoded, j))), abs(i - j), i, j)
        for i, old in enumerate(before)
        for j, new in enumerate(after)
    )
    pairs: dict[int, int] = {}
    for *_, i, j in distances:
        if j not in pairs and i not in pairs.values():
            pairs[j] = i
    return {j: before[i] for j, i in pairs.items()}


def differences(before: Any, after: Any, call: int | None, path: str = "") -> Iterator[Change]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            if key not in after:
                yield Change("dropped", call, child(path, key), before[key], None)
            elif key not in before:
                yield Change("added", call, child(path, key), None, after[key])
            else:
                yield from differences(before[key], after[key], call, child(path, key))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from differences(old, new, call, child(path, index))
    elif not same(before, after):
        yield Change("changed", call, path, before, after)
