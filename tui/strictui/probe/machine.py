"""GPU and host readings. The probe serves them, and the app takes them itself before a server is up."""

import importlib
import os
import threading
from collections.abc import Callable, Collection
from typing import Any

import psutil

Reading = dict[str, Any]  # the JSON of a Machine, a Host or a Gpu, which model/machine.py declares
_NO_VALUE = 2**64 - 1  # NVML's way to say that it has no figure
_SAME_SIZE_BYTES = 2**24  # a GPU whose memory is this close to the host's in size is sharing it
_LIVE_FIELDS = ("utilisation", "memory_used", "temperature", "power")
CPU_WINDOW_SECONDS = 0.25  # the kernel counts in hundredths of a second, so a shorter time gives mostly 0 or 100%


class CpuMeter:
    """The CPU's use, which any number of clients may ask for at any time.

    psutil's own percentage covers the time since the calling thread last asked. That is 0 in a new thread, and
    next to nothing when another client has just asked.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._busy, self._total = _cpu_seconds()
        self._percent: float | None = None

    def read(self) -> float | None:
        """The use since the last measurement, or that measurement again if it is too recent. None before the first."""
        with self._lock:
            busy, total = _cpu_seconds()
            passed = total - self._total
            if passed >= CPU_WINDOW_SECONDS * (os.cpu_count() or 1):
                self._percent = round(min(100, max(0, (busy - self._busy) / passed * 100)), 1)
            elif passed >= 0:  # the counters fall when a CPU goes offline, and then it starts again
                return self._percent
            self._busy = busy
            self._total = total
            return self._percent


def _cpu_seconds() -> tuple[float, float]:
    """The time that all the CPUs have been busy, and that they have run in all."""
    times = psutil.cpu_times()
    # Linux counts a guest's time twice, and waiting for a disk as a kind of its own.
    total = sum(times) - getattr(times, "guest", 0) - getattr(times, "guest_nice", 0)
    return total - times.idle - getattr(times, "iowait", 0), total


class MachineReader:
    """Takes readings of the host and its GPUs. No process is ever signalled.

    Every field is read alone, and is None when NVML cannot give it. The server's memory is that of the
    process groups in `server_groups`, or else of this process's own.
    """

    def __init__(
        self, nvml_module: str = "pynvml", visible: str | None = None, server_groups: Collection[int] = ()
    ) -> None:
        self.server_groups = server_groups or [os.getpgrp()]
        self._nvml_module = nvml_module
        self._visible = visible if visible is not None else os.environ.get("CUDA_VISIBLE_DEVICES")
        self._nvml: Any = None
        self._last: list[Reading] = []
        self._why_none: str | None = None
        self._cpu = CpuMeter()

    def read(self) -> Reading:
        memory = psutil.virtual_memory()
        host = {
            "cpu": self._cpu.read(),
            "ram_used": memory.total - memory.available,
            "ram_total": memory.total,
        }
        gpus = self._gpus(host) if self._why_none is None else []
        reason = self._why_none or "none is visible"
        return {"host": host, "gpus": gpus, "no_gpu_because": None if gpus else reason}

    def _gpus(self, host: Reading) -> list[Reading]:
        """A reading of each GPU. One that has stopped answering keeps its last reading, marked as stale."""
        try:
            if self._nvml is None:
                nvml = importlib.import_module(self._nvml_module)
                nvml.nvmlInit()
                self._nvml = nvml
            gpus = [self._device(index, host) for index in range(self._nvml.nvmlDeviceGetCount())]
        except Exception as error:
            if not self._last:
                self._why_none = f"NVML is not available ({error})"
            return [gpu | {"stale": True} for gpu in self._last]
        earlier = {gpu["index"]: gpu for gpu in self._last}
        for position, gpu in enumerate(gpus):
            silent = all(gpu[field] is None for field in _LIVE_FIELDS)
            if silent and gpu["index"] in earlier:
                gpus[position] = earlier[gpu["index"]] | {"stale": True}
        self._last = gpus
        return gpus

    def _device(self, index: int, host: Reading) -> Reading:
        nvml = self._nvml
        handle = _field(lambda: nvml.nvmlDeviceGetHandleByIndex(index))
        uuid = _field(lambda: nvml.nvmlDeviceGetUUID(handle))
        mig = self._visible_slice(handle)
        device = mig or handle  # the part that vLLM uses
        memory = _field(lambda: nvml.nvmlDeviceGetMemoryInfo(device))
        used = memory.used if memory else None
        total = memory.total if memory else None
        shared = self._shares_memory(device, total, host)
        milliwatts = _field(lambda: nvml.nvmlDeviceGetPowerUsage(handle))
        limit_milliwatts = _field(lambda: nvml.nvmlDeviceGetEnforcedPowerLimit(handle))
        capability = _field(lambda: nvml.nvmlDeviceGetCudaComputeCapability(handle))
        return {
            "index": index,
            "uuid": _field(lambda: nvml.nvmlDeviceGetUUID(mig)) if mig else uuid,
            "name": _field(lambda: nvml.nvmlDeviceGetName(device)),
            "mig": mig is not None,
            "visible": mig is not None or self._is_visible(index, uuid),
            "utilisation": None if mig else _field(lambda: nvml.nvmlDeviceGetUtilizationRates(handle).gpu),
            "memory_used": host["ram_used"] if shared else used,
            "memory_total": host["ram_total"] if shared else total,
            "shared_memory": shared,
            "server_memory": _field(lambda: self._own_memory(device)),
            "temperature": self._temperature(handle),
            "power": None if milliwatts is None else milliwatts / 1000,
            "stale": False,
            "compute_capability": float("{}.{}".format(*capability)) if capability else None,
            "drives_display": _field(lambda: bool(nvml.nvmlDeviceGetDisplayActive(handle))),
            "power_limit": limit_milliwatts / 1000 if limit_milliwatts else None,
        }

    def _temperature(self, handle: Any) -> Any:
        """CUDA 14 drops the older call, and an older driver or binding has only that one."""
        nvml = self._nvml
        degrees = _field(lambda: nvml.nvmlDeviceGetTemperatureV(handle, nvml.NVML_TEMPERATURE_GPU))
        if degrees is None:
            return _field(lambda: nvml.nvmlDeviceGetTemperature(handle, nvml.NVML_TEMPERATURE_GPU))
        return degrees

    def _shares_memory(self, handle: Any, total: int | None, host: Reading) -> bool:
        """Whether a GPU has no memory of its own, as a GB10: NVML then answers with the host's RAM, or refuses."""
        if total:
            return bool(abs(total - host["ram_total"]) < _SAME_SIZE_BYTES)
        try:
            self._nvml.nvmlDeviceGetMemoryInfo(handle)
        except Exception as error:
            return bool(getattr(error, "value", None) == self._nvml.NVML_ERROR_NOT_SUPPORTED)
        return False

    def _visible_names(self) -> list[str]:
        """The entries of CUDA_VISIBLE_DEVICES, each an index or the start of a UUID."""
        return [name.strip() for name in (self._visible or "").split(",") if name.strip()]

    def _is_visible(self, index: int, uuid: str | None) -> bool:
        if self._visible is None:
            return True
        return any(name == str(index) or (uuid or "").startswith(name) for name in self._visible_names())

    def _visible_slice(self, handle: Any) -> Any:
        """The MIG slice of this GPU that CUDA_VISIBLE_DEVICES names, if any."""
        nvml = self._nvml
        for name in self._visible_names():
            if not name.startswith("MIG-"):
                continue
            try:
                mig = nvml.nvmlDeviceGetHandleByUUID(name)
                parent = mig and nvml.nvmlDeviceGetDeviceHandleFromMigDeviceHandle(mig)
                if parent and nvml.nvmlDeviceGetUUID(parent) == nvml.nvmlDeviceGetUUID(handle):
                    return mig
            except Exception:
                continue
        return None

    def _own_memory(self, handle: Any) -> int | None:
        """The GPU memory that the server holds, if it is known.

        WSL2 gives no figure, and a container may list the host's process ids.
        """
        listed = self._nvml.nvmlDeviceGetComputeRunningProcesses(handle)
        sizes = [each.usedGpuMemory for each in listed if each.pid > 0 and _group_of(each.pid) in self.server_groups]
        if not sizes or None in sizes or _NO_VALUE in sizes:
            return None
        return int(sum(sizes))


def _group_of(pid: int) -> Any:
    return _field(lambda: os.getpgid(pid))


def _field(read: Callable[[], Any]) -> Any:
    """What `read` returns, or None if it raises."""
    try:
        return read()
    except Exception:
        return None
