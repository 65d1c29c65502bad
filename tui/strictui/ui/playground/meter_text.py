"""The words and figures of the meters, most needed first, so that a narrow window drops the last."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual.content import Content

from strictui.model.machine import Gpu
from strictui.model.sample import Sample
from strictui.ui.text import ACCENT, MUTED, WARN, plain
from strictui.util.text import duration, percent

_BARS = "▁▂▃▄▅▆▇█"
Samples = Sequence[Sample]
GpuFigure = Callable[[Gpu], float | None]


@dataclass(frozen=True)
class Reading:
    title: str
    rows: list[list[Content]]  # for a panel
    line: list[Content]  # for one line


def _bars(values: Sequence[float | None], top: float) -> Content:
    return plain("".join(" " if v is None else _BARS[max(0, min(7, round(v / top * 7)))] for v in values), ACCENT)


def _history(samples: Samples, read: Callable[[Sample], float | None], length: int, top: float = 0) -> Content:
    values = [None] * length + [read(sample) for sample in samples]
    # With headroom, a steady figure is a low line and not a solid block.
    return _bars(values[-length:], top or max(filter(None, values), default=1) * 1.6)


def _figure(name: str, value: str) -> Content:
    return Content.assemble((f"{name} " * bool(name), MUTED), plain(value, "bold"))


def _number(value: float | None, unit: str = "") -> str:
    return "n/a" if value is None else f"{value:.0f}{unit}"


def _speed(tokens: float | None) -> str:
    return f"{tokens:.1f} tok/s" if tokens and tokens < 10 else f"{_number(tokens)} tok/s"


def _memory(used: int | None, total: int | None) -> str:
    return "n/a" if used is None or total is None else f"{used / 2**30:.1f}/{total / 2**30:.0f} GiB"


def _said(title: str, text: str) -> Reading:
    return Reading(title, [[plain(text, MUTED)]], [plain(text, MUTED)])


def machine_reading(samples: Samples, length: int) -> Reading:
    machine = samples[-1].machine
    if machine is None:
        why = "the server is lost" if samples[-1].lost else samples[-1].no_probe_because
        return _said("GPU", f"n/a, because {why}" if why else "waiting for a server")
    if machine.gpus:
        return _gpus(samples, machine.gpus, length)
    host = machine.host
    cpu_trend = _history(samples, lambda sample: sample.machine.host.cpu if sample.machine else None, length, 100)
    ram_trend = _history(
        samples, lambda sample: sample.machine.host.ram_used if sample.machine else None, length, host.ram_total
    )
    cpu = [_figure("", _number(host.cpu, "%").rjust(4)), cpu_trend]
    ram = _figure("RAM", _memory(host.ram_used, host.ram_total))
    no_gpu = plain("no GPU", MUTED)
    return Reading("CPU", [[*cpu, no_gpu], [ram, ram_trend]], [*cpu, ram, no_gpu])


def _gpus(samples: Samples, gpus: list[Gpu], length: int) -> Reading:
    def trend(position: int, figure: GpuFigure, top: float, size: int) -> Content:
        def read(sample: Sample) -> float | None:
            listed = sample.machine.gpus if sample.machine else []
            return figure(listed[position]) if position < len(listed) and not listed[position].stale else None

        return _history(samples, read, size, top)

    def parts(position: int, gpu: Gpu, size: int) -> list[Content]:
        return [
            plain("stale" * gpu.stale, WARN),
            _figure("", _number(gpu.utilisation, "%").rjust(4)),
            trend(position, lambda gpu: gpu.utilisation, 100, size),
            _figure("shared" if gpu.shared_memory else "", _memory(gpu.memory_used, gpu.memory_total)),
            _figure("", _number(gpu.temperature, "°C")),
            _figure("", _number(gpu.power, " W")),
        ]

    name = str(gpus[0].name or "").removeprefix("NVIDIA ").removeprefix("GeForce ")
    if len(gpus) == 1:
        gpu = gpus[0]
        stale, busy, history, memory, heat, power = parts(0, gpu, length)
        own = _figure("vLLM", "n/a" if gpu.server_memory is None else f"{gpu.server_memory / 2**30:.1f}")
        rows = [
            [stale, busy, history, heat, power],
            [memory, trend(0, lambda gpu: gpu.memory_used, gpu.memory_total or 0, length), own],
        ]
        return Reading(f"GPU {gpu.index} {name}", rows, [stale, busy, history, memory, heat, power])

    def over_all(figure: GpuFigure, combine: Callable[[list[float]], float]) -> float | None:
        known = [value for value in map(figure, gpus) if value is not None]
        return combine(known) if len(known) == len(gpus) else None

    used, total = over_all(lambda gpu: gpu.memory_used, sum), over_all(lambda gpu: gpu.memory_total, sum)
    line = [
        plain("stale" * any(gpu.stale for gpu in gpus), WARN),
        _figure(
            f"×{len(gpus)}", _number(over_all(lambda gpu: gpu.utilisation, lambda each: sum(each) / len(each)), "%")
        ),
        _bars([gpu.utilisation for gpu in gpus], 100),
        _figure("", _memory(None if used is None else int(used), None if total is None else int(total))),
        _figure("max", _number(over_all(lambda gpu: gpu.temperature, max), "°C")),
        _figure("", _number(over_all(lambda gpu: gpu.power, sum), " W")),
    ]
    rows = [[plain(str(gpu.index), MUTED), *parts(n, gpu, length // 2)] for n, gpu in enumerate(gpus)]
    return Reading(f"GPU {len(gpus)} × {name}", rows, line)


def _milliseconds(microseconds: float | None) -> float | None:
    return microseconds / 1000 if microseconds else None


def _per_token(sample: Sample) -> float | None:
    return _milliseconds(sample.mask.token_us_p50) if sample.mask else None


def mask_reading(samples: Samples, length: int) -> Reading:
    sample = samples[-1]
    mask = sample.mask
    if mask is None:
        why = "the server is lost" if sample.lost else sample.no_probe_because
        return _said("Mask", f"n/a, because {why}" if why else "waiting for a server")
    cold = duration(mask.compile.cold.last_ms)
    cached = duration(mask.compile.cached.last_ms)
    compiling = plain("compiling…", f"bold {WARN}") if mask.compiling else _figure("compile", cold)
    if mask.unavailable:
        fault = plain(f"n/a, because {next(iter(mask.unavailable.values()))}", WARN)
        stages = {"fill": mask.fill, "accept": mask.accept, "apply": mask.apply}
        known = [_figure(name, duration(stage.us_p50 / 1000)) for name, stage in stages.items() if stage.us_p50]
        return Reading("Mask", [[fault], [compiling, *known]], [fault])
    if not mask.steps:
        return Reading("Mask", [[compiling]], [compiling]) if mask.compiling else _said("Mask", "no mask has run yet")
    median = _figure("", f"{duration(_per_token(sample))}/token")
    worst, trend = (
        _figure("p99", duration(_milliseconds(mask.token_us_p99))),
        _history(samples, _per_token, min(8, length)),
    )
    share = Content.assemble(_figure("", percent(sample.mask_share, 1)), (" of decode", MUTED))
    # On a GPU the fill overlaps the forward pass, so only apply is sure to delay a token.
    blocking = _figure("apply", duration(mask.apply.us_p50 and mask.apply.us_p50 / 1000))
    rows = [[median, trend, worst, blocking], [share, compiling, _figure("cached", cached)]]
    return Reading("Mask", rows, [median, worst, share, compiling, _history(samples, _per_token, length // 2)])


def server_reading(samples: Samples, length: int) -> Reading:
    sample = samples[-1]
    if sample.lost or sample.no_metrics_because:
        return _said(
            "Server", "lost; waiting for it to return" if sample.lost else f"n/a, because {sample.no_metrics_because}"
        )
    if sample.running is None and sample.kv_cache is None:
        return _said("Server", "waiting for a server")
    speed = [
        _figure("", _speed(sample.tokens_per_second)),
        _history(samples, lambda s: s.tokens_per_second, length),
    ]
    first, cache = _figure("TTFT", duration(sample.first_token_ms)), _figure("KV", percent(sample.kv_cache))
    queue = [_figure("running", _number(sample.running)), _figure("waiting", _number(sample.waiting))]
    rows = [[*speed, first], [cache, *queue, _history(samples, lambda s: s.kv_cache, length, 1)]]
    return Reading("Server", rows, [*speed, first, cache, *queue])
