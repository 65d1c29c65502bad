import json

import jsonschema
import pytest
from hypothesis import given
from referencing import Registry

from strictui.api.chat import ChatCase, new_case
from strictui.checks.shape import check_shape
from strictui.model.reply import Call, Reply
from strictui.model.tools import Tool
from tests.helpers import case_for, found, judged, obj
from tests.strategies import json_values, schemas

TEXT = {"type": "string"}
BOX = obj(box={"$ref": "#/$defs/Box"}) | {"$defs": {"Box": obj(w={"type": "integer"})}}
MAYBE_BOX = BOX | obj(box={"anyOf": [{"$ref": "#/$defs/Box"}, {"type": "null"}]})
DRAFT_4 = obj(n={"minimum": 0, "exclusiveMinimum": True}) | {"$schema": "http://json-schema.org/draft-04/schema#"}
CRATE = obj("crates", size={"type": "integer"}, crates={"type": "array", "items": {"$ref": "#"}})


@pytest.mark.parametrize(
    ("schema", "arguments", "errors"),
    [
        ({}, '{"a": NaN}', [("bad_json", None)]),
        ({}, '{"a": 1} thanks', [("bad_json", None)]),
        ({}, '{"note": "tea \\ud83c"}', [("bad_json", None)]),
        ({}, '{"note": "tea \\ud83c\\udf75"}', []),
        ({}, '{"a": 1e999999999}', [("bad_json", None)]),
        ({}, "[" * 100_000, [("bad_json", None)]),
        ({}, '{"a": [{"b": 1, "b": 2}]}', [("duplicate_key", "/a/0/b")]),
        ({}, "[1]", [("schema", "")]),
        (BOX, {"box": '{"w":2}'}, [("double_encoded", "/box")]),
        (MAYBE_BOX, {"box": '{"w":2}'}, [("double_encoded", "/box")]),
        (MAYBE_BOX, {"box": {"w": "2"}}, [("schema", "/box/w")]),
        (BOX, json.dumps('{"box": {}}'), [("double_encoded", ""), ("schema", "/box/w")]),
        (BOX, json.dumps('{"box": "C:\\U"}'), [("double_encoded", ""), ("bad_json", None)]),
        (obj(a=TEXT), {"a": '{"w":2}'}, []),
        (obj(a=TEXT) | {"additionalProperties": False}, {"b": 1}, [("schema", "/a"), ("schema", "/b")]),
        (obj(day=TEXT | {"format": "date"}), {"day": "2027-02-31"}, [("schema", "/day")]),
        (obj(n={"multipleOf": 0.1}), '{"n": 0.3}', []),
        (obj(n={"maximum": 500}), '{"n": 500.00000000000000001}', [("schema", "/n")]),
        (DRAFT_4, {"n": 0}, [("schema", "/n")]),
        (DRAFT_4, {"n": 0.5}, []),
        (
            CRATE,
            {"size": 1, "crates": [{"size": 2, "crates": [{"size": "x"}]}]},
            [("schema", "/crates/0/crates/0/size")],
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_each_fault_has_its_code_and_path(schema, arguments, errors):
    result = judged(schema, arguments)
    assert sorted(found(result.findings, "error"), key=str) == sorted(errors, key=str)
    assert result.outcome == ("invalid" if errors else "valid")


@given(schemas, json_values)
def test_the_judge_agrees_with_jsonschema(schema, value):
    oracle = jsonschema.Draft202012Validator(obj(a=schema), registry=Registry())
    assert (judged(obj(a=schema), {"a": value}).outcome == "valid") == oracle.is_valid({"a": value})


def test_chained_alternatives_are_judged_without_listing_them():
    chain = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}, {"$ref": f"#/$defs/d{n + 1}"}]} for n in range(22)}
    result = judged(obj(a={"$ref": "#/$defs/d0"}) | {"$defs": chain | {"d22": TEXT}}, {"a": 1})
    assert "too many to list" in result.findings[0].message


def test_openapi_nullable_is_explained():
    assert "OpenAPI" in judged(obj(a=TEXT | {"nullable": True}), {"a": None}).findings[0].message


def test_it_says_whether_decoding_would_be_enough():
    good, bad = (judged(obj(a=TEXT), json.dumps(json.dumps({"a": value}))) for value in ("x", 1))
    assert (good.valid_once_decoded, bad.valid_once_decoded) == (True, False)


@pytest.mark.parametrize("empty", ["", "null", "  "])
def test_empty_arguments_are_an_empty_object(empty):
    assert found(judged(None, empty).findings) == [("empty_arguments", None)]
    assert found(judged(obj(a=TEXT), empty).findings, "error") == [("schema", "/a")]


@pytest.mark.parametrize(("used", "code"), [(9, "truncated"), (8, "bad_json")])
def test_a_cut_off_call_that_is_labelled_finished(used, code):
    turn = Reply([Call("tool", '{"memo":"buy oa')], finish_reason="tool_calls", completion_tokens=used)
    assert found(check_shape(case_for({}, max_tokens=9), turn).findings) == [(code, None)]


def test_only_the_last_call_is_cut_off():
    assert [call.valid for call in judged({}, "{}", '{"a', finish_reason="length").calls] == [True, False]


@pytest.mark.parametrize(
    ("turn", "code"),
    [
        (Reply(text="<tool_call><function=dim_lamp></function></tool_call>"), "call_in_text"),
        (Reply(text='{"name": "tool", "arguments": {}}'), "call_in_text"),
        (Reply(reasoning="I will <tool_call>"), "call_in_text"),
        (Reply(reasoning="I could <tool_call>", text="No need."), None),
        (Reply(text="I could use tool here."), None),
        (Reply(text="A long sto", finish_reason="length"), None),
        (Reply(text="Sure. <tool_call>{", finish_reason="length"), "truncated"),
        (Reply(reasoning="Hmm", finish_reason="length"), "truncated"),
        (Reply(text="Hello", finish_reason="tool_calls"), None),
    ],
)
def test_a_turn_without_calls(turn, code):
    result = check_shape(case_for({}), turn)
    assert (result.outcome, found(result.findings)) == (("invalid", [(code, None)]) if code else ("no_call", []))


@pytest.mark.parametrize(
    ("settings", "calls"),
    [
        ({"tool_choice": "required"}, []),
        ({"tool_choice": "none"}, ["a"]),
        ({"tool_choice": {"type": "function", "function": {"name": "a"}}}, ["b"]),
        ({"parallel_tool_calls": False}, ["a", "b"]),
    ],
)
def test_a_tool_choice_that_is_not_obeyed(settings, calls):
    turn = Reply([Call(name, "{}") for name in calls], text="Hi", finish_reason="tool_calls")
    result = check_shape(ChatCase.of(new_case("", [Tool("a"), Tool("b")]).request | settings), turn)
    assert (result.outcome, found(result.findings)) == ("invalid", [("tool_choice", None)])


def test_an_unknown_tool_gets_its_near_match():
    (finding,) = check_shape(new_case("", [Tool("web_search")]), Reply([Call("search_web", "{}")])).findings
    assert finding.code == "unknown_tool" and "Did you mean web_search?" in finding.message


def test_a_repeated_call_stays_valid():
    result = judged({}, '{"a": 1}', '{"a":1.0}', '{"a": true}')
    assert (result.outcome, [(each.code, each.call) for each in result.findings]) == ("valid", [("repeated_call", 1)])
