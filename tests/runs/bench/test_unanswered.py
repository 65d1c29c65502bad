"""Turns that are too long for the server, or cannot be replayed, are told once and count as unknown."""

import json
import re
from pathlib import Path

import pytest

from strictui.checks.reply.obstacles import Overflow, overflow_in
from tests.fakes.server import Reply, is_proof, is_strict, prompt_of, recorded
from tests.helpers import case_for, obj, settings, write_lines

BEGINNING = "This model's maximum context length is 4096 tokens. However, "
UNCOUNTED = BEGINNING + "your prompt contains at least 4097 input tokens, which exceeds this limit."
COUNTED = BEGINNING + "your prompt contains 9000 input tokens, which exceeds this limit."
REPLY_LIMIT = "max_tokens=32000 cannot be greater than max_model_len=4096. Please request fewer output tokens."


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (UNCOUNTED, Overflow(4096, None, False)),
        (COUNTED, Overflow(4096, 9000, False)),
        (BEGINNING + "your prompt contains 983277 characters (more than 524288", Overflow(4096, None, False)),
        (
            BEGINNING + "you requested 99 output tokens and your prompt contains 4000 input tokens",
            Overflow(4096, 4000, False),
        ),
        (REPLY_LIMIT, Overflow(4096, None, True)),
        ("max_output_tokens=64000 cannot be greater than max_model_len=4096.", Overflow(4096, None, True)),
        ("The engine prompt length 4096 exceeds the max_model_len 4096.", Overflow(4096, 4096, False)),
        ("Input length (5000) exceeds model's maximum context length (4096).", Overflow(4096, 5000, False)),
        (
            "The decoder prompt (length 5000) is longer than the maximum model length of 4096.",
            Overflow(4096, 5000, False),
        ),
        ("truncate_prompt_tokens=9000 cannot be greater than max_model_len = 4096.", None),
        ("Invalid structural tag", None),
    ],
)
def test_each_of_the_engines_wordings(error, expected):
    assert overflow_in(error) == expected


@pytest.fixture
def bench(cli, server):
    """Runs a short turn and two long ones, which the server refuses in the lanes that `refuses` picks."""

    def run(error, *options, length=30_000, refuses=lambda body: True, **params):
        def script(body):
            if is_proof(body):
                return recorded(body)
            if prompt_of(body) != "n is 1" and refuses(body):
                return Reply(status=400, body=json.dumps({"error": {"message": error}}).encode())
            return Reply([("tool", {"n": 1})])

        server.script = script
        prompts = ["n is 1", "a" * length, "b" * (length // 2)]
        cases = [case_for(obj(n={"type": "integer"}), prompt, **params) for prompt in prompts]
        requests = [case.with_settings(settings(recorded="today")).to_json() for case in cases]
        path = write_lines(Path("agent.jsonl"), requests)
        return cli("bench", path, "--url", server.url, "--name", "r", *options)

    return run


def test_it_is_said_once_in_every_report(bench, cli):
    done = bench(COUNTED)
    assert done.status == 0
    reports = [done.out + done.err, cli("runs", "show", "r").out]
    reports += [cli("runs", "export", "r", "--format", form).out for form in ("md", "html")]
    reports.append(cli("runs", "show", "r", "--cases", "strict:unknown").err)
    for report in reports:
        text = re.sub(r"\\|<[^>]*>", "", report)  # without Markdown's escapes and HTML's tags
        text = " ".join(text.split())  # a terminal's report is wrapped
        assert text.count("--max-model-len 10240, or a profile with --set max-model-len=10240") == 1
        assert "2 turns did not fit" in text and "However" not in text and "estimate" not in text
    assert COUNTED in cli("runs", "show", "r", "--case", 2, "--json").json["lanes"][0]["error"]


@pytest.mark.parametrize(
    ("error", "given", "length"),
    [(UNCOUNTED, {}, 11_264), (UNCOUNTED, {"length": 20}, 6144), (REPLY_LIMIT, {"max_tokens": 32_000}, 43_008)],
)
def test_the_length_is_an_estimate_where_the_server_did_not_count(bench, error, given, length):
    (entry,) = bench(error, "--json", **given).json["unanswered"]
    assert (entry["kind"], entry["cases"], entry["max_model_len"]) == ("too_long", [2, 3], length)
    assert "estimate" in entry["message"] and ("--max-tokens" in entry["message"]) == (error == REPLY_LIMIT)


@pytest.mark.parametrize("refuses", [is_strict, lambda body: not is_strict(body)], ids=["strict", "loose"])
def test_a_turn_that_fits_only_some_lanes_is_neither_harm_nor_clean(bench, refuses):
    strict = bench(COUNTED, "--json", refuses=refuses).json["effects"]["strict"]
    assert (strict["harmed"], strict["same"], strict["unknown_because"]) == ([], [1], {"too_long": 2})


def test_any_other_failure_is_still_told(bench):
    done = bench("It broke.", "--json")
    assert done.json["unanswered"] == [] and "The last: HTTP 400: It broke." in done.err


def test_each_reason_why_turns_cannot_be_replayed_is_said_once(cli, server):
    tools = [{"type": "function", "name": "tool", "parameters": obj()}]
    request = {"input": "Go on.", "tools": tools, "strictui": {"recorded": "today"}}
    states = [{"previous_response_id": "resp_1"}, {"conversation": "c"}, {"previous_response_id": "resp_2"}]
    path = write_lines(Path("agent.jsonl"), [request | state for state in states])
    done = cli("bench", path, "--url", server.url, "--name", "r")
    assert (done.status, server.asked) == (3, [])
    for report in (done.out + done.err, cli("runs", "export", "r", "--format", "html").out):
        assert report.count("previous_response_id") == report.count("2 turns could not be sent") == 1
        assert report.count("1 turn could not be sent") == 1
    scores = cli("runs", "show", "r", "--json").json
    assert sorted(entry["cases"] for entry in scores["unanswered"]) == [[1, 3], [2]]
    assert scores["effects"]["strict"]["unknown_because"] == {"not_replayable": 3}
