"""The SDK's ways of reaching a server, and what each sees that can explain a failure."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from strictui.engine.process import SCRIPTS, inherited_environment
from strictui.engine.scripts.watchdog import TOO_MUCH
from strictui.tool_sources.mcp_servers import Endpoint, ServerCommand
from strictui.util.files import MAX_CHARACTERS

MAX_BYTES = MAX_CHARACTERS  # of all that a server sends
_KEPT_BYTES = 65536
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
Streams = tuple[Any, Any]


class UnusableServer(Exception):
    """A server cannot give its tools. The text is the cause and the fix, and may still hold a key."""


@dataclass
class Observed:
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
        raise UnusableServer(f"its folder {command.cwd} does not exist. Correct its cwd.")
    if os.sep in name:
        name = os.path.join(command.cwd or "", name)
    if found := shutil.which(name, path=env.get("PATH")):
        return os.path.abspath(found)
    if "=" in name:
        raise UnusableServer(
            "no shell runs the command. To set a variable, begin with env, as in mcp:env NAME=VALUE ..."
        )
    if os.path.isfile(name):
        raise UnusableServer(
            f"{name} is not a program. Put its interpreter before it or, if it is an mcpServers file, leave out mcp:."
        )
    raise UnusableServer(f"the command {name} was not found. Install it, or give its whole path.")


@asynccontextmanager
async def over_stdio(command: ServerCommand, observed: Observed) -> AsyncIterator[Streams]:
    """Starts a server under the watchdog, since the SDK leaves running the children of a server that ends by itself."""
    env = inherited_environment() | command.env
    argv = [_program(command, env), *command.argv[1:]]
    watchdog = ["-E", "-P", str(SCRIPTS / "watchdog.py"), f"--talk={MAX_BYTES}", *argv]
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
async def over_http(endpoint: Endpoint, observed: Observed, *, sse: bool) -> AsyncIterator[Streams]:
    received = 0
    # The SDK's transports would only log these failures, and go on waiting.
    failure: asyncio.Queue[Exception] = asyncio.Queue()

    def allows(size: int) -> bool:
        nonlocal received
        received += size
        if received > MAX_BYTES:
            observed.sent_too_much = True
            failure.put_nowait(ConnectionAbortedError())
        return not observed.sent_too_much

    async def watch(response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _CountedBody(response.stream, allows)
        if response.headers.pop("Content-Encoding", "identity") != "identity":  # whose true size cannot be counted
            failure.put_nowait(UnusableServer("it compresses its answers, though it was asked not to. Turn that off."))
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
        transport: AbstractAsyncContextManager[Streams]
        if sse:
            transport = sse_client(endpoint.url, httpx_client_factory=same_client, max_sse_event_size=MAX_BYTES)
        else:
            await stack.enter_async_context(client)
            transport = streamable_http_client(endpoint.url, http_client=client, max_sse_event_size=MAX_BYTES)
        async with transport as streams, asyncio.TaskGroup() as group:
            watcher = group.create_task(raise_failure())
            yield streams
            watcher.cancel()
