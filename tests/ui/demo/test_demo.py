"""The presenter's demo."""

from itertools import cycle

import pytest
from msgspec.structs import replace
from textual.app import App

from strictui.model.case import Message
from strictui.model.findings import Finding
from strictui.model.reply import Call
from strictui.model.target import Target
from strictui.model.tools import Tool
from strictui.report.turn import lone_view
from strictui.ui.demo.answers import AnsweredLane
from strictui.ui.demo.large_type import LargeType
from tests.checks.turns import OSLO
from tests.fakes.server import Reply, is_proof, is_strict
from tests.fakes.story import GARAGE_STEP, STORY, story_model
from tests.helpers import NASTY, alive, obj, until
from tests.report.turns import lanes


async def test_the_demo_honours_the_keys_that_a_failed_launch_names(open_app, fake_engine):
    async with open_app(Target(settings=("model=too-long",)), ready=False, demo=STORY) as user:
        await user.sees("Loose, strict and guarded", "F6 shows the log")
        await user.press("f6")
        await user.sees("Search the log")
        await user.press("f3", "f")
        await user.sees("Press space to begin")
        pid = user.app.session.launch.pid
        await user.press("f1", "ctrl+q", "ctrl+q")
        await until(lambda: not alive(pid))


def large(user):
    """What the slide on show has in large type."""
    return [widget.text for widget in user.app.screen.query(LargeType)]


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_a_clicker_plays_the_shipped_story_in_15_slides(open_app, server, size):
    slides = [  # what each has in large type, and some of its words
        (["Cancel job 8804."], "Step 1 of 3", "● ○ ○", "^JOB-", "only the digits"),
        (["invalid", "valid"], "because of job_id"),
        (["8804 → JOB-8804"], "with 1 change", "blocked by pattern"),
        (["Make the garage 35 degrees."], "10 to 28"),
        (["invalid", "valid"], "above the maximum", "because of room and degrees"),
        (["garage → office", "35 → 20"], "by changing 2 values", 'wanted "35"', "99.0%", "blocked by maximum", "█"),
        (["Set the dose to 1500 mg."], "Watch the dose"),
        (["invalid", "valid"], "because of mg"),
        (["1500 → 150"], 'wanted "1500"'),
        (["guarded"], "repaired 1 and bent 2", "valid, but changed"),
        (["valid", "valid"], "Step 1, guarded", "by respelling"),
        (["bent", "declined"], "I did not call set_thermostat", "bent room and degrees"),
        (["bent", "declined"], "I did not call set_dose", "bent mg"),
        (["0.64", "0.68", "0"], "The cost", "3 Set the dose", "⊘ declined", "In strict, the mask took", "show it."),
    ]
    server.script = story_model
    async with open_app(demo=STORY, size=size) as user:
        await user.sees("mask  It forbids", "No mask.", "Press space to begin")
        for key, (in_large_type, *shown) in zip(cycle(["pagedown", "space", "enter", "right"]), slides):
            await user.press(key)
            await user.sees(*shown)
            assert large(user) == in_large_type
        await user.press("space", "pageup", "left", "i")
        await user.sees("Findings")
        await user.press("escape")
        await user.sees("bent room and degrees")
        assert len(server.asked) == 9


async def test_a_stream_is_seen_stopped_and_asked_again(open_app, server):
    async with open_app(demo=[GARAGE_STEP], size=(160, 48)) as user:
        server.script = lambda body: Reply(text="Let me see", then="stall")
        await user.sees("Press space to begin")
        user.burst(*["pagedown"] * 5)
        await user.sees("Let me see", "The model is answering step 1")
        await user.press("x")
        await user.sees("cancelled", "Press r to ask again")
        server.script = story_model
        await user.press("r")
        await user.sees("Loose is invalid")


async def test_a_saved_turn_with_history_and_awkward_text_plays(open_app, server):
    def model(body):
        value = "办公室" if is_strict(body) else "车库"
        return (
            story_model(body) if is_proof(body) else Reply([(NASTY, {"room": value}), (NASTY, {NASTY: NASTY})], NASTY)
        )

    server.script = model
    history = [Message("assistant", "", (Call(NASTY, "{}", "c0"),)), Message("tool", NASTY, call_id="c0")]
    case = GARAGE_STEP.with_tools([Tool(NASTY, NASTY, obj(room={"enum": ["办公室"]}))]).followed_by(*history)
    async with open_app(demo=[case], size=(120, 35)) as user:
        await user.sees("Press space to begin")
        for shown in ("Tool, after 2 earlier messages", "Loose is invalid", "车库 → 办公室"):
            await user.press("space")
            await user.sees(shown, "shelf [/ [k=1")
            assert "\x1b" not in user.text


async def test_the_answers_do_not_give_away_a_key_that_the_mask_dropped():
    turn = lanes(loose=OSLO | {"days": 3}, strict=OSLO)
    dropped = Finding("dropped_key", "warning", "the model wanted this key next", 0, "/days")
    strict = lone_view(turn.case, replace(turn.results[1], findings=[dropped]))
    app = App()
    async with app.run_test():
        await app.mount(AnsweredLane(strict))
        shown = app.query_one("VerticalScroll Static").content.plain
    assert "Oslo" in shown and "days" not in shown
