"""Tools' levels on the Tools sheet, locked servers, and the guarded fix."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from strictui.api.cases import read_cases
from strictui.engine.profiles.catalogue import find_profile
from strictui.engine.profiles.policy_file import load_policy
from strictui.probe.policy import Policy
from strictui.probe.protocol import LOCKED_LEVELS
from strictui.session.launch import Launch
from strictui.session.workstation import Workstation
from tests.fakes.server import Reply, held_levels, is_proof, machine, recorded
from tests.fakes.xray import GARAGE_XRAY, xray
from tests.helpers import GARAGE
from tests.ui.driver import CHANGED, verdict_of

TOOL = "set_thermostat"
ASKED = {"room": "garage", "degrees": 35}
FREE_XRAY = xray(f"<tool_call>\n{json.dumps({'name': TOOL, 'arguments': ASKED})}\n</tool_call>")


@pytest.fixture(autouse=True)
def thermostat(server):
    """A model that writes what was asked, unless its tool is held at strict."""

    def script(body):
        if is_proof(body):
            return recorded(body)
        asked = body.get("vllm_xargs", {}).get("strictui_level", "parameter")
        level = (held_levels(body, server.policy) or {}).get(TOOL, asked)
        if level in ("strict", "parameter"):
            return Reply([(TOOL, {"room": "office", "degrees": 20})], xray=GARAGE_XRAY)
        return Reply([(TOOL, ASKED)], xray=None if level == "off" else FREE_XRAY)

    server.script = script


def policies(server):
    """The policy of each request that had one."""
    asked = [body.get("vllm_xargs", {}) for body in server.asked]
    written = [json.loads(each["strictui_policy"]) for each in asked if "strictui_policy" in each]
    return [Policy(each["default"], each["tools"]) for each in written]


async def test_a_level_is_sent_by_as_is_alone_on_top_of_the_servers_policy_until_it_is_taken_back(open_app, server):
    server.policy = Policy("strict", {"get_*": "envelope"})
    async with open_app() as user:
        await user.press("escape", "t")
        await user.sees("[✓] strict ", "[✓] envelope ", "under its policy")
        await user.press("right")
        await user.told("as_is lane was added")
        await user.sees("[✓] guarded*", "only valid calls are released")
        await user.press("right", "right")
        await user.sees("[✓] typed*", "The server's level is strict")
        await user.press("escape")
        await user.sees("loose · strict · as_is", "1 level set")
        await user.send(GARAGE)
        verdicts = [verdict_of(user, lane) for lane in ("loose", "strict", "as_is (typed)")]
        assert verdicts == ["✗ invalid", CHANGED, "✗ invalid"]
        assert policies(server) == [Policy("strict", {"get_*": "envelope", TOOL: "typed"})]
        await user.press("escape", "t", "right", "right", "escape")
        await user.finishes("escape", "r")
        assert verdict_of(user, "as_is (strict)") == CHANGED
        assert len(policies(server)) == 1


async def test_the_heading_has_the_level_that_was_reported_and_not_the_one_that_was_wanted(open_app, server):
    server.fallbacks = {TOOL: "its schema cannot be relaxed"}
    async with open_app() as user:
        await user.press("escape", "t", "right", "right", "right", "escape")
        await user.send(GARAGE)
        assert verdict_of(user, "as_is (envelope)") == "✗ invalid"


@pytest.mark.parametrize(
    ("setting", "why"),
    [
        ({"probe": False}, "has no probe"),
        ({"locked": list(LOCKED_LEVELS)}, "is locked"),
        ({"levels": ["off", "function", "parameter"]}, "from an earlier strictui"),
    ],
)
async def test_a_server_that_takes_no_level_says_why(open_app, server, setting, why):
    vars(server).update(setting)
    async with open_app() as user:
        await user.press("escape", "t", "right")
        await user.told("level cannot be set here")
        assert why in user.toasts[-1].message
        conversation = user.playground.conversation
        assert (conversation.draft.levels, conversation.lanes) == ({}, ["loose", "strict"])


async def test_a_parser_without_typed_skips_it(open_app, server):
    server.tool_parser = "kimi_k3"
    async with open_app() as user:
        await user.press("escape", "t", "right", "right", "right")
        await user.told("typed level is skipped")
        await user.sees("[✓] strict*")


async def test_a_parser_with_no_structural_tag_offers_guarded_alone(open_app, server):
    server.tool_parser, server.masks = "gemma4", False
    async with open_app() as user:
        await user.press("escape", "t", "right", "escape")
        await user.send(GARAGE)
        assert verdict_of(user, "as_is") == "⊘ declined"
        await user.press("escape", "t", "right")
        await user.told("envelope level is skipped, because the gemma4 tool parser has no structural tag")
        assert user.playground.conversation.draft.levels == {}


async def test_the_draft_is_saved_and_becomes_the_servers_only_when_the_server_reports_it(open_app, server):
    async with open_app() as user:
        await user.press("escape", "t", "d")
        await user.told("nothing to save")
        await user.press("right", "right", "right", "d")
        await user.answer("Save the policy", "mine.yaml")
        await user.sees("Other clients do not get these levels yet", "strictui export")
        assert load_policy(Path("mine.yaml")) == Policy("guarded", {TOOL: "typed"})
        await user.press("escape")
        await user.sees("[✓] typed*")

        followed = Path("followed.yaml")
        followed.write_text("# Ours\nversion: 1\ndefault: strict\n")
        server._policy_status = lambda: load_policy(followed).to_json()
        session = user.app.session
        session.profile = replace(find_profile("qwen3-8b"), policy_file=followed)
        session.launch = Launch(session.profile, Workstation(machine(), None))
        await user.press("d")
        await user.sees("follows this file", "followed.yaml")
        await user.press("enter", "y")
        await user.told("The server applies these levels to every client")
        await user.sees("[✓] typed ")
        assert load_policy(followed) == Policy("strict", {TOOL: "typed"})
        assert followed.read_text().startswith("# Ours")


async def test_a_conversation_keeps_the_levels_and_a_suite_does_not(open_app):
    async with open_app() as user:
        await user.press("escape", "t", "right", "right", "right", "escape")
        await user.send(GARAGE)
        await user.press("f7", "s")
        await user.answer("Save the conversation", "mine.jsonl")
        await user.press("a", "enter")
        await user.answer("Add to which suite?", "suite.jsonl")
        await user.told("Added")
    (saved,), (added,) = read_cases(Path("mine.jsonl")), read_cases(Path("suite.jsonl"))
    assert saved.own_policy is None
    assert (added.own_policy, added.written_settings) == (None, {})
    async with open_app(conversation=[saved]) as user:
        await user.sees("as_is (typed)", "1 level set")
        assert user.playground.lane_names == ["loose", "strict", "as_is"]


async def test_guarded_is_the_first_fix_and_keeping_it_sets_the_level(open_app, server):
    async with open_app(size=(160, 48)) as user:
        await user.send(GARAGE)
        await user.finishes("escape", "f")
        await user.sees(
            'Before, set_thermostat would have run with room at "office"', "Now the guard declined the call"
        )
        assert verdict_of(user, "after (guarded)") == "⊘ declined"
        await user.sees("No tool runs, and the user is told why.", '"garage"', "I did not call set_thermostat")
        assert policies(server) == [Policy("strict", {TOOL: "guarded"})]
        assert server.asked[-1]["tools"] == server.asked[0]["tools"]
        await user.press("escape", "f")
        await user.sees("Keep this fix?", "The other fix is to")
        await user.press("y", "escape", "t")
        await user.sees("[✓] guarded*")
        assert not user.playground.conversation.toolbox.edited


async def test_a_locked_server_gets_lanes_that_work_and_the_schemas_fix(open_app, server):
    server.locked = list(LOCKED_LEVELS)
    async with open_app() as user:
        await user.sees("lanes: as_is · strict", "This server is locked")
        await user.send(GARAGE)
        assert [(each.label, each.error) for each in user.playground.results] == [("as_is", None), ("strict", None)]
        await user.finishes("escape", "f")
        await user.told("guarded level cannot be tried, because this server is locked")
        await user.sees("make room nullable", "Not cured  room is still forced")
        await user.press("escape", "l")
        await user.sees("loose     Locked", "typed     Locked")


async def test_three_lanes_fit_a_small_window(open_app):
    async with open_app() as user:
        await user.press("escape", "l", "down", "space", "enter")
        await user.send(GARAGE)
        await user.sees("typed kept what the model wrote", "⚠ forced", "✗ not a listed", "10 to 28")
        verdicts = [verdict_of(user, lane) for lane in ("loose", "typed", "strict")]
        assert verdicts == ["✗ invalid", "✗ invalid", CHANGED]


async def test_the_guarded_lane_shows_what_the_model_wrote_and_what_the_guard_did(open_app):
    async with open_app() as user:
        await user.press("escape", "l", "down", "down", "space", "enter")
        await user.send(GARAGE)
        await user.sees("guarded declined", "I did not call")
        assert verdict_of(user, "guarded") == "⊘ declined" and user.text.count('"garage"') >= 3
