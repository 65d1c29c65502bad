"""From what the user typed to its tools, in two steps, so that a front end can ask for consent between them."""

import asyncio
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from strictui.tool_sources.files import read_file
from strictui.tool_sources.mcp_servers import PREFIX, URL_SCHEMES, McpServer, typed_server
from strictui.tool_sources.server_file import ServerFile
from strictui.tool_sources.sets import ToolSet
from strictui.util.errors import InputError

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
