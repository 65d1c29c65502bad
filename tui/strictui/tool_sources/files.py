"""Tells a tool file, a suite and a file of MCP servers apart, and reads each. Nothing is started or reached."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any

from strictui.api.bfcl_lines import is_bfcl_line
from strictui.api.cases import is_batch_line, is_request, placed_cases
from strictui.model.case import Case
from strictui.model.tools import MAX_TOOLS, Tool, tools_from
from strictui.tool_sources.server_file import ServerFile
from strictui.tool_sources.sets import ToolSet
from strictui.util.documents import read_entries
from strictui.util.errors import InputError
from strictui.util.jsondata import dumps
from strictui.util.text import one_line


def read_file(path: Path, *, keep_invalid: bool = False) -> ToolSet | ServerFile:
    entries = read_entries(path)
    first = list(islice(entries, 2))
    if not first:
        raise InputError(f"{path}: it is empty. Give a file of tools, a recording or an mcpServers file.")
    document = first[0][1]
    if _is_suite(document, has_more=len(first) > 1):
        return _tools_of_suite((case for _, case in placed_cases(chain(first, entries), path)), path, keep_invalid)
    if len(first) > 1:
        document = [record for _, record in chain(first, entries)]
    elif servers := ServerFile.within(document, path):
        return servers
    notes: list[str] = []
    tools = tools_from(document, path, keep_invalid=keep_invalid, on_note=notes.append)
    return ToolSet(path.stem, str(path), tools, notes, path)


def _is_suite(first: Any, *, has_more: bool) -> bool:
    """Whether a file with this first record is read as requests. One plain request is read as a tool file."""
    if not is_request(first):
        return False
    return has_more or "strictui" in first or is_batch_line(first) or is_bfcl_line(first)


def _tools_of_suite(cases: Iterable[Case], path: Path, keep_invalid: bool) -> ToolSet:
    """Each tool as it was last offered, since a recording's last request is the nearest to today's agent."""
    latest: dict[str, Tool] = {}
    last_request: dict[str, int] = {}
    schemas: dict[str, set[int]] = {}  # the hashes of each tool's schemas
    unreadable: dict[str, str] = {}
    built_in: set[str] = set()
    for number, case in enumerate(cases, 1):
        built_in.update(case.built_in_tools)
        for name, tool in case.tools.items():
            if tool.fault and name in latest and not latest[name].fault:
                unreadable[name] = f"{path}: a tool of request {number} was left out: {one_line(tool.problem or '')}"
                continue
            latest[name] = tool
            last_request[name] = number
            schemas.setdefault(name, set()).add(hash(dumps(tool.schema)))
        if len(latest) > MAX_TOOLS:
            raise InputError(f"{path}: its requests offer more tools than the limit of {MAX_TOOLS:,}. Split it.")
    notes = list(unreadable.values())
    if built_in:
        notes.append(f"{path}: these built-in tools have no schema, and are left out: {', '.join(sorted(built_in))}.")
    if not latest:
        raise InputError("\n".join([f"{path}: none of its requests offers a tool. Name another source.", *notes]))
    notes += [
        f"{path}: {one_line(name, 60)} has {len(seen)} schemas. The last was taken, from request {last_request[name]}."
        for name, seen in schemas.items()
        if len(seen) > 1
    ]
    tools = tools_from(
        [tool.to_json() for tool in latest.values()], path, keep_invalid=keep_invalid, on_note=notes.append
    )
    return ToolSet(path.stem, str(path), tools, notes)
