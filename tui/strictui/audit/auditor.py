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

MAX_ROUNDS = 8


def audit(tools: list[Tool], grammar: Grammar) -> list[AuditFinding]:
    return [finding for tool in tools for finding in audit_tool(tool, grammar)] + list(static_checks.slow_set(tools))


def audit_tool(tool: Tool, grammar: Grammar) -> list[AuditFinding]:
    try:
        _ = tool.validator
    except SchemaProblem as problem:
        return [static_checks.invalid(tool, problem)]
    instances = Instances(tool.schema)
    findings = [*static_checks.unsatisfiable(tool, instances), *uncompilable(tool, grammar, instances)]
    if not findings:
        findings += gaps(tool, grammar, instances)
    findings += [*static_checks.slow(tool), *static_checks.inventions(tool)]
    return sorted(findings, key=lambda finding: ("error", "warning", "note").index(finding.severity))


def fix_tool(tool: Tool, grammar: Grammar, codes: Container[str] | None = None) -> tuple[Tool, list[Fix]]:
    """An error hides the findings behind it, so errors are cured first, and the tool is audited again."""
    applied: list[Fix] = []
    for _ in range(MAX_ROUNDS):
        findings = [each for each in audit_tool(tool, grammar) if codes is None or each.code in codes]
        errors = [fix for each in findings if each.severity == "error" for fix in each.fixes if fix not in applied]
        fixes = list(dict.fromkeys(errors or (fix for each in findings for fix in each.fixes if fix not in applied)))
        tool, applied = apply_fixes(tool, fixes), applied + fixes
        if not errors:
            break
    return tool, applied
