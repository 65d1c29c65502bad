"""The running count of a playground or a demo: shape and values, kept apart."""

from dataclasses import dataclass, field

from strictui.model.result import LaneResult


@dataclass
class LaneTally:
    """One lane's counts of turns."""

    calls: int = 0  # turns that made or tried to make a call
    valid: int = 0
    once_decoded: int = 0  # whose only fault was double encoding
    doubted: int = 0  # with a warning about a value
    compared: int = 0  # that could be compared with the first lane
    changed: int = 0

    def __str__(self) -> str:
        summary = f"valid {self.valid}/{self.calls}"
        if self.compared:
            summary += f" · values changed in {self.changed}"
        return summary


@dataclass
class Tally:
    """The counts of each lane, by its label."""

    lanes: dict[str, LaneTally] = field(default_factory=dict)

    def add(self, results: list[LaneResult]) -> None:
        """Counts the results of one turn."""
        for result in results:
            counts = self.lanes.setdefault(result.label, LaneTally())
            counts.calls += result.tried_to_call
            counts.valid += result.outcome == "valid"
            counts.once_decoded += result.valid_once_decoded
            counts.doubted += bool(result.doubts)
            counts.compared += result.is_compared
            counts.changed += bool(result.known_changes)
