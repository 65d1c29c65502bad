import json

import pytest
from msgspec.structs import replace

from strictui.api.chat import new_case
from strictui.model.figures import MaskCost
from strictui.model.reply import Call, Reply
from strictui.model.tools import Tool
from strictui.runs.bench.advice import Advisor
from tests.fakes.xray import xray
from tests.helpers import evaluated, obj, turn_of

TEXT = {"type": "string"}
DAYS = {"type": "integer", "maximum": 7}
WEATHER = obj("days", "unit", "stops", city=TEXT, days=DAYS, unit={"default": "C"}, stops={"type": "array"})
PROMPT = "Oslo or Bergen, for 3 days or 5."
LANES = ["loose", "strict"]
OSLO = {"city": "Oslo"}


def case_of(prompt=PROMPT, schema=WEATHER):
    return new_case(prompt, [Tool("weather", None, schema), Tool("news", None, WEATHER)])


def answer(case, *calls, forced=None, tokens=None):
    """An evaluated reply, with an X-ray if something was forced.

    A call is the arguments of `weather`, or a name and arguments. `forced` is (what it got, what the model wanted).
    """
    named = [each if isinstance(each, tuple) else ("weather", each) for each in calls]
    text = "".join(json.dumps({"name": name, "arguments": arguments}) for name, arguments in named)
    tokens_seen = None
    if forced:
        before, _, after = text.partition(forced[0])
        tokens_seen = xray(before, forced, after)
    reply = Reply([Call(name, json.dumps(arguments)) for name, arguments in named], completion_tokens=tokens)
    return evaluated(case, reply, tokens_seen)


def add(advisor, loose, strict, *, number=1, case=None, forced=None, loose_again=None):
    """Adds one turn, given the list of calls that each lane made."""
    case = case or case_of()
    results = {"loose": answer(case, *loose), "strict": answer(case, *strict, forced=forced)}
    advisor.add(number, turn_of(case, **results, loose_again=loose_again and answer(case, *loose_again)))


def advised(loose, strict, **options):
    advisor = Advisor(LANES)
    add(advisor, loose, strict, **options)
    return advisor


def advice_of(advisor, tool="weather"):
    """As on a server that cannot run guarded, where strict need only change nothing."""
    return advisor.advice(advisor.turns.table(), {}, can_guard=False)[tool]


def effect(advisor, tool="weather"):
    effects = advice_of(advisor, tool).lanes["strict"]
    return next(name for name in ("harmed", "helped", "same", "unknown") if getattr(effects, name))


@pytest.mark.parametrize(
    ("loose", "strict", "expected"),
    [
        (OSLO, OSLO, "same"),
        (json.dumps(OSLO), OSLO, "helped"),
        # A change is harmless only where it respells a value or means nothing.
        (OSLO | {"days": "3"}, OSLO | {"days": 3}, "helped"),
        (OSLO, OSLO | {"unit": "C"}, "same"),
        (OSLO | {"unit": "C"}, OSLO, "same"),
        (OSLO | {"unit": None}, OSLO, "harmed"),  # the schema allows null, and that is not its default
        (OSLO, {"city": "Bergen"}, "harmed"),
        ({"city": "Lisbon"}, OSLO, "harmed"),
        (OSLO, OSLO | {"days": 3}, "harmed"),
        (OSLO | {"unit": "F"}, OSLO | {"unit": "C"}, "harmed"),
        (OSLO | {"days": "3"}, {"city": "Bergen", "days": 3}, "harmed"),
        (OSLO, OSLO | {"days": "3"}, "harmed"),
        (OSLO | {"days": 3}, OSLO, "harmed"),
        (OSLO, OSLO | {"subscribe": True}, "harmed"),
        (OSLO, OSLO | {"stops": ["Lisbon"]}, "harmed"),
        ({"city": "Lisbon"}, {"city": "Lisbon"}, "same"),  # loose made it up too
    ],
)
def test_what_a_turn_counts_as(loose, strict, expected):
    assert effect(advised([loose], [strict])) == expected


@pytest.mark.parametrize(
    ("arguments", "forced", "expected"),
    [
        (OSLO | {"days": 7}, ("7", "14"), "harmed"),
        (OSLO | {"days": 3}, (', "days', "}"), "harmed"),
        (OSLO, ("city", "days"), "harmed"),
        (OSLO, ("arguments", "sorry"), "harmed"),  # it is unexplained
        (OSLO, ("Oslo", "oslo"), "same"),  # it was only steered
        (OSLO | {"days": 3, "unit": "C", "stops": []}, ("city", "days"), "same"),  # it wanted another order
    ],
)
def test_what_the_xray_adds(arguments, forced, expected):
    assert effect(advised([arguments], [arguments], forced=forced)) == expected


def test_a_valid_value_that_was_steered_to_another_is_harm_even_if_the_user_said_it():
    assert effect(advised([{"city": "Lisbon"}], [OSLO], forced=("Oslo", "oslo"))) == "harmed"


def test_a_change_in_one_call_does_not_explain_a_made_up_value_in_another():
    advisor = advised([{"city": "Lisbon"}, OSLO], [{"city": "Lisbon"}, {"city": "Bergen"}])
    assert effect(advisor) == "harmed" and advice_of(advisor).fixes == []


@pytest.mark.parametrize("loose", [None, evaluated(case_of(), Reply(error="refused"))])
def test_without_a_loose_answer_nothing_is_called_added_or_changed(loose):
    advisor = Advisor(LANES if loose else ["strict"])
    advisor.add(1, turn_of(case_of(), loose=loose, strict=answer(case_of(), OSLO, tokens=10)))
    effects = advice_of(advisor).lanes["strict"]
    assert (effects.mask_ms, effects.added_tokens, effects.known) == (None, None, 0)


def test_a_comma_that_was_wanted_when_no_key_was_left_is_no_harm():
    assert effect(advised([OSLO], [OSLO], case=case_of(schema=obj(city=TEXT)), forced=("}", ","))) == "same"


@pytest.mark.parametrize("cut_lane", ["loose", "strict"])
@pytest.mark.parametrize(
    ("loose", "strict"),
    [(OSLO, OSLO), (json.dumps(OSLO), OSLO), (OSLO, OSLO | {"days": "3"})],
    ids=["same", "helped", "harmed"],
)
def test_a_turn_that_is_cut_off_in_thought_counts_as_nothing(loose, strict, cut_lane):
    case = case_of()
    results = {"loose": answer(case, loose), "strict": answer(case, strict)}
    results[cut_lane] = replace(results[cut_lane], cut_in_thought=True)
    advisor = advised([OSLO], [OSLO])
    advisor.add(2, turn_of(case, **results))
    after = advice_of(advisor).lanes["strict"]
    assert (after.known, after.unknown_because) == (1, {"token_limit": 1})


def test_a_call_to_a_tool_that_does_not_exist_is_not_lost_harmlessly():
    assert effect(advised([("unknown", {}), OSLO], [OSLO])) == "harmed"
    assert effect(advised([("unknown", OSLO)], [OSLO])) == "harmed"


def test_each_tool_answers_only_for_its_own_calls():
    advisor = advised([OSLO, ("news", OSLO)], [OSLO, ("news", {"city": 6})])
    assert (effect(advisor), effect(advisor, "news")) == ("same", "harmed")


def test_a_change_is_noise_where_loose_makes_it_too():
    again = [{"city": "Bergen"}]
    assert effect(advised([OSLO], again, loose_again=again)) == "unknown"
    assert effect(advised([OSLO], [{"city": "Bergen", "days": 3}], loose_again=again)) == "harmed"


@pytest.mark.parametrize(("distinct", "level"), [(19, None), (20, "strict")])
def test_it_takes_twenty_distinct_known_turns(distinct, level):
    advisor = Advisor(LANES)
    for number in range(30):
        add(advisor, [OSLO], [OSLO], number=number, case=case_of(f"Oslo, take {number % distinct}"))
    add(advisor, [OSLO], [{"city": "Bergen"}], number=30, loose_again=[{"city": "Bergen"}])  # noise is no evidence
    assert advice_of(advisor).level == level


def test_cases_are_listed_in_order_however_they_finished():
    advisor = Advisor(LANES)
    for number in (3, 1, 2):
        add(advisor, [OSLO], [OSLO], number=number)
    assert advice_of(advisor).outcomes["strict"].unchecked == advice_of(advisor).lanes["strict"].same == [1, 2, 3]


def test_costs_are_means_over_the_turns_in_which_they_were_measured():
    advisor = Advisor(LANES)
    case = case_of()
    for loose_tokens, strict_tokens, mask_ms in [(10, 14, 2.0), (10, 12, 4.0), (None, None, None)]:
        strict = replace(answer(case, OSLO, tokens=strict_tokens), mask=MaskCost(steps=1, total_ms=mask_ms))
        advisor.add(1, turn_of(case, loose=answer(case, OSLO, tokens=loose_tokens), strict=strict))
    effects = advice_of(advisor).lanes["strict"]
    assert (effects.mask_ms, effects.added_tokens) == (3, 3)


@pytest.mark.parametrize(
    ("loose", "strict", "fixes"),
    [
        ({"days": 3}, {"days": 6}, ["move maximum of days out of the grammar"]),
        ({"days": 3}, {"days": 6, "city": "Oslo"}, ["move maximum of days out of the grammar"]),
        ({}, {"days": 6}, ["make days nullable"]),
        ({"city": "Oslo"}, {"city": "Bergen", "days": 6}, ["make days nullable"]),
        ({"days": 3, "city": "Oslo"}, {"days": 3}, ["require every key of the arguments"]),
        ({"days": 3}, {"days": 3}, []),
    ],
)
def test_each_harm_suggests_its_fix(loose, strict, fixes):
    advisor = advised([loose], [strict], case=case_of(schema=obj("city", days=DAYS, city=TEXT)))
    assert advice_of(advisor).fixes == fixes
    assert len(advisor.fixed_tools()) == len(fixes)


def test_the_fixes_of_every_turn_are_applied_together():
    advisor = advised([OSLO | {"days": 3}], [OSLO | {"days": 6}])
    add(advisor, [OSLO], [{"city": "Lisbon"}])
    (tool,) = advisor.fixed_tools()
    members = tool.schema["properties"]
    assert "maximum" not in members["days"] and members["city"]["type"] == ["string", "null"]


def test_a_tool_that_was_not_offered_has_evidence_and_no_fix():
    advisor = advised([("unknown", OSLO | {"days": 3})], [("unknown", {"city": "Lisbon"})])
    advisor.consult_audit(None)
    assert advice_of(advisor, "unknown").no_level == "not_offered"
    assert advice_of(advisor, "unknown").fixes == [] and advisor.fixed_tools() == []


def test_a_tool_is_remembered_from_a_turn_that_offered_it():
    advisor = advised([OSLO], [OSLO])
    add(advisor, [OSLO], [{"city": "Lisbon"}], case=new_case(PROMPT, [Tool("news")]))
    assert advice_of(advisor).fixes == ["make city nullable"]
    assert advice_of(advisor).needs_agent_change


def test_a_call_in_a_turn_that_did_not_offer_the_tool_gives_it_no_level():
    advisor = advised([("news", OSLO)], [("news", OSLO)])
    add(advisor, [OSLO], [OSLO], case=new_case(PROMPT, [Tool("news")]))
    assert advisor.advice(advisor.turns.table(), {}, can_guard=True)["weather"].no_level == "never_called"


FLAWED = obj(
    "note", city=TEXT, note=TEXT | {"nullable": True}, seats={"type": "array", "items": {}, "uniqueItems": True}
)


@pytest.mark.parametrize(
    ("strict", "is_consulted"),
    [
        ({"city": "Oslo", "seats": [3, 3]}, True),
        ({"city": "Lisbon", "seats": [3]}, False),  # the turn has a fix of its own
        ({"city": "Oslo", "seats": [3]}, False),  # it needs none
    ],
)
def test_the_audit_is_consulted_only_for_a_harm_that_suggests_no_fix(strict, is_consulted):
    advisor = advised([{"city": "Oslo", "seats": [3]}], [strict], case=case_of(schema=FLAWED))
    advisor.consult_audit(None)
    advice = advice_of(advisor)
    assert any('"nullable"' in fix for fix in advice.fixes) == is_consulted
    assert "make seats nullable" not in advice.fixes  # the audit only notes that
    assert advice.gaps == (["unenforced at /properties/seats/uniqueItems"] if is_consulted else [])
