import json

import pytest

from strictui.checks.reply.expectation import unexpected
from strictui.checks.reply.shape import check_shape
from strictui.model.findings import Finding
from strictui.model.reply import Call, Reply
from tests.helpers import case_for, found, judged, obj, settings

SCHEMA = obj("a", "b", a={}, b={"default": 5})


def expecting(expected):
    return case_for(SCHEMA).with_settings(settings(expected=expected))


def call(name="tool", **arguments):
    return {"name": name, "arguments": arguments}


def complaints(expected, *calls):
    case = expecting(expected)
    reply = Reply([Call(each["name"], json.dumps(each["arguments"])) for each in calls])
    return [(each.call, each.path, each.message) for each in unexpected(case, check_shape(case, reply))]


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


@pytest.mark.parametrize(
    ("expected", "value", "matches"),
    [
        ("AB", "a ,./-_*^b", True),
        ('"a"', "'a'", True),
        ("ab", "a:b", False),
        (1, 1.0, True),
        (1, True, False),
        (1, "1", False),
        ("1", 1, False),
        (["New York", 2], ["new york", 2], True),
        ([1, 2], [1, 3], False),
        ([1, 2], [1], False),
        (["a"], "a", False),
        ("a", ["a"], False),
        ({"k": "New York"}, {"k": "new york"}, True),
        ({"k": 1}, {"k": 2}, False),
        ({"k": 1}, 1, False),
        (1, {"k": 1}, False),
        ({"k": [1, 2]}, {"k": 1}, False),  # an exact list is not a list of options
        ([{"k": [1, 2]}], [{"k": [1, 2]}], True),
        ("", [], True),
        ("", [1], False),
        ("a", [], False),
    ],
)
def test_which_values_match(expected, value, matches):
    assert (complaints([call(a=expected)], call(a=value)) == []) == matches


@pytest.mark.parametrize(
    ("allowed", "arguments", "complaint"),
    [
        ({"a": [1, 2]}, {"a": 3}, ("/a", "is 3; expected 1")),
        ({"a": [1, 2]}, {}, ("/a", "is missing; expected 1")),
        ({"a": []}, {}, ("/a", "is missing; expected a value")),
        ({"a": [{"k": 1}]}, {"a": {"k": 2}}, ("/a", 'is {"k": 2}; expected {"k": 1}')),
        ({}, {"b": 5}, ("/b", "was not expected")),  # only exact arguments overlook a default
    ],
)
def test_a_wrong_key_says_what_was_expected(allowed, arguments, complaint):
    assert complaints([{"name": "tool", "allowed": allowed}], call(**arguments)) == [(0, *complaint)]


def test_a_default_that_is_listed_is_compared_like_any_value():
    assert complaints([call(b=5)], call(b=5)) == []


def test_a_tool_that_was_not_offered_is_still_compared():
    assert complaints([call("other")], call("other", a=1)) == [(0, "/a", "was not expected")]


@pytest.mark.parametrize(
    ("expected", "calls", "messages"),
    [
        (None, [call()], []),
        ("any", [call()], []),
        ("any", [], ["expected a call"]),
        ([call(), call()], [call()], ["expected 2 calls, and got 1"]),
        ([call("other")], [call()], ["expected a call to other"]),
        ([call()], [{"name": "tool", "arguments": [1]}], ["the reply cannot be read, so it is not the expected one"]),
    ],
)
def test_the_reply_as_a_whole(expected, calls, messages):
    assert [message for _, _, message in complaints(expected, *calls)] == messages


def test_a_call_that_only_asks_the_user_is_no_call():
    asking = check_shape(
        expecting([]), Reply([Call("tool", '{"a": null}')]), [Finding("ask_user", "note", "", 0, "/a")]
    )
    assert unexpected(expecting([]), asking) == []
    assert found(unexpected(expecting("any"), asking), "warning") == [("unexpected", None)]


@pytest.mark.parametrize(
    ("expected", "calls", "wanted"),
    [
        ([call(a=1), call(a=2)], [call(a=9), call(a=1)], [(0, "is 9; expected 2")]),
        ([call(a=1), call(a=2)], [call(a=1), call(a=1)], [(1, "is 1; expected 2")]),
        ([call(a=1), call(a=2)], [call(a=8), call(a=9)], [(0, "is 8; expected 1"), (1, "is 9; expected 2")]),
        (
            [call("other"), call(a=2)],
            [call(a=9), call("other", a=1)],
            [(0, "is 9; expected 2"), (1, "was not expected")],
        ),
        (
            [call(a=1, b=1), call(a=2, b=2)],
            [call(a=2, b=8), call(a=1, b=9)],
            [(0, "is 8; expected 2"), (1, "is 9; expected 1")],
        ),
    ],
)
def test_a_wrong_call_is_compared_with_the_nearest_that_is_left(expected, calls, wanted):
    assert [(index, message) for index, _, message in complaints(expected, *calls)] == wanted
