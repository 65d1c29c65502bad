"""One spell: a lane's requests, with the same number always in flight.

Each slot sends a request as soon as its last one has ended. A spell has three phases:

1. Ramp-up. Each slot's first request is cut to another length, as if it were partly done, so that the slots do not
   move in step. The shortest is sent last. Once that has ended, the server is past the burst of prompts before it.
2. Counting. A request that begins now is counted, whenever it ends.
3. Closing. Other requests keep the load up until the last counted one has ended, and are then cancelled.

So each counted request runs under the full load from its start to its end, and a long one is as likely to count as
a short one. Nothing is judged, stored or asked of the server meanwhile.
"""

import asyncio
import math
import time
import uuid
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from statistics import fmean

from msgspec.structs import replace

from strictui.model.case import Case
from strictui.model.reply import Reply
from strictui.session.evaluate import Column

_TICK_SECONDS = 0.05
_TIMER_SECONDS = 0.001  # an idle event loop's timers are late by up to this


@dataclass(frozen=True)
class Quota:
    """When counting ends: after some seconds or some requests, but never with fewer requests than slots."""

    seconds: float
    requests: float = math.inf


@dataclass(frozen=True)
class Typical:
    """What one request is expected to take."""

    tokens: int
    seconds: float


@dataclass(frozen=True)
class Timed:
    """A request that counts."""

    position: int  # of its case
    reply: Reply
    seconds: float  # for which it held its slot


def _salted(cases: Sequence[Case], first: int) -> Iterator[tuple[int, Case]]:
    """The cases without end, each with its position.

    Each pass has a salt of its own. So a request finds in the prefix cache only what it shares with other cases, such
    as its tools, and never its own prompt from an earlier pass or another lane.
    """
    while True:
        salt = uuid.uuid4().hex
        for step in range(len(cases)):
            position = (first + step) % len(cases)
            yield position, cases[position].with_params(cache_salt=salt)


class SpellRun:
    """A spell while it runs."""

    def __init__(
        self, column: Column, cases: Sequence[Case], first: int, concurrency: int, quota: Quota, typical: Typical
    ) -> None:
        """The requests that count begin with the case at position `first`."""
        self.column = column
        self.concurrency = concurrency
        self.timed: list[Timed] = []
        self.sent = 0  # counted or not
        self.most_second_attempts = 0  # that the guard may have made
        self.own_cpu = 0.0
        self.own_delay_ms = 0.0
        self.ramped_up = asyncio.Event()
        self.is_finished = False  # whether every request that counts has ended
        self._quota = quota
        self._typical = typical
        self._counted_cases = _salted(cases, first)
        self._other_cases = _salted(cases, first + len(cases) // 2)
        self._begun = 0  # of those that count
        self._deadline = math.inf
        self._replies = 0  # that were whole and no error, counted or not
        self._reply_seconds = 0.0

    @asynccontextmanager
    async def finished_under_load(self) -> AsyncIterator[None]:
        """Runs the spell. In the block, every request that counts has ended, and the load is still up."""
        slots = [asyncio.create_task(self._slot(number)) for number in range(self.concurrency, 0, -1)]
        tasks = [asyncio.create_task(self._watch_own_process()), *slots]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                task.result()  # a slot ends only by an exception
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _slot(self, number: int) -> None:
        await self._ramp_up(number)
        while True:
            if self._is_counting:
                self._begun += 1
                started = time.perf_counter()
                position, case = next(self._counted_cases)
                reply = await self._whole_request(case)
                self.timed.append(Timed(position, replace(reply, raw="", request={}), time.perf_counter() - started))
            else:
                self.is_finished = self.ramped_up.is_set() and len(self.timed) == self._begun
                if self.is_finished:  # the server would read one more prompt to its end, in the next lane's time
                    await asyncio.Future()
                _, case = next(self._other_cases)
                await self._whole_request(case)

    async def _ramp_up(self, number: int) -> None:
        if self.concurrency > 1:
            _, case = next(self._other_cases)
            tokens = math.ceil(self._typical.tokens * number / self.concurrency)
            await self._send(case.with_params(max_tokens=min(tokens, case.params.max_tokens or tokens)))
        if number == 1:
            self._deadline = time.perf_counter() + self._quota.seconds
            self.ramped_up.set()

    @property
    def _is_counting(self) -> bool:
        if not self.ramped_up.is_set():
            return False
        has_room = self._begun < self._quota.requests and time.perf_counter() < self._deadline
        return has_room or self._begun < self.concurrency

    async def _whole_request(self, case: Case) -> Reply:
        """One that fails holds its slot for as long as a reply takes, so that errors never make a lane look fast."""
        started = time.perf_counter()
        reply = await self._send(case)
        seconds = time.perf_counter() - started
        if reply.error:
            usual = self._reply_seconds / self._replies if self._replies else self._typical.seconds
            await asyncio.sleep(usual - seconds)
        else:
            self._replies += 1
            self._reply_seconds += seconds
        return reply

    async def _send(self, case: Case) -> Reply:
        lane = self.column.lane
        may_be_guarded = lane.level in ("guarded", None)
        self.sent += 1
        self.most_second_attempts += may_be_guarded  # of one that is cancelled, it is never known
        reply = (await lane.run(self.column.server.requester(figures=False), case)).reply
        if reply.error is None and reply.guard is None:
            self.most_second_attempts -= may_be_guarded
        return reply

    async def _watch_own_process(self) -> None:
        """Measures how busy and how late the event loop is, from the start of counting to the last counted reply."""
        await self.ramped_up.wait()
        began = time.perf_counter()
        cpu_began = time.thread_time()
        delays = []
        while not self.is_finished:
            due = time.perf_counter() + _TICK_SECONDS
            await asyncio.sleep(_TICK_SECONDS)
            delays.append(max(0.0, time.perf_counter() - due - _TIMER_SECONDS))
        self.own_cpu = (time.thread_time() - cpu_began) / (time.perf_counter() - began)
        self.own_delay_ms = fmean(delays or [0.0]) * 1000
