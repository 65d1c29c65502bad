"""Which tools keep failing, and which is worst."""

import pytest
from msgspec.structs import replace

from strictui.model.calls import STALE_SECONDS, failing_tools, worst_first
from strictui.probe.policy import Policy
from strictui.report.counts import alert
from tests.fakes.calls import counts_of

TYPED = Policy("typed")


@pytest.mark.parametrize(
    ("outcomes", "is_failing"),
    [
        ("ii", False),
        ("iii", True),
        ("vvvidd", True),
        ("vvvviii", False),
        ("v" * 500 + "iiiii", True),
        ("i" * 500 + "vvvvvv", False),
        ("rraauu", False),
    ],
)
def test_only_a_tools_latest_calls_decide(outcomes, is_failing):
    calls = counts_of(("a", "typed", outcomes), ("busy", "typed", "v" * 400))
    assert bool(failing_tools(calls, TYPED, now=1000)) is is_failing


def test_failures_count_neither_at_a_new_level_nor_for_ever():
    failed = ("a", "typed", "iiiiii")
    assert not failing_tools(counts_of(failed), Policy("guarded"), now=10)
    assert not failing_tools(counts_of(failed, ("a", "guarded", "d")), Policy("guarded"), now=10)
    assert not failing_tools(counts_of(failed), TYPED, now=10 + STALE_SECONDS)


def test_the_worst_comes_first_and_the_header_has_room_for_it():
    stretches = {"clean": "vv", "once": "i", "was_bad": "i" + "v" * 10, "a_long_name": "iiii", "half": "vvviii"}
    calls = counts_of(*((name, "typed", outcomes) for name, outcomes in stretches.items()))
    assert [tool.name for tool in worst_first(calls, TYPED)] == ["a_long_name", "half", "once", "was_bad", "clean"]
    assert str(alert(calls, TYPED, now=0).line(20)) == "✗ a_long… +1 failing"


@pytest.mark.parametrize(
    ("failed_at", "now", "is_told"),
    [([5, 6, 7], 8, True), ([6, 7], 8, False), ([1, 6, 7], 8, False), ([5, 6, 7], 8 + STALE_SECONDS, False)],
)
def test_requests_that_get_errors_are_told_until_a_call_gets_through(failed_at, now, is_told):
    calls = replace(counts_of(("a", "typed", "vv")), failed_at=failed_at)
    told = alert(calls, TYPED, now)
    assert (told and str(told.line(40))) == ("✗ requests failing" if is_told else None)
