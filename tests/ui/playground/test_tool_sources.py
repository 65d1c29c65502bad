"""Opening and adding sources on the Tools sheet."""

import json
import threading
from pathlib import Path

from strictui.model.tools import Tool
from strictui.playground.toolbox import Toolbox
from strictui.ui.playground.tools import ToolsSheet
from tests.fakes.mcp_server import tool
from tests.fakes.mcp_sources import NAMES, command, entry, left_running, server_file, started
from tests.helpers import until


def names(user):
    return [each.name for each in user.playground.conversation.toolbox.tools]


async def test_a_files_servers_are_picked_and_agreed_to_and_another_is_added(open_app, home):
    file = server_file(mine=entry("paged", env={"DB_TOKEN": "app-s3cret"}), off=entry("dying", disabled=True))
    async with open_app(tools=[Tool("first")], tools_name="mine") as user:
        await user.press("escape", "t", "o")
        await user.answer("Open a tool file", file)
        await user.sees("Which servers?", "off (disabled)")
        await user.press("enter")
        await user.sees("Allow these MCP servers?", "mine: run", "DB_TOKEN")
        assert "s3cret" not in user.text
        await user.press("enter")  # which is Cancel
        await user.sees("Open a tool file")
        assert not started()
        await user.press("enter")
        await user.sees("Which servers?")
        await user.press("enter")
        await user.sees("Allow these")
        await user.press("y")
        await user.sees("Tools: mine", "close")
        assert names(user) == NAMES and user.playground.conversation.toolbox.path is None

        await user.press("a")
        await user.answer("Add tools", command("other"))
        await user.sees("Names clash", "search is in mine and in")
        await user.press("enter")
        await user.sees("is named mine__search here")
        assert names(user) == ["mine__search", "fetch", "close", "mcp_server__search", "extra"]
    assert len(started()) == 2 and not left_running()
    assert not [path for path in home.rglob("*") if path.is_file() and b"mcp.json" in path.read_bytes()]


async def test_a_failure_stays_in_the_dialog_and_escape_ends_a_server_that_is_slow(open_app):
    async with open_app(tools=[Tool("first")], tools_name="mine") as user:
        await user.press("escape", "t", "o")
        await user.answer("Open a tool file", "mcp:no-such-mcp")
        await user.sees("the command no-such-mcp was not found")
        await user.answer("Open a tool file", command("stubborn"))
        await user.sees("Waiting up to 30 s")
        await until(Path("heard").exists)
        await user.press("enter", "escape")
        await until(lambda: not left_running(), 10)
        assert len(started()) == 2 and names(user) == ["first"]


async def test_a_followed_file_that_comes_to_name_a_server_starts_nothing(open_app):
    Path("mcp.json").write_text(json.dumps([tool("first")]))
    async with open_app(tools=[Tool("first")], tools_path=Path("mcp.json")) as user:
        server_file(mine=entry("paged"))
        await user.told("now names MCP servers, and none was started")
        assert names(user) == ["first"]
    async with open_app() as user:
        await user.told("The last tool file did not open")
    assert not started()


async def test_tools_that_were_just_opened_are_never_shown_beside_no_tools(open_app, monkeypatch):
    """As on a busy machine, the audit has not yet begun."""
    monkeypatch.setattr(ToolsSheet, "_audit", lambda self, tool: None)
    Path("more.json").write_text(json.dumps([tool("second")]))
    async with open_app(tools=[Tool("first")]) as user:
        await user.press("escape", "t", "o")
        await user.answer("Open a tool file", "more.json")
        await user.sees("second")
        assert "No tools" not in user.text and "Testing it" in user.text


async def test_a_sheet_that_was_opened_before_the_tools_were_read_gets_them_and_their_audit(open_app, monkeypatch):
    may_read = threading.Event()
    examples = Toolbox.examples
    monkeypatch.setattr(Toolbox, "examples", lambda: may_read.wait(30) and examples())
    async with open_app(ready=False) as user:
        await user.press("escape", "t")
        await user.sees("Tools: examples")
        may_read.set()
        await user.sees("set_thermostat", "Tested as")
