"""All the pins in the store, and the replay beside them: their prompts, sent as the playground would send them.

A benchmark's runner will not do for the replay: it sends a case's lanes one after another, and asks again after a
failure, so its times and errors could not be set beside those of a pin.
"""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest
from typing import Literal

from strictui.model.reply import CANCELLED
from strictui.model.result import LaneResult
from strictui.playground.conversation import TURNS_IN_MEMORY, Turn
from strictui.playground.draft_policy import request_for
from strictui.runs.pins.old_files import move_into_store
from strictui.runs.pins.pin import Pin, read_pin, save_pin
from strictui.runs.store.database import StoreError
from strictui.runs.store.deletion import delete_runs
from strictui.runs.store.runs import RunStore, open_store
from strictui.session.origin import Origin, current_origin
from strictui.session.session import Session
from strictui.util.errors import InputError
from strictui.util.text import count

SERVER_CHANGED = "the server stopped or changed"

MAX_PINS = 8
MAX_TURNS = TURNS_IN_MEMORY
PinChange = Callable[[RunStore, list[Pin]], list[Pin]]  # from the pins as they are stored, to those after it


def _was_cut_short(result: LaneResult) -> bool:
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
        if any(map(_was_cut_short, results)):
            return "the connection to the server failed"
        self.pin = self.pin.with_turns([Turn(pinned.case, results, origin=origin)])
        return None

    def _own_origin(self, session: Session) -> Origin | None:
        """The origin of a turn that is sent now, if its results belong in this replay."""
        origin = current_origin(session)
        return origin if origin and self.pin.is_from(origin) else None


class PinBoard:
    """The pins, oldest first. The store is used in a thread, so that no stream waits for it."""

    def __init__(self) -> None:
        self.pins: list[Pin] = []
        self.refusals: list[str] = []  # for each pin that could not be read, why; such a pin is never touched
        self.replay: Replay | None = None
        self._changing = asyncio.Lock()

    @property
    def columns(self) -> list[Pin]:
        return [*self.pins, self.replay.pin] if self.replay else list(self.pins)

    @property
    def prompts(self) -> dict[str, Turn]:
        """Each case that a pin holds, with the turn of the first pin that does."""
        prompts: dict[str, Turn] = {}
        for pin in self.pins:
            for key, turn in pin.turns.items():
                prompts.setdefault(key, turn)
        return prompts

    async def refresh(self) -> None:
        """Reads the pins that are new or have changed, and drops those whose runs were deleted."""
        await self._change(lambda store, pins: pins)

    async def pin_turns(self, turns: list[Turn]) -> str:
        """Adds each finished turn to the pin of the server that answered it, and says what those pins now hold."""
        finished = [turn for turn in turns if turn.results and not any(map(_was_cut_short, turn.results))]
        if not finished:
            raise InputError("There is no finished turn to pin. Send a prompt first.")
        origins = [turn.origin for turn in finished if turn.origin]
        if not origins:
            raise InputError("It is not known which set-up answered these turns. Send them again, and then pin them.")
        await self._change(lambda store, pins: _saved(store, pins, _with_turns(pins, finished)))
        grown = [pin for pin in self.pins if any(map(pin.is_from, origins))]
        held = " and ".join(f"{count(len(pin.turns), 'turn')} of {pin.origin.setup.short_model}" for pin in grown)
        if unplaced := len(finished) - len(origins):
            return f"Pinned {held}, without {count(unplaced, 'turn')} from a file or an unknown server."
        return f"Pinned {held}."

    async def pin_replay(self) -> None:
        """Makes the replay a further pin."""
        if self.replay and self.replay.pin.turns:
            new = self.replay.pin
            await self._change(lambda store, pins: pins if _is_among(new, pins) else _saved(store, pins, [*pins, new]))

    async def remove(self, pin: Pin) -> None:
        """Deletes a pin's run, unless that is gone already."""
        if pin.file:
            raise InputError(f"This pin is still in {pin.file}. Delete that file to remove it.")

        def without_it(store: RunStore, pins: list[Pin]) -> list[Pin]:
            doomed = [other.run for other in pins if other.run and pin.run and other.run.id == pin.run.id]
            delete_runs(store, list(doomed))
            return [other for other in pins if other.run not in doomed]

        await self._change(without_it)

    def replay_due(self, origin: Origin, *, again: bool = False) -> Replay | None:
        """The replay to run now on the server of `origin`: one that was paused there, or a new one for a new set-up."""
        if not self.pins:
            return None
        replay = self.replay
        if not again:
            if replay and replay.pin.is_from(origin):
                return replay if replay.state == "paused" and replay.lacks(self.prompts) else None
            if any(pin.looks_like(origin) for pin in self.pins):
                return None
        self.replay = Replay(origin)
        return self.replay

    async def _change(self, change: PinChange) -> None:
        """A thread cannot be cancelled, so the board takes in what it did even if the caller has gone."""

        async def whole() -> None:
            async with self._changing:
                self.pins, self.refusals = await asyncio.to_thread(_in_store, self.pins, change)
                self._trim_replay()

        await asyncio.shield(whole())

    def _trim_replay(self) -> None:
        """The replay keeps only the prompts that a pin has. It goes with the last pin, or once it is one itself."""
        replay = self.replay
        if replay is None or not self.pins or _is_among(replay.pin, self.pins):
            self.replay = None
        elif replay.pin.turns.keys() - (prompts := self.prompts).keys():
            kept = {key: turn for key, turn in replay.pin.turns.items() if key in prompts}
            replay.pin = replace(replay.pin, turns=kept)


def _is_among(replayed: Pin, pins: list[Pin]) -> bool:
    return any(pin.turns is replayed.turns for pin in pins)


def _in_store(known: list[Pin], change: PinChange) -> tuple[list[Pin], list[str]]:
    """The pins after a change, and the refusals. A `known` pin that is still as it was stored is not read again."""
    with open_store() as store:
        pins, refusals = move_into_store(store)
        for run in store.pins():
            try:
                pins.append(next((pin for pin in known if pin.run == run), None) or read_pin(store, run))
            except StoreError:
                refusals.append(f"The pin {run.name} is damaged. Remove it with `strictui runs delete {run.name}`.")
        return change(store, pins), refusals


def _with_turns(pins: list[Pin], turns: list[Turn]) -> list[Pin]:
    """Each turn goes into the latest pin of its origin, which is added if there is none."""
    grown = list(pins)
    for turn in turns:
        if turn.origin is None:
            continue
        if own := [index for index, pin in enumerate(grown) if pin.is_from(turn.origin)]:
            grown[own[-1]] = grown[own[-1]].with_turns([turn])
        else:
            grown.append(Pin(turn.origin, {}).with_turns([turn]))
    return grown


def _saved(store: RunStore, stored: list[Pin], wanted: list[Pin]) -> list[Pin]:
    """Stores all that is new in `wanted`, or none of it. It begins with the `stored` pins, which may have grown."""
    if len(wanted) > max(MAX_PINS, len(stored)):
        raise InputError(f"At most {MAX_PINS} pins are kept. Remove one first.")
    saved = []
    with store.database.transaction():
        for pin, before in zip_longest(wanted, stored):
            if pin is not before and len(pin.turns) > MAX_TURNS:
                raise InputError(f"A pin holds at most {MAX_TURNS} turns. Remove this server's pin, and pin again.")
            saved.append(pin if pin is before else save_pin(store, pin, before))
    return saved
