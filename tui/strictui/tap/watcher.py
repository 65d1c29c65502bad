"""Judges and records what passes the tap, off the client's path: a fault here only loses a verdict."""

import asyncio
import json
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from strictui.checks.shape import judge
from strictui.checks.values import check_values
from strictui.client.http import Client
from strictui.client.reply import MAX_REPLY_BYTES, ReplyReader
from strictui.core.case import Case, case_from
from strictui.core.errors import InputError, StrictuiError
from strictui.core.jsondata import MAX_DEPTH, too_deep
from strictui.core.result import LaneResult
from strictui.core.turn import Turn
from strictui.lanes.base import probe_figures
from strictui.runtime.play import take_figures
from strictui.tap.recording import Recording

MAX_WATCHED_BYTES = 16_000_000  # of one reply; a longer one passes unjudged
MAX_WAITING_BYTES = 256_000_000
MAX_WAITING = 2000


@dataclass
class Passage:
    """One chat request on its way through."""

    request: bytes
    request_encoding: str = ""
    started: float = field(default_factory=time.perf_counter)
    status: int = 200
    reply: bytearray = field(default_factory=bytearray)
    reply_encoding: str = ""
    cut_short: str | None = None
    duration_ms: float = 0.0
    case: Case | None = None
    model: object = None

    def note(self, chunk: bytes) -> None:
        if len(self.reply) <= MAX_WATCHED_BYTES:
            self.reply += chunk


@dataclass(frozen=True)
class Sighting:
    case: Case
    result: LaneResult
    size: int
    at: float = field(default_factory=time.time)


def _unpacked(body: bytes, encoding: str) -> bytes:
    if encoding in ("", "identity"):
        return body
    return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, MAX_REPLY_BYTES)  # gzip or deflate


class Watcher:
    def __init__(self, on_sighting: Callable[[Sighting], None], on_fault: Callable[[str], None]) -> None:
        self.recording: Recording | None = None
        self.probe: Client | None = None  # to read the mask's cost from, where the server has the probe
        self._on_sighting, self._on_fault = on_sighting, on_fault
        self._queue: asyncio.Queue[tuple[Passage, bool, int]] = asyncio.Queue()
        self._waiting_bytes = 0
        self._faults: set[str] = set()
        self._worker = asyncio.create_task(self._work())

    def began(self, passage: Passage) -> None:
        self._enqueue(passage, False, len(passage.request))

    def ended(self, passage: Passage) -> None:
        passage.duration_ms = (time.perf_counter() - passage.started) * 1000
        self._enqueue(passage, True, len(passage.request) + len(passage.reply))

    def _enqueue(self, passage: Passage, ended: bool, size: int) -> None:
        if self._waiting_bytes + size > MAX_WAITING_BYTES or self._queue.qsize() >= MAX_WAITING:
            self._fault("Requests came faster than they could be judged, so some were neither judged nor recorded.")
            return
        self._waiting_bytes += size
        self._queue.put_nowait((passage, ended, size))

    def _fault(self, message: str) -> None:
        if message not in self._faults and len(self._faults) < 20:
            self._faults.add(message)
            self._on_fault(message)

    async def _work(self) -> None:
        while True:
            passage, ended, size = await self._queue.get()
            try:
                await (self._judge(passage) if ended else asyncio.to_thread(self._read_request, passage))
            except Exception as error:
                said = str(error) if isinstance(error, StrictuiError) else type(error).__name__
                self._fault(f"A request passed, but was not judged or not recorded: {said}")
            finally:
                self._waiting_bytes -= size
                self._queue.task_done()
                del passage

    def _read_request(self, passage: Passage) -> None:
        body: Any = json.loads(_unpacked(passage.request, passage.request_encoding))
        if too_deep(body):
            raise InputError(f"it nests deeper than {MAX_DEPTH} levels.")
        passage.case, passage.model = case_from(body, "the request"), body.get("model")
        if self.recording:
            self.recording.add(passage.case)

    async def _judge(self, passage: Passage) -> None:
        if passage.case is None:
            return
        result = await asyncio.to_thread(_judged, passage.case, passage)
        turn = result.attempts[0]
        if self.probe and turn.id and not turn.error:
            turn.figures = await probe_figures(self.probe, turn.id)
            take_figures(result)
        self._on_sighting(Sighting(passage.case, result, len(passage.request) + len(passage.reply)))

    async def close(self) -> None:
        """Gives what is waiting a moment to be recorded."""
        await asyncio.wait([drained := asyncio.create_task(self._queue.join())], timeout=3)
        drained.cancel()
        self._worker.cancel()


def _judged(case: Case, passage: Passage) -> LaneResult:
    if len(passage.reply) > MAX_WATCHED_BYTES:
        raise InputError(f"its reply is over {MAX_WATCHED_BYTES // 10**6} MB.")
    reader = ReplyReader(Turn(request={"model": passage.model} | case.request), passage.status)
    reader.feed(_unpacked(bytes(passage.reply), passage.reply_encoding))
    turn = reader.finish()
    if turn.error and passage.cut_short:
        turn.error = passage.cut_short
    turn.duration_ms, turn.first_token_ms = passage.duration_ms, None
    result = judge(case, turn, "as_is")
    result.attempts, result.duration_ms = [turn], passage.duration_ms
    check_values(case, result)
    return result
