"""What a model needs under each set of flags, and whether that fits."""

import math
import re
from dataclasses import replace
from pathlib import Path

import pytest
from msgspec import structs

from strictui.engine.profiles.catalogue import find_profile
from strictui.engine.profiles.profile import Profile, parse_settings
from strictui.model.machine import GB, Host
from strictui.session.workstation import Workstation
from tests.fakes.architectures import CONFIGS, QWEN3
from tests.fakes.hub import GRANITE_FILES, QWEN3_FILES, SMOLLM3_FILES, model_of, write_model
from tests.fakes.server import GIB, gpu, machine
from tests.helpers import DATA

QWEN3_WEIGHTS = 16_381_470_720
QWEN3_TOKEN = 36 * 8 * 128 * 2 * 2  # layers, KV heads, a head's size, a key and a value, and two bytes


def on_cpu(free_gb=20):
    return Workstation(structs.replace(machine(), host=Host(None, 0, free_gb * GB)), None)


def on_gpus(count=1, gib=24):
    return Workstation(machine(*(gpu(n, memory_used=0, memory_total=int(gib * GIB)) for n in range(count))), None)


def profile_of(files, *settings, name=None):
    folder = write_model("model", files)
    base = replace(find_profile(name), model=folder) if name else Profile("p", folder)
    return base.with_flags(parse_settings(settings))


# From vLLM 0.32 and 0.36 on a CPU, which built each model without weights, grouped its layers' cache specs, and gave
# `_max_memory_usage_bytes_from_groups` for the fullest worker. That is multiplied by the number of workers.
# Only for Qwen3-Next do they differ: 0.32 holds one state fewer.
@pytest.mark.parametrize(
    ("name", "settings", "context", "size"),
    [
        ("deepseek-v2-lite", "", 163840, 5_096_079_360),
        ("gemma-2-9b", "", 8192, 2_488_270_848),
        ("gemma-3-4b", "", 131072, 3_077_570_560),
        ("gemma-3-4b", "pp=2", 131072, 3_995_074_560),
        ("gemma-4-31b", "", 262144, 24_096_276_480),
        ("gemma-4-31b", "tp=8", 262144, 45_571_112_960),
        ("gemma-4-e4b", "", 131072, 2_262_827_008),
        ("gpt-oss-20b", "", 131072, 3_277_848_576),
        ("gpt-oss-20b", "max-model-len=1000", 1000, 53_477_376),
        ("gpt-oss-20b", "disable-hybrid-kv-cache-manager=true", 131072, 6_442_450_944),
        ("gpt2", "", 1024, 37_748_736),
        ("granite-350m", "", 32768, 939_524_096),
        ("granite-350m", "dtype=float32 max-model-len=4096", 4096, 234_881_024),
        ("granite-h-micro", "", 131072, 1_216_348_160),
        ("granite-h-micro", "tp=2 max-model-len=8192", 8192, 209_715_200),
        ("granite-h-micro", "enable-prefix-caching=false max-model-len=8192", 8192, 115_343_360),
        ("granite-h-micro", "block-size=32 max-model-len=8192", 8192, 191_627_264),
        ("lfm2-1.2b", "", 128000, 1_579_155_456),
        ("llama-4-scout", "", 262144, 14_394_851_328),
        ("mistral-7b-v0.1", "", 32768, 822_083_584),
        ("nemotron-nano-9b", "", 131072, 2_652_897_280),
        ("qwen2.5-1.5b", "", 32768, 939_524_096),
        ("qwen3-8b", "", 40960, 6_039_797_760),
        ("qwen3-8b", "max-model-len=32000", 32000, 4_718_592_000),
        ("qwen3-8b", "tp=2", 40960, 6_039_797_760),
        ("qwen3-8b", "tp=16", 40960, 12_079_595_520),
        ("qwen3-8b", "pp=5", 40960, 6_710_886_400),
        ("qwen3-8b", "kv-cache-dtype=fp8", 40960, 3_019_898_880),
        ("qwen3-next-80b", "", 262144, 6_590_300_160),
        ("qwen3-next-80b", "tp=4 max-model-len=8192", 8192, 585_105_408),
        ("smollm3-3b", "", 65536, 4_831_838_208),
    ],
)
def test_a_requests_cache_is_what_vllm_makes_it(name, settings, context, size):
    profile = profile_of(model_of(CONFIGS[name], 1), "max-model-len=", "max-num-batched-tokens=2048", *settings.split())
    need = on_cpu().need(profile)
    assert (need.basis, need.context, need.cache) == ("estimated", context, size)


@pytest.mark.parametrize(
    ("name", "files", "log", "measured_gb"),
    [("granite-350m", GRANITE_FILES, "granite", 6.6), ("smollm3-3b", SMOLLM3_FILES, "smollm3", 10.76)],
)
def test_the_need_is_what_the_real_cpu_engine_logged_and_took(name, files, log, measured_gb):
    logged = (DATA / "start-ups" / f"{log}.log").read_text().replace(",", "")
    tokens, context = map(int, re.search(r"size: (\d+) tokens Maximum concurrency for (\d+)", logged).groups())
    need = on_cpu().need(profile_of(files, name=name))
    assert "(2.0/" in logged and need.reserved_cache == 2 * GIB and need.context == context
    blocks = need.reserved_cache // (need.cache // context * 128)
    assert blocks * 128 == tokens
    assert need.longest_context == min(need.context_limit, tokens - 128)  # vLLM keeps a block back
    assert need.total / GB == pytest.approx(measured_gb, rel=0.06)
    assert need.weights + need.cache + need.overhead == need.total


@pytest.mark.parametrize(("written", "context"), [("32k", 32000), ("32K", 32768), ("25.6k", 25600), ("", 40960)])
def test_the_need_follows_the_context(written, context):
    need = on_gpus().need(profile_of(QWEN3_FILES, f"max-model-len={written}"))
    assert (need.context, need.cache, need.weights) == (context, context * QWEN3_TOKEN, QWEN3_WEIGHTS)


@pytest.mark.parametrize(
    ("setting", "weights", "cache"),
    [("dtype=float32", 2, 2), ("dtype=half", 1, 1), ("kv-cache-dtype=fp8", 1, 0.5), ("quantization=fp8", 0.5, 1)],
)
def test_the_need_follows_the_number_formats(setting, weights, cache):
    need = on_gpus().need(profile_of(QWEN3_FILES, "max-model-len=8192", setting))
    assert (need.weights, need.cache) == (weights * QWEN3_WEIGHTS, cache * 8192 * QWEN3_TOKEN)


def test_the_flags_of_a_config_file_count():
    Path("flags.yaml").write_text("max-model-len: 2K\ncpu-offload-gb: 4")
    need = on_gpus().need(profile_of(QWEN3_FILES, "config=flags.yaml"))
    assert (need.context, need.weights) == (2048, QWEN3_WEIGHTS - 4 * GIB)


def test_the_longest_context_fits_and_one_token_more_does_not():
    here = on_gpus(gib=20)
    fit = here.fit(profile_of(QWEN3_FILES))  # a GPU's default is auto
    longest = fit.need.longest_context
    assert fit.fits and fit.need.context == longest == 13664
    assert fit.headline == (
        "Memory: needs 21.4 GB, and GPU 0 can give 21.4 GB. The longest context that fits is 13,664 tokens."
    )
    assert here.fit(profile_of(QWEN3_FILES, f"max-model-len={longest}")).fits
    too_long = profile_of(QWEN3_FILES, f"max-model-len={longest + 1}", "tool-call-parser=hermes")
    (concern,) = here.concerns(too_long)
    assert here.fit(too_long).fits is False and concern.flags == {"max-model-len": "auto"}
    assert "for about 13,664 tokens" in concern.message


@pytest.mark.parametrize(("gib", "longest"), [(16, 0), (18.3, 1456)])
def test_auto_does_not_fit_with_room_for_only_a_few_tokens(gib, longest):
    fit = on_gpus(gib=gib).fit(profile_of(QWEN3_FILES))
    assert (fit.fits, fit.need.context, fit.need.longest_context) == (False, 4096, longest)
    assert not fit.shorter_context_fits


@pytest.mark.parametrize("setting", ["tp=2", "pp=2"])
def test_gpus_share_the_weights_and_the_cache_but_not_the_overhead(setting):
    here, profile = on_gpus(2, gib=16), profile_of(QWEN3_FILES, setting)
    fit = here.fit(profile)
    assert fit.fits and fit.need.context == 40960 and fit.need.overhead == pytest.approx(6 * GB, rel=0.001)
    assert [use.needed for use in here.memory_uses(profile)] == [math.ceil(fit.need.total / 2)] * 2


def test_data_parallelism_copies_the_model():
    assert on_gpus(2, gib=16).fit(profile_of(QWEN3_FILES, "dp=2")).fits is False


def test_a_window_holds_the_tokens_in_flight_which_a_large_gpu_has_more_of():
    profile = profile_of(model_of(CONFIGS["mistral-7b-v0.1"], 1))
    tokens = [on_gpus(gib=gib).need(profile).cache // (32 * 8 * 128 * 4) for gib in (24, 80)]
    assert tokens == [4096 + 2 * 2048 + 16, 4096 + 2 * 8192 + 16]


def test_each_gpu_has_the_whole_of_a_latent_cache():
    files = model_of(CONFIGS["deepseek-v2-lite"], 1)
    one, two = (on_gpus(2).need(profile_of(files, f"tp={gpus}")).cache for gpus in (1, 2))
    assert two == 2 * one


def test_a_config_can_widen_the_state_and_a_vision_encoder_adds_to_the_overhead():
    files = model_of(CONFIGS["qwen3.5-27b"], 1)
    settings = ("tp=1", "mamba-ssm-cache-dtype=float32", "mamba-ssm-cache-dtype=bfloat16", "language-model-only=true")
    own, wide, narrow, blind = (on_gpus().need(profile_of(files, "max-model-len=4096", each)) for each in settings)
    assert own.cache == wide.cache > narrow.cache and own.total - blind.total == GB


@pytest.mark.parametrize(("dtype", "latent"), [("auto", 576 * 2), ("fp8", 656)])
def test_sparse_latent_attention_keeps_an_index_too(dtype, latent):
    config = CONFIGS["deepseek-v2-lite"] | {"model_type": "deepseek_v32", "index_head_dim": 128}
    need = on_gpus().need(profile_of(model_of(config, 1), "max-model-len=1024", f"kv-cache-dtype={dtype}"))
    assert need.cache == 1024 * 27 * (latent + 132)


def test_a_context_past_the_models_own_does_not_fit_unless_that_is_allowed(monkeypatch):
    here, profile = on_gpus(gib=80), profile_of(QWEN3_FILES, "max-model-len=64k")
    assert here.fit(profile).headline == "It asks for 64,000 tokens, and the model takes at most 40,960."
    assert here.fit(profile.with_flags({"hf-overrides.max_position_embeddings": 131072})).fits
    monkeypatch.setenv("VLLM_ALLOW_LONG_MAX_MODEL_LEN", "1")
    assert on_gpus(gib=80).fit(profile).fits


def test_on_a_cpu_the_context_must_fit_the_reserved_cache():
    profile = profile_of(SMOLLM3_FILES, "max-model-len=32k")
    fit = on_cpu().fit(profile)
    assert fit.fits is False and "than the 2.1 GB of VLLM_CPU_KVCACHE_SPACE" in fit.detail
    larger = on_cpu().fit(profile.with_env({"VLLM_CPU_KVCACHE_SPACE": "4"}))
    assert larger.fits and larger.need.total - fit.need.total == 2 * GIB
    assert on_cpu(free_gb=11).need(profile).longest_context == 0


def test_a_gpus_cache_can_be_reserved_too():
    need = on_gpus().need(profile_of(QWEN3_FILES, "kv-cache-memory-bytes=1G"))
    assert (need.total, need.context) == (QWEN3_WEIGHTS + GIB + 3 * GB, (GIB // QWEN3_TOKEN // 16 - 1) * 16)


def test_a_quantised_model_does_not_fit_a_cpu():
    typed_in = profile_of(model_of(QWEN3 | {"quantization_config": {"quant_method": "awq"}}, 1))
    for profile in (find_profile("qwen3-4b-awq"), typed_in):
        assert on_gpus().fit(profile).fits and on_cpu().fit(profile).fits is False
        assert "number_format" in [concern.code for concern in on_cpu().concerns(profile)]


@pytest.mark.parametrize(
    ("changes", "setting", "why"),
    [
        ({"model_type": "novel"}, "tp=1", "does not know the architecture novel"),
        ({"model_type": ["qwen3"]}, "tp=1", "names no architecture"),
        ({"layer_types": ["odd"] * 36}, "tp=1", "the kind of layer odd"),
        ({"layer_types": ["full_attention"]}, "tp=1", "the kind of each layer"),
        ({"layer_types": ["mamba"] * 36}, "tp=1", "does not give linear_key_head_dim"),
        ({"num_hidden_layers": 10**9}, "tp=1", "num_hidden_layers"),
        ({"num_key_value_heads": "8"}, "tp=1", "num_key_value_heads"),
        ({"num_experts": 8}, "dp=2", "experts"),
        ({}, "max-model-len=lots", "max-model-len is not"),
        ({}, "block-size=0", "block-size is not"),
        ({}, "kv-cache-dtype=nvfp4", "cannot size kv-cache-dtype nvfp4"),
        ({}, "quantization=bitsandbytes", "bitsandbytes"),
    ],
)
def test_what_cannot_be_sized_is_said_and_gets_the_profiles_figure(changes, setting, why):
    fit = on_gpus(2).fit(profile_of(model_of(QWEN3 | changes, 1000), setting, name="qwen3-8b"))
    assert (fit.fits, fit.need.basis, fit.need.total, fit.need.cache) == (True, "profile", 21 * GB, None)
    assert why in fit.workings and "the profile's figure" in fit.workings


def test_with_no_figure_the_weights_can_still_rule_a_model_out():
    profile = profile_of(model_of({"model_type": "novel"}, 10**10))
    assert on_gpus().fit(profile).fits is None
    fit = on_gpus(gib=16).fit(profile)
    assert fit.fits is False and fit.detail.startswith("needs at least 23 GB")


def test_a_draft_model_is_said_to_be_left_out():
    notes = [
        on_gpus().need(profile_of(QWEN3_FILES, f"speculative-config.method={method}")).note
        for method in ("ngram", "eagle3")
    ]
    assert notes == ["", "The draft model is not counted."]
