"""A whole audit, and the tools that its fixes give."""

from collections.abc import Container

from strictui.audit import static_checks
from strictui.audit.blame import uncompilable
from strictui.audit.findings import AuditFinding
from strictui.audit.fixes import Fix, apply_fixes
from strictui.audit.gaps import gaps
from strictui.audit.grammar import Grammar
from strictui.audit.instances import Instances
from strictui.model.tools import Tool
from strictui.util.validation import SchemaProblem

MAX_ROUNDS = 8  # of fixing a tool and auditing it again
_WORST_FIRST = ("error", "warning", "note")


def audit(tools: list[Tool], grammar: Grammar) -> list[AuditFinding]:
    """The findings about each tool, and then those about the set as a whole."""
    findings = [finding for tool in tools for finding in audit_tool(tool, grammar)]
    findings += static_checks.slow_set(tools)
    return findings


def audit_tool(tool: Tool, grammar: Grammar) -> list[AuditFinding]:
    """The findings about one tool, the worst first."""
    try:
        _ = tool.validator
    except SchemaProblem as problem:
        return [static_checks.invalid(tool, problem)]
    instances = Instances(tool.schema)
    findings = list(static_checks.unsatisfiable(tool, instances))
    findings += uncompilable(tool, grammar, instances)
    if not findings:
        findings += gaps(tool, grammar, instances)
    findings += static_checks.slow(tool)
    findings += static_checks.inventions(tool)
    return sorted(findings, key=lambda finding: _WORST_FIRST.index(finding.severity))


def fix_tool(tool: Tool, grammar: Grammar, codes: Container[str] | None = None) -> tuple[Tool, list[Fix]]:
    """The tool with its audit's fixes applied, and those fixes. `codes` limits the findings that are fixed.

    An error hides the findings behind it, so errors are fixed first, and the tool is audited again.
    """
    applied: list[Fix] = []
    for _ in range(MAX_ROUNDS):
        findings = [finding for finding in audit_tool(tool, grammar) if codes is None or finding.code in codes]
        errors = [finding for finding in findings if finding.severity == "error"]
        error_fixes = _new_fixes(errors, applied)
        fixes = error_fixes or _new_fixes(findings, applied)
        tool = apply_fixes(tool, fixes)
        applied += fixes
        if not error_fixes:
            break
    return tool, applied


def _new_fixes(findings: list[AuditFinding], applied: list[Fix]) -> list[Fix]:
    """The fixes that the findings offer and that are not yet applied, each once."""
    offered = dict.fromkeys(fix for finding in findings for fix in finding.fixes)
    return [fix for fix in offered if fix not in applied]
