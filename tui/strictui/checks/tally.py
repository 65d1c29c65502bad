"""The running count of a playground or a demo: shape and values, kept apart."""

from dataclasses import dataclass, field

from strictui.model.result import LaneResult


@dataclass
class LaneTally:
    calls: int = 0  # turns that made or tried to make a call
    valid: int = 0
    once_decoded: int = 0
    doubted: int = 0
    compared: int = 0
    changed: int = 0

    def __str__(self) -> str:
        return f"valid {self.valid}/{self.calls}" + (f" · values changed in {self.changed}" if self.compared else "")


@dataclass
class Tally:
    lanes: dict[str, LaneTally] = field(default_factory=dict)

    def add(self, results: list[LaneResult]) -> None:
        for result in results:
            counts = self.lanes.setdefault(result.label, LaneTally())
            counts.calls += result.tried_to_call
            counts.valid += result.outcome == "valid"
            counts.once_decoded += result.valid_once_decoded
            counts.doubted += bool(result.doubts)
            counts.compared += result.is_compared
            counts.changed += bool(result.known_changes)
