"""The sentence on a turn."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strictui.model.reply import CANCELLED, Reply
from strictui.report.summary import summarise
from strictui.report.turn import TurnView
from tests.checks.turns import (
    BERGEN,
    COMMA,
    CUT_OFF,
    ENCODING,
    OSLO,
    RUNAWAY,
    twice,
)
from tests.report.turns import FAILED, FORTNIGHT, ONE_DAY, REPLIES, WORDS, forcing, lanes

SENTENCES = [
    ({"loose": OSLO, "strict": OSLO}, "✓ Loose and strict made the same valid call."),
    ({"loose": twice(OSLO), "strict": OSLO}, "✓ Strict fixed the encoding, and changed no value."),
    ({"loose": twice(OSLO), "strict": forcing(OSLO, *ENCODING)}, "✓ Strict fixed the encoding, and changed no value."),
    (
        {"loose": FORTNIGHT, "strict": ONE_DAY},
        "⚠ Strict made the call valid by changing 1 value that you asked for: days 14 → 1.",
    ),
    (
        {"loose": FORTNIGHT, "typed": FORTNIGHT, "strict": ONE_DAY},
        "⚠ Strict made the call valid by changing 1 value that you asked for: days 14 → 1;"
        " typed kept what the model wrote.",
    ),
    (
        {"loose": FORTNIGHT, "typed": ONE_DAY, "strict": ONE_DAY},
        "⚠ Strict made the call valid by changing 1 value that you asked for: days 14 → 1.",
    ),
    (
        {"loose": twice(OSLO | {"days": 3}), "strict": OSLO},
        "⚠ Strict made the call valid, but dropped 1 value that you asked for: days dropped (was 3).",
    ),
    (
        {"loose": OSLO | {"order": "482913"}, "strict": OSLO | {"order": "ORD-482913"}},
        '✓ Strict made the call valid, with 1 change: order "482913" → "ORD-482913".',
    ),
    (
        {"loose": OSLO, "typed": BERGEN, "strict": OSLO},
        "⚠ Loose and strict made the same valid call; typed made it worse.",
    ),
    (
        {"loose": OSLO, "closed": OSLO, "draft": BERGEN},
        '⚠ The draft lane changed 1 value that you asked for: city "Oslo" → "Bergen".',
    ),
    (
        {"loose": FORTNIGHT, "strict": FORTNIGHT},
        "✗ Strict made an invalid call: days 14 is above the maximum, 7; loose has the same values.",
    ),
    (
        {"loose": {"city": "Paris"}, "strict": {"city": "Paris"}},
        "⚠ Loose and strict made the same valid call, but both lanes gave a value for city "
        "that is not in the conversation; that is the model's doing, not the mask's.",
    ),
    (
        {"loose": FORTNIGHT, "strict": forcing(ONE_DAY, "Oslo", "Rome")},
        "⚠ Strict made the call valid by changing 1 value that you asked for: days 14 → 1; it also forced 1 value.",
    ),
    ({"loose": OSLO, "strict": [("news", OSLO)]}, "⚠ Strict called news in place of weather."),
    ({"loose": [OSLO, BERGEN], "strict": OSLO}, "⚠ Strict lost a call to weather."),
    ({"loose": OSLO, "strict": [OSLO, BERGEN]}, "⚠ Strict added a call to weather."),
    ({"loose": OSLO, "strict": WORDS}, "⚠ Strict answered in words, where loose called weather."),
    ({"loose": WORDS, "strict": OSLO}, "⚠ Strict called weather, where loose answered in words."),
    ({"loose": WORDS, "strict": WORDS}, "○ Loose and strict both answered in words, and made no call."),
    ({"loose": OSLO, "strict": RUNAWAY}, "✗ Strict gave no usable reply: the model looped on whitespace."),
    ({"loose": OSLO, "strict": FAILED}, "✗ The request failed only in strict: The server is busy."),
    ({"loose": FAILED, "strict": FAILED}, "✗ Every lane's request failed: The server is busy."),
    (
        {"loose": OSLO, "strict": Reply(error=CANCELLED)},
        "○ The turn was cancelled before every lane had answered.",
    ),
    (
        {"loose": CUT_OFF, "strict": CUT_OFF},
        "○ The tokens ran out with the mask and without it, so this turn shows nothing of the mask.",
    ),
    (
        {"loose": OSLO, "strict": {"reply": OSLO, "masked": False}},
        "⚠ Strict made a valid call; no mask ran, so nothing was enforced.",
    ),
    (
        {"loose": OSLO, "strict": forcing(BERGEN)},
        "○ Strict made a valid call; it differs from loose by chance, since the mask forced no token.",
    ),
    (
        {"loose": COMMA, "strict": forcing(OSLO, *ENCODING)},
        "✓ Strict made a valid call, where loose's cannot be read; the mask forced no value.",
    ),
    (
        {"strict": OSLO},
        "○ Strict made a valid call; with no loose lane and no X-ray of its values, what the mask changed is unknown.",
    ),
    ({"strict": forcing(OSLO)}, "✓ Strict made a valid call; the mask forced no value."),
    ({"strict": forcing(ONE_DAY, "1}", "14")}, '⚠ Strict forced 1 value: days: the model wanted "14…" (99.0%).'),
    (
        {"loose": {"reply": OSLO, "masked": True}, "strict": OSLO},
        "○ Strict made a valid call; loose was masked too, so what the mask changed is unknown.",
    ),
    ({"loose": {}}, "✗ Loose made an invalid call: city is required, and missing."),
    ({"loose": [OSLO, BERGEN]}, "✓ Loose made 2 valid calls."),
]


@pytest.mark.parametrize(("replies", "expected"), SENTENCES)
def test_the_sentence_says_what_happened(replies, expected):
    summary = summarise(lanes(**replies))
    assert f"{summary.mark} {summary.text}" == expected


def test_a_difference_that_does_not_come_again_is_noise():
    summary = summarise(lanes(loose=OSLO, strict=BERGEN, loose_again=OSLO, strict_again=OSLO))
    assert summary.tone == "unknown" and "asking again did not repeat it" in summary.text


@given(REPLIES, REPLIES, st.sampled_from([None, ()]), st.sampled_from([None, True, False]))
def test_no_turn_is_good_unless_a_run_would_agree_and_no_finding_is_left_out(loose, strict, forced, masked):
    turn = lanes(loose=loose, strict={"reply": strict, "forced": forced, "masked": masked})
    results = turn.results
    if summarise(turn).tone == "good":
        assert turn.lane("strict").effect in ("same", "helped")
        assert results[1].outcome == "valid" and not results[1].doubts

    for lane, each in enumerate(results):
        shown = each.findings_of(None)
        for call in TurnView(turn).calls:
            shown += call.lanes[lane].findings if call.lanes[lane] else []
            shown += [finding for row in call.fields for finding in row.values[lane].findings]
        assert sorted(map(repr, shown)) == sorted(map(repr, each.findings))
