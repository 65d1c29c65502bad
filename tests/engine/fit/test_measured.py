"""What a launch held takes the place of the estimate."""

import pytest

from strictui.engine.hardware import HeldMemory
from strictui.engine.measurements import Measurement, StartUp, save_measurement, this_machine
from strictui.engine.profiles.catalogue import find_profile
from strictui.model.machine import GB
from strictui.session.workstation import Workstation
from tests.engine.fit.test_need import QWEN3_TOKEN, on_cpu, on_gpus, profile_of
from tests.fakes.architectures import QWEN3
from tests.fakes.hub import GRANITE_FILES, QWEN3_FILES, model_of


def measured(here, profile, memory):
    measurement = Measurement(
        machine=this_machine(),
        profiles=[profile.name],
        model=profile.model,
        measured="2027-01-01T00:00:00+00:00",
        start_up=StartUp(78, downloaded=False),
        memory=memory,
        tokens_per_second=8.25,
    )
    save_measurement(here.setup_id(profile), measurement)


def test_on_a_cpu_the_need_is_what_was_held_until_a_flag_changes():
    profile = profile_of(GRANITE_FILES, name="granite-350m")
    assert on_cpu(9).fit(profile).fits
    measured(on_cpu(), profile, HeldMemory(10 * GB))
    fit = on_cpu(9).fit(profile)
    assert (fit.need.basis, fit.need.total, fit.fits) == ("measured", 10 * GB, False)
    assert on_cpu(9).need(profile.with_flags({"dtype": "bfloat16"})).basis == "estimated"


def test_a_model_that_filled_a_gpu_needs_only_its_own_part_and_one_requests_cache():
    profile = profile_of(QWEN3_FILES, "max-model-len=8192")
    measured(on_gpus(gib=80), profile, HeldMemory(84 * GB, beside_cache=18 * GB))
    fit = on_gpus(gib=80).fit(profile)
    assert fit.fits and fit.need.basis == "measured"
    assert fit.need.total == pytest.approx(18 * GB + 8192 * QWEN3_TOKEN, rel=0.001)


def test_a_gpus_total_alone_is_no_need():
    profile = profile_of(QWEN3_FILES, "max-model-len=8192")
    estimated = on_gpus().need(profile)
    measured(on_gpus(), profile, HeldMemory(25 * GB))
    assert on_gpus().need(profile) == estimated


@pytest.mark.parametrize(("where", "basis", "fits"), [(on_cpu, "measured", True), (on_gpus, "profile", None)])
def test_an_unknown_architecture_has_a_whole_need_only_where_the_cache_is_fixed(where, basis, fits):
    profile = profile_of(model_of({"model_type": "novel"}, 10**6))
    measured(where(), profile, HeldMemory(12 * GB, beside_cache=5 * GB))
    fit = where().fit(profile)
    assert (fit.need.basis, fit.fits) == (basis, fits)
    assert ("needs 12 GB" if fits else "needs at least 5 GB") in fit.detail


def test_a_number_format_that_has_run_on_this_cpu_fits_it():
    profile = profile_of(model_of(QWEN3 | {"quantization_config": {"quant_method": "awq"}}, 10**6))
    assert on_cpu().fit(profile).obstacle == "number_format"
    measured(on_cpu(), profile, HeldMemory(6 * GB))
    assert on_cpu().fit(profile).fits


def test_the_command_marks_a_measurement(cli):
    assert cli("profiles", "fit", "granite-350m", "--json").json["measured"] is None
    measured(Workstation.survey_for_dry_run(), find_profile("granite-350m"), HeldMemory(6_600_000_000))
    fit = cli("profiles", "fit", "granite-350m", "--json").json
    assert (fit["basis"], fit["need_gb"]) == ("measured", 6.6)
    assert fit["measured"] == {"memory_gb": 6.6, "start_seconds": 78, "tokens_per_s": 8.2}
    assert "Measured here: 6.6 GB, 8.2 tokens a second, started in 78 s." in cli("profiles", "fit", "granite-350m").out
