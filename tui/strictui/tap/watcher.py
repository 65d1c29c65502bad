"""Judges and records what passes the tap, off the client's path: a fault here only loses a verdict."""

import asyncio
import json
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from strictui.api.cases import case_from
from strictui.api.chat import MAX_REPLY_BYTES, ReplyReader
from strictui.api.http import Client
from strictui.api.probe import request_figures
from strictui.lanes.base import Answer
from strictui.model.case import Case
from strictui.model.reply import Reply
from strictui.model.result import LaneResult
from strictui.session.evaluate import Observation, evaluate
from strictui.tap.recording import Recording
from strictui.util.errors import InputError, StrictuiError
from strictui.util.jsondata import MAX_DEPTH, too_deep

MAX_WATCHED_BYTES = 16_000_000  # of one reply; a longer one passes unjudged
MAX_WAITING_BYTES = 256_000_000
MAX_WAITING = 2000


@dataclass
class ProxiedRequest:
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

    def note(self, chunk: bytes) -> None:
        if len(self.reply) <= MAX_WATCHED_BYTES:
            self.reply += chunk


@dataclass(frozen=True)
class TrafficEntry:
    case: Case
    result: LaneResult
    size: int
    at: float = field(default_factory=time.time)


def _unpacked(body: bytes, encoding: str) -> bytes:
    if encoding in ("", "identity"):
        return body
    return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(body, MAX_REPLY_BYTES)  # gzip or deflate


class Watcher:
    def __init__(self, on_entry: Callable[[TrafficEntry], None], on_fault: Callable[[str], None]) -> None:
        self.recording: Recording | None = None
        self.probe: Client | None = None  # to read the mask's cost from, where the server has the probe
        self._on_entry, self._on_fault = on_entry, on_fault
        self._queue: asyncio.Queue[tuple[ProxiedRequest, bool, int]] = asyncio.Queue()
        self._waiting_bytes = 0
        self._faults: set[str] = set()
        self._worker = asyncio.create_task(self._work())

    def began(self, proxied: ProxiedRequest) -> None:
        self._enqueue(proxied, False, len(proxied.request))

    def ended(self, proxied: ProxiedRequest) -> None:
        proxied.duration_ms = (time.perf_counter() - proxied.started) * 1000
        self._enqueue(proxied, True, len(proxied.request) + len(proxied.reply))

    def _enqueue(self, proxied: ProxiedRequest, ended: bool, size: int) -> None:
        if self._waiting_bytes + size > MAX_WAITING_BYTES or self._queue.qsize() >= MAX_WAITING:
            self._fault("Requests came faster than they could be judged, so some were neither judged nor recorded.")
            return
        self._waiting_bytes += size
        self._queue.put_nowait((proxied, ended, size))

    def _fault(self, message: str) -> None:
        if message not in self._faults and len(self._faults) < 20:
            self._faults.add(message)
            self._on_fault(message)

    async def _work(self) -> None:
        while True:
            proxied, ended, size = await self._queue.get()
            try:
                await (self._judge(proxied) if ended else asyncio.to_thread(self._read_request, proxied))
            except Exception as error:
                said = str(error) if isinstance(error, StrictuiError) else type(error).__name__
                self._fault(f"A request passed, but was not judged or not recorded: {said}")
            finally:
                self._waiting_bytes -= size
                self._queue.task_done()
                del proxied

    def _read_request(self, proxied: ProxiedRequest) -> None:
        body: Any = json.loads(_unpacked(proxied.request, proxied.request_encoding))
        if too_deep(body):
            raise InputError(f"it nests deeper than {MAX_DEPTH} levels.")
        proxied.case = case_from(body, "the request")
        if self.recording:
            self.recording.add(proxied.case)

    async def _judge(self, proxied: ProxiedRequest) -> None:
        if proxied.case is None:
            return
        reply = await asyncio.to_thread(_read_reply, proxied.case, proxied)
        if self.probe and reply.id and not reply.error:
            reply = replace(reply, figures=await request_figures(self.probe, reply.id))
        observed = Observation(Answer(reply), [reply], proxied.duration_ms)
        result = await asyncio.to_thread(evaluate, proxied.case, observed)
        self._on_entry(TrafficEntry(proxied.case, result, len(proxied.request) + len(proxied.reply)))

    async def close(self) -> None:
        """Gives what is waiting a moment to be recorded."""
        await asyncio.wait([drained := asyncio.create_task(self._queue.join())], timeout=3)
        drained.cancel()
        self._worker.cancel()


def _read_reply(case: Case, proxied: ProxiedRequest) -> Reply:
    if len(proxied.reply) > MAX_WATCHED_BYTES:
        raise InputError(f"its reply is over {MAX_WATCHED_BYTES // 10**6} MB.")
    reader = ReplyReader(case.request, status=proxied.status)
    reader.feed(_unpacked(bytes(proxied.reply), proxied.reply_encoding))
    reply = reader.finish()
    if reply.error and proxied.cut_short:
        reply = replace(reply, error=proxied.cut_short)
    # It is read once it has passed, so the reader's own clock says nothing.
    return replace(reply, duration_ms=proxied.duration_ms, first_token_ms=None)
