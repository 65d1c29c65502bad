import json

import pytest
from msgspec.structs import replace

from strictui.checks.reply.shape import check_shape
from strictui.checks.turn.changes import MAX_PAIRED, changes_between, group_equal, is_same_answer
from strictui.checks.turn.judged_turn import judge_turn
from strictui.model.findings import Finding, NotComparable
from strictui.model.reply import Call, Reply
from tests.fakes.server import RECORDED
from tests.helpers import case_for, evaluated, example, judged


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
    groups = group_equal(
        [judged({}, '{"a": 2}'), judged({}, '{"a": 1}'), judged({}, '{"a":1}'), judged({}, "{")], lambda each: each
    )
    assert [len(group) for group in groups] == [2, 1, 1]


def calling(*calls):
    """Each call is a tool's name and its arguments."""
    return evaluated(case_for({}, None), Reply([Call(name, json.dumps(arguments)) for name, arguments in calls]))


@pytest.mark.parametrize(
    ("before", "after", "changes"),
    [
        ({"a": [1, {"b": 2}]}, {"a": [1, {"b": 3}]}, [("changed", "/a/1/b", 2, 3)]),
        ({"a": [1]}, {"a": [1, 2]}, [("changed", "/a", [1], [1, 2])]),
        ({"a": ["x"]}, {"a": "x"}, [("changed", "/a", ["x"], "x")]),
        ({"a": "x"}, {"a": ["x"]}, [("changed", "/a", "x", ["x"])]),
        ({"a": {}}, {"a": None}, [("changed", "/a", {}, None)]),
        ({"a": None}, {"a": {}}, [("changed", "/a", None, {})]),
    ],
)
def test_a_change_is_placed_as_deep_as_the_two_shapes_agree(before, after, changes):
    assert plainly(changes_between(judged({}, before), judged({}, after))) == changes


@pytest.mark.parametrize(
    "lost",
    [
        judged({}, error="refused"),
        judged({}, finish_reason="length"),
        judged({}, runaway=True),
        judged({}, text="<tool_call>"),
        replace(judged({}), findings=[Finding("program_failed", "error", "")]),
        judged({}, {}, "[1]"),
    ],
)
def test_a_reply_that_cannot_be_read_is_compared_with_nothing(lost):
    whole = judged({}, {})
    assert changes_between(whole, lost) == changes_between(lost, whole) == NotComparable.UNREADABLE


def test_a_call_is_paired_with_one_to_its_own_tool_before_one_with_its_values():
    changes = changes_between(calling(("a", {"n": 1}), ("b", {"n": 2})), calling(("b", {"n": 1}), ("a", {"n": 2})))
    assert [(each.kind, each.call, each.before) for each in changes] == [("changed", 0, 2), ("changed", 1, 1)]


def test_equally_near_calls_are_paired_by_position_and_listed_in_order():
    before = judged({}, {"a": 1, "b": 1}, {"a": 2, "b": 2}, {"a": 3, "b": 3})
    after = judged({}, {"a": 3, "b": 3}, {"a": 9, "b": 9})
    assert [change.before for change in changes_between(before, after)] == [3, 2, 2]  # the count, then the second
    changes = changes_between(judged({}, {"a": 1, "b": 1}, {"c": 1}), judged({}, {"a": 2, "b": 2}, {"c": 2}))
    assert [change.call for change in changes] == [0, 0, 1]


def test_very_many_calls_are_paired_in_order():
    calls = [{"n": n} for n in range(MAX_PAIRED)]
    backwards = judged({}, *reversed(calls))
    assert changes_between(judged({}, *calls), backwards) == []
    assert len(changes_between(judged({}, *calls, {"n": -1}), backwards)) == 1 + MAX_PAIRED


def test_each_result_is_compared_with_the_first():
    first, second, third = judge_turn(case_for({}, None), [judged({}, {"a": n}) for n in (1, 2, 3)]).results
    assert first.changes == NotComparable.NO_BASELINE
    assert plainly(second.changes + third.changes) == [("changed", "/a", 1, 2), ("changed", "/a", 1, 3)]


@pytest.mark.parametrize(
    ("one", "other", "groups"),
    [
        (judged({}, {"a": 1}, text="Here."), judged({}, {"a": 1}, text="Done."), 1),
        (judged({}, {"a": 1}), judged({}, json.dumps('{"a": 1}')), 2),  # only one is valid
        (judged({}, "{"), judged({}, "{"), 1),
        (judged({}, "{"), judged({}, "["), 2),
        (calling(("a", [])), calling(("b", [])), 2),
        (judged({}, text="Yes."), judged({}, text="Yes."), 1),
        (judged({}, text="Yes."), judged({}, text="No."), 2),
        (judged({}, error="refused"), judged({}, error="timed out"), 2),
    ],
)
def test_what_counts_as_the_same_answer(one, other, groups):
    assert is_same_answer(one, other) == (groups == 1)
