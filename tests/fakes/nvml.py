"""Stands in for pynvml. A test fills `gpus`; a value that is an exception is raised."""

from types import SimpleNamespace

NVML_TEMPERATURE_GPU = 0
NVML_ERROR_NOT_SUPPORTED = 3
GIB = 2**30
gpus = []
slices = {}
down = False
driver = {"CudaDriverVersion": 13_000, "DriverVersion": "580.95.05"}


class NVMLError(Exception):
    def __init__(self, value):
        self.value = value


def card(**fields):
    usual = {"UUID": "GPU-a", "Name": "RTX", "PowerUsage": 310_000, "Temperature": 61, "ComputeRunningProcesses": []}
    usual |= {"CudaComputeCapability": (8, 9)}
    return usual | {"UtilizationRates": SimpleNamespace(gpu=82), "MemoryInfo": memory(18, 40)} | fields


def memory(used, total):
    return SimpleNamespace(used=int(used * GIB), total=int(total * GIB))


def nvmlInit():
    pass


def nvmlDeviceGetCount():
    if down:
        raise NVMLError(999)
    return len(gpus)


def nvmlDeviceGetHandleByIndex(index):
    return gpus[index]


def nvmlDeviceGetHandleByUUID(uuid):
    return slices[uuid]


def _given(value):
    if isinstance(value, Exception):
        raise value
    return value


def __getattr__(name):
    if name.startswith("nvmlDeviceGet"):
        return lambda handle, *_: _given(handle[name.removeprefix("nvmlDeviceGet")])
    if name.startswith("nvmlSystemGet"):
        return lambda: _given(driver[name.removeprefix("nvmlSystemGet")])
    raise AttributeError(name)
