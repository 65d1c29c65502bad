"""Asks one MCP server for its tools. It is the only code that talks to one, and it calls no tool."""

import asyncio
import logging
import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2
from mcp import ClientSession, MCPError, types
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.dispatcher import CallOptions
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from pydantic import ValidationError

from strictui import __version__
from strictui.engine.process import SCRIPTS, inherited_environment
from strictui.engine.scripts.watchdog import TOO_MUCH
from strictui.model.tools import MAX_TOOLS, tools_from
from strictui.tool_sources.mcp_servers import Endpoint, McpServer, ServerCommand
from strictui.tool_sources.sets import ToolSet
from strictui.util.errors import InputError
from strictui.util.files import MAX_CHARACTERS
from strictui.util.jsondata import MAX_DEPTH, dumps, too_deep
from strictui.util.secrets import SHORTEST_KEY, Secrets, random_words, remember
from strictui.util.text import one_line

_MAX_BYTES = MAX_CHARACTERS  # of all that a server sends
_KEPT_BYTES = 65536
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_Streams = tuple[Any, Any]

MAX_PAGES = 500
MAX_JUNK_LINES = 100
_STDERR_LINES = 6
_MAY_BE_SSE = (400, 404, 405)  # how a server of the older transport answers a POST to its stream
_US = types.Implementation(name="strictui", version=__version__)


class _UnusableServer(Exception):
    """A server cannot give its tools. The text is the cause and the fix, and may still hold a key."""


@dataclass
class _Observed:
    """What a server did beside talking MCP."""

    stderr: bytes = b""  # its end
    junk_lines: int = 0  # of output that was not MCP
    first_junk: str = ""
    status: int | None = None  # of the last HTTP request that was refused
    initialized: bool = False
    sent_too_much: bool = False


def _program(command: ServerCommand, env: dict[str, str]) -> str:
    """The path of a command's program. Raises Unusable if there is none."""
    name = os.path.expanduser(command.argv[0])
    if command.cwd and not os.path.isdir(command.cwd):
        raise _UnusableServer(f"its folder {command.cwd} does not exist. Correct its cwd.")
    if os.sep in name:
        name = os.path.join(command.cwd or "", name)
    if found := shutil.which(name, path=env.get("PATH")):
        return os.path.abspath(found)
    if "=" in name:
        raise _UnusableServer(
            "no shell runs the command. To set a variable, begin with env, as in mcp:env NAME=VALUE ..."
        )
    if os.path.isfile(name):
        raise _UnusableServer(
            f"{name} is not a program. Put its interpreter before it or, if it is an mcpServers file, leave out mcp:."
        )
    raise _UnusableServer(f"the command {name} was not found. Install it, or give its whole path.")


@asynccontextmanager
async def _over_stdio(command: ServerCommand, observed: _Observed) -> AsyncIterator[_Streams]:
    """Starts a server under the watchdog, since the SDK leaves running the children of a server that ends by itself."""
    env = inherited_environment() | command.env
    argv = [_program(command, env), *command.argv[1:]]
    watchdog = ["-E", "-P", str(SCRIPTS / "watchdog.py"), f"--talk={_MAX_BYTES}", *argv]
    parameters = StdioServerParameters(command=sys.executable, args=watchdog, env=env, cwd=command.cwd)
    # A pipe and not a file, since a server may print its keys.
    reading, writing = os.pipe()
    os.set_blocking(reading, False)

    def keep_stderr() -> None:
        with suppress(BlockingIOError):
            observed.stderr += os.read(reading, _KEPT_BYTES)
        if TOO_MUCH.encode() in observed.stderr:
            observed.sent_too_much = True
            observed.stderr = b""
        if len(observed.stderr) > _KEPT_BYTES:  # cut at a line's end, so that no half of a key is left
            observed.stderr = observed.stderr[-_KEPT_BYTES:].partition(b"\n")[2]

    loop = asyncio.get_running_loop()
    loop.add_reader(reading, keep_stderr)
    try:
        with open(writing, "w") as stderr:
            async with stdio_client(parameters, stderr) as streams:
                yield streams
    finally:
        loop.remove_reader(reading)
        keep_stderr()
        os.close(reading)


class _CountedBody(httpx2.AsyncByteStream):
    """A response's body, which ends early once `allows` refuses a number of bytes."""

    def __init__(self, body: httpx2.AsyncByteStream, allows: Callable[[int], bool]) -> None:
        self._body = body
        self._allows = allows

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._body:
            if not self._allows(len(chunk)):
                return
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()


@asynccontextmanager
async def _over_http(endpoint: Endpoint, observed: _Observed, *, sse: bool) -> AsyncIterator[_Streams]:
    received = 0
    # The SDK's transports would only log these failures, and go on waiting.
    failure: asyncio.Queue[Exception] = asyncio.Queue()

    def allows(size: int) -> bool:
        nonlocal received
        received += size
        if received > _MAX_BYTES:
            observed.sent_too_much = True
            failure.put_nowait(ConnectionAbortedError())
        return not observed.sent_too_much

    async def watch(response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _CountedBody(response.stream, allows)
        if response.headers.pop("Content-Encoding", "identity") != "identity":  # whose true size cannot be counted
            failure.put_nowait(_UnusableServer("it compresses its answers, though it was asked not to. Turn that off."))
        # A streamable server may refuse the GET for its own messages, and the DELETE of a session.
        if response.is_error and (sse or response.request.method == "POST"):
            observed.status = response.status_code
            if sse:
                failure.put_nowait(ConnectionRefusedError())

    async def raise_failure() -> None:
        raise await failure.get()

    client = httpx2.AsyncClient(
        headers=endpoint.headers,
        timeout=None,  # the listing as a whole has a limit
        event_hooks={"response": [watch]},
        trust_env=httpx2.URL(endpoint.url).host not in _LOOPBACK,  # a proxy cannot reach this machine's own ports
    )
    client.headers["Accept-Encoding"] = "identity"

    def same_client(*_: Any, **__: Any) -> httpx2.AsyncClient:
        return client

    async with AsyncExitStack() as stack:
        transport: AbstractAsyncContextManager[_Streams]
        if sse:
            transport = sse_client(endpoint.url, httpx_client_factory=same_client, max_sse_event_size=_MAX_BYTES)
        else:
            await stack.enter_async_context(client)
            transport = streamable_http_client(endpoint.url, http_client=client, max_sse_event_size=_MAX_BYTES)
        async with transport as streams, asyncio.TaskGroup() as group:
            watcher = group.create_task(raise_failure())
            yield streams
            watcher.cancel()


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
        self._observed = _Observed()
        self._talking = anyio.CancelScope()

    async def run(self) -> None:
        connection = self._server.connection
        if isinstance(connection, ServerCommand):
            await self._talk(_over_stdio(connection, self._observed))
            return
        try:
            await self._talk(_over_http(connection, self._observed, sse=connection.only_sse))
        except Exception:
            if connection.only_sse or self._observed.initialized or self._observed.status not in _MAY_BE_SSE:
                raise
            await self._talk(_over_http(connection, self._observed, sse=True))

    async def _talk(self, transport: AbstractAsyncContextManager[_Streams]) -> None:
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
            raise _UnusableServer(self._junk_text())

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
            return f"it sent more than the limit of {_MAX_BYTES // 10**6} MB. Have it offer fewer or shorter tools."
        if isinstance(error, _UnusableServer):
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
            raise _UnusableServer("its answer to tools/list holds no list of tools. Check that it is an MCP server.")
        entries += page["tools"]
        if len(entries) > MAX_TOOLS:
            raise _UnusableServer(f"it has more tools than the limit of {MAX_TOOLS:,}. Have it offer fewer.")
        cursor = page.get("nextCursor")
        if cursor in (None, ""):
            return entries
        if cursor in cursors:
            raise _UnusableServer(
                "it gave the same cursor twice, so its list would never end. Correct the server's paging."
            )
        cursors.append(cursor)
    raise _UnusableServer(f"its list is longer than the limit of {MAX_PAGES} pages. Have it put more tools on a page.")
