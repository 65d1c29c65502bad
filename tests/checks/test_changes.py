import json

import pytest

from strictui.checks.changes import changes_between, group_equal
from strictui.checks.expectation import unexpected
from strictui.checks.shape import check_shape
from strictui.model.findings import NotComparable
from strictui.model.reply import Call, Reply
from tests.fakes.server import RECORDED
from tests.helpers import case_for, example, found, judged, obj, settings


def plainly(changes):
    return (
        changes
        if isinstance(changes, NotComparable)
        else [(each.kind, each.path, each.before, each.after) for each in changes]
    )


@pytest.mark.parametrize(
    ("prompt", "changes"),
    [
        ("Now order", [("changed", "/order_id", "482913", "ORD-482913"), ("changed", "/reason", "broken", "damaged")]),
        ("Refund order 482913", [("changed", "/order_id", "482913", "ORD-482913")]),
        ("Scale web", [("count", None, 1, 2)]),
        ("Edit the file", []),
        ("Delete the pod", [("tool", None, "delete_pod", "get_pod_logs")]),
        ("Scale checkout", [("added", "/namespace", None, "prod")]),
        ("Refund order ORD", [("changed", "/amount", 750, 75)]),
        ("Last 20", [("dropped", "/namespace", "staging", None)]),
        ("Create an issue", NotComparable.UNREADABLE),  # its loose call holds a bad escape, even once decoded
    ],
)
def test_the_recorded_answers(prompt, changes):
    case = example(prompt)
    loose, strict = (
        check_shape(case, Reply([Call(**call) for call in RECORDED[case.prompt][lane]])) for lane in ("loose", "strict")
    )
    assert plainly(changes_between(loose, strict)) == changes


def test_order_spacing_and_encoding_are_no_change():
    first = judged({}, '{"a": 1, "b": [2]}', json.dumps('{"a": 3}'))
    assert changes_between(first, judged({}, '{"a":3.0}', '{"b":[2],"a":1}')) == []


def test_every_digit_counts_and_true_is_not_one():
    changes = changes_between(judged({}, '{"a": 0.10000000000000000001, "b": 1}'), judged({}, '{"a": 0.1, "b": true}'))
    assert [change.path for change in changes] == ["/a", "/b"]


def test_a_changed_parallel_call_is_paired_with_its_nearest():
    (change,) = changes_between(
        judged({}, {"a": 1, "b": 1}, {"a": 2, "b": 2}), judged({}, {"a": 2, "b": 9}, {"a": 1, "b": 1})
    )
    assert (change.call, change.before, change.after) == (0, 2, 9)


def test_equal_answers_are_grouped():
    groups = group_equal([judged({}, '{"a": 2}'), judged({}, '{"a": 1}'), judged({}, '{"a":1}'), judged({}, "{")])
    assert [len(group) for group in groups] == [2, 1, 1]


@pytest.mark.parametrize(
    ("expected", "calls", "paths"),
    [
        ([{"arguments": {"a": "New York"}}], [{"a": "new-york", "b": 5}], []),
        ([{"arguments": {"a": "x"}}], [{"a": "y", "b": 6}], ["/a", "/b"]),
        ([{"allowed": {"a": [1, 2], "b": ["", 7]}}], [{"a": 2}], []),
        ([{"allowed": {"a": [{"k": [1, ""]}], "b": [7]}}], [{"a": {}}], ["/b"]),
        ([{"allowed": {"a": [1, 2]}}, {"allowed": {"a": [1]}}], [{"a": 1}, {"a": 2}], []),
        ([{"allowed": {"a": []}}], [{"a": "anything"}], []),
        ([], [{"a": 1}], [None]),
        ([], [], []),
    ],
)
def test_expected_calls(expected, calls, paths):
    schema = obj("a", "b", a={}, b={"default": 5})
    case = case_for(schema).with_settings(settings(expected=[{"name": "tool"} | each for each in expected]))
    assert found(unexpected(case, judged(schema, *calls))) == [("unexpected", path) for path in paths]
