"""A load run in a process of its own, for the app.

In the app's process, every frame would delay the replies that are being timed, and they would delay every key. The
child is given its order on standard input, stores the run as `strictui load` does, and writes a line at each step.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from strictui.api.http import Client
from strictui.runs.bench.suite import open_suite
from strictui.runs.load.plan import LoadOptions
from strictui.runs.load.runner import begin_load
from strictui.runs.store.runs import open_store
from strictui.session.server import Server, attach
from strictui.util.errors import EngineError, StrictuiError
from strictui.util.jsondata import Json, dumps, loads
from strictui.util.logs import log_unexpected
from strictui.util.paths import SHIPPED_NAME
from strictui.util.records import Record


class _Order(Record, frozen=True):
    """What the child is to do. It holds the server's key, and so goes through a pipe."""

    url: str
    key: str | None
    model: str
    launch_flags: Json
    concurrency: list[int]
    seconds: float


class LoadProgress(Record, frozen=True):
    """What the child tells as each step begins, or else why it failed."""

    run: str = ""  # its name
    step: str = ""
    time_left: str = ""
    problem: str = ""


async def load_apart(server: Server, options: LoadOptions, on_step: Callable[[LoadProgress], None]) -> None:
    """Does a load run of the shipped suite in the usual lanes. Cancel it to stop it."""
    client = server.client
    order = _Order(
        client.url, client.key, server.model, server.launch_flags, list(options.concurrency), options.seconds
    )
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        start_new_session=True,
    )
    assert child.stdin and child.stdout
    try:
        child.stdin.write(_line(order))
        async for line in child.stdout:
            progress = LoadProgress.from_json(loads(line.decode()))
            if progress.problem:
                raise EngineError(progress.problem)
            on_step(progress)
        if status := await child.wait():
            raise EngineError(f"The load test's process ended with status {status}. What it measured is stored.")
    finally:
        with suppress(ProcessLookupError):
            child.kill()  # each spell is committed as it ends, and the server drops a request whose connection closes
        child.stdin.close()
        await child.wait()


def _line(record: Record) -> bytes:
    return dumps(record.to_json(), ascii_only=True).encode() + b"\n"


# The child


def _tell(progress: LoadProgress) -> None:
    sys.stdout.buffer.write(_line(progress))
    sys.stdout.buffer.flush()


def _end_with_the_app() -> None:
    """The pipe closes however the app ends, so no load outlives it."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


async def _carry_out(order: _Order) -> None:
    client = Client(order.url, order.key)
    try:
        server = await attach(client, order.model)
        server.launch_flags = order.launch_flags
        options = LoadOptions(concurrency=tuple(order.concurrency), seconds=order.seconds)
        with open_store() as store:
            runner = await begin_load(store, server, open_suite(SHIPPED_NAME), options)
            runner.on_step = lambda: _tell(LoadProgress(runner.run.name, str(runner.step), runner.time_left))
            await runner.finish()
    finally:
        await client.close()


def _main() -> None:
    order = _Order.from_json(loads(sys.stdin.readline()))
    threading.Thread(target=_end_with_the_app, daemon=True).start()
    try:
        asyncio.run(_carry_out(order))
    except StrictuiError as error:
        _tell(LoadProgress(problem=str(error)))
    except Exception as error:
        _tell(LoadProgress(problem=log_unexpected(error)))


if __name__ == "__main__":
    _main()
