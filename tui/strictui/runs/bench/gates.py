"""What a run must reach to pass in CI. No gate passes on what was not observed."""

import math
from collections import defaultdict
from dataclasses import dataclass

from strictui.report.words import WHY_UNKNOWN, word_text
from strictui.runs.bench.outcomes import Served, turns_in
from strictui.runs.bench.report import BenchReport
from strictui.runs.setup import Plan
from strictui.util.errors import InputError
from strictui.util.text import count, one_line

MOST_UNKNOWN = 0.1  # of a gate's turns
_TURNS_THAT_SHOW_A_TOOL_UNUSED = 3  # fewer may be the model's ordinary misses


@dataclass(frozen=True)
class GateResult:
    """Whether a run passes, and a clause that says why."""

    passes: bool
    clause: str


@dataclass(frozen=True)
class _Subject:
    """What a gate judges: one lane, or the recommended policy."""

    name: str  # as it stands in a sentence
    served: list[Served]


@dataclass(frozen=True)
class Gate:
    """The limits that a run must keep. With none, every run passes."""

    least_right: float | None = None
    most_wrong: int | None = None
    least_accuracy: float | None = None
    most_harm: int | None = None
    lane: str | None = None

    @property
    def has_limit(self) -> bool:
        return any(
            each is not None for each in (self.least_right, self.most_wrong, self.least_accuracy, self.most_harm)
        )

    def check(self, plan: Plan) -> None:
        """Raises InputError for a gate that could not judge a run of this plan."""
        if self.lane and self.lane not in plan.lanes:
            lanes = ", ".join(plan.lanes)
            raise InputError(f"--gate-lane {self.lane} is not among the lanes, {lanes}. Add it to --lanes.")
        for option, share in (("--min-right", self.least_right), ("--min-schema-accuracy", self.least_accuracy)):
            if share is not None and math.isnan(share):  # no share is below it
                raise InputError(f"{option} must be a number from 0 to 1.")

    def ruling(self, report: BenchReport) -> GateResult:
        """The first limit that a run misses or, if it keeps them all, what it reached."""
        scores = report.scores
        if scores.state != "done":
            return GateResult(False, "it did not finish")
        lanes = list(scores.lanes)
        lane = self.lane or ("strict" if "strict" in lanes else lanes[-1])
        if lane not in lanes:
            return GateResult(False, f"this server cannot run the {lane} lane")
        if cut := next((name for name, tool in scores.advice.items() if tool.trial_is_whole is False), None):
            return GateResult(False, f"it has only a part of the trial of {one_line(cut)}. Leave out --limit")

        of_lane = _Subject(f"the {lane} lane", report.turns.in_lane(lane))
        of_outcomes = of_lane
        if self.lane is None and {"guarded", "strict"}.issubset(lanes):
            of_outcomes = _Subject("the recommended policy", report.turns.under_policy(report.levels))
        rulings = []
        if self.least_right is not None:
            rulings.append(_on_right(of_outcomes, self.least_right))
        if self.most_wrong is not None:
            rulings.append(_on_wrong(report, of_outcomes, self.most_wrong))
        if self.most_harm is not None:
            rulings.append(_on_harm(report, lane, of_lane, self.most_harm))
        if self.least_accuracy is not None:
            rulings.append(_on_accuracy(report, lane, of_lane, self.least_accuracy))
        missed = next((each for each in rulings if not each.passes), None)
        return missed or GateResult(True, ", and ".join(each.clause for each in rulings))


def _on_right(subject: _Subject, least: float) -> GateResult:
    due = [each for each in subject.served if each.kind.is_call_due]
    total = turns_in(due)
    if not total:
        return GateResult(False, "no case expects a call, so none is known to be right. Use a trial, or --max-harm")
    right = turns_in(each for each in due if each.word == "right")
    got = f"{subject.name} got {right:,} right in {count(total, 'case')} that expected a call"
    failed = turns_in(each for each in due if each.word == "failed")
    if thin := _too_many_unknown(subject, failed, total, "the requests failed"):
        return thin
    if right / total < least:
        return GateResult(False, f"{got}, which is {right / total:.3f}, below {least:g}")
    return GateResult(True, got)


def _on_wrong(report: BenchReport, subject: _Subject, most: int) -> GateResult:
    total = turns_in(subject.served)
    wrong = turns_in(each for each in subject.served if each.word == "silently_wrong")
    got = f"{subject.name} was {word_text('silently_wrong')} in {wrong:,} of {count(total, 'turn')}"
    if wrong > most:
        return GateResult(False, f"{got}, and the limit is {most}")
    failed = turns_in(each for each in subject.served if each.word == "failed")
    unchecked = turns_in(each for each in subject.served if each.kind.is_call_due is None and each.word != "failed")
    why = "the requests failed" if failed > unchecked else "they have no expected calls. Use a trial, or --max-harm"
    thin = _too_many_unknown(subject, failed + unchecked, total, why)
    return thin or _works_for_each_tool(report, subject) or GateResult(True, got + _aside(failed + unchecked))


def _on_harm(report: BenchReport, lane: str, subject: _Subject, most: int) -> GateResult:
    effects = report.scores.effects.get(lane)
    if effects is None:
        return GateResult(
            False, f"{subject.name} has no mask, so no turn could be judged. Choose another with --gate-lane"
        )
    if len(effects.harmed) > most:
        return GateResult(False, f"{subject.name} harmed {count(len(effects.harmed), 'turn')}, and the limit is {most}")
    # A turn that allowed no call is none of the gate's, and in noise the mask was seen to do nothing.
    reasons = {why: turns for why, turns in effects.unknown_because.items() if why not in ("no_tools", "noise")}
    unknown = sum(reasons.values())
    total = effects.known + unknown + effects.unknown_because.get("noise", 0)
    thin = _too_many_unknown(subject, unknown, total, next((WHY_UNKNOWN[why] for why in reasons), ""))
    got = f"{subject.name} harmed {len(effects.harmed):,} of {count(total, 'turn')}"
    return thin or _works_for_each_tool(report, subject) or GateResult(True, got + _aside(unknown))


def _on_accuracy(report: BenchReport, lane: str, subject: _Subject, least: float) -> GateResult:
    scores = report.scores.lanes[lane]
    if scores.errors:
        return GateResult(False, f"{subject.name} had {count(scores.errors, 'server error')}")
    if turns := scores.cut_in_thought_turns:
        return GateResult(False, f"{subject.name} ran out of tokens while thinking in {count(turns, 'turn')}")
    if scores.schema_accuracy is None:
        return GateResult(False, f"{subject.name} made no call to score")
    got = f"{subject.name}'s schema accuracy is {scores.schema_accuracy:.3f}"
    if scores.schema_accuracy < least:
        return GateResult(False, f"{got}, below {least:g}")
    lost = turns_in(each for each in subject.served if each.word in ("no_call", "declined") and _wants_a_call(each))
    why = "it made no call where one was due"
    return _too_many_unknown(subject, lost, lost + scores.tool_call_turns, why) or GateResult(True, got + _aside(lost))


def _wants_a_call(served: Served) -> bool:
    """Whether a call was due or, where that is not known, one was made. On traffic, a decline may be right."""
    if served.kind.is_call_due is None:
        return bool(served.kind.tools) and served.word != "declined"
    return served.kind.is_call_due


def _too_many_unknown(subject: _Subject, unknown: int, total: int, why: str) -> GateResult | None:
    if unknown <= MOST_UNKNOWN * total:
        return None
    turns = f"{unknown:,} of {count(total, 'turn')}"
    return GateResult(False, f"over a tenth is unknown: {turns} of {subject.name} could not be judged, because {why}")


def _works_for_each_tool(report: BenchReport, subject: _Subject) -> GateResult | None:
    """A lane in which no call works is never silently wrong, and harms nothing. That must not pass."""
    by_tool: dict[str, list[Served]] = defaultdict(list)
    for each in filter(_wants_a_call, subject.served):
        for name in each.kind.tools:
            by_tool[name].append(each)
    for name, served in sorted(by_tool.items()):
        is_telling = turns_in(served) >= _TURNS_THAT_SHOW_A_TOOL_UNUSED or any(
            each.word == "invalid" for each in served
        )
        if is_telling and not any(each.is_valid_call for each in served):
            turns = count(turns_in(served), "turn")
            return GateResult(False, f"{subject.name} made no valid call to {one_line(name)} in its {turns}")
    for name, tool in report.scores.advice.items():
        if tool.no_level == "cannot_use":
            return GateResult(False, f"this model cannot use {one_line(name)}: it failed the trial's plain requests")
    if not any(each.is_valid_call for each in subject.served):
        return GateResult(
            False, f"{subject.name} made no valid call, so nothing shows that the model can use the tools"
        )
    return None


def _aside(unknown: int) -> str:
    return f", with nothing known of {unknown:,}" if unknown else ""
