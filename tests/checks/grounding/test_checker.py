import json

import pytest

from strictui.api.chat import new_case
from strictui.model.case import Message
from strictui.model.reply import Call
from strictui.model.tools import Tool
from tests.checks.grounding.doubts import doubts, severity
from tests.helpers import case_for, example, obj


@pytest.mark.parametrize(
    ("prompt", "value"),
    [
        ("for four people", 4),
        ("two hundred and fifty-one", 251),
        ("a million and a dozen", 12),
        ("pay 1,234.50", 1234.5),
        ("pay 1.234,50", 1234.5),
        ("pay 12 500", 12500),
        ("2.5k users", 2500),
        ("at 5%", 0.05),
        ("for 2 hours", 120),
        ("an hour and a half", 90),
        ("flows [200,300]", 300),
        ("ten below zero", -10),
        ("三百二十五元", 325),
        ("两万五", 25000),
        ("预算1.5万", 15000),
        ("２８度", 28),
        ("百分之二十", 0.2),
        ("on March 5th, 2027", "2027-03-05"),
        ("the fifth of March 2027", "2027-03-05"),
        ("on 05/03/2027", "2027-03-05"),
        ("二〇二七年三月五日", "2027-03-05"),
        ("2027年3月5号下午三点半", "2027-03-05T15:30:00Z"),
        ("Today is 2027-02-28. Book tomorrow.", "2027-03-01"),
        ("at 3pm", "15:00"),
        ("weather in NYC", "New York City"),
        ("weather in New York City", "NYC"),
        ("weather in são paulo", "Sao Paulo, Brazil"),
        ("北京今天多少度", "北京市"),
        ("anything", True),
        ("anything", "A whole sentence that the model wrote by itself"),
    ],
)
def test_supported_values(prompt, value):
    assert severity(prompt, value) is None


@pytest.mark.parametrize(
    ("prompt", "value"),
    [
        ("150 of them", 15),
        ("750 dollars", 75),
        ("15,000 of them", 15),
        ("version 1.15", 15),
        ("twenty-five", 20),
        ("a few", 1),
        ("一百五十", 15),
        ("给我一些", 1),
        ("book a room", "2022-05-15"),
        ("on March 5th, 2027", "2027-03-06"),
        ("on March 5th, 2027", "2026-03-05"),
        ("at 3pm", "03:00"),
        ("order 482913", "ORD-48291"),
        ("pod api-7f9c", "api-7f9d"),
        ("weather in Oslo", "Lisbon"),
        ("北京今天多少度", "上海"),
        ("mail Ann", "ann@example.com"),
    ],
)
def test_unsupported_values(prompt, value):
    assert severity(prompt, value) == "warning"


def test_a_long_id_is_compared_and_shown_with_every_digit():
    (doubt,) = doubts(case_for(obj(a={}), "id 7300000000000000001"), '{"a": 7300000000000000000}')
    assert "7300000000000000000" in doubt.message


def test_a_default_supports_its_value_but_an_example_does_not():
    assert severity("", 100, default=100) is None
    assert severity("", 0.5, description="How far. Default is 0.5 metres.") is None
    assert severity("", "Paris", description="A city, such as Paris. Default is Rome.") == "warning"


def test_milder_doubts_are_notes():
    optional = case_for(obj("a", a={"enum": ["dev", "prod"]}), "scale checkout")
    assert [each.severity for each in doubts(optional, {"a": "prod"})] == ["note"]
    assert severity("in production", "prod", enum=["dev", "prod"]) is None
    assert severity("北京今天多少度", "Beijing") == "note"
    assert severity("on March 5th", "2024-03-05") == "note"


def test_free_text_is_left_alone():
    assert severity("the db is down", "Outage Ticket", key="title") is None


def test_a_value_reused_from_an_earlier_turn_is_noted():
    case, usual = example("Now order"), {"currency": "EUR", "reason": "late", "amount": 40}
    (stale,) = doubts(case, usual | {"order_id": "ORD-100200"}, "refund_order")
    assert (stale.path, stale.severity) == ("/order_id", "note") and "482913" in stale.message
    assert doubts(case, usual | {"order_id": "ORD-482913"}, "refund_order") == []


@pytest.mark.parametrize(
    ("value", "schema"),
    [
        (["Rome"], {"items": {"const": "Rome"}}),
        ("Rome", {"description": "Defaults to Rome"}),
        ("Rome", {"description": "默认 Rome"}),
        (1000, {"description": "The default is 1,000."}),
        (["Rome"], {"default": ["Oslo", "Rome"]}),
        (["Rome"], {"items": {"default": "Rome"}}),
        ("Rome", {"description": "Rome by default".rjust(2000)}),
        ([["Rome"]], {"description": "Rome by default."}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_each_way_to_give_a_default(value, schema):
    assert severity("Go on.", value, **schema) is None


@pytest.mark.parametrize(
    "schema",
    [
        {"default": "Oslo"},
        {"description": "Oslo by default; Rome is far"},
        {"description": "默认 Oslo。Rome is far"},
        {"description": "Rome by default".rjust(2001)},  # only the start of a description is read
    ],
    ids=lambda schema: str(schema)[:30],
)
def test_what_is_not_the_default(schema):
    assert severity("Go on.", "Rome", **schema) == "warning"


def test_a_lists_default_does_not_reach_into_its_objects():
    assert severity("Go on.", [{"city": "Rome"}], description="Rome by default.") == "warning"
    assert severity("Go on.", [{"city": "Rome"}], properties={"city": {"default": "Rome"}}) == "warning"


def test_the_tools_own_description_may_give_a_default():
    assert doubts(new_case("Go on.", [Tool("tool", "Uses Rome by default.", {})]), {"a": "Rome"}) == []


def test_a_lists_items_go_by_the_lists_name():
    assert severity("Go on.", {"tags": ["Rome"]}) is None
    assert severity("Go on.", "Rome", key="0") == "warning"


def test_a_tool_that_was_not_offered_has_its_values_checked():
    assert [each.path for each in doubts(case_for({}, "Go on."), {"a": "Rome"}, "other")] == ["/a"]


def test_arguments_that_are_no_object_are_not_checked():
    assert doubts(case_for({}, "Go on."), ["Rome"]) == []


def test_only_a_calls_first_two_thousand_values_are_checked():
    assert [each.path for each in doubts(case_for({}, "Go on."), {"a": [None] * 1999 + [7, 7]})] == ["/a/1999"]


def second_turn(earlier_arguments, prompt, schema=None):
    """A conversation in which the tool was called once, and the user then said `prompt`."""
    return case_for(schema or {}, "Look up Bergen.").followed_by(
        Message("assistant", calls=(Call("tool", earlier_arguments, "1"),)),
        Message("tool", "Done.", call_id="1"),
        Message("user", prompt),
    )


@pytest.mark.parametrize(
    ("value", "prompt", "newer"),
    [
        (40, "make it 1,200", "1200"),
        (40, "55 please", "55"),
        (40, "make it 2k", "2000"),
        (40, "on the H100 and node-7", None),
        (40, "40 again, not 55", None),
        ("ORD-100200", "now ORD-17", "ORD-17"),
        ("A1-100200", "now 55 of 482913", "482913"),
        ("ORD-100200", "now in Rome", None),
        ("ORD-٣", "now in Rome", None),
        ("Bergen", "now in Rome", "Rome"),
        ("Bergen", "now, Rome", "Rome"),
        ("Bergen", "Thanks. Again please", None),
        ("bergen", "now in Rome", None),
    ],
)
def test_an_earlier_value_is_stale_when_the_user_has_given_another_of_its_sort(value, prompt, newer):
    found = doubts(second_turn(json.dumps({"a": value}), prompt), {"a": value})
    expected = [f"{json.dumps(value)} is from an earlier turn; the user now said {newer}"] if newer else []
    assert [each.message for each in found] == expected


def test_an_earlier_choice_is_stale_when_the_user_names_another():
    case = second_turn('{"a": "dev"}', "now prod", obj(a={"enum": ["dev", "test", "prod"], "default": "dev"}))
    (stale,) = doubts(case, {"a": "dev"})
    assert stale.message.endswith("now said prod")


@pytest.mark.parametrize(
    ("earlier", "arguments"),
    [
        ('{"b": 1, "a": "Bergen"}', {"a": "Bergen", "b": "Rome"}),  # the new value is used too
        ('{"b": "Bergen"}', {"a": "Bergen"}),
        ('{"a": "Oslo"}', {"a": "Bergen"}),
        ("{not JSON", {"a": "Bergen"}),
        ("[" * 100_000, {"a": "Bergen"}),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_not_stale(earlier, arguments):
    assert doubts(second_turn(earlier, "now in Rome"), arguments) == []


def test_a_tools_result_after_the_last_prompt_renews_a_value():
    case = second_turn('{"a": 40}', "now for order 55").followed_by(Message("tool", "It cost 40.", call_id="2"))
    assert doubts(case, {"a": 40}) == []


def test_the_last_prompt_still_counts_once_a_tool_has_answered():
    case = second_turn('{"a": 40}', "40 again, for order 55").followed_by(Message("tool", "Done.", call_id="2"))
    assert doubts(case, {"a": 40}) == []
