import json

import pytest

from strictui.model.reply import Call, Reply
from tests.helpers import case_for, evaluated, example, obj


def doubts(case, arguments, name="tool"):
    result = evaluated(case, Reply([Call(name, arguments if isinstance(arguments, str) else json.dumps(arguments))]))
    return [finding for finding in result.findings if finding.code == "ungrounded"]


def severity(prompt, value, key="a", **schema):
    return next((each.severity for each in doubts(case_for(obj(**{key: schema}), prompt), {key: value})), None)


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
    assert severity("scale checkout", "prod", enum=["dev", "prod"]) == "note"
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
