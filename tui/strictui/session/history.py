"""The meters' recent past, on a true time axis."""

import math
from array import array
from collections import deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

from strictui.model.figures import MaskMeter, Sample
from strictui.model.machine import Gpu, Machine, combined

SLOT_SECONDS = 0.5
KEPT_SECONDS = 900
LONGEST_STEP_SECONDS = 6  # a sample that comes later than this says nothing of the time before it
_KEPT_SLOTS = int(KEPT_SECONDS / SLOT_SECONDS)
_HUGE = 1e18  # no real figure comes near it
_GAP = math.inf  # so that the peak of a stretch with a gap in it is a gap too

Measure = Literal[
    "cpu",
    "ram",
    "utilisation",
    "vram",
    "server_vram",
    "mask_share",
    "mask_token_ms",
    "tokens_per_second",
    "kv_cache",
    "busy",
]


class Series(NamedTuple):
    """One figure over time. A GPU's figure with no `gpu` is that of all the GPUs together."""

    measure: Measure
    gpu: int | None = None


class History:
    """A value for each series in each half second.

    A sample fills the slots since the one before it, which is the time that its rates were measured over. So a second
    takes the same room whether samples come quickly or slowly.
    """

    def __init__(self) -> None:
        self.machine: Machine | None = None  # the last one that was read
        self._values: dict[Series, array[float]] = {}  # each ends at the newest slot
        self._turns: deque[float] = deque(maxlen=_KEPT_SLOTS)
        self._origin: float | None = None  # the time of slot 0
        self._newest_slot = -1

    def add(self, sample: Sample, earlier: Sample, at: float) -> None:
        """Records a sample that was taken at a time in seconds. `earlier` is the one before it."""
        if self._origin is None:
            self._origin = at
        self.machine = sample.machine or self.machine
        slot = max(self._newest_slot, int((at - self._origin) / SLOT_SECONDS))
        passed = min(slot - self._newest_slot, _KEPT_SLOTS)
        self._newest_slot = slot
        is_late = passed * SLOT_SECONDS > LONGEST_STEP_SECONDS
        figures = {
            series: value for series, value in _figures(sample, earlier) if value is not None and 0 <= value < _HUGE
        }
        for series in figures.keys() - self._values.keys():
            self._values[series] = array("f", [_GAP])
        for series, values in self._values.items():
            value = figures.get(series, _GAP)
            was_unknown = values[-1] == _GAP
            values.extend([_GAP if is_late or was_unknown else value] * passed)
            values[-1] = value
            del values[:-_KEPT_SLOTS]

    def mark_turn(self, at: float) -> None:
        self._turns.append(at)

    def peaks(self, series: Series, seconds: float, steps: int) -> list[float | None]:
        """The highest value in each of `steps` equal parts of the last `seconds`. A part with a gap in it is None."""
        values = self._values.get(series)
        if values is None:
            return [None] * steps
        oldest_slot = self._newest_slot + 1 - len(values)
        slots_a_step, first_step = self._axis(seconds, steps)
        peaks: list[float | None] = []
        for step in range(first_step, first_step + steps):
            start = math.floor(step * slots_a_step) - oldest_slot
            end = max(start + 1, math.floor((step + 1) * slots_a_step) - oldest_slot)
            peak = max(values[max(0, start) : end]) if end > 0 else _GAP
            peaks.append(None if peak == _GAP else peak)
        return peaks

    def has_values(self, series: Series, seconds: float) -> bool:
        """Whether any of the last `seconds` is not a gap."""
        values = self._values.get(series)
        return values is not None and min(values[-int(seconds / SLOT_SECONDS) :]) != _GAP

    def turn_steps(self, seconds: float, steps: int) -> set[int]:
        """The places, among those that `peaks` gives, at which a turn began."""
        if self._origin is None:
            return set()
        slots_a_step, first_step = self._axis(seconds, steps)
        places = set()
        for at in reversed(self._turns):
            place = math.floor((at - self._origin) / SLOT_SECONDS / slots_a_step) - first_step
            if place < 0:
                break
            places.add(min(place, steps - 1))
        return places

    def _axis(self, seconds: float, steps: int) -> tuple[float, int]:
        """The slots in a step, and the first step. Steps count from slot 0, so a chart keeps its shape as it moves."""
        slots_a_step = seconds / SLOT_SECONDS / steps
        return slots_a_step, math.floor(self._newest_slot / slots_a_step) + 1 - steps


Figures = Iterator[tuple[Series, float | None]]


def _figures(sample: Sample, earlier: Sample) -> Figures:
    yield Series("tokens_per_second"), sample.tokens_per_second
    yield Series("kv_cache"), sample.kv_cache
    yield Series("busy"), sample.busy
    if sample.mask and earlier.mask:
        yield from _mask_figures(sample.mask, earlier.mask)
    if machine := sample.machine:
        yield Series("cpu"), machine.host.cpu
        yield Series("ram"), machine.host.ram_used
        for gpu in machine.gpus:
            yield from _gpu_figures(gpu, gpu.index)
        if len(machine.gpus) > 1:
            yield from _gpu_figures(combined(machine.gpus), None)


def _gpu_figures(gpu: Gpu, index: int | None) -> Figures:
    if not gpu.stale:
        yield Series("utilisation", index), gpu.utilisation
        yield Series("vram", index), gpu.memory_used
        yield Series("server_vram", index), gpu.server_memory


def _mask_figures(mask: MaskMeter, earlier: MaskMeter) -> Figures:
    """What the mask cost between two samples, which is nothing if it decoded no token."""
    if mask.total_ms is None or earlier.total_ms is None or mask.total_ms < earlier.total_ms:
        return  # a hook gives no figure, or a restart has reset the totals
    spent_ms = mask.total_ms - earlier.total_ms
    tokens = mask.tokens - earlier.tokens
    decode_ms = mask.decode_ms - earlier.decode_ms
    yield Series("mask_token_ms"), spent_ms / tokens if tokens > 0 else 0
    yield Series("mask_share"), min(1, spent_ms / decode_ms) if decode_ms > 0 else 0
