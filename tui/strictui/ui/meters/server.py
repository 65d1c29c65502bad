"""The meters of vLLM's own metrics: its speed, its queue and its KV cache."""

from strictui.model.figures import Sample
from strictui.session.history import Series
from strictui.ui.meters.drawing import MeterChart
from strictui.ui.meters.panel import MeterPanel, name
from strictui.ui.meters.rows import MeterRow, Thresholds, figure, flowed, gauge, judged, number, words
from strictui.ui.text import BAD, WARN
from strictui.util.text import duration, percent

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
            return MeterPanel([name("KV cache")], [], _CACHE_CHART, self._message)
        used = self._sample.kv_cache
        rows = []
        if used is not None:
            rows.append(
                gauge("", [(used, ("█", _CACHE.style(used)))], 1, figure(percent(1 - used), unit=" free"), width)
            )
        return MeterPanel([name("KV cache"), self._cache()], rows, _CACHE_CHART)

    def _speed_panel(self, figures: list[MeterRow], width: int) -> MeterPanel:
        if self._message:
            return MeterPanel([name("Server")], [], self.chart, self._message)
        return MeterPanel([name("Server"), self._speed()], flowed(figures, width), self.chart)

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
