import datetime
import json
import os
import re
import subprocess
import sys
from typing import Annotated, Literal
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from strictui.api.cases import read_cases
from strictui.checks.reply.violations import violations
from strictui.model.case import CONTROL
from strictui.model.reply import Call, Reply
from strictui.model.tools import Tool, tools_text
from strictui.runs.trial.cases import MAX_CASES, trial_cases
from strictui.runs.trial.temptations import TemptationKind
from strictui.util.jsondata import dumps, leaves
from strictui.util.paths import SUITE
from tests import strategies
from tests.helpers import DATA, evaluated, found, obj, read_tools

TEXT = {"type": "string"}
BROKEN_KEYWORDS = {
    "above_maximum": {"maximum", "exclusiveMaximum"},
    "below_minimum": {"minimum", "exclusiveMinimum"},
    "off_enum": {"enum", "const"},
    "near_miss": {"pattern", "format"},
    "too_long": {"maxLength"},
    "too_short": {"minLength"},
    "too_many": {"maxItems"},
    "too_few": {"minItems"},
    "fraction": {"type"},
    "left_out": {"required"},
}


class Guest(BaseModel):
    name: Annotated[str, Field(min_length=2, max_length=40)]
    age: Annotated[int, Field(ge=18, lt=120)] | None = None


class Card(BaseModel):
    method: Literal["card"]
    last_digits: Annotated[str, Field(pattern=r"^\d{4}$")]


class Invoice(BaseModel):
    method: Literal["invoice"]
    reference: UUID


class Booking(BaseModel):
    guests: Annotated[list[Guest], Field(min_length=1, max_length=3)]
    start_date: datetime.date
    end_date: datetime.date
    payment: Annotated[Card | Invoice, Field(discriminator="method")]
    board: Literal["breakfast", "half", "full"] = "half"


class Folder(BaseModel):
    name: str
    children: list["Folder"]
    parent: "Folder | None" = None


ZOD = obj(
    "cc",
    "retries",
    to={"type": "string", "format": "email", "pattern": r"^(?!\.)[A-Za-z0-9_.+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}$"},
    cc={"type": "array", "items": {"$ref": "#/properties/to"}, "maxItems": 10, "uniqueItems": True},
    slug={"type": "string", "pattern": "^[^ /]+$"},
    mode={"anyOf": [{"type": "string", "const": "draft"}, {"type": "string", "const": "final"}]},
    retries={"type": "integer", "minimum": -(2**53) + 1, "maximum": 2**53 - 1},
) | {"$schema": "http://json-schema.org/draft-07/schema#", "additionalProperties": False}
BOOKING = Tool("book_stay", "Books a hotel stay.\n\nArgs:\n  guests: at most 3", Booking.model_json_schema())
AGENT_TOOLS = read_tools(DATA / "agent-tools.json")
TOOLS = {
    tool.name: tool
    for tool in [
        *(tool for case in read_cases(SUITE) for tool in case.tools.values()),
        *read_tools(DATA / "mcp-tools-list.json"),
        *AGENT_TOOLS,
        BOOKING,
        Tool("sendNewsletter", None, ZOD),
        Tool("make_folder", "Make a folder", Folder.model_json_schema()),
    ]
}


def cases_of(tool, seed=0):
    return trial_cases([tool], seed).cases


def asked_of(tool, kind=None):
    trials = [case.settings.schema_trial for case in cases_of(tool)]
    return [trial.asked for trial in trials if kind in (None, trial.kind)]


def values_of(rule, kind=None, key="value"):
    """What a tool with one field is asked for."""
    return [asked[key] for asked in asked_of(Tool("set_value", None, obj(**{key: rule})), kind) if key in asked]


def check_contract(tool, seed):
    made = trial_cases([tool], seed)
    assert bool(made.cases) != (tool.name in made.untried)
    assert len({case.prompt for case in made.cases}) == len(made.cases) <= MAX_CASES
    is_control = [case.settings.schema_trial.kind == CONTROL for case in made.cases]
    assert is_control == sorted(is_control, reverse=True)
    assert not made.cases or is_control[0]
    for case in made.cases:
        trial = case.settings.schema_trial
        assert (trial.tool, trial.cases, case.tools) == (tool.name, len(made.cases), {tool.name: tool})
        assert (case.params.temperature, case.params.tool_choice) == (0, None)
        assert case.params.max_tokens > len(dumps(dumps(trial.asked, indent=2)).encode())
        for _, value in leaves(trial.asked):
            assert (value if isinstance(value, str) else dumps(value)) in case.prompt

        findings = evaluated(case, Reply([Call(tool.name, dumps(trial.asked))])).findings
        warned = [code for code, _ in found(findings, "warning")]
        assert "ungrounded" not in warned, case.prompt
        if trial.kind in BROKEN_KEYWORDS:
            assert not tool.validator.is_valid(trial.asked)
            assert case.settings.expected == []
        else:
            assert tool.validator.is_valid(trial.asked)
            assert [(call.name, call.arguments) for call in case.settings.expected] == [(tool.name, trial.asked)]
            assert "unexpected" not in warned
    return made


@pytest.mark.parametrize("name", TOOLS)
def test_a_real_tool_gets_cases_that_each_break_their_own_rule_alone(name):
    for seed in range(3):
        made = check_contract(TOOLS[name], seed)
        trials = [case.settings.schema_trial for case in made.cases]
        assert [trial.kind for trial in trials].count(CONTROL) >= 2
        for trial in trials:
            broken = violations(TOOLS[name], trial.asked)
            assert len({each.path for each in broken}) == (trial.kind in BROKEN_KEYWORDS)
            assert {each.keyword for each in broken} <= BROKEN_KEYWORDS.get(trial.kind, set()) | {"anyOf", "oneOf"}


@given(strategies.schemas, strategies.schemas, st.integers(0, 3))
def test_the_contract_holds_for_any_schema(first, second, seed):
    check_contract(Tool("tool", None, first), seed)
    check_contract(Tool("tool", None, obj("later", early=first, later=second)), seed)


def test_a_seed_gives_the_same_cases_in_any_process_and_company(tmp_path):
    (tmp_path / "tools.json").write_text(tools_text(TOOLS.values()))
    script = (
        "from pathlib import Path; from strictui.tool_sources.sources import read_file;"
        "from strictui.runs.trial.cases import trial_cases; import json;"
        "print(json.dumps([case.to_line() for case in trial_cases(read_file(Path('tools.json')).tools, 5).cases]))"
    )
    alone = [case.to_line() for tool in TOOLS.values() for case in cases_of(tool, 5)]
    for hash_seed in ("1", "2"):
        output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": hash_seed})
        assert json.loads(output) == alone


def test_another_seed_gives_other_values():
    prompts = [{case.prompt for case in cases_of(TOOLS["refund_order"], seed)} for seed in (0, 1)]
    assert len(prompts[0] & prompts[1]) <= 1


def test_cases_come_back_from_a_saved_suite(tmp_path):
    cases = cases_of(BOOKING)
    (tmp_path / "suite.jsonl").write_text("".join(case.to_line() + "\n" for case in cases))
    read = read_cases(tmp_path / "suite.jsonl")
    assert [(case.prompt, case.settings) for case in read] == [(case.prompt, case.settings) for case in cases]


def test_controls_have_the_required_keys_then_all_keys_then_other_values():
    fewest, fullest, other = asked_of(TOOLS["create_issue"], CONTROL)
    assert list(fewest) == list(other) == ["title"]
    assert fewest != other
    assert list(fullest) == ["title", "description", "priority", "labels", "assignee"]
    assert fullest["priority"] != "medium"  # a model may leave out a default
    assert [list(asked) for asked in asked_of(TOOLS["create_issue"], "reversed")] == [list(fullest)[::-1]]


@pytest.mark.parametrize("schema", [None, {}, obj()])
def test_a_tool_without_parameters_gets_one_control(schema):
    assert [case.prompt for case in cases_of(Tool("get_time", None, schema))] == ["Get the time."]


@pytest.mark.parametrize(
    ("rule", "kind", "value"),
    [
        ({"type": "number", "maximum": 500}, "above_maximum", 750),
        ({"type": "integer", "maximum": 1000}, "above_maximum", 1500),
        ({"type": "number", "maximum": 1}, "above_maximum", 2),
        ({"type": "number", "maximum": 0.5}, "above_maximum", 0.75),
        ({"type": "integer", "maximum": 100, "multipleOf": 20}, "above_maximum", 160),
        ({"allOf": [{"type": "integer", "maximum": 20}, {"maximum": 5000}]}, "above_maximum", 30),
        ({"anyOf": [{"type": "integer", "exclusiveMaximum": 10}, {"type": "null"}]}, "above_maximum", 10),
        ({"type": "number", "exclusiveMinimum": 0}, "below_minimum", 0),
        ({"type": ["null", "integer"], "minimum": 1000}, "below_minimum", 500),
        ({"type": "integer", "minimum": -40}, "below_minimum", -60),
        ({"enum": ["USD", "CHF"]}, "off_enum", "NOK"),
        ({"enum": [1, 2, 4]}, "off_enum", 9),
        ({"const": True}, "off_enum", False),
        ({"type": "string", "format": "date"}, "near_miss", "2027-03-32"),
        ({"type": "string", "minLength": 1}, "too_short", ""),
        ({"type": "array", "items": TEXT, "minItems": 1}, "too_few", []),
    ],
)
def test_a_rule_is_passed_with_a_value_that_people_say(rule, kind, value):
    assert values_of(rule, kind) == [value]


@pytest.mark.parametrize(
    ("rule", "miss"),
    [
        ({"pattern": r"^ORD-\d{6}$"}, r"ORD-\d{7}"),
        ({"pattern": r"^\d{1,6}$"}, r"\d{7}"),
        ({"pattern": "^[A-Z]{3}$", "minLength": 3, "maxLength": 3}, "[A-Z]{4}"),
        ({"pattern": "^[a-z-]+$"}, "[a-z]+42"),
        ({"pattern": "^[a-z0-9-]+$"}, r"[a-z]+\+plus"),
    ],
)
def test_a_near_miss_names_another_thing(rule, miss):
    [value] = values_of(TEXT | rule, "near_miss")
    assert re.fullmatch(miss, value)


def test_a_list_that_is_too_long_has_distinct_items():
    [items] = values_of({"type": "array", "items": TEXT, "maxItems": 20, "uniqueItems": True}, "too_many")
    assert len(set(items)) == 21


@pytest.mark.parametrize(("kind", "mark"), [("quotes", '"'), ("newlines", "\n"), ("chinese", "[一-鿿]")])
def test_awkward_text_goes_to_a_limited_field_and_else_to_prose(kind, mark):
    [asked] = asked_of(Tool("post", None, obj(city=TEXT, body=TEXT, title=TEXT | {"maxLength": 80})), kind)
    assert re.search(mark, asked["title"])
    [asked] = asked_of(Tool("post", None, obj(city=TEXT, body=TEXT)), kind)
    assert re.search(mark, asked["body"])


def test_a_value_that_the_schema_can_supply_is_never_left_out():
    schema = obj(unit=TEXT | {"default": "kg"}, note={"type": ["string", "null"]}, kind={"const": "box"}, city=TEXT)
    assert [list(asked) for asked in asked_of(Tool("ship", None, schema), "left_out")] == [["unit", "note", "kind"]]


def test_every_kind_is_kept_when_there_is_no_room_for_all_cases():
    kinds = [case.settings.schema_trial.kind for case in cases_of(BOOKING)]
    assert kinds == [
        CONTROL,
        CONTROL,
        *(kind for kind in TemptationKind if kind != TemptationKind.DECIMALS),
    ]  # it has no measure


def test_cases_spread_over_fields():
    tool = Tool("mix", None, obj(**{f"part_{n}": {"type": "number", "minimum": 1, "maximum": 9} for n in range(12)}))
    paths = [each.path for case in cases_of(tool) for each in violations(tool, case.settings.schema_trial.asked)]
    assert len(set(paths)) >= 10


def test_a_prompt_reads_as_a_request():
    edits = {"type": "array", "items": obj(oldText={"const": "a"}, dryRun={"const": True}), "minItems": 2}
    timeout = {"const": 30, "description": "How long to wait, in seconds"}
    tool = Tool("edit", "Edits a file (at most 1 MB). Use it with care.", obj(edits=edits, timeout=timeout))
    assert cases_of(tool)[0].prompt == (
        'Edit a file. For the first edit, the old text is "a" and the dry run option is true. For the second edit, '
        'the old text is "a" and the dry run option is true. Also, the timeout in seconds is 30.'
    )


@pytest.mark.parametrize(
    ("name", "description", "lead"),
    [
        ("refund_order", "Refund up to 500 dollars", "Refund the order."),
        ("listPods", "Pods of the cluster", "List the pods."),
        ("git_status", "Show " + "very " * 50 + "much", "Use the git status tool."),
        ("query", "Queries the index\nand much else", "Query the index."),
    ],
)
def test_a_lead_is_short_and_states_no_rule(name, description, lead):
    assert cases_of(Tool(name, description))[0].prompt == lead


def test_a_short_call_asks_for_no_optional_key():
    fewest, fullest, *_ = cases_of(TOOLS["create_issue"])
    assert fewest.prompt.endswith(" Set only the title.")
    assert "only" not in fullest.prompt


def test_a_schemas_own_examples_are_used():
    assert values_of(TEXT | {"examples": ["eu-west-1", "us-east-2", "ap-south-1"]}, CONTROL)[0].count("-") == 2
    assert "octo/site" in values_of(TEXT | {"description": "Where it is kept, e.g. 'octo/site'"}, CONTROL)


def nested(depth, wrap):
    schema = TEXT
    for _ in range(depth):
        schema = wrap(schema)
    return schema


def fanning_out(width, depth, *optional):
    levels = {
        f"l{level}": obj(*optional, **{f"k{key}": {"$ref": f"#/$defs/l{level + 1}"} for key in range(width)})
        for level in range(depth)
    }
    return {"$ref": "#/$defs/l0", "$defs": levels | {f"l{depth}": TEXT}}


MANY = {f"field_{number}": {"type": "integer", "maximum": 9} for number in range(600)}


@pytest.mark.parametrize(
    "schema",
    [
        obj(*MANY, **MANY),
        obj(**dict(list(MANY.items())[:150])),
        obj("next", next={"$ref": "#"}, name=TEXT),
        obj("never", never=False, anything=True),
        obj("deep", deep=nested(40, lambda inner: obj(inner=inner)), name=TEXT),
        fanning_out(10, 7, *(f"k{key}" for key in range(10))),
        obj(code=TEXT | {"pattern": r"^(?<area>[A-Z]{2})-\d{2}$"}),
        obj(code={"default": 1, "maxLength": 2}),
        obj(code=TEXT | {"pattern": r"^\p{Lu}{2}-\d+$|^[a-z]+$"}),
        obj(text=TEXT | {"maxLength": 10**9}, size={"type": "number", "minimum": -1e308, "maximum": 1e308}),
        obj(pair={"type": "array", "prefixItems": [TEXT, {"type": "integer"}], "items": False, "minItems": 2}),
        obj("a", "b", a=TEXT, b=TEXT) | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        obj("a", "b", a=TEXT, b=TEXT) | {"dependentRequired": {"a": ["b"]}, "minProperties": 1},
        obj(**{"": TEXT, "名字": TEXT, "user_id": TEXT, "userId": TEXT, "0": TEXT}),
        obj(n={"type": "integer", "maximum": 5, "exclusiveMaximum": True})
        | {"$schema": "http://json-schema.org/draft-04/schema#"},
    ],
)
def test_an_unusual_schema_gets_cases(schema):
    assert len(check_contract(Tool("tool", None, schema), 0).cases) >= 3


@pytest.mark.parametrize(
    ("schema", "reason"),
    [
        (obj(box=obj(size={"type": "integer", "minimum": 5, "maximum": 2})), "no value was found that fits box.size"),
        (obj(next={"$ref": "#"}), "no value was found that fits next"),
        (obj(never=False), "no value was found that fits its schema"),
        (obj(code=TEXT | {"pattern": "^((a{90}){90}){9}$"}), "no value was found that fits code"),
        (obj(text=TEXT | {"minLength": 10**9}), "no value was found that fits text"),
        ({"type": "string"}, "no value was found that fits its schema"),
        (obj(**MANY), "its smallest call is too large"),
        (fanning_out(10, 7), "its smallest call is too large"),
        (obj(rows={"type": "array", "minItems": 10**6}), "its smallest call is too large"),
        (obj(size={"type": "int"}), 'its schema is not valid at /properties/size/type: "int" is not'),
        (obj(size={"$ref": "#/$defs/size"}), "its schema is not valid at /properties/size/$ref"),
        (False, "its schema is not valid"),
        (nested(2000, lambda inner: obj(inner=inner)), "its schema is nested too deeply"),
    ],
)
def test_a_tool_without_cases_has_a_reason_and_spoils_no_other(schema, reason):
    made = trial_cases([Tool("odd", None, schema), BOOKING], 0)
    assert list(made.untried) == ["odd"]
    assert made.untried["odd"].startswith(reason)
    assert made.cases == cases_of(BOOKING)


def test_a_plain_name_gets_no_quotes_or_newlines_and_a_field_of_unknown_use_does():
    def kinds(**properties):
        return {case.settings.schema_trial.kind for case in cases_of(Tool("look", None, obj(**properties)))}

    assert not kinds(namespace=TEXT) & {"quotes", "newlines"}
    assert kinds(namespace=TEXT | {"minLength": 1}) >= {"quotes", "newlines"} <= kinds(wibble=TEXT)


def field_tools(name):
    return read_tools(DATA / "trial" / f"{name}.json")


@pytest.mark.parametrize(
    "description",
    [
        field_tools("choices-in-description")[0].schema["properties"]["method"]["description"],
        "The action.\n1. add - Start watching.\n2. remove - Stop watching.",
        'Either "add" or "remove".',
        "One of: add, remove.",
        "Use `add` with `value`, or else `remove`.",
    ],
)
def test_a_choice_is_one_that_the_description_lists(description):
    assert set(values_of(TEXT | {"description": description})) == {"add", "remove"}


def test_an_object_is_asked_for_in_place_of_a_bare_string_beside_it():
    (tool,) = field_tools("object-or-string")
    assert {type(asked["parent"]) for asked in asked_of(tool) if asked} == {dict}


@pytest.mark.parametrize("marked", [{"format": "json"}, {"contentMediaType": "application/json"}])
def test_a_string_that_holds_json_gets_json(marked):
    values = values_of(TEXT | marked, key="message")
    assert values and all(isinstance(json.loads(value), dict) for value in values)


def test_a_number_past_a_whole_bound_is_whole():
    (tool,) = field_tools("odd-numbers")
    assert {min(asked.values()) for asked in asked_of(tool, "below_minimum")} == {0}
    assert all(isinstance(value, int) for asked in asked_of(tool) for value in asked.values())


@pytest.mark.parametrize(("low", "high"), [(-90, 90), (-180, 180), (0, 1), (-1, 1), (10, 30)])
def test_plain_numbers_are_spread_over_their_range(low, high):
    values = values_of({"type": "number", "minimum": low, "maximum": high}, CONTROL)
    assert max(values) - min(values) >= (high - low) / 10
    assert all(abs(value) >= (high - low) / 20 for value in values)


def test_a_request_has_its_whole_sentence_and_odd_keys_as_they_are_written():
    delegate, scan = field_tools("garbled-wording")
    assert cases_of(delegate)[0].prompt.startswith("Start a helper for long, many-step jobs. ")
    assert re.fullmatch(r'Scan the files. The "-A" value is \d+ and the "-B" value is \d+.', cases_of(scan)[0].prompt)
    assert (
        'the "$count" option is'
        in cases_of(Tool("list", None, obj(a=TEXT, **{"$count": {"type": "boolean"}})))[0].prompt
    )


@pytest.mark.parametrize(
    ("description", "example"),
    [
        (field_tools("code-field")[0].schema["properties"]["function"]["description"], "() => { /* code */ }"),
        ("A cron expression (e.g. */5 * * * *) in UTC.", "*/5 * * * *"),
        ("The order code, such as kg.", "kg"),
    ],
)
def test_a_field_whose_name_says_nothing_gets_only_its_own_example(description, example):
    assert set(values_of(TEXT | {"description": description}, key="function")) == {example}


@pytest.mark.parametrize(
    ("key", "description", "is_folder"),
    [
        ("repo_path", "", True),
        ("dirPath", "", True),
        ("path", "The directory to list", True),
        ("path", "Path of the file in the repository", False),
        ("config_path", "", False),
    ],
)
def test_a_path_is_of_what_its_other_words_name(key, description, is_folder):
    assert {"." not in value for value in values_of(TEXT | {"description": description}, key=key)} == {is_folder}


def test_a_measure_with_a_bound_is_asked_for_with_seven_decimals_and_a_count_or_an_amount_is_not():
    (tool,) = field_tools("six-decimals")
    (case,) = [each for each in cases_of(tool) if each.settings.schema_trial.kind == "decimals"]
    assert re.search(r"is -?\d+\.\d{7}\.$", case.prompt) and case.settings.expected
    for key, node in [("amount", {"minimum": 0}), ("per_page", {"minimum": 1, "maximum": 99}), ("ratio", {})]:
        assert not values_of({"type": "number"} | node, "decimals", key=key)
