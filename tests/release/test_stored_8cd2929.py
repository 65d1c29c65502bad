"""What the release 8cd2929 stored opens whole. It wrote the files in `stored/8cd2929`, which are never written again.

The run named `real`, the conversation and the recording hold a real engine's replies.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest

from strictui.model.target import Target
from strictui.ui.app import StrictuiApp
from strictui.ui.opening import Opening
from tests.helpers import until
from tests.release.golden import EXTRACT, STORED, VARYING, assert_as_released, shape_of
from tests.ui.driver import Driver

FILES = STORED / "8cd2929"
READINGS = {
    "list": "list --json",
    "show": "show real --json",
    "show-case": "show real --case 1 --json",
    "show-unfinished": "show half --json",
    "show-sweep": "show parsers --json",
    "show-extraction": "show orders --json",
    "compare": "compare real half --json",
    "compare-extractions": "compare orders other-orders --json",
    "export-jsonl": "export real --format jsonl --lane strict",
    "export-k2vv": "export real --format k2vv --lane loose",
    "export-extraction": "export orders --format jsonl --all",
}


@pytest.mark.parametrize("name", READINGS)
def test_the_store_reads_as_it_did(cli, released_home, pinned, name):
    done = cli("runs", *READINGS[name].split())
    # A comparison's set-up has only the keys at which the two runs differ.
    pinned(f"runs-{name}", done.status, done.out, keyed_by_data=["output/setup"] if "compare" in name else [])


@pytest.mark.parametrize("run", ["real", "orders"])
def test_the_store_exports_the_same_csv(cli, released_home, snapshot, run):
    done = cli("runs", "export", run, "--format", "csv")
    lines = done.out.splitlines()
    assert_as_released(f"runs-export-csv-{run}", shape_of(*csv.DictReader(lines)))
    assert lines == snapshot


def test_an_unfinished_run_resumes_where_it_stopped(cli, released_home, server):
    report = cli("bench", "suite.jsonl", "--resume", "half", "--url", server.url, "--json").json
    assert (report["state"], report["lanes"]["strict"]["cases"]) == ("done", 3)
    assert len(server.asked) == 2


def test_an_extraction_asks_for_nothing_again_and_keeps_its_reviews(cli, released_home, server):
    records = cli(*EXTRACT.split(), "--name", "orders", "--url", server.url, "--json").json["records"]
    assert [record["state"] for record in records] == ["confirmed", "rejected", "failed"]
    assert not server.asked


def test_the_recording_replays(cli, server, pinned):
    shutil.copy(FILES / "recording.jsonl", "recording.jsonl")
    done = cli("bench", "recording.jsonl", "--url", server.url, "--json")
    pinned("bench-recording", done.status, done.out, VARYING)


def test_the_tool_set_opens(cli):
    done = cli("check", "valid-calls.jsonl", "--tools", FILES / "tools.json", "--json")
    assert done.status == 0 and done.json["calls"][0]["valid"]


async def test_the_app_opens_with_the_preferences_and_saves_the_conversation_unchanged(released_home, fake_engine):
    shutil.copy(FILES / "tools.json", "saved-tools.json")
    app = StrictuiApp(Opening(Target()))
    async with app.run_test(size=(160, 48)) as pilot:
        user = Driver(pilot)
        await user.ready()
        await user.sees("mine", "tools: saved-tools")
        assert app.theme == "nord"
        await user.press("f7", "o")
        await user.answer("Reopen a conversation", FILES / "conversation.jsonl")
        await user.sees("Make the garage 35 degrees.", "forced", "Strict made the call valid")
        await user.press("f7", "s")
        await user.answer("Save the conversation", "again.jsonl")
        await until(Path("again.jsonl").exists)
    released, again = (path.read_text().splitlines() for path in (FILES / "conversation.jsonl", Path("again.jsonl")))
    assert list(map(json.loads, again)) == list(map(json.loads, released))
