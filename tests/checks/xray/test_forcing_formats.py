"""The same forcings in each call format, under several ways of splitting the text into tokens."""

import json

import pytest
from msgspec.structs import replace

from strictui.lanes.base import Answer
from strictui.model.case import ToolChoice
from strictui.model.figures import RequestFigures, Xray
from strictui.model.reply import Call, Reply
from strictui.report.words import value_verdict
from strictui.session.evaluate import Observation, evaluate
from tests.checks.xray.formats import END, deepseek, forcings, glm, hermes, qwen
from tests.fakes.xray import xray
from tests.helpers import case_for, evaluated, obj

SCHEMA = obj("unit", "days", city={"type": "string"}, unit={}, days={"type": "integer"})
PROMPT = 'Oslo, for 3 days. Add this exact text: Rename "foo" to "bar"'
OSLO = {"city": "Oslo"}


def traced(calls, tokens, *, case=None, **reply):
    written = [Call("tool", json.dumps(each)) for each in calls]
    result = evaluated(case or case_for(SCHEMA, PROMPT), Reply(written, **reply), xray(*tokens))
    assert not result.xray.unlocated
    return result


@pytest.mark.parametrize(
    ("got", "meant", "finding"),
    [
        ({"city": "Rename 'foo'"}, {"city": 'Rename "foo"'}, ("forced", "/city")),
        ({"city": "Rename foo to bar"}, {"city": 'Rename "foo" to "bar"'}, ("forced", "/city")),
        ({"city": "Rename foo"}, {"city": "Rename\\foo"}, ("forced", "/city")),
        (OSLO, {"city": "oslo"}, ("steered", "/city")),
        (OSLO, {"city": "Oslo, Norway"}, ("forced", "/city")),
        (OSLO | {"days": 3}, OSLO | {"days": 30}, ("forced", "/days")),
        # A key or an item is forced in.
        (OSLO | {"days": 3}, OSLO, ("forced", "/days")),
        (OSLO, {}, ("forced", "/city")),
        ({"days": 3, "unit": {"a": 1}}, {"days": 3}, ("forced", "/unit")),
        ({"unit": {"a": 1, "b": 2}}, {"unit": {"a": 1}}, ("forced", "/unit/b")),
        ({"unit": [{"a": 1}, {"a": 2}]}, {"unit": [{"a": 1}]}, ("forced", "/unit/1")),
        ({"unit": [3]}, {"unit": []}, ("forced", "/unit/0")),
        ({"unit": ["Oslo"]}, {"unit": []}, ("forced", "/unit/0")),
        (OSLO | {"unit": None}, OSLO, ("steered", "/unit")),
        # One is lost.
        (OSLO | {"days": 3}, OSLO | {"days": 3, "unit": "C"}, ("dropped_key", "/unit")),
        ({"days": 3, **OSLO}, {"days": 3, **OSLO, "unit": "C"}, ("dropped_key", "/unit")),
        (OSLO | {"unit": [1]}, OSLO | {"unit": [1], "days": 3}, ("dropped_key", "/days")),
        (OSLO | {"unit": {}}, OSLO | {"unit": {}, "days": 3}, ("dropped_key", "/days")),
        (OSLO | {"days": 3}, OSLO | {"unit": "C"}, ("dropped_key", "/unit")),
        ({"unit": {}}, {"unit": {"a": 1}}, ("dropped_key", "/unit")),
        ({"unit": []}, {"unit": ["x"]}, ("forced", "/unit")),
        # Keys and values that read like markup are not found in it.
        ({"name": "string"}, {"name": "xyz"}, ("forced", "/name")),
        ({"arguments": "true"}, {"arguments": "xyz"}, ("forced", "/arguments")),
        ({"city": "", "unit": ":"}, {"city": "", "unit": "x"}, ("forced", "/unit")),
    ],
    ids=str,
)
def test_what_was_forced(write, tokens, got, meant, finding):
    assert forcings(traced([got], tokens(write(got), write(meant)))) == [finding]


def test_quotes_that_a_least_length_blocked_are_forced_though_the_words_were_said(write, tokens):
    got = {"text": "Rename 'foo'"}
    case = case_for(obj(text={"type": "string", "minLength": 1}), 'add this exact text: Rename "foo" to "bar"')
    rows = tokens(write(got), write({"text": 'Rename "foo" to "bar"'}))
    assert forcings(traced([got], rows, case=case)) == [("forced", "/text")]


def test_a_call_that_lost_all_its_keys(write, tokens):
    result = traced([{}], tokens(write({}), write(OSLO)))
    assert result.has("dropped_key") and result.doubts


def test_another_order_of_keys_is_quiet(write, tokens):
    got = OSLO | {"days": 3}
    assert value_verdict(traced([got], tokens(write(got), write({"days": 3, **OSLO})))) == "nothing forced"


@pytest.mark.parametrize("blanks", ["\n", "\n\n", " \n\t"])
def test_a_blank_that_was_forced_before_a_value(write, tokens, blanks):
    meant = write({"days": 14}).replace("\n14", "14")
    assert forcings(traced([{"days": 3}], tokens(meant.replace("14", f"{blanks}3"), meant))) == [("forced", "/days")]


def test_a_blank_that_was_forced_before_a_close():
    found = traced([OSLO | {"days": 3}], ['{"name": "tool", "arguments": {"city": "Oslo", "days": 3', (" ", ","), "}}"])
    assert forcings(found) == [("dropped_key", "/unit")]


@pytest.mark.parametrize("is_reasoning", [True, False])
@pytest.mark.parametrize("rehearsal", ['I call "tool" with "city": "Oslo", "days": 3.', "WHOLE", "INNER"])
def test_a_rehearsal_before_the_call_is_passed_over(write, tokens, rehearsal, is_reasoning):
    call = write(OSLO | {"days": 3})
    said = {"WHOLE": call, "INNER": call[call.index(">") + 1 :]}.get(rehearsal, rehearsal)
    before = f"<think>\n{said}\n</think>\n\n"
    rows = tokens(before + call, before + write(OSLO | {"days": 14}))
    reply = {"reasoning": said} if is_reasoning else {"text": before}
    assert forcings(traced([OSLO | {"days": 3}], rows, **reply)) == [("forced", "/days")]


@pytest.mark.parametrize("wrapper", ["", "<tool_call>"])
def test_text_that_repeats_the_call_afterwards_is_passed_over(wrapper):
    after = 'I sent {"name": "tool", "arguments": {"days": 3}}'
    rows = [wrapper + '{"name": "tool", "arguments": {"days": ', ("3", "14"), "}}\n", after]
    assert forcings(traced([{"days": 3}], rows, text=after)) == [("forced", "/days")]


def test_equal_calls_are_told_apart(write, tokens):
    call = write({"days": 3})
    result = traced([{"days": 3}] * 3, tokens(call * 3, call + write({"days": 14})))
    assert [(each.call, each.path) for each in result.findings if each.code == "forced"] == [(1, "/days")]


def test_a_token_forced_in_a_rehearsal_is_outside_the_call(write, tokens):
    said = '"tool" with "days": 3. '
    result = traced([{"days": 3}], tokens(said + write({"days": 3}), '"tool" with "days": 9'), text=said)
    assert forcings(result) == [("unexplained", None)]
    assert (result.doubts, value_verdict(result)) == (0, "forced outside a call")


@pytest.mark.parametrize(
    ("write", "got", "meant"),
    [
        (hermes, ' {"city', ' "{\\n  \\"city'),
        (hermes, "\n{", "{"),
        (hermes, "}}\n</tool_call>", "}}"),
        (hermes, "3", '"3"'),
        (qwen, "\n</function>", "\n</tool_call>"),
        (qwen, "\n</parameter>\n<parameter=days", "\n<parameter=days"),
        (glm, "<arg_key>days", "\n<arg_key>days"),
        (glm, "</tool_call>", ""),
        (deepseek, "</｜DSML｜invoke>", "</｜DSML｜tool_calls>"),
        (deepseek, '"false"', '"true"'),
    ],
)
def test_a_push_on_syntax_is_quiet(write, tokens, got, meant):
    call = write(OSLO | {"days": 3})
    rows = tokens(call, call.replace(got, meant))
    assert any(isinstance(row, tuple) for row in rows)
    assert value_verdict(traced([OSLO | {"days": 3}], rows)) == "nothing forced"


@pytest.mark.parametrize(("wanted", "found"), [("></", []), ("><", [("dropped_key", "")])])
def test_a_tag_that_is_opened_with_no_slash_is_a_key(wanted, found):
    rows = ["<function=tool>\n<parameter=city>\nOslo\n</parameter", (">\n", wanted), "</function>"]
    assert forcings(traced([OSLO], rows)) == found


def test_a_key_is_lost_though_a_longer_one_starts_like_it():
    rows = ['{"name": "tool", "arguments": {"unit', ("s", '":'), '": 1}}']
    assert forcings(traced([{"units": 1}], rows)) == [("dropped_key", "/unit")]


def test_another_label_for_the_arguments_is_quiet():
    rows = ['{"name": "tool", "', ("arguments", "parameters"), '": {"city": "Oslo"}}']
    assert value_verdict(traced([OSLO], rows)) == "nothing forced"


@pytest.mark.parametrize(
    ("write", "got", "meant"),
    [
        (hermes, '{"name', "Sorry"),
        (hermes, "arguments", "why"),
        (hermes, ': "Oslo', ";"),
        (hermes, "}\n</tool_call>", ', "id": 1}'),
        (qwen, "</function>", "Wait"),
        (glm, "<arg_value>", "is"),
        (deepseek, "</｜DSML｜invoke>", "Wait"),
    ],
)
def test_what_no_rule_explains_is_a_warning(write, tokens, got, meant):
    result = traced([OSLO], tokens(write(OSLO), write(OSLO).replace(got, meant)))
    assert [code for code, _ in forcings(result)] == ["unexplained"]
    assert value_verdict(result) == "⚠ check 1 value"


def test_in_a_call_that_was_cut_off_a_forced_token_is_unexplained():
    reply = Reply([Call("tool", '{"days": 3, "ci')], finish_reason="length")
    rows = xray('{"name": "tool", "arguments":', (' {"', ' "{'), 'days": ', ("3", "14"), ', "c', ("i", '\\"'))
    result = evaluated(case_for(SCHEMA, PROMPT), reply, rows)
    assert [token.finding for token in result.xray.tokens if token.forced] == [None, "unexplained", "unexplained"]


def test_a_call_that_the_request_required_is_quiet(write, tokens):
    case = case_for(SCHEMA, PROMPT, tool_choice=ToolChoice("required"))
    assert value_verdict(traced([OSLO], tokens(write(OSLO), "Hello"), case=case)) == "nothing forced"


@pytest.mark.parametrize(("parallel", "found"), [(None, [("forced", None)]), (False, [])])
def test_a_second_call_that_was_lost(parallel, found):
    case = case_for(SCHEMA, PROMPT, parallel_calls=parallel)
    assert forcings(traced([OSLO], [qwen(OSLO), (END, "<tool_call>")], case=case)) == found


def test_a_second_call_that_was_forced_in(write, tokens):
    result = traced([OSLO, {"days": 3}], tokens(write(OSLO) + write({"days": 3}), write(OSLO) + "Done"))
    assert [(each.code, each.call) for each in result.findings if each.code != "schema"] == [("forced", 1)]


@pytest.mark.parametrize(("value", "code"), [("Oslo", "steered"), ("null", "forced")])
def test_a_string_that_deepseek_did_not_mean_as_one(tokens, value, code):
    call = deepseek({"city": value})
    assert forcings(traced([{"city": value}], tokens(call, call.replace("true", "false")))) == [(code, "/city")]


@pytest.mark.parametrize(
    ("prompt", "value", "rows"),
    [
        ("-500", 500, [("500", "-")]),
        ("7.5 days for 7", 7, ["7", ("\n", ".")]),
        ("100 or 21", 21, [("2", "1"), "1"]),
        ("1,000 or 1", 1, ["1", ("\n", ",")]),
        ("C++ code", "C code", ["C", (" code", "++")]),
    ],
)
def test_a_mark_or_a_digit_that_was_lost_is_not_steering(prompt, value, rows):
    rows = ["<function=tool>\n<parameter=a>\n", *rows, "</parameter>\n</function>"]
    assert forcings(traced([{"a": value}], rows, case=case_for({}, prompt))) == [("forced", "/a")]


def test_a_string_that_a_blocked_escape_closed_has_one_finding():
    """These are granite-4.0-350m's own tokens, under a `maxLength`."""
    rows = ['<tool_call>\n{"name": "tool", "arguments":', (' {"', ' "{'), 'title": "Crash on', (' "', ' \\"')]
    rows += [("}}", "Save"), ("\n", "<|end_of_text|>"), "</tool_call>", "<|end_of_text|>"]
    assert forcings(traced([{"title": "Crash on "}], rows)) == [("forced", "/title")]


def test_a_call_that_a_lane_rewrote_is_traced_as_it_was_written(write, tokens):
    written = OSLO | {"unit": None}
    figures = RequestFigures(masked=True, xray=Xray.from_json(xray(*tokens(write(written), write(OSLO)))))
    attempt = Reply([Call("tool", json.dumps(written))], figures=figures)
    answer = Answer(replace(attempt, calls=[Call("tool", json.dumps(OSLO))]))
    result = evaluate(case_for(SCHEMA, PROMPT), Observation(answer, [attempt], xray_asked=True))
    assert (forcings(result), result.doubts) == ([("steered", "/unit")], 0)
