"""The demo's steps and the order of their scenes, which the app and the text both follow."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import TYPE_CHECKING

from strictui.checks.turn.judged_lane import JudgedLane
from strictui.demo.reveal import Difference, differences
from strictui.model.case import Case, Thinking
from strictui.model.result import LaneResult
from strictui.playground.conversation import Turn

if TYPE_CHECKING:
    from strictui.session.server import Server

LANES = ("loose", "strict")


@dataclass(eq=False)
class Step:
    """One case of the demo, and what has come of it so far."""

    number: int
    case: Case
    turn: Turn | None = None  # loose and strict, or strict alone on a locked server
    differences: list[Difference] = field(default_factory=list)
    cure: Turn | None = None  # guarded alone, judged against loose

    @property
    def strict(self) -> JudgedLane:
        assert self.turn
        return self.turn.judged.lanes[-1]

    @property
    def needs_guard(self) -> bool:
        """Whether strict answered, and the replies differ or have a fault."""
        if self.turn is None or self.strict.result.error:
            return False
        return bool(self.differences) or any(result.outcome == "invalid" for result in self.turn.results)

    @property
    def was_possible(self) -> bool:
        """Whether strict shows that the request can be met: its call is valid, and nothing in it is doubted."""
        strict = self.strict
        return strict.result.outcome == "valid" and not (strict.losses or strict.result.doubts or strict.why_unknown)


class Stage(IntEnum):
    """The kinds of scene, in their order."""

    OPENING = auto()  # defines the mask and the lanes
    RULE = auto()
    ANSWERS = auto()
    REVEAL = auto()
    GUARD = auto()  # defines the cure
    CURE = auto()
    COST = auto()


@dataclass(frozen=True)
class Scene:
    """What is on show between two presses."""

    stage: Stage
    step: Step | None = None

    @property
    def order(self) -> tuple[int, int, int]:
        """Its place in the story, even once new results have taken it out of that."""
        part = Stage.RULE if self.stage in (Stage.ANSWERS, Stage.REVEAL) else self.stage
        return part, self.step.number if self.step else 0, self.stage

    @property
    def turn(self) -> Turn | None:
        """The results that it shows."""
        if self.step is None or self.stage == Stage.RULE:
            return None
        return self.step.cure if self.stage == Stage.CURE else self.step.turn

    @property
    def is_due(self) -> bool:
        """Whether it needs replies that have not come."""
        return self.stage in (Stage.ANSWERS, Stage.CURE) and self.turn is None

    def keep(self, results: list[LaneResult] | None) -> None:
        """Takes in its replies or, with None, forgets them. A step's cure lasts only as long as its answers."""
        step = self.step
        assert step
        if self.stage == Stage.CURE:
            assert step.turn
            step.cure = Turn(step.case, results, aside=step.turn.results[:-1]) if results else None
        else:
            step.turn = Turn(step.case, results) if results else None
            step.differences = differences(step.turn) if step.turn else []
            step.cure = None


class Story:
    """Some cases in loose and strict, then guarded on those that had a fault, then the cost."""

    def __init__(self, cases: list[Case], thinking: Thinking | None = None) -> None:
        self.steps = [Step(number, case) for number, case in enumerate(cases, 1)]
        self.server: Server | None = None  # the latest that was ready
        self._thinking = thinking

    @property
    def played(self) -> list[Step]:
        return [step for step in self.steps if step.turn]

    @property
    def guard_obstacle(self) -> str | None:
        """Why guarded cannot be asked. It follows "because"."""
        return self.server.level_obstacle("guarded") if self.server else "no server is running"

    @property
    def cures(self) -> list[Step]:
        """The steps that guarded has been asked, or will be."""
        can_ask = self.guard_obstacle is None
        return [step for step in self.steps if step.cure or (can_ask and step.needs_guard)]

    def scenes(self) -> Iterator[Scene]:
        """At most four for each step, and three more. Each is chosen when it is reached, from the results by then."""
        yield Scene(Stage.OPENING)
        for step in self.steps:
            yield Scene(Stage.RULE, step)
            yield Scene(Stage.ANSWERS, step)
            if step.differences:
                yield Scene(Stage.REVEAL, step)
        yield Scene(Stage.GUARD)
        for step in self.cures:
            yield Scene(Stage.CURE, step)
        yield Scene(Stage.COST)

    def case_of(self, scene: Scene) -> Case:
        """A scene's case, as it is sent."""
        assert self.server and scene.step
        return scene.step.case.greedy_by_default().with_thinking(self._thinking, self.server.thinking_room)

    def lanes_of(self, scene: Scene, *, even_locked: bool = False) -> list[str]:
        assert self.server
        if scene.stage == Stage.CURE:
            return ["guarded"]
        return [lane for lane in LANES if even_locked or lane not in self.server.locked_lanes]
