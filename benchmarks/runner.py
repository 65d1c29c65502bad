"""`bench` against a scripted server, 64 at a time, with replies of 40 tokens."""

import sys

from benchmarks.measuring import Figure, backend, scratch, usage_of
from tests.helpers import STRICTUI, case_for, obj, write_lines

PAIRS = 5


def suite(size):
    return write_lines(
        scratch(f"{size}.jsonl"),
        (case_for(obj(text={"type": "string"}), f"Say abc, {n}.").request for n in range(size)),
    )


def measure():
    with backend(40, 0) as url:

        def ours(size):
            return usage_of([*STRICTUI, "bench", suite(size), "--url", url, "--lanes", "strict", "--concurrency", 64])

        def plain(size):
            return usage_of([sys.executable, "-m", "benchmarks.plain_client", suite(size), url])

        small, large = ours(2000), ours(20_000)

        def milliseconds(client):
            """For each of 2,000 requests. A run of one request is the cost of starting."""
            return (client(2000)[0] - client(1)[0]) / 2

        pairs = [(milliseconds(ours), milliseconds(plain)) for _ in range(PAIRS)]
    yield Figure.of_pairs("bench: CPU a request / a plain client's", pairs, "{:.1f} ms", at_most=0.5)
    yield Figure("bench: time, 20,000 / 2,000 cases", large[1] / small[1], f"{large[1]:.1f} s and {small[1]:.1f} s", 11)
    yield Figure(
        "bench: memory, 20,000 / 2,000 cases", large[2] / small[2], f"{large[2]:.0f} MB and {small[2]:.0f} MB", 1.5
    )
