"""The presenter's place in a story, and when the model is asked. A front end passes on the presses, and draws."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING

from strictui.demo.story import Scene, Stage, Story
from strictui.session.session import Event, Session
from strictui.util.logs import log_unexpected

if TYPE_CHECKING:
    from strictui.session.asking import TurnRun


@dataclass(frozen=True)
class Asking:
    """A scene whose replies are arriving."""

    scene: Scene
    run: TurnRun
    task: asyncio.Task[object]


class Script:
    """The scene on show. Only going forward or `ask_again` sends a request."""

    def __init__(self, session: Session, story: Story) -> None:
        self.story = story
        self.scene = Scene(Stage.OPENING)
        self.asking: Asking | None = None
        self.problem = ""  # an unexpected failure of the last request
        self.changed = Event()
        self._session = session

    @property
    def waits_for_server(self) -> bool:
        """What has been played stays on show without one."""
        needs_one = self.scene.stage == Stage.OPENING or (self.scene.is_due and self.asking is None)
        return needs_one and not self._session.has_server

    @property
    def can_go_forward(self) -> bool:
        """Not while replies are due, so that an early press can never skip them."""
        return self.scene.stage != Stage.COST and not self.scene.is_due and not self.waits_for_server

    @property
    def can_go_back(self) -> bool:
        return self.scene.stage != Stage.OPENING

    @property
    def can_ask_again(self) -> bool:
        return self.scene.turn is not None and self.asking is None

    def forward(self) -> None:
        if self.can_go_forward:
            self.scene = next(scene for scene in self.story.scenes() if scene.order > self.scene.order)
            self.catch_up()

    def back(self) -> None:
        """A request that is running goes on, and its answers are kept."""
        if self.can_go_back:
            self.scene = [scene for scene in self.story.scenes() if scene.order < self.scene.order][-1]
            self.catch_up()

    def ask_again(self) -> None:
        if self.can_ask_again:
            if self.scene.stage == Stage.REVEAL:
                self.scene = Scene(Stage.ANSWERS, self.scene.step)
            self.scene.keep(None)
            self.catch_up()

    def stop(self) -> None:
        """Cancels the request that is running. What had arrived is kept, as a failure."""
        if self.asking:
            self.asking.task.cancel()

    def catch_up(self) -> None:
        """Takes note of the server in use, and sends the scene on show if it is waiting for that."""
        if self._session.has_server and not self._session.reserved_because:
            self.story.server = self._session.ready_server()
            if self.scene.is_due and self.asking is None:
                run = self._session.begin_turn(self.story.case_of(self.scene), self.story.lanes_of(self.scene))
                asking = self.asking = Asking(self.scene, run, asyncio.create_task(run.finish()))
                # A callback runs even for a task that is cancelled before it begins, which a `finally` would not.
                asking.task.add_done_callback(lambda _: self._keep_results(asking))
        self.changed.publish()

    def _keep_results(self, asking: Asking) -> None:
        self.asking = None
        error = None if asking.task.cancelled() else asking.task.exception()
        self.problem = log_unexpected(error) if error else ""
        asking.scene.keep(asking.run.results_so_far())
        self.catch_up()
