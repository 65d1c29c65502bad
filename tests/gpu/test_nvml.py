"""The machine's readings, against what torch knows of the same GPU and what the test does to it."""

import os
import time

import pytest

from strictui.probe.machine import MachineReader

GIB = 2**30


@pytest.fixture
def read(torch):
    """Reads the GPU that torch uses."""
    reader = MachineReader()
    uuid = str(torch.cuda.get_device_properties(0).uuid)
    torch.zeros(1, device="cuda")  # makes the context, which takes memory of its own

    def reading():
        (gpu,) = [gpu for gpu in reader.read()["gpus"] if uuid in gpu["uuid"]]
        return gpu

    return reading


def test_a_reading_describes_the_gpu_that_torch_uses(torch, read):
    gpu = read()
    print(gpu)
    assert gpu["visible"] and not gpu["stale"]
    assert gpu["name"] == torch.cuda.get_device_name(0)
    # NVML's total includes what the driver reserves.
    assert gpu["memory_total"] == pytest.approx(torch.cuda.mem_get_info()[1], rel=0.06)
    assert gpu["temperature"] is None or 5 < gpu["temperature"] < 110
    assert gpu["power"] is None or 1 < gpu["power"] < 2000


def test_a_gibibyte_that_is_taken_shows_as_used(torch, read):
    torch.cuda.empty_cache()
    before = read()
    held = torch.ones(GIB, dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    after = read()
    print(f"Used memory rose by {(after['memory_used'] - before['memory_used']) / GIB:.3f} GiB.")
    assert after["memory_used"] - before["memory_used"] == pytest.approx(held.numel(), rel=0.1)


def test_memory_that_this_process_takes_shows_as_the_servers(torch, nvml, read):
    handle = nvml.nvmlDeviceGetHandleByIndex(read()["index"])
    listed = {each.pid: each.usedGpuMemory for each in nvml.nvmlDeviceGetComputeRunningProcesses(handle)}
    if not listed.get(os.getpid()):
        assert read()["server_memory"] is None
        pytest.skip("NVML gives no figure for this process, as in WSL2 and some containers. It reads as unknown.")
    torch.cuda.empty_cache()
    before = read()["server_memory"]
    held = torch.ones(GIB, dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    assert read()["server_memory"] - before == pytest.approx(held.numel(), rel=0.1)


def test_a_busy_gpu_shows_as_busy(torch, read):
    if read()["mig"]:
        pytest.skip("NVML has no utilisation for a MIG slice.")
    matrix = torch.ones(4096, 4096, device="cuda", dtype=torch.float16)
    highest = 0
    deadline = time.monotonic() + 20
    while highest < 50 and time.monotonic() < deadline:
        for _ in range(200):
            matrix @ matrix
        highest = max(highest, read()["utilisation"])
        torch.cuda.synchronize()
    print(f"Utilisation reached {highest}%.")
    assert highest >= 50
