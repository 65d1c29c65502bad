"""One suite over many profiles and flag values, with one launch for each combination."""

from collections.abc import Callable, Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from strictui.engine.command import SECRET_FLAGS
from strictui.engine.hardware import whole_number
from strictui.engine.profile import Profile, flag_text, parse_setting
from strictui.runs.bench.runner import Plan, Runner, begin_run, check_resumable
from strictui.runs.bench.suite import Suite
from strictui.runs.store.runs import Run, RunStore
from strictui.session.launch import LaunchFailed, LaunchRefused
from strictui.session.proof import prove
from strictui.session.server import Server
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import Json

MAX_COMBINATIONS = 500
Launcher = Callable[[Profile], AbstractAsyncContextManager[Server]]


@dataclass(frozen=True)
class Combination:
    profile: Profile
    varied: Json
    concurrencies: list[int]  # they need no launch of their own

    def label(self, concurrency: int) -> str:
        parts = [self.profile.name, *(f"{name}={flag_text(value)}" for name, value in self.varied.items())]
        return ",".join(parts + [f"concurrency={concurrency}"] * (len(self.concurrencies) > 1))


def combinations(profiles: list[Profile], settings: Iterable[str], concurrencies: list[int]) -> list[Combination]:
    values: dict[str, list[Any]] = {}
    for name, value in map(parse_setting, settings):
        if name in SECRET_FLAGS:
            raise InputError(f"{name} cannot be varied, since a run's name would hold it. Give it with --set.")
        if value not in values.setdefault(name, []):
            values[name].append(value)
    loads = [whole_number(value, 0) for value in values.pop("concurrency", [])] or list(dict.fromkeys(concurrencies))
    if not all(1 <= load <= 1024 for load in loads):
        raise InputError("concurrency must be a whole number from 1 to 1024.")
    if len({profile.name for profile in profiles}) < len(profiles):
        raise InputError("Two of the profiles have the same name. Give each once, or rename one.")
    found = []
    for profile, *picked in product(profiles, *values.values()):
        varied = dict(zip(values, picked, strict=True))
        found.append(Combination(profile.with_flags(varied), varied, loads))
        if len(found) > MAX_COMBINATIONS:
            raise InputError(f"That is more than the limit of {MAX_COMBINATIONS} launches. Vary fewer flags.")
    return found


class Sweep:
    """Each row is a run, named SWEEP/LABEL. So it resumes as they do; a failed launch is tried again."""

    def __init__(self, store: RunStore, name: str, suite: Suite, plan: Plan, todo: list[Combination]) -> None:
        self.name = name
        self.on_runner: Callable[[Runner], None] = lambda runner: None
        self._store, self._suite, self._plan, self._todo = store, suite, plan, todo

    def _run_name(self, combination: Combination, concurrency: int) -> str:
        return f"{self.name}/{combination.label(concurrency)}"

    def rows(self) -> list[Run]:
        names = [self._run_name(each, load) for each in self._todo for load in each.concurrencies]
        return [run for name in names if (run := self._store.find(name))]

    async def finish(self, launch: Launcher) -> None:
        for run in self.rows():
            check_resumable(replace(run, problem=None), self._suite)
        for combination in self._todo:
            if self._waiting(combination):
                try:
                    async with launch(combination.profile) as server:
                        await self._run_all(combination, server)
                except (EngineError, LaunchRefused) as error:
                    self._record_failure(combination, error)

    def _waiting(self, combination: Combination) -> list[tuple[int, Run | None]]:
        runs = [(load, self._store.find(self._run_name(combination, load))) for load in combination.concurrencies]
        return [(load, run) for load, run in runs if run is None or run.state != "done"]

    def _labels(self, combination: Combination) -> Json:
        return {"sweep": self.name, "profile": combination.profile.name, "varied": combination.varied}

    async def _run_all(self, combination: Combination, server: Server) -> None:
        labels = self._labels(combination) | {"strict": (await prove(server)).strict}
        for load, run in self._waiting(combination):
            if run and run.problem:
                self._store.forget_failed(run)
            if run is None or run.problem:
                plan, name = replace(self._plan, concurrency=load), self._run_name(combination, load)
                run = await begin_run(self._store, server, self._suite, plan, name, **labels)
            runner = Runner(self._store, run, self._suite, Plan.of_run(run))
            self.on_runner(runner)
            await runner.finish(server)

    def _record_failure(self, combination: Combination, error: Exception) -> None:
        cause = "unknown"
        if isinstance(error, LaunchFailed | LaunchRefused):
            cause = error.diagnosis.cause if isinstance(error, LaunchFailed) else error.concerns[0].code
        for load, run in self._waiting(combination):
            if run and run.problem:
                self._store.forget_failed(run)
            if run is None or run.problem:  # one that has results stays unfinished
                setup = replace(self._plan, concurrency=load).setup(self._suite) | self._labels(combination)
                setup |= {"model": combination.profile.model, "cause": cause}
                self._store.create(
                    self._run_name(combination, load), "bench", setup, self._plan.total(self._suite), str(error)
                )
