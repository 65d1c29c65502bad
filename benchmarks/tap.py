"""The tap against a scripted server, judging and recording."""

import asyncio
import json
import time
from contextlib import contextmanager

from benchmarks.measuring import Figure, backend, megabytes, scratch
from strictui.api.cases import read_cases
from strictui.api.http import open_session
from tests.helpers import case_for, obj, start

REQUEST = case_for(obj(text={"type": "string"}), "Say abc.").request | {"stream": True}


async def load(url, requests):
    """Bytes a second, over 64 streams."""
    left, received, started = iter(range(requests)), [], time.perf_counter()

    async def stream(session):
        for _ in left:
            async with session.post(f"{url}/v1/chat/completions", json=REQUEST) as response:
                received.append(len(await response.read()))
                response.raise_for_status()

    async with open_session() as session:
        await asyncio.gather(*(stream(session) for _ in range(64)))
    return sum(received) / (time.perf_counter() - started)


@contextmanager
def tapping(url, recording):
    with start("tap", "--url", url, "--port", 0, "--record", recording, "--json") as process:
        try:
            yield json.loads(process.stdout.readline())["url"], process.pid
        finally:
            process.terminate()


def measure():
    with backend(120, 40, "probe") as url, tapping(url, scratch("streams.jsonl")) as (through, _):
        direct, tapped = (asyncio.run(load(each, 64 * 5)) for each in (url, through))
    yield Figure("tap: throughput / direct", tapped / direct, "64 streams of 40 tokens a second", at_least=0.97)
    flood = scratch("flood.jsonl")
    with backend(10, 40, "probe") as url, tapping(url, flood) as (through, pid):
        sizes = [(asyncio.run(load(through, requests)), megabytes(pid))[1] for requests in (1000, 9000)]
    yield Figure(
        "tap: memory, 10,000 / 1,000 requests", sizes[1] / sizes[0], f"{sizes[1]:.0f} MB and {sizes[0]:.0f} MB", 1.1
    )
    recorded = sum(1 for _ in read_cases(flood))
    yield Figure("tap: recorded / sent", recorded / 10_000, f"{recorded:,} of 10,000 requests", at_least=1)
