"""The bars of the Models screen, and the figures behind them."""

import pytest

from strictui.engine import hardware
from strictui.engine.fit.verdict import MemoryUse
from strictui.engine.profiles.catalogue import find_profile, load_catalogue
from strictui.model.machine import GB
from strictui.model.target import Target
from strictui.session.workstation import Workstation
from strictui.ui.models.memory_bars import bar, memory_text, tightest
from tests.fakes.server import GIB, gpu, machine

MACHINES = [
    machine(),
    machine(gpu(memory_used=2 * GIB)),
    machine(gpu(memory_used=23 * GIB)),
    machine(gpu(memory_used=None)),
    machine(gpu(0), gpu(1, memory_used=0)),
    machine(*(gpu(index, memory_used=index * GIB, memory_total=141 * GIB) for index in range(8))),
]


def drawn(use, width=10):
    return "".join(text for text, _ in bar(use, width))


@pytest.mark.parametrize(
    ("available", "needed", "picture"),
    [
        (80, 30, "░░▇▇▇·····"),
        (80, 80, "░░▇▇▇▇▇▇▇▇"),
        (80, 81, "░░▇▇▇▇▇▇▇▶"),
        (100, 1, "▇·········"),
        (0, 1, "░░░░░░░░░▶"),
        (None, 30, "n/a       "),
        (80, None, "n/a       "),
    ],
)
def test_a_bar_tells_its_parts_by_glyph(available, needed, picture):
    assert drawn(MemoryUse("GPU 0", 100, available, needed)) == picture


@pytest.mark.parametrize("found", MACHINES)
def test_a_bar_never_disagrees_with_the_fit(found):
    profiles, _ = load_catalogue()
    here = Workstation(found, None)
    halved = [profile.with_flags({"gpu-memory-utilization": 0.5}) for profile in profiles]
    for profile in profiles + halved:
        fit = here.fit(profile)
        if hardware.gpus_needed(profile) <= max(1, len(found.gpus)) and fit.obstacle != "number_format":
            picture = drawn(tightest(here.memory_uses(profile)))
            told = None if "n/a" in picture else "▶" not in picture
            assert told is fit.fits, profile


def test_each_gpu_has_a_line_with_its_part_of_the_need():
    cards = machine(gpu(0), gpu(1, memory_used=0), gpu(2, memory_used=0), gpu(3, memory_used=None))
    uses = Workstation(cards, None).memory_uses(find_profile("qwen3-8b").with_flags({"tp": 2}))
    assert [use.needed for use in uses] == [0, 10.5 * GB, 10.5 * GB, 0]
    shown = memory_text(uses, 60).plain.splitlines()
    assert shown[1].endswith("25.7 of 25.7 GB free, needs 10.5") and shown[3].endswith("free n/a")
    assert "▇" not in shown[0] and max(map(len, shown)) == 60


@pytest.mark.parametrize(
    ("found", "reason"),
    list(zip(MACHINES, ["CPU", "fits GPU 0", "none of", "not known", "fits GPU 1", "fits GPU 0"], strict=True)),
)
def test_the_best_fit_is_the_command_lines_default_and_has_a_reason(found, reason):
    workstation = Workstation(found, None)
    best = workstation.best_fit(load_catalogue()[0])
    assert best.profile == workstation.chosen_profile(Target()) and reason in best.reason
