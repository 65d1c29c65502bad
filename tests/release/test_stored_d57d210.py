"""What the release d57d210 stored opens whole. It wrote the files in `stored/d57d210`, which are never written again.

The replies in them are the scripted server's. The store names each suite by a path from a test's working folder. Of the
export in `deploy`, only the manifest and three of its files are kept.
"""

import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from strictui.api.cases import read_cases
from strictui.engine.profiles.catalogue import find_profile
from strictui.engine.profiles.policy_file import load_notes, load_policy
from strictui.engine.profiles.run_notes import note_lines
from strictui.model.target import Target
from strictui.probe.policy import Policy
from strictui.runs.pins.board import PinBoard
from strictui.ui.app import StrictuiApp
from strictui.ui.opening import Opening
from strictui.util.errors import InputError
from tests.helpers import GARAGE, until
from tests.release.golden import STORED, VARYING
from tests.release.script import KITCHEN
from tests.ui.driver import Driver

FILES = STORED / "d57d210"
READINGS = {
    "list-v3": "list --json",
    "show-trial": "show trial --json",
    "show-replay": "show replay --json",
    "show-responses-case": "show replay --case 1 --json",
    "show-messages-case": "show replay --case 2 --json",
    "show-cases": "show trial --cases strict:harmed --tool set_thermostat --json",
    "show-unknown-count": "show trial --cases loose:harmed --json",
}


@pytest.fixture(autouse=True)
def stored_files(home):
    """The release's own files are in the config and data folder, and the user's in the working folder."""
    for path in FILES.iterdir():
        folder = home if path.name in ("runs.sqlite", "trials", "pins", "profiles") else Path.cwd()
        folder.mkdir(exist_ok=True)
        (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / path.name)


def records(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def holds(today, released):
    """Whether today's JSON has every value of the released one. Its objects may have further keys."""
    if isinstance(released, dict) and isinstance(today, dict):
        return all(key in today and holds(today[key], member) for key, member in released.items())
    if isinstance(released, list) and isinstance(today, list):
        return len(today) == len(released) and all(map(holds, today, released))
    return today == released


def test_the_policy_keeps_its_comments_and_the_order_of_its_patterns(cli):
    policy = load_policy(Path("levels.yaml"))
    levels = [policy.level_for(tool) for tool in ("lookup_order", "browser_click", "book", "set_thermostat", "other")]
    assert levels == ["strict", "envelope", "strict", "typed", "typed"]
    released = (FILES / "levels.yaml").read_text()
    Path("levels.yaml").write_text(released.replace("set_thermostat: typed", "set_thermostat: strict"))
    assert cli("runs", "show", "trial", "--policy-out", "levels.yaml").status == 0
    (note,) = load_notes(Path("levels.yaml"))
    rules = released.replace("set_thermostat: typed", "set_thermostat: guarded")
    assert note.name == "trial" and Path("levels.yaml").read_text() == rules + note_lines([note])


def test_the_profile_holds_its_policy():
    profile = find_profile("guarded")
    assert profile.flags == {"tool-call-parser": "hermes", "max-model-len": 8192}
    assert load_policy(profile.policy_file) == Policy("typed", {"lookup_order": "strict", "browser_*": "envelope"})


def test_an_export_replaces_the_unedited_files_and_keeps_an_edited_policy(cli):
    edited = Path("deploy/policy.yaml").read_text() + "  refund_order: strict  # my edit\n"
    Path("deploy/policy.yaml").write_text(edited)
    done = cli("export", "granite-350m", "--format", "shell", "-o", "deploy", "--force", "--set", "seed=4321", "--json")
    assert done.status == 0 and "4321" in Path("deploy/serve.sh").read_text()
    assert Path("deploy/policy.yaml").read_text() == edited
    assert done.json["policy"]["tools"]["refund_order"] == "strict"


def test_an_export_in_another_format_leaves_none_of_the_old_files_behind(cli):
    done = cli("export", "guarded", "--format", "compose", "-o", "deploy", "--force", "--json")
    left = {str(path.relative_to("deploy")) for path in Path("deploy").rglob("*") if path.is_file()}
    assert left == {*done.json["files"], ".strictui-export.json"} and "serve.sh" not in left


def test_an_export_refuses_to_replace_an_edited_launcher(cli):
    edited = Path("deploy/serve.sh").read_text() + "# my edit\n"
    Path("deploy/serve.sh").write_text(edited)
    done = cli("export", "guarded", "--format", "shell", "-o", "deploy", "--force")
    assert done.status == 2 and "serve.sh was edited" in done.err
    assert Path("deploy/serve.sh").read_text() == edited


async def test_the_pins_lose_nothing_as_they_become_runs(home):
    board = PinBoard()
    await board.refresh()
    assert board.refusals == [] and not (home / "pins").exists()
    assert [pin.run.created for pin in board.pins] == ["2026-12-31T10:26:33+00:00"] * 2
    for pin, file in zip(board.pins, sorted(FILES.glob("pins/*")), strict=True):
        first, *turns = records(file)
        assert holds([json.loads(turn.to_line()) for turn in pin.turns.values()], turns)
        released = first["setup"]
        setup = pin.run.setup.to_json()
        assert holds(setup, {key: released[key] for key in ("model", "revision", "vllm", "xgrammar", "flags", "gpus")})
        assert setup["pin"] == first["memory"]
        assert holds(released["policy"], setup.get("policy", {"default": None, "tools": {}}))
        if launched := released["launched"]:
            assert setup["launched"] | {"flags": setup["flags"]} == launched
        else:
            assert "launched" not in setup


async def test_the_app_shows_the_pins(server):
    server.models = ["org/large"]  # It looks like the second pin, so nothing is replayed.
    async with StrictuiApp(Opening(Target(url=server.url))).run_test(size=(160, 48)) as pilot:
        user = Driver(pilot)
        await user.ready()
        await user.press("escape", "equals_sign")
        await user.sees("1 granite-4.0-350m", "2 large", "policy typed + 2 rules", "18.3 GB", GARAGE, KITCHEN)


@pytest.mark.parametrize("api", ["responses", "messages"])
async def test_the_app_opens_a_conversation_and_saves_all_of_it(server, api):
    async with StrictuiApp(Opening(Target(url=server.url))).run_test(size=(160, 48)) as pilot:
        user = Driver(pilot)
        await user.ready()
        await user.press("f7", "o")
        await user.answer("Reopen a conversation", f"{api}-conversation.jsonl")
        await user.sees(KITCHEN, "Strict made the call valid")
        await user.press("f7", "s")
        await user.answer("Save the conversation", "again.jsonl")
        await until(Path("again.jsonl").exists)
    assert holds(records("again.jsonl"), records(FILES / f"{api}-conversation.jsonl"))


@pytest.mark.parametrize("file", ["traffic.jsonl", "cases.jsonl"])
def test_each_case_is_read_whole_and_sent_in_its_own_api(cli, server, pinned, file):
    released = records(file)
    assert holds([case.to_json() for case in read_cases(Path(file))], released)
    done = cli("bench", file, "--lanes", "strict", "--no-noise", "--concurrency", 1, "--url", server.url, "--json")
    routes = [path for method, path, _, _ in server.seen if method == "POST"]
    assert routes[-len(released) :] == [f"/v1/{case['strictui'].get('api', 'chat/completions')}" for case in released]
    pinned(f"bench-{Path(file).stem}-v2", done.status, done.out, VARYING)


@pytest.mark.parametrize("name", READINGS)
def test_the_store_reads_as_it_did(cli, pinned, name):
    done = cli("runs", *READINGS[name].split())
    pinned(f"runs-{name}", done.status, done.out)


@pytest.mark.parametrize(("run", "suite"), [("replay", "traffic.jsonl"), ("trial", "trials/*/trial.jsonl")])
def test_the_store_has_every_case_with_its_three_replies(cli, run, suite):
    [file] = FILES.glob(suite)
    for number, released in enumerate(records(file), 1):
        case = cli("runs", "show", run, "--case", number, "--json").json
        assert holds(case["request"], released)
        assert [lane["lane"] for lane in case["lanes"] if lane["calls"]] == ["loose", "typed", "strict"]


def test_the_trial_finds_its_cases_and_asks_for_nothing_again(cli, server):
    report = cli("trial", "--resume", "trial", "--url", server.url, "--json").json
    assert (report["state"], report["advice"]["set_thermostat"]["level"]) == ("done", "guarded")
    assert not server.asked


def test_deleting_a_run_leaves_the_other_whole(cli, pinned):
    before = cli("runs", "export", "replay", "--format", "jsonl").out
    done = cli("runs", "delete", "trial", "--json")
    pinned("runs-delete", done.status, done.out, ["freed_bytes", "store_bytes"])
    assert KITCHEN in before and cli("runs", "export", "replay", "--format", "jsonl").out == before


async def test_the_pins_open_from_their_files_while_the_store_is_read_only(home, server, monkeypatch):
    server.models = ["org/large"]
    connect = sqlite3.connect
    files = sorted((home / "pins").iterdir())
    unmoved = PinBoard()
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", lambda path, **more: connect(f"file:{path}?mode=ro", uri=True, **more))
        await unmoved.refresh()
        with pytest.raises(InputError, match="Delete that file"):
            await unmoved.remove(unmoved.pins[0])
        async with StrictuiApp(Opening(Target(url=server.url))).run_test(size=(160, 48)) as pilot:
            user = Driver(pilot)
            await user.ready()
            await user.press("escape", "equals_sign")
            await user.sees("1 granite-4.0-350m", "2 large", GARAGE, KITCHEN)
    assert [pin.file for pin in unmoved.pins] == files == sorted((home / "pins").iterdir())

    moved = PinBoard()
    await moved.refresh()
    lines = [[[turn.to_line() for turn in pin.turns.values()] for pin in board.pins] for board in (unmoved, moved)]
    assert lines[0] == lines[1] and not (home / "pins").exists()
