"""Keeps what a reply says of calls while it passes, at the cost of one search in each chunk."""

import json
import re
from collections.abc import Iterator

from ...util.jsondata import Json
from ..guard.exchange import AsgiMessage, Send, is_event_stream
from ..guard.wire import EVENT_END, Choice, Request, event_in

MAX_COPIED_BYTES = 16_000_000
# As any of the three APIs has them. No text that the model writes can look so, since its quotes are escaped.
_ERROR = re.compile(rb'"error": ?\{')
_CALL_OR_ERROR = re.compile(rb'"tool_calls"|"tool_use"|_call"|' + _ERROR.pattern)


class ReplyCopy:
    """A `send` that passes each message on first. Of a stream, it lets go of every event before the first call."""

    def __init__(self, send: Send) -> None:
        self.status = 0
        self.has_news = False  # whether the reply may have a call or an error
        self.data = bytearray()
        self._send = send
        self._is_stream = False

    async def __call__(self, message: AsgiMessage) -> None:
        await self._send(message)
        if message["type"] == "http.response.start":
            self.status = message["status"]
            self.has_news = self.status >= 400
            self._is_stream = is_event_stream(message)
        elif not self.is_too_large:
            self.data += message.get("body", b"")
            self.has_news = self.has_news or _CALL_OR_ERROR.search(self.data) is not None
            if self._is_stream and not self.has_news and (last_end := self.data.rfind(b"\n\n")) >= 0:
                del self.data[: last_end + 2]

    @property
    def is_too_large(self) -> bool:
        return len(self.data) > MAX_COPIED_BYTES

    def has_failed(self) -> bool:
        """Whether the client got an error, as a status or as an event."""
        if not (self._is_stream and _ERROR.search(self.data)):
            return self.status >= 400
        return any("error" in event or event.get("type") == "response.failed" for event in self._events())

    def choices(self, request: Request) -> dict[int, Choice]:
        """A stream that did not come to its end has none, since its client got no whole call."""
        if not self._is_stream:
            return request.WHOLE(json.loads(self.data), request.token_limit).choices()
        stream = request.STREAM()
        for event in self._events():
            stream.take(event)
        return stream.choices() if stream.is_complete else {}

    def _events(self) -> Iterator[Json]:
        *whole, _ = EVENT_END.split(self.data)
        return filter(None, map(event_in, whole))
