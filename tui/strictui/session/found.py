"""A server that an earlier strictui left running, as a launch to go on with."""

import asyncio
from pathlib import Path

from strictui.api.http import Client
from strictui.engine.left import LeftServer, LogFollower
from strictui.engine.profiles.catalogue import find_profile, read_profile
from strictui.engine.profiles.profile import KEY_FLAGS, Profile, parse_settings
from strictui.model.target import Target
from strictui.session.launch import Launch, LaunchFailed, LeftLaunch, StoppedElsewhere, is_healthy
from strictui.session.server import Server
from strictui.util.errors import InputError
from strictui.util.secrets import remember


def is_asked_for(server: LeftServer, target: Target) -> bool:
    """Whether a server is of the target's profile, if that names one, and already has its settings and its policy."""
    running = LeftLaunch.of(server).profile
    if target.profile and not _same_source(running, find_profile(target.profile)):
        return False
    policy = target.policy.absolute() if isinstance(target.policy, Path) else target.policy
    return running.with_flags(parse_settings(target.settings)).with_policy(policy) == running


def _same_source(one: Profile, other: Profile) -> bool:
    if one.path and other.path:
        return one.path.resolve() == other.path.resolve()
    return one.name == other.name


class FoundLaunch(Launch):
    """The launch of a server that was left running. Closing it leaves the server as it is."""

    def __init__(self, server: LeftServer) -> None:
        """This reads the log so far, so call it in a thread."""
        earlier = LeftLaunch.of(server)
        super().__init__(earlier.profile, earlier.workstation)
        self.command = earlier.command
        self.policy_file = earlier.policy_file
        self.warnings = earlier.warnings
        self.left = self._server = server
        self._key = earlier.key
        remember([*self.command.secrets.keys, *filter(None, [earlier.key])])
        self._follower = LogFollower(server)
        self._following: asyncio.Task[None] | None = None
        for line in self._follower.earlier_lines():
            self.log.add_public(line)

    @property
    def pid(self) -> int:
        return self._server.engine.pid

    @property
    def can_be_left(self) -> bool:
        return True

    @property
    def cautions(self) -> list[str]:
        """A sentence for each way in which it is not what a launch from here would be."""
        cautions = []
        if self._key and self._key != self.command.key:
            variable = KEY_FLAGS["api-key"]
            cautions.append(
                f"Its {variable} is not this shell's, so a launch or an export from here will not have that key."
            )
        if self._profile_has_changed():
            cautions.append(
                "Its profile has changed since it was launched. To apply that, launch it again from Models."
            )
        return cautions

    def _profile_has_changed(self) -> bool:
        if self.profile.path is None:
            return False
        try:
            saved = read_profile(self.profile.path)
        except InputError:
            return False
        # A new policy in the file is followed without a launch.
        is_same_launch = (saved.model, saved.flags, saved.env) == (
            self.profile.model,
            self.profile.flags,
            self.profile.env,
        )
        return saved.file_time != self.profile.file_time and not is_same_launch

    async def answers(self) -> bool:
        """Whether it is ready. If it is not, its log follows the stages that are still to come."""
        client = Client(self.command.url, self._key)
        try:
            if await is_healthy(client):
                return True
        finally:
            await client.close()
        self.log.begin("Loading since it was left")
        return False

    async def start(self) -> Server:
        self._following = asyncio.create_task(self._follower.follow(self.log.add_public))
        self._client = Client(self.command.url, self._key)
        return await self._until_ready(self._client, self._following.done)

    async def failure(self) -> LaunchFailed:
        """Raises StoppedElsewhere if the engine did not end by itself."""
        assert self._following
        await asyncio.shield(self._following)
        if self._follower.status is None:
            raise StoppedElsewhere(f"{self.profile.name} was stopped from outside this app. Press F2 to start a model.")
        failed = await self._diagnosed(self._follower.status)
        self._server.forget()  # the user is told now, and the log has been kept
        return failed

    async def close(self) -> None:
        if self._following:
            self._following.cancel()
        self._follower.close()
        await super().close()
