"""The rows of totals that stand above the prompts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from textual.content import Content

from strictui.checks.turn.judged_lane import Effect
from strictui.runs.pins.contrast import gibibytes, rate_text
from strictui.runs.pins.pin import Pin
from strictui.ui.text import GOOD, MUTED, WARN, plain
from strictui.util.text import duration


@dataclass(frozen=True)
class Figure:
    """One row of totals. It has a value for each lane of a column, or else one for the whole column."""

    label: str
    meaning: str
    of_lane: Callable[[Pin, str], Content] | None = None
    of_pin: Callable[[Pin], Content] | None = None


def _figure(text: str) -> Content:
    return plain(text, MUTED if text.startswith("n/a") else "")


def _share(part: int, whole: int, style: str = "") -> Content:
    return plain(f"{part}/{whole}", style if part else "") if whole else _figure("n/a")


def _valid(pin: Pin, lane: str) -> Content:
    totals = pin.totals.lane(lane)
    return _share(totals.valid, totals.sent)


def _warned(pin: Pin, lane: str) -> Content:
    totals = pin.totals.lane(lane)
    return _share(totals.warned, totals.sent, WARN)


def _with_effect(effect: Effect, style: str, pin: Pin, lane: str) -> Content:
    totals = pin.totals.lane(lane)
    return Content() if lane == "loose" else _share(totals.effects[effect], totals.compared, style)


def _mask_cost(pin: Pin, lane: str) -> Content:
    totals = pin.totals.lane(lane)
    if totals.unmasked and totals.unmasked == totals.answered:
        return plain("no mask", MUTED)
    return _figure(duration(totals.mask.ms_per_token))


def _memory(pin: Pin) -> Content:
    memory = pin.origin.memory
    if memory.ram is not None:
        return plain(f"{gibibytes(memory.ram)} of RAM")
    return _figure("n/a: on the CPU" if pin.origin.setup.gpus == [] else gibibytes(memory.vram))


FIGURES = (
    Figure(
        "Valid",
        "Turns whose calls all fit their schemas. A valid call may still hold a wrong value.",
        _valid,
    ),
    Figure(
        "With warnings",
        "Turns with a value to check, such as one that was forced or is not in the conversation.",
        _warned,
    ),
    Figure(
        "Changed",
        "Turns in which the mask bent, cut or dropped something, out of those in which its effect is known.",
        partial(_with_effect, "harmed", WARN),
    ),
    Figure(
        "Repaired",
        "Turns that the mask made valid and left unchanged, out of those in which its effect is known.",
        partial(_with_effect, "helped", GOOD),
    ),
    Figure(
        "Tokens a second",
        "The median from request to end, without grammar compile time. A prompt that the server has cached is faster.",
        lambda pin, lane: _figure(rate_text(pin.speed(lane).tokens_per_second)),
    ),
    Figure(
        "First token",
        "The median wait for a reply's first text, without grammar compile time. A cached prompt shortens it.",
        lambda pin, lane: _figure(duration(pin.speed(lane).first_token_ms)),
    ),
    Figure(
        "Mask per token",
        "The time to fill, apply and advance the mask, for each token. It needs the probe.",
        _mask_cost,
    ),
    Figure(
        "VRAM",
        "The GPU memory of the server alone. vLLM fills its share with cache, so a smaller model may take as much.",
        of_pin=_memory,
    ),
)
