"""A benchmark's scores, with their intervals and tests. Shape and values are kept apart, and errors from both."""

import math
from dataclasses import dataclass
from typing import Literal

from msgspec import UNSET, UnsetType, field
from msgspec.structs import astuple

from strictui.checks.reply.obstacles import Obstacle
from strictui.checks.turn.judged_lane import WhyUnknown
from strictui.model.result import Usage
from strictui.probe.policy import ToolLevel
from strictui.runs.store.runs import RunState
from strictui.util.jsondata import Json
from strictui.util.records import Record

Z_95 = 1.959964
Interval = tuple[float, float]

Basis = Literal["traffic", "trial"]
NoLevel = Literal[
    "cannot_use", "needs_plugin", "unknown", "too_few", "not_run", "untried", "not_offered", "never_called"
]


def rate(part: float, whole: float) -> float | None:
    """The part divided by the whole, or None if the whole is zero."""
    return part / whole if whole else None


def wilson(part: int, whole: int) -> Interval | None:
    """Wilson's 95% interval for a rate, which stays honest near 0 and 1."""
    if not whole:
        return None
    centre = (part + Z_95**2 / 2) / (whole + Z_95**2)
    half_width = Z_95 * math.sqrt(part * (whole - part) / whole + Z_95**2 / 4) / (whole + Z_95**2)
    # At either end, rounding must not move the bound off 0 or 1.
    low = max(0.0, centre - half_width) if part else 0.0
    high = min(1.0, centre + half_width) if part < whole else 1.0
    return low, high


class PairedTest(Record, frozen=True):
    """How often a yes-or-no answer flipped between two lanes or runs, and the chance of that by luck."""

    pairs: int
    gained: int
    lost: int
    difference: float | None
    p_value: float | None = field(name="p")


@dataclass
class Paired:
    """A running count of two yes-or-no answers to the same cases."""

    pairs: int = 0
    both: int = 0  # yes before, and yes after
    gained: int = 0  # no, then yes
    lost: int = 0  # yes, then no

    def add(self, before: bool, after: bool) -> None:
        self.pairs += 1
        self.both += before and after
        self.gained += after and not before
        self.lost += before and not after

    @property
    def f1(self) -> float | None:
        """The F1 score of the later answers, with the earlier ones taken as the truth."""
        return rate(2 * self.both, 2 * self.both + self.gained + self.lost)

    @property
    def p_value(self) -> float | None:
        """McNemar's exact test: the chance of so uneven a split, were the two alike."""
        if not self.pairs:
            return None
        flips = self.gained + self.lost
        # The tail is a sum of binomial coefficients. Each comes from the one before, which is faster than math.comb.
        coefficient = 1
        tail = 1
        for k in range(min(self.gained, self.lost)):
            coefficient = coefficient * (flips - k) // (k + 1)
            tail += coefficient
        return min(1.0, float(2 * tail / 2**flips))

    def test(self) -> PairedTest:
        difference = rate(self.gained - self.lost, self.pairs)
        return PairedTest(self.pairs, self.gained, self.lost, difference, self.p_value)


class PairedCounts:
    """The three questions that are asked of each pair of turns."""

    def __init__(self) -> None:
        self.shape = Paired()  # is it valid?
        self.task = Paired()  # is it right?
        self.trigger = Paired()  # did it finish with tool calls?


class Latency(Record, frozen=True):
    """Of a turn, in milliseconds."""

    p50: float | None
    p95: float | None


class MaskTotals(Record, frozen=True):
    """The mask's cost, over the turns in which it was measured."""

    steps: int
    tokens: int  # that were generated under a mask, thoughts included
    total_ms: float
    compile_ms: float
    ms_per_token: float | None


class Scores(Record, frozen=True):
    """The scores of some turns in which the server did not fail. A figure with nothing to count is None."""

    turns: int
    tool_call_turns: int
    valid_turns: int
    schema_accuracy: float | None
    schema_accuracy_interval: Interval | None
    k2vv_schema_accuracy: float | None
    valid_once_decoded_turns: int
    ask_user_turns: int
    cut_in_thought_turns: int  # these count in no accuracy
    thought_in_text_turns: int
    task_accuracy: float | None
    task_accuracy_interval: Interval | None
    valid_and_right: float | None
    right: int | None  # turns that were valid, and what was expected; None without expected calls
    refused: int  # turns that were invalid, which an agent's own validation would stop
    silently_wrong: int | None  # turns that were valid, and not what was expected; None without expected calls
    declined: int  # turns in which the guard answered in place of the model's calls; none counts as right
    declined_possible: int | None  # those of them that expected a call; None without expected calls
    harmed_turns: int | None  # this and the next three are None in the first lane
    helped_turns: int | None
    unknown_turns: int | None
    changed_turns: int | None
    forced_values: int | None  # None without X-ray, as is the next
    dropped_keys: int | None
    ungrounded_values: int
    failures: dict[str, int]  # turns, by the code of their error
    requests: int
    usage: Usage
    latency_ms: Latency
    tokens_per_second: float | None
    mask: MaskTotals | None


class AgainstFirst(Record, frozen=True):
    """A lane's paired tests against the first lane: of being valid, and of being right."""

    shape: PairedTest
    task: PairedTest


class LaneScores(Scores, frozen=True):
    """The scores of all of one lane's turns, and of each tool's among them."""

    cases: int
    errors: int
    k2vv_differs: list[int]  # the numbers of the cases that K2VV scores otherwise
    trigger_similarity: float | None
    against_first: AgainstFirst | None  # None in the first lane
    tools: dict[str, Scores]


class Noise(Record, frozen=True):
    """How often loose differed from itself."""

    cases: int
    differing: list[int]  # their numbers


class Example(Record, frozen=True):
    """One case that stands for others, and what happened in it."""

    case: int  # its number
    text: str  # such as "mg 1500 → 150"


class LaneEffects(Record, frozen=True):
    """What one lane's mask did to some turns. Each list holds the numbers of their cases."""

    harmed: list[int]
    helped: list[int]
    same: list[int]
    unknown: list[int]
    unknown_because: dict[WhyUnknown, int]  # turns, the commonest reason first
    worst: Example | None
    mask_ms: float | None  # this and the next are means over the turns in which they were measured
    added_tokens: float | None  # beyond the loose lane's

    @property
    def known(self) -> int:
        return len(self.harmed) + len(self.helped) + len(self.same)


class Outcomes(Record, frozen=True):
    """What an agent gets from a lane or a policy, as the numbers of cases."""

    # Each case is in exactly one of these.
    right: list[int]
    unchecked: list[int]  # valid, in a case with no expected calls
    silently_wrong: list[int]
    refused: list[int]  # invalid
    declined: list[int]
    no_call: list[int]  # and not known to be right for that
    cut_in_thought: list[int]
    error: list[int]
    not_run: list[int]  # where a policy gives a level that the run has no lane for

    changed: list[int]  # those of `unchecked` that the mask harmed
    wrong_by_model: list[int]  # this and the next are those of `silently_wrong` whose cause is known
    wrong_by_mask: list[int]
    declined_possible: list[int]  # those of `declined` that expected a call


class ToolAdvice(Record, frozen=True, kw_only=True):
    """The level to deploy for one tool, and the evidence."""

    level: ToolLevel | None
    basis: Basis | None  # None where too little was run to compare the levels
    no_level: NoLevel | None  # why it has none
    reason: str  # for its level, or for having none, in sentences
    caveat: str | None  # what the evidence for its level does not show; the reason ends with it
    untried_rules: list[str]  # of its schema, such as "maxLength of body"
    trial_is_whole: bool | None  # None where the run has no case of its trial
    outcomes: dict[str, Outcomes]  # of its turns, in each lane
    lanes: dict[str, LaneEffects]  # what the mask did, in each lane but loose that has a turn of this tool
    typed_gives_up: list[int]  # the numbers of the cases that strict helped, and typed did not

    fixes: list[str]  # to its schema, for use under strict
    gaps: list[str]  # what the audit finds, and cannot fix
    audited_as: str | None  # the calls that the audit tested, in words; None where it was not consulted
    needs_agent_change: bool  # whether a fix asks for calls that the tool, as it stands, may reject

    def is_harmed_by(self, lane: str) -> bool:
        return lane in self.lanes and bool(self.lanes[lane].harmed)

    @property
    def cases(self) -> set[int]:
        """The numbers of its turns."""
        return {number for outcomes in self.outcomes.values() for numbers in astuple(outcomes) for number in numbers}


class Unanswered(Record, frozen=True):
    """The turns that one obstacle kept from being answered, in some lane or in all."""

    kind: Obstacle
    cases: list[int]  # their numbers
    message: str  # how many they are, why, and what to change
    max_model_len: int | None = None  # the context that would hold them, where they were too long


class ParserHint(Record, frozen=True):
    """That most of the loose lane's faults look like the tool parser's, and what to do about it."""

    message: str
    parser: str | None  # to launch with instead; None where none is known to do better
    needs_guard: bool  # whether that parser has no structural tag, so that its calls must be guarded


class RunScores(Record, frozen=True):
    """All that `bench` reports of a run."""

    run: str
    state: RunState
    problem: str | None
    warnings: list[str]  # to be read before the answer
    answer: str  # one sentence
    setup: Json
    tokens_per_second: float | None  # of all its requests together
    lanes: dict[str, LaneScores]
    unsatisfiable_cases: list[int]  # the numbers of those that offer a field which no value can fit
    unanswered: list[Unanswered]  # each one's message is among the warnings too
    trial_cases: int  # how many of those that were counted a trial made
    noise: Noise | None
    advice: dict[str, ToolAdvice]  # the worst tool comes first
    effects: dict[str, LaneEffects]  # of each lane but loose
    outcomes: dict[str, Outcomes]  # of each lane
    policy_outcomes: Outcomes  # of the recommended policy
    parser_hint: ParserHint | UnsetType = UNSET

    @property
    def has_expected_calls(self) -> bool:
        """Whether any reply could be compared with expected calls."""
        return any(lane.right is not None for lane in self.lanes.values())

    @property
    def undecided_tools(self) -> list[str]:
        """The tools that were offered, and got no level."""
        return [name for name, tool in self.advice.items() if tool.no_level not in (None, "not_offered")]


class SweepScores(Record, frozen=True):
    """All that `sweep` reports: the scores of each of its rows."""

    sweep: str
    runs: list[RunScores]


def levels_in(advice: dict[str, ToolAdvice]) -> dict[str, ToolLevel]:
    """The recommended level of each tool that has one."""
    return {name: tool.level for name, tool in advice.items() if tool.level}
