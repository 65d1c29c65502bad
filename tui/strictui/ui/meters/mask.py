"""The meters of the mask: its share of decode, and its time per token by stage."""

from strictui.model.figures import MaskMeter, Sample, StageCost
from strictui.session.history import Series
from strictui.ui.meters.drawing import MeterChart
from strictui.ui.meters.panel import MeterPanel, name, why_no_probe_figures
from strictui.ui.meters.rows import (
    SPACE,
    MeterRow,
    StyledSpan,
    Thresholds,
    figure,
    flowed,
    joined,
    judged,
    shared_out,
    words,
)
from strictui.ui.text import ACCENT, GOOD, MUTED, WARN
from strictui.util.text import duration, percent

_SHARE = Thresholds(0.05, 0.2)
_MICROSECONDS = " µs"
_TOKEN_CHART = MeterChart(Series("mask_token_ms"), 0.1, grows=True)
_STAGE_GLYPHS: dict[str, StyledSpan] = {"fill": ("█", ACCENT), "accept": ("▒", "$text-accent"), "apply": ("▓", GOOD)}


class MaskCostMeter:
    """The mask's panels and key figures."""

    chart = MeterChart(Series("mask_share"), 0.01, grows=True, per_unit=0.01, unit="%", thresholds=_SHARE)

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._mask = sample.mask

    def summary(self) -> list[MeterRow]:
        mask = self._mask
        if mask is None:
            return [figure("n/a", "Mask"), words(self._sample.no_probe_because or "")]
        if mask.unavailable:
            return [figure("n/a", "Mask"), words(next(iter(mask.unavailable.values())), WARN)]
        if mask.compiling:
            return [[("Mask ", MUTED), *_compile_time(mask)]]
        if not mask.tokens:
            return [words("Mask not run yet")]
        return [[("Mask ", MUTED), *_token_time(mask)], self._share(), _p99(mask), _compile_time(mask)]

    def whole_panel(self, width: int) -> MeterPanel:
        """The share's panel, with the time per token."""
        mask = self._mask
        if mask is None or self._message:
            return self._panel_with_message("Mask", self.chart, width)
        times = flowed([_token_time(mask), _p99(mask), *_compile_times(mask)], width)
        rows = [_stage_bar(mask, width), *times[:1], *_stage_times(mask, width), *times[1:]]
        return MeterPanel(self._title, rows, self.chart)

    def share_panel(self, width: int) -> MeterPanel:
        mask = self._mask
        if mask is None or self._message:
            return self._panel_with_message("Mask", self.chart, width)
        return MeterPanel(self._title, [_stage_bar(mask, width), *flowed(_compile_times(mask), width)], self.chart)

    def token_panel(self, width: int) -> MeterPanel:
        mask = self._mask
        if mask is None or self._message:
            return self._panel_with_message("Mask time", _TOKEN_CHART, width)
        return MeterPanel([name("Mask"), _token_time(mask), _p99(mask)], _stage_times(mask, width), _TOKEN_CHART)

    @property
    def _title(self) -> list[MeterRow]:
        assert self._mask
        return [name("Mask"), _compile_time(self._mask) if self._mask.compiling else [], self._share()]

    @property
    def _message(self) -> MeterRow:
        """Why there is no time per token, if there is none."""
        mask = self._mask
        if mask is None:
            return why_no_probe_figures(self._sample)
        if mask.unavailable:
            return words(f"n/a, because {next(iter(mask.unavailable.values()))}", WARN)
        if mask.tokens:
            return []
        return _compile_time(mask) if mask.compiling else words("no mask has run yet")

    def _panel_with_message(self, title: str, chart: MeterChart, width: int) -> MeterPanel:
        """Where only one of the probe's hooks fails, the other stages are still timed."""
        mask = self._mask
        timed = [*_stage_times(mask, width), *flowed([_compile_time(mask)], width)] if mask and mask.unavailable else []
        return MeterPanel([name(title)], timed, chart, self._message)

    def _share(self) -> MeterRow:
        share = self._sample.mask_share
        return judged(percent(share, 1), share, _SHARE, unit=" of decode")


def _stages(mask: MaskMeter) -> dict[str, StageCost]:
    return {"fill": mask.fill, "accept": mask.accept, "apply": mask.apply}


def _stage_bar(mask: MaskMeter, width: int) -> MeterRow:
    """Each stage's name and a bar, as long as its part of all the time that the mask has taken."""
    stages = _stages(mask)
    totals = [stage.total_ms or 0 for stage in stages.values()]
    cells = width - len(" ".join(f"{label} " for label in stages))
    if cells < len(stages) or not sum(totals):
        return []
    bars = []
    for label, length in zip(stages, shared_out(totals, sum(totals), cells), strict=True):
        glyph, style = _STAGE_GLYPHS[label]
        bars.append([(f"{label} ", MUTED), (glyph * length, style)])
    return joined(bars, SPACE)


def _stage_times(mask: MaskMeter, width: int) -> list[MeterRow]:
    """Each stage's median. They share one unit where that saves a row."""
    times = {label: _short_time(stage.us_p50) for label, stage in _stages(mask).items()}
    rows = flowed([figure(time, label) for label, time in times.items()], width)
    if len(rows) > 1 and all(time.endswith(_MICROSECONDS) for time in times.values()):
        bare = [figure(time.removesuffix(_MICROSECONDS), label) for label, time in times.items()]
        return flowed([[*joined(bare), (_MICROSECONDS, MUTED)]], width) or rows
    return rows


def _short_time(microseconds: float | None) -> str:
    if microseconds is not None and microseconds < 1000:
        return (f"{microseconds:.0f}" if microseconds >= 1 else "<1") + _MICROSECONDS
    return _in_milliseconds(microseconds)


def _token_time(mask: MaskMeter) -> MeterRow:
    return figure(_in_milliseconds(mask.token_us_p50), unit="/token")


def _p99(mask: MaskMeter) -> MeterRow:
    return figure(_in_milliseconds(mask.token_us_p99), "p99")


def _in_milliseconds(microseconds: float | None) -> str:
    return duration(None if microseconds is None else microseconds / 1000)


def _compile_time(mask: MaskMeter) -> MeterRow:
    if mask.compiling:
        return words("compiling…", f"bold {WARN}")
    return figure(duration(mask.compile.cold.last_ms), "compile")


def _compile_times(mask: MaskMeter) -> list[MeterRow]:
    return [_compile_time(mask), figure(duration(mask.compile.cached.last_ms), "cached")]
