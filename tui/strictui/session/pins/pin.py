"""A pin, and its file: a line for its set-up, and then a line for each turn, as a saved conversation has them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from strictui.api.cases import case_from
from strictui.lanes.registry import LANES
from strictui.model.case import Case, CaseSettings
from strictui.session.conversation import TURNS_IN_MEMORY, Turn
from strictui.session.origin import Memory, Origin, ServerSetup
from strictui.util.errors import InputError, refuse_newer
from strictui.util.files import MAX_CHARACTERS, read_text, write_text
from strictui.util.jsondata import dumps, loads
from strictui.util.records import BadRecord, Record

PIN_VERSION = 1
MAX_TURNS = TURNS_IN_MEMORY


def case_key(case: Case) -> str:
    """A text that is equal for two cases that ask the same, whatever their captions."""
    settings = case.settings
    of_lanes = CaseSettings(
        retry_requests=settings.retry_requests,
        retry_tokens=settings.retry_tokens,
        tool_results=settings.tool_results,
        tool_levels=settings.tool_levels,
    )
    # Only the outer keys are sorted: the order of a schema's keys changes the grammar.
    return dumps([sorted(case.body_for("", stream=False).items()), of_lanes.to_json()])


@dataclass(frozen=True, eq=False)
class Pin:
    """The turns that one set-up answered, each under its `case_key`."""

    origin: Origin
    turns: dict[str, Turn]
    path: Path | None = None  # None for a replay that is not pinned

    def with_turns(self, turns: Iterable[Turn]) -> "Pin":
        """A copy with these turns too, each in place of an earlier one of its case, and with their latest readings."""
        origin = self.origin
        kept = dict(self.turns)
        for turn in turns:
            kept[case_key(turn.case)] = Turn(turn.case, turn.results, origin=turn.origin)
            if turn.origin and (turn.origin.memory != Memory() or origin.memory == Memory()):
                origin = turn.origin
        return replace(self, origin=origin, turns=kept)

    @cached_property
    def lanes(self) -> list[str]:
        return list(dict.fromkeys(result.label for turn in self.turns.values() for result in turn.results))


class _FirstLine(Record, frozen=True):
    """What a pin's file says before its turns."""

    version: int
    setup: ServerSetup
    memory: Memory
    turns: int  # how many follow, so that a file which was cut between two is noticed


def write_pin(pin: Pin, path: Path) -> None:
    if len(pin.turns) > MAX_TURNS:
        raise InputError(f"A pin holds at most {MAX_TURNS} turns. Remove this server's pin, and pin again.")
    first = _FirstLine(PIN_VERSION, pin.origin.setup, pin.origin.memory, len(pin.turns))
    text = "".join(line + "\n" for line in (dumps(first.to_json()), *(turn.to_line() for turn in pin.turns.values())))
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A pin holds at most {MAX_CHARACTERS // 10**6} MB. Pin fewer turns, or shorter ones.")
    write_text(path, text)


def read_pin(path: Path) -> Pin:
    """Raises an InputError that names the file, if it is damaged or of a newer version."""
    lines = read_text(path).split("\n")
    placed = [(f"{path}, line {number}", line) for number, line in enumerate(lines, 1) if line.strip()]
    if not placed:
        raise _damaged(str(path), "it is empty")
    first = _first_line(*placed[0])
    origin = Origin(first.setup.public(), first.memory)
    turns = [replace(_turn(place, line), origin=origin) for place, line in placed[1:]]
    if not turns or len(turns) != first.turns:
        raise _damaged(str(path), f"it holds {len(turns)} of its {first.turns} turns")
    return Pin(origin, {}, path).with_turns(turns)


def _first_line(place: str, line: str) -> _FirstLine:
    written = _parsed(place, line)
    if isinstance(written, dict) and "version" in written:
        refuse_newer(written["version"], PIN_VERSION, place)
    try:
        return _FirstLine.from_json(written)
    except BadRecord as error:
        raise _damaged(place, str(error)) from error


def _turn(place: str, line: str) -> Turn:
    turn = Turn.from_saved(case_from(_parsed(place, line), place), place)
    if not turn.results:
        raise _damaged(place, "the turn has no results")
    for result in turn.results:
        if result.label not in LANES:
            raise _damaged(place, f"no lane is named {result.label!r}")
    return turn


def _parsed(place: str, line: str) -> Any:
    try:
        return loads(line)  # which keeps every digit of a call's numbers
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise _damaged(place, "it is not valid JSON") from error


def _damaged(place: str, why: str) -> InputError:
    return InputError(f"{place}: this pin is damaged: {why}. Correct the file, or delete it.")
