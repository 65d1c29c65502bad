import json

import pytest

from strictui.model.reply import Call, Reply
from strictui.util.jsondata import MAX_DEPTH
from tests.helpers import case_for, evaluated, found, judged, obj

ARRAY = {"type": "array"}
NULL = {"type": "null"}


def encoded(value, times=1):
    for _ in range(times):
        value = json.dumps(value)
    return value


@pytest.mark.parametrize(
    ("schema", "arguments", "findings"),
    [
        # The arguments as a whole.
        ({}, " null\n", [("empty_arguments", None)]),
        ({}, encoded("hello"), [("schema", "")]),
        ({}, encoded("[1]"), [("schema", "")]),
        ({}, encoded(' {"a": '), [("double_encoded", ""), ("bad_json", None)]),
        ({}, encoded('{"a": 1, "a": 2}'), [("duplicate_key", "/a"), ("double_encoded", "")]),
        ({}, encoded({}, times=5), [("double_encoded", "")]),
        ({}, encoded({}, times=6), [("schema", "")]),
        # A member is decoded only where that gives it the right type.
        (obj(a=ARRAY), {"a": "[]"}, [("double_encoded", "/a")]),
        (obj(a={"oneOf": [ARRAY, NULL]}), {"a": "[1]"}, [("double_encoded", "/a")]),
        (obj(a=ARRAY | {"maxItems": 1}), {"a": "[1, 2]"}, [("double_encoded", "/a"), ("schema", "/a")]),
        (obj(a=ARRAY, b=ARRAY), {"a": "[1]", "b": 1}, [("double_encoded", "/a"), ("schema", "/b")]),
        (obj(a=ARRAY), {"a": "{}"}, [("schema", "/a")]),
        (obj(a=ARRAY), {"a": "[1"}, [("schema", "/a")]),
        (obj(a={"anyOf": [ARRAY, NULL]}), {"a": "{}"}, [("schema", "/a")]),
        (obj(a={"type": ["integer", "null"]}), {"a": "1"}, [("schema", "/a")]),
        (obj(a={"maxLength": 2}), {"a": "[1]"}, [("schema", "/a")]),
        (obj(a=ARRAY), {"a": "[" * MAX_DEPTH + "]" * MAX_DEPTH}, [("schema", "/a")]),
        (obj(a=obj(b=ARRAY)), {"a": encoded({"b": "[]"})}, [("double_encoded", "/a"), ("double_encoded", "/a/b")]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_decoded(schema, arguments, findings):
    assert found(judged(schema, arguments).findings) == findings


@pytest.mark.parametrize(
    ("arguments", "would_be_valid"),
    [('{"a": "[]"}', True), ('{"a": "[]", "b": 1}', False), ('{"a": "[]", "c": 1, "c": 2}', False)],
)
def test_a_call_says_whether_decoding_it_is_enough(arguments, would_be_valid):
    result = judged(obj("b", a=ARRAY, b=ARRAY), arguments)
    (call,) = result.calls
    (message,) = (each.message for each in result.findings if each.code == "double_encoded")
    assert (call.valid, call.valid_once_decoded, call.decoded["a"]) == (False, would_be_valid, [])
    assert message.endswith("would be valid once decoded" if would_be_valid else "is invalid even once decoded")


def test_a_valid_call_needs_no_decoding():
    (call,) = judged(obj(a=ARRAY), {"a": []}).calls
    assert call.valid and not call.valid_once_decoded


@pytest.mark.parametrize("arguments", ['{"a": "[]"}', encoded('{"a": '), '{"a": [], "a": []}'])
def test_every_fault_of_a_call_is_an_error(arguments):
    assert {each.severity for each in judged(obj(a=ARRAY), arguments).findings} == {"error"}


def test_empty_arguments_are_only_a_note():
    assert [each.severity for each in judged({}, "").findings] == ["note"]


@pytest.mark.parametrize(("name", "shown"), [("zzz", "zzz"), ("", "a tool with no name"), ("z" * 99, "z" * 59 + "…")])
def test_a_call_to_an_unknown_tool_is_invalid_and_is_still_read(name, shown):
    result = evaluated(case_for({}, None), Reply([Call(name, '{"a": 1}')]))
    assert [each.message for each in result.findings] == [f"{shown} was not offered"]
    assert (result.outcome, result.calls[0].decoded) == ("invalid", {"a": 1})
