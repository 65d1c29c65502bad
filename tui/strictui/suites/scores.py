"""A run's scores, added up a case at a time. Shape and meaning are kept apart, and errors apart from both."""

from array import array
from collections import Counter, defaultdict
from typing import Any

from strictui.checks.changes import changes_between, compare_with_first
from strictui.core.case import Case
from strictui.core.errors import InputError
from strictui.core.jsondata import Json
from strictui.core.result import LaneResult
from strictui.probe.quantiles import quantile
from strictui.store.runs import Run, RunStore
from strictui.suites import k2vv
from strictui.suites.advice import Advice
from strictui.suites.statistics import Paired, rate, wilson

NOISE_LANE = "loose_again"  # stored beside the lanes, and scored only against loose


def is_right(case: Case, result: LaneResult) -> bool | None:
    """None where the case expects nothing in particular, or the server failed."""
    return None if case.meta.get("expected") is None or result.error else not result.has("unexpected")


def _tried(result: LaneResult) -> bool:
    return result.outcome in ("valid", "invalid")


class Counts:
    """For one lane, or for one tool in it."""

    def __init__(self) -> None:
        self.of: Counter[str] = Counter()
        self.sums: dict[str, float] = defaultdict(float)
        self.failures: Counter[str] = Counter()
        self.latencies = array("f")

    def add(self, case: Case, result: LaneResult, calls: set[int] | None = None) -> None:
        findings = [f for f in result.findings if calls is None or f.call in calls or f.call is None]
        right, theirs, usage = is_right(case, result), k2vv.calls_valid(case, result), result.usage
        valid = _tried(result) and all(finding.severity != "error" for finding in findings)
        marks = {
            "turns": True,
            "tried": _tried(result),
            "valid": valid,
            "once_decoded": result.valid_once_decoded,
            "asks_user": result.only_asks_user,
            "k2vv_tried": theirs is not None,
            "k2vv_valid": bool(theirs),
            "tasks": right is not None,
            "right": bool(right),
            "usable": bool(right) and result.outcome != "invalid",
            "compared": result.changes is not None,
            "changed": any(calls is None or c.call is None or c.call in calls for c in result.changes or []),
            "traced": bool(result.xray and result.xray["tokens"]),
            "forced": sum(f.code == "forced" for f in findings),
            "dropped": sum(f.code == "dropped_key" and f.severity == "warning" for f in findings),
            "ungrounded": sum(f.code == "ungrounded" and f.severity == "warning" for f in findings),
            "requests": len(result.attempts),
            "prompt_tokens": usage["prompt_tokens"] or 0,
            "completion_tokens": usage["completion_tokens"] or 0,
            "counted": usage["completion_tokens"] is not None,
        }
        for name, amount in marks.items():
            self.of[name] += amount
        self.failures.update({finding.code for finding in findings if finding.severity == "error"})
        self.latencies.append(result.duration_ms)
        if result.mask and result.mask["total_ms"] is not None:
            self.of["measured"] += 1
            for name in ("steps", "total_ms", "compile_ms"):
                self.sums[name] += result.mask[name] or 0

    def to_json(self, *, compared: bool) -> Json:
        of, sums = self.of, self.sums
        mask = {"steps": int(sums["steps"]), "total_ms": sums["total_ms"], "compile_ms": sums["compile_ms"]}
        return {
            "turns": of["turns"],
            "tool_call_turns": of["tried"],
            "valid_turns": of["valid"],
            "schema_accuracy": rate(of["valid"], of["tried"]),
            "schema_accuracy_interval": wilson(of["valid"], of["tried"]),
            "k2vv_schema_accuracy": rate(of["k2vv_valid"], of["k2vv_tried"]),
            "valid_once_decoded_turns": of["once_decoded"],
            "ask_user_turns": of["asks_user"],
            "task_accuracy": rate(of["right"], of["tasks"]),
            "task_accuracy_interval": wilson(of["right"], of["tasks"]),
            "valid_and_right": rate(of["usable"], of["tasks"]),
            "changed_turns": of["changed"] if compared else None,
            "forced_values": of["forced"] if of["traced"] else None,
            "dropped_keys": of["dropped"] if of["traced"] else None,
            "ungrounded_values": of["ungrounded"],
            "failures": dict(self.failures.most_common()),
            "requests": of["requests"],
            "usage": {name: of[name] if of["counted"] else None for name in ("prompt_tokens", "completion_tokens")},
            "latency_ms": {"p50": quantile(self.latencies, 0.5), "p95": quantile(self.latencies, 0.95)},
            "tokens_per_second": rate(of["completion_tokens"] * 1000, sum(self.latencies)) if of["counted"] else None,
            "mask": mask | {"ms_per_token": rate(sums["total_ms"], sums["steps"])} if of["measured"] else None,
        }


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
        if k2vv.calls_valid(case, result) != (result.outcome == "valid" if _tried(result) else None):
            lane.k2vv_differs.append(position + 1)
        paired = result is not first and first.outcome != "error"
        if self._reference is not None and position in self._reference:
            lane.paired["trigger"].add(self._reference[position], k2vv.triggered(result))
        elif self._reference is None and paired:
            lane.paired["trigger"].add(k2vv.triggered(first), k2vv.triggered(result))
        if paired and _tried(first) and _tried(result):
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


def reference_triggers(store: RunStore, named: str, suite_hash: str) -> dict[int, bool]:
    """`named` is RUN, for its first lane, or RUN:LANE."""
    name, _, lane = (named, "", "") if store.find(named) or ":" not in named else named.rpartition(":")
    run = store.get(name)
    if run.setup.get("suite_hash") != suite_hash:
        raise InputError(f"{name} ran another suite, so it cannot be the reference. Choose a run of this one.")
    lane = lane or run.setup["lanes"][0]
    if lane not in run.setup["lanes"]:
        raise InputError(f"{name} has no {lane} lane. It has {', '.join(run.setup['lanes'])}.")
    results = ((stored.position, stored.results.get(lane)) for stored in store.cases(run))
    return {position: k2vv.triggered(result) for position, result in results if result and not result.error}


def gate_failure(lane: str, scores: Json, least: float) -> str | None:
    """Why a lane's scores miss the gate, or None. It cannot pass on errors, or on nothing."""
    if scores["errors"]:
        return f"the {lane} lane had {scores['errors']} server errors"
    if scores["schema_accuracy"] is None:
        return f"the {lane} lane made no call to score"
    missed = scores["schema_accuracy"] < least
    return f"the {lane} lane's schema accuracy is {scores['schema_accuracy']:.3f}, below {least:g}" if missed else None
