"""What the guard needs of each API, and the records in which it speaks of all three."""

import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ...util.jsondata import Json, is_number

EVENT_END = re.compile(rb"\r?\n\r?\n")


@dataclass(frozen=True)
class Call:
    """A tool call, under the name by which the model knows its tool."""

    name: str
    arguments: str
    id: str
    item: Json = field(default_factory=dict)  # as the reply has it, so that its other fields are kept


@dataclass(frozen=True)
class Choice:
    """One answer of the model. Only a chat reply can have several."""

    calls: list[Call]
    is_cut: bool = False  # by the token limit
    later_text: str = ""  # that follows the start of its first call


@dataclass(frozen=True)
class Ending:
    """What a choice gets in place of all that follows the start of its first call."""

    calls: list[Call]
    text: str = ""
    is_cut: bool = False


@dataclass(frozen=True)
class Feedback:
    """A call that was not run, and what the model is told as its result."""

    call: Call
    result: str


class Reply(ABC):
    """What a server answered to one request."""

    id: str = ""

    @abstractmethod
    def choices(self) -> dict[int, Choice]:
        """By their indexes."""

    @property
    @abstractmethod
    def usage(self) -> Json | None: ...

    def is_ambiguous(self) -> bool:
        """Whether a client could read other calls in it than `choices` has."""
        return False


class WholeReply(Reply):
    """A reply that was not streamed."""

    def __init__(self, body: Json, token_limit: int | None) -> None:
        self.body = body
        self.id = body.get("id", "")
        self._token_limit = token_limit

    @property
    def usage(self) -> Json | None:
        usage: Json | None = self.body.get("usage")
        return usage

    def _used_limit(self, key: str) -> bool:
        """Before 0.35, vLLM says of a call that the limit cut off that it was made."""
        return isinstance(self._token_limit, int) and (self.usage or {}).get(key, 0) >= self._token_limit

    @abstractmethod
    def rewritten(self, endings: dict[int, Ending], usage: Json | None) -> Json:
        """The body, with other endings for some of its choices."""


class Stream(Reply):
    """A streamed reply. From its first tool event on, it keeps each event."""

    def __init__(self) -> None:
        self.held: list[Json] = []

    def take(self, event: Json) -> None:
        self._read(event)
        if self.held or self._has_call(event):
            self.held.append(event)

    @abstractmethod
    def _read(self, event: Json) -> None: ...

    @abstractmethod
    def _has_call(self, event: Json) -> bool: ...

    @property
    @abstractmethod
    def is_complete(self) -> bool:
        """Whether it has come to its end, with no error."""

    @abstractmethod
    def rewritten(self, endings: dict[int, Ending], usage: Json | None) -> list[Json]:
        """The events to send in place of those that are held."""

    @abstractmethod
    def error_event(self, status: int, message: str) -> Json:
        """The event that ends it in place of those that are held."""


class Request(ABC):
    """A request's body. Reading one that vLLM would refuse may raise anything."""

    NAME: ClassVar[str]  # of its API
    WHOLE: ClassVar[type[WholeReply]]
    STREAM: ClassVar[type[Stream]]
    LAST_LINE: ClassVar[bytes] = b""  # that follows a stream's events

    def __init__(self, body: Json) -> None:
        self.body = body

    @abstractmethod
    def schemas(self) -> dict[str, Json]:
        """The schema of each tool, by the name under which the model sees it."""

    @abstractmethod
    def user_messages(self) -> list[str]:
        """The text of each, with no tool's result in it."""

    @property
    @abstractmethod
    def forces_a_call(self) -> bool: ...

    @property
    @abstractmethod
    def token_limit(self) -> int | None: ...

    @abstractmethod
    def followed_by(self, feedback: list[Feedback]) -> Json:
        """The fields that add some calls and their results to the conversation, and let the model answer in words."""

    def obstacle(self) -> str | None:
        """A sentence on why its reply cannot be guarded, if it cannot."""
        return None

    @staticmethod
    def error(status: int, message: str) -> Json:
        kind = "invalid_request_error" if status < 500 else "server_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": status}}


def event_in(raw: bytes | bytearray) -> Json | None:
    """The JSON of one server-sent event. A comment has none, and nor has the mark that ends a chat stream."""
    lines = [line.removeprefix(b"data:") for line in raw.splitlines() if line.startswith(b"data:")]
    data = b"\n".join(lines).strip()
    event: Json | None = json.loads(data) if data and data != b"[DONE]" else None
    return event


def text_of(content: Any) -> str:
    """The words of a message's content, which is text or a list of parts."""
    if isinstance(content, str):
        return content
    parts = [part if isinstance(part, str) else part.get("text") for part in content or []]
    return "\n".join(part for part in parts if isinstance(part, str))


def added(first: Any, second: Any) -> Any:
    """The usage of two attempts together."""
    if isinstance(first, dict) and isinstance(second, dict):
        return {key: added(first.get(key), second.get(key)) for key in first | second}
    if (is_number(first) and is_number(second)) or (isinstance(first, list) and isinstance(second, list)):
        return first + second
    return second if first is None else first


def after_text(has_text: bool, ending: Ending) -> str:
    """An ending's text. The guard's own words are set apart from any that the model wrote before them."""
    return f"\n\n{ending.text}" if has_text and not ending.calls else ending.text
