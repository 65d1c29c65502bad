"""The counts that a report shows, each with the cases behind it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from strictui.checks.turn.judged import EFFECTS, Effect
from strictui.model.result import WORDS, Word
from strictui.report.words import word_text
from strictui.runs.bench.scores import Outcomes, RunScores
from strictui.runs.store.runs import BenchRun
from strictui.util.errors import InputError, did_you_mean
from strictui.util.text import count, one_line

POLICY = "policy"  # stands where a lane's name does, for what the policy would get
# The keys of Outcomes that are no word.
OutcomeKey = Literal[
    "wrong_by_model", "wrong_by_mask", "declined_possible", "not_run", "refused", "unchecked", "cut_in_thought", "error"
]
Counted = Word | Effect | OutcomeKey
COUNTED: tuple[Counted, ...] = (*WORDS, *EFFECTS, *get_args(OutcomeKey))
BAR_PARTS: tuple[Counted, ...] = (*WORDS, "not_run")
_NEED_EXPECTED_CALLS = ("right", "silently_wrong", "wrong_by_model", "wrong_by_mask", "declined_possible")
_TEXTS: dict[Counted, str] = {word: word_text(word) for word in WORDS} | {
    "wrong_by_model": "silently wrong by the model",
    "wrong_by_mask": "silently wrong by the mask",
    "declined_possible": "declined though possible",
    "not_run": "not run",
    "refused": "invalid",
    "unchecked": "valid",
}
# Each follows "cases", and takes the lane's name. Any other count is "in which it was" its words.
_CLAUSES: dict[Counted, str] = {
    "harmed": "that {} harmed",
    "helped": "that {} helped",
    "same": "that {} left the same",
    "unknown": "in which the effect of {} is unknown",
    "declined": "that {} declined",
    "declined_possible": "that {} declined, though they were possible",
    "no_call": "in which {} made no call",
    "failed": "in which {} failed",
    "not_run": "whose level in {} was not run",
    "cut_in_thought": "in which {} ran out of tokens while thinking",
    "error": "in which the request of {} failed",
}
_MEANINGS: dict[Counted, str] = {
    "silently_wrong": "Silently wrong is a valid call that is not what was asked for, so it gets executed.",
    "valid": "Valid is a call whose right answer is not known, since its case expects none.",
    "changed": "Changed is a valid call with a sign that the mask changed a value.",
    "invalid": "Invalid is a call that breaks its schema, which only an agent that validates will catch.",
    "declined": "Declined is the guard's words in place of a call.",
    "not_run": "Not run is a turn whose level this run did not try.",
}


def words_for(counted: Counted) -> str:
    return _TEXTS.get(counted, counted)


@dataclass(frozen=True)
class CaseGroup:
    """The cases behind one count: of a lane or the policy, or of one tool in a lane."""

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
        """Such as "5 silently wrong"."""
        return f"{len(self.numbers):,} {self.words}"

    @property
    def title(self) -> str:
        """Such as "5 cases of set_dose in which strict was silently wrong"."""
        of_tool = "" if self.tool is None else f" of {one_line(self.tool, 80)}"
        clause = _CLAUSES.get(self.counted, f"in which {{}} was {self.words}")
        subject = "the policy" if self.is_policy else self.lane
        return f"{count(len(self.numbers), 'case')}{of_tool} {clause.format(subject)}"

    @property
    def is_policy(self) -> bool:
        return self.lane == POLICY


def numbers_of(outcomes: Outcomes, counted: Counted) -> list[int]:
    """The cases behind a word, or behind a key of the JSON."""
    match counted:
        case "valid":
            return _without(outcomes.unchecked, outcomes.changed)
        case "invalid":
            return outcomes.refused
        case "failed":
            return sorted(outcomes.error + outcomes.cut_in_thought)
    numbers: list[int] = getattr(outcomes, counted)
    return numbers


def _without(numbers: list[int], others: Iterable[int]) -> list[int]:
    left_out = set(others)
    return [number for number in numbers if number not in left_out]


def tool_groups(lane: str, outcomes: Outcomes, tool: str) -> list[CaseGroup]:
    """The counts of one tool in a lane. They say who made a wrong call, and which declines were needless."""
    parts: dict[Counted, list[int]] = {}
    for word in WORDS:
        parts[word] = numbers_of(outcomes, word)
        if word == "silently_wrong":
            parts[word] = _without(outcomes.silently_wrong, outcomes.wrong_by_mask + outcomes.wrong_by_model)
            parts |= {"wrong_by_mask": outcomes.wrong_by_mask, "wrong_by_model": outcomes.wrong_by_model}
        elif word == "declined":
            parts[word] = _without(outcomes.declined, outcomes.declined_possible)
            parts["declined_possible"] = outcomes.declined_possible
    return [CaseGroup(lane, counted, numbers, tool) for counted, numbers in parts.items() if numbers]


@dataclass(frozen=True)
class Bar:
    """What the agent would get from a lane or the policy. Its groups hold each case once, and may be empty."""

    label: str
    outcomes: Outcomes
    groups: list[CaseGroup]


def bars(outcomes: dict[str, Outcomes], labels: dict[str, str]) -> list[Bar]:
    """A bar for each lane of `labels`. They all have the same parts, so that their counts can stand in columns."""
    shown = {lane: outcomes[lane] for lane in labels}
    parts = {part for each in shown.values() for part in BAR_PARTS if numbers_of(each, part)}
    if parts & {"right", "silently_wrong"}:  # then a count of none is known too
        parts |= {"right", "silently_wrong"}
    ordered = [part for part in BAR_PARTS if part in parts]
    return [
        Bar(labels[lane], each, [CaseGroup(lane, part, numbers_of(each, part)) for part in ordered])
        for lane, each in shown.items()
    ]


def possible_declines(shown: list[Bar]) -> str:
    """How many of the declined requests were possible, in the first bar that has any. It may be empty."""
    for bar in shown:
        if declined := bar.outcomes.declined:
            if not any(each.outcomes.right or each.outcomes.silently_wrong for each in shown):
                return "Nothing shows whether the declined requests were possible."
            possible = len(bar.outcomes.declined_possible)
            if len(declined) == 1:
                return f"The one declined request was {'possible' if possible else 'not possible'}."
            verb = "was" if possible == 1 else "were"
            return f"Of {count(len(declined), 'declined request')}, {possible or 'none'} {verb} possible."
    return ""


def bars_note(shown: list[Bar]) -> str:
    """What the parts of some bars mean."""
    parts = [group.counted for group in shown[0].groups] if shown else []
    return " ".join(filter(None, [possible_declines(shown), *(_MEANINGS.get(part) for part in parts)]))


class Anchors:
    """A name for each group that a document links to. It holds no outside text, so it is safe in any link."""

    def __init__(self, scores: RunScores, groups: Iterable[CaseGroup]) -> None:
        self._tools = {name: index for index, name in enumerate(scores.advice, 1)}
        self._lanes = {name: index for index, name in enumerate([POLICY, *scores.lanes])}
        self.groups = [group for group in groups if group.numbers]

    def of(self, group: CaseGroup) -> str:
        tool = "" if group.tool is None else f"-tool{self._tools[group.tool]}"
        return f"lane{self._lanes[group.lane]}-{group.counted}{tool}"


def parse_count(run: BenchRun, text: str) -> tuple[str, Counted]:
    """The lane and the count that LANE:WHAT names."""
    lane, _, what = text.rpartition(":")
    if not lane:
        raise InputError(f"--cases takes a lane and a count, such as {run.lanes[-1]}:invalid.")
    if lane != POLICY:
        run.require_lane(lane)
    for counted in COUNTED:
        if counted == what:
            return lane, counted
    raise InputError(f"No count is called {what!r}.{did_you_mean(what, COUNTED)} Give one of {', '.join(COUNTED)}.")


def chosen_group(scores: RunScores, lane: str, counted: Counted, tool: str | None) -> CaseGroup:
    """Raises InputError for a count that the run cannot know, since an empty list would read as none."""
    if tool is not None and tool not in scores.advice:
        hint = did_you_mean(tool, list(scores.advice))
        raise InputError(
            f"{scores.run} has no tool {tool}.{hint} It has {one_line(', '.join(scores.advice)) or 'none'}."
        )
    if counted in EFFECTS:
        return _effect_group(scores, lane, counted, tool)
    if counted in _NEED_EXPECTED_CALLS and not scores.has_expected_calls:
        raise InputError(
            f"It is not known which turns of {lane} were {words_for(counted)}, because none could be compared "
            f"with expected calls. See {lane}:valid."
        )
    outcomes = scores.policy_outcomes if lane == POLICY else scores.outcomes[lane]
    numbers = numbers_of(outcomes, counted)
    unknown = outcomes.unchecked if counted in _NEED_EXPECTED_CALLS else []
    if counted != "not_run":
        unknown = sorted(unknown + outcomes.not_run)
    if tool is not None:
        its_cases = scores.advice[tool].cases
        numbers = [number for number in numbers if number in its_cases]
        unknown = [number for number in unknown if number in its_cases]
    return CaseGroup(lane, counted, numbers, tool, unknown)


def _effect_group(scores: RunScores, lane: str, effect: Counted, tool: str | None) -> CaseGroup:
    if lane not in scores.effects:
        raise InputError(f"{lane} has no mask of its own to harm or help. Name another lane, or see {lane}:invalid.")
    effects = scores.effects[lane] if tool is None else scores.advice[tool].lanes.get(lane)
    if effect == "unknown":
        return CaseGroup(lane, effect, effects.unknown if effects else [], tool)
    if effects is None or not effects.known:
        to_tool = "" if tool is None else f" to {tool}"
        fix = f"See {lane}:unknown." if effects and effects.unknown else "It has no such turn yet."
        raise InputError(f"Nothing is known of what {lane} did{to_tool}. {fix}")
    return CaseGroup(lane, effect, getattr(effects, effect), tool, effects.unknown)
