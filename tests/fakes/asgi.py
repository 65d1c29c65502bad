"""A scripted stand-in for vLLM's app, for the real guard to wrap, and a client for either."""

import asyncio
import json
from dataclasses import dataclass, field

from tests.fakes.wires import CHAT_WIRE, RESPONSES_WIRE, WIRES


class ScriptedApp:
    """`script` turns a request, as chat has it, into a Reply or into one for each choice.

    `sizes` gives the lengths at which a reply's bytes are cut, in turn. With none, each event is sent by itself.
    """

    def __init__(self, script, sizes=()):
        self.script, self.sizes = script, list(sizes)
        self.requests, self.ids, self.sent, self.cancelled = [], [], [], 0
        self.on_reply = lambda body, reply, engine_id: None

    async def __call__(self, scope, receive, send):
        wire = next((wire for path, wire in WIRES.items() if scope["path"].endswith(path)), CHAT_WIRE)
        parts = [await receive()]
        while parts[-1]["more_body"]:
            parts.append(await receive())
        body = wire.as_chat(json.loads(b"".join(part["body"] for part in parts)))
        self.requests.append(body)
        scripted = self.script(body)
        reply, *others = scripted if isinstance(scripted, list) else [scripted]
        reply_id = engine_id = f"chatcmpl-{dict(scope['headers']).get(b'x-request-id', b'x').decode()}"
        if wire is RESPONSES_WIRE:
            reply_id = body.get("request_id", "resp_x")
            engine_id = f"{reply_id}_0"
        self.ids.append(reply_id)
        self.on_reply(body, reply, engine_id)

        streams = bool(body.get("stream")) and reply.status == 200
        pieces = self._pieces(wire, reply, others, reply_id, streams)
        self.sent.append(b"".join(pieces))
        kind = b"text/event-stream; charset=utf-8" if streams else b"application/json"
        start = {"type": "http.response.start", "status": reply.status, "headers": [(b"content-type", kind)]}
        if reply.then == "stall" and not streams:
            pieces = []
        await send(start)
        for piece in pieces:
            await send({"type": "http.response.body", "body": piece, "more_body": True})
        if reply.then == "stall":
            assert (await receive())["type"] == "http.disconnect"
            self.cancelled += 1
        await send({"type": "http.response.body", "body": b"", "more_body": False})

    def _pieces(self, wire, reply, others, reply_id, streams):
        if reply.body is not None:
            pieces = [reply.body]
        elif reply.status != 200:
            pieces = [json.dumps({"error": {"message": reply.text}}).encode()]
        elif streams:
            events, ending = wire.events(reply, reply_id, *others)
            pieces = list(map(wire.event_bytes, events + ending * (reply.then == "end")))
            pieces += [b"data: [DONE]\n\n"] * (wire is CHAT_WIRE and reply.then == "end")
        else:
            pieces = [json.dumps(wire.whole(reply, reply_id, *others)).encode()]
        return self._cut(b"".join(pieces)) if self.sizes else pieces

    def _cut(self, data):
        pieces = []
        start = 0
        while start < len(data):
            size = self.sizes[len(pieces) % len(self.sizes)]
            pieces.append(data[start : start + size])
            start += size
        return pieces


@dataclass
class Visit:
    """One request to an ASGI app, and as much of its response as has come."""

    status: int | None = None
    headers: dict = field(default_factory=dict)
    body: bytes = b""
    has_ended: bool = False
    hung_up: asyncio.Event = field(default_factory=asyncio.Event)

    async def run(self, app, path, body, request_id="x"):
        data = json.dumps(body).encode()
        unread = [data[10:], data[:10]]
        headers = [(b"content-length", b"%d" % len(data)), (b"x-request-id", request_id.encode())]

        async def receive():
            if unread:
                return {"type": "http.request", "body": unread.pop(), "more_body": bool(unread)}
            await self.hung_up.wait()
            return {"type": "http.disconnect"}

        await app({"type": "http", "method": "POST", "path": path, "headers": headers}, receive, self._take)
        return self

    async def _take(self, message):
        assert not self.has_ended
        if message["type"] == "http.response.start":
            assert self.status is None
            self.status, self.headers = message["status"], dict(message["headers"])
        else:
            self.body += message["body"]
            self.has_ended = not message.get("more_body")

    @property
    def events(self):
        lines = [line.removeprefix(b"data: ") for line in self.body.splitlines() if line.startswith(b"data: {")]
        return list(map(json.loads, lines or [self.body]))
