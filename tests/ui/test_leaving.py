"""Leaving a server running from the app, and finding it again."""

from pathlib import Path

import aiohttp
import pytest

from strictui.engine.left import find_left
from strictui.engine.profiles.catalogue import find_profile
from strictui.engine.profiles.policy_file import load_policy
from strictui.model.target import Target
from strictui.probe.policy import Policy
from strictui.session.found import FoundLaunch, is_asked_for
from strictui.session.session import Session
from tests.helpers import GARAGE, alive, example, until
from tests.ui.driver import place_of

GRANITE = Target(profile="granite-350m")


async def left_running(profile=None):
    session = Session()
    async with session.launched(profile or find_profile("granite-350m")):
        return session.launch.leave()


async def quits(user, *keys):
    await user.press("ctrl+q")
    await user.sees("Quit?")
    user.burst(*keys)
    await until(lambda: user.app.return_code == 0)


async def test_the_next_start_finds_a_left_server_with_its_log_profile_and_policy(open_app, fake_engine, home):
    (home / "profiles").mkdir()
    (home / "profiles" / "mine.yaml").write_text(
        "model: tiny\nflags: {tool-call-parser: hermes, api-key: sk-secret, gpu-memory-utilization: 0.90}"
    )
    async with open_app(Target(profile="mine", policy="envelope")) as user:
        first = user.app.session.launch
        await quits(user, "l")
    async with open_app(Target()) as user:
        session = user.app.session
        await user.told("Found mine, which was left running.")
        assert (session.launch.pid, session.profile) == (first.pid, first.profile)
        assert session.launch.command.argv == first.command.argv and session.launch.policy_is_private
        await until(lambda: session.latest.mask)
        await user.sees("policy envelope")
        async with aiohttp.ClientSession(headers={"Authorization": "Bearer sk-secret"}) as agent:
            await agent.post(f"{session.server.client.url}/v1/chat/completions", json=example(GARAGE).request)
        await user.press("f4")
        await user.sees("set_thermostat", "✗ invalid")
        await user.press("f")
        await user.told("set_thermostat is guarded for every client")
        await user.press("f6")
        await user.sees("Resolved architecture")
        await user.press("f2")
        await user.sees("● mine", "in use", "Policy: envelope, from --level.")
        await quits(user, "ctrl+q")
    async with open_app(Target(profile="mine")) as user:  # it ends with no question, as on a crash or a signal
        assert user.app.session.server.rules == Policy("envelope", {"set_thermostat": "guarded"})
        await user.press("escape", "E")
        await user.sees("A Compose file")
        await user.press("enter")
        await user.answer("Folder", "deploy")
        await user.sees("Exported")
        assert load_policy(Path("deploy/policy.yaml")) == user.app.session.server.rules
        assert "VLLM_API_KEY" in Path("deploy/compose.yaml").read_text()
    async with open_app(Target()) as user:
        assert user.app.session.launch.pid == first.pid
        await user.press("f2")
        await user.sees("in use")
        await user.press("enter")
        await until(lambda: not alive(first.pid) and user.app.session.state == "ready")
        again = user.app.session.launch
        assert (again.command.key, again.left) == ("sk-secret", None)
    assert not alive(again.pid) and not any((home / "servers").iterdir())


async def test_a_model_that_is_still_loading_can_be_left(open_app, fake_engine):
    async with open_app(Target(profile="granite-350m", settings=("model=waiting",)), ready=False) as user:
        await user.sees("Reading the model's configuration")
        await user.press("ctrl+q")
        await user.sees("granite-350m is still loading")
        await user.pilot.click(offset=place_of(user, "Leave it running"))
        await until(lambda: user.app.return_code == 0)
    [server] = find_left().running
    assert (await left_running()).port != server.port  # which nothing listens on yet
    async with open_app(Target(settings=("model=waiting",)), ready=False) as user:
        await user.sees("Loading since it was left")
        Path("loaded").touch()
        await user.ready()
        assert user.app.session.launch.pid == server.engine.pid
        await quits(user, "x")
    assert not alive(server.engine.pid)


async def test_two_apps_share_a_found_server_until_one_stops_it(open_app, fake_engine):
    server = await left_running()
    other = Session()
    async with open_app(GRANITE) as user:
        await other.keep_found(FoundLaunch(server))
        await until(lambda: other.state == "ready")
        await user.press("f2")
        await user.sees("in use")
        await user.press("x")
        await until(lambda: user.app.session.state == other.state == "stopped")
        assert not alive(server.engine.pid) and "stopped from outside this app" in other.problem
    await other.close()


async def test_a_found_server_that_dies_is_diagnosed(open_app, fake_engine):
    server = await left_running()
    async with open_app(GRANITE) as user:
        server.engine.process().kill()
        await user.sees("vLLM was killed", "Launch again")
    assert not server.path.exists()


@pytest.mark.parametrize(("key", "stays"), [("l", True), ("x", False)])
async def test_launching_another_profile_asks_about_the_left_server(open_app, fake_engine, key, stays):
    server = await left_running()
    async with open_app(Target(profile="granite-350m", settings=("model=other",)), ready=False) as user:
        await user.sees(f"granite-350m was left running at {server.url}")
        await user.press(key)
        await user.ready()
        assert user.app.session.server.model == "other" and alive(server.engine.pid) == stays


async def test_the_user_chooses_among_several_left_servers(open_app, fake_engine):
    older = await left_running()
    newer = await left_running(find_profile("granite-350m").with_flags({"model": "other"}))
    assert not is_asked_for(older, Target(profile="qwen3-8b")) and not is_asked_for(older, Target(policy="typed"))
    async with open_app(Target(), ready=False) as user:
        await user.sees("Which server?", older.url, newer.url)
        await user.press("down", "enter")
        await user.ready()
        assert user.app.session.launch.pid == older.engine.pid
