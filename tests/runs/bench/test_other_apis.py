"""A recording of any API replays to a verdict, whatever else it holds."""

import json

import pytest

from strictui.api.cases import as_recorded
from tests.fakes.server import Reply, is_proof, is_strict, recorded
from tests.helpers import AGENT_REQUESTS, obj, write_lines


def bending(body):
    if is_proof(body):
        return recorded(body)
    name = body["tools"][0]["function"]["name"]
    return Reply([(name, {"room": "kitchen", "degrees": 28 if is_strict(body) else 35})])


def test_a_recording_of_both_apis_gets_a_verdict_and_every_export(cli, server, tmp_path):
    server.script = bending
    lines = [as_recorded(request, api) for api, request in AGENT_REQUESTS.items()]
    done = cli("bench", write_lines(tmp_path / "agent.jsonl", lines), "--url", server.url, "--json")
    assert done.status == 0, done.err
    assert done.json["lanes"]["strict"]["harmed_turns"] == 2
    assert {"home__set_thermostat", "set_thermostat"} <= done.json["advice"].keys()
    for name in ("out.html", "out.md", "out.jsonl"):
        assert cli("runs", "export", done.json["run"], "-o", name).status == 0
        assert "home__set_thermostat" in (tmp_path / name).read_text()


@pytest.mark.parametrize(
    "broken",
    [
        {"parameters": obj(room={"type": "str"})},
        {"parameters": obj(room={"$ref": "https://example.invalid/room.json"})},
        {"parameters": "none"},
    ],
)
def test_only_a_call_to_a_tool_with_a_broken_schema_is_unknown(cli, server, tmp_path, caplog, broken):
    server.script = bending
    sound = AGENT_REQUESTS["responses"]["tools"][1]
    unusable = {"type": "function", "name": "odd"} | broken
    bodies = [AGENT_REQUESTS["responses"] | {"tools": tools} for tools in ([sound, unusable], [unusable, sound])]
    lines = [as_recorded(body, "responses") for body in [*bodies, {"nothing": "at all"}]]
    done = cli("bench", write_lines(tmp_path / "agent.jsonl", lines), "--url", server.url, "--json")
    strict = done.json["lanes"]["strict"]
    assert (strict["harmed_turns"], strict["unknown_turns"]) == (1, 2)
    assert done.json["advice"]["odd"]["level"] is None and "The strictui guard failed" not in caplog.text
    assert cli("runs", "export", done.json["run"], "-o", "out.html").status == 0


@pytest.mark.parametrize("api", ["responses", "messages"])
def test_ask_sends_a_request_in_its_own_api(cli, server, tmp_path, api):
    server.script = bending
    (tmp_path / "request.json").write_text(json.dumps(AGENT_REQUESTS[api], indent=2))
    done = cli("ask", "--request", "request.json", "--url", server.url, "--json")
    assert [lane["outcome"] for lane in done.json["lanes"]] == ["invalid", "valid"]
    assert [path for _, path, _, body in server.seen if b"kitchen 35" in body] == [f"/v1/{api}"] * 2


def test_ask_says_at_once_why_a_request_cannot_be_replayed(cli, server, tmp_path):
    (tmp_path / "request.json").write_text(json.dumps(AGENT_REQUESTS["responses"] | {"previous_response_id": "r"}))
    done = cli("ask", "--request", "request.json", "--url", server.url)
    assert done.status == 2 and "previous_response_id" in done.err and not server.seen
