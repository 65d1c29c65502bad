"""Scoring the running set-up with one key, and comparing set-ups on Models."""

import re
from pathlib import Path

import pytest

from strictui.engine.profiles.catalogue import find_profile, user_profiles_dir
from strictui.engine.profiles.policy_file import policy_of
from strictui.model.target import Target
from strictui.runs.store.runs import open_store
from strictui.util.paths import store_path
from tests.fakes.server import Reply
from tests.fakes.suite_taker import taker
from tests.helpers import until


@pytest.fixture
def mine(fake_engine):
    user_profiles_dir().mkdir(parents=True)
    path = user_profiles_dir() / "mine.yaml"
    path.write_text("model: granite-4.0-encoder\nflags: {tool-call-parser: hermes}\nmemory_gb: 9\n")
    return path


def stored():
    with open_store() as store:
        return store.all()


async def test_a_hint_leads_to_a_guarded_launch_and_both_set_ups_are_compared(open_app, mine):
    async with open_app(Target(profile="mine")) as user:
        await user.press("escape", "S")
        await user.sees("✓27 ⚠0", "27 right and 0 silently wrong of 27 shipped cases", "Press f for granite4")
        assert user.text.index("● mine") < user.text.index("granite-350m")
        await user.press("f")
        await user.sees("Launch mine with granite4?", "strict does nothing")
        await user.press("y")
        await user.sees("calls guarded")
        await user.press("f2")
        await user.sees("This set-up has no score", "With tool-call-parser hermes, no policy: 27 right")
        assert "✓27" not in user.text
        await user.press("S")
        await user.sees("✓27 ⚠0", "which is within chance")
        await user.sees("40 tokens a second")
        await user.press("equals_sign")
        await user.sees("mine tool-call-parser granite4", "mine tool-call-parser hermes", "within chance")
        assert re.search(r"granite4.*✓27 ⚠0 +40 ", user.text)
        await user.press("enter")
        await user.sees("score-2", "A client of this set-up gets 27 right")
        assert "Warning" not in user.text
        await user.press("escape", "escape", "e", "s")
        await user.answer("Save as", "kept")
        await user.told("Saved")
    assert policy_of(find_profile("kept")).default == "guarded"


async def test_a_score_stays_with_its_set_up_when_the_profile_is_saved_with_other_flags(open_app, mine):
    async with open_app(Target(profile="mine"), size=(160, 48)) as user:
        await user.press("f2")
        await user.sees("in use")
        assert "Silently wrong" not in user.text and not store_path().exists()
        await user.press("S")
        await user.sees("Silently wrong", "27/27")
        await user.press("equals_sign", "enter")
        await user.sees("Hint: The hermes parser may not suit", "to try it.", "f Fix parser")
    mine.write_text(mine.read_text().replace("hermes", "hermes, max-model-len: 512"))
    async with open_app(Target(profile="mine"), size=(160, 48), ready=False) as user:
        await until(lambda: user.app.session.launch)
        await user.press("f2")
        await user.sees("This set-up has no score", "With max-model-len unset: 27 right")
        assert "27/27" not in user.text
        await user.press("S")
        await user.sees("18/27", "With max-model-len unset: 27 right and 0 silently wrong, which is better")


async def test_the_users_tools_have_a_board_of_their_own(open_app, mine):
    async with open_app(Target(profile="mine"), size=(160, 48)) as user:
        await user.press("escape", "S")
        await user.sees("27/27")
        await user.press("f3", "escape", "t")
        await user.sees("set_thermostat")
        await user.press("S")
        await user.sees("and 5 more, as its clients")
        assert "27/27" not in user.text
        await user.press("equals_sign", "right_square_bracket")
        await user.sees("27/27")
        await user.press("escape")
        await user.sees("27/27", "of 27 shipped cases")


async def test_a_score_shows_its_progress_can_be_stopped_and_of_an_attached_server_is_in_no_row(open_app, server):
    async with open_app() as user:
        server.script = lambda body: Reply(text="Half", then="stall")
        await user.press("escape", "S")
        await user.sees("Scoring", "0/27", "esc stops it")
        await user.press("4")
        await user.sees("score-1", "running")
        await user.press("1", "x")
        await user.sees("Choose a model")
        assert user.app.session.has_server and [run.state for run in stored()] == ["unfinished"]
        server.script = taker()
        await user.press("S")
        await user.sees("score-2", "A client of this set-up gets 27 right")
        await user.press("escape")
        await user.sees("Needs GB")
        assert "✓27" not in user.text


async def test_a_score_ends_with_its_server_and_keeps_no_failures(open_app, fake_engine):
    async with open_app(Target(settings=("model=stalling",))) as user:
        await user.press("escape", "S")
        await user.sees("0/27")
        await user.app.session.stop()
        await user.sees("no server", "Choose a model")
        assert [run.done for run in stored()] == [0]
        await user.press("f3", "escape", "S")
        await user.told("There is no server to score")


async def test_a_score_that_is_asked_for_during_a_launch_waits_for_it(open_app, fake_engine):
    async with open_app(Target(settings=("model=waiting",)), ready=False) as user:
        await user.sees("Launching granite-350m")
        await user.press("escape", "S")
        await user.sees("granite-350m will be scored when it is ready")
        Path("loaded").touch()
        await user.sees("of 27 shipped cases")


async def test_models_works_beside_a_damaged_store(open_app, home):
    home.mkdir(exist_ok=True)
    store_path().write_bytes(b"not a database" * 100)
    async with open_app(Target(), ready=False) as user:
        await user.sees("granite-350m", "Scores may be missing")
