"""Runs a suite on a server, committing each result as it arrives."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypedDict

from msgspec.structs import replace

from strictui.checks.reply.obstacles import obstacle_of
from strictui.checks.turn.judged_turn import JudgedTurn, judge_turn, repeat_label
from strictui.lanes.base import GUARDED, LOOSE, STRICT, TYPED
from strictui.model.case import Case, CaseSettings, Thinking
from strictui.model.result import LaneResult
from strictui.runs.bench.counts import NOISE_LABEL, RunCounts, Triggers
from strictui.runs.bench.derived import RunFollower, audited_scores
from strictui.runs.bench.suite import Suite
from strictui.runs.setup import (
    PLUGIN_LEVELS,
    BenchSetup,
    Plan,
    SweepRow,
    refuse_other_policy,
    refuse_other_server,
)
from strictui.runs.store.runs import BenchRun, RunStore, judge_results
from strictui.session.asking import ColumnRun, lane_columns, typed_from_guarded
from strictui.session.evaluate import Column
from strictui.session.origin import describe_server, with_guard_obstacle
from strictui.session.proof import prove_without_probe
from strictui.session.server import Server
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import Json
from strictui.util.retries import ATTEMPTS, back_off, for_each
from strictui.util.text import rough_time


class PlanOptions(TypedDict, total=False):
    """The parts of a Plan that a user chose."""

    lanes: list[str]
    concurrency: int
    limit: int | None
    xray: bool
    noise: bool
    temperature: float
    own_sampling: bool
    max_tokens: int
    thinking: Thinking
    tools: list[Json]
    lane_settings: CaseSettings


def make_plan(suite: Suite, options: PlanOptions, resumed: BenchRun | None = None) -> Plan:
    """The plan of a new run, or of one that is resumed, for which only the concurrency may change."""
    if resumed is None:
        # A recording has no right answers, so its replay needs all the other evidence that it can get.
        plan = Plan(noise=suite.is_recording, xray=suite.is_recording or suite.is_trial)
        if (suite.is_recording or suite.is_trial) and "lanes" not in options:
            plan = replace(plan, lanes=[LOOSE.name, TYPED.name, GUARDED.name, STRICT.name], may_lack_lanes=True)
        if suite.is_shipped or suite.is_trial:  # its token limits leave no room for a thought
            plan = replace(plan, thinking="off")
        return replace(plan, **options)
    plan = resumed.setup.plan
    for name, value in options.items():
        if name != "concurrency" and value != getattr(plan, name):
            option = "setting for a lane" if name == "lane_settings" else f"--{name.replace('_', '-')}"
            raise InputError(f"{resumed.name} began with another {option}. Leave it out, or start a new run.")
    return replace(plan, **options)


def require_same_suite(run: BenchRun, suite: Suite) -> None:
    if run.setup.suite.digest != suite.info.digest:
        raise InputError(f"{suite.info.source} has changed since {run.name} began. Restore it, or start a new run.")


def refuse_pin(run: BenchRun) -> None:
    if run.setup.pin:
        raise InputError(f"{run.name} is a pin, and has no suite. To replay its prompts, press = in the playground.")


def check_resumable(run: BenchRun, suite: Suite) -> None:
    refuse_pin(run)
    if run.setup.score:  # it could go on elsewhere, and still count as this machine's
        raise InputError(f"{run.name} is a score, which is taken in one go. Press S in the app for a new one.")
    if run.problem:
        raise InputError(f"{run.name} is not a run that bench can resume. Start a new one.")
    require_same_suite(run, suite)


async def begin_run(
    store: RunStore,
    server: Server,
    suite: Suite,
    plan: Plan,
    name: str | None = None,
    sweep: SweepRow | None = None,
    score: Json | None = None,
) -> BenchRun:
    if plan.may_lack_lanes:
        plan = replace(plan, lanes=[lane for lane in plan.lanes if lane not in _obstacles(server)])
    server.require_lanes(plan.lanes)
    await prove_without_probe(server)
    described = with_guard_obstacle(await describe_server(server), server)
    setup = BenchSetup(suite.info, plan, described, sweep, score=score)
    return store.create_bench(name, setup, suite.count(plan.limit))


def _obstacles(server: Server) -> dict[str, str]:
    """For each lane that needs the plugin and that a server cannot run, why."""
    return {level: obstacle for level in PLUGIN_LEVELS if (obstacle := server.level_obstacle(level))}


def missing_lanes(run: BenchRun, server: Server) -> str | None:
    """Why a run on this server lacks a lane that its plan would have had."""
    missing = {lane: why for lane, why in _obstacles(server).items() if lane not in run.lanes}
    if not (run.setup.plan.may_lack_lanes and missing):
        return None
    lanes = f"{' and '.join(missing)} {'lane is' if len(missing) == 1 else 'lanes are'}"
    return f"The {lanes} left out, because {next(iter(missing.values()))}."


class Runner:
    """Takes one run to its end. Its counts can be read while it works."""

    def __init__(
        self,
        store: RunStore,
        run: BenchRun,
        suite: Suite,
        *,
        concurrency: int | None = None,
        reference: Triggers | None = None,
    ) -> None:
        """It follows the run's own plan, but for a `concurrency` that is given."""
        plan = replace(run.setup.plan, concurrency=concurrency or run.setup.plan.concurrency)
        self.run = run
        self.counts = RunCounts(plan.lanes, reference)
        self.on_case: Callable[[], None] = lambda: None
        self.last_error: str | None = None  # of those that the report does not explain
        self._store = store
        self._suite = suite
        self._plan = plan
        self._tools = plan.replaced_tools()
        self._started = 0.0
        self._pace: _Pace | None = None

    @property
    def time_left(self) -> str:
        """Such as "about 3 min left". It is empty until that can be told."""
        return self._pace.time_left if self._pace else ""

    async def finish(self, server: Server, *, retry_errors: bool = False) -> None:
        """Asks for whatever is not stored yet."""
        refuse_other_server(self.run.name, self.run.setup.server, server)
        refuse_other_policy(self.run.name, self.run.setup.server, server)
        server.require_lanes(self._plan.lanes)
        await prove_without_probe(server)
        columns = lane_columns(server, self._plan.lanes)
        if self._plan.noise and LOOSE.name in self._plan.lanes:
            columns.append(Column(NOISE_LABEL, server, LOOSE))
        self._started = time.monotonic() - self.run.seconds
        self._pace = _Pace((self.run.total - self.run.done) * len(columns), warm_up=self._plan.concurrency)
        follower = RunFollower(self._store, self.run)

        async def work(item: tuple[int, Case]) -> None:
            position, case = item
            await self._finish_case(position, self._prepared(case, server), columns, retry_errors)
            follower.case_finished(position)

        with self._store.claimed(self.run):
            await for_each(self._suite.cases(self.run.total), work, self._plan.concurrency)
            self.run = self._store.get_bench(self.run.name)
            scored = await follower.finish(self.run)
        if scored and not self.run.setup.sweep:
            with suppress(EngineError):  # the report will say so
                await asyncio.to_thread(audited_scores, self.run, scored)  # so that the first opening need not wait

    async def _finish_case(self, position: int, case: Case, columns: list[Column], retry_errors: bool) -> None:
        stored = self._store.case(self.run, position)
        results = stored.results if stored else {}
        for column in _in_turn(columns, position):
            earlier = results.get(column.label)
            if earlier is None or (retry_errors and earlier.error):
                result = results[column.label] = await self._result(case, column, results)
                self._keep(position, case, result, completes_case=earlier is None and len(results) == len(columns))
                if self._pace and earlier is None:
                    self._pace.step()
            if not obstacle_of(case, results[column.label]):
                self.last_error = results[column.label].error or self.last_error
        turn = judge_results(case, results, self._plan.lanes)
        if repeats := self._repeats(turn, columns, results):
            for column in repeats:
                results[column.label] = await self._ask(case, column)
                self._keep(position, case, results[column.label], completes_case=False)
            turn = judge_results(case, results, self._plan.lanes)
        self.counts.add(position, turn)
        self.on_case()

    async def _result(self, case: Case, column: Column, results: dict[str, LaneResult]) -> LaneResult:
        """Typed is exactly guarded's first attempt, so one request serves both."""
        guarded = results.get(GUARDED.name) if column.lane is TYPED else None
        shared = typed_from_guarded(case, column, guarded) if guarded else None
        return shared or await self._ask(case, column)

    def _keep(self, position: int, case: Case, result: LaneResult, *, completes_case: bool) -> None:
        seconds = time.monotonic() - self._started
        self._store.add_result(self.run, position, case, result, completes_case=completes_case, seconds=seconds)

    def _repeats(self, turn: JudgedTurn, columns: list[Column], results: dict[str, LaneResult]) -> list[Column]:
        """The columns to ask again: where no X-ray shows whether a harm is the mask's doing, only that can."""
        if LOOSE.name not in self._plan.lanes or not (self._plan.noise or turn.case.settings.schema_trial):
            return []
        # A second loose answer may already have explained a harm away, but only the lane's own can confirm that.
        first_answers = judge_turn(turn.case, [results[lane] for lane in self._plan.lanes]) if turn.aside else turn
        labels = [lane.label for lane in first_answers.masked_lanes if lane.may_be_noise]
        doubted = [column for column in columns if column.label in labels]
        repeats = [Column(repeat_label(column.label), column.server, column.lane) for column in doubted]
        if repeats:
            repeats.append(Column(NOISE_LABEL, columns[0].server, LOOSE))
        return [column for column in repeats if column.label not in results]

    def _prepared(self, case: Case, server: Server) -> Case:
        """A suite's case with the plan's tools, sampling and lane settings."""
        plan = self._plan
        if self._tools.keys() & case.tools.keys():
            case = case.with_tools(self._tools.get(name, tool) for name, tool in case.tools.items())
        if plan.temperature is not None:
            case = case.with_params(temperature=plan.temperature)
        elif not plan.own_sampling:
            case = case.with_params(temperature=0, reply_count=None) if case.is_recorded else case.greedy_by_default()
        case = case.with_thinking(plan.thinking, server.thinking_room)
        if plan.max_tokens:
            case = case.with_params(max_tokens=plan.max_tokens)
        return case.without_saved_results().with_settings(plan.lane_settings)

    async def _ask(self, case: Case, column: Column) -> LaneResult:
        """One column's result, asked for again a bounded number of times after a failure that may pass."""
        failures: list[str] = []
        result = await ColumnRun(case, column, xray=self._plan.xray).finish()
        while _is_retryable(result) and len(failures) + 1 < ATTEMPTS:
            failures.append(f"It was sent again after this: {result.error}")
            await back_off(len(failures), result.attempts[-1].retry_after_seconds)
            result = await ColumnRun(case, column, xray=self._plan.xray).finish()
        if _is_retryable(result) and not await column.server.answers():
            # Storing this would fill the rest of the run with errors.
            raise EngineError(f"The server is gone: {result.error}")
        return replace(result, caveats=[*result.caveats, *failures])


def _in_turn(columns: list[Column], position: int) -> list[Column]:
    """Whichever column goes second finds the prompt in the prefix cache, so they take turns at going first."""
    has_guarded = any(column.lane is GUARDED for column in columns)
    last = [column for column in columns if column.lane is TYPED and has_guarded]
    asked = [column for column in columns if column not in last]
    first = position % len(asked)
    return asked[first:] + asked[:first] + last


def _is_retryable(result: LaneResult) -> bool:
    return bool(result.error and result.attempts and result.attempts[-1].is_retryable)


class _Pace:
    """The steps of some work, which began when this was made."""

    def __init__(self, steps: int, *, warm_up: int) -> None:
        """The first `warm_up` steps run side by side and end together, so no pace can be told before that."""
        self._steps = steps
        self._warm_up = warm_up
        self._done = 0
        self._began = time.monotonic()

    def step(self) -> None:
        self._done += 1

    @property
    def time_left(self) -> str:
        """Such as "about 3 min left". It is empty until that can be told, and at the end."""
        if not self._warm_up <= self._done < self._steps:
            return ""
        seconds = (time.monotonic() - self._began) / self._done * (self._steps - self._done)
        return f"about {rough_time(seconds)} left"
