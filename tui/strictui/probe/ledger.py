"""One process's measurements, in seconds. Hooks only append to its queues; its own thread does the sums.

The queues hold plain tuples, because the hooks run for every token and nothing is cheaper to make.
"""

import re
from array import array
from collections import OrderedDict, deque
from typing import Any, TypedDict

from .cuda_events import has_happened
from .quantiles import Spread, spread

MAX_REQUESTS = 2048
MAX_QUEUED = 200_000
MAX_XRAYS = 512
RECENT_TOKENS = 1024
RECENT_COMPILES = 64
_ENGINE_AFFIXES = re.compile(r"^\d+_|-[0-9a-f]{8}$")


class SchedulerSummary(TypedDict):
    """A scheduler's figures for all its requests."""

    steps: int
    tokens: int
    fill: float  # wall time
    accept: float
    compile: float
    decode: float  # wall time
    recent_fills: Spread
    recent_accepts: Spread
    recent_tokens: Spread  # fill and accept together, for each generated token
    compiles: dict[str, list[float]]  # the latest cold ones, and the latest cached ones
    compiling: int
    rejections: int


class SchedulerRequest(TypedDict):
    """A scheduler's figures for one request."""

    compile: float
    cached: bool
    steps: int
    tokens: int
    fill: float
    fill_spread: Spread
    accept: float
    token_ids: list[int] | None  # for X-ray only
    held: str | None  # as the level hook wrote it


class WorkerSummary(TypedDict):
    """A worker's figures for all its requests."""

    apply: float
    recent_applies: Spread
    xray: float
    clock: str | None  # cuda_events or host


class WorkerRequest(TypedDict):
    """A worker's figures for one request."""

    apply: float
    rows: list[list[float]]  # for X-ray only, one for each step


def reply_id(engine_id: str) -> str:
    """The id that the client sees. The engine adds a random suffix, and a prefix for each of n choices."""
    return _ENGINE_AFFIXES.sub("", engine_id)


class Recent(OrderedDict[str, Any]):
    """A mapping that drops its oldest entry when it is full."""

    def __init__(self, limit: int = MAX_REQUESTS) -> None:
        super().__init__()
        self._limit = limit

    def keep(self, key: str, value: Any) -> Any:
        """Stores a value and returns it."""
        self[key] = value
        if len(self) > self._limit:
            self.popitem(last=False)
        return value


class GrammarRecord:
    """What the scheduler did for one masked request. Times are in seconds."""

    def __init__(self, compile_seconds: float, cached: bool, xray: bool, held: str | None = None) -> None:
        self.compile_seconds = compile_seconds
        self.cached = cached
        self.held = held
        self.token_ids: list[int] | None = [] if xray else None
        self.fills = array("f")
        self.fill_since_token = 0.0
        self.tokens = 0
        self.accept_seconds = 0.0
        self.last_token_at: float | None = None


class SchedulerLedger:
    """The times that this process took to compile grammars, fill masks and accept tokens."""

    def __init__(self) -> None:
        self.running = False  # whether this process holds a scheduler
        self.by_engine_id = Recent()
        self.by_reply_id = Recent()
        self.grammars_seen = Recent()
        self.compiling: set[str] = set()
        self.compiles: dict[str, deque[float]] = {
            "cold": deque(maxlen=RECENT_COMPILES),
            "cached": deque(maxlen=RECENT_COMPILES),
        }
        # Fills and accepts in the order that they ran: the request, the start, the end, and an accept's tokens.
        self.timings: deque[tuple[GrammarRecord, float, float, int | None]] = deque(maxlen=MAX_QUEUED)
        self.rejections = 0
        self.compile_seconds = 0.0
        self._recent_fills: deque[float] = deque(maxlen=RECENT_TOKENS)
        self._recent_accepts: deque[float] = deque(maxlen=RECENT_TOKENS)
        self._recent_tokens: deque[float] = deque(maxlen=RECENT_TOKENS)
        self._steps = 0
        self._tokens = 0
        self._fill_seconds = 0.0
        self._filled_until = 0.0
        self._accept_seconds = 0.0
        self._decode_seconds = 0.0
        self._last_token_at = 0.0

    def drain(self) -> None:
        """Adds what the hooks have queued to the sums."""
        fills = []
        for _ in range(len(self.timings)):
            record, started, ended, tokens = self.timings.popleft()
            if tokens is None:
                self._add_fill(record, ended - started)
                fills.append((started, ended))
            else:
                self._add_accept(record, ended - started, ended, tokens)
        # vLLM fills a large batch on several threads, so a moment counts once however many fills share it.
        # The time per token, and a request's own figures, count each fill whole.
        for started, ended in sorted(fills):
            if ended > self._filled_until:
                self._fill_seconds += ended - max(started, self._filled_until)
                self._filled_until = ended

    def _add_fill(self, record: GrammarRecord, seconds: float) -> None:
        record.fills.append(seconds)
        record.fill_since_token += seconds
        self._steps += 1
        self._recent_fills.append(seconds)

    def _add_accept(self, record: GrammarRecord, seconds: float, ended_at: float, tokens: int) -> None:
        record.accept_seconds += seconds
        self._accept_seconds += seconds
        self._recent_accepts.append(seconds)
        if record.last_token_at is not None:  # wall time in decoding, once however many requests share it
            self._decode_seconds += ended_at - max(record.last_token_at, self._last_token_at)
        record.last_token_at = ended_at
        self._last_token_at = ended_at
        if tokens:
            # Fills are no count of tokens: a token of thought has none, and a rejected draft has one.
            self._recent_tokens.append((record.fill_since_token + seconds) / tokens)
            record.fill_since_token = 0.0
            record.tokens += tokens
            self._tokens += tokens

    def summary(self) -> SchedulerSummary | None:
        """The figures for all requests, or None if this process holds no scheduler."""
        if not self.running:
            return None
        return {
            "steps": self._steps,
            "tokens": self._tokens,
            "fill": self._fill_seconds,
            "accept": self._accept_seconds,
            "compile": self.compile_seconds,
            "decode": self._decode_seconds,
            "recent_fills": spread(self._recent_fills),
            "recent_accepts": spread(self._recent_accepts),
            "recent_tokens": spread(self._recent_tokens),
            "compiles": {kind: list(times) for kind, times in self.compiles.items()},
            "compiling": len(self.compiling),
            "rejections": self.rejections,
        }

    def request(self, key: str) -> SchedulerRequest | None:
        """The figures for one reply id, or None if no grammar was compiled for it here."""
        record = self.by_reply_id.get(key)
        if record is None:
            return None
        return {
            "compile": record.compile_seconds,
            "cached": record.cached,
            "steps": len(record.fills),
            "tokens": record.tokens,
            "fill": sum(record.fills),
            "fill_spread": spread(record.fills),
            "accept": record.accept_seconds,
            "token_ids": record.token_ids,
            "held": record.held,
        }


class WorkerLedger:
    """The time that this process took to apply masks, and the X-ray rows that it took."""

    def __init__(self) -> None:
        # Each step's request ids, and its seconds or its pair of CUDA events.
        self.applies: deque[tuple[list[str], Any]] = deque(maxlen=MAX_QUEUED)
        # Each X-ray row's request id, its figures, and the CUDA event after which they can be read.
        self.rows: deque[tuple[str, Any, Any]] = deque(maxlen=MAX_QUEUED)
        self.xray_seconds = 0.0
        self.clock: str | None = None
        self._seconds_by_engine_id = Recent()
        self._rows_by_reply_id = Recent(MAX_XRAYS)
        self._recent_applies: deque[float] = deque(maxlen=RECENT_TOKENS)
        self._apply_seconds = 0.0

    def drain(self) -> None:
        """Adds what the hooks have queued to the sums, as far as the GPU has finished it.

        Waiting for the GPU would end its overlap with the CPU.
        """
        self._drain_applies()
        self._drain_rows()

    def _drain_applies(self) -> None:
        while self.applies:
            engine_ids, timing = self.applies[0]
            on_gpu = not isinstance(timing, float)
            if on_gpu:
                start, end = timing
                if not has_happened(end):
                    return
            self.applies.popleft()
            if on_gpu:
                self._add_step(engine_ids, start.elapsed_time(end) / 1000, "cuda_events")
            else:
                self._add_step(engine_ids, timing, "host")

    def _add_step(self, engine_ids: list[str], seconds: float, clock: str) -> None:
        """Counts one step, and shares its time equally among its requests."""
        self.clock = clock
        self._apply_seconds += seconds
        share = seconds / len(engine_ids)
        self._recent_applies.append(share)
        for engine_id in engine_ids:
            so_far = self._seconds_by_engine_id.get(engine_id, 0.0)
            self._seconds_by_engine_id.keep(engine_id, so_far + share)

    def _drain_rows(self) -> None:
        while self.rows:
            engine_id, figures, copied = self.rows[0]
            if copied is not None and not has_happened(copied):
                return
            self.rows.popleft()
            key = reply_id(engine_id)
            rows = self._rows_by_reply_id.keep(key, self._rows_by_reply_id.get(key, []))
            rows.append(array("f", figures.tolist()))

    def summary(self) -> WorkerSummary | None:
        """The figures for all requests, or None if this process has applied no mask."""
        if self.clock is None:
            return None
        return {
            "apply": self._apply_seconds,
            "recent_applies": spread(self._recent_applies),
            "xray": self.xray_seconds,
            "clock": self.clock,
        }

    def request(self, key: str) -> WorkerRequest | None:
        """The figures for one reply id, over all its choices, or None if no mask was applied for it here."""
        shares = [
            seconds
            for engine_id, seconds in self._seconds_by_engine_id.items()
            if key in engine_id and reply_id(engine_id) == key  # the first test is the quick one
        ]
        if not shares:
            return None
        rows = self._rows_by_reply_id.get(key, [])
        return {"apply": sum(shares), "rows": [list(row) for row in rows]}


scheduler = SchedulerLedger()
worker = WorkerLedger()
