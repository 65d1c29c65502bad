import json

from msgspec.structs import replace

from strictui.checks.totals import MaskTime, Totals
from strictui.model.figures import MaskCost
from strictui.report.words import totals_text
from tests.helpers import case_for, judged, turn_of


def test_each_lanes_turns_are_counted():
    turns = [
        (judged({}, json.dumps('{"a": 1}')), judged({}, {"a": 1})),
        (judged({}, {"a": 1}), judged({}, {"a": 2}, {"a": 2})),
        (judged({}, "{"), judged({}, {"a": 1})),
        (judged({}, text="No."), judged({}, text="No.")),
    ]
    totals = Totals.of(turn_of(case_for({}, None), loose=loose, strict=strict) for loose, strict in turns)

    counts = {
        label: (lane.answered, lane.tried, lane.valid, lane.valid_once_decoded, lane.compared, lane.harmed)
        for label, lane in totals.lanes.items()
    }
    assert counts == {"loose": (4, 3, 1, 1, 0, 0), "strict": (4, 3, 3, 0, 3, 1)}
    texts = [totals_text(totals.lane(label)) for label in ("loose", "strict", "typed")]
    assert texts == ["valid 1/3", "valid 3/3 · values changed in 1", ""]


def test_the_masks_time_is_spread_over_the_tokens_of_the_replies_in_which_it_was_measured():
    result = turn_of(case_for({}, None), strict=judged({}, {"a": 1})).results[0]
    costs = [
        MaskCost(steps=10, tokens=10, total_ms=1.0, compile_ms=30.0, compile_cached=False),
        MaskCost(steps=10, tokens=30, total_ms=7.0, compile_ms=50.0, compile_cached=True),
        MaskCost(steps=99, tokens=99, total_ms=None),
        None,
    ]
    time = MaskTime.of(replace(result, mask=cost) for cost in costs)
    assert (time.replies, time.ms_per_token, time.compile_ms, time.longest_compile_ms) == (2, 0.2, 80, 30)
    assert MaskTime.of([]).ms_per_token is None
