"""On SmolLM3-3B and the real CPU engine: whether a thought distorts the mask's time per token.

A thought fills no mask, so dividing by fills would overstate the time, and more so the longer the thought.
"""

import asyncio

from benchmarks.measuring import Figure
from strictui.api.http import Client
from strictui.session.server import attach
from tests.engine_real.engines import cpu_engine, serving
from tests.models.test_smollm3 import CASE, PROFILE

PAIRS = 6


async def mask_of(server, thinking):
    case = CASE.with_thinking(thinking).with_params(temperature=0, max_tokens=server.thinking_room)
    return (await server.requester().send(case, "parameter")).figures.mask


async def masks(url):
    """Pairs of one call's figures, with thinking on and off. They take turns to go first."""
    client = Client(url)
    try:
        server = await attach(client)
        pairs = []
        for number in range(PAIRS):
            found = {switch: await mask_of(server, switch) for switch in ("on", "off")[:: (-1) ** number]}
            pairs.append((found["on"], found["off"]))
        return pairs
    finally:
        await client.close()


def measure():
    with serving(cpu_engine().python, profile=PROFILE) as served:
        pairs = asyncio.run(masks(served["url"]))
    per_token = [(on.total_ms / on.tokens, off.total_ms / off.tokens) for on, off in pairs]
    per_fill = [(on.total_ms / on.steps, off.total_ms / off.steps) for on, off in pairs]
    yield Figure.of_pairs("Mask time per token, thinking on / off", per_token, "{:.2f} ms")
    yield Figure.of_pairs("The same, were it divided by fills", per_fill, "{:.2f} ms")
