import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from strictui.lanes.registry import LANES
from strictui.model.findings import Finding
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.playground.fix_trial import fixes_for_values
from strictui.probe.policy import Policy
from strictui.session.asking import ask_lanes
from tests.fakes.server import Reply
from tests.helpers import case_for, obj

SCHEMA = obj(mg={"type": "integer", "maximum": 1000})
CASE = case_for(SCHEMA, "Record 1500 mg.")


@pytest.fixture
def ask(server, attached):
    server.script = lambda body: Reply([("tool", {"mg": 1500})])

    async def run(*lanes, case=CASE):
        return await ask_lanes(await attached(), case, lanes)

    return run


async def test_typed_sends_the_prompt_of_loose_and_is_judged_by_the_whole_schema(ask, server):
    loose, typed = await ask("loose", "typed", case=CASE.with_strict_marks(True))
    sent = {body.pop("vllm_xargs")["strictui_level"]: body for body in server.asked}
    assert sent["typed"] == sent["off"] and typed.same_prompt
    assert (typed.outcome, typed.masked, typed.level_of("tool"), typed.caveats) == ("invalid", True, "typed", [])
    assert loose.level_of("tool") is None and "levels" not in loose.to_json()


@pytest.mark.parametrize(
    ("setting", "value", "reason"),
    [
        ("probe", False, "has no probe"),
        ("levels", [], "from an earlier strictui"),
        ("levels", None, "has no probe. Start it with `strictui serve`"),
        ("tool_parser", "gemma4", "gemma4 tool parser has no structural tag"),
        ("tool_parser", "mistral", "mistral tool parser builds a grammar of its own"),
    ],
)
async def test_a_server_that_cannot_set_levels_says_why_and_gets_no_request(ask, server, setting, value, reason):
    setattr(server, setting, value)
    results = await ask("typed", "as_is", case=CASE.with_policy(Policy("strict")))
    assert [(each.outcome, reason in each.error, each.attempts) for each in results] == [("error", True, [])] * 2
    assert server.requests == []


async def test_a_parser_with_rules_of_its_own_takes_a_policy_and_not_typed(ask, server):
    server.tool_parser = "kimi_k3"
    typed, as_is = await ask("typed", "as_is", case=CASE.with_policy(Policy("envelope")))
    assert "makes its own rules" in typed.error and as_is.level_of("tool") == "envelope"


async def test_a_fallback_is_told_and_the_level_is_the_one_that_was_held(ask, server):
    server.fallbacks = {"tool": "a `$ref` in its schema leads nowhere"}
    (typed,) = await ask("typed")
    assert typed.level_of("tool") == "envelope"
    assert typed.caveats == ["tool is held at envelope, because a `$ref` in its schema leads nowhere."]


async def test_a_cases_policy_goes_with_as_is_alone_and_only_called_tools_are_kept(ask, server):
    case = CASE.with_tools([*CASE.tools.values(), Tool("other", None, SCHEMA)])
    strict, as_is = await ask("strict", "as_is", case=case.with_policy(Policy("strict", {"t*": "typed"})))
    assert sorted(list(body["vllm_xargs"]) for body in server.asked) == [["strictui_level"], ["strictui_policy"]]
    assert (strict.level_of("tool"), as_is.levels) == (None, {"tool": "typed"})
    stored = json.loads(json.dumps(as_is.to_json(with_wire=True)))
    assert LaneResult.from_json(stored).levels == {"tool": "typed"}


async def test_a_locked_server_refuses_just_the_lanes_that_it_names(ask, attached, server):
    server.locked = ["off", "function", "typed"]
    refused = [each.label for each in await ask(*LANES) if "locked" in (each.error or "")]
    assert refused == (await attached()).locked_lanes == ["loose", "envelope", "typed", "draft", "repair", "retry"]
    (with_policy,) = await ask("as_is", case=CASE.with_policy(Policy("envelope")))
    assert "locked" in with_policy.error


def test_ask_names_the_level_that_a_policy_gave(cli, server):
    server.policy = Policy("typed")
    server.script = lambda body: Reply([("tool", {"mg": 1500})])
    Path("request.json").write_text(CASE.to_line())
    done = cli("ask", "--request", "request.json", "--url", server.url, "--lanes", "typed,as_is")
    assert [line.split(":")[0] for line in done.out.splitlines() if line[:1].isalpha()] == ["typed", "as_is (typed)"]


async def test_no_bound_is_offered_as_the_fix_for_what_typed_forced(ask):
    (typed,) = await ask("typed")
    forced = replace(typed, findings=[Finding("forced", "warning", "", 0, "/mg")])
    assert fixes_for_values(CASE, forced) == {} and fixes_for_values(CASE, replace(forced, levels={"tool": "strict"}))
