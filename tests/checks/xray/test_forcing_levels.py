"""A finding blames only what was in the grammar, at the level that the probe reports for the call's tool."""

import json

import pytest

from strictui.lanes.base import Answer
from strictui.model.figures import RequestFigures, Xray
from strictui.model.levels import HeldLevels
from strictui.model.reply import Call, Reply
from strictui.session.evaluate import Observation, evaluate
from tests.checks.xray.formats import forcings
from tests.fakes.xray import xray
from tests.helpers import case_for, obj

NUMBER = {"type": "integer", "maximum": 500}
SCHEMA = obj("amount", "order", "order_note", "sizes", order={"type": "string"}, order_note={"type": "string"})
SCHEMA["properties"] |= {"amount": NUMBER, "sizes": {"type": "array", "items": NUMBER}}
SCHEMA["additionalProperties"] = False
OPEN = '<tool_call>\n{"name": "tool", "arguments": {'
WHOLE = {"sizes": [], "amount": 750, "order_note": "A7", "order": "A7"}


def traced(arguments, *pieces, level="typed"):
    held = HeldLevels({"tool": level}, {})
    figures = RequestFigures(masked=True, xray=Xray.from_json(xray(*pieces)), held=held)
    reply = Reply([Call("tool", json.dumps(arguments))], figures=figures)
    result = evaluate(case_for(SCHEMA, "Refund 750 on A7."), Observation(Answer(reply), [reply], xray_asked=True))
    assert not result.xray.unlocated
    return result


def said(arguments, *pieces, level="typed"):
    findings = traced(arguments, OPEN, *pieces, level=level).findings
    return [(each.code, each.path, each.message) for each in findings if each.code not in ("schema", "ungrounded")]


@pytest.mark.parametrize(
    ("arguments", "pieces", "code", "path", "words"),
    [
        ({"amount": 750}, ['"amount":', (" ", ' "'), "750}}"], "steered", "/amount", "a string (99.0%), which is not"),
        ({"amount": 1}, ['"amount":', (" ", ' "'), "1}}"], "forced", "/amount", "not a type that the schema gives it"),
        (
            {"amount": 1},
            ['"amount": ', ("1", "all"), "}}"],
            "forced",
            "/amount",
            '"all…" (99.0%), which is not a number',
        ),
        ({"order": "A7"}, ['"order": ', ('"', "7"), 'A7"}}'], "steered", "/order", "wanted a number"),
        ({"sizes": [750]}, ['"sizes": ', ("[", "750"), "750]}}"], "forced", "/sizes", "wanted a number"),
        ({"sizes": [1]}, ['"sizes": [', ("1", '"'), "]}}"], "forced", "/sizes/0", "wanted a string"),
        ({"sizes": []}, ['"sizes": [', ("]", '"'), "}}"], "forced", "/sizes", "an item of another type"),
        ({"amount": 750}, ['"', ("amount", "sum"), '": 750}}'], "dropped_key", "", '"sum…" (99.0%), which the schema'),
        (WHOLE, [json.dumps(WHOLE)[1:-1], ("}}", ",")], "dropped_key", "", "the schema declares no more"),
        ({"order": "A7", "amount": 1}, ['"order": "A7",', (' "', " }"), 'amount": 1}}'], "forced", "/amount", "syntax"),
    ],
)
def test_typed_names_the_type_the_undeclared_key_or_the_syntax(arguments, pieces, code, path, words):
    [(found_code, found_path, message)] = said(arguments, *pieces)
    assert (found_code, found_path) == (code, path)
    assert words in message


def test_a_word_that_lacked_only_its_quotes_is_not_laid_to_the_type():
    [(_, _, message)] = said({"order": "A7"}, '"order": ', ('"', "A"), 'A7"}}')
    assert "type" not in message and "which is not" not in message


@pytest.mark.parametrize(
    "pieces",
    [
        ['"', ("amount", 'order_n":'), '": 750}}'],
        ['"', ("amount", "order_note"), '": 750}}'],
        ['"amount": 750', ("}}", ', "order_note')],
    ],
)
def test_only_strict_blames_key_order(pieces):
    [(_, path, message)] = said({"amount": 750}, *pieces, level="strict")
    assert path == "/order_note" and "key order" in message
    for level in ("typed", "envelope"):
        [(_, path, message)] = said({"amount": 750}, *pieces, level=level)
        assert path == "" and "key order" not in message


def test_at_envelope_nothing_is_laid_to_the_schema():
    for pieces in (['"', ("amount", "sum"), '": 750}}'], ['"amount": 750', ("}}", ",")]):
        assert [code for code, _, _ in said({"amount": 750}, *pieces, level="envelope")] == ["unexplained"]
    [(code, _, message)] = said({"amount": 1}, '"amount": ', ("1", "all"), "}}", level="envelope")
    assert (code, message) == ("forced", 'the model wanted "all…" (99.0%)')


def test_a_word_for_a_number_is_found_in_any_format_and_key_order(write, tokens):
    got = WHOLE | {"amount": 1}
    result = traced(got, *tokens(write(got), write(got).replace("1", "all")))
    assert forcings(result) == [("forced", "/amount")]
    assert any("which is not a number" in each.message for each in result.findings)
