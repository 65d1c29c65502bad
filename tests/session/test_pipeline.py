"""What `evaluate` makes of an observation, with no server behind it."""

import pytest
from msgspec import UNSET
from msgspec.structs import replace

from strictui.api.http import ProbeStatus
from strictui.lanes.base import AS_IS, LOOSE, STRICT, Answer
from strictui.lanes.follow_ups import DRAFT
from strictui.model.case import ToolChoice
from strictui.model.figures import MaskCost, RequestFigures, Xray
from strictui.model.reply import Call, Reply
from strictui.model.tools import Tool
from strictui.report.words import NO_PROBE
from strictui.session.evaluate import Column, Observation, evaluate
from strictui.session.server import Proof, Server
from tests.fakes.xray import xray
from tests.helpers import case_for, evaluated, found, obj, settings

CASE = case_for(obj(n={"type": "integer"}), "Take 7.")
REPLY = Reply([Call("tool", '{"n": 7}')])
FAILED = Reply(error="refused")
MASKED = RequestFigures(masked=True)
FREE = RequestFigures(masked=False)
MAYBE_MASKED = "It may be masked all the same"
STILL_MASKED = "It was masked all the same"
NOT_MASKED = "No mask ran, so nothing was enforced"


def column(lane, *, probe=True, proof="unverified"):
    server = Server(None, "model", probe=ProbeStatus({}, {}, []) if probe else None, proof=Proof(proof))
    return Column(lane.name, server, lane)


def observed(*figures, case=CASE, reply=REPLY, **options):
    """The result of a lane that made one request for each of `figures`."""
    attempts = [replace(reply, figures=each) for each in figures]
    return evaluate(case, Observation(Answer(reply), attempts, **options))


def costing(steps, ms, **others):
    stages = dict.fromkeys(["compile_ms", "fill_ms", "accept_ms", "apply_ms", "total_ms"], ms)
    return MaskCost(steps=steps, **stages | others)


def openings(result):
    return [caveat.partition(":")[0] for caveat in result.caveats]


@pytest.mark.parametrize(
    ("figures", "masked"),
    [([FREE, MASKED, None], True), ([FREE, FREE], False), ([FREE, None], None), ([None], None), ([], None)],
)
def test_whether_a_mask_ran_in_any_request(figures, masked):
    assert observed(*figures).masked is masked


@pytest.mark.parametrize(
    ("costs", "total"),
    [
        ([], None),
        ([costing(2, 1), None], None),
        ([costing(2, UNSET, compile_ms=None, total_ms=1)], costing(2, UNSET, compile_ms=None, total_ms=1)),
        ([costing(2, 1, fill_us_p50=5), costing(0, None)], costing(2, 1, fill_us_p50=5)),
        ([costing(0, 0), costing(0, 0)], costing(0, 0, tokens=0)),
        ([costing(2, 1, fill_us_p50=5), costing(3, 2, fill_us_p50=9)], costing(5, 3, tokens=5, fill_us_p50=9)),
        ([costing(0, 1, tokens=200), costing(3, 2, tokens=40)], costing(3, 3, tokens=240)),
        (
            [costing(2, 1), costing(3, 2, fill_ms=UNSET, apply_ms=None)],
            costing(5, 3, tokens=5, fill_ms=None, apply_ms=None),
        ),
    ],
)
def test_the_masks_cost_adds_up_over_the_requests_that_had_one(costs, total):
    assert observed(*(RequestFigures(mask=cost) for cost in costs)).mask == total


def test_the_lanes_caveats_come_first_and_each_missing_figure_is_explained_once():
    attempt = replace(REPLY, figures=RequestFigures(unavailable={"fill": "it is old", "apply": "it is old"}))
    result = evaluate(CASE, Observation(Answer(REPLY, caveats=["Mind."]), [attempt]))
    assert result.caveats == ["Mind.", "Some mask figures are n/a, because it is old."]


@pytest.mark.parametrize(
    ("figures", "reply", "why"),
    [
        ([FREE], REPLY, "no mask ran"),
        ([None], FAILED, "the request failed"),
        ([RequestFigures(unavailable={"xray": "it is old", "fill": "it is odd"})], REPLY, "it is old"),
        ([None], REPLY, NO_PROBE),
        ([], REPLY, NO_PROBE),
    ],
)
def test_a_missing_xray_says_why(figures, reply, why):
    assert observed(*figures, reply=reply, xray_asked=True).xray == Xray([], why)


def test_the_xray_is_the_last_requests_and_only_there_if_asked_for():
    figures = [FREE, *(RequestFigures(xray=Xray([], name)) for name in ("second", "last"))]
    assert observed(*figures, xray_asked=True).xray.unavailable == "last"
    assert observed(*figures).xray is None


@pytest.mark.parametrize(
    ("place", "figures", "masked", "caveats"),
    [
        (column(STRICT), MASKED, True, []),
        (column(STRICT), FREE, False, [NOT_MASKED]),
        (column(STRICT, probe=False, proof="enforced"), None, None, []),
        (column(AS_IS), MASKED, True, []),
        (column(AS_IS), FREE, False, []),
        (column(LOOSE), FREE, False, []),
        (column(LOOSE), MASKED, True, [STILL_MASKED]),
        (column(LOOSE, proof="enforced"), None, None, []),
        (column(LOOSE, probe=False), None, None, [MAYBE_MASKED]),
        (column(LOOSE, probe=False, proof="not_enforced"), None, None, []),
        (column(LOOSE, probe=False, proof="enforced"), None, True, [STILL_MASKED]),
        (column(LOOSE, probe=False, proof="envelope_only"), None, True, [STILL_MASKED]),
        (column(LOOSE, probe=False, proof="enforced"), FREE, False, []),
    ],
)
def test_a_mask_that_is_not_what_the_lane_means_gets_a_caveat(place, figures, masked, caveats):
    result = observed(figures, column=place)
    assert (result.masked, openings(result)) == (masked, caveats)


def test_a_required_call_may_be_masked_on_a_server_that_masks_nothing_else():
    case = CASE.with_params(tool_choice=ToolChoice("required"))
    result = observed(None, case=case, column=column(LOOSE, probe=False, proof="not_enforced"))
    assert openings(result) == [MAYBE_MASKED]


@pytest.mark.parametrize(
    ("case", "reply"),
    [(CASE, FAILED), (CASE.without_tools(), REPLY), (CASE.with_params(tool_choice=ToolChoice("none")), REPLY)],
)
def test_no_mask_is_missed_where_there_was_nothing_to_mask(case, reply):
    assert observed(FREE, case=case, reply=reply, column=column(STRICT)).caveats == []


@pytest.mark.parametrize(
    ("place", "marked", "same_prompt"),
    [
        (None, True, True),
        (column(STRICT), True, True),
        (column(STRICT, probe=False), False, False),
        (column(DRAFT), False, False),
        (column(AS_IS), False, True),
        (column(AS_IS), True, False),
    ],
)
def test_whether_the_model_saw_the_loose_lanes_prompt(place, marked, same_prompt):
    case = CASE.with_tools([Tool("tool", strict=True if marked else None), Tool("unmarked")])
    assert observed(None, case=case, column=place).same_prompt is same_prompt


def test_a_result_bears_its_columns_label():
    assert observed(None, column=column(STRICT)).label == "strict"
    assert observed(None).label == "as_is"


def test_the_shape_is_judged_against_the_case_that_the_lane_gives():
    answer = Answer(REPLY, shape_case=case_for(obj(n={"maximum": 5})))
    assert evaluate(CASE, Observation(answer, [REPLY])).outcome == "invalid"


def test_the_findings_of_shape_come_before_those_of_values():
    case = case_for(obj(n={"maximum": 5}), "Take 7.").with_settings(settings(expected=[]))
    result = evaluated(case, Reply([Call("tool", '{"n": 9}')]), xray('"tool" {"n": ', ("9", "7"), "}"))
    assert [code for code, _ in found(result.findings)] == ["schema", "forced", "ungrounded", "unexpected"]


def test_a_failed_request_has_no_findings_of_values():
    assert evaluated(CASE.with_settings(settings(expected="any")), FAILED).findings == []
