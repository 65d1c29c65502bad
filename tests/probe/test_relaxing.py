"""The typed schema, as jsonschema reads it. tests/engine_real/test_typed_grammar.py has xgrammar read it."""

import copy
import json
import re

import pytest
from jsonschema import Draft202012Validator

from strictui.probe.relaxing import SPARE_KEYS, CannotRelax, relax
from tests.engine_real.schema_samples import Sampler
from tests.helpers import obj

NUMBER = {"type": "number"}
TEXT = {"type": "string"}
CLOSED = {"additionalProperties": False}


def allows(schema, arguments, style="json"):
    return Draft202012Validator(relax(schema, style)).is_valid(arguments)


@pytest.mark.parametrize(
    ("rule", "kept", "mistyped"),
    [
        ({"type": "integer", "maximum": 500, "multipleOf": 5}, 750.5, "750"),
        ({"type": "string", "pattern": "^ORD-", "format": "uuid", "maxLength": 2}, "482913", 482913),
        ({"enum": ["a", 1]}, 2.5, True),
        ({"const": True}, False, 1),
        ({"type": "array", "items": NUMBER, "maxItems": 1, "uniqueItems": True}, [1, 1], ["1"]),
        ({"type": "array", "prefixItems": [TEXT], "items": NUMBER}, [1, "a"], {}),
        ({"oneOf": [NUMBER, NUMBER | {"minimum": 0}, obj(a=TEXT)]}, 1, {"a": 1}),
        ({"allOf": [{"minimum": 5}, NUMBER]}, 1, "1"),
        ({"type": "object", "additionalProperties": NUMBER, "minProperties": 2}, {"a": 1}, {"a": "1"}),
        (obj(a=NUMBER) | CLOSED, {"dry_run": True}, {"a": "1"}),
        (obj(a=NUMBER) | CLOSED | {"patternProperties": {"^x": TEXT}}, {"x": "a"}, {"a": "1"}),
        ({"$ref": "#"}, {"v": {"v": {}}}, {"v": {"v": 1}}),
    ],
)
def test_a_value_is_freed_and_its_type_is_kept(rule, kept, mistyped):
    assert allows(obj(v=rule), {"v": kept})
    assert not allows(obj(v=rule), {"v": mistyped})


@pytest.mark.parametrize("rule", [{}, True, {"not": TEXT}, {"if": TEXT, "else": NUMBER}, {"anyOf": [TEXT, {}]}])
def test_where_it_cannot_tell_it_frees(rule):
    assert all(allows(obj(v=rule), {"v": value}) for value in ("a", 1, [1], {"a": 1}))


def test_a_key_that_is_named_like_a_keyword_is_kept():
    schema = obj(required=NUMBER, enum=NUMBER, **{"$ref": NUMBER, "$id": NUMBER}) | CLOSED
    assert allows(schema, dict.fromkeys(schema["properties"], 1))
    assert not any(allows(schema, {key: "a"}) for key in schema["properties"])


def test_a_closed_object_can_have_only_a_few_more_keys_than_it_declares():
    assert relax(obj(a=NUMBER, b=TEXT) | CLOSED)["maxProperties"] == 2 + SPARE_KEYS


def test_shared_parts_are_written_once():
    parts = {f"p{n}": obj(left={"$ref": f"#/$defs/p{n + 1}"}, right={"$ref": f"#/$defs/p{n + 1}"}) for n in range(60)}
    assert len(relax({"$ref": "#/$defs/p0", "$defs": parts | {"p60": NUMBER}})["$defs"]) == 59


def test_the_pattern_for_other_xml_keys_takes_all_but_the_declared_ones():
    declared = ["a", "a_b", "a.c", "城市"]
    [pattern] = relax(obj(**dict.fromkeys(declared, NUMBER)), "qwen_xml")["patternProperties"]
    others = ["b", "a_", "a_bc", "axc", "城", 'a"<']
    assert [key for key in [*declared, *others, "a>"] if re.match(pattern, key)] == others


@pytest.mark.parametrize(
    ("schema", "reason"),
    [
        (TEXT, "not that of an object"),
        ({"properties": ["a"]}, "not a mapping"),
        (obj(a="string"), "neither a mapping"),
        (obj(a={"type": "str"}), "not one of JSON's"),
        (obj(a={"type": [{}]}), "not one of JSON's"),
        (obj(a={"anyOf": {}}), "not a list"),
        (obj(a={"$ref": 1}), "not text"),
        (obj(a={"$ref": "other.json"}), "not a path within"),
        (obj(a={"$ref": "#/required/first"}), "leads nowhere"),
        (obj(a={"$ref": "#/properties/a"}), "back to itself"),
        (obj(a={"$id": "inner.json", "items": {"$ref": "#"}}), "inner `\\$id`"),
        (json.loads('{"allOf": [' * 400 + "{}" + "]}" * 400), "too deeply"),
    ],
)
def test_a_schema_that_is_not_understood_says_why(schema, reason):
    with pytest.raises(CannotRelax, match=reason):
        relax(schema)


@pytest.mark.parametrize("style", ["json", "qwen_xml"])
def test_every_valid_call_stays_valid_and_the_original_is_untouched(style):
    tried = 0
    for seed in range(100):
        sample = Sampler(seed, xml=style != "json").arguments()
        original = copy.deepcopy(sample.schema)
        relaxed = Draft202012Validator(relax(sample.schema, style))
        assert sample.schema == original
        for call in filter(Draft202012Validator(original).is_valid, (sample.draw() for _ in range(5))):
            assert relaxed.is_valid(call), seed
            tried += 1
    assert tried > 250
