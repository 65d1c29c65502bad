"""X-ray's rows, which are copied from the GPU while it goes on working."""

import math

import pytest
from steps import delay_of, run_step

from strictui.probe import xray

VOCABULARY = 151_936
REPLY = "chatcmpl-strictui-xray-a"
IDS = ["chatcmpl-other-0123abcd", f"{REPLY}-0123abcd"]
WANTED = 151_000  # too large a number for half precision to hold


def forced_step(logits, allowed):
    """One step in which the model wants one token, and the mask leaves it its second choice."""
    logits.zero_()
    logits[1, WANTED].fill_(20)
    logits[1, allowed].fill_(18)
    run_step(logits, IDS, lambda: logits[1, WANTED].fill_(-math.inf))


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_rows_arrive_whole_and_in_order_and_nothing_waits_for_them(torch, worker, dtype):
    logits = torch.zeros(len(IDS), VOCABULARY, device="cuda", dtype=getattr(torch, dtype))
    chosen = [100_001 + step for step in range(8)]
    for token in chosen:  # the first steps load kernels and pin memory, which waits for the GPU
        forced_step(logits, token)
    torch.cuda.synchronize()
    worker.__init__()

    delay_of(torch, 1.0)()
    for token in chosen:
        forced_step(logits, token)
    worker.drain()
    assert not torch.cuda.current_stream().query(), "the hook or the ledger waited for the GPU"
    assert len(worker.rows) == len(chosen), "a row was read before its copy had ended"

    torch.cuda.synchronize()
    worker.drain()
    found = xray.describe(worker.request(REPLY)["rows"], chosen, lambda ids: "".join(f"<{each}>" for each in ids))
    assert [token["text"] for token in found["tokens"]] == [f"<{token}>" for token in chosen]
    wanted_share = math.exp(20) / (math.exp(20) + math.exp(18) + VOCABULARY - 2)
    for token in found["tokens"]:
        assert token["forced"]
        assert token["top"][0]["text"] == f"<{WANTED}>"
        assert token["removed"] == pytest.approx(wanted_share, abs=1e-4)
    assert worker.request("chatcmpl-other")["rows"] == []
