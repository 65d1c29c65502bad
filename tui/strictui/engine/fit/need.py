"""The memory that a launch needs: its weights, its cache and the engine's own."""

import math
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from strictui.engine import hardware
from strictui.engine.fit.architecture import Architecture, Attention, architecture_of
from strictui.engine.fit.cache import Cache, CacheSettings
from strictui.engine.fit.files import ModelFiles, NotEstimated, is_quantised
from strictui.engine.fit.shelf import Shelf
from strictui.engine.hardware import HeldMemory, Room
from strictui.engine.profiles.profile import Profile, flag_text
from strictui.model.machine import GB
from strictui.util.jsondata import Json

Basis = Literal["estimated", "measured", "profile"]

LEAST_CONTEXT = 4096  # under max-model-len auto, a model with room for fewer tokens is not said to fit
CPU_CACHE_VARIABLE = "VLLM_CPU_KVCACHE_SPACE"
_LONGER_VARIABLE = "VLLM_ALLOW_LONG_MAX_MODEL_LEN"
# On each GPU: 0.5 for CUDA's context, 1.5 for graphs and activations at 64 sequences, and 1 for vLLM's margin.
# A CPU engine's three processes take about as much.
_OVERHEAD = 3 * GB
_VISION_OVERHEAD = GB
_GIB = 2**30  # the unit of vLLM's flags
_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12, "K": 2**10, "M": 2**20, "G": 2**30, "T": 2**40}
_DTYPE_WIDTHS = {"half": 2, "float16": 2, "bfloat16": 2, "float": 4, "float32": 4}
_CACHE_WIDTHS = {"float16": 2, "bfloat16": 2, "fp8": 1, "fp8_e4m3": 1, "fp8_e5m2": 1, "fp8_inc": 1, "fp8_ds_mla": 1}


@dataclass(frozen=True)
class Need:
    """What one copy of a model needs, over all the GPUs that share it. Sizes are bytes, or None if not known.

    With the basis "profile", the total is the profile's `memory_gb`, and `note` says why there is no estimate.
    """

    total: int | None
    basis: Basis
    weights: int | None = None
    cache: int | None = None  # of one request of `context` tokens
    reserved_cache: int | None = None  # where the launch sets the size of the whole cache, as on a CPU
    context: int | None = None
    longest_context: int | None = None  # that would fit here; 0 if none would
    context_limit: int | None = None  # the model's own
    least: int = 0  # what it needs whatever its context
    is_quantised: bool = False
    note: str = ""  # sentences on what the total does not rest on

    @property
    def overhead(self) -> int | None:
        """All but the weights and one request's cache. That includes the rest of a reserved cache."""
        if self.total is None or self.weights is None or self.cache is None:
            return None
        return max(0, self.total - self.weights - self.cache)


def stated_need(profile: Profile) -> Need:
    """The need that a profile's own figure gives."""
    total = round(profile.memory_gb * GB) if profile.memory_gb and 0 < profile.memory_gb < GB else None
    return Need(total, "profile", is_quantised=bool(profile.compute_capability or profile.flags.get("quantization")))


def estimate(launched: Profile, shelf: Shelf, room: Room, held: HeldMemory | None = None, *, cpu: bool) -> Need:
    """The need of a profile that has all the flags and variables of its launch, or else the profile's figure.

    What its last launch `held` takes the place of all but the size of the cache.
    """
    need = stated_need(launched)
    measured = _measured_least(launched, held, cpu)
    try:
        files = shelf.files(launched)
        config = _overridden(files.config, launched.flags.get("hf-overrides"))
        need = replace(need, is_quantised=need.is_quantised or is_quantised(config))
        need = _with_weights(need, launched, ModelFiles(config, files.weights), cpu)
        if measured:
            need = _with_cache(replace(need, least=measured), launched, config, room, cpu)
            return replace(need, basis="measured", note="")  # nothing is left out of a measurement
        return _with_cache(need, launched, config, room, cpu)
    except NotEstimated as problem:
        if measured and cpu:  # that figure has the whole cache in it
            return replace(need, total=measured, least=measured, basis="measured", note=str(problem))
        need = replace(need, least=measured or need.least)
        # A profile's figure can be for other flags, or for a GPU, so the part that is known sets a floor.
        return replace(need, total=need.total and max(need.total, need.least), note=str(problem))


def _measured_least(launched: Profile, held: HeldMemory | None, cpu: bool) -> int | None:
    """What one copy of the model took, without a cache that only grew to fill a GPU."""
    if held is None:
        return None
    has_fixed_cache = cpu or launched.flags.get("kv-cache-memory-bytes")
    size = held.total if has_fixed_cache else held.beside_cache
    return size and size // hardware.parallel_size(launched, "data")


def _overridden(config: Json, overrides: Any) -> Json:
    if not isinstance(overrides, dict):
        return config
    inner = config.get("text_config")
    if isinstance(inner, dict):
        return config | overrides | {"text_config": _overridden(inner, overrides.get("text_config"))}
    return config | overrides


def _with_weights(need: Need, launched: Profile, files: ModelFiles, cpu: bool) -> Need:
    """Adds all that does not depend on the context."""
    flags = launched.flags
    architecture = None
    with suppress(NotEstimated):  # the weights are known without it
        architecture = architecture_of(files.config)
    if hardware.parallel_size(launched, "prefill-context") > 1:
        raise NotEstimated("strictui cannot size prefill context parallelism.")
    if hardware.parallel_size(launched, "data") > 1 and (architecture is None or architecture.has_experts):
        raise NotEstimated("strictui cannot size experts that are spread by data parallelism.")
    shards = hardware.shards(launched)
    weights = _loaded_size(files, flags, ties_head=architecture is not None and architecture.ties_head)
    overhead = _OVERHEAD
    if not cpu:
        weights = max(0, weights - shards * int(_number(flags, "cpu-offload-gb") * _GIB))
        if "vision_config" in files.config and not flags.get("language-model-only"):
            overhead += _VISION_OVERHEAD
    reserved = _reserved_cache(launched, cpu)
    least = weights + shards * (overhead + (reserved or 0))
    return replace(need, weights=weights, reserved_cache=reserved and reserved * shards, least=least)


def _loaded_size(files: ModelFiles, flags: Json, *, ties_head: bool) -> int:
    weights = files.weights
    width = matrix_width = _dtype_width(flags)
    if (method := flags.get("quantization")) and not is_quantised(files.config):
        if not flag_text(method).startswith("fp8"):
            raise NotEstimated(f"strictui cannot size weights that {flag_text(method)} quantises as they load.")
        matrix_width = 1
    head = 0 if ties_head else weights.head
    return weights.packed + weights.matrices * matrix_width + (weights.others + head) * width


def _reserved_cache(launched: Profile, cpu: bool) -> int | None:
    """The size of each worker's whole cache, if the launch sets it."""
    if cpu and (space := launched.env.get(CPU_CACHE_VARIABLE, "").strip()):  # it goes over the flag
        if not re.fullmatch(r"[0-9]{1,9}", space):
            raise NotEstimated(f"{CPU_CACHE_VARIABLE} is not a whole number.")
        return int(space) * _GIB
    return _count(launched.flags, "kv-cache-memory-bytes")


def _with_cache(need: Need, launched: Profile, config: Json, room: Room, cpu: bool) -> Need:
    architecture = architecture_of(config)
    limit = architecture.context_limit
    has_window = any(isinstance(layer, Attention) and layer.window for layer in architecture.layers)
    if has_window and launched.flags.get("disable-sliding-window"):
        raise NotEstimated("strictui cannot size a model whose sliding window is switched off.")
    is_auto = flag_text(launched.flags.get("max-model-len")).lower() in ("auto", "-1")
    context = limit if is_auto else _count(launched.flags, "max-model-len") or limit
    if launched.env.get(_LONGER_VARIABLE, os.environ.get(_LONGER_VARIABLE, "")).lower() in ("1", "true"):
        limit = max(limit, context)

    shards = hardware.shards(launched)
    cache = Cache(architecture.layers, _cache_settings(launched, architecture, config, room, cpu))
    longest = None
    if room.size is not None:
        spare = room.size - math.ceil(need.least / shards)
        for_cache = spare if need.reserved_cache is None else need.reserved_cache // shards
        longest = cache.longest_context(for_cache, limit) if spare >= 0 else 0
    if is_auto and longest is not None:
        context = max(longest, min(limit, LEAST_CONTEXT))
    request = shards * cache.request_size(context)
    total = need.least if need.reserved_cache is not None else need.least + request + shards * cache.block_size
    return replace(
        need,
        total=total,
        basis="estimated",
        cache=request,
        context=context,
        longest_context=longest,
        context_limit=limit,
        note=_left_out(launched.flags),
    )


def _cache_settings(launched: Profile, model: Architecture, config: Json, room: Room, cpu: bool) -> CacheSettings:
    flags = launched.flags
    width = _dtype_width(flags)
    convolution_width = _width(flags, "mamba-cache-dtype", _DTYPE_WIDTHS, width)
    recurrent_width = _DTYPE_WIDTHS.get(model.state_dtype, convolution_width)
    stages = hardware.parallel_size(launched, "pipeline")
    batches = stages if cpu or flags.get("async-scheduling") is False else stages + 1
    return CacheSettings(
        width=_width(flags, "kv-cache-dtype", _CACHE_WIDTHS, 1 if _asks_for_fp8_cache(config) else width),
        convolution_width=convolution_width,
        recurrent_width=_width(flags, "mamba-ssm-cache-dtype", _DTYPE_WIDTHS, recurrent_width),
        block_tokens=_count(flags, "block-size") or (128 if cpu else 16),
        in_flight_tokens=batches * (_count(flags, "max-num-batched-tokens") or _batch_tokens(room)),
        tensor_parallel=hardware.parallel_size(launched, "tensor"),
        pipeline_parallel=stages,
        context_parallel=hardware.parallel_size(launched, "decode-context"),
        prefix_caching=flags.get("enable-prefix-caching") is not False and not flags.get("no-enable-prefix-caching"),
        frees_windows=not flags.get("disable-hybrid-kv-cache-manager"),
    )


def _batch_tokens(room: Room) -> int:
    """vLLM's own max-num-batched-tokens, which goes by the GPU."""
    gpu = room.gpus[0] if room.gpus else None
    if gpu is None or gpu.shared_memory or "A100" in (gpu.name or "") or (gpu.memory_total or 0) < 70 * _GIB:
        return 2048
    return 8192 if (gpu.memory_total or 0) < 160 * _GIB else 16384


def _asks_for_fp8_cache(config: Json) -> bool:
    """Whether a checkpoint has been quantised for a cache of 8 bits, which kv-cache-dtype auto then gives it."""
    match config.get("quantization_config"):
        case {"kv_cache_scheme": {"num_bits": 8, "type": "float"}} | {"kv_cache_quant_algo": "FP8"}:
            return True
    return False


def _left_out(flags: Json) -> str:
    parts = []
    match flags.get("speculative-config"):
        case None | {"method": "ngram" | "suffix"}:
            pass
        case _:
            parts.append("The draft model is not counted.")
    if flags.get("enable-lora"):
        parts.append("LoRA adapters are not counted.")
    return " ".join(parts)


def _dtype_width(flags: Json) -> int:
    return _width(flags, "dtype", _DTYPE_WIDTHS, 2)  # auto narrows a float32 checkpoint too


def _width(flags: Json, name: str, widths: dict[str, int], auto: int) -> int:
    dtype = flag_text(flags.get(name)).lower()
    if dtype in ("", "auto"):
        return auto
    if dtype not in widths:
        raise NotEstimated(f"strictui cannot size {name} {dtype}.")
    return widths[dtype]


def _count(flags: Json, name: str) -> int | None:
    """A flag's number as vLLM reads it: 32k is 32,000, and 32K is 32,768."""
    text = flag_text(flags.get(name)).strip()
    if not text:
        return None
    found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+(?=[kmgt]))?)([kmgtKMGT]?)", text)
    if not found or not (count := int(float(found[1]) * _MULTIPLES[found[2]])):
        raise NotEstimated(f"{name} is not a positive whole number.")
    return count


def _number(flags: Json, name: str) -> float:
    text = flag_text(flags.get(name)) or "0"
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
        raise NotEstimated(f"{name} is not a number.")
    return float(text)
