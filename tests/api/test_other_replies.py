"""Replies of the Responses and Messages APIs give the turns that chat's do."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strictui.api.apis import APIS
from strictui.api.cases import case_from
from strictui.checks.reply.shape import check_shape
from tests.fakes.server import Reply
from tests.fakes.wires import WIRES
from tests.helpers import DATA, case_for, found, read_reply, write_lines

both_apis = pytest.mark.parametrize("api", ["responses", "messages"])
_WORDS = st.text(st.characters(codec="utf-8"), max_size=12)
_CALLS = st.lists(st.tuples(st.sampled_from(["wave", "home__heat"]), st.dictionaries(_WORDS, _WORDS, max_size=2)))


def events_of(api, reply):
    events, ending = WIRES[APIS[api].route].events(reply, "r1")
    return events + ending


def stream(*events):
    named = [(f"event: {event['type']}\n" if "type" in event else "", event) for event in events]
    return "".join(f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n" for name, event in named).encode()


def turn(reply):
    calls = [(call.name, json.loads(call.arguments), call.id) for call in reply.calls]
    return calls, reply.text, reply.reasoning, reply.finish_reason, reply.prompt_tokens, reply.error, reply.quirks


@given(_CALLS.map(lambda calls: calls[:3]), _WORDS, _WORDS, st.integers(1, 9), st.lists(st.integers(0, 3000)))
def test_any_deltas_in_any_chunks_give_the_same_turn_in_all_three_apis(calls, text, reasoning, piece, cuts):
    reply = Reply(calls, text, reasoning, piece=piece)
    numbered = [(name, arguments, f"c{number}") for number, (name, arguments) in enumerate(calls)]
    wanted = (numbered, text, reasoning, "tool_calls" if calls else "stop", 100, None, [])
    for api in APIS:
        data = stream(*events_of(api, reply))
        assert turn(read_reply(*(data[a:b] for a, b in pairwise([0, *sorted(cuts), None])), api=api)) == wanted


@both_apis
def test_a_real_reply_that_was_not_streamed_is_valid(api):
    case = case_from(json.loads((DATA / "streams" / f"{api}-history.request.json").read_text()), api)
    reply = read_reply((DATA / "streams" / f"{api}-history.reply.json").read_bytes(), api=api)
    judged = check_shape(case, reply)
    assert (case.api, judged.outcome, judged.calls[0].decoded) == (api, "valid", {"room": "kitchen", "degrees": 19})
    assert (reply.prompt_tokens, reply.completion_tokens) == (294, 29)


@both_apis
def test_a_stream_that_stops_anywhere_before_its_end_is_an_error(api):
    events = events_of(api, Reply([("tool", {"a": 1})]))
    ends_at = next(n for n, event in enumerate(events) if event["type"] in ("response.completed", "message_delta"))
    for kept in range(ends_at + 1):
        assert check_shape(case_for({}), read_reply(stream(*events[:kept]), api=api)).outcome == "error"


@pytest.mark.parametrize(
    ("api", "last", "said"),
    [
        ("messages", {"type": "error", "error": {"type": "internal_error", "message": "boom"}}, "boom"),
        ("messages", {"type": "message_stop"}, "without a reason"),
        ("responses", {"type": "error", "code": "server_error", "message": "boom"}, "boom"),
        ("responses", {"type": "response.failed", "response": {"error": {"message": "boom"}}}, "boom"),
        ("responses", {"type": "response.completed", "response": {"status": "cancelled", "output": []}}, "cancelled"),
        ("responses", {"choices": []}, "not a Responses reply"),
        ("messages", {"choices": []}, "not a Messages reply"),
    ],
)
def test_a_failure_in_the_stream_is_an_error_that_keeps_the_text(api, last, said):
    reply = read_reply(stream(*events_of(api, Reply(text="Half"))[:3], last), api=api)
    assert said in reply.error and reply.text == "Half"


@both_apis
def test_a_whitespace_loop_ends_the_reading(api):
    events = events_of(api, Reply([("tool", "{" + "\t" * 3000)], piece=50))
    assert found(check_shape(case_for({}), read_reply(stream(*events), api=api)).findings) == [("runaway", None)]


def test_the_final_response_is_judged_and_a_difference_from_the_stream_is_noted():
    streamed = events_of("responses", Reply([("tool", {"a": 1})]))[:-1]
    final = events_of("responses", Reply([("tool", {"a": 2})]))[-1]
    reply = read_reply(stream(*streamed, final), api="responses")
    assert [call.arguments for call in reply.calls] == ['{"a": 2}'] and "differ" in reply.quirks[0]


def test_a_response_in_the_background_is_unknown():
    assert "background" in read_reply(b'{"status": "queued", "output": []}', api="responses").error


@pytest.mark.parametrize(
    ("api", "body", "kind"),
    [
        ("responses", {"status": "completed", "output": [{"type": "web_search_call"}]}, "web_search_call"),
        ("messages", {"type": "message", "content": [{"type": "server_tool_use"}]}, "server_tool_use"),
    ],
)
def test_a_built_in_tools_call_is_named_as_not_judged(api, body, kind):
    assert read_reply(json.dumps(body).encode(), api=api).quirks == [
        f"the reply also holds a {kind}, which is not judged"
    ]


BAD = {"room": "office", "degrees": 99}
FUNCTION_CALL = {"type": "function_call", "namespace": "home", "name": "set_thermostat", "arguments": json.dumps(BAD)}
TOOL_USE = {"type": "tool_use", "name": "home__set_thermostat", "input": BAD}


@pytest.mark.parametrize(
    "entries",
    [
        [{"object": "response", "status": "completed", "error": None, "output": [FUNCTION_CALL]}],
        [{"type": "reasoning", "summary": []}, FUNCTION_CALL],
        [{"type": "message", "role": "assistant", "content": [TOOL_USE], "stop_reason": "tool_use"}],
        [{"role": "assistant", "content": [{"type": "text", "text": "On it."}, TOOL_USE]}],
        [TOOL_USE],
    ],
)
def test_check_reads_the_calls_of_each_api(cli, tmp_path, entries):
    (tmp_path / "request.json").write_text((DATA / "agent-requests.jsonl").read_text().splitlines()[0])
    done = cli("check", write_lines(tmp_path / "calls.jsonl", entries), "--tools", "request.json", "--json")
    (call,) = done.json["calls"]
    assert (done.status, call["name"], call["findings"][0]["code"]) == (1, "home__set_thermostat", "schema")
