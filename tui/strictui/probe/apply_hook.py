"""Times the mask's application to the logits, on each of vLLM's runners, and takes X-ray rows there."""

from collections.abc import Callable
from functools import cache, partial
from time import perf_counter
from types import ModuleType
from typing import Any

from . import channel, patching, xray
from .ledger import worker
from .patching import Method
from .protocol import XRAY_PREFIX

# From a runner's arguments: the logits, the batch, and the ids of the masked requests.
Unpack = Callable[[tuple[Any, ...]], tuple[Any, Any, list[str]]]


def unpack_v1(args: tuple[Any, ...]) -> tuple[Any, Any, list[str]]:
    return args[3], args[2], args[1].structured_output_request_ids


def unpack_v2(args: tuple[Any, ...]) -> tuple[Any, Any, list[str]]:
    return args[1], args[2], args[3]


_SITES = (
    ("vllm.v1.worker.gpu_model_runner", None, unpack_v1),
    ("vllm.v1.worker.gpu.structured_outputs", "StructuredOutputsWorker", unpack_v2),
    ("vllm.v1.worker.cpu.structured_outputs", "CPUStructuredOutputsWorker", unpack_v2),
)


def install() -> None:
    for module, owner, unpack in _SITES:
        patching.when_imported(module, "apply", partial(_patch, owner, unpack))


def _patch(owner: str | None, unpack: Unpack, module: ModuleType) -> None:
    channel.serve()
    site = getattr(module, owner) if owner else module
    patching.wrap("apply", site, "apply_grammar_bitmask", partial(timed_apply, unpack))


@cache
def _is_reporting_rank() -> bool:
    """Every tensor-parallel rank applies the same mask, and a step must count once."""
    channel.serve()
    try:
        from vllm.distributed import get_tp_group

        return bool(get_tp_group().rank_in_group == 0)
    except Exception:
        return True


def _recorded_event() -> Any:
    import torch

    event = torch.cuda.Event(enable_timing=True)
    event.record()
    return event


def timed_apply(unpack: Unpack, original: Method) -> Method:
    note = worker.applies.append

    def apply_grammar_bitmask(*args: Any, **kwargs: Any) -> Any:
        try:
            logits, batch, ids = unpack(args)
            measuring = ids and _is_reporting_rank()
            # Looking for one letter is far quicker than for the prefix, and the usual ids have no x.
            asked = measuring and "x" in (joined := "".join(ids)) and XRAY_PREFIX in joined
            before = xray.before_mask(logits, batch, ids) if asked else None
            # On a GPU the call only queues work, so a host clock would time the queueing.
            first_event = _recorded_event() if measuring and logits.is_cuda else None
        except Exception as error:
            patching.report("apply", error)
            measuring = False
        if not measuring:
            return original(*args, **kwargs)
        started = perf_counter()
        result = original(*args, **kwargs)
        seconds = perf_counter() - started
        try:
            note((ids, seconds if first_event is None else (first_event, _recorded_event())))
            if before:
                xray.after_mask(logits, before, _recorded_event)
        except Exception as error:
            patching.report("apply", error)
        return result

    return apply_grammar_bitmask
