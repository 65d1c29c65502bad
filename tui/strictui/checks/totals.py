"""What a lane's turns add up to. The playground, pins and benchmarks all count with this."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the first frame has totals, and no need of the judge
    from strictui.checks.turn.judged_lane import Effect, JudgedLane
    from strictui.checks.turn.judged_turn import JudgedTurn
    from strictui.model.findings import Finding
    from strictui.model.result import LaneResult


@dataclass
class MaskTime:
    """The mask's cost, over the replies for which the probe measured it."""

    replies: int = 0
    steps: int = 0
    tokens: int = 0  # that were generated under a mask
    total_ms: float = 0.0
    compile_ms: float = 0.0
    longest_compile_ms: float | None = None  # of a grammar that was new to the server
    request_ms: float = 0.0  # the whole time of the same replies' requests

    @staticmethod
    def of(results: Iterable[LaneResult]) -> MaskTime:
        time = MaskTime()
        for result in results:
            time.add(result)
        return time

    def add(self, result: LaneResult) -> None:
        mask = result.mask
        if mask is None or mask.total_ms is None:
            return
        self.replies += 1
        self.steps += mask.steps
        self.tokens += mask.generated_tokens
        self.total_ms += mask.total_ms
        self.compile_ms += mask.compile_ms or 0
        if mask.compile_ms is not None and mask.compile_cached is False:
            self.longest_compile_ms = max(self.longest_compile_ms or 0, mask.compile_ms)
        self.request_ms += sum(attempt.duration_ms for attempt in result.attempts)

    @property
    def ms_per_token(self) -> float | None:
        return self.total_ms / self.tokens if self.tokens else None


@dataclass
class LaneTotals:
    """One lane's counts, or one tool's within it, in turns unless they say otherwise. Shape and values stay apart."""

    answered: int = 0  # the server did not fail; only these count in shape, values and cost
    errors: int = 0
    unsent: int = 0  # those of the errors for which the server cannot give the lane
    effects: Counter[Effect] = field(default_factory=Counter)

    # Shape
    tried: int = 0  # made a call, or tried to
    valid: int = 0
    valid_once_decoded: int = 0  # double encoding was the only fault
    invalid: int = 0
    declined: int = 0
    asks_user: int = 0
    cut_in_thought: int = 0  # these count in no other figure of shape
    thought_in_text: int = 0
    failures: Counter[str] = field(default_factory=Counter)  # by the code of their error

    # Values
    with_expectation: int = 0
    right: int = 0  # once decoded
    valid_and_right: int = 0
    silently_wrong: int = 0
    declined_possible: int = 0  # declined, though a call was expected
    differing: int = 0  # from the first lane
    warned: int = 0
    warnings: Counter[str] = field(default_factory=Counter)  # findings, by their code
    with_xray: int = 0

    # Cost
    requests: int = 0
    with_usage: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    latencies_ms: array[float] = field(default_factory=lambda: array("f"))
    unmasked: int = 0  # it is known that no mask ran
    mask: MaskTime = field(default_factory=MaskTime)

    @property
    def sent(self) -> int:
        return self.answered + self.errors - self.unsent

    @property
    def harmed(self) -> int:
        return self.effects["harmed"]

    @property
    def helped(self) -> int:
        return self.effects["helped"]

    @property
    def compared(self) -> int:
        """The turns in which it is known what the mask did."""
        return self.effects.total() - self.effects["unknown"]

    def add(self, lane: JudgedLane) -> None:
        """Adds a whole turn. The loose lane has no mask, so no effect of it is known."""
        self.effects["unknown" if lane.label == "loose" else lane.effect] += 1
        if lane.result.outcome == "error":
            self.errors += 1
            self.unsent += lane.result.could_not_run
        else:
            self.add_reply(lane)

    def add_reply(self, lane: JudgedLane, calls: Collection[int] | None = None) -> None:
        """Adds a reply without its effect. With `calls`, only those calls count, and what is about the whole reply."""

        def counts(call: int | None) -> bool:
            return calls is None or call is None or call in calls

        result = lane.result
        findings = [finding for finding in result.findings if counts(finding.call)]
        self.answered += 1
        self.differing += any(counts(change.call) for change in result.known_changes)
        self._add_shape(result, findings)
        self._add_values(lane, findings)
        self._add_cost(result)

    def _add_shape(self, result: LaneResult, findings: list[Finding]) -> None:
        self.thought_in_text += result.has("thought_in_text")
        if result.cut_in_thought:
            self.cut_in_thought += 1
            return
        errors = {finding.code for finding in findings if finding.severity == "error"}
        self.tried += result.tried_to_call
        self.valid += result.tried_to_call and not errors
        self.valid_once_decoded += result.valid_once_decoded
        self.invalid += result.outcome == "invalid"
        self.declined += result.was_declined
        self.asks_user += result.only_asks_user
        self.failures.update(errors)

    def _add_values(self, lane: JudgedLane, findings: list[Finding]) -> None:
        result = lane.result
        if (right := lane.is_right) is not None:
            self.with_expectation += 1
            self.right += right
            self.valid_and_right += lane.word == "right"
            self.silently_wrong += lane.word == "silently_wrong"
            self.declined_possible += not right and result.was_declined
        warnings = [finding.code for finding in findings if finding.severity == "warning"]
        self.warned += bool(warnings)
        self.warnings.update(warnings)
        self.with_xray += result.has_xray

    def _add_cost(self, result: LaneResult) -> None:
        usage = result.usage
        self.requests += len(result.attempts)
        self.with_usage += usage.completion_tokens is not None
        self.prompt_tokens += usage.prompt_tokens or 0
        self.completion_tokens += usage.completion_tokens or 0
        self.latencies_ms.append(result.duration_ms)
        self.unmasked += result.masked is False
        self.mask.add(result)


@dataclass
class Totals:
    """The totals of each lane that some turns had, by its label."""

    lanes: dict[str, LaneTotals] = field(default_factory=dict)

    @staticmethod
    def of(turns: Iterable[JudgedTurn]) -> Totals:
        totals = Totals()
        for turn in turns:
            totals.add(turn)
        return totals

    def add(self, turn: JudgedTurn) -> None:
        for lane in turn.lanes:
            self.add_lane(lane)

    def add_lane(self, lane: JudgedLane) -> None:
        self.lanes.setdefault(lane.label, LaneTotals()).add(lane)

    def lane(self, label: str) -> LaneTotals:
        """A lane's totals, which are empty if no turn had it."""
        return self.lanes.get(label) or LaneTotals()
