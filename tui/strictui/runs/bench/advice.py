"""Tool by tool: what the agent gets, the level to deploy, and the fixes to its schema."""

from collections import defaultdict
from collections.abc import Mapping

from strictui.audit.fixes import apply_fixes
from strictui.audit.grammar import open_grammar
from strictui.checks.turn.judged_turn import JudgedTurn
from strictui.model.tools import Tool
from strictui.probe.policy import DEFAULT_LEVEL
from strictui.runs.bench.evidence import ToolEvidence
from strictui.runs.bench.outcomes import OutcomeCounts, OutcomeTable, TurnKind, outcomes_of
from strictui.runs.bench.schema_fixes import SchemaFixes
from strictui.runs.bench.scores import LaneEffects, NoLevel, ToolAdvice
from strictui.runs.bench.verdict import Decision, decide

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
