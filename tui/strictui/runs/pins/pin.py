"""A pin, how fast each of its lanes was, and the small run that the store keeps it as.

A speed has the time for compiling the lane's grammars taken out.
"""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import median

from strictui.checks.totals import Totals
from strictui.lanes.registry import LANES
from strictui.model.case import Case, CaseSettings
from strictui.model.result import LaneResult
from strictui.playground.conversation import Turn
from strictui.runs.setup import BenchSetup, Plan, SuiteInfo, known_differences
from strictui.runs.store.runs import BenchRun, RunStore
from strictui.session.origin import Memory, Origin, ServerInfo
from strictui.util.jsondata import dumps

_SUITE = "pinned prompts"
_MAX_MODEL_IN_NAME = 30  # characters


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


def _timings(turns: dict[str, Turn], lane: str) -> dict[str, Timing]:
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


def case_key(case: Case) -> str:
    """A text that is equal for two cases that ask the same, whatever their captions."""
    settings = case.settings
    of_lanes = CaseSettings(
        retry_requests=settings.retry_requests,
        retry_tokens=settings.retry_tokens,
        tool_results=settings.tool_results,
        tool_levels=settings.tool_levels,
    )
    # Only the outer keys are sorted: the order of a schema's keys changes the grammar.
    return dumps([sorted(case.body_for("", stream=False).items()), of_lanes.to_json()])


@dataclass(frozen=True, eq=False)
class Pin:
    """The turns that one set-up answered, each under its `case_key`."""

    origin: Origin
    turns: dict[str, Turn]
    run: BenchRun | None = None
    file: Path | None = None  # an earlier release's, in place of a run, while the store cannot be written

    @property
    def is_replay(self) -> bool:
        """Whether it is a replay that has not been pinned."""
        return self.run is None and self.file is None

    def with_turns(self, turns: Iterable[Turn]) -> "Pin":
        """A copy with these turns too, each in place of an earlier one of its case, and with their latest readings."""
        origin = self.origin
        kept = dict(self.turns)
        for turn in turns:
            kept[case_key(turn.case)] = Turn(turn.case, turn.results, origin=turn.origin)
            if turn.origin and (turn.origin.memory != Memory() or origin.memory == Memory()):
                origin = turn.origin
        return replace(self, origin=origin, turns=kept)

    def looks_like(self, origin: Origin) -> bool:
        """Whether nothing is known to differ between its set-up and an origin's."""
        return not known_differences(self.origin.setup, origin.setup)

    def is_from(self, origin: Origin) -> bool:
        """Whether an origin's turns belong in it. Two servers that look alike may differ unseen, as in a template."""
        return origin.server is not None and origin.server is self.origin.server and self.looks_like(origin)

    @cached_property
    def lanes(self) -> list[str]:
        return list(dict.fromkeys(result.label for turn in self.turns.values() for result in turn.results))

    @cached_property
    def totals(self) -> Totals:
        return Totals.of(turn.judged for turn in self.turns.values())

    @cached_property
    def _timings(self) -> dict[str, dict[str, Timing]]:
        return {lane: _timings(self.turns, lane) for lane in self.lanes}

    def timings(self, lane: str) -> dict[str, Timing]:
        return self._timings.get(lane, {})

    def speed(self, lane: str) -> Speed:
        return Speed.of(self.timings(lane).values())


def read_pin(store: RunStore, run: BenchRun) -> Pin:
    assert isinstance(run.setup.server, ServerInfo) and run.setup.pin
    origin = Origin(run.setup.server, run.setup.pin)
    turns = (Turn(stored.case, list(stored.results.values()), origin=origin) for stored in store.cases(run))
    return Pin(origin, {}, run).with_turns(turns)


def save_pin(store: RunStore, pin: Pin, stored: Pin | None = None, *, created: str | None = None) -> Pin:
    """Stores a pin whole or not at all: as a new run, or else in the run of the `stored` pin that it grew from."""
    before = stored.turns if stored else {}
    changed = {
        position: turn
        for position, (key, turn) in enumerate(pin.turns.items())
        if key not in before or before[key].results is not turn.results
    }
    seconds = sum(max(result.duration_ms for result in turn.results) for turn in pin.turns.values()) / 1000
    with store.database.transaction():
        if stored and stored.run:
            run = stored.run
            store.revise(run, _setup(pin), len(pin.turns), emptied=changed)
        else:
            model = re.sub(r"[^A-Za-z0-9._]+", "-", pin.origin.setup.short_model)[:_MAX_MODEL_IN_NAME]
            run = store.create_bench(store.free_name(f"pin-{model}"), _setup(pin), len(pin.turns), created=created)
        for position, turn in changed.items():
            for result in turn.results:
                is_last = result is turn.results[-1]
                store.add_result(run, position, turn.case, result, completes_case=is_last, seconds=seconds)
        return replace(pin, run=store.get_bench(run.name))


def _setup(pin: Pin) -> BenchSetup:
    """The playground sends one turn at a time, as it was typed, with X-ray where there is a probe."""
    digest = hashlib.sha256(ascii(list(pin.turns)).encode()).hexdigest()
    plan = Plan(lanes=pin.lanes, concurrency=1, xray=pin.origin.setup.has_probe, own_sampling=True)
    return BenchSetup(SuiteInfo(_SUITE, _SUITE, digest), plan, pin.origin.setup, pin=pin.origin.memory)
