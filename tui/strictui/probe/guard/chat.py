"""The chat completions API, as the guard reads and rewrites it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...util.jsondata import Json
from .wire import Call, Choice, Ending, Feedback, Request, Stream, WholeReply, after_text, text_of

_OF_THE_TOKENS = ("logprobs", "token_ids")  # these would spell what the model wrote, and not what is sent


def _written(call: Call) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _ended(choice: Json, ending: Ending) -> Json:
    """A choice, or its last chunk, with the reason that fits its new ending."""
    reason = choice.get("finish_reason")
    if not ending.calls:
        reason = "length" if ending.is_cut else "stop"
    return choice | {key: None for key in _OF_THE_TOKENS if key in choice} | {"finish_reason": reason}


class _Completion(WholeReply):
    def choices(self) -> dict[int, Choice]:
        listed = self.body.get("choices") or []
        used_limit = len(listed) == 1 and self._used_limit("completion_tokens")
        choices = {}
        for choice in listed:
            parts = choice["message"].get("tool_calls") or []
            calls = [Call(part["function"]["name"], part["function"]["arguments"], part["id"]) for part in parts]
            choices[choice["index"]] = Choice(calls, used_limit or choice.get("finish_reason") == "length")
        return choices

    def rewritten(self, endings: dict[int, Ending], usage: Json | None) -> Json:
        choices = []
        for choice in self.body["choices"]:
            if ending := endings.get(choice["index"]):
                message = {key: value for key, value in choice["message"].items() if key != "tool_calls"}
                if ending.calls:
                    message["tool_calls"] = list(map(_written, ending.calls))
                else:
                    text = message.get("content") or ""
                    message["content"] = text + after_text(bool(text.strip()), ending)
                choice = _ended(choice, ending) | {"message": message}
            choices.append(choice)
        return self.body | {"choices": choices, "usage": usage}


@dataclass
class _GrowingCall:
    name: str = ""
    id: str = ""
    pieces: list[str] = field(default_factory=list)


@dataclass
class _GrowingChoice:
    calls: dict[int, _GrowingCall] = field(default_factory=lambda: defaultdict(_GrowingCall))
    has_text: bool = False  # before its first call
    later_text: str = ""
    finish_reason: str | None = None

    def take(self, choice: Json) -> None:
        delta = choice.get("delta") or {}
        text = delta.get("content") or ""
        if self.calls:
            self.later_text += text
        elif text.strip():
            self.has_text = True
        for part in delta.get("tool_calls") or []:
            function = part.get("function") or {}
            call = self.calls[part["index"]]
            call.id = call.id or part.get("id") or ""
            call.name += function.get("name") or ""
            call.pieces.append(function.get("arguments") or "")
        self.finish_reason = choice.get("finish_reason") or self.finish_reason


class _Chunks(Stream):
    def __init__(self) -> None:
        super().__init__()
        self._choices: dict[int, _GrowingChoice] = defaultdict(_GrowingChoice)
        self._usage: Json | None = None
        self._has_error = False

    def _read(self, event: Json) -> None:
        self.id = self.id or event.get("id", "")
        self._usage = event.get("usage") or self._usage
        self._has_error |= "error" in event
        for choice in event.get("choices") or []:
            self._choices[choice["index"]].take(choice)

    def _has_call(self, event: Json) -> bool:
        return any(self._choices[choice["index"]].calls for choice in event.get("choices") or [])

    @property
    def is_complete(self) -> bool:
        reasons = {choice.finish_reason for choice in self._choices.values()}
        return not self._has_error and reasons.isdisjoint({None, "abort", "error"})

    @property
    def usage(self) -> Json | None:
        return self._usage

    def choices(self) -> dict[int, Choice]:
        choices = {}
        for index, choice in self._choices.items():
            calls = [Call(call.name, "".join(call.pieces), call.id) for call in choice.calls.values()]
            choices[index] = Choice(calls, choice.finish_reason == "length", choice.later_text)
        return choices

    def rewritten(self, endings: dict[int, Ending], usage: Json | None) -> list[Json]:
        events = []
        calling: set[int] = set()  # the choices whose first call has begun
        for event in self.held:
            if not event.get("choices"):
                events.append(event)
            for choice in event.get("choices") or []:
                ending = endings.get(choice["index"])
                parts = self._rewritten_choice(choice, ending, calling) if ending else [choice]
                events += [event | {"choices": [part]} for part in parts]
        if events[-1].get("usage"):
            events[-1] = events[-1] | {"usage": usage}
        return events

    def _rewritten_choice(self, choice: Json, ending: Ending, calling: set[int]) -> Iterator[Json]:
        """The chunks that stand for one chunk of a choice that gets another ending."""
        index = choice["index"]
        delta = choice.get("delta") or {}

        def chunk(fields: Json) -> Json:
            return {"index": index, "delta": fields, "logprobs": None, "finish_reason": None}

        before_calls = {key: value for key, value in delta.items() if value and key != "tool_calls"}
        if before_calls and index not in calling:
            yield chunk(before_calls)
        if delta.get("tool_calls"):
            calling.add(index)
        if choice.get("finish_reason"):
            for number, call in enumerate(ending.calls):
                yield chunk({"tool_calls": [{"index": number} | _written(call)]})
            if ending.text:
                yield chunk({"content": after_text(self._choices[index].has_text, ending)})
            yield _ended(choice, ending) | {"delta": {}}

    def error_event(self, status: int, message: str) -> Json:
        return ChatRequest.error(status, message)


class ChatRequest(Request):
    """A request for a chat completion."""

    NAME = "chat"
    WHOLE = _Completion
    STREAM = _Chunks
    LAST_LINE = b"data: [DONE]\n\n"

    def schemas(self) -> dict[str, Json]:
        functions = [tool["function"] for tool in self.body.get("tools") or []]
        return {function["name"]: function.get("parameters") or {} for function in functions}

    def user_messages(self) -> list[str]:
        return [text_of(message.get("content")) for message in self.body["messages"] if message.get("role") == "user"]

    @property
    def forces_a_call(self) -> bool:
        return self.body.get("tool_choice") not in (None, "auto", "none")

    @property
    def token_limit(self) -> int | None:
        limit: int | None = self.body.get("max_completion_tokens") or self.body.get("max_tokens")
        return limit

    def followed_by(self, feedback: list[Feedback]) -> Json:
        calls = {"role": "assistant", "content": None, "tool_calls": [_written(each.call) for each in feedback]}
        results = [{"role": "tool", "tool_call_id": each.call.id, "content": each.result} for each in feedback]
        return {
            "messages": [*self.body["messages"], calls, *results],
            "tool_choice": "auto",
            "n": 1,
            "continue_final_message": False,
            "add_generation_prompt": True,
        }
