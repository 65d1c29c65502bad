"""Which GPUs a profile would take, and the memory that they can give it.

A fit may leave out the memory that strictui's own servers hold. They are only measured, and never signalled.
"""

import math
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil
from msgspec.structs import replace

from strictui.engine.profiles.profile import Profile, flag_text
from strictui.model.figures import Count
from strictui.model.machine import GB, Gpu, Machine
from strictui.probe.machine import MachineReader
from strictui.util.jsondata import Json
from strictui.util.records import Record

VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES"
SHARE_FLAG = "gpu-memory-utilization"
OUTSIDE_SHARE = 3 * GB // 2  # of a profile's need, CUDA's context and vLLM's margin are not counted in that share
_DESKTOP_ROOM = GB
OLDEST_CAPABILITY = 7.5  # the compute capability at which CUDA 13, and so vLLM's official build, begins
_CONTEXT_PERCENT = 3  # of a GPU's memory, left for CUDA's own context


@dataclass(frozen=True)
class Room:
    """Where a launch would run."""

    gpus: list[Gpu]  # with none, it runs in the RAM
    size: int | None  # that the fullest of them can give it, if that is known


class HeldMemory(Record, frozen=True):
    """The bytes that a server held, on all of its GPUs together or else in RAM."""

    total: Count
    # On a GPU, vLLM gives the cache whatever is free, so the total is not a need. This is the need apart from the
    # cache. It is None on a CPU, whose cache has a fixed size, and where vLLM's log does not tell.
    beside_cache: Count | None = None


def read_machine(reader: MachineReader | None = None) -> Machine:
    """A reading of this machine. CPU use is measured since the last one, so a series shares one `reader`."""
    return Machine.from_json((reader or MachineReader()).read())


def whole_number(value: Any, default: int = 1) -> int:
    """A flag's value as a whole number, or `default` if it is not one."""
    return int(value) if str(value).isdecimal() else default


def gpus_needed(profile: Profile) -> int:
    return math.prod(parallel_size(profile, kind) for kind in ("tensor", "pipeline", "prefill-context", "data"))


def parallel_size(profile: Profile, kind: str) -> int:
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


def room_for(profile: Profile, machine: Machine, *, on_cpu: bool = False) -> Room:
    gpus = [] if on_cpu else chosen_gpus(profile, machine)
    if spans_machines(profile) or gpus_needed(profile) > max(1, len(gpus)):
        return Room(gpus, None)
    sizes = [memory_to_take(profile, gpu) for gpu in gpus] or [free_ram(machine)]
    known = [size for size in sizes if size is not None]
    return Room(gpus, min(known) if len(known) == len(sizes) else None)


def free_ram(machine: Machine) -> int:
    return _as_shown(machine.host.ram_total - machine.host.ram_used)


def shards(profile: Profile) -> int:
    """How many GPUs share one copy of the model. It is split evenly, except that data parallelism copies it."""
    return gpus_needed(profile) // parallel_size(profile, "data")


def stated_share(flags: Json) -> float | None:
    """The part of each GPU to take, where some flags say how much. A value such as 0.90 is kept as text."""
    try:
        share = float(flags[SHARE_FLAG])
    except (KeyError, TypeError, ValueError):
        return None
    return share if 0 < share <= 1 else None


def memory_to_take(profile: Profile, gpu: Gpu) -> int | None:
    """The memory that this profile may take on a GPU, if it is known."""
    size = memory_to_give(gpu)
    if (share := stated_share(profile.flags)) and gpu.memory_free is not None:
        size = min(gpu.memory_free, int(share * (gpu.memory_total or 0)) + OUTSIDE_SHARE)
    return None if size is None else _as_shown(size)


def _as_shown(size: int) -> int:
    """Rounded down as `in_gb` shows it, so that a fit never disagrees with the figures beside it."""
    return size - size % (GB // 10)


def in_gb(size: int) -> str:
    """A size with its unit. It is rounded down, so that too little never reads as enough."""
    return f"{_as_shown(size) / GB:g} GB"


def gpu_names(gpus: list[Gpu]) -> str:
    """Such as "GPU 1" or "GPUs 2,3"."""
    numbers = ",".join(str(gpu.index) for gpu in gpus)
    return f"GPU {numbers}" if len(gpus) == 1 else f"GPUs {numbers}"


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
