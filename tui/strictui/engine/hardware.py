"""Whether a profile fits a machine's free memory."""

import math
from dataclasses import dataclass
from typing import Any

from strictui.engine.profile import Profile
from strictui.model.machine import Gpu, Host, Machine
from strictui.probe.machine import MachineReader

GB = 10**9
_FIRST_CHOICES = ("qwen3-8b", "qwen3-1.7b")  # for a GPU: ungated, with no remote code and no questions
ANYWHERE = "granite-350m"  # the profile that runs on any machine
_CONTEXT_PERCENT = 3  # of a GPU's memory, left for CUDA's own context


@dataclass(frozen=True)
class Fit:
    """Whether a profile fits a machine, or None if that cannot be told, and the reason in words."""

    fits: bool | None
    detail: str


def read_machine(reader: MachineReader | None = None) -> Machine:
    """A reading of this machine. CPU use is measured since the last one, so a series shares one `reader`."""
    return Machine.from_json((reader or MachineReader()).read())


def whole_number(value: Any, default: int = 1) -> int:
    """A flag's value as a whole number, or `default` if it is not one."""
    return int(value) if str(value).isdecimal() else default


def gpus_needed(profile: Profile) -> int:
    total = 1
    for kind in ("tensor", "pipeline", "data"):
        total *= whole_number(profile.flags.get(f"{kind}-parallel-size"))
    return total


def spans_machines(profile: Profile) -> bool:
    return profile.flags.get("distributed-executor-backend") == "ray" or whole_number(profile.flags.get("nnodes")) > 1


def usable_gpus(profile: Profile | None, machine: Machine) -> list[Gpu]:
    """The GPUs that a launch would see, in the order that it would take them."""
    chosen = profile.env.get("CUDA_VISIBLE_DEVICES") if profile else None
    if chosen is None:
        return [gpu for gpu in machine.gpus if gpu.visible]
    names = [name.strip() for name in chosen.split(",") if name.strip()]
    gpus = []
    for name in names:  # an index, or the start of a UUID
        gpus += [gpu for gpu in machine.gpus if name == str(gpu.index) or (gpu.uuid or "").startswith(name)]
    return gpus


def fit(profile: Profile, machine: Machine, *, on_cpu: bool = False) -> Fit:
    """Whether a profile fits the free memory of the GPUs that it would use, or the free RAM if there are none."""
    gpus = [] if on_cpu else usable_gpus(profile, machine)
    needed = gpus_needed(profile)
    if spans_machines(profile):
        return Fit(None, f"needs {needed} GPUs across a cluster")
    if needed > max(1, len(gpus)):
        return Fit(False, f"needs {needed} GPUs, and has {len(gpus)}")
    if profile.memory_gb is None:
        return Fit(None, "its memory need is not known")
    free = _free_bytes(profile, gpus[:needed], machine.host)
    if free is None:
        return Fit(None, "free memory is n/a")
    memory = "GPU memory" if gpus else "RAM"
    detail = f"needs {profile.memory_gb:g} GB, and {free / GB:.0f} GB of {memory} is free"
    return Fit(profile.memory_gb * GB <= free, detail)


def _free_bytes(profile: Profile, gpus: list[Gpu], host: Host) -> int | None:
    """The memory that one copy of the model could take, or None if a GPU's is not known."""
    if not gpus:
        return host.ram_total - host.ram_used
    sizes = [gpu.memory_free for gpu in gpus if gpu.memory_free is not None]
    if len(sizes) < len(gpus):
        return None
    # The model is split evenly, so the fullest GPU sets the limit; data parallelism copies it instead.
    shards = len(gpus) // whole_number(profile.flags.get("data-parallel-size"))
    return min(sizes) * shards


def best_fit(profiles: list[Profile], machine: Machine) -> Profile:
    """The profile to suggest for a first launch on this machine."""
    by_name = {profile.name: profile for profile in profiles}
    if usable_gpus(None, machine):
        for name in _FIRST_CHOICES:
            if fit(by_name[name], machine).fits:
                return by_name[name]
    return by_name[ANYWHERE]


def share_that_fits(free: float, total: float) -> float:
    """A value for gpu-memory-utilization that is a little under what is free."""
    free_percent = math.floor(free / total * 100)
    return max(1, free_percent - _CONTEXT_PERCENT) / 100
