"""vLLM captures CUDA graphs in the mode in which another thread's question about an event ends the capture.

A failed capture spoils its process, so each case runs in one of its own: this file, as a script.
"""

import os
import subprocess
import sys
import threading
import time

import pytest


def capture_while(case):
    """Captures a graph with the probe's real thread running, and checks that the graph replays."""
    import torch
    from steps import run_step

    from strictui.probe import channel, ledger, patching

    channel.DRAIN_SECONDS = 0.3
    total = torch.zeros(1, 8, device="cuda")
    total.add_(0)
    event = torch.cuda.Event()
    event.record()
    if case != "control":
        ids = ["_warmup_0_", "_warmup_1_"] if case == "warm-up" else ["chatcmpl-strictui-xray-a-0123abcd"]
        serve, channel.serve = channel.serve, lambda: None  # so that its first question comes during the capture
        run_step(total, ids, lambda: None)
        assert bool(ledger.worker.applies) == (case == "request")

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, capture_error_mode="global"):
        total.add_(1)
        if case == "control":
            threading.Thread(target=event.query).start()
        else:
            serve()
        time.sleep(4 * channel.DRAIN_SECONDS)
        asked = not ledger.worker.applies and not ledger.worker.rows
        total.add_(1)
    graph.replay()
    assert total[0, 0].item() == 2
    assert any(thread.name == "strictui-probe" for thread in threading.enumerate()) or case == "control"
    assert asked and patching.faults == {}


@pytest.fixture
def run_case(torch, tmp_path_factory):
    def run(case):
        folder = tmp_path_factory.mktemp("s")  # a socket's path must be short
        env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "STRICTUI_PROBE_DIR": str(folder)}
        return subprocess.run([sys.executable, __file__, case], env=env, capture_output=True, text=True, timeout=300)

    return run


def test_a_question_from_an_ordinary_thread_ends_a_capture(run_case):
    done = run_case("control")
    assert done.returncode != 0 and "capture" in done.stderr


@pytest.mark.parametrize("case", ["warm-up", "request"])
def test_a_capture_survives_the_probes_thread(run_case, case):
    done = run_case(case)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    capture_while(sys.argv[1])
