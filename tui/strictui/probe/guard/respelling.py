"""The only changes that the guard makes to a value by itself. Each has exactly one reading, and the list is closed."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...util.exact_json import BadJson, parse_exact, repeated_keys
from ...util.jsondata import Json, is_number, lookup, split, too_deep, with_value
from .faults import Fault, name_of, shown

MAX_RESPELLINGS = 50
_MAX_ENCODINGS = 4
_TYPE_KEYWORDS = ("type", "anyOf", "oneOf")
# A word or a #, then marks, then something that is neither a literal nor a count that applies to the last of them.
_PREFIX = re.compile(r"\^((?:[A-Za-z]+|#)[A-Za-z_-]*)(?=[\[(]|\\d|\\w)")
_NUMBERED = re.compile(r"[0-9][-0-9A-Za-z]*")  # a value that starts with a letter may have a prefix of its own
_COLOUR = re.compile(r"[0-9A-Fa-f]+")
_GROUP_OR_CLASS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|[()|]", re.DOTALL)
_PHONE = re.compile(r"\+[0-9][-0-9 ()]*")


@dataclass(frozen=True)
class Respelled:
    """Some arguments once every respelling is made, with the faults that are left."""

    value: Json
    faults: list[Fault]
    changes: list[str]  # a clause for each


@dataclass(frozen=True)
class _Reading:
    """The arguments with one value spelled in another way."""

    value: Json
    change: str
    cures: tuple[str, ...]  # it stands only if the value then breaks none of these keywords


def respell(value: Json, find_faults: Callable[[Json], list[Fault]]) -> Respelled:
    faults = find_faults(value)
    changes: list[str] = []
    while len(changes) < MAX_RESPELLINGS and (better := _next_respelling(value, faults, find_faults)):
        value = better.value
        faults = better.faults
        changes += better.changes
    return Respelled(value, faults, changes)


def _next_respelling(value: Json, faults: list[Fault], find_faults: Callable[[Json], list[Fault]]) -> Respelled | None:
    for fault in faults:
        for reading in _readings(value, fault):
            left = find_faults(reading.value)
            if not any(each.path == fault.path and each.keyword in reading.cures for each in left):
                return Respelled(reading.value, left, [reading.change])
    return None


def _readings(arguments: Json, fault: Fault) -> Iterator[_Reading]:
    path = fault.path
    if not path or fault.keyword == "required" or fault.is_undeclared:
        return
    if fault.value is None:
        parent_path = path.rpartition("/")[0]
        parent = lookup(arguments, parent_path)
        if isinstance(parent, dict):
            others = {key: member for key, member in parent.items() if key != split(path)[-1]}
            change = f"{name_of(path)} was null, and was left out"
            yield _Reading(with_value(arguments, parent_path, others), change, ("required",))
    elif isinstance(fault.value, str):
        cures = _TYPE_KEYWORDS if fault.keyword in _TYPE_KEYWORDS else (fault.keyword,)
        for spelling in _spellings(fault):
            changed = with_value(arguments, path, spelling)
            if not too_deep(changed):
                yield _Reading(
                    changed, f"{name_of(path)} was {shown(fault.value)}, and became {shown(spelling)}", cures
                )


def _spellings(fault: Fault) -> Iterator[Any]:
    """The other spellings of a string that breaks a rule."""
    text: str = fault.value
    if fault.keyword == "enum":
        members = {member for member in fault.rule if isinstance(member, str) and member.lower() == text.lower()}
        if len(members) == 1:
            yield members.pop()
    if fault.keyword == "pattern" and (prefix := _demanded_prefix(fault.rule)):
        is_bare = _COLOUR if prefix == "#" else _NUMBERED
        if is_bare.fullmatch(text):
            yield prefix + text
    # The (0) of "+44 (0)20" is not dialled, so that number has two readings.
    if fault.keyword in ("pattern", "maxLength") and _PHONE.fullmatch(text) and "(0)" not in text:
        yield re.sub(r"[- ()]", "", text)
    if fault.keyword in (*_TYPE_KEYWORDS, "enum") and (inner := decoded(text)) is not None:
        yield inner


def _demanded_prefix(pattern: str) -> str | None:
    """The literal word with which each match of a pattern starts. A mark such as / or + would change the meaning."""
    depth = 0
    for piece in _GROUP_OR_CLASS.findall(pattern):
        depth += (piece == "(") - (piece == ")")
        if piece == "|" and depth == 0:
            return None
    match = _PREFIX.match(pattern.replace(r"\-", "-"))
    return match[1] if match else None


def decoded(text: str) -> Any:
    """The number, list or object that a string holds as JSON, or None if it holds none with a single reading."""
    with suppress(BadJson):
        for _ in range(_MAX_ENCODINGS):
            value = parse_exact(text)
            if not isinstance(value, str):
                is_wanted = is_number(value) or isinstance(value, dict | list)
                return value if is_wanted and not repeated_keys(text) else None
            text = value
    return None
