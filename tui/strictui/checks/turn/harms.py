"""Which of a reply's changes from its baseline are harms, given what its conversation states and its X-ray shows.

A change to a value that the user may have given is harmless only if the guard would make it too, as from 8804 to
JOB-8804. So a password's letter case, a prefix that the mask chose from several, a synonym and a dropped `dry_run` are
all harms.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

from msgspec import UNSET
from msgspec.structs import replace

from strictui.checks.grounding.checker import GroundingChecker, is_default, key_of
from strictui.checks.grounding.rules import Doubt, check_value, is_supported, placeholder_in
from strictui.checks.grounding.support import Support, share_stem, words_of
from strictui.checks.reply.violations import violations
from strictui.checks.turn.changes import paired_calls
from strictui.model.case import Case
from strictui.model.findings import Change, Finding
from strictui.model.levels import GuardOutcome
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.probe.guard.faults import Fault
from strictui.probe.guard.respelling import respell
from strictui.util import schema as schemas
from strictui.util.jsondata import Json, is_number, is_within, leaves, lookup, same, show
from strictui.util.numbers import exact
from strictui.util.schema import ValueSchema

_MIN_TELLING_LENGTH = 4  # a shorter word, such as "is" or "all", is in any conversation

# The worst comes first: a wrong call that runs is worse than one that fails.
HarmKind = Literal[
    "other_tool", "bent", "cut", "invented", "lost_key", "added_call", "made_wrong", "forced", "different", "lost_call",
    "failed",
]  # fmt: skip
HARM_KINDS: tuple[HarmKind, ...] = get_args(HarmKind)
_EMPTY: tuple[Any, ...] = ("", [], {})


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


@dataclass(frozen=True)
class Harm:
    """One thing that the mask made worse."""

    kind: HarmKind
    # What shows it: a change from the baseline, a finding, the guard's ruling, or the request's error.
    # It is None where the harm is only that the reply cannot be read, or has no call.
    sign: Change | Finding | GuardOutcome | str | None
    call: int | None = None  # of the masked reply; None where it harmed every tool of the turn
    path: str | None = None


def call_list_harms(baseline: LaneResult, result: LaneResult) -> list[Harm]:
    """Calls that were lost, added or sent to another tool. Their arguments need not be readable."""
    before = Counter(call.name for call in baseline.calls)
    after = Counter(call.name for call in result.calls)
    lost = ", ".join(before - after)
    added = ", ".join(after - before)
    change = Change("tool", None, None, lost, added)
    if lost:
        return [Harm("other_tool" if added else "lost_call", change)]
    return [Harm("added_call", change)] if added else []


class ValueHarms:
    """Finds the harms to the values of one masked reply. `changes` is None where no baseline can be compared."""

    def __init__(
        self, case: Case, stated: Stated, baseline: LaneResult | None, result: LaneResult, changes: list[Change] | None
    ) -> None:
        self._case = case
        self._stated = stated
        self._baseline = baseline
        self._result = result
        self._is_compared = changes is not None
        self._changes = changes or []
        self._respelled: dict[int, Json] = {}  # by call

    def find(self) -> list[Harm]:
        harms = []
        harmless: list[Change] = []
        for change in self._changes:
            if change.call is None or change.path is None:
                continue
            if kind := self._harm_of(change, change.call, change.path):
                harms.append(Harm(kind, change, change.call, change.path))
            else:
                harmless.append(change)
        return harms + list(self._seen_by_xray(harmless))

    def is_truer(self, error: Finding) -> bool:
        """Whether a call is invalid at a place because it holds what was asked, or lacks a value that was made up."""
        for change in self._changes:
            if change.call is None or change.path is None or (change.call, change.path) != (error.call, error.path):
                continue
            if change.kind == "dropped":
                return self._was_invented(change.call, change.path, change.before)
            return self._holds_asked(change.call, change.path)
        return False

    @cached_property
    def _baseline_calls(self) -> dict[int, int]:
        """For each of the reply's calls, the index of its counterpart in the baseline."""
        assert self._baseline
        return paired_calls(self._baseline.calls, self._result.calls)

    def _schema(self, call: int) -> Json:
        tool = self._case.tools.get(self._result.calls[call].name)
        return tool.schema if tool else {}

    def _baseline_findings(self, call: int) -> list[Finding]:
        assert self._baseline
        return self._baseline.findings_of(self._baseline_calls[call])

    def _asked(self, call: int, path: str) -> Any:
        """What a trial's prompt asks for at a place. It is UNSET where it asks for nothing, and in any other case."""
        trial = self._case.settings.schema_trial
        if trial is None or trial.tool != self._result.calls[call].name:
            return UNSET
        try:
            return lookup(trial.asked, path)
        except LookupError:
            return UNSET

    def _holds_asked(self, call: int, path: str) -> bool:
        asked = self._asked(call, path)
        value = self._result.value_at(call, path)
        return asked is not UNSET and value is not UNSET and same(value, asked)

    def _harm_of(self, change: Change, call: int, path: str) -> HarmKind | None:
        if self._holds_asked(call, path) or self._corrects(call, path) or self._is_respelled(call, path):
            return None
        if change.kind == "dropped":
            is_default = schemas.equals_default(self._schema(call), path, change.before)
            return None if is_default or self._was_invented(call, path, change.before) else "lost_key"
        if change.kind == "added":
            return self._harm_of_added(call, path, change.after)
        return self._harm_of_changed(call, path, change.before, change.after)

    def _is_respelled(self, call: int, path: str) -> bool:
        """Whether a changed value is just what the guard would make of the baseline's."""
        assert self._baseline
        tool = self._case.tools.get(self._result.calls[call].name)
        written = self._baseline.calls[self._baseline_calls[call]]
        if tool is None or written.valid:
            return False
        if call not in self._respelled:
            self._respelled[call] = respell(written.decoded, lambda value: _faults(tool, value)).value
        value = self._result.value_at(call, path)
        try:
            respelled = lookup(self._respelled[call], path)
        except LookupError:
            return value is UNSET
        return value is not UNSET and same(value, respelled)

    def _corrects(self, call: int, path: str) -> bool:
        """Whether the expected calls show that the baseline was wrong at a place, and that the reply is right."""
        if not self._case.settings.expected or self._result.has("unexpected"):
            return False
        return any(_is_about(finding, "unexpected", path) for finding in self._baseline_findings(call))

    def _was_invented(self, call: int, path: str, value: Any) -> bool:
        """Whether a value of the baseline is known to be none that the user gave."""
        if self._case.settings.schema_trial:
            return self._asked(call, path) is UNSET
        findings = self._baseline_findings(call)
        # A note is not enough here, since a translation or a relative date gets one too. Nor is every warning.
        invented = {each.path for each in findings if each.code == "ungrounded" and each.severity == "warning"}
        tool = self._result.calls[call].name
        parts = list(leaves(value, path))  # an empty list has none, and may mean "remove them all"
        return bool(parts) and all(
            place in invented and not self._stated.may_stand_for(tool, place, leaf) for place, leaf in parts
        )

    def _harm_of_added(self, call: int, path: str, value: Any) -> HarmKind | None:
        if schemas.says_nothing(self._schema(call), path, value):
            return None
        is_unasked = self._case.settings.schema_trial is not None and self._asked(call, path) is UNSET
        if is_unasked or self._is_unsupported(call, path):
            return "invented"
        return "different" if self._was_valid(call) else None

    def _harm_of_changed(self, call: int, path: str, before: Any, after: Any) -> HarmKind | None:
        schema = self._schema(call)
        was_faulty = any(_is_about(finding, "schema", path) for finding in self._baseline_findings(call))
        was_invented = self._was_invented(call, path, before) and not schemas.says_nothing(schema, path, before)
        was_never_run = was_invented and not self._was_valid(call)
        if _is_cut(before, after) and (was_faulty or not was_never_run):
            return "cut"
        asked = self._asked(call, path)
        if asked is not UNSET and same(before, asked):
            return "bent"
        if before is None or before in _EMPTY:
            if schemas.says_nothing(schema, path, after):
                return None
            return self._harm_of_added(call, path, after) if self._is_stated(call, path, after) else "invented"
        if was_never_run:
            # One made-up value for another loses nothing, unless a rule of the schema brought the second about.
            is_mended = self._is_stated(call, path, after) or schemas.says_nothing(schema, path, after)
            return "bent" if was_faulty and not is_mended else None
        # This goes by the value and not by its warning, since knowledge excuses the model, and not the mask.
        is_unsupported = self._stated.lacks(self._result.calls[call].name, path, after)
        return "bent" if was_faulty or is_unsupported else "different"

    def _is_stated(self, call: int, path: str, value: Any) -> bool:
        return self._stated.has(self._result.calls[call].name, path, value)

    def _was_valid(self, call: int) -> bool:
        assert self._baseline
        return self._baseline.calls[self._baseline_calls[call]].valid

    def _is_unsupported(self, call: int, path: str) -> bool:
        warnings = [finding for finding in self._result.findings_of(call) if finding.severity == "warning"]
        return any(_is_about(finding, "ungrounded", path) for finding in warnings)

    def _seen_by_xray(self, harmless: list[Change]) -> Iterator[Harm]:
        for finding in self._result.findings:
            if finding.severity != "warning" or finding.code not in ("forced", "unexplained", "dropped_key"):
                continue
            if self._is_explained(finding, harmless):
                continue
            kind: HarmKind = "lost_key" if finding.code == "dropped_key" else "forced"
            yield Harm(kind, finding, finding.call, finding.path)

    def _is_explained(self, finding: Finding, harmless: list[Change]) -> bool:
        """Whether what the X-ray warns of is known, by other evidence, to have cost nothing."""
        call = finding.call
        path = finding.path
        if call is None or path is None or not self._result.is_readable:
            return False
        if self._holds_asked(call, path):
            return True
        is_harmless = any((change.call, change.path) == (call, path) for change in harmless)
        if finding.code != "dropped_key":
            is_paired = self._is_compared and call in self._baseline_calls
            return is_paired and (self._corrects(call, path) or (is_harmless and self._is_respelled(call, path)))
        if self._case.settings.schema_trial and self._asked(call, path) is UNSET:
            return True
        # A finding on an object stands for a key whose name is not known. The baseline shows which keys were lost.
        names_no_key = self._result.value_at(call, path) is not UNSET
        return is_harmless or (names_no_key and self._is_compared)


def _is_about(finding: Finding, code: str, path: str) -> bool:
    """Whether a finding has a code, and is about the value at `path`, a part of it, or something that holds it."""
    if finding.code != code or finding.path is None:
        return False
    return is_within(finding.path, path) or (code == "unexpected" and is_within(path, finding.path))


def _is_cut(before: Any, after: Any) -> bool:
    if isinstance(before, str) and isinstance(after, str):
        return before.startswith(after) and before.strip() != after
    return isinstance(before, list) and isinstance(after, list) and same(before[: len(after)], after)


def _faults(tool: Tool, arguments: Json) -> list[Fault]:
    """The faults of some arguments, in the guard's terms."""
    faults = []
    for each in violations(tool, arguments):
        with suppress(LookupError):  # a rule that is not written in the schema has no respelling
            faults.append(
                Fault(each.message, each.keyword, lookup(tool.schema, each.schema_path), each.path, each.value)
            )
    return faults
