"""A whole audit, and the tools that its fixes give.

Each function takes the name of a tool parser, and tests calls in its format. With None, it tests JSON.
"""

from collections.abc import Container

from strictui.audit import static_checks
from strictui.audit.blame import uncompilable
from strictui.audit.findings import AuditFinding
from strictui.audit.fixes import Fix, apply_fixes
from strictui.audit.formats import JSON, format_of
from strictui.audit.gaps import gaps
from strictui.audit.grammar import Grammar
from strictui.audit.instances import Instances
from strictui.audit.subject import Subject
from strictui.model.tools import Tool
from strictui.util.validation import SchemaProblem

MAX_ROUNDS = 8  # of fixing a tool and auditing it again
_WORST_FIRST = ("error", "warning", "note")


def audit(tools: list[Tool], grammar: Grammar, parser: str | None = None) -> list[AuditFinding]:
    """The findings about each tool, and then those about the set as a whole."""
    if found := obstacle(grammar, parser):
        return [*(finding for tool in tools for finding in _schema_errors(tool)), found]
    findings = [finding for tool in tools for finding in audit_tool(tool, grammar, parser)]
    findings += static_checks.slow_set(tools)
    return findings


def audit_tool(tool: Tool, grammar: Grammar, parser: str | None = None) -> list[AuditFinding]:
    """The findings about one tool, the worst first."""
    if found := obstacle(grammar, parser):
        return [*_schema_errors(tool), found]
    findings = _schema_errors(tool)
    if any(finding.code == "invalid_schema" for finding in findings):
        return findings
    call_format = format_of(parser)
    assert call_format
    subject = Subject(tool, grammar, call_format)
    findings += uncompilable(subject)
    if not findings:
        findings += gaps(subject)
    findings += static_checks.slow(tool)
    findings += static_checks.inventions(tool)
    return sorted(findings, key=lambda finding: _WORST_FIRST.index(finding.severity))


def obstacle(grammar: Grammar, parser: str | None) -> AuditFinding | None:
    """The finding that says why no call of a parser can be tested, or None if its calls can."""
    if parser is None:
        return None
    call_format = format_of(parser)
    if call_format is None:
        return static_checks.without_format(parser)
    if call_format is not JSON and grammar.match({"type": "object"}, [], call_format).error:
        message = f"{grammar.basis} does not compile {call_format.title}, so no call was tested. Use a newer engine"
        return AuditFinding(None, "untested", "error", None, message, basis=grammar.basis)
    return None


def _schema_errors(tool: Tool) -> list[AuditFinding]:
    """What is wrong with a tool's schema under any grammar."""
    try:
        _ = tool.validator
    except SchemaProblem as problem:
        return [static_checks.invalid(tool, problem)]
    return list(static_checks.unsatisfiable(tool, Instances(tool.schema)))


def fix_tool(
    tool: Tool, grammar: Grammar, parser: str | None = None, codes: Container[str] | None = None
) -> tuple[Tool, list[Fix]]:
    """The tool with its audit's fixes applied, and those fixes. `codes` limits the findings that are fixed.

    An error hides the findings behind it, and so does an open string, whose findings are `unenforced`. These are fixed
    first, and the tool is audited again.
    """
    applied: list[Fix] = []
    for _ in range(MAX_ROUNDS):
        findings = [finding for finding in audit_tool(tool, grammar, parser) if codes is None or finding.code in codes]
        hiding = [finding for finding in findings if finding.severity == "error" or finding.code == "unenforced"]
        first_fixes = _new_fixes(hiding, applied)
        fixes = first_fixes or _new_fixes(findings, applied)
        tool = apply_fixes(tool, fixes)
        applied += fixes
        if not first_fixes:
            break
    return tool, applied


def _new_fixes(findings: list[AuditFinding], applied: list[Fix]) -> list[Fix]:
    """The fixes that the findings offer and that are not yet applied, each once."""
    offered = dict.fromkeys(fix for finding in findings for fix in finding.fixes)
    return [fix for fix in offered if fix not in applied]
