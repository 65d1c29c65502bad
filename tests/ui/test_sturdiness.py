"""Each ends with a clear message, a live app, and nothing stored lost."""

import errno
import os
import random
import sqlite3
from pathlib import Path

import psutil
import pytest
from textual import events

from strictui.model.target import Target
from strictui.playground.conversation import conversations_dir
from strictui.ui.app import StrictuiApp
from strictui.ui.opening import Opening
from strictui.ui.playground.screen import PlaygroundScreen
from strictui.util.paths import EXAMPLES
from tests.fakes.server import Reply, recorded
from tests.helpers import GARAGE, NASTY, example, garage_with, start, write_lines
from tests.ui.driver import Driver


def journal():
    return [line for path in conversations_dir().iterdir() for line in path.read_text().splitlines()]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply(text="Half", then="stall"), "sent nothing"),
        (Reply(text="Half", then="drop"), "broke"),
        (Reply(body=b"data: \xff{[\n\n"), "not a chat"),
        (Reply(status=401), "HTTP 401"),
        (Reply(status=429), "HTTP 429"),
        (Reply(status=500), "HTTP 500"),
    ],
)
async def test_a_failing_server(open_app, server, reply, said):
    async with open_app(size=(200, 24)) as user:
        server.script, client = lambda body: reply, user.app.session.server.client
        client.stall_seconds = 0.5 if reply.then == "stall" else 60
        await user.send(GARAGE)
        await user.sees(said, reply.text)
        server.script, client.stall_seconds = recorded, 60
        await user.finishes("enter")
        await user.sees("⚠ valid")
        assert len(journal()) == 2


async def test_the_engine_is_killed_in_mid_stream(open_app, fake_engine):
    async with open_app(Target(settings=("model=stalling",))) as user:
        await user.paste(GARAGE)
        await user.press("enter")
        await user.sees("Half")
        psutil.Process(user.app.session.launch.pid).kill()
        await user.sees("vLLM was killed.", GARAGE)
        assert "Half" in journal()[0]


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS])
async def test_a_data_folder_that_cannot_be_written(open_app, monkeypatch, home, fault):
    real_open = os.open

    def refusing(path, flags, *more, **named):
        if str(path).startswith(str(home)) and flags & os.O_CREAT:
            raise OSError(fault, os.strerror(fault))
        return real_open(path, flags, *more, **named)

    async with open_app() as user:
        await user.send(GARAGE)
        monkeypatch.setattr(os, "open", refusing)
        await user.send("Set the office to 21 degrees.")
        await user.told(os.strerror(fault))
        user.app.theme = "nord"
        await user.press("f5")
        await user.sees("cannot write it")
        assert (len(journal()), len(user.playground.conversation.turns)) == (1, 2)


async def test_a_damaged_store_spoils_only_its_own_screen(open_app, server, home):
    with start("bench", EXAMPLES, "--limit", 1, "--url", server.url):
        pass
    with sqlite3.connect(home / "runs.sqlite") as connection:
        connection.execute("UPDATE results SET result = '{'")
    connection.close()
    async with open_app() as user:
        await user.press("f5")
        await user.told("the store is damaged")
        await user.press("f3")
        await user.send(GARAGE)
        await user.sees("⚠ valid")


async def test_a_resize_to_20x5_and_back(open_app):
    async with open_app() as user:
        await user.send(GARAGE)
        for keys, wanted in (
            ([], "⚠ valid"),
            (["escape", "i"], "X-ray"),
            (["escape", "f2"], "granite"),
            (["f4"], "base URL"),
            (["f5"], "Press n"),
        ):
            await user.press(*keys)
            await user.pilot.resize_terminal(20, 5)
            await user.pilot.resize_terminal(80, 24)
            await user.sees(wanted)


async def test_every_view_of_a_run_draws_without_colour(open_app, server, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    write_lines(Path("s.jsonl"), [garage_with("把车库调到三十五度。" * 9).to_json(), example(GARAGE).to_json()])
    with start("bench", "s.jsonl", "--url", server.url):
        pass
    async with open_app() as user:
        await user.press("f5")
        await user.sees("s-1")
        for key, wanted in (
            ("enter", "set_thermostat"),
            ("left_square_bracket", "把车库"),
            ("left_square_bracket", "median time a turn"),
            ("left_square_bracket", "valid shape"),
        ):
            await user.press(key)
            await user.sees(wanted)
        for _ in range(2):
            await user.press("left_square_bracket", "right_square_bracket")


async def test_a_crash_report_holds_no_variables(server, home, monkeypatch, capsys):
    def crash(screen):
        key = os.environ["STRICTUI_API_KEY"]
        raise RuntimeError(f"a key of {len(key)} letters")

    monkeypatch.setenv("STRICTUI_API_KEY", "sk-secret")
    monkeypatch.setattr(PlaygroundScreen, "action_next_example", crash)
    with pytest.raises(RuntimeError):
        async with StrictuiApp(Opening(Target(url=server.url))).run_test() as pilot:
            await Driver(pilot).ready()
            await pilot.press("escape", "space")
    report = capsys.readouterr().err
    assert "a key of 9 letters" in report and "sk-secret" not in report
    (log,) = (home / "logs").iterdir()
    assert log.name in report.replace("\n", "") and "in crash" in log.read_text()


async def test_an_unexpected_error_in_background_work_is_a_toast_that_names_its_log(open_app, home, monkeypatch):
    async with open_app() as user:
        monkeypatch.setattr(user.app.session, "begin_turn", lambda *_: 1 / 0)
        await user.press("escape", "space")
        await user.told("ZeroDivisionError")
        (log,) = (home / "logs").iterdir()
        assert str(log) in user.toasts.pop().message and "in run_turn" in log.read_text()
        assert user.app.session.state == "ready"


_KEYS = (
    "enter enter escape escape escape tab up down left right space slash backspace delete end "
    "f1 f2 f3 f3 f4 f5 f6 f7 f8 f9 f10 f12 pagedown pageup ctrl+n ctrl+t ctrl+k ctrl+p ctrl+y ctrl+z "
    "1 2 2 3 4 5 a c d e f g h i l m n o p r s t u v w x y z = , . ? [ ] 北"
)


@pytest.mark.parametrize("seed", range(int(os.environ.get("MONKEYS", 3))))
async def test_random_keys_clicks_and_pastes(open_app, fake_engine, monkeypatch, seed):
    monkeypatch.setattr("strictui.ui.app.StrictuiApp.exit", lambda *_, **__: None)
    chance = random.Random(seed)
    if seed % 2:
        monkeypatch.setenv("NO_COLOR", "1")
    async with open_app() as user:
        for _ in range(150):
            roll, (width, height) = chance.random(), user.app.size
            if roll < 0.8:
                await user.pilot.press(chance.choice(_KEYS.split()))
            elif roll < 0.92:
                await user.pilot.click(offset=(chance.randrange(width), chance.randrange(height)))
            elif roll < 0.97:
                user.app.post_message(
                    events.Paste(chance.choice([NASTY.replace("/", ""), "a\nb\0", GARAGE, "9" * 500]))
                )
            else:
                await user.pilot.resize_terminal(*chance.choice([(20, 5), (80, 24), (160, 48)]))
        assert user.app.is_running
