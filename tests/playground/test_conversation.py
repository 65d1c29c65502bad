import json

import pytest
from msgspec.structs import replace

from strictui.model.reply import Call, Reply
from strictui.playground.conversation import TURNS_IN_MEMORY, Conversation, Turn
from strictui.playground.toolbox import Toolbox
from strictui.util.errors import InputError
from strictui.util.jsondata import with_value
from tests.helpers import case_for, evaluated, judged, obj


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [
        ("/0/outcome", "fine", "results.0.outcome"),
        ("/0/calls/0/arguments", {"a": 1}, "results.0.calls.0.arguments"),
        ("/0/findings/0/call", 5, "results.0.findings"),
        ("/0/mask", {}, "results.0.mask"),
        ("/0/xray", {"tokens": [None], "unavailable": None}, "results.0.xray.tokens.0"),
    ],
)
def test_a_saved_turn_that_was_edited_wrongly_is_refused_by_its_place(path, value, named):
    case, saved = case_for(obj(a={})), [judged(obj(a={}), {}).to_json(with_wire=True)]
    conversation = Conversation(Toolbox("none", []))
    kept = conversation.reopen([case.with_saved_results(saved)])
    with pytest.raises(InputError, match=f"Turn 2: strictui.{named} is damaged"):
        conversation.reopen([case, case.with_saved_results(with_value(saved, path, value))])
    assert list(conversation.turns) == [kept]


def talking():
    return Conversation(Toolbox("mine", list(case_for(obj(a={})).tools.values())))


def answered(conversation, typed, strict, loose=None):
    """Sends what was typed, and gives the lanes these replies."""
    case = conversation.case_after(typed)
    replies = {"loose": loose or strict, "strict": strict}
    turn = Turn(case, [replace(evaluated(case, reply), label=label) for label, reply in replies.items()])
    conversation.arrive_at(turn)
    return turn


def calls(conversation, *values):
    name = conversation.toolbox.tools[0].name
    return Reply([Call(name, json.dumps({"a": value})) for value in values])


def said(case):
    return [message.text or message.calls[0].arguments for message in case.messages]


def test_it_continues_after_words_with_the_settings_changed_since_and_starts_afresh_after_a_call():
    conversation = talking()
    answered(conversation, "Set it", Reply(text="Which?"), loose=Reply(text="What?"))
    conversation.template = conversation.template.with_params(temperature=1)
    turn = answered(conversation, "That", calls(conversation, 1))
    assert (said(turn.case), turn.case.params.temperature) == (["Set it", "Which?", "That"], 1)
    assert said(conversation.case_after("Next")) == ["Next"]


def test_each_call_gets_its_result_and_later_calls_ask_for_theirs():
    conversation = talking()
    turn = answered(conversation, "Both", calls(conversation, 1, 2), loose=calls(conversation, 3, 4))
    for _ in range(2):
        conversation.go_on_from(turn)
    assert conversation.case_after("first") is None
    turn = answered(conversation, "second", calls(conversation, 5))
    assert [message.role for message in turn.case.messages] == ["user", "assistant", "tool", "tool"]
    assert (json.loads(said(turn.case)[1]), said(turn.case)[2:]) == ({"a": 3}, ["first", "second"])
    assert conversation.continuation.reply.label == "loose"
    assert conversation.continuation.unanswered_call.decoded == {"a": 5}


def test_a_turn_that_failed_loses_no_history():
    conversation = talking()
    answered(conversation, "Hi", Reply(text="Hello"))
    answered(conversation, "Again", Reply(error="lost"))
    assert said(conversation.case_after("Again")) == ["Hi", "Hello", "Again"]


def test_a_prompt_replaces_the_last_one_of_a_turn_that_was_opened():
    other = talking()
    answered(other, "Hi", Reply(text="Hello"))
    turn = answered(other, "Set it", calls(other, 1))
    conversation = talking()
    conversation.rewind(turn.case)
    conversation.arrive_at(turn)
    assert said(answered(conversation, "Set that", calls(other, 2)).case) == ["Hi", "Hello", "Set that"]
    assert said(conversation.case_after("Set this")) == ["Hi", "Hello", "Set this"]


def test_a_conversation_longer_than_the_app_holds_is_saved_whole():
    cases = [case_for(obj(), f"Turn {number}.") for number in range(TURNS_IN_MEMORY + 5)]
    conversation = Conversation(Toolbox("none", []))
    conversation.reopen(cases[:-2])
    for case in cases[-2:]:
        conversation.record(Turn(case, []))
    assert len(conversation.turns) == TURNS_IN_MEMORY
    assert [json.loads(line)["messages"] for line in conversation.lines()] == [
        each.request["messages"] for each in cases
    ]
