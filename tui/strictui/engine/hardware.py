"""Whether a profile fits a machine's free memory."""

import math
from dataclasses import dataclass
from typing import Any

from strictui.engine.profile import Profile
from strictui.model.machine import Gpu, Machine
from strictui.probe.machine import MachineReader

GB = 10**9
_FIRST_CHOICES = ("qwen3-8b", "qwen3-1.7b")  # for a GPU: ungated, with no remote code and no questions
ANYWHERE = "granite-350m"


@dataclass(frozen=True)
class Fit:
    fits: bool | None
    detail: str


def read_machine(reader: MachineReader | None = None) -> Machine:
    """This machine now. CPU use is measured since the last reading, so a series of readings shares one `reader`."""
    return Machine.from_json((reader or MachineReader()).read())


def whole_number(value: Any, default: int = 1) -> int:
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
    return [
        gpu
        for name in filter(None, map(str.strip, chosen.split(",")))
        for gpu in machine.gpus
        if name == str(gpu.index) or (gpu.uuid or "").startswith(name)
    ]


def fit(profile: Profile, machine: Machine, *, on_cpu: bool = False) -> Fit:
    gpus, needed = [] if on_cpu else usable_gpus(profile, machine), gpus_needed(profile)
    if spans_machines(profile):
        return Fit(None, f"needs {needed} GPUs across a cluster")
    if needed > max(1, len(gpus)):
        return Fit(False, f"needs {needed} GPUs, and has {len(gpus)}")
    sizes = [gpu.memory_free for gpu in gpus[:needed]]
    if profile.memory_gb is None or None in sizes:
        return Fit(None, "its memory need is not known" if profile.memory_gb is None else "free memory is n/a")
    # The model is split evenly, so the fullest GPU sets the limit; data parallelism copies it instead.
    shards = needed // whole_number(profile.flags.get("data-parallel-size")) if needed else 1
    host = machine.host
    free = min(size or 0 for size in sizes) * shards if sizes else host.ram_total - host.ram_used
    detail = f"needs {profile.memory_gb:g} GB, and {free / GB:.0f} GB of {'GPU memory' if gpus else 'RAM'} is free"
    return Fit(profile.memory_gb * GB <= free, detail)


def best_fit(profiles: list[Profile], machine: Machine) -> Profile:
    by_name = {profile.name: profile for profile in profiles}
    names = _FIRST_CHOICES if usable_gpus(None, machine) else ()
    return next((by_name[name] for name in names if fit(by_name[name], machine).fits), by_name[ANYWHERE])


def share_that_fits(free: float, total: float) -> float:
    """A little under what is free, since CUDA's own context takes some."""
    return max(1, math.floor(free / total * 100) - 3) / 100
