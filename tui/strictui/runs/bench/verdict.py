"""The verdict on one tool: how much a run's turns show of it, and the rule that gives it a level."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from strictui.checks.reply.violations import violations
from strictui.checks.turn.judged_lane import WhyUnknown
from strictui.checks.turn.judged_turn import JudgedTurn
from strictui.model.case import CONTROL
from strictui.model.tools import Tool
from strictui.probe.policy import ToolLevel
from strictui.report.words import WHY_UNKNOWN, word_text
from strictui.runs.bench.outcomes import EffectCounts, Levels, OutcomeTable, Served, TurnKind, turns_in
from strictui.runs.bench.scores import Basis, NoLevel
from strictui.util import schema as schemas
from strictui.util.jsondata import child, split
from strictui.util.text import count

_WRONG = word_text("silently_wrong")
_KNOWN_TURNS_NEEDED = 20
# The keywords by which a mask can hold a value to something other than its type.
_VALUE_RULES = (
    *schemas.BOUNDS, "enum", "const", "pattern", "format", "multipleOf", "uniqueItems", "contains", "minProperties",
    "maxProperties", "propertyNames", "patternProperties", "dependentRequired", "dependentSchemas", "dependencies",
    "not", "if",
)  # fmt: skip
_FORBID_NOTHING_AT_ZERO = ("minLength", "minItems", "minProperties", "uniqueItems")
_CLOSE_AN_OBJECT = ("additionalProperties", "unevaluatedProperties")
_HOLD_NAMED_SCHEMAS = ("properties", "$defs", "definitions")

_RULES_NAMED = 4
RULE = (
    "Every tool's level is guarded, unless strict earns its place. For that, strict must get more right calls, or more "
    f"valid ones on traffic, with no more {_WRONG}, no changed value and no rule of the schema left untried. "
    f"That takes {_KNOWN_TURNS_NEEDED} distinct known turns, or a whole trial."
)
_NEEDS_PLUGIN = "It needs guarded, and so the plugin: start the server with `strictui serve`, or export it."
_BASES: dict[Basis, str] = {"trial": "in a whole trial", "traffic": "on this traffic"}


@dataclass
class TrialProgress:
    """How much of one tool's trial has been run, and how the model did with its controls."""

    size: int = 0
    seen: set[int] = field(default_factory=set)  # hashes of its cases
    has_gap: bool = False  # whether one of them showed nothing
    controls_answered: bool = False
    control_passed: bool = False

    def add(self, turn: JudgedTurn, kind: TurnKind) -> None:
        trial = turn.case.settings.schema_trial
        assert trial
        self.size = max(self.size, trial.cases)
        self.seen.add(turn.case.conversation_hash)
        # Noise leaves no gap: the mask was seen to force nothing, or to do no harm when it was asked again.
        strict = turn.lane("strict")
        self.has_gap |= not kind.is_evidence and not (strict and strict.why_unknown == "noise")
        for result in turn.results if trial.kind == CONTROL else ():
            if result.error is None and result.finish_reason != "length" and not result.has("truncated"):
                self.controls_answered = True
                self.control_passed |= not result.has("unexpected")

    @property
    def is_whole(self) -> bool:
        return 0 < self.size <= len(self.seen)

    @property
    def shows_unusable(self) -> bool:
        return self.is_whole and self.controls_answered and not self.control_passed


@dataclass
class ToolEvidence:
    """What the turns of one tool have shown so far."""

    tool: Tool | None = None  # None while no turn has offered it
    has_turns: bool = False  # in which it was on offer
    effects: dict[str, EffectCounts] = field(default_factory=lambda: defaultdict(EffectCounts))  # of each masked lane
    trial: TrialProgress = field(default_factory=TrialProgress)
    _known_traffic: set[int] = field(default_factory=set)  # hashes of its known turns that no trial made
    _unknown_because: Counter[WhyUnknown] = field(default_factory=Counter)
    _tried_rules: set[str] = field(default_factory=set)  # pointers into its schema

    def add(self, number: int, turn: JudgedTurn, kind: TurnKind, name: str) -> None:
        """Adds case `number`, which is a turn of this tool."""
        self.has_turns |= name in kind.tools
        for lane in turn.masked_lanes:
            if name in lane.tools:
                self.effects[lane.label].add(number, lane, name)
        trial = turn.case.settings.schema_trial
        if trial and trial.tool == name:
            self.trial.add(turn, kind)
        if not kind.is_evidence:
            reasons = (each.why_unknown for each in (turn.lane("strict"), turn.lane("guarded")) if each)
            self._unknown_because[next(filter(None, reasons))] += 1
        elif trial is None and len(self._known_traffic) < _KNOWN_TURNS_NEEDED:
            self._known_traffic.add(turn.case.conversation_hash)
        self._add_tried_rules(turn, name)

    def _add_tried_rules(self, turn: JudgedTurn, name: str) -> None:
        """A rule is tried where strict was seen with a request that breaks it, or a model that wants to."""
        strict = turn.lane("strict")
        if strict is None or strict.why_unknown not in (None, "noise") or name not in turn.case.tools:
            return
        tool = turn.case.tools[name]
        trial = turn.case.settings.schema_trial
        if trial and trial.tool == name and not tool.problem:
            self._tried_rules.update(each.schema_path for each in violations(tool, trial.asked))
        if baseline := strict.baseline:
            for index in baseline.calls_by_tool.get(name, ()):
                self._tried_rules.update(each.schema_path for each in baseline.findings_of(index) if each.schema_path)

    @property
    def changed_by_strict(self) -> int:
        """The turns that strict harmed."""
        return self.effects["strict"].harmed if "strict" in self.effects else 0

    @property
    def basis(self) -> Basis | None:
        """What is enough to compare the levels on. A trial with a gap is not, since each case tries one rule."""
        if len(self._known_traffic) >= _KNOWN_TURNS_NEEDED:
            return "traffic"
        return "trial" if self.trial.is_whole and self.trial.control_passed and not self.trial.has_gap else None

    @property
    def has_known_turns(self) -> bool:
        return bool(self._known_traffic) or len(self.trial.seen) > self._unknown_because.total()

    @property
    def shortfall(self) -> str:
        """Why its turns are not enough, and how to get more, in sentences."""
        unknown = ""
        if self._unknown_because:
            why, turns = max(sorted(self._unknown_because.items()), key=lambda item: item[1])
            unknown = f"Nothing is known of {count(turns, 'turn')}, because {WHY_UNKNOWN[why]}."
        trial = self.trial
        if unknown and (trial.is_whole or not self.has_known_turns):
            return unknown
        if trial.is_whole:
            return "No control of its trial was answered. Raise --max-tokens, or ask again with --retry-errors."
        if trial.size:
            return (
                f"The trial has run only {len(trial.seen)} of its {trial.size} cases for this tool. {unknown}".strip()
            )
        known = count(len(self._known_traffic), "distinct known turn")
        return f"It has {known}, and strict needs {_KNOWN_TURNS_NEEDED}, or a trial. {unknown}".strip()

    @property
    def untried_rules(self) -> list[str]:
        """The rules about values that no turn tried, such as "maxLength of body"."""
        if self.tool is None or self.tool.problem:
            return []
        rules = []
        for path, node in schemas.walk(self.tool.schema):
            for keyword, rule in node.items():
                if _is_value_rule(keyword, rule) and child(path, keyword) not in self._tried_rules:
                    rules.append(f"{keyword} of {_owner(path)}")
        return list(dict.fromkeys(rules))


def _is_value_rule(keyword: str, rule: object) -> bool:
    if keyword in _CLOSE_AN_OBJECT:  # strict then drops a key that the user asked for, such as dry_run
        return rule is False
    if keyword in _FORBID_NOTHING_AT_ZERO:
        return bool(rule)
    return keyword in _VALUE_RULES


def _owner(schema_path: str) -> str:
    """The name of the value that a place in a schema describes, such as "box.width"."""
    names = []
    parts = iter(split(schema_path))
    for part in parts:
        if part in _HOLD_NAMED_SCHEMAS:
            names.append(next(parts))
    return ".".join(names) or "the arguments"


@dataclass(frozen=True)
class Decision:
    """A tool's level and what it rests on, or why it has none. `reason` says either in sentences."""

    reason: str
    level: ToolLevel | None = None
    basis: Basis | None = None
    no_level: NoLevel | None = None
    caveat: str = ""  # what its evidence does not show


@dataclass(frozen=True)
class _Score:
    """The counts by which two policies are compared."""

    right: int
    silently_wrong: int
    sound_calls: int  # that are right or, where the right answer is not known, valid; in turns that are evidence

    @staticmethod
    def of(served: list[Served]) -> "_Score":
        sound = [each for each in served if each.is_valid_call and each.word in ("right", "valid")]
        return _Score(
            right=turns_in(each for each in served if each.word == "right"),
            silently_wrong=turns_in(each for each in served if each.word == "silently_wrong"),
            sound_calls=turns_in(each for each in sound if each.kind.is_evidence),
        )

    def beats(self, other: "_Score") -> bool:
        return self.right > other.right and self.silently_wrong < other.silently_wrong

    def is_no_worse_than(self, other: "_Score") -> bool:
        return self.right >= other.right and self.silently_wrong <= other.silently_wrong


def decide(tools: Mapping[str, ToolEvidence], turns: OutcomeTable, *, can_guard: bool) -> dict[str, Decision]:
    """The decision for each tool. `can_guard` says whether the run's server could run the guarded level."""
    by_tool = turns.by_tool()
    levels: dict[str, ToolLevel] = {}
    decisions = {}
    for name in sorted(tools):
        evidence = tools[name]
        if decision := _no_level(evidence, turns.lanes):
            decisions[name] = decision
        elif can_guard or "guarded" in turns.lanes:
            decisions[name] = _guarded_unless_earned(name, evidence, by_tool[name], levels)
        else:
            decisions[name] = _without_guard(evidence)
        if decisions[name].level == "strict":
            levels[name] = "strict"
    if {"guarded", "strict"}.issubset(turns.lanes):
        for name in _needed_to_keep_up(tools, turns, levels):
            decisions[name] = _to_keep_up(tools[name])
    return decisions


def _no_level(evidence: ToolEvidence, lanes: list[str]) -> Decision | None:
    if evidence.tool is None:
        return Decision("The model called it, but no request offered it.", no_level="not_offered")
    if not evidence.has_turns:
        return Decision("It was offered, and never called. Run a trial.", no_level="never_called")
    if evidence.tool.problem:
        return Decision(f"Its calls cannot be judged. {evidence.tool.problem}", no_level="unknown")
    if evidence.trial.shows_unusable:
        reason = "This model cannot use the tool: it failed the trial's plain requests in every lane."
        return Decision(reason, no_level="cannot_use")
    if "guarded" not in lanes and "strict" not in lanes:
        return Decision("A level needs the guarded or the strict lane.", no_level="not_run")
    return None


def _guarded_unless_earned(name: str, evidence: ToolEvidence, turns: OutcomeTable, levels: Levels) -> Decision:
    """`turns` are the tool's own, and `levels` those that other tools have earned, which may share its turns."""
    missing = next((lane for lane in ("guarded", "strict") if lane not in turns.lanes), None)
    basis = None if missing else evidence.basis
    if evidence.changed_by_strict:
        shortfall = "" if basis or missing else evidence.shortfall
        return Decision(f"{_what_strict_changed(evidence)} {shortfall}".strip(), "guarded", basis)
    if missing:
        advice = "Add it to --lanes, or run a trial."
        return Decision(f"{missing.capitalize()} was not run, so strict has not earned its place. {advice}", "guarded")
    if basis is None:
        return Decision(f"Too little is known for strict to earn its place. {evidence.shortfall}", "guarded")

    guarded = _Score.of(turns.under_policy(levels))
    strict = _Score.of(turns.under_policy({**levels, name: "strict"}))
    gain = strict.sound_calls - guarded.sound_calls
    sound = "right call" if strict.right else "valid call"
    if gain <= 0 or strict.right < guarded.right:
        return Decision(f"Strict got no more {sound}s than guarded {_BASES[basis]}.", "guarded", basis)
    gained = f"Strict got {count(gain, f'more {sound}')} than guarded {_BASES[basis]}"
    if not strict.is_no_worse_than(guarded):
        more_wrong = strict.silently_wrong - guarded.silently_wrong
        return Decision(f"{gained}, but {more_wrong:,} more {_WRONG}.", "guarded", basis)
    if untried := _untried(evidence):
        return Decision(f"{gained}. {untried}", "guarded", basis)
    return Decision(f"{gained}, with no more {_WRONG} and no changed value.", "strict", basis)


def _without_guard(evidence: ToolEvidence) -> Decision:
    """On a server that cannot run guarded, strict need only have changed nothing."""
    if evidence.changed_by_strict:
        return Decision(f"{_what_strict_changed(evidence)} {_NEEDS_PLUGIN}", no_level="needs_plugin")
    if (basis := evidence.basis) is None:
        no_level: NoLevel = "too_few" if evidence.has_known_turns else "unknown"
        return Decision(f"{evidence.shortfall} Until then: {_NEEDS_PLUGIN}", no_level=no_level)
    reason = f"This server cannot run guarded, and strict changed nothing {_BASES[basis]}."
    return Decision(reason, "strict", basis, caveat=_untried(evidence))


def _needed_to_keep_up(tools: Mapping[str, ToolEvidence], turns: OutcomeTable, earned: Levels) -> list[str]:
    """The further tools that must be strict, so that no one level for every tool beats the policy on both counts.

    The rule alone does not promise that, since it turns strict down for what may happen as well as for what did.
    """
    rivals = [_Score.of(turns.in_lane(lane)) for lane in ("strict", "guarded")]
    levels = dict(earned)
    by_tool = turns.by_tool()

    def is_beaten() -> bool:
        score = _Score.of(turns.under_policy(levels))
        return any(rival.beats(score) for rival in rivals)

    def risk(name: str) -> tuple[bool, int, bool, bool, str]:
        before = _Score.of(by_tool[name].under_policy(earned))
        after = _Score.of(by_tool[name].under_policy({**earned, name: "strict"}))
        helps = after.is_no_worse_than(before) and not before.is_no_worse_than(after)
        evidence = tools[name]
        return not helps, evidence.changed_by_strict, bool(evidence.untried_rules), evidence.basis is None, name

    if not is_beaten():
        return []
    needed = []
    for name in sorted(by_tool.keys() - earned.keys(), key=risk):
        needed.append(name)
        levels[name] = "strict"
        if not is_beaten():
            break
    for name in reversed(needed[:-1]):  # a later tool may have made an earlier one needless
        del levels[name]
        if is_beaten():
            levels[name] = "strict"
    return [name for name in needed if name in levels]


def _to_keep_up(evidence: ToolEvidence) -> Decision:
    reason = f"With this tool guarded, strict for every tool would get more right and fewer {_WRONG}."
    doubts = [_what_strict_changed(evidence), _untried(evidence), "" if evidence.basis else evidence.shortfall]
    return Decision(reason, "strict", evidence.basis, caveat=" ".join(filter(None, doubts)))


def _what_strict_changed(evidence: ToolEvidence) -> str:
    turns = evidence.changed_by_strict
    return f"Strict changed or lost a call in {count(turns, 'turn')}." if turns else ""


def _untried(evidence: ToolEvidence) -> str:
    rules = evidence.untried_rules
    if not rules:
        return ""
    named = ", ".join(rules[:_RULES_NAMED])
    if len(rules) > _RULES_NAMED:
        named += f", and {count(len(rules) - _RULES_NAMED, 'other rule')}"
    return f"No case tried {named}, so strict may still bend a value there."
