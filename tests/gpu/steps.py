"""Steps of decoding as the apply hook sees them, with a mask of the test's own in place of vLLM's."""

import time
from types import SimpleNamespace as Stub

from strictui.probe import apply_hook


def run_step(logits, ids, apply_mask):
    """Calls `apply_mask` through the hook, with the arguments of the V2 runner."""
    hooked = apply_hook.timed_apply(apply_hook.unpack_v2, lambda *_: apply_mask())
    hooked(None, logits, Stub(req_ids=ids, cu_num_logits_np=range(len(ids) + 1)), ids, None)


def delay_of(torch, seconds):
    """A function that queues about this much idling on the GPU, and returns at once."""
    sample = 50_000_000
    torch.cuda._sleep(sample)  # the first launch also loads the kernel, and raises the clock
    cycles = int(sample * seconds / wall_seconds(torch, lambda: torch.cuda._sleep(sample)))
    return lambda: torch.cuda._sleep(cycles)


def wall_seconds(torch, work):
    """How long the GPU takes over some work, by the host's clock."""
    torch.cuda.synchronize()
    started = time.perf_counter()
    work()
    torch.cuda.synchronize()
    return time.perf_counter() - started
