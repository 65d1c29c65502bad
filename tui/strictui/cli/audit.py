"""`strictui audit`: what the grammar will and will not enforce in some tools."""

import sys
from itertools import groupby
from pathlib import Path

import click

from strictui.audit import auditor
from strictui.audit.findings import AuditFinding
from strictui.audit.fixes import field_name
from strictui.audit.grammar import Grammar, open_grammar
from strictui.cli.options import json_option
from strictui.cli.output import print_json, say
from strictui.cli.tool_source import load_tools
from strictui.model.findings import MARKS
from strictui.model.tools import Tool, tools_text
from strictui.util.errors import InputError
from strictui.util.files import write_text
from strictui.util.jsondata import show
from strictui.util.records import Record, to_json
from strictui.util.text import count

_FIXABLE = ("invalid_schema", "uncompilable", "overblocked", "slow", "forces_invention")


class _Change(Record, frozen=True):
    """One fix that was applied."""

    tool: str
    path: str
    fix: str
    meaning: str


@click.command()
@click.argument("file")
@click.option("--fix", is_flag=True, help="Write the tools with every fix applied. It needs -o.")
@click.option("-o", "output", type=click.Path(path_type=Path, dir_okay=False), help="The new file.")
@click.option("--only", multiple=True, type=click.Choice(_FIXABLE), help="Apply the fixes of this code only.")
@json_option
def audit(file: str, fix: bool, output: Path | None, only: tuple[str, ...], as_json: bool) -> None:
    """Tell what the engine's grammar will and will not enforce in FILE's tools. Exits 1 on an error."""
    if fix != bool(output):
        raise InputError("--fix and -o go together: the fixed tools are written to a new file.")
    tools = load_tools(file, keep_invalid=True)
    if output and output.exists() and Path(file).exists() and output.samefile(file):
        raise InputError(f"{output} is the original, which stays untouched. Give -o another name.")
    with open_grammar() as grammar:
        findings = auditor.audit(tools, grammar)
        remaining = findings
        changes: list[_Change] = []
        if output:
            fixed_tools, changes = _fixed(tools, grammar, only)
            write_text(output, tools_text(fixed_tools))
            remaining = auditor.audit(fixed_tools, grammar)
    if as_json:
        listed = [finding.to_json() for finding in findings]
        print_json({"findings": listed, "basis": grammar.basis, "changes": to_json(changes)})
    else:
        _say_findings(findings)
        say(f"{count(len(tools), 'tool')} tested on {grammar.basis}: {count(len(findings), 'finding')}.")
        if output:
            say(f"\nWrote {output}, with {count(len(changes), 'change')}:")
        for change in changes:
            say(f"  {change.tool}: {change.fix}\n    change in meaning: {change.meaning}")
    sys.exit(1 if any(finding.severity == "error" for finding in remaining) else 0)


def _fixed(tools: list[Tool], grammar: Grammar, codes: tuple[str, ...]) -> tuple[list[Tool], list[_Change]]:
    """The tools with the fixes of `codes` applied, or with all fixes, and what that changed."""
    fixed_tools = []
    changes = []
    for tool in tools:
        fixed, fixes = auditor.fix_tool(tool, grammar, codes or None)
        fixed_tools.append(fixed)
        changes += [_Change(tool.name, fix.path, fix.summary, fix.meaning) for fix in fixes]
    return fixed_tools, changes


def _say_findings(findings: list[AuditFinding]) -> None:
    for tool, group in groupby(findings, lambda finding: finding.tool):
        say(tool or "all tools")
        invented = []  # these are many and alike, so they share a line
        for finding in group:
            if finding.code == "forces_invention":
                invented.append(field_name(finding.path))
                continue
            say(f"  {MARKS[finding.severity]} {finding.code} at {finding.path or '/'}: {finding.message}")
            if finding.example is not None:
                say(f"      example: {show(finding.example, 200)}")
            if finding.fix_summary:
                say(f"      fix: {finding.fix_summary}")
        if invented:
            say(f"  · forces_invention: {', '.join(invented)} (required, with no default and no null)")
            say("      fix: make them nullable, and move their bounds out of the grammar")
