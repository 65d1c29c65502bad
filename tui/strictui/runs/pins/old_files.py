"""Moves into the store the files in which releases before store version 5 kept their pins.

Such a file has a line for its set-up, and then a line for each turn, as a saved conversation has them.
"""

import datetime
import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import UNSET

from strictui.api.cases import case_from, logins_in
from strictui.lanes.registry import LANES
from strictui.playground.conversation import Turn
from strictui.runs.pins.pin import Pin, save_pin
from strictui.runs.store.database import StoreError
from strictui.runs.store.runs import RunStore
from strictui.session.origin import Launched, Memory, Origin, PolicyInfo, ServerInfo
from strictui.util.errors import InputError, refuse_newer
from strictui.util.files import read_text, writing
from strictui.util.jsondata import Json, loads, with_texts
from strictui.util.paths import data_dir
from strictui.util.records import BadRecord, Record
from strictui.util.secrets import Secrets

_VERSION = 1


class _Launched(Launched, frozen=True):
    flags: Json


class _Setup(Record, frozen=True):
    model: str
    revision: str | None = None
    vllm: str | None = None
    xgrammar: str | None = None
    flags: Json | None = None  # the few that the probe reports; None without one
    launched: _Launched | None = None
    policy: PolicyInfo | None = None
    gpus: list[str | None] | None = None

    def server_info(self) -> ServerInfo:
        launched = self.launched
        return ServerInfo(
            model=self.model,
            revision=self.revision,
            vllm=self.vllm,
            xgrammar=self.xgrammar,
            flags=(launched.flags if launched else {}) | (self.flags or {}),
            gpus=self.gpus,
            policy=self.policy if self.policy and (self.policy.default or self.policy.tools) else UNSET,
            strict_lane="unverified" if self.flags is None else UNSET,
            launched=Launched(launched.profile, launched.env) if launched else UNSET,
        ).public()


class _FirstLine(Record, frozen=True):
    version: int
    setup: _Setup
    memory: Memory
    turns: int  # how many follow, so that a file which was cut between two is noticed


def move_into_store(store: RunStore) -> tuple[list[Pin], list[str]]:
    """Moves each file that it can, the oldest first. It returns the pins that stay in files, and the refusals."""
    folder = data_dir() / "pins"
    unmoved = []
    refusals = []
    for path in sorted(folder.glob("*.jsonl")):
        try:
            text = read_text(path)
            pin = _read(path, text)
            _move(store, path, text, pin)
        except StoreError as error:
            unmoved.append(replace(pin, file=path))
            refusals.append(f"{path}: this pin could not be moved into the store. {error}")
        except InputError as error:
            if os.path.lexists(path):  # or else another strictui has just moved it
                refusals.append(str(error))
    with suppress(OSError):
        folder.rmdir()  # only if it is empty
    return unmoved, refusals


def _move(store: RunStore, path: Path, text: str, pin: Pin) -> None:
    """The file's hash is committed with its run, so that a file which outlives the commit is never stored twice."""
    digest = hashlib.sha256(ascii([path.name, text]).encode()).hexdigest()
    database = store.database
    database.rows("PRAGMA synchronous = FULL")  # the run must be on the disk before the file leaves it
    with database.transaction():
        if database.rows("INSERT OR IGNORE INTO moved_pins VALUES (?) RETURNING digest", (digest,)):
            save_pin(store, pin, created=_time_in_name(path))
    with writing(path):
        path.unlink(missing_ok=True)


def _time_in_name(path: Path) -> str | None:
    with suppress(ValueError):
        return datetime.datetime.strptime(f"{path.name[:15]}Z", "%Y%m%d-%H%M%S%z").isoformat()
    return None


def _read(path: Path, text: str) -> Pin:
    """Raises an InputError that names the file, if it is damaged or of a newer version."""
    placed = [(f"{path}, line {number}", line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not placed:
        raise _damaged(str(path), "it is empty")
    first = _first_line(*placed[0])
    turns = [_turn(place, line) for place, line in placed[1:]]
    if not turns or len(turns) != first.turns:
        raise _damaged(str(path), f"it holds {len(turns)} of its {first.turns} turns")
    return Pin(Origin(first.setup.server_info(), first.memory), {}).with_turns(turns)


def _first_line(place: str, line: str) -> _FirstLine:
    written = _parsed(place, line)
    if isinstance(written, dict) and "version" in written:
        refuse_newer(written["version"], _VERSION, place)
    try:
        return _FirstLine.from_json(written)
    except BadRecord as error:
        raise _damaged(place, str(error)) from error


def _turn(place: str, line: str) -> Turn:
    written = _parsed(place, line)
    case = case_from(written, place)
    if logins := list(logins_in(written)):  # the case has lost them, but its replies may quote them
        case = case.with_saved_results(with_texts(case.saved_results, Secrets(logins).without_copies))
    turn = Turn.from_saved(case, place)
    lanes = [result.label for result in turn.results]
    if not lanes:
        raise _damaged(place, "the turn has no results")
    for lane in lanes:
        if lane not in LANES:
            raise _damaged(place, f"no lane is named {lane!r}")
        if lanes.count(lane) > 1:
            raise _damaged(place, f"the turn has two results of {lane}")
    return turn


def _parsed(place: str, line: str) -> Any:
    try:
        return loads(line)  # which keeps every digit of a call's numbers
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise _damaged(place, "it is not valid JSON") from error


def _damaged(place: str, why: str) -> InputError:
    return InputError(f"{place}: this pin is damaged: {why}. Correct the file, or delete it.")
