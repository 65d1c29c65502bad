"""A server for the length of a command: attached, or launched with its progress on standard error."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from strictui.api.http import Client
from strictui.cli.consent import approve
from strictui.cli.output import tell
from strictui.engine.log import LaunchLog
from strictui.engine.profile import Profile
from strictui.model.target import Target
from strictui.session.launch import Launch
from strictui.session.server import WITHOUT_PROBE, Server, attach
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError


class _PrintedLog(LaunchLog):
    def begin(self, name: str) -> None:
        if not self.stages or self.stages[-1].name != name:
            tell(f"[{sum(stage.seconds for stage in self.stages):4.0f} s] {name}")
        super().begin(name)

    def show_progress(self, detail: str) -> None:
        if self.stages and detail != self.stages[-1].detail and not detail.startswith("+"):
            tell(f"         {detail}")
        super().show_progress(detail)


@asynccontextmanager
async def launched(profile: Profile, workstation: Workstation) -> AsyncIterator[tuple[Launch, Server]]:
    launch = Launch(profile, workstation, _PrintedLog())
    tell(f"Launching {profile.name} ({profile.model})")
    warned = [concern for concern in workstation.concerns(profile) if concern.severity == "warning"]
    for concern in warned:
        tell(f"Warning: {concern.message}")
    try:
        server = await launch.start()
        for concern in launch.warnings:
            if concern not in warned:
                tell(f"Warning: {concern.message}")
        yield launch, server
    finally:
        await launch.stop()
        if launch.log.trouble:
            tell(f"Warning: {launch.log.trouble}.")


class Serving:
    """Made before the event loop starts, since it may ask questions."""

    def __init__(self, target: Target, *, may_pick: bool = False) -> None:
        self.target = target
        self.profile: Profile | None = None
        if not target.url:
            if not (target.profile or may_pick):
                raise InputError("Name a server: --url for a running one, or --profile to launch one.")
            self._workstation = Workstation.survey()
            self.profile = approve(self._workstation.chosen_profile(target), self._workstation, target)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Server]:
        if self.profile:
            async with launched(self.profile, self._workstation) as (_, server):
                yield server
            return
        client = Client(self.target.url or "", self.target.key)
        try:
            server = await attach(client, self.target.model)
            if server.probe is None:
                tell(WITHOUT_PROBE)
            yield server
        finally:
            await client.close()
