"""The three meters: the machine, the mask and the server.

They are panels in a large window, a line each in a small one, and one line in all below that.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from strictui.model.figures import MaskMeter, Sample
from strictui.model.machine import Gpu, Host
from strictui.session.session import Session
from strictui.ui.sizes import SHORT, TALL, WIDE
from strictui.ui.tasks import follow
from strictui.ui.text import ACCENT, MUTED, WARN, fitting, lines, plain
from strictui.util.text import duration, percent

_PANEL_PERCENTS = (34, 36, 30)  # of the window's width
_PANEL_FRAME_COLUMNS = 4  # its border and padding
_PANEL_FRAME_ROWS = 2
_MIN_PANEL_ROWS = 2
_MAX_PANEL_ROWS = 8
_NAME_COLUMNS = 7
_LINE_PADDING = 2

_SHORT_TREND = 8  # samples
_LONG_TREND = 12
_WIDTH_FOR_LONG_TRENDS = 150
_BARS = "▁▂▃▄▅▆▇█"
_HEADROOM = 1.6  # so that a steady figure is a low line, and not a solid block
_GIB = 2**30
_NO_SERVER = "waiting for a server"

Samples = Sequence[Sample]
GpuFigure = Callable[[Gpu], float | None]


@dataclass(frozen=True)
class Reading:
    """What one meter says. The most needed parts come first, because a narrow window drops the last."""

    title: str
    rows: list[list[Content]]  # for a panel
    line: list[Content]  # for one line

    @property
    def name(self) -> str:
        """The title's first word, which labels the meter where it has no panel."""
        return self.title.split()[0]


class _Layout(Enum):
    """How much room the meters take, which the window's size decides."""

    PANELS = auto()
    LINE_EACH = auto()
    ONE_LINE = auto()


class Meters(Container):
    """The strip of meters at the top of the playground. It is redrawn after each of the session's samples."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._meters = [Static(id=name) for name in ("machine", "mask", "server")]
        self._drawn: dict[Static, object] = {}  # what each meter shows, so that an unchanged one is not repainted

    def compose(self) -> ComposeResult:
        yield from self._meters

    def on_mount(self) -> None:
        follow(self, self._session.sampled, self.redraw)
        self.redraw()

    def redraw(self) -> None:
        """Draws the latest sample. Behind another screen, only the first one is drawn."""
        if self._drawn and self.screen is not self.app.screen:
            return
        width, height = self.app.size
        layout = _layout_for(width, height)
        samples = list(self._session.samples)
        trend_length = _LONG_TREND if width >= _WIDTH_FOR_LONG_TRENDS else _SHORT_TREND
        machine = machine_reading(samples, trend_length)
        readings = [machine, mask_reading(samples, trend_length), server_reading(samples, trend_length)]
        match layout:
            case _Layout.PANELS:
                rows = max(_MIN_PANEL_ROWS, min(_MAX_PANEL_ROWS, len(machine.rows)))
                self.styles.height = rows + _PANEL_FRAME_ROWS
                contents = _as_panels(readings, width)
            case _Layout.LINE_EACH:
                self.styles.height = len(readings)
                contents = [_as_line(reading, width) for reading in readings]
            case _Layout.ONE_LINE:
                self.styles.height = 1
                contents = [_as_one_line(readings, width)] * len(readings)  # only one meter is in view
        for meter, reading, content in zip(self._meters, readings, contents, strict=True):
            self._draw_meter(meter, reading.title, content, layout)

    def _draw_meter(self, meter: Static, title: str, content: Content, layout: _Layout) -> None:
        drawn = (title, content.plain, layout)
        if drawn == self._drawn.get(meter):
            return
        self._drawn[meter] = drawn
        if meter.border_title != title:
            meter.border_title = plain(title)
        meter.update(content, layout=False)


# Fitting readings to the window


def _layout_for(width: int, height: int) -> _Layout:
    if width >= WIDE and height >= TALL:
        return _Layout.PANELS
    if height >= SHORT:
        return _Layout.LINE_EACH
    return _Layout.ONE_LINE


def _as_panels(readings: list[Reading], width: int) -> list[Content]:
    panels = []
    for reading, share in zip(readings, _PANEL_PERCENTS, strict=True):
        room = width * share // 100 - _PANEL_FRAME_COLUMNS
        # A row of one part is a message, which may wrap.
        panels.append(lines(fitting(row, room) if len(row) > 1 else row[0] for row in reading.rows))
    return panels


def _as_line(reading: Reading, width: int) -> Content:
    name = plain(reading.name.ljust(_NAME_COLUMNS), MUTED)
    return Content.assemble(name, fitting(reading.line, width - _NAME_COLUMNS - _LINE_PADDING))


def _as_one_line(readings: list[Reading], width: int) -> Content:
    """The name and the first figure of each meter."""
    parts = []
    for reading in readings:
        first = next(part for part in reading.line if part)
        parts.append(Content.assemble(plain(f"{reading.name} ", MUTED), first))
    return fitting(parts, width - _LINE_PADDING, " │ ")


# The machine


def machine_reading(samples: Samples, trend_length: int) -> Reading:
    """The reading of the GPUs or, where there is none, of the CPU."""
    machine = samples[-1].machine
    if machine is None:
        return _no_probe_reading("GPU", samples[-1])
    if not machine.gpus:
        return _cpu_reading(samples, machine.host, trend_length)
    if len(machine.gpus) == 1:
        return _one_gpu_reading(samples, machine.gpus[0], trend_length)
    return _several_gpus_reading(samples, machine.gpus, trend_length)


def _cpu_reading(samples: Samples, host: Host, trend_length: int) -> Reading:
    hosts = [sample.machine.host if sample.machine else None for sample in samples]
    cpu = _utilisation(host.cpu)
    cpu_trend = _trend([each.cpu if each else None for each in hosts], trend_length, top=100)
    ram = _figure(_memory(host.ram_used, host.ram_total), "RAM")
    ram_trend = _trend([each.ram_used if each else None for each in hosts], trend_length, top=host.ram_total)
    no_gpu = plain("no GPU", MUTED)
    return Reading("CPU", rows=[[cpu, cpu_trend, no_gpu], [ram, ram_trend]], line=[cpu, cpu_trend, ram, no_gpu])


def _one_gpu_reading(samples: Samples, gpu: Gpu, trend_length: int) -> Reading:
    line = _gpu_line(samples, gpu, 0, trend_length)
    stale, utilisation, utilisation_trend, memory, temperature, power = line
    memory_history = _gpu_history(samples, 0, lambda each: each.memory_used)
    memory_trend = _trend(memory_history, trend_length, top=gpu.memory_total)
    server_gib = "n/a" if gpu.server_memory is None else f"{gpu.server_memory / _GIB:.1f}"
    rows = [
        [stale, utilisation, utilisation_trend, temperature, power],
        [memory, memory_trend, _figure(server_gib, "vLLM")],
    ]
    return Reading(f"GPU {gpu.index} {_gpu_name(gpu)}", rows, line)


def _several_gpus_reading(samples: Samples, gpus: list[Gpu], trend_length: int) -> Reading:
    rows = [
        [plain(str(gpu.index), MUTED), *_gpu_line(samples, gpu, position, trend_length // 2)]
        for position, gpu in enumerate(gpus)
    ]
    utilisations = [gpu.utilisation for gpu in gpus]
    mean_utilisation = _combined(utilisations, lambda values: sum(values) / len(values))
    memory_used = _combined([gpu.memory_used for gpu in gpus], sum)
    memory_total = _combined([gpu.memory_total for gpu in gpus], sum)
    temperature = _combined([gpu.temperature for gpu in gpus], max)
    power = _combined([gpu.power for gpu in gpus], sum)
    line = [
        _stale_mark(any(gpu.stale for gpu in gpus)),
        _figure(_number(mean_utilisation, "%"), f"×{len(gpus)}"),
        _bars(utilisations, top=100),
        _figure(_memory(memory_used, memory_total)),
        _figure(_number(temperature, "°C"), "max"),
        _figure(_number(power, " W")),
    ]
    return Reading(f"GPU {len(gpus)} × {_gpu_name(gpus[0])}", rows, line)


def _gpu_line(samples: Samples, gpu: Gpu, position: int, trend_length: int) -> list[Content]:
    """The figures of one GPU, which stands at `position` in each sample's list."""
    history = _gpu_history(samples, position, lambda each: each.utilisation)
    return [
        _stale_mark(gpu.stale),
        _utilisation(gpu.utilisation),
        _trend(history, trend_length, top=100),
        _figure(_memory(gpu.memory_used, gpu.memory_total), "shared" if gpu.shared_memory else ""),
        _figure(_number(gpu.temperature, "°C")),
        _figure(_number(gpu.power, " W")),
    ]


def _gpu_history(samples: Samples, position: int, read: GpuFigure) -> list[float | None]:
    """One figure of one GPU in each sample, or None where that GPU was missing or stale."""
    values = []
    for sample in samples:
        gpus = sample.machine.gpus if sample.machine else []
        is_fresh = position < len(gpus) and not gpus[position].stale
        values.append(read(gpus[position]) if is_fresh else None)
    return values


def _combined(values: list[float | None], combine: Callable[[list[float]], float]) -> float | None:
    """One figure for all the GPUs, or None if any of them lacks its own."""
    known = [value for value in values if value is not None]
    return combine(known) if len(known) == len(values) else None


def _gpu_name(gpu: Gpu) -> str:
    return (gpu.name or "").removeprefix("NVIDIA ").removeprefix("GeForce ")


def _stale_mark(stale: bool) -> Content:
    return plain("stale", WARN) if stale else Content()


# The mask


def mask_reading(samples: Samples, trend_length: int) -> Reading:
    """The reading of what the mask costs: for each token, as a share of decoding, and to compile."""
    sample = samples[-1]
    mask = sample.mask
    if mask is None:
        return _no_probe_reading("Mask", sample)
    if mask.unavailable:
        return _partial_mask_reading(mask)
    compile_status = _compile_status(mask)
    if not (mask.steps or mask.tokens):
        if mask.compiling:
            return Reading("Mask", rows=[[compile_status]], line=[compile_status])
        return _message_reading("Mask", "no mask has run yet")

    history = [_milliseconds(each.mask.token_us_p50) if each.mask else None for each in samples]
    median = _figure("n/a" if mask.token_us_p50 is None else f"{duration(mask.token_us_p50 / 1000)}/token")
    p99 = _figure(duration(_milliseconds(mask.token_us_p99)), "p99")
    share = Content.assemble(_figure(percent(sample.mask_share, 1)), (" of decode", MUTED))
    cached = _figure(duration(mask.compile.cached.last_ms), "cached")
    # On a GPU the fill overlaps the forward pass, so only apply is sure to delay a token.
    apply_ms = None if mask.apply.us_p50 is None else mask.apply.us_p50 / 1000
    rows = [
        [median, _trend(history, min(_SHORT_TREND, trend_length)), p99, _figure(duration(apply_ms), "apply")],
        [share, compile_status, cached],
    ]
    return Reading("Mask", rows, line=[median, p99, share, compile_status, _trend(history, trend_length // 2)])


def _partial_mask_reading(mask: MaskMeter) -> Reading:
    """The reading when one of the probe's hooks gave no figure: the reason, and the stages that are still timed."""
    reasons = list(mask.unavailable.values())
    fault = plain(f"n/a, because {reasons[0]}", WARN)
    stages = {"fill": mask.fill, "accept": mask.accept, "apply": mask.apply}
    timed = [_figure(duration(_milliseconds(stage.us_p50)), name) for name, stage in stages.items() if stage.us_p50]
    return Reading("Mask", rows=[[fault], [_compile_status(mask), *timed]], line=[fault])


def _compile_status(mask: MaskMeter) -> Content:
    if mask.compiling:
        return plain("compiling…", f"bold {WARN}")
    return _figure(duration(mask.compile.cold.last_ms), "compile")


def _milliseconds(microseconds: float | None) -> float | None:
    return microseconds / 1000 if microseconds else None


# The server


def server_reading(samples: Samples, trend_length: int) -> Reading:
    """The reading of vLLM's own metrics."""
    sample = samples[-1]
    if sample.lost:
        return _message_reading("Server", "lost; waiting for it to return")
    if sample.no_metrics_because:
        return _message_reading("Server", f"n/a, because {sample.no_metrics_because}")
    if sample.running is None and sample.kv_cache is None:
        return _message_reading("Server", _NO_SERVER)

    speed = _figure(_speed(sample.tokens_per_second))
    speed_trend = _trend([each.tokens_per_second for each in samples], trend_length)
    first_token = _figure(duration(sample.first_token_ms), "TTFT")
    cache = _figure(percent(sample.kv_cache), "KV")
    cache_trend = _trend([each.kv_cache for each in samples], trend_length, top=1)
    running = _figure(_number(sample.running), "running")
    waiting = _figure(_number(sample.waiting), "waiting")
    rows = [[speed, speed_trend, first_token], [cache, running, waiting, cache_trend]]
    return Reading("Server", rows, line=[speed, speed_trend, first_token, cache, running, waiting])


def _speed(tokens_per_second: float | None) -> str:
    if tokens_per_second and tokens_per_second < 10:
        return f"{tokens_per_second:.1f} tok/s"
    return f"{_number(tokens_per_second)} tok/s"


# What the readings share


def _message_reading(title: str, message: str) -> Reading:
    """A reading that has a message in place of figures."""
    content = plain(message, MUTED)
    return Reading(title, rows=[[content]], line=[content])


def _no_probe_reading(title: str, sample: Sample) -> Reading:
    """A reading that says why a sample has none of the probe's figures."""
    reason = "the server is lost" if sample.lost else sample.no_probe_because
    return _message_reading(title, f"n/a, because {reason}" if reason else _NO_SERVER)


def _trend(values: list[float | None], length: int, top: float | None = None) -> Content:
    """A bar chart of the last `length` values. Without a `top`, it is scaled to the largest of all the values."""
    if not top:
        top = max(filter(None, values), default=1) * _HEADROOM
    padded = [None] * length + values
    return _bars(padded[-length:], top)


def _bars(values: Sequence[float | None], top: float) -> Content:
    """A bar for each value, which is full at `top`, and a space for each None."""
    tallest = len(_BARS) - 1
    bars = ""
    for value in values:
        if value is None:
            bars += " "
        else:
            height = round(value / top * tallest)
            bars += _BARS[max(0, min(tallest, height))]
    return plain(bars, ACCENT)


def _figure(value: str, name: str = "") -> Content:
    """A value in bold, after its name if it has one."""
    bold = plain(value, "bold")
    return Content.assemble((f"{name} ", MUTED), bold) if name else bold


def _utilisation(percentage: float | None) -> Content:
    """A percentage of fixed width, so that the chart after it stays in place."""
    return _figure(_number(percentage, "%").rjust(len("100%")))


def _number(value: float | None, unit: str = "") -> str:
    return "n/a" if value is None else f"{value:.0f}{unit}"


def _memory(used: float | None, total: float | None) -> str:
    if used is None or total is None:
        return "n/a"
    return f"{used / _GIB:.1f}/{total / _GIB:.0f} GiB"
