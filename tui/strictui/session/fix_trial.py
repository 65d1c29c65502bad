"""Trying the fixes that a turn calls for: the same case with a tool guarded or its schema fixed, beside what it got."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from strictui.audit.fixes import Fix
from strictui.audit.turn_fixes import fixes_for_values, fixes_from_audit, with_fixes
from strictui.checks.added_keys import baseline_of, with_added_keys
from strictui.checks.changes import compared_with_first
from strictui.checks.conclusion import conclude
from strictui.checks.harm import Stated, harms
from strictui.lanes.registry import LANES
from strictui.model.case import Case, CaseSettings
from strictui.model.findings import NotComparable
from strictui.model.result import LaneResult
from strictui.probe.policy import Policy, ToolLevel
from strictui.session.conversation import Turn
from strictui.session.draft_policy import DRAFT_LANE, draft_obstacle, policy_with, request_for
from strictui.session.grammar import SharedGrammar
from strictui.session.server import Server


@dataclass(frozen=True)
class FixTrial:
    """A case with a fix, and the result that the fix is meant to mend. It either edits schemas or guards some tools."""

    case: Case
    fixes: list[Fix]  # that have been made to the case's schemas
    before: LaneResult
    baseline: LaneResult  # of the same turn, to tell whether a key is still made up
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
        return self.case.with_strict_marks(False).with_policy(Policy(others, self.levels))

    def beside_before(self, after: LaneResult) -> Turn:
        """The two results as a turn, with the conclusion that they lead to."""
        before = replace(self.before, label="before", changes=NotComparable.NO_BASELINE)
        after = with_added_keys(self.case, self.baseline, after)
        conclusion = conclude(self.case, self.before, after, _if_loose(self.baseline), self.levels)
        return Turn(self.case, compared_with_first([before, replace(after, label="after")]), conclusion=conclusion)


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
    baseline = baseline_of(turn.results)
    case = turn.case.without_settings().with_tool_levels(turn.case.settings.tool_levels or {})
    trials = []
    obstacle = None
    if unguarded := _tools_to_guard(case, before, _if_loose(baseline)):
        obstacle = _guard_obstacle(server)
        if obstacle is None:
            trials.append(FixTrial(case, [], before, baseline, guarded=unguarded))

    by_tool = fixes_for_values(case, before)
    if not by_tool:
        by_tool = await grammar.ask(lambda started: fixes_from_audit(case, before, started, server.tool_parser))
    if by_tool:
        fixes = [fix for tool_fixes in by_tool.values() for fix in tool_fixes]
        described = CaseSettings(fixed=[f"{fix.summary}: {fix.meaning}" for fix in fixes])
        trials.append(FixTrial(with_fixes(case, by_tool).with_settings(described), fixes, before, baseline))
    return FixOffer(trials, obstacle)


def tools_to_guard(turn: Turn, server: Server) -> list[str]:
    """The tools that a turn's first fix would guard. There are none where it is another fix."""
    if turn.conclusion or turn.case.settings.fixed or _guard_obstacle(server):
        return []
    return _tools_to_guard(turn.case, _to_mend(turn), _if_loose(baseline_of(turn.results)))


def _guard_obstacle(server: Server) -> str | None:
    return draft_obstacle(server) or server.level_obstacle("guarded")


def _to_mend(turn: Turn) -> LaneResult:
    return turn.result("strict") or turn.results[-1]


def _if_loose(baseline: LaneResult) -> LaneResult | None:
    return baseline if baseline.label == "loose" else None


def _tools_to_guard(case: Case, result: LaneResult, loose: LaneResult | None) -> list[str]:
    if result.guard:
        return []
    invalid = [call.name for call in result.calls if not call.valid and call.name in case.tools]
    return list(dict.fromkeys([*_bent_tools(case, result, loose), *invalid]))


def _bent_tools(case: Case, result: LaneResult, loose: LaneResult | None) -> list[str]:
    """The tools in whose calls strict forced or cut a value, or dropped a key."""
    if result.masked is False or result.label == "envelope":
        return []
    names = [result.calls[harm.call].name for harm in harms(Stated(case), result, loose) if harm.by_mask]
    return [name for name in dict.fromkeys(names) if name in case.tools and result.level_of(name) in (None, "strict")]
