"""Records each request before it goes on, and judges its reply later, off the client's path."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from msgspec.structs import replace

from strictui.api.apis import Api
from strictui.api.cases import as_recorded, case_from, logins_in
from strictui.api.http import Client, request_figures
from strictui.lanes.base import Answer
from strictui.model.case import Case
from strictui.model.reply import Reply
from strictui.model.result import LaneResult
from strictui.session.evaluate import Observation, evaluate
from strictui.tap.bodies import decompressed, request_object
from strictui.tap.recording import Recording
from strictui.tap.tally import Counts, TrafficTally
from strictui.util.errors import InputError, StrictuiError
from strictui.util.logs import log_unexpected
from strictui.util.secrets import Secrets

MAX_WATCHED_BYTES = 16_000_000  # of one reply; a longer one passes unjudged
MAX_WAITING_BYTES = 256_000_000
MAX_WAITING_JOBS = 2000
LAG_TO_TELL = 100  # replies that wait to be judged
_DRAIN_SECONDS = 3  # a reply that still waits this long after the tap has stopped is left unjudged


@dataclass(eq=False)
class ProxiedRequest:
    """One request on its way through the tap, and as much of its reply as has passed."""

    api: Api
    request: bytes
    request_encoding: str = ""
    started: float = field(default_factory=time.perf_counter)
    status: int = 200
    reply: bytearray = field(default_factory=bytearray)
    reply_encoding: str = ""
    cut_short: str | None = None  # why the reply did not pass to its end
    duration_ms: float | None = None  # set once the reply has ended
    case: Case | None = None  # set once the watcher has read the request
    logins: list[str] = field(default_factory=list)  # the keys that were taken out of `case`
    fault: str = ""  # why it was not judged
    recording_fault: str = ""  # why it was not recorded, though a recording was being made

    @property
    def size(self) -> int:
        return len(self.request) + len(self.reply)

    @property
    def elapsed_ms(self) -> float:
        """The time since it arrived, which stops when its reply ends."""
        if self.duration_ms is not None:
            return self.duration_ms
        return (time.perf_counter() - self.started) * 1000

    def add_to_reply(self, chunk: bytes) -> None:
        """Keeps a chunk of the reply, unless the reply is already too long to judge."""
        if len(self.reply) <= MAX_WATCHED_BYTES:
            self.reply += chunk


@dataclass(frozen=True)
class TrafficEntry:
    """A request that passed the tap, and the evaluation of its reply."""

    case: Case
    result: LaneResult


class Progress(Protocol):
    """What is told of each request twice: as it arrives, and once it is judged or never will be."""

    def arrived(self, proxied: ProxiedRequest) -> None: ...

    def settled(self, proxied: ProxiedRequest, result: LaneResult | None) -> None:
        """Without a result, the request's `fault` says why there is none."""

    def counted(self) -> None:
        """A count has changed, perhaps for a request that is not followed."""


@dataclass(frozen=True)
class _Job:
    """A step that waits its turn: reading a request, or judging its reply."""

    step: Callable[[ProxiedRequest], Awaitable[None]]
    proxied: ProxiedRequest
    size: int  # in bytes, when it was queued


class Watcher:
    """Keeps account of what comes to the tap. Its worker judges the replies, one at a time and in order.

    Judging is skipped when too much waits for it. Recording never is, since it does not go through that queue.
    """

    def __init__(
        self,
        on_entry: Callable[[TrafficEntry], None] | None,
        on_fault: Callable[[str], None],
        progress: Progress | None = None,
        tally: TrafficTally | None = None,
    ) -> None:
        self.recording: Recording | None = None
        self.probe: Client | None = None  # to read the mask's cost from, where the server has the probe
        self.tally = tally or TrafficTally()
        self._on_entry = on_entry
        self._on_fault = on_fault
        self._progress = progress
        self._unsettled: set[ProxiedRequest] = set()
        self._writes: set[asyncio.Task[None]] = set()
        self._losses_told = Counts("other reasons")
        self._obstacles_told = Counts("other reasons")
        self._queue: asyncio.Queue[_Job] = asyncio.Queue()
        self._waiting_bytes = 0
        self._waiting_replies = 0
        self._lag_to_tell = LAG_TO_TELL
        self._worker = asyncio.create_task(self._work())

    async def began(self, proxied: ProxiedRequest) -> None:
        """Returns once a request is in the recording, if there is one. `ended` must follow, whatever happens."""
        self._unsettled.add(proxied)
        if self._progress:
            self._progress.arrived(proxied)
        if self.recording:
            written = self.recording.add(proxied.api, proxied.request, proxied.request_encoding)
            write = asyncio.create_task(self._await_write(proxied, self.recording, written))
            self._writes.add(write)
            write.add_done_callback(self._writes.discard)
            await asyncio.shield(write)  # a client that hangs up must not cancel it
        if self._progress:  # which shows its prompt while it runs
            self._enqueue(_Job(self._preview, proxied, len(proxied.request)))

    def ended(self, proxied: ProxiedRequest) -> None:
        """Queues a request's reply to be judged."""
        proxied.duration_ms = proxied.elapsed_ms
        if not self._enqueue(_Job(self._judge, proxied, proxied.size)):
            self._give_up(proxied, "requests came faster than they could be judged.")
            return
        self._waiting_replies += 1
        if self._waiting_replies >= self._lag_to_tell:
            self._on_fault(f"Judging is {self._waiting_replies:,} requests behind. A recording does not wait for it.")
            self._lag_to_tell *= 10

    def passed_by(self, route: str, warning: str | None) -> None:
        """Counts a request on a route that is not judged. Any warning is given the first time."""
        self._count(self.tally.other_routes, route, warning)

    def refused(self, route: str, warning: str | None) -> None:
        """As `passed_by`, for a request that the tap did not pass on."""
        self._count(self.tally.refused, route, warning)

    def missed(self, reason: str) -> None:
        """Counts against the recording a request whose body the tap did not get."""
        if self.recording:
            self.recording.lost.add(reason)
            self._tell_of_loss(self.recording, reason)

    async def close(self) -> None:
        """Waits for every write, gives the replies that wait a moment to be judged, and stops the worker."""
        try:
            if self._writes:
                await asyncio.wait(self._writes)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._queue.join(), _DRAIN_SECONDS)
        finally:
            self._worker.cancel()
            for proxied in list(self._unsettled):
                self._give_up(proxied, "the tap was switched off first.")

    async def _await_write(self, proxied: ProxiedRequest, recording: Recording, written: Future[str | None]) -> None:
        if reason := await asyncio.shield(asyncio.wrap_future(written)):
            proxied.recording_fault = reason
            self._tell_of_loss(recording, reason)

    def _tell_of_loss(self, recording: Recording, reason: str) -> None:
        self._count(self._losses_told, f"{recording.path} {reason}", f"A request was NOT recorded: {reason}")

    def _count(self, counts: Counts, kind: str, warning: str | None) -> None:
        is_first = counts.add(kind)
        if is_first and warning:
            self._on_fault(warning)
        if self._progress:
            self._progress.counted()

    def _enqueue(self, job: _Job) -> bool:
        """False if too much is waiting already, and the job is dropped."""
        if self._waiting_bytes + job.size > MAX_WAITING_BYTES or self._queue.qsize() >= MAX_WAITING_JOBS:
            return False
        self._waiting_bytes += job.size
        self._queue.put_nowait(job)
        return True

    def _settle(self, proxied: ProxiedRequest, result: LaneResult | None) -> None:
        self._unsettled.remove(proxied)
        if self._progress:
            self._progress.settled(proxied, result)

    def _give_up(self, proxied: ProxiedRequest, reason: str) -> None:
        """Settles a request without a verdict."""
        if proxied in self._unsettled:
            proxied.fault = reason
            self._settle(proxied, None)
            is_told = reason == proxied.recording_fault
            self._count(self.tally.unjudged, reason, None if is_told else f"A request was not judged: {reason}")

    async def _work(self) -> None:
        while True:
            job = await self._queue.get()
            try:
                await job.step(job.proxied)
            except Exception as error:
                self._give_up(job.proxied, str(error) if isinstance(error, StrictuiError) else log_unexpected(error))
            finally:
                self._waiting_bytes -= job.size
                self._queue.task_done()
                del job  # or its bodies would stay in memory until the next request

    async def _preview(self, proxied: ProxiedRequest) -> None:
        with suppress(Exception):  # judging reads it again, and reports the fault
            proxied.case = await asyncio.to_thread(_read_case, proxied)

    async def _judge(self, proxied: ProxiedRequest) -> None:
        self._waiting_replies -= 1
        case, reply = await asyncio.to_thread(_read_exchange, proxied)
        if self.probe and reply.id and not reply.error:
            reply = replace(reply, figures=await request_figures(self.probe, proxied.api.figures_id(reply.id)))
        observed = Observation(Answer(reply), [reply], reply.duration_ms)
        result = await asyncio.to_thread(evaluate, case, observed)
        self.tally.outcomes[result.word] += 1
        if case.replay_obstacle:
            self._count(self._obstacles_told, case.replay_obstacle, case.replay_obstacle)
        self._settle(proxied, result)
        if self._on_entry:
            self._on_entry(TrafficEntry(case, result))


def _read_case(proxied: ProxiedRequest) -> Case:
    """The request, as a replay of the recording would read it."""
    body = request_object(proxied.request, proxied.request_encoding)
    proxied.logins = list(logins_in(body))
    return case_from(as_recorded(body, proxied.api.name), "the request")


def _read_exchange(proxied: ProxiedRequest) -> tuple[Case, Reply]:
    """The request, which is kept in its `case`, and the reply."""
    proxied.case = proxied.case or _read_case(proxied)
    return proxied.case, _read_reply(proxied.case, proxied)


def _read_reply(case: Case, proxied: ProxiedRequest) -> Reply:
    """The reply in the bytes that passed. Raises InputError if they were too many to keep."""
    if len(proxied.reply) > MAX_WATCHED_BYTES:
        raise InputError(f"its reply is over {MAX_WATCHED_BYTES // 10**6} MB.")
    reader = proxied.api.reader(case.request, status=proxied.status)
    reader.feed(decompressed(bytes(proxied.reply), proxied.reply_encoding, "its reply"))
    reply = reader.finish()
    if reply.error:  # a refusal may quote its request
        reply = replace(reply, error=Secrets(proxied.logins).without_copies(reply.error))
    if reply.error and proxied.cut_short:
        reply = replace(reply, error=proxied.cut_short)
    # It is read once it has passed, so the reader's own clock says nothing.
    return replace(reply, duration_ms=proxied.elapsed_ms, first_token_ms=None)
