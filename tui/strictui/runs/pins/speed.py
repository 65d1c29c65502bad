"""How fast a lane was over some turns, with the time for compiling its grammars taken out."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from strictui.lanes.registry import LANES
from strictui.model.result import LaneResult
from strictui.playground.conversation import Turn


@dataclass(frozen=True)
class Timing:
    """The speed of one reply."""

    tokens_per_second: float  # from the request to its end, so that reading the prompt counts
    first_token_ms: float | None
    # Once the first text had come. A parser holds some tokens back, so it is too high to show, but no cache moves it.
    pace: float | None


@dataclass(frozen=True)
class Speed:
    """The medians of some replies' timings."""

    turns: int
    tokens_per_second: float | None
    first_token_ms: float | None
    pace: float | None

    @staticmethod
    def of(timings: Iterable[Timing]) -> "Speed":
        timed = list(timings)
        return Speed(
            len(timed),
            _median(timing.tokens_per_second for timing in timed),
            _median(timing.first_token_ms for timing in timed),
            _median(timing.pace for timing in timed),
        )


def timings(turns: dict[str, Turn], lane: str) -> dict[str, Timing]:
    """The timing of each of a lane's replies that can be timed, by the key of its case.

    Where the time for compiling is not known, a masked lane's first turn with each set of tools is left out.
    """
    found = {}
    compiled = []
    for key, turn in turns.items():
        result = turn.result(lane)
        if result is None or result.outcome == "error":
            continue
        compile_ms = _compile_ms(result)
        if compile_ms is None and turn.case.tools not in compiled:
            compiled.append(turn.case.tools)
        elif timing := _timing(result, compile_ms or 0):
            found[key] = timing
    return found


def _compile_ms(result: LaneResult) -> float | None:
    if result.masked is False or (result.masked is None and LANES[result.label].masks is False):
        return 0
    return result.mask.compile_ms if result.mask else None


def _timing(result: LaneResult, compile_ms: float) -> Timing | None:
    tokens = result.usage.completion_tokens
    whole_ms = sum(attempt.duration_ms for attempt in result.attempts)
    if not tokens or whole_ms <= compile_ms:
        return None
    rate = tokens * 1000 / (whole_ms - compile_ms)
    first_ms = result.attempts[0].first_token_ms if len(result.attempts) == 1 else None
    if first_ms is None or not compile_ms <= first_ms < whole_ms:
        return Timing(rate, None, None)
    return Timing(rate, first_ms - compile_ms, tokens * 1000 / (whole_ms - first_ms))


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None
