"""A turn's calls side by side, and the schema's rule for each field."""

import pytest
from msgspec import UNSET

from strictui.report.calls import rule_text
from strictui.report.turn import TurnView
from tests.checks.turns import (
    BERGEN,
    CUT_OFF,
    OSLO,
)
from tests.helpers import case_for, obj
from tests.report.turns import FORTNIGHT, lanes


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
