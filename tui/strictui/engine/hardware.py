"""Which GPUs a profile would take, and whether it fits them. docs/profiles.md gives the method.

A fit may leave out the memory that strictui's own servers hold. They are only measured, and never signalled.
"""

import math
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import psutil
from msgspec.structs import replace

from strictui.engine.profiles.profile import Profile, flag_text
from strictui.model.machine import Gpu, Machine
from strictui.probe.machine import MachineReader
from strictui.util.jsondata import Json

GB = 10**9
VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES"
SHARE_FLAG = "gpu-memory-utilization"
OUTSIDE_SHARE = 3 * GB // 2  # of a profile's need, CUDA's context and vLLM's margin are not counted in that share
_DESKTOP_ROOM = GB
OLDEST_CAPABILITY = 7.5  # the compute capability at which CUDA 13, and so vLLM's official build, begins
# For a GPU, the largest first: ungated, with no remote code and no questions.
_FIRST_CHOICES = ("qwen3-8b", "qwen3-14b-awq", "qwen3-8b-awq", "qwen3-4b-awq")
ANYWHERE = "granite-350m"  # the profile that runs on any machine
_CONTEXT_PERCENT = 3  # of a GPU's memory, left for CUDA's own context


@dataclass(frozen=True)
class Fit:
    """Whether a profile fits a machine, or None if that cannot be told, and the reason in words."""

    fits: bool | None
    detail: str
    gpus: list[Gpu] = field(default_factory=list)  # those that it would take


@dataclass(frozen=True)
class MemoryUse:
    """One GPU's memory, or the RAM, and what a launch asks of it. Sizes are bytes, or None if they are not known."""

    place: str  # such as "GPU 1" or "RAM"
    total: int | None
    available: int | None  # to the launch
    needed: int | None
    is_used: bool = True  # whether the launch would run on it


def read_machine(reader: MachineReader | None = None) -> Machine:
    """A reading of this machine. CPU use is measured since the last one, so a series shares one `reader`."""
    return Machine.from_json((reader or MachineReader()).read())


def whole_number(value: Any, default: int = 1) -> int:
    """A flag's value as a whole number, or `default` if it is not one."""
    return int(value) if str(value).isdecimal() else default


def gpus_needed(profile: Profile) -> int:
    return math.prod(_parallel_size(profile, kind) for kind in ("tensor", "pipeline", "prefill-context", "data"))


def _parallel_size(profile: Profile, kind: str) -> int:
    return max(1, whole_number(profile.flags.get(f"{kind}-parallel-size")))


def spans_machines(profile: Profile) -> bool:
    return profile.flags.get("distributed-executor-backend") == "ray" or whole_number(profile.flags.get("nnodes")) > 1


def usable_gpus(profile: Profile | None, machine: Machine) -> list[Gpu]:
    """The GPUs that a launch may take, in the order in which CUDA would number them."""
    if profile and VISIBLE_DEVICES in profile.env:
        gpus = _named_gpus(profile.env[VISIBLE_DEVICES].split(","), machine.gpus)
    else:
        visible = [gpu for gpu in machine.gpus if gpu.visible]
        gpus = _named_gpus(os.environ.get(VISIBLE_DEVICES, "").split(","), visible) or visible
    if profile and (device_ids := profile.flags.get("device-ids")):
        # In this flag, a number is a place among the visible GPUs.
        places = {str(place): device_id(gpu) for place, gpu in enumerate(gpus)}
        names = re.findall(r"[\w-]+", flag_text(device_ids))
        return _named_gpus([places.get(name, name) for name in names], gpus)
    return gpus


def _named_gpus(names: list[str], gpus: list[Gpu]) -> list[Gpu]:
    """The GPU for each name, which is an index or the start of a UUID."""
    named = []
    for name in filter(None, map(str.strip, names)):
        named += [gpu for gpu in gpus if name == str(gpu.index) or (gpu.uuid or "").startswith(name)]
    return named


def device_id(gpu: Gpu) -> str:
    """A GPU's name in CUDA_VISIBLE_DEVICES. A MIG instance goes by its UUID."""
    return gpu.uuid if gpu.mig and gpu.uuid else str(gpu.index)


def leaves_gpus_open(profile: Profile) -> bool:
    """Whether a profile leaves the choice of GPUs to strictui."""
    names_them = VISIBLE_DEVICES in profile.env or profile.flags.get("device-ids")
    return not (names_them or spans_machines(profile))


def chosen_gpus(profile: Profile, machine: Machine) -> list[Gpu]:
    """The GPUs that a launch would take: those that the profile names, or else the roomiest that can run it."""
    usable = usable_gpus(profile, machine)
    needed = gpus_needed(profile)
    if not leaves_gpus_open(profile):
        return usable[:needed]
    least_capability = profile.compute_capability or OLDEST_CAPABILITY

    def rank(gpu: Gpu) -> tuple[bool, int]:
        # In whole gigabytes, so that idle GPUs of one kind keep their order.
        return _is_older(gpu, least_capability), -round((memory_to_give(gpu) or 0) / GB)

    best = sorted(usable, key=rank)[:needed]
    return [gpu for gpu in usable if gpu in best]


def _is_older(gpu: Gpu, capability: float) -> bool:
    return gpu.compute_capability is not None and gpu.compute_capability < capability


def format_problem(profile: Profile, gpus: list[Gpu]) -> str | None:
    """Words to follow the profile's name, if one of the GPUs is too old for the model's number format."""
    needed = profile.compute_capability
    for gpu in gpus:
        if needed and _is_older(gpu, needed):
            return f"needs compute capability {needed:.1f}, and GPU {gpu.index} has {gpu.compute_capability}"
    return None


def room_for_others(gpu: Gpu) -> int:
    """The free memory to leave on a GPU, so that a desktop or other work on it can grow. An idle one needs none."""
    total = gpu.memory_total or 0
    if gpu.shared_memory:  # the whole system lives in it
        return max(_DESKTOP_ROOM, total // 10)
    driver_keeps = max(GB, total // 100)  # NVML counts this as used, even on an idle GPU
    return _DESKTOP_ROOM if gpu.drives_display or (gpu.memory_used or 0) > driver_keeps else 0


def memory_to_give(gpu: Gpu) -> int | None:
    """The memory that a launch may take on a GPU, if it is known."""
    return None if gpu.memory_free is None else max(0, gpu.memory_free - room_for_others(gpu))


def fit(profile: Profile, machine: Machine, *, on_cpu: bool = False) -> Fit:
    """Whether a profile fits the GPUs that it would take, or the free RAM if there are none."""
    gpus = [] if on_cpu else chosen_gpus(profile, machine)
    needed = gpus_needed(profile)
    if spans_machines(profile):
        return Fit(None, f"needs {needed} GPUs across a cluster")
    if needed > max(1, len(gpus)):
        return Fit(False, f"needs {needed} GPUs, and has {len(gpus)}")
    if problem := format_problem(profile, gpus):
        return Fit(False, problem, gpus)
    if profile.memory_gb is None:
        return Fit(None, "its memory need is not known", gpus)
    if gpus:
        return _fit_on_gpus(profile, profile.memory_gb, gpus)
    free = _free_ram(machine)
    return Fit(profile.memory_gb * GB <= free, f"needs {profile.memory_gb:g} GB, and {in_gb(free)} of RAM is free")


def memory_uses(profile: Profile, machine: Machine, *, on_cpu: bool = False) -> list[MemoryUse]:
    """The figures behind `fit`: for each of the machine's GPUs, or for the RAM if a launch would take none."""
    gpus = [] if on_cpu else chosen_gpus(profile, machine)
    needed = None
    if profile.memory_gb is not None and not spans_machines(profile):
        needed = math.ceil(profile.memory_gb * GB / _shards(profile))
    if not gpus:
        can_run = gpus_needed(profile) == 1
        return [MemoryUse("RAM", machine.host.ram_total, _free_ram(machine), needed if can_run else None)]
    uses = []
    for gpu in machine.gpus:
        if gpu in gpus:
            uses.append(MemoryUse(_gpu_names([gpu]), gpu.memory_total, _memory_to_take(profile, gpu), needed))
        else:
            uses.append(MemoryUse(_gpu_names([gpu]), gpu.memory_total, memory_to_give(gpu), 0, is_used=False))
    return uses


def _free_ram(machine: Machine) -> int:
    return machine.host.ram_total - machine.host.ram_used


def _shards(profile: Profile) -> int:
    """How many GPUs share one copy of the model. It is split evenly, except that data parallelism copies it."""
    return gpus_needed(profile) // _parallel_size(profile, "data")


def stated_share(flags: Json) -> float | None:
    """The part of each GPU to take, where some flags say how much. A value such as 0.90 is kept as text."""
    try:
        share = float(flags[SHARE_FLAG])
    except (KeyError, TypeError, ValueError):
        return None
    return share if 0 < share <= 1 else None


def _memory_to_take(profile: Profile, gpu: Gpu) -> int | None:
    share = stated_share(profile.flags)
    if share is None or gpu.memory_free is None:
        return memory_to_give(gpu)
    return min(gpu.memory_free, int(share * (gpu.memory_total or 0)) + OUTSIDE_SHARE)


def _fit_on_gpus(profile: Profile, memory_gb: float, gpus: list[Gpu]) -> Fit:
    sizes = [size for gpu in gpus if (size := _memory_to_take(profile, gpu)) is not None]
    if len(sizes) < len(gpus):
        return Fit(None, "free memory is n/a", gpus)
    limit = ""
    if room := max(map(room_for_others, gpus)):
        limit = f", which leaves {in_gb(room)} for a desktop or other work"
    if share := stated_share(profile.flags):
        limit = f" at {SHARE_FLAG} {share}"
    size = min(sizes) * _shards(profile)  # the fullest GPU sets the limit
    detail = f"needs {memory_gb:g} GB, and {_gpu_names(gpus)} can give {in_gb(size)}{limit}"
    return Fit(memory_gb * GB <= size, detail, gpus)


def in_gb(size: int) -> str:
    """A size with its unit. It is rounded down, so that too little never reads as enough."""
    return f"{math.floor(size / GB * 10) / 10:g} GB"


def _gpu_names(gpus: list[Gpu]) -> str:
    """Such as "GPU 1" or "GPUs 2,3"."""
    numbers = ",".join(str(gpu.index) for gpu in gpus)
    return f"GPU {numbers}" if len(gpus) == 1 else f"GPUs {numbers}"


def fitting_place(found: Fit, machine: Machine) -> str | None:
    """The names of the GPUs that a profile fits, if they are only some of the machine's."""
    if found.fits and 0 < len(found.gpus) < len(machine.gpus):
        return _gpu_names(found.gpus)
    return None


def best_fit(profiles: list[Profile], machine: Machine) -> Profile:
    """The profile to suggest for a first launch on this machine."""
    by_name = {profile.name: profile for profile in profiles}
    if usable_gpus(None, machine):
        for name in _FIRST_CHOICES:
            if fit(by_name[name], machine).fits:
                return by_name[name]
    return by_name[ANYWHERE]


def why_best_fit(best: Profile, machine: Machine) -> str:
    """The reason for the choice of `best_fit`, as a clause."""
    found = fit(best, machine)
    if best.name in _FIRST_CHOICES:
        return f"it is the largest recommended model that fits {_gpu_names(found.gpus)}"
    if not found.gpus:
        return "it is the smallest, and it would run on the CPU"
    if found.fits is None:
        return "it is the smallest, and the free memory is not known"
    return f"none of the larger recommended models fits {_gpu_names(found.gpus)}"


def share_that_fits(free: float, total: float) -> float:
    """A value for gpu-memory-utilization that is a little under what is free."""
    free_percent = math.floor(free / total * 100)
    return max(1, free_percent - _CONTEXT_PERCENT) / 100


def server_groups() -> list[int]:
    """The process group of each server that any strictui of this user's has launched, and that still runs."""
    groups = []
    for process in psutil.process_iter(["cmdline", "uids"]):
        words = process.info["cmdline"] or []
        is_watchdog = any(word.endswith("strictui/engine/scripts/watchdog.py") for word in words)
        is_serving = any(word.startswith("vllm.entrypoints.") for word in words)
        if is_watchdog and is_serving and process.info["uids"].real == os.getuid():
            with suppress(psutil.Error, OSError):
                groups += [os.getpgid(child.pid) for child in process.children()]
    return groups


def machine_without(groups: Collection[int], taken: Sequence[Gpu] = ()) -> Machine:
    """A reading of this machine, less the memory that these process groups hold.

    `taken` has the GPUs that they were launched on, as they were read before the launch.
    """
    if not groups:
        return read_machine()
    machine = read_machine(MachineReader(server_groups=groups))
    host = replace(machine.host, ram_used=max(0, machine.host.ram_used - _held_ram(groups)))
    before = {gpu.index: gpu for gpu in taken}
    return replace(machine, host=host, gpus=[_freed(gpu, before.get(gpu.index)) for gpu in machine.gpus])


def _freed(gpu: Gpu, before: Gpu | None) -> Gpu:
    if gpu.memory_used is None:
        return gpu
    if gpu.server_memory is not None:
        return replace(gpu, memory_used=max(0, gpu.memory_used - gpu.server_memory), server_memory=0)
    # WSL2 and some containers do not say whose memory is whose, so all that came since the launch is the server's.
    if before and before.memory_used is not None:
        return replace(gpu, memory_used=min(gpu.memory_used, before.memory_used))
    return gpu


def _held_ram(groups: Collection[int]) -> int:
    """Mapped files are left out, since the system already counts them as available."""
    total = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getpgid(process.pid) in groups:
                memory = process.memory_info()
                total += memory.rss - getattr(memory, "shared", 0)  # only Linux gives it
    return total


def resident_memory(pid: int) -> int | None:
    """The RAM that a process and its children hold. Mapped files, which may be weights, count once."""
    try:
        parent = psutil.Process(pid)
        readings = [process.memory_info() for process in (parent, *parent.children(recursive=True))]
    except psutil.Error:
        return None
    shared = [getattr(reading, "shared", 0) for reading in readings]  # only Linux tells it
    return int(sum(reading.rss for reading in readings) - sum(shared) + max(shared))


def gpu_memory_held(group: int, taken: Sequence[Gpu]) -> int | None:
    """What a process group holds on the GPUs that it was launched on, which are given as they were read before that."""
    now = {gpu.index: gpu for gpu in read_machine(MachineReader(server_groups=[group])).gpus}
    total = 0
    for before in taken:
        gpu = now.get(before.index)
        if gpu is None or gpu.stale or gpu.memory_used is None:
            return None
        total += gpu.memory_used - (_freed(gpu, before).memory_used or 0)
    return total
