"""What a grammar did with some instances, and what an audit makes of it."""

from dataclasses import dataclass
from typing import Any

from strictui.audit.fixes import Fix
from strictui.model.findings import Severity
from strictui.util.jsondata import Json
from strictui.util.records import Record


@dataclass(frozen=True)
class MatchResult:
    """Whether the grammar of one schema accepted each of some instances, or why there is no such grammar."""

    accepted: list[bool]
    error: str | None = None  # why the schema did not compile
    timed_out: bool = False


class AuditFindingJson(Record, frozen=True):
    """A finding as `strictui audit --json` prints it."""

    tool: str | None
    code: str
    severity: Severity
    path: str | None
    message: str
    example: Any
    basis: str
    call: None  # a finding about a turn names its call here, and an audit has no calls
    fix: str | None


@dataclass(frozen=True)
class AuditFinding:
    """One problem that an audit found in a schema, with its proof and the fixes on offer."""

    tool: str | None  # None when it is about the whole set of tools
    code: str
    severity: Severity
    path: str | None  # into the schema
    message: str
    example: Any = None  # whole arguments on which the schema and the grammar disagree
    fixes: tuple[Fix, ...] = ()
    basis: str = "the schema"  # what the finding rests on, such as a version of xgrammar

    @property
    def fix_summary(self) -> str | None:
        """All of its fixes in one line, or None if it offers none."""
        return "; ".join(fix.summary for fix in self.fixes) or None

    def to_json(self) -> Json:
        return AuditFindingJson(
            tool=self.tool,
            code=self.code,
            severity=self.severity,
            path=self.path,
            message=self.message,
            example=self.example,
            basis=self.basis,
            call=None,
            fix=self.fix_summary,
        ).to_json()


def untested(tool_name: str, result: MatchResult, basis: str) -> AuditFinding:
    """The finding for a tool about which the grammar gave no answer."""
    return AuditFinding(tool_name, "slow", "warning", "", f"it was not tested: {result.error}", basis=basis)
