"""The pinned prompts, sent to the server in use as the playground would send them.

A benchmark's runner will not do: it sends a case's lanes one after another, and asks again after a failure, so its
times and errors could not be set beside those of a pin.
"""

from collections.abc import Callable
from typing import Literal

from strictui.model.reply import CANCELLED
from strictui.model.result import LaneResult
from strictui.playground.conversation import Turn
from strictui.playground.draft_policy import request_for
from strictui.runs.pins.pin import Pin
from strictui.session.origin import Origin, current_origin
from strictui.session.session import Session

SERVER_CHANGED = "the server stopped or changed"


def was_cut_short(result: LaneResult) -> bool:
    """Whether the user or the connection ended it, so that it says nothing about the set-up."""
    if result.error is None:
        return False
    return result.error == CANCELLED or any(reply.error and reply.status is None for reply in result.attempts)


class Replay:
    """One server's answers to the pinned prompts, so far."""

    def __init__(self, origin: Origin) -> None:
        self.pin = Pin(origin, {})
        self.state: Literal["paused", "running", "stopped"] = "paused"  # only a paused one goes on by itself
        self.asking: str | None = None  # the key of the case that is on its way
        self.problem = ""  # why it stopped, unless the user stopped it

    def lacks(self, prompts: dict[str, Turn]) -> dict[str, Turn]:
        return {key: turn for key, turn in prompts.items() if key not in self.pin.turns}

    async def run(self, session: Session, prompts: dict[str, Turn], on_change: Callable[[], None]) -> None:
        """Asks those that it lacks one after another, each in all of its lanes at once. Cancelling pauses it."""
        self.state = "running"
        try:
            for key, pinned in self.lacks(prompts).items():
                self.asking = key
                on_change()
                if problem := await self._ask(session, pinned):
                    self.problem = problem
                    self.state = "stopped"
                    return
        except Exception:
            self.state = "stopped"  # or it would be tried again and again
            raise
        finally:
            self.asking = None
            if self.state == "running":
                self.state = "paused"
            on_change()

    async def _ask(self, session: Session, pinned: Turn) -> str | None:
        """Adds the server's answer to a pinned turn, or else returns why there is none."""
        if self._own_origin(session) is None:
            return SERVER_CHANGED
        request = request_for(pinned.case, session.ready_server())
        results = await session.begin_turn(request, [result.label for result in pinned.results]).finish()
        origin = self._own_origin(session)
        if origin is None:
            return SERVER_CHANGED
        if any(map(was_cut_short, results)):
            return "the connection to the server failed"
        self.pin = self.pin.with_turns([Turn(pinned.case, results, origin=origin)])
        return None

    def _own_origin(self, session: Session) -> Origin | None:
        """The origin of a turn that is sent now, if its results belong in this replay."""
        origin = current_origin(session)
        return origin if origin and self.pin.is_from(origin) else None
