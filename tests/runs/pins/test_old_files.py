"""The files in which earlier releases kept pins are moved into the store: once, whole, and without a key."""

import asyncio
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from strictui.runs.pins import old_files
from strictui.runs.pins.board import PinBoard
from strictui.runs.pins.contrast import headings
from strictui.runs.store.runs import RunStore
from strictui.util.errors import InputError
from strictui.util.secrets import fingerprinted
from tests.helpers import stored_text
from tests.release.golden import STORED

NAMES = ["pin-granite-4.0-350m-1", "pin-large-1"]


@pytest.fixture
def files(home):
    return sorted(shutil.copytree(STORED / "d57d210" / "pins", home / "pins").iterdir())


async def opened():
    board = PinBoard()
    await board.refresh()
    return board


def names(board):
    return [pin.run.name for pin in board.pins]


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (lambda first, line: [json.dumps({"version": 2}), line], "line 1: this is format version 2"),
        (lambda first, line: [first, line[:100]], "line 2: this pin is damaged: it is not valid JSON"),
        (lambda first, line: [first], "it holds 0 of its 1 turns"),
        (lambda first, line: [], "it is empty"),
        (lambda first, line: ["[]", line], "line 1: this pin is damaged"),
        (lambda first, line: [first.replace('"org/large"', "3"), line], "setup.model"),
        (lambda first, line: [first, line.replace('"lane": "strict"', '"lane": "new"')], "no lane is named 'new'"),
        (lambda first, line: [first, line.replace('"lane": "strict"', '"lane": "loose"')], "two results of loose"),
        (lambda first, line: [first, line.replace('"outcome": "valid"', '"outcome": 1')], "results.1.outcome"),
    ],
)
async def test_a_newer_or_damaged_file_is_refused_by_name_and_left_until_it_is_corrected(files, damage, why):
    path = files[1]
    whole = path.read_text()
    text = "\n".join(damage(*whole.splitlines()))
    path.write_text(text)
    board = await opened()
    assert names(board) == NAMES[:1]
    await board.remove(board.pins[0])
    (refusal,) = board.refusals
    assert str(path) in refusal and why in refusal
    assert list(path.parent.iterdir()) == [path] and path.read_text() == text
    path.write_text(whole)
    await board.refresh()
    assert (names(board), board.refusals) == (NAMES[1:], [])


async def test_a_move_that_ends_before_its_commit_leaves_the_file_and_no_run(files, monkeypatch):
    def fail(*arguments, **more):
        raise InputError("It was interrupted.")

    with monkeypatch.context() as interrupted:
        interrupted.setattr(RunStore, "add_result", fail)
        board = await opened()
    assert board.pins == [] and len(board.refusals) == 2 and all(path.exists() for path in files)
    assert names(await opened()) == NAMES


async def test_a_file_that_outlives_its_move_is_not_stored_again_even_after_its_pin_is_removed(files, monkeypatch):
    unlink = Path.unlink

    def keep_pins(path, **more):
        if path in files:
            raise PermissionError(13, "Permission denied")
        unlink(path, **more)

    with monkeypatch.context() as undeletable:
        undeletable.setattr(Path, "unlink", keep_pins)
        board = await opened()
        assert names(board) == NAMES
        assert all(str(path) in refusal for path, refusal in zip(files, board.refusals, strict=True))
        await board.remove(board.pins[0])
    board = await opened()
    assert (names(board), board.refusals) == (NAMES[1:], []) and not files[0].parent.exists()


async def test_apps_that_start_at_once_move_each_file_once(files):
    boards = await asyncio.gather(*(opened() for _ in range(4)))
    assert [(names(board), board.refusals) for board in boards] == [(NAMES, [])] * 4


async def test_a_file_that_another_app_has_just_moved_is_no_fault(files, monkeypatch):
    read_text = old_files.read_text

    def read_too_late(path):
        path.unlink()
        return read_text(path)

    monkeypatch.setattr(old_files, "read_text", read_too_late)
    assert (await opened()).refusals == []


async def test_a_store_that_cannot_be_written_leaves_the_files_and_says_so(files, home, monkeypatch):
    shutil.copy(STORED / "d57d210" / "runs.sqlite", home)
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **more: connect(f"file:{path}?mode=ro", uri=True, **more))
    board = await opened()
    for path, refusal in zip(files, board.refusals, strict=True):
        assert path.exists() and str(path) in refusal and "cannot be written" in refusal


async def test_no_key_enters_the_store_and_a_fingerprint_is_kept(files, home):
    first, turn = map(json.loads, files[0].read_text().splitlines())
    launched = first["setup"]["launched"]
    launched["flags"]["kv-transfer-config"] = {"kv_role": "kv_both", "password": "hush-flag"}
    remote = {"type": "mcp", "server_url": "https://host/s/hush-path/mcp"}
    for request in (turn, turn["strictui"]["results"][0]["attempts"][0]["request"]):
        request["mcp_servers"] = [remote]
    for path, mode in zip(files, ("hush-mode", fingerprinted("hush-mode")), strict=True):
        launched["env"] = {"ACME_MODE": mode, "HF_TOKEN": "hush-token"}
        path.write_text(f"{json.dumps(first)}\n{json.dumps(turn)}\n")

    setups = [pin.origin.setup for pin in (await opened()).pins]
    assert setups[0].launched.env == {"ACME_MODE": fingerprinted("hush-mode"), "HF_TOKEN": "<hidden>"}
    assert headings(setups)[1] == ["same set-up"]
    stored = "".join(stored_text(path) for path in home.rglob("*") if path.is_file())
    assert "hush" not in stored and "kv_both" in stored and "https://host/s/<hidden>/mcp" in stored
