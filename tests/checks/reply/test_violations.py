import pytest

from strictui.checks.reply.violations import violations
from strictui.model.tools import Tool
from tests.helpers import obj

TEXT = {"type": "string"}
INTEGER = {"type": "integer"}
TOO_MANY = "fits none of the schema's alternatives, too many to list"


def broken(schema, value):
    return [(each.path, each.message) for each in violations(Tool("tool", None, schema), value)]


def chained(depth):
    """Each level is two alternatives that both lead to the next, and the last is a string."""
    levels = {}
    for level in range(depth):
        onward = {"$ref": f"#/$defs/d{level + 1}"}
        levels[f"d{level}"] = {"anyOf": [onward, dict(onward)]}
    return obj(a={"$ref": "#/$defs/d0"}) | {"$defs": levels | {f"d{depth}": TEXT}}


@pytest.mark.parametrize(
    ("schema", "value", "message"),
    [
        ({"maximum": 7}, 8, "8 is above the maximum, 7"),
        ({"minimum": 1}, 0, "0 is below the minimum, 1"),
        ({"exclusiveMaximum": 7}, 7, "7 must be less than 7"),
        ({"exclusiveMinimum": 0}, 0, "0 must be more than 0"),
        ({"maxLength": 2}, "abc", '"abc" is longer than the limit of 2 characters'),
        ({"minLength": 2}, "a", '"a" is shorter than the minimum of 2 characters'),
        ({"maxItems": 2}, [1, 2, 3], "[1, 2, 3] has more than 2 items"),
        ({"minItems": 2}, [1], "[1] has fewer than 2 items"),
        ({"enum": ["a", None, "two\nlines"]}, 1, "1 is not one of a, null, two lines"),
        ({"enum": ["2012", "-0.5", "true", "", "any"]}, 2012, '2012 is not one of "2012", "-0.5", "true", "", any'),
        ({"enum": list("abcdefgh")}, 1, "1 is not one of a, b, c, d, e, f, g, h"),
        ({"enum": list("abcdefghi")}, 1, "1 is not one of a, b, c, d, e, f, g, h and 1 other"),
        (TEXT, None, "null is not of type string"),
        (TEXT | {"nullable": False}, None, "null is not of type string"),
        (TEXT | {"nullable": True}, 1, "1 is not of type string"),
        ({"type": ["integer", "string"]}, [], "[] is not of type integer or string"),
        ({"pattern": "^a"}, "b", '"b" does not match ^a'),
        ({"format": "date"}, "soon", '"soon" is not a valid date'),
        ({"uniqueItems": True}, [1, 1], "[1, 1] repeats an item"),
        ({"multipleOf": 2}, 3, "3 is not a multiple of 2"),
    ],
)
def test_each_keyword_has_its_sentence(schema, value, message):
    assert broken(schema, value) == [("", message)]


def test_the_validators_own_sentence_is_kept_short():
    ((_, message),) = broken({"not": TEXT}, "x" * 1000)
    assert len(message) <= 200


def test_nullable_is_explained_on_any_schema_of_the_value():
    ((_, message),) = broken({"allOf": [TEXT], "nullable": True}, None)
    assert "OpenAPI" in message


@pytest.mark.parametrize("keyword", ["additionalProperties", "unevaluatedProperties"])
def test_each_stray_or_missing_key_is_named(keyword):
    assert sorted(broken(obj(city=TEXT) | {keyword: False}, {"citty": "Oslo", "zzz": 1})) == [
        ("/citty", "is not a key that the schema allows. Did you mean city?"),
        ("/city", "is required, and missing"),
        ("/zzz", "is not a key that the schema allows"),
    ]


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf"])
def test_the_only_alternative_of_the_right_type_is_the_one_explained(keyword):
    schema = {keyword: [TEXT | {"enum": ["a"]}, INTEGER | {"maximum": 7}, obj(n=INTEGER)]}
    assert broken(schema, 8) == [("", "8 is above the maximum, 7")]
    assert broken(schema, {"n": "x"}) == [("/n", '"x" is not of type integer')]


@pytest.mark.parametrize("branches", [[TEXT, {"type": "null"}], [{"maximum": 7}, {"minimum": 9}]])
def test_with_none_or_several_of_the_right_type_no_alternative_is_picked(branches):
    assert broken({"anyOf": branches}, 8) == [("", "8 fits none of the allowed forms")]


def test_a_value_that_fits_two_of_a_one_of_is_not_blamed_on_a_third():
    ((_, message),) = broken({"oneOf": [INTEGER, {"minimum": 0}, {"maximum": 7}]}, 8)
    assert "more than one" in message


def test_only_the_first_fifty_are_listed():
    assert len(broken({"items": TEXT}, list(range(60)))) == 50


def test_a_valid_value_is_valid_however_many_alternatives_there_are():
    assert broken(chained(22), {"a": "x"}) == []


def test_alternatives_are_given_up_on_only_when_they_multiply():
    assert broken(chained(3), {"a": 1}) == [("/a", "1 fits none of the allowed forms")]
    assert broken(chained(16), {"a": 1}) == [("", TOO_MANY)]
    assert broken(chained(60), {"a": 1}) == [("", TOO_MANY)]


@pytest.mark.parametrize(("items", "path"), [(50_000, "/a"), (50_001, "")])
def test_fifty_thousand_sets_of_alternatives_are_the_most_that_are_explained(items, path):
    schema = obj(a=TEXT, b={"items": {"items": {"anyOf": [INTEGER]}}})
    assert [place for place, _ in broken(schema, {"a": 1, "b": [[], [1] * items]})] == [path]


def test_a_schema_that_leads_back_to_itself_is_still_explained():
    schema = obj(a=TEXT) | {"anyOf": [{"type": "object"}, {"$ref": "#"}]}
    assert broken(schema, {"a": 1}) == [("/a", "1 is not of type string")]


def test_a_chain_of_references_too_long_to_follow_is_given_up_on():
    links = {f"d{n}": {"$ref": f"#/$defs/d{n + 1}"} for n in range(1100)}
    schema = {"$ref": "#/$defs/d0", "$defs": links | {"d1100": TEXT}}
    assert broken(schema, 1) == [("", TOO_MANY)]
