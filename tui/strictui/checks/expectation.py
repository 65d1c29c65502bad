"""Whether a turn's decoded calls are the ones that its case expects.

An expected call has `arguments`, which must be equal, or `allowed`: for each key the values that will do,
as BFCL writes them. There "" makes a key optional, and an empty list allows any value.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from strictui.checks.changes import readable
from strictui.model.case import Case, ExpectedCall
from strictui.model.findings import Finding
from strictui.model.result import JudgedCall, JudgedReply
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, child, same, show
from strictui.util.text import count


def _standard(text: str) -> str:
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')


def _as_options(value: Any) -> Any:
    """An exact value in the form of `allowed`."""
    if isinstance(value, dict):
        return {key: [_as_options(member)] for key, member in value.items()}
    return [_as_options(member) for member in value] if isinstance(value, list) else value


def _matches(value: Any, option: Any) -> bool:
    if isinstance(option, dict) and isinstance(value, dict):
        return not any(_wrong_keys(value, option))
    if isinstance(option, list) and isinstance(value, list):
        return len(option) == len(value) and all(map(_matches, value, option))
    if isinstance(option, str) and isinstance(value, str):
        return _standard(value) == _standard(option)
    return same(value, option) or (option == "" and value == [])


def _wrong_keys(value: Json, allowed: Json) -> Iterator[tuple[str, str]]:
    for key, listed in allowed.items():
        options = listed if isinstance(listed, list) else [listed]
        wanted = f"expected {show(options[0])}" if options else "expected a value"
        if key not in value and "" not in options:
            yield key, f"is missing; {wanted}"
        elif key in value and options and not any(_matches(value[key], option) for option in options):
            yield key, f"is {show(value[key])}; {wanted}"
    yield from ((key, "was not expected") for key in value if key not in allowed)


def _faults(case: Case, call: JudgedCall, expected: ExpectedCall) -> list[tuple[str | None, str]]:
    if call.name != expected.name or not isinstance(call.decoded, dict):
        return [(None, f"expected a call to {expected.name}")]
    allowed = _as_options(expected.arguments or {}) | (expected.allowed or {})
    value = call.decoded
    if expected.arguments is not UNSET and (tool := case.tools.get(call.name)):
        value = {
            key: member
            for key, member in value.items()
            if key in allowed or not schemas.says_nothing(tool.schema, child("", key), member)
        }
    return [(child("", key), message) for key, message in _wrong_keys(value, allowed)]


def unexpected(case: Case, result: JudgedReply) -> list[Finding]:
    """Shape is judged elsewhere, so a double-encoded call with the right values is expected."""
    expected = case.settings.expected
    if expected is None:
        return []
    calls = [] if result.only_asks_user else result.calls

    def whole(message: str) -> list[Finding]:
        return [Finding("unexpected", "warning", message)]

    if not readable(result):
        return whole("the reply cannot be read, so it is not the expected one")
    if expected == "any":
        return [] if calls else whole("expected a call")
    if len(calls) != len(expected):
        return whole(f"expected {count(len(expected), 'call')}, and got {len(calls)}")
    faults = [[_faults(case, call, each) for each in expected] for call in calls]
    partner = _largest_matching([[j for j, found in enumerate(row) if not found] for row in faults])
    spare = [j for j in range(len(expected)) if j not in partner]
    findings = []
    for index in (i for i in range(len(calls)) if i not in partner.values()):
        nearest = min(spare, key=lambda j: (calls[index].name != expected[j].name, len(faults[index][j])))
        spare.remove(nearest)
        findings += [Finding("unexpected", "warning", text, index, path) for path, text in faults[index][nearest]]
    return findings


def _largest_matching(fits: list[list[int]]) -> dict[int, int]:
    """Parallel calls match in any order: for each expected call, the call that takes it."""
    partner: dict[int, int] = {}

    def place(call: int, tried: set[int]) -> bool:
        for wanted in fits[call]:
            if wanted not in tried:
                tried.add(wanted)
                if wanted not in partner or place(partner[wanted], tried):
                    partner[wanted] = call
                    return True
        return False

    for call in range(len(fits)):
        place(call, set())
    return partner
