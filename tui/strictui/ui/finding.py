"""The app's dealings with servers that were left running: it goes on with one, and asks before launching beside one."""

import asyncio

from textual.app import App

from strictui.engine.left import LeftServer, find_left
from strictui.model.target import Target
from strictui.session.found import FoundLaunch, is_asked_for
from strictui.session.session import Session
from strictui.ui.leaving import LeaveOrStop
from strictui.ui.tasks import tell
from strictui.ui.widgets.dialogs import Choose


async def _running(app: App[None]) -> list[LeftServer]:
    found = await asyncio.to_thread(find_left)
    for warning in found.warnings:
        tell(app, warning, "warning")
    return found.running


async def go_on_with_left(app: App[None], session: Session, target: Target) -> bool:
    """Gives the session a left server. False if there is none such as the command line asks for."""
    running = await _running(app)
    servers = await asyncio.to_thread(lambda: [server for server in running if is_asked_for(server, target)])
    if not servers:
        return False
    server = await _chosen(app, servers)
    launch = await asyncio.to_thread(FoundLaunch, server) if server else None
    if session.state != "connecting" or session.profile:
        return True  # the user has stopped it, or launched another, meanwhile
    if launch is None:
        session.watch_machine()
        session.become("stopped")
        return True
    await session.keep_found(launch)
    cautions = launch.cautions
    said = " ".join([f"Found {launch.profile.name}, which was left running.", *cautions])
    tell(app, said, "warning" if cautions else "information")
    return True


async def _chosen(app: App[None], servers: list[LeftServer]) -> LeftServer | None:
    if len(servers) == 1:
        return servers[0]
    options = [(f"{server.profile} at {server.url}", server) for server in servers]
    return await app.push_screen_wait(Choose("Which server?", options, "These were left running."))


async def make_room(app: App[None], session: Session, name: str, spared: set[LeftServer]) -> bool:
    """Asks, before a launch, whether to stop each left server other than the one in use. False if the user cancels.

    A server that they leave running joins `spared`, and is not asked about again.
    """
    in_use = session.launch.left if session.launch else None
    for server in await _running(app):
        if server == in_use or server in spared:
            continue
        message = (
            f"{server.profile} was left running at {server.url}, and may have clients. It holds its port and its "
            "memory, so another model may not fit beside it."
        )
        fate = await app.push_screen_wait(LeaveOrStop(f"Before launching {name}", message))
        if fate is None:
            return False
        if fate == "stop":
            await server.stop()
        else:
            spared.add(server)
    return True
