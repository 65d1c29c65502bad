"""The Responses API: its requests and its replies."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

from strictui.api.reader import GrowingCall, ReplyReader, arguments_in, as_text, token_count
from strictui.api.wire_case import (
    WireCase,
    edited_entry,
    objects_in,
    text_of,
    whole_number,
    with_fields,
    with_text_at_end,
)
from strictui.model.case import Message, Params, ToolChoice
from strictui.model.reply import Call
from strictui.model.tools import Tool, whole_name
from strictui.util.jsondata import Json, dumps, too_deep

CALL_ITEMS = ("function_call", "custom_tool_call")
_RUN_BY_VLLM = ("web_search_preview", "code_interpreter", "container")
_RESULT_ITEMS = ("function_call_output", "custom_tool_call_output")
_STATE_KEYS = ("previous_response_id", "conversation", "prompt")  # each names something that a server keeps
_SEND_ALL = "Have the agent send its whole history in `input`."

LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")
_IN_BACKGROUND = "The response runs in the background, so its calls were not seen."


class ResponsesCase(WireCase):
    """A case whose request is for a response. Each item of its input is one message."""

    api = "responses"
    PARAM_KEYS: ClassVar = {
        "temperature": "temperature",
        "seed": "seed",
        "max_tokens": "max_output_tokens",
        "parallel_calls": "parallel_tool_calls",
    }

    @property
    def _items(self) -> list[Json]:
        given = self.request.get("input")
        return [{"role": "user", "content": given}] if isinstance(given, str) else objects_in(given)

    def _conversation_flaw(self) -> str | None:
        given = self.request.get("input")
        if not isinstance(given, str | list) or not given:
            return None if self._state_on_server() else "this is not a Responses request. It needs an input."
        for number, item in enumerate(given if isinstance(given, list) else [], 1):
            if not isinstance(item, dict) or not item.keys() & {"role", "type", "id"}:
                return f"item {number} of the input needs a role or a type."
        return None

    def _state_on_server(self) -> str | None:
        for key in _STATE_KEYS:
            if self.request.get(key):
                return f"its {key} names history that only the first server had. {_SEND_ALL}"
        if any(item.get("type", item.get("role")) in ("item_reference", None) for item in self._items):
            return f"its input refers to an item that only the first server had. {_SEND_ALL}"
        return None

    @cached_property
    def messages(self) -> list[Message]:
        messages = [_read_item(item) for item in self._items]
        if instructions := self.request.get("instructions"):
            messages.insert(0, Message("system", text_of(instructions), wire={"instructions": instructions}))
        return messages

    @cached_property
    def params(self) -> Params:
        request = self.request
        return Params(
            temperature=request.get("temperature"),
            seed=whole_number(request.get("seed")),
            max_tokens=whole_number(request.get("max_output_tokens")),
            tool_choice=self._tool_choice(),
            parallel_calls=request.get("parallel_tool_calls"),
            thinking=self._thinking,
        )

    def _tool_choice(self) -> ToolChoice | None:
        choice = self.request.get("tool_choice")
        if isinstance(choice, str):
            return ToolChoice(choice)
        if not isinstance(choice, dict):
            return None
        name = choice.get("name")
        if choice.get("type") not in ("function", "custom") or not isinstance(name, str):
            return ToolChoice("required" if choice.get("mode") == "required" else "auto")
        if name not in self.tools:  # vLLM also takes a function's name without its namespace
            name = next((known for known in self.tools if known.endswith(f"__{name}")), name)
        return ToolChoice("named", name)

    def with_messages(self, messages: Iterable[Message]) -> Self:
        instructions = None
        items: list[Json] = []
        for position, message in enumerate(messages):
            if message.wire is not None and message.wire.keys() == {"instructions"}:
                instructions = message.wire["instructions"]
            elif message.wire is None and message.role == "system" and position == 0:
                instructions = message.text
            else:
                items += _write_items(message)
        return self._with_fields({"instructions": instructions, "input": items})

    def with_text_appended(self, text: str) -> Self:
        *earlier, last = self._items
        if last.get("type") in _RESULT_ITEMS:
            ending = [last | {"output": with_text_at_end(last.get("output"), text, "input_text")}]
        elif last.get("role") in ("user", "system", "developer"):
            ending = [last | {"content": with_text_at_end(last.get("content"), text, "input_text")}]
        else:
            ending = [last, {"role": "user", "content": text}]
        return self._with_fields({"input": [*earlier, *ending]})

    def _entries_for(self, tools: dict[str, Tool]) -> list[Json]:
        kept = self._kept_entries(objects_in(self.request.get("tools")), tools, namespace=None)
        added = [tool for name, tool in tools.items() if name not in self.tools]
        return [*kept, *(tool.faulty_entry or {"type": "function", **tool.to_json()["function"]} for tool in added)]

    def _kept_entries(self, entries: list[Json], tools: dict[str, Tool], namespace: Any) -> Iterator[Json]:
        """The entries that stay, each where it was: the built-in tools, and the functions that are among `tools`."""
        for entry in entries:
            name = whole_name(namespace, str(entry.get("name")))
            if entry.get("type") == "namespace":
                if members := list(self._kept_entries(objects_in(entry.get("tools")), tools, entry.get("name"))):
                    yield entry | {"tools": members}
            elif self._is_dropped_fault(entry, tools):
                continue
            elif name not in self.tools or (name in tools and entry.get("type") == "custom"):
                yield entry
            elif name in tools:
                yield edited_entry(entry, self.tools[name], tools[name], "parameters")

    def _marked(self, entry: Json, mark: bool | None) -> Json:
        if entry.get("type") == "namespace":
            return entry | {"tools": [self._marked(member, mark) for member in objects_in(entry.get("tools"))]}
        return with_fields(entry, {"strict": mark}) if entry.get("type") == "function" else entry

    def _fields_for(self, param: str, value: Any) -> Json:
        if param != "tool_choice":
            return super()._fields_for(param, value)
        if value is None:
            return {"tool_choice": None}
        return {"tool_choice": value.mode if value.name is None else {"type": "function", "name": value.name}}

    @property
    def runnable_tools(self) -> list[str]:
        tools = objects_in(self.request.get("tools"))
        kinds = [tool.get("server_label") if tool.get("type") == "mcp" else tool.get("type") for tool in tools]
        return [kind for kind in _RUN_BY_VLLM if kind in kinds]

    def body_for(self, model: str, *, stream: bool) -> Json:
        # A replay is read at once and never followed up, so the server need not keep it.
        fields = {"stream": stream or None, "store": False, "background": None}
        return with_fields({"model": model, **self.request}, fields)


def _read_call(item: Json) -> Call:
    """The call in one of CALL_ITEMS, as the model wrote it."""
    name = whole_name(item.get("namespace"), str(item.get("name") or ""))
    arguments = {"input": item.get("input")} if item["type"] == "custom_tool_call" else item.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else dumps(arguments)
    return Call(name, text, str(item.get("call_id") or ""))


def _read_item(item: Json) -> Message:
    """Reasoning, and a built-in tool's call, are messages of the assistant's with no text."""
    kind = item.get("type")
    if kind in CALL_ITEMS:
        return Message("assistant", calls=(_read_call(item),), wire=item)
    if kind in _RESULT_ITEMS:
        return Message("tool", text_of(item.get("output")), call_id=str(item.get("call_id", "")), wire=item)
    if "role" in item:
        return Message(str(item["role"]), text_of(item.get("content")), wire=item)
    return Message("assistant", wire=item)


def _write_items(message: Message) -> list[Json]:
    if message.wire is not None:
        return [message.wire]
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.call_id, "output": message.text}]
    items: list[Json] = []
    if message.text or not message.calls:
        items.append({"role": message.role, "content": message.text})
    for call in message.calls:  # vLLM joins a namespace to its function's name, so the whole name does as well
        items.append({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments})
    return items


class ResponsesReader(ReplyReader):
    """A reader of a response, or of its events."""

    KIND = "Responses"

    def _take_event(self, event: Json) -> None:
        if "type" not in event:
            self._take_response(event)
            return
        match as_text(event["type"]):
            case "response.created":
                self._id = as_text(event["response"].get("id"))
            case "response.output_item.added" if event["item"]["type"] in CALL_ITEMS:
                call = self._calls_by_index[event["output_index"]] = _call_in(event["item"])
                self._calls.append(call)
                self._wrote(call.name)
            case "response.output_item.done" if event["item"]["type"] in CALL_ITEMS:
                self._finish_call(event["output_index"], _call_in(event["item"]))
            case "response.function_call_arguments.delta":
                self._add_arguments(self._calls_by_index[event["output_index"]], event["delta"])
            case "response.custom_tool_call_input.delta":
                self._wrote(as_text(event["delta"]))
            case "response.output_text.delta" | "response.refusal.delta":
                self._add_text(event["delta"])
            case "response.reasoning_text.delta" | "response.reasoning_summary_text.delta":
                self._add_reasoning(event["delta"])
            case kind if kind in LAST_EVENTS:
                self.take(event["response"])
                self.done = True

    def _finish_call(self, index: int, whole: GrowingCall) -> None:
        call = self._calls_by_index.get(index)
        if call is None:
            self._calls.append(whole)
        else:
            call.name = whole.name or call.name
            call.arguments = whole.arguments or call.arguments

    def _take_response(self, response: Json) -> None:
        """Takes a whole response. At the end of a stream it replaces what has come, as it does for most clients."""
        self._id = as_text(response.get("id")) or self._id
        if items := response["output"]:
            self._replace_output(items)
        if usage := response.get("usage"):
            self._prompt_tokens = token_count(usage.get("input_tokens"))
            self._completion_tokens = token_count(usage.get("output_tokens"))
        match response.get("status"):
            case "queued" | "in_progress":
                self._fail(_IN_BACKGROUND)
            case "failed" | "cancelled" as status:
                self._fail(f"The server ended the reply early ({status}). See its log.", 500)
            case "incomplete":
                reason = (response.get("incomplete_details") or {}).get("reason")
                self._finish_reason = "content_filter" if reason == "content_filter" else "length"
            case _:
                self._finish_reason = "tool_calls" if self._calls else "stop"

    def _replace_output(self, items: list[Json]) -> None:
        streamed = _without_layout(self._calls)
        self._calls = []
        self._text = ""
        self._reasoning = ""
        for item in items:
            self.take_item(item)
        if streamed and streamed != _without_layout(self._calls):
            self._note_quirk("the streamed calls differ from those of the final response, which are the ones judged")

    def take_item(self, item: Json) -> None:
        """Takes one whole item of a response's output. Raises one of MALFORMED when it is not one."""
        kind = as_text(item["type"])
        if kind in CALL_ITEMS:
            self._calls.append(_call_in(item))
        elif kind == "message":
            for part in item["content"]:
                self._text += as_text(part.get("text") or part.get("refusal"))
                if not part.keys() & {"text", "refusal"}:
                    self._note_unjudged(as_text(part.get("type")) or "part with no type")
        elif kind == "reasoning":
            parts = item.get("content") or item.get("summary") or []
            self._reasoning += "".join(as_text(part.get("text")) for part in parts)
        else:
            self._note_unjudged(kind)


def _call_in(item: Json) -> GrowingCall:
    if too_deep(item):
        raise ValueError("nested too deep")
    call = _read_call(item)
    arguments = call.arguments if item["type"] == "custom_tool_call" else arguments_in(item)
    return GrowingCall(call.name, arguments, call.id)


def _without_layout(calls: list[GrowingCall]) -> list[str]:
    """What tells calls apart, if one copy of them has been parsed and written again."""
    return ["".join((call.name + call.arguments).split()) for call in calls]
