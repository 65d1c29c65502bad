"""A benchmark's scores, as they are printed and reported. Shape and values are kept apart, and errors from both."""

from typing import Literal

from strictui.checks.effect import WhyUnknown
from strictui.checks.obstacles import Obstacle
from strictui.model.result import Usage
from strictui.probe.policy import ToolLevel
from strictui.runs.bench.statistics import Interval, PairedTest
from strictui.runs.store.runs import RunState
from strictui.util.jsondata import Json
from strictui.util.records import Record

Recommendation = Literal["turn_on", "fix_schema", "too_few"]
TurnKind = Literal["fixed", "changed", "noise", "forced", "lost_key", "invalid", "ungrounded", "clean"]
TurnClass = Literal["right", "unchecked", "refused", "silently_wrong", "declined", "no_call", "cut_in_thought", "error"]
Basis = Literal["traffic", "trial"]
NoLevel = Literal["cannot_use", "unknown", "too_few", "not_run", "untried", "not_offered", "never_called"]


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
    refused: int  # turns that were invalid, so that an agent's own validation would stop them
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


class ToolScores(Scores, frozen=True):
    """The scores of the turns in which one lane called one tool."""

    recommendation: Recommendation | None  # only the strict lane has one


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
    tools: dict[str, ToolScores]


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
    """The numbers of a lane's cases in each TurnClass. Each case is in exactly one."""

    right: list[int]
    refused: list[int]
    silently_wrong: list[int]
    declined: list[int]
    unchecked: list[int]  # valid, in a case with no expected calls
    no_call: list[int]  # and not known to be right for that
    cut_in_thought: list[int]
    error: list[int]


class ToolAdvice(Record, frozen=True, kw_only=True):
    """The level to deploy for one tool, and the evidence."""

    level: ToolLevel | None
    basis: Basis | None
    no_level: NoLevel | None  # why it has none
    reason: str  # for its level, or for having none, in sentences
    caveat: str | None  # what the evidence for its level does not show; the reason ends with it
    lanes: dict[str, LaneEffects]  # each but loose that has a turn of this tool
    typed_gives_up: list[int]  # the numbers of the cases that strict helped, and typed did not
    typed_gives_up_example: Example | None

    # The rest is of the strict lane alone.
    recommendation: Recommendation
    distinct_clean_turns: int
    cases: dict[TurnKind, list[int]]  # their numbers
    fixes: list[str]
    gaps: list[str]  # what the audit finds, and cannot fix
    mask_ms: float | None  # this and the next are means over its turns
    added_tokens: float
    audited_as: str | None = None  # the calls that the audit tested, in words; None where it was not consulted
    needs_agent_change: bool = False  # whether a fix asks for calls that the tool, as it stands, may reject

    def is_harmed_by(self, lane: str) -> bool:
        return lane in self.lanes and bool(self.lanes[lane].harmed)

    @property
    def worst(self) -> Example | None:
        """The worst harm that strict did or, if it did none, that another lane did."""
        lanes = sorted(self.lanes.items(), key=lambda item: item[0] != "strict")
        return next((lane.worst for _, lane in lanes if lane.worst), None)


class Unanswered(Record, frozen=True):
    """The turns that one obstacle kept from being answered, in some lane or in all."""

    kind: Obstacle
    cases: list[int]  # their numbers
    message: str  # how many they are, why, and what to change
    max_model_len: int | None = None  # the context that would hold them, where they were too long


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

    @property
    def undecided_tools(self) -> list[str]:
        """The tools that were offered, and got no level."""
        return [name for name, tool in self.advice.items() if tool.no_level not in (None, "not_offered")]


class SweepScores(Record, frozen=True):
    """All that `sweep` reports: the scores of each of its rows."""

    sweep: str
    runs: list[RunScores]
