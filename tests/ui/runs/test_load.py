"""The load test in the app: its question, its sheet, what may not happen meanwhile, and its place among the runs."""

import json
from pathlib import Path

import psutil

from strictui.runs.store.runs import open_store
from tests.fakes.server import Reply, recorded
from tests.helpers import until


def load_processes():
    children = psutil.Process().children()
    return [each for each in children if each.status() != "zombie" and "strictui.runs.load.apart" in each.cmdline()]


def stored_runs():
    with open_store() as store:
        return store.all()


async def start(user, concurrency="2", seconds="0.05"):
    await user.press("L")
    await user.sees("Concurrency")
    await user.paste(concurrency)
    await user.press("tab")
    await user.paste(seconds)
    await user.press("enter")


def stall_after_one_spell(body):
    return Reply(then="stall") if any(run.done for run in stored_runs()) else recorded(body)


async def test_it_asks_first_and_refuses_what_cannot_run(open_app, server):
    async with open_app() as user:
        await user.press("f10")
        await user.sees("L Load test")
        user.burst("L")
        await user.sees("up to 256 requests running on 127.0.0.1", "45 spells", "least 4 min")
        await user.press(*"8,2")
        await user.sees("up to 8 requests", "18 spells", "least 90 s")
        await user.press("x", "enter")
        await user.sees("Concurrency must be whole numbers")
        await user.press("backspace", "space", "0", "enter")
        await user.sees("Give a concurrency from 1")
        await user.press("ctrl+u", "tab", *"nan", "enter")
        await user.sees("Seconds a spell must be a number")
        await user.press("escape")
        await user.sees("L Load test")
        assert not server.asked and not stored_runs()


async def test_a_load_test_is_drawn_under_the_meters_and_is_then_a_run_like_any_other(open_app, server, monkeypatch):
    server.key = "sk-a-key-for-the-load-test"
    monkeypatch.setenv("STRICTUI_API_KEY", server.key)
    async with open_app() as user:
        await user.press("escape")
        await start(user)
        await user.sees("At 2 requests, strict", "s Save", "Tokens a second", "▲ strict", "╭ GPU", "╭ Mask")
        assert "x Stop" not in user.text and "unfinished" not in user.text
        await user.press("escape", "f5")
        await user.sees("load-1", "9/9")
        await start(user)
        await user.press("escape")
        await user.told("load-2 is done. At 2 requests")
        await user.sees("load-2", "At 2 requests")
        await user.press("equals_sign", "enter")
        await user.sees("load-1 → load-2", "At 2 requests")
        await user.press("escape", "enter")
        await user.sees(" load-2 ", "At 2 requests", "s Save")  # the cursor has gone to the new run
        await user.press("s", "end", "enter")
        await user.answer("Export", "points.jsonl")
        await user.told("Wrote")
        points = [json.loads(line) for line in Path("points.jsonl").read_text().splitlines()]
        assert [point["lane"] for point in points if not point["errors"]] == ["loose", "guarded", "strict"]
        await user.press("escape", "delete")
        await user.sees("Delete this run?")
        await user.press("y")
        await until(lambda: len(stored_runs()) == 1)


async def test_nothing_else_uses_the_server_until_it_is_stopped_and_what_was_measured_stays(open_app, server):
    async with open_app() as user:
        server.script = stall_after_one_spell
        await user.press("escape")
        await start(user)
        await user.sees("guarded at 2 requests, round 1", "left", "loose writes")
        assert "unfinished" not in user.text
        await user.press("escape", "enter", *"mine", "enter")
        await user.told("would spoil the load test")
        await user.press("f9")
        await user.told("would spoil the load test")
        assert user.playground.prompt.text == "mine"
        await user.press("f5")
        await user.sees("running", "1/9", "x Stop")
        assert "New run" not in user.text
        await user.press("L")
        await user.sees("guarded at 2 requests")
        await user.press("m", "L")
        await user.sees("guarded at 2 requests")
        assert len(user.app.screen_stack) == 2
        await user.press("x")
        await user.sees("unfinished, with 1 of 9", "loose writes")
        assert not load_processes()
        await user.press("escape")
        await user.sees("unfinished", "n New run")
        assert "Resume" not in user.text
        server.script = recorded
        await user.press("f3")
        await user.finishes("enter")


async def test_a_server_without_the_probe_is_tested_in_the_lanes_that_it_has(open_app, server):
    server.probe = False
    async with open_app() as user:
        await user.press("escape", "L")
        await user.sees("It times loose and strict in turn")
        await user.press("escape")
        await start(user)
        await user.sees("At 2 requests", "s Save", "● loose   ■ strict", "warnings below")


async def test_it_does_not_begin_during_a_turn_or_another_run(open_app, server):
    async with open_app() as user:
        server.script = lambda body: Reply(text="Half", then="stall")
        await user.press("a", "enter", "f10", "L")
        await user.told("turn would spoil")
        await user.press("escape", "escape", "f5", "n")
        await user.answer("Run a suite", "builtin")
        await user.sees("running")
        await user.press("L")
        await user.told("Another run is in progress")


async def test_it_ends_with_its_server_and_with_the_app(open_app, server):
    async with open_app() as user:
        server.script = stall_after_one_spell
        await user.press("escape")
        await start(user)
        await user.sees("guarded at 2 requests")
        await user.app.session.stop()  # as a relaunch does first
        await user.told("its server is gone")
        await user.sees("unfinished, with 1 of 9")
        assert not load_processes()
    server.script = recorded
    async with open_app() as user:
        server.script = lambda body: Reply(then="stall")
        await user.press("escape")
        await start(user)
        await user.sees("warming up")
        assert load_processes()
    await until(lambda: not load_processes())


async def test_a_failure_of_its_process_is_told_and_frees_the_server(open_app, server):
    async with open_app() as user:
        server.script = lambda body: Reply(text="[red]No room", status=400)
        await user.press("escape")
        await start(user)
        await user.told("[red]No room")
        server.script = lambda body: Reply(then="stall")
        await user.press("escape")
        await start(user)
        await user.sees("load-2", "warming up")
        load_processes()[0].kill()
        await user.told("ended with status -9")
        assert user.app.session.ready_server()
