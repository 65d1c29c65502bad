"""Turns whose wording several tests look at."""

from hypothesis import strategies as st
from msgspec.structs import replace

from strictui.model.reply import Reply
from tests.checks.turns import (
    BERGEN,
    COMMA,
    CUT_OFF,
    IN_TEXT,
    OSLO,
    RUNAWAY,
    case_of,
    result,
    twice,
)
from tests.helpers import turn_of

CASE = case_of()
WORDS = Reply(text="It is cold.")
FAILED = Reply(error="The server is busy.", status=500)
FORTNIGHT = OSLO | {"days": 14}
ONE_DAY = OSLO | {"days": 1}


def lanes(case=CASE, **replies):
    """Each reply is as `result` takes it, or a dict with a `forced` token and any fields of the result."""
    results = {}
    for label, reply in replies.items():
        fields = dict(reply) if isinstance(reply, dict) and "reply" in reply else {"reply": reply}
        made = result(case, fields.pop("reply"), fields.pop("forced", None))
        results[label] = replace(made, **fields)
    return turn_of(case, **results)


def forcing(reply, *token):
    return {"reply": reply, "forced": token}


REPLIES = st.sampled_from(
    [OSLO, BERGEN, FORTNIGHT, ONE_DAY, {}, twice(OSLO), COMMA, CUT_OFF, RUNAWAY, IN_TEXT, WORDS, FAILED, Reply(), "[]"]
) | st.sampled_from(
    [[OSLO, BERGEN], [("news", OSLO)], [("other", OSLO)], {"city": {"name": "Oslo"}}, {"city": "Paris", "x": [{}]}]
)
