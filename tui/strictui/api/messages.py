"""The Messages API: its requests and its replies."""

import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

from strictui.api.reader import GrowingCall, ReplyReader, arguments_in, as_text, token_count
from strictui.api.wire_case import (
    WireCase,
    edited_entry,
    messages_flaw,
    objects_in,
    text_of,
    whole_number,
    with_fields,
    with_text_at_end,
)
from strictui.model.case import Message, Params, ToolChoice
from strictui.model.reply import Call
from strictui.model.tools import Tool
from strictui.util.jsondata import Json, dumps

DEFAULT_MAX_TOKENS = 1024  # the API needs a limit
OWN_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking", "image", "server_tool_use")  # chat has none
_NO_PARALLEL = "disable_parallel_tool_use"
_MODE_OF_TYPE = {"auto": "auto", "any": "required", "none": "none", "tool": "named"}
_TYPE_OF_MODE = {mode: kind for kind, mode in _MODE_OF_TYPE.items()}

# Why a reply ended, in the words of the chat API, which the checks and the JSON use.
_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "tool_calls",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
}
_PROMPT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class MessagesCase(WireCase):
    """A case whose request is for a message. A tool's result is a message of its own here, and a block on the wire."""

    api = "messages"
    PARAM_KEYS: ClassVar = {"temperature": "temperature", "max_tokens": "max_tokens"}

    @classmethod
    def _tool_entries(cls, request: Json) -> list[Json]:
        """A conversation can add and remove tools as it goes."""
        entries = objects_in(request.get("tools"))
        removed = set()
        for block in _blocks(request):
            change = block.get("tool")
            if not isinstance(change, dict):
                continue
            if block.get("type") == "tool_removal":
                removed.add(str(change.get("name")))
            elif isinstance(definition := change.get("definition"), dict):
                entries.append(definition)
                removed.discard(str(definition.get("name")))
            else:
                removed.discard(str(change.get("name")))
        return [entry for entry in entries if str(entry.get("name")) not in removed]

    def _conversation_flaw(self) -> str | None:
        return messages_flaw(self.request.get("messages"), "Messages")

    def _state_on_server(self) -> str | None:
        thread = self.request.get("thread")
        if isinstance(thread, dict) and thread.get("previous_message_id"):
            return (
                "it continues a thread, whose history is not in it. vLLM keeps no threads, so have the agent send its "
                "whole history, as the anthropic package's tool runner does with thread=False."
            )
        return None

    @cached_property
    def messages(self) -> list[Message]:
        messages = []
        if system := self.request.get("system"):
            messages.append(Message("system", text_of(system), wire={"system": system}))
        for written in objects_in(self.request.get("messages")):
            messages += _read_messages(written)
        return messages

    @property
    def _choice(self) -> Json:
        choice = self.request.get("tool_choice")
        return choice if isinstance(choice, dict) else {}

    @cached_property
    def params(self) -> Params:
        choice = self._choice
        mode = _MODE_OF_TYPE.get(str(choice.get("type")))
        return Params(
            temperature=self.request.get("temperature"),
            max_tokens=whole_number(self.request.get("max_tokens")),
            tool_choice=ToolChoice(mode, str(choice.get("name")) if mode == "named" else None) if mode else None,
            parallel_calls=not choice[_NO_PARALLEL] if _NO_PARALLEL in choice else None,
            thinking=self._thinking,
        )

    def with_messages(self, messages: Iterable[Message]) -> Self:
        system = None
        written: list[Json] = []
        follows_result = False
        for position, message in enumerate(messages):
            if message.wire is not None and message.wire.keys() == {"system"}:
                system = message.wire["system"]
            elif message.wire is None and message.role == "system" and position == 0:
                system = message.text
            elif follows_result and message.role in ("tool", "user"):  # the API wants them in one message
                more = _as_blocks(_write_message(message).get("content"))
                written[-1] = written[-1] | {"content": [*written[-1]["content"], *more]}
            else:
                written.append(_write_message(message))
            follows_result = message.role == "tool"
        return self._with_fields({"system": system, "messages": written})

    def with_text_appended(self, text: str) -> Self:
        *earlier, last = self.request["messages"]
        longer = last | {"content": with_text_at_end(last.get("content"), text, "text")}
        return self._with_fields({"messages": [*earlier, longer]})

    def _entries_for(self, tools: dict[str, Tool]) -> list[Json]:
        entries = []
        for entry in objects_in(self.request.get("tools")):
            name = str(entry.get("name"))
            if self._is_dropped_fault(entry, tools):
                continue
            if name not in self.tools:
                entries.append(entry)
            elif name in tools:
                entries.append(edited_entry(entry, self.tools[name], tools[name], "input_schema"))
        for name, tool in tools.items():
            if name not in self.tools:
                fields = {"description": tool.description, "input_schema": tool.schema, "strict": tool.strict}
                entries.append(tool.faulty_entry or with_fields({"name": name}, fields))
        return entries

    def _marked(self, entry: Json, mark: bool | None) -> Json:
        return with_fields(entry, {"strict": mark}) if "input_schema" in entry else entry

    def _fields_for(self, param: str, value: Any) -> Json:
        """The choice of a tool and the switch for parallel calls share one field."""
        if param == "tool_choice":
            fields = {"type": value and _TYPE_OF_MODE[value.mode], "name": value and value.name}
        elif param == "parallel_calls":
            fields = {_NO_PARALLEL: None if value is None else not value}
        else:
            return super()._fields_for(param, value)
        choice = with_fields(self._choice, fields)
        is_default = not choice or (value is None and choice == {"type": "auto"})
        return {"tool_choice": None if is_default else {"type": "auto"} | choice}

    def body_for(self, model: str, *, stream: bool) -> Json:
        fields = {"max_tokens": self.request.get("max_tokens", DEFAULT_MAX_TOKENS), "stream": stream or None}
        return with_fields({"model": model, **self.request}, fields)


def looks_like_messages(request: Json) -> bool:
    """Whether a request that has `messages` is of this API. One that could be a chat request is taken for one."""
    messages = objects_in(request.get("messages"))
    tools = objects_in(request.get("tools"))
    has_chat_calls = any(message.get("role") == "tool" or "tool_calls" in message for message in messages)
    if has_chat_calls or any("function" in tool for tool in tools) or isinstance(request.get("tool_choice"), str):
        return False
    if request.get("system") or any(block.get("type") in OWN_BLOCKS for block in _blocks(request)):
        return True
    return "max_tokens" in request and "seed" not in request and any("input_schema" in tool for tool in tools)


def _blocks(request: Json) -> Iterator[Json]:
    for message in objects_in(request.get("messages")):
        yield from objects_in(message.get("content"))


def _as_blocks(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [{"type": "text", "text": text_of(content)}]


def _read_messages(written: Json) -> list[Message]:
    """One message of the wire's: each tool's result in it, and then the rest, as vLLM orders them."""
    role = str(written.get("role"))
    content = written.get("content")
    if not isinstance(content, list):
        return [Message(role, text_of(content), wire=written)]
    messages = []
    others = []
    for block in objects_in(content):
        if block.get("type") == "tool_result":
            alone = written | {"content": [block]}
            messages.append(Message("tool", text_of(block.get("content")), (), str(block.get("tool_use_id")), alone))
        else:
            others.append(block)
    if others or not messages:
        text = text_of([block for block in others if "text" in block])
        calls = tuple(_read_call(block) for block in others if block.get("type") == "tool_use")
        messages.append(Message(role, text, calls, wire=written | {"content": others}))
    return messages


def _read_call(block: Json) -> Call:
    return Call(str(block.get("name", "")), dumps(block.get("input", {})), str(block.get("id", "")))


def _write_message(message: Message) -> Json:
    if message.wire is not None:
        return message.wire
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": message.call_id, "content": message.text}
        return {"role": "user", "content": [result]}
    if not message.calls:
        return {"role": message.role, "content": message.text}
    blocks = _as_blocks(message.text) if message.text else []
    for call in message.calls:
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": _as_input(call.arguments)})
    return {"role": message.role, "content": blocks}


def _as_input(arguments: str) -> Json:
    """The API takes only an object, so broken arguments go inside one."""
    try:
        value = json.loads(arguments)
    except (ValueError, RecursionError):
        value = None
    return value if isinstance(value, dict) else {"invalid_arguments": arguments}


class MessagesReader(ReplyReader):
    """A reader of a message, or of its events."""

    KIND = "Messages"

    def _take_event(self, event: Json) -> None:
        match as_text(event["type"]):
            case "message":
                self.take_message(event)
            case "message_start":
                self.take_message(event["message"])
                self._completion_tokens = None  # the count comes with the end
            case "content_block_start":
                self._start_block(event["index"], event["content_block"])
            case "content_block_delta":
                self._take_delta(event["index"], event["delta"])
            case "content_block_stop":
                if call := self._calls_by_index.get(event["index"]):
                    call.arguments = call.arguments or "{}"
            case "message_delta":
                self._take_ending(event["delta"], event.get("usage"))
            case "message_stop":
                self.done = True
                if self._finish_reason is None:
                    self._fail("The server ended the reply without a reason. See its log.", 500)

    def take_message(self, message: Json) -> None:
        """Takes a whole assistant message. Raises one of MALFORMED when it is not one."""
        self._id = as_text(message.get("id"))
        for block in message["content"]:
            self._take_block(block)
        self._take_ending(message, message.get("usage"))

    def _take_block(self, block: Json) -> None:
        match as_text(block["type"]):
            case "text":
                self._text += as_text(block.get("text"))
            case "thinking" | "redacted_thinking":
                self._reasoning += as_text(block.get("thinking"))
            case "tool_use":
                arguments = arguments_in(block)
                self._calls.append(GrowingCall(as_text(block.get("name")), arguments, as_text(block.get("id"))))
            case kind:
                self._note_unjudged(kind)

    def _start_block(self, index: int, block: Json) -> None:
        self._take_block(block)
        if block["type"] == "tool_use":
            call = self._calls_by_index[index] = self._calls[-1]
            if not block.get("input"):  # an empty object stands for the deltas to come
                call.arguments = ""
            self._wrote(call.name)

    def _take_delta(self, index: int, delta: Json) -> None:
        match as_text(delta["type"]):
            case "text_delta":
                self._add_text(delta["text"])
            case "thinking_delta":
                self._add_reasoning(delta["thinking"])
            case "input_json_delta" if index in self._calls_by_index:
                self._add_arguments(self._calls_by_index[index], delta["partial_json"])
            case "input_json_delta":
                self._note_quirk("some arguments belong to no function's call, and are not judged")

    def _take_ending(self, fields: Json, usage: Json | None) -> None:
        if reason := as_text(fields.get("stop_reason")):
            self._finish_reason = _FINISH_REASONS.get(reason, reason)
        if not usage:
            return
        self._completion_tokens = token_count(usage.get("output_tokens"))
        if token_count(usage.get("input_tokens")) is not None:
            self._prompt_tokens = sum(token_count(usage.get(key)) or 0 for key in _PROMPT_COUNTS)
