"""Starts, stops and switches the server in use. Only one job holds the link at a time."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import App

from strictui.model.target import Target
from strictui.session.sample import Sample
from strictui.ui.link import ServerLink
from strictui.ui.preferences import Preferences
from strictui.util.errors import StrictuiError

if TYPE_CHECKING:
    from strictui.engine.profile import Profile


class ServerControl:
    def __init__(self, app: App[None], link: ServerLink, target: Target, preferences: Preferences) -> None:
        self.nudge = asyncio.Event()
        self._app, self._link, self._target, self._preferences = app, link, target, preferences
        # --trust was given for the profile on the command line, not for one chosen later.
        self.later_consent = replace(target, trust=False)
        self._job: asyncio.Task[None] | None = None
        self._cancelled: asyncio.Task[None] | None = None
        self._switching = asyncio.Lock()

    async def open(self) -> None:
        """What the command line asked for. The imports are slow, so they run off the screen's thread."""
        target = self._target
        await asyncio.to_thread(import_module, "strictui.ui.watching" if target.url else "strictui.ui.launching")
        await self._hold(self._attach if target.url else self._launch_first)

    async def _attach(self) -> None:
        from strictui.api.http import Client
        from strictui.ui.watching import attach_and_watch

        client = Client(self._target.url or "", self._target.key)
        try:
            await attach_and_watch(self._app, self._link, client, self._target.model, self.nudge)
        finally:
            await client.close()

    async def _launch_first(self) -> None:
        from strictui.ui import launching

        profile = await asyncio.to_thread(launching.first_profile, self._target, self._preferences.get("profile"))
        if answered := await launching.approved(self._app, profile, self._target):
            await self._launch(answered)
        else:
            self._link.become("stopped")

    async def start(self, profile: Profile) -> bool:
        """In place of whatever runs now. False if the user declined."""
        await asyncio.to_thread(import_module, "strictui.ui.launching")
        from strictui.ui import launching

        answered = await launching.approved(self._app, profile, self.later_consent)
        if answered and self._link.server:  # a launch that is sure to be refused must not cost the running server
            await asyncio.to_thread(launching.refuse_known_errors, answered)
        if answered:
            await self._hold(lambda: self._launch(answered))
        return answered is not None

    async def _launch(self, profile: Profile) -> None:
        from strictui.ui import launching

        if profile.path:
            self._preferences.remember("profile", profile.name if profile.shipped else str(profile.path.absolute()))
        await launching.launch_and_watch(self._link, profile, self.nudge)

    async def _hold(self, job: Callable[[], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                await job()
            except Exception as error:
                self._link.problem = str(error) if isinstance(error, StrictuiError) else repr(error)
                self._link.become("failed")

        await self.stop()
        self._link.become("connecting")
        self._job = asyncio.create_task(run())

    async def stop(self) -> None:
        link = self._link
        async with self._switching:
            if self._job and not self._job.done():
                link.become("stopping")
                # A second cancel would cut its clean-up short. Task.cancelling() cannot tell: timeouts set it too.
                if self._cancelled is not self._job:
                    self._cancelled = self._job
                    self._job.cancel()
                await asyncio.wait([self._job])
            link.server, link.launch, link.failure, link.problem = None, None, None, ""
            link.samples.clear()
            link.add_sample(Sample())
            link.become("stopped")
