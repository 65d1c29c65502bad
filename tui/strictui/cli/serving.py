"""A server for the length of a command: attached, or launched with its progress on standard error."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from strictui.cli.consent import approve
from strictui.cli.output import tell
from strictui.engine.log import LaunchLog
from strictui.engine.profile import Profile
from strictui.model.target import Target
from strictui.session.server import WITHOUT_PROBE, Server
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError


class _PrintedLog(LaunchLog):
    """A launch's log that prints each stage, and its progress, as they come."""

    def begin(self, name: str) -> None:
        if not self.stages or self.stages[-1].name != name:
            tell(f"[{sum(stage.seconds for stage in self.stages):4.0f} s] {name}")
        super().begin(name)

    def show_progress(self, detail: str) -> None:
        if self.stages and detail != self.stages[-1].detail and not detail.startswith("+"):
            tell(f"         {detail}")
        super().show_progress(detail)


@asynccontextmanager
async def launched(session: Session, profile: Profile, workstation: Workstation) -> AsyncIterator[Server]:
    """The session's launch, with its stages and warnings on standard error."""
    tell(f"Launching {profile.name} ({profile.model})")
    warned = [concern for concern in workstation.concerns(profile) if concern.severity == "warning"]
    for concern in warned:
        tell(f"Warning: {concern.message}")
    log = _PrintedLog()
    try:
        async with session.launched(profile, workstation, log) as server:
            assert session.launch
            # The checks know more once the engine has listed its flags.
            for concern in session.launch.warnings:
                if concern not in warned:
                    tell(f"Warning: {concern.message}")
            yield server
    finally:
        if log.trouble:
            tell(f"Warning: {log.trouble}.")


class Serving:
    """A command's server. It is made before the event loop starts, since it may ask questions."""

    def __init__(self, target: Target, *, may_choose_profile: bool = False) -> None:
        self._target = target
        self._launch: tuple[Profile, Workstation] | None = None
        if target.url:
            return
        if not (target.profile or may_choose_profile):
            raise InputError("Name a server: --url for a running one, or --profile to launch one.")
        workstation = Workstation.survey()
        self._launch = approve(workstation.chosen_profile(target), workstation, target.consent), workstation

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Server]:
        if self._launch:
            async with launched(Session(), *self._launch) as server:
                yield server
        else:
            async with Session().attached(self._target) as server:
                if server.probe is None:
                    tell(WITHOUT_PROBE)
                yield server
