"""`strictui audit`: what the grammar will and will not enforce in some tools."""

import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

import click

from strictui.api.cases import without_login
from strictui.audit import auditor
from strictui.audit.findings import AuditFinding
from strictui.audit.fixes import field_name, fixed_text, written_entries
from strictui.audit.formats import format_of, what_is_tested
from strictui.audit.grammar import Grammar, open_grammar
from strictui.cli.options import json_option
from strictui.cli.output import print_json, say
from strictui.cli.output_file import output_option
from strictui.cli.tool_source import ToolRequest, load_tools, source_options
from strictui.engine import parsers
from strictui.engine.profiles.catalogue import find_profile
from strictui.engine.profiles.config_file import with_config_read
from strictui.model.tools import Tool
from strictui.outputs import Output
from strictui.report.words import MARKS
from strictui.util.errors import InputError, did_you_mean
from strictui.util.jsondata import Json, show
from strictui.util.records import Record
from strictui.util.text import count

_FIXABLE = ("invalid_schema", "uncompilable", "unenforced", "overblocked", "slow", "forces_invention")


class _Change(Record, frozen=True):
    """One fix that was applied."""

    tool: str
    path: str
    fix: str
    meaning: str
    needs_agent_change: bool


class _Report(Record, frozen=True):
    """What `--json` prints."""

    findings: list[Json]
    basis: str
    changes: list[_Change]
    parser: str | None
    format: parsers.FormatName | None  # of the calls that were tested; None where none could be


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@source_options
@click.option("--parser", metavar="NAME", help="Test calls as this tool parser's models write them; by default JSON.")
@click.option("--profile", metavar="P", help="Take the parser from this profile. Nothing is launched.")
@click.option(
    "--fix", is_flag=True, help="Write the tools with the fixes that need no change in the agent. It needs -o."
)
@output_option("-o", "F", "The file that --fix writes.")
@click.option("--only", multiple=True, type=click.Choice(_FIXABLE), help="Apply every fix of this code, and no other.")
@click.option(
    "--all-fixes", is_flag=True, help="Also apply the fixes of notes, and those for which the agent must change."
)
@click.option("--notes", is_flag=True, help="Also show the findings that need no action.")
@json_option
def audit(
    tools: ToolRequest,
    parser: str | None,
    profile: str | None,
    fix: bool,
    output: Output | None,
    only: tuple[str, ...],
    all_fixes: bool,
    notes: bool,
    as_json: bool,
) -> None:
    """Tell what the engine's grammar will and will not enforce in each SOURCE's tools. Exits 1 on an error."""
    if fix != bool(output):
        raise InputError("--fix and -o go together: the fixed tools are written to a new file.")
    if all_fixes and not fix:
        raise InputError("--all-fixes says which fixes to write. Add --fix -o FILE.")
    parser = _chosen_parser(parser, profile)
    loaded = load_tools(tools, keep_invalid=True)
    with open_grammar() as grammar:
        findings = auditor.audit(loaded, grammar, parser)
        call_format = None if auditor.obstacle(grammar, parser) else format_of(parser)
        remaining = findings
        changes: list[_Change] = []
        if output:
            fixed_tools, changes = _fixed(loaded, grammar, parser, only, all_fixes)
            entries = [without_login(entry) for entry in written_entries(tools.files())]
            output.write([fixed_text(fixed_tools, entries)])
            remaining = auditor.audit(fixed_tools, grammar, parser)
    if as_json:
        listed = [finding.to_json() for finding in findings]
        print_json(_Report(listed, grammar.basis, changes, parser, call_format.name if call_format else None).to_json())
    else:
        _say_findings([finding for finding in findings if notes or finding.needs_action])
        if call_format is None:
            say(f"{count(len(loaded), 'tool')} read, and no call tested: {_tally(findings)}.")
        else:
            say(f"{count(len(loaded), 'tool')} tested on {grammar.basis}: {_tally(findings)}.")
            advice = "" if parser else " Many models write XML, which has other gaps: give --parser or --profile."
            say(f"Tested as {what_is_tested(parser)}.{advice}")
        hidden = sum(not finding.needs_action for finding in findings)
        if hidden and not notes:
            say(f"Not shown: {count(hidden, 'note')}, for which no action is needed. Add --notes to see all.")
        if output:
            _say_changes(output.path, changes, [] if only else remaining)
    sys.exit(1 if any(finding.severity == "error" for finding in remaining) else 0)


def _chosen_parser(parser: str | None, profile_name: str | None) -> str | None:
    """The tool parser that the options name, if any. A profile's may be a plugin's, which is not refused."""
    if profile_name is not None:
        if parser is not None:
            raise InputError("--parser and --profile each choose the tool parser. Give one of them.")
        profile = with_config_read(find_profile(profile_name))
        if named := parsers.named_in(profile.flags):
            return named
        raise InputError(f"The profile {profile.name} sets no tool-call-parser. Set one there, or give --parser.")
    if parser is not None and parser not in parsers.ALL:
        hint = did_you_mean(parser, parsers.ALL) or f" Those that can enforce are {', '.join(parsers.TAGGED)}."
        raise InputError(f"No tool parser named {show(parser)} is known.{hint}")
    return parser


def _fixed(
    tools: list[Tool], grammar: Grammar, parser: str | None, codes: tuple[str, ...], every_fix: bool
) -> tuple[list[Tool], list[_Change]]:
    """The tools with the fixes that were asked for, and what that changed."""
    fixed_tools = []
    changes = []
    for tool in tools:
        fixed, fixes = auditor.fix_tool(tool, grammar, parser, codes or None, every_fix=every_fix)
        fixed_tools.append(fixed)
        changes += [_Change(tool.name, fix.path, fix.summary, fix.meaning, fix.needs_agent_change) for fix in fixes]
    return fixed_tools, changes


def _tally(findings: list[AuditFinding]) -> str:
    """How many findings need action, and how many of those the typed level cures."""
    severities = Counter(finding.severity for finding in findings)
    tally = f"{count(severities['error'], 'error')} and {count(severities['warning'], 'warning')}"
    cured = sum(finding.needs_action and finding.typed_cures is True for finding in findings)
    return f"{tally}, of which typed cures {cured}" if cured else tally


def _say_changes(output: Path, changes: list[_Change], remaining: list[AuditFinding]) -> None:
    """What was written, and which fixes of the `remaining` findings were held back."""
    say(f"\nWrote {output}, with {count(len(changes), 'change')}{':' if changes else '.'}")
    for change in changes:
        say(f"  {change.tool}: {change.fix}\n    change in meaning: {change.meaning}")
        if change.needs_agent_change:
            say("    The agent must change: as it stands, the tool may reject or misread the new calls.")
    held_back = [
        (each.tool, fix) for each in remaining if each.needs_action for fix in each.fixes if fix.needs_agent_change
    ]
    if held_back:
        say("Not applied, since the tool may reject the calls until the agent changes (see --all-fixes):")
    for tool, fix in held_back:
        say(f"  {tool}: {fix.summary}\n    change in meaning: {fix.meaning}")


def _worst_first(findings: list[AuditFinding]) -> list[tuple[str | None, list[AuditFinding]]]:
    """Each tool with its findings. The tool with the most errors leads, and then that with the most warnings."""
    groups = [(tool, list(group)) for tool, group in groupby(findings, lambda finding: finding.tool)]

    def standing(group: list[AuditFinding]) -> tuple[int, int]:
        severities = Counter(finding.severity for finding in group)
        return -severities["error"], -severities["warning"]

    return sorted(groups, key=lambda pair: standing(pair[1]))


def _say_findings(findings: list[AuditFinding]) -> None:
    for tool, group in _worst_first(findings):
        say(tool or "all tools")
        invented = []  # these are many and alike, so they share a line
        for finding in group:
            if finding.code == "forces_invention":
                invented.append(field_name(finding.path))
                continue
            place = "" if finding.path is None else f" at {finding.path or '/'}"
            say(f"  {MARKS[finding.severity]} {finding.code}{place}: {finding.message}")
            if finding.example is not None:
                say(f"      example: {show(finding.example, 200)}")
            if finding.example_text is not None and finding.severity != "note":
                say(f"      written: {show(finding.example_text, 200)}")
            if finding.fix_advice:
                say(f"      fix: {finding.fix_advice}")
            say(f"      typed: {finding.typed_advice}")
        if invented:
            say(f"  · forces_invention: {', '.join(invented)} (required, with no default and no null)")
            say("      fix: make them nullable (the agent must change for this), and move their bounds out")
