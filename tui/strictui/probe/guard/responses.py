"""The Responses API, as the guard reads and rewrites it."""

import json
import os
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...util.jsondata import Json
from .wire import Call, Choice, Ending, Feedback, Request, Stream, WholeReply, after_text, text_of

_CALL_ITEMS = ("function_call", "custom_tool_call", "tool_search_call")  # those that a client runs
_LAST_EVENTS = ("response.completed", "response.incomplete")
_SEARCH_TOOL = "tool_search"  # the function as which vLLM shows a client's own search for tools
_STORE_VARIABLE = "VLLM_ENABLE_RESPONSES_API_STORE"


def _whole_name(namespace: str | None, name: str) -> str:
    return f"{namespace}__{name}" if namespace else name


def _call_in(item: Json) -> Call:
    call_id = item.get("call_id") or ""
    if item["type"] == "tool_search_call":
        return Call(_SEARCH_TOOL, json.dumps(item.get("arguments"), ensure_ascii=False), call_id, item)
    name = _whole_name(item.get("namespace"), item["name"])
    if item["type"] == "custom_tool_call":  # its input is free text
        return Call(name, json.dumps({"input": item.get("input")}, ensure_ascii=False), call_id, item)
    return Call(name, item.get("arguments") or "", call_id, item)


def _written(call: Call) -> Json:
    if call.item["type"] == "custom_tool_call":
        return call.item
    is_search = call.item["type"] == "tool_search_call"
    return call.item | {"arguments": json.loads(call.arguments) if is_search else call.arguments}


def _first_call(output: list[Json]) -> int:
    return next((index for index, item in enumerate(output) if item["type"] in _CALL_ITEMS), len(output))


def _text_in(items: list[Json]) -> str:
    return "".join(text_of(item.get("content")) for item in items if item["type"] == "message")


def _choice_in(response: Json) -> Choice:
    later = response["output"][_first_call(response["output"]) :]
    calls = [_call_in(item) for item in later if item["type"] in _CALL_ITEMS]
    return Choice(calls, response.get("status") == "incomplete", _text_in(later))


def _new_items(earlier: list[Json], ending: Ending) -> list[Json]:
    """The items of an ending, which follows some earlier ones."""
    items = list(map(_written, ending.calls))
    if text := after_text(bool(_text_in(earlier).strip()), ending):
        part: Json = {"type": "output_text", "text": text, "annotations": [], "logprobs": None}
        message = {"type": "message", "id": f"msg_{uuid.uuid4().hex[:16]}", "role": "assistant"}
        items.append(message | {"status": "completed", "content": [part]})
    return items


class _Response(WholeReply):
    def choices(self) -> dict[int, Choice]:
        return {0: _choice_in(self.body)}

    def rewritten(self, endings: dict[int, Ending], usage: Json | None) -> Json:
        earlier = self.body["output"][: _first_call(self.body["output"])]
        return self.body | {"output": earlier + _new_items(earlier, endings[0]), "usage": usage}


class _Events(Stream):
    """A client may read a call from its deltas, from its item once that is done, or from the last event."""

    def __init__(self) -> None:
        super().__init__()
        self._items: dict[int, Json] = {}  # as last seen, by their indexes
        self._pieces: dict[int, list[str]] = defaultdict(list)  # of each function call's arguments
        self._last: Json = {}

    def _read(self, event: Json) -> None:
        match event.get("type"):
            case "response.created":
                self.id = event["response"]["id"]
            case "response.output_item.added" | "response.output_item.done":
                self._items[event["output_index"]] = event["item"]
            case "response.function_call_arguments.delta":
                self._pieces[event["output_index"]].append(event["delta"])
            case kind if kind in _LAST_EVENTS:
                self._last = event

    def _has_call(self, event: Json) -> bool:
        items = event["response"]["output"] if event is self._last else [event.get("item") or {}]
        return bool(self._pieces) or any(item.get("type") in _CALL_ITEMS for item in items)

    @property
    def is_complete(self) -> bool:
        return bool(self._last) and self._last["response"].get("status") in ("completed", "incomplete")

    @property
    def usage(self) -> Json | None:
        usage: Json | None = self._last.get("response", {}).get("usage")
        return usage

    def choices(self) -> dict[int, Choice]:
        response = self._last.get("response") or {"output": []}
        final = _choice_in(response)
        return {0: final if final.calls else _choice_in(response | {"output": list(self._items.values())})}

    def is_ambiguous(self) -> bool:
        streamed = {index: _call_in(item) for index, item in self._items.items() if item["type"] in _CALL_ITEMS}
        done = [(call.name, _meaning(call.arguments)) for call in streamed.values()]
        final = [(call.name, _meaning(call.arguments)) for call in self.choices()[0].calls]
        return done != final or any(
            index not in streamed or _meaning("".join(pieces)) != _meaning(streamed[index].arguments)
            for index, pieces in self._pieces.items()
        )

    def _sent_items(self) -> dict[int, Json]:
        """The items that come before the first call."""
        items = list(self._items.items())
        return dict(items[: _first_call([item for _, item in items])])

    def rewritten(self, endings: dict[int, Ending], usage: Json | None) -> list[Json]:
        sent = self._sent_items()
        earlier = list(sent.values())
        items = _new_items(earlier, endings[0])
        events = [event for event in self.held if event.get("output_index") in sent]
        for index, item in enumerate(items, max(sent, default=-1) + 1):
            events += [event | {"output_index": index} for event in _events_of(item)]
        events.append(self._last | {"response": self._last["response"] | {"output": earlier + items, "usage": usage}})
        return [event | {"sequence_number": number} for number, event in enumerate(events, self._next_number())]

    def _next_number(self) -> int:
        return int(self.held[0].get("sequence_number", 0)) if self.held else 0

    def error_event(self, status: int, message: str) -> Json:
        """It has the fields of the API's own event, and the `error` for which OpenAI's client raises."""
        fields = {"code": str(status), "message": message, "param": None, "sequence_number": self._next_number()}
        return {"type": "error"} | fields | ResponsesRequest.error(status, message)


def _meaning(arguments: str) -> Any:
    """What tells two spellings of some arguments apart, other than their layout."""
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(arguments, object_pairs_hook=lambda pairs: {"pairs": pairs}))
    return arguments


def _events_of(item: Json) -> Iterator[Json]:
    """The events that stream one whole item."""
    place = {"item_id": item.get("id")}
    empty: Json = {}
    filling: list[Json] = []
    if item["type"] == "function_call":
        empty = {"arguments": "", "status": "in_progress"}
        whole = {"arguments": item["arguments"], "name": item["name"]}
        filling = [
            {"type": "response.function_call_arguments.delta", "delta": item["arguments"]},
            {"type": "response.function_call_arguments.done"} | whole,
        ]
    elif item["type"] == "message":
        [part] = item["content"]
        empty = {"content": [], "status": "in_progress"}
        place["content_index"] = 0
        filling = [
            {"type": "response.content_part.added", "part": part | {"text": ""}},
            {"type": "response.output_text.delta", "delta": part["text"], "logprobs": []},
            {"type": "response.output_text.done", "text": part["text"], "logprobs": []},
            {"type": "response.content_part.done", "part": part},
        ]
    yield {"type": "response.output_item.added", "item": item | empty}
    yield from (event | place for event in filling)
    yield {"type": "response.output_item.done", "item": item}


def _schemas(tools: list[Json], namespace: str | None = None) -> dict[str, Json]:
    schemas: dict[str, Json] = {}
    for tool in tools:
        if tool["type"] == "namespace":
            schemas |= _schemas(tool["tools"], tool["name"])
        elif tool["type"] in ("function", "custom"):
            schemas[_whole_name(namespace, tool["name"])] = tool.get("parameters") or {}
        elif tool["type"] == "tool_search":
            schemas[_SEARCH_TOOL] = tool.get("parameters") or {}
    return schemas


class ResponsesRequest(Request):
    """A request for a response."""

    NAME = "responses"
    WHOLE = _Response
    STREAM = _Events

    def _items(self) -> list[Json]:
        given = self.body["input"]
        return [{"role": "user", "content": given}] if isinstance(given, str) else given

    def schemas(self) -> dict[str, Json]:
        """Tools may also come in the input. Of two with one name, the one that vLLM keeps comes last here."""

        def tools_of(kind: str) -> list[Json]:
            return [tool for item in self._items() if item.get("type") == kind for tool in item.get("tools") or []]

        return _schemas(
            [*tools_of("tool_search_output"), *(self.body.get("tools") or []), *tools_of("additional_tools")]
        )

    def user_messages(self) -> list[str]:
        return [text_of(item.get("content")) for item in self._items() if item.get("role") == "user"]

    @property
    def forces_a_call(self) -> bool:
        choice = self.body.get("tool_choice")
        mode = choice.get("mode", "required") if isinstance(choice, dict) else choice
        return mode == "required"

    @property
    def token_limit(self) -> int | None:
        return self.body.get("max_output_tokens")

    def followed_by(self, feedback: list[Feedback]) -> Json:
        calls = [
            {"type": "function_call", "call_id": each.call.id, "name": each.call.name, "arguments": each.call.arguments}
            for each in feedback
        ]
        results = [
            {"type": "function_call_output", "call_id": each.call.id, "output": each.result} for each in feedback
        ]
        return {"input": [*self._items(), *calls, *results], "tool_choice": "auto"}

    def obstacle(self) -> str | None:
        if self.body.get("background"):
            return "A background response is fetched later, when its calls cannot be held back. Remove background."
        for key in ("previous_response_id", "previous_input_messages"):
            if self.body.get(key):
                return (
                    f"With {key}, the guard cannot see what the user asked for. Send the whole conversation as input."
                )
        if os.environ.get(_STORE_VARIABLE, "0") not in ("", "0") and self.body.get("store", True):
            return "A stored response would keep the calls as the model wrote them. Send store: false."
        return None
