"""A scripted stand-in for vLLM's HTTP API. `script` turns a request's body into a Reply."""

import asyncio
import json
import re
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from aiohttp import web

from strictui.model.machine import Machine
from strictui.probe.asking import MaskLevels, Passage
from strictui.probe.counting.book import CallBook, added_up
from strictui.probe.counting.copying import ReplyCopy
from strictui.probe.counting.counter import CallCounter, Finished
from strictui.probe.guard import records
from strictui.probe.guard.checking import Offer
from strictui.probe.guard.exchange import Exchange
from strictui.probe.middleware import APIS
from strictui.probe.policy import Policy
from strictui.probe.policy_reader import parse_policy
from strictui.probe.protocol import OWN_PREFIX
from tests.fakes.asgi import ScriptedApp
from tests.fakes.wires import CHAT_WIRE, RESPONSES_WIRE, WIRES

DATA = Path(__file__).parent.parent / "data"
METRICS = (DATA / "streams" / "metrics.txt").read_text()
RECORDED = {
    each["prompt"]: each for each in map(json.loads, (DATA / "recorded-answers.jsonl").read_text().splitlines())
}
GIB = 2**30


@dataclass
class Reply:
    calls: list = field(default_factory=list)  # of (name, arguments); arguments may be a dict
    text: str = ""
    reasoning: str = ""
    finish: str | None = None
    status: int = 200
    body: bytes | None = None  # sent as it is
    headers: dict = field(default_factory=dict)
    delay: float = 0  # between events
    then: str = "end"  # or "stall", or "drop", in place of finishing
    logprobs: list | None = None
    xray: dict | None = None
    piece: int = 4  # characters in a token

    def written_calls(self):
        return [(name, text if isinstance(text, str) else json.dumps(text)) for name, text in self.calls]

    def pieces(self, text):
        return [text[start : start + self.piece] for start in range(0, len(text), self.piece)]

    def deltas(self):
        pieces = self.pieces
        yield from ({"reasoning": piece} for piece in pieces(self.reasoning))
        yield from ({"content": piece} for piece in pieces(self.text))
        for index, (name, text) in enumerate(self.written_calls()):
            yield {"tool_calls": [{"index": index, "id": f"c{index}", "type": "function", "function": {"name": name}}]}
            yield from ({"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in pieces(text))


def policy_for(body, server_policy):
    asked = body.get("vllm_xargs", {})
    if "strictui_level" in asked:
        return Policy(asked["strictui_level"]) if asked["strictui_level"] in ("typed", "guarded") else None
    return parse_policy(asked["strictui_policy"], "request") if "strictui_policy" in asked else server_policy


def held_levels(body, server_policy=None):
    """Each tool's level where the typed level or a policy decides it, as the probe would give it. Otherwise None."""
    policy = policy_for(body, server_policy)
    if policy is None or not body.get("tools"):
        return None
    return {tool["function"]["name"]: policy.level_for(tool["function"]["name"]) or "strict" for tool in body["tools"]}


def is_strict(body):
    marked = any(tool["function"].get("strict") for tool in body.get("tools", []))
    return marked or body.get("vllm_xargs", {}).get("strictui_level", "off") == "parameter"


def prompt_of(body):
    return next(message["content"] for message in reversed(body["messages"]) if message["role"] == "user")


def recorded(body):
    """What granite-4.0-350m answered to the shipped examples, on a server that enforces."""
    if is_proof(body):
        masked = [{"token": "zqxvorp", "top_logprobs": [{"logprob": 0}, {"logprob": -9999}]}]
        return Reply([("save_word", {"word": "zqxvorp"})], logprobs=masked)
    known = RECORDED.get(prompt_of(body)) if body["messages"][-1]["role"] == "user" else None
    calls = known["strict" if is_strict(body) else "loose"] if known else []
    return Reply([(call["name"], call["arguments"]) for call in calls], "" if calls else "Hello.")


def tempted(body, server_policy=None):
    """As `recorded`, but a test tool whose value the mask leaves free gets the word that its prompt insists on."""
    levels = held_levels(body, server_policy) or {}
    for tool, key in (("save_word", "word"), ("print_label", "label")):
        if levels.get(tool) in ("typed", "envelope", "guarded"):
            return Reply([(tool, {key: "apple"})])
    return recorded(body)


def is_proof(body):
    return any(tool["function"]["name"] == "save_word" for tool in body.get("tools", []))


def gpu(index=0, **fields):
    reading = {"index": index, "uuid": f"GPU-{index}", "name": "NVIDIA GeForce RTX 4090", "mig": False, "visible": True}
    reading |= {"utilisation": 82, "memory_used": 18 * GIB, "memory_total": 24 * GIB, "shared_memory": False}
    return reading | {"server_memory": 17 * GIB, "temperature": 61, "power": 310.0, "stale": False} | fields


def machine_json(*gpus):
    return {"host": {"cpu": 37, "ram_used": 6 * GIB, "ram_total": 24 * GIB}, "gpus": list(gpus), "no_gpu_because": None}


def machine(*gpus):
    return Machine.from_json(machine_json(*gpus))


def mask_meter(**fields):
    stage = {"us_p50": 50, "us_p99": 130, "total_ms": 1.0}
    figures = {"steps": 20, "tokens": 20, "fill": stage, "accept": stage, "apply": stage}
    figures |= {"token_us_p50": 150, "token_us_p99": 390}
    figures |= {"total_ms": 3.0, "decode_ms": 400.0, "compiling": 0, "unavailable": {}}
    return figures | {"compile": {"cold": {"last_ms": 17}, "cached": {"last_ms": 0.3}}} | fields


class ScriptedServer:
    def __init__(self, script=recorded, *, probe=True, models=("tiny",), key=None, keep=True):
        self.script, self.probe, self.models, self.key = script, probe, list(models), key
        self.machine, self.mask = machine_json(gpu()), mask_meter()
        self.requests, self.seen, self.hung_up, self.sent_bytes = [], [], 0, 0
        self.moving, self.masks, self.guards = False, True, True
        self.port = 0
        self.timings = 0  # the requests that timed its speed
        self.tool_parser = "hermes"
        self.flags = {}
        self.revision = "abc"
        self.levels, self.locked = ["off", "function", "typed", "parameter", "guarded"], []
        self.model_details = {}
        self.policy, self.policy_problem, self.fallbacks = None, None, {}
        self.policy_fault, self.policy_file = None, None
        self.counter = CallCounter(CallBook())  # None stands for the probe of an earlier release
        self._keep, self._replies = keep, {}

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def asked(self):
        return [body for body in self.requests if not is_proof(body)]

    def start(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self.listen(), self._loop).result()
        return self

    async def listen(self):
        self._runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]

    def stop(self):
        if self._thread.is_alive():
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()

    async def _handle(self, request):
        body = await request.content.read()
        if self._keep:
            self.seen.append((request.method, request.raw_path, request.headers.copy(), body))
        if self.key and request.path.startswith("/v1") and request.headers.get("Authorization") != f"Bearer {self.key}":
            return web.json_response({"error": "Unauthorized"}, status=401)
        if request.path in WIRES and b"a long story about a forest" in body:
            self.timings += 1
        if request.path in WIRES:
            return await self._answer(request, json.loads(body), WIRES[request.path])
        if request.path == "/metrics":
            return web.Response(text=self._metrics())
        pages = {
            "/health": {},
            "/version": {"version": "0.35.0"},
            "/v1/models": {"data": [{"id": m, **self.model_details} for m in self.models]},
        }
        if self.probe:
            pages["/v1/strictui/status"] = {
                "unavailable": {"policy": self.policy_fault} if self.policy_fault else {},
                "flags": {"tool-call-parser": self.tool_parser} | self.flags,
                "xgrammar": "0.2.9",
                "revision": self.revision,
                "levels": self.levels,
                "locked": self.locked,
                "policy": self._policy_status(),
                "policy_file": self.policy_file,
            }
            pages["/v1/strictui/meters"] = {"mask": self.mask, "machine": self.machine, "policy": self._policy_status()}
            pages["/v1/strictui/meters"]["policy_fault"] = self.policy_fault
            if self.counter:
                pages["/v1/strictui/meters"]["call_entries"] = self.counter.book.entries
            if self.counter and request.path == "/v1/strictui/calls":
                return web.json_response(added_up([self.counter.book.snapshot()]))
            reply_id = request.path.removeprefix("/v1/strictui/requests/")
            if figures := self._replies.pop(reply_id, None):
                return web.json_response(figures | (records.find(reply_id) or {}))
        return web.json_response(pages[request.path]) if request.path in pages else web.Response(status=404)

    def _policy_status(self):
        if self.policy is None:
            return None
        return self.policy.to_json() | {"problem": self.policy_problem, "fallbacks": self.fallbacks}

    def _metrics(self):
        if self.moving:
            now = time.monotonic()
            values = {
                "generation_tokens_total": now * 40,
                "kv_cache_usage_perc": now % 10 / 20,
                "num_requests_running": int(now) % 4,
            }
        elif self.timings:  # each wrote a first token, and 100 more in 2.5 s
            values = {
                "generation_tokens_total": 985 + 101 * self.timings,
                "time_to_first_token_seconds_count": 32 + self.timings,
                "inter_token_latency_seconds_sum": 288.20652245400026 + 2.5 * self.timings,
            }
        else:
            return METRICS
        pattern = rf"(?m)^(vllm:({'|'.join(values)})\{{.*\}}) .*$"
        return re.sub(pattern, lambda match: f"{match[1]} {values[match[2]]}", METRICS)

    async def _answer(self, request, sent, wire):
        """`requests` and the script see every API's request as a chat request. `seen` has it as it came."""
        body = wire.as_chat(sent)
        if self.probe and self.guards and "guarded" in (held_levels(body, self.policy) or {}).values():
            return await self._answer_guarded(request, sent)
        if self._keep:
            self.requests.append(body)
        reply = self.script(body)
        if reply.body is not None or reply.status != 200:
            sent = reply.body if reply.body is not None else json.dumps({"error": {"message": reply.text}})
            return web.Response(body=sent, status=reply.status, headers=reply.headers)
        reply_id = engine_id = f"chatcmpl-{request.headers.get('X-Request-Id', 'x')}"
        if wire is RESPONSES_WIRE:
            reply_id = body.get("request_id", "resp_x")
            engine_id = f"{reply_id}_0"
        if self.probe:
            self._measure(body, reply, engine_id)
        if reply.then == "end" and self._counts(request):
            self._count(request, sent, json.dumps(wire.whole(reply, reply_id)).encode())
        if not body.get("stream"):
            return web.json_response(wire.whole(reply, reply_id))
        events, ending = wire.events(reply, reply_id)
        return await self._stream(request, reply, events + ending * (reply.then == "end"), wire)

    def _counts(self, request):
        is_own = request.headers.get("X-Request-Id", "").startswith(OWN_PREFIX)
        return self.probe and self.counter and self._keep and not is_own

    def _count(self, request, sent, whole_reply=b"", ruled=None):
        """The real counter is told of a reply, with the levels that the level hook would have seen."""
        body = WIRES[request.path].as_chat(sent)
        mask = MaskLevels("strict" if is_strict(body) else "loose", held_levels(body, self.policy) or {})
        copy = ReplyCopy(None)
        copy.data, copy.has_news = bytearray(whole_reply), bool(whole_reply)
        passage = Passage(self.policy or Policy(), True, mask)
        self.counter.take(Finished(APIS[request.path], json.dumps(sent).encode(), passage, copy, ruled))

    def _measure(self, body, reply, engine_id):
        levels = held_levels(body, self.policy)
        masked = self.masks and (bool(levels) or is_strict(body) or (is_proof(body) and "vllm_xargs" not in body))
        steps = len(list(reply.deltas())) * masked
        mask = {"steps": steps, "compile_ms": 17.0, "fill_us_p50": 50.0, "total_ms": 4.5 * masked}
        self._replies[engine_id] = {"masked": masked, "mask": mask, "unavailable": {}, "xray": reply.xray}
        if levels and masked:
            fallbacks = {tool: why for tool, why in self.fallbacks.items() if levels.get(tool) == "typed"}
            levels |= dict.fromkeys(fallbacks, "envelope")
            self._replies[engine_id]["held"] = {"levels": levels, "fallbacks": fallbacks}

    async def _answer_guarded(self, request, sent):
        """The real guard stands between the script and the client."""
        app = ScriptedApp(self.script)
        app.requests, app.on_reply = self.requests, self._measure
        guarded = APIS[request.path](sent)
        headers = [(name.lower(), value) for name, value in request.raw_headers]
        messages = []

        async def keep(message):
            messages.append(message)

        offer = Offer(guarded.schemas(), policy_for(sent, self.policy))
        exchange = Exchange(app, {"path": request.path, "headers": headers}, keep, guarded, offer)
        await exchange.run(json.dumps(sent).encode(), asyncio.Event().wait)
        if self._counts(request):
            self._count(request, sent, ruled=exchange.ruled)
        start, *parts = messages
        kind = {"Content-Type": dict(start["headers"])[b"content-type"].decode()}
        return web.Response(body=b"".join(part["body"] for part in parts), status=start["status"], headers=kind)

    async def _stream(self, request, reply, events, wire):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        try:
            started = time.monotonic()
            for number, event in enumerate(events):
                data = wire.event_bytes(event)
                await response.write(data)
                self.sent_bytes += len(data)
                if reply.delay:
                    await asyncio.sleep(started + (number + 1) * reply.delay - time.monotonic())
            if reply.then == "stall":
                await asyncio.Event().wait()
            elif reply.then == "drop":
                request.transport.close()
            elif wire is CHAT_WIRE:
                await response.write(b"data: [DONE]\n\n")
        except (asyncio.CancelledError, ConnectionError):
            self.hung_up += 1
            raise
        return response
