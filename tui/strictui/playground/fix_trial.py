"""Trying the fixes that a turn calls for: the same case with a tool guarded or its schema fixed, beside what it got."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from strictui.audit.fixes import Fix
from strictui.audit.turn_fixes import fixes_for_values, fixes_from_audit, with_fixes
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.checks.turn.judged_turn import judge_turn
from strictui.lanes.registry import LANES
from strictui.model.case import Case, CaseSettings
from strictui.model.result import LaneResult
from strictui.playground.conversation import Turn
from strictui.playground.draft_policy import DRAFT_LANE, draft_obstacle, policy_with, request_for
from strictui.probe.policy import Policy, ToolLevel
from strictui.report.conclusion import conclude
from strictui.session.grammar import SharedGrammar
from strictui.session.server import Server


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
        by_tool = await grammar.ask(lambda started: fixes_from_audit(case, before.result, started, parser))
    if by_tool:
        fixes = [fix for tool_fixes in by_tool.values() for fix in tool_fixes]
        described = CaseSettings(fixed=[f"{fix.summary}: {fix.meaning}" for fix in fixes])
        trials.append(FixTrial(with_fixes(case, by_tool).with_settings(described), fixes, before))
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
