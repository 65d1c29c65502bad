"""The Runs screen: suites, sweeps and extractions, each from start to end."""

import asyncio
import shutil
from pathlib import Path

from strictui.runs.store.deletion import delete_runs
from strictui.runs.store.runs import open_store
from tests.fakes.orders import ORDER, RIGHT, answer, candidate
from tests.fakes.server import Reply, prompt_of, recorded
from tests.helpers import GARAGE, example, until, write_lines
from tests.release.golden import STORED


async def extract_orders(user, path):
    """Extracts records from a file with the shipped schema, and waits for the end."""
    await user.press("f5")
    await user.more("Extract")
    await user.press("ctrl+u")
    await user.paste(path)
    await user.press("tab", *"builtin", "enter")
    await user.told("is done")


def stall_on_the_office(body):
    return Reply(then="stall") if "office to" in str(body["messages"]) else recorded(body)


async def test_a_run_is_started_cancelled_resumed_compared_and_opened(open_app, server):
    write_lines(Path("s.jsonl"), [example(prompt).to_json() for prompt in (GARAGE, "Set the office")])
    async with open_app() as user:
        await user.press("f5")
        await user.sees("No run is stored yet")
        server.script = stall_on_the_office
        await user.press("n")
        await user.answer("Run a suite", "s.jsonl")
        await user.sees("running", "1/2", "valid shape")
        await user.press("escape")
        await user.sees("unfinished")
        server.script = recorded
        await user.press("r")
        await user.told("s-1 is done")
        server.script = lambda body: Reply(text="No")
        await user.press("n")
        await user.answer("Run a suite", "s.jsonl")
        await user.told("s-2 is done")
        await user.sees("s-2")
        await user.press("equals_sign", "enter")
        await user.sees("Cases that flipped", "no call")
        await user.press("escape", "end", "down", "s", "enter")
        await user.answer("Export", "r.html")
        await user.told("Wrote")
        await user.press("enter")
        await user.sees("an agent gets")
        await user.tab("Plot")
        await user.sees("valid shape", "median time a turn", "━")
        await user.tab("Cases")
        await user.sees(GARAGE)
        await user.press("enter")
        await user.sees('"garage" → "office"')
    assert "<svg" in Path("r.html").read_text()


async def test_an_unusable_tool_of_a_suite_is_named_in_the_app_and_by_a_sweep(open_app, cli):
    request = example(GARAGE).to_json()
    request["tools"].append({"type": "function", "function": {"name": "odd", "parameters": {"type": "str"}}})
    write_lines(Path("s.jsonl"), [request])
    async with open_app() as user:
        await user.press("f5", "n")
        await user.answer("Run a suite", "s.jsonl")
        await user.told("odd")
    done = await asyncio.to_thread(cli, "sweep", "s.jsonl", "--profile", "granite-350m", "--dry-run")
    assert "odd" in done.err


async def test_a_sweep_runs_from_the_app(open_app, fake_engine):
    async with open_app() as user:
        await user.press("f5")
        await user.more("Sweep")
        await user.press("tab", "tab", "1")  # First cases
        await user.press("tab", "tab", "tab", "tab")  # Profiles
        await user.paste("granite-350m")
        await user.press("tab")  # Vary
        await user.paste("tool-call-parser=hermes tool-call-parser=granite4")
        await user.press("enter")
        await user.told("granite4 is done")
        await user.sees("1/1")


async def test_records_are_extracted_and_reviewed(open_app, server, cli):
    write_lines(Path("t.jsonl"), [{"id": "one", "text": ORDER.replace("8", "a few")}])
    async with open_app() as user:
        server.script = lambda body: answer(RIGHT | {"count": {"quote": "a few", "value": 3}})
        await extract_orders(user, "t.jsonl")
        await user.sees("needs_review")
        await user.press("enter")
        await user.sees("needs review", "We need a few")
        await user.sees("no exact amount")
        await user.press("enter")
        await user.answer("for null", "")
        await user.press("y")
        await user.told("count is required")
        await user.press("enter")
        await user.answer("for null", 4)
        await user.press("y")
        await user.sees("confirmed", "set it to 4", "The model: 3")
        await until(lambda: user.app.screen._texts[0].state == "confirmed")


async def test_review_scrolls_to_the_evidence_and_keeps_the_whole_text(open_app, server):
    text = "Dear team,\n" + "-\n" * 80 + "We need about 8 H100.\n" + "-\n" * 80
    write_lines(Path("t.jsonl"), [{"text": text}])
    async with open_app() as user:
        server.script = lambda body: answer(candidate(count=("8", 8)))
        await extract_orders(user, "t.jsonl")
        await user.sees("needs_review")
        await user.press("enter")
        await user.sees("We need about 8 H100.", "space Next")
        await user.press("up")  # to a field with no evidence
        await user.sees("Dear team,")


async def test_an_extraction_takes_an_encoding_and_says_what_it_skipped(open_app, server):
    Path("in").mkdir()
    Path("in/a.txt").write_bytes("Zürich".encode("cp1252"))
    Path("in/b.pdf").write_text("x")
    async with open_app() as user:
        server.script = lambda body: answer(RIGHT)
        await user.press("f5")
        await user.more("Extract")
        await user.press("ctrl+u", *"in/", "tab", *"builtin", "tab", "tab", *"cp125", "enter")
        await user.sees("No encoding is named cp125")
        await user.press("2", "enter")
        await user.told("Skipped 1 file: b.pdf")
        await user.told("is done")
    assert prompt_of(server.requests[-1]) == "Zürich"


async def test_an_extraction_offers_a_retry_only_while_a_text_has_failed(open_app, server):
    write_lines(Path("t.jsonl"), [{"id": "one", "text": ORDER}])
    async with open_app() as user:
        server.script = lambda body: Reply(status=400)
        await extract_orders(user, "t.jsonl")
        await user.sees("kept for a retry", "r Resume")
        server.script = lambda body: answer(RIGHT)
        await user.press("r")
        await user.sees("candidate", "n New run")
        await until(lambda: "r Resume" not in user.text, 5)


async def test_a_run_is_deleted_once_the_user_has_agreed_to_what_is_lost(open_app, home):
    home.mkdir(exist_ok=True)
    shutil.copy(STORED / "8cd2929" / "runs.sqlite", home)
    with open_store() as store:
        delete_runs(store, [run for run in store.all() if run.name != "orders"])
    async with open_app() as user:
        await user.press("f5")
        await user.sees("orders")
        await user.press("delete")
        await user.sees("This deletes orders: the records of 3 texts, and 4 reviews.")
        await user.press("enter")  # which is on Cancel
        await user.press("delete")
        await user.sees("Delete this run?")
        await user.press("y")
        await user.told("Deleted orders, with 4 reviews.")
        await user.sees("No run is stored yet")
