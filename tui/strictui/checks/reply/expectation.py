"""Whether a turn's decoded calls are the ones that its case expects.

An expected call has `arguments`, which must be equal, or `allowed`: for each key the values that will do,
as BFCL writes them. There "" makes a key optional, and an empty list allows any value.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import UNSET

from strictui.model.case import Case, ExpectedCall
from strictui.model.findings import Finding
from strictui.model.result import JudgedCall, JudgedReply
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, same, show
from strictui.util.text import count


class _Mismatch(NamedTuple):
    """One way in which a call is not the expected one."""

    path: str | None  # None where it is about the whole call
    message: str


def unexpected(case: Case, result: JudgedReply) -> list[Finding]:
    """The warnings for where a reply is not what its case expects.

    Shape is judged elsewhere, so a double-encoded call with the right values is expected.
    """
    expected = case.settings.expected
    if expected is None or result.cut_in_thought:
        return []
    if not result.is_readable:
        return [_warning("the reply cannot be read, so it is not the expected one")]
    calls = [] if result.only_asks_user else result.calls
    if expected == "any":
        return [] if calls else [_warning("expected a call")]
    if calls and not expected and case.settings.schema_trial:
        return [_warning("the schema does not allow what was asked, so every call is wrong")]
    if len(calls) != len(expected):
        return [_warning(f"expected {count(len(expected), 'call')}, and got {len(calls)}")]
    return _unmatched_calls(case, calls, expected)


def _warning(message: str, call: int | None = None, path: str | None = None) -> Finding:
    return Finding("unexpected", "warning", message, call, path)


def _unmatched_calls(case: Case, calls: list[JudgedCall], expected: list[ExpectedCall]) -> list[Finding]:
    """Matches as many calls as it can, and says how each other one differs from the nearest that is left."""
    mismatches = []  # by call, and then by expected call
    fits = []
    for call in calls:
        row = [_mismatches(case, call, each) for each in expected]
        mismatches.append(row)
        fits.append([wanted for wanted, found in enumerate(row) if not found])
    taken_by = _largest_matching(fits)

    left = [wanted for wanted in range(len(expected)) if wanted not in taken_by]
    findings = []
    for index, call in enumerate(calls):
        if index in taken_by.values():
            continue
        row = mismatches[index]
        same_tool = [wanted for wanted in left if expected[wanted].name == call.name]
        nearest = min(same_tool or left, key=lambda wanted: len(row[wanted]))
        left.remove(nearest)
        findings += [_warning(mismatch.message, index, mismatch.path) for mismatch in row[nearest]]
    return findings


def _largest_matching(fits: list[list[int]]) -> dict[int, int]:
    """For each expected call, the call that takes it. `fits` lists, for each call, the expected ones that it fits.

    Parallel calls match in any order, so a call gives up its place to another if it can take a different one.
    """
    taken_by: dict[int, int] = {}

    def place(call: int, tried: set[int]) -> bool:
        for wanted in fits[call]:
            if wanted not in tried:
                tried.add(wanted)
                if wanted not in taken_by or place(taken_by[wanted], tried):
                    taken_by[wanted] = call
                    return True
        return False

    for call in range(len(fits)):
        place(call, set())
    return taken_by


def _mismatches(case: Case, call: JudgedCall, expected: ExpectedCall) -> list[_Mismatch]:
    """How a readable call differs from one expected call."""
    if call.name != expected.name:
        return [_Mismatch(None, f"expected a call to {expected.name}")]
    allowed = _as_allowed(expected.arguments or {}) | (expected.allowed or {})
    arguments = dict(call.decoded)
    tool = case.tools.get(call.name)
    if tool and expected.arguments is not UNSET:
        # Exact arguments need not list a key that the call leaves null or at its default.
        for key, value in call.decoded.items():
            if key not in allowed and schemas.says_nothing(tool.schema, child("", key), value):
                del arguments[key]
    return list(_wrong_keys(arguments, allowed))


def _as_allowed(value: Any) -> Any:
    """An exact value in the form of `allowed`."""
    if isinstance(value, dict):
        return {key: [_as_allowed(member)] for key, member in value.items()}
    if isinstance(value, list):
        return [_as_allowed(member) for member in value]
    return value


def _wrong_keys(value: Json, allowed: Json) -> Iterator[_Mismatch]:
    """The keys of an object that are missing, have none of their allowed values, or are not listed at all."""
    for key, listed in allowed.items():
        options = listed if isinstance(listed, list) else [listed]
        wanted = f"expected {show(options[0])}" if options else "expected a value"
        if key not in value:
            if "" not in options:
                yield _Mismatch(child("", key), f"is missing; {wanted}")
        elif options and not any(_matches(value[key], option) for option in options):
            yield _Mismatch(child("", key), f"is {show(value[key])}; {wanted}")
    for key in value:
        if key not in allowed:
            yield _Mismatch(child("", key), "was not expected")


def _matches(value: Any, option: Any) -> bool:
    """Whether a value is one of the allowed ones. An empty list counts as an optional key that was left out."""
    if isinstance(option, dict) and isinstance(value, dict):
        return not any(_wrong_keys(value, option))
    if isinstance(option, list) and isinstance(value, list):
        return len(option) == len(value) and all(map(_matches, value, option))
    if isinstance(option, str) and isinstance(value, str):
        return _normalised(value) == _normalised(option)
    return same(value, option) or (option == "" and value == [])


def _normalised(text: str) -> str:
    """A string as BFCL compares it: without its case, its spaces and some of its punctuation."""
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')
