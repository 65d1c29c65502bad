"""What differs between two lanes' decoded calls."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from strictui.checks.pairing import closest_pairs
from strictui.model.findings import Change, Comparison, NotComparable
from strictui.model.result import JudgedCall, JudgedReply, LaneResult
from strictui.util.jsondata import child, same

MAX_PAIRED = 64  # past this many calls, they are paired in order


def readable(result: JudgedReply) -> bool:
    """Whether a reply arrived whole, and each of its calls decodes to an object."""
    lost = result.outcome == "error" or result.has("truncated", "runaway", "call_in_text", "program_failed")
    return not lost and all(isinstance(call.decoded, dict) for call in result.calls)


def changes_between(first: JudgedReply, other: JudgedReply) -> Comparison:
    """How `other` differs from `first`. Key order, spacing, encoding and call order are no change.

    A decline changes no value, and has none to compare.
    """
    if not (readable(first) and readable(other)) or first.was_declined or other.was_declined:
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


def compared_with_first(results: list[LaneResult]) -> list[LaneResult]:
    """The same results, with each after the first holding its changes from that one."""
    first, *others = results
    return [first, *(replace(result, changes=changes_between(first, result)) for result in others)]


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
    """Whether two results are the same answer: by their calls' values if those can be read, or else by their text."""
    if one.outcome != other.outcome:
        return False
    if one.calls and readable(one):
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
