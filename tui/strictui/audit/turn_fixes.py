"""The fixes that a turn calls for."""

from strictui.audit.auditor import audit_tool
from strictui.audit.fixes import Fix, apply_fixes, fixes_for_value
from strictui.audit.grammar import Grammar
from strictui.model.case import Case
from strictui.model.result import LaneResult

Cures = dict[str, list[Fix]]  # by tool


def fixes_for_values(case: Case, result: LaneResult) -> Cures:
    cures: Cures = {}
    for finding in result.findings:
        tool = None if finding.call is None else case.tools.get(result.calls[finding.call].name)
        for fix in fixes_for_value(tool, finding) if tool else ():
            if tool and fix not in cures.setdefault(tool.name, []):
                cures[tool.name].append(fix)
    return cures


def fixes_from_audit(case: Case, result: LaneResult, grammar: Grammar) -> Cures:
    """For the tools that were called or, when the request failed, for what keeps any from compiling."""
    called = {call.name for call in result.calls}
    wanted = ("error",) if result.error else ("error", "warning")
    cures = {
        name: list(
            dict.fromkeys(fix for each in audit_tool(tool, grammar) if each.severity in wanted for fix in each.fixes)
        )
        for name, tool in case.tools.items()
        if result.error or name in called
    }
    return {name: fixes for name, fixes in cures.items() if fixes}


def with_fixes(case: Case, cures: Cures) -> Case:
    return case.with_tools(apply_fixes(tool, cures.get(name, [])) for name, tool in case.tools.items())
