"""`strictui tap`: passes an agent's requests to a server, and judges the replies."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import click
from msgspec.structs import replace

from strictui.api.http import Client, Refused
from strictui.cli.options import json_option, server_options
from strictui.cli.output import print_json, say, tell
from strictui.cli.serving import Serving, run_until_signalled, telling_policy_news
from strictui.model.result import LaneResult
from strictui.model.target import Target
from strictui.report.words import cost, verdict
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.tap.client_settings import ClientSetting, client_settings
from strictui.tap.proxy import Tap
from strictui.tap.recording import NOTICE, Recording
from strictui.tap.watcher import TrafficEntry, Watcher
from strictui.util.errors import InputError
from strictui.util.text import count


@click.command()
@server_options
@click.option("--port", type=click.IntRange(0, 65535), help="The port; by default the first free one from 8787.")
@click.option(
    "--record", type=click.Path(path_type=Path), metavar="F", help="Append each request to this file of cases."
)
@json_option
def tap(target: Target, port: int | None, record: Path | None, as_json: bool) -> None:
    """Pass an agent's requests through to a server, and judge the replies, until signalled."""
    serving = Serving(target)
    recording = Recording(record) if record else None

    async def run() -> None:
        async with _attached(target) if target.url else serving.open() as server:
            await _pass_requests(server, target.model or server.model, port, recording, as_json)

    try:
        run_until_signalled(run(), signal_is_done=True)
    except SystemExit:  # it was signalled
        if recording and recording.lost.total:
            lacking = count(recording.lost.total, "request")
            raise InputError(f"{recording.path} lacks {lacking}, as listed above. The rest of it is whole.") from None
        raise


async def _pass_requests(
    server: Server, model: str, port: int | None, recording: Recording | None, as_json: bool
) -> None:
    """Runs until it is cancelled."""
    watcher = Watcher(_show, _tell_if_possible)
    watcher.recording = recording
    watcher.probe = server.client if server.probe else None
    proxy = Tap(server.client.url, watcher)
    try:
        await proxy.start(port)
        if recording:
            tell(f"Recording to {recording.path}. {NOTICE}")
        settings = client_settings(proxy.url, model, server)
        if as_json:
            clients = [setting.to_json() for setting in settings]
            print_json({"url": proxy.url, "base_url": f"{proxy.url}/v1", "clients": clients})
        else:
            address = f"Point your agent at {proxy.url}/v1, which passes to {server.client.url}."
            say("\n".join([address, *_setting_lines(settings), ""]))
        await asyncio.Event().wait()
    finally:
        try:
            await proxy.stop()
        finally:  # a second signal cuts the stop short, but neither the writing nor the account
            _tell_account(watcher)


def _setting_lines(settings: list[ClientSetting]) -> list[str]:
    """Each setting on a line by itself, under a shell comment, so that it can be selected and pasted."""
    lines = ["For a common client, paste its line into the shell that starts your agent."]
    for setting in settings:
        lines += ["", f"# {setting.client} ({setting.api} API). {setting.note}".rstrip(), setting.setting]
    return lines


def _tell_account(watcher: Watcher) -> None:
    lines = watcher.tally.lines()
    if watcher.recording:
        watcher.recording.wait()
        lines += watcher.recording.lines()
    _tell_if_possible("\n".join(lines))


def _tell_if_possible(text: str) -> None:
    """Standard error may be closed, or on the disk that has just filled. Neither may fail an agent's request."""
    with suppress(OSError):
        tell(text)


def _show(entry: TrafficEntry) -> None:
    if sys.stderr.isatty():  # a pipe that nobody reads would fill, and stall the agent
        _tell_if_possible(_line(entry.result))


def _line(result: LaneResult) -> str:
    tools = ", ".join(result.calls_by_tool)
    codes = ", ".join(dict.fromkeys(finding.code for finding in result.findings))
    return f"{verdict(result.word)}  {tools}  {codes}  ({cost(result)})"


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
        await stack.enter_async_context(telling_policy_news(server))
        yield server
