"""A run's scores, added up a case at a time. Shape and meaning are kept apart, and errors apart from both."""

from array import array
from collections import defaultdict
from typing import Any

from strictui.checks.changes import changes_between, compare_with_first
from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.runs.bench import k2vv
from strictui.runs.bench.advice import Advice
from strictui.runs.bench.counts import Counts, is_right
from strictui.runs.bench.statistics import Paired, rate
from strictui.runs.store.runs import Run, RunStore
from strictui.util.jsondata import Json

NOISE_LANE = "loose_again"  # stored beside the lanes, and scored only against loose


class LaneScores:
    def __init__(self) -> None:
        self.errors = 0
        self.all = Counts()
        self.tools: dict[str, Counts] = defaultdict(Counts)
        self.k2vv_differs = array("I")
        self.paired = {"shape": Paired(), "task": Paired(), "trigger": Paired()}


class Scores:
    """`reference` gives, by position, whether a reference run's turn finished with tool calls."""

    def __init__(self, lanes: list[str], reference: dict[int, bool] | None = None) -> None:
        self.lanes = {name: LaneScores() for name in lanes}
        self.cases = 0
        self.unsatisfiable = array("I")  # cases that offer a field which no value can fit
        self.advice = Advice()
        self.noise_cases, self.noisy = 0, array("I")
        self._reference = reference

    @staticmethod
    def of_run(store: RunStore, run: Run, reference: dict[int, bool] | None = None) -> "Scores":
        scores = Scores(run.setup["lanes"], reference)
        for stored in store.cases(run):
            if stored.results.keys() >= scores.lanes.keys():
                scores.add(stored.position, stored.case, stored.results)
        return scores

    def add(self, position: int, case: Case, results: dict[str, LaneResult]) -> None:
        self.cases += 1
        if case.meta.get("unsatisfiable"):
            self.unsatisfiable.append(position + 1)
        ordered = [results[name] for name in self.lanes]
        compare_with_first(ordered)
        for lane, result in zip(self.lanes.values(), ordered, strict=True):
            if result.outcome == "error":
                lane.errors += 1
            else:
                self._add_turn(lane, position, case, result, ordered[0])
        loose, again, strict = (results.get(name) for name in ("loose", NOISE_LANE, "strict"))
        noise = changes_between(loose, again) if loose and again else None
        if noise is not None:
            self.noise_cases += 1
            self.noisy.extend([position + 1] if noise else [])
        if strict:
            changes = strict.changes if loose is ordered[0] else changes_between(loose, strict) if loose else None
            self.advice.add(position, case, strict, loose, changes, noise or [])

    def _add_turn(self, lane: LaneScores, position: int, case: Case, result: LaneResult, first: LaneResult) -> None:
        lane.all.add(case, result)
        for name in dict.fromkeys(call.name for call in result.calls):
            lane.tools[name].add(case, result, {i for i, call in enumerate(result.calls) if call.name == name})
        if k2vv.calls_valid(case, result) != (result.outcome == "valid" if result.tried_to_call else None):
            lane.k2vv_differs.append(position + 1)
        paired = result is not first and first.outcome != "error"
        if self._reference is not None and position in self._reference:
            lane.paired["trigger"].add(self._reference[position], k2vv.triggered(result))
        elif self._reference is None and paired:
            lane.paired["trigger"].add(k2vv.triggered(first), k2vv.triggered(result))
        if paired and first.tried_to_call and result.tried_to_call:
            lane.paired["shape"].add(first.outcome == "valid", result.outcome == "valid")
        if paired and (right := is_right(case, result)) is not None:
            lane.paired["task"].add(bool(is_right(case, first)), right)

    def lane_json(self, name: str) -> Json:
        lane, compared = self.lanes[name], name != next(iter(self.lanes))

        def recommendation(tool: str) -> Any:
            return self.advice.tools[tool].recommendation if name == "strict" and tool in self.advice.tools else None

        return {
            "cases": self.cases,
            "errors": lane.errors,
            **lane.all.to_json(compared=compared),
            "k2vv_differs": sorted(lane.k2vv_differs),
            "trigger_similarity": lane.paired["trigger"].f1,
            "against_first": {kind: lane.paired[kind].to_json() for kind in ("shape", "task")} if compared else None,
            "tools": {
                tool: counts.to_json(compared=compared) | {"recommendation": recommendation(tool)}
                for tool, counts in sorted(lane.tools.items())
            },
        }

    def to_json(self, run: Run) -> Json:
        tokens = sum(lane.all.of["completion_tokens"] for lane in self.lanes.values())
        return {
            "run": run.name,
            "state": run.state,
            "problem": run.problem,
            "setup": run.setup,
            "tokens_per_second": rate(tokens, run.seconds),
            "lanes": {name: self.lane_json(name) for name in self.lanes},
            "unsatisfiable_cases": sorted(self.unsatisfiable),
            "noise": {"cases": self.noise_cases, "differing": sorted(self.noisy)} if self.noise_cases else None,
            "advice": {name: advice.to_json() for name, advice in sorted(self.advice.tools.items())},
        }
