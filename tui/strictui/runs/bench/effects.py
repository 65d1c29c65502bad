"""The turns that a lane's mask harmed, helped or left the same, added up a turn at a time."""

from array import array
from collections import Counter

from strictui.checks.totals import MaskTime
from strictui.checks.turn.harms import HARM_KINDS, Harm
from strictui.checks.turn.judged_lane import EFFECTS, Effect, JudgedLane, WhyUnknown
from strictui.model.result import LaneResult
from strictui.report.words import harm_text
from strictui.runs.bench.scores import Example, LaneEffects
from strictui.runs.bench.statistics import rate


class EffectCounts:
    """The effects of one lane's mask: on all of a run's turns, or on one tool's."""

    def __init__(self) -> None:
        self.cases: dict[Effect, array[int]] = {effect: array("I") for effect in EFFECTS}
        self.unknown_because: Counter[WhyUnknown] = Counter()
        self._worst: tuple[int, int, str] | None = None  # the rank of its kind, its case's number, and its text
        self._mask = MaskTime()
        self._added_tokens = 0
        self._with_both_usages = 0

    @property
    def harmed(self) -> int:
        return len(self.cases["harmed"])

    def add(self, number: int, lane: JudgedLane, tool: str | None = None) -> None:
        """Adds case `number`: its effect on `tool`, or with no tool its effect as a whole."""
        self.cases[lane.effect if tool is None else lane.effect_on(tool)].append(number)
        if lane.why_unknown:
            self.unknown_because[lane.why_unknown] += 1
        if harms := (lane.harms if tool is None else lane.harms_to(tool)):
            self._add_harm(number, harms[0])
        self._add_cost(lane.result, lane.loose)

    def _add_harm(self, number: int, harm: Harm) -> None:
        candidate = (HARM_KINDS.index(harm.kind), number, harm_text(harm))
        self._worst = min(self._worst or candidate, candidate)

    def _add_cost(self, result: LaneResult, loose: LaneResult | None) -> None:
        self._mask.add(result)
        tokens = result.usage.completion_tokens
        loose_tokens = loose.usage.completion_tokens if loose else None
        if tokens is not None and loose_tokens is not None:
            self._with_both_usages += 1
            self._added_tokens += tokens - loose_tokens

    def effects(self) -> LaneEffects:
        return LaneEffects(
            harmed=sorted(self.cases["harmed"]),
            helped=sorted(self.cases["helped"]),
            same=sorted(self.cases["same"]),
            unknown=sorted(self.cases["unknown"]),
            unknown_because=dict(sorted(self.unknown_because.items(), key=lambda item: (-item[1], item[0]))),
            worst=Example(self._worst[1], self._worst[2]) if self._worst else None,
            mask_ms=rate(self._mask.total_ms, self._mask.replies),
            added_tokens=rate(self._added_tokens, self._with_both_usages),
        )
