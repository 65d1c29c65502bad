"""Runs a suite on a server, committing each result as it arrives."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields

from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.model.tools import tools_from
from strictui.runs.bench.scores import NOISE_LANE, Scores
from strictui.runs.bench.suite import Suite
from strictui.runs.setup import describe_server, refuse_other_server
from strictui.runs.store.runs import Run, RunStore
from strictui.session.evaluate import run_lane
from strictui.session.server import Server
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import Json
from strictui.util.retries import ATTEMPTS, back_off, for_each


@dataclass(frozen=True)
class Plan:
    """All that decides a run's requests. It is stored, so that a resumed run goes on alike."""

    lanes: list[str] = field(default_factory=lambda: ["loose", "strict"])
    concurrency: int = 8
    limit: int | None = None
    xray: bool = False
    noise: bool = False  # ask the loose lane twice
    temperature: float | None = None
    own_sampling: bool = False
    max_tokens: int | None = None
    tools: list[Json] = field(default_factory=list)  # in place of the suite's tools of the same names
    meta: Json = field(default_factory=dict)

    @staticmethod
    def of_run(run: Run) -> "Plan":
        return Plan(**{each.name: run.setup[each.name] for each in fields(Plan) if each.name in run.setup})

    def setup(self, suite: Suite) -> Json:
        return {"suite": suite.name, "source": suite.source, "suite_hash": suite.digest, **asdict(self)}

    def total(self, suite: Suite) -> int:
        return min(suite.size, self.limit or suite.size)


def check_resumable(run: Run, suite: Suite) -> None:
    if run.kind != "bench" or run.problem:
        raise InputError(f"{run.name} is not a run that bench can resume. Start a new one.")
    if run.setup["suite_hash"] != suite.digest:
        raise InputError(f"{suite.source} has changed since {run.name} began. Restore it, or start a new run.")


async def begin_run(
    store: RunStore, server: Server, suite: Suite, plan: Plan, name: str | None, **labels: object
) -> Run:
    return store.create(name, "bench", plan.setup(suite) | await describe_server(server) | labels, plan.total(suite))


class Runner:
    def __init__(
        self, store: RunStore, run: Run, suite: Suite, plan: Plan, reference: dict[int, bool] | None = None
    ) -> None:
        self.run = run
        self.scores = Scores(plan.lanes, reference)
        self.on_case: Callable[[], None] = lambda: None
        self.last_error: str | None = None
        self._store, self._suite, self._plan = store, suite, plan
        self._lanes = plan.lanes + [NOISE_LANE] * (plan.noise and "loose" in plan.lanes)
        self._tools = {tool.name: tool for tool in tools_from(plan.tools, "the tools")} if plan.tools else {}

    async def finish(self, server: Server, *, retry_errors: bool = False) -> None:
        """Asks for whatever is not stored yet."""
        refuse_other_server(self.run.name, self.run.setup, server)
        started = time.monotonic() - self.run.seconds

        async def work(item: tuple[int, Case]) -> None:
            position, case = item[0], self._prepared(item[1])
            stored = self._store.case(self.run, position)
            results = stored.results if stored else {}
            # Whichever lane goes second finds the prompt in the prefix cache, so they take turns.
            turn = position % len(self._lanes)
            for lane in self._lanes[turn:] + self._lanes[:turn]:
                if lane not in results or (retry_errors and results[lane].error):
                    last = lane not in results and len(results) + 1 == len(self._lanes)
                    result = results[lane] = await self._ask(server, case, "loose" if lane == NOISE_LANE else lane)
                    self._store.add_result(
                        self.run, position, case, lane, result, last=last, seconds=time.monotonic() - started
                    )
                self.last_error = results[lane].error or self.last_error
            self.scores.add(position, case, results)
            self.on_case()

        with self._store.claimed(self.run):
            await for_each(self._suite.cases(self.run.total), work, self._plan.concurrency)
        self.run = self._store.get(self.run.name)

    def _prepared(self, case: Case) -> Case:
        plan = self._plan
        if self._tools.keys() & case.tools.keys():
            case = case.with_tools(self._tools.get(name, tool) for name, tool in case.tools.items())
        if plan.temperature is not None:
            case = case.setting(temperature=plan.temperature)
        elif not plan.own_sampling:
            case = case.setting(temperature=0, n=None) if "recorded" in case.meta else case.greedy_by_default()
        case = case.setting(max_tokens=plan.max_tokens) if plan.max_tokens else case
        case.meta.pop("results", None)  # a saved conversation's own
        return case.noting(**plan.meta)

    async def _ask(self, server: Server, case: Case, lane: str) -> LaneResult:
        failures: list[str] = []
        while True:
            result = await run_lane(server, server.requester(xray=self._plan.xray), case, lane)
            passing = result.error and result.attempts and result.attempts[-1].is_retryable
            if not passing or len(failures) + 1 == ATTEMPTS:
                break
            failures.append(str(result.error))
            await back_off(len(failures))
        if passing and not await server.answers():  # storing this would fill the rest of the run with errors
            raise EngineError(f"The server is gone: {result.error}")
        result.caveats += [f"It was sent again after this: {failure}" for failure in failures]
        return result
