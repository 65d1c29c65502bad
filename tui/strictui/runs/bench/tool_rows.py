"""A tool's answer in a run's report."""

from collections.abc import Iterable
from dataclasses import dataclass

from strictui.probe.policy import DEFAULT_LEVEL, ToolLevel
from strictui.report.document import Entry, Facts, Link, Span, Text, divided, with_commands
from strictui.report.words import TONE_MARKS, Tone
from strictui.runs.bench.case_groups import CaseGroup, link_to, tool_groups
from strictui.runs.bench.scores import Basis, Example, NoLevel, ToolAdvice
from strictui.util.text import duration, one_line

_NO_LEVEL: dict[NoLevel, str] = {
    "cannot_use": "this model cannot use the tool",
    "needs_plugin": "needs the plugin",
    "unknown": "unknown",
    "too_few": "too few turns",
    "not_run": "no level",
    "untried": "no trial could be made",
    "not_offered": "not offered",
    "never_called": "never called",
}
_BASES: dict[Basis, str] = {"trial": "by trial", "traffic": "by traffic"}
_LEVEL_TONES: dict[ToolLevel, Tone] = {"guarded": "good", "strict": "good", "typed": "accent", "envelope": "warning"}
_SOUND = ("right", "valid", "declined")  # the counts that leave a tool its tick
_LANE_ORDER = ("guarded", "strict", "typed")
WHY = "Why"  # the label of a tool's reason
_LONGEST_NAME = 64  # characters, as OpenAI allows a tool


@dataclass(frozen=True)
class ToolRow:
    """One tool of a report. A text is empty where there is nothing to say."""

    name: str
    advice: ToolAdvice
    chosen: ToolLevel | None = None  # the level that the user gave it in place of the recommended one

    @property
    def level(self) -> ToolLevel | None:
        return self.chosen or self.advice.level

    @property
    def lane(self) -> str:
        """The lane that shows what the agent gets: that of its level, or else the nearest that was run."""
        if self.level:
            return self.level
        return self.lanes[0] if self.lanes else DEFAULT_LEVEL

    @property
    def lanes(self) -> list[str]:
        """Those that have its turns, but for loose."""
        return in_report_order([lane for lane in self.advice.outcomes if lane != "loose"])

    def groups(self, lane: str) -> list[CaseGroup]:
        return tool_groups(lane, self.advice.outcomes[lane], self.name) if lane in self.advice.outcomes else []

    @property
    def mark(self) -> Span:
        """How it stands at its level."""
        groups = self.groups(self.lane)
        tone: Tone = "good" if groups and self.advice.basis else "note"
        if self.advice.no_level == "cannot_use":
            tone = "bad"
        elif self.advice.no_level == "needs_plugin" or any(group.counted not in _SOUND for group in groups):
            tone = "warning"
        return Span(TONE_MARKS[tone], tone)

    @property
    def deploy(self) -> str:
        """Its level, or in a few words why it has none."""
        if self.level:
            return self.level
        assert self.advice.no_level
        return _NO_LEVEL[self.advice.no_level]

    @property
    def basis(self) -> str:
        """What its level rests on."""
        if self.chosen:
            return "by your choice"
        if self.advice.basis:
            return _BASES[self.advice.basis]
        return "by default" if self.level else ""

    @property
    def worst_cases(self) -> dict[str, Example]:
        """The worst thing that a mask did to its calls: in strict, and in the lane which it is shown in."""
        effects = {lane: self.advice.lanes.get(lane) for lane in ("strict", self.lane)}
        return {lane: each.worst for lane, each in effects.items() if each and each.worst}

    @property
    def cost(self) -> str:
        """What a turn costs at its level or, where that lane was not run, in the nearest that was."""
        lane = next((name for name in (self.lane, *self.lanes) if name in self.advice.lanes), None)
        effects = self.advice.lanes[lane] if lane else None
        parts = []
        if effects and effects.mask_ms is not None:
            parts.append(f"mask {duration(effects.mask_ms)}")
        if effects and effects.added_tokens is not None:
            tokens = round(effects.added_tokens)
            parts.append(f"{tokens:+} {'token' if abs(tokens) == 1 else 'tokens'}")
        return f"{' and '.join(parts)} a turn, in {lane}" if parts else ""

    def entry(self, *, is_brief: bool = False) -> Entry:
        """A brief one has only its own level beside strict, and a reason only where its worst case is not that."""
        lanes = [lane for lane in self.lanes if not is_brief or lane in (self.lane, "strict")]
        counts = {f"In {lane}": divided((group.span for group in self.groups(lane)), " · ") for lane in lanes}
        facts: dict[str, Text] = {}
        is_plain = self.level == "guarded" and self.advice.is_harmed_by("strict")
        if not (is_brief and (is_plain or self.advice.no_level == "not_run")):
            choice = f"You chose {self.chosen}, in place of {self.advice.level or 'no level'}. " if self.chosen else ""
            facts[WHY] = with_commands(choice + self.advice.reason)
        facts |= {f"Worst in {lane}": self._worst(lane, worst) for lane, worst in self.worst_cases.items()}
        if self.cost and not is_brief:
            facts["Cost"] = self.cost
        name = [self.mark, Span(" "), Span(one_line(self.name, _LONGEST_NAME), role="name")]
        return Entry(name, self._verdict(), counts, Facts(facts))

    def _verdict(self) -> Text:
        badge = Span(self.level or "no level", _LEVEL_TONES[self.level] if self.level else "note", "badge")
        grounds = self.basis if self.level else self.deploy
        return badge if grounds == badge.text else divided([badge, Span(grounds, "note")], ", ")

    def _worst(self, lane: str, worst: Example) -> list[Span]:
        title = f"The worst case of {one_line(self.name, _LONGEST_NAME)} in {lane}"
        link = link_to((lane, "worst", self.name), title, [worst.case])
        spans = [Span(f"{worst.text} (#{worst.case})", "bad", link=link)]
        harmed = CaseGroup(lane, "harmed", self.advice.lanes[lane].harmed, self.name)
        if len(harmed.numbers) > 1:
            spans += [Span(", "), Span(f"one of {len(harmed.numbers):,}", link=harmed.link)]
        return spans

    @property
    def links(self) -> list[Link]:
        """Those of its entry: to its worst cases, and from its counts."""
        worst = [span.link for lane, each in self.worst_cases.items() for span in self._worst(lane, each) if span.link]
        return [*worst, *(group.link for lane in self.lanes for group in self.groups(lane))]


def in_report_order(lanes: Iterable[str]) -> list[str]:
    """Some lanes, with those of the verdict first."""
    return sorted(lanes, key=lambda lane: _LANE_ORDER.index(lane) if lane in _LANE_ORDER else len(_LANE_ORDER))
