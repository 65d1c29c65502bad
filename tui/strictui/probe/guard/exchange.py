"""One guarded request on its way through vLLM's app: its reply is held from its first call until that is ruled on."""

import asyncio
import json
import logging
import uuid
from collections.abc import Awaitable, Callable, MutableMapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ...util.jsondata import Json
from ..protocol import GUARD_KEY, GuardAction
from . import records
from .checking import Offer
from .ruling import Ruling, decline_all, rule, summary
from .wire import EVENT_END, Choice, Ending, Feedback, Reply, Request, Stream, added, event_in

AsgiMessage = MutableMapping[str, Any]  # of ASGI, as is a scope
Receive = Callable[[], Awaitable[AsgiMessage]]
Send = Callable[[AsgiMessage], Awaitable[None]]
App = Callable[[AsgiMessage, Receive, Send], Awaitable[None]]
Headers = list[tuple[bytes, bytes]]

MAX_HELD_BYTES = 64_000_000
HEARTBEAT_SECONDS = 10.0  # a client or a proxy may give up on a stream that is silent while a long call is held
_HEARTBEAT = b": held\n\n"
_OF_THE_FIRST_ATTEMPT = ("stream", "stream_options", "kv_transfer_params", "ec_transfer_params")
_UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ruled:
    """What the model first wrote, and the guard's action on each choice that called a guarded tool."""

    choices: dict[int, Choice]
    actions: dict[int, GuardAction] = field(default_factory=dict)
    guarded: set[str] = field(default_factory=set)  # of the tools that were called


class Exchange:
    """Runs one request, and a second attempt for each choice that needs one."""

    def __init__(self, app: App, scope: AsgiMessage, send: Send, request: Request, offer: Offer) -> None:
        self.ruled: Ruled | None = None  # once the guard has ruled on some call
        self._app = app
        # Under a later version of ASGI, Starlette learns of a hang-up only by sending, and a held stream sends nothing.
        self._scope = {**scope, "asgi": {**scope.get("asgi", {}), "spec_version": "2.3"}}
        self._send = send
        self._request = request
        self._offer = offer
        self._stopped = asyncio.Event()  # once set, vLLM hears that its client has gone, and cancels the attempt
        self._start: AsgiMessage | None = None  # of the first attempt's response
        self._stream: Stream | None = None
        self._unread = bytearray()  # a whole reply, or the start of a stream's next event
        self._held = bytearray()
        self._second_attempts: list[Reply] = []
        self._failure: Exception | None = None  # in reading the stream
        self._heartbeat: asyncio.Task[None] | None = None

    async def run(self, body: bytes, receive: Receive) -> None:
        watcher = asyncio.create_task(self._watch_client(receive))
        try:
            await self._app(dict(self._scope), self._receiver(body), self._take)
            if self._start is not None:
                await self._finish(self._start)
        finally:
            self._stopped.set()
            watcher.cancel()
            self._stop_heartbeat()

    async def _watch_client(self, receive: Receive) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self._stopped.set()

    def _receiver(self, body: bytes) -> Receive:
        unread = [body]

        async def receive() -> AsgiMessage:
            if unread:
                return {"type": "http.request", "body": unread.pop(), "more_body": False}
            await self._stopped.wait()
            return {"type": "http.disconnect"}

        return receive

    async def _take(self, message: AsgiMessage) -> None:
        """Takes each message of the first attempt's response."""
        if message["type"] == "http.response.start":
            self._start = message
            if is_event_stream(message):
                self._stream = self._request.STREAM()
                await self._send(message)
        elif self._stream is None:
            self._unread += message.get("body", b"")
        elif not (self._is_too_large or self._failure):
            try:
                if passing := self._take_events(self._stream, message.get("body", b"")):
                    await self._write(passing)
            except _UNREADABLE as error:
                self._failure = error
            if self._is_too_large or self._failure:
                self._stopped.set()

    @property
    def _is_too_large(self) -> bool:
        return len(self._held) + len(self._unread) > MAX_HELD_BYTES

    def _take_events(self, stream: Stream, chunk: bytes) -> bytes:
        """Holds the events that a chunk completes, and returns those that need not wait."""
        passing = bytearray()
        search_from = max(0, len(self._unread) - len(b"\r\n\r"))
        self._unread += chunk
        while end := EVENT_END.search(self._unread, search_from):
            raw = self._unread[: end.end()]
            del self._unread[: end.end()]
            search_from = 0
            if event := event_in(raw):
                stream.take(event)
            if stream.held and b"data:" in raw:  # a comment only keeps the connection open
                self._held += raw
            else:
                passing += raw
        if stream.held and self._heartbeat is None:
            self._heartbeat = asyncio.create_task(self._beat())
        return bytes(passing)

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            await self._write(_HEARTBEAT)

    def _stop_heartbeat(self) -> None:
        if self._heartbeat:
            self._heartbeat.cancel()

    async def _write(self, data: bytes, *, is_last: bool = False) -> None:
        if is_last:
            self._stop_heartbeat()
        await self._send({"type": "http.response.body", "body": data, "more_body": not is_last})

    async def _finish(self, start: AsgiMessage) -> None:
        """Ends the response. If the guard itself fails, nothing that it holds is released."""
        try:
            if self._failure:
                raise self._failure
            if self._stream is not None:
                await self._finish_stream(self._stream)
            elif start["status"] == 200 and not self._stopped.is_set():
                await self._finish_whole(start)
            else:
                await self._send(start)
                await self._write(b"" if start["status"] == 200 else bytes(self._unread), is_last=True)
        except Exception:
            _log.exception("The strictui guard failed.")
            await self._fail(500, "The guard failed, so no call was released. See the server's log.")

    async def _finish_whole(self, start: AsgiMessage) -> None:
        reply = self._request.WHOLE(json.loads(self._unread), self._request.token_limit)
        rulings = await self._rule(reply)
        if refusal := self._refusal(rulings):
            await self._fail(422, refusal, rulings)
        elif endings := _endings(rulings):
            body = reply.rewritten(endings, self._usage(reply)) | _report(rulings)
            await send_json(self._send, 200, body, start["headers"])
        else:
            await self._send(start)
            await self._write(bytes(self._unread), is_last=True)

    async def _finish_stream(self, stream: Stream) -> None:
        if self._is_too_large:
            calls = [call for choice in stream.choices().values() for call in choice.calls]
            ruling = decline_all(calls, f"the reply is past the limit of {MAX_HELD_BYTES // 10**6} MB")
            records.note(stream.id, summary([ruling]), [])
            self._note_rulings({0: Choice(calls)}, {0: ruling})
            await self._fail(422, _words([ruling]), {0: ruling})
        elif not stream.held:
            await self._write(b"", is_last=True)
        elif not stream.is_complete:
            errors = [event for event in stream.held if "error" in event or event.get("type") == "response.failed"]
            message = _message_in(errors[0]) if errors else None
            await self._fail(500, message or "The reply ended before its calls did, so none was released.")
        else:
            await self._finish_calls(stream)

    async def _finish_calls(self, stream: Stream) -> None:
        rulings = await self._rule(stream)
        endings = _endings(rulings)
        if not endings and stream.is_ambiguous():  # then it is written again, from the calls that were checked
            endings = {index: Ending(each.calls, each.later_text) for index, each in stream.choices().items()}
        if refusal := self._refusal(rulings):
            await self._fail(422, refusal, rulings)
        elif endings:
            *events, last = stream.rewritten(endings, self._usage(stream))
            await self._write_events([*events, _with_report(last, rulings)])
        else:
            await self._write(bytes(self._held), is_last=True)

    async def _rule(self, reply: Reply) -> dict[int, Ruling]:
        """A ruling for each choice that calls a guarded tool."""
        choices = reply.choices()
        guarded = [
            index for index, each in choices.items() if any(self._offer.guards(call.name) for call in each.calls)
        ]

        def rule_on(index: int) -> Awaitable[Ruling]:
            ask_again = partial(self._ask_again, reply.id, index)
            return rule(choices[index], self._offer, self._request.user_messages, ask_again)

        rulings = dict(zip(guarded, await asyncio.gather(*map(rule_on, guarded)), strict=True))
        if rulings:
            records.note(reply.id, summary(list(rulings.values())), [reply, *self._second_attempts])
            self._note_rulings(choices, rulings)
        return rulings

    def _note_rulings(self, choices: dict[int, Choice], rulings: dict[int, Ruling]) -> None:
        names = {call.name for choice in choices.values() for call in choice.calls}
        actions = {index: ruling.action for index, ruling in rulings.items()}
        self.ruled = Ruled(choices, actions, set(filter(self._offer.guards, names)))

    async def _ask_again(self, reply_id: str, index: int, feedback: list[Feedback]) -> Choice | None:
        """The model's answer to the feedback, if any comes. It is not streamed, since only its arguments are used."""
        if self._stopped.is_set():
            return None
        request_id = f"{reply_id.removeprefix('chatcmpl-') or uuid.uuid4().hex}-again{index}"
        fields = {key: value for key, value in self._request.body.items() if key not in _OF_THE_FIRST_ATTEMPT}
        body = json.dumps(fields | self._request.followed_by(feedback) | {"request_id": request_id}).encode()
        own_headers = {b"content-length": b"%d" % len(body), b"x-request-id": request_id.encode("latin-1", "replace")}
        messages: list[AsgiMessage] = []

        async def keep(message: AsgiMessage) -> None:
            messages.append(message)

        try:
            scope = self._scope | {"headers": with_headers(self._scope["headers"], own_headers), "state": {}}
            await self._app(scope, self._receiver(body), keep)
        except Exception:
            _log.exception("The strictui guard's second attempt failed.")
            return None
        if self._stopped.is_set() or messages[0]["status"] != 200:  # the longer prompt may not fit the context
            return None
        answer = json.loads(b"".join(message.get("body", b"") for message in messages))
        reply = self._request.WHOLE(answer, self._request.token_limit)
        self._second_attempts.append(reply)
        return reply.choices().get(0)

    def _usage(self, reply: Reply) -> Json | None:
        usage = reply.usage
        for attempt in self._second_attempts:
            usage = added(usage, attempt.usage)
        return usage

    def _refusal(self, rulings: dict[int, Ruling]) -> str | None:
        """Words are no answer to a request that forces a call. A reply that was cut off keeps its own reason."""
        declined = [each for each in rulings.values() if each.action == "declined" and each.ending]
        refused = [each for each in declined if each.ending and not each.ending.is_cut]
        return _words(refused) if refused and self._request.forces_a_call else None

    async def _fail(self, status: int, message: str, rulings: dict[int, Ruling] | None = None) -> None:
        report = _report(rulings or {})
        if self._stream is None:
            await send_json(self._send, status, self._request.error(status, message) | report)
        else:
            await self._write_events([self._stream.error_event(status, message) | report])

    async def _write_events(self, events: list[Json]) -> None:
        await self._write(b"".join(map(_event_bytes, events)) + self._request.LAST_LINE, is_last=True)


async def send_json(send: Send, status: int, body: Json, headers: Headers | None = None) -> None:
    data = json.dumps(body).encode()
    own = {b"content-type": b"application/json", b"content-length": b"%d" % len(data)}
    await send({"type": "http.response.start", "status": status, "headers": with_headers(headers or [], own)})
    await send({"type": "http.response.body", "body": data, "more_body": False})


def is_event_stream(start: AsgiMessage) -> bool:
    content_type: bytes = dict(start["headers"]).get(b"content-type", b"")
    return content_type.startswith(b"text/event-stream")


def with_headers(headers: Headers, own: dict[bytes, bytes]) -> Headers:
    return [*(header for header in headers if header[0] not in own), *own.items()]


def _event_bytes(event: Json) -> bytes:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def _message_in(event: Json) -> str | None:
    error = event.get("error") or event.get("response", {}).get("error")
    return error.get("message") if isinstance(error, dict) else None


def _endings(rulings: dict[int, Ruling]) -> dict[int, Ending]:
    return {index: ruling.ending for index, ruling in rulings.items() if ruling.ending}


def _words(rulings: list[Ruling]) -> str:
    return " ".join(dict.fromkeys(ruling.ending.text for ruling in rulings if ruling.ending))


def _report(rulings: dict[int, Ruling]) -> Json:
    """The field that tells a client what the guard did, if it changed anything."""
    return {GUARD_KEY: summary(list(rulings.values()))} if _endings(rulings) else {}


def _with_report(event: Json, rulings: dict[int, Ruling]) -> Json:
    """A stream's last event. Most clients of the Responses API keep only the response in it."""
    inner = {"response": event["response"] | _report(rulings)} if "response" in event else {}
    return event | inner | _report(rulings)
