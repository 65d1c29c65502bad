"""The memory that strictui's own servers hold, and the machine as it would be without them. Nothing is signalled."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress

import psutil
from msgspec.structs import replace

from strictui.engine.hardware import read_machine
from strictui.model.machine import Gpu, Machine
from strictui.probe.machine import MachineReader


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
