"""The --tools option, and those that go with it. Only here may `module:Name` be given, since importing runs code.

The app's first frame imports this module, so whatever reads a source is imported once one is named.
"""

from __future__ import annotations

import functools
import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from strictui.cli.options import Handler
from strictui.model.tools import Tool, tools_from
from strictui.playground.toolbox import MCP_SECONDS
from strictui.util.errors import InputError
from strictui.util.jsondata import Json

if TYPE_CHECKING:
    from strictui.tool_sources.sets import OnClash, ToolSet
    from strictui.tool_sources.sources import Servers

_SOURCES_HELP = "A tool file, a recording, an mcpServers file, mcp:COMMAND, mcp:URL or module:Name. Repeat it for more."
_MAX_MCP_SECONDS = 3600


@dataclass(frozen=True, repr=False)
class ToolRequest:
    """What the command line says of tools. A source may hold a key, so it is never shown as it was typed."""

    sources: tuple[str, ...] = ()
    trust_mcp: bool = False  # apart from --yes and --trust, which scripts give for a launch
    mcp_seconds: float = MCP_SECONDS
    on_clash: OnClash = "refuse"

    def files(self) -> list[Path]:
        """The sources that are plain files, and so can be read again."""
        return [Path(source) for source in dict.fromkeys(self.sources) if os.path.isfile(source)]


def source_options(handler: Handler) -> Handler:
    """Gives the handler one `tools` for these options and for its `sources`, which must be declared above it."""

    @click.option("--trust-mcp", is_flag=True, help="Allow the commands of an mcpServers file to run.")
    @click.option(
        "--mcp-timeout",
        type=click.IntRange(1, _MAX_MCP_SECONDS),
        default=MCP_SECONDS,
        metavar="SECONDS",
        help=f"How long an MCP server may take to list its tools; by default {MCP_SECONDS}.",
    )
    @click.option(
        "--on-clash",
        type=click.Choice(["refuse", "first", "prefix"]),
        default="refuse",
        help="Where different tools share a name: refuse (the default), keep the first, or prefix each source's name.",
    )
    @functools.wraps(handler)
    def with_tools(
        *args: Any, sources: tuple[str, ...], trust_mcp: bool, mcp_timeout: int, on_clash: OnClash, **options: Any
    ) -> Any:
        return handler(*args, tools=ToolRequest(sources, trust_mcp, mcp_timeout, on_clash), **options)

    return with_tools


def tools_option(about: str = _SOURCES_HELP, *, required: bool = False) -> Callable[[Handler], Handler]:
    """Gives the handler one `tools` for --tools and the options that go with it."""
    option = click.option("--tools", "sources", multiple=True, required=required, metavar="SOURCE", help=about)
    return lambda handler: option(source_options(handler))


def load_tools(request: ToolRequest, *, keep_invalid: bool = False) -> list[Tool]:
    return load_tool_set(request, keep_invalid=keep_invalid).tools


def load_tool_set(request: ToolRequest, *, keep_invalid: bool = False) -> ToolSet:
    """The tools of all the sources. Every file is read, and every question asked, before any server starts."""
    from strictui.tool_sources.sets import Clash, ToolSet, join

    found = [_read(source, request, keep_invalid) for source in dict.fromkeys(request.sources)]
    sets: list[ToolSet] = []
    notes: list[str] = []
    for each in found:
        if isinstance(each, ToolSet):
            sets.append(each)
        else:
            notes += each.notes
            sets += _listed(each, request, keep_invalid)
    try:
        joined = join(sets, request.on_clash)
    except Clash as clash:
        raise InputError(
            f"{clash}\nAdd --on-clash prefix to keep each under its source's name, or --on-clash first."
        ) from clash
    notes += joined.notes
    for note in notes:
        _warn(note)
    return replace(joined, notes=notes)


def _warn(note: str) -> None:
    from strictui.cli.output import tell

    tell(f"Warning: {note}")


def _read(source: str, request: ToolRequest, keep_invalid: bool) -> ToolSet | Servers:
    """A source's tools, or its servers once the user has agreed to them."""
    from strictui.tool_sources.mcp_servers import ServerFile
    from strictui.tool_sources.sets import ToolSet
    from strictui.tool_sources.sources import picked, read_source

    if _is_import(source):
        notes: list[str] = []
        tools = tools_from(_imported_functions(source), source, keep_invalid=keep_invalid, on_note=notes.append)
        return ToolSet(source, source, tools, notes)
    found = read_source(source, keep_invalid=keep_invalid)
    if isinstance(found, ServerFile):
        found = picked(found)
    if not isinstance(found, ToolSet) and found.question:
        from strictui.cli.serving import agree_to_servers

        agree_to_servers(found.question, given=request.trust_mcp)
    return found


def _listed(source: Servers, request: ToolRequest, keep_invalid: bool) -> list[ToolSet]:
    from strictui.cli.serving import run_until_signalled
    from strictui.tool_sources.sources import list_servers

    return run_until_signalled(list_servers(source, request.mcp_seconds, _warn, keep_invalid=keep_invalid))


def _is_import(source: str) -> bool:
    """Whether `source` is `module:Name`. A file of that name wins."""
    if not re.fullmatch(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*", source) or os.path.exists(source):
        return False
    module, _, name = source.partition(":")
    if module == "mcp":  # a server, unless the user has a module of that name, and there is no such command
        return not shutil.which(name) and (os.path.isfile("mcp.py") or os.path.isfile("mcp/__init__.py"))
    return True


def _imported_functions(source: str) -> list[Json]:
    """A function tool for each pydantic model that `module:Name` holds."""
    module, _, name = source.partition(":")
    sys.path.insert(0, os.getcwd())
    try:
        with redirect_stdout(sys.stderr):  # what the module prints must not spoil the JSON
            found = getattr(import_module(module), name)
        models = found if isinstance(found, list | tuple) else [found]
        functions = []
        for model in models:
            schema = model.model_json_schema()
            functions.append({"name": model.__name__, "description": schema.get("description"), "parameters": schema})
        return functions
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{source}: {type(error).__name__}: {error}. Name a pydantic model, or a list of them, "
            "in a module that strictui's Python can import from here."
        ) from error
    finally:
        sys.path.remove(os.getcwd())
