"""The rule of the verdict: guarded, unless strict earns its place. Each turn is given as what each lane answered."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from strictui.api.chat import new_case
from strictui.model.case import CaseSettings
from strictui.model.levels import GuardOutcome
from strictui.model.reply import Call, Reply
from strictui.model.tools import Tool
from strictui.runs.bench.advice import Advisor
from strictui.runs.bench.outcomes import outcomes_of
from strictui.runs.bench.scores import levels_in
from tests.helpers import evaluated, obj, turn_of

LANES = ["loose", "guarded", "strict"]
TEXT = {"type": "string"}
OSLO = {"city": "Oslo"}
BERGEN = {"city": "Bergen"}
TWICE = json.dumps(OSLO)  # as arguments, it is encoded twice
DECLINED = Reply(text="I did not call it.", guard=GuardOutcome("declined", ["city is required"]))
WORDS = Reply(text="I cannot.")
FAILED = Reply(error="It broke.", status=500)
BUSY = Reply(error="It is busy.", status=429)


def reply_of(answer, tools):
    """An answer is a Reply, or the arguments of a call to each of the turn's tools."""
    return answer if isinstance(answer, Reply) else Reply([Call(name, json.dumps(answer)) for name in tools])


def judged_turn(number, answers, schemas, tools=("weather",), expected=OSLO, trial=None):
    """`expected` is the arguments of the calls that are due, an empty dict for no call, or None for traffic."""
    calls = None if expected is None else [{"name": name, "arguments": expected} for name in tools if expected]
    case = new_case(f"Oslo or Bergen, take {number}", [Tool(name, None, schema) for name, schema in schemas.items()])
    case = case.with_settings(CaseSettings.from_json({"expected": calls, "schema_trial": trial}))
    return turn_of(
        case, **{lane: evaluated(case, reply_of(each, tools)) for lane, each in zip(LANES, answers, strict=True)}
    )


def advice_for(turns):
    advisor = Advisor(LANES)
    for number, turn in enumerate(turns, 1):
        advisor.add(number, turn)
    table = advisor.turns.table()
    return advisor.advice(table, {}, can_guard=True), table


def weather_advice(*odd, turns=20, city=TEXT, expected=OSLO):
    """Of some turns in which every lane is right, but for the `odd` ones."""
    answers = [*odd, *[(OSLO, OSLO, OSLO)] * (turns - len(odd))]
    schemas = {"weather": obj(city=city)}
    return advice_for(judged_turn(n, each, schemas, expected=expected) for n, each in enumerate(answers))[0]["weather"]


STRICT_WINS = (TWICE, DECLINED, OSLO)


@pytest.mark.parametrize(
    ("odd", "options", "level", "reason"),
    [
        ([], {}, "guarded", "no more right calls"),
        ([STRICT_WINS], {}, "strict", "1 more right call than guarded on this traffic"),
        ([STRICT_WINS], {"expected": None}, "strict", "1 more valid call"),
        ([STRICT_WINS], {"turns": 19}, "guarded", "It has 19 distinct known turns, and strict needs 20"),
        ([STRICT_WINS, (BERGEN, WORDS, BERGEN)], {}, "guarded", "but 1 more silently wrong"),
        ([STRICT_WINS, (OSLO, OSLO, BERGEN)], {"expected": None}, "guarded", "changed or lost a call in 1 turn"),
        ([STRICT_WINS] * 2 + [(OSLO, OSLO, FAILED)], {}, "guarded", "changed or lost a call in 1 turn"),
        ([STRICT_WINS], {"city": TEXT | {"maxLength": 1000}}, "guarded", "No case tried maxLength of city"),
        ([STRICT_WINS], {"city": TEXT | {"minLength": 0}}, "strict", "no changed value"),
        ([(OSLO, BUSY, OSLO)], {"turns": 21}, "guarded", "no more right calls"),  # a busy server is no evidence
    ],
)
def test_strict_must_earn_its_place(odd, options, level, reason):
    advice = weather_advice(*odd, **options)
    assert advice.level == level and reason in advice.reason


@pytest.mark.parametrize(
    ("rule", "untried"),
    [
        ({}, []),
        ({"multipleOf": 5}, ["multipleOf of days"]),
        ({"minimum": 1}, ["minimum of days"]),
        ({"not": {"const": 4}}, ["not of days", "const of days"]),
    ],
)
def test_a_trial_leaves_strict_no_rule_untried(rule, untried):
    schemas = {"weather": obj("days", city=TEXT, days={"type": "integer", "maximum": 7} | rule)}
    about = {"tool": "weather", "cases": 2}
    turns = [
        judged_turn(1, STRICT_WINS, schemas, trial=about | {"kind": "control", "asked": OSLO}),
        judged_turn(
            2, [WORDS] * 3, schemas, expected={}, trial=about | {"kind": "above", "asked": OSLO | {"days": 10}}
        ),
    ]
    advice = advice_for(turns)[0]["weather"]
    assert (advice.level, advice.basis, advice.untried_rules) == ("guarded" if untried else "strict", "trial", untried)
    assert advice_for(turns[:1])[0]["weather"].level == "guarded"


def test_a_closed_object_is_a_rule_that_strict_must_have_been_tried_on():
    schemas = {"weather": obj(city=TEXT) | {"additionalProperties": False}}
    answers = [STRICT_WINS, *[(OSLO, OSLO, OSLO)] * 19]
    advice = advice_for(judged_turn(n, each, schemas) for n, each in enumerate(answers))[0]["weather"]
    assert (advice.level, advice.untried_rules) == ("guarded", ["additionalProperties of the arguments"])


def test_a_turn_whose_tools_have_different_levels_gets_the_worst_of_them():
    schemas = dict.fromkeys(["weather", "news"], obj(city=TEXT))
    _, table = advice_for([judged_turn(1, STRICT_WINS, schemas, tools=list(schemas))])
    assert outcomes_of(table.under_policy({"news": "strict"})).declined == [1]
    assert outcomes_of(table.under_policy({"news": "strict", "weather": "strict"})).right == [1]
    assert outcomes_of(table.under_policy({"news": "envelope"})).not_run == [1]


def test_strict_is_given_to_no_more_tools_than_it_takes_to_keep_up_with_it():
    schemas = {"bent": obj(city=TEXT), "bounded": obj(city=TEXT | {"maxLength": 99}), "plain": obj(city=TEXT)}
    turns = [judged_turn(1, (OSLO, BERGEN, OSLO), schemas, [name]) for name in ("bounded", "plain")]
    turns.append(judged_turn(2, (OSLO, OSLO, BERGEN), schemas, ["bent"]))
    advice, _ = advice_for(turns)
    assert levels_in(advice) == {"bent": "guarded", "bounded": "guarded", "plain": "strict"}
    assert "strict for every tool would get more right" in advice["plain"].reason
    assert "strict needs 20" in advice["plain"].caveat


SCHEMAS = {"plain": obj(city=TEXT), "other": obj(city=TEXT), "bounded": obj(city=TEXT | {"maxLength": 99})}
ANSWERS = [OSLO, OSLO, BERGEN, TWICE, {}, WORDS, FAILED, BUSY]
TOOL_SETS = [*([name] for name in SCHEMAS), ["plain", "other"], ["plain", "bounded"]]
TURNS = st.tuples(
    st.tuples(st.sampled_from(ANSWERS), st.sampled_from([*ANSWERS, DECLINED]), st.sampled_from(ANSWERS)),
    st.sampled_from(TOOL_SETS),
    st.sampled_from([OSLO, OSLO, {}, None]),
)


@pytest.fixture(scope="module")
def plain_turns():
    """For each tool, enough turns in which every lane is right."""
    return {name: [judged_turn(f"plain {n}", [OSLO] * 3, SCHEMAS, [name]) for n in range(20)] for name in SCHEMAS}


@settings(max_examples=300)
@given(st.lists(TURNS, max_size=8), st.sets(st.sampled_from(sorted(SCHEMAS))))
def test_no_one_level_for_every_tool_beats_the_recommended_policy_on_both_counts(plain_turns, odd, well_known):
    turns = [judged_turn(n, answers, SCHEMAS, tools, expected) for n, (answers, tools, expected) in enumerate(odd)]
    turns += [turn for name in sorted(well_known) for turn in plain_turns[name]]
    advice, table = advice_for(turns)
    levels = levels_in(advice)
    assert set(levels.values()) <= {"guarded", "strict"}

    policy = outcomes_of(table.under_policy(levels))
    for lane in ("strict", "guarded"):
        words = [turn.lane(lane).word for turn in turns]
        has_more_right = words.count("right") > len(policy.right)
        assert not (has_more_right and words.count("silently_wrong") < len(policy.silently_wrong))

    # The policy is credited only with what one of its levels was seen to get.
    for number in policy.right:
        turn = turns[number - 1]
        tools = {name for lane in turn.lanes for name in lane.tools}
        assert all(turn.lane(levels.get(name, "guarded")).word == "right" for name in tools)
