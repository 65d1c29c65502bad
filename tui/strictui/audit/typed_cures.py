"""Whether the typed level cures each finding, as the tool's typed grammar itself shows it."""

from dataclasses import replace

from strictui.audit import static_checks
from strictui.audit.findings import AuditFinding
from strictui.audit.subject import Subject
from strictui.checks.reply.violations import violations
from strictui.probe.relaxing import CannotRelax, relax
from strictui.util.jsondata import Json, same


def with_typed_answers(subject: Subject, findings: list[AuditFinding]) -> list[AuditFinding]:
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
