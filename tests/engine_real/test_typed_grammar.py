"""Typed accepts every valid call, in any key order: on the real xgrammar, through vLLM's parsers and the level hook.

`TYPED_SCHEMAS=2000` tries that many schemas for each call format.
"""

import json
import os

import pytest
from jsonschema import Draft202012Validator

from strictui.probe.relaxing import SPARE_KEYS
from tests.engine_real.hooked import Attempt, at_level, chat, function, written
from tests.engine_real.schema_samples import Sampler
from tests.helpers import obj

SCHEMAS = int(os.environ.get("TYPED_SCHEMAS", 60))
DRAWS = 20
PARSERS = ("hermes", "qwen3_coder", "glm47", "minimax_m2", "deepseek_v32", "deepseek_v41")  # one for each style
each_style = pytest.mark.parametrize("parser", PARSERS)
TOOL = "the_tool"
INNER = obj(x={"type": "number"}, y={"type": "boolean"}) | {"additionalProperties": False}
OPEN = obj(count={"type": "integer", "maximum": 5}, unit={"enum": ["kg"]}, inner=INNER)
CLOSED = OPEN | {"additionalProperties": False}
VALID = {"count": 3, "unit": "kg", "inner": {"x": 1.5, "y": True}}


def send(hooked, parser, schema, attempts, level="typed"):
    outcome = hooked.send(parser, chat(function(TOOL, schema), tool_choice="required", **at_level(level)), attempts)
    assert outcome.refusal is None, schema
    if level == "typed":  # a fallback would accept anything
        assert outcome.held == {"levels": {TOOL: "typed"}, "fallbacks": {}}, schema
    return outcome.accepted


def accepted(hooked, parser, schema, *calls, level="typed"):
    return send(hooked, parser, schema, [Attempt(TOOL, written(parser, call)) for call in calls], level)


@each_style
def test_typed_accepts_every_valid_call_in_any_key_order(hooked, parser):
    tried = 0
    rejected = []
    first_seed = PARSERS.index(parser) * 1_000_000
    for seed in range(first_seed, first_seed + SCHEMAS):
        sampler = Sampler(seed, xml=parser != "hermes")
        sample = sampler.arguments()
        Draft202012Validator.check_schema(sample.schema)
        valid = filter(Draft202012Validator(sample.schema).is_valid, (sample.draw() for _ in range(DRAWS)))
        calls = [each for call in valid for each in (call, sampler.shuffled(call))]
        verdicts = accepted(hooked, parser, sample.schema, *calls)
        rejected += [(seed, call) for call, is_accepted in zip(calls, verdicts, strict=True) if not is_accepted][:1]
        tried += len(calls)
    assert rejected == []
    assert tried > SCHEMAS * 12  # or the schemas would be too hard for their own draws


@each_style
@pytest.mark.parametrize("schema", [None, {}, {"type": "object"}, obj(), obj() | {"additionalProperties": False}])
def test_a_tool_with_no_parameters_can_be_called(hooked, parser, schema):
    assert accepted(hooked, parser, schema, {}, {"a": [1]}) == [True, True]


def test_the_forms_of_older_drafts_are_freed(hooked):
    pair = {"type": "array", "items": [{"type": "string"}, {"type": "number"}], "additionalItems": True}
    schema = obj(pair=pair, note={"type": "string", "nullable": True}, part={"$ref": "#/definitions/part"})
    schema["definitions"] = {"part": {"type": "number", "minimum": 0, "exclusiveMinimum": True}}
    assert accepted(hooked, "hermes", schema, {"part": 1, "note": None, "pair": ["a", 1, {}]}) == [True]


def test_json_may_be_spelled_in_other_ways(hooked):
    schema = obj(n={"type": "integer"}, s={"type": "string"}) | {"additionalProperties": False}
    texts = [f'{{"n": {number}}}' for number in ("1E5", "1e+5", "-0", "1.50", "10e-1")]
    texts += ['{"s":"\\u5317\\ud83d\\ude00\\/","n":1}', json.dumps({"s": "a", "n": 1}, indent=2), "{ }"]
    assert send(hooked, "hermes", schema, [Attempt(TOOL, text) for text in texts]) == [True] * len(texts)
    escaped = [Attempt(TOOL, json.dumps({"城": 1}))]
    assert send(hooked, "hermes", obj(城={"type": "integer"}) | {"additionalProperties": False}, escaped) == [True]


@each_style
@pytest.mark.parametrize("schema", [OPEN, CLOSED])
def test_typed_holds_types_and_no_values(hooked, parser, schema):
    unbent = [{"count": 750.5, "unit": 'a "stone"'}, {}]
    mistyped = [{"count": "three"}, {"count": [3]}, {"inner": {"x": "1"}}, {"inner": {"y": 1}}, {"inner": [1]}]
    assert accepted(hooked, parser, schema, *unbent, *mistyped) == [True] * len(unbent) + [False] * len(mistyped)


@each_style
def test_typed_lets_an_undeclared_key_through_where_strict_drops_it(hooked, parser):
    calls = [{"other": 1}, {"coun": "a"}, {"counts": "a"}, {"inner": {"z": 1}}, VALID | {"dry_run": True}]
    assert accepted(hooked, parser, CLOSED, *calls) == accepted(hooked, parser, OPEN, *calls) == [True] * len(calls)
    assert accepted(hooked, parser, CLOSED, calls[-1], level="parameter") == [False]


@each_style
def test_typed_ends_a_loop_of_keys_on_a_closed_object_and_rejects_an_unknown_tool(hooked, parser):
    one = written(parser, {"count": 1})

    def repeated(times):
        return "{" + ", ".join([one[1:-1]] * times) + "}" if parser == "hermes" else one * times

    most = len(CLOSED["properties"]) + SPARE_KEYS
    attempts = [
        Attempt(TOOL, repeated(most)),
        Attempt(TOOL, repeated(most + 1)),
        Attempt(TOOL, one, written_as="unknown"),
    ]
    assert send(hooked, parser, CLOSED, attempts) == [True, False, False]


@each_style
def test_strict_rejects_the_order_that_typed_accepts(hooked, parser):
    calls = [VALID, dict(reversed(VALID.items())), VALID | {"inner": {"y": True, "x": 1.5}}]
    assert accepted(hooked, parser, CLOSED, *calls) == [True, True, True]
    assert accepted(hooked, parser, CLOSED, *calls, level="parameter") == [True, False, False]


@each_style
def test_an_open_object_tells_its_declared_keys_from_those_that_are_like_them(hooked, parser):
    declared = [*(f"key_{number}_name" for number in range(12)), "a-b", "a.c", "城市"]
    others = ["key_5", "key_5_", "key_5_names", "key_12_name", "a-", "a-c", "a.b", "城", "城镇"]
    schema = obj(**dict.fromkeys(declared, INNER))
    assert accepted(hooked, parser, schema, *({key: "text"} for key in others)) == [True] * len(others)
    # In JSON, xgrammar's rule for undeclared keys takes each key that is not ASCII. relaxing.py notes that limit.
    freed = [parser == "hermes" and not key.isascii() for key in declared]
    assert accepted(hooked, parser, schema, *({key: "text"} for key in declared)) == freed


@pytest.mark.parametrize(("parser", "key"), [("qwen3_coder", 'a"<\nb'), ("glm47", 'a">b'), ("deepseek_v32", "a<b>")])
def test_an_undeclared_xml_key_may_have_any_mark_but_the_one_that_ends_it(hooked, parser, key):
    assert accepted(hooked, parser, OPEN, {key: 1}) == [True]
