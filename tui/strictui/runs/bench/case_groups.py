"""The counts that a report shows, each with the cases behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from strictui.checks.effect import EFFECTS, Effect
from strictui.runs.bench.scores import LaneEffects, RunScores, TurnClass
from strictui.runs.store.runs import BenchRun, StoredCase
from strictui.util.errors import InputError, did_you_mean
from strictui.util.text import count, one_line

Counted = Effect | TurnClass
CLASSES: tuple[TurnClass, ...] = get_args(TurnClass)
COUNTED: tuple[Counted, ...] = (*EFFECTS, *CLASSES)
_WORDS: dict[Counted, str] = {
    "unchecked": "valid but unchecked",
    "silently_wrong": "silently wrong",
    "no_call": "no call",
    "cut_in_thought": "ran out while thinking",
    "error": "failed",
}
# Each follows "cases", and takes the lane's name.
_CLAUSES: dict[Counted, str] = {
    "harmed": "that {} harmed",
    "helped": "that {} helped",
    "same": "that {} left the same",
    "unknown": "in which the effect of {} is unknown",
    "right": "in which {} was right",
    "unchecked": "in which {} was valid but unchecked",
    "refused": "in which {} was refused",
    "silently_wrong": "in which {} was silently wrong",
    "declined": "that {} declined",
    "no_call": "in which {} made no call",
    "cut_in_thought": "in which {} ran out of tokens while thinking",
    "error": "in which the request of {} failed",
}
_MEANINGS: dict[TurnClass, str] = {
    "right": "Right is valid, and what was asked for.",
    "refused": "Refused is invalid, so an agent can catch it.",
    "silently_wrong": "Silently wrong is valid, and not what was asked for, so it gets executed.",
}


def words_for(counted: Counted) -> str:
    return _WORDS.get(counted, counted)


@dataclass(frozen=True)
class CaseGroup:
    """The cases behind one count: of a lane, or of one tool in it."""

    lane: str
    counted: Counted
    numbers: list[int]
    tool: str | None = None
    unknown: Sequence[int] = ()  # the cases of which it cannot be told whether they belong here

    @property
    def words(self) -> str:
        return words_for(self.counted)

    @property
    def text(self) -> str:
        """Such as "5 harmed"."""
        return f"{len(self.numbers):,} {self.words}"

    @property
    def title(self) -> str:
        """Such as "5 cases of set_dose that strict harmed"."""
        of_tool = "" if self.tool is None else f" of {one_line(self.tool, 80)}"
        return f"{count(len(self.numbers), 'case')}{of_tool} {_CLAUSES[self.counted].format(self.lane)}"


def effect_groups(lane: str, effects: LaneEffects | None, tool: str | None = None) -> list[CaseGroup]:
    """The counts worth showing. A count of no harm is one, unless no turn is known."""
    if effects is None:
        return []
    groups = [CaseGroup(lane, effect, getattr(effects, effect), tool) for effect in EFFECTS]
    return [group for group in groups if group.numbers or (group.counted == "harmed" and effects.known)]


def outcome_groups(scores: RunScores, lane: str) -> list[CaseGroup]:
    """The parts of a lane's bar, which hold each of its cases once. A count that cannot be known is left out."""
    always = ("refused",) if scores.lanes[lane].right is None else ("right", "refused", "silently_wrong")
    groups = [CaseGroup(lane, name, getattr(scores.outcomes[lane], name)) for name in CLASSES]
    return [group for group in groups if group.numbers or (group.counted in always and _is_answered(scores, lane))]


def _is_answered(scores: RunScores, lane: str) -> bool:
    return scores.lanes[lane].turns > scores.lanes[lane].cut_in_thought_turns


def outcomes_note(scores: RunScores) -> str:
    """What the parts of the bars mean, and what they cannot show."""
    has_unchecked = any(outcomes.unchecked for outcomes in scores.outcomes.values())
    if not any(_is_answered(scores, lane) for lane in scores.lanes):
        return "No reply could be judged."
    if all(lane.right is None for lane in scores.lanes.values()):
        why = "These cases have no expected calls, so it is not known whether a valid call is right or silently wrong."
        return f"{why} {_MEANINGS['refused']}"
    sentences = list(_MEANINGS.values())
    for name, lane in scores.lanes.items():
        if lane.declined:
            possible = f"{lane.declined_possible:,} of the {lane.declined:,} in {name}"
            sentences.append(f"Declined is the guard's words in place of a call, and {possible} expected a call.")
    if has_unchecked:
        sentences.append("An unchecked case has no expected calls, so it may be right or silently wrong.")
    return " ".join(sentences)


class Anchors:
    """A name for each group that a document links to. It holds no outside text, so it is safe in any link."""

    def __init__(self, scores: RunScores) -> None:
        self._tools = {name: index for index, name in enumerate(scores.advice, 1)}
        self._lanes = {name: index for index, name in enumerate(scores.lanes, 1)}
        groups = [group for lane in scores.lanes for group in outcome_groups(scores, lane)]
        for lane, effects in scores.effects.items():
            groups += effect_groups(lane, effects)
            for name, tool in scores.advice.items():
                groups += effect_groups(lane, tool.lanes.get(lane), name)
        self.groups = [group for group in groups if group.numbers]

    def of(self, group: CaseGroup) -> str:
        tool = "" if group.tool is None else f"-tool{self._tools[group.tool]}"
        return f"lane{self._lanes[group.lane]}-{group.counted}{tool}"


def parse_count(run: BenchRun, text: str) -> tuple[str, Counted]:
    """The lane and the count that LANE:WHAT names."""
    lane, _, what = text.rpartition(":")
    if not lane:
        raise InputError(f"--cases takes a lane and a count, such as {run.lanes[-1]}:refused.")
    run.require_lane(lane)
    for counted in COUNTED:
        if counted == what:
            return lane, counted
    raise InputError(f"No count is called {what!r}.{did_you_mean(what, COUNTED)} Give one of {', '.join(COUNTED)}.")


def chosen_group(scores: RunScores, lane: str, counted: Counted, tool: str | None) -> CaseGroup:
    """Raises InputError for a count that the run cannot know, since an empty list would read as none.

    An outcome is not counted by tool, so its numbers are the whole lane's, and `concerns` chooses among them.
    """
    if tool is not None and tool not in scores.advice:
        hint = did_you_mean(tool, list(scores.advice))
        raise InputError(
            f"{scores.run} has no tool {tool}.{hint} It has {one_line(', '.join(scores.advice)) or 'none'}."
        )
    if counted in CLASSES:
        needs_expected = counted in ("right", "silently_wrong")
        if needs_expected and scores.lanes[lane].right is None:
            raise InputError(
                f"It is not known which turns of {lane} were {words_for(counted)}, because none could be compared "
                f"with expected calls. See {lane}:unchecked."
            )
        outcomes = scores.outcomes[lane]
        return CaseGroup(lane, counted, getattr(outcomes, counted), tool, outcomes.unchecked if needs_expected else [])
    if lane not in scores.effects:
        raise InputError(f"The {lane} lane has no mask to harm or help. Name another lane, or see {lane}:refused.")
    effects = scores.effects[lane] if tool is None else scores.advice[tool].lanes.get(lane)
    if counted == "unknown":
        return CaseGroup(lane, counted, effects.unknown if effects else [], tool)
    if effects is None or not effects.known:
        to_tool = "" if tool is None else f" to {tool}"
        fix = f"See {lane}:unknown." if effects and effects.unknown else "It has no such turn yet."
        raise InputError(f"Nothing is known of what {lane} did{to_tool}. {fix}")
    return CaseGroup(lane, counted, getattr(effects, counted), tool, effects.unknown)


def concerns(stored: StoredCase, tool: str) -> bool:
    """Whether any lane called a tool in a case, or the case is of its trial."""
    trial = stored.case.settings.schema_trial
    if trial and trial.tool == tool:
        return True
    return any(tool in result.calls_by_tool for result in stored.results.values())
