"""Whether `load` tells the truth, on a scripted server and on the real CPU engine; and this machine's load curve."""

import asyncio
import time
from statistics import mean

from benchmarks.measuring import Figure, backend, scratch
from strictui.api.http import Client, server_counters
from strictui.report.terminal import plain_lines
from strictui.runs.bench.suite import open_suite
from strictui.runs.load.plan import LoadOptions
from strictui.runs.load.runner import begin_load
from strictui.runs.store.runs import open_store
from strictui.session.server import attach
from strictui.util.paths import SUITE
from tests.engine_real.engines import cpu_engine, serving
from tests.helpers import case_for, obj, until, write_lines

COST = 0.2
FEW = 4  # cases
LENGTHS = range(40, 121, 4)  # of the scripted replies, in tokens
CLOSING_EVENTS = 2  # of a scripted reply, which take a token's time each
WITHIN_5 = {"at_most": 1.05, "at_least": 0.95}
AGAINST_COUNTERS = LoadOptions(("guarded",), (4,), seconds=60, rounds=1)  # guarded may ask twice, and holds its tokens


async def load(url, source, options):
    """A run's report, and for each spell the tokens a second by the server's own counter, while it was counting."""
    client = Client(url)

    async def tokens():
        return (await server_counters(client)).tokens, time.perf_counter()

    async def watch(spell):
        await spell.ramped_up.wait()
        before, began = await tokens()
        await until(lambda: spell.is_finished, seconds=None)
        after, ended = await tokens()
        return (after - before) / (ended - began)

    watches = []
    try:
        with open_store() as store:
            runner = await begin_load(store, await attach(client), open_suite(str(source)), options)
            runner.on_step = lambda: runner.spell and watches.append(asyncio.create_task(watch(runner.spell)))
            await runner.finish()
        return runner.report, await asyncio.gather(*watches)
    finally:
        await client.close()


def scripted(seconds_a_token, concurrency, seconds):
    cases = (case_for(obj(text={"type": "string"}), str(tokens)).request for tokens in LENGTHS)
    suite = write_lines(scratch("lengths.jsonl"), cases)
    with backend(seconds_a_token, COST, module="load_backend") as url:
        report, _ = asyncio.run(load(url, suite, LoadOptions(("loose", "strict"), (concurrency,), seconds)))
    return report


def recovered(name, seconds_a_token, concurrency, seconds):
    report = scripted(seconds_a_token, concurrency, seconds)
    loose, strict = report.points
    low, high = strict.to_loose_interval
    detail = f"{1 - strict.to_loose:.1%} ({1 - high:.1%} to {1 - low:.1%}) of {COST:.0%}, at {concurrency} requests"
    yield Figure(f"load: cost found / put in, {name}", (1 - strict.to_loose) / COST, detail, **WITHIN_5)
    truth = concurrency / seconds_a_token * mean(LENGTHS) / (mean(LENGTHS) + CLOSING_EVENTS)
    limit = "said" if loose.client_limited or strict.client_limited else "not said"
    detail = f"{loose.tokens_per_s:,.0f} and {truth:,.0f} tok/s; its own process is {limit} to be the limit"
    yield Figure(f"load: tokens/s / scripted, {name}", loose.tokens_per_s / truth, detail, **WITHIN_5)


def own_limit():
    report = scripted(0, 64, 1)
    said = sum(point.client_limited for point in report.points) / len(report.points)
    fastest = max(point.tokens_per_s for point in report.points)
    detail = f"at {fastest:,.0f} tok/s from a server with no delay: {report.headline}"
    return Figure("load: points said to be at its own limit", said, detail, at_least=1)


def few_cases():
    """A spell on a CPU has about as many requests, so each spell has the same ones, and the warm-up is short."""
    suite = scratch("few.jsonl")
    suite.write_text("".join(SUITE.read_text().splitlines(keepends=True)[:FEW]))
    return suite


def against_counters(url):
    """In a long spell, since the counter also sees the other requests at a spell's edges."""
    report, (theirs,) = asyncio.run(load(url, few_cases(), AGAINST_COUNTERS))
    (point,) = report.points
    detail = f"{point.tokens_per_s:.2f} and {theirs:.2f} tok/s, in {point.requests} guarded requests, 4 at once"
    if point.other_requests:
        detail += "; other clients used the server"
    return Figure("load: tokens/s / vLLM's counter, long spell", point.tokens_per_s / theirs, detail, **WITHIN_5)


def usual_curve(url):
    report, counted = asyncio.run(load(url, few_cases(), LoadOptions()))
    pairs = [(spell.tokens_per_s, theirs) for spell, theirs in zip(report.measured.spells, counted, strict=True)]
    yield Figure.of_pairs("load: tokens/s / vLLM's counter, short spells", pairs, "{:.1f} tok/s")
    yield f"\n`strictui load` on granite-350m and the first {FEW} shipped cases took {report.run.seconds:.0f} s:\n"
    yield from plain_lines(report.blocks(), 100)


def measure():
    yield from recovered("0.8 s replies", 0.01, 16, 2)
    yield from recovered("3 s replies", 0.04, 8, 1)  # longer than a spell, as on a CPU
    yield own_limit()
    with serving(cpu_engine().python) as served:
        yield against_counters(served["url"])
        yield from usual_curve(served["url"])
