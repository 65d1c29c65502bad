"""Times the mask's application to the logits, on each of vLLM's runners, and takes X-ray rows there."""

from collections.abc import Callable
from functools import cache, partial
from time import perf_counter
from types import ModuleType
from typing import Any

from . import channel, patching, xray
from .cuda_events import recorded_event
from .ledger import worker
from .patching import Method
from .protocol import XRAY_PREFIX

# From a runner's arguments: the logits, the batch, and the ids of the masked requests.
Unpack = Callable[[tuple[Any, ...]], tuple[Any, Any, list[str]]]


def unpack_v1(args: tuple[Any, ...]) -> tuple[Any, Any, list[str]]:
    """For the V1 runner's function, whose arguments are (scheduler output, grammar output, batch, logits)."""
    return args[3], args[2], args[1].structured_output_request_ids


def unpack_v2(args: tuple[Any, ...]) -> tuple[Any, Any, list[str]]:
    """For the V2 runner's method, whose arguments are (self, logits, batch, request ids, bitmask)."""
    return args[1], args[2], args[3]


# Each place that applies the mask: its module, its class if it has one, and how to read its arguments.
_SITES = (
    ("vllm.v1.worker.gpu_model_runner", None, unpack_v1),
    ("vllm.v1.worker.gpu.structured_outputs", "StructuredOutputsWorker", unpack_v2),
    ("vllm.v1.worker.cpu.structured_outputs", "CPUStructuredOutputsWorker", unpack_v2),
)
# A request moves between the ranks from step to step, so no rank has the whole of its time or its X-ray.
_SHARDED = "batch-sharded sampling spreads a request's steps over the GPUs"


def install() -> None:
    for module, owner, unpack in _SITES:
        patching.when_imported(module, "apply", partial(_patch, owner, unpack))
    patching.when_imported("vllm.v1.worker.gpu.sample.batch_shard", "sharding", _patch_sharder)


def _patch(owner: str | None, unpack: Unpack, module: ModuleType) -> None:
    channel.serve()
    site = getattr(module, owner) if owner else module
    patching.wrap("apply", site, "apply_grammar_bitmask", partial(timed_apply, unpack))


def _patch_sharder(module: ModuleType) -> None:
    patching.wrap("sharding", module.BatchSharder, "__init__", _giving_up)


def _giving_up(original: Method) -> Method:
    """Wraps the constructor of what vLLM makes only when its sampling is really sharded."""

    def initialise(*args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        patching.faults["apply"] = _SHARDED

    return initialise


@cache
def _is_reporting_rank() -> bool:
    """Whether this worker measures. Every tensor-parallel rank applies the same mask, and a step must count once."""
    channel.serve()
    if patching.faults.get("apply") == _SHARDED:
        return False
    try:
        from vllm.distributed import get_tp_group

        return bool(get_tp_group().rank_in_group == 0)
    except Exception:
        return True


def _is_warm_up(ids: list[str]) -> bool:
    """Whether a batch holds only vLLM's own warm-up requests, which come just before it captures CUDA graphs."""
    for engine_id in ids:  # noqa: SIM110 - all() over a generator would double the cost of the hook
        if engine_id[0] != "_":
            return False
    return True


def timed_apply(unpack: Unpack, original: Method) -> Method:
    """Wraps `apply_grammar_bitmask`, which runs once for each step of a batch."""
    note = worker.applies.append

    def apply_grammar_bitmask(*args: Any, **kwargs: Any) -> Any:
        try:
            logits, batch, ids = unpack(args)
            measuring = ids and not _is_warm_up(ids) and _is_reporting_rank()
            if measuring:
                joined = "".join(ids)
                # Looking for one letter is far quicker than for the prefix, and the usual ids have no x.
                wants_xray = "x" in joined and XRAY_PREFIX in joined
                saved_rows = xray.before_mask(logits, batch, ids) if wants_xray else None
                # On a GPU the call only queues work, so a host clock would time the queueing.
                first_event = recorded_event() if logits.is_cuda else None
        except Exception as error:
            patching.report("apply", error)
            measuring = False
        if not measuring:
            return original(*args, **kwargs)
        started = perf_counter()
        result = original(*args, **kwargs)
        seconds = perf_counter() - started
        try:
            if first_event is None:
                note((ids, seconds))
            else:
                note((ids, (first_event, recorded_event())))
            if saved_rows:
                xray.after_mask(logits, saved_rows)
        except Exception as error:
            patching.report("apply", error)
        return result

    return apply_grammar_bitmask
