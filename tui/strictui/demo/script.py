"""The demo's steps, the order of their scenes, and when the model is asked.

A front end passes on the presses, and draws.
"""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import TYPE_CHECKING

from strictui.checks.turn.judged_lane import JudgedLane
from strictui.model.case import Case, Thinking
from strictui.model.result import LaneResult
from strictui.playground.conversation import Turn
from strictui.playground.draft_policy import draft_obstacle
from strictui.probe.policy import ToolLevel
from strictui.report.conclusion import conclude
from strictui.session.session import Event, Session
from strictui.util.logs import log_unexpected

if TYPE_CHECKING:
    from strictui.session.asking import TurnRun
    from strictui.session.server import Server

LANES = ("loose", "strict")


class Played(Turn):
    """The turn of a step: loose and strict or, in a cure, strict and typed. A locked server gives only strict."""

    @property
    def strict(self) -> JudgedLane:
        strict = self.judged.lane("strict")
        assert strict
        return strict

    @property
    def failed(self) -> bool:
        return any(result.error for result in self.results)

    @property
    def is_judged(self) -> bool:
        """Whether it is known what strict did to a call's values. A reply that failed or made no call has none."""
        return self.strict.effect != "unknown" and bool(self.strict.result.calls) and not self.strict.result.error

    @property
    def is_bent(self) -> bool:
        return self.is_judged and self.strict.effect == "harmed"

    def cured_by(self, typed: LaneResult) -> Played:
        """Its strict reply beside typed's, with what that cured."""
        cure = Played(self.case, [self.results[-1], typed], aside=self.results[:-1])
        levels: dict[str, ToolLevel] = dict.fromkeys(self.case.tools, "typed")
        return replace(cure, conclusion=conclude(self.strict, cure.judged.lanes[-1], levels))


@dataclass(eq=False)
class DemoStep:
    """One case of the demo. A cure is a step too: it asks an earlier one's case again, in the typed lane."""

    number: int
    case: Case
    cures: Played | None = None  # the results that typed is to mend
    played: Played | None = None


class SceneKind(Enum):
    """The kinds of scene."""

    OPENING = auto()  # defines the mask and the lanes
    RULE = auto()
    ANSWERS = auto()
    REVEAL = auto()
    TYPED = auto()  # defines the cure
    RECAP = auto()


@dataclass(frozen=True)
class Scene:
    """What is on show between two presses."""

    stage: SceneKind
    step: DemoStep | None = None


@dataclass(frozen=True)
class Asking:
    """A step whose replies are arriving."""

    step: DemoStep
    run: TurnRun
    task: asyncio.Task[object]


def lanes_on(server: Server) -> list[str]:
    """The demo's lanes, less any that the server would refuse."""
    return [lane for lane in LANES if lane not in server.locked_lanes]


def case_to_send(case: Case, server: Server, thinking: Thinking | None) -> Case:
    return case.greedy_by_default().with_thinking(thinking, server.thinking_room)


class Script:
    """The scene on show, and all that has been played. Only going forward or `ask_again` sends a request."""

    def __init__(self, session: Session, cases: list[Case], thinking: Thinking | None = None) -> None:
        self.steps = [DemoStep(number, case) for number, case in enumerate(cases, 1)]
        self.cures: list[DemoStep] = []
        self.typed_obstacle: str | None = None  # why there are no cures; it follows "because"
        self.scene = Scene(SceneKind.OPENING)
        self.asking: Asking | None = None
        self.press_waits = False  # for the lanes on show to end
        self.problem = ""  # an unexpected failure of the last request
        self.changed = Event()
        self._session = session
        self._thinking = thinking

    @property
    def scenes(self) -> list[Scene]:
        """All of them, as far as they are known: the cures are chosen once every step has been played."""
        scenes = [Scene(SceneKind.OPENING)]
        scenes += [
            Scene(stage, step) for step in self.steps for stage in (SceneKind.RULE, SceneKind.ANSWERS, SceneKind.REVEAL)
        ]
        scenes.append(Scene(SceneKind.TYPED))
        scenes += [Scene(stage, cure) for cure in self.cures for stage in (SceneKind.ANSWERS, SceneKind.REVEAL)]
        return [*scenes, Scene(SceneKind.RECAP)]

    @property
    def played(self) -> Played | None:
        """The results that are on show."""
        step = self.scene.step
        return step.played if step and self.scene.stage != SceneKind.RULE else None

    @property
    def played_steps(self) -> dict[int, Played]:
        """The results of each step that has been played, by its number."""
        return {step.number: step.played for step in self.steps if step.played}

    @property
    def is_streaming(self) -> bool:
        """Whether the scene on show is the one whose replies are arriving."""
        return self.asking is not None and self.scene == Scene(SceneKind.ANSWERS, self.asking.step)

    @property
    def waits_for_server(self) -> bool:
        """What has been played stays on show without one."""
        return not self._session.has_server and (self.scene.stage == SceneKind.OPENING or self._due is not None)

    @property
    def can_go_forward(self) -> bool:
        return self.scene.stage != SceneKind.RECAP and not self.waits_for_server

    @property
    def can_go_back(self) -> bool:
        return self.scene.stage != SceneKind.OPENING

    @property
    def can_ask_again(self) -> bool:
        return self.played is not None and self.asking is None

    @property
    def _due(self) -> DemoStep | None:
        """The step on show, if its answers are wanted and have not been asked for."""
        if self.scene.stage == SceneKind.ANSWERS and self.played is None and self.asking is None:
            return self.scene.step
        return None

    def forward(self) -> None:
        """While the lanes stream, presses count as one, so that they can never skip the reveal."""
        if not self.can_go_forward:
            return
        if self.is_streaming:
            self.press_waits = True
        elif self._due is None:
            self._move(1)
            if self.scene.stage == SceneKind.TYPED:
                self._choose_cures()
        self.ask_if_due()
        self.changed.publish()

    def back(self) -> None:
        """A request that is running goes on, and its answers are kept."""
        if self.can_go_back:
            self._move(-1)
            self.changed.publish()

    def ask_again(self) -> None:
        step = self.scene.step
        if step is None or not self.can_ask_again:
            return
        step.played = None
        self.scene = Scene(SceneKind.ANSWERS, step)
        self.ask_if_due()
        self.changed.publish()

    def stop(self) -> None:
        """Cancels the request that is running. What had arrived is kept, as a failure."""
        if self.asking:
            self.press_waits = False
            self.asking.task.cancel()

    def ask_if_due(self) -> None:
        """Sends the step on show, if it is waiting for that and there is a server."""
        step = self._due
        if step is None or not self._session.has_server:
            return
        server = self._session.ready_server()
        lanes = ["typed"] if step.cures else lanes_on(server)
        run = self._session.begin_turn(case_to_send(step.case, server, self._thinking), lanes)
        asking = self.asking = Asking(step, run, asyncio.create_task(run.finish()))
        # A callback runs even for a task that is cancelled before it begins, which a `finally` would not.
        asking.task.add_done_callback(lambda _: self._keep_results(asking))

    def _keep_results(self, asking: Asking) -> None:
        self.asking = None
        error = None if asking.task.cancelled() else asking.task.exception()
        self.problem = log_unexpected(error) if error else ""
        step = asking.step
        results = asking.run.results_so_far()
        step.played = step.cures.cured_by(results[0]) if step.cures else Played(step.case, results)
        if self.press_waits:
            self._move(1)
        self.changed.publish()

    def _move(self, distance: int) -> None:
        scenes = self.scenes
        self.scene = scenes[scenes.index(self.scene) + distance]
        self.press_waits = False

    def _choose_cures(self) -> None:
        """Makes a cure of each step that strict bent. One that was played stands, until its step is asked again."""
        server = self._session.server
        self.typed_obstacle = (draft_obstacle(server) or server.typed_obstacle) if server else "no server is running"
        running = self.asking.step if self.asking else None
        earlier = {cure.number: cure for cure in self.cures if cure.played or cure is running}
        self.cures = []
        for step in self.steps:
            cure = earlier.get(step.number)
            if cure and cure.cures is step.played:
                self.cures.append(cure)
            elif step.played and step.played.is_bent and self.typed_obstacle is None:
                self.cures.append(DemoStep(step.number, step.case, cures=step.played))
