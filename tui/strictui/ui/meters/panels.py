"""The meters of the GPUs, the CPU and their memory."""

from collections.abc import Sequence

from strictui.model.figures import Sample
from strictui.model.machine import Gpu, Host, Machine, combined
from strictui.session.history import Series
from strictui.ui.meters.drawing import REST_STYLE, MeterChart
from strictui.ui.meters.panel import MeterPanel, name, why_no_probe_figures
from strictui.ui.meters.rows import (
    SPACE,
    MeterRow,
    StyledSpan,
    Thresholds,
    figure,
    flowed,
    gauge,
    judged,
    number,
    words,
)
from strictui.ui.text import ACCENT, MUTED, WARN

_SERVER_MEMORY: StyledSpan = ("▇", ACCENT)
_OTHER_MEMORY: StyledSpan = ("▒", REST_STYLE)
_GIB = 2**30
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
            return [figure("n/a", "CPU" if self._known and not self._gpus else "GPU")]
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
        return panel._replace(rows=[bar, *owners, *panel.rows])

    def load_panel(self, width: int) -> MeterPanel:
        machine = self._sample.machine
        if machine is None:
            return MeterPanel([name(self._name)], [], self.chart, why_no_probe_figures(self._sample))
        gpu = self._gpu
        if gpu is None:
            title = [name("CPU"), _load(machine.host.cpu), words("" if machine.gpus else "no GPU")]
            return MeterPanel(title, [], self.chart)
        stale = words("stale" if gpu.stale else "", f"bold {WARN}")
        title = [name(self._name), stale, _load(gpu.utilisation), *self._heat()]
        each = [[("each ", MUTED), *(_level(card) for card in self._gpus)]] if len(self._gpus) > 1 else []
        return MeterPanel(title, flowed(each, width), self.chart, aside=_model(gpu))

    def memory_panel(self, width: int) -> MeterPanel:
        machine = self._sample.machine
        gpu = self._gpu
        title = [name(_memory_name(gpu) if gpu or self._known is None else "RAM")]
        if machine is None:
            return MeterPanel(title, [], self._memory_chart, why_no_probe_figures(self._sample))
        if gpu is None:
            host = machine.host
            free = figure(_gib(host.ram_total - host.ram_used), unit=" GiB free")
            return MeterPanel([*title, _ram(host)], [_ram_bar(host, "", free, width)], self._memory_chart)
        free = figure(_gib(gpu.memory_free), unit=" GiB free")
        rows = [_vram_bar(gpu, "", free, width), *flowed(_vram_owners(gpu), width, SPACE)]
        return MeterPanel([*title, words("stale" if gpu.stale else "", WARN), _vram(gpu)], rows, self._memory_chart)

    @property
    def _name(self) -> str:
        if len(self._gpus) > 1:
            return f"{len(self._gpus)} GPUs"
        if self._gpus:
            return f"GPU {self._index}"
        return "CPU" if self._known else "GPU"

    @property
    def _memory_chart(self) -> MeterChart | None:
        if self._gpu and (total := self._gpu.memory_total):
            return MeterChart(
                Series("vram", self._index), total, per_unit=_GIB, part=Series("server_vram", self._index)
            )
        if self._gpu is None and self._known and (total := self._known.host.ram_total):
            thresholds = Thresholds(_RAM.high * total, _RAM.critical * total)
            return MeterChart(Series("ram"), total, per_unit=_GIB, thresholds=thresholds)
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


def _memory_name(gpu: Gpu | None) -> str:
    return "Shared RAM" if gpu and gpu.shared_memory else "VRAM"


def _vram(gpu: Gpu, label: str = "") -> MeterRow:
    return _memory(gpu.memory_used, gpu.memory_total, _VRAM, label)


def _ram(host: Host, label: str = "") -> MeterRow:
    return _memory(host.ram_used, host.ram_total, _RAM, label)


def _memory(used: int | None, total: int | None, thresholds: Thresholds, label: str) -> MeterRow:
    if used is None or not total:
        return figure("n/a", label)
    return judged(_gib(used), used / total, thresholds, label, f"/{total / _GIB:.0f} GiB")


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
        [_SERVER_MEMORY, *figure(_gib(gpu.server_memory), " vLLM")],
        [_OTHER_MEMORY, *figure(_gib(others), " other")],
    ]


def _gib(size: int | None) -> str:
    if size is None:
        return "n/a"
    return f"{size / _GIB:.0f}" if size >= 100 * _GIB else f"{size / _GIB:.1f}"
