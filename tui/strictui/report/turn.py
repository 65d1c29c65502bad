"""The one view of a turn. The playground, the demo, pins, Traffic, the commands and the exports only paint it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import UNSET

from strictui.checks.reply.obstacles import Obstacle, obstacle_of
from strictui.checks.turn.changes import group_equal
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.checks.turn.judged_turn import JudgedTurn, judge_turn
from strictui.model.case import Case, ExpectedCall
from strictui.model.findings import Finding
from strictui.model.result import LaneResult
from strictui.report import words
from strictui.report.calls import DIFFERS, SAME_AS_LOOSE, CallView, align, without_repeats
from strictui.report.summary import TONES, summarise
from strictui.report.words import Line, finding_line
from strictui.util.jsondata import dumps, label, show
from strictui.util.text import count, one_line, shorten

LONGEST_TEXT = 2000  # characters of a prompt, a reply or a value, where they are not folded
_MOST_PLAIN_VALUES = 40  # of a call; those with a mark are always shown
_MOST_LISTED = 50  # of a lane's harms or changes
_OBSTACLES: dict[Obstacle, str] = {"too_long": "too long", "not_replayable": "not sent"}


class TurnView:
    """A turn's lanes side by side. One that was repeated has a lane for each different answer, the commonest first."""

    def __init__(self, judged: JudgedTurn, repeats: Sequence[JudgedTurn] = ()) -> None:
        self.case = judged.case
        self._rounds = [judged, *repeats]
        self.lanes: list[LaneView] = []
        for answers in zip(*(each.lanes for each in self._rounds), strict=False):
            groups = group_equal(answers, lambda lane: lane.result)
            for number, group in enumerate(groups, 1):
                name = group[0].label if len(groups) == 1 else f"{group[0].label} #{number}"
                share = f"{len(group)} of {len(answers)}" if repeats else ""
                self.lanes.append(LaneView(self, len(self.lanes), group[0], name, share))

    @staticmethod
    def of(*lanes: JudgedLane) -> TurnView:
        """Some lanes that were each judged in a turn of their own, set beside the first of them."""
        return TurnView(JudgedTurn(lanes[-1].case, list(lanes)))

    @cached_property
    def calls(self) -> list[CallView]:
        """The lanes' calls, field by field, with those that a guard held back."""
        return align([lane.judged for lane in self.lanes])

    @cached_property
    def summary(self) -> Line:
        """The sentence on what happened or, of some repeats, the commonest of those in the worst tone."""
        summaries = Counter(map(summarise, self._rounds))
        worst = min(summaries, key=lambda summary: (TONES.index(summary.tone), -summaries[summary]))
        if len(self._rounds) == 1:
            return worst
        clause = worst.text[0].lower() + worst.text[1:]
        return replace(worst, text=f"In {summaries[worst]} of {summaries.total()} repeats, {clause}")

    @property
    def expected(self) -> str:
        """What its case expects. It is empty where that is nothing in particular."""
        expected = self.case.settings.expected
        if expected is None:
            return ""
        if expected == "any":
            return "any call"
        if self.case.settings.schema_trial and not expected:
            return "no call, since the request cannot be met within the schema"
        return "; ".join(map(_expected_call, expected)) or "no call"


def lone_view(case: Case, result: LaneResult) -> LaneView:
    """A reply that has no other lane beside it, such as one that passed the tap."""
    return TurnView(judge_turn(case, [result])).lanes[0]


@dataclass(frozen=True, eq=False)
class LaneView:
    """One lane's answer in a turn."""

    turn: TurnView
    index: int  # among the turn's lanes, and so in each of its calls and fields
    judged: JudgedLane
    name: str
    share: str  # of the repeats that gave this answer

    @property
    def result(self) -> LaneResult:
        return self.judged.result

    @property
    def heading(self) -> str:
        """Its name, with the levels that the probe reported."""
        return self.name + words.heading(self.result).removeprefix(self.result.label)

    @property
    def obstacle(self) -> Obstacle | None:
        return obstacle_of(self.turn.case, self.result)

    @property
    def verdict(self) -> Line:
        """What the agent gets."""
        verdict = words.verdict(self.judged.word)
        return replace(verdict, text=f"{verdict.text}: {_OBSTACLES[self.obstacle]}") if self.obstacle else verdict

    @property
    def doubts(self) -> int:
        """How many values are to be checked, unless the verdict already says more."""
        return 0 if self.judged.word in ("changed", "silently_wrong") else self.judged.written.doubts

    @property
    def effect(self) -> Line | None:
        """What its mask did. Loose has none."""
        judged = self.judged
        if judged.label == "loose":
            return None
        if judged.why_unknown:
            return Line(f"unknown, because {words.WHY_UNKNOWN[judged.why_unknown]}", "unknown")
        if judged.harms:
            return Line(_listed("harmed", [words.harm_text(harm) for harm in judged.harms]), "warning")
        changes = [words.change_text(change) for change in judged.changes or []]
        if judged.effect == "helped":
            return Line(_listed("helped", changes), "good")
        return Line(_listed("did no harm", changes), "note")

    @property
    def error(self) -> list[Line]:
        """The error of its request, if it has one."""
        return [Line(one_line(self.result.error, LONGEST_TEXT), "bad", "!")] if self.result.error else []

    @property
    def notes(self) -> list[str]:
        """What could not be measured or promised, and why."""
        result = self.result
        notes = ["Typed leaves this to your agent."] if _is_left_to_validation(self.judged.written) else []
        notes += result.caveats
        if result.masked and result.xray and (why := result.xray.unavailable or result.xray.unlocated):
            notes.append(words.no_xray(why))
        return notes

    @property
    def gist(self) -> str:
        """Its error, its calls or its words, for where there is only a line."""
        result = self.result
        calls = [
            f"{each.name} {each.arguments if each.decoded is None else dumps(each.decoded)}" for each in result.calls
        ]
        return result.error or ", ".join(calls) or result.text or str(self.verdict)

    def transcript(self, longest: int = LONGEST_TEXT) -> list[Line]:
        """All of it as it was written, with each call's findings under that call. What went wrong comes first."""
        result = self.result
        lines = [*self.error, *map(finding_line, result.findings_of(None)), *self._thought()]
        lines += [Line(one_line(step.text, longest), "note", place=step.name) for step in result.steps]
        if text := result.text.strip():
            lines.append(Line(text))
        for index, call in enumerate(result.calls):
            lines.append(Line(one_line(call.arguments, longest), place=call.name or words.NO_NAME))
            lines += [replace(line, depth=1) for line in self._finding_lines(result.findings_of(index))]
        return lines + [Line(note, "note", words.MARKS["note"]) for note in self.notes]

    @property
    def reply(self) -> list[Line]:
        """Its words and the calls that the agent gets, with a line for each value. `remarks` has the findings."""
        lines = self._thought()
        if text := self.result.text.strip():
            lines.append(Line(shorten(text, LONGEST_TEXT)))
        own = {each.index: call for call in self.turn.calls if (each := call.lanes[self.index])}
        for index in range(len(self.result.calls)):
            lines += self._call_lines(own[index])
        return lines

    @property
    def remarks(self) -> list[Line]:
        """The findings and the error, less those that the expected calls, the verdict or the effect already tell."""
        lines = self._finding_lines([each for each in self.result.findings if not self._is_told_otherwise(each)])
        lines = [replace(line, text=shorten(line.text, LONGEST_TEXT)) for line in lines]
        return lines if self.obstacle else lines + self.error

    def _thought(self) -> list[Line]:
        return [words.thought_line(self.result.reasoning)] if self.result.reasoning else []

    def _finding_lines(self, findings: list[Finding]) -> list[Line]:
        """A line for each finding, and one for all those on values that loose gave too."""
        own = [finding for finding in findings if finding in (self.judged.models_own or [])]
        lines = [finding_line(finding) for finding in without_repeats(findings) if finding not in own]
        if own:
            places = ", ".join(dict.fromkeys(label(finding.path) for finding in own))
            lines.append(Line(f"as in loose, so that is {words.OWN_DOING}", "note", SAME_AS_LOOSE, places))
        return lines

    def _is_told_otherwise(self, finding: Finding) -> bool:
        is_count_of_calls = finding.code == "unexpected" and finding.call is None
        return is_count_of_calls or any(harm.sign == finding for harm in self.judged.harms)

    def _call_lines(self, call: CallView) -> Iterator[Line]:
        own = call.lanes[self.index]
        assert own
        is_other_tool = call.lanes[0] is None and bool(self.turn.lanes[0].result.calls)
        yield Line(call.name or words.NO_NAME, "accent", DIFFERS if is_other_tool else "")
        if not own.is_readable:
            yield Line(shorten(own.call.arguments.strip(), LONGEST_TEXT), "bad", words.MARKS["error"], depth=1)
            return
        values = [value.line(LONGEST_TEXT) for value in call.values_of(self.index)]
        kept = [line for index, line in enumerate(values) if index < _MOST_PLAIN_VALUES or line.mark]
        yield from kept
        if len(kept) < len(values):
            yield Line(f"… and {count(len(values) - len(kept), 'more value')}", "note", depth=1)


def _is_left_to_validation(result: LaneResult) -> bool:
    """Whether a reply's only errors are the kind that the typed level is meant to let through."""
    errors = [finding for finding in result.findings if finding.severity == "error"]
    return bool(errors) and all(
        error.code == "schema" and error.call is not None and result.level_of(result.calls[error.call].name) == "typed"
        for error in errors
    )


def _listed(effect: str, texts: list[str]) -> str:
    if len(texts) > _MOST_LISTED:
        texts = [*texts[:_MOST_LISTED], f"and {len(texts) - _MOST_LISTED:,} more"]
    return f"{effect}: {'; '.join(texts)}" if texts else effect


def _expected_call(call: ExpectedCall) -> str:
    parts = [call.name]
    if call.arguments is not UNSET:
        parts.append(show(call.arguments, LONGEST_TEXT))
    if call.allowed is not UNSET:
        parts.append(f"with each value among {show(call.allowed, LONGEST_TEXT)}")
    return " ".join(parts)
