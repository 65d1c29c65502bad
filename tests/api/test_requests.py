"""A request of the Responses or the Messages API stays in that API, whatever is done to it."""

import copy
import json
import shlex
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strictui.api.apis import APIS, api_at
from strictui.api.cases import as_recorded, case_from, placed_cases, stored_case
from strictui.api.snippets import as_curl, as_python
from strictui.lanes.registry import LANES
from strictui.model.case import Message, ToolChoice
from strictui.model.reply import Call
from strictui.model.tools import Tool, tools_from
from strictui.playground.conversation import Conversation, Turn
from strictui.playground.toolbox import Toolbox
from strictui.session.asking import ask_lanes
from strictui.util.errors import InputError
from tests.fakes.server import Reply, is_strict
from tests.fakes.xray import GARAGE_XRAY
from tests.helpers import AGENT_REQUESTS, obj

both_apis = pytest.mark.parametrize("api", ["responses", "messages"])
THERMOSTAT = {"responses": "home__set_thermostat", "messages": "set_thermostat"}
USER = [{"role": "user", "content": "Hi."}]
ANTHROPIC_TOOL = {"name": "wave", "input_schema": obj()}
IMAGES = {
    "responses": {"type": "input_image", "image_url": "data:image/png;base64,AAAA"},
    "messages": {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}},
}


def agent_case(api, **fields):
    return case_from(AGENT_REQUESTS[api] | fields, "the test")


def with_image(api):
    request = copy.deepcopy(AGENT_REQUESTS[api])
    request["input" if api == "responses" else "messages"][-1]["content"].append(IMAGES[api])
    return case_from(request, "the test")


def thermostat(body):
    name = body["tools"][0]["function"]["name"] if body["tools"] else "none"
    return Reply([(name, {"room": "kitchen", "degrees": 28 if is_strict(body) else 35})], xray=GARAGE_XRAY)


def posted(server):
    return [(path, json.loads(body)) for method, path, _, body in server.seen if method == "POST"]


@pytest.mark.parametrize(
    ("request_", "api"),
    [
        ({"input": "Hi."}, "responses"),
        ({"previous_response_id": "r1"}, "responses"),
        ({"messages": USER, "system": "Be brief."}, "messages"),
        ({"messages": USER, "max_tokens": 9, "tools": [ANTHROPIC_TOOL]}, "messages"),
        ({"messages": [{"role": "user", "content": [IMAGES["messages"]]}]}, "messages"),
        ({"messages": USER, "strictui": {"api": "messages"}}, "messages"),
        ({"messages": USER, "max_tokens": 9}, "chat"),
        ({"messages": USER, "tools": [ANTHROPIC_TOOL]}, "chat"),
        ({"messages": USER, "max_tokens": 9, "tools": [ANTHROPIC_TOOL], "tool_choice": "required"}, "chat"),
        ({"messages": USER, "strictui": {"version": 1, "api": "messages"}}, "chat"),
        ({"messages": USER, "strictui": {"api": "billing"}}, "chat"),
    ],
)
def test_a_requests_api_is_told_by_its_mark_or_its_shape_and_survives_storing(request_, api):
    case = case_from(request_, "the test")
    assert case.api == api
    assert stored_case(case.to_json()) == case == case_from(json.loads(case.to_line()), "the test")
    assert case.to_json()["strictui"]["version"] == (1 if api == "chat" else 2)


@pytest.mark.parametrize(
    ("request_", "said"),
    [
        ({"input": []}, "needs an input"),
        ({"input": ["Hi."]}, "item 1 of the input needs a role or a type"),
        ({"input": "Hi.", "tools": "wave"}, "tools must be a list"),
        ({"input": "Hi.", "tools": [{"type": "function", "name": "a", "parameters": {"type": "str"}}]}, "tool a"),
        ({"system": "Be brief.", "messages": []}, "not a Messages request"),
        ({"messages": USER, "strictui": {"version": 2, "api": "mesages"}}, "api must be one of chat, responses"),
    ],
)
def test_a_written_request_that_is_malformed_is_refused_by_place(request_, said):
    with pytest.raises(InputError, match=f"^line 4.*{said}"):
        list(placed_cases([("line 4", request_)], Path("s.jsonl")))


@both_apis
def test_the_history_reads_the_same_in_each_api(api):
    case = agent_case(api)
    said = [(each.role, each.text or each.calls[0].name) for each in case.messages if each.text or each.calls]
    assert [each for each in said if each[0] != "developer"] == [
        ("system", "You run the heating."),
        ("user", "Set the office to 21 degrees."),
        ("assistant", THERMOSTAT[api]),
        ("tool", "done"),
        ("user", "Now make the kitchen 35 degrees."),
    ]
    assert (case.params.max_tokens, case.params.temperature, case.replay_obstacle) == (80, 0, None)


@both_apis
def test_writing_back_the_same_messages_and_tools_changes_nothing(api):
    case = with_image(api)
    assert json.dumps(case.with_messages(case.messages).with_tools(case.tools.values()).request) == json.dumps(
        case.request
    )


def test_a_changed_function_stays_in_its_namespace_beside_the_built_in_tools():
    case = agent_case("responses")
    assert (list(case.tools), case.built_in_tools) == (["home__set_thermostat", "note"], ["web_search"])
    changed = case.with_tools([case.tools["home__set_thermostat"].with_schema(obj()), Tool("wave")])
    search, namespace, wave = changed.request["tools"]
    assert (search, wave) == ({"type": "web_search"}, {"type": "function", "name": "wave"})
    assert [(each["name"], each["parameters"]) for each in namespace["tools"]] == [("set_thermostat", obj())]
    assert "strict" not in case.with_strict_marks(False).request["tools"][1]["tools"][0]
    assert "tools" not in case.without_tools().request


def test_a_tool_file_gives_the_functions_of_a_namespace_and_names_what_it_leaves_out():
    notes = []
    tools = tools_from(AGENT_REQUESTS["responses"], "a.json", on_note=notes.append)
    assert [tool.name for tool in tools] == ["home__set_thermostat", "note"]
    assert notes == ["a.json: these built-in tools have no schema, and are left out: web_search."]
    with pytest.raises(InputError, match="only built-in tools"):
        tools_from([{"type": "web_search_20250305", "name": "web_search"}], "a.json")


def test_a_conversation_can_add_and_remove_tools():
    changes = [
        {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": ANTHROPIC_TOOL}},
        {"type": "tool_removal", "tool": {"type": "tool_reference", "name": "set_thermostat"}},
    ]
    assert list(agent_case("messages", messages=[*USER, {"role": "system", "content": changes}]).tools) == ["wave"]


@both_apis
@pytest.mark.parametrize("choice", [None, ToolChoice("required"), ToolChoice("none"), ToolChoice("named", "wave")])
@pytest.mark.parametrize("parallel", [None, False])
def test_parameters_read_back_as_they_were_set(api, choice, parallel):
    wanted = {"temperature": 0.5, "max_tokens": 7, "thinking": False, "parallel_calls": parallel}
    params = agent_case(api).with_params(tool_choice=choice, **wanted).params
    assert {name: getattr(params, name) for name in wanted} == wanted
    assert (params.tool_choice or ToolChoice("auto")) == (choice or ToolChoice("auto"))


def test_a_parameter_that_an_api_lacks_is_refused_and_not_dropped():
    with pytest.raises(InputError, match="The Messages API has no seed"):
        agent_case("messages").with_params(seed=1)


def test_results_go_back_in_one_message_and_broken_arguments_inside_an_object():
    calls = (Call("wave", "{}", "a"), Call("wave", '{"x', "b"))
    results = [Message("tool", "ok", call_id=call.id) for call in calls]
    case = agent_case("messages").followed_by(Message("assistant", calls=calls), *results, Message("user", "Next."))
    reply, answer = case.request["messages"][-2:]
    assert [block["input"] for block in reply["content"]] == [{}, {"invalid_arguments": '{"x'}]
    assert [block["type"] for block in answer["content"]] == ["tool_result", "tool_result", "text"]


@both_apis
async def test_every_lane_sends_the_request_in_its_own_api_with_its_image(api, server, attached):
    server.script = thermostat
    results = await ask_lanes(await attached(), with_image(api), LANES, xray=True)
    by_lane = {result.label: result for result in results}
    assert not [result.error for result in results if result.error]
    assert (by_lane["loose"].outcome, by_lane["loose"].masked) == ("invalid", False)
    strict = by_lane["strict"]
    assert (strict.outcome, strict.calls[0].name, strict.mask.total_ms) == ("valid", THERMOSTAT[api], 4.5)
    assert strict.xray.tokens
    assert {api_at(path).name for path, _ in posted(server)} == {api}
    assert all(json.dumps(IMAGES[api]) in json.dumps(body) for _, body in posted(server))
    assert not any(body.get("store") for _, body in posted(server))


@pytest.mark.parametrize(
    ("api", "fields", "said"),
    [
        ("responses", {"previous_response_id": "r1"}, "previous_response_id"),
        ("responses", {"conversation": {"id": "c"}}, "conversation"),
        ("responses", {"input": [{"type": "item_reference", "id": "m1"}, *USER]}, "refers to an item"),
        ("responses", {"input": [{"id": "m1"}, *USER]}, "refers to an item"),
        ("messages", {"thread": {"type": "continue", "previous_message_id": "m1"}}, "thread=False"),
    ],
)
async def test_a_turn_whose_history_is_elsewhere_says_why_and_is_not_sent(api, fields, said, server, attached):
    for result in await ask_lanes(await attached(), agent_case(api, **fields), LANES):
        assert result.outcome == "error" and "cannot be replayed" in result.error and said in result.error
    assert not posted(server)


@pytest.mark.parametrize(
    ("api", "streamed"),
    [
        ("responses", Reply(then="drop")),
        ("messages", Reply(body=b'event: error\ndata: {"type": "error", "error": {"message": "2 validation errors"}}')),
    ],
)
async def test_a_refusal_that_a_stream_hides_is_asked_for_whole(api, streamed, server, attached):
    server.script = lambda body: streamed if body.get("stream") else Reply(status=400, text="Invalid structural tag")
    (result,) = await ask_lanes(await attached(), agent_case(api), ["strict"])
    assert result.error.startswith("HTTP 400: Invalid structural tag") and len(result.attempts) == 1


async def test_a_server_that_would_run_a_built_in_tool_is_not_asked(server, attached):
    server.flags = {"tool-server": True}
    (result,) = await ask_lanes(await attached(), agent_case("responses"), ["as_is"])
    assert "would run web_search itself" in result.error and not posted(server)


@pytest.mark.parametrize("tool", [{"type": "code_interpreter"}, {"type": "mcp", "server_label": "container"}])
async def test_nor_is_one_of_which_that_cannot_be_told(server, attached, tool):
    server.probe = False
    case = case_from({"input": "Hi.", "tools": [tool]}, "a request")
    (result,) = await ask_lanes(await attached(), case, ["as_is"])
    assert "itself, and without the probe that cannot be told" in result.error and not posted(server)
    (result,) = await ask_lanes(await attached(), agent_case("responses"), ["as_is"])
    assert result.error is None  # vLLM runs no plain web_search


def test_taking_keys_out_changes_nothing_that_the_model_reads():
    schema = {"type": "object", "properties": {"password": {"default": "x"}, "api_key": {"enum": ["sk-" + "a" * 20]}}}
    body = {
        "input": "Log in with password=hunter2 at https://me:hunter2@host.",
        "tools": [{"type": "function", "name": "log_in", "parameters": schema}],
        "chat_template_kwargs": {"token": "x"},
        "prompt_cache_key": "mine",
        "max_output_tokens": 5,
    }
    assert body.items() <= as_recorded(body, "responses").items()


def test_a_remote_servers_login_is_not_recorded():
    login = {"authorization": "sk-1", "headers": {"X-Key": "sk-2"}, "server_url": "https://me:sk-3@h/mcp?key=sk-4"}
    line = as_recorded({"input": "Hi.", "api_key": "sk-5", "tools": [{"type": "mcp"} | login]}, "responses")
    assert line["tools"] == [{"type": "mcp", "server_url": "https://h/mcp"}] and "sk-" not in json.dumps(line)
    remote = {"type": "url", "url": "https://h/mcp", "authorization_token": "sk-6"}
    assert "sk-" not in json.dumps(as_recorded({"messages": USER, "mcp_servers": [remote]}, "messages"))


_TOP_KEYS = ["messages", "input", "tools", "system", "instructions", "tool_choice", "strictui", "thread"]
_KEYS = ["role", "type", "content", "name", "function", "parameters", "input_schema", "tools", "tool", "version"]
_WORDS = ["user", "function", "namespace", "custom", "tool_use", "tool_result", "function_call", "web_search"]
_ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(0, 3) | st.sampled_from(_WORDS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS), inner, max_size=4),
    max_leaves=14,
)


@given(st.sampled_from(sorted(APIS)), st.dictionaries(st.sampled_from(_TOP_KEYS), _ANYTHING))
def test_whatever_an_agent_posts_is_read_back_from_a_recording(api, body):
    case = case_from(json.loads(json.dumps(as_recorded(body, api))), "the test")
    assert (case.api, case.is_recorded) == (api, True)
    assert isinstance(case.prompt + case.last_message.text + case.params.tool_mode, str)
    assert stored_case(case.to_json()).request == case.request
    if case.replay_obstacle is None:
        changed = case.with_tools(case.tools.values()).with_strict_marks(True).with_text_appended("!")
        assert changed.followed_by(Message("user", "Next.")).prompt.endswith("Next.")
    with suppress(InputError):  # from a person's file it may be refused, but only in words
        case_from(body, "the test")


@both_apis
async def test_the_playground_goes_on_in_a_turns_api_until_it_starts_afresh(api, server, attached):
    server.script = thermostat
    case = agent_case(api)
    turn = Turn(case, await ask_lanes(await attached(), case, ["strict"]))
    conversation = Conversation(Toolbox("mine", [Tool("wave")]))
    conversation.go_on_from(turn)
    following = conversation.case_after("done")
    assert following.api == api and following.request["tools"] == case.request["tools"]
    assert [message.role for message in following.messages[-3:]] == ["user", "assistant", "tool"]
    conversation.start_afresh()
    fresh = conversation.next_case("Hi.")
    assert (fresh.api, list(fresh.tools), fresh.params.max_tokens) == ("chat", ["wave"], 80)
    conversation.go_on_from(turn)
    assert conversation.case_after("done").request["tools"] == case.request["tools"]


@both_apis
def test_snippets_send_the_request_to_its_own_route(api, server):
    body = agent_case(api).body_for("tiny", stream=False)
    _, _, url, *_, data = shlex.split(as_curl(server.url, APIS[api], body, with_key=False))
    assert (url, json.loads(data)) == (server.url + APIS[api].route, body)
    exec(as_python(server.url, APIS[api], body), {})
    assert posted(server) == [(APIS[api].route, body)]
