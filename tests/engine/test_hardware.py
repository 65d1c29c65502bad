"""Which profile and which GPUs a launch gets, on cards of real sizes."""

import math
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from strictui.engine import hardware
from strictui.engine.hardware import machine_without, server_groups
from strictui.engine.profiles.catalogue import find_profile, load_catalogue
from strictui.engine.profiles.profile import Profile, parse_settings
from strictui.model.machine import GB
from strictui.model.target import Target
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from tests.fakes import nvml
from tests.fakes.server import GIB, gpu, machine

MIB = 2**20
DESKTOP = 2 * GIB
IDLE = 450 * MIB  # what the driver keeps
CONTEXT = GB // 2  # CUDA's own, which vLLM's share leaves out
WORKING = 3 * GB // 2  # graphs and activations
# For each profile: GB of weights, layers that attend, KV heads, the size of a head, and GB of overhead.
SHAPES = {
    "granite-350m": (0.7, 28, 4, 64, 3),
    "smollm3-3b": (6.2, 36, 4, 128, 3),
    "qwen3-1.7b": (3.5, 28, 8, 128, 3),
    "qwen3-4b-awq": (2.7, 36, 8, 128, 3),
    "qwen3-8b-awq": (6.1, 36, 8, 128, 3),
    "qwen3-8b": (16.4, 36, 8, 128, 3),
    "qwen3-14b-awq": (10.1, 40, 8, 128, 3),
    "qwen3-14b-fp8": (16.4, 40, 8, 128, 3),
    "qwen3-32b-awq": (19.5, 64, 8, 128, 3),
    "qwen3-coder-30b": (61.1, 48, 4, 128, 3),
    "gpt-oss-20b": (14.7, 24, 8, 64, 3),
    "llama-3.1-8b": (16.1, 32, 8, 128, 3),
    "ministral-3-8b": (10.4, 34, 8, 128, 4),
    "gemma-4-e4b": (16, 42, 2, 256, 4),
}


@pytest.fixture(autouse=True)
def every_gpu_visible(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def weights_and_cache(name):
    """In bytes, with a key and a value of two bytes each for 8,192 tokens."""
    weights, layers, heads, head_size, _ = SHAPES[name]
    return weights * GB + 8192 * layers * heads * head_size * 2 * 2


def card(index=0, used=IDLE, mib=24564, **fields):
    return gpu(index, memory_used=used, memory_total=mib * MIB, server_memory=None, **fields)


def station(*cards):
    return Workstation(machine(*cards), None)


def profile_with(*settings, name="qwen3-8b"):
    return find_profile(name).with_flags(parse_settings(settings))


@pytest.mark.parametrize("name", SHAPES)
def test_a_profiles_need_is_the_stated_estimate(name):
    assert find_profile(name).memory_gb == math.ceil(weights_and_cache(name) / GB + SHAPES[name][-1])


@pytest.mark.parametrize(
    ("mib", "name"),
    [
        (8188, "granite-350m"),  # RTX 4060
        (8192, "granite-350m"),  # RTX 3070
        (12282, "qwen3-4b-awq"),  # RTX 4070
        (12288, "qwen3-4b-awq"),  # RTX 3060
        (15360, "qwen3-8b-awq"),  # T4
        (16303, "qwen3-8b-awq"),  # RTX 5080
        (16376, "qwen3-8b-awq"),  # RTX 4080
        (23028, "qwen3-14b-awq"),  # A10
        (24564, "qwen3-8b"),  # RTX 4090
        (24576, "qwen3-8b"),  # RTX 3090
        (32607, "qwen3-8b"),  # RTX 5090
        (81559, "qwen3-8b"),  # H100
    ],
)
def test_the_default_fits_beside_a_desktop_and_leaves_it_room(mib, name):
    here = station(card(used=DESKTOP, mib=mib))
    profile = here.chosen_profile(Target())
    assert profile.name == name and here.concerns(profile) == []
    flags = here.command(profile).flags
    budget = flags["gpu-memory-utilization"] * mib * MIB
    assert budget >= weights_and_cache(name) + WORKING
    assert mib * MIB - DESKTOP - CONTEXT - budget >= 2 * GB
    assert flags["max-model-len"] == "auto" and flags["max-num-seqs"] == 64


@pytest.mark.parametrize(("mib", "name"), [(8188, "qwen3-4b-awq"), (12288, "qwen3-8b-awq"), (16376, "qwen3-14b-awq")])
def test_an_idle_card_takes_a_larger_model_and_no_cap(mib, name):
    here = station(card(mib=mib))
    profile = here.chosen_profile(Target())
    assert profile.name == name and "gpu-memory-utilization" not in here.command(profile).flags


def test_without_a_gpu_the_default_runs_anywhere():
    assert station().best_fit(load_catalogue()[0]).profile.name == "granite-350m"


@pytest.mark.parametrize(("fields", "left_gb"), [({"drives_display": True}, 2), ({"shared_memory": True}, 13)])
def test_a_display_or_shared_memory_gets_room_however_little_is_used(fields, left_gb):
    share = station(card(mib=122_000, **fields)).command(profile_with()).flags["gpu-memory-utilization"]
    assert (1 - share) * 122_000 * MIB - IDLE - CONTEXT >= left_gb * GB


def test_the_users_own_flags_win():
    here = station(card(used=DESKTOP))
    flags = here.command(profile_with("gpu-memory-utilization=0.5", "max-model-len=4096", "max-num-seqs=")).flags
    assert (flags["gpu-memory-utilization"], flags["max-model-len"], flags.get("max-num-seqs")) == (0.5, 4096, None)
    Path("mine.yaml").write_text("kv-cache-memory-bytes: 2000000000")
    for setting in ("gpu-memory-utilization=", "kv-cache-memory-bytes=2000000000", "config=mine.yaml"):
        assert "gpu-memory-utilization" not in here.command(profile_with(setting)).flags


@pytest.mark.parametrize("share", ["0.5", "0.50"])
def test_a_share_that_is_too_small_does_not_fit(share):
    (concern,) = station(card()).concerns(profile_with(f"gpu-memory-utilization={share}"))
    assert "GPU 0 can give 14.3 GB at gpu-memory-utilization 0.5" in concern.message


def test_a_profile_that_does_not_fit_is_warned_of_and_not_capped():
    here = station(card(used=DESKTOP, mib=16376))
    assert [concern.code for concern in here.concerns(profile_with())] == ["out_of_memory"]
    assert "gpu-memory-utilization" not in here.command(profile_with()).flags


def test_a_large_card_keeps_vllms_own_number_of_sequences():
    assert "max-num-seqs" not in station(card(mib=81559)).command(Profile("p", "org/m")).flags


def test_a_cpu_engine_is_not_sized_for_the_gpu(monkeypatch):
    monkeypatch.setattr(Workstation, "cpu", True)
    command = station(card(0, DESKTOP), card(1)).command(find_profile("granite-350m"))
    assert "gpu-memory-utilization" not in command.flags and "CUDA_VISIBLE_DEVICES" not in command.env


def test_a_computed_share_does_not_make_two_launches_differ():
    first, second = (station(card(used=used)).command(profile_with()) for used in (DESKTOP, DESKTOP + 300 * MIB))
    assert first.argv != second.argv and first.steady_flags == second.steady_flags
    assert first.differences_from(second) == []
    own = station(card(used=DESKTOP)).command(profile_with("gpu-memory-utilization=0.8"))
    assert own.differences_from(first) == ["gpu-memory-utilization: unset → 0.8"]


@pytest.mark.parametrize(
    ("used_gib", "settings", "devices"),
    [
        ([20, 0], [], "1"),
        ([2, 0], [], "1"),
        ([0.4, 0.39], [], "0"),
        ([20, 0, 20, 0], ["tp=2"], "1,3"),
        ([20, 0, 0], ["pcp=2"], "1,2"),
        ([0, 0], ["tp=2"], None),
        ([0], [], None),
    ],
)
def test_a_launch_takes_the_roomiest_gpus(used_gib, settings, devices):
    here = station(*(card(index, int(used * GIB)) for index, used in enumerate(used_gib)))
    profile = profile_with(*settings)
    assert here.command(profile).env.get("CUDA_VISIBLE_DEVICES") == devices
    assert here.concerns(profile) == []


def test_gpus_that_the_profile_names_are_kept_and_judged():
    here = station(card(0), card(1, 20 * GIB), card(2))
    for profile, devices in (
        (profile_with().with_env({"CUDA_VISIBLE_DEVICES": "1,0"}), "1,0"),
        (profile_with("device-ids=1"), None),
        (profile_with("device-ids=GPU-1"), None),
        (profile_with("device-ids=0").with_env({"CUDA_VISIBLE_DEVICES": "1,2"}), "1,2"),
    ):
        assert here.command(profile).env.get("CUDA_VISIBLE_DEVICES") == devices
        assert "GPU 1 can give" in here.concerns(profile)[0].message


def test_the_choice_stays_within_the_gpus_that_the_user_made_visible(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,2,1")
    here = station(card(0, 0, 81559, visible=False), card(1), card(2), card(3, 20 * GIB))
    assert here.command(profile_with()).env["CUDA_VISIBLE_DEVICES"] == "2"


def test_a_card_must_be_able_to_run_the_number_format():
    profile = find_profile("gpt-oss-20b")
    turing, ampere = card(0, mib=49152, compute_capability=7.5), card(1, compute_capability=8.6)
    (concern,) = station(turing).concerns(profile)
    assert "needs compute capability 8.0, and GPU 0 has 7.5" in concern.message
    assert station(turing).fit(profile).fits is False
    assert station(turing, ampere).command(profile).env["CUDA_VISIBLE_DEVICES"] == "1"


def test_memory_that_cannot_be_read_is_unknown_and_sets_no_share():
    here = station(card(used=None, drives_display=True))
    assert here.fit(profile_with()).fits is None
    assert "gpu-memory-utilization" not in here.command(profile_with()).flags


@pytest.fixture
def two_cards(monkeypatch):
    """Another program fills GPU 0, and GPU 1 is free."""
    cards = [nvml.card(MemoryInfo=nvml.memory(22, 24)), nvml.card(UUID="GPU-b", MemoryInfo=nvml.memory(2, 24))]
    monkeypatch.setitem(sys.modules, "pynvml", nvml)
    monkeypatch.setattr(nvml, "gpus", cards)
    return cards


def fill(card, pid, reported):
    process = SimpleNamespace(pid=pid, usedGpuMemory=reported)
    card.update(MemoryInfo=nvml.memory(23, 24), ComputeRunningProcesses=[process])


@pytest.mark.parametrize("reported", [21 * GIB, None], ids=["linux", "wsl"])
async def test_a_launch_goes_to_the_free_gpu_and_its_memory_counts_for_the_next(two_cards, fake_engine, reported):
    session = Session()
    async with session.launched(find_profile("granite-350m")) as server:
        engine = psutil.Process(session.launch.pid)
        assert engine.environ()["CUDA_VISIBLE_DEVICES"] == "1" and "--gpu-memory-utilization" in engine.cmdline()
        assert "gpu-memory-utilization" not in server.launch_flags  # or a run could not be resumed
        fill(two_cards[1], engine.pid, reported)
        assert Workstation(hardware.read_machine(), None).fit(profile_with()).fits is False
        freed = session.machine_for_launch()
        assert [each.memory_used for each in freed.gpus] == [22 * GIB, 2 * GIB]
        assert Workstation(freed, None).fit(profile_with()).fits


async def test_the_listing_names_the_gpu_and_what_a_stop_would_allow(two_cards, fake_engine, cli):
    def listed():
        return next(each for each in cli("profiles", "--json").json["profiles"] if each["name"] == "qwen3-8b")

    assert (listed()["fits"], listed()["gpus"]) == (True, [1]) and "yes, GPU 1" in cli("profiles").out
    session = Session()
    async with session.launched(find_profile("granite-350m")):
        fill(two_cards[1], 1, 21 * GIB)  # by a process that is not strictui's
        assert (listed()["fits"], listed()["fits_after_stop"]) == (False, False)
        fill(two_cards[1], session.launch.pid, 21 * GIB)
        assert (listed()["fits"], listed()["fits_after_stop"]) == (False, True)
        assert "once strictui's server stops" in cli("profiles").out


async def test_a_servers_ram_is_counted_too(fake_engine, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=16 * GIB, available=4 * GIB))
    session = Session()
    async with session.launched(find_profile("granite-350m")):
        assert session.launch.pid in server_groups()
        assert machine_without([session.launch.pid]).host.ram_used < machine_without([]).host.ram_used == 12 * GIB
