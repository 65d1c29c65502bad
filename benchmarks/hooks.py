"""The hooks that run for each token, around a function that does nothing, against a bare timing wrapper."""

import timeit
from collections import deque
from functools import partial
from time import perf_counter
from types import SimpleNamespace as Stub

import psutil

from benchmarks.measuring import Figure
from strictui.probe import apply_hook, ledger, scheduler_hooks

CALLS = 2000  # about what a busy server queues between two drains


def nothing(*args, **kwargs):
    return True


def bare(original):
    note = deque(maxlen=CALLS).append

    def wrapper(*args, **kwargs):
        started = perf_counter()
        result = original(*args, **kwargs)
        note(perf_counter() - started)
        return result

    return wrapper


def nanoseconds(wrapper, arguments):
    def drain():
        ledger.scheduler.drain()
        ledger.worker.drain()

    return min(timeit.repeat(partial(wrapper, *arguments), drain, number=CALLS, repeat=60)) / CALLS * 1e9


def measure():
    ids = [f"chatcmpl-strictui-{n:032x}-0123abcd" for n in range(16)]
    record = ledger.scheduler.by_engine_id.keep(ids[0], ledger.GrammarRecord(0, False, False))
    hooks = {
        "fill": (scheduler_hooks.timed_fill, (Stub(_strictui_record=record), None, 0)),
        "accept": (scheduler_hooks.timed_accept, (None, Stub(request_id=ids[0]), [7])),
        "apply, 16 requests": (
            partial(apply_hook.timed_apply, apply_hook.unpack_v2),
            (None, Stub(is_cuda=False), None, ids, None),
        ),
    }
    for name, (hook, arguments) in hooks.items():
        writes = psutil.Process().io_counters().write_count
        own, other = nanoseconds(hook(nothing), arguments), nanoseconds(bare(nothing), arguments)
        writes = psutil.Process().io_counters().write_count - writes
        yield Figure(
            f"Hook: {name} / a bare wrapper", own / other, f"{own:.0f} ns and {other:.0f} ns; {writes} writes", 3
        )
