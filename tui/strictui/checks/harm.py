"""What a lane did to a turn's values that a fix should undo, and how to find the same value in another reply."""

from dataclasses import dataclass
from typing import Any

from msgspec import UNSET

from strictui.checks.changes import changes_between, paired_calls, readable
from strictui.checks.grounding.checker import GroundingChecker, is_default, key_of
from strictui.checks.grounding.mistakes import placeholder_in
from strictui.checks.grounding.rules import Doubt, check_value
from strictui.checks.grounding.spelling import share_stem
from strictui.checks.grounding.support import words_of
from strictui.checks.steering import is_supported
from strictui.model.case import Case
from strictui.model.findings import NotComparable
from strictui.model.result import LaneResult
from strictui.util import schema as schemas
from strictui.util.jsondata import is_number, leaves, lookup
from strictui.util.numbers import exact

BY_THE_MASK = ("forced", "dropped_key")  # the codes of findings that only a mask causes
_MIN_TELLING_LENGTH = 4  # a shorter word is in any conversation


@dataclass(frozen=True)
class Harm:
    """One value of a result that was forced, lost or made up."""

    call: int
    path: str
    by_mask: bool  # rather than the model's own doing


class Stated:
    """The values that a case's conversation states."""

    def __init__(self, case: Case) -> None:
        self._tools = case.tools
        self._support = GroundingChecker(case).everything

    def has(self, tool: str, path: str, value: Any) -> bool:
        """Whether it has a value of a call. It cannot be seen to have a null, a boolean or a value that is absent."""
        if value is UNSET:
            return False
        schema = self._tools[tool].schema if tool in self._tools else {}
        telling = {place: leaf for place, leaf in leaves(value, path) if not isinstance(leaf, bool | None)}
        return bool(telling) and all(is_supported(leaf, at, schema, self._support) for at, leaf in telling.items())

    def lacks(self, tool: str, path: str, value: Any) -> bool:
        """Whether it lacks some part of a value in any wording, even if that part may follow from knowledge."""
        doubts = (self._doubt(tool, place, leaf) for place, leaf in leaves(value, path))
        return any(doubt is not None and doubt.is_firm for doubt in doubts)

    def may_stand_for(self, tool: str, path: str, value: Any) -> bool:
        """Whether a single value, whatever its warning, may be the model's attempt at something that the user gave."""
        doubt = self._doubt(tool, path, value)
        if doubt is None or not doubt.is_firm:
            return True
        if is_number(value) or value.isdecimal():
            # Words of all kinds give 0 and 1, such as "free" and "the owner". A sign may be another field's to hold.
            return exact(value) in (0, 1) or self._support.has_number(exact(value))
        if doubt.kind == "near_miss":
            return True
        if doubt.kind == "placeholder":  # "/path/to/notes.txt" has the file's name
            value = value.casefold().replace(placeholder_in(value, key_of(path), self._support) or "", " ")
        words = [word for word in words_of(value) if len(word) >= _MIN_TELLING_LENGTH]
        return any(share_stem(word, said) for word in words for said in self._support.vocabulary.starting_like(word))

    def _doubt(self, name: str, path: str, value: Any) -> Doubt | None:
        tool = self._tools.get(name)
        doubt = check_value(value, key_of(path), schemas.describing(tool.schema, path) if tool else [], self._support)
        return None if doubt and tool and is_default(tool, path, value) else doubt


def harms(stated: Stated, result: LaneResult, loose: LaneResult | None) -> list[Harm]:
    """The values that have a warning, and those in which the result lost what `loose` took from the conversation."""
    by_mask: dict[tuple[int, str], bool] = {}
    for finding in result.findings:
        if finding.severity != "warning" or finding.call is None or finding.path is None:
            continue
        if finding.code in (*BY_THE_MASK, "ungrounded"):
            place = (finding.call, finding.path)
            by_mask[place] = by_mask.get(place, False) or finding.code in BY_THE_MASK

    changes = changes_between(loose, result) if loose else NotComparable.NO_BASELINE
    steered = {(finding.call, finding.path) for finding in result.findings if finding.code == "steered"}
    for change in [] if isinstance(changes, NotComparable) else changes:
        if change.call is None or change.path is None or (change.call, change.path) in steered:
            continue
        if change.kind != "added" and stated.has(result.calls[change.call].name, change.path, change.before):
            place = (change.call, change.path)
            # Without an X-ray, the difference is all that there is to go by.
            by_mask[place] = by_mask.get(place, False) or not sees_forcing(result)

    # An object stands for a lost key whose name is not known. Where the key is known after all, it takes its place.
    found = []
    for call, path in by_mask:
        inner = [each for index, each in by_mask if index == call and each != path and is_within(each, path)]
        if not inner:
            outer = [masked for (index, each), masked in by_mask.items() if index == call and is_within(path, each)]
            found.append(Harm(call, path, any(outer)))
    return found


def sees_forcing(result: LaneResult) -> bool:
    """Whether a forced value would have a finding."""
    return result.xray is not None and bool(result.xray.tokens) and not result.xray.unlocated


def is_within(path: str, outer: str) -> bool:
    """Whether a pointer leads to the value at `outer`, or into it."""
    return path == outer or path.startswith(outer + "/")


def counterparts(result: LaneResult, other: LaneResult | None) -> dict[int, int]:
    """For each of a result's calls that another reply makes too, to the same tool, its index in that reply."""
    if other is None or not readable(other):
        return {}
    pairs = paired_calls(other.calls, result.calls)
    return {own: theirs for own, theirs in pairs.items() if result.calls[own].name == other.calls[theirs].name}


def value_at(result: LaneResult, call: int, path: str) -> Any:
    """A value of a call, or UNSET if the call lacks it."""
    try:
        return lookup(result.calls[call].decoded, path)
    except LookupError:
        return UNSET
