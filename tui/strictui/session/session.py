"""The server in use, for either front end: it launches or attaches, supervises, and keeps the meters' samples.

The app holds a Session from its first frame, which must not wait for aiohttp, psutil or ruamel.yaml. So the modules
that bring those are imported inside the methods that need them.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from strictui.engine import parsers
from strictui.model.case import Case
from strictui.model.figures import Sample
from strictui.model.levels import same_rules
from strictui.model.target import PolicyChoice, Target
from strictui.report.counts import Alert, alert
from strictui.session.history import History
from strictui.session.shared_grammar import SharedGrammar
from strictui.util.errors import EngineError, StrictuiError
from strictui.util.logs import log_unexpected

if TYPE_CHECKING:
    from strictui.engine.diagnosis import Diagnosis
    from strictui.engine.left import LeftServer
    from strictui.engine.log import LaunchLog
    from strictui.engine.profiles.profile import Profile
    from strictui.model.machine import Machine
    from strictui.session.asking import TurnRun
    from strictui.session.found import FoundLaunch
    from strictui.session.launch import Launch, LaunchFailed
    from strictui.session.measuring import SpeedTimer
    from strictui.session.server import Server
    from strictui.session.workstation import Workstation

SessionState = Literal["stopped", "connecting", "starting", "ready", "lost", "failed", "stopping"]
ChooseModel = Callable[[list[str]], Awaitable[str]]
BUSY_SECONDS = 0.5  # between samples, while the server has work
IDLE_SECONDS = 2.0
FIRST_READING_SECONDS = 0.3  # CPU use is measured over the time since a reader was made
MISSES_UNTIL_LOST = 2


class Event:
    """Something that a front end can ask to be told of."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[], None]] = []

    def subscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def unsubscribe(self, listener: Callable[[], None]) -> None:
        self._listeners.remove(listener)

    def publish(self) -> None:
        for listener in list(self._listeners):
            listener()


async def load_off_thread(module: str) -> None:
    """Imports a module that brings heavy libraries, without holding up a screen."""
    await asyncio.to_thread(import_module, module)


class Session:
    """One server at a time, and all that is known of it.

    A command holds a server for the length of a block, with `launched` or `attached`. The app calls `keep_launched`,
    `keep_found` or `keep_attached`, which hold one in the background until `stop`, and supervise it meanwhile.
    """

    def __init__(self, policy: PolicyChoice | None = None) -> None:
        self.policy = policy  # that the user gave for every launch, in place of each profile's own
        self.state: SessionState = "connecting"
        self.name = ""  # of the profile, or the address
        self.server: Server | None = None
        self.profile: Profile | None = None  # the last one launched
        self.launch: Launch | None = None
        self.log: LaunchLog | None = None
        self.failure: Diagnosis | None = None  # why the launch or its engine failed
        self.problem = ""  # why there is no server, when no launch is to blame
        self.proving = False
        self.has_tap = False  # whether an agent may be reaching the server through this process
        self.reserved_because = ""  # why nothing else may send the server work, as during a load test
        self.latest = Sample()  # `history` has the samples before it
        self.history = History()
        self.grammar = SharedGrammar()
        self.changed = Event()  # for anything above but the samples
        self.sampled = Event()
        self.measured = Event()  # when a launch's figures have been kept
        self._request_sent = asyncio.Event()
        self._job: asyncio.Task[None] | None = None
        self._proof: asyncio.Task[None] | None = None
        self._timer: SpeedTimer | None = None  # of a launch that is ready
        self._cancelled_job: asyncio.Task[None] | None = None
        self._stopping = asyncio.Lock()
        self._watches_machine = False
        self._machine_sampling: asyncio.Task[None] | None = None

    # What a front end reads

    @property
    def has_server(self) -> bool:
        """A lost one counts, since a request may find it back."""
        return self.state in ("ready", "lost")

    @property
    def tool_parser(self) -> str | None:
        """The tool parser of the server, or of the one that is being launched. None where that is not known."""
        if self.server:
            return self.server.tool_parser
        return parsers.named_in(self.launch.command.flags) if self.launch else None

    @property
    def alert(self) -> Alert | None:
        """What keeps failing for the server's clients, if anything does."""
        if self.server is None or self.latest.calls is None:
            return None
        return alert(self.latest.calls, self.server.rules, time.time())

    def ready_server(self, *, only_to_read: bool = False) -> Server:
        if self.reserved_because and not only_to_read:
            raise EngineError(self.reserved_because)
        if self.server and self.has_server:
            return self.server
        if self.state in ("starting", "connecting"):
            raise EngineError("The server is not ready yet.")
        raise EngineError("No server is running. Start one with F2.")

    @property
    def running_launch(self) -> Launch | None:
        """The launch whose engine is starting or serving, which another launch would stop."""
        return None if self.state == "failed" else self.launch

    def machine_for_launch(self) -> Machine:
        """Reads this machine as the next launch would find it: with the memory of a server launched here free."""
        from strictui.engine.hardware import machine_without

        launch = self.running_launch
        if launch is None or launch.pid is None:
            return machine_without([])
        return machine_without([launch.pid], launch.workstation.gpus_for(launch.profile))

    def become(self, state: SessionState) -> None:
        self.state = state
        self._follow_machine()
        self.changed.publish()

    def add_sample(self, sample: Sample, at: float | None = None) -> None:
        """Keeps a sample that was taken just now, or else at a time on the monotonic clock."""
        self.history.add(sample, self.latest, time.monotonic() if at is None else at)
        self.latest = sample
        self.sampled.publish()

    def watch_machine(self) -> None:
        """From now on, the meters show this machine whenever there is no server to tell of its own."""
        self._watches_machine = True
        self._follow_machine()

    # Requests

    def begin_turn(self, case: Case, lanes: list[str]) -> TurnRun:
        """A turn in some lanes of the server in use, with X-ray where it has the probe."""
        from strictui.session.asking import TurnRun, lane_columns

        server = self.ready_server()
        self.expect_requests()
        self.history.mark_turn(time.monotonic())
        return TurnRun(case, lane_columns(server, lanes), xray=server.probe is not None)

    @contextmanager
    def reserved(self, because: str) -> Iterator[None]:
        """Keeps the server for one user. Whoever else asks for it meanwhile is told why they cannot have it."""
        self.reserved_because = because
        self.expect_requests()
        try:
            yield
        finally:
            self.reserved_because = ""
            self.changed.publish()

    def expect_requests(self) -> None:
        """Makes the meters sample soon, and not at their idle pace, and leaves the server to those requests."""
        self._request_sent.set()
        if self._timer:
            self._timer.cancel()

    async def measure_speed(self) -> None:
        """Times the launch in use and keeps its figures, unless its server has other work."""
        if self._timer and self.server:
            await self._timer.time(self.server)

    # A server for the length of a block

    @asynccontextmanager
    async def launched(
        self, profile: Profile, workstation: Workstation | None = None, log: LaunchLog | None = None
    ) -> AsyncIterator[Server]:
        """Launches a profile, and stops it unless it is left. The caller has asked the workstation's questions."""
        from strictui.session.launch import Launch
        from strictui.session.workstation import Workstation

        self.name = profile.name
        self.profile = profile
        self.become("starting")
        launch = Launch(profile, workstation or await asyncio.to_thread(Workstation.survey), log)
        async with self._started(launch) as server:
            yield server

    @asynccontextmanager
    async def _started(self, launch: Launch) -> AsyncIterator[Server]:
        from strictui.session.measuring import SpeedTimer, measure

        self.launch = launch
        self.log = launch.log
        try:
            server = await launch.start()
            await measure(launch)
            self._timer = SpeedTimer(launch, self.measured.publish)
            self.server = server
            self.become("ready")
            self.measured.publish()
            yield self.server
        finally:
            self.server = None
            if self._timer:
                self._timer.cancel()
            self._timer = None
            await launch.close()

    @asynccontextmanager
    async def attached(self, target: Target, *, any_model: bool = False) -> AsyncIterator[Server]:
        """Attaches to the target's URL. With `any_model`, a server with several needs none named."""
        from strictui.api.http import Client
        from strictui.session.server import attach

        client = Client(target.url or "", target.key)
        self.name = client.url.partition("://")[2]
        try:
            self.server = await attach(client, target.model, first_of_several=any_model)
            self.problem = ""
            self.become("ready")
            yield self.server
        finally:
            if self.server:
                self._forget_samples()  # they may be of another machine than the next
            self.server = None
            await client.close()

    async def engine_failure(self) -> LaunchFailed:
        """Waits for a launched engine to end by itself, and says why it did."""
        assert self.launch
        return await self.launch.failure()

    # A server in the background

    async def keep_launched(self, profile: Profile) -> None:
        """Launches a profile in place of the server in use, and returns once the launch has begun."""
        await load_off_thread("strictui.session.launch")
        from strictui.session.launch import refuse_errors
        from strictui.session.workstation import Workstation

        if self.server:  # a launch that is sure to be refused must not cost the running server
            await asyncio.to_thread(lambda: refuse_errors(Workstation.survey().concerns(profile)))
        self.watch_machine()
        await self._hold(lambda: self._supervise_launch(self.launched(profile)))

    async def keep_found(self, launch: FoundLaunch) -> None:
        """Goes on with a server that was left running, in place of the one in use. It returns at once."""

        async def go_on() -> None:
            self.name = launch.profile.name
            self.profile = launch.profile
            if not await launch.answers():
                self.become("starting")
            await self._supervise_launch(self._started(launch))

        self.watch_machine()
        await self._hold(go_on)

    async def keep_attached(
        self, target: Target, choose_model: ChooseModel, on_attached: Callable[[Server], None]
    ) -> None:
        """Attaches in place of the server in use, trying until it answers. It returns at once."""
        await self._hold(lambda: self._attach_and_supervise(target, choose_model, on_attached))

    async def stop(self) -> None:
        """Stops a server that was launched or found here, or lets go of an attached one."""
        await self._end(stops_left=True)

    async def leave(self) -> LeftServer:
        """Lets go of the launch in use, which runs on. After an EngineError, it is still in use."""
        if self.running_launch is None:
            raise EngineError("No server is running, so none can be left.")
        left = self.running_launch.leave()
        self.launch = None  # at once, so that no `stop` that comes meanwhile can reach it
        await self._end(stops_left=False)
        return left

    async def close(self) -> None:
        """Stops a server that was launched here. One that the user chose to leave, now or earlier, runs on."""
        self._watches_machine = False
        await self._end(stops_left=False)
        self.grammar.close()

    async def _end(self, *, stops_left: bool) -> None:
        async with self._stopping:
            left = self.running_launch.left if self.running_launch and stops_left else None
            if self._job and not self._job.done():
                self.become("stopping")
                # A second cancel would cut its clean-up short. Task.cancelling() cannot tell: timeouts set it too.
                if self._cancelled_job is not self._job:
                    self._cancelled_job = self._job
                    self._job.cancel()
                await asyncio.wait([self._job])
            if left:
                try:
                    await left.stop()
                except EngineError as error:
                    self.fail(error)
                    raise
            self.server = None
            self.launch = None
            self.failure = None
            self.problem = ""
            if self.state != "stopped":
                self._keep_only_the_machine()
            self.become("stopped")

    def fail(self, error: Exception) -> None:
        """Shows that there is no server because of `error`."""
        self.problem = str(error) if isinstance(error, StrictuiError) else log_unexpected(error)
        self.become("failed")

    async def _hold(self, job: Callable[[], Awaitable[None]]) -> None:
        """Only one job holds a server at a time."""

        async def run() -> None:
            try:
                # Whatever the first sample and the first turn need is loaded before there is a server to use.
                for module in ("meters", "asking", "proof"):
                    await load_off_thread(f"strictui.session.{module}")
                await job()
            except Exception as error:
                self.fail(error)

        await self.stop()
        self.become("connecting")
        self._job = asyncio.create_task(run())

    async def _supervise_launch(self, launching: AbstractAsyncContextManager[Server]) -> None:
        from strictui.session.launch import LaunchFailed, LaunchRefused, StoppedElsewhere

        try:
            async with launching as server:
                self.proving = True  # until the supervisor has had its turn
                supervising = asyncio.create_task(self._supervise(server))
                try:
                    raise await self.engine_failure()
                finally:
                    supervising.cancel()  # before the engine is stopped, which it would take for a loss
        except (LaunchFailed, LaunchRefused) as failed:
            self.failure = failed.diagnosis
        except StoppedElsewhere as stopped:
            self.launch = None
            self.problem = str(stopped)
        self._keep_only_the_machine()
        self.become("failed" if self.failure else "stopped")

    async def _attach_and_supervise(
        self, target: Target, choose_model: ChooseModel, on_attached: Callable[[Server], None]
    ) -> None:
        from strictui.session.server import SeveralModels

        while True:
            try:
                async with self.attached(target) as server:
                    on_attached(server)
                    await self._supervise(server)
            except SeveralModels as several:
                target = replace(target, model=await choose_model(several.models))
            except EngineError as error:
                self.problem = f"{error}\nTrying again every {IDLE_SECONDS:g} s."
                self.become("connecting")
                await asyncio.sleep(IDLE_SECONDS)

    # Supervision

    def _keep_only_the_machine(self) -> None:
        """Takes a server's figures off the meters once it has gone. The machine's stay until it is read again."""
        self.add_sample(Sample(machine=self.latest.machine if self._watches_machine else None))

    def _forget_samples(self) -> None:
        self.history = History()
        self.latest = Sample()
        self.sampled.publish()

    def _follow_machine(self) -> None:
        """Starts or ends the sampling of this machine, as the state asks."""
        is_wanted = self._watches_machine and self.state in ("stopped", "starting", "failed")
        if is_wanted and self._machine_sampling is None:
            self._machine_sampling = asyncio.create_task(self._sample_this_machine())
        elif not is_wanted and self._machine_sampling:
            self._machine_sampling.cancel()
            self._machine_sampling = None

    async def _sample_this_machine(self) -> None:
        await load_off_thread("strictui.engine.hardware")
        from strictui.engine.hardware import read_machine
        from strictui.probe.machine import MachineReader

        reader = MachineReader()
        await asyncio.sleep(FIRST_READING_SECONDS)
        while True:
            if self.launch and self.launch.pid:
                reader.server_groups = [self.launch.pid]
            try:
                sample = Sample(machine=await asyncio.to_thread(read_machine, reader))
            except Exception as error:  # nothing waits for this task, and old figures must not stay on show
                self.add_sample(Sample(no_probe_because=f"sampling failed: {log_unexpected(error)}"))
                return
            self.add_sample(sample)
            await asyncio.sleep(IDLE_SECONDS / 2 if self.state == "starting" else IDLE_SECONDS)

    async def _supervise(self, server: Server) -> None:
        """Proves a server's strictness, samples it, and finds it again when it is lost. It runs until cancelled."""
        while True:
            self.server = server
            self._begin_proof(server)
            self.become("ready")
            try:
                await self._sample_until_lost(server)
            finally:
                self._cancel_proof()
                if self._timer:
                    self._timer.cancel()
            self.become("lost")
            launch_flags = server.launch_flags
            server = await self._found_again(server)
            server.launch_flags = launch_flags  # a launched server that stalled is still the same process

    def _begin_proof(self, server: Server) -> None:
        self._cancel_proof()
        self.proving = True
        self._proof = asyncio.create_task(self._prove(server))

    def _cancel_proof(self) -> None:
        if self._proof:
            self._proof.cancel()
        self.proving = False

    async def _prove(self, server: Server) -> None:
        from strictui.session.proof import prove
        from strictui.session.server import Proof

        try:
            await prove(server)
        except Exception as error:  # nothing else waits for this task, so nothing else would report it
            server.proof = Proof(reason=f"the test failed unexpectedly: {log_unexpected(error)}")
        self.proving = False
        self.changed.publish()

    async def _sample_until_lost(self, server: Server) -> None:
        from strictui.session.meters import Sampler

        sampler = Sampler(server.client, has_probe=server.probe is not None)
        misses = 0
        published_probe = server.probe
        published_alert = None
        proved_policy = server.policy_in_force
        while misses < MISSES_UNTIL_LOST:
            request_was_sent = self._request_sent.is_set()
            self._request_sent.clear()
            try:
                sample = await sampler.sample()
            except Exception as error:  # it must neither stop the server nor leave old figures on show
                why = f"sampling failed: {log_unexpected(error)}"
                sample = Sample(no_probe_because=why, no_metrics_because=why)
            self.add_sample(sample)
            if sample.mask:
                server.update_policy(sample.policy, sample.policy_fault)
            rules_changed = not same_rules(server.policy_in_force, proved_policy)
            if rules_changed:
                proved_policy = server.policy_in_force
                self._begin_proof(server)
            current_alert = self.alert
            if rules_changed or server.probe != published_probe or current_alert != published_alert:
                published_probe = server.probe
                published_alert = current_alert
                self.changed.publish()
            misses = misses + 1 if sample.lost else 0
            is_busy = sample.busy or sample.lost or request_was_sent
            await asyncio.sleep(BUSY_SECONDS)
            if not is_busy:
                if self._timer and not (self.proving or self.reserved_because or self._request_sent.is_set()):
                    self._timer.begin(server)
                # A request gets a sample at once, so that its work is not spread over the idle time before it.
                with suppress(TimeoutError):
                    async with asyncio.timeout(IDLE_SECONDS - BUSY_SECONDS):
                        await self._request_sent.wait()

    async def _found_again(self, server: Server) -> Server:
        """Waits for a lost server. It may come back with another model or other flags, so all is asked again."""
        from strictui.session.server import ModelNotServed, attach

        while True:
            await asyncio.sleep(IDLE_SECONDS / 2)
            self.add_sample(Sample(lost=True))  # so that the charts move on, and show the gap
            with suppress(EngineError):
                try:
                    return await attach(server.client, server.model)
                except ModelNotServed:
                    return await attach(server.client, first_of_several=True)
