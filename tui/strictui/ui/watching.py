"""Keeps the link true to a server that is up: meters, the proof of strictness, loss and return."""

import asyncio
from contextlib import suppress

from textual.app import App

from strictui.api.http import Client
from strictui.session import asking  # noqa: F401  (loaded here, off the screen's thread, for the first turn)
from strictui.session.meters import Sampler
from strictui.session.proof import prove
from strictui.session.server import WITHOUT_PROBE, Server, SeveralModels, attach
from strictui.ui.link import ServerLink
from strictui.ui.tasks import tell
from strictui.ui.widgets.dialogs import Choose
from strictui.util.errors import EngineError

BUSY_SECONDS, IDLE_SECONDS = 0.5, 2.0
MISSES_UNTIL_LOST = 2


async def watch(link: ServerLink, server: Server, nudge: asyncio.Event) -> None:
    """Runs until cancelled. `nudge` is set when a request is sent, to sample at once."""
    while True:
        link.server, link.proving = server, True
        link.become("ready")
        proving = asyncio.create_task(_prove(link, server))
        try:
            await _sample_until_lost(link, server, nudge)
        finally:
            proving.cancel()
            link.proving = False
        link.become("lost")
        server = await _found_again(server)


async def _prove(link: ServerLink, server: Server) -> None:
    await prove(server)
    link.proving = False
    link.changed.publish(None)


async def _sample_until_lost(link: ServerLink, server: Server, nudge: asyncio.Event) -> None:
    sampler, misses = Sampler(server.client, has_probe=server.probe is not None), 0
    while misses < MISSES_UNTIL_LOST:
        nudged = nudge.is_set()
        nudge.clear()
        sample = await sampler.sample()
        link.add_sample(sample)
        misses = misses + 1 if sample.lost else 0
        with suppress(TimeoutError):
            async with asyncio.timeout(BUSY_SECONDS if sample.busy or sample.lost or nudged else IDLE_SECONDS):
                await nudge.wait()
                await asyncio.sleep(BUSY_SECONDS)


async def _found_again(server: Server) -> Server:
    """It may have come back with another model or other flags, so all is asked again."""
    while True:
        await asyncio.sleep(IDLE_SECONDS / 2)
        for model in (server.model, None):
            with suppress(EngineError):
                return await attach(server.client, model, first_of_several=True)


async def attach_and_watch(
    app: App[None], link: ServerLink, client: Client, model: str | None, nudge: asyncio.Event
) -> None:
    link.name = client.url.partition("://")[2]
    while True:
        try:
            server = await attach(client, model)
            break
        except SeveralModels as several:
            options = [(name, name) for name in several.models]
            model = await app.push_screen_wait(Choose("Which model?", options)) or several.models[0]
        except EngineError as error:
            link.problem = f"{error}\nTrying again every {IDLE_SECONDS:g} s."
            link.become("connecting")
            await asyncio.sleep(IDLE_SECONDS)
    link.problem = ""
    if server.probe is None:
        tell(app, WITHOUT_PROBE)
    await watch(link, server, nudge)
