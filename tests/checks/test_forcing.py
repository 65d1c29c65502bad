import json

import pytest

from strictui.model.reply import Call, Reply
from tests.fakes.xray import GARAGE_XRAY, xray
from tests.helpers import evaluated, example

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
    assert forcings(result) == [] and result.xray.unlocated and result.value_verdict == ""
