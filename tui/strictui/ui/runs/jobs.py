"""The one run, sweep or extraction that the app is working on."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from strictui.audit.fixes import apply_fixes
from strictui.engine.profile import Profile
from strictui.runs.bench.runner import Plan, Runner, begin_run, check_resumable
from strictui.runs.bench.scores import Scores
from strictui.runs.bench.suite import open_suite
from strictui.runs.bench.sweep import Sweep
from strictui.runs.extract.runner import FIRST_BUDGET, Extraction, begin_extraction
from strictui.runs.extract.sources import open_texts
from strictui.runs.reports import bench_report
from strictui.runs.store.runs import Run, RunStore, open_store
from strictui.session.launch import Launch
from strictui.session.server import Server
from strictui.session.workstation import Workstation
from strictui.ui.launching import approved
from strictui.ui.runs.forms import Order
from strictui.ui.runs.reading import from_store
from strictui.util.errors import InputError

if TYPE_CHECKING:
    from strictui.ui.app import StrictuiApp


class Job:
    """Each method does a whole job. The screen reads the attributes while it does."""

    def __init__(self, app: StrictuiApp) -> None:
        self.name = ""
        self.runner: Runner | None = None
        self.launch: Launch | None = None
        self._app = app

    def _watch(self, runner: Runner) -> None:
        self.runner, self.name = runner, runner.run.name
        self._app.control.nudge.set()

    async def bench(self, order: Order) -> None:
        server = self._app.link.ready_server()
        suite = await asyncio.to_thread(open_suite, order.source)
        plan = replace(order.plan, noise=suite.recorded)
        with open_store() as store:
            runner = Runner(store, await begin_run(store, server, suite, plan, None), suite, plan)
            self._watch(runner)
            await runner.finish(server)

    async def bench_fixed(self, run: Run) -> None:
        """The same run again, with the fixes that its report offers."""

        def fixed_tools(store: RunStore) -> list[dict[str, object]]:
            bench_report(run, scores := Scores.of_run(store, run))
            advised = scores.advice.tools.values()
            return [apply_fixes(each.tool, each.fixes).to_json() for each in advised if each.tool and each.fixes]

        if not (fixed := await from_store(fixed_tools)):
            raise InputError("This run's report offers no fix.")
        plan = Plan.of_run(run)
        tools = {tool["function"]["name"]: tool for tool in [*plan.tools, *fixed]}
        await self.bench(Order(run.setup["source"], replace(plan, tools=list(tools.values()), limit=run.total)))

    async def resume(self, run: Run) -> None:
        server, self.name = self._app.link.ready_server(), run.name
        with open_store() as store:
            if run.kind == "extract":
                await Extraction(store, run).finish(server, Plan.concurrency, retry_failed=True)
                return
            suite = await asyncio.to_thread(open_suite, run.setup["source"])
            check_resumable(run, suite)
            runner = Runner(store, run, suite, Plan.of_run(run))
            self._watch(runner)
            await runner.finish(server)

    async def extract(self, texts: str, schema: str, column: str) -> None:
        server = self._app.link.ready_server()
        sources, form = await asyncio.to_thread(open_texts, texts, schema, column or None)
        with open_store() as store:
            run = await begin_extraction(store, server, Path(texts).stem, sources, form, FIRST_BUDGET)
            self.name = run.name
            await Extraction(store, run).finish(server, Plan.concurrency)

    async def sweep(self, order: Order) -> None:
        suite = await asyncio.to_thread(open_suite, order.source)
        agreed: set[str] = set()
        launches = [
            replace(each, profile=answered)
            for each in order.launches
            if (answered := await approved(self._app, each.profile, self._app.control.later_consent, agreed))
        ]
        if len(launches) < len(order.launches):
            return
        if self._app.link.launch:
            await self._app.control.stop()
        with open_store() as store:
            sweep = Sweep(store, store.free_name("sweep"), suite, order.plan, launches)
            sweep.on_runner = self._watch
            await sweep.finish(self._launched)

    @asynccontextmanager
    async def _launched(self, profile: Profile) -> AsyncIterator[Server]:
        launch = Launch(profile, await asyncio.to_thread(Workstation.survey))
        self.launch, self.runner, self._app.link.log = launch, None, launch.log
        try:
            yield await launch.start()
        finally:
            await launch.stop()
