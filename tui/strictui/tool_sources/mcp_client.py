"""Asks one MCP server for its tools. It is the only code that talks to one, and it calls no tool."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

import anyio
import httpx2
from mcp import ClientSession, MCPError, types
from mcp.shared.dispatcher import CallOptions
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from pydantic import ValidationError

from strictui import __version__
from strictui.model.tools import MAX_TOOLS, tools_from
from strictui.tool_sources.mcp_servers import McpServer, ServerCommand
from strictui.tool_sources.sets import ToolSet
from strictui.tool_sources.transports import MAX_BYTES, Observed, Streams, UnusableServer, over_http, over_stdio
from strictui.util.errors import InputError
from strictui.util.jsondata import MAX_DEPTH, dumps, too_deep
from strictui.util.secrets import SHORTEST_KEY, Secrets, random_words, remember
from strictui.util.text import one_line

MAX_PAGES = 500
MAX_JUNK_LINES = 100
_STDERR_LINES = 6
_MAY_BE_SSE = (400, 404, 405)  # how a server of the older transport answers a POST to its stream
_US = types.Implementation(name="strictui", version=__version__)

# With no handler, the SDK's tracebacks would reach the terminal, with whatever the server sent.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())
    logging.getLogger(_name).propagate = False


async def list_tools(
    server: McpServer, seconds: float, warn: Callable[[str], None], *, keep_invalid: bool = False
) -> ToolSet:
    """A server's tools, or an InputError without its keys. A server that was started has ended by then."""
    remember(key for key in server.keys if len(key) >= SHORTEST_KEY)
    listing = _Listing(server, warn)
    try:
        with anyio.fail_after(seconds):
            await listing.run()
    except Exception as error:
        if listing.entries is None:  # or else only the goodbye failed
            # The cause is dropped, so that no traceback can show a URL or a header.
            raise InputError(listing.explain(error, seconds)) from None
    entries = listing.entries or []
    if too_deep(entries):
        raise InputError(f"{server.label}: its tools are nested deeper than the limit of {MAX_DEPTH} levels.")
    if not entries:
        return ToolSet(server.name, server.label, [], [f"{server.label} offers no tools."])
    return await asyncio.to_thread(_tool_set, server, entries, keep_invalid)


def _tool_set(server: McpServer, entries: list[Any], keep_invalid: bool) -> ToolSet:
    """A tool is never rewritten, since the model must see what an agent's would. One that holds a key is refused."""
    secrets = Secrets()
    notes = []
    kept = []
    for number, entry in enumerate(entries, 1):
        if not secrets.is_copied_in(dumps(entry)):
            kept.append(entry)
            continue
        name = entry.get("name") if isinstance(entry, dict) else None
        shown = one_line(secrets.without_copies(str(name or f"#{number}")), 60)
        notes.append(
            f"{server.label}: the tool {shown} is refused, because it holds one of your keys, which would reach the "
            "model and the store. Have the server leave that out."
        )
    if not kept:
        raise InputError("\n".join(notes))
    tools = tools_from(kept, server.label, keep_invalid=keep_invalid, on_note=notes.append)
    return ToolSet(server.name, server.label, tools, notes)


def _causes(error: BaseException) -> list[BaseException]:
    """An exception, or those inside the groups that the SDK's tasks wrap it in."""
    if isinstance(error, BaseExceptionGroup):
        return [cause for inner in error.exceptions for cause in _causes(inner)]
    return [error]


class _Listing:
    """One conversation with a server. `entries` are its tools as it wrote them, once all have come."""

    def __init__(self, server: McpServer, warn: Callable[[str], None]) -> None:
        self.entries: list[Any] | None = None
        self._server = server
        self._warn = warn
        self._observed = Observed()
        self._talking = anyio.CancelScope()

    async def run(self) -> None:
        connection = self._server.connection
        if isinstance(connection, ServerCommand):
            await self._talk(over_stdio(connection, self._observed))
            return
        try:
            await self._talk(over_http(connection, self._observed, sse=connection.only_sse))
        except Exception:
            if connection.only_sse or self._observed.initialized or self._observed.status not in _MAY_BE_SSE:
                raise
            await self._talk(over_http(connection, self._observed, sse=True))

    async def _talk(self, transport: AbstractAsyncContextManager[Streams]) -> None:
        async with transport as streams:
            dispatcher: JSONRPCDispatcher[Any] = JSONRPCDispatcher(*streams)
            async with ClientSession(dispatcher=dispatcher, client_info=_US, message_handler=self._hear) as session:
                with anyio.CancelScope() as self._talking:
                    capabilities = await self._greet(session)
                    self._observed.initialized = True
                    self._observed.status = None
                    revision = session.protocol_version if session.discover_result else None
                    self.entries = await _all_pages(dispatcher, revision, may_have_none=capabilities.tools is None)
        if self.entries is None:
            raise UnusableServer(self._junk_text())

    async def _greet(self, session: ClientSession) -> types.ServerCapabilities:
        """Revision 2026-07-28 replaced initialize. That still comes first, as an older server may hang on the other."""
        try:
            return (await session.initialize()).capabilities
        except MCPError as refusal:
            status = self._observed.status
            try:
                return (await session.discover()).capabilities
            except (MCPError, ValidationError):
                self._observed.status = status
                raise refusal from None

    async def _hear(self, message: object) -> None:
        """Keeps count of output that is not MCP. Many servers print a banner, so a little of it is no failure."""
        if not isinstance(message, ValidationError):
            return
        self._observed.junk_lines += 1
        if self._observed.junk_lines == 1:
            self._observed.first_junk = self._safe(str(message.errors()[0]["input"]))
            self._warn(f"{self._server.label} printed something that is not MCP: {self._observed.first_junk}")
        if self._observed.junk_lines >= MAX_JUNK_LINES:
            self._talking.cancel()

    def _junk_text(self) -> str:
        return (
            f'it printed "{self._observed.first_junk}", which is not MCP, and gave no tools. Check that it is an MCP '
            "server on stdio, with its log on standard error. One that listens on a port is mcp:URL."
        )

    def _hidden(self, text: str) -> str:
        """A server's words without its keys, or any value of its environment or headers."""
        connection = self._server.connection
        given = connection.env if isinstance(connection, ServerCommand) else connection.headers
        codes = random_words(" ".join(connection.argv)) if isinstance(connection, ServerCommand) else []
        return Secrets([*self._server.keys, *given.values(), *codes]).public_text(text)

    def _safe(self, text: str) -> str:
        return one_line(self._hidden(text))

    def explain(self, error: Exception, seconds: float) -> str:
        """The whole message for a failure, with the end of what the server wrote to standard error."""
        lines = [f"{self._server.label}: {self._cause(_causes(error), seconds)}"]
        written = self._hidden(self._observed.stderr.decode(errors="replace")).splitlines()
        if last := [one_line(line) for line in written if line.strip()][-_STDERR_LINES:]:
            lines += ["Its standard error ended with:", *(f"  {line}" for line in last)]
        return "\n".join(lines)

    def _cause(self, causes: list[BaseException], seconds: float) -> str:
        status = self._observed.status
        error = causes[0]
        is_command = isinstance(self._server.connection, ServerCommand)
        has_closed = isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED
        if self._observed.sent_too_much:
            return f"it sent more than the limit of {MAX_BYTES // 10**6} MB. Have it offer fewer or shorter tools."
        if isinstance(error, UnusableServer):
            return Secrets(self._server.keys).without_copies(str(error))
        if status in (401, 403):
            return (
                f"it answered {status}, so it wants a key, or another one. Give that in the headers of an mcpServers "
                "file. strictui does not log in with OAuth."
            )
        if status:
            return f"it answered HTTP {status}. Check that it is up, and the URL, which often ends in /mcp or /sse."
        if self._observed.junk_lines and (has_closed or isinstance(error, TimeoutError)):
            return self._junk_text()
        if isinstance(error, TimeoutError):
            return f"it gave no tools within {seconds:g} s. If it is only slow, raise the limit with --mcp-timeout."
        if has_closed and is_command:
            return "it ended before it gave its tools. Run its command yourself to see why."
        if unreached := next((cause for cause in causes if isinstance(cause, httpx2.TransportError)), None):
            why = self._safe(str(unreached)) or type(unreached).__name__
            return f"the connection failed: {why.rstrip('.')}. Check the URL, and that the server is running."
        if isinstance(error, ValidationError):  # whose text would quote a part of the reply, and so half of a key
            return "its answer to initialize is not what MCP prescribes. Check that it is an MCP server."
        why = self._safe(str(error)) or type(error).__name__
        return f"it gave no tools: {why.rstrip('.')}. Check that it is an MCP server, and how it is set up."


async def _page(dispatcher: JSONRPCDispatcher[Any], revision: str | None, cursors: list[Any]) -> dict[str, Any]:
    """The page after `cursors`. A server that had no initialize is told its `revision` with every request."""
    params: dict[str, Any] = {"cursor": cursors[-1]} if cursors else {}
    options: CallOptions = {"cancel_on_abandon": False}
    if revision:
        params["_meta"] = {
            types.PROTOCOL_VERSION_META_KEY: revision,
            types.CLIENT_INFO_META_KEY: _US.model_dump(by_alias=True, exclude_none=True),
            types.CLIENT_CAPABILITIES_META_KEY: {},
        }
        options["headers"] = {"mcp-protocol-version": revision, "mcp-method": "tools/list"}
    return await dispatcher.send_raw_request("tools/list", params or None, options)


async def _all_pages(dispatcher: JSONRPCDispatcher[Any], revision: str | None, *, may_have_none: bool) -> list[Any]:
    """The entries of every page, unchecked: the SDK's types would refuse a schema that the audit should explain."""
    entries: list[Any] = []
    cursors: list[Any] = []
    for _ in range(MAX_PAGES):
        try:
            page = await _page(dispatcher, revision, cursors)
        except MCPError as error:
            if may_have_none and not cursors and error.code == types.METHOD_NOT_FOUND:
                return []
            raise
        if not isinstance(page.get("tools"), list):
            raise UnusableServer("its answer to tools/list holds no list of tools. Check that it is an MCP server.")
        entries += page["tools"]
        if len(entries) > MAX_TOOLS:
            raise UnusableServer(f"it has more tools than the limit of {MAX_TOOLS:,}. Have it offer fewer.")
        cursor = page.get("nextCursor")
        if cursor in (None, ""):
            return entries
        if cursor in cursors:
            raise UnusableServer(
                "it gave the same cursor twice, so its list would never end. Correct the server's paging."
            )
        cursors.append(cursor)
    raise UnusableServer(f"its list is longer than the limit of {MAX_PAGES} pages. Have it put more tools on a page.")
