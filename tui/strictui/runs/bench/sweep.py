"""One suite over many profiles and flag values, with one launch for each combination."""

import uuid
from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from itertools import product
from typing import Any

from msgspec.structs import replace

from strictui.engine.hardware import whole_number
from strictui.engine.profiles.profile import Profile, flag_text, key_variable, parse_setting
from strictui.runs.bench.runner import Runner, begin_run, require_same_suite
from strictui.runs.bench.suite import Suite
from strictui.runs.setup import BenchSetup, FailedLaunch, Plan, SweepRow
from strictui.runs.store.runs import BenchRun, RunStore
from strictui.session.launch import LaunchFailed, LaunchRefused, require_lanes
from strictui.session.proof import prove
from strictui.session.server import LaneRefused, Server
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import Json

MAX_COMBINATIONS = 500
MAX_CONCURRENCY = 1024
Launcher = Callable[[Profile], AbstractAsyncContextManager[Server]]


@dataclass(frozen=True)
class Combination:
    """One launch of a sweep, and the concurrencies to run it at."""

    profile: Profile
    varied: Json  # this launch's value of each flag that the sweep varies
    concurrencies: list[int]  # they need no launch of their own

    def label(self, concurrency: int) -> str:
        """The name of this launch's row at one concurrency."""
        parts = [self.profile.name]
        parts += [f"{name}={flag_text(value)}" for name, value in self.varied.items()]
        if len(self.concurrencies) > 1:
            parts.append(f"concurrency={concurrency}")
        return ",".join(parts)


def _values_by_flag(settings: Iterable[str]) -> dict[str, list[Any]]:
    """The different values that FLAG=VALUE settings give to each flag, in order."""
    values_by_flag: dict[str, list[Any]] = {}
    for setting in settings:
        name, value = parse_setting(setting)
        values = values_by_flag.setdefault(name, [])
        if value not in values:
            values.append(value)
    return values_by_flag


def combinations(profiles: list[Profile], settings: Iterable[str], concurrencies: list[int]) -> list[Combination]:
    """Every profile with every choice of values. Each setting is FLAG=VALUE, and a flag is repeated to vary it.

    Settings of `concurrency`, which is not a flag of the server's, take the place of `concurrencies`.
    """
    values_by_flag = _values_by_flag(settings)
    if "concurrency" in values_by_flag:
        concurrencies = [whole_number(value, 0) for value in values_by_flag.pop("concurrency")]
    else:
        concurrencies = list(dict.fromkeys(concurrencies))
    if not all(1 <= concurrency <= MAX_CONCURRENCY for concurrency in concurrencies):
        raise InputError(f"concurrency must be a whole number from 1 to {MAX_CONCURRENCY}.")
    if len({profile.name for profile in profiles}) < len(profiles):
        raise InputError("Two of the profiles have the same name. Give each once, or rename one.")

    found = []
    for profile, *values in product(profiles, *values_by_flag.values()):
        varied = dict(zip(values_by_flag, values, strict=True))
        changed = profile.with_flags(varied)
        _refuse_keys(varied, changed)
        found.append(Combination(changed, varied, concurrencies))
        if len(found) > MAX_COMBINATIONS:
            raise InputError(f"That is more than the limit of {MAX_COMBINATIONS} launches. Vary fewer flags.")
    return found


def _refuse_keys(varied: Json, profile: Profile) -> None:
    secrets = profile.secrets
    for name, value in varied.items():
        if secrets.holds_key(key_variable(name) or name, value):
            raise InputError(
                f"{name} cannot be varied with a key in it, since a run's name would hold that. Give the key with "
                "--set, and vary another part, as in --vary kv-transfer-config.kv_role=kv_both."
            )


class Sweep:
    """A sweep's launches and their rows. Each row is a run named SWEEP/LABEL, so it resumes as runs do."""

    def __init__(self, store: RunStore, name: str, suite: Suite, plan: Plan, launches: list[Combination]) -> None:
        self.name = name
        self.on_runner: Callable[[Runner], None] = lambda runner: None
        self.on_refusal: Callable[[str], None] = lambda reason: None
        self._store = store
        self._suite = suite
        self._plan = plan
        self._launches = launches

    def rows(self) -> list[BenchRun]:
        """The rows that have begun, in the order of the launches."""
        rows = []
        for combination in self._launches:
            for concurrency in combination.concurrencies:
                if run := self._find(combination, concurrency):
                    rows.append(run)
        return rows

    async def finish(self, launch: Launcher) -> None:
        """Runs each row that is not done. A launch that fails or is refused is recorded, and the next is tried."""
        with self._store.claimed_sweep(self.name):
            for run in self.rows():
                require_same_suite(run, self._suite)
            for combination in self._launches:
                if self._waiting(combination):
                    await self._launch_and_run(combination, launch)

    async def _launch_and_run(self, combination: Combination, launch: Launcher) -> None:
        try:
            require_lanes(combination.profile, self._plan.required_lanes)
            async with launch(combination.profile) as server:
                await self._run_all(combination, server)
        except (LaunchRefused, LaneRefused) as error:
            self.on_refusal(f"{combination.label(combination.concurrencies[0])} is skipped. {error}")
            self._record_failure(combination, error)
        except EngineError as error:
            self._record_failure(combination, error)

    def _run_name(self, combination: Combination, concurrency: int) -> str:
        return f"{self.name}/{combination.label(concurrency)}"

    def _find(self, combination: Combination, concurrency: int) -> BenchRun | None:
        """A row's run, or None if it has not begun."""
        name = self._run_name(combination, concurrency)
        return self._store.get_bench(name) if self._store.find(name) else None

    def _waiting(self, combination: Combination) -> list[int]:
        """The concurrencies whose rows are not done."""
        runs = {concurrency: self._find(combination, concurrency) for concurrency in combination.concurrencies}
        return [concurrency for concurrency, run in runs.items() if run is None or run.state != "done"]

    def _unfinished(self, combination: Combination, concurrency: int) -> BenchRun | None:
        """The row to go on with, if there is one. One whose launch failed is forgotten, to make way for a new one."""
        run = self._find(combination, concurrency)
        if run and run.problem:
            self._store.forget_failed(run)
            return None
        return run

    async def _run_all(self, combination: Combination, server: Server) -> None:
        """Runs each of a launch's rows that is not done, on its server."""
        server.require_lanes(self._plan.required_lanes)
        proof = await prove(server)
        row = SweepRow(self.name, combination.profile.name, combination.varied, proof.strict)
        for concurrency in self._waiting(combination):
            run = self._unfinished(combination, concurrency)
            if run is None:
                plan = replace(self._plan, concurrency=concurrency)
                name = self._run_name(combination, concurrency)
                run = await begin_run(self._store, server, self._suite, plan, name, row)
            server.client.cache_salt = uuid.uuid4().hex  # or a later row would find its prompts cached, and seem faster
            runner = Runner(self._store, run, self._suite)
            self.on_runner(runner)
            await runner.finish(server)

    def _record_failure(self, combination: Combination, error: Exception) -> None:
        """Stores a failed launch as the problem of each of its rows that has not begun."""
        failure = FailedLaunch(combination.profile.public.model, _cause(error))
        row = SweepRow(self.name, combination.profile.name, combination.varied)
        for concurrency in self._waiting(combination):
            if self._unfinished(combination, concurrency) is None:  # a row that has results stays unfinished
                setup = BenchSetup(self._suite.info, replace(self._plan, concurrency=concurrency), failure, row)
                name = self._run_name(combination, concurrency)
                self._store.create_bench(name, setup, self._suite.count(self._plan.limit), str(error))


def _cause(error: Exception) -> str:
    if isinstance(error, LaunchFailed | LaunchRefused):
        return error.diagnosis.cause
    return "lane_refused" if isinstance(error, LaneRefused) else "unknown"
