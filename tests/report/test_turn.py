"""The one view of a turn: what it says of each lane, whoever paints it."""

from hypothesis import given

from strictui.model.levels import GuardOutcome
from strictui.model.reply import Reply
from strictui.model.result import Step
from strictui.report.turn import TurnView, lone_view
from strictui.report.words import verdict
from tests.checks.turns import BERGEN, CUT_OFF, OSLO, twice
from tests.report.turns import CASE, FAILED, FORTNIGHT, ONE_DAY, REPLIES, forcing, lanes


def last_lane(**replies):
    return TurnView(lanes(**replies)).lanes[-1]


def said(lines):
    return ["  " * line.depth + str(line) for line in lines]


def test_a_transcript_has_what_went_wrong_first_and_each_finding_under_its_call():
    talk = Reply(text="Here.", reasoning="Hmm", calls=lanes(loose=[FORTNIGHT, BERGEN]).results[0].calls)
    lane = last_lane(draft={"reply": talk, "steps": [Step("draft", "A first\ntry")], "caveats": ["It asks twice."]})
    assert said(lane.transcript()) == [
        "▸ reasoning, 3 characters",
        "draft: A first try",
        "Here.",
        'weather: {"city": "Oslo", "days": 14}',
        "  ✗ days: 14 is above the maximum, 7",
        'weather: {"city": "Bergen"}',
        "· It asks twice.",
    ]
    assert said(last_lane(strict=FAILED).transcript()) == ["! The server is busy."]


def test_a_reply_marks_each_value_that_is_harmed_invalid_or_different():
    loose, strict = TurnView(lanes(loose=FORTNIGHT, strict=forcing(ONE_DAY, "}", "4"))).lanes
    assert said(loose.reply) == ["weather", '  city: "Oslo"', "  ✗ days: 14"]
    assert said(strict.reply) == ["weather", '  city: "Oslo"', "  ⚠ days: 1"]
    assert (loose.effect, strict.effect.text.partition(";")[0]) == (None, "harmed: days 14 → 1")
    assert said(last_lane(loose=FORTNIGHT, strict=OSLO).reply)[-1] == "  ⚠ days: left out"
    assert said(last_lane(loose=OSLO, strict=[("news", OSLO)]).reply)[0] == "≠ news"
    assert said(last_lane(loose=CUT_OFF).reply) == ["weather", '  ✗ {"city": "Os']


def test_a_long_call_keeps_its_marked_values_and_counts_the_rest():
    many = {"city": "Oslo", "stops": [{f"key{number}": None for number in range(100)}]}
    lines = said(last_lane(loose=many | {"days": 14}, strict=many | {"days": 1}).reply)
    assert lines[-2:] == ["  ⚠ days: 1", "  … and 61 more values"]


def test_the_effect_of_a_mask_is_never_clean_where_it_is_unknown():
    assert str(last_lane(loose=twice(OSLO), strict=OSLO).effect) == "helped"
    assert str(last_lane(loose=OSLO, strict=OSLO).effect) == "did no harm"
    assert str(last_lane(strict=OSLO).effect).startswith("unknown, because no readable reply or X-ray")


def test_a_doubt_that_loose_has_too_is_told_once_as_the_models_doing():
    lane = last_lane(loose={"city": "Paris"}, strict={"city": "Paris"})
    assert said(lane.remarks) == ["= city: as in loose, so that is the model's doing, not the mask's"]


def test_a_valid_reply_with_a_doubt_does_not_look_clean():
    assert (str(verdict("valid")), str(verdict("valid", is_doubted=True))) == ("✓ valid", "⚠ valid")
    assert str(verdict("invalid", is_doubted=True)) == "✗ invalid"


def test_a_call_that_the_guard_held_back_is_beside_the_others_but_not_in_the_reply():
    written = Reply(calls=lanes(loose=FORTNIGHT).results[0].calls)
    held = {
        "reply": Reply(text="I did not call it."),
        "guard": GuardOutcome("declined", ["why"]),
        "attempts": [written],
    }
    turn = TurnView(lanes(loose=FORTNIGHT, guarded=held))
    assert [value.text() for value in turn.calls[0].values_of(1)] == ['"Oslo"', "14"]
    assert (str(turn.lanes[1].verdict), said(turn.lanes[1].reply)) == ("⊘ declined", ["I did not call it."])


@given(REPLIES)
def test_a_reply_by_itself_tells_every_error(reply):
    result = lanes(strict=reply).results[0]
    lane = lone_view(CASE, result)
    for lines in (lane.transcript(), lane.remarks):
        told = [line.text for line in lines if line.tone == "bad"]
        assert set(told) >= {finding.message for finding in result.findings if finding.severity == "error"}
        assert bool(told) == (result.outcome in ("invalid", "error"))
