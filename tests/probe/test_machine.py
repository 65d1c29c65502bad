import os
from types import SimpleNamespace

import psutil
import pytest

from strictui.probe.machine import MachineReader
from tests.fakes import nvml

UNSUPPORTED = nvml.NVMLError(nvml.NVML_ERROR_NOT_SUPPORTED)
RAM = psutil.virtual_memory().total


@pytest.fixture
def reader(monkeypatch):
    def with_cards(*cards, visible=None):
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setattr(nvml, "gpus", list(cards))
        return MachineReader(nvml.__name__, visible)

    return with_cards


def test_every_gpu_is_read(reader):
    first, second = reader(nvml.card(), nvml.card(UUID="GPU-b", PowerUsage=UNSUPPORTED), visible="1").read()["gpus"]
    assert (first["utilisation"], first["power"], first["memory_used"]) == (82, 310, 18 * 2**30)
    assert first["visible"] is False
    assert (second["power"], second["temperature"], second["visible"]) == (None, 61, True)


def test_a_cards_generation_and_display_are_read(reader):
    known = nvml.card(CudaComputeCapability=(12, 0), DisplayActive=1)
    unknown = nvml.card(CudaComputeCapability=UNSUPPORTED, DisplayActive=UNSUPPORTED)
    gpus = reader(known, unknown).read()["gpus"]
    assert [(gpu["compute_capability"], gpu["drives_display"]) for gpu in gpus] == [(12.0, True), (None, None)]


def test_without_nvml_the_host_is_still_read():
    reading = MachineReader().read()
    assert reading["gpus"] == [] and "NVML" in reading["no_gpu_because"] and reading["host"]["ram_total"] == RAM


@pytest.mark.parametrize("memory", [UNSUPPORTED, SimpleNamespace(used=1, total=RAM)])
def test_unified_memory_is_labelled_shared(reader, memory):
    (gpu,) = reader(nvml.card(MemoryInfo=memory)).read()["gpus"]
    assert (gpu["shared_memory"], gpu["memory_total"], gpu["utilisation"]) == (True, RAM, 82)


@pytest.mark.parametrize(
    ("pid", "used", "shown"), [(0, 5, 5), (0, None, None), (0, 2**64 - 1, None), (2**22 + 1, 5, None), (1, 5, None)]
)
def test_process_memory_is_shown_only_when_it_is_ours_and_known(reader, monkeypatch, pid, used, shown):
    monkeypatch.setattr(os, "getpgid", lambda asked: {os.getpid(): os.getpgrp(), 1: -1}[asked])
    signalled = []
    monkeypatch.setattr(os, "kill", lambda *arguments: signalled.append(arguments))
    process = SimpleNamespace(pid=pid or os.getpid(), usedGpuMemory=used)
    (gpu,) = reader(nvml.card(ComputeRunningProcesses=[process])).read()["gpus"]
    assert (gpu["server_memory"], gpu["memory_used"], signalled) == (shown, 18 * 2**30, [])


def test_a_mig_slice_is_watched(reader, monkeypatch):
    card = nvml.card(UtilizationRates=UNSUPPORTED)
    piece = nvml.card(UUID="MIG-1", MemoryInfo=nvml.memory(2, 10), DeviceHandleFromMigDeviceHandle=card)
    monkeypatch.setattr(nvml, "slices", {"MIG-1": piece})
    (gpu,) = reader(card, visible="MIG-1").read()["gpus"]
    assert (gpu["uuid"], gpu["visible"], gpu["memory_total"], gpu["utilisation"]) == ("MIG-1", True, 10 * 2**30, None)


def test_a_drop_out_is_stale_and_then_recovers(reader, monkeypatch):
    machine = reader(nvml.card())
    stale = []
    for down in [False] * 5 + [True] * 10 + [False]:
        monkeypatch.setattr(nvml, "down", down)
        stale.append(machine.read()["gpus"][0]["stale"])
    assert stale == [False] * 5 + [True] * 10 + [False]
