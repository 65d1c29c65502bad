"""The chat completions API, in which strictui also writes its own requests: its cases, and its replies."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar, Self

from strictui.api.reader import (
    GrowingCall,
    ReplyReader,
    TooMany,
    Unreadable,
    arguments_in,
    arguments_text,
    as_text,
    token_count,
)
from strictui.api.wire_case import (
    WireCase,
    messages_flaw,
    objects_in,
    text_of,
    whole_number,
    with_fields,
    with_text_at_end,
)
from strictui.model.case import Case, Message, Params, ToolChoice
from strictui.model.reply import Call, ScoredToken
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, dumps

MAX_CHOICES = 1000


class ChatCase(WireCase):
    """A case whose request is a chat completion's."""

    api = "chat"
    PARAM_KEYS: ClassVar = {
        "temperature": "temperature",
        "seed": "seed",
        "parallel_calls": "parallel_tool_calls",
        "reply_count": "n",
    }

    def _conversation_flaw(self) -> str | None:
        return messages_flaw(self.request.get("messages"), "chat")

    def normalised(self) -> Self:
        """A copy in the form that a server takes, of a request that a person or another program wrote."""
        # K2VV's files spell the system role this way.
        messages = [
            message | {"role": "system"} if message["role"] == "_input" else message
            for message in self.request["messages"]
        ]
        case = self._with_fields({"messages": messages})
        if all(map(_is_chat_tool, self.request.get("tools") or [])):
            return case
        return case.with_tools(case.tools.values())

    @cached_property
    def messages(self) -> list[Message]:
        return [_read_message(message) for message in objects_in(self.request.get("messages"))]

    @cached_property
    def params(self) -> Params:
        request = self.request
        return Params(
            temperature=request.get("temperature"),
            seed=whole_number(request.get("seed")),
            max_tokens=whole_number(request.get("max_completion_tokens") or request.get("max_tokens")),
            tool_choice=_read_tool_choice(request.get("tool_choice")),
            parallel_calls=request.get("parallel_tool_calls"),
            thinking=self._thinking,
        )

    def with_messages(self, messages: Iterable[Message]) -> Self:
        return self._with_fields({"messages": [_write_message(message) for message in messages]})

    def with_text_appended(self, text: str) -> Self:
        *earlier, last = self.request["messages"]
        longer = last | {"content": with_text_at_end(last.get("content"), text, "text")}
        return self._with_fields({"messages": [*earlier, longer]})

    def _entries_for(self, tools: dict[str, Tool]) -> list[Json]:
        return [tool.to_json() for tool in tools.values()]

    def _marked(self, entry: Json, mark: bool | None) -> Json:
        if not isinstance(entry.get("function"), dict):
            return entry
        return with_fields(entry, {"strict": None, "function": with_fields(entry["function"], {"strict": mark})})

    def _fields_for(self, param: str, value: Any) -> Json:
        match param:
            case "max_tokens":
                return {"max_tokens": value, "max_completion_tokens": None}  # that would win over the other
            case "tool_choice":
                return {"tool_choice": _write_tool_choice(value)}
            case "top_logprobs":
                return {"logprobs": True, "top_logprobs": value}
            case "answer_schema":
                return {"structured_outputs": {"json": value}}
        return super()._fields_for(param, value)

    def body_for(self, model: str, *, stream: bool) -> Json:
        body = {"model": model, **self.request}
        if stream:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return body


def new_case(prompt: str | None = None, tools: Iterable[Tool] = ()) -> Case:
    """A case that strictui makes itself. Without a prompt, it has no messages yet."""
    messages = [] if prompt is None else [Message("user", prompt)]
    return ChatCase.of({}).with_messages(messages).with_tools(tools)


def _is_chat_tool(tool: Any) -> bool:
    return isinstance(tool, dict) and "type" in tool and "name" not in tool


def _read_tool_choice(choice: Any) -> ToolChoice | None:
    if choice is None:
        return None
    if isinstance(choice, str):
        return ToolChoice(choice)
    function = choice.get("function", choice) if isinstance(choice, dict) else None
    return ToolChoice("named", function.get("name") if isinstance(function, dict) else None)


def _write_tool_choice(choice: ToolChoice | None) -> str | Json | None:
    if choice is None:
        return None
    if choice.name is None:
        return choice.mode
    return {"type": "function", "function": {"name": choice.name}}


def _read_message(message: Json) -> Message:
    """What is malformed in it is left for the server to refuse."""
    calls = []
    written_calls = message.get("tool_calls")
    if not isinstance(written_calls, list):
        written_calls = []
    for written in written_calls:
        if isinstance(written, dict) and isinstance(function := written.get("function"), dict):
            arguments = function.get("arguments", "")
            text = arguments if isinstance(arguments, str) else dumps(arguments)
            calls.append(Call(str(function.get("name", "")), text, str(written.get("id", ""))))
    call_id = str(message.get("tool_call_id", ""))
    return Message(str(message.get("role")), text_of(message.get("content")), tuple(calls), call_id, wire=message)


def _write_message(message: Message) -> Json:
    if message.wire is not None:
        return message.wire
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.text}
    if not message.calls:
        return {"role": message.role, "content": message.text}
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in message.calls
    ]
    return {"role": message.role, "content": message.text or None, "tool_calls": calls}


def with_functions_as_tools(request: Json, place: str) -> Json:
    """The same request in today's form, its history included."""
    functions = request.get("functions")
    if not functions:
        return request
    if request.get("tools"):
        raise InputError(f"{place}: it holds both tools and functions. Keep one.")
    if not isinstance(functions, list) or not all(isinstance(function, dict) for function in functions):
        raise InputError(f"{place}: functions must be a list of objects.")
    newer = {key: value for key, value in request.items() if key not in ("functions", "function_call")}
    newer["tools"] = [each if "function" in each else {"type": "function", "function": each} for each in functions]
    if choice := request.get("function_call"):
        newer["tool_choice"] = choice if isinstance(choice, str) else {"type": "function", "function": choice}
    if isinstance(request.get("messages"), list):
        newer["messages"] = _with_tool_calls(request["messages"])
    return newer


def _with_tool_calls(messages: list[Any]) -> list[Any]:
    newer = []
    call_id = ""
    for number, message in enumerate(messages, 1):
        if isinstance(message, dict) and message.get("function_call"):
            call_id = f"call{number:05}"  # Mistral takes only nine letters and digits
            call = {"id": call_id, "type": "function", "function": message["function_call"]}
            others = {key: value for key, value in message.items() if key != "function_call"}
            newer.append(others | {"tool_calls": [call]})
        elif isinstance(message, dict) and message.get("role") == "function":
            newer.append(message | {"role": "tool", "tool_call_id": call_id})
        else:
            newer.append(message)
    return newer


class ChatReader(ReplyReader):
    """A reader of a completion, or of its chunks."""

    KIND = "chat"

    def _take_event(self, event: Json) -> None:
        self._id = self._id or as_text(event.get("id"))
        if usage := event.get("usage"):
            self._prompt_tokens = token_count(usage.get("prompt_tokens"))
            self._completion_tokens = token_count(usage.get("completion_tokens"))
            choices = event.get("choices") or []  # the last chunk may hold nothing else
        else:
            choices = event["choices"]
        for position, choice in enumerate(choices):
            index = choice.get("index")
            reader = self._reader_of_choice(position if index is None else int(index))
            reader._take_choice(choice)
            if reader._finish_reason in ("error", "abort"):
                self._fail(f"The server ended the reply early ({reader._finish_reason}). See its log.", 500)
            if reader is not self:
                self.unjudged += [kind for kind in reader.unjudged if kind not in self.unjudged]

    def _reader_of_choice(self, index: int) -> "ChatReader":
        """This reader takes the first choice, and each further one has a reader of its own."""
        if index >= MAX_CHOICES:
            raise TooMany(f"it has more choices than the limit of {MAX_CHOICES:,}. Ask for fewer, or split it.")
        if index < 0:
            raise ValueError("no index of a choice")
        if index == 0:
            return self
        reader = self._other_choices.get(index)
        if not isinstance(reader, ChatReader):
            reader = self._other_choices[index] = ChatReader()
        return reader

    def _take_choice(self, choice: Json) -> None:
        if "message" in choice:
            self.take_message(choice["message"])
        elif delta := choice.get("delta"):
            self._take_delta(delta)
        elif "text" in choice:  # of the older completions API, which parses no calls
            self._add_text(choice["text"])
        if logprobs := choice.get("logprobs"):
            self._logprobs += map(_scored_token, logprobs.get("content") or [])
        self._finish_reason = as_text(choice.get("finish_reason")) or self._finish_reason

    def take_message(self, message: Json) -> None:
        """Takes a whole assistant message. Raises one of MALFORMED when it is not one."""
        self._has_whole_message = True
        parts = _call_parts(message) + list(message.get("invalid_tool_calls") or [])  # LangChain keeps these apart
        self._calls += map(_whole_call, parts)
        self._take_text(message)

    def _take_part(self, part: Json | str) -> str:
        """Takes one part of a message's content, and returns its text."""
        if isinstance(part, str):
            return part
        kind = as_text(part.get("type"))
        if kind in ("tool_use", "tool_call", "function_call"):
            call = _whole_call(part)
            if not call.id or call.id not in [known.id for known in self._calls]:  # LangChain gives it twice
                self._calls.append(call)
        elif "text" in part and "name" not in part:
            return as_text(part["text"])
        elif kind not in ("refusal", "thinking", "redacted_thinking", "reasoning"):
            self._note_unjudged(kind or next(iter(part), "part with no type"))
        return ""

    def _take_text(self, delta: Json) -> str:
        """Returns the reasoning and the text that were new."""
        content = delta.get("content")
        text = "".join(map(self._take_part, content)) if isinstance(content, list) else as_text(content)
        reasoning = as_text(delta.get("reasoning") or delta.get("reasoning_content"))
        self._text += text
        self._reasoning += reasoning
        return reasoning + text

    def _take_delta(self, delta: Json) -> None:
        written = self._take_text(delta)
        call = None
        for part in _call_parts(delta):
            call = self._call_for(part)
            function = part.get("function") or {}
            name = as_text(function.get("name"))
            arguments = arguments_text(function.get("arguments"))
            if name != call.name:  # some servers repeat the whole name in every delta
                call.name += name
            call.arguments += arguments
            written += name + arguments
        self._wrote(written, call)

    def _call_for(self, part: Json) -> GrowingCall:
        """The call that a delta adds to, which may be a new one."""
        index = part.get("index")
        call_id = as_text(part.get("id"))
        if index is None:
            self._note_quirk("a call's delta had no index")
        call = self._calls_by_index.get(index or 0)
        if call and call_id and call.id and call_id != call.id:
            call = next((known for known in self._calls if known.id == call_id), None)
            if index is not None:
                self._note_quirk("several calls shared one index; they were told apart by id")
        if call is None:
            call = GrowingCall()
            self._calls.append(call)
            if part.get("type") is None:
                self._note_quirk("a call's first delta had no type")
        call.id = call.id or call_id
        self._calls_by_index[index or 0] = call
        return call


def _call_parts(message: Json) -> list[Json]:
    """The calls of a message or a delta, with the older `function_call` as one more unless it repeats one."""
    parts = list(message.get("tool_calls") or [])
    older = message.get("function_call")
    if older and older not in [part.get("function") for part in parts]:
        parts.append({"index": len(parts), "type": "function", "function": older})
    return parts


def _whole_call(part: Json) -> GrowingCall:
    call_id = as_text(part.get("id") or part.get("call_id"))
    if part.get("type") == "custom" and "custom" in part:
        return GrowingCall(as_text(part["custom"]["name"]), dumps({"input": part["custom"].get("input")}), call_id)
    function = part.get("function", part)
    arguments = arguments_in(function)
    if not arguments and function is not part and part.get("arguments"):
        raise Unreadable("a call has its arguments beside function. Move them into it.")
    return GrowingCall(as_text(function.get("name")), arguments, call_id)


def as_completion(result: LaneResult) -> Json:
    """A result as the completion that a server would have sent whole."""
    message = _write_message(Message("assistant", result.text, tuple(result.calls)))
    usage = result.usage
    total = (usage.prompt_tokens or 0) + (usage.completion_tokens or 0)
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": result.finish_reason}],
        "usage": {
            "prompt_tokens": usage.prompt_tokens,
            "completion_tokens": usage.completion_tokens,
            "total_tokens": total,
        },
    }


def _scored_token(entry: Any) -> ScoredToken:
    if not isinstance(entry, dict):
        return ScoredToken("", [])
    logprobs = [choice.get("logprob") for choice in entry.get("top_logprobs") or [] if isinstance(choice, dict)]
    return ScoredToken(str(entry.get("token", "")), [value for value in logprobs if isinstance(value, int | float)])
