"""The fixes that a turn calls for."""

from strictui.audit.auditor import audit_tool
from strictui.audit.fixes import Fix, apply_fixes, fixes_for_value
from strictui.audit.grammar import Grammar
from strictui.model.case import Case
from strictui.model.result import LaneResult

FixesByTool = dict[str, list[Fix]]


def fixes_for_values(case: Case, result: LaneResult) -> FixesByTool:
    fixes_by_tool: FixesByTool = {}
    for finding in result.findings:
        tool = None if finding.call is None else case.tools.get(result.calls[finding.call].name)
        for fix in fixes_for_value(tool, finding) if tool else ():
            if tool and fix not in fixes_by_tool.setdefault(tool.name, []):
                fixes_by_tool[tool.name].append(fix)
    return fixes_by_tool


def fixes_from_audit(case: Case, result: LaneResult, grammar: Grammar) -> FixesByTool:
    """For the tools that were called or, when the request failed, for what keeps any from compiling."""
    called = {call.name for call in result.calls}
    wanted = ("error",) if result.error else ("error", "warning")
    fixes_by_tool = {
        name: list(
            dict.fromkeys(fix for each in audit_tool(tool, grammar) if each.severity in wanted for fix in each.fixes)
        )
        for name, tool in case.tools.items()
        if result.error or name in called
    }
    return {name: fixes for name, fixes in fixes_by_tool.items() if fixes}


def with_fixes(case: Case, fixes_by_tool: FixesByTool) -> Case:
    return case.with_tools(apply_fixes(tool, fixes_by_tool.get(name, [])) for name, tool in case.tools.items())
