"""What one lane of a pin adds up to."""

from dataclasses import dataclass
from functools import lru_cache

from strictui.checks.turn.judged import JudgedLane
from strictui.model.result import LaneResult
from strictui.session.pins.pin import Pin
from strictui.session.pins.speed import Speed, timings


@dataclass(frozen=True)
class LaneTotals:
    """One lane's counts and costs, over the turns in which it ran."""

    turns: int
    valid: int
    warned: int  # turns with a warning about a value
    changed: int  # turns that the mask made worse than the loose lane's
    repaired: int  # turns that it made valid, and no worse
    compared: int | None  # turns in which its effect is known; None for the loose lane
    speed: Speed
    mask_ms_per_token: float | None
    is_unmasked: bool  # it is known that no mask ran


def could_not_run(result: LaneResult) -> bool:
    """Whether the server cannot give the lane, so that no request was sent. The result's error says why."""
    return result.outcome == "error" and not result.attempts


@lru_cache(maxsize=64)  # each redraw asks again
def lane_totals(pin: Pin, lane: str) -> LaneTotals:
    judged: list[JudgedLane] = []
    for turn in pin.turns.values():
        if (each := turn.judged.lane(lane)) and not could_not_run(each.result):
            judged.append(each)
    results = [each.result for each in judged]
    effects = [each.effect for each in judged]
    return LaneTotals(
        turns=len(results),
        valid=sum(result.outcome == "valid" for result in results),
        warned=sum(bool(result.doubts) for result in results),
        changed=effects.count("harmed"),
        repaired=effects.count("helped"),
        compared=None if lane == "loose" else len(effects) - effects.count("unknown"),
        speed=Speed.of(timings(pin, lane).values()),
        mask_ms_per_token=_mask_ms_per_token(results),
        is_unmasked=bool(results) and all(result.masked is False for result in results),
    )


def _mask_ms_per_token(results: list[LaneResult]) -> float | None:
    costs = [result.mask for result in results if result.mask and result.mask.total_ms is not None]
    tokens = sum(cost.generated_tokens for cost in costs)
    return sum(cost.total_ms or 0 for cost in costs) / tokens if tokens else None
