"""What the agent got in each of a run's turns, and what each lane's mask did to it, added up a turn at a time.

The outcome of any lane or policy follows from what the agent got.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from strictui.checks.totals import MaskTime
from strictui.checks.turn.harms import HARM_KINDS, Harm
from strictui.checks.turn.judged_lane import EFFECTS, Doer, Effect, JudgedLane, WhyUnknown
from strictui.checks.turn.judged_turn import JudgedTurn
from strictui.model.result import VALID_CALL_WORDS, LaneResult, Word
from strictui.probe.policy import DEFAULT_LEVEL, ToolLevel
from strictui.report.words import harm_text
from strictui.runs.bench.scores import Example, LaneEffects, Outcomes, rate
from strictui.util.records import Record

Levels = Mapping[str, ToolLevel]  # by a tool's name; any other tool has the default level
_WORST_FIRST: tuple[Word, ...] = (
    "silently_wrong", "changed", "invalid", "failed", "no_call", "declined", "valid", "right",
)  # fmt: skip


class Got(Record, frozen=True, array_like=True):
    """What the agent got from one lane of a turn."""

    word: Word
    doer: Doer | None  # of a call that is silently wrong
    was_cut_in_thought: bool

    @staticmethod
    def of(lane: JudgedLane) -> "Got":
        return Got(lane.word, lane.doer, lane.result.cut_in_thought)


class TurnKind(Record, frozen=True, array_like=True):
    """All that the verdict and the gates need to know of a turn."""

    tools: tuple[str, ...]  # those on offer that any lane called, or that its case is about
    is_call_due: bool | None  # None where its case expects nothing in particular
    is_evidence: bool  # whether it shows how strict compares with guarded
    lanes: tuple[Got, ...]  # in the run's order

    @staticmethod
    def of(turn: JudgedTurn) -> "TurnKind":
        expected = turn.case.settings.expected
        names = {name for lane in turn.lanes for name in lane.tools}
        if isinstance(expected, list):
            names.update(call.name for call in expected)
        strict = turn.lane("strict")
        guarded = turn.lane("guarded")
        is_guarded_unknown = guarded is not None and guarded.word == "failed" and guarded.why_unknown is not None
        return TurnKind(
            tools=tuple(sorted(names & turn.case.tools.keys())),
            is_call_due=None if expected is None else bool(expected),
            is_evidence=not (strict and strict.why_unknown) and not is_guarded_unknown,
            lanes=tuple(map(Got.of, turn.lanes)),
        )


class TurnGroup(Record, frozen=True, array_like=True):
    """The turns of one kind. A long run has few kinds, so a policy is quick to score."""

    kind: TurnKind
    cases: list[int]  # their numbers


@dataclass(frozen=True)
class Served:
    """What the agent gets in a group of turns, from one lane or under one policy."""

    kind: TurnKind
    got: Got | None  # None where the level that the policy gives was not run
    cases: list[int]

    @property
    def word(self) -> Word | None:
        return self.got.word if self.got else None

    @property
    def is_valid_call(self) -> bool:
        return self.word in VALID_CALL_WORDS or (self.word == "right" and bool(self.kind.is_call_due))


class OutcomeTable(Record, frozen=True):
    """Some turns, with what the agent got from each lane."""

    lanes: list[str]
    groups: list[TurnGroup]

    def by_tool(self) -> dict[str, "OutcomeTable"]:
        """Each tool's turns. A turn with several tools is in the table of each."""
        tables: dict[str, OutcomeTable] = {}
        for group in self.groups:
            for name in group.kind.tools:
                tables.setdefault(name, OutcomeTable(self.lanes, [])).groups.append(group)
        return tables

    def in_lane(self, lane: str) -> list[Served]:
        index = self.lanes.index(lane)
        return [Served(group.kind, group.kind.lanes[index], group.cases) for group in self.groups]

    def under_policy(self, levels: Levels) -> list[Served]:
        return [Served(group.kind, self._under_policy(group.kind, levels), group.cases) for group in self.groups]

    def _under_policy(self, kind: TurnKind, levels: Levels) -> Got | None:
        """No lane shows a turn whose tools have different levels, so it gets the worst that any of those gave."""
        lanes = {levels.get(name, DEFAULT_LEVEL) for name in kind.tools}
        if not lanes:  # no tool's level had a say in it
            lanes = {DEFAULT_LEVEL if DEFAULT_LEVEL in self.lanes else "strict"}
        if not lanes.issubset(self.lanes):
            return None
        given = [kind.lanes[self.lanes.index(lane)] for lane in sorted(lanes)]
        return min(given, key=lambda got: _WORST_FIRST.index(got.word))


class OutcomeCounts:
    """A run's OutcomeTable, added up a turn at a time."""

    def __init__(self, lanes: list[str]) -> None:
        self.lanes = lanes
        self._cases: dict[TurnKind, array[int]] = defaultdict(lambda: array("I"))

    def add(self, number: int, kind: TurnKind) -> None:
        self._cases[kind].append(number)

    def table(self) -> OutcomeTable:
        return OutcomeTable(self.lanes, [TurnGroup(kind, list(numbers)) for kind, numbers in self._cases.items()])


def turns_in(served: Iterable[Served]) -> int:
    return sum(len(each.cases) for each in served)


def outcomes_of(served: list[Served]) -> Outcomes:
    def numbers(chosen: Iterable[Served]) -> list[int]:
        return sorted(number for each in chosen for number in each.cases)

    def having(*words: Word | None) -> list[Served]:
        return [each for each in served if each.word in words]

    return Outcomes(
        right=numbers(having("right")),
        unchecked=numbers(having("valid", "changed")),
        silently_wrong=numbers(having("silently_wrong")),
        refused=numbers(having("invalid")),
        declined=numbers(having("declined")),
        no_call=numbers(having("no_call")),
        cut_in_thought=numbers(each for each in served if each.got and each.got.was_cut_in_thought),
        error=numbers(each for each in having("failed") if each.got and not each.got.was_cut_in_thought),
        not_run=numbers(having(None)),
        changed=numbers(having("changed")),
        wrong_by_model=numbers(each for each in served if each.got and each.got.doer == "model"),
        wrong_by_mask=numbers(each for each in served if each.got and each.got.doer == "mask"),
        declined_possible=numbers(each for each in having("declined") if each.kind.is_call_due),
    )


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
