"""The one run, sweep or extraction that the app is working on."""

import asyncio
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from msgspec import structs

from strictui.engine.log import LaunchLog
from strictui.engine.profile import Profile
from strictui.model.tools import Tool
from strictui.runs.bench.counts import RunCounts
from strictui.runs.bench.runner import Runner, begin_run, check_resumable, make_plan
from strictui.runs.bench.suite import Suite, open_suite
from strictui.runs.bench.sweep import Sweep
from strictui.runs.extract.runner import FIRST_BUDGET, Extraction, begin_extraction
from strictui.runs.extract.sources import open_texts
from strictui.runs.setup import DEFAULT_CONCURRENCY, Plan
from strictui.runs.store.runs import BenchRun, ExtractionRun, Run, RunStore, open_store
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.ui.runs.forms import Order
from strictui.ui.runs.reading import from_store
from strictui.util.errors import InputError


class Job:
    """Each method does a whole job. The screen reads the attributes while it does."""

    def __init__(self, session: Session) -> None:
        self.name = ""
        self.runner: Runner | None = None
        self.launching: Session | None = None  # that of a sweep's current launch
        self.session = session

    def _watch(self, runner: Runner) -> None:
        self.runner, self.name = runner, runner.run.name
        self.session.expect_requests()

    async def bench(self, order: Order) -> None:
        server = self.session.ready_server()
        suite = await asyncio.to_thread(open_suite, order.source)
        await self._begin(server, suite, make_plan(suite, order.chosen))

    async def _begin(self, server: Server, suite: Suite, plan: Plan) -> None:
        with open_store() as store:
            runner = Runner(store, await begin_run(store, server, suite, plan), suite, plan)
            self._watch(runner)
            await runner.finish(server)

    async def bench_fixed(self, run: BenchRun) -> None:
        """The same run again, with the fixes that its report offers."""

        def fixed_tools(store: RunStore) -> list[Tool]:
            advisor = RunCounts.of_run(store, run).advisor
            advisor.consult_audit()
            return advisor.fixed_tools()

        fixed = await from_store(fixed_tools)
        if not fixed:
            raise InputError("This run's report offers no fix.")
        server = self.session.ready_server()
        suite = await asyncio.to_thread(open_suite, run.setup.suite.source)
        plan = run.setup.plan
        tools = plan.replaced_tools() | {tool.name: tool for tool in fixed}
        written = [tool.to_json() for tool in tools.values()]
        await self._begin(
            server, suite, structs.replace(plan, tools=written, limit=run.total, noise=suite.is_recording)
        )

    async def resume(self, run: Run) -> None:
        server = self.session.ready_server()
        self.name = run.name
        with open_store() as store:
            if isinstance(run, ExtractionRun):
                await Extraction(store, run).finish(server, DEFAULT_CONCURRENCY, retry_failed=True)
            elif isinstance(run, BenchRun):
                suite = await asyncio.to_thread(open_suite, run.setup.suite.source)
                check_resumable(run, suite)
                runner = Runner(store, run, suite, run.setup.plan)
                self._watch(runner)
                await runner.finish(server)

    async def extract(self, texts: str, schema: str, column: str) -> None:
        server = self.session.ready_server()
        sources, form = await asyncio.to_thread(open_texts, texts, schema, column or None)
        with open_store() as store:
            run = await begin_extraction(store, server, Path(texts).stem, sources, form, FIRST_BUDGET)
            self.name = run.name
            await Extraction(store, run).finish(server, DEFAULT_CONCURRENCY)

    async def sweep(self, order: Order) -> None:
        """The user has agreed to what its launches need."""
        suite = await asyncio.to_thread(open_suite, order.source)
        if self.session.launch:
            await self.session.stop()
        with open_store() as store:
            sweep = Sweep(store, store.free_name("sweep"), suite, make_plan(suite, order.chosen), order.launches)
            sweep.on_runner = self._watch
            await sweep.finish(self._launched)

    def _launched(self, profile: Profile) -> AbstractAsyncContextManager[Server]:
        """In a session of its own, so that the playground stays off it. The Log screen shows its log all the same."""
        self.launching = Session()
        self.runner = None
        self.session.log = LaunchLog()
        return self.launching.launched(profile, log=self.session.log)
