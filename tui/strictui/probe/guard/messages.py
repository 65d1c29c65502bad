"""The Messages API, as the guard reads and rewrites it."""

import json
from collections.abc import Iterator

from ...util.jsondata import Json
from .wire import Call, Choice, Ending, Feedback, Request, Stream, WholeReply, after_text, text_of


def _written(call: Call) -> Json:
    return {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}


def _stop(ending: Ending) -> Json:
    """The fields that say why a message ended, where they change."""
    if ending.calls:
        return {}
    return {"stop_reason": "max_tokens" if ending.is_cut else "end_turn", "stop_sequence": None}


class _Message(WholeReply):
    def _first_call(self) -> int:
        blocks = self.body["content"]
        return next((index for index, block in enumerate(blocks) if block["type"] == "tool_use"), len(blocks))

    def choices(self) -> dict[int, Choice]:
        later = self.body["content"][self._first_call() :]
        uses = [block for block in later if block["type"] == "tool_use"]
        calls = [Call(use["name"], json.dumps(use.get("input", {}), ensure_ascii=False), use["id"]) for use in uses]
        is_cut = self.body.get("stop_reason") == "max_tokens" or self._used_limit("output_tokens")
        return {0: Choice(calls, is_cut, text_of(later))}

    def rewritten(self, endings: dict[int, Ending], usage: Json | None) -> Json:
        ending = endings[0]
        blocks = self.body["content"][: self._first_call()]
        text = after_text(bool(text_of(blocks).strip()), ending)
        blocks += map(_written, ending.calls)
        if text:
            blocks.append({"type": "text", "text": text})
        return self.body | _stop(ending) | {"content": blocks, "usage": usage}


class _Events(Stream):
    def __init__(self) -> None:
        super().__init__()
        self._uses: dict[int, Json] = {}  # each tool_use block as it starts, by its index
        self._pieces: dict[int, list[str]] = {}  # of those blocks' arguments
        self._has_text = False  # before the first call
        self._later_text = ""
        self._last_delta: Json = {}
        self._has_stopped = False

    def _read(self, event: Json) -> None:
        match event.get("type"):
            case "message_start":
                self.id = event["message"]["id"]
            case "content_block_start" if event["content_block"]["type"] == "tool_use":
                self._uses[event["index"]] = event["content_block"]
                self._pieces[event["index"]] = []
            case "content_block_delta" if event["index"] in self._uses:
                self._pieces[event["index"]].append(event["delta"].get("partial_json") or "")
            case "content_block_delta" if self._uses:
                self._later_text += event["delta"].get("text") or ""
            case "content_block_delta":
                self._has_text |= bool((event["delta"].get("text") or "").strip())
            case "message_delta":
                self._last_delta = event
            case "message_stop":
                self._has_stopped = True

    def _has_call(self, event: Json) -> bool:
        return bool(self._uses)

    @property
    def _stop_reason(self) -> str | None:
        reason: str | None = self._last_delta.get("delta", {}).get("stop_reason")
        return reason

    @property
    def is_complete(self) -> bool:
        return self._has_stopped and self._stop_reason is not None

    @property
    def usage(self) -> Json | None:
        return self._last_delta.get("usage")

    def choices(self) -> dict[int, Choice]:
        calls = []
        for index, use in self._uses.items():
            arguments = "".join(self._pieces[index]) or json.dumps(use.get("input", {}), ensure_ascii=False)
            calls.append(Call(use["name"], arguments, use["id"]))
        return {0: Choice(calls, self._stop_reason == "max_tokens", self._later_text)}

    def rewritten(self, endings: dict[int, Ending], usage: Json | None) -> list[Json]:
        ending = endings[0]
        events = []
        for index, (block, delta) in enumerate(self._blocks(ending), min(self._uses)):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events.append({"type": "content_block_delta", "index": index, "delta": delta})
            events.append({"type": "content_block_stop", "index": index})
        last_delta = self._last_delta | {"delta": self._last_delta["delta"] | _stop(ending), "usage": usage}
        return [*events, last_delta, {"type": "message_stop"}]

    def _blocks(self, ending: Ending) -> Iterator[tuple[Json, Json]]:
        """Each block of an ending as it starts, with the one delta that fills it."""
        for call in ending.calls:
            block = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
            yield block, {"type": "input_json_delta", "partial_json": call.arguments}
        if ending.text:
            yield {"type": "text", "text": ""}, {"type": "text_delta", "text": after_text(self._has_text, ending)}

    def error_event(self, status: int, message: str) -> Json:
        return MessagesRequest.error(status, message)


class MessagesRequest(Request):
    """A request for a message."""

    NAME = "messages"
    WHOLE = _Message
    STREAM = _Events

    def schemas(self) -> dict[str, Json]:
        tools = list(self.body.get("tools") or [])
        for message in self.body["messages"]:  # a tool may be added along the way
            blocks = [] if isinstance(message["content"], str) else message["content"]
            additions = [block["tool"] for block in blocks if block.get("type") == "tool_addition"]
            tools += [addition["definition"] for addition in additions if "definition" in addition]
        return {tool["name"]: tool.get("input_schema") or {} for tool in tools}

    def user_messages(self) -> list[str]:
        return [text_of(message["content"]) for message in self.body["messages"] if message["role"] == "user"]

    @property
    def forces_a_call(self) -> bool:
        return (self.body.get("tool_choice") or {}).get("type") in ("any", "tool")

    @property
    def token_limit(self) -> int | None:
        return self.body.get("max_tokens")

    def followed_by(self, feedback: list[Feedback]) -> Json:
        calls = {"role": "assistant", "content": [_written(each.call) for each in feedback]}
        results = [{"type": "tool_result", "tool_use_id": each.call.id, "content": each.result} for each in feedback]
        return {
            "messages": [*self.body["messages"], calls, {"role": "user", "content": results}],
            "tool_choice": (self.body.get("tool_choice") or {}) | {"type": "auto"},
        }

    @staticmethod
    def error(status: int, message: str) -> Json:
        kind = "invalid_request_error" if status < 500 else "api_error"
        return {"type": "error", "error": {"type": kind, "message": message}}
