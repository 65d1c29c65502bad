import json
from pathlib import Path

from strictui.model.tools import Tool, tools_text
from tests.fakes.server import Reply, is_proof, is_strict, mask_meter, recorded
from tests.fakes.xray import GARAGE_XRAY
from tests.helpers import GARAGE, NASTY, obj, read_tools, until
from tests.ui.driver import CHANGED, verdict_of


async def test_a_prompt_gets_its_verdicts_changes_and_meters(open_app, server):
    async with open_app() as user:
        await user.send(GARAGE)
        await user.sees("strict enforced", '"garage" → "office"')
        assert [verdict_of(user, lane) for lane in ("loose", "strict")] == ["✗ invalid", CHANGED]
        await user.sees("82%", "0.15 ms/token")
        await user.press("f10")
        await user.sees("TTFT 2.5 s")
        await user.press("escape")
        await user.press("up")
        assert user.playground.prompt.text == GARAGE
        await user.press("escape", "pagedown")
        await user.sees("values changed in 1")


async def test_a_long_reply_shows_its_end_as_text_while_it_streams(open_app, server):
    async with open_app() as user:
        server.script = lambda body: Reply(text="北京 word\n" * 300 + "\x1b[31m[/ the end", then="stall")
        await user.press("x", "enter")
        await user.sees("北京 word", "\\u001b[31m[/ the end")


async def test_a_turn_streams_shows_compiling_and_is_cancelled(open_app, server):
    async with open_app() as user:
        server.mask = mask_meter(compiling=1)
        server.script = lambda body: Reply(text="" if is_strict(body) else "Half a reply", then="stall")
        await user.paste("one\r\ntwo")
        await user.press("enter")
        await user.sees("Half a reply", "compiling the grammar…")
        await user.press("escape")
        await user.sees("Half a reply", "Cancelled.")
        await until(lambda: server.hung_up == 2)
        assert user.playground.prompt.text == "one\ntwo"


async def test_options_lanes_and_repeats(open_app, server):
    async with open_app() as user:
        await user.press("escape", "comma")
        await user.answer("Options", "hot")
        await user.sees("Temperature must be a number")
        await user.press("ctrl+u", "1", "tab", "9", "tab", "tab", "tab", "space", "tab", "left", "enter")
        await user.press("escape", "l", "down", "space", "enter")
        await user.send(GARAGE)
        sent = {
            "temperature": 1,
            "max_tokens": 9,
            "parallel_tool_calls": False,
            "chat_template_kwargs": {"enable_thinking": True, "thinking": True},
        }
        assert sent.items() <= server.asked[0].items()
        assert len(server.asked) == 3
        assert [verdict_of(user, lane) for lane in ("loose", "typed", "strict")] == [
            "✗ invalid",
            "✗ invalid",
            CHANGED,
        ]
        await user.press("f8")
        await user.answer("Repeat", 2)
        await user.sees("In 2 of 2 repeats", "2 of 2  ✗ invalid")


async def test_inspect_xray_copy_and_reasoning(open_app, server, monkeypatch):
    monkeypatch.setenv("STRICTUI_API_KEY", "sk-secret")
    async with open_app() as user:
        server.script = lambda body: Reply(
            recorded(body).calls, reasoning="Pondering", xray=GARAGE_XRAY if is_strict(body) else None
        )
        await user.send(GARAGE)
        assert "Pondering" not in user.text
        await user.press("escape", "z")
        await user.sees("Pondering")
        await user.press("i", "right_square_bracket")
        await user.sees("forced room", "✗ masked  99.00%", '"gar"')
        await user.press("right")
        await user.sees("forced degrees", '"35"')
        await user.press("l", "left_square_bracket", "down")
        await user.sees("/properties/degrees/maximum", '"maximum": 28')
        await user.tab("Stream")
        await user.sees("data: {")
        await user.press("c")
        assert "$STRICTUI_API_KEY" in user.app.clipboard
        assert "sk-secret" not in user.app.clipboard


async def test_one_key_tries_the_fix(open_app, server):
    async with open_app() as user:
        server.script = lambda body: Reply(recorded(body).calls, xray=GARAGE_XRAY if is_strict(body) else None)
        await user.send(GARAGE)
        server.script = lambda body: Reply([("set_thermostat", {"room": None, "degrees": 35})])
        await user.finishes("escape", "f")
        await user.sees("Fix: guard set_thermostat")
        await user.press("escape", "f")
        await user.finishes("f")
        await user.sees(CHANGED, "✗ invalid", "make room nullable")
        await user.press("escape", "f", "y")
        await user.told("fixed tools")
        assert "then" in user.playground.conversation.toolbox.tools[0].schema["properties"]["degrees"]


async def test_tools_are_switched_edited_audited_reloaded_and_remembered(open_app, server):
    path = Path("mine.json")
    path.write_text(
        tools_text([Tool("seats", None, obj(a={"type": "array", "items": {}, "uniqueItems": True})), Tool("other")])
    )
    async with open_app() as user:
        await user.press("escape", "t", "o")
        await user.answer("Open a tool file", path)
        await user.sees("⚠ seats", "unenforced a")
        await user.press("down", "space", "up", "enter", "x")
        await user.sees("not valid JSON", "line 1")
        await user.press("backspace", "escape", "escape")
        await user.send("Hi")
        assert [tool["function"]["name"] for tool in server.asked[0]["tools"]] == ["seats"]
        path.write_text("[{")
        await user.told("cut off")
        path.write_text(json.dumps([{"name": "fresh"}]))
        await user.told("Reloaded 1 tool")
        user.app.theme = "textual-light"
        await user.pilot.pause()
    async with open_app() as user:
        assert user.playground.conversation.toolbox.tools == read_tools(path)
        assert user.app.theme == "textual-light"


async def test_an_attached_server_is_chosen_lost_and_found_again(open_app, server):
    server.models = ["first", "second"]
    server.probe = False
    async with open_app(ready=False) as user:
        await user.sees("Which model?")
        await user.press("down", "enter")
        await user.told("strictui serve")
        await user.sees("second", "n/a, because this server", "has no probe")
        server.stop()
        await user.sees("✗ lost")
        await user.send("Anyone?")
        await user.sees("Nothing answers")
        server.start()
        await user.ready()
        await user.finishes("enter")
        assert server.asked[-1]["model"] == "second"
        assert server.asked[-1]["messages"][0]["content"] == "Anyone?"


async def test_brackets_and_escapes_are_shown_as_typed(open_app, server):
    server.models = [NASTY]
    server.script = lambda body: recorded(body) if is_proof(body) else Reply([(NASTY, {NASTY: NASTY})], NASTY)
    async with open_app(
        size=(160, 48), tools=[Tool(NASTY, NASTY, obj(**{NASTY: {"enum": [NASTY]}}))], tools_name=NASTY
    ) as user:
        await user.send(NASTY)
        for keys in (
            [],
            ["escape", "i"],
            ["right_square_bracket"] * 2,
            ["escape", "t"],
            ["escape", "f7"],
            ["escape", "f12"],
        ):
            await user.press(*keys)
            await user.sees("shelf [/ [k=1, p={'r[2]'}]")
            assert "\x1b" not in user.text
            assert "\x07" not in user.text
        await user.press("escape", "t", "o")
        await user.answer("Open a tool file", "shelf [/")
        await user.sees("shelf [: cannot read it")


async def test_help_and_the_palette_cover_the_actions_and_the_mouse_works(open_app):
    async with open_app(size=(160, 48)) as user:
        commands = {command.title for command in user.app.get_system_commands(user.app.screen)}
        assert {"Example", "Tools", "Demo", "Models", "Quit", "Theme"} <= commands
        assert "Cancel" not in commands
        await user.press("f1")
        await user.sees("Select the next field", "Repeat this turn")
        await user.press("end")
        await user.sees("Go to Runs")
        await user.press("escape")
        await user.pilot.click(offset=(user.text.splitlines()[-1].index("Example"), 47))
        await user.sees("✗ invalid")
        await user.pilot.click(offset=(user.text.splitlines()[0].index("Models"), 0))
        await user.sees("granite-350m")


async def test_the_switch_for_thinking_reaches_prompts_examples_and_the_demo(open_app, server):
    async with open_app(thinking="on") as user:
        await user.sees("thinking on")
        await user.send(GARAGE)
        await user.finishes("escape", "space")
        await user.press("f9", "space", "space")
        await until(lambda: len(server.asked) == 6)
        assert all(body["chat_template_kwargs"]["enable_thinking"] for body in server.asked)


async def test_an_example_does_not_think_unless_asked_and_a_prompt_is_left_to_the_model(open_app, server):
    async with open_app() as user:
        await user.send(GARAGE)
        await user.finishes("escape", "space")
        switches = [body.get("chat_template_kwargs", {}).get("enable_thinking") for body in server.asked]
        assert switches == [None, None, False, False]
