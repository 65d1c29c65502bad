"""A machine's GPUs and host at one moment. A figure that could not be read is None, never 0."""

from strictui.util.records import Record


class Host(Record, frozen=True):
    """The processor and the memory of the machine itself."""

    cpu: float  # percent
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
