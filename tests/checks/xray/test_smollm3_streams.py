"""What SmolLM3-3B really streamed in the strict lane on vLLM 0.32, each with its request and the probe's figures.

The two whose names end in "text" came from a server with no reasoning parser.
"""

import json

import pytest
from msgspec.structs import replace

from strictui.api.cases import case_from
from strictui.lanes.base import Answer
from strictui.model.figures import RequestFigures
from strictui.report.words import value_verdict, verdict
from strictui.session.evaluate import Observation, evaluate
from tests.helpers import DATA, found, read_reply

STREAMS = DATA / "smollm3"


def result_of(name):
    case = case_from(json.loads((STREAMS / f"{name}.request.json").read_text()), name)
    figures = RequestFigures.from_json(json.loads((STREAMS / f"{name}.figures.json").read_text()))
    reply = replace(read_reply((STREAMS / f"{name}.sse").read_bytes()), figures=figures)
    return evaluate(case, Observation(Answer(reply), [reply], xray_asked=figures.xray is not None))


def test_a_token_that_was_forced_after_a_thought_is_tied_to_its_argument():
    result = result_of("forced-after-thought")
    assert result.outcome == "valid" and result.reasoning
    assert found(result.findings) == [("forced", "/order_id"), ("ungrounded", "/order_id")]
    assert result.findings[0].message.startswith('the model wanted it to end at "ORD-48291"')
    assert {token.path for token in result.xray.tokens if token.finding == "forced"} == {"/order_id"}
    assert result.mask.steps < result.mask.generated_tokens == result.usage.completion_tokens


def test_quotes_that_the_grammar_blocked_are_forced():
    result = result_of("quotes-without-thought")
    assert result.calls[0].decoded["text"] == "Say 'hi' to Bo"
    assert found(result.findings) == [("forced", "/text")]


def test_a_call_is_found_after_a_thought_in_the_text_that_repeats_its_values():
    result = result_of("thought-in-text")
    assert (result.outcome, value_verdict(result)) == ("valid", "nothing forced")
    assert found(result.findings) == [("thought_in_text", None)]


@pytest.mark.parametrize(
    ("name", "codes"), [("cut-in-reasoning", ["truncated"]), ("cut-in-text", ["truncated", "thought_in_text"])]
)
def test_a_thought_that_was_cut_off_says_so(name, codes):
    result = result_of(name)
    assert str(verdict(result.word)) == "! failed" and [finding.code for finding in result.findings] == codes
