"""The counts behind a run's scores, added up a case at a time so that a run of any size fits in memory."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import UNSET
from msgspec.structs import asdict

from strictui.checks.reply.obstacles import Overflow, obstacle_of, overflow_in
from strictui.checks.totals import LaneTotals
from strictui.checks.turn.changes import changes_between
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.checks.turn.judged_turn import JudgedTurn, repeat_label
from strictui.lanes.base import LOOSE
from strictui.model.case import Case
from strictui.model.findings import NotComparable
from strictui.model.result import LaneResult, Usage
from strictui.probe.quantiles import quantile
from strictui.runs.bench import k2vv
from strictui.runs.bench.advice import Advisor
from strictui.runs.bench.answer import answer, score_answer, warnings
from strictui.runs.bench.outcomes import EffectCounts, OutcomeTable, outcomes_of
from strictui.runs.bench.parser_hint import LooseFaults
from strictui.runs.bench.scores import (
    AgainstFirst,
    LaneScores,
    Latency,
    MaskTotals,
    Noise,
    PairedCounts,
    RunScores,
    Scores,
    ToolAdvice,
    Unanswered,
    levels_in,
    rate,
    wilson,
)
from strictui.runs.store.runs import BenchRun, RunStore
from strictui.util.jsondata import Json, dumps
from strictui.util.records import Record
from strictui.util.text import count

NOISE_LABEL = repeat_label(LOOSE.name)
Triggers = dict[int, bool]  # by a case's position, whether a reference run's turn finished with tool calls

CHARACTERS_A_TOKEN = 3  # prose has about four, so the estimate leans to the large side
REPLY_ROOM = 1024  # tokens, for a request that sets no limit
CONTEXT_STEP = 1024


class ScoredRun(Record, frozen=True):
    """A run's scores without the audit's view, and what a report needs beside them."""

    scores: RunScores
    turns: OutcomeTable
    tools_to_audit: list[Json]


def _scores(totals: LaneTotals, valid_for_k2vv: Counter[bool], *, is_first_lane: bool) -> Scores:
    """The scores of one lane, or of one tool in it."""
    mask = totals.mask
    mask_totals = MaskTotals(mask.steps, mask.tokens, mask.total_ms, mask.compile_ms, mask.ms_per_token)
    latencies = totals.latencies_ms
    return Scores(
        turns=totals.answered,
        tool_call_turns=totals.tried,
        valid_turns=totals.valid,
        schema_accuracy=rate(totals.valid, totals.tried),
        schema_accuracy_interval=wilson(totals.valid, totals.tried),
        k2vv_schema_accuracy=rate(valid_for_k2vv[True], valid_for_k2vv.total()),
        valid_once_decoded_turns=totals.valid_once_decoded,
        ask_user_turns=totals.asks_user,
        cut_in_thought_turns=totals.cut_in_thought,
        thought_in_text_turns=totals.thought_in_text,
        task_accuracy=rate(totals.right, totals.with_expectation),
        task_accuracy_interval=wilson(totals.right, totals.with_expectation),
        valid_and_right=rate(totals.valid_and_right, totals.with_expectation),
        right=totals.valid_and_right if totals.with_expectation else None,
        refused=totals.invalid,
        silently_wrong=totals.silently_wrong if totals.with_expectation else None,
        declined=totals.declined,
        declined_possible=totals.declined_possible if totals.with_expectation else None,
        harmed_turns=None if is_first_lane else totals.harmed,
        helped_turns=None if is_first_lane else totals.helped,
        unknown_turns=None if is_first_lane else totals.effects["unknown"],
        changed_turns=None if is_first_lane else totals.differing,
        forced_values=totals.warnings["forced"] if totals.with_xray else None,
        dropped_keys=totals.warnings["dropped_key"] if totals.with_xray else None,
        ungrounded_values=totals.warnings["ungrounded"],
        failures=dict(sorted(totals.failures.items(), key=lambda item: (-item[1], item[0]))),
        requests=totals.requests,
        usage=Usage(totals.prompt_tokens, totals.completion_tokens) if totals.with_usage else Usage(None, None),
        latency_ms=Latency(quantile(latencies, 0.5), quantile(latencies, 0.95)),
        tokens_per_second=rate(totals.completion_tokens * 1000, sum(latencies)) if totals.with_usage else None,
        mask=mask_totals if mask.replies else None,
    )


class LaneCounts:
    """One lane's totals, in all and by tool, with what only a benchmark counts: K2VV's verdicts, and pairs of turns."""

    def __init__(self) -> None:
        self.paired = PairedCounts()  # with the first lane
        self._all = LaneTotals()
        self._tools: dict[str, LaneTotals] = defaultdict(LaneTotals)
        self._valid_for_k2vv: dict[str | None, Counter[bool]] = defaultdict(Counter)  # by tool, and under None in all
        self._k2vv_differs = array("I")

    def add(self, number: int, lane: JudgedLane) -> None:
        self._all.add(lane)
        if lane.label != LOOSE.name:
            for name in lane.tools:
                self._tools[name].effects[lane.effect_on(name)] += 1
        if lane.result.outcome != "error":
            self._add_reply(number, lane)

    def _add_reply(self, number: int, lane: JudgedLane) -> None:
        result = lane.result
        calls_by_tool: dict[str, set[int] | None] = dict(result.calls_by_tool)
        if result.was_declined and result.attempts:  # it counts as a whole for each tool whose call was held back
            calls_by_tool |= dict.fromkeys(call.name for call in result.attempts[0].calls)
        for name, calls in calls_by_tool.items():
            self._tools[name].add_reply(lane, calls)

        valid_for_k2vv = k2vv.calls_valid(lane.case, result)
        if valid_for_k2vv is not None and not result.cut_in_thought:
            for scope in (None, *calls_by_tool):
                self._valid_for_k2vv[scope][valid_for_k2vv] += 1
        if valid_for_k2vv != (result.outcome == "valid" if result.tried_to_call else None):
            self._k2vv_differs.append(number)

    def pair(self, first: JudgedLane, lane: JudgedLane) -> None:
        if first.result.tried_to_call and lane.result.tried_to_call:
            self.paired.shape.add(first.result.outcome == "valid", lane.result.outcome == "valid")
        if first.is_right is not None and lane.is_right is not None:
            self.paired.task.add(first.is_right, lane.is_right)

    def scores(self, *, is_first: bool) -> LaneScores:
        tools = {
            name: _scores(totals, self._valid_for_k2vv[name], is_first_lane=is_first)
            for name, totals in sorted(self._tools.items())
            if totals.answered
        }
        return LaneScores(
            **asdict(_scores(self._all, self._valid_for_k2vv[None], is_first_lane=is_first)),
            cases=self._all.answered + self._all.errors,
            errors=self._all.errors,
            k2vv_differs=sorted(self._k2vv_differs),
            trigger_similarity=self.paired.trigger.f1,
            against_first=None if is_first else AgainstFirst(self.paired.shape.test(), self.paired.task.test()),
            tools=tools,
        )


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
        self._unanswered = _UnansweredTurns()
        self._loose_faults = LooseFaults()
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
            counts.add(number, lane)
            if lane.result.outcome != "error":
                self._pair(counts, position, turn.lanes[0], lane)
        for lane in turn.masked_lanes:
            self._effects[lane.label].add(number, lane)
        self._unanswered.add(number, turn.case, turn.results)
        if loose := turn.lane(LOOSE.name):
            self._loose_faults.add(loose)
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
        return {name: lane.scores(is_first=index == 0) for index, (name, lane) in enumerate(self._lanes.items())}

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
            answer=score_answer(outcomes) if run.setup.score else answer(advice, policy_outcomes, outcomes),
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
            parser_hint=self._loose_faults.hint(run.setup, outcomes) or UNSET,
        )


class _UnansweredTurns:
    """The cases that were too long, and those that could not be replayed, added a case at a time."""

    def __init__(self) -> None:
        self._too_long = array("I")
        self._context = 0
        self._needed = (0, False)  # the most tokens that a case needs, and whether that is an estimate
        self._refused_reply_tokens = 0
        self._not_replayable: dict[str, array[int]] = defaultdict(lambda: array("I"))

    def add(self, number: int, case: Case, results: Iterable[LaneResult]) -> None:
        stopped = [result for result in results if obstacle_of(case, result)]
        if not stopped:
            return
        if case.replay_obstacle:
            self._not_replayable[case.replay_obstacle].append(number)
            return
        self._too_long.append(number)
        for result in stopped:
            if overflow := overflow_in(result.error):
                self._add_overflow(case, overflow)

    def _add_overflow(self, case: Case, overflow: Overflow) -> None:
        reply_tokens = case.params.max_tokens or REPLY_ROOM
        prompt_tokens = overflow.prompt_tokens or _estimated_tokens(case)
        if overflow.is_reply_limit:
            self._refused_reply_tokens = max(self._refused_reply_tokens, reply_tokens)
        elif overflow.prompt_tokens is None:  # it stopped counting at the limit
            prompt_tokens = max(prompt_tokens, overflow.limit + 1)
        needed = max(prompt_tokens + reply_tokens, overflow.limit + 1)
        self._context = max(self._context, overflow.limit)
        self._needed = max(self._needed, (needed, overflow.prompt_tokens is None))

    def by_reason(self) -> list[Unanswered]:
        found = [self._too_long_entry()] if self._too_long else []
        for reason, numbers in sorted(self._not_replayable.items()):
            verb = "is" if len(numbers) == 1 else "are"
            message = f"{count(len(numbers), 'turn')} could not be sent, and {verb} unknown. {reason}"
            found.append(Unanswered("not_replayable", sorted(numbers), message))
        return found

    def _too_long_entry(self) -> Unanswered:
        tokens, is_estimate = self._needed
        length = math.ceil(tokens / CONTEXT_STEP) * CONTEXT_STEP
        verb = "is" if len(self._too_long) == 1 else "are"
        sentences = [
            f"{count(len(self._too_long), 'turn')} did not fit the server's context of {self._context:,} tokens, "
            f"and {verb} unknown.",
            f"Launch it with --max-model-len {length}, or a profile with --set max-model-len={length}, and run again.",
        ]
        if is_estimate:
            sentences.append("That is an estimate, since the server did not count the whole prompt.")
        if self._refused_reply_tokens:
            sentences.append(
                f"Requests allow a reply {self._refused_reply_tokens:,} tokens, which --max-tokens can lower."
            )
        return Unanswered("too_long", sorted(self._too_long), " ".join(sentences), length)


def _estimated_tokens(case: Case) -> int:
    """From the text that a model reads. The request's own size will not do, since an image may be most of it."""
    characters = sum(len(dumps(tool.to_json())) for tool in case.tools.values())
    for message in case.messages:
        characters += len(message.text) + sum(len(call.arguments) for call in message.calls)
    return characters // CHARACTERS_A_TOKEN
