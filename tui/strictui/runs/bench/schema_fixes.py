"""The fixes to a tool's schema that its turns under strict call for."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from strictui.audit.auditor import audit_tool
from strictui.audit.findings import AuditFinding
from strictui.audit.fixes import Fix, fixes_for_value
from strictui.audit.formats import what_is_tested
from strictui.audit.grammar import Grammar
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.model.findings import Change, Finding
from strictui.model.tools import Tool
from strictui.util.jsondata import is_within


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
