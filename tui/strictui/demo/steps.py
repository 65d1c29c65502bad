"""The demo's steps: a case, and what the lanes answered to it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from strictui.checks.turn.judged_lane import JudgedLane
from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.playground.conversation import Turn
from strictui.probe.policy import ToolLevel
from strictui.report.conclusion import conclude

LANES = ("loose", "strict")


class Played(Turn):
    """The turn of a step: loose and strict or, in a cure, strict and typed. A locked server gives only strict."""

    @property
    def strict(self) -> JudgedLane:
        strict = self.judged.lane("strict")
        assert strict
        return strict

    @property
    def failed(self) -> bool:
        return any(result.error for result in self.results)

    @property
    def is_judged(self) -> bool:
        """Whether it is known what strict did to a call's values. A reply that failed or made no call has none."""
        return self.strict.effect != "unknown" and bool(self.strict.result.calls) and not self.strict.result.error

    @property
    def is_bent(self) -> bool:
        return self.is_judged and self.strict.effect == "harmed"

    def cured_by(self, typed: LaneResult) -> Played:
        """Its strict reply beside typed's, with what that cured."""
        cure = Played(self.case, [self.results[-1], typed], aside=self.results[:-1])
        levels: dict[str, ToolLevel] = dict.fromkeys(self.case.tools, "typed")
        return replace(cure, conclusion=conclude(self.strict, cure.judged.lanes[-1], levels))


@dataclass(eq=False)
class DemoStep:
    """One case of the demo. A cure is a step too: it asks an earlier one's case again, in the typed lane."""

    number: int
    case: Case
    cures: Played | None = None  # the results that typed is to mend
    played: Played | None = None
