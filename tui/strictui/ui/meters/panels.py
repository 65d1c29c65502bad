"""The boxes of the meters: the machine's GPUs and CPU, the mask's cost, and vLLM's own metrics."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from strictui.model.figures import MaskMeter, Sample, StageCost
from strictui.model.machine import GB, Gpu, Host, Machine, combined
from strictui.session.history import Series
from strictui.ui.meters.drawing import (
    DOT,
    FAINT,
    REST_STYLE,
    SPACE,
    MeterChart,
    MeterRow,
    Period,
    StyledSpan,
    Thresholds,
    chart_rows,
    figure,
    flowed,
    gauge,
    joined,
    judged,
    number,
    padded,
    shared_out,
    split_to_fit,
    time_axis,
    words,
    wrapped,
)
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN
from strictui.util.text import duration, percent

_FRAME_COLUMNS = 4  # its border and padding
_FRAME_ROWS = 2
_LEAST_CHART_ROWS = 2
_EDGE = ("│", FAINT)
_LINE = ("─", FAINT)


class MeterPanel(NamedTuple):
    """What a box says. The most needed parts and rows come first, because a small box drops the last."""

    title: list[MeterRow]  # parts that do not fit in the border go under the rows
    rows: list[MeterRow]
    chart: MeterChart | None = None
    message: MeterRow | None = None  # why figures are missing
    aside: MeterRow | None = None  # for the border, if it has room to spare


PanelSource = Callable[[int], MeterPanel]  # given the width of its rows


def _panel_name(text: str) -> MeterRow:
    """The first part of a title."""
    return [(text, "bold")]


def _why_no_probe_figures(sample: Sample) -> MeterRow:
    reason = "the server is lost" if sample.lost else sample.no_probe_because
    return words(f"n/a, because {reason}" if reason else "waiting for a server")


def draw_panel(source: PanelSource, width: int, height: int, period: Period) -> list[MeterRow]:
    """A panel as rows of exactly this size. Its chart has at least half of the height."""
    room = width - _FRAME_COLUMNS
    inner_rows = height - _FRAME_ROWS
    panel = source(room)
    title, left_over = split_to_fit(panel.title, room, DOT)
    if not left_over:
        title, _ = split_to_fit([title, panel.aside or []], room, DOT)
    rows = [*filter(None, panel.rows), *flowed(left_over, room)]
    chart = panel.chart
    if chart and panel.message and not period.history.has_values(chart.series, period.seconds):
        chart = None  # it would be empty, and the message says why
    if chart:
        message = wrapped(panel.message, room, inner_rows - 1)
        most_rows = inner_rows - max(_LEAST_CHART_ROWS, inner_rows // 2)
        text = [*message, *rows][: max(most_rows, len(message))]
    else:
        text = [*wrapped(panel.message, room, inner_rows), *rows, *[[]] * inner_rows][:inner_rows]
    return _box(title, text, chart, period, width, height)


def _box(
    title: MeterRow, text: list[MeterRow], chart: MeterChart | None, period: Period, width: int, height: int
) -> list[MeterRow]:
    inside = width - 2
    box = [[("╭ ", FAINT), *padded([*title, SPACE], inside - 1, _LINE), ("╮", FAINT)]]
    box += [[("│ ", FAINT), *padded(row, inside - 1), _EDGE] for row in text]
    bottom = padded([], inside, _LINE)
    if chart:
        box += [[_EDGE, *row, _EDGE] for row in chart_rows(chart, period, inside, height - _FRAME_ROWS - len(text))]
        bottom = time_axis(period, inside)
    return [*box, [("╰", FAINT), *bottom, ("╯", FAINT)]]


# The meters of the GPUs, the CPU and their memory.

_SERVER_MEMORY: StyledSpan = ("▇", ACCENT)
_OTHER_MEMORY: StyledSpan = ("▒", REST_STYLE)
_LOAD = Thresholds(60, 85)  # percent
_RAM = Thresholds(0.8, 0.95)
_VRAM = Thresholds(0.95, 0.99)  # vLLM takes about nine tenths on purpose
_TEMPERATURE = Thresholds(75, 85)  # °C
_CPU_CHART = MeterChart(Series("cpu"), 100, unit="%", thresholds=_LOAD)
_LEVELS = "▁▂▃▄▅▆▇█"


class MachineMeter:
    """The machine's panels and key figures. `gpus` is one GPU or several together, and none means the CPU."""

    def __init__(self, sample: Sample, known: Machine | None, gpus: Sequence[Gpu]) -> None:
        """`known` is the last machine that was read. It names the charts while the sample has no machine."""
        self._sample = sample
        self._known = known
        self._gpus = gpus
        self._gpu = combined(gpus) if gpus else None
        self._index = gpus[0].index if len(gpus) == 1 else None

    @property
    def chart(self) -> MeterChart:
        return _CPU_CHART._replace(series=Series("utilisation", self._index)) if self._gpu else _CPU_CHART

    def summary(self) -> list[MeterRow]:
        machine = self._sample.machine
        if machine is None:
            return [figure("n/a", "GPU" if self._gpus else self._name)]
        gpu = self._gpu
        if gpu is None:
            return [_load(machine.host.cpu, "CPU"), _ram(machine.host, "RAM"), words("no GPU")]
        load = _load(gpu.utilisation, "GPU" if len(self._gpus) == 1 else self._name)
        if gpu.stale:
            load = [*load, (" stale", WARN)]
        return [load, _vram(gpu, _memory_name(gpu)), *self._heat()]

    def whole_panel(self, width: int) -> MeterPanel:
        """The load's panel, with the memory as a bar."""
        machine = self._sample.machine
        panel = self.load_panel(width)
        if machine is None:
            return panel
        if self._gpu is None:
            return panel._replace(rows=[_ram_bar(machine.host, "RAM", _ram(machine.host), width), *panel.rows])
        bar = _vram_bar(self._gpu, _memory_name(self._gpu), _vram(self._gpu), width)
        owners = flowed(_vram_owners(self._gpu), width, SPACE)[:1]  # the heat is worth more than a second row of these
        return panel._replace(rows=[bar, *panel.rows, *owners])

    def load_panel(self, width: int) -> MeterPanel:
        machine = self._sample.machine
        if machine is None:
            return MeterPanel([_panel_name(self._name)], [], self.chart, _why_no_probe_figures(self._sample))
        gpu = self._gpu
        if gpu is None:
            title = [_panel_name("CPU"), _load(machine.host.cpu), words("" if machine.gpus else "no GPU")]
            return MeterPanel(title, [], self.chart)
        stale = words("stale" if gpu.stale else "", f"bold {WARN}")
        title = [_panel_name(self._name), stale, _load(gpu.utilisation), *self._heat()]
        each = [[("each ", MUTED), *(_level(card) for card in self._gpus)]] if len(self._gpus) > 1 else []
        return MeterPanel(title, flowed(each, width), self.chart, aside=_model(gpu))

    def memory_panel(self, width: int) -> MeterPanel:
        machine = self._sample.machine
        gpu = self._gpu
        title = [_panel_name(self._memory_title)]
        if machine is None:
            return MeterPanel(title, [], self._memory_chart, _why_no_probe_figures(self._sample))
        if gpu is None:
            host = machine.host
            free = figure(_gb(host.ram_total - host.ram_used), unit=" GB free")
            return MeterPanel([*title, _ram(host)], [_ram_bar(host, "", free, width)], self._memory_chart)
        free = figure(_gb(gpu.memory_free), unit=" GB free")
        rows = [_vram_bar(gpu, "", free, width), *flowed(_vram_owners(gpu), width, SPACE)]
        return MeterPanel([*title, words("stale" if gpu.stale else "", WARN), _vram(gpu)], rows, self._memory_chart)

    @property
    def _name(self) -> str:
        if len(self._gpus) > 1:
            return f"{len(self._gpus)} GPUs"
        if self._gpus:
            return f"GPU {self._index}"
        return "CPU" if self._known else "Machine"  # one that has not been read may have no GPU

    @property
    def _memory_title(self) -> str:
        if self._gpu:
            return _memory_name(self._gpu)
        return "RAM" if self._known else "Memory"

    @property
    def _memory_chart(self) -> MeterChart | None:
        if self._gpu and (total := self._gpu.memory_total):
            return MeterChart(Series("vram", self._index), total, per_unit=GB, part=Series("server_vram", self._index))
        if self._gpu is None and self._known and (total := self._known.host.ram_total):
            thresholds = Thresholds(_RAM.high * total, _RAM.critical * total)
            return MeterChart(Series("ram"), total, per_unit=GB, thresholds=thresholds)
        return None

    def _heat(self) -> list[MeterRow]:
        """The temperature, which for several GPUs is the highest, and the power."""
        gpu = self._gpu
        assert gpu
        label = "max" if len(self._gpus) > 1 else ""
        temperature = judged(number(gpu.temperature, "°C"), gpu.temperature, _TEMPERATURE, label)
        power = figure(number(gpu.power), unit=f"/{gpu.power_limit:.0f} W" if gpu.power_limit else " W")
        return [
            figure("n/a", "heat") if gpu.temperature is None else temperature,
            figure("n/a", "power") if gpu.power is None else power,
        ]


def _load(percentage: float | None, label: str = "") -> MeterRow:
    """A full load is no fault, so it has a colour but no warning sign. Its fixed width keeps the rest in place."""
    return figure(
        number(percentage, "%").rjust(len("100%")), label, style="" if percentage is None else _LOAD.style(percentage)
    )


def _level(gpu: Gpu) -> StyledSpan:
    """One GPU's load as one cell."""
    if gpu.utilisation is None or gpu.stale:
        return ("?", MUTED)
    level = round(min(1, max(0, gpu.utilisation / 100)) * (len(_LEVELS) - 1))
    return (_LEVELS[level], _LOAD.style(gpu.utilisation))


def _model(gpu: Gpu) -> MeterRow:
    return words((gpu.name or "").removeprefix("NVIDIA ").removeprefix("GeForce "))


def _memory_name(gpu: Gpu) -> str:
    return "Shared RAM" if gpu.shared_memory else "VRAM"


def _vram(gpu: Gpu, label: str = "") -> MeterRow:
    return _memory(gpu.memory_used, gpu.memory_total, _VRAM, label)


def _ram(host: Host, label: str = "") -> MeterRow:
    return _memory(host.ram_used, host.ram_total, _RAM, label)


def _memory(used: int | None, total: int | None, thresholds: Thresholds, label: str) -> MeterRow:
    if used is None or not total:
        return figure("n/a", label)
    return judged(_gb(used), used / total, thresholds, label, f"/{total / GB:.0f} GB")


def _ram_bar(host: Host, label: str, value: MeterRow, width: int) -> MeterRow:
    style = _RAM.style(host.ram_used / max(1, host.ram_total))
    return gauge(label, [(host.ram_used, ("█", style))], host.ram_total, value, width)


def _vram_bar(gpu: Gpu, label: str, value: MeterRow, width: int) -> MeterRow:
    if gpu.memory_used is None:
        return gauge(label, [], None, value, width)
    ours = min(gpu.server_memory or 0, gpu.memory_used)
    parts = [(ours, _SERVER_MEMORY), (gpu.memory_used - ours, _OTHER_MEMORY)]
    return gauge(label, parts, gpu.memory_total, value, width)


def _vram_owners(gpu: Gpu) -> list[MeterRow]:
    """The key to the bar. Memory is called another's only where the server's part is known."""
    if gpu.memory_used is None:
        return []
    if gpu.server_memory is None:
        return [figure("n/a", "vLLM"), [_OTHER_MEMORY, (" in use", MUTED)]]
    others = max(0, gpu.memory_used - gpu.server_memory)
    return [
        [_SERVER_MEMORY, *figure(_gb(gpu.server_memory), " vLLM")],
        [_OTHER_MEMORY, *figure(_gb(others), " other")],
    ]


def _gb(size: int | None) -> str:
    if size is None:
        return "n/a"
    return f"{size / GB:.0f}" if size >= 100 * GB else f"{size / GB:.1f}"


# The meters of the mask: its share of decode, and its time per token by stage.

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
        """The share's panel, with the time per token. The compile times use the border, since rows are scarce."""
        mask = self._mask
        if mask is None or self._message:
            return self._panel_with_message("Mask", self.chart, width)
        times = flowed([_token_time(mask), _p99(mask)], width)
        rows = [_stage_bar(mask, width), *times[:1], *_stage_times(mask, width), *times[1:]]
        if mask.compiling:
            return MeterPanel(self._title, rows, self.chart)
        cold, cached = _compile_times(mask)
        return MeterPanel([*self._title, cold], rows, self.chart, aside=cached)

    def share_panel(self, width: int) -> MeterPanel:
        mask = self._mask
        if mask is None or self._message:
            return self._panel_with_message("Mask", self.chart, width)
        return MeterPanel(self._title, [_stage_bar(mask, width), *flowed(_compile_times(mask), width)], self.chart)

    def token_panel(self, width: int) -> MeterPanel:
        mask = self._mask
        if mask is None or self._message:
            return self._panel_with_message("Mask time", _TOKEN_CHART, width)
        return MeterPanel([_panel_name("Mask"), _token_time(mask), _p99(mask)], _stage_times(mask, width), _TOKEN_CHART)

    @property
    def _title(self) -> list[MeterRow]:
        assert self._mask
        return [_panel_name("Mask"), _compile_time(self._mask) if self._mask.compiling else [], self._share()]

    @property
    def _message(self) -> MeterRow:
        """Why there is no time per token, if there is none."""
        mask = self._mask
        if mask is None:
            return _why_no_probe_figures(self._sample)
        if mask.unavailable:
            return words(f"n/a, because {next(iter(mask.unavailable.values()))}", WARN)
        if mask.tokens:
            return []
        return _compile_time(mask) if mask.compiling else words("no mask has run yet")

    def _panel_with_message(self, title: str, chart: MeterChart, width: int) -> MeterPanel:
        """Where only one of the probe's hooks fails, the other stages are still timed."""
        mask = self._mask
        timed = [*_stage_times(mask, width), *flowed([_compile_time(mask)], width)] if mask and mask.unavailable else []
        return MeterPanel([_panel_name(title)], timed, chart, self._message)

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


# The meters of vLLM's own metrics: its speed, its queue and its KV cache.

_CACHE = Thresholds(0.8, 0.95)
_CACHE_CHART = MeterChart(Series("kv_cache"), 1, per_unit=0.01, unit="%", thresholds=_CACHE)


class ServerMeter:
    """The server's panels and key figures."""

    chart = MeterChart(Series("tokens_per_second"), 10, grows=True)

    def __init__(self, sample: Sample) -> None:
        self._sample = sample

    def summary(self) -> list[MeterRow]:
        if self._sample.lost:
            return [figure("lost", "Server", style=BAD)]
        if self._message:
            return [figure("n/a", "Server"), words(self._sample.no_metrics_because or "")]
        return [self._speed(), self._first_token(), self._cache("KV"), *self._queue()]

    def whole_panel(self, width: int) -> MeterPanel:
        """The speed's panel, with the KV cache."""
        return self._speed_panel([self._first_token(), self._cache("KV"), *self._queue()], width)

    def speed_panel(self, width: int) -> MeterPanel:
        return self._speed_panel([self._first_token(), *self._queue()], width)

    def cache_panel(self, width: int) -> MeterPanel:
        if self._message:
            return MeterPanel([_panel_name("KV cache")], [], _CACHE_CHART, self._message)
        used = self._sample.kv_cache
        rows = []
        if used is not None:
            rows.append(
                gauge("", [(used, ("█", _CACHE.style(used)))], 1, figure(percent(1 - used), unit=" free"), width)
            )
        return MeterPanel([_panel_name("KV cache"), self._cache()], rows, _CACHE_CHART)

    def _speed_panel(self, figures: list[MeterRow], width: int) -> MeterPanel:
        if self._message:
            return MeterPanel([_panel_name("Server")], [], self.chart, self._message)
        return MeterPanel([_panel_name("Server"), self._speed()], flowed(figures, width), self.chart)

    @property
    def _message(self) -> MeterRow:
        """Why there are no metrics, if there are none."""
        sample = self._sample
        if sample.lost:
            return words("lost; waiting for it to return", BAD)
        if sample.no_metrics_because:
            return words(f"n/a, because {sample.no_metrics_because}")
        if sample.running is None and sample.kv_cache is None:
            return words("waiting for a server")
        return []

    def _speed(self) -> MeterRow:
        speed = self._sample.tokens_per_second
        return figure(f"{speed:.1f}" if speed and speed < 10 else number(speed), unit=" tok/s")

    def _first_token(self) -> MeterRow:
        return figure(duration(self._sample.first_token_ms), "TTFT")

    def _cache(self, label: str = "") -> MeterRow:
        return judged(percent(self._sample.kv_cache), self._sample.kv_cache, _CACHE, label)

    def _queue(self) -> list[MeterRow]:
        waiting = self._sample.waiting
        running = figure(number(self._sample.running), "running")
        return [running, figure(number(waiting), "waiting", style=WARN if waiting else "")]
