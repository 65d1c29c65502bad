import asyncio
import sys
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

import click

from strictui.api.http import Client, Refused
from strictui.cli.options import json_option, server_options
from strictui.cli.output import print_json, say, tell
from strictui.cli.serving import Serving
from strictui.cli.signals import run_until_signalled
from strictui.model.target import Target
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.tap.proxy import Tap
from strictui.tap.recording import NOTICE, Recording
from strictui.tap.watcher import TrafficEntry, Watcher
from strictui.util.text import count


@click.command()
@server_options
@click.option("--port", type=click.IntRange(0, 65535), help="By default, the first free one from 8787.")
@click.option("--record", type=click.Path(path_type=Path), metavar="F", help="Append each request to this suite.")
@json_option
def tap(target: Target, port: int | None, record: Path | None, as_json: bool) -> None:
    """Pass an agent's requests through to a server, and judge the replies, until signalled."""
    serving, recording = Serving(target), Recording(record) if record else None
    outcomes: Counter[str] = Counter()

    def show(entry: TrafficEntry) -> None:
        result = entry.result
        outcomes[result.outcome] += 1
        if sys.stderr.isatty():  # a pipe that nobody reads would fill, and stall the agent
            names, codes = (
                ", ".join(dict.fromkeys(each))
                for each in ([c.name for c in result.calls], [f.code for f in result.findings])
            )
            tell(f"{result.verdict}  {names}  {codes}  ({result.cost})")

    async def run() -> None:
        async with _attached(target) if target.url else serving.open() as server:
            passing = Tap(server.client.url, Watcher(show, tell))
            passing.watcher.recording, passing.watcher.probe = recording, server.client if server.probe else None
            try:
                await passing.start(port)
                if recording:
                    tell(f"Recording to {recording.path}. {NOTICE}")
                if as_json:
                    print_json({"url": passing.url, "base_url": f"{passing.url}/v1"})
                else:
                    say(f"Point your agent at {passing.url}/v1, which passes to {server.client.url}.")
                await asyncio.Event().wait()
            finally:
                await passing.stop()
                tell(
                    f"Judged {count(outcomes.total(), 'request')}"
                    + "".join(f", {n:,} {name}" for name, n in outcomes.items())
                    + "."
                )

    run_until_signalled(run(), signal_is_done=True)


@asynccontextmanager
async def _attached(target: Target) -> AsyncIterator[Server]:
    """The agent names the model and brings the key, so the tap needs neither."""
    async with AsyncExitStack() as stack:
        try:
            server = await stack.enter_async_context(Session().attached(replace(target, model=None), any_model=True))
        except Refused as refusal:
            tell(f"Mask cost is n/a: {refusal}")
            server = Server(Client(target.url or ""), "")
            stack.push_async_callback(server.client.close)
        yield server
