"""One process's measurements. Hooks only append to its queues; its own thread does the sums."""

import re
from array import array
from collections import OrderedDict, deque
from typing import Any

from .quantiles import spread

MAX_REQUESTS = 2048
MAX_QUEUED = 200_000
RECENT_TOKENS = 1024
_ENGINE_AFFIXES = re.compile(r"^\d+_|-[0-9a-f]{8}$")


def reply_id(engine_id: str) -> str:
    """The id that the client sees. The engine adds a random suffix, and a prefix for each of n choices."""
    return _ENGINE_AFFIXES.sub("", engine_id)


class Recent(OrderedDict[str, Any]):
    """The newest entries only."""

    def __init__(self, limit: int = MAX_REQUESTS) -> None:
        super().__init__()
        self._limit = limit

    def keep(self, key: str, value: Any) -> Any:
        self[key] = value
        if len(self) > self._limit:
            self.popitem(last=False)
        return value


class GrammarRecord:
    """What the scheduler did for one masked request. Times are in seconds."""

    def __init__(self, compile_seconds: float, cached: bool, xray: bool) -> None:
        self.compile_seconds = compile_seconds
        self.cached = cached
        self.token_ids: list[int] | None = [] if xray else None
        self.fills = array("f")
        self.accept_seconds = 0.0
        self.last_token_at: float | None = None


class SchedulerLedger:
    def __init__(self) -> None:
        self.running = False  # whether this process holds a scheduler
        self.by_engine_id = Recent()
        self.by_reply_id = Recent()
        self.grammars_seen = Recent()
        self.compiling: set[str] = set()
        self.compiles: dict[str, deque[float]] = {"cold": deque(maxlen=64), "cached": deque(maxlen=64)}
        self.fills: deque[tuple[GrammarRecord, float]] = deque(maxlen=MAX_QUEUED)
        self.accepts: deque[tuple[GrammarRecord, float, float]] = deque(maxlen=MAX_QUEUED)
        self.rejections = 0
        self._recent_fills: deque[float] = deque(maxlen=RECENT_TOKENS)
        self._recent_accepts: deque[float] = deque(maxlen=RECENT_TOKENS)
        self._totals = {"steps": 0.0, "fill": 0.0, "accept": 0.0, "decode": 0.0}
        self._last_token_at = 0.0

    def drain(self) -> None:
        totals = self._totals
        for _ in range(len(self.fills)):
            record, seconds = self.fills.popleft()
            record.fills.append(seconds)
            totals["steps"] += 1
            totals["fill"] += seconds
            self._recent_fills.append(seconds)
        for _ in range(len(self.accepts)):
            record, seconds, now = self.accepts.popleft()
            record.accept_seconds += seconds
            totals["accept"] += seconds
            if record.last_token_at is not None:  # wall time in decoding, once however many requests share it
                totals["decode"] += now - max(record.last_token_at, self._last_token_at)
            record.last_token_at = self._last_token_at = now
            self._recent_accepts.append(seconds)

    def summary(self) -> dict[str, Any]:
        return {
            **self._totals,
            "recent": {"fill": spread(self._recent_fills), "accept": spread(self._recent_accepts)},
            "compiles": {kind: list(times) for kind, times in self.compiles.items()},
            "compiling": len(self.compiling),
            "rejections": self.rejections,
        }

    def request(self, key: str) -> dict[str, Any] | None:
        record = self.by_reply_id.get(key)
        return record and {
            "compile": record.compile_seconds,
            "cached": record.cached,
            "steps": len(record.fills),
            "fill": sum(record.fills),
            "fill_spread": spread(record.fills),
            "accept": record.accept_seconds,
            "token_ids": record.token_ids,
        }


class WorkerLedger:
    def __init__(self) -> None:
        # Each step's request ids, and its seconds or its pair of CUDA events.
        self.applies: deque[tuple[list[str], Any]] = deque(maxlen=MAX_QUEUED)
        # Each X-ray row's request id, its figures, and the CUDA event after which they can be read.
        self.rows: deque[tuple[str, Any, Any]] = deque(maxlen=MAX_QUEUED)
        self.xray_seconds = 0.0
        self.clock: str | None = None
        self._by_engine_id = Recent()
        self._xrays = Recent(512)
        self._recent: deque[float] = deque(maxlen=RECENT_TOKENS)
        self._total = 0.0

    def drain(self) -> None:
        while self.applies:
            ids, timing = self.applies[0]
            on_gpu = not isinstance(timing, float)
            if on_gpu and not timing[1].query():  # waiting for the GPU would end its overlap with the CPU
                break
            self.applies.popleft()
            if ids[0].startswith("_"):  # vLLM's warm-up requests
                continue
            seconds = timing[0].elapsed_time(timing[1]) / 1000 if on_gpu else timing
            self.clock = "cuda_events" if on_gpu else "host"
            self._total += seconds
            self._recent.append(seconds / len(ids))
            for key in ids:
                self._by_engine_id.keep(key, self._by_engine_id.get(key, 0.0) + seconds / len(ids))
        while self.rows and (self.rows[0][2] is None or self.rows[0][2].query()):
            engine_id, figures, _ = self.rows.popleft()
            key = reply_id(engine_id)
            self._xrays.keep(key, self._xrays.get(key, [])).append(array("f", figures.tolist()))

    def summary(self) -> dict[str, Any]:
        return {
            "apply": self._total,
            "recent": spread(self._recent),
            "xray": self.xray_seconds,
            "clock": self.clock,
        }

    def request(self, key: str) -> dict[str, Any] | None:
        shares = [seconds for name, seconds in self._by_engine_id.items() if key in name and reply_id(name) == key]
        return {"apply": sum(shares), "rows": [list(r) for r in self._xrays.get(key, [])]} if shares else None


scheduler = SchedulerLedger()
worker = WorkerLedger()
