"""Where results came from: the one record of a server's set-up, which runs and pins keep, and a turn's origin."""

from dataclasses import dataclass, field

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from strictui import __version__
from strictui.api.http import server_figures
from strictui.engine.hardware import resident_memory
from strictui.model.figures import Count
from strictui.model.machine import Gpu, Machine
from strictui.probe.policy import ToolLevel
from strictui.session.server import Server, Strictness
from strictui.session.session import Session
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.secrets import HIDDEN, Secrets, fingerprinted, is_hidden


class PolicyInfo(Record, frozen=True):
    """The rules of the policy that a server applied."""

    default: ToolLevel | None
    tools: dict[str, ToolLevel]


class Launched(Record, frozen=True):
    """What is known of a server only because it was launched here."""

    profile: str
    env: dict[str, str]  # the profile's own variables


class ServerInfo(Record, frozen=True):
    """What a server told of itself. None stands for what one without the probe does not tell."""

    model: str
    revision: str | None = None
    vllm: str | None = None
    xgrammar: str | None = None
    flags: Json = {}
    gpus: list[str | None] | None = None  # their names; none for a server on the CPU
    strictui: str | None = None
    # These are left out where there is none, as they are in the runs of earlier releases.
    policy: PolicyInfo | UnsetType = UNSET
    locked: bool | UnsetType = UNSET
    strict_lane: Strictness | UnsetType = UNSET  # what the proof found, where no probe tells whether a mask ran
    guard_obstacle: str | UnsetType = UNSET  # why its probe cannot run the guarded level
    launched: Launched | UnsetType = UNSET  # only a pin keeps this

    @property
    def has_probe(self) -> bool:
        return self.strict_lane is UNSET and (self.xgrammar is not None or self.gpus is not None)

    @property
    def short_model(self) -> str:
        """Its model, without the owner or the folder."""
        return self.model.rstrip("/").rpartition("/")[2] or self.model

    def public(self) -> "ServerInfo":
        """A copy with each key hidden, and the value of each variable that is not known to be harmless."""
        launched = self.launched
        secrets = Secrets.of(self.flags, launched.env if launched else {})
        if launched:
            env = {name: _comparable(name, value, secrets) for name, value in launched.env.items()}
            launched = Launched(launched.profile, env)
        model = secrets.public_value("model", self.model)
        return replace(self, model=model, flags=secrets.public_flags(self.flags), launched=launched)


def _comparable(variable: str, value: str, secrets: Secrets) -> str:
    """A variable's public value. One that is hidden, and is no key, may bear on a result, so it gets a fingerprint."""
    if is_hidden(value) or secrets.is_harmless(variable, value):
        return value
    return HIDDEN if secrets.variable_holds_key(variable, value) else fingerprinted(value)


def software_of(server: Server) -> ServerInfo:
    """The part of a server's set-up that must stay the same while a run goes on."""
    probe = server.probe
    flags = server.launch_flags | (probe.flags if probe else {})
    policy = server.policy_in_force
    return ServerInfo(
        model=server.model,
        revision=probe.revision if probe else None,
        vllm=server.version,
        xgrammar=probe.xgrammar if probe else None,
        flags={name: value for name, value in Secrets.of(flags).public_flags(flags).items() if name != "port"},
        policy=PolicyInfo(policy.default, policy.tools) if policy else UNSET,
        locked=True if server.locked_lanes else UNSET,
    )


async def describe_server(server: Server) -> ServerInfo:
    """A server's set-up, with its policy and its GPUs as the probe tells them now."""
    figures = await server_figures(server.client) if server.probe else None
    if figures:
        server.update_policy(figures.policy, figures.policy_fault)
    machine = figures.machine if figures else None
    return _described(server, [gpu for gpu in machine.gpus if gpu.visible] if machine else None)


def _described(server: Server, gpus: list[Gpu] | None) -> ServerInfo:
    names = None if gpus is None else [gpu.name for gpu in gpus]
    strict_lane = UNSET if server.probe else server.proof.strict_lane
    return replace(software_of(server), gpus=names, strictui=__version__, strict_lane=strict_lane)


def with_guard_obstacle(setup: ServerInfo, server: Server) -> ServerInfo:
    """For a run that offers tools, whose report must not advise a level that the server cannot give."""
    return replace(setup, guard_obstacle=(server.probe and server.level_obstacle("guarded")) or UNSET)


class Memory(Record, frozen=True):
    """The bytes that a server holds. None is a figure that could not be read."""

    vram: Count | None = None  # on all of its GPUs together
    ram: Count | None = None  # only of a server that was launched here, on the CPU


@dataclass(frozen=True)
class Origin:
    """A server's set-up and memory at one moment."""

    setup: ServerInfo
    memory: Memory = field(default_factory=Memory)
    server: Server | None = None  # to tell it from another that looks alike; a stored origin has none


def current_origin(session: Session) -> Origin | None:
    """The origin of a turn that is sent now, with no secret in it.

    It is None without a ready server. A lost one may come back with other flags, and answer before that is noticed.
    """
    server = session.server
    if server is None or session.state != "ready":
        return None
    sample = session.latest
    gpus = _gpus_in_use(session, sample.machine if sample.mask else None)  # only the probe reads the server's machine
    setup = with_guard_obstacle(_described(server, gpus), server)
    if launch := session.launch:
        setup = replace(setup, launched=Launched(launch.profile.name, launch.profile.env))
    ram = resident_memory(launch.pid) if launch and launch.pid and gpus == [] else None
    return Origin(setup.public(), Memory(_vram(gpus or []), ram), server)


def _gpus_in_use(session: Session, machine: Machine | None) -> list[Gpu] | None:
    """The GPUs on which the server holds memory or, where that is not told, all that it can see."""
    if session.launch and session.launch.workstation.cpu:
        return []
    if machine is None:
        return None
    visible = [gpu for gpu in machine.gpus if gpu.visible]
    return [gpu for gpu in visible if gpu.server_memory] or visible


def _vram(gpus: list[Gpu]) -> int | None:
    if not gpus or any(gpu.stale or gpu.server_memory is None for gpu in gpus):
        return None
    return sum(gpu.server_memory or 0 for gpu in gpus)
