"""Tool by tool: what the agent gets, the level to deploy, and the fixes to its schema."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from strictui.audit.auditor import audit_tool
from strictui.audit.findings import AuditFinding
from strictui.audit.fixes import Fix, apply_fixes, fixes_for_value
from strictui.audit.formats import what_is_tested
from strictui.audit.grammar import Grammar, open_grammar
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.checks.turn.judged_turn import JudgedTurn
from strictui.model.findings import Change, Finding
from strictui.model.tools import Tool
from strictui.probe.policy import DEFAULT_LEVEL
from strictui.runs.bench.outcomes import OutcomeCounts, OutcomeTable, TurnKind, outcomes_of
from strictui.runs.bench.scores import LaneEffects, NoLevel, ToolAdvice
from strictui.runs.bench.verdict import Decision, ToolEvidence, decide
from strictui.util.jsondata import is_within

_FIRST: tuple[NoLevel, ...] = ("cannot_use", "needs_plugin")
_LAST: tuple[NoLevel, ...] = ("untried", "not_offered", "never_called")


class Advisor:
    """Gathers the evidence for each tool, a turn at a time."""

    def __init__(self, lanes: list[str]) -> None:
        self.tools: dict[str, ToolEvidence] = defaultdict(ToolEvidence)
        self.turns = OutcomeCounts(lanes)
        self._fixes: dict[str, SchemaFixes] = {}

    def add(self, number: int, turn: JudgedTurn) -> None:
        """Adds case `number`, which every lane has answered."""
        kind = TurnKind.of(turn)
        self.turns.add(number, kind)
        for name, tool in turn.case.tools.items():
            self.tools[name].tool = self.tools[name].tool or tool
        strict = turn.lane("strict")
        for name in {*kind.tools, *(name for lane in turn.lanes for name in lane.tools)}:
            evidence = self.tools[name]
            evidence.add(number, turn, kind, name)
            if strict and evidence.tool:
                self._fixes.setdefault(name, SchemaFixes(evidence.tool)).add(strict)

    def advice(self, turns: OutcomeTable, untried: Mapping[str, str], *, can_guard: bool) -> dict[str, ToolAdvice]:
        """The worst tool comes first. `untried` has the tools for which a trial could make no case, and why."""
        decisions = decide(self.tools, turns, can_guard=can_guard)
        for name, why in untried.items():
            decisions[name] = Decision(f"It has no trial, because {why}.", no_level="untried")
        by_tool = turns.by_tool()
        advice = {name: self._advice(name, decision, by_tool.get(name)) for name, decision in decisions.items()}
        return dict(sorted(advice.items(), key=lambda item: (_standing(item[1]), item[0])))

    def _advice(self, name: str, decision: Decision, turns: OutcomeTable | None) -> ToolAdvice:
        evidence = self.tools.get(name) or ToolEvidence()
        fixes = self._fixes.get(name)
        lanes = {lane: evidence.effects[lane].effects() for lane in self.turns.lanes if lane in evidence.effects}
        return ToolAdvice(
            level=decision.level,
            basis=decision.basis,
            no_level=decision.no_level,
            reason=f"{decision.reason} {decision.caveat}".strip(),
            caveat=decision.caveat or None,
            untried_rules=evidence.untried_rules,
            trial_is_whole=evidence.trial.is_whole if evidence.trial.size else None,
            outcomes={lane: outcomes_of(turns.in_lane(lane)) for lane in turns.lanes} if turns else {},
            lanes=lanes,
            typed_gives_up=_helped_only_by_strict(lanes),
            fixes=fixes.summaries if fixes else [],
            gaps=fixes.gaps if fixes else [],
            audited_as=fixes.audited_as if fixes else None,
            needs_agent_change=fixes is not None and fixes.needs_agent_change,
        )

    def tools_to_audit(self) -> list[Tool]:
        """Those that need fixing, and whose turns suggest no fix."""
        return [each.tool for _, each in sorted(self._fixes.items()) if each.needs_audit]

    def consult_audit(self, parser: str | None) -> None:
        """Gives each of the tools to audit the audit's view for the run's parser."""
        if tools := self.tools_to_audit():
            with open_grammar() as grammar:
                for tool in tools:
                    self._fixes[tool.name].consult_audit(grammar, parser)

    def fixed_tools(self) -> list[Tool]:
        """Each tool that has fixes, with them applied."""
        return [apply_fixes(each.tool, each.fixes) for _, each in sorted(self._fixes.items()) if each.fixes]


def _helped_only_by_strict(lanes: dict[str, LaneEffects]) -> list[int]:
    if "strict" not in lanes or "typed" not in lanes:
        return []
    return sorted(set(lanes["strict"].helped) & {*lanes["typed"].same, *lanes["typed"].harmed})


def _standing(tool: ToolAdvice) -> tuple[int, int, int]:
    """A key that sorts the worst first: by what goes wrong at the tool's level, and then by what strict changed."""
    if tool.no_level in _FIRST:
        rank = _FIRST.index(tool.no_level) - len(_FIRST)
    else:
        rank = _LAST.index(tool.no_level) + 1 if tool.no_level in _LAST else 0
    outcomes = tool.outcomes.get(tool.level or DEFAULT_LEVEL)
    wrong = len(outcomes.silently_wrong) + len(outcomes.changed) if outcomes else 0
    changed = len(tool.lanes["strict"].harmed) if "strict" in tool.lanes else 0
    return rank, -wrong, -changed


@dataclass
class SchemaFixes:
    """What is known of how to mend one tool's schema."""

    tool: Tool
    is_needed: bool = False  # whether strict harmed one of its turns, or left a call invalid
    fixes: dict[Fix, None] = field(default_factory=dict)  # a set that keeps its order
    gaps: list[str] = field(default_factory=list)
    audited_as: str | None = None

    def add(self, strict: JudgedLane) -> None:
        if strict.why_unknown:
            return
        name = self.tool.name
        self.is_needed |= bool(strict.harms_to(name))
        self.is_needed |= any(call.name == name and not call.valid for call in strict.result.calls)
        for fault in _faults(strict, name):
            self.fixes |= dict.fromkeys(fixes_for_value(self.tool, fault))

    @property
    def needs_audit(self) -> bool:
        return self.is_needed and not self.fixes

    @property
    def summaries(self) -> list[str]:
        return sorted(fix.summary for fix in self.fixes)

    @property
    def needs_agent_change(self) -> bool:
        return any(fix.needs_agent_change for fix in self.fixes)

    def consult_audit(self, grammar: Grammar, parser: str | None) -> None:
        serious = [finding for finding in audit_tool(self.tool, grammar, parser) if finding.severity != "note"]
        self.fixes = dict.fromkeys(fix for finding in serious for fix in finding.fixes)
        self.gaps = [_gap(finding) for finding in serious if not finding.fixes]
        self.audited_as = what_is_tested(parser)


def _gap(finding: AuditFinding) -> str:
    """A finding in short. One about the parser has no place in the schema, so it gives its reason."""
    return f"{finding.code}: {finding.message}" if finding.path is None else f"{finding.code} at {finding.path}"


def _faults(strict: JudgedLane, tool: str) -> Iterator[Finding]:
    """The harms to one tool's calls, in the terms for which a schema has fixes."""
    harms = strict.harms_to(tool)
    for harm in harms:
        if harm.kind in ("forced", "lost_key"):
            yield Finding("dropped_key" if harm.kind == "lost_key" else "forced", "warning", "", path=harm.path)
    harmed_places = {(harm.call, harm.path) for harm in harms}
    harmful_changes = [change for change in strict.changes or [] if (change.call, change.path) in harmed_places]
    for finding in strict.result.findings:
        for change in harmful_changes:
            if finding.code == "ungrounded" and _brought_about(change, finding):
                # Without an X-ray, a value that replaced another is the only sign of forcing.
                was_replaced = change.kind == "changed" and change.path == finding.path
                yield Finding("forced" if was_replaced else "ungrounded", "warning", "", path=finding.path)


def _brought_about(change: Change, finding: Finding) -> bool:
    """Whether a change put in the value that a finding is about, or something that holds it."""
    if change.kind not in ("changed", "added") or change.call != finding.call:
        return False
    return finding.path is not None and change.path is not None and is_within(finding.path, change.path)
