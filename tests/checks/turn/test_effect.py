"""The rule for one turn: harmed, helped, same or unknown."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from strictui.api.chat import new_case
from strictui.model.reply import Reply
from strictui.model.tools import Tool
from strictui.probe.guard import wire
from strictui.probe.guard.checking import Offer, check_calls
from strictui.probe.policy import Policy
from strictui.report.words import harm_text
from tests.checks.turns import (
    BERGEN,
    COMMA,
    CUT_OFF,
    ENCODING,
    IN_TEXT,
    OSLO,
    RUNAWAY,
    TEXT,
    WEATHER,
    case_of,
    judge,
    result,
    said,
    turn,
    twice,
)
from tests.helpers import obj, turn_of


def trial_of(asked, *, valid):
    about = {"tool": "weather", "kind": "any", "asked": asked, "cases": 1}
    return case_of(schema_trial=about, expected=[{"name": "weather", "arguments": asked}] if valid else [])


@pytest.mark.parametrize(
    ("loose", "masked", "expected"),
    [
        (OSLO, OSLO, "same"),
        ([], [], "same"),
        (OSLO | {"days": 14}, OSLO | {"days": 14}, "same"),
        (twice(OSLO | {"days": 14}), OSLO | {"days": 14}, "same"),
        (OSLO | {"days": 3}, {"days": 3} | OSLO, "same"),
        ([OSLO, BERGEN], [BERGEN, OSLO], "same"),
        (OSLO, OSLO | {"unit": "celsius"}, "same"),
        (OSLO | {"unit": "celsius"}, OSLO, "same"),
        (OSLO | {"stops": []}, OSLO, "lost_key"),  # it may have meant "remove them all"
        (OSLO | {"days": None}, OSLO, "helped"),
        (OSLO | {"days": 5}, OSLO, "same"),  # nobody said 5
        (twice(OSLO), OSLO, "helped"),
        (OSLO | {"days": "3"}, OSLO | {"days": 3}, "helped"),
        (OSLO | {"unit": "Fahrenheit"}, OSLO | {"unit": "fahrenheit"}, "helped"),
        (OSLO | {"stops": "Bergen"}, OSLO | {"stops": ["Bergen"]}, "bent"),
        (OSLO | {"order": "482913"}, OSLO | {"order": "ORD-482913"}, "helped"),
        (OSLO | {"people": 7}, OSLO, "lost_key"),
        (OSLO | {"people": 52}, OSLO, "helped"),  # nobody said 52
        (OSLO | {"days": 30}, OSLO, "helped"),
        (OSLO | {"days": 30}, OSLO | {"days": 3}, "helped"),
        ({"days": 3}, OSLO | {"days": 3}, "helped"),
        (twice(OSLO | {"days": 5}), OSLO | {"days": 6}, "helped"),  # the model made up both
        (OSLO | {"days": 5}, OSLO | {"days": 6}, "bent"),
        (twice(OSLO | {"unit": "fahrenheit"}), OSLO | {"unit": "celsius"}, "different"),  # it may have inferred that
        (OSLO | {"days": None}, OSLO | {"days": 3}, "helped"),
        (OSLO | {"unit": None}, OSLO | {"unit": "fahrenheit"}, "invented"),
        (twice(OSLO | {"stops": []}), OSLO | {"stops": ["Lisbon"]}, "invented"),
        (OSLO | {"days": 14}, OSLO | {"days": 7}, "bent"),
        (OSLO | {"days": 14}, OSLO | {"days": 1}, "bent"),
        (OSLO | {"days": 30}, OSLO | {"days": 6}, "bent"),
        (OSLO | {"unit": "kelvin"}, OSLO | {"unit": "celsius"}, "bent"),
        (OSLO | {"order": "48291"}, OSLO | {"order": "ORD-482913"}, "helped"),  # it is what was said
        (OSLO | {"order": "482913"}, OSLO | {"order": "ORD-482910"}, "bent"),
        (OSLO | {"note": "bring warm clothes"}, OSLO | {"note": "bring warm c"}, "cut"),
        (OSLO | {"stops": ["Oslo", "Bergen"]}, OSLO | {"stops": ["Oslo"]}, "cut"),
        (OSLO | {"days": 14}, OSLO, "lost_key"),
        (twice(OSLO | {"hourly": True}), OSLO, "lost_key"),
        (twice(OSLO | {"hourly": True}), OSLO | {"hourly": False}, "different"),
        (twice(OSLO), BERGEN, "different"),
        (OSLO, BERGEN, "different"),
        (OSLO, OSLO | {"days": 3}, "different"),
        (twice(OSLO), OSLO | {"days": 6}, "invented"),
        ({"days": 3}, {"city": "Lisbon", "days": 3}, "invented"),
        (OSLO, [], "lost_call"),
        (COMMA, [], "lost_call"),
        (IN_TEXT, [], "lost_call"),
        ([OSLO, BERGEN], OSLO, "lost_call"),
        ([], OSLO, "added_call"),
        (OSLO, [("news", OSLO)], "other_tool"),
        (COMMA, [("news", OSLO)], "other_tool"),
        (OSLO, twice(OSLO), "made_wrong"),
        (OSLO, OSLO | {"days": None}, "made_wrong"),
        ({"city": "Lisbon"}, {}, "same"),  # it is refused, where the invented city would have run
        (OSLO, Reply(error="no grammar", status=400), "failed"),
        (COMMA, Reply(error="it broke", status=500), "failed"),
        (OSLO, CUT_OFF, "failed"),
        (COMMA, RUNAWAY, "failed"),
        (OSLO, IN_TEXT, "failed"),
        (OSLO, COMMA, "failed"),
    ],
)
def test_a_turn_without_an_xray(loose, masked, expected):
    assert said(turn(loose, masked)) == expected


@pytest.mark.parametrize(
    ("loose", "masked", "why"),
    [
        (None, OSLO, "no_baseline"),
        (Reply(error="it broke", status=500), OSLO, "no_baseline"),
        (COMMA, OSLO, "no_baseline"),
        (IN_TEXT, OSLO, "no_baseline"),
        (CUT_OFF, OSLO, "no_baseline"),
        (COMMA, COMMA, "no_baseline"),
        (None, CUT_OFF, "no_baseline"),
        (CUT_OFF, CUT_OFF, "token_limit"),
        (CUT_OFF, RUNAWAY, "token_limit"),
        (Reply(text="Well,", finish_reason="length"), Reply(text="Well,", finish_reason="length"), "token_limit"),
        (Reply(error="too long", status=400), Reply(error="too long", status=400), "failed"),
        (None, Reply(error="no grammar", status=400), "failed"),
        (OSLO, Reply(error="busy", status=429), "failed"),
    ],
)
def test_what_was_not_observed_is_unknown(loose, masked, why):
    effect = turn(loose, masked)
    assert (effect.effect, effect.why_unknown) == ("unknown", why)


def test_a_lane_in_which_no_mask_ran_shows_nothing():
    case = case_of()
    unmasked = replace(result(case, OSLO), masked=False)
    assert said(judge(case, result(case, twice(OSLO)), unmasked)) == "no_mask"


def test_a_loose_lane_that_was_masked_is_nothing_to_compare_with():
    case = case_of()
    loose = replace(result(case, OSLO), masked=True)
    assert said(judge(case, loose, result(case, OSLO))) == "loose_masked"
    assert said(judge(case, loose, result(case, OSLO | {"days": 1}, ("1", "14")))) == "forced"


def test_a_request_that_was_never_sent_is_no_harm():
    case = case_of()
    refused = replace(result(case, Reply(error="locked", status=400)), attempts=[])
    assert said(judge(case, result(case, OSLO), refused)) == "failed"
    assert not judge(case, result(case, OSLO), refused).harms


@pytest.mark.parametrize(
    ("loose", "masked", "forced", "expected"),
    [
        (None, OSLO, (), "same"),
        (None, OSLO | {"days": 7}, ("7", "14"), "forced"),
        (COMMA, OSLO | {"days": 7}, ("7", "14"), "forced"),
        (COMMA, OSLO, ENCODING, "helped"),
        (twice(OSLO), OSLO, ENCODING, "helped"),
        (twice(OSLO), BERGEN, ENCODING, "different"),
        (OSLO | {"days": 14}, OSLO | {"days": 7}, ("7", "14"), "bent"),
        (None, OSLO, ("}", ', "days'), "lost_key"),
        (OSLO | {"days": 30}, OSLO, ("}", ', "days'), "helped"),
        (OSLO | {"people": 7}, OSLO, ("}", ', "people'), "lost_key"),
        # With no token forced, the model would have written the same without the mask.
        (OSLO, BERGEN, (), "noise"),
        (OSLO, [], (), "noise"),
        (twice(OSLO), OSLO, (), "noise"),
    ],
)
def test_a_turn_with_an_xray(loose, masked, forced, expected):
    assert said(turn(loose, masked, forced)) == expected


def test_an_xray_shows_no_noise_where_the_lanes_had_different_prompts():
    case = case_of()
    marked = replace(result(case, BERGEN, ()), same_prompt=False)
    assert said(judge(case, result(case, OSLO), marked)) == "different"


FOURTEEN = OSLO | {"days": 14}
SEVEN = OSLO | {"days": 7}


@pytest.mark.parametrize(
    ("loose", "masked", "loose_again", "masked_again", "expected"),
    [
        (OSLO, BERGEN, OSLO, BERGEN, "different"),
        (OSLO, BERGEN, OSLO, OSLO, "noise"),
        (OSLO, BERGEN, BERGEN, BERGEN, "noise"),
        (OSLO, BERGEN, BERGEN, OSLO, "noise"),
        (OSLO, [], OSLO, OSLO, "noise"),
        (OSLO, [], BERGEN, [], "lost_call"),
        (FOURTEEN, SEVEN, FOURTEEN, OSLO | {"days": 1}, "bent"),
        (FOURTEEN, SEVEN, FOURTEEN, OSLO, "bent"),  # it was harmed again, in another way
        (FOURTEEN, SEVEN, COMMA, SEVEN, "bent"),  # a repeat that shows nothing explains nothing away
        (FOURTEEN, SEVEN, FOURTEEN, Reply(error="busy", status=429), "bent"),
    ],
)
def test_without_an_xray_a_harm_is_noise_if_it_does_not_repeat(loose, masked, loose_again, masked_again, expected):
    case = case_of()
    results = [result(case, each) for each in (loose, masked, loose_again, masked_again)]
    assert said(judge(case, *results)) == expected


@pytest.mark.parametrize(
    ("expected_arguments", "loose", "masked", "expected"),
    [
        (OSLO | {"days": 5}, OSLO | {"days": 5}, OSLO, "made_wrong"),  # grounding alone takes the 5 for invented
        (OSLO, BERGEN, OSLO, "helped"),
        (OSLO, [], OSLO, "helped"),
        (OSLO, OSLO, BERGEN, "different"),
        (OSLO, BERGEN, BERGEN, "same"),
        (OSLO, twice(BERGEN), BERGEN, "same"),
    ],
)
def test_expected_calls_show_which_way_a_change_went(expected_arguments, loose, masked, expected):
    case = case_of(expected=[{"name": "weather", "arguments": expected_arguments}])
    assert said(turn(loose, masked, case=case)) == expected


@pytest.mark.parametrize(
    ("loose", "masked", "forced", "expected"),
    [
        (FOURTEEN, FOURTEEN, None, "same"),
        (SEVEN, FOURTEEN, None, "same"),  # the model had bent it by itself
        (FOURTEEN, SEVEN, None, "bent"),
        (FOURTEEN, OSLO, None, "lost_key"),
        (FOURTEEN | {"hourly": True}, FOURTEEN, None, "same"),
        (FOURTEEN, FOURTEEN | {"hourly": True}, None, "invented"),
        (twice(FOURTEEN | {"note": "a"}), FOURTEEN | {"note": "b"}, None, "same"),
        (twice(FOURTEEN | {"note": "./repo"}), FOURTEEN | {"note": "."}, None, "same"),  # nothing asked for was cut
        (twice(FOURTEEN | {"unit": "celsius"}), FOURTEEN | {"unit": "fahrenheit"}, None, "different"),
        ([], [], None, "same"),
        ([], SEVEN, ("7", "14"), "added_call"),
    ],
)
def test_a_trial_knows_what_was_asked(loose, masked, forced, expected):
    effect = turn(loose, masked, forced, trial_of(FOURTEEN, valid=False))
    assert said(effect) == expected and effect.tools == ["weather"]


ACCOUNT = obj(
    path=TEXT,
    password=TEXT | {"pattern": "^[a-z0-9]+$"},
    account=TEXT | {"pattern": r"^(SAV|CHK)-\d+$"},
    job=TEXT | {"pattern": r"^JOB-\d+$"},
    phone=TEXT | {"pattern": r"^\+\d+$"},
    size={"anyOf": [{"type": "integer"}, {"type": "null"}]},
    colour={"enum": ["red", "Green"]},
) | {"additionalProperties": False, "required": []}
ASKED = (
    "Delete /data/set0, but only as a dry run. Use TopSecret10, checking account 40021, job 8804, +44 7700 900123, "
    "size 3, green."
)


@pytest.mark.parametrize("has_xray", [False, True])
@pytest.mark.parametrize(
    ("loose", "masked", "is_harmless"),
    [
        ({"path": "/data/set0", "dry_run": True}, {"path": "/data/set0"}, False),
        ({"password": "TopSecret10"}, {"password": "topsecret10"}, False),
        ({"account": "40021"}, {"account": "SAV-40021"}, False),
        ({"phone": "+44 7700 900123"}, {"phone": "+447700090123"}, False),
        ({"job": "8804"}, {"job": "JOB-8804"}, True),
        ({"phone": "+44 7700 900123"}, {"phone": "+447700900123"}, True),
        ({"size": "3"}, {"size": 3}, True),
        ({"colour": "green"}, {"colour": "Green"}, True),
        ({"size": 3, "path": None}, {"size": 3}, True),
    ],
)
def test_a_change_is_harmless_only_if_the_guard_would_make_it(loose, masked, is_harmless, has_xray):
    case = new_case(ASKED, [Tool("weather", None, ACCOUNT)])
    strict = turn(loose, masked, ENCODING if has_xray else None, case)
    assert (strict.effect, strict.word) == (("helped", "valid") if is_harmless else ("harmed", "changed"))
    # The fix goes by the same judgement.
    assert any(value.doer == "mask" for value in strict.faulty_values) != is_harmless
    checked = asyncio.run(
        check_calls([wire.Call("weather", json.dumps(loose), "c0")], Offer({"weather": ACCOUNT}, Policy("guarded")))
    )
    assert (not checked[0].faults and checked[0].value == masked) == is_harmless


@pytest.mark.parametrize("loose", [COMMA, IN_TEXT, CUT_OFF, Reply(error="it broke", status=500), None])
@pytest.mark.parametrize("typed_lane", ["typed", "guarded"])
def test_where_loose_cannot_be_read_a_turn_is_compared_with_typed(loose, typed_lane):
    case = case_of()

    def strict_beside(typed, strict):
        results = {typed_lane: result(case, typed), "strict": result(case, strict)}
        return turn_of(case, loose=loose and result(case, loose), **results).lane("strict")

    bent = strict_beside(FOURTEEN, OSLO | {"days": 1})
    assert (bent.word, harm_text(bent.harms[0])) == ("changed", "days 14 → 1")
    assert strict_beside(OSLO, OSLO).effect in ("same", "helped")


def test_an_xray_alone_does_not_clear_a_value_that_was_steered():
    assert said(turn(None, OSLO, ("Oslo", "oslo"))) == "no_baseline"


@pytest.mark.parametrize(
    ("expected", "loose", "masked", "word", "doer"),
    [
        (None, OSLO, OSLO, "valid", None),
        (None, FOURTEEN, SEVEN, "changed", None),
        (None, OSLO, FOURTEEN, "invalid", None),
        (None, OSLO, [], "no_call", None),
        (None, OSLO, Reply(error="no grammar", status=400), "failed", None),
        ([OSLO], OSLO, OSLO, "right", None),
        ([], [], [], "right", None),
        ([OSLO], [], [], "no_call", None),
        ([OSLO], OSLO, BERGEN, "silently_wrong", "mask"),
        ([OSLO], BERGEN, BERGEN, "silently_wrong", "model"),
        ([], twice({"city": "Lisbon"}), {"city": "Lisbon"}, "silently_wrong", "model"),
        ([OSLO], twice(BERGEN), BERGEN | {"hourly": True}, "silently_wrong", "model"),  # it was wrong without the mask
        ([], FOURTEEN, SEVEN, "silently_wrong", "mask"),
        ([OSLO], COMMA, BERGEN, "silently_wrong", None),
    ],
)
def test_what_the_agent_gets_and_whose_doing_a_wrong_call_is(expected, loose, masked, word, doer):
    calls = None if expected is None else [{"name": "weather", "arguments": each} for each in expected]
    strict = turn(loose, masked, case=case_of(expected=calls))
    assert (strict.word, strict.doer) == (word, doer)


def test_a_harm_is_spelled_out():
    assert harm_text(turn(FOURTEEN, SEVEN).harms[0]) == "days 14 → 7"
    cut = turn(OSLO | {"note": "bring warm clothes"}, OSLO | {"note": "bring warm c"})
    assert harm_text(cut.harms[0]) == 'note cut to 12 characters of 18: "bring warm clothes" → "bring warm c"'
    long = turn(OSLO | {"note": "a" * 50 + " and more"}, OSLO | {"note": "a" * 50})
    assert harm_text(long.harms[0]) == 'note cut to 50 characters of 59, losing " and more"'
    assert harm_text(turn(OSLO, [("news", OSLO)]).harms[0]) == "called news in place of weather"


def test_a_lost_call_harms_every_tool_and_a_bent_value_only_its_own():
    both = [FOURTEEN, ("news", twice(OSLO))]
    bent = turn(both, [SEVEN, ("news", OSLO)])
    assert (bent.effect_on("weather"), bent.effect_on("news"), bent.effect) == ("harmed", "helped", "harmed")
    lost = turn(both, [FOURTEEN])
    assert (lost.effect_on("weather"), lost.effect_on("news")) == ("harmed", "harmed")


_SCALARS = st.sampled_from([None, True, 0, 3, 14, 2.5, "", "3", "Oslo", "Os", "celsius", "ORD-482913"])
_KEYS = st.sampled_from([*WEATHER["properties"], "other", "", "a/b", "0"])
_VALUES = st.recursive(_SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=2))
_ARGUMENTS = st.dictionaries(_KEYS, _VALUES, max_size=4)
_CALLS = st.lists(st.tuples(st.sampled_from(["weather", "news", "none"]), _ARGUMENTS | st.just(COMMA)), max_size=2)
_FORCED = st.sampled_from([None, (), ("}", ', "days'), ("city", "days"), ("3", "14"), ENCODING])


@given(_CALLS, _CALLS, _FORCED, st.none() | _ARGUMENTS)
def test_any_two_replies_get_an_effect_and_a_reply_never_harms_its_copy(loose, masked, forced, asked):
    case = case_of() if asked is None else trial_of(asked, valid=True)
    effect = turn(loose, masked, forced, case)
    assert all(harm_text(harm) for harm in effect.harms)
    assert bool(effect.harms) == any(effect.effect_on(tool) == "harmed" for tool in effect.tools)
    assert turn(loose, loose, case=case).effect in ("same", "unknown")
