"""Measures a launched server's memory and speed, and keeps them with its start-up time."""

import asyncio
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from strictui.api import chat
from strictui.api.http import server_counters
from strictui.engine import hardware
from strictui.engine.hardware import HeldMemory
from strictui.engine.measurements import Measurement, save_measurement, this_machine
from strictui.session.launch import Launch
from strictui.session.server import Server
from strictui.util.errors import InputError
from strictui.util.logs import log_unexpected
from strictui.util.text import timestamp

# Every set-up is timed on the same request, which has no tools and so no mask.
_TIMED = chat.new_case("Write a long story about a forest.").with_params(temperature=0, max_tokens=128)
_ENOUGH_SECONDS = 2  # of decoding, after which a slow server's reply is cut short
_LONGEST_SECONDS = 15  # with the wait for the first token
_FEWEST_TOKENS = 3  # after the first
_POLL_SECONDS = 0.5

_GIB = 2**30
# As vLLM logs the cache of one GPU. Of several such lines, the last one holds.
_CACHE_LINE = re.compile(
    r"(?:Available KV cache memory: |Extended KV cache to \d+ blocks \(|GiB, reserved )(\d+(?:\.\d+)?) GiB"
)
_TRANSIENT_LINE = re.compile(r"(\d+(?:\.\d+)?) GiB kept for transient activations")
_MARGIN_SHARE = 0.75  # of those activations, which vLLM 0.36 leaves free beside them, and at least 1 GiB


class Disturbed(Exception):
    """The server had other work, so its speed can be timed only later."""


class SpeedTimer:
    """Times one launch, once. A timing that was disturbed or cancelled can be begun again."""

    def __init__(self, launch: Launch, on_measured: Callable[[], None]) -> None:
        self._launch = launch
        self._on_measured = on_measured
        self._is_due = True
        self._task: asyncio.Task[None] | None = None

    async def time(self, server: Server) -> None:
        with suppress(Disturbed):
            await measure(self._launch, await time_decoding(server))
            self._is_due = False
            self._on_measured()

    def begin(self, server: Server) -> None:
        """Times it in the background, if that is still to do."""
        if self._is_due and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._time_in_background(server))

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    async def _time_in_background(self, server: Server) -> None:
        try:
            await self.time(server)
        except Exception as error:  # nothing waits for this task, so nothing else would report it
            self._is_due = False
            log_unexpected(error)


async def measure(launch: Launch, tokens_per_second: float | None = None) -> None:
    """Keeps what a launch has taken by now. A failure to do so goes to its log, and does not stop it."""
    try:
        await asyncio.to_thread(lambda: save_measurement(launch.setup_id, _measured(launch, tokens_per_second)))
    except InputError as error:
        launch.log.add(f"Warning: What this launch took was not kept. {error}")


def _measured(launch: Launch, tokens_per_second: float | None) -> Measurement:
    return Measurement(
        machine=this_machine(),
        profiles=[launch.profile.name],
        model=launch.profile.public.model,
        measured=timestamp(),
        start_up=launch.start_up,
        memory=_held_memory(launch),
        tokens_per_second=tokens_per_second,
    )


def _held_memory(launch: Launch) -> HeldMemory | None:
    if launch.pid is None or hardware.spans_machines(launch.profile):
        return None
    if launch.workstation.cpu:
        ram = hardware.resident_memory(launch.pid)
        return HeldMemory(ram) if ram else None
    gpus = launch.workstation.gpus_for(launch.profile)
    total = hardware.gpu_memory_held(launch.pid, gpus)
    if not total:
        return None
    has_even_caches = hardware.whole_number(launch.command.flags.get("pipeline-parallel-size")) == 1
    spare = spare_on_a_gpu(list(launch.log.lines)) if has_even_caches else None
    if spare is None or spare * len(gpus) >= total:
        return HeldMemory(total)
    return HeldMemory(total, beside_cache=total - spare * len(gpus))


def spare_on_a_gpu(log: Iterable[str]) -> int | None:
    """What vLLM could do without on a GPU, by its log: its cache, less the memory that it must leave free."""
    cache = None
    transient = 0.0
    for line in log:
        if found := _CACHE_LINE.search(line):
            cache = float(found[1])
        if found := _TRANSIENT_LINE.search(line):
            transient = float(found[1])
    if cache is None:
        return None
    return round((cache - transient - max(1, transient * _MARGIN_SHARE)) * _GIB)


async def time_decoding(server: Server) -> float | None:
    """The tokens a second of one request, by vLLM's own clock, or None if it does not tell. Raises Disturbed."""
    before = await server_counters(server.client)
    if before.running or before.waiting:
        raise Disturbed
    if before.token_gap_seconds is None:
        return None
    deadline = time.monotonic() + _LONGEST_SECONDS
    request = asyncio.create_task(server.requester().send(_TIMED, None))
    try:
        while True:
            await asyncio.wait([request], timeout=_POLL_SECONDS)
            is_over = request.done() or time.monotonic() > deadline
            after = await server_counters(server.client)
            if after.tokens is None or after.token_gap_seconds is None:
                return None
            if (after.first_tokens or 0) - (before.first_tokens or 0) > 1 or (after.running or 0) > 1:
                raise Disturbed
            tokens = after.tokens - (before.tokens or 0) - 1  # the first one took the prompt's time
            seconds = after.token_gap_seconds - before.token_gap_seconds
            is_enough = tokens >= _FEWEST_TOKENS and seconds > 0
            if is_enough and (is_over or seconds >= _ENOUGH_SECONDS):
                return tokens / seconds
            if is_over:
                return None
    finally:
        request.cancel()
