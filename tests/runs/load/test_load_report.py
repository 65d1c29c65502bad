"""What is said of a load run, from spells whose figures are given."""

import pytest

from strictui.report.document import Curves
from strictui.report.terminal import plain_lines
from strictui.runs.load.compare import compare_loads
from strictui.runs.load.measured import Measured, Spell, WarmUp
from strictui.runs.load.report import LoadReport
from strictui.runs.setup import LoadPlan, LoadSetup, SuiteInfo
from strictui.runs.store.runs import LoadRun
from strictui.session.origin import ServerInfo

LOOSE = (1000, 1100, 900)


def spells(lane, rates, concurrency=64, **fields):
    """In each, every slot has ten requests. Their replies are equally long, and only their times differ."""
    usual = {"requests": concurrency * 10, "errors": 0, "right": 50, "valid": 60, "own_cpu": 0.1, "own_delay_ms": 0.2}
    return [
        Spell(
            lane=lane,
            concurrency=concurrency,
            round=number,
            request_seconds=concurrency * 10_000 / (rate or 1000),
            tokens=10_000 if rate else 0,
            first_token_ms=[10.0 * number, 100.0 * number],
            **usual | fields,
        )
        for number, rate in enumerate(rates, 1)
    ]


def report(*groups, masked=(), name="load-1"):
    every = [spell for group in groups for spell in group]
    lanes = list(dict.fromkeys(spell.lane for spell in every))
    plan = LoadPlan(lanes, sorted({spell.concurrency for spell in every}), 10, 3, 100)
    setup = LoadSetup(SuiteInfo("builtin", "builtin", "abc"), plan, ServerInfo("tiny", gpus=[]))
    warm_ups = [WarmUp(lane, 3, 0, 1.0, 1, None, None, lane != "loose" or lane in masked, None) for lane in lanes]
    return LoadReport(LoadRun(1, name, "", setup, plan.spells, len(every), 90, None), Measured(warm_ups, every))


def text(blocks):
    return "\n".join(plain_lines(blocks, None))


def test_it_opens_with_stricts_cost_and_a_drift_of_both_lanes_is_no_noise():
    found = report(spells("loose", LOOSE), spells("guarded", (950, 1120, 870)), spells("strict", (870, 978, 792)))
    assert text(found.opening()).splitlines() == [
        "At 64 requests, strict costs 12% of throughput.",
        "The 95% interval is 10% to 14%. Guarded is within noise of loose: -2% of throughput (-11% to +7%).",
    ]
    strict = found.points[2]
    assert (strict.tokens_per_s, strict.right_per_s, strict.ttft_ms_p50, strict.ttft_ms_p99) == pytest.approx(
        (880, 4.4, 100, 300)
    )
    # The rounds lie -10, 10 and 0 from 0.88 of loose's, and t is 4.303.
    reach = 4.303 * 10 / 3**0.5 / 1000
    assert strict.to_loose_interval == pytest.approx((0.88 - reach, 0.88 + reach))
    assert [point.within_noise for point in found.points] == [None, True, False]


@pytest.mark.parametrize(
    ("strict", "clause"),
    [
        (spells("strict", (700, 1200, 740)), "strict is within noise of loose: -12% of throughput (-64% to +40%)"),
        (spells("strict", (1100, 1210, 990)), "strict has 10% more throughput than loose"),
        (spells("strict", (998, 1098, 898)), "strict costs less than 1% of throughput"),
        (spells("strict", (900, 990, 810), other_requests=1), "strict costs 10% of throughput"),
        (
            spells("strict", LOOSE, other_requests=200),
            "strict's cost is not known, because other clients used the server",
        ),
        (spells("strict", (500,)), "strict costs 50% of throughput, in one round, which may be noise"),
        (
            spells("strict", LOOSE, errors=64, last_error="No."),
            "strict's cost is not known, because 10% of its requests failed, and 0% of loose's",
        ),
        (
            spells("strict", (0, 0, 0), uncounted=640, uncounted_seconds=640),
            "strict's cost is not known, because the replies did not say how many tokens they had",
        ),
        (
            spells("strict", LOOSE, own_cpu=0.9),
            "strict's cost is not known, because strictui's own process was the limit",
        ),
        (
            spells("strict", LOOSE, own_delay_ms=80),
            "strict's cost is not known, because strictui's own process was the limit",
        ),
    ],
)
def test_the_headline(strict, clause):
    assert report(spells("loose", LOOSE), strict).headline == f"At 64 requests, {clause}."


def test_a_masked_loose_lane_is_no_baseline():
    found = report(spells("loose", LOOSE), spells("strict", LOOSE), masked=["loose"])
    assert found.headline == "At 64 requests, strict's cost is not known, because loose was masked too."


def test_the_answer_passes_over_a_concurrency_that_is_unfinished_or_at_strictuis_own_limit():
    low = spells("loose", LOOSE, 1), spells("strict", (900, 990, 810), 1)
    limited = report(*low, spells("loose", LOOSE, own_cpu=0.95), spells("strict", LOOSE))
    unfinished = report(*low, spells("loose", LOOSE[:2]), spells("strict", LOOSE[:1]))
    assert limited.headline == unfinished.headline == "At 1 request, strict costs 10% of throughput."
    assert limited.warnings[0].startswith("At 64 requests, strictui's own process was the limit")


def test_short_spells_and_a_queue_are_said_and_one_request_that_has_just_come_is_no_queue():
    found = report(spells("loose", LOOSE, 4, requests=5, waiting=1), spells("loose", LOOSE, 64, waiting=30))
    queue, short = found.warnings
    assert queue.startswith("At 64 requests, the server queued some")
    assert short.startswith("At 4 requests, the spells were too short")


def test_replies_with_no_count_of_tokens_do_not_lower_the_rate():
    (point,) = report(spells("loose", (500,), uncounted=320, uncounted_seconds=640)).points
    assert point.tokens_per_s == 1000


def test_a_suite_that_expects_no_call_shows_valid_ones():
    found = report(spells("loose", LOOSE, right=None), spells("strict", LOOSE, right=None))
    assert found.points[0].right_per_s is None
    calls = found.curves().plots[2]
    assert (calls.title, calls.lines) == ("Valid calls a second", {"loose": [6], "strict": [6]})


def test_two_runs_are_compared_with_the_noise_of_both():
    before = report(spells("strict", (990, 1000, 1010)), name="old")

    def headline(*after):
        return text(compare_loads(before, report(*after, name="new")).blocks[:1])

    assert headline(spells("strict", (1490, 1500, 1510))) == (
        "At 64 requests, strict's throughput in new, against old, is +50% (+46% to +54%)."
    )
    assert "+5%, within noise" in headline(spells("strict", (1000, 1050, 1100)))
    assert headline(spells("strict", LOOSE, 4)) == "old and new have no lane at the same concurrency."


def test_a_comparison_draws_its_headlines_lane_in_each_run_over_the_steps_of_both():
    before = report(spells("strict", (1000, 1000, 1000)), name="old")
    after = report(spells("strict", (90, 90, 90), 4), spells("strict", (1500, 1500, 1500)), name="new")
    (curves,) = (block for block in compare_loads(before, after).blocks if isinstance(block, Curves))
    assert curves.steps == [4, 64]
    assert curves.plots[0].lines == {"strict in old": [None, 1000], "strict in new": [90, 1500]}


def test_other_clients_in_one_lane_leave_every_lanes_cost_unknown():
    found = report(
        spells("loose", LOOSE), spells("guarded", (1380, 1500, 1250)), spells("strict", LOOSE, other_requests=200)
    )
    assert "Guarded's cost is not known, because other clients used the server." in text(found.opening())


@pytest.mark.parametrize(
    ("requests", "sentence"),
    [
        (
            762,
            "At 64 requests, strict's 16% shorter replies can explain its difference from loose: "
            "-12% in tokens a second, and +5% in requests.",
        ),
        (
            718,  # the cost is a little more than the length explains, but its interval is not
            "At 64 requests, strict's 11% shorter replies can explain its difference from loose: "
            "-12% in tokens a second, and -1% in requests.",
        ),
        (
            681,
            "At 64 requests, strict costs 12% of throughput.\nThe 95% interval is 10% to 14%. "
            "Its replies are 6% shorter, so in requests a second the change is -6%.",
        ),
    ],
)
def test_shorter_replies_are_not_taken_for_a_cost(requests, sentence):
    found = report(spells("loose", LOOSE), spells("strict", (870, 978, 792), requests=requests))
    assert text(found.opening()) == sentence
