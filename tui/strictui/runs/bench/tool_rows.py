"""A tool's answer in the words that every report uses: the app's, the terminal's, Markdown and HTML."""

from dataclasses import dataclass
from typing import Literal

from strictui.probe.policy import DEFAULT_LEVEL, ToolLevel
from strictui.runs.bench.case_groups import CaseGroup, tool_groups
from strictui.runs.bench.scores import Basis, NoLevel, RunScores, ToolAdvice
from strictui.util.text import duration

Standing = Literal["faulty", "unusable", "clean", "unknown"]
MARKS: dict[Standing, str] = {"faulty": "⚠", "unusable": "✗", "clean": "✓", "unknown": "·"}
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
_SOUND = ("right", "valid", "declined")  # the counts that leave a tool its tick
_LANE_ORDER = ("guarded", "strict", "typed")
MOST_UNCALLED_ROWS = 2  # more tools than this that were never called share one row


@dataclass(frozen=True)
class WorstCase:
    """The worst thing that one lane's mask did to a tool's calls."""

    lane: str
    case: int  # its number
    change: str  # such as "mg 1500 → 150"
    group: CaseGroup  # all the cases that the lane harmed

    @property
    def label(self) -> str:
        return f"worst in {self.lane}"

    @property
    def text(self) -> str:
        return f"{self.change} (#{self.case})"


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

    def counts(self, lane: str) -> str:
        """Such as "6 right · 2 silently wrong by the model"."""
        if self.advice.outcomes and lane not in self.advice.outcomes:
            return "not run"
        return " · ".join(group.text for group in self.groups(lane))

    @property
    def standing(self) -> Standing:
        if self.advice.no_level == "cannot_use":
            return "unusable"
        groups = self.groups(self.lane)
        if self.advice.no_level == "needs_plugin" or any(group.counted not in _SOUND for group in groups):
            return "faulty"
        return "clean" if groups and self.advice.basis else "unknown"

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
    def worst_cases(self) -> list[WorstCase]:
        """That of strict, and that of the lane which it is shown in."""
        found = []
        for lane in dict.fromkeys(("strict", self.lane)):
            effects = self.advice.lanes.get(lane)
            if effects and effects.worst:
                group = CaseGroup(lane, "harmed", effects.harmed, self.name)
                found.append(WorstCase(lane, effects.worst.case, effects.worst.text, group))
        return found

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

    @property
    def all_groups(self) -> list[CaseGroup]:
        """Each count that a report may show of it."""
        return [*(group for lane in self.lanes for group in self.groups(lane)), *(w.group for w in self.worst_cases)]


def in_report_order(lanes: list[str]) -> list[str]:
    """Some lanes, with those of the verdict first."""
    return sorted(lanes, key=lambda lane: _LANE_ORDER.index(lane) if lane in _LANE_ORDER else len(_LANE_ORDER))


def trial_note(scores: RunScores) -> str:
    """What to bear in mind of the counts. It is empty where no trial made a case."""
    made = scores.trial_cases
    if not made:
        return ""
    if all(made == lane.cases for lane in scores.lanes.values()):
        return "A trial's cases are meant to tempt the model, so these counts are not rates."
    return f"A trial made {made:,} of these cases. They are meant to tempt the model, so the counts are not rates."


def split_uncalled(rows: list[ToolRow]) -> tuple[list[ToolRow], list[str]]:
    """The tools that get a row each, and the names of those that share one because they were never called."""
    uncalled = [row.name for row in rows if row.advice.no_level == "never_called"]
    if len(uncalled) <= MOST_UNCALLED_ROWS:
        return rows, []
    return [row for row in rows if row.advice.no_level != "never_called"], uncalled
