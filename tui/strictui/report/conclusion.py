"""What a fix came to, in sentences. A cure is claimed only where the reply after the fix shows it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from strictui.checks.turn.changes import changes_between, counterparts
from strictui.checks.turn.judged_lane import FaultyValue, JudgedLane
from strictui.model.findings import BY_THE_MASK, Finding, NotComparable
from strictui.model.result import LaneResult
from strictui.probe.policy import ToolLevel
from strictui.report.words import LEFT_OUT, Line, guard_deed, word_text
from strictui.util.jsondata import is_within, label, same, show
from strictui.util.records import Record
from strictui.util.text import count, one_line

INVALID_AS_INTENDED = Line(f"{word_text('invalid')}, as intended", "accent")
_MAX_REASONS = 3  # that one sentence lists
_NO_LONGER_FAILS = "The request no longer fails."
_VALIDATE = "validate the call, and send the error back or ask the user"


class Conclusion(Record, frozen=True, kw_only=True):
    """What was seen of a fix on one turn, as whole sentences."""

    cured: list[str] = []
    not_cured: list[str] = []
    unknown: list[str] = []
    next_step: str  # what the agent must now do
    is_invalid_as_intended: bool = False  # the call is invalid only because it now holds what was asked

    @property
    def lines(self) -> list[Line]:
        """Each part that has something to say, under its name."""
        parts = [
            Line(" ".join(self.cured), "good", place="Cured"),
            Line(" ".join(self.not_cured), "warning", place="Not cured"),
            Line(" ".join(self.unknown), "warning", place="Unknown"),
            Line(self.next_step, "accent", place="What now"),
        ]
        return [part for part in parts if part.text]


def conclude(before: JudgedLane, after: JudgedLane, levels: Mapping[str, ToolLevel] | None = None) -> Conclusion:
    """The difference of the judgements before and after a fix. `levels` has those that the fix meant to give."""
    if after.result.was_declined:
        return _of_a_decline(before, after.result)
    conclusion = _nothing_to_compare(after.result, levels or {})
    if conclusion is None:
        return _Comparison(before, after).conclusion()
    if before.result.error and not after.result.error:
        return replace(conclusion, cured=[_NO_LONGER_FAILS])
    return conclusion


def _of_a_decline(judged: JudgedLane, after: LaneResult) -> Conclusion:
    """The guard declines at once only what the user asked for. After a second attempt, the fault was the model's."""
    assert after.guard
    instead = f"the guard {guard_deed(after.guard)}."
    if len(after.attempts) > 1 or after.finish_reason == "length":
        return Conclusion(
            not_cured=[f"The model wrote no valid call, so {instead}"],
            next_step="No tool runs, and the user is told why. Check whether the schema is narrower than it need be.",
        )
    before = judged.result
    bent = [each for each in judged.faulty_values if each.doer == "mask" and each.path]
    if bent:
        value = before.value_at(bent[0].call, bent[0].path)
        name = label(bent[0].path)
        sent = f"without {name}" if value is UNSET else f"with {name} at {show(value)}"
        was = f"Before, {before.calls[bent[0].call].name} would have run {sent}, which you did not ask for."
    elif before.outcome == "invalid":
        was = "Before, your agent got an invalid call."
    else:
        was = "Before, the mask bent the call to fit."
    return Conclusion(
        cured=[f"{was} Now {instead}"], next_step="No tool runs, and the user is told why. Your agent needs no change."
    )


def _nothing_to_compare(after: LaneResult, levels: Mapping[str, ToolLevel]) -> Conclusion | None:
    """The conclusion where the reply after a fix cannot show a cure, whatever came before."""
    if after.error:
        return Conclusion(
            not_cured=[f"The request failed: {one_line(after.error).rstrip('.')}."],
            next_step="Your agent would get this error too. Do not rely on the fix until a request with it succeeds.",
        )
    if not after.is_readable:
        return Conclusion(
            not_cured=[f"The reply holds no call that can be read, because {_reasons(_errors(after))}."],
            next_step="Your agent must reject such a reply, and try again or ask the user.",
        )
    if not after.calls:
        return Conclusion(
            not_cured=["The model made no call this time, so no value was seen to be cured."],
            next_step="Your agent must handle a reply without a call, by showing it to the user or by asking again.",
        )
    for name in after.calls_by_tool:
        level = after.level_of(name) or ("guarded" if after.guard else None)  # with no mask, no level is reported
        if name in levels and level != levels[name]:
            held = f"held {name} at {level}" if level else f"did not report the level of {name}"
            return Conclusion(
                unknown=[f"The probe {held}, so this reply does not show what {levels[name]} would do."],
                next_step=f"Do not rely on {levels[name]} for {name}. Your agent must {_VALIDATE}.",
            )
    return None


@dataclass
class _Comparison:
    """The replies before and after a fix, of which the second has calls that can be read, and what is said of them."""

    judged_before: JudgedLane
    judged_after: JudgedLane
    cured: list[str] = field(default_factory=list)
    not_cured: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.before = self.judged_before.result
        self.after = self.judged_after.result
        self._in_after = counterparts(self.before, self.after)
        # Each is a call's index in the reply after the fix, and a path.
        self._judged: list[tuple[int, str]] = []
        self._restored: list[tuple[int, str]] = []

    def conclusion(self) -> Conclusion:
        self._judge_calls()
        for faulty in self.judged_before.faulty_values:
            if faulty.call in self._in_after:
                self._judge_value(faulty)
        self._judge_shape()
        self._judge_other_values()
        if self.after.guard and self.after.guard.stepped_in:
            self.cured.append(f"The guard {guard_deed(self.after.guard)}.")
        if not (self.cured or self.not_cured or self.unknown):
            self.unknown.append("This turn showed no fault, so it cannot show whether the fix cures one.")
        if not self.after.shows_forcing:
            self.unknown.append("X-ray was unavailable, so whether a value is still forced is unknown.")

        errors = _errors(self.after)
        is_from_cure = bool(errors) and all(map(self._is_from_cure, errors))
        return Conclusion(
            cured=self.cured,
            not_cured=self.not_cured,
            unknown=self.unknown,
            next_step=self._next_step(errors, is_from_cure=is_from_cure),
            is_invalid_as_intended=is_from_cure and not self.not_cured,
        )

    def _judge_calls(self) -> None:
        """Says which calls were lost or added."""
        if not self.before.is_readable:
            return
        lost = [call.name for index, call in enumerate(self.before.calls) if index not in self._in_after]
        added = [call.name for index, call in enumerate(self.after.calls) if index not in self._in_after.values()]
        if lost and added:
            self.not_cured.append(f"The model now calls {_names(added)} in place of {_names(lost)}.")
        elif lost:
            self.not_cured.append(f"The reply now lacks a call to {_names(lost)}.")
        elif added:
            self.unknown.append(f"The reply now has another call, to {_names(added)}, which you should check.")

    def _judge_value(self, faulty: FaultyValue) -> None:
        call = self._in_after[faulty.call]
        self._judged.append((call, faulty.path))
        name = self._name(call, faulty.path)
        old = self.before.value_at(faulty.call, faulty.path)
        new = self.after.value_at(call, faulty.path)
        warnings = [each for each in _warnings(self.after) if _is_about(each, [(call, faulty.path)])]
        if forced := [each for each in warnings if each.code in BY_THE_MASK]:
            state = "forced" if forced[0].code == "forced" else "incomplete"
            self.not_cured.append(f"{name} is still {'missing' if new is UNSET else state}: {forced[0].message}.")
        elif _equal(old, new):
            doubt = ", which is not in the conversation" if warnings else ""
            self.not_cured.append(f"{name} is still {_shown(new)}{doubt}.")
        elif warnings:
            self.not_cured.append(f"{name} is now {_shown(new)}, but {warnings[0].message}.")
        else:
            self._judge_changed_value(faulty, name, old, new)

    def _judge_changed_value(self, faulty: FaultyValue, name: str, old: Any, new: Any) -> None:
        """Judges a value that the fix changed, and that no check doubts."""
        tool = self.before.calls[faulty.call].name
        has_baseline = faulty.call in self.judged_before.baseline_calls
        free = self.judged_before.baseline_value(faulty.call, faulty.path)
        now = f"{name} is now {_shown(new)}"
        is_empty = new is UNSET or new is None

        def stated(value: Any) -> bool:
            return self.judged_after.stated.has(tool, faulty.path, value)

        if stated(free) and _equal(free, new):
            self._cure(faulty, f"{name} is {_shown(new)} again, as you asked.")
        elif stated(free):
            self.not_cured.append(f"{now}, and not {_shown(free)} as you asked.")
        elif is_empty and stated(old):
            self.not_cured.append(f"{now}, though {_shown(old)} is in the conversation.")
        elif is_empty and has_baseline and (free is UNSET or free is None or faulty.doer == "model"):
            self._cure(faulty, f"{now}, in place of {_shown(old)}, which you did not ask for.")
        elif not has_baseline and stated(new) and self.after.shows_forcing:
            self._cure(faulty, f"{now}, which is in the conversation, and nothing forced it.")
        elif has_baseline and _equal(free, new):
            self.unknown.append(f"{now}, as it is with no mask, but whether you asked for that is unknown.")
        else:
            self.unknown.append(f"{now}, but whether you asked for that is unknown.")

    def _cure(self, faulty: FaultyValue, sentence: str) -> None:
        self.cured.append(sentence)
        self._restored.append((self._in_after[faulty.call], faulty.path))

    def _judge_shape(self) -> None:
        """Says whether a failed or invalid reply is sound now, and of any fault that no cure accounts for."""
        faults = [each for each in _errors(self.after) if not self._is_from_cure(each)]
        if self.before.error:
            self.cured.append(_NO_LONGER_FAILS)
        elif self.before.outcome == "invalid" and self.after.outcome == "valid" and not self.not_cured:
            self.cured.append("The call fits its schema now.")
        if self.before.outcome == "invalid" and faults:
            self.not_cured.append("The call is still invalid.")
        elif unjudged := [each for each in faults if not _is_about(each, self._judged)]:
            self.not_cured.append(f"There is a new fault: {_reasons(unjudged)}.")
        self._judged += [(each.call, each.path) for each in faults if each.call is not None and each.path]

    def _judge_other_values(self) -> None:
        """Says what else is doubted or lost after the fix, and what else it changed."""
        for finding in _warnings(self.after):
            if not _is_about(finding, self._judged):
                self.not_cured.append(f"A doubt remains{_about(finding)}: {finding.message}.")
                if finding.call is not None and finding.path is not None:
                    self._judged.append((finding.call, finding.path))
        for faulty in self.judged_after.faulty_values:
            free = self.judged_after.baseline_value(faulty.call, faulty.path)
            is_stated = self.judged_after.stated.has(self.after.calls[faulty.call].name, faulty.path, free)
            if is_stated and not _is_among(faulty.call, faulty.path, self._judged):
                got = _shown(self.after.value_at(faulty.call, faulty.path))
                asked = _shown(free)
                self.not_cured.append(f"{self._name(faulty.call, faulty.path)} is {got}, and not {asked} as you asked.")
                self._judged.append((faulty.call, faulty.path))
        changes = changes_between(self.before, self.after)
        for change in [] if isinstance(changes, NotComparable) else changes:
            if change.call is None or change.path is None or _is_among(change.call, change.path, self._judged):
                continue
            old = UNSET if change.kind == "added" else change.before
            new = UNSET if change.kind == "dropped" else change.after
            name = self._name(change.call, change.path)
            self.unknown.append(f"{name} was {_shown(old)} and is now {_shown(new)}, which you should check.")

    def _is_from_cure(self, error: Finding) -> bool:
        return error.code == "schema" and _is_about(error, self._restored)

    def _next_step(self, errors: list[Finding], *, is_from_cure: bool) -> str:
        if is_from_cure:
            because = f"The call is now invalid, because {_reasons(errors)}."
            return f"{because} That is the cure working: your agent must {_VALIDATE}."
        if errors:
            return f"The call is invalid, because {_reasons(errors)}. Your agent must {_VALIDATE}."
        if self.not_cured or self.unknown:
            return "The call is valid, so validation will not stop it. Your agent must check its values in another way."
        if any(self.after.value_at(call, path) is None for call, path in self._restored):
            return "The call is valid. Your agent must take null to mean that the value is not known, and ask the user."
        if self.after.guard and self.after.guard.action != "unchecked":
            return "The guard checked this call, and releases no invalid one. Your agent needs no change."
        return "This call is valid, but another may not be, so your agent must still validate each call."

    def _name(self, call: int, path: str) -> str:
        name = label(path) or "The call"
        return f"{name}, in call {call + 1}," if len(self.after.calls) > 1 and path else name


def _errors(result: LaneResult) -> list[Finding]:
    return [finding for finding in result.findings if finding.severity == "error"]


def _warnings(result: LaneResult) -> list[Finding]:
    return [finding for finding in result.findings if finding.severity == "warning"]


def _is_among(call: int, path: str, places: list[tuple[int, str]]) -> bool:
    return any(call == index and is_within(path, outer) for index, outer in places)


def _is_about(finding: Finding, places: list[tuple[int, str]]) -> bool:
    return finding.call is not None and finding.path is not None and _is_among(finding.call, finding.path, places)


def _about(finding: Finding) -> str:
    return f" about {label(finding.path)}" if finding.path else ""


def _equal(one: Any, other: Any) -> bool:
    if one is UNSET or other is UNSET:
        return one is other
    return same(one, other)


def _shown(value: Any) -> str:
    return LEFT_OUT if value is UNSET else show(value)


def _names(tools: list[str]) -> str:
    return one_line(" and ".join(dict.fromkeys(tools)))


def _reasons(errors: list[Finding]) -> str:
    """Some errors as the end of a sentence. A message about a key, rather than a value, lacks its subject."""
    reasons = []
    for error in errors[:_MAX_REASONS]:
        subject = f"{label(error.path)} " if error.message.startswith("is ") else ""
        reasons.append(subject + error.message)
    if len(errors) > _MAX_REASONS:
        reasons.append(f"it has {count(len(errors) - _MAX_REASONS, 'other fault')}")
    return ", and ".join(reasons) or "it is incomplete"
