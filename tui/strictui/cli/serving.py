"""A server for the length of a command: consent, progress on standard error, and a clean end."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import click

from strictui.cli.output import tell
from strictui.client.http import Client
from strictui.core.errors import InputError
from strictui.core.target import Target
from strictui.core.text import printable
from strictui.engine.catalogue import find_profile
from strictui.engine.install import Build
from strictui.engine.log import LaunchLog
from strictui.engine.profile import Profile, parse_settings
from strictui.runtime.launch import Launch, Workstation, refuse_errors
from strictui.runtime.server import WITHOUT_PROBE, Server, attach

Result = TypeVar("Result")
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_until_signalled(work: Coroutine[Any, Any, Result], *, signal_is_done: bool = False) -> Result:
    """A signal cancels `work`, so that it cleans up. For a server, that is the usual way to end."""
    received: list[int] = []

    async def guarded() -> Result:
        task = asyncio.ensure_future(work)

        def cancel(number: int) -> None:
            received.append(number)
            task.cancel()

        for number in _SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup is respected
                asyncio.get_running_loop().add_signal_handler(number, cancel, number)
        return await task

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        sys.exit(0 if signal_is_done else 128 + received[0])


def _agrees(question: str) -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty() and click.confirm(printable(question), err=True)


def agree_to_install(build: Build, *, given: bool) -> None:
    tell(build.announcement)
    if not given and not _agrees("Install it?"):
        raise InputError("No vLLM was found. Add --yes to install it, or set STRICTUI_ENGINE to a Python that has it.")


def chosen_profile(target: Target, station: Workstation) -> Profile:
    profile = find_profile(target.profile) if target.profile else station.best_profile()
    return profile.with_flags(parse_settings(target.settings))


def approve(profile: Profile, station: Workstation, target: Target) -> Profile:
    """Asks what must be asked before a launch. Returns the profile with the answers."""
    if sys.stdin.isatty() and sys.stderr.isatty():
        answers = {flag: click.prompt(printable(f"Give {what}"), err=True) for flag, what in profile.unanswered.items()}
        profile = profile.with_flags(answers)
    refuse_errors(station.concerns(profile))
    ask_consent([profile], station, target)
    return profile


def ask_consent(profiles: list[Profile], station: Workstation, target: Target) -> None:
    for message in {c.message: None for each in profiles for c in station.concerns(each) if c.severity == "consent"}:
        if not target.trust and not _agrees(f"{message} Go on?"):
            raise InputError(f"{message} Add --trust to allow that.")
    if build := station.missing_build:
        agree_to_install(build, given=target.install)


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
async def launched(profile: Profile, station: Workstation) -> AsyncIterator[tuple[Launch, Server]]:
    launch = Launch(profile, station, _PrintedLog())
    tell(f"Launching {profile.name} ({profile.model})")
    warned = [concern for concern in station.concerns(profile) if concern.severity == "warning"]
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
            self._station = Workstation.survey()
            self.profile = approve(chosen_profile(target, self._station), self._station, target)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Server]:
        if self.profile:
            async with launched(self.profile, self._station) as (_, server):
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
