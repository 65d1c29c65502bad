import json

import pytest
from msgspec.structs import replace

from strictui.model.reply import Call, Reply
from strictui.model.tools import Tool
from strictui.report import conclusion as conclusions
from tests.fakes.xray import xray
from tests.helpers import case_for, evaluated, obj, turn_of

SCHEMA = obj(
    "region",
    order={"type": "string", "pattern": r"^ORD-\d+$"},
    amount={"type": ["number", "null"], "maximum": 500},
    region={"type": "string"},
)


def asking(prompt):
    case = case_for(SCHEMA, prompt)
    return case.with_tools([*case.tools.values(), Tool("other")])


CASE = asking("Refund 750 dollars of ORD-17, in Oslo.")


def result(amount, *, wanted=None, case=CASE, name="tool", level="typed", has_xray=True, **others):
    """A call whose amount was forced, if the model `wanted` another."""
    arguments = {"order": "ORD-17"} | others | ({} if amount == "absent" else {"amount": amount})
    text = f'<tool_call>\n{{"name": "{name}", "arguments": {json.dumps(arguments)}}}\n</tool_call>'
    pieces = [text]
    if wanted:
        head, value, tail = text.rpartition(str(amount))
        pieces = [head, (value, wanted), tail]
    judged = evaluated(case, Reply([Call(name, json.dumps(arguments))]), xray(*pieces) if has_xray else None)
    return replace(judged, levels={name: level} if level else {})


LOOSE = result(750, has_xray=False)
BENT = result(500, wanted="750")


def conclude(case, before, after, loose, levels=None):
    *_, judged_before, judged_after = turn_of(case, loose=loose, before=before, after=after).lanes
    return conclusions.conclude(judged_before, judged_after, levels)


def typed(after, before=BENT, loose=LOOSE, case=CASE):
    return conclude(case, before, after, loose, {"tool": "typed"})


def test_a_restored_value_is_cured_and_its_refusal_is_intended():
    conclusion = typed(result(750))
    assert conclusion.cured == ["amount is 750 again, as you asked."]
    assert (conclusion.not_cured, conclusion.unknown, conclusion.is_invalid_as_intended) == ([], [], True)
    assert conclusion.next_step == (
        "The call is now invalid, because 750 is above the maximum, 500. That is the cure working: "
        "your agent must validate the call, and send the error back or ask the user."
    )


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (result(500, wanted="750"), "amount is still forced"),
        (result(500), "amount is still 500, which is not in the conversation"),
        (result(900), "amount is now 900, but 900 is not in the conversation"),
        (result(17), "amount is now 17, and not 750 as you asked"),
        (result(None), "amount is now null, and not 750 as you asked"),
        (result("absent"), "amount is now left out, and not 750 as you asked"),
        (result(750, name="other"), "now calls other in place of tool"),
        (evaluated(CASE, Reply(text="I cannot.")), "made no call"),
        (evaluated(CASE, Reply(error="It broke.")), "The request failed: It broke."),
        (evaluated(CASE, Reply([Call("tool", '{"amount": 750')], finish_reason="length")), "token limit"),
    ],
)
def test_no_cure_is_claimed_that_was_not_seen(after, words):
    conclusion = typed(after)
    assert words in " ".join(conclusion.not_cured)
    assert (conclusion.cured, conclusion.is_invalid_as_intended) == ([], False)
    assert "cure working" not in conclusion.next_step


@pytest.mark.parametrize(("level", "words"), [("envelope", "held tool at envelope"), (None, "did not report")])
def test_typed_gets_no_credit_unless_the_probe_reported_it(level, words):
    conclusion = typed(result(750, level=level))
    assert words in conclusion.unknown[0]
    assert (conclusion.cured, conclusion.is_invalid_as_intended) == ([], False)


def test_without_an_xray_only_the_loose_reply_can_show_a_cure():
    after = result(750, has_xray=False)
    conclusion = typed(after, before=result(500, has_xray=False))
    assert conclusion.cured == ["amount is 750 again, as you asked."]
    assert conclusion.unknown == ["X-ray was unavailable, so whether a value is still forced is unknown."]
    assert typed(after, loose=None).cured == []
    assert typed(after, loose=replace(LOOSE, masked=True)).cured == []


def test_without_a_loose_reply_it_says_only_what_it_saw():
    cured = typed(result(750), loose=None).cured
    assert cured == ["amount is now 750, which is in the conversation, and nothing forced it."]
    assert typed(result(None), loose=None).cured == []


def test_a_repair_that_typed_gives_up_is_not_the_cure_working():
    conclusion = typed(result(750, order="17"))
    assert conclusion.cured == ["amount is 750 again, as you asked."]
    assert conclusion.not_cured == ['There is a new fault: "17" does not match ^ORD-\\d+$.']
    assert not conclusion.is_invalid_as_intended
    assert "cure working" not in conclusion.next_step


def test_a_value_that_the_fix_made_up_spoils_it():
    conclusion = typed(result(750, region="Paris"))
    assert conclusion.not_cured == [
        'A doubt remains about region: loose left this out, and "Paris" is not in the conversation.'
    ]
    assert not conclusion.is_invalid_as_intended


def test_a_key_that_comes_back_is_cured_and_the_agent_must_still_validate():
    case = asking("Refund 40 dollars of ORD-17, in Oslo.")
    whole = result(40, region="Oslo", case=case)
    conclusion = typed(whole, result(40, case=case, has_xray=False), replace(whole, masked=False), case)
    assert conclusion.cured == ['region is "Oslo" again, as you asked.']
    assert "must still validate each call" in conclusion.next_step


@pytest.mark.parametrize(("amount", "step"), [(None, "take null to mean"), ("absent", "amount is required, and miss")])
def test_a_made_up_value_that_is_gone_is_cured(amount, step):
    case = asking("Refund ORD-17.")
    loose = result("absent", case=case, has_xray=False)
    conclusion = conclude(case, result(300, case=case), result(amount, case=case), loose)
    assert "in place of 300, which you did not ask for" in conclusion.cured[0]
    assert step in conclusion.next_step


def test_a_failed_request_that_now_runs_is_cured_and_its_values_are_still_checked():
    conclusion = conclude(CASE, evaluated(CASE, Reply(error="No grammar.")), BENT, LOOSE)
    assert conclusion.cured == ["The request no longer fails."]
    assert "about amount" in conclusion.not_cured[0]
    assert "validation will not stop it" in conclusion.next_step


def test_a_failed_request_that_now_runs_with_another_value_than_was_asked_is_not_clean():
    conclusion = conclude(CASE, evaluated(CASE, Reply(error="No grammar.")), result(17), LOOSE)
    assert conclusion.not_cured == ["amount is 17, and not 750 as you asked."]


def test_calls_are_matched_whatever_their_order():
    def both(*results):
        return evaluated(CASE, Reply([Call(each.calls[0].name, each.calls[0].arguments) for each in results]))

    other = result(17, name="other")
    conclusion = conclude(CASE, both(BENT, other), both(other, LOOSE), both(LOOSE, other))
    assert conclusion.cured == ["amount, in call 2, is 750 again, as you asked."]
    assert conclude(CASE, both(BENT, other), both(LOOSE), LOOSE).not_cured == ["The reply now lacks a call to other."]
