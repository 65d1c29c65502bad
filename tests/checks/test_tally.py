import json

from strictui.checks.tally import LaneTally, Tally
from tests.helpers import case_for, judged, turn_of


def test_each_lanes_turns_are_counted():
    turns = [
        (judged({}, json.dumps('{"a": 1}')), judged({}, {"a": 1})),
        (judged({}, {"a": 1}), judged({}, {"a": 2}, {"a": 2})),
        (judged({}, "{"), judged({}, {"a": 1})),
        (judged({}, text="No."), judged({}, text="No.")),
    ]
    tally = Tally()
    for loose, strict in turns:
        tally.add(turn_of(case_for({}, None), loose=loose, strict=strict))

    assert tally.lanes == {
        "loose": LaneTally(calls=3, valid=1, once_decoded=1),
        "strict": LaneTally(calls=3, valid=3, compared=3, changed=1),
    }
    assert [str(counts) for counts in tally.lanes.values()] == ["valid 1/3", "valid 3/3 · values changed in 1"]
