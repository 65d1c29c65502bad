"""The fixes that a turn calls for, and trying them: the same case with a tool guarded or its schema fixed."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from strictui.audit.auditor import audit_tool
from strictui.audit.fixes import Fix, apply_fixes, fixes_for_value
from strictui.audit.grammar import Grammar
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.checks.turn.judged_turn import judge_turn
from strictui.lanes.registry import LANES
from strictui.model.case import Case, CaseSettings
from strictui.model.result import LaneResult
from strictui.playground.conversation import Turn
from strictui.playground.draft_policy import DRAFT_LANE, draft_obstacle, policy_with, request_for
from strictui.probe.policy import Policy, ToolLevel
from strictui.report.conclusion import conclude
from strictui.session.server import Server
from strictui.session.shared_grammar import SharedGrammar

FixesByTool = dict[str, list[Fix]]


@dataclass(frozen=True)
class FixTrial:
    """A case with a fix, and the result that the fix is meant to mend. It either edits schemas or guards some tools."""

    case: Case
    fixes: list[Fix]  # that have been made to the case's schemas
    before: JudgedLane
    guarded: list[str] = field(default_factory=list)  # the tools to guard

    @property
    def lane(self) -> str:
        """The lane to ask again."""
        if self.guarded:
            return DRAFT_LANE
        return self.before.label if self.before.label in LANES else "strict"

    @property
    def summary(self) -> str:
        if self.guarded:
            return f"guard {' and '.join(self.guarded)}"
        return "; ".join(fix.summary for fix in self.fixes)

    @property
    def meaning(self) -> list[str]:
        """What keeping it would change, as paragraphs."""
        if self.guarded:
            means = "the server releases only valid calls, and changes no value that the user gave"
            return [f"Guard {' and '.join(self.guarded)}: {means}. The schema stays as it is."]
        return self.case.settings.fixed or []

    @property
    def levels(self) -> dict[str, ToolLevel]:
        return dict.fromkeys(self.guarded, "guarded")

    def request(self, server: Server) -> Case:
        """The case as it is sent. Tools that the fix leaves alone keep the level that they had before."""
        if not self.guarded:
            return request_for(self.case, server)
        if self.before.label == DRAFT_LANE:
            return self.case.with_policy(policy_with(server, (self.case.settings.tool_levels or {}) | self.levels))
        others: ToolLevel | None = None if server.level_obstacle("strict") else "strict"
        # The strict lane takes the tools' marks off, and they are part of the prompt.
        return self.case.with_strict_marks(False).with_policy(Policy(others).with_levels(self.levels))

    def beside_before(self, after: LaneResult) -> Turn:
        """The two results as a turn, with the conclusion that they lead to."""
        evidence = [self.before.baseline] if self.before.baseline else []
        results = [replace(self.before.result, label="before"), replace(after, label="after")]
        judged = judge_turn(self.case, results, evidence)
        conclusion = conclude(self.before, judged.lanes[-1], self.levels)
        return Turn(self.case, judged.results, conclusion=conclusion, aside=evidence)


@dataclass(frozen=True)
class FixOffer:
    """The fixes for a turn, in the order in which to try them."""

    trials: list[FixTrial]
    guard_obstacle: str | None = (
        None  # why guarded is not the first, though the turn calls for it; it follows "because"
    )


async def find_fixes(turn: Turn, server: Server, grammar: SharedGrammar) -> FixOffer:
    """The guarded level for the tools whose calls were bent or invalid, and then the fixes to the schemas."""
    before = _to_mend(turn)
    case = turn.case.without_settings().with_tool_levels(turn.case.settings.tool_levels or {})
    trials = []
    obstacle = None
    if unguarded := _tools_to_guard(before):
        obstacle = _guard_obstacle(server)
        if obstacle is None:
            trials.append(FixTrial(case, [], before, guarded=unguarded))

    by_tool = fixes_for_values(case, before.result)
    if not by_tool:
        parser = server.tool_parser
        by_tool = await grammar.ask(lambda started: _fixes_from_audit(case, before.result, started, parser))
    if by_tool:
        fixes = [fix for tool_fixes in by_tool.values() for fix in tool_fixes]
        described = CaseSettings(fixed=[f"{fix.summary}: {fix.meaning}" for fix in fixes])
        trials.append(FixTrial(_with_fixes(case, by_tool).with_settings(described), fixes, before))
    return FixOffer(trials, obstacle)


def tools_to_guard(turn: Turn, server: Server) -> list[str]:
    """The tools that a turn's first fix would guard. There are none where it is another fix."""
    if turn.conclusion or turn.case.settings.fixed or _guard_obstacle(server):
        return []
    return _tools_to_guard(_to_mend(turn))


def _guard_obstacle(server: Server) -> str | None:
    return draft_obstacle(server) or server.level_obstacle("guarded")


def _to_mend(turn: Turn) -> JudgedLane:
    return turn.judged.lane("strict") or turn.judged.lanes[-1]


def _tools_to_guard(lane: JudgedLane) -> list[str]:
    """The tools in whose calls strict changed a value, and then those whose calls are invalid."""
    result = lane.result
    if result.guard:
        return []
    bent = [result.calls[each.call].name for each in lane.faulty_values if each.doer == "mask"]
    bent = [name for name in bent if result.label != "envelope" and result.level_of(name) in (None, "strict")]
    invalid = [call.name for call in result.calls if not call.valid]
    return [name for name in dict.fromkeys([*bent, *invalid]) if name in lane.case.tools]


def fixes_for_values(case: Case, result: LaneResult) -> FixesByTool:
    """The fixes for what was found in a result's calls, each listed once."""
    fixes_by_tool: FixesByTool = {}
    for finding in result.findings:
        if finding.call is None:
            continue
        tool = case.tools.get(result.calls[finding.call].name)
        if tool is None:
            continue
        # Below strict, no bound or order of keys was in the grammar, so to change one would undo nothing.
        if finding.code == "ungrounded" or result.level_of(tool.name) in (None, "strict"):
            _add_new(fixes_by_tool, tool.name, fixes_for_value(tool, finding))
    return fixes_by_tool


def _fixes_from_audit(case: Case, result: LaneResult, grammar: Grammar, parser: str | None) -> FixesByTool:
    """The audit's fixes for the tools that were called or, if the request failed, for what keeps any from compiling."""
    if result.error:
        names = set(case.tools)
        severities = {"error"}
    else:
        names = {call.name for call in result.calls}
        severities = {"error", "warning"}

    fixes_by_tool: FixesByTool = {}
    for name, tool in case.tools.items():
        if name not in names:
            continue
        findings = [finding for finding in audit_tool(tool, grammar, parser) if finding.severity in severities]
        _add_new(fixes_by_tool, name, [fix for finding in findings for fix in finding.fixes])
    return fixes_by_tool


def _add_new(fixes_by_tool: FixesByTool, name: str, fixes: Iterable[Fix]) -> None:
    """Adds those of the fixes that a tool does not have yet. A tool without any gets no entry."""
    distinct = list(dict.fromkeys([*fixes_by_tool.get(name, []), *fixes]))
    if distinct:
        fixes_by_tool[name] = distinct


def _with_fixes(case: Case, fixes_by_tool: FixesByTool) -> Case:
    """The case with the fixes applied to its tools."""
    return case.with_tools(apply_fixes(tool, fixes_by_tool.get(name, [])) for name, tool in case.tools.items())
