"""The guarded lane: what it shows, how a turn is summed up, what a fix comes to, and how a run counts it."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from strictui.api.cases import read_cases
from strictui.checks.turn.judged_turn import judge_turn
from strictui.model.case import ToolChoice
from strictui.model.result import LaneResult
from strictui.report.conclusion import conclude
from strictui.report.summary import summarise
from strictui.report.words import verdict
from strictui.session.asking import ask_lanes
from tests.fakes.server import Reply, is_strict, prompt_of
from tests.helpers import case_for, obj, write_lines
from tests.probe.guard.guarding import PATHS, request

SCHEMA = obj(mg={"type": "integer", "maximum": 1000})
CASE = case_for(SCHEMA, "Record 1500 mg.")
REASON = "mg is 1500 and the most that it allows is 1000"


def script(body):
    if body["messages"][-1]["role"] == "tool":
        return Reply(text="No.") if "Never" in prompt_of(body) else Reply([("tool", {"mg": 1000})])
    written = {"Record 500 mg.": 500, 'Record "500" mg.': "500"}.get(prompt_of(body), 1500)
    return Reply([("tool", {"mg": 150 if is_strict(body) else written})])


@pytest.fixture
def ask(server, attached):
    server.script = script

    async def run(*lanes, case=CASE):
        return await ask_lanes(await attached(), case, lanes)

    return run


@pytest.mark.parametrize("api", PATHS)
@pytest.mark.parametrize("choice", ["auto", "required"])
async def test_a_decline_is_no_call_and_keeps_what_the_model_wrote(ask, api, choice):
    body = request(api, "Record 1500 mg.", {"tool": SCHEMA}, vllm_xargs={})
    [case] = read_cases(write_lines(Path("case.jsonl"), [body | {"strictui": {"version": 2, "api": api}}]))
    (result,) = await ask("guarded", case=case.with_params(tool_choice=ToolChoice(choice)))
    assert (result.outcome, str(verdict(result.word)), result.findings, result.caveats) == (
        "no_call",
        "⊘ declined",
        [],
        [],
    )
    assert result.to_json()["guard"] == {"action": "declined", "reasons": [REASON]}
    assert [(step.name, step.text) for step in result.steps] == [("the model wrote", 'tool {"mg": 1500}')]
    assert result.level_of("tool") == "guarded" and result.usage.completion_tokens
    stored = LaneResult.from_json(json.loads(json.dumps(result.to_json(with_wire=True))))
    assert stored.was_declined and stored.attempts[0].calls[0].arguments == '{"mg": 1500}'


async def test_a_second_attempt_is_a_request_of_the_lane_and_is_counted_once(ask):
    (result,) = await ask("guarded", case=case_for(SCHEMA, "Record the usual dose."))
    assert (result.outcome, result.calls[0].decoded, result.guard.action) == ("valid", {"mg": 1000}, "asked_again")
    assert [step.name for step in result.steps] == ["the model wrote", "asked again, it wrote", "the guard"]
    assert (len(result.attempts), result.usage.prompt_tokens, result.mask.total_ms) == (2, 200, 9.0)
    assert result.sent == result.attempts[:1]


async def test_a_valid_call_says_that_it_was_released_and_other_lanes_have_no_guard(ask):
    loose, guarded = await ask("loose", "guarded", case=case_for(SCHEMA, "Record 500 mg."))
    assert (loose.to_json()["guard"], guarded.guard.action, guarded.steps) == (None, "released", [])


async def test_with_no_mask_the_lane_does_not_say_that_nothing_was_enforced(ask, server):
    server.tool_parser, server.masks = "granite4", False
    case = case_for(SCHEMA, "Record 500 mg.")
    results = await ask("loose", "guarded", case=case)
    assert results[1].caveats == []
    assert summarise(judge_turn(case, results)).text == "Guarded made a valid call, which the guard checked."


async def test_a_probe_that_has_no_guard_gets_no_request(ask, server):
    server.levels.remove("guarded")
    (result,) = await ask("guarded")
    assert "from an earlier strictui" in result.error and server.requests == []


@pytest.mark.parametrize(
    ("prompt", "lanes", "sentence"),
    [
        ("Record 1500 mg.", "loose,guarded", f"Guarded declined the call, because {REASON}."),
        ("Record 1500 mg.", "loose,guarded,strict", "mg 1500 → 150; guarded declined, and said why."),
        ('Record "500" mg.', "loose,guarded", 'valid by respelling it: mg was "500", and became 500.'),
    ],
)
async def test_the_turns_sentence_says_what_the_guard_did(ask, prompt, lanes, sentence):
    case = case_for(SCHEMA, prompt)
    assert summarise(judge_turn(case, await ask(*lanes.split(","), case=case))).text.endswith(sentence)


async def test_a_decline_is_a_cure_only_of_a_value_that_the_user_gave(ask):
    loose, guarded, strict = await ask("loose", "guarded", "strict")
    assert strict.known_changes and not guarded.is_compared
    assert conclude(*judge_turn(CASE, [strict, guarded], [loose]).lanes).cured == [
        "Before, tool would have run with mg at 150, which you did not ask for. "
        f"Now the guard declined the call, because {REASON}."
    ]
    (failed,) = await ask("guarded", case=case_for(SCHEMA, "Never mind the dose."))
    for after in (failed, replace(guarded, finish_reason="length")):
        conclusion = conclude(*judge_turn(CASE, [strict, after], [loose]).lanes)
        assert conclusion.cured == [] and "The model wrote no valid call" in conclusion.not_cured[0]


def test_a_run_counts_declines_apart_and_says_how_many_were_possible(cli, server):
    server.script = script
    call = [{"name": "tool", "arguments": {"mg": 500}}]
    cases = {"Record 500 mg.": call, "Record 1500 mg.": [], "Never exceed half a gram.": call}
    lines = [case_for(SCHEMA, prompt).request | {"strictui": {"expected": each}} for prompt, each in cases.items()]
    suite = write_lines(Path("suite.jsonl"), lines)
    report = cli("bench", suite, "--lanes", "loose,guarded", "--url", server.url, "--name", "r", "--json").json
    counts = {"right": 1, "refused": 0, "silently_wrong": 0, "declined": 2, "declined_possible": 1, "requests": 4}
    assert counts.items() <= report["lanes"]["guarded"].items() and report["outcomes"]["guarded"]["declined"] == [2, 3]
    assert report["lanes"]["guarded"]["tools"]["tool"]["declined"] == 2 and report["lanes"]["loose"]["declined"] == 0
    assert (report["effects"]["guarded"]["helped"], report["effects"]["guarded"]["harmed"]) == ([2], [3])
    assert "2 declined" in cli("runs", "show", "r").out
