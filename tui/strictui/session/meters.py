"""Takes samples of a server over HTTP, and turns its counters into rates."""

import time
from collections import deque
from dataclasses import replace

from strictui.api.http import Client, Refused
from strictui.api.metrics import Counters, read_counters
from strictui.api.probe import NO_ANSWER, server_figures
from strictui.model.figures import NO_PROBE, MaskMeter
from strictui.model.sample import Sample
from strictui.util.errors import EngineError

SHARE_WINDOW = 20  # samples in which a masked request was decoding


class Sampler:
    def __init__(self, client: Client, *, has_probe: bool) -> None:
        self._client = client
        self._has_probe = has_probe
        self._earlier: tuple[float, Counters] | None = None
        self._first_token_ms: float | None = None
        self._mask_totals: deque[tuple[float, float]] = deque([(0.0, 0.0)], maxlen=SHARE_WINDOW)

    async def sample(self) -> Sample:
        try:
            sample = self._rates(read_counters(await self._client.get_text("/metrics")))
        except Refused as refusal:
            sample = Sample(no_metrics_because=f"/metrics answered HTTP {refusal.status}")
        except EngineError:
            self._earlier = None
            return Sample(lost=True)
        if not self._has_probe:
            return replace(sample, no_probe_because=NO_PROBE)
        figures = await server_figures(self._client)
        if figures is None:
            return replace(sample, no_probe_because=NO_ANSWER)
        return replace(sample, machine=figures.machine, mask=figures.mask, mask_share=self._share(figures.mask))

    def _rates(self, counters: Counters) -> Sample:
        now, rate = time.monotonic(), None
        then, earlier = self._earlier or (now, Counters())
        if counters.tokens is not None and earlier.tokens is not None and counters.tokens >= earlier.tokens:
            rate = (counters.tokens - earlier.tokens) / (now - then)
        started = (counters.first_tokens or 0) - (earlier.first_tokens or 0)
        if started > 0 and counters.first_token_seconds is not None:
            waited = counters.first_token_seconds - (earlier.first_token_seconds or 0)
            self._first_token_ms = waited / started * 1000
        self._earlier = now, counters
        return Sample(
            tokens_per_second=rate,
            first_token_ms=self._first_token_ms,
            kv_cache=counters.kv_cache,
            running=counters.running,
            waiting=counters.waiting,
            no_metrics_because="/metrics holds no vLLM figures" if counters == Counters() else None,
        )

    def _share(self, mask: MaskMeter) -> float | None:
        if mask.total_ms is None:
            return None
        totals = self._mask_totals
        if mask.decode_ms != totals[-1][1]:
            totals.append((mask.total_ms, mask.decode_ms))
        spent, decoding = totals[-1][0] - totals[0][0], totals[-1][1] - totals[0][1]
        return spent / decoding if decoding > 0 else None
