"""The app does one job at a time, whichever screen asks for it. This brings none of the libraries that a job needs."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from strictui.session.session import Event
from strictui.util.errors import InputError

if TYPE_CHECKING:
    from strictui.ui.runs.jobs import Job

BUSY = "Another run is in progress. Wait for it, or stop it with x on the Runs screen."


class JobSlot:
    """Holds the job in progress, for every screen that starts or shows one."""

    def __init__(self) -> None:
        self.job: Job | None = None  # the one in progress
        self.newest: Job | None = None  # which may have ended
        self.changed = Event()  # when one begins or ends
        self._stop: Callable[[], None] = lambda: None

    async def hold(self, job: Job, work: Callable[[Job], Awaitable[None]], stop: Callable[[], None]) -> None:
        """Does `work` as the job in progress. `stop` cancels the worker that awaits this."""
        if self.job:
            raise InputError(BUSY)
        self.job = self.newest = job
        self._stop = stop
        self.changed.publish()
        try:
            await work(job)
        finally:
            job.has_ended = True
            self.job = None
            self.changed.publish()

    def stop(self) -> None:
        if self.job:
            self._stop()
