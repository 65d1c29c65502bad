"""A machine's GPUs and host at one moment. A figure that could not be read is None, never 0."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from strictui.util.records import Record

Number = TypeVar("Number", int, float)
GB = 10**9  # the one unit in which memory is shown


class Host(Record, frozen=True):
    """The processor and the memory of the machine itself."""

    cpu: float | None  # percent; it takes a moment to measure, so a first reading has none
    ram_used: int  # bytes, as all memory is
    ram_total: int


class Gpu(Record, frozen=True):
    """One GPU, or the MIG slice of it that is in use."""

    index: int  # NVML's
    uuid: str | None
    name: str | None
    mig: bool
    visible: bool  # to CUDA_VISIBLE_DEVICES
    utilisation: float | None  # percent
    memory_used: int | None
    memory_total: int | None
    shared_memory: bool  # it has none of its own, so the figures are the host's
    server_memory: int | None  # the part that the vLLM server holds
    temperature: float | None  # °C
    power: float | None  # watts
    stale: bool  # NVML stopped answering, so these are the last figures that it gave
    compute_capability: float | None = None  # such as 8.9, which says what number formats it can run
    drives_display: bool | None = None
    power_limit: float | None = None  # watts

    @property
    def memory_free(self) -> int | None:
        if self.memory_total is None or self.memory_used is None:
            return None
        return self.memory_total - self.memory_used


class Machine(Record, frozen=True):
    """The host, and every GPU that NVML lists."""

    host: Host
    gpus: list[Gpu]
    no_gpu_because: str | None = None


def combined(gpus: Sequence[Gpu]) -> Gpu:
    """Some GPUs as one: their mean utilisation, their highest temperature, and the sums of their memory and power."""
    if len(gpus) == 1:
        return gpus[0]
    utilisation = _total([gpu.utilisation for gpu in gpus])
    temperatures = [gpu.temperature for gpu in gpus if gpu.temperature is not None]
    held = [gpu.server_memory for gpu in gpus if gpu.server_memory is not None]  # a server may use only some
    return replace(
        gpus[0],
        name=gpus[0].name if len({gpu.name for gpu in gpus}) == 1 else None,
        utilisation=None if utilisation is None else utilisation / len(gpus),
        memory_used=_total([gpu.memory_used for gpu in gpus]),
        memory_total=_total([gpu.memory_total for gpu in gpus]),
        server_memory=sum(held) if held else None,
        temperature=max(temperatures) if len(temperatures) == len(gpus) else None,
        power=_total([gpu.power for gpu in gpus]),
        power_limit=_total([gpu.power_limit for gpu in gpus]),
        stale=any(gpu.stale for gpu in gpus),
    )


def _total(values: list[Number | None]) -> Number | None:
    """The sum, or None if any value is unknown."""
    known = [value for value in values if value is not None]
    return sum(known) if len(known) == len(values) else None
