"""The running count of a playground or a demo: shape and values, kept apart."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the first frame has a tally, and no need of the judge
    from strictui.checks.turn.judging import JudgedTurn


@dataclass
class LaneTally:
    """One lane's counts of turns."""

    calls: int = 0  # turns that made or tried to make a call
    valid: int = 0
    once_decoded: int = 0  # whose only fault was double encoding
    compared: int = 0  # in which it is known what its mask did
    changed: int = 0  # that its mask harmed

    def __str__(self) -> str:
        summary = f"valid {self.valid}/{self.calls}"
        if self.compared:
            summary += f" · values changed in {self.changed}"
        return summary


@dataclass
class Tally:
    """The counts of each lane, by its label."""

    lanes: dict[str, LaneTally] = field(default_factory=dict)

    def add(self, turn: JudgedTurn) -> None:
        for lane in turn.lanes:
            counts = self.lanes.setdefault(lane.label, LaneTally())
            counts.calls += lane.result.tried_to_call
            counts.valid += lane.result.outcome == "valid"
            counts.once_decoded += lane.result.valid_once_decoded
        for lane in turn.masked_lanes:
            counts = self.lanes[lane.label]
            counts.compared += lane.why_unknown is None
            counts.changed += bool(lane.harms)
