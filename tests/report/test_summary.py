"""The sentence on a turn, the rows under it, the schema's rules and the forced token behind a field."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import UNSET
from msgspec.structs import replace

from strictui.model.reply import CANCELLED, Call, Reply
from strictui.report.calls import rule_text
from strictui.report.summary import summarise
from strictui.report.turn import TurnView
from strictui.report.xray import first_forced_choice, forced_choice, syntax_choice, why_no_xray
from tests.checks.turns import (
    BERGEN,
    COMMA,
    CUT_OFF,
    ENCODING,
    OSLO,
    RUNAWAY,
    twice,
)
from tests.fakes.xray import xray
from tests.helpers import case_for, evaluated, obj
from tests.report.turns import CASE, FAILED, FORTNIGHT, ONE_DAY, REPLIES, WORDS, forcing, lanes

SENTENCES = [
    ({"loose": OSLO, "strict": OSLO}, "✓ Loose and strict made the same valid call."),
    ({"loose": twice(OSLO), "strict": OSLO}, "✓ Strict fixed the encoding, and changed no value."),
    ({"loose": twice(OSLO), "strict": forcing(OSLO, *ENCODING)}, "✓ Strict fixed the encoding, and changed no value."),
    (
        {"loose": FORTNIGHT, "strict": ONE_DAY},
        "⚠ Strict made the call valid by changing 1 value that you asked for: days 14 → 1.",
    ),
    (
        {"loose": FORTNIGHT, "typed": FORTNIGHT, "strict": ONE_DAY},
        "⚠ Strict made the call valid by changing 1 value that you asked for: days 14 → 1;"
        " typed kept what the model wrote.",
    ),
    (
        {"loose": FORTNIGHT, "typed": ONE_DAY, "strict": ONE_DAY},
        "⚠ Strict made the call valid by changing 1 value that you asked for: days 14 → 1.",
    ),
    (
        {"loose": twice(OSLO | {"days": 3}), "strict": OSLO},
        "⚠ Strict made the call valid, but dropped 1 value that you asked for: days dropped (was 3).",
    ),
    (
        {"loose": OSLO | {"order": "482913"}, "strict": OSLO | {"order": "ORD-482913"}},
        '✓ Strict made the call valid, with 1 change: order "482913" → "ORD-482913".',
    ),
    (
        {"loose": OSLO, "typed": BERGEN, "strict": OSLO},
        "⚠ Loose and strict made the same valid call; typed made it worse.",
    ),
    (
        {"loose": OSLO, "closed": OSLO, "draft": BERGEN},
        '⚠ The draft lane changed 1 value that you asked for: city "Oslo" → "Bergen".',
    ),
    (
        {"loose": FORTNIGHT, "strict": FORTNIGHT},
        "✗ Strict made an invalid call: days 14 is above the maximum, 7; loose has the same values.",
    ),
    (
        {"loose": {"city": "Paris"}, "strict": {"city": "Paris"}},
        "⚠ Loose and strict made the same valid call, but both lanes gave a value for city "
        "that is not in the conversation; that is the model's doing, not the mask's.",
    ),
    (
        {"loose": FORTNIGHT, "strict": forcing(ONE_DAY, "Oslo", "Rome")},
        "⚠ Strict made the call valid by changing 1 value that you asked for: days 14 → 1; it also forced 1 value.",
    ),
    ({"loose": OSLO, "strict": [("news", OSLO)]}, "⚠ Strict called news in place of weather."),
    ({"loose": [OSLO, BERGEN], "strict": OSLO}, "⚠ Strict lost a call to weather."),
    ({"loose": OSLO, "strict": [OSLO, BERGEN]}, "⚠ Strict added a call to weather."),
    ({"loose": OSLO, "strict": WORDS}, "⚠ Strict answered in words, where loose called weather."),
    ({"loose": WORDS, "strict": OSLO}, "⚠ Strict called weather, where loose answered in words."),
    ({"loose": WORDS, "strict": WORDS}, "○ Loose and strict both answered in words, and made no call."),
    ({"loose": OSLO, "strict": RUNAWAY}, "✗ Strict gave no usable reply: the model looped on whitespace."),
    ({"loose": OSLO, "strict": FAILED}, "✗ The request failed only in strict: The server is busy."),
    ({"loose": FAILED, "strict": FAILED}, "✗ Every lane's request failed: The server is busy."),
    (
        {"loose": OSLO, "strict": Reply(error=CANCELLED)},
        "○ The turn was cancelled before every lane had answered.",
    ),
    (
        {"loose": CUT_OFF, "strict": CUT_OFF},
        "○ The tokens ran out with the mask and without it, so this turn shows nothing of the mask.",
    ),
    (
        {"loose": OSLO, "strict": {"reply": OSLO, "masked": False}},
        "⚠ Strict made a valid call; no mask ran, so nothing was enforced.",
    ),
    (
        {"loose": OSLO, "strict": forcing(BERGEN)},
        "○ Strict made a valid call; it differs from loose by chance, since the mask forced no token.",
    ),
    (
        {"loose": COMMA, "strict": forcing(OSLO, *ENCODING)},
        "✓ Strict made a valid call, where loose's cannot be read; the mask forced no value.",
    ),
    (
        {"strict": OSLO},
        "○ Strict made a valid call; with no loose lane and no X-ray of its values, what the mask changed is unknown.",
    ),
    ({"strict": forcing(OSLO)}, "✓ Strict made a valid call; the mask forced no value."),
    ({"strict": forcing(ONE_DAY, "1}", "14")}, '⚠ Strict forced 1 value: days: the model wanted "14…" (99.0%).'),
    (
        {"loose": {"reply": OSLO, "masked": True}, "strict": OSLO},
        "○ Strict made a valid call; loose was masked too, so what the mask changed is unknown.",
    ),
    ({"loose": {}}, "✗ Loose made an invalid call: city is required, and missing."),
    ({"loose": [OSLO, BERGEN]}, "✓ Loose made 2 valid calls."),
]


@pytest.mark.parametrize(("replies", "expected"), SENTENCES)
def test_the_sentence_says_what_happened(replies, expected):
    summary = summarise(lanes(**replies))
    assert f"{summary.mark} {summary.text}" == expected


def test_a_difference_that_does_not_come_again_is_noise():
    summary = summarise(lanes(loose=OSLO, strict=BERGEN, loose_again=OSLO, strict_again=OSLO))
    assert summary.tone == "unknown" and "asking again did not repeat it" in summary.text


@given(REPLIES, REPLIES, st.sampled_from([None, ()]), st.sampled_from([None, True, False]))
def test_no_turn_is_good_unless_a_run_would_agree_and_no_finding_is_left_out(loose, strict, forced, masked):
    turn = lanes(loose=loose, strict={"reply": strict, "forced": forced, "masked": masked})
    results = turn.results
    if summarise(turn).tone == "good":
        assert turn.lane("strict").effect in ("same", "helped")
        assert results[1].outcome == "valid" and not results[1].doubts

    for lane, each in enumerate(results):
        shown = each.findings_of(None)
        for call in TurnView(turn).calls:
            shown += call.lanes[lane].findings if call.lanes[lane] else []
            shown += [finding for row in call.fields for finding in row.values[lane].findings]
        assert sorted(map(repr, shown)) == sorted(map(repr, each.findings))


def table(call):
    return {row.path: [cell.value for cell in row.values] for row in call.fields}


def test_calls_are_paired_whatever_their_order_and_only_to_the_same_tool():
    oslo, bergen, news = TurnView(lanes(loose=[OSLO, BERGEN], strict=[("news", OSLO), BERGEN, FORTNIGHT])).calls
    assert [each.index for each in oslo.lanes] == [0, 2]
    assert table(oslo) == {"/city": ["Oslo", "Oslo"], "/days": [UNSET, 14]}
    assert [(row.differs, row.values[1].fault and row.values[1].fault.severity, row.rule) for row in oslo.fields] == [
        (False, None, "string"),
        (True, "error", "at most 7"),
    ]
    assert not any(row.is_problem for row in bergen.fields)
    assert news.lanes[0] is None and [cell.differs for cell in news.fields[0].values] == [None, None]


def test_nested_fields_get_rows_and_so_does_a_missing_key():
    items = {"type": "array", "items": obj(sku={"type": "string"}), "maxItems": 1}
    case = case_for(obj(box=obj(w={}, h={}), items=items, tags={}), None)
    loose = {"box": {"w": 1}, "items": [{"sku": "a"}, {"sku": "b"}], "tags": ["x", "y"]}
    strict = {"box": {"w": 1, "h": 2}, "items": [{"sku": "a"}], "tags": ["x", "y"]}
    (call,) = TurnView(lanes(case, loose=[("tool", loose)], strict=[("tool", strict)])).calls
    assert list(table(call)) == ["/box/w", "/box/h", "/items", "/items/0/sku", "/items/1/sku", "/tags"]
    assert [row.path for row in call.fields if row.is_problem] == ["/box/h", "/items", "/items/1/sku"]
    (alone,) = TurnView(lanes(case, loose=[("tool", loose)])).calls
    assert alone.fields[1].path == "/box/h" and alone.fields[1].values[0].is_absent


def test_a_call_that_cannot_be_read_has_no_values_and_lacks_none():
    (call,) = TurnView(lanes(loose=CUT_OFF, strict=OSLO)).calls
    cut, whole = call.fields[0].values
    assert (cut.is_known, cut.is_absent, whole.differs) == (False, False, None)
    assert [finding.code for finding in call.lanes[0].findings] == ["truncated"]


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        ({"type": "integer", "minimum": 50, "maximum": 1000}, "50 to 1000"),
        ({"exclusiveMinimum": 0, "maximum": 1.5, "multipleOf": 0.5}, "above 0, at most 1.5, a multiple of 0.5"),
        ({"enum": ["a", "b", None]}, "one of 3: a, b, null"),
        ({"const": 1}, "only 1"),
        ({"type": "string", "pattern": r"^P-\d{4}$"}, r"^P-\d{4}$"),
        ({"type": ["string", "null"], "maxLength": 40}, "at most 40 characters or null"),
        ({"minItems": 1, "maxItems": 3, "uniqueItems": True}, "1 to 3 items, no repeats"),
        ({"anyOf": [{"$ref": "#/$defs/day"}, {"type": "null"}]}, "date or null"),
        ({"anyOf": [{"maximum": 1}, {}]}, ""),
        ({"$ref": "#/properties/x"}, ""),
        ({"type": "boolean"}, "boolean"),
        (False, "not allowed"),
    ],
)
def test_a_rule_is_said_in_a_few_words(node, expected):
    assert rule_text(obj(x=node) | {"$defs": {"day": {"format": "date"}}}, "/x") == expected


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
