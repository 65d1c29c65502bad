"""On the real CPU engine: what the probe costs, and whether the mask meter tells the truth."""

import asyncio
import time
from dataclasses import replace

from benchmarks.measuring import Figure, scratch
from strictui.api.http import Client
from strictui.engine.launch.command import build_command
from strictui.engine.launch.ports import claim_free
from strictui.engine.process import WatchedProcess
from strictui.engine.profiles.catalogue import find_profile
from strictui.session.server import attach
from tests.engine_real.engines import cpu_engine, serving, with_plugin
from tests.helpers import GARAGE, case_for, example, obj

ROUNDS, STREAMS = 24, 8
DELAY_MS = 5
SLOW_COMPILE = 5  # times a plain schema's
# It spins, since a sleep overshoots; and only while a file exists, so that one server does for both measures.
_SLOW_FILL = """
import os, time

def install():
    from vllm.v1.structured_output.backend_xgrammar import XgrammarBackend, XgrammarGrammar

    compile_grammar, fill = XgrammarBackend.compile_grammar, XgrammarGrammar.fill_bitmask

    def compile_and_mark(*args, **kwargs):
        grammar = compile_grammar(*args, **kwargs)
        grammar.slow = os.path.exists({switch!r})
        return grammar

    def slow_fill(grammar, *args):
        until = time.perf_counter() + {seconds} * grammar.slow
        while time.perf_counter() < until:
            pass
        return fill(grammar, *args)

    XgrammarBackend.compile_grammar, XgrammarGrammar.fill_bitmask = compile_and_mark, slow_fill
"""


async def tokens_a_second(server):
    requester = replace(server, probe=None).requester()  # as any client: it does not wait for the probe's figures
    started = time.perf_counter()
    turns = await asyncio.gather(*(requester.send(example(GARAGE), None) for _ in range(STREAMS)))
    return sum(turn.completion_tokens for turn in turns) / (time.perf_counter() - started)


async def mask_of(server, case):
    return (await server.requester().send(case.with_params(temperature=0, max_tokens=30), "parameter")).figures.mask


async def compare(engine, probed_url):
    claim = claim_free("127.0.0.1", 8000)
    command, ready = build_command(find_profile("granite-350m"), engine, cpu=True, port=claim.port), asyncio.Event()
    process = await WatchedProcess.start(
        command.argv, command.env, lambda line: "startup complete" in line and ready.set()
    )
    clients = [Client(probed_url), Client(command.url)]
    try:
        await asyncio.wait_for(ready.wait(), 900)
        await asyncio.sleep(1)
        probed, bare = [await attach(client) for client in clients]
        assert probed.probe and not bare.probe
        pairs = []
        for number in range(ROUNDS + 1):  # the first warms both; after it, they take turns to go first
            speeds = {
                server.probe is not None: await tokens_a_second(server) for server in (probed, bare)[:: (-1) ** number]
            }
            pairs.append((speeds[True], speeds[False]))
        figures = [Figure.of_pairs("Throughput with the probe / without", pairs[1:], "{:.1f} tok/s", at_least=0.99)]
        usual = await mask_of(probed, example(GARAGE))
        scratch("slow").touch()
        shown = ((await mask_of(probed, example(GARAGE))).fill_us_p50 - usual.fill_us_p50) / 1000
        scratch("slow").unlink()
        figures.append(
            Figure("Fill delay shown / put in", shown / DELAY_MS, f"{shown:.2f} ms of {DELAY_MS} ms", 1.1, 0.9)
        )
        plain, *limited = [
            await mask_of(probed, case_for(obj(a={"type": "string"} | limit), "Say hi."))
            for limit in ({}, *({"maxLength": n} for n in (80, 256, 4096)))
        ]
        for length, mask in zip((80, 256, 4096), limited, strict=True):
            detail = f"{mask.compile_ms:.0f} ms and {plain.compile_ms:.0f} ms"
            ratio = mask.compile_ms / plain.compile_ms
            figures.append(Figure(f"Compile with maxLength {length} / without", ratio, detail, at_least=SLOW_COMPILE))
        return figures
    finally:
        await asyncio.gather(process.stop(), *(client.close() for client in clients))
        claim.release()


def measure():
    engine = cpu_engine()
    plugin = with_plugin(scratch("plugin"), _SLOW_FILL.format(switch=str(scratch("slow")), seconds=DELAY_MS / 1000))
    with serving(engine.python, **plugin) as served:
        yield from asyncio.run(compare(engine, served["url"]))
