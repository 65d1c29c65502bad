"""`strictui check`: judges saved calls, with no server."""

import sys
from pathlib import Path

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say
from strictui.cli.tool_source import ToolRequest, load_tools, tools_option
from strictui.cli.turn import transcript_lines
from strictui.model.findings import Finding
from strictui.model.result import LaneResult
from strictui.report.turn import lone_view
from strictui.session.saved_calls import evaluate_saved
from strictui.util.jsondata import Json
from strictui.util.records import to_json

_LONGEST_ARGUMENTS = 200  # characters, since a file may hold many calls


@click.command()
@click.argument("calls", type=click.Path(path_type=Path))
@tools_option(required=True)
@json_option
def check(calls: Path, tools: ToolRequest, as_json: bool) -> None:
    """Judge saved CALLS offline. Exits 1 if one is invalid, or cannot be judged."""
    entries: list[Json] = []
    lines = []  # nothing is printed until the whole file has been read
    for place, case, result in evaluate_saved(calls, load_tools(tools)):
        entries += [entry | {"place": place} for entry in _entries(result)]
        if not as_json:
            lane = lone_view(case, result)
            lines += [f"{place}: {lane.verdict}", *transcript_lines(lane, _LONGEST_ARGUMENTS)]
    valid = sum(entry["valid"] for entry in entries)
    if as_json:
        print_json({"calls": entries})
    else:
        say("\n".join([*lines, f"{valid} of {len(entries)} calls are valid."]))
    sys.exit(0 if valid == len(entries) else 1)


def _entries(result: LaneResult) -> list[Json]:
    """The Call of each of a result's calls, and one for a failure that belongs to none of them."""
    entries = [result.call_json(index) for index in range(len(result.calls))]
    nameless = {"name": "", "arguments": result.text, "valid": False}
    if result.error:
        findings = to_json([Finding("unjudged", "error", result.error)])
        return [entry | {"findings": findings} for entry in entries or [nameless]]
    of_reply = result.findings_of(None)
    if any(finding.severity == "error" for finding in of_reply):  # such as a call that was left in the text
        entries.append(nameless | {"findings": to_json(of_reply)})
    return entries
