"""Takes a load run from its warm-up to its last spell, committing each as it ends. Cancel it to stop it."""

import asyncio
import dataclasses
import math
import time
import uuid
from collections.abc import Callable, Sequence
from statistics import median

from msgspec.structs import replace

from strictui.api.http import server_counters, server_figures
from strictui.api.metrics import Counters
from strictui.lanes.base import LOOSE
from strictui.model.case import Case
from strictui.model.machine import combined
from strictui.model.result import LaneResult
from strictui.runs.bench.suite import Suite
from strictui.runs.load.judging import LONGEST_ERROR, ReplyJudge
from strictui.runs.load.measured import Measured, Spell, WarmUp, store_entry
from strictui.runs.load.plan import LoadOptions, cases_to_send, make_plan
from strictui.runs.load.report import LoadReport
from strictui.runs.load.spell import Quota, SpellRun, Typical
from strictui.runs.setup import LoadSetup
from strictui.runs.store.runs import LoadRun, RunStore
from strictui.session.asking import ColumnRun, lane_columns
from strictui.session.evaluate import Column
from strictui.session.origin import describe_server
from strictui.session.proof import prove_without_probe
from strictui.session.server import Server
from strictui.util.errors import EngineError
from strictui.util.jsondata import dumps
from strictui.util.retries import for_each
from strictui.util.text import count, one_line, rough_time

WARM_UP_CONCURRENCY = 4
SLOWEST_FOLLOWER = 3  # times the plan's seconds, after which a lane stops short of the first lane's requests
_SETTLE_POLL_SECONDS = 0.05
_LONGEST_SETTLE_SECONDS = 10.0
_EDGE_REQUESTS = 2  # a spell's ramp-up and closing take about as long as this many requests in a row


@dataclasses.dataclass(frozen=True)
class LoadStep:
    """What a run is doing now."""

    lane: str
    concurrency: int | None = None  # None in the warm-up
    round: int = 0

    def __str__(self) -> str:
        if self.concurrency is None:
            return f"warming up {self.lane}"
        return f"{self.lane} at {count(self.concurrency, 'request')}, round {self.round}"


async def begin_load(
    store: RunStore, server: Server, suite: Suite, options: LoadOptions, name: str | None = None
) -> "LoadRunner":
    """Stores a new run, with a plan that suits the server. Raises InputError for one that cannot run on it."""
    options.check()
    server.require_lanes(options.lanes)
    await prove_without_probe(server)
    info = await describe_server(server)
    cases = await asyncio.to_thread(cases_to_send, options, suite, server)
    plan = make_plan(options, suite, len(cases), server, info)
    return LoadRunner(store, store.create_load(name, LoadSetup(suite.info, plan, info)), server, cases)


class LoadRunner:
    """Takes one run to its end. `run`, `step`, `time_left` and `report` can be read while it works."""

    def __init__(self, store: RunStore, run: LoadRun, server: Server, cases: Sequence[Case]) -> None:
        self.run = run
        self.measured = Measured()
        self.step: LoadStep | None = None
        self.spell: SpellRun | None = None  # the one in progress
        # Called as each step begins. Nothing is timed then, so it is the moment to draw the report.
        self.on_step: Callable[[], None] = lambda: None
        self._store = store
        self._server = server
        self._cases = cases
        self._plan = run.setup.plan
        self._judge = ReplyJudge(cases)
        self._started = time.monotonic()
        self._alone: Typical | None = None  # a request with no other beside it, once the warm-up has shown that

    @property
    def report(self) -> LoadReport:
        """Of the spells that have ended."""
        return LoadReport(self.run, self.measured, is_running=self.step is not None)

    @property
    def time_left(self) -> str:
        """Such as "about 3 min left". Until the first reply has shown how long one takes, it is "at least"."""
        plan = self._plan
        spells = [requests for requests in plan.concurrency for _ in range(plan.rounds * len(plan.lanes))]
        left = spells[len(self.measured.spells) :]
        if not left:
            return ""
        if self._alone is None:
            return f"at least {rough_time(len(left) * plan.seconds)} left"
        edges = sum(self._typical(requests).seconds * (_EDGE_REQUESTS if requests > 1 else 1) for requests in left)
        warm_ups = self.measured.warm_ups
        compiles = (len(plan.lanes) - len(warm_ups)) * warm_ups[0].grammars * self._alone.seconds / WARM_UP_CONCURRENCY
        return f"about {rough_time(compiles + len(left) * plan.seconds + edges)} left"

    def _typical(self, concurrency: int) -> Typical:
        """A guess from the latest spell, or the warm-up. A request's time grows about as the root of the load."""
        assert self._alone
        for spell in reversed(self.measured.spells):
            if spell.errors < spell.requests:
                seconds = spell.request_seconds / spell.requests * math.sqrt(concurrency / spell.concurrency)
                return Typical(spell.tokens // spell.requests or self._alone.tokens, seconds)
        return Typical(self._alone.tokens, self._alone.seconds * math.sqrt(concurrency))

    async def finish(self) -> None:
        """Raises EngineError if the server goes, or fails every request of the warm-up."""
        columns = lane_columns(self._server, self._plan.lanes)
        try:
            with self._store.claimed(self.run):
                await self._warm_up(columns)
                for concurrency in self._plan.concurrency:
                    for index in range(self._plan.rounds):
                        first = index % len(columns)
                        await self._round(columns[first:] + columns[:first], concurrency, index + 1)
        finally:
            self.step = None
            self.spell = None

    def _begin(self, step: LoadStep) -> None:
        self.step = step
        self.on_step()

    def _keep(self, entry: WarmUp | Spell) -> None:
        seconds = time.monotonic() - self._started
        store_entry(self._store, self.run, entry, seconds)
        if isinstance(entry, Spell):
            self.measured.spells.append(entry)
        else:
            self.measured.warm_ups.append(entry)
        self.run = dataclasses.replace(self.run, done=len(self.measured.spells), seconds=seconds)

    # The warm-up

    async def _warm_up(self, columns: list[Column]) -> None:
        whole = []
        for column in columns:
            self._begin(LoadStep(column.label))
            whole.append(await self._warm_up_lane(column))
            answered = [result for result in whole if not result.error] or whole
            tokens = median(result.usage.completion_tokens or 1 for result in answered)
            self._alone = Typical(math.ceil(tokens), median(result.duration_ms for result in answered) / 1000)
        if all(each.errors == each.requests for each in self.measured.warm_ups):
            raise EngineError(f"Every request of the warm-up failed. The last: {self.measured.warm_ups[-1].last_error}")

    async def _warm_up_lane(self, column: Column) -> LaneResult:
        """Asks for a whole reply, whose result it gives, and for one token with each other set of tools."""
        began = time.monotonic()
        salt = uuid.uuid4().hex
        cases = [case.with_params(cache_salt=salt) for case in self._cases]
        by_grammar = {_grammar_key(case): case for case in cases if case.may_call}
        first, *others = by_grammar.values() or cases[:1]
        results = [await ColumnRun(first, column).finish()]

        async def compile_grammar(case: Case) -> None:
            results.append(await ColumnRun(case.with_params(max_tokens=1), column).finish())

        if column.lane is not LOOSE or results[0].error:  # loose has no grammar, but must be seen to work
            await for_each(iter(others), compile_grammar, min(WARM_UP_CONCURRENCY, self._plan.concurrency[-1]))
        masks = [result.mask for result in results if result.masked and result.mask]
        compiles = [mask.compile_ms for mask in masks if mask.compile_ms is not None]
        errors = [result.error for result in results if result.error]
        masked = [result.masked for result in results if result.masked is not None]
        self._keep(
            WarmUp(
                lane=column.label,
                requests=len(results),
                errors=len(errors),
                seconds=time.monotonic() - began,
                grammars=len(by_grammar),
                compile_ms=sum(compiles) if compiles else None,
                slowest_compile_ms=max(compiles, default=None),
                masked=any(masked) if masked else None,
                last_error=one_line(errors[-1], LONGEST_ERROR) if errors else None,
            )
        )
        return results[0]

    # The spells

    async def _round(self, columns: list[Column], concurrency: int, number: int) -> None:
        """The first lane runs for the plan's seconds. The others are timed on the same cases, in the same order."""
        quota = Quota(self._plan.seconds)
        for column in columns:
            spell = await self._spell(column, concurrency, number, quota)
            self._keep(spell)
            if column is columns[0]:
                quota = Quota(self._plan.seconds * SLOWEST_FOLLOWER, spell.requests)

    async def _spell(self, column: Column, concurrency: int, number: int, quota: Quota) -> Spell:
        typical = self._typical(concurrency)
        first_case = (number - 1) * len(self._cases) // self._plan.rounds
        run = self.spell = SpellRun(column, self._cases, first_case, concurrency, quota, typical)
        self._begin(LoadStep(column.label, concurrency, number))
        before = await self._settled(min(typical.seconds, _LONGEST_SETTLE_SECONDS))
        async with run.finished_under_load():
            after, gpu_utilisation = await asyncio.gather(server_counters(self._server.client), self._gpu_utilisation())
        spell = await asyncio.to_thread(self._judge.spell, run, number)
        if spell.errors and not await self._server.answers():
            raise EngineError(f"The server is gone: {spell.last_error}")
        return replace(
            spell,
            gpu_utilisation=gpu_utilisation,
            kv_cache=after.kv_cache,
            waiting=after.waiting,
            other_requests=_other_requests(before, after, run),
        )

    async def _settled(self, seconds: float) -> Counters:
        """The counters once the last spell's cancelled requests have left the server, which they do in `seconds`."""
        deadline = time.monotonic() + seconds
        first = counters = await server_counters(self._server.client)
        while _in_flight(counters) and time.monotonic() < deadline:
            await asyncio.sleep(_SETTLE_POLL_SECONDS)
            counters = await server_counters(self._server.client)
        if counters.tokens == first.tokens:
            # vLLM lists a cancelled request until its step ends, however long that is, but counts none of its tokens.
            return dataclasses.replace(counters, running=0, waiting=0)
        return counters

    async def _gpu_utilisation(self) -> float | None:
        figures = await server_figures(self._server.client) if self._server.probe else None
        visible = [gpu for gpu in figures.machine.gpus if gpu.visible] if figures and figures.machine else []
        if not visible:
            return None
        gpu = combined([each for each in visible if each.server_memory] or visible)
        return None if gpu.stale else gpu.utilisation


def _grammar_key(case: Case) -> str:
    tools = [[tool.name, tool.schema, tool.strict] for tool in case.tools.values()]
    params = case.params
    return dumps([case.api, tools, params.tool_choice and params.tool_choice.word, params.parallel_calls])


def _in_flight(counters: Counters) -> int:
    return round((counters.running or 0) + (counters.waiting or 0))


def _other_requests(before: Counters, after: Counters, run: SpellRun) -> int | None:
    """Those that were there before the spell, or that the server began beyond all that can have been the spell's."""
    if before.first_tokens is None or after.first_tokens is None:
        return None
    begun = round(after.first_tokens - before.first_tokens)
    return max(_in_flight(before), begun - run.sent - run.most_second_attempts)
