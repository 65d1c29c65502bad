"""The demo's steps: a case, and what the lanes answered to it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from strictui.checks.turn.judged import JudgedLane
from strictui.checks.turn.judging import JudgedTurn, judge_turn
from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.report.conclusion import Conclusion, conclude
from strictui.report.turn import TurnView

LANES = ("loose", "strict")


@dataclass(frozen=True)
class Played:
    """A step's results, in lane order. Those of a cure are the step's own, followed by typed's."""

    case: Case
    results: list[LaneResult]

    def result(self, lane: str) -> LaneResult | None:
        return next((result for result in self.results if result.label == lane), None)

    @property
    def loose(self) -> LaneResult | None:
        """None where the server is locked."""
        return self.result("loose")

    @property
    def strict(self) -> LaneResult:
        strict = self.result("strict")
        assert strict
        return strict

    @property
    def compared(self) -> list[LaneResult]:
        """The results that stand side by side: loose and strict or, in a cure, strict and typed."""
        return self.results[-2:]

    @property
    def failed(self) -> bool:
        return any(result.error for result in self.compared)

    @cached_property
    def judged(self) -> JudgedTurn:
        return judge_turn(self.case, self.results)

    @cached_property
    def view(self) -> TurnView:
        """The lanes that stand side by side."""
        return TurnView.of(*self.judged.lanes[-2:])

    @property
    def judged_strict(self) -> JudgedLane:
        strict = self.judged.lane("strict")
        assert strict
        return strict

    @property
    def is_judged(self) -> bool:
        """Whether it is known what strict did to a call's values. A reply that failed or made no call has none."""
        return self.judged_strict.effect != "unknown" and bool(self.strict.calls) and not self.strict.error

    @property
    def is_bent(self) -> bool:
        return self.is_judged and self.judged_strict.effect == "harmed"

    @cached_property
    def conclusion(self) -> Conclusion | None:
        """What typed cured, where it was asked."""
        typed = self.judged.lane("typed")
        if typed is None:
            return None
        return conclude(self.judged_strict, typed, dict.fromkeys(self.case.tools, "typed"))


@dataclass(eq=False)
class Step:
    """One case of the demo. A cure is a step too: it asks an earlier one's case again, in the typed lane."""

    number: int
    case: Case
    cures: Played | None = None  # the results that typed is to mend
    played: Played | None = None
