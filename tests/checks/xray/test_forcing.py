import json

import pytest
from msgspec import UNSET

from strictui.model.reply import Call, Reply
from strictui.report.words import value_verdict
from tests.fakes.xray import GARAGE_XRAY, xray
from tests.helpers import case_for, evaluated, example, obj

LOGS = '{"name": "get_pod_logs", "arguments": {"pod": "api-7f9c'
XML = "<function=set_thermostat>\n<parameter=room>\n"


def traced(prompt, calls, rows, reasoning=""):
    case = example(prompt)
    name = next(iter(case.tools))
    return evaluated(case, Reply([Call(name, json.dumps(each)) for each in calls], reasoning=reasoning), rows)


def forcings(result):
    return [(each.code, each.call, each.path) for each in result.findings if each.code != "ungrounded"]


@pytest.mark.parametrize(
    ("prompt", "arguments", "rows", "findings"),
    [
        (
            "Make the garage",
            {"room": "office", "degrees": 20},
            GARAGE_XRAY,
            [("forced", "/room"), ("forced", "/degrees")],
        ),
        (
            *("Make the garage", {"room": "office", "degrees": 20}),
            xray(
                XML,
                ("office", "gar"),
                ("\n", "</"),
                "</parameter>\n<parameter=degrees>\n",
                ("20", "35"),
                "\n</parameter>",
            ),
            [("forced", "/room"), ("forced", "/degrees")],
        ),
        (
            *("Refund order 482913", {"order_id": "ORD-482913"}),
            xray('"refund_order", {"order_id": "', ("ORD", "482"), '-482913"}'),
            [("steered", "/order_id")],
        ),
        (
            "Refund order ORD",
            {"amount": 75},
            xray('"refund_order", {"amount": ', ("75", "750"), "}"),
            [("forced", "/amount")],
        ),
        ("Set the office", {"degrees": 21}, xray('"set_thermostat", {"degrees":', (" ", ' "'), "21}"), []),
        (
            *("Create an issue", {"title": "Crash on "}),
            xray('"create_issue", {"title": "Crash on', (' "', ' \\"'), "}"),
            [("forced", "/title")],
        ),
        (
            *("Last 20", {"pod": "api-7f9c", "container": "envoy", "tail_lines": 20}),
            xray(LOGS, '", "container": "envoy", "', ("tail", "namespace"), '_lines": 20}}'),
            [("dropped_key", "/namespace")],
        ),
        (
            *("Last 20", {"pod": "api-7f9c", "tail_lines": 20}),
            xray('{"name": "get_pod_logs", "arguments": {"', ("pod", "tail"), '": "api-7f9c", "tail_lines": 20}}'),
            [],
        ),
        (
            *("Last 20", {"pod": "api-7f9c", "container": "envoy", "tail_lines": 20, "previous": False}),
            xray(LOGS, '", "container": "envoy", "tail_lines": 20, "previous": false', ("}}", ",")),
            [("dropped_key", "/namespace")],
        ),
        (
            *("Delete the pod", {"pod": "api-7f9c"}),
            xray('{"name": "', ("get", "delete"), '_pod_logs", "arguments": {"pod": "api-7f9c"}}'),
            [("forced", None)],
        ),
    ],
)
def test_a_forced_token_is_tied_to_its_argument(prompt, arguments, rows, findings):
    result = traced(prompt, [arguments], rows)
    assert [(code, path) for code, _, path in forcings(result) if code != "schema"] == findings
    assert not result.xray.unlocated


def test_reasoning_that_rehearses_the_call_is_skipped_and_calls_are_told_apart():
    call = '{"name": "set_thermostat", "arguments": {"room": "office", "degrees": '
    rows = xray(f"<think>{call}21}}}}</think>", call, "21}}", call, ("20", "35"), "}}")
    calls = [{"room": "office", "degrees": degrees} for degrees in (21, 20)]
    assert forcings(traced("Set the office", calls, rows, f"{call}21}}}}")) == [("forced", 1, "/degrees")]


def test_where_it_cannot_know_it_says_so():
    result = traced("Set the office", [{"room": "office", "degrees": 21}], xray("something", ("else", "x")))
    assert forcings(result) == [] and result.xray.unlocated and value_verdict(result) == ""


OPEN = '{"name": "tool", "arguments": '
CODES = ("forced", "steered", "dropped_key")  # those that give a reason


def run(arguments, *tokens, prompt="Go on.", schema=None, name="tool", reasoning=""):
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return evaluated(case_for(schema or {}, prompt), Reply([Call(name, written)], reasoning=reasoning), xray(*tokens))


def explained(arguments, *tokens, **options):
    result = run(arguments, *tokens, **options)
    assert not result.xray.unlocated
    return [each for each in result.findings if each.code in CODES]


def places(arguments, *tokens, **options):
    return [(each.code, each.path) for each in explained(arguments, *tokens, **options)]


def declaring(*keys):
    return obj(*keys, **{key: {} for key in keys})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{"name":"tool","arguments":{"n":', "}}"),
        ('{"name": "tool", "arguments": {"n": ', ""),
        ("{'name': 'tool', 'arguments': {'n': ", " }}"),
        ("[tool(n=", ")]"),
        ("tool: n: ", ","),
        ("<function=tool><parameter=n>", "</parameter>"),
        ('<invoke name="tool"><parameter name="n" string="false">', "<"),
        ("tool$.n=", "\n"),
        ("<｜begin｜>tool<｜sep｜n=", "]"),
    ],
)
def test_a_value_is_found_in_each_format(before, after):
    assert places({"n": 7}, before, ("7", "9"), after) == [("forced", "/n")]


def test_the_items_of_a_list_and_the_members_of_an_object_are_told_apart():
    tokens = [OPEN, '{"a":[7,', ("7", "9"), '],"b":{"c":', ("7", "9"), "}}}"]
    assert places({"a": [7, 7], "b": {"c": 7}}, *tokens) == [("forced", "/a/1"), ("forced", "/b/c")]


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("true", "true"),
        ("true", "True"),
        ("null", "None"),
        ("2.0", "2.0"),
        ("2.0", "2"),
        (r'"a\/b"', r"a\/b"),
        (r'"a\"b"', 'a"b'),
        (r'"\u00e9\""', r"é\""),
        ('"é"', r"\u00e9"),
    ],
)
def test_a_value_is_found_in_each_spelling(written, spelled):
    assert places(f'{{"a": {written}}}', "<function=tool><parameter=a>", (spelled, "zzz"), "<") == [("forced", "/a")]


@pytest.mark.parametrize(
    ("arguments", "before", "value"),
    [
        ({"a": True}, '<invoke name="tool"><parameter name="a" string="true">', "true"),
        ({"a": 7}, "tool(a=#17 70 ", "7"),
        ({"a": "a"}, "tool(a=", "a"),
        ({"tool": 7}, '"tool" 7 {"tool": ', "7"),
    ],
)
def test_the_same_text_elsewhere_is_not_taken_for_the_value(arguments, before, value):
    (path,) = (f"/{key}" for key in arguments)
    assert places(arguments, before, (value, "zzz"), "<") == [("forced", path)]


def test_a_key_may_follow_what_a_value_may_not():
    assert places({"a": 7}, 'tool string="a" ', ("7", "9")) == [("forced", "/a")]


@pytest.mark.parametrize("prose", ["I use tool.", "tool is best.", "my_tool.", "tools."])
def test_the_name_in_prose_or_in_a_longer_name_is_passed_over(prose):
    assert places({}, prose, '{"name": "', ("tool", "other"), '"}') == [("forced", None)]


def test_a_name_that_is_not_set_apart_is_still_found():
    assert places({}, "call ", ("tool", "other"), " now") == [("forced", None)]


def test_the_search_starts_after_reasoning_that_the_parser_padded():
    tokens = ['<think>Hmm, well: "tool"</think>"', ("tool", "other"), '"']
    assert places({}, *tokens, reasoning='\n"tool"\n') == [("forced", None)]


def test_reasoning_that_is_not_among_the_tokens_moves_nothing():
    assert places({}, ("tool", "other"), "()", reasoning="Hmm, well.") == [("forced", None)]


def test_a_value_that_is_not_among_the_tokens_leaves_them_unexplained():
    assert run({"a": 1}, OPEN, '{"a": ', ("2", "3"), "}}").xray.unlocated


@pytest.mark.parametrize("arguments", ['{"a": 7', "[7]"])
def test_of_a_call_that_is_no_object_only_the_name_is_explained(arguments):
    assert places(arguments, '"', ("tool", "other"), '" [', ("7", "9"), "]") == [("forced", None)]


@pytest.mark.parametrize("wanted", ["_x", ".x", "-x"])
def test_a_longer_name_is_another_tool(wanted):
    (finding,) = explained({}, '"tool', ('"', wanted))
    assert (finding.severity, finding.message) == ("warning", f'the model wanted another tool, "tool{wanted}…" (99.0%)')


def test_a_very_long_name_is_shortened():
    (finding,) = explained({}, '"', ("tool", "x" * 99), '"')
    assert finding.message.count("x") == 29


def test_what_is_wanted_around_the_name_is_not_another_tool():
    assert places({}, '{"name":', (' "', "null"), 'tool"}') == []
    assert places({}, '"tool', ('"', ">")) == []


@pytest.mark.parametrize(
    ("declared", "wanted", "path", "message"),
    [
        (["end-time", "end", "b"], 'end-t"', "/box/end-time", "this key next (99.0%), but key order is fixed"),
        (["date", "days", "b"], "da", "/box", 'a key "da…" (99.0%), one of date, days'),
        (["b"], "da", "/box", 'a key "da…" (99.0%), which the schema does not allow'),
    ],
)
def test_a_key_that_the_model_wanted_is_named_as_far_as_it_can_be(declared, wanted, path, message):
    tokens = [OPEN, '{"box": {"', ("n", wanted), '": 1}}}']
    (finding,) = explained({"box": {"n": 1}}, *tokens, schema=obj(box=declaring(*declared, "n")))
    assert (finding.code, finding.severity, finding.path) == ("dropped_key", "warning", path)
    assert message in finding.message


def test_markup_that_is_wanted_in_a_key_loses_no_key():
    assert ("dropped_key", "") not in places({"n": 1}, OPEN, '{"', ("n", " "), '": 1}}')


def test_a_tool_that_was_not_offered_is_still_explained():
    tokens = ['"other", {"', ("n", "da"), '": ', ("7", "9"), "}"]
    assert places({"n": 7}, *tokens, name="other", schema=declaring("days")) == [("dropped_key", ""), ("forced", "/n")]


@pytest.mark.parametrize(
    ("prompt", "value", "tokens", "code"),
    [
        # It is steered only if the user said the value, and the value has all that the model meant.
        ("in New York", "New York", ['"', ("New", "York"), ' York"'], "steered"),
        ("in Oslo", "New York", ['"', ("New", "York"), ' York"'], "forced"),
        ("in New York", "New York", ['"New', (" York", " Jersey"), '"'], "forced"),
        ("in Oslo", "a b c d e f zebra", ['"', ("a", "zebra"), ' b c d e f zebra"'], "forced"),  # prose is no excuse
        ("7 days", 7, [("7", "7."), ""], "steered"),
        # A value that was cut short does not, even if the conversation has it.
        ("in Oslo", "Oslo", ['"Oslo', ('"', "!")], "forced"),
        ("7 days", 7, ["7", ("", "0")], "forced"),
        ("55.5 kg", 55.5, ["55.5", ("", "5")], "forced"),
        ("hi", 7, ["7", ("", ".5")], "forced"),
        ("hi", 7, ["7", ("", "e3")], "forced"),
        ("hi", 7, ["7", ("", "E3")], "forced"),
        # What is forced just before a value counts for it.
        ("hi", "Oslo", [(' "', "nu"), 'Oslo"'], "forced"),
        ("hi", "Oslo", ['"', ("Oslo", '"'), '"'], "forced"),
        ("hi", "Oslo", ['"Os', ("lo", " "), '"'], "forced"),
        # Spacing, quotes and other ways to end leave it as it is.
        ("hi", "Oslo", ['"', ("Oslo", " \n"), '"'], None),
        ("hi", "Oslo", [(' "', '"'), 'Oslo"'], None),
        ("hi", 7, [("7", ' \n"')], None),
        ("hi", "Oslo", ['"', ('Oslo"', "Oslo")], None),
        ("hi", "Oslo", ['"Oslo', ("'", '"')], None),
        ("hi", "Oslo", ['"Oslo', ('"', "\n")], None),
        ("hi", "Oslo", ['"Oslo', ('"', "</")], None),
        ("hi", 7, ["7", ("", " ")], None),
    ],
)
def test_what_came_of_a_forced_value(prompt, value, tokens, code):
    expected = [(code, "/a")] if code else []
    assert places({"a": value}, OPEN, '{"a":', *tokens, "}}", prompt=prompt) == expected


def test_a_value_is_checked_under_its_own_key_and_schema():
    tokens = [OPEN, '{"trip": {"tickets": ', ("1", "-"), "}}}"]
    assert places({"trip": {"tickets": 1}}, *tokens, prompt="a ticket") == [("steered", "/trip/tickets")]


@pytest.mark.parametrize(
    ("value", "tokens", "quoted"),
    [
        ("Oslo", ['"Os', ("lo", 'aka" '), '"'], "Osaka"),
        ("Oslo", ['"', ("Oslo", '"'), '"'], '"'),
        ("Oslo", ['"', ("Oslo", '"' * 40), '"'], '"' * 29 + "…"),
        ("x" * 40 + "a", ['"' + "x" * 40, ("a", "b"), '"'], "x" * 29 + "b"),
    ],
)
def test_the_end_of_what_the_model_meant_is_quoted(value, tokens, quoted):
    (finding,) = explained({"a": value}, OPEN, '{"a": ', *tokens, "}}")
    assert (finding.severity, finding.message) == ("warning", f'the model wanted "{quoted}…" (99.0%)')


@pytest.mark.parametrize(
    ("first", "second", "severity", "quoted"),
    [
        ("York", " ork", "note", '"York…"'),
        ("York", "zzz", "warning", '"Newzzz…"'),
        ("zzz", " ork", "warning", '"zzz…"'),
        ("yyy", "zzz", "warning", '"yyy…"'),
    ],
)
def test_a_value_gets_its_first_finding_unless_a_later_one_is_worse(first, second, severity, quoted):
    tokens = [OPEN, '{"a": "', ("New", first), (" York", second), '"}}']
    (finding,) = explained({"a": "New York"}, *tokens, prompt="in New York")
    assert finding.severity == severity and quoted in finding.message


def test_each_forced_token_names_its_finding():
    tokens = run({"a": 7}, ("<", "Hi"), OPEN, '{"a": ', ("7", "9"), "}}").xray.tokens
    assert [token.finding for token in tokens] == [None, UNSET, UNSET, "forced", UNSET]
    assert (tokens[3].call, tokens[3].path) == (0, "/a")


@pytest.mark.parametrize(
    ("schema", "arguments", "written", "closer", "finding"),
    [
        (declaring("a", "b"), {"a": "x"}, '{"a": "x" \n', "}", ("dropped_key", "warning", "/b")),
        (declaring("a", "b", "c"), {"a": 1}, '{"a": 1', "}", ("dropped_key", "warning", "")),
        (declaring("a"), {"a": 1}, '{"a": 1', "}", ("dropped_key", "note", "")),
        (obj(a=declaring("x", "y")), {"a": {"x": 1}}, '{"a": {"x": 1', "}", ("dropped_key", "warning", "/a/y")),
        (declaring("a", "b"), {"a": [{"x": 1}]}, '{"a": [{"x": 1}]', "}", ("dropped_key", "warning", "/b")),
        ({}, {"a": [1]}, '{"a": [1', "]", ("forced", "warning", "/a")),
    ],
)
def test_a_comma_that_was_wanted_at_a_close(schema, arguments, written, closer, finding):
    (found,) = explained(arguments, OPEN, written, (closer, ', "'), schema=schema)
    assert (found.code, found.severity, found.path) == finding


@pytest.mark.parametrize(
    ("arguments", "written", "words"),
    [({"a": 1}, '{"a": 1', "another key when"), ({"a": {"x": 1}}, '{"a": {"x": 1', "another key of a when")],
)
def test_an_unknown_key_that_was_lost_is_placed_in_its_object(arguments, written, words):
    (finding,) = explained(arguments, OPEN, written, ("}", ","))
    assert words in finding.message


@pytest.mark.parametrize(
    ("arguments", "tokens"),
    [
        ({"a": 1}, [OPEN, '{"a": 1', ("}", "\n")]),
        ({"a": 1}, [OPEN, '{"a": 1}', ("}", ",")]),
        ({"a": 1}, ["tool(a=1) or {x", ("}", ",")]),
        ({"a": 1}, ["{x", ("}", ","), "tool(a=1)"]),
        ({}, ['{"name": "tool"', ("}", ",")]),
        ({"a": {}}, ['tool {"a"', ("}", ",")]),
    ],
)
def test_other_closes_lose_no_key(arguments, tokens):
    assert places(arguments, *tokens, schema=declaring("a", "b")) == []


def test_a_blank_in_place_of_a_comma_loses_the_key_that_would_have_followed():
    assert places({"a": 1}, OPEN, '{"a": 1', (" ", ","), "}", schema=declaring("a", "b")) == [("dropped_key", "/b")]


def test_what_a_token_shares_with_the_wanted_one_was_not_forced():
    assert places({"a": 1}, OPEN, '{"a": ', ("1}", "1,"), schema=declaring("a", "b")) == [("dropped_key", "/b")]


def test_the_same_key_of_two_calls_gets_a_finding_in_each():
    tokens = [OPEN, '{"a": ', ("7", "9"), "}}"]
    result = evaluated(case_for({}, "Go on."), Reply([Call("tool", '{"a": 7}')] * 2), xray(*tokens, *tokens))
    assert [each.call for each in result.findings if each.code == "forced"] == [0, 1]


@pytest.mark.parametrize(
    ("tokens", "found"),
    [
        (['{"a": ', ("7", "9"), "}"], ("forced", "/a")),
        (['{"', ("a", "b"), '": 7}'], ("dropped_key", "/b")),
        (['{"a": 7', ("}", ",")], ("dropped_key", "/b")),
    ],
)
def test_a_call_that_was_whole_when_the_token_limit_came_is_still_traced(tokens, found):
    reply = Reply([Call("tool", '{"a": 7}')], finish_reason="length")
    result = evaluated(case_for(declaring("a", "b"), "Go on."), reply, xray(OPEN, *tokens))
    assert [(each.code, each.path) for each in result.findings] == [("truncated", None), found]


def test_a_token_forced_inside_a_double_encoded_member_is_traced():
    reply = Reply([Call("tool", '{"a": "[7]"}')])
    result = evaluated(case_for(obj(a={"type": "array"}), "Go on."), reply, xray(OPEN, '{"a": "[', ("7", "9"), ']"}'))
    assert ("forced", 0, "/a") in forcings(result)


def test_forced_tokens_have_no_one_place_in_a_call_that_repeats_a_key():
    reply = Reply([Call("tool", '{"a": {"b": 7}, "a": 1}')])
    result = evaluated(case_for({}, "Go on."), reply, xray(OPEN, '{"a": {"b": ', ("7", "9"), '}, "a": 1}'))
    assert result.xray.unlocated and not result.has("forced")
