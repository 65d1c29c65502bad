"""Keys and the mouse, across screens and window sizes."""

from pathlib import Path

from strictui.engine.profiles.catalogue import find_profile
from strictui.model.target import Target
from strictui.ui.messages import LaunchRequested
from tests.fakes.server import Reply
from tests.helpers import GARAGE, garage_with, until, write_lines
from tests.ui.driver import place_of


async def test_a_table_fits_its_window_and_a_double_click_opens_a_row(open_app, server):
    prompts = [GARAGE, "把车库调到三十五度。" * 12]
    write_lines(Path("s.jsonl"), [garage_with(prompt).to_json() for prompt in prompts])
    async with open_app(size=(160, 48)) as user:
        await user.press("escape", "t", "f5", "n")
        await user.answer("Run a suite", "s.jsonl")
        await user.told("is done")
        await user.sees("2/2")
        await user.press("enter", "left_square_bracket")
        await user.sees("把车库")
        for size in ((80, 24), (160, 48)):
            await user.pilot.resize_terminal(*size)
            await user.sees("…")
            await until(lambda: user.app.focused.virtual_size.width == user.app.size.width - 1)
        await user.pilot.click(offset=place_of(user, GARAGE))
        assert user.app.current_mode == "runs"
        await user.pilot.double_click(offset=place_of(user, GARAGE))
        await user.sees("Case 1", "Strict harmed")
        await user.press("enter")
        await user.sees(
            "Strict made the call valid by changing", '"garage" → "office"'
        )  # and not the tools, which were left open there


async def test_a_switch_in_a_form_is_clicked(open_app, server):
    async with open_app() as user:
        await user.press("escape", "comma")
        await user.pilot.click(offset=place_of(user, "○ off"))
        await user.pilot.click(offset=place_of(user, " OK "))
        await user.send(GARAGE)
        assert server.asked[0]["parallel_tool_calls"] is False


async def test_a_fix_is_offered_for_a_grammars_error_and_not_for_a_servers(open_app, server):
    async with open_app() as user:
        for reply, offered in ((Reply(status=500), False), (Reply(text="Invalid structural tag", status=400), True)):
            server.script = lambda body, reply=reply: reply
            await user.send(GARAGE)
            assert ("f Fix" in user.text) == offered


async def test_the_log_wraps_its_lines_and_keeps_its_end_in_view(open_app, fake_engine):
    async with open_app(Target(profile="granite-350m")) as user:
        user.app.session.log.add("(APIServer pid=1) INFO " + "x" * 70 + " the point")
        await user.press("f6")
        await user.sees("the point")
        for number in range(100):
            user.app.session.log.add(f"{'y' * 100} line {number}.")
        for size in ((160, 48), (80, 24)):
            await user.pilot.resize_terminal(*size)
            await user.sees("line 99.")


async def test_the_opening_explains_its_words_and_names_the_lanes_and_a_long_chinese_prompt_is_whole(open_app):
    async with open_app() as user:
        await user.sees("loose   The model", "strict  It writes", "mask    At each token", "lanes: loose · strict")
        await user.send("把车库调到三十五度。" * 6 + "谢谢")
        await user.sees("You  把车库", "谢谢")


async def test_typing_ahead_of_a_tab_fills_the_field_that_it_reaches(open_app, server):
    async with open_app() as user:
        await user.press("escape", "comma")
        user.burst("tab", "tab", "shift+tab", "7", "7", "enter")
        await until(lambda: user.app.screen is user.playground, 5)
        await user.send(GARAGE)
        assert server.asked[0]["temperature"] == 0
        assert server.asked[0]["max_tokens"] == 77


async def test_a_search_typed_in_one_burst_presses_none_of_the_screens_keys(open_app, fake_engine):
    async with open_app(Target(profile="granite-350m")) as user:
        await user.press("f2")
        await user.sees("qwen3-8b")
        user.burst(*"/qwen/xr")  # x is Stop, and r is Restart
        await user.sees("qwen/xr")
        assert user.app.session.state == "ready"
        assert "/ Search" not in user.text


async def test_a_launch_shows_its_progress_and_not_a_sheet_that_was_left_open(open_app, fake_engine):
    async with open_app() as user:
        await user.press("escape", "t", "f2")
        await user.sees("qwen3-8b")
        user.app.post_message(LaunchRequested(find_profile("granite-350m").with_flags({"model": "slow"})))
        await until(lambda: user.app.current_mode == "playground")
        await user.sees("Launching granite-350m")
