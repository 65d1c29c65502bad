"""Replies of the chat completions API."""

from typing import Any

from strictui.api.chat import write_message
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
from strictui.model.case import Message
from strictui.model.reply import ScoredToken
from strictui.model.result import LaneResult
from strictui.util.jsondata import Json, dumps

MAX_CHOICES = 1000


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
    message = write_message(Message("assistant", result.text, tuple(result.calls)))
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
