"""Builds a Turn from a chat reply, streamed or whole. This is the only reader of that format."""

import json
import time
from typing import Any

from strictui.api.events import EventSplitter
from strictui.model.reply import RUNAWAY_WHITESPACE, Call, Turn
from strictui.util.jsondata import Json, dumps, too_deep
from strictui.util.text import one_line

MAX_REPLY_BYTES = 64_000_000
_ADVICE = {
    401: "Set STRICTUI_API_KEY to the server's key.",
    403: "Set STRICTUI_API_KEY to the server's key.",
    429: "The server is limiting requests: wait, or lower the concurrency.",
    500: "See the server's log.",
}


class ReplyReader:
    """Feed it the body's bytes in any pieces, then call `finish`."""

    def __init__(self, turn: Turn, status: int = 200, started: float | None = None) -> None:
        self.turn = turn
        self.done = False
        self._status = status
        self._started = time.perf_counter() if started is None else started
        self._body = bytearray()
        self._splitter = EventSplitter()
        self._events = 0
        self._by_index: dict[int, Call] = {}
        self._blank_run = 0

    def feed(self, chunk: bytes) -> None:
        if self.done:
            return
        self._body += chunk
        if len(self._body) > MAX_REPLY_BYTES:
            self._fail(f"The reply grew past the limit of {MAX_REPLY_BYTES // 10**6} MB. Set a token limit.")
        elif self._status == 200:
            self._take_events(self._splitter.feed(chunk))

    def finish(self) -> Turn:
        turn = self.turn
        turn.raw = self._body.decode(errors="replace")
        turn.duration_ms = (time.perf_counter() - self._started) * 1000
        if self._status != 200:
            turn.error, turn.status = refusal(self._status, turn.raw), self._status
        elif self._events or turn.raw.lstrip().startswith("data:"):
            self._take_events(self._splitter.finish())
            if not self.done and turn.finish_reason is None and turn.error is None:
                turn.error = "The stream ended before the reply did. Check that the server is still running."
        elif turn.error is None:
            self._take_events([bytes(self._body)])
        for call in turn.calls:
            call.arguments = _joined_pairs(call.arguments)
        turn.text = _joined_pairs(turn.text)
        return turn

    def _fail(self, message: str, status: int = 200) -> None:
        self.turn.error, self.turn.status, self.done = message, status, True

    def _take_events(self, events: list[bytes]) -> None:
        for data in events:
            if self.done:
                return
            self._events += 1
            if data.strip() == b"[DONE]":
                self.done = True
                continue
            try:
                self.take(json.loads(data.decode(errors="replace")))
            except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
                sent = one_line(data.decode(errors="replace"), 80) or "an empty body"
                self._fail(f"The server sent something that is not a chat reply: {sent}. Check the URL.")

    def take(self, event: Json) -> None:
        """One chunk, or one whole completion. Raises TypeError or the like when it is neither."""
        turn = self.turn
        if event.get("error") or event.get("object") == "error":
            message, code = _error_in(event)
            self._fail(explain(message), code if isinstance(code, int) else 500)
            return
        turn.id = turn.id or _string(event.get("id"))
        if usage := event.get("usage"):
            turn.prompt_tokens = _whole(usage.get("prompt_tokens"))
            turn.completion_tokens = _whole(usage.get("completion_tokens"))
        for choice in event["choices"] if not usage else event.get("choices") or []:
            if choice.get("index"):
                continue
            if "message" in choice:
                self.take_message(choice["message"])
            elif delta := choice.get("delta"):
                self._take_delta(delta)
            if logprobs := choice.get("logprobs"):
                turn.logprobs += logprobs.get("content") or []
            turn.finish_reason = _string(choice.get("finish_reason")) or turn.finish_reason
        if turn.finish_reason in ("error", "abort"):
            self._fail(f"The server ended the reply early ({turn.finish_reason}). See its log.", 500)

    def take_message(self, message: Json) -> None:
        self._take_text(message)
        for part in message.get("tool_calls") or []:
            function = part.get("function", part)
            call = Call(_string(function.get("name")), _arguments(function), _string(part.get("id")))
            self.turn.calls.append(call)

    def _take_text(self, delta: Json) -> str:
        content = delta.get("content")
        text = "".join(_string(p.get("text")) for p in content) if isinstance(content, list) else _string(content)
        reasoning = _string(delta.get("reasoning") or delta.get("reasoning_content"))
        if text:
            self.turn.text += text
        if reasoning:
            self.turn.reasoning += reasoning
        return reasoning + text

    def _take_delta(self, delta: Json) -> None:
        written = self._take_text(delta)
        for part in delta.get("tool_calls") or []:
            function = part.get("function") or {}
            call, name, arguments = self._call_for(part), _string(function.get("name")), _arguments(function)
            if name != call.name:  # some servers repeat the whole name in every delta
                call.name += name
            call.arguments += arguments
            written += name + arguments
        if not written:
            return
        if self.turn.first_token_ms is None:
            self.turn.first_token_ms = (time.perf_counter() - self._started) * 1000
        solid = len(written.rstrip())
        self._blank_run = len(written) - solid + (0 if solid else self._blank_run)
        if self._blank_run >= RUNAWAY_WHITESPACE:
            self.turn.runaway = self.done = True

    def _call_for(self, part: Json) -> Call:
        index, call_id = part.get("index"), _string(part.get("id"))
        if index is None:
            self._quirk("a call's delta had no index")
        call = self._by_index.get(index or 0)
        if call and call_id and call.id and call_id != call.id:
            call = next((known for known in self.turn.calls if known.id == call_id), None)
            if index is not None:
                self._quirk("several calls shared one index; they were told apart by id")
        if call is None:
            call = Call()
            self.turn.calls.append(call)
            if part.get("type") is None:
                self._quirk("a call's first delta had no type")
        call.id = call.id or call_id
        self._by_index[index or 0] = call
        return call

    def _quirk(self, text: str) -> None:
        if text not in self.turn.quirks:
            self.turn.quirks.append(text)


def _string(value: Any) -> str:
    if value is not None and not isinstance(value, str):
        raise TypeError("text was expected")
    return value or ""


def _whole(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**53 else None


def _arguments(function: Json) -> str:
    arguments = function.get("arguments")
    if too_deep(arguments):
        raise ValueError("nested too deep")
    return arguments or "" if arguments is None or isinstance(arguments, str) else dumps(arguments)


def _joined_pairs(text: str) -> str:
    """Mends a character whose two UTF-16 halves came in different deltas."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _error_in(body: Json) -> tuple[str, Any]:
    error = body.get("error") or body
    if not isinstance(error, dict):
        return str(error), None
    return str(error.get("message") or error.get("detail") or error), error.get("code")


def refusal(status: int, body: str) -> str:
    try:
        message = _error_in(json.loads(body))[0]
    except (ValueError, AttributeError, RecursionError):
        message = body
    said = explain(message) or "no reason given."
    return f"HTTP {status}: {said}{'' if said.endswith('.') else '.'} {_ADVICE.get(status, '')}".strip()


def is_grammar_error(message: str) -> bool:
    return "Invalid structural tag" in message or "Invalid grammar specification" in message


def explain(message: str) -> str:
    """A server's message, with the cause added where vLLM's own words hide it."""
    message = one_line(message, 600)
    if "'triggers'" in message or "Invalid grammar specification" in message:
        return (
            f"{message.rstrip('.')}. The guidance backend cannot compile tool grammars. Launch with "
            """--structured-outputs-config '{"backend":"xgrammar"}'; if the backend is auto, audit the tools."""
        )
    return message
