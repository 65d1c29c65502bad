"""The counts behind a run's scores, added up a case at a time so that a run of any size fits in memory."""

from array import array
from collections import Counter, defaultdict

from msgspec.structs import asdict

from strictui.checks.turn.changes import changes_between
from strictui.checks.turn.judged import Effect, JudgedLane
from strictui.checks.turn.judging import JudgedTurn, repeat_label
from strictui.lanes.levels import LOOSE
from strictui.model.findings import Finding, NotComparable
from strictui.model.result import LaneResult, Usage
from strictui.probe.quantiles import quantile
from strictui.runs.bench import k2vv
from strictui.runs.bench.advice import Advisor
from strictui.runs.bench.answer import answer, warnings
from strictui.runs.bench.effects import EffectCounts
from strictui.runs.bench.outcomes import OutcomeTable, outcomes_of
from strictui.runs.bench.scores import (
    AgainstFirst,
    LaneScores,
    Latency,
    MaskTotals,
    Noise,
    RunScores,
    Scores,
    ToolAdvice,
    levels_in,
)
from strictui.runs.bench.statistics import PairedCounts, rate, wilson
from strictui.runs.bench.unanswered import UnansweredTurns
from strictui.runs.store.runs import BenchRun, RunStore
from strictui.util.jsondata import Json
from strictui.util.records import Record

NOISE_LABEL = repeat_label(LOOSE.name)
Triggers = dict[int, bool]  # by a case's position, whether a reference run's turn finished with tool calls


class ScoredRun(Record, frozen=True):
    """A run's scores without the audit's view, and what a report needs beside them."""

    scores: RunScores
    turns: OutcomeTable
    tools_to_audit: list[Json]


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

    def add(self, lane: JudgedLane, calls: set[int] | None = None) -> None:
        """With `calls`, only those calls count, and what is about the whole reply."""

        def counts(call: int | None) -> bool:
            return calls is None or call is None or call in calls

        result = lane.result
        findings = [finding for finding in result.findings if counts(finding.call)]
        self.turns += 1
        self.changed += any(counts(change.call) for change in result.known_changes)
        self._add_shape(lane, findings)
        self._add_values(lane, findings)
        self._add_cost(result)

    def _add_shape(self, lane: JudgedLane, findings: list[Finding]) -> None:
        result = lane.result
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
        if (valid_for_k2vv := k2vv.calls_valid(lane.case, result)) is not None:
            self.k2vv_tried += 1
            self.k2vv_valid += valid_for_k2vv

    def _add_values(self, lane: JudgedLane, findings: list[Finding]) -> None:
        result = lane.result
        if (right := lane.is_right) is not None:
            self.with_expectation += 1
            self.right += right
            self.valid_and_right += lane.word == "right"
            self.declined_possible += not right and result.was_declined
            self.silently_wrong += lane.word == "silently_wrong"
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
            failures=dict(sorted(self.failures.items(), key=lambda item: (-item[1], item[0]))),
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

    def add(self, number: int, lane: JudgedLane) -> None:
        result = lane.result
        self.all.add(lane)
        for name, calls in result.calls_by_tool.items():
            self.tools[name].add(lane, calls)
        if result.was_declined and result.attempts:
            for name in {call.name for call in result.attempts[0].calls}:
                self.tools[name].add(lane)
        valid_for_us = result.outcome == "valid" if result.tried_to_call else None
        if k2vv.calls_valid(lane.case, result) != valid_for_us:
            self.k2vv_differs.append(number)

    def add_effect(self, lane: JudgedLane) -> None:
        """The loose lane has no effect of its own, so nothing is known of it where it does not come first."""
        if lane.label == LOOSE.name:
            self.all.effects["unknown"] += 1
            return
        self.all.effects[lane.effect] += 1
        for name in lane.tools:
            self.tools[name].effects[lane.effect_on(name)] += 1

    def pair(self, first: JudgedLane, lane: JudgedLane) -> None:
        if first.result.tried_to_call and lane.result.tried_to_call:
            self.paired.shape.add(first.result.outcome == "valid", lane.result.outcome == "valid")
        if first.is_right is not None and lane.is_right is not None:
            self.paired.task.add(first.is_right, lane.is_right)


class RunCounts:
    """A run's counts. With a `reference`, triggers are scored against that, and not against the first lane."""

    def __init__(self, lanes: list[str], reference: Triggers | None = None) -> None:
        self.cases = 0
        self.advisor = Advisor(lanes)
        self._lanes = {name: LaneCounts() for name in lanes}
        self._effects = {name: EffectCounts() for name in lanes if name != LOOSE.name}
        self._reference = reference
        self._generated_tokens = 0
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
                counts.add(stored.position, stored.judged(run.lanes))
        return counts

    def add(self, position: int, turn: JudgedTurn) -> None:
        """Adds a case that every lane has answered."""
        self.cases += 1
        number = position + 1
        self._trial_cases += turn.case.settings.schema_trial is not None
        if turn.case.settings.unsatisfiable:
            self._unsatisfiable.append(number)
        for counts, lane in zip(self._lanes.values(), turn.lanes, strict=True):
            if lane.result.outcome == "error":
                counts.errors += 1
            else:
                counts.add(number, lane)
                self._pair(counts, position, turn.lanes[0], lane)
            counts.add_effect(lane)
        for lane in turn.masked_lanes:
            self._effects[lane.label].add(number, lane)
        self._unanswered.add(number, turn.case, turn.results)
        self._add_noise(number, turn)
        self._add_tokens(turn)
        self.advisor.add(number, turn)
        if (strict := turn.lane("strict")) and strict.effect in ("helped", "same"):
            self._unmeasured_masks += strict.result.masked is None

    def _pair(self, counts: LaneCounts, position: int, first: JudgedLane, lane: JudgedLane) -> None:
        has_partner = lane is not first and first.result.outcome != "error"
        if has_partner:
            counts.pair(first, lane)
        if self._reference is None:
            if has_partner:
                counts.paired.trigger.add(k2vv.triggered(first.result), k2vv.triggered(lane.result))
        elif position in self._reference:
            counts.paired.trigger.add(self._reference[position], k2vv.triggered(lane.result))

    def _add_noise(self, number: int, turn: JudgedTurn) -> None:
        """Counts whether loose differed from itself."""
        loose = turn.lane(LOOSE.name)
        again = next((result for result in turn.aside if result.label == NOISE_LABEL), None)
        noise = changes_between(loose.result, again) if loose and again else NotComparable.NO_BASELINE
        if isinstance(noise, NotComparable):
            return
        self._noise_cases += 1
        if noise:
            self._noisy.append(number)

    def _add_tokens(self, turn: JudgedTurn) -> None:
        """A request that served two lanes counts once."""
        answered = [result for result in turn.results if result.outcome != "error"]
        requests = {
            attempt.request_id or (result.label, index): attempt.completion_tokens or 0
            for result in answered
            for index, attempt in enumerate(result.attempts)
        }
        self._generated_tokens += sum(requests.values())

    def lane_scores(self) -> dict[str, LaneScores]:
        return {name: self._scores_of(name, is_first=index == 0) for index, name in enumerate(self._lanes)}

    def _scores_of(self, name: str, *, is_first: bool) -> LaneScores:
        lane = self._lanes[name]
        called = {tool: counts for tool, counts in sorted(lane.tools.items()) if counts.turns}
        tools = {tool: counts.scores(is_first_lane=is_first) for tool, counts in called.items()}
        return LaneScores(
            **asdict(lane.all.scores(is_first_lane=is_first)),
            cases=self.cases,
            errors=lane.errors,
            k2vv_differs=sorted(lane.k2vv_differs),
            trigger_similarity=lane.paired.trigger.f1,
            against_first=None if is_first else AgainstFirst(lane.paired.shape.test(), lane.paired.task.test()),
            tools=tools,
        )

    def advice(self, run: BenchRun) -> dict[str, ToolAdvice]:
        return self._advice(run, self.advisor.turns.table())

    def _advice(self, run: BenchRun, turns: OutcomeTable) -> dict[str, ToolAdvice]:
        return self.advisor.advice(turns, run.setup.suite.untried or {}, can_guard=run.setup.can_guard)

    def scored(self, run: BenchRun) -> ScoredRun:
        turns = self.advisor.turns.table()
        return ScoredRun(self._scores(run, turns), turns, [tool.to_json() for tool in self.advisor.tools_to_audit()])

    def _scores(self, run: BenchRun, turns: OutcomeTable) -> RunScores:
        advice = self._advice(run, turns)
        effects = {name: counts.effects() for name, counts in self._effects.items()}
        outcomes = {name: outcomes_of(turns.in_lane(name)) for name in self._lanes}
        policy_outcomes = outcomes_of(turns.under_policy(levels_in(advice)))
        unanswered = self._unanswered.by_reason()
        return RunScores(
            run=run.name,
            state=run.state,
            problem=run.problem,
            warnings=[
                *(each.message for each in unanswered),
                *warnings(run, self.cases, effects, self._unmeasured_masks),
            ],
            answer=answer(advice, policy_outcomes, outcomes),
            setup=run.setup.to_json(),
            tokens_per_second=rate(self._generated_tokens, run.seconds),
            lanes=self.lane_scores(),
            unsatisfiable_cases=sorted(self._unsatisfiable),
            unanswered=unanswered,
            trial_cases=self._trial_cases,
            noise=Noise(self._noise_cases, sorted(self._noisy)) if self._noise_cases else None,
            advice=advice,
            effects=effects,
            outcomes=outcomes,
            policy_outcomes=policy_outcomes,
        )
