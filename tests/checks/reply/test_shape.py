import json

import jsonschema
import pytest
from hypothesis import given
from referencing import Registry

from strictui.api.chat import ChatCase, new_case
from strictui.checks.reply.shape import check_shape
from strictui.model.case import ToolChoice
from strictui.model.findings import Finding
from strictui.model.reply import RUNAWAY_WHITESPACE, Call, Reply
from strictui.model.tools import Tool
from tests.fakes.xray import xray
from tests.helpers import case_for, evaluated, found, judged, obj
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


def test_a_repeat_names_the_first_such_call_and_is_a_warning():
    result = judged({}, {"a": 1}, {"a": 2}, {"a": 2}, {"a": 2})
    repeats = [(each.call, each.severity, each.message) for each in result.findings]
    assert all(call.valid for call in result.calls)
    assert repeats == [(2, "warning", "the same as call 2"), (3, "warning", "the same as call 2")]


@pytest.mark.parametrize("calls", [[Call("a", "{}"), Call("b", "{}")], [Call("a", "{"), Call("a", "[")]])
def test_calls_to_other_tools_and_unreadable_ones_are_no_repeats(calls):
    assert not check_shape(new_case("", [Tool("a"), Tool("b")]), Reply(calls)).has("repeated_call")


@pytest.mark.parametrize(
    "text",
    [
        "<tool_calls>",
        "<minimax:tool_call>",
        "<longcat_tool_call>",
        "<|tool_call|>",
        "<|tool_call>",
        "<|tool_call_start|>",
        "<|tool_calls_section_begin|>",
        "<function=f>",
        "<function_calls>",
        '<invoke name="f">',
        "<｜tool▁call▁begin｜>",
        "<｜tool▁calls▁begin｜>",
        "<｜DSML｜invoke",
        "[TOOL_CALLS]",
        "<|python_tag|>",
        "to=functions.f",
        '{ "name" : "tool" , "parameters" : {}}',
        '{"name": "other", "arguments": {}} or {"name": "tool", "arguments": {}}',
    ],
)
def test_each_familys_call_is_recognised_in_text(text):
    assert found(judged({}, text=text).findings) == [("call_in_text", None)]


def test_json_that_names_no_offered_tool_is_only_text():
    assert judged({}, text='{"name": "Ann", "arguments": ["it is late"]}').outcome == "no_call"


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(text="<tool_call>"), "a call was left in the text"),
        (Reply(text="\n", reasoning="<tool_call>"), "a call was left in the reasoning"),
        (Reply(text="<tool_call>", finish_reason="length"), "cut off the call"),
        (Reply(finish_reason="length"), "cut off the reply before any answer"),
        (Reply(reasoning="Hmm", finish_reason="length"), "ran out of tokens while thinking"),
        (Reply(runaway=True), "looped on whitespace"),
    ],
)
def test_a_lost_call_is_reported_once_even_where_one_was_required(reply, message):
    (finding,) = check_shape(case_for({}, tool_choice=ToolChoice("required")), reply).findings
    assert finding.severity == "error" and message in finding.message


@pytest.mark.parametrize(
    ("arguments", "reply", "codes"),
    [
        ("{", {"runaway": True}, ["runaway"]),
        ("{" + " " * RUNAWAY_WHITESPACE, {}, ["runaway"]),
        ("{" + " " * (RUNAWAY_WHITESPACE - 1), {}, ["bad_json"]),
        ("{" + " " * RUNAWAY_WHITESPACE + "}", {}, []),
        ("{}", {"finish_reason": "length"}, ["truncated"]),
        ("{}", {"completion_tokens": 1}, []),  # it ended just at the limit
        ("{", {"completion_tokens": None}, ["bad_json"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_call_that_was_stopped(arguments, reply, codes):
    result = check_shape(case_for({}, max_tokens=1), Reply([Call("tool", arguments)], **reply))
    assert [each.code for each in result.findings] == codes


@pytest.mark.parametrize(
    ("arguments", "finish", "codes"),
    [
        ('{"a": "x' + r"\n\t" * 500, None, ["runaway"]),
        ('{"a": "x' + r"\n" * 999, None, ["bad_json"]),
        ('{"a": "x' + r"\n" * 170, "length", ["runaway"]),
        ('{"a": "x' + r"\r\n" * 85 + '"}', "length", ["runaway"]),  # the parser closed it
        ('{"a": "x' + r"\n" * 1000 + '"}', "tool_calls", []),  # the model did
        ('{"a": "x' + r"\\n" * 1000, "length", ["truncated"]),
        ('{"a": "x' + (r"x\n\n\n" + " " * 60) * 100, "length", ["truncated"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_blanks_that_an_xml_parser_escaped(arguments, finish, codes):
    assert [each.code for each in judged({}, arguments, finish_reason=finish).findings] == codes


@pytest.mark.parametrize("calls", [[Call("tool", '{"n": ')], [Call("tool", "{}")], []])
@pytest.mark.parametrize(("held", "code"), [("\n", "runaway"), ("1, ", "truncated")])
def test_xray_shows_what_the_parser_held_back(calls, held, code):
    reply = Reply(calls, finish_reason="length", completion_tokens=200)
    result = evaluated(case_for({}), reply, xray("<tool_call>\n<function=tool>\n<parameter=n>", *[held] * 180))
    (finding,) = result.findings
    assert finding.code == code and "held" not in finding.message


@pytest.mark.parametrize(("tokens", "is_suspect"), [(200, True), (30, False), (None, False)])
def test_without_xray_tokens_that_never_arrived_may_be_a_loop(tokens, is_suspect):
    (finding,) = judged({}, '{"n": ', finish_reason="length", completion_tokens=tokens).findings
    assert finding.code == "truncated" and ("loop on whitespace" in finding.message) == is_suspect


@pytest.mark.parametrize(
    ("params", "calls", "messages"),
    [
        ({"tool_choice": ToolChoice("required")}, [], ["a call to a tool was required, and none was made"]),
        ({"tool_choice": ToolChoice("required")}, ["a"], []),
        ({"tool_choice": ToolChoice("named", "a")}, [], ["a call to a was required, and none was made"]),
        ({"tool_choice": ToolChoice("named", "a")}, ["a", "b"], ["tool_choice named a, not b"]),
        ({"tool_choice": ToolChoice("none")}, [], []),
        ({"parallel_calls": False}, ["a"], []),
        ({"parallel_calls": True}, ["a", "b"], []),
    ],
)
def test_what_each_tool_choice_allows(params, calls, messages):
    case = new_case("", [Tool("a"), Tool("b")]).with_params(**params)
    result = check_shape(case, Reply([Call(name, "{}") for name in calls]))
    assert [each.message for each in result.findings] == messages


def test_the_calls_of_a_failed_request_are_kept_and_not_judged():
    result = judged({}, "{", error="the stream broke")
    assert (result.outcome, result.findings) == ("error", [])
    assert [(call.arguments, call.valid) for call in result.calls] == [("{", False)]


def test_a_quirk_of_the_stream_is_a_note():
    result = judged({}, {}, quirks=["a call had no id"])
    assert (result.outcome, found(result.findings, "note")) == ("valid", [("stream_quirk", None)])


def test_a_null_that_asks_the_user_is_no_fault_and_no_call():
    asks = Finding("ask_user", "note", "", 0, "/a")
    result = check_shape(case_for(obj(a=TEXT)), Reply([Call("tool", '{"a": null}')]), [asks])
    assert (result.outcome, result.findings, result.calls[0].valid) == ("no_call", [asks], False)


@pytest.mark.parametrize(
    ("arguments", "lane_finding", "errors"),
    [
        ('{"a": null}', Finding("ask_user", "note", "", 0, "/b"), [("schema", "/a")]),
        ('{"a": null}', Finding("repaired", "note", "", 0, "/a"), [("schema", "/a")]),
        ('{"a": "x", "a": null}', Finding("ask_user", "note", "", 0, "/a"), [("duplicate_key", "/a")]),
    ],
)
def test_a_lanes_finding_excuses_nothing_else(arguments, lane_finding, errors):
    result = check_shape(case_for(obj(a=TEXT)), Reply([Call("tool", arguments)]), [lane_finding])
    assert found(result.findings, "error") == errors


def test_a_very_long_name_is_shortened_in_every_message():
    result = check_shape(case_for({}, tool_choice=ToolChoice("named", "tool")), Reply([Call("z" * 999, "{}")]))
    assert [len(each.message) < 100 for each in result.findings] == [True, True]
