"""What the guard costs: on the real CPU engine, and to other requests while it is busy with one."""

import asyncio
import time
from dataclasses import replace

from benchmarks.measuring import Figure
from strictui.api.http import Client
from strictui.probe.guard import checking
from strictui.probe.middleware import Guard
from strictui.session.server import attach
from tests.engine_real.engines import cpu_engine, serving
from tests.fakes.asgi import ScriptedApp, Visit
from tests.fakes.server import Reply
from tests.helpers import case_for, obj
from tests.probe.guard.guarding import DOSE, PATHS, request

ROUNDS, STREAMS = 24, 8
VALID = case_for(DOSE, "Call the tool with the drug ibuprofen, and 400 mg.", temperature=0, max_tokens=60)
BACKTRACKING = obj(v={"pattern": "^(a|aa|a?)+$"})
NEIGHBOURS = 8  # slow checks at once


async def tokens_a_second(server, level):
    requester = replace(server, probe=None).requester()  # as any client: it does not wait for the probe's figures
    started = time.perf_counter()
    replies = await asyncio.gather(*(requester.send(VALID.with_level(level), None) for _ in range(STREAMS)))
    assert all(reply.calls and reply.guard is None for reply in replies)
    return sum(reply.completion_tokens for reply in replies) / (time.perf_counter() - started)


async def throughput(url):
    client = Client(url)
    try:
        server = await attach(client)
        pairs = []
        for number in range(ROUNDS + 1):  # the first warms both; after it, they take turns to go first
            speeds = {level: await tokens_a_second(server, level) for level in ("guarded", "typed")[:: (-1) ** number]}
            pairs.append((speeds["guarded"], speeds["typed"]))
        return Figure.of_pairs("Guarded / typed: throughput", pairs[1:], "{:.1f} tok/s", at_least=0.98)
    finally:
        await client.close()


async def visit(schema, reply):
    app = Guard(ScriptedApp(lambda body: reply))
    return await Visit().run(app, PATHS["chat"], request("chat", "Go.", {"tool": schema}))


async def longest_wait(name, schema, arguments):
    """The longest that a valid request takes while some others are declined, to the time that a check may take."""
    valid = Reply([("tool", {"drug": "a", "mg": 5})])
    await visit(DOSE, valid)
    slow = Reply([("tool", arguments)], piece=10**9)
    others = asyncio.gather(*(visit(schema, slow) for _ in range(NEIGHBOURS)))
    waits = []
    while not others.done():
        started = time.perf_counter()
        await asyncio.sleep(0)
        await visit(DOSE, valid)
        waits.append(time.perf_counter() - started)
    assert all(each.events[0]["strictui_guard"]["action"] == "declined" for each in others.result())
    detail = f"{max(waits) * 1e3:.0f} ms at worst, of {len(waits):,} requests"
    return Figure(f"Wait beside {name} / time limit", max(waits) / checking.CHECK_SECONDS, detail, at_most=0.1)


def measure():
    yield asyncio.run(longest_wait("backtracking", BACKTRACKING, '{"v": "%s!"}' % ("a" * 80)))
    yield asyncio.run(longest_wait("huge calls", {}, '{"v": "%s"}' % ("a" * checking.MAX_ARGUMENT_CHARACTERS)))
    with serving(cpu_engine().python) as served:
        yield asyncio.run(throughput(served["url"]))
