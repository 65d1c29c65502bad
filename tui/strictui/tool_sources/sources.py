"""From what the user typed to its tools, in two steps, so that a front end can ask for consent between them.

The first step tells a tool file, a suite and a file of MCP servers apart, and reads each. It starts and reaches
nothing.
"""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import Any

from strictui.api.bfcl_lines import is_bfcl_line
from strictui.api.cases import is_batch_line, is_request, placed_cases
from strictui.model.case import Case
from strictui.model.tools import MAX_TOOLS, Tool, tools_from
from strictui.tool_sources.mcp_servers import PREFIX, URL_SCHEMES, McpServer, ServerFile, typed_server
from strictui.tool_sources.sets import ToolSet
from strictui.util.documents import read_entries
from strictui.util.errors import InputError
from strictui.util.jsondata import dumps
from strictui.util.text import one_line

_SERVERS_AT_ONCE = 4


@dataclass(frozen=True)
class Servers:
    """A source whose tools are still to be listed."""

    servers: list[McpServer]
    notes: Sequence[str] = ()
    file: ServerFile | None = None  # that named them

    @property
    def question(self) -> str | None:
        """What the user must agree to first, if anything."""
        asked = [server for server in self.servers if server.needs_consent_to]
        if not (asked and self.file):
            return None
        lines = [f"• {' '.join(server.name.split())}: {server.needs_consent_to}" for server in asked]
        return "\n".join([f"To list its tools, {self.file.path} asks strictui to do this:", *lines])


def picked(file: ServerFile, names: Sequence[str] = ()) -> Servers:
    return Servers(*file.pick(names), file)


def file_of(source: str) -> tuple[Path, list[str]]:
    """The path of `FILE` or `FILE#A,B`, and the names of the servers that it picks. A file of the whole name wins."""
    source = os.path.expanduser(source)
    path, has_names, names = source.rpartition("#")
    if not has_names or os.path.exists(source) or not os.path.exists(path):
        return Path(source), []
    return Path(path), [name.strip() for name in names.split(",") if name.strip()]


def read_source(source: str, *, keep_invalid: bool = False) -> ToolSet | Servers | ServerFile:
    """A file's tools, the servers to ask, or a file whose servers are still to be picked. Nothing is started."""
    if not os.path.exists(source):
        if source.startswith(PREFIX):
            return Servers([typed_server(source)])
        if source.lower().startswith(URL_SCHEMES):
            raise InputError("No file is fetched from a URL. If this is an MCP server, write mcp: before it.")
    path, names = file_of(source)
    found = read_file(path, keep_invalid=keep_invalid)
    if not names:
        return found
    if isinstance(found, ServerFile):
        return picked(found, names)
    raise InputError(f"{path}: it is not an mcpServers file, so # picks nothing in it. Leave that out.")


async def list_servers(
    source: Servers, seconds: float, warn: Callable[[str], None], *, keep_invalid: bool = False
) -> list[ToolSet]:
    """Each server's tools. If any fails, the error names all that did. The caller has asked the source's question."""
    # The SDK takes over a second to import, in which a screen must go on.
    await asyncio.to_thread(import_module, "strictui.tool_sources.mcp_client")
    from strictui.tool_sources.mcp_client import list_tools

    turns = asyncio.Semaphore(_SERVERS_AT_ONCE)

    async def attempt(server: McpServer) -> ToolSet | InputError:
        async with turns:
            try:
                return await list_tools(server, seconds, warn, keep_invalid=keep_invalid)
            except InputError as error:
                return error

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(attempt(server)) for server in source.servers]
    outcomes = [task.result() for task in tasks]
    sets = [outcome for outcome in outcomes if isinstance(outcome, ToolSet)]
    failures = [str(outcome) for outcome in outcomes if isinstance(outcome, InputError)]
    if failures and sets and source.file:
        failures.append(
            f"To go on with the others, name them: {source.file.path}#{','.join(each.name for each in sets)}"
        )
    if failures:
        raise InputError("\n".join(failures))
    if not any(each.tools for each in sets):
        raise InputError(f"{', '.join(each.label for each in sets)}: no tool is on offer there. Name another source.")
    return sets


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
