"""The tap's tab of the Traffic screen."""

import asyncio
from pathlib import Path

import aiohttp
import pytest

from strictui.tap.client_settings import client_settings
from tests.fakes.server import Reply
from tests.helpers import GARAGE, example, until


async def test_traffic_is_watched_recorded_replayed_and_opened(open_app, server):
    async with open_app() as user, aiohttp.ClientSession() as agent:
        await user.press("f4", "space", "s")
        await user.answer("holds the prompts", "r.jsonl")
        for prompt in (GARAGE, "Now order"):
            await agent.post(f"{user.app.screen.tap_view.tap.url}/v1/chat/completions", json=example(prompt).request)
        await user.sees("set_thermostat", "refund_order", "✗ invalid", "2 requests")
        await user.press("slash", *"refund", "enter")
        assert "set_thermostat" not in user.text
        await user.finishes("enter")
        await user.sees("after 4 messages", "ORD-482913")
        await user.press("f4", "v")
        await user.sees("Deploy guarded for 2 tools", "all strict", "In typed", "v Verdict")
        await user.tab("Details")
        await user.sees("Schema fixes", "make reason nullable")
        await user.press("escape", "f")
        await user.sees("r-2")
        assert any("then" in str(body["tools"]) for body in server.asked[-6:])


def line_with(user, text):
    return next(line for line in user.text.splitlines() if text in line)


async def test_a_running_request_is_judged_under_the_cursor_and_then_nothing_ticks(open_app, server):
    async with open_app(size=(120, 35)) as user, aiohttp.ClientSession() as agent:
        await user.press("f4", "space")
        await user.sees("tap at")
        screen = user.app.screen.tap_view
        url = f"{screen.tap.url}/v1/chat/completions"

        async def ask(prompt, reply):
            server.script = lambda body: reply
            messages = [{"role": "user", "content": prompt}]
            return await agent.post(url, json=example(GARAGE).request | {"messages": messages, "stream": True})

        slow = await ask("Take your time.", Reply([("set_thermostat", '{"room": "off')], then="stall"))
        await user.sees("▸ running", "1 running", '{"room": "off')
        for prompt in ("Make the office warmer.", "把书房调到 21 度。"):  # "office" may be a translation
            await (await ask(prompt, Reply([("set_thermostat", {"room": "office", "degrees": 21})]))).read()
        await user.sees("⚠ valid", "✓ valid")
        assert "⚠ ungrounded" in line_with(user, "⚠ valid") and "· ungrounded" in line_with(user, "✓ valid")
        await user.press("down")
        await user.sees("⚠ valid, check 1 value", "⚠ degrees")
        await user.press("down")
        await user.sees('{"room": "off')
        slow.close()
        await user.sees("! failed  Take your time.", "The client hung up.")
        assert "running" not in user.text.split("tap at")[1]
        await until(lambda: not screen._ticker._active.is_set())


async def test_the_settings_give_way_to_traffic_and_what_is_left_out_is_shown(open_app, server):
    async with open_app() as user, aiohttp.ClientSession() as agent:
        await user.press("f4", "space")
        await user.sees("openai-agents", "Claude Code", "c Copy")
        url = user.app.screen.tap_view.tap.url
        await user.press("s")
        await user.answer("holds the prompts", "r.jsonl")
        await agent.post(f"{url}/v1/responses", json={"model": "tiny", "input": "Go on.", "previous_response_id": "r"})
        await user.sees(" resp ", "cannot be replayed", "previous_response_id")
        assert "Claude Code" not in user.text and "previous_response_id" in Path("r.jsonl").read_text()

        await user.press("enter")
        await until(lambda: any("cannot be replayed" in toast.message for toast in user.toasts))
        user.app.clear_notifications()

        await agent.get(f"{url}/v1/models")
        await user.sees("passed unjudged: 1 GET /v1/models")
        await agent.post(f"{url}/v1/messages", data=b"[]")
        await user.sees("1 not recorded · 1 not judged · passed unjudged")
        user.app.clear_notifications()
        await user.press("i")
        await user.sees("Recorded 1 request to r.jsonl.", "1  its body is not a JSON object.")
        await user.press("escape", "c")
        await user.sees("Copy the setting for")
        await user.press("down", "enter")
        await user.sees("Copied")
        assert user.app.clipboard == client_settings(url, "tiny")[1].setting


@pytest.mark.parametrize("key", ["space", "q"])
async def test_switching_off_or_quitting_amid_64_large_requests_leaves_64_lines(open_app, server, key):
    server.script = lambda body: Reply(status=429)
    request = {"model": "tiny", "messages": [{"role": "user", "content": "word " * 80_000}]}
    async with aiohttp.ClientSession() as agent, open_app() as user:
        await user.press("f4", "space", "s")
        await user.answer("holds the prompts", "r.jsonl")
        await user.sees("recording to")
        screen = user.app.screen.tap_view
        posts = [agent.post(f"{screen.tap.url}/v1/chat/completions", json=request) for _ in range(64)]
        sending = asyncio.gather(*posts, return_exceptions=True)
        await until(lambda: screen._log.total + screen.tap._arriving == 64)
        user.app.simulate_key(key)
        await sending
    assert len(Path("r.jsonl").read_text().splitlines()) == 64
