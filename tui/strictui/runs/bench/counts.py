"""The counts behind a run's scores, added up a case at a time so that a run of any size fits in memory."""

from array import array
from collections import Counter, defaultdict
from typing import get_args

from msgspec.structs import asdict

from strictui.checks.added_keys import compare_lanes
from strictui.checks.changes import changes_between
from strictui.checks.effect import Effect, TurnEffect
from strictui.lanes.levels import LOOSE
from strictui.model.case import Case
from strictui.model.findings import Finding, NotComparable
from strictui.model.result import LaneResult, Usage
from strictui.probe.quantiles import quantile
from strictui.runs.bench import k2vv
from strictui.runs.bench.advice import Advisor
from strictui.runs.bench.answer import answer, warnings
from strictui.runs.bench.effects import repeat_label
from strictui.runs.bench.scores import (
    AgainstFirst,
    LaneScores,
    Latency,
    MaskTotals,
    Noise,
    Outcomes,
    RunScores,
    Scores,
    ToolScores,
    TurnClass,
)
from strictui.runs.bench.statistics import PairedCounts, rate, wilson
from strictui.runs.bench.unanswered import UnansweredTurns
from strictui.runs.store.runs import BenchRun, RunStore

NOISE_LABEL = repeat_label(LOOSE.name)
Triggers = dict[int, bool]  # by a case's position, whether a reference run's turn finished with tool calls


def is_right(case: Case, result: LaneResult) -> bool | None:
    """None where the case expects nothing in particular, the server failed, or the model never got past its thought."""
    if case.settings.expected is None or result.error or result.cut_in_thought:
        return None
    return not result.has("unexpected")


def class_of(case: Case, result: LaneResult) -> TurnClass:
    """What an agent would get from a turn."""
    if result.outcome == "error":
        return "error"
    if result.cut_in_thought:
        return "cut_in_thought"
    if result.outcome == "invalid":
        return "refused"
    if result.was_declined:
        return "declined"
    right = is_right(case, result)
    if right:
        return "right"
    if result.outcome == "no_call":
        return "no_call"
    return "unchecked" if right is None else "silently_wrong"


class TurnCounts:
    """The counts of one lane, or of one tool in it."""

    def __init__(self) -> None:
        self.turns = 0
        self.tried = 0
        self.valid = 0
        self.valid_once_decoded = 0
        self.asks_user = 0
        self.cut_in_thought = 0
        self.thought_in_text = 0
        self.failures: Counter[str] = Counter()
        self.k2vv_tried = 0
        self.k2vv_valid = 0

        self.with_expectation = 0
        self.right = 0
        self.valid_and_right = 0
        self.refused = 0
        self.silently_wrong = 0
        self.declined = 0
        self.declined_possible = 0
        self.effects: Counter[Effect] = Counter()
        self.changed = 0
        self.with_xray = 0
        self.forced = 0
        self.dropped_keys = 0
        self.ungrounded = 0

        self.requests = 0
        self.with_usage = 0
        self.prompt_tokens = 0
        self.completion_tokens = 0
        self.latencies = array("f")
        self.with_mask_cost = 0
        self.mask_steps = 0
        self.mask_tokens = 0
        self.mask_ms = 0.0
        self.compile_ms = 0.0

    def add(self, case: Case, result: LaneResult, calls: set[int] | None = None) -> None:
        """With `calls`, only those calls count, and what is about the whole reply."""

        def counts(call: int | None) -> bool:
            return calls is None or call is None or call in calls

        findings = [finding for finding in result.findings if counts(finding.call)]
        self.turns += 1
        self.changed += any(counts(change.call) for change in result.known_changes)
        self._add_shape(case, result, findings)
        self._add_values(case, result, findings)
        self._add_cost(result)

    def _add_shape(self, case: Case, result: LaneResult, findings: list[Finding]) -> None:
        self.thought_in_text += result.has("thought_in_text")
        if result.cut_in_thought:
            self.cut_in_thought += 1
            return
        errors = {finding.code for finding in findings if finding.severity == "error"}
        self.tried += result.tried_to_call
        self.valid += result.tried_to_call and not errors
        self.refused += result.outcome == "invalid"
        self.declined += result.was_declined
        self.valid_once_decoded += result.valid_once_decoded
        self.asks_user += result.only_asks_user
        self.failures.update(errors)
        if (valid_for_k2vv := k2vv.calls_valid(case, result)) is not None:
            self.k2vv_tried += 1
            self.k2vv_valid += valid_for_k2vv

    def _add_values(self, case: Case, result: LaneResult, findings: list[Finding]) -> None:
        if (right := is_right(case, result)) is not None:
            self.with_expectation += 1
            self.right += right
            self.valid_and_right += right and result.outcome != "invalid" and not result.was_declined
            self.declined_possible += not right and result.was_declined
            self.silently_wrong += not right and result.outcome == "valid"
        warnings = [finding.code for finding in findings if finding.severity == "warning"]
        self.with_xray += result.has_xray
        self.forced += warnings.count("forced")
        self.dropped_keys += warnings.count("dropped_key")
        self.ungrounded += warnings.count("ungrounded")

    def _add_cost(self, result: LaneResult) -> None:
        usage = result.usage
        self.requests += len(result.attempts)
        self.with_usage += usage.completion_tokens is not None
        self.prompt_tokens += usage.prompt_tokens or 0
        self.completion_tokens += usage.completion_tokens or 0
        self.latencies.append(result.duration_ms)
        if result.mask and result.mask.total_ms is not None:
            self.with_mask_cost += 1
            self.mask_steps += result.mask.steps
            self.mask_tokens += result.mask.generated_tokens
            self.mask_ms += result.mask.total_ms
            self.compile_ms += result.mask.compile_ms or 0

    def scores(self, *, is_first_lane: bool) -> Scores:
        ms_per_token = rate(self.mask_ms, self.mask_tokens)
        mask = MaskTotals(self.mask_steps, self.mask_tokens, self.mask_ms, self.compile_ms, ms_per_token)
        return Scores(
            turns=self.turns,
            tool_call_turns=self.tried,
            valid_turns=self.valid,
            schema_accuracy=rate(self.valid, self.tried),
            schema_accuracy_interval=wilson(self.valid, self.tried),
            k2vv_schema_accuracy=rate(self.k2vv_valid, self.k2vv_tried),
            valid_once_decoded_turns=self.valid_once_decoded,
            ask_user_turns=self.asks_user,
            cut_in_thought_turns=self.cut_in_thought,
            thought_in_text_turns=self.thought_in_text,
            task_accuracy=rate(self.right, self.with_expectation),
            task_accuracy_interval=wilson(self.right, self.with_expectation),
            valid_and_right=rate(self.valid_and_right, self.with_expectation),
            right=self.valid_and_right if self.with_expectation else None,
            refused=self.refused,
            silently_wrong=self.silently_wrong if self.with_expectation else None,
            declined=self.declined,
            declined_possible=self.declined_possible if self.with_expectation else None,
            harmed_turns=None if is_first_lane else self.effects["harmed"],
            helped_turns=None if is_first_lane else self.effects["helped"],
            unknown_turns=None if is_first_lane else self.effects["unknown"],
            changed_turns=None if is_first_lane else self.changed,
            forced_values=self.forced if self.with_xray else None,
            dropped_keys=self.dropped_keys if self.with_xray else None,
            ungrounded_values=self.ungrounded,
            failures=dict(self.failures.most_common()),
            requests=self.requests,
            usage=Usage(self.prompt_tokens, self.completion_tokens) if self.with_usage else Usage(None, None),
            latency_ms=Latency(quantile(self.latencies, 0.5), quantile(self.latencies, 0.95)),
            tokens_per_second=rate(self.completion_tokens * 1000, sum(self.latencies)) if self.with_usage else None,
            mask=mask if self.with_mask_cost else None,
        )


class LaneCounts:
    """One lane's counts: in all, by tool, and paired with the first lane."""

    def __init__(self) -> None:
        self.errors = 0
        self.all = TurnCounts()
        self.tools: dict[str, TurnCounts] = defaultdict(TurnCounts)
        self.k2vv_differs = array("I")
        self.paired = PairedCounts()
        self.classes: dict[TurnClass, array[int]] = {name: array("I") for name in get_args(TurnClass)}

    def add(self, number: int, case: Case, result: LaneResult) -> None:
        self.all.add(case, result)
        for name, calls in result.calls_by_tool.items():
            self.tools[name].add(case, result, calls)
        if result.was_declined and result.attempts:
            for name in {call.name for call in result.attempts[0].calls}:
                self.tools[name].add(case, result)
        valid_for_us = result.outcome == "valid" if result.tried_to_call else None
        if k2vv.calls_valid(case, result) != valid_for_us:
            self.k2vv_differs.append(number)

    def add_effect(self, turn: TurnEffect | None) -> None:
        """The loose lane has no effect of its own, so nothing is known of it where it does not come first."""
        self.all.effects[turn.overall if turn else "unknown"] += 1
        if turn:
            for name in turn.tools:
                self.tools[name].effects[turn.on(name)] += 1

    def outcomes(self) -> Outcomes:
        return Outcomes(**{str(name): sorted(numbers) for name, numbers in self.classes.items()})

    def pair(self, case: Case, first: LaneResult, result: LaneResult) -> None:
        if first.tried_to_call and result.tried_to_call:
            self.paired.shape.add(first.outcome == "valid", result.outcome == "valid")
        first_right = is_right(case, first)
        right = is_right(case, result)
        if first_right is not None and right is not None:
            self.paired.task.add(first_right, right)


class RunCounts:
    """A run's counts. With a `reference`, triggers are scored against that, and not against the first lane."""

    def __init__(self, lanes: list[str], reference: Triggers | None = None) -> None:
        self.cases = 0
        self.advisor = Advisor(lanes)
        self._lanes = {name: LaneCounts() for name in lanes}
        self._reference = reference
        self._unsatisfiable = array("I")
        self._unanswered = UnansweredTurns()
        self._trial_cases = 0
        self._noise_cases = 0
        self._noisy = array("I")
        self._unmeasured_masks = 0

    @staticmethod
    def of_run(store: RunStore, run: BenchRun) -> "RunCounts":
        """The counts of those of a stored run's cases that every lane has answered."""
        counts = RunCounts(run.lanes)
        for stored in store.cases(run):
            if stored.results.keys() >= set(run.lanes):
                counts.add(stored.position, stored.case, stored.results)
        return counts

    def add(self, position: int, case: Case, results: dict[str, LaneResult]) -> None:
        self.cases += 1
        number = position + 1
        self._trial_cases += case.settings.schema_trial is not None
        if case.settings.unsatisfiable:
            self._unsatisfiable.append(number)
        compared = compare_lanes(case, [results[name] for name in self._lanes])
        for lane, result in zip(self._lanes.values(), compared, strict=True):
            lane.classes[class_of(case, result)].append(number)
            if result.outcome == "error":
                lane.errors += 1
            else:
                lane.add(number, case, result)
                self._pair(lane, position, case, compared[0], result)
        self._unanswered.add(number, case, compared)
        self._add_noise(number, results)
        turns = self.advisor.add(number, case, results)
        for name, lane in self._lanes.items():
            lane.add_effect(turns.get(name))
        if (strict := turns.get("strict")) and strict.overall in ("helped", "same"):
            self._unmeasured_masks += strict.result.masked is None

    def _pair(self, lane: LaneCounts, position: int, case: Case, first: LaneResult, result: LaneResult) -> None:
        has_partner = result is not first and first.outcome != "error"
        if has_partner:
            lane.pair(case, first, result)
        if self._reference is None:
            if has_partner:
                lane.paired.trigger.add(k2vv.triggered(first), k2vv.triggered(result))
        elif position in self._reference:
            lane.paired.trigger.add(self._reference[position], k2vv.triggered(result))

    def _add_noise(self, number: int, results: dict[str, LaneResult]) -> None:
        """Counts whether loose differed from itself."""
        if "loose" not in results or NOISE_LABEL not in results:
            return
        noise = changes_between(results["loose"], results[NOISE_LABEL])
        if isinstance(noise, NotComparable):
            return
        self._noise_cases += 1
        if noise:
            self._noisy.append(number)

    def lane_scores(self) -> dict[str, LaneScores]:
        return {name: self._scores_of(name, is_first=index == 0) for index, name in enumerate(self._lanes)}

    def _scores_of(self, name: str, *, is_first: bool) -> LaneScores:
        lane = self._lanes[name]
        tools = {}
        for tool, counts in sorted(lane.tools.items()):
            if not counts.turns:  # only another lane called it
                continue
            evidence = self.advisor.tools.get(tool) if name == "strict" else None
            tools[tool] = ToolScores(
                **asdict(counts.scores(is_first_lane=is_first)),
                recommendation=evidence.recommendation if evidence else None,
            )
        return LaneScores(
            **asdict(lane.all.scores(is_first_lane=is_first)),
            cases=self.cases,
            errors=lane.errors,
            k2vv_differs=sorted(lane.k2vv_differs),
            trigger_similarity=lane.paired.trigger.f1,
            against_first=None if is_first else AgainstFirst(lane.paired.shape.test(), lane.paired.task.test()),
            tools=tools,
        )

    def scores(self, run: BenchRun) -> RunScores:
        tokens = sum(lane.all.completion_tokens for lane in self._lanes.values())
        advice = self.advisor.advice(run.setup.suite.untried or {})
        effects = self.advisor.effects()
        unanswered = self._unanswered.by_reason()
        return RunScores(
            run=run.name,
            state=run.state,
            problem=run.problem,
            warnings=[
                *(each.message for each in unanswered),
                *warnings(run, self.cases, effects, self._unmeasured_masks),
            ],
            answer=answer(advice, effects),
            setup=run.setup.to_json(),
            tokens_per_second=rate(tokens, run.seconds),
            lanes=self.lane_scores(),
            unsatisfiable_cases=sorted(self._unsatisfiable),
            unanswered=unanswered,
            trial_cases=self._trial_cases,
            noise=Noise(self._noise_cases, sorted(self._noisy)) if self._noise_cases else None,
            advice=advice,
            effects=effects,
            outcomes={name: lane.outcomes() for name, lane in self._lanes.items()},
        )
