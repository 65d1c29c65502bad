"""For any chunking in any API: a valid reply is unchanged, no invalid call comes through, and our judge agrees."""

import asyncio
import json
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from strictui.model.tools import Tool
from strictui.probe.guard.validating import UnusableSchema, errors_in, time_limit
from strictui.util.exact_json import parse_exact
from tests import strategies
from tests.engine_real.schema_samples import Sampler
from tests.fakes.server import Reply
from tests.helpers import judged, obj
from tests.probe.guard.guarding import PATHS, request, rule_on, through_guard

_SPELLINGS = [json.dumps, lambda value: json.dumps(value, ensure_ascii=False, indent=1)]
_BROKEN = [lambda value: json.dumps(json.dumps(value)), lambda value: json.dumps(value)[:-1]]
_values = st.lists(strategies.json_values, min_size=1, max_size=3)
_texts = st.sampled_from(["", "Here.", 'data: "tool_calls"\n\n北京'])


def is_valid(schema, arguments):
    return judged(schema, arguments).outcome == "valid"


@settings(max_examples=400)
@given(st.data(), st.sampled_from(list(PATHS)), st.booleans(), strategies.schemas, _values, _values, _texts)
def test_a_valid_reply_is_unchanged_and_no_invalid_call_comes_through(data, api, stream, rule, first, second, text):
    schema = obj(v=rule)
    assume(not Tool("tool", None, schema).problem)
    sizes = data.draw(st.lists(st.integers(1, 300), max_size=5))
    # A whole message holds its arguments as JSON, so it cannot have broken ones.
    spellings = st.sampled_from(_SPELLINGS * 3 + (_BROKEN if api != "messages" else []))
    attempts = [
        Reply(
            [("tool", data.draw(spellings)({"v": value})) for value in values], text, piece=data.draw(st.integers(1, 9))
        )
        for values in (first, second)
    ]
    prompt = data.draw(st.sampled_from(["Go.", f"Use {first}."]))
    done = asyncio.run(
        through_guard(api, request(api, prompt, {"tool": schema}, stream=stream), *attempts, sizes=sizes)
    )

    assert done.reply.error is None and done.reply.text.startswith(text)
    assert done.is_unchanged == all(is_valid(schema, arguments) for _, arguments in attempts[0].calls)
    assert all(is_valid(schema, call.arguments) for call in done.reply.calls)
    assert len(done.reply.calls) == (0 if done.action == "declined" else len(first))
    assert done.reply.quirks == []


def guard_accepts(schema, value):
    """None where it cannot use the schema."""
    with time_limit(60):
        try:
            return not errors_in(parse_exact(json.dumps(value)), schema, "tool")
        except UnusableSchema:
            return None


def judge_accepts(schema, value):
    tool = Tool("tool", None, schema)
    return None if tool.problem else tool.validator.is_valid(parse_exact(json.dumps(value)))


DRAFTS = [
    {},
    {"$schema": "http://json-schema.org/draft-07/schema#"},
    {"$schema": "https://json-schema.org/draft/2019-09/schema"},
]


@settings(max_examples=300)
@given(strategies.schemas, st.lists(strategies.json_values, min_size=3, max_size=6), st.sampled_from(DRAFTS))
def test_the_guard_agrees_with_the_judge_on_any_schema(schema, values, draft):
    for value in values:
        assert guard_accepts(schema | draft, value) == judge_accepts(schema | draft, value)


def test_they_agree_on_schemas_with_references_and_open_keys():
    verdicts = []
    for seed in range(150):
        sample = Sampler(seed, xml=False).arguments()
        for value in (sample.draw() for _ in range(5)):
            verdict = guard_accepts(sample.schema, value)
            if "e+23" in str(value):  # one of the stated differences
                continue
            assert verdict == judge_accepts(sample.schema, value), seed
            verdicts.append(verdict)
    assert verdicts.count(True) > 300 and verdicts.count(False) > 50


def some_keys(random, depth):
    """A schema that has rules for some keys, and parts that have rules for more."""
    rules = [True, {"type": "integer"}, {"type": "string"}]
    choices = {
        "properties": {random.choice(["a", "b", "x-1"]): random.choice(rules)},
        "patternProperties": {random.choice(["^x-", "^[ab]$"]): random.choice(rules)},
        "required": [random.choice("ab")],
        random.choice(["additionalProperties", "unevaluatedProperties"]): random.choice([False, *rules]),
    }
    if depth:
        first, second, third = (some_keys(random, depth - 1) for _ in range(3))
        choices[random.choice(["allOf", "anyOf", "oneOf"])] = [first, second]
        choices |= {"if": first, "then": second, "else": third, "dependentSchemas": {"a": third}, "$ref": "#/$defs/d"}
    return {keyword: rule for keyword, rule in choices.items() if random.random() < 0.3}


@pytest.mark.parametrize("draft", DRAFTS[::2])
def test_they_agree_on_unevaluated_keys(draft):
    random = Random(0)
    verdicts = []
    for _ in range(200):
        schema = some_keys(random, 2) | {"unevaluatedProperties": False, "$defs": {"d": some_keys(random, 0)}} | draft
        for _ in range(8):
            value = {
                key: random.choice([1, "s"]) for key in random.sample(["a", "b", "x-1", "c"], random.randint(1, 2))
            }
            verdicts.append(guard_accepts(schema, value))
            assert verdicts[-1] == judge_accepts(schema, value), (schema, value)
    assert verdicts.count(True) > 200 and verdicts.count(False) > 200


async def test_an_unevaluated_key_of_the_user_is_declined():
    schema = {"patternProperties": {"^x-": {}}, "unevaluatedProperties": False}
    assert (await rule_on(schema, "Go.", {"x-a": 1})).is_unchanged
    assert (await rule_on(schema, "Delete it as a dry run.", {"dry_run": True})).action == "declined"


def test_a_pattern_that_backtracks_beside_unevaluated_keys_runs_out_of_time():
    schema = {"unevaluatedProperties": False, "allOf": [{"patternProperties": {"^(a|aa)+$": {}}}]}
    with time_limit(0.05), pytest.raises(TimeoutError):
        errors_in({"a" * 80 + "!": 1}, schema, "tool")


FORMATS = {
    "date": ["2024-02-29", "2027-12-31"],
    "time": ["23:59:60Z", "09:30:00.5+02:00"],
    "date-time": ["2027-03-14T09:30:00Z", "1998-12-31t15:59:60.123-08:00"],
    "duration": ["P1Y2M3DT4H5M6S", "PT30M", "P2W"],
    "email": ["ada.lovelace+x@example.co.uk", "a@b"],
    "hostname": ["api.example.com", "a-1"],
    "ipv4": ["192.168.0.10"],
    "ipv6": ["2001:db8::1", "::ffff:10.0.0.1"],
    "uri": ["https://user@example.com:8080/a/b%20c?q=1#top", "mailto:a@b.c", "file:///tmp"],
    "uri-reference": ["../a/b?q#f", "//example.com/a"],
    "json-pointer": ["/a/b~1c/0"],
    "uri-template": ["https://example.com/{user.id}/a%20b{?q,page:3}", "{/path*}"],
    "relative-json-pointer": ["0/a~1b", "12#"],
    "iri": ["https://bücher.example:8080/城/b%20c?q=é#top"],
    "iri-reference": ["../城/b?q#é", "//bücher.example/a"],
    "idn-hostname": ["bücher.example.com", "城市.example"],
    "idn-email": ["zoë.a@bücher.example", "a@b"],
    "uuid": ["123e4567-e89b-12d3-a456-426614174000"],
}


def spoiled(text, random):
    place = random.randrange(len(text) + 1)
    return text[:place] + random.choice(["", *"0123469aZT-:./@+%~#_ \n٣é"]) + text[place + random.randint(0, 2) :]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("draft", [*DRAFTS, {"$schema": "http://json-schema.org/draft-04/schema#"}])
def test_they_agree_on_each_format(name, draft):
    random = Random(name)
    schema = {"format": name} | draft
    texts = FORMATS[name] + [spoiled(random.choice(FORMATS[name]), random) for _ in range(300)]
    assert [text for text in texts if guard_accepts(schema, text) != judge_accepts(schema, text)] == []


@pytest.mark.parametrize(
    "pattern",
    [
        r"^\d+$",
        r"^[\w-.]+$",
        r"^\w+\s\W$",
        r"^[^\d]\D$",
        r"^\p{L}+$",
        "^a{1,2}}$",
        "^[^]$",
        r"^(?<a>a)(?!b)",
        r"\u{e9}|[$]",
    ],
)
def test_they_agree_on_patterns_that_are_written_for_javascript(pattern):
    texts = ["12", "12\n", "٣", "é", "éé", "a-b.c", "a !", "é !", "aa}", "\n", "ab", "ac", "$"]
    verdicts = [guard_accepts({"pattern": pattern}, text) for text in texts]
    assert verdicts == [judge_accepts({"pattern": pattern}, text) for text in texts] and True in verdicts


@pytest.mark.parametrize(
    ("rule", "written", "valid"),
    [
        ({"multipleOf": 0.01}, "19.99", True),
        ({"maximum": 0.3}, "0.30000000000000000001", False),
        ({"type": "integer"}, "3.0", True),
        ({"enum": [1]}, "true", False),
        ({"uniqueItems": True}, "[1, true]", True),
        ({"uniqueItems": True}, '[{"a": 1}, {"a": 1.0}]', False),
        ({"maxLength": 1}, '"😀"', True),
        ({}, "NaN", False),
        ({}, r'"\ud83d"', False),
    ],
)
async def test_they_agree_on_exact_numbers_and_odd_json(rule, written, valid):
    arguments = f'{{"v": {written}}}'
    assert (await rule_on(obj(v=rule), "Go.", arguments)).is_unchanged == is_valid(obj(v=rule), arguments) == valid


# The guard uses the validator that vLLM brings, and the judge another. These are the differences that are meant.


def test_the_guard_does_not_compile_a_pattern_that_the_model_wrote():
    assert guard_accepts({"format": "regex"}, "(") and not judge_accepts({"format": "regex"}, "(")


def test_the_guard_refuses_a_private_use_character_even_in_a_query():
    text = "https://example.com/?q=\ue000"
    assert not guard_accepts({"format": "iri"}, text) and judge_accepts({"format": "iri"}, text)


def test_the_judge_reads_a_huge_number_in_a_schema_as_a_binary_float():
    assert guard_accepts({"enum": [6.02e23]}, 6.02e23) and not judge_accepts({"enum": [6.02e23]}, 6.02e23)


async def test_the_guard_checks_calls_and_not_whether_they_were_due():
    body = request("chat", "Go.", {"tool": {}, "other": {}}, parallel_tool_calls=False)
    assert (await through_guard("chat", body, Reply([("tool", {}), ("other", {})]))).is_unchanged
    assert (await through_guard("chat", body, Reply(text='<tool_call>{"name": "tool"}'))).is_unchanged
