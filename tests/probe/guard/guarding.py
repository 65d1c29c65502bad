"""The real guard around a scripted app, as a client of each API meets it."""

import json
from dataclasses import dataclass

import pytest

from strictui.model.reply import Reply as Received
from strictui.probe.middleware import Guard
from tests.fakes.asgi import ScriptedApp, Visit
from tests.fakes.server import Reply
from tests.helpers import obj, read_reply

PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
FORCED = {"chat": "required", "responses": "required", "messages": {"type": "any"}}
CLOSED = {"additionalProperties": False}
DOSE = obj(drug={"type": "string"}, mg={"type": "integer", "maximum": 1000}) | CLOSED
each_form = pytest.mark.parametrize(("api", "stream"), [(api, stream) for api in PATHS for stream in (False, True)])


def request(api, history, tools, **fields):
    """`history` is a prompt, or a list of (role, text), where a tool's text is the result of a call before it."""
    turns = [("user", history)] if isinstance(history, str) else history
    body = {"model": "m", "vllm_xargs": {"strictui_level": "guarded"}} | fields
    messages = [message for role, text in turns for message in _messages(api, role, text)]
    if api == "chat":
        offered = [{"type": "function", "function": {"name": name, "parameters": each}} for name, each in tools.items()]
        return body | {"messages": messages, "tools": offered}
    if api == "responses":
        offered = [{"type": "function", "name": name, "parameters": each} for name, each in tools.items()]
        return body | {"input": messages, "tools": offered}
    offered = [{"name": name, "input_schema": each} for name, each in tools.items()]
    return {"max_tokens": 10**6} | body | {"messages": messages, "tools": offered}


def _messages(api, role, text):
    if role != "tool":
        return [{"role": role, "content": text}]
    if api == "chat":
        call = {"id": "h", "type": "function", "function": {"name": "bash", "arguments": "{}"}}
        return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "h", "content": text}]
    if api == "responses":
        call = {"type": "function_call", "call_id": "h", "name": "bash", "arguments": "{}"}
        return [call, {"type": "function_call_output", "call_id": "h", "output": text}]
    use = {"type": "tool_use", "id": "h", "name": "bash", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "h", "content": [{"type": "text", "text": text}]}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]


def in_turn(*replies):
    """A script that gives these replies, and then answers in words that no client should see."""
    waiting = list(replies)
    return lambda body: waiting.pop(0) if waiting else Reply(text="I have done it.")


@dataclass
class Guarded:
    """What came of one request."""

    app: ScriptedApp
    visit: Visit
    reply: Received  # as the app's own reader has it

    @property
    def action(self):
        """None where the reply does not say that the guard stepped in."""
        return self.visit.events[-1].get("strictui_guard", {}).get("action")

    @property
    def calls(self):
        return [(call.name, json.loads(call.arguments)) for call in self.reply.calls]

    @property
    def is_unchanged(self):
        return self.visit.body == self.app.sent[0] and len(self.app.requests) == 1


async def through_guard(api, body, *replies, sizes=(), path=None):
    app = ScriptedApp(in_turn(*replies), sizes)
    visit = await Visit().run(Guard(app), path or PATHS[api], body)
    assert visit.has_ended
    return Guarded(app, visit, read_reply(visit.body, status=visit.status, api=api))


async def rule_on(schema, history, *attempts):
    """A chat request for one tool, to which the model answers with each of some arguments in turn."""
    body = request("chat", history, {"tool": schema})
    return await through_guard("chat", body, *(Reply([("tool", arguments)]) for arguments in attempts))
