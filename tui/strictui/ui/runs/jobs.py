"""The slow work behind the screens of runs: reading the store, and doing a run, a sweep or an extraction."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from strictui.engine.log import LaunchLog
from strictui.engine.profiles.profile import Profile
from strictui.extract.runner import FIRST_BUDGET, Extraction, begin_extraction
from strictui.extract.sources import open_texts
from strictui.model.tools import Tool
from strictui.runs.bench.counts import RunCounts
from strictui.runs.bench.runner import PlanOptions, Runner, begin_run, check_resumable, make_plan, missing_lanes
from strictui.runs.bench.suite import Suite, open_suite
from strictui.runs.bench.sweep import Sweep
from strictui.runs.load.apart import LoadProgress, load_apart
from strictui.runs.load.plan import LoadOptions
from strictui.runs.score.scoring import ScoreMark, sample_of_tools, score_plan
from strictui.runs.setup import DEFAULT_CONCURRENCY, Plan
from strictui.runs.store.runs import BenchRun, ExtractionRun, Run, RunStore, open_store
from strictui.runs.trial.cases import open_trial
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.ui.runs.forms import ExtractionOptions, RunOptions
from strictui.util.errors import InputError

Value = TypeVar("Value")
_UNDER_LOAD = "That would spoil the load test in progress. Wait for it, or stop it with x on the Runs screen."
_PROOF_POLL_SECONDS = 0.1


async def from_store(read: Callable[[RunStore], Value]) -> Value:
    """What `read` returns from the store. It runs off the screen's thread, on a connection of its own."""

    def open_and_read() -> Value:
        with open_store() as store:
            return read(store)

    return await asyncio.to_thread(open_and_read)


def progress_bar(done: int, total: int, width: int) -> str:
    filled = width * done // max(1, total)
    return f"{'█' * filled}{'·' * (width - filled)} {done}/{total}"


class Job:
    """The one run, sweep or extraction that the app is working on.

    Each public method does a whole job. The screen reads the attributes meanwhile, to show its progress.
    """

    def __init__(self, session: Session, warn: Callable[[str], None]) -> None:
        """`warn` is told of what could not be read or used."""
        self.session = session
        self._warn = warn
        self.name = ""  # of its run, once that is stored
        self.runner: Runner | None = None
        self.sweep_session: Session | None = None  # that of a sweep's current launch
        self.load_progress: LoadProgress | None = None  # only of a load test
        self.has_ended = False
        self.on_runner: Callable[[Runner], None] = lambda runner: None  # told as the work on a run begins

    @property
    def time_left(self) -> str:
        worker = self.runner or self.load_progress
        return worker.time_left if worker else ""

    @property
    def missing_lanes(self) -> str | None:
        """Why the run in progress lacks a lane that its plan would have had."""
        server = (self.sweep_session or self.session).server
        return missing_lanes(self.runner.run, server) if self.runner and server else None

    async def bench(self, options: RunOptions) -> None:
        """Runs a suite on the server in use."""
        server = self.session.ready_server()
        suite = await self._open_suite(options)
        await self._run_suite(server, suite, make_plan(suite, options.plan))

    async def trial(self, tools: list[Tool]) -> None:
        """Makes cases from the schemas of some tools, and runs them on the server in use."""
        server = self.session.ready_server()
        suite = await asyncio.to_thread(open_trial, tools)
        await self._run_suite(server, suite, make_plan(suite, PlanOptions()))

    async def score(self, cases: str | list[Tool]) -> None:
        """Scores the server in use on a suite, given by its source, or on a sample of the trial of some tools."""
        server = self.session.ready_server()
        launch = self.session.running_launch
        if isinstance(cases, str):
            suite = await asyncio.to_thread(open_suite, cases)
        else:
            suite = await asyncio.to_thread(sample_of_tools, cases)
        await server.refresh_policy()
        await self._run_suite(server, suite, score_plan(suite, server), ScoreMark.for_server(server, launch))

    async def bench_fixed(self, run: BenchRun) -> None:
        """Does a run again, with the fixes that its report offers."""
        fixed = await from_store(lambda store: _fixed_tools(store, run))
        if not fixed:
            raise InputError("This run's report offers no fix.")
        server = self.session.ready_server()
        suite = await asyncio.to_thread(open_suite, run.setup.suite.source)
        suite = suite.with_untried(run.setup.suite.untried or {})
        tools = run.setup.plan.replaced_tools() | {tool.name: tool for tool in fixed}
        plan = structs.replace(
            run.setup.plan,
            tools=[tool.to_json() for tool in tools.values()],
            limit=run.total,
            noise=suite.is_recording,
        )
        await self._run_suite(server, suite, plan)

    async def resume(self, run: Run) -> None:
        """Finishes a run. An extraction also retries its failed texts."""
        server = self.session.ready_server()
        self.name = run.name
        with open_store() as store:
            if isinstance(run, ExtractionRun):
                await Extraction(store, run).finish(server, DEFAULT_CONCURRENCY, retry_failed=True)
            elif isinstance(run, BenchRun):
                suite = await asyncio.to_thread(open_suite, run.setup.suite.source)
                check_resumable(run, suite)
                runner = Runner(store, run, suite)
                self._watch(runner)
                await runner.finish(server)

    async def extract(self, options: ExtractionOptions) -> None:
        """Extracts records from texts, on the server in use."""
        server = self.session.ready_server()
        read, form = await asyncio.to_thread(open_texts, options.texts, options.schema, options.reading)
        for warning in read.warnings:
            self._warn(warning)
        with open_store() as store:
            run = await begin_extraction(store, server, Path(options.texts).stem, read.sources, form, FIRST_BUDGET)
            self.name = run.name
            await Extraction(store, run).finish(server, DEFAULT_CONCURRENCY)

    async def sweep(self, options: RunOptions) -> None:
        """Runs a suite on each launch in turn. The user must already have agreed to what the launches need."""
        suite = await self._open_suite(options)
        if self.session.launch:
            await self.session.stop()
        with open_store() as store:
            sweep = Sweep(store, store.free_name("sweep"), suite, make_plan(suite, options.plan), options.launches)
            sweep.on_runner = self._watch
            await sweep.finish(self._launched)

    async def load(self, options: LoadOptions) -> None:
        """Times the lanes under load on the server in use, which gets no other work from the app meanwhile."""

        def note(progress: LoadProgress) -> None:
            self.name = progress.run
            self.load_progress = progress
            self.session.expect_requests()

        server = self.session.ready_server()
        self.load_progress = LoadProgress(step="preparing")
        with self.session.reserved(_UNDER_LOAD):
            while self.session.proving:
                await asyncio.sleep(_PROOF_POLL_SECONDS)
            await load_apart(server, options, note)

    async def _open_suite(self, options: RunOptions) -> Suite:
        suite = await asyncio.to_thread(open_suite, options.suite)
        for note in suite.notes:
            self._warn(note)
        return suite

    async def _run_suite(self, server: Server, suite: Suite, plan: Plan, mark: ScoreMark | None = None) -> None:
        with open_store() as store:
            run = await begin_run(store, server, suite, plan, score=mark.to_json() if mark else None)
            runner = Runner(store, run, suite)
            self._watch(runner)
            await runner.finish(server)

    def _watch(self, runner: Runner) -> None:
        """Makes this the runner whose progress the screen shows."""
        self.runner = runner
        self.name = runner.run.name
        self.session.expect_requests()
        self.on_runner(runner)

    def _launched(self, profile: Profile) -> AbstractAsyncContextManager[Server]:
        """One launch of a sweep.

        It has a session of its own, so that the playground stays off it. The Log screen shows its log all the same.
        """
        self.sweep_session = Session()
        self.runner = None
        self.session.log = LaunchLog()
        return self.sweep_session.launched(profile, log=self.session.log)


def _fixed_tools(store: RunStore, run: BenchRun) -> list[Tool]:
    """The tools for which a run's report offers a fix, with the fix applied."""
    advisor = RunCounts.of_run(store, run).advisor
    advisor.consult_audit(run.setup.tool_parser)
    return advisor.fixed_tools()
