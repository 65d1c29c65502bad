"""From a profile to a server that answers, and back to nothing."""

import asyncio
import time
from collections.abc import Callable, Iterable
from decimal import Decimal
from pathlib import Path

import msgspec
from msgspec.structs import replace

from strictui.api.http import Client
from strictui.engine import parsers
from strictui.engine.diagnosis import Diagnosis, diagnose_exit
from strictui.engine.install.environments import Engine, EngineFlags, cached_flags, load_flags
from strictui.engine.install.installer import install
from strictui.engine.install.requirements import require_installable
from strictui.engine.keeper import Handover, hand_over
from strictui.engine.launch import ports
from strictui.engine.launch.command import DEFAULT_PORT, Command
from strictui.engine.launch.preflight import Concern, busy_port
from strictui.engine.launch.probe_setup import lay_out_probe
from strictui.engine.left import LeftServer
from strictui.engine.log import LaunchLog
from strictui.engine.measurements import StartUp
from strictui.engine.process import WatchedProcess, private_folder
from strictui.engine.profiles import models
from strictui.engine.profiles.catalogue import read_profile
from strictui.engine.profiles.config_file import with_config_read
from strictui.engine.profiles.policy_file import policy_of
from strictui.engine.profiles.profile import Profile
from strictui.model.machine import GB
from strictui.probe.protocol import POLICY_VARIABLE
from strictui.session.server import Server, attach, require_level
from strictui.session.workstation import Workstation
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import dumps, loads
from strictui.util.logs import keep_log
from strictui.util.records import Record
from strictui.util.secrets import remember

POLL_SECONDS = 0.5


class LaunchRefused(InputError):
    """The checks before a launch found something that would make it fail."""

    def __init__(self, concerns: list[Concern]) -> None:
        super().__init__(" ".join(concern.message for concern in concerns))
        first = concerns[0]
        self.diagnosis = Diagnosis(first.code, first.message, "", flags=first.flags)


class LaunchFailed(EngineError):
    """The engine ended by itself, as it started or later."""

    def __init__(self, diagnosis: Diagnosis, log_path: Path | None) -> None:
        super().__init__(f"{diagnosis}\n  The whole log: {log_path}" if log_path else str(diagnosis))
        self.diagnosis = diagnosis


class StoppedElsewhere(EngineError):
    """A server that was left running has been stopped, by a command or by another app."""


def refuse_errors(concerns: list[Concern]) -> None:
    """Raises if any of the concerns would make a launch fail."""
    if errors := [concern for concern in concerns if concern.severity == "error"]:
        raise LaunchRefused(errors)


def require_lanes(profile: Profile, lanes: Iterable[str]) -> None:
    """Raises LaneRefused if the profile's tool parser is known not to give a lane, which saves its launch."""
    require_level(lanes, "typed", parsers.typed_obstacle(parsers.named_in(with_config_read(profile).flags)))


def names_port(profile: Profile) -> bool:
    return bool(with_config_read(profile).flags.get("port"))


def claim_port(command: Command, *, fixed: bool) -> ports.PortClaim:
    """The port that the user named, or else the first free one from the usual."""
    host = str(command.flags["host"])
    port = int(command.flags["port"])
    claim = ports.try_claim(host, port) if fixed else ports.claim_free(host, DEFAULT_PORT)
    if claim is None:
        raise LaunchRefused([busy_port(host, port)])
    return claim


async def is_healthy(client: Client) -> bool:
    try:
        await client.get_text("/health", seconds=2)
    except EngineError:
        return False
    return True


class LeftLaunch(Record, frozen=True):
    """All that a later strictui needs to go on with a launch. It holds keys, so it is never written to a file.

    Later releases read it, so a change to it, or to what it holds, needs defaults or a new record version.
    """

    profile: Profile
    workstation: Workstation
    command: Command
    key: str | None
    policy_file: Path
    warnings: list[Concern]

    def to_text(self) -> str:
        # The next strictui may start in another folder.
        fields = msgspec.to_builtins(self, builtin_types=(Decimal,), enc_hook=lambda path: str(path.absolute()))
        return dumps(fields, ascii_only=True)

    @staticmethod
    def of(server: LeftServer) -> "LeftLaunch":
        return msgspec.convert(loads(server.launch_text()), LeftLaunch, dec_hook=lambda _, text: Path(text))


class Launch:
    """One engine's life, from its checks to its end. Its owner asks for any consent, and always calls `close`."""

    def __init__(self, profile: Profile, workstation: Workstation, log: LaunchLog | None = None) -> None:
        self.profile = profile
        self.workstation = workstation
        self.log = log or LaunchLog()
        self.command = workstation.command(profile)
        remember(self.command.secrets.keys)
        self.warnings: list[Concern] = []
        self.policy_file: Path | None = None  # that the engine follows: the profile's, or else a private one
        self.left: LeftServer | None = None  # its record, once it has been left running
        self.setup_id = workstation.setup_id(profile)
        self.expected: StartUp | None = None  # going by an earlier launch, once this one's engine has been started
        self.start_up: StartUp | None = None  # its own, once it is ready
        self._started_at: float | None = None
        self._served_model: str | None = None
        self._process: WatchedProcess | None = None
        self._claim: ports.PortClaim | None = None
        self._client: Client | None = None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    @property
    def starting_seconds(self) -> float:
        """The time since its engine was started, which leaves out an install."""
        return 0 if self._started_at is None else time.monotonic() - self._started_at

    @property
    def policy_is_private(self) -> bool:
        """Whether `policy_file` is strictui's own, which goes when the engine stops."""
        return not self.command.env.get(POLICY_VARIABLE)

    @property
    def can_be_left(self) -> bool:
        """Whether its engine is running. An install, which comes before that, cannot go on without strictui."""
        return bool(self._process and self._process.pid and not self._process.ended)

    async def start(self) -> Server:
        """Checks, installs an engine if there is none, starts it, and waits until it answers."""
        refuse_errors(self.workstation.concerns(self.profile))
        self._claim = claim_port(self.command, fixed=names_port(self.profile))
        engine = await self._engine()
        concerns = self.workstation.concerns(self.profile, await self._flags(engine))
        refuse_errors(concerns)
        self.warnings = [concern for concern in concerns if concern.severity == "warning"]
        self.command = self.workstation.command(self.profile, self._claim.port)
        self.log.secrets = self.command.withheld
        self.setup_id = self.workstation.setup_id(self.profile)  # an engine may have been installed since
        self.expected = self.workstation.expected_start_up(self.profile)
        had_weights = models.local_folder(self.profile.model) is not None
        self._started_at = time.monotonic()
        self.log.begin("Importing vLLM")
        self.log.add(f"$ {self.command.shell_line()}")
        folder = private_folder()
        env = lay_out_probe(folder, engine, self.command.env, self.profile.level)
        self.policy_file = Path(env[POLICY_VARIABLE])
        self._process = await WatchedProcess.start(self.command.argv_without_keys(folder), env, self.log.add, folder)
        self._client = Client(self.command.url, self.command.key)
        process = self._process
        server = await self._until_ready(self._client, lambda: process.ended)
        has_weights = models.local_folder(self.profile.model) is not None
        self.start_up = StartUp(self.starting_seconds, downloaded=has_weights and not had_weights)
        return server

    async def _engine(self) -> Engine:
        """The workstation's engine, which is installed first if there is none."""
        if build := self.workstation.missing_build:
            self.log.begin(f"Installing {build.name}")
            for doubt in await asyncio.to_thread(require_installable, build, self.workstation.machine):
                self.log.add(f"Warning: {doubt}")
            self.log.add(build.announcement)

            def show(line: str) -> None:
                self.log.add(line)
                self.log.show_progress(line.strip())

            self.workstation = Workstation(self.workstation.machine, await install(build, show))
        assert self.workstation.engine
        self.workstation.engine.require_strict_level()
        return self.workstation.engine

    async def _flags(self, engine: Engine) -> EngineFlags | None:
        """The engine's flags, to check the profile's against, or None to leave those unchecked."""
        if flags := cached_flags(engine):
            return flags
        # A shipped profile's flags are known to be right, so they are not worth the first, slow listing.
        if self.profile.shipped and self.profile.path:
            shipped = read_profile(self.profile.path).flags
            changed = {name for name, value in self.profile.flags.items() if shipped.get(name) != value}
            if changed <= {"port", "api-key", "chat-template"}:
                return None
        self.log.begin("Listing this vLLM's flags, once")
        try:
            return await load_flags(engine)
        except EngineError as error:
            self.log.add(f"The flags go unchecked: {error}")
            return None

    async def _until_ready(self, client: Client, has_ended: Callable[[], bool]) -> Server:
        downloaded = models.downloaded_bytes(self.profile.model)
        while not has_ended():
            if await is_healthy(client):
                server = await attach(client, first_of_several=True)
                server.launch_flags = self.command.public.steady_flags
                server.misses_policy = server.policy is None and self._has_policy()
                self._served_model = server.model
                self.log.finish()
                return server
            # The Hub's progress bars are silent in a worker, so watch its cache grow.
            size = await asyncio.to_thread(models.downloaded_bytes, self.profile.model)
            if size > downloaded:
                downloaded = size
                self.log.show_progress(f"{size / GB:.2f} GB downloaded")
            await asyncio.sleep(POLL_SECONDS)
        raise await self.failure()

    def _has_policy(self) -> bool:
        """Whether the profile's policy gives the probe anything to report, as one that is broken by now does."""
        try:
            return not policy_of(self.profile).is_empty
        except InputError:
            return True

    async def failure(self) -> LaunchFailed:
        """Waits for the engine to end by itself, and says why it did."""
        assert self._process
        return await self._diagnosed(await self._process.wait())

    async def _diagnosed(self, status: int) -> LaunchFailed:
        self.log.finish()
        lines = list(self.log.lines)
        diagnosis = await asyncio.to_thread(diagnose_exit, lines, status)
        if diagnosis.env.items() <= self.command.full_env.items():  # to set them again would change nothing
            diagnosis = replace(diagnosis, env={})
        return LaunchFailed(diagnosis, keep_log(str(self.pid), "\n".join(lines) + "\n"))

    def leave(self) -> LeftServer:
        """Lets the engine run on without strictui, whether it is ready or still loading."""
        if self.left:
            return self.left
        if not (self.can_be_left and self._process and self._claim and self.policy_file):
            raise EngineError(f"{self.profile.name} is not running, so it cannot be left.")
        handover = Handover(
            profile=self.profile.name,
            model=self._served_model or self.command.public.model,
            url=self.command.url,
            port=self._claim.port,
            lines=list(self.log.lines),
            keys=list(self.log.secrets.keys),
            pipes=self._process.pipes,
        )
        launch = LeftLaunch(
            self.profile, self.workstation, self.command, self.command.key, self.policy_file, self.warnings
        )
        self.left = hand_over(handover, launch.to_text(), self._claim.descriptor)
        self._process.let_go()
        return self.left

    async def close(self) -> None:
        """Stops the engine, unless it has been left running."""
        self.log.finish()
        if self._process:
            await self._process.stop()
        if self._client:
            await self._client.close()
        if self._claim:
            self._claim.release()
