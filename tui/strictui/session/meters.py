"""Takes samples of a server over HTTP, and turns its counters into rates."""

import time
from collections import deque
from dataclasses import dataclass

from msgspec.structs import replace

from strictui.api.http import NO_ANSWER, Client, Refused, call_counts, server_figures
from strictui.api.metrics import Counters, read_counters
from strictui.model.calls import CallCounts
from strictui.model.figures import MaskMeter, Sample
from strictui.report.words import EARLIER_PROBE, NO_PROBE
from strictui.util.errors import EngineError

SHARE_WINDOW = 20  # samples in which a masked request was decoding


@dataclass(frozen=True)
class _MaskTotals:
    """The time that the mask has taken since the server started, and the decoding time that it was a part of."""

    mask_ms: float
    decode_ms: float


class Sampler:
    """Takes one server's samples. It keeps what it needs of the earlier ones to give rates."""

    def __init__(self, client: Client, *, has_probe: bool) -> None:
        self._client = client
        self._has_probe = has_probe
        self._counters = Counters()
        self._counted_at = 0.0
        self._first_token_ms: float | None = None
        self._mask_totals = deque([_MaskTotals(0.0, 0.0)], maxlen=SHARE_WINDOW)
        self._calls: CallCounts | None = None
        self._call_entries: int | None = None  # as the server gave them when `_calls` was fetched

    async def sample(self) -> Sample:
        try:
            sample = self._rates(read_counters(await self._client.get_text("/metrics")))
        except Refused as refusal:
            sample = Sample(no_metrics_because=f"/metrics answered HTTP {refusal.status}")
        except EngineError:
            self._counters = Counters()
            return Sample(lost=True)
        if not self._has_probe:
            return replace(sample, no_probe_because=NO_PROBE)
        figures = await server_figures(self._client)
        if figures is None:
            return replace(sample, no_probe_because=NO_ANSWER)
        return replace(
            await self._with_calls(sample, figures.call_entries),
            machine=figures.machine,
            mask=figures.mask,
            mask_share=self._share(figures.mask),
            policy=figures.policy,
            policy_fault=figures.policy_fault,
        )

    async def _with_calls(self, sample: Sample, entries: int | None) -> Sample:
        """The counts are fetched only when they have changed, so an idle server costs no more."""
        if entries is None:
            return replace(sample, no_calls_because=EARLIER_PROBE)
        if self._calls is None or entries != self._call_entries:
            self._calls = await call_counts(self._client)
            self._call_entries = entries
        return replace(sample, calls=self._calls, no_calls_because=None if self._calls else NO_ANSWER)

    def _rates(self, counters: Counters) -> Sample:
        now = time.monotonic()
        earlier = self._counters
        tokens_per_second = None
        # A counter that went down was reset by a restart.
        if counters.tokens is not None and earlier.tokens is not None and counters.tokens >= earlier.tokens:
            tokens_per_second = (counters.tokens - earlier.tokens) / (now - self._counted_at)
        first_tokens = (counters.first_tokens or 0) - (earlier.first_tokens or 0)
        if first_tokens > 0 and counters.first_token_seconds is not None:
            waited = counters.first_token_seconds - (earlier.first_token_seconds or 0)
            self._first_token_ms = waited / first_tokens * 1000
        self._counters = counters
        self._counted_at = now
        return Sample(
            tokens_per_second=tokens_per_second,
            first_token_ms=self._first_token_ms,
            kv_cache=counters.kv_cache,
            running=counters.running,
            waiting=counters.waiting,
            no_metrics_because="/metrics holds no vLLM figures" if counters == Counters() else None,
        )

    def _share(self, mask: MaskMeter) -> float | None:
        """The mask's share of recent decoding time."""
        if mask.total_ms is None:
            return None
        if mask.decode_ms != self._mask_totals[-1].decode_ms:
            self._mask_totals.append(_MaskTotals(mask.total_ms, mask.decode_ms))
        oldest = self._mask_totals[0]
        newest = self._mask_totals[-1]
        decoding = newest.decode_ms - oldest.decode_ms
        return (newest.mask_ms - oldest.mask_ms) / decoding if decoding > 0 else None
