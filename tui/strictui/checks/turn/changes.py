"""What differs between two lanes' decoded calls, once each call is paired with its counterpart."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any, TypeVar

from strictui.model.findings import Change, Comparison, NotComparable
from strictui.model.result import JudgedCall, JudgedReply, LaneResult
from strictui.util.jsondata import child, same

MAX_PAIRED = 64  # past this many calls, they are paired in order
Repeat = TypeVar("Repeat")

Distance = int | tuple[int, ...]


def changes_between(first: JudgedReply, other: JudgedReply) -> Comparison:
    """How `other` differs from `first`. Key order, spacing, encoding and call order are no change.

    A decline changes no value, and has none to compare.
    """
    if not (first.is_readable and other.is_readable) or first.was_declined or other.was_declined:
        return NotComparable.UNREADABLE
    changes = []
    if len(first.calls) != len(other.calls):
        changes.append(Change("count", None, None, len(first.calls), len(other.calls)))
    for index, counterpart in sorted(paired_calls(first.calls, other.calls).items()):
        before = first.calls[counterpart]
        after = other.calls[index]
        if before.name != after.name:
            changes.append(Change("tool", index, None, before.name, after.name))
        else:
            changes += _differences(before.decoded, after.decoded, index)
    return changes


def group_equal(repeats: Iterable[Repeat], result_of: Callable[[Repeat], LaneResult]) -> list[list[Repeat]]:
    """Repeats of a lane, grouped by their answer, the commonest first."""
    groups: list[list[Repeat]] = []
    for repeat in repeats:
        group = next((group for group in groups if is_same_answer(result_of(group[0]), result_of(repeat))), None)
        if group is None:
            groups.append([repeat])
        else:
            group.append(repeat)
    return sorted(groups, key=len, reverse=True)


def is_same_answer(one: LaneResult, other: LaneResult) -> bool:
    """Whether two results are the same answer: by their calls' values if those can be read, or else by their text."""
    if one.outcome != other.outcome:
        return False
    if one.calls and one.is_readable:
        return changes_between(one, other) == []
    return _written_calls(one) == _written_calls(other) and one.text == other.text and one.error == other.error


def _written_calls(result: LaneResult) -> list[tuple[str, str]]:
    return [(call.name, call.arguments) for call in result.calls]


def paired_calls(before: list[JudgedCall], after: list[JudgedCall]) -> dict[int, int]:
    """For each call of `after`, the index of its likeliest counterpart: the closest pairs are taken first."""
    if max(len(before), len(after)) > MAX_PAIRED:
        return {index: index for index in range(min(len(before), len(after)))}

    def distance(old: int, new: int) -> tuple[int, int, int]:
        is_other_tool = before[old].name != after[new].name
        changes = list(_differences(before[old].decoded, after[new].decoded, new))
        return is_other_tool, len(changes), abs(old - new)

    return {new: old for old, new in closest_pairs(len(before), len(after), distance)}


def counterparts(result: JudgedReply, other: JudgedReply | None) -> dict[int, int]:
    """For each of a reply's calls that another reply makes too, to the same tool, its index in that reply."""
    if other is None or not other.is_readable:
        return {}
    pairs = paired_calls(other.calls, result.calls)
    return {own: theirs for own, theirs in pairs.items() if result.calls[own].name == other.calls[theirs].name}


def _differences(before: Any, after: Any, call: int, path: str = "") -> Iterator[Change]:
    """The changes between two values of a call. A list whose length changed is one change."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            if key not in after:
                yield Change("dropped", call, child(path, key), before[key], None)
            elif key not in before:
                yield Change("added", call, child(path, key), None, after[key])
            else:
                yield from _differences(before[key], after[key], call, child(path, key))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from _differences(old, new, call, child(path, index))
    elif not same(before, after):
        yield Change("changed", call, path, before, after)


def closest_pairs(left_count: int, right_count: int, distance: Callable[[int, int], Distance]) -> list[tuple[int, int]]:
    """Pairs of a left and a right index, each used once. The closest are taken first, and ties in order."""
    if left_count == right_count == 1:  # the usual turn, which needs no distance
        return [(0, 0)]
    pairs = []
    taken_left = set()
    taken_right = set()
    for left, right in sorted(product(range(left_count), range(right_count)), key=lambda pair: distance(*pair)):
        if left not in taken_left and right not in taken_right:
            pairs.append((left, right))
            taken_left.add(left)
            taken_right.add(right)
    return pairs
