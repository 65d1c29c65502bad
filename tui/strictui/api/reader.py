"""Reading a reply from its bytes: what is the same in every API.

In a stream of server-sent events, only CR and LF end a line, and a line may be very long. The API key is hidden in a
reply that repeats it, as a debugging proxy's may.
"""

import json
import re
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

from msgspec.structs import replace

from strictui.api.refusals import error_message, error_status, refusal
from strictui.checks.reply.blanks import trailing_blanks, trailing_json_blanks
from strictui.model.levels import GuardOutcome
from strictui.model.reply import RUNAWAY_WHITESPACE, Call, Reply, ScoredToken
from strictui.probe.protocol import GUARD_KEY
from strictui.util.jsondata import Json, dumps, too_deep
from strictui.util.records import BadRecord
from strictui.util.secrets import HIDDEN, SHORTEST_KEY
from strictui.util.text import one_line

MAX_REPLY_BYTES = 64_000_000
_DECLINED_STATUS = 422  # of a request that forces a call, which the guard declined
# What reading JSON of another shape than a reply's raises.
MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError, OverflowError)
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input")  # as OpenAI, Llama, LangChain and Anthropic name them
_CALL_LABELS = ("name", "namespace", "id", "call_id", "tool_call_id", "type", "index", "status", "caller", "prompt")

_LINE_END = re.compile(rb"\r\n|\r|\n")
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"

_RAW_WITHHELD = "The raw reply is not kept, because it spells the API key in pieces."

KEY_ECHOED = "the server repeated the API key in its reply, where it is now hidden"  # one of a reply's quirks


class Unreadable(ValueError):
    """A part of a reply that cannot be read. Its message ends a sentence, and says what to do."""


class TooMany(Unreadable):
    """A reply that is sound, but past a limit."""


@dataclass
class GrowingCall:
    """A call whose deltas are still arriving."""

    name: str = ""
    arguments: str = ""
    id: str = ""


class ReplyReader(ABC):
    """Builds a Reply from a body, streamed or whole. Feed it the bytes in any pieces, then call `finish`."""

    KIND: ClassVar[str]  # of reply, as an error names it

    def __init__(self, request: Json | None = None, request_id: str = "", status: int = 200) -> None:
        self.request = request or {}
        self.request_id = request_id
        self.status = status  # of the HTTP response; set it before the first piece
        self.done = False  # nothing more will be read, so the connection can be closed
        self.key: str | None = None  # the request's API key, which is hidden if the reply repeats it
        self.unjudged: list[str] = []  # the types of the reply's parts that were not read
        self._started = time.perf_counter()
        self._body = bytearray()
        self._splitter = _EventSplitter()
        self._event_count = 0
        self._blank_run = 0
        self._calls: list[GrowingCall] = []
        self._calls_by_index: dict[int, GrowingCall] = {}  # by the number that their deltas carry
        self._id = ""
        self._text = ""
        self._reasoning = ""
        self._finish_reason: str | None = None
        self._prompt_tokens: int | None = None
        self._completion_tokens: int | None = None
        self._first_token_ms: float | None = None
        self._logprobs: list[ScoredToken] = []
        self._quirks: list[str] = []
        self._has_whole_message = False
        self._other_choices: dict[int, ReplyReader] = {}  # by their index
        self._guard: GuardOutcome | None = None
        self._error: str | None = None
        self._error_status: int | None = None

    def feed(self, chunk: bytes) -> None:
        if self.done:
            return
        self._body += chunk
        if len(self._body) > MAX_REPLY_BYTES:
            self._fail(f"The reply grew past the limit of {MAX_REPLY_BYTES // 10**6} MB. Set a token limit.")
        elif self.status == 200:
            self._take_events(self._splitter.feed(chunk))

    def connection_failed(self, message: str, *, stalled: bool = False) -> None:
        """`stalled` says that the server went silent, as it also does while its parser holds back blanks."""
        self._error = message
        if stalled and self._calls:
            self._error += " Or the model loops on whitespace that the tool parser holds back: set a token limit."

    def so_far(self, raw: str = "") -> Reply:
        """The reply as it stands, for showing while it streams."""
        reply = Reply(
            calls=[Call(call.name, _joined_pairs(call.arguments), call.id) for call in self._calls],
            text=_joined_pairs(self._text),
            reasoning=self._reasoning,
            finish_reason=self._finish_reason,
            prompt_tokens=self._prompt_tokens,
            completion_tokens=self._completion_tokens,
            error=self._error,
            status=self._error_status,
            runaway=self._blank_run >= RUNAWAY_WHITESPACE,
            quirks=list(self._quirks),
            logprobs=list(self._logprobs),
            id=self._id,
            request_id=self.request_id,
            request=self.request,
            raw=raw,
            duration_ms=self._elapsed_ms(),
            first_token_ms=self._first_token_ms,
            guard=self._guard,
            other_choices=[self._other_choices[index].so_far() for index in sorted(self._other_choices)],
        )
        return _without_key(reply, self.key)

    def finish(self) -> Reply:
        raw = self._body.decode(errors="replace")
        if self.status == _DECLINED_STATUS and GUARD_KEY in raw:
            self._take_events([bytes(self._body)])
        elif self.status != 200:
            self._fail(refusal(self.status, raw), self.status)
        elif self._event_count or raw.lstrip().startswith(("data:", "event:")):
            self._take_events(self._splitter.finish())
            is_unfinished = any(each._finish_reason is None for each in [self, *self._other_choices.values()])
            if not self.done and is_unfinished and self._error is None:
                self._error = "The stream ended before the reply did. Check that the server is still running."
        elif self._error is None:  # it was not streamed
            self._take_events([bytes(self._body)])
        self.fail_if_empty()
        return self.so_far(raw)

    def fail_if_empty(self) -> None:
        """A body with no answer in it is the server's failure, and not a model's choice to make no call."""
        has_answer = self._finish_reason or self._has_whole_message or self._other_choices
        if self._error is None and not (has_answer or self._calls or self._text or self._reasoning):
            self._fail("The server's reply holds no answer, not even an empty one. See its log.")

    def _elapsed_ms(self) -> float:
        return (time.perf_counter() - self._started) * 1000

    def _fail(self, message: str, status: int = 200) -> None:
        self._error = message
        self._error_status = status
        self.done = True

    def _take_events(self, events: list[bytes]) -> None:
        for data in events:
            if self.done:
                return
            self._event_count += 1
            if data.strip() == b"[DONE]":
                self.done = True
                continue
            text = data.decode(errors="replace")
            try:
                self.take(json.loads(text))
            except TooMany as problem:
                self._fail(f"The reply cannot be read, because {problem}")
            except MALFORMED:
                sent = one_line(text, 80) or "an empty body"
                self._fail(f"The server sent something that is not a {self.KIND} reply: {sent}. Check the URL.")

    def take(self, event: Json) -> None:
        """Takes one event of a stream, or one whole reply. Raises one of MALFORMED when it is neither."""
        with suppress(BadRecord):
            self._guard = GuardOutcome.from_json(event[GUARD_KEY]) if GUARD_KEY in event else self._guard
        if not (event.get("error") or "error" in (event.get("object"), event.get("type"))):
            self._take_event(event)
        elif GUARD_KEY in event and self._guard and self._guard.action == "declined":
            # The request forced a call, so the guard's words came as an error. Nothing failed.
            self._text += as_text(event["error"]["message"])
            self._finish_reason = "stop"
            self.done = True
        else:
            self._fail(error_message(event), error_status(event))

    @abstractmethod
    def _take_event(self, event: Json) -> None:
        """As `take`, for what is not an error."""

    def _wrote(self, written: str, call: GrowingCall | None = None) -> None:
        """Notes what a delta has just added, to `call` if to any. A loop on whitespace ends the reading."""
        if not written:
            return
        if self._first_token_ms is None:
            self._first_token_ms = self._elapsed_ms()
        blanks = self._blank_run + len(written) if written.isspace() else trailing_blanks(written)
        self._blank_run = max(blanks, trailing_json_blanks(call.arguments) if call else 0)
        if self._blank_run >= RUNAWAY_WHITESPACE:
            self.done = True

    def _add_text(self, delta: Any) -> None:
        self._text += as_text(delta)
        self._wrote(as_text(delta))

    def _add_reasoning(self, delta: Any) -> None:
        self._reasoning += as_text(delta)
        self._wrote(as_text(delta))

    def _add_arguments(self, call: GrowingCall, delta: Any) -> None:
        call.arguments += as_text(delta)
        self._wrote(as_text(delta), call)

    def _note_quirk(self, text: str) -> None:
        if text not in self._quirks:
            self._quirks.append(text)

    def _note_unjudged(self, kind: str) -> None:
        """For a part of a reply that is no text, reasoning or function call, such as a built-in tool's call."""
        self.unjudged.append(kind)
        self._note_quirk(f"the reply also holds a {one_line(kind, 40)}, which is not judged")


def as_text(value: Any) -> str:
    """A field that is text or null. Raises TypeError for anything else."""
    if value is not None and not isinstance(value, str):
        raise TypeError("text was expected")
    return value or ""


def token_count(value: Any) -> int | None:
    return int(value) if isinstance(value, int) and 0 <= value < 2**53 else None


def arguments_in(call: Json) -> str:
    """The arguments of a whole call, under whichever key it has them. Raises Unreadable rather than guess."""
    keys = [key for key in _ARGUMENT_KEYS if call.get(key) is not None]
    if keys[:1] == ["arguments"] and isinstance(call.get("input"), str):
        keys.remove("input")  # a log's name for the prompt
    if any(call[key] != call[keys[0]] for key in keys[1:]):
        raise Unreadable(f"a call holds both {keys[0]} and {keys[1]}. Keep one.")
    if keys == ["parameters"] and "description" in call:
        raise Unreadable("this is a tool's definition, and not a call to it. Give the tools with --tools.")
    if keys:
        return arguments_text(call[keys[0]])
    others = [key for key in call if key not in (*_CALL_LABELS, *_ARGUMENT_KEYS)]
    if others and "arguments" not in call:
        raise Unreadable(
            f"a call has {dumps(others[0][:40])} but no arguments. Put its values under arguments, or {{}} for none."
        )
    return ""


def arguments_text(arguments: Any) -> str:
    """A call's arguments as text, though they may have come as an object."""
    if arguments is None:
        return ""
    if isinstance(arguments, str):
        return arguments
    if too_deep(arguments):
        raise ValueError("nested too deep")
    return dumps(arguments)


def _joined_pairs(text: str) -> str:
    """Mends a character whose two UTF-16 halves came in different deltas."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


class _EventSplitter:
    """A reader of one event stream, which takes its bytes in chunks that may end anywhere."""

    def __init__(self) -> None:
        self._unfinished_line = bytearray()
        self._data_lines: list[bytes] = []  # of the event that is being read
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        """The data of each event that `chunk` completes."""
        events = []
        for line in self._lines(chunk):
            line = line.removeprefix(_BYTE_ORDER_MARK)
            if line.startswith(b"data:"):
                self._data_lines.append(line.removeprefix(b"data:").removeprefix(b" "))
            elif not line and self._data_lines:
                events.append(b"\n".join(self._data_lines))
                self._data_lines = []
        return events

    def finish(self) -> list[bytes]:
        """The data of an event that the stream left without its blank line, if there is one."""
        return self.feed(b"\n\n\n")  # one may complete a CRLF, one ends the line, and one ends the event

    def _lines(self, chunk: bytes) -> list[bytes]:
        """The lines that `chunk` completes."""
        if not chunk:
            return []
        if self._after_cr:  # a CRLF that is split between two chunks ends only one line
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        *lines, rest = _LINE_END.split(chunk)
        if lines and self._unfinished_line:
            lines[0] = bytes(self._unfinished_line) + lines[0]
            self._unfinished_line.clear()
        self._unfinished_line += rest
        return lines


def _without_key(reply: Reply, key: str | None) -> Reply:
    """A short key, such as "none", is left alone: hiding it would change the words of an ordinary call."""
    if not key or len(key) < SHORTEST_KEY:
        return reply
    written = [reply.text, reply.reasoning, *(part for call in reply.calls for part in (call.name, call.arguments))]
    written += reply.guard.reasons if reply.guard else []
    is_written = any(key in text for text in written)
    labels = [reply.raw, reply.id, reply.finish_reason or "", *reply.quirks, *(call.id for call in reply.calls)]
    others = [_without_key(choice, key) for choice in reply.other_choices]
    is_written = is_written or any(KEY_ECHOED in choice.quirks for choice in others)
    if not is_written and not any(key in text for text in labels):
        return reply

    def hidden(text: str) -> str:
        return text.replace(key, HIDDEN)

    # A stream may cut the key between its events, escapes may respell it, and logprobs repeat it token by token.
    is_plain_body = reply.raw.startswith("{") and not reply.logprobs and not others
    is_whole_in_raw = is_plain_body and reply.raw.count(key) >= sum(text.count(key) for text in written)
    is_in_pieces = is_written and reply.raw and not is_whole_in_raw
    return replace(
        reply,
        calls=[Call(hidden(call.name), hidden(call.arguments), hidden(call.id)) for call in reply.calls],
        text=hidden(reply.text),
        reasoning=hidden(reply.reasoning),
        finish_reason=reply.finish_reason and hidden(reply.finish_reason),
        id=hidden(reply.id),
        quirks=[*map(hidden, reply.quirks), *([KEY_ECHOED] if is_written else [])],
        logprobs=[] if is_written else reply.logprobs,
        raw=_RAW_WITHHELD if is_in_pieces else hidden(reply.raw),
        guard=reply.guard and replace(reply.guard, reasons=list(map(hidden, reply.guard.reasons))),
        other_choices=others,
    )
