"""The counts that a report shows, each with the cases behind it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Literal, get_args

from strictui.checks.turn.judged_lane import EFFECTS, Effect
from strictui.model.result import WORDS, Word
from strictui.report.document import Link, Span
from strictui.report.words import verdict, word_text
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
_WRONG, _DECLINED = word_text("silently_wrong"), word_text("declined")
_NAMES: dict[Counted, Span] = {word: Span(word_text(word), verdict(word).tone) for word in WORDS} | {
    "wrong_by_model": Span(f"{_WRONG} by the model", "bad"),
    "wrong_by_mask": Span(f"{_WRONG} by the mask", "bad"),
    "declined_possible": Span(f"{_DECLINED} though possible", "warning"),
    "not_run": Span("not run", "note"),
    "refused": Span(word_text("invalid")),
    "unchecked": Span(word_text("valid")),
}
# Each follows "cases". Any other count is "in which it was" its words.
_CLAUSES: dict[Counted, str] = {
    "harmed": "that {lane} harmed",
    "helped": "that {lane} helped",
    "same": "that {lane} left the same",
    "unknown": "in which the effect of {lane} is unknown",
    "declined": "that {lane} {words}",
    "declined_possible": f"that {{lane}} {_DECLINED}, though they were possible",
    "no_call": "in which {lane} made {words}",
    "failed": "in which {lane} {words}",
    "not_run": "whose level in {lane} was not run",
    "cut_in_thought": "in which {lane} ran out of tokens while thinking",
    "error": "in which the request of {lane} failed",
}
# Each follows the count's words, and "is".
_MEANINGS: dict[Counted, str] = {
    "silently_wrong": "a valid call that is not what was asked for, so it gets executed",
    "valid": "a call whose right answer is not known, since its case expects none",
    "changed": "a call with a sign that the mask changed a value",
    "invalid": "a call that breaks its schema, which only an agent that validates will catch",
    "declined": "the guard's words in place of a call",
    "not_run": "a turn whose level this run did not try",
}


def name_of(counted: Counted) -> Span:
    return replace(_NAMES.get(counted, Span(counted)), role="count", kind=counted)


def meanings(parts: Iterable[Counted]) -> str:
    """A sentence for each of the words that need one."""
    return " ".join(f'"{name_of(part).text.capitalize()}" is {_MEANINGS[part]}.' for part in parts if part in _MEANINGS)


def link_to(key: tuple[str | None, ...], title: str, numbers: Sequence[int]) -> Link:
    """`key` tells the link from every other of its run. It may hold a tool's name, so the anchor is its hash."""
    return Link(f"cases-{blake2b(ascii(key).encode(), digest_size=5).hexdigest()}", title, numbers)


@dataclass(frozen=True)
class CaseGroup:
    """The cases behind one count: of a lane or the policy, or of one tool in a lane."""

    lane: str
    counted: Counted
    numbers: list[int]
    tool: str | None = None
    unknown: Sequence[int] = ()  # the cases of which it cannot be told whether they belong here

    @property
    def title(self) -> str:
        """Such as "5 cases of set_dose in which strict was silently wrong"."""
        of_tool = "" if self.tool is None else f" of {one_line(self.tool, 80)}"
        clause = _CLAUSES.get(self.counted, "in which {lane} was {words}")
        lane = "the policy" if self.lane == POLICY else self.lane
        words = name_of(self.counted).text
        return f"{count(len(self.numbers), 'case')}{of_tool} {clause.format(lane=lane, words=words)}"

    @property
    def link(self) -> Link:
        return link_to((self.lane, self.counted, self.tool), self.title, self.numbers)

    @property
    def span(self) -> Span:
        """Such as "5 silently wrong", as a link."""
        name = name_of(self.counted)
        return replace(name, text=f"{len(self.numbers):,} {name.text}", link=self.link)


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


def parts_in(shown: Collection[Outcomes]) -> list[Counted]:
    """The parts that some bars need between them."""
    parts = {part for each in shown for part in BAR_PARTS if numbers_of(each, part)}
    if parts & {"right", "silently_wrong"}:  # then a count of none is known too
        parts |= {"right", "silently_wrong"}
    return [part for part in BAR_PARTS if part in parts]


def possible_declines(shown: Collection[Outcomes]) -> str:
    """How many of the declined requests were possible, in the first bar that has any. It may be empty."""
    outcomes = next((each for each in shown if each.declined), None)
    if outcomes is None:
        return ""
    if not any(each.right or each.silently_wrong for each in shown):
        return f"Nothing shows whether the {_DECLINED} requests were possible."
    possible = len(outcomes.declined_possible)
    if len(outcomes.declined) == 1:
        return f"The one {_DECLINED} request was {'possible' if possible else 'not possible'}."
    verb = "was" if possible == 1 else "were"
    return f"Of {len(outcomes.declined):,} {_DECLINED} requests, {possible or 'none'} {verb} possible."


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
            f"It is not known which turns of {lane} were {name_of(counted).text}, because none could be compared "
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
