"""Replies, streams and calls that were saved by some other program, in any of the APIs."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from strictui.api.apis import APIS
from strictui.api.chat import ChatReader
from strictui.api.messages import OWN_BLOCKS, MessagesReader
from strictui.api.reader import MALFORMED, ReplyReader, Unreadable
from strictui.api.responses import CALL_ITEMS, LAST_EVENTS, ResponsesReader
from strictui.api.wire_case import objects_in
from strictui.model.case import ApiName
from strictui.model.reply import Reply
from strictui.model.tools import BUILT_IN_TYPES
from strictui.util.documents import STREAM_END, read_entries
from strictui.util.errors import InputError, misspelling_of
from strictui.util.jsondata import Json, members
from strictui.util.text import one_line

SHAPES = 'Give {"name", "arguments"}, or a call, an assistant message or a whole reply of any of the three APIs.'
_CALL_KEYS = ("tool_calls", "function_call", "invalid_tool_calls")  # of a chat message
_NAMED_FOR_CALLS = re.compile(r"(?i)(tool|function)[\W_]*(call|use)s?\s*$")
_CONTEXT_KEYS = ("prompt", "request", "messages", "input", "tools", "expected", "strictui")  # a reply is not in these
_COPIES = ("additional_kwargs", "response_metadata")  # in which LangChain repeats a message's calls
_PLAIN_PARTS = ("server_tool_use", "compaction", "image", "image_url", "document")
_MCP_CALLS = ("mcp_call", "mcp_tool_use", "mcp_approval_request")  # unlike a built-in tool's, these have a schema

_AFTER_MESSAGE_START = (
    "content_block_start",
    "content_block_delta",
    "content_block_stop",
    "message_delta",
    "message_stop",
    "ping",
)


class SavedReply(NamedTuple):
    """A reply in a file, and the prompt that was saved with it, if any."""

    place: str
    reply: Reply
    prompt: str | None


def saved_replies(path: Path) -> Iterator[SavedReply]:
    """The reply in each entry of a file. The events of one stream make one reply together."""
    for saved in _with_streams(read_entries(path, exact=True, events=True)):
        if isinstance(saved, _SavedStream):
            yield _streamed_reply(saved)
            continue
        place, entry = saved
        with _refused_at(place):
            reader = _reader_of(_without_batch_wrapper(entry))
            _refuse_unread_parts(reader)
        yield SavedReply(place, reader.so_far(), _prompt_in(entry))


@dataclass
class _SavedStream:
    """The events of one streamed reply, each after its place in the file."""

    api: ApiName
    place: str
    events: list[tuple[str, Json]]
    has_ended: bool = False

    def goes_on_with(self, entry: Any) -> bool:
        if self.has_ended or not isinstance(entry, dict):
            return False
        if _is_error(entry):
            return True
        if self.api == "messages":
            return entry.get("type") in _AFTER_MESSAGE_START
        if self.api == "responses":
            return _api_of(entry) == "responses" and entry["type"] != "response.created"
        return _api_of(entry) == "chat" and entry.get("id") == self.events[0][1].get("id")

    def add(self, place: str, event: Json) -> None:
        self.events.append((place, event))
        self.has_ended = _is_error(event) or event.get("type") in ("message_stop", *LAST_EVENTS)


def _streamed_reply(stream: _SavedStream) -> SavedReply:
    reader = APIS[stream.api].reader()
    if not stream.events:
        reader.fail_if_empty()
        return SavedReply(stream.place, reader.so_far(), None)
    for place, event in stream.events:
        with _refused_at(place):
            if isinstance(reader, ChatReader):
                _take_choices(reader, event)
            else:
                reader.take(event)
            _refuse_unread_parts(reader)
    reply = reader.so_far()
    if reply.error is None and not all(choice.finish_reason for choice in (reply, *reply.other_choices)):
        raise InputError(f"{stream.place}: the stream that starts here does not finish. Give all its events, in a row.")
    return SavedReply(stream.place, reply, _prompt_in(stream.events[0][1]))


def _prompt_in(entry: Json) -> str | None:
    return entry["prompt"] if isinstance(entry.get("prompt"), str) else None


@contextmanager
def _refused_at(place: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as problem:
        raise InputError(f"{place}: {problem}") from problem
    except MALFORMED as error:
        raise InputError(f"{place}: this is not a call. {SHAPES}") from error


def _refuse_unread_parts(reader: ReplyReader) -> None:
    for kind in reader.unjudged:
        if _may_be_call(kind):
            raise Unreadable(
                f"it holds a part of type {one_line(kind, 40)}, which may be a call, and cannot be read. "
                'Remove it, or write it as {"name", "arguments"}.'
            )


def _without_batch_wrapper(entry: Json) -> Any:
    """The reply in a line of a batch's output, or else the entry itself."""
    if "custom_id" in entry and isinstance(entry.get("response"), dict):
        return entry["response"].get("body", entry["response"])
    return entry


def _may_be_call(kind: str) -> bool:
    return kind in _MCP_CALLS or not (kind in _PLAIN_PARTS or kind.startswith(BUILT_IN_TYPES))


def _reader_of(entry: Json) -> ReplyReader:
    return _reader_of_responses(entry) or _reader_of_messages(entry) or _reader_of_chat(entry)


def _reader_of_responses(entry: Json) -> ReplyReader | None:
    reader = ResponsesReader()
    if entry.get("object") == "response" or ("name" not in entry and isinstance(entry.get("output"), list)):
        _refuse_other_calls(entry, "output", "instructions")
        reader.take(entry)
    elif entry.get("type") in (*CALL_ITEMS, "reasoning"):
        _refuse_other_calls(entry, "arguments", "args", "parameters")
        reader.take_item(entry)
    else:
        return None
    return reader


def _reader_of_messages(entry: Json) -> ReplyReader | None:
    if entry.get("role") != "assistant" or any(entry.get(key) for key in _CALL_KEYS):
        return None
    has_own_blocks = any(block.get("type") in OWN_BLOCKS for block in objects_in(entry.get("content")))
    if not (has_own_blocks or "stop_reason" in entry):
        return None
    _refuse_other_calls(entry, "content")
    reader = MessagesReader()
    reader.take_message(entry)
    return reader


def _reader_of_chat(entry: Json) -> ReplyReader:
    reader = ChatReader()
    if "choices" in entry:
        _take_choices(reader, entry)
        reader.fail_if_empty()
    elif entry.keys() & _CALL_KEYS or entry.get("role") == "assistant":
        _check_message(entry)
        reader.take_message(entry)
    else:
        function = entry.get("function") or entry.get("custom") or entry
        if not isinstance(function["name"], str):
            raise TypeError("a call has a name")
        _refuse_other_calls(entry, "function", "custom", "arguments", "args", "parameters")
        reader.take_message({"tool_calls": [entry]})
    return reader


def _take_choices(reader: ChatReader, completion: Json) -> None:
    _refuse_other_calls(completion, "choices")
    for choice in completion.get("choices") or []:
        _check_choice(choice)
    reader.take(completion)


def _check_choice(choice: Json) -> None:
    if not choice.keys() & {"message", "delta", "text"}:
        raise Unreadable("one of its choices has no message. Give the completion as the server sent it.")
    _refuse_other_calls(choice, "message" if "message" in choice else "delta", "logprobs")
    if "message" in choice:
        _check_message(choice["message"])
    elif choice.get("delta"):
        _refuse_other_calls(choice["delta"], "content", "tool_calls", "function_call")


def _check_message(message: Json) -> None:
    copies = _COPIES if any(message.get(key) for key in _CALL_KEYS) else ()
    _refuse_other_calls(message, "content", *_CALL_KEYS, *copies)
    if not message.keys() & {"content", "refusal", "reasoning", "reasoning_content", *_CALL_KEYS}:
        raise Unreadable("its message has neither content nor tool_calls. Check the spelling of its keys.")


def _refuse_other_calls(fields: Json, *read_keys: str) -> None:
    """Raises Unreadable if a key that is not read seems to hold a call."""
    for key, value in fields.items():
        if key in read_keys or key in _CONTEXT_KEYS or not value or not isinstance(value, dict | list | str):
            continue
        is_misspelt = not isinstance(value, str) and misspelling_of(key, _CALL_KEYS)  # tool_call_id is near one too
        if _NAMED_FOR_CALLS.search(key) or is_misspelt or _holds_call(value):
            raise Unreadable(
                f"{one_line(key, 40)} seems to hold a call, and is not read there. "
                "Put the calls in the tool_calls of an assistant message."
            )


def _holds_call(value: Any) -> bool:
    if isinstance(value, dict) and "name" in value and value.keys() & {"arguments", "args", "input"}:
        return True
    return any(_holds_call(member) for _, member in members(value))


def _with_streams(entries: Iterable[tuple[str, Any]]) -> Iterator[_SavedStream | tuple[str, Any]]:
    """The same entries, with the events of each stream gathered into one."""
    stream = None
    for place, entry in entries:
        if stream and stream.goes_on_with(entry):
            stream.add(place, entry)
        elif entry == STREAM_END:
            yield stream or _SavedStream("chat", place, [])
            stream = None
        else:
            if stream:
                yield stream
            stream = _stream_begun_by(place, entry)
            if stream is None:
                yield place, entry
    if stream:
        yield stream


def _stream_begun_by(place: str, entry: Any) -> _SavedStream | None:
    if not isinstance(entry, dict):
        return None
    if entry.get("type") in _AFTER_MESSAGE_START:
        raise InputError(f"{place}: this event has no message_start before it. Give all of its stream, in a row.")
    api = "chat" if _is_error(entry) else _api_of(entry)  # every API's reader takes an error alike
    if api is None:
        return None
    stream = _SavedStream(api, place, [])
    stream.add(place, entry)
    return stream


def _api_of(event: Json) -> ApiName | None:
    """The API whose stream can begin with an event, or None if it is a whole record."""
    has_delta = any("delta" in choice and "message" not in choice for choice in objects_in(event.get("choices")))
    if has_delta or event.get("object") == "chat.completion.chunk":
        return "chat"
    if event.get("type") == "message_start":
        return "messages"
    return "responses" if str(event.get("type")).startswith("response.") else None


def _is_error(event: Json) -> bool:
    return "error" in (event.get("type"), event.get("object")) or (list(event) == ["error"] and bool(event["error"]))
