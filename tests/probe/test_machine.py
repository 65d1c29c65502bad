import os
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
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


def test_the_temperature_comes_from_the_newer_call_where_that_answers(reader):
    cards = [nvml.card(TemperatureV=degrees) for degrees in (70, 0, UNSUPPORTED)]
    cards.append(nvml.card(TemperatureV=UNSUPPORTED, Temperature=UNSUPPORTED))
    assert [gpu["temperature"] for gpu in reader(*cards).read()["gpus"]] == [70, 0, 61, None]


def test_a_cards_power_limit_is_read(reader):
    gpus = reader(nvml.card(EnforcedPowerLimit=450_000), nvml.card(EnforcedPowerLimit=UNSUPPORTED)).read()["gpus"]
    assert [gpu["power_limit"] for gpu in gpus] == [450, None]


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


class Kernel:
    """The kernel's counts of CPU time, for four CPUs."""

    Times = namedtuple("Times", "user idle iowait guest")

    def __init__(self):
        self.times = self.Times(500.0, 900.0, 10.0, 20.0)

    def run(self, **seconds):
        self.times = self.times._replace(**{kind: getattr(self.times, kind) + more for kind, more in seconds.items()})


@pytest.fixture
def kernel(monkeypatch):
    counts = Kernel()
    monkeypatch.setattr(psutil, "cpu_times", lambda: counts.times)
    monkeypatch.setattr(os, "cpu_count", lambda: 4)
    return counts


def cpu_for_a_new_client(machine):
    with ThreadPoolExecutor(1) as thread:  # as the probe's route reads it
        return thread.submit(machine.read).result()["host"]["cpu"]


def test_cpu_use_is_the_same_for_clients_that_ask_together(reader, kernel):
    machine = reader()
    kernel.run(user=1.5, idle=0.5)
    seen = [cpu_for_a_new_client(machine)]
    for _ in range(3):
        kernel.run(idle=0.01)
        seen.append(cpu_for_a_new_client(machine))
    assert seen == [75] * 4


def test_cpu_use_still_moves_however_often_it_is_asked_for(reader, kernel):
    machine = reader()
    kernel.run(user=2)
    assert machine.read()["host"]["cpu"] == 100
    for _ in range(200):
        kernel.run(user=0.002, idle=0.008)
        latest = machine.read()["host"]["cpu"]
    assert latest == 20


def test_cpu_use_is_unknown_until_it_has_been_measured(reader, kernel):
    machine = reader()
    kernel.run(idle=0.02)
    assert machine.read()["host"]["cpu"] is None


def test_another_reader_does_not_disturb_the_cpu_use(reader, kernel):
    machine = reader()
    kernel.run(user=1, guest=1, idle=2, iowait=1)
    reader().read()
    assert machine.read()["host"]["cpu"] == 25


def test_cpu_use_recovers_when_the_counts_fall(reader, kernel):
    machine = reader()
    kernel.run(user=-200, idle=-300)
    assert machine.read()["host"]["cpu"] is None
    kernel.run(user=1, idle=1)
    assert machine.read()["host"]["cpu"] == 50
