"""GPU and host readings. The probe serves them, and the app takes them itself before a server is up."""

import importlib
import os
from collections.abc import Callable
from typing import Any

import psutil

Reading = dict[str, Any]
_NO_VALUE = 2**64 - 1


class MachineReader:
    """Every field is read alone, and is None when NVML cannot give it. No process is ever signalled."""

    def __init__(self, nvml_module: str = "pynvml", visible: str | None = None) -> None:
        self._nvml_module = nvml_module
        self._visible = visible if visible is not None else os.environ.get("CUDA_VISIBLE_DEVICES")
        self._nvml: Any = None
        self._last: list[Reading] = []
        self._why_none: str | None = None
        psutil.cpu_percent()  # its first answer is always 0

    def read(self) -> Reading:
        memory = psutil.virtual_memory()
        host = {
            "cpu": psutil.cpu_percent(),
            "ram_used": memory.total - memory.available,
            "ram_total": memory.total,
        }
        gpus = self._gpus(host) if self._why_none is None else []
        return {
            "host": host,
            "gpus": gpus,
            "no_gpu_because": None if gpus else self._why_none or "none is visible",
        }

    def _gpus(self, host: Reading) -> list[Reading]:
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
            silent = all(gpu[field] is None for field in ("utilisation", "memory_used", "temperature", "power"))
            if silent and gpu["index"] in earlier:
                gpus[position] = earlier[gpu["index"]] | {"stale": True}
        self._last = gpus
        return gpus

    def _device(self, index: int, host: Reading) -> Reading:
        nvml = self._nvml
        handle = _field(lambda: nvml.nvmlDeviceGetHandleByIndex(index))
        uuid = _field(lambda: nvml.nvmlDeviceGetUUID(handle))
        mig = self._visible_slice(handle)
        memory = _field(lambda: nvml.nvmlDeviceGetMemoryInfo(mig or handle))
        used, total = (memory.used, memory.total) if memory else (None, None)
        # A GB10 has no memory of its own: NVML refuses the question, or answers with the host's RAM.
        shared = abs(total - host["ram_total"]) < 2**24 if total else self._memory_unsupported(mig or handle)
        milliwatts = _field(lambda: nvml.nvmlDeviceGetPowerUsage(handle))
        return {
            "index": index,
            "uuid": _field(lambda: nvml.nvmlDeviceGetUUID(mig)) if mig else uuid,
            "name": _field(lambda: nvml.nvmlDeviceGetName(mig or handle)),
            "mig": mig is not None,
            "visible": mig is not None or self._is_visible(index, uuid),
            "utilisation": None if mig else _field(lambda: nvml.nvmlDeviceGetUtilizationRates(handle).gpu),
            "memory_used": host["ram_used"] if shared else used,
            "memory_total": host["ram_total"] if shared else total,
            "shared_memory": shared,
            "server_memory": _field(lambda: self._own_memory(mig or handle)),
            "temperature": _field(lambda: nvml.nvmlDeviceGetTemperature(handle, nvml.NVML_TEMPERATURE_GPU)),
            "power": None if milliwatts is None else milliwatts / 1000,
            "stale": False,
        }

    def _memory_unsupported(self, handle: Any) -> bool:
        try:
            self._nvml.nvmlDeviceGetMemoryInfo(handle)
        except Exception as error:
            return bool(getattr(error, "value", None) == self._nvml.NVML_ERROR_NOT_SUPPORTED)
        return False

    def _listed(self) -> list[str]:
        return [name.strip() for name in (self._visible or "").split(",") if name.strip()]

    def _is_visible(self, index: int, uuid: str | None) -> bool:
        return self._visible is None or any(n == str(index) or (uuid or "").startswith(n) for n in self._listed())

    def _visible_slice(self, handle: Any) -> Any:
        """The MIG slice of this GPU that CUDA_VISIBLE_DEVICES names, if any."""
        nvml = self._nvml
        for name in self._listed():
            try:
                mig = nvml.nvmlDeviceGetHandleByUUID(name) if name.startswith("MIG-") else None
                parent = mig and nvml.nvmlDeviceGetDeviceHandleFromMigDeviceHandle(mig)
                if parent and nvml.nvmlDeviceGetUUID(parent) == nvml.nvmlDeviceGetUUID(handle):
                    return mig
            except Exception:
                continue
        return None

    def _own_memory(self, handle: Any) -> int | None:
        """What this process group holds. WSL2 gives no figure, and a container may list the host's ids."""
        listed = self._nvml.nvmlDeviceGetComputeRunningProcesses(handle)
        sizes = [each.usedGpuMemory for each in listed if each.pid > 0 and _group_of(each.pid) == os.getpgrp()]
        return None if not sizes or None in sizes or _NO_VALUE in sizes else int(sum(sizes))


def _group_of(pid: int) -> Any:
    return _field(lambda: os.getpgid(pid))


def _field(read: Callable[[], Any]) -> Any:
    try:
        return read()
    except Exception:
        return None
