"""The apply hook's CUDA events, against a delay that the host's clock has measured."""

import pytest
from steps import delay_of, run_step, wall_seconds

IDS = ["chatcmpl-a-0123abcd", "chatcmpl-b-0123abcd"]


@pytest.fixture
def logits(torch):
    return torch.zeros(len(IDS), 1000, device="cuda")


@pytest.mark.parametrize("seconds", [0.005, 0.1])
def test_a_known_delay_is_read_as_itself(torch, worker, logits, seconds):
    delay = delay_of(torch, seconds)
    steps = 10
    known = wall_seconds(torch, lambda: [run_step(logits, IDS, delay) for _ in range(steps)])
    worker.drain()
    read = worker.summary()
    print(f"{steps} delays of {seconds} s read as {read['apply'] / known:.3f} of the host's figure.")
    assert read["clock"] == "cuda_events"
    assert read["apply"] == pytest.approx(known, rel=0.1)
    assert worker.request("chatcmpl-a")["apply"] == pytest.approx(read["apply"] / len(IDS))


def test_the_forward_pass_is_neither_counted_nor_waited_for(torch, worker, logits):
    forward_pass = delay_of(torch, 1.0)
    mask = delay_of(torch, 0.01)
    forward_pass()
    run_step(logits, IDS, mask)
    worker.drain()
    assert not torch.cuda.current_stream().query(), "the hook or the ledger waited for the GPU"
    assert worker.summary() is None

    torch.cuda.synchronize()
    worker.drain()
    assert worker.summary()["apply"] == pytest.approx(0.01, rel=0.5)
