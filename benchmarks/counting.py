"""What counting every call costs: on the real CPU engine, and in the API server's own time."""

import asyncio
import time

import aiohttp

from benchmarks.measuring import Figure
from strictui.probe.counting.book import CallBook
from strictui.probe.counting.counter import CallCounter
from strictui.probe.middleware import Guard
from strictui.probe.protocol import OWN_PREFIX
from tests.engine_real.engines import cpu_engine, serving
from tests.fakes.asgi import ScriptedApp, Visit
from tests.fakes.server import Reply
from tests.probe.guard.guarding import DOSE, PATHS, request

ROUNDS, STREAMS = 24, 8
PROMPT = "Call the tool with the drug ibuprofen, and 400 mg."
BODY = request("chat", PROMPT, {"dose": DOSE}, vllm_xargs={}, stream=True, temperature=0, max_tokens=60)
# The server does not count strictui's own requests, so one server does for both sides.
COUNTED, UNCOUNTED = "agent-", OWN_PREFIX
BUSY_GPU = 10_000  # tokens a second
SCRIPTED_REPLIES = 300


async def tokens_a_second(session, served, prefix):
    async def tokens(number):
        headers = {"X-Request-Id": f"{prefix}{number}-{time.monotonic_ns()}"}
        body = BODY | {"model": served["model"], "stream_options": {"include_usage": True}}
        async with session.post(served["url"] + PATHS["chat"], json=body, headers=headers) as response:
            return Visit(body=await response.read()).events[-1]["usage"]["completion_tokens"]

    started = time.perf_counter()
    generated = await asyncio.gather(*map(tokens, range(STREAMS)))
    # This waits for the counting to end, so its time is never left to the other side.
    async with session.get(f"{served['url']}/v1/strictui/calls") as response:
        await response.read()
    return sum(generated) / (time.perf_counter() - started)


async def throughput(served):
    async with aiohttp.ClientSession() as session:
        pairs = []
        for number in range(ROUNDS + 1):  # the first warms both; after it, they take turns to go first
            order = (COUNTED, UNCOUNTED)[:: (-1) ** number]
            speeds = {prefix: await tokens_a_second(session, served, prefix) for prefix in order}
            pairs.append((speeds[COUNTED], speeds[UNCOUNTED]))
        async with session.get(f"{served['url']}/v1/strictui/calls") as response:
            assert (await response.json())["tools"]["dose"]["valid"] == (ROUNDS + 1) * STREAMS
    return Figure.of_pairs("Throughput with counting / without", pairs[1:], "{:.1f} tok/s", at_least=0.98)


async def share_of_a_core(name, reply):
    """A CPU's engine is too slow to show the API server's cost, so that is timed around a scripted app."""
    book = CallBook()
    app = Guard(ScriptedApp(lambda body: reply), CallCounter(book))
    seconds = dict.fromkeys((COUNTED, UNCOUNTED), 0)
    await Visit().run(app, PATHS["chat"], BODY, COUNTED)
    for prefix in [*seconds] * SCRIPTED_REPLIES:
        started = time.process_time()
        await Visit().run(app, PATHS["chat"], BODY, prefix)
        book.settle(60)
        seconds[prefix] += time.process_time() - started
    for_a_token = (seconds[COUNTED] - seconds[UNCOUNTED]) / SCRIPTED_REPLIES / len(list(reply.deltas()))
    detail = f"{for_a_token * 1e6:.1f} µs a token, at {BUSY_GPU:,} tokens a second"
    return Figure(f"Counting {name} / one core", for_a_token * BUSY_GPU, detail)


def measure():
    call = [("dose", {"drug": "ibuprofen " * 10, "mg": 400})]
    yield asyncio.run(share_of_a_core("bare calls", Reply(call)))
    yield asyncio.run(share_of_a_core("calls after thought", Reply(call, reasoning="Hm. " * 500)))
    with serving(cpu_engine().python) as served:
        yield asyncio.run(throughput(served))
