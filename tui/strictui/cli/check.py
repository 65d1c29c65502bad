import sys
from pathlib import Path

import click

from strictui.cli.options import json_option, tools_help
from strictui.cli.output import finding_line, print_json, say
from strictui.cli.tool_source import load_tools
from strictui.session.saved_calls import evaluate_saved
from strictui.util.jsondata import Json
from strictui.util.text import one_line


@click.command()
@click.argument("calls", type=click.Path(path_type=Path))
@click.option("--tools", metavar="F", required=True, help=tools_help)
@json_option
def check(calls: Path, tools: str, as_json: bool) -> None:
    """Judge saved CALLS offline. Exits 1 if one is invalid."""
    entries: list[Json] = []
    lines = []
    for place, result in evaluate_saved(calls, load_tools(tools)):
        own = [result.call_json(index) for index in range(len(result.calls))]
        if not own and result.outcome == "invalid":  # a call that was cut off, or left in the text
            findings = [finding.to_json() for finding in result.findings]
            own = [{"name": "", "arguments": result.text, "valid": False, "findings": findings}]
        entries += [entry | {"place": place} for entry in own]
        lines.append(f"{place}: {result.verdict}")
        for index, call in enumerate(result.calls):
            lines.append(f"  {call.name} {one_line(call.arguments)}")
            lines += [f"    {finding_line(finding)}" for finding in result.findings_of(index)]
        lines += [f"  {finding_line(finding)}" for finding in result.findings_of(None)]
    valid = sum(entry["valid"] for entry in entries)
    if as_json:
        print_json({"calls": entries})
    else:
        say("\n".join([*lines, f"{valid} of {len(entries)} calls are valid."]))
    sys.exit(0 if valid == len(entries) else 1)
