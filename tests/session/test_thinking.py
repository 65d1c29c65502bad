"""Models that think before they call: the switch, a thought that is cut off, and one that is left in the text."""

import json
from pathlib import Path

import pytest

from strictui.api.http import ProbeStatus
from strictui.lanes.base import LOOSE, NO_THINKING_SWITCH, Answer
from strictui.model.figures import MaskCost, RequestFigures
from strictui.model.reply import Call, Reply
from strictui.report.words import cost, verdict
from strictui.session.asking import ask_lanes
from strictui.session.evaluate import Column, Observation, evaluate
from strictui.session.proof import prove
from strictui.session.server import Server
from tests.fakes import server as fake
from tests.fakes.orders import ORDER, RIGHT, answer
from tests.helpers import case_for, evaluated, found, obj, settings, write_lines

CASE = case_for(obj(n={"type": "integer"}), "Take 7.")
CALL = Call("tool", '{"n": 7}')
MISTRAL = "chat_template is not supported for Mistral tokenizers."


def switch(body):
    return body.get("chat_template_kwargs", {}).get("enable_thinking")


def on_server(reply, model, case=CASE, **flags):
    server = Server(None, model, probe=ProbeStatus({}, flags, []))
    return evaluate(case, Observation(Answer(reply), [reply], column=Column("loose", server, LOOSE)))


@pytest.mark.parametrize(
    "reply",
    [
        Reply(reasoning="Let me see"),
        Reply(text="<think>\nLet me see"),
        Reply(text="\n[THINK]Let me see"),
        Reply(text='<think>I will write <tool_call>{"name": "tool", "arguments": {'),
    ],
)
def test_a_reply_that_is_cut_off_in_thought_says_so_and_is_neither_right_nor_wrong(reply):
    case = CASE.with_settings(settings(expected="any"))
    result = evaluated(case, Reply(text=reply.text, reasoning=reply.reasoning, finish_reason="length"))
    assert (result.cut_in_thought, str(verdict(result.word))) == (True, "! failed")
    assert found(result.findings, "error", "warning") == [("truncated", None)]
    assert not result.tried_to_call and result.to_json()["cut_in_thought"]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply(reasoning="Done.", text="It is", finish_reason="length"), "no_call"),
        (Reply(text="<think>Done.</think>\nIt is", finish_reason="length"), "no_call"),
        (Reply(text="A long answer", finish_reason="length"), "no_call"),
        (Reply([Call("tool", '{"n"')], reasoning="Done.", finish_reason="length"), "invalid"),
        (Reply(text="<think>Shall I write <tool_call>? No.</think>\nNo.", finish_reason="stop"), "no_call"),
        (Reply(text="<think>Done.</think>\n<tool_call>{", finish_reason="stop"), "invalid"),
    ],
)
def test_a_reply_that_got_past_its_thought_is_judged_by_what_follows(reply, outcome):
    result = evaluated(CASE, reply)
    assert (result.cut_in_thought, result.outcome) == (False, outcome)


def test_text_with_no_marker_is_a_thought_only_where_the_prompt_opened_one():
    reply = Reply(text="The user wants", finish_reason="length")
    opens = "Qwen/Qwen3.6-27B"
    result = on_server(reply, opens)
    assert result.cut_in_thought and result.has("thought_in_text")
    assert not on_server(reply, opens, CASE.with_thinking("off")).cut_in_thought
    assert not on_server(reply, opens, **{"reasoning-parser": "qwen3"}).cut_in_thought
    assert not on_server(reply, "ibm-granite/granite-4.0-350m").cut_in_thought


@pytest.mark.parametrize(
    ("model", "text", "parser"),
    [
        ("zai-org/GLM-5.1", "<think>Seven.</think>", "glm45"),
        ("org/unheard-of", "<think>Seven.</think>", "qwen3"),
        ("org/unheard-of", "Seven.\n</think>\n\n", "qwen3"),
        ("org/unheard-of", "[THINK]Seven.[/THINK]", "mistral"),
        ("org/unheard-of", "<think>\n\n</think>\n", None),
        ("org/unheard-of", "A thought ends with </think> in Qwen.", None),
    ],
)
def test_a_thought_in_the_text_gets_a_reasoning_parser_suggested(model, text, parser):
    result = on_server(Reply([CALL], text=text), model)
    suggested = [finding.message.split()[-1] for finding in result.findings if finding.code == "thought_in_text"]
    assert (result.outcome, suggested) == ("valid", [parser] if parser else [])


def test_a_mask_that_ran_only_over_a_thought_still_has_its_cost():
    reply = Reply(reasoning="Hm", figures=RequestFigures(True, MaskCost(steps=0, tokens=300, total_ms=60)))
    assert cost(evaluated(CASE, reply)).endswith("mask 60 ms")


@pytest.fixture
def request_file():
    return write_lines(Path("suite.jsonl"), [CASE.with_params(max_tokens=200).to_json()])


@pytest.mark.parametrize(
    ("options", "sent"),
    [
        ([], (None, 200)),
        (["--thinking", "off"], (False, 200)),
        (["--thinking", "on"], (True, 2048)),
        (["--thinking", "on", "--max-tokens", 50], (True, 50)),
    ],
)
@pytest.mark.parametrize("command", [["ask", "--request"], ["bench"]])
def test_the_switch_is_sent_with_room_to_think(cli, server, request_file, command, options, sent):
    assert cli(*command, request_file, "--url", server.url, *options).status == 0
    assert {(switch(body), body["max_tokens"]) for body in server.asked} == {sent}


@pytest.mark.parametrize("command", [["bench", "builtin"], ["demo"]])
@pytest.mark.parametrize(("options", "sent"), [([], False), (["--thinking", "on"], True)])
def test_what_is_shipped_does_not_think_unless_asked(cli, server, command, options, sent):
    assert cli(*command, "--limit", 2, "--url", server.url, *options).status == 0
    assert {switch(body) for body in server.asked} == {sent}


def test_an_extraction_that_thinks_is_another_run_with_more_room(cli, server):
    server.script = lambda body: answer(RIGHT)
    texts = write_lines(Path("texts.jsonl"), [{"id": "a", "text": ORDER}])
    Path("schema.json").write_text(json.dumps(obj(count={"type": "integer"})))
    command = ["extract", texts, "--schema", "schema.json", "--url", server.url, "--attempts", 1, "--json"]
    plain, thinking = cli(*command).json, cli(*command, "--thinking", "on").json
    first, second = (body for body in server.asked if ORDER in fake.prompt_of(body))
    assert plain["run"] != thinking["run"]
    assert (switch(first), switch(second), second["max_tokens"] - first["max_tokens"]) == (False, True, 2048)


@pytest.mark.parametrize(("context", "room"), [(None, 2048), (4096, 2048), (1024, 512), (131072, 8192)])
def test_the_room_to_think_leaves_half_the_context_for_the_prompt(context, room):
    assert Server(None, "model", context=context).thinking_room == room


def test_turns_that_ran_out_while_thinking_are_scored_apart_and_miss_the_gate(cli, server):
    def script(body):
        if fake.is_proof(body):
            return fake.recorded(body)
        if "long" in fake.prompt_of(body):
            return fake.Reply(text="<think>Let me see", finish="length")
        return fake.Reply([("tool", {"n": 7})])

    server.script = script
    expected = settings(expected=[{"name": "tool", "arguments": {"n": 7}}])
    cases = [case_for(obj(n={}), prompt).with_settings(expected) for prompt in ("Take 7.", "Think long, and take 7.")]
    suite = write_lines(Path("suite.jsonl"), [case.to_json() for case in cases])
    done = cli("bench", suite, "--url", server.url, "--name", "r", "--json", "--min-schema-accuracy", 0.5)
    strict = done.json["lanes"]["strict"]
    assert (strict["cut_in_thought_turns"], strict["tool_call_turns"], strict["failures"]) == (1, 1, {})
    assert (strict["schema_accuracy"], strict["task_accuracy"]) == (1, 1)
    assert done.status == 1 and "ran out of tokens while thinking in 1 turn" in done.err
    report = " ".join(cli("runs", "show", "r").out.split())
    assert "1 in loose, 1 in strict. Give it room with --thinking on." in report and "--reasoning-parser" in report


async def test_a_model_with_no_switch_is_asked_again_without_it(server, attached):
    def script(body):
        return fake.Reply(text=MISTRAL, status=400) if "chat_template_kwargs" in body else fake.recorded(body)

    server.script = script
    mistral = await attached()
    (result,) = await ask_lanes(mistral, CASE.with_thinking("off"), ["strict"])
    assert (result.error, len(result.attempts), result.caveats) == (None, 1, [NO_THINKING_SWITCH])
    assert (await prove(mistral)).strict == "enforced"


async def test_the_proof_requires_a_call_of_a_model_that_declines(server, attached):
    server.script = lambda body: fake.recorded(body) if body.get("tool_choice") else fake.Reply(text="I cannot.")
    proof = await prove(await attached())
    assert proof.strict == "enforced" and proof.reason.endswith("with a call required")


async def test_the_proof_makes_room_for_a_model_that_cannot_stop_thinking(server, attached):
    cut = fake.Reply(reasoning="Hm", finish="length")
    server.script = lambda body: fake.recorded(body) if body["max_tokens"] > 1000 else cut
    assert (await prove(await attached())).strict == "enforced"


async def test_the_mask_that_any_required_call_gets_proves_nothing_of_other_calls(server, attached):
    masked = [{"logprob": 0}, {"logprob": -9999}]
    tokens = [{"token": text, "top_logprobs": masked} for text in ('[{"name": "save_word", "word": "', "zqxvorp")]
    required = fake.Reply([("save_word", {"word": "zqxvorp"})], logprobs=tokens)
    server.probe = False
    server.script = lambda body: required if body.get("tool_choice") else fake.Reply(text="I cannot.")
    assert (await prove(await attached())).strict == "unverified"
