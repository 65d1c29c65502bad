"""How much a run's turns show of one tool: whether they are enough, and which rules of its schema they tried."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from strictui.checks.reply.violations import violations
from strictui.checks.turn.judged_lane import WhyUnknown
from strictui.checks.turn.judged_turn import JudgedTurn
from strictui.model.case import CONTROL
from strictui.model.tools import Tool
from strictui.report.words import WHY_UNKNOWN
from strictui.runs.bench.effects import EffectCounts
from strictui.runs.bench.outcomes import TurnKind
from strictui.runs.bench.scores import Basis
from strictui.util import schema as schemas
from strictui.util.jsondata import child, split
from strictui.util.text import count

KNOWN_TURNS_NEEDED = 20
# The keywords by which a mask can hold a value to something other than its type.
_VALUE_RULES = (
    *schemas.BOUNDS, "enum", "const", "pattern", "format", "multipleOf", "uniqueItems", "contains", "minProperties",
    "maxProperties", "propertyNames", "patternProperties", "dependentRequired", "dependentSchemas", "dependencies",
    "not", "if",
)  # fmt: skip
_FORBID_NOTHING_AT_ZERO = ("minLength", "minItems", "minProperties", "uniqueItems")
_CLOSE_AN_OBJECT = ("additionalProperties", "unevaluatedProperties")
_HOLD_NAMED_SCHEMAS = ("properties", "$defs", "definitions")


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
        elif trial is None and len(self._known_traffic) < KNOWN_TURNS_NEEDED:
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
        if len(self._known_traffic) >= KNOWN_TURNS_NEEDED:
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
        return f"It has {known}, and strict needs {KNOWN_TURNS_NEEDED}, or a trial. {unknown}".strip()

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
