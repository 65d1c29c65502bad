"""What keys mean, on every screen and in the prompt, and that they keep their order."""

import pkgutil
import re
from importlib import import_module

import strictui.ui
from strictui.model.target import Target
from strictui.ui.app import StrictuiApp
from strictui.ui.widgets.pages import Page
from tests.fakes.server import Reply
from tests.helpers import ROOT, alive, until
from tests.ui.driver import place_of

# The words with which a letter's action may begin. Several are one meaning, said of different things.
LETTERS = {
    "a": ["Add"], "c": ["Copy"], "d": ["Deploy"], "e": ["Edit"], "f": ["Fix"], "g": ["Go on"], "h": ["History"],
    "i": ["Inspect"], "l": ["Lane"], "m": ["Meters"], "n": ["New"], "o": ["Open"], "p": ["Pin"], "q": ["Quit"],
    "r": ["Run", "Restart", "Resume"], "s": ["Save"], "t": ["Tools"], "u": ["Use GPUs"], "v": ["Verdict"],
    "w": ["Raw"], "x": ["Stop"], "y": ["Yes"], "z": ["Unfold"], "E": ["Export"], "L": ["Load test"], "S": ["Score"],
}  # fmt: skip


def page_classes(base=Page):
    yield base
    for subclass in base.__subclasses__():
        yield from page_classes(subclass)


def test_a_letter_means_the_same_on_every_screen_and_digits_only_change_screens():
    for module in pkgutil.walk_packages(strictui.ui.__path__, "strictui.ui."):
        import_module(module.name)
    used = set()
    manual = " ".join((ROOT / "docs" / "reference" / "keys.md").read_text().split())
    for owner in (StrictuiApp, *page_classes()):
        for binding in vars(owner).get("BINDINGS", []):
            for key in binding.key.split(","):
                if key.isdigit():
                    assert binding.action.startswith("switch_mode"), (owner, binding)
                elif len(key) == 1:
                    assert binding.description.startswith(tuple(LETTERS[key])), (owner, binding)
                    meaning = f"(: {re.escape(binding.tooltip)}| {re.escape(binding.description)})"
                    assert re.search(f"`{key}`( `[^`]+`)*{meaning}", manual), (owner, binding)
                    used.add(key)
    assert used == set(re.findall(r"`([a-zA-Z])`", manual)) == set(LETTERS)


async def test_the_prompt_has_readlines_keys(open_app):
    async with open_app() as user:
        prompt = user.playground.prompt
        for keys, text in (
            ([*"one two", "ctrl+b", "ctrl+b", "ctrl+f", "ctrl+t"], "one tow"),
            (["ctrl+w", "ctrl+a", "ctrl+y"], "towone "),
            (["ctrl+k", "ctrl+a", "ctrl+y", "ctrl+a", "alt+d", "ctrl+e", "ctrl+y"], " towone"),
            (["ctrl+c"], ""),
            ([*"1?,.=[q", "ctrl+c", "ctrl+p"], "1?,.=[q"),
            (["ctrl+n", *"WON", "ctrl+r"], " towone"),
        ):
            user.burst(*keys)
            await until(lambda text=text: prompt.text == text, 10)
        assert user.app.screen is user.playground and user.app.is_running


async def test_a_burst_keeps_its_order_in_a_box_and_across_screens(open_app, server):
    async with open_app() as user:
        user.burst(*"ab34", "backspace", "backspace", "1", "2", "left", "x")
        await until(lambda: user.playground.prompt.text == "ab1x2", 10)
        user.burst("escape", "comma", "tab", "9", "9", "backspace", "7", "enter", "5", "2", "enter", "!", "enter")
        await until(lambda: server.asked, 10)
        assert (server.asked[0]["max_tokens"], server.asked[0]["messages"][0]["content"]) == (97, "ab1x!2")


async def test_escape_and_a_letter_that_arrive_as_one_key_are_two(open_app):
    async with open_app() as user:
        user.burst("alt+t")
        await user.sees("Schema", "Audit")


async def test_quitting_asks_only_before_it_stops_a_server(open_app, fake_engine):
    async with open_app(Target(profile="granite-350m")) as user:
        pid = user.app.session.launch.pid
        await user.press("ctrl+c")
        await user.sees("granite-350m is running at", "Leave it running", "Stop it")
        await user.press("enter", "escape", "q")
        await user.sees("granite-350m is running at")
        assert alive(pid)
        await user.press("y")
        await until(lambda: not alive(pid))
    async with open_app() as user:
        user.burst("ctrl+c")
        await until(lambda: user.app.return_code == 0)


async def test_rare_lanes_and_extraction_are_under_more(open_app):
    async with open_app() as user:
        await user.press("escape", "l")
        await user.sees("] typed", "More…")
        assert "] envelope" not in user.text
        await user.pilot.click(offset=place_of(user, "More…"))
        await user.sees("] envelope", "] retry")
        await user.press("space", "enter", "4")
        assert user.playground.lane_names == ["loose", "envelope", "strict"]
        await user.sees("No run is stored")
        assert "Extract" not in user.text
        await user.press("full_stop")
        await user.sees("Extract records")


async def test_ctrl_c_clears_the_prompt_then_cancels_the_turn_and_only_then_quits(open_app, server):
    async with open_app() as user:
        server.script = lambda body: Reply(text="Half", then="stall")
        await user.press("a", "enter", "b")
        await user.sees("Half", "esc Cancel")
        await user.press("ctrl+c")
        assert (user.playground.prompt.text, user.playground.busy) == ("", True)
        await user.press("ctrl+c")
        await user.sees("Cancelled")
        assert user.app.return_code is None
