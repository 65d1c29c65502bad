"""The newest requests that came to the tap, from their arrival to their verdicts."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from strictui.api.apis import Api
from strictui.api.reader import ReplyReader
from strictui.checks.turn.judged_turn import judge_turn
from strictui.model.case import Case
from strictui.model.reply import Reply
from strictui.model.result import LaneResult, Word
from strictui.tap.bodies import is_compressed
from strictui.tap.watcher import ProxiedRequest

MAX_REQUESTS = 300
MAX_BYTES = 32_000_000  # of all the settled requests together
# Of running replies, at one look. The tap shares the event loop, so a flood is shown late and never holds it up.
MAX_READ_BYTES = 64_000

RequestStage = Literal["running", "judging", "judged", "unjudged"]


class LoggedRequest:
    """One request in the log. It stays the same object as it runs, ends and is judged."""

    def __init__(self, proxied: ProxiedRequest) -> None:
        self.at = time.time()
        self.result: LaneResult | None = None
        self.word: Word | None = None  # what the agent got, once there is a result
        self.so_far = Reply()  # what has been read of the reply while it streamed
        self._proxied = proxied
        self._settled_size: int | None = None
        self._reader: ReplyReader | None = proxied.api.reader({})
        self._bytes_read = 0

    @property
    def is_settled(self) -> bool:
        """Whether it is judged or never will be, so that it changes no more."""
        return self._settled_size is not None

    @property
    def stage(self) -> RequestStage:
        if self.is_settled:
            return "judged" if self.result else "unjudged"
        return "running" if self._proxied.duration_ms is None else "judging"

    @property
    def api(self) -> Api:
        return self._proxied.api

    @property
    def case(self) -> Case | None:
        """None until the request has been read, or if it cannot be."""
        return self._proxied.case

    @property
    def elapsed_ms(self) -> float:
        return self._proxied.elapsed_ms

    @property
    def fault(self) -> str:
        """Why it is unjudged."""
        return self._proxied.fault

    @property
    def recording_fault(self) -> str:
        """Why it is missing from the recording."""
        return self._proxied.recording_fault

    @property
    def size(self) -> int:
        """The bytes of its request and its reply, which count once it is settled."""
        return self._settled_size or 0

    @property
    def tool_names(self) -> list[str]:
        return [call.name for call in (self.result or self.so_far).calls]

    def read_on(self, max_bytes: int) -> None:
        """Brings `so_far` nearer to what has passed. A compressed reply waits for its verdict."""
        proxied = self._proxied
        if self._reader is None or proxied.status != 200 or is_compressed(proxied.reply_encoding):
            return
        if chunk := bytes(proxied.reply[self._bytes_read : self._bytes_read + max_bytes]):
            self._bytes_read += len(chunk)
            self._reader.feed(chunk)
            self.so_far = self._reader.so_far()

    def settle(self, result: LaneResult | None) -> None:
        """Takes the verdict, or the lack of one, and lets go of the bodies."""
        self.result = result
        if result and self.case:
            self.word = judge_turn(self.case, [result]).lanes[0].word
        self.so_far = Reply()
        self._settled_size = self._proxied.size
        self._reader = None
        self._proxied = replace(self._proxied, request=b"", reply=bytearray(), duration_ms=self.elapsed_ms)


class TrafficLog:
    """The requests to list, oldest first. It follows a watcher's progress, and calls `on_change` after each step."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.requests: list[LoggedRequest] = []
        self.total = 0  # with those that have been dropped since
        self._on_change = on_change
        self._unsettled: dict[ProxiedRequest, LoggedRequest] = {}

    @property
    def unsettled(self) -> list[LoggedRequest]:
        """Those that are running, or that wait to be judged."""
        return list(self._unsettled.values())

    def arrived(self, proxied: ProxiedRequest) -> None:
        request = LoggedRequest(proxied)
        self._unsettled[proxied] = request
        self.requests.append(request)
        self.total += 1
        self._on_change()

    def settled(self, proxied: ProxiedRequest, result: LaneResult | None) -> None:
        request = self._unsettled.pop(proxied)
        request.settle(result)
        self._drop_oldest(keep=request)
        self._on_change()

    def counted(self) -> None:
        self._on_change()

    def read_streams(self, watched: LoggedRequest | None) -> None:
        """Reads on in the running replies. The one that the user watches gets as much as all the rest."""
        if watched:
            watched.read_on(MAX_READ_BYTES)
        for request in self._unsettled.values():
            request.read_on(MAX_READ_BYTES // len(self._unsettled))

    def _drop_oldest(self, keep: LoggedRequest) -> None:
        """Drops settled requests while there are too many, or they are too large together."""
        staying = {keep, *self._unsettled.values()}
        size = sum(request.size for request in self.requests)
        while len(self.requests) - len(self._unsettled) > MAX_REQUESTS or size > MAX_BYTES:
            oldest = next((request for request in self.requests if request not in staying), None)
            if oldest is None:
                return
            self.requests.remove(oldest)
            size -= oldest.size
