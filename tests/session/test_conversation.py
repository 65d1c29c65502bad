import pytest

from strictui.session.conversation import Conversation
from strictui.session.toolbox import Toolbox
from strictui.util.errors import InputError
from strictui.util.jsondata import with_value
from tests.helpers import case_for, judged, obj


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
