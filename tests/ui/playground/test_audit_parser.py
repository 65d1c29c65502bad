"""The app audits calls as the server's tool parser has them written."""

import pytest

from strictui.model.tools import Tool
from tests.fakes.server import Reply
from tests.helpers import obj

NOTE = Tool("note", None, obj("n", title={"type": "string", "minLength": 1}, n={"type": "integer"}))
SOUND = Tool("sound", None, obj(on={"type": "boolean", "default": True}))
WIDE = (200, 60)


async def test_the_tools_sheet_finds_and_fixes_an_open_string(open_app, server):
    server.tool_parser = "qwen3_coder"
    async with open_app(size=WIDE, tools=[NOTE], tools_name="mine") as user:
        await user.press("escape", "t")
        await user.sees("Tested as Qwen's XML calls, for the qwen3_coder parser", "⚠ note", "unenforced n")
        assert "allows no escape" not in user.text
        await user.press("f")
        await user.sees("move minLength of title out of the grammar")


@pytest.mark.parametrize(
    ("parser", "words", "is_clean"),
    [
        (None, "Tested as JSON calls, since no tool parser is known", True),
        ("gemma4", "no structural tag", False),
        ("from_a_plugin", "strictui does not know the from_a_plugin parser", False),
    ],
)
async def test_the_tools_sheet_says_what_it_could_test(open_app, server, parser, words, is_clean):
    server.tool_parser = parser
    server.probe = parser is not None
    async with open_app(size=WIDE, tools=[SOUND], tools_name="mine") as user:
        await user.press("escape", "t")
        await user.sees(words)
        assert ("No gap found" in user.text) == is_clean


async def test_a_turns_fix_follows_the_parser(open_app, server):
    # In JSON this pattern is sound, and there would be no fix to try.
    tool = Tool("note", None, obj("n", title={"type": "string", "pattern": "^[a-zA-Z_<>/]+$"}, n={"type": "integer"}))
    server.tool_parser = "glm47"
    async with open_app(size=WIDE, tools=[tool], tools_name="mine") as user:
        server.script = lambda body: Reply([("note", {"title": "Milk", "n": "Milk"})])
        await user.send("Milk")
        await user.finishes("escape", "f")
        await user.press("escape", "f")
        await user.finishes("f")  # the other fix, after guarded
        await user.sees("move pattern of title out of the grammar")
