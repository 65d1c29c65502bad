"""Trying the fixes that a turn calls for: the same case with fixed schemas, beside what it got before."""

from dataclasses import dataclass

from msgspec.structs import replace

from strictui.audit.fixes import Fix
from strictui.audit.turn_fixes import fixes_for_values, fixes_from_audit, with_fixes
from strictui.checks.added_keys import baseline_of, with_added_keys
from strictui.checks.changes import compared_with_first
from strictui.lanes.registry import LANES
from strictui.model.case import Case, CaseSettings
from strictui.model.findings import NotComparable
from strictui.model.result import LaneResult
from strictui.session.conversation import Turn
from strictui.session.grammar import SharedGrammar


@dataclass(frozen=True)
class FixTrial:
    """A case whose schemas have been fixed, and the result that the fixes are meant to mend."""

    case: Case
    fixes: list[Fix]
    before: LaneResult
    baseline: LaneResult  # of the same turn, to tell whether a key is still made up

    @property
    def lane(self) -> str:
        """The lane to ask again."""
        return self.before.label if self.before.label in LANES else "strict"

    @property
    def summary(self) -> str:
        return "Fix: " + "; ".join(fix.summary for fix in self.fixes)

    def beside_before(self, after: LaneResult) -> Turn:
        before = replace(self.before, label="before", changes=NotComparable.NO_BASELINE)
        after = with_added_keys(self.case, self.baseline, after)
        return Turn(self.case, compared_with_first([before, replace(after, label="after")]))


async def find_fix(turn: Turn, grammar: SharedGrammar, parser: str | None) -> FixTrial | None:
    """The fixes for what the turn's values went through or, failing that, for what the audit finds in its tools."""
    before = turn.result("strict") or turn.results[-1]
    by_tool = fixes_for_values(turn.case, before)
    if not by_tool:
        by_tool = await grammar.ask(lambda started: fixes_from_audit(turn.case, before, started, parser))
    if not by_tool:
        return None
    fixes = [fix for tool_fixes in by_tool.values() for fix in tool_fixes]
    described = CaseSettings(fixed=[f"{fix.summary}: {fix.meaning}" for fix in fixes])
    fixed = with_fixes(turn.case, by_tool).without_settings().with_settings(described)
    return FixTrial(fixed, fixes, before, baseline_of(turn.results))
