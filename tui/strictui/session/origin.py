"""Where a turn's results came from: a server, with its set-up and its memory as they were when the turn was sent."""

from dataclasses import dataclass, field

import psutil
from msgspec.structs import replace

from strictui.model.figures import Count
from strictui.model.machine import Gpu, Machine
from strictui.model.policy import PolicyStatus
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.secrets import HIDDEN, Secrets, fingerprinted, is_hidden


class Launched(Record, frozen=True):
    """What is known of a server only because it was launched here."""

    profile: str
    flags: Json
    env: dict[str, str]  # the profile's own variables


class ServerSetup(Record, frozen=True):
    """What bears on a server's answers and its speed. None is what the server did not tell."""

    model: str
    revision: str | None = None
    vllm: str | None = None
    xgrammar: str | None = None
    flags: Json | None = None  # the few that the probe reports
    launched: Launched | None = None
    policy: PolicyStatus | None = None  # an empty one where the probe reports none
    gpus: list[str] | None = None  # their names; none for a server on the CPU

    def public(self) -> "ServerSetup":
        """A copy with each key hidden, and the value of each variable that is not known to be harmless."""
        launched = self.launched
        secrets = Secrets.of(self.flags or {}, *([launched.flags, launched.env] if launched else []))
        if launched:
            env = {name: _comparable(name, value, secrets) for name, value in launched.env.items()}
            launched = Launched(launched.profile, secrets.public_flags(launched.flags), env)
        flags = self.flags and secrets.public_flags(self.flags)
        return replace(self, model=secrets.public_value("model", self.model), flags=flags, launched=launched)


def _comparable(variable: str, value: str, secrets: Secrets) -> str:
    """A variable's public value. One that is hidden, and is no key, may bear on a result, so it gets a fingerprint."""
    if is_hidden(value) or secrets.is_harmless(variable, value):
        return value
    return HIDDEN if secrets.variable_holds_key(variable, value) else fingerprinted(value)


class Memory(Record, frozen=True):
    """The bytes that a server holds. None is a figure that could not be read."""

    vram: Count | None = None  # on all of its GPUs together
    ram: Count | None = None  # only of a server that was launched here, on the CPU


@dataclass(frozen=True)
class Origin:
    """A server's set-up and memory at one moment."""

    setup: ServerSetup
    memory: Memory = field(default_factory=Memory)
    server: Server | None = None  # to tell it from another that looks alike; a stored origin has none


def current_origin(session: Session) -> Origin | None:
    """The origin of a turn that is sent now, with no secret in it.

    It is None without a ready server. A lost one may come back with other flags, and answer before that is noticed.
    """
    server = session.server
    if server is None or session.state != "ready":
        return None
    launched = None
    if launch := session.launch:
        flags = {name: value for name, value in launch.command.steady_flags.items() if name not in ("host", "port")}
        launched = Launched(launch.profile.name, flags, launch.profile.env)
    sample = session.latest
    gpus = _gpus_in_use(session, sample.machine if sample.mask else None)  # only the probe reads the server's machine
    probe = server.probe
    policy = server.policy_in_force or PolicyStatus()
    setup = ServerSetup(
        model=server.model,
        revision=probe.revision if probe else None,
        vllm=server.version,
        xgrammar=probe.xgrammar if probe else None,
        flags=probe.flags if probe else None,
        launched=launched,
        policy=PolicyStatus(policy.default, policy.tools) if probe else None,
        gpus=None if gpus is None else [gpu.name or "GPU" for gpu in gpus],
    )
    ram = _ram(launch.pid) if launch and launch.pid and gpus == [] else None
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


def _ram(pid: int) -> int | None:
    """The resident memory of a process and its children. Mapped files, which may be weights, count once."""
    try:
        parent = psutil.Process(pid)
        readings = [process.memory_info() for process in (parent, *parent.children(recursive=True))]
    except psutil.Error:
        return None
    shared = [getattr(reading, "shared", 0) for reading in readings]  # only Linux tells it
    return int(sum(reading.rss for reading in readings) - sum(shared) + max(shared))
