"""The server's counts on the Traffic screen and in the header, and changing a tool's level from there."""

from pathlib import Path

import aiohttp
import pytest

from strictui.engine.profiles.policy_file import load_policy
from strictui.model.target import Target
from strictui.probe.policy import Policy
from tests.fakes.server import Reply, is_proof, recorded
from tests.helpers import GARAGE, example, until
from tests.probe.guard.guarding import DOSE, PATHS, request

POLICY = "# Ours.\ndefault: strict\ntools:\n  dose: envelope  # for now\n"


async def call(url, tool, mg, times=1, api="chat", **fields):
    """An agent asks for a dose. The scripted model writes the prompt as its value."""
    body = request(api, mg, {tool: DOSE}, vllm_xargs={}, **fields)
    async with aiohttp.ClientSession() as agent:
        for _ in range(times):
            await (await agent.post(url + PATHS[api], json=body)).read()


def dosing(body):
    if is_proof(body) or "messages" not in body or len(body["tools"]) > 1:
        return recorded(body)
    return Reply([(body["tools"][0]["function"]["name"], f'{{"drug": "a", "mg": {body["messages"][0]["content"]}}}')])


@pytest.fixture
def deployed(server, monkeypatch):
    """A server that was not launched by the app, and follows a file."""
    path = Path("served.yaml").absolute()
    path.write_text(POLICY)
    status = server._policy_status

    def follow():
        server.policy = load_policy(path)
        return status()

    monkeypatch.setattr(server, "_policy_status", follow)
    server.script, server.policy_file = dosing, str(path)
    return server


def row_of(user, tool):
    return next(line for line in user.text.splitlines()[3:] if f" {tool} " in line)


async def test_a_failing_tool_is_named_on_every_screen_is_guarded_with_one_key_and_recovers(open_app, deployed):
    async with open_app() as user:
        await call(deployed.url, "[b]fine", "400", times=2)
        await call(deployed.url, "dose", '"400"', times=3)
        await user.sees("● ready · ✗ dose failing")
        await user.press("f4")
        await user.sees("5 calls", "The latest 3 calls to dose were invalid. Press f to guard it", "[b]fine")
        assert row_of(user, "dose").split() == [
            "✗",
            "dose",
            "envelope",
            "0/3",
            "███",
            "mg",
            "is",
            "not",
            "a",
            "whole",
            "number",
        ]
        assert user.text.index("✗ dose  ") < user.text.index("[b]fine")

        await user.press("f")
        Path("other.yaml").write_text("default: typed\n")
        await user.sees("served.yaml")
        await user.answer("The server's policy", "other.yaml")
        await user.sees("other rules than the server reports")
        await user.answer("The server's policy", "served.yaml")
        await user.told("dose is guarded for every client")
        await user.sees("envelope → guarded", "It has not been called since")
        assert Path("served.yaml").read_text().count("#") == 2 and Path("other.yaml").read_text() == "default: typed\n"
        assert "failing" not in user.text

        await call(deployed.url, "dose", '"400"', times=2)
        await user.sees("The 2 calls to dose since its level changed were respelled.", "███▃▃")
        await call(deployed.url, "dose", "1500", times=3)
        await user.sees("● ready · ⊘ dose declined", "Switch the tap on")
        await user.press("i")
        await user.sees("8 calls", "3  mg is over 1000", "5  mg is not a whole number")

        await user.press("escape", "right")
        await user.sees("The level of dose", "no rule   It gets strict.")
        await user.press("end", "enter")
        await user.told("dose has no rule")
        assert load_policy(Path("served.yaml")) == Policy("strict")


async def test_a_launched_servers_tool_needs_no_question(open_app, fake_engine, server):
    async with open_app(Target(profile="granite-350m")) as user, aiohttp.ClientSession() as agent:
        url = user.app.session.server.client.url
        await user.press("f4")
        await user.sees(f"base URL to {url}/v1", "Claude Code")
        await user.press("c", "enter")
        assert f"{url}/v1" in user.app.clipboard
        await user.press("escape")
        await agent.post(url + PATHS["chat"], json=example(GARAGE).request)
        await user.sees("set_thermostat", "✗ invalid")
        await user.press("f")
        await user.told("set_thermostat is guarded for every client, until this server stops.")
        assert user.app.session.server.rules == Policy(None, {"set_thermostat": "guarded"})
        await user.press("space")
        await user.sees("tap at")
        await user.press("q")
        await user.sees("The tap ends with the app")
        await user.press("escape", "left_square_bracket")
        await user.app.session.stop()
        await user.sees("not live, because no server is ready", "set_thermostat")
        assert "Level" not in user.text.splitlines()[-1]
        server.probe = False
        await user.app.session.keep_attached(Target(url=server.url), None, lambda _: None)
        await user.sees("No calls are counted, because this server has no probe")


async def test_the_guard_is_not_advised_for_a_client_that_it_would_refuse(open_app, deployed):
    async with open_app() as user:
        await call(deployed.url, "dose", "1500", times=3, api="responses", previous_response_id="r")
        await user.press("f4")
        await user.sees("The guard would refuse this client's")
        assert "Press f" not in user.text
        await user.press("f")
        await user.sees("Guard dose?", "previous_response_id")
        await user.press("escape")
        assert Path("served.yaml").read_text() == POLICY


async def test_the_cursor_follows_the_worst_tool_until_it_is_moved_and_the_filter_narrows(open_app, deployed):
    async with open_app(size=(160, 48)) as user:
        await user.press("f4")
        await call(deployed.url, "alpha", "400")
        await user.sees("The latest call to alpha was valid. Strict can change a value")
        await call(deployed.url, "beta", "400")
        await call(deployed.url, "beta", "1500")
        await user.sees("Of the latest 2 calls to beta, 1 was valid and 1 was invalid.")
        await user.press("down")
        await call(deployed.url, "gamma", "1500")
        await user.sees("4 calls", "The latest call to alpha")
        await user.press("slash", *"invalid", "enter")
        assert "alpha" not in user.text and user.text.count("✗ invalid") == 2


async def test_an_idle_server_is_not_asked_for_its_calls_again(open_app, server):
    def asked(route):
        return sum(path == f"/v1/strictui/{route}" for _, path, _, _ in server.seen)

    async with open_app():
        await until(lambda: asked("meters") > 3)
        assert asked("calls") == 1


@pytest.mark.parametrize(("lack", "why"), [("probe", "has no probe"), ("counter", "is from an earlier")])
async def test_a_server_that_does_not_count_says_why(open_app, server, lack, why):
    setattr(server, lack, None)
    async with open_app(size=(160, 48)) as user:
        await user.press("f4")
        await user.sees("No calls are counted", why)
        assert "0 calls" not in user.text
