"""`strictui check`: judges saved calls, with no server."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click
from msgspec.structs import replace

from strictui.api import chat
from strictui.api.saved_replies import SHAPES, saved_replies
from strictui.cli.options import json_option
from strictui.cli.output import print_json, say
from strictui.cli.tool_source import ToolRequest, load_tools, tools_option
from strictui.cli.turn import transcript_lines
from strictui.lanes.base import Answer
from strictui.model.case import Case
from strictui.model.findings import Finding
from strictui.model.reply import Reply
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.report.turn import lone_view
from strictui.session.evaluate import Observation, evaluate
from strictui.util.errors import InputError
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
    for place, case, result in _evaluate_saved(calls, load_tools(tools)):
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


def _evaluate_saved(path: Path, tools: list[Tool]) -> Iterator[tuple[str, Case, LaneResult]]:
    """The place, case and result of each entry of a file. One that has a `prompt` has its values checked too."""
    unusable = {tool.name for tool in tools if tool.problem}
    empty = True
    for place, reply, prompt in saved_replies(path):
        empty = False
        case = chat.new_case(prompt, tools)
        for choice_place, choice in _choices(reply, place):
            for part in _parts(choice, unusable):
                yield choice_place, case, evaluate(case, Observation(Answer(part), attempts=[]))
    if empty:
        raise InputError(f"{path}: it holds no calls. {SHAPES}")


def _choices(reply: Reply, place: str) -> list[tuple[str, Reply]]:
    if not reply.other_choices:
        return [(place, reply)]
    choices = [replace(reply, other_choices=[]), *reply.other_choices]
    return [(f"{place}, choice {number}", choice) for number, choice in enumerate(choices, 1)]


def _parts(reply: Reply, unusable: set[str]) -> list[Reply]:
    """A reply, in two parts if it also calls tools that cannot be used, so that its other calls are still judged."""
    judged = [call for call in reply.calls if call.name not in unusable]
    unjudged = [call for call in reply.calls if call.name in unusable]
    if not judged or not unjudged:
        return [reply]
    return [replace(reply, calls=judged), Reply(calls=unjudged)]
