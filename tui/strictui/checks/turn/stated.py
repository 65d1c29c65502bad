"""What a case's conversation states, against which a changed value is weighed."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from strictui.checks.grounding.checker import GroundingChecker, is_default, key_of
from strictui.checks.grounding.mistakes import placeholder_in
from strictui.checks.grounding.rules import Doubt, check_value
from strictui.checks.grounding.spelling import share_stem
from strictui.checks.grounding.support import Support, words_of
from strictui.checks.steering import is_supported
from strictui.model.case import Case
from strictui.model.findings import Change, Finding
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.util import schema as schemas
from strictui.util.jsondata import is_number, leaves, show
from strictui.util.numbers import exact
from strictui.util.schema import ValueSchema

_MIN_TELLING_LENGTH = 4  # a shorter word, such as "is" or "all", is in any conversation


class Stated:
    """The values that a case's conversation states."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._tools = case.tools

    @cached_property
    def _support(self) -> Support:
        return GroundingChecker(self._case).everything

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
        doubt = check_value(value, key_of(path), ValueSchema.at(tool.schema, path).nodes if tool else [], self._support)
        return None if doubt and tool and is_default(tool, path, value) else doubt

    def with_made_up_keys(self, result: LaneResult, changes: list[Change], other_lane: str) -> LaneResult:
        """A result with an `ungrounded` warning for each value that another lane left out, and that nobody named.

        Alone, an optional choice, a boolean, prose or a value from knowledge is the model's to give. Here the model is
        known not to have given it.
        """
        warnings = {}
        for call, path, value in self._unnamed_additions(result, changes):
            message = f"{other_lane} left this out, and {show(value)} is not in the conversation"
            warnings[call, path] = Finding("ungrounded", "warning", message, call, path)
        if not warnings:
            return result
        kept = [each for each in result.findings if each.code != "ungrounded" or (each.call, each.path) not in warnings]
        return replace(result, findings=[*kept, *warnings.values()])

    def _unnamed_additions(self, result: LaneResult, changes: list[Change]) -> Iterator[tuple[int, str, Any]]:
        for change in changes:
            if change.kind != "added" or change.call is None or change.path is None:
                continue
            tool = self._tools.get(result.calls[change.call].name)
            if tool is None or schemas.says_nothing(tool.schema, change.path, change.after):
                continue
            for path, value in leaves(change.after, change.path):
                if not self._is_named(tool, path, value):
                    yield change.call, path, value

    def _is_named(self, tool: Tool, path: str, value: Any) -> bool:
        """Whether the conversation or the schema gives a value. A boolean is named by a word of its key."""
        nodes = ValueSchema.at(tool.schema, path).nodes
        if schemas.says_nothing(tool.schema, path, value) or len(schemas.choices(nodes)) == 1:
            return True
        if isinstance(value, bool):
            words = words_of(key_of(path))
            telling_words = [word for word in words if len(word) >= _MIN_TELLING_LENGTH] or words
            return any(map(self._support.has_word, telling_words))
        doubt = check_value(value, key_of(path), nodes, self._support, free_text=False)
        return doubt is None or is_default(tool, path, value)
