"""The SDK's ways of reaching a server, and what each sees that can explain a failure."""

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from strictui.engine.process import SCRIPTS, inherited_environment
from strictui.session.tool_sources.servers import Command, Endpoint
from strictui.util.files import MAX_CHARACTERS

_KEPT_BYTES = 65536
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
Streams = tuple[Any, Any]


class Unusable(Exception):
    """A server cannot give its tools. The text is the cause and the fix, and may still hold a key."""


@dataclass
class Observed:
    """What a server did beside talking MCP."""

    stderr: bytes = b""  # its end
    junk_lines: int = 0  # of output that was not MCP
    first_junk: str = ""
    status: int | None = None  # of the last HTTP request that was refused
    initialized: bool = False


def _program(command: Command, env: dict[str, str]) -> str:
    """The path of a command's program. Raises Unusable if there is none."""
    name = os.path.expanduser(command.argv[0])
    if command.cwd and not os.path.isdir(command.cwd):
        raise Unusable(f"its folder {command.cwd} does not exist. Correct its cwd.")
    if os.sep in name:
        name = os.path.join(command.cwd or "", name)
    if found := shutil.which(name, path=env.get("PATH")):
        return os.path.abspath(found)
    if "=" in name:
        raise Unusable("no shell runs the command. To set a variable, begin with env, as in mcp:env NAME=VALUE ...")
    if os.path.isfile(name):
        raise Unusable(
            f"{name} is not a program. Put its interpreter before it or, if it is an mcpServers file, leave out mcp:."
        )
    raise Unusable(f"the command {name} was not found. Install it, or give its whole path.")


@asynccontextmanager
async def over_stdio(command: Command, observed: Observed) -> AsyncIterator[Streams]:
    """Starts a server under the watchdog, since the SDK leaves running the children of a server that ends by itself."""
    env = inherited_environment() | command.env
    watchdog = ["-E", "-P", str(SCRIPTS / "watchdog.py"), "--talk", _program(command, env), *command.argv[1:]]
    parameters = StdioServerParameters(command=sys.executable, args=watchdog, env=env, cwd=command.cwd)
    # A pipe and not a file, since a server may print its keys.
    reading, writing = os.pipe()
    os.set_blocking(reading, False)

    def keep_stderr() -> None:
        with suppress(BlockingIOError):
            observed.stderr += os.read(reading, _KEPT_BYTES)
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


@asynccontextmanager
async def over_http(endpoint: Endpoint, observed: Observed, *, sse: bool) -> AsyncIterator[Streams]:
    async def keep_status(response: httpx2.Response) -> None:
        # A streamable server may refuse the GET for its own messages, and the DELETE of a session.
        if response.is_error and (sse or response.request.method == "POST"):
            observed.status = response.status_code
            if sse:  # whose transport would only log it, and go on waiting
                refused.set()

    async def fail_once_refused() -> None:
        await refused.wait()
        raise ConnectionRefusedError

    refused = asyncio.Event()
    client = httpx2.AsyncClient(
        headers=endpoint.headers,
        timeout=None,  # the listing as a whole has a limit
        event_hooks={"response": [keep_status]},
        trust_env=httpx2.URL(endpoint.url).host not in _LOOPBACK,  # a proxy cannot reach this machine's own ports
    )
    if not sse:
        transport = streamable_http_client(endpoint.url, http_client=client, max_sse_event_size=MAX_CHARACTERS)
        async with client, transport as streams:
            yield streams
        return

    def same_client(*_: Any, **__: Any) -> httpx2.AsyncClient:
        return client

    transport = sse_client(endpoint.url, httpx_client_factory=same_client, max_sse_event_size=MAX_CHARACTERS)
    async with transport as streams, asyncio.TaskGroup() as group:
        watcher = group.create_task(fail_once_refused())
        yield streams
        watcher.cancel()
