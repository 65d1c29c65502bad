"""What a client of each API gets from the guard, and when."""

import asyncio
import json
import threading
from contextlib import asynccontextmanager

import pytest
from anthropic.types import Message, RawMessageStreamEvent
from openai.types.responses import ResponseOutputItem, ResponseStreamEvent
from pydantic import TypeAdapter

from strictui.probe import asking, fitting
from strictui.probe.deployment import deployment
from strictui.probe.guard import checking, exchange, records, validating
from strictui.probe.middleware import Guard
from strictui.probe.policy import Policy
from tests.fakes.asgi import ScriptedApp, Visit
from tests.fakes.server import Reply
from tests.helpers import DATA, obj, until
from tests.probe.guard.guarding import DOSE, FORCED, PATHS, each_form, in_turn, request, through_guard

TOOLS = {"set_dose": DOSE}
VALID = ("set_dose", {"drug": "a", "mg": 500})
TOO_MUCH = ("set_dose", {"drug": "b", "mg": 1500})
MENDED = ("set_dose", {"drug": "b", "mg": 1000})
WORDS = "I did not call set_dose, because mg is 1500 and the most that it allows is 1000."
each_api = pytest.mark.parametrize("api", PATHS)


@pytest.fixture
def server_policy(monkeypatch):
    return lambda policy: monkeypatch.setattr(deployment, "policy", lambda: policy)


@asynccontextmanager
async def visiting(app, api, body):
    """A request that is under way."""
    visit = Visit()
    running = asyncio.create_task(visit.run(Guard(app), PATHS[api], body))
    try:
        yield visit
    finally:
        visit.hung_up.set()
        await running


@each_form
async def test_a_declined_reply_keeps_its_text_and_releases_none_of_its_calls(api, stream):
    written = Reply([VALID, TOO_MUCH], text="Setting both.", reasoning="Two doses.")
    done = await through_guard(api, request(api, "500 of a, 1500 of b.", TOOLS, stream=stream), written)
    assert done.reply.text == f"Setting both.\n\n{WORDS} I made no other call either."
    assert (done.action, done.calls, done.reply.finish_reason, done.visit.status) == ("declined", [], "stop", 200)
    assert b'"drug' not in done.visit.body.replace(b"\\", b"")


@each_form
async def test_a_second_attempt_keeps_the_first_ones_order_and_ids_and_its_usage_counts_both(api, stream):
    attempts = [Reply([VALID, TOO_MUCH], text="Setting both."), Reply([MENDED, VALID], text="Sorry.")]
    done = await through_guard(api, request(api, "Go.", TOOLS, stream=stream), *attempts)
    assert (done.action, done.calls, done.reply.text) == ("asked_again", [VALID, MENDED], "Setting both.")
    assert [call.id for call in done.reply.calls] == ["c0", "c1"] and done.reply.id == done.app.ids[0]
    assert (done.reply.finish_reason, done.reply.quirks, done.reply.prompt_tokens) == ("tool_calls", [], 200)
    assert done.reply.completion_tokens == sum(len(list(each.deltas())) for each in attempts)
    if not stream:
        assert int(done.visit.headers[b"content-length"]) == len(done.visit.body)


@each_form
async def test_where_a_call_is_forced_a_decline_is_an_error(api, stream):
    body = request(api, "1500 of b.", TOOLS, stream=stream, tool_choice=FORCED[api])
    done = await through_guard(api, body, Reply([TOO_MUCH]))
    assert done.visit.status == (200 if stream else 422) and done.visit.events[-1]["error"]["message"] == WORDS
    assert (done.action, done.reply.was_declined, done.reply.error) == ("declined", True, None)


@each_form
@pytest.mark.parametrize("is_forced", [False, True])
async def test_a_call_that_was_cut_off_is_not_released_or_asked_again(api, stream, is_forced):
    body = request(api, "Go.", TOOLS, stream=stream) | ({"tool_choice": FORCED[api]} if is_forced else {})
    done = await through_guard(api, body, Reply([VALID], finish="length"))
    assert (done.calls, done.reply.finish_reason, len(done.app.requests)) == ([], "length", 1)
    assert "the token limit cut off the call" in done.reply.text


async def test_a_call_that_used_the_whole_limit_counts_as_cut_off_whatever_its_reason():
    written = Reply([VALID])
    body = request("chat", "Go.", TOOLS, max_tokens=len(list(written.deltas())))
    done = await through_guard("chat", body, written)
    assert (done.calls, done.reply.finish_reason) == ([], "length")


@pytest.mark.parametrize("stream", [False, True])
async def test_each_choice_is_ruled_on_by_itself(stream):
    respelled = ("set_dose", {"drug": "a", "mg": "500"})
    own = ("set_dose", {"drug": "b", "mg": 4000})
    choices = [Reply([VALID]), Reply([TOO_MUCH], text="Yes."), Reply([respelled]), Reply([own]), Reply(text="No.")]
    done = await through_guard(
        "chat", request("chat", "1500 of b.", TOOLS, n=5, stream=stream), choices, Reply([MENDED])
    )
    got = [done.reply, *done.reply.other_choices]
    assert [[json.loads(call.arguments)["mg"] for call in each.calls] for each in got] == [[500], [], [500], [1000], []]
    assert [each.text for each in got] == ["", f"Yes.\n\n{WORDS}", "", "", "No."]
    assert [each.finish_reason for each in got] == ["tool_calls", "stop", "tool_calls", "tool_calls", "stop"]
    assert (done.action, done.app.requests[1]["n"], done.reply.prompt_tokens) == ("declined", 1, 200)


def real_stream(name):
    return json.loads((DATA / "streams" / f"{name}.request.json").read_text()), (
        DATA / "streams" / f"{name}.sse"
    ).read_bytes()


async def replayed(api, name, change=lambda raw: raw):
    body, raw = real_stream(name)
    return await through_guard(api, body | {"vllm_xargs": {"strictui_level": "guarded"}}, Reply(body=change(raw)))


@pytest.mark.parametrize(
    ("api", "name"),
    [("chat", "two-calls"), ("chat", "no-call"), ("responses", "responses-strict"), ("messages", "messages-strict")],
)
async def test_a_real_stream_that_is_valid_comes_through_byte_for_byte(api, name):
    assert (await replayed(api, name)).is_unchanged


@pytest.mark.parametrize("name", ["responses-loose", "responses-cut"])
async def test_a_rewritten_response_has_events_that_the_official_client_takes_and_that_are_numbered_in_turn(name):
    *events, last = (await replayed("responses", name)).visit.events
    assert [event["sequence_number"] for event in [*events, last]] == list(range(len(events) + 1))
    for event in events[2:]:
        TypeAdapter(ResponseStreamEvent).validate_python(event)
    TypeAdapter(list[ResponseOutputItem]).validate_python(last["response"]["output"])
    assert last["response"]["output"] == [event["item"] for event in events if event["type"].endswith("item.done")]
    assert last["response"]["strictui_guard"]["action"] == "declined"


async def test_a_rewritten_message_has_events_that_the_official_client_takes():
    done = await replayed("messages", "messages-loose")
    assert done.action == "declined"
    for event in done.visit.events:
        TypeAdapter(RawMessageStreamEvent).validate_python(event)
    whole = await through_guard("messages", request("messages", "1500", TOOLS), Reply([TOO_MUCH]))
    assert Message.model_validate(whole.visit.events[0] | {"model": "m"}).content[0].text == WORDS


async def test_deltas_that_differ_from_the_final_response_do_not_come_through():
    done = await replayed("responses", "responses-strict", lambda raw: raw.replace(b'"delta":" 20"', b'"delta":" 99"'))
    deltas = "".join(event.get("delta", "") for event in done.visit.events)
    assert json.loads(deltas) == done.calls[0][1] == {"room": "office", "degrees": 20}


@each_api
async def test_text_streams_at_once_and_a_call_waits_with_a_heartbeat(api, monkeypatch):
    monkeypatch.setattr(exchange, "HEARTBEAT_SECONDS", 0.01)
    app = ScriptedApp(in_turn(Reply([VALID], text="Now.", reasoning="Hm.", then="stall")))
    async with visiting(app, api, request(api, "Go.", TOOLS, stream=True)) as visit:
        await until(lambda: b": held" in visit.body)
        assert b"Now." in visit.body and b"Hm." in visit.body and b"set_dose" not in visit.body
    assert b"set_dose" not in visit.body


@each_form
@pytest.mark.parametrize("attempt", [1, 2])
async def test_a_client_that_hangs_up_cancels_either_attempt(api, stream, attempt):
    app = ScriptedApp(in_turn(*[Reply([TOO_MUCH]), Reply([MENDED], then="stall")][-attempt:]))
    async with visiting(app, api, request(api, "Go.", TOOLS, stream=stream)):
        await until(lambda: len(app.requests) == attempt)
        assert app.cancelled == 0
    assert (app.cancelled, len(app.requests)) == (1, attempt)


@each_api
async def test_a_stream_that_breaks_off_in_a_call_ends_in_an_error(api):
    done = await through_guard(api, request(api, "Go.", TOOLS, stream=True), Reply([VALID], then="drop"))
    assert done.calls == [] and "none was released" in done.reply.error


@each_form
async def test_vllms_own_refusal_comes_through(api, stream):
    done = await through_guard(api, request(api, "Go.", TOOLS, stream=stream), Reply(status=400, text="Too long."))
    assert done.is_unchanged and done.visit.status == 400


@each_form
async def test_if_the_guard_fails_it_releases_nothing(api, stream, monkeypatch):
    monkeypatch.setattr(checking, "errors_in", None)
    done = await through_guard(api, request(api, "Go.", TOOLS, stream=stream), Reply([VALID]))
    assert done.calls == [] and "The guard failed" in done.reply.error


async def test_a_stream_that_the_guard_cannot_read_is_stopped_and_releases_nothing():
    body = request("chat", "Go.", TOOLS, stream=True)
    done = await through_guard("chat", body, Reply(body=b"data: {tool_calls\n\n", then="stall"))
    assert done.app.cancelled == 1 and b"tool_calls" not in done.visit.body and "The guard failed" in done.reply.error


def nested_choices(depth):
    parts = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(depth)}
    return obj(v={"$ref": "#/$defs/d0"}) | {"$defs": parts | {f"d{depth}": {"type": "number"}}}


BACKTRACKS = "^(a|aa|a?)+$"
SLOW = [
    (obj(v={"pattern": BACKTRACKS}), {"v": "a" * 80 + "!"}),
    ({"patternProperties": {BACKTRACKS: {}}, "additionalProperties": False}, {"a" * 80 + "!": 1}),
    (
        obj("v", v={"$ref": "#"}, w={"pattern": BACKTRACKS}) | {"$schema": "http://json-schema.org/draft-07/schema#"},
        {"w": "a", "v": {"w": "a" * 80 + "!"}},
    ),
    (nested_choices(60), {"v": "a"}),
]


@pytest.mark.parametrize(("schema", "arguments"), SLOW)
async def test_a_check_that_runs_out_of_time_declines(schema, arguments, monkeypatch):
    monkeypatch.setattr(checking, "CHECK_SECONDS", 0.05)
    for _ in range(2):  # the second finds the schema compiled
        done = await through_guard("chat", request("chat", "Go.", {"slow": schema}), Reply([("slow", arguments)]))
        assert done.calls == [] and "could not be checked" in done.reply.text


async def test_a_slow_check_holds_up_no_other_request(monkeypatch):
    searching, may_end = threading.Event(), threading.Event()

    def endless_search(pattern, text):
        searching.set()
        assert may_end.wait(60)
        raise TimeoutError

    monkeypatch.setattr(validating, "_matches", endless_search)
    body = request("chat", "Go.", {"slow": obj(v={"pattern": "^endless$"})})
    slow = asyncio.create_task(through_guard("chat", body, Reply([("slow", {"v": "a"})])))
    await until(searching.is_set)
    assert (await through_guard("chat", request("chat", "Go.", TOOLS), Reply([VALID]))).is_unchanged
    assert not slow.done()
    may_end.set()
    assert (await slow).action == "declined"


@each_form
async def test_arguments_past_the_limit_are_declined_unread(api, stream, monkeypatch):
    monkeypatch.setattr(checking, "MAX_ARGUMENT_CHARACTERS", 10)
    done = await through_guard(api, request(api, "Go.", TOOLS, stream=stream), Reply([VALID]))
    assert done.calls == [] and "past the limit of 10 characters" in done.reply.text


@each_api
async def test_a_stream_past_the_limit_is_stopped(api, monkeypatch):
    monkeypatch.setattr(exchange, "MAX_HELD_BYTES", 2000)
    endless = Reply([("set_dose", {"drug": "a" * 1000})], then="stall")
    done = await through_guard(api, request(api, "Go.", TOOLS, stream=True), endless)
    assert (done.app.cancelled, done.action, done.calls) == (1, "declined", []) and "past the limit" in done.reply.text


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/proxy/v1/chat/completions", "/invocations"])
async def test_a_servers_policy_guards_a_client_that_asks_for_nothing(server_policy, path):
    server_policy(Policy("guarded"))
    body = request("chat", "1500 of b.", TOOLS, vllm_xargs=None)
    body["tools"][0]["function"]["strict"] = True
    assert (await through_guard("chat", body, Reply([TOO_MUCH]), path=path)).reply.text == WORDS


async def test_only_a_guarded_tool_is_checked_and_a_decline_holds_back_the_others(server_policy):
    server_policy(Policy("typed", {"set_*": "guarded"}))
    body = request("chat", "1500 of b.", TOOLS | {"log": DOSE}, vllm_xargs={})
    logged = ("log", TOO_MUCH[1])
    assert (await through_guard("chat", body, Reply([logged, VALID]))).is_unchanged
    assert (await through_guard("chat", body, Reply([logged, TOO_MUCH]))).calls == []


@pytest.mark.parametrize(("is_locked", "action"), [(False, None), (True, "declined")])
async def test_on_a_locked_server_asking_for_strict_does_not_lift_the_guard(
    server_policy, monkeypatch, is_locked, action
):
    server_policy(Policy("guarded"))
    monkeypatch.setattr(deployment, "locked", is_locked)
    body = request("chat", "1500 of b.", TOOLS, vllm_xargs={"strictui_level": "parameter"})
    assert (await through_guard("chat", body, Reply([TOO_MUCH]))).action == action


@each_api
async def test_on_a_guarded_server_a_request_with_no_tools_gets_no_call(server_policy, api):
    server_policy(Policy("guarded"))
    assert (await through_guard(api, request(api, "Go.", {}, vllm_xargs={}), Reply([VALID]))).calls == []


async def test_a_tool_in_a_namespace_or_in_the_input_is_checked():
    body = request("responses", "1500 of b.", TOOLS)
    body["input"].append(
        {"type": "additional_tools", "tools": [{"type": "namespace", "name": "ward", "tools": body["tools"]}]}
    )
    body["tools"] = []
    respelled = await through_guard("responses", body, Reply([("ward__set_dose", {"drug": "a", "mg": "500"})]))
    assert respelled.calls == [("ward__set_dose", VALID[1])]
    assert respelled.visit.events[0]["output"][0]["namespace"] == "ward"


@pytest.mark.parametrize(
    ("fields", "words"),
    [({"background": True}, "background"), ({"previous_response_id": "r"}, "whole conversation"), ({}, "store: false")],
)
async def test_a_response_that_cannot_be_guarded_is_refused_with_the_reason(monkeypatch, fields, words):
    monkeypatch.setenv("VLLM_ENABLE_RESPONSES_API_STORE", "1")
    done = await through_guard("responses", request("responses", "Go.", TOOLS, **fields), Reply([VALID]))
    assert (done.visit.status, done.app.requests) == (400, []) and words in done.reply.error
    assert (await through_guard("responses", request("responses", "Go.", TOOLS, store=False), Reply([VALID]))).calls


async def test_tokens_are_not_parsed_into_unchecked_calls(server_policy):
    server_policy(Policy("guarded"))
    done = await through_guard("chat", request("chat", "Go.", TOOLS), path="/v1/chat/completions/derender")
    assert (done.visit.status, done.app.requests) == (400, [])


@pytest.mark.parametrize(
    ("path", "body", "is_safe"),
    [
        ("/v1/chat/completions", request("chat", "Go.", TOOLS), True),
        ("/v1/chat/completions/render", {}, True),
        ("/v1/messages/count_tokens", {}, True),
        ("/cohere/v2/chat", {}, False),
        ("/v1/chat/completions", {"messages": [], "tools": [{"of": "another form"}]}, False),
    ],
)
async def test_the_level_hook_learns_whether_the_guard_vouches_for_a_request(server_policy, path, body, is_safe):
    server_policy(Policy("guarded"))
    seen = []

    async def app(scope, receive, send):
        seen.append(asking.is_safe())

    await Visit().run(Guard(app), path, body)
    assert seen == [is_safe] and not asking.is_safe()


async def test_a_policy_that_comes_after_a_hook_did_not_fit_serves_nothing(server_policy, monkeypatch):
    monkeypatch.setattr(fitting, "misfit", "the level hook does not fit")
    plain = request("chat", "Go.", TOOLS, vllm_xargs={})
    assert (await through_guard("chat", plain, Reply([VALID]))).is_unchanged
    assert "level hook" in (await through_guard("chat", request("chat", "Go.", TOOLS))).reply.error
    server_policy(Policy("typed"))
    assert "level hook" in (await through_guard("chat", plain, Reply([VALID]))).reply.error


@pytest.mark.parametrize(("request_id", "kept"), [("strictui-1", 1), ("theirs", 0)])
async def test_what_the_model_wrote_is_kept_only_for_strictuis_own_requests(request_id, kept):
    app = ScriptedApp(in_turn(Reply([TOO_MUCH])))
    await Visit().run(Guard(app), PATHS["chat"], request("chat", "1500 of b.", TOOLS), request_id)
    record = records.find(f"chatcmpl-{request_id}")
    assert (record["guard"]["action"], len(record["attempts"])) == ("declined", kept)
