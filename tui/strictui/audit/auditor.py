"""A whole audit: a tool's findings, whether the typed level cures each, and the tools that its fixes give.

Each function takes the name of a tool parser, and tests calls in its format. With None, it tests JSON.
"""

from collections.abc import Container
from dataclasses import replace

from strictui.audit import parts, static_checks
from strictui.audit.blame import uncompilable
from strictui.audit.findings import AuditFinding
from strictui.audit.fixes import Fix, apply_fixes
from strictui.audit.formats import JSON, format_of
from strictui.audit.gaps import gaps
from strictui.audit.grammar import Grammar, Subject
from strictui.audit.instances import Instances
from strictui.checks.reply.violations import violations
from strictui.engine import parsers
from strictui.model.tools import Tool
from strictui.probe.relaxing import CannotRelax, relax
from strictui.util.jsondata import Json, same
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
    subject = Subject(tool, grammar, call_format, takes_any_order=parser in parsers.ANY_KEY_ORDER)
    findings += uncompilable(subject)
    hints = [*static_checks.slow(tool), *static_checks.inventions(tool)]
    if findings:
        findings = _with_typed_answers(subject, findings + hints) + _gaps_beside(findings, subject)
    else:
        findings = _with_typed_answers(subject, gaps(subject) + hints)
    return sorted(findings, key=lambda finding: _WORST_FIRST.index(finding.severity))


def _gaps_beside(errors: list[AuditFinding], subject: Subject) -> list[AuditFinding]:
    """The gaps in the rest of a tool, tested without the fields that have errors. No example holds those fields."""
    rest_schema = parts.without(subject.tool.schema, [error.path or "" for error in errors])
    if rest_schema is None:
        return []
    rest = replace(subject, tool=subject.tool.with_schema(rest_schema))
    if rest.tool.problem or rest.match([]).error:
        return []
    return _with_typed_answers(rest, gaps(rest))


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
    tool: Tool,
    grammar: Grammar,
    parser: str | None = None,
    codes: Container[str] | None = None,
    *,
    every_fix: bool = False,
) -> tuple[Tool, list[Fix]]:
    """The tool with its audit's fixes applied, and those fixes.

    By default only errors and warnings are fixed, and only where the agent need not change. `every_fix` lifts both
    limits. So does `codes`, for the findings that it names, and no others are fixed then.

    An error hides the findings behind it, and so does an open string, whose findings are `unenforced`. These are fixed
    first, and the tool is audited again.
    """
    applied: list[Fix] = []
    for _ in range(MAX_ROUNDS):
        findings = audit_tool(tool, grammar, parser)
        if codes is not None:
            findings = [finding for finding in findings if finding.code in codes]
        elif not every_fix:
            findings = [_with_safe_fixes(finding) for finding in findings if finding.needs_action]
        hiding = [finding for finding in findings if finding.severity == "error" or finding.code == "unenforced"]
        first_fixes = _new_fixes(hiding, applied)
        fixes = first_fixes or _new_fixes(findings, applied)
        tool = apply_fixes(tool, fixes)
        applied += fixes
        if not first_fixes:
            break
    return tool, applied


def _with_safe_fixes(finding: AuditFinding) -> AuditFinding:
    return replace(finding, fixes=tuple(fix for fix in finding.fixes if not fix.needs_agent_change))


def _new_fixes(findings: list[AuditFinding], applied: list[Fix]) -> list[Fix]:
    """The fixes that the findings offer and that are not yet applied, each once."""
    offered = dict.fromkeys(fix for finding in findings for fix in finding.fixes)
    return [fix for fix in offered if fix not in applied]


def _with_typed_answers(subject: Subject, findings: list[AuditFinding]) -> list[AuditFinding]:
    """The findings with `typed_cures` set wherever the typed grammar tells."""
    if not findings:
        return []
    try:
        typed_schema = relax(subject.tool.schema, subject.call_format.style)
    except CannotRelax:
        return findings
    examples = [finding.example for finding in findings if finding.example is not None]
    result = subject.grammar.match_typed(typed_schema, examples, subject.call_format)
    if result.error:
        return findings
    outcomes = iter(zip(result.accepted, result.passed, strict=True))
    answered = []
    for finding in findings:
        if finding.example is None:
            cures = _cures_without_example(subject, finding, typed_schema)
        else:
            accepted, passed = next(outcomes)
            cures = _cures_example(subject, finding, accepted=accepted, passed=passed)
        answered.append(replace(finding, typed_cures=cures))
    return answered


def _cures_example(subject: Subject, finding: AuditFinding, *, accepted: bool, passed: bool) -> bool | None:
    if finding.code == "overblocked":  # a null that arrives as the text "null" is not cured
        return accepted and same(subject.as_read(finding.example), finding.example)
    if passed:
        return False
    # An example that breaks two rules may have been blocked for the other.
    broken_rules = {violation.schema_path for violation in violations(subject.tool, finding.example)}
    return True if len(broken_rules) == 1 else None


def _cures_without_example(subject: Subject, finding: AuditFinding, typed_schema: Json) -> bool | None:
    """The answer for a finding that has no example, once the typed schema is known to compile."""
    if finding.code == "uncompilable":
        return True
    if finding.code == "slow" and finding.path:  # with no path it is a time-out, of which a compile tells nothing
        return not any(static_checks.slow(subject.tool.with_schema(typed_schema)))
    return None
