"""Takes a score for the Models screen, and keeps the boards that it shows."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.content import Content

from strictui.model.tools import Tool
from strictui.session.session import Session, load_off_thread
from strictui.ui.runs.job_slot import JobSlot
from strictui.ui.text import ACCENT, MUTED, fitting, plain
from strictui.util.errors import InputError
from strictui.util.paths import SAMPLE_NAME, store_path

if TYPE_CHECKING:
    from strictui.runs.score.board import Board, Boards
    from strictui.runs.store.runs import BenchRun
    from strictui.ui.runs.jobs import Job

_LOOK_SECONDS = 0.2  # between two looks at a launch that a score waits for


@dataclass
class _Attempt:
    """One press of the key. It has a job once the server is ready."""

    job: Job | None = None


class Scorer:
    """The score in progress, and those that are stored."""

    def __init__(self, session: Session, slot: JobSlot) -> None:
        self.boards: Boards | None = None  # until there is a store, and it has been read
        self.chosen: str | None = None  # the digest of the board that the user asked to see
        self._session = session
        self._slot = slot
        self._attempt: _Attempt | None = None

    @property
    def board(self) -> Board | None:
        """The one that the list shows, and whose cases the next score gets. At first it is the one last scored on."""
        if self.boards is None:
            return None
        return next((board for board in self.boards.all if board.suite.digest == self.chosen), self.boards.all[0])

    @property
    def problem(self) -> str:
        """Why some of the stored scores, or all, could not be read."""
        return self.boards.problem if self.boards else ""

    @property
    def is_busy(self) -> bool:
        return self._attempt is not None

    @property
    def has_lost_its_server(self) -> bool:
        """Whether the server is being stopped under a score, whose last requests must not count as its failures."""
        return bool(self._attempt and self._attempt.job) and not self._session.has_server

    async def read(self) -> None:
        if not store_path().exists():
            return
        await load_off_thread("strictui.runs.score.board")
        from strictui.runs.score.board import read_boards

        self.boards = await asyncio.to_thread(read_boards)

    async def score(self, tools: list[Tool] | None, warn: Callable[[str], None], stop: Callable[[], None]) -> BenchRun:
        """Scores the server in use, once it is ready, on some tools or else on the board's cases."""
        attempt = self._attempt = _Attempt()
        try:
            await load_off_thread("strictui.ui.runs.jobs")
            from strictui.ui.runs.jobs import Job

            if self.boards is None:
                await self.read()
            while self._session.state in ("starting", "connecting"):
                await asyncio.sleep(_LOOK_SECONDS)
            if not self._session.has_server:
                raise InputError("There is no server to score. Launch a profile, and press S again.")
            job = attempt.job = Job(self._session, warn)
            cases = tools or (self.board.suite.source if self.board else SAMPLE_NAME)
            await self._slot.hold(job, lambda job: job.score(cases), stop)
            assert job.runner
            self.chosen = job.runner.run.setup.suite.digest
            await self.read()
            return job.runner.run
        finally:
            self._attempt = None

    def progress(self, width: int) -> Content:
        """How far the score has got, in a line."""
        job = self._attempt.job if self._attempt else None
        if job and job.runner:
            from strictui.ui.runs.jobs import progress_bar

            done = progress_bar(job.runner.counts.cases, job.runner.run.total, width // 6)
            parts = [plain(f"Scoring {self._session.name} {done}", f"bold {ACCENT}"), plain(job.runner.time_left)]
        elif self._session.has_server:
            parts = [plain(f"Scoring {self._session.name}…", f"bold {ACCENT}")]
        else:
            parts = [plain(f"{self._session.name} will be scored when it is ready.", f"bold {ACCENT}")]
        return fitting([*parts, plain("esc stops it", MUTED)], width)
