"""The forced token behind a field, and the rule that blocked it."""

import pytest
from msgspec.structs import replace

from strictui.model.reply import Call, Reply
from strictui.report.xray import first_forced_choice, forced_choice, syntax_choice, why_no_xray
from tests.checks.turns import (
    ENCODING,
    OSLO,
)
from tests.fakes.xray import xray
from tests.helpers import case_for, evaluated, obj
from tests.report.turns import CASE, forcing, lanes


def forced_in(node, *pieces, **fields):
    """The forced token behind `x`, in a call whose arguments are the pieces of an X-ray."""
    case = case_for(obj("y", y={}, x=node), "Do it.")
    arguments = "".join(piece[0] if isinstance(piece, tuple) else piece for piece in pieces)
    tokens = xray('{"name": "tool", "arguments": ', *pieces, "}")
    return forced_choice(case, replace(evaluated(case, Reply([Call("tool", arguments)]), tokens), **fields), 0, "/x")


DOSE = {"type": "integer", "minimum": 50, "maximum": 1000}


@pytest.mark.parametrize(
    ("node", "pieces", "rule"),
    [
        (DOSE, ('{"x": 150', ("}", "0")), "maximum: 1000"),
        (DOSE, ('{"x": 5', ("00", "}"), "}"), "minimum: 50"),
        (DOSE, ('{"x": 52', ("}", ".")), "type: integer"),
        ({"minimum": 0}, ('{"x":', (" ", " -"), "5}"), "minimum: 0"),
        ({"minimum": 10, "maximum": 30}, ('{"x": ', ("20", "5"), "}"), "the range, 10 to 30"),
        ({"enum": ["tea", "gin"]}, ('{"x": "', ("tea", "cof"), '"}'), "enum, one of 2: tea, gin"),
        ({"maxLength": 3}, ('{"x": "abc', ('"}', "de")), "maxLength: 3"),
        ({"pattern": "^P-"}, ('{"x": "', ("P-", "Q"), '1"}'), "pattern: ^P-"),
        ({"maxItems": 1}, ('{"x": [1', ("]", ","), "}"), "maxItems: 1"),
        ({}, ('{"y": 1', (",", "}"), ' "x": 2}'), "required: x"),
        ({"minLength": 1}, ('{"x": "say ', ("'", '\\"'), 'hi"}'), None),
    ],
)
def test_the_rule_that_blocked_a_token_is_named_only_where_the_schema_shows_it(node, pieces, rule):
    assert forced_in(node, *pieces).rule == rule
    assert forced_in(node, *pieces, levels={"tool": "typed"}).rule is None


def test_a_forced_choice_has_both_tokens_and_what_came_before():
    choice = forced_in(DOSE, '{"x": 150', ("}", "0"))
    assert (choice.wanted, choice.wanted_probability, choice.got, choice.got_probability) == ("0", 0.99, "}", 0.01)
    assert choice.before.endswith('"x": 150')


def test_a_token_of_syntax_stands_behind_no_field():
    (strict,) = lanes(strict=forcing(OSLO, *ENCODING)).results
    assert forced_choice(CASE, strict, 0, "/city") is None and why_no_xray(strict) is None
    assert first_forced_choice(CASE, strict) == syntax_choice(CASE, strict)
    assert syntax_choice(CASE, strict).wanted == ' "{'
    assert why_no_xray(replace(strict, xray=None)) == "it was not taken"
