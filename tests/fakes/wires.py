"""How the scripted servers write a Reply in each API."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest

from tests.fakes import other_apis


def _finish(reply):
    return reply.finish or ("tool_calls" if reply.calls else "stop")


def _usage(replies):
    return {"prompt_tokens": 100, "completion_tokens": sum(len(list(reply.deltas())) for reply in replies)}


def _whole_choice(index, reply):
    calls = [
        {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": text}}
        for n, (name, text) in enumerate(reply.written_calls())
    ]
    message = {"role": "assistant", "content": reply.text, "tool_calls": calls}
    return {
        "index": index,
        "message": message,
        "finish_reason": _finish(reply),
        "logprobs": {"content": reply.logprobs},
    }


def whole_completion(reply, reply_id, *others):
    """`others` are the further choices."""
    replies = [reply, *others]
    return {"id": reply_id, "choices": [_whole_choice(*each) for each in enumerate(replies)], "usage": _usage(replies)}


def completion_events(reply, reply_id, *others):
    """The events of the reply as it is written, and those that end it. Several choices take turns."""
    replies = [reply, *others]
    steps = zip_longest(*(each.deltas() for each in replies))
    written = [{"index": index, "delta": delta} for step in steps for index, delta in enumerate(step) if delta]
    endings = [{"index": index, "delta": {}, "finish_reason": _finish(each)} for index, each in enumerate(replies)]
    events, ending = ([{"id": reply_id, "choices": [choice]} for choice in part] for part in (written, endings))
    return events, [*ending, {"id": reply_id, "choices": [], "usage": _usage(replies)}]


@dataclass
class Wire:
    """How the server speaks one API."""

    as_chat: Callable
    whole: Callable
    events: Callable

    def event_bytes(self, event):
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n".encode()


CHAT_WIRE = Wire(lambda body: body, whole_completion, completion_events)
RESPONSES_WIRE = Wire(other_apis.responses_as_chat, other_apis.whole_response, other_apis.response_events)
MESSAGES_WIRE = Wire(other_apis.messages_as_chat, other_apis.whole_message, other_apis.message_events)
WIRES = {"/v1/chat/completions": CHAT_WIRE, "/v1/responses": RESPONSES_WIRE, "/v1/messages": MESSAGES_WIRE}
