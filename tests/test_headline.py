"""The benchmark on public data, with small files of our own in the formats of When2Call and BFCL."""

import json

import pytest

from benchmarks.headline_tables import COLUMNS, declines, table
from benchmarks.public_sets import BFCL_CATEGORIES, GROUPS, Sample, sampled_requests
from strictui.model.case import ExpectedCall
from strictui.util.errors import InputError
from tests.helpers import write_lines

FUNCTION = {"name": "oven.heat", "parameters": {"type": "dict", "properties": {"degrees": {"type": "float"}}}}
CALL = {"name": "oven.heat", "arguments": {"degrees": 180}}
KINDS = ("tool_call", "request_for_info", "cannot_answer")


def when2call_line(kind, question, tools=(FUNCTION,)):
    answers = {"tool_call": json.dumps(CALL)}
    offered = [json.dumps(tool) for tool in tools]
    return {"uuid": question, "question": question, "correct_answer": kind, "answers": answers, "tools": offered}


@pytest.fixture
def sample(tmp_path):
    """Samples sets that have six requests of each kind, and any further lines of When2Call's."""
    for category in BFCL_CATEGORIES:
        line = {"id": category, "question": "Heat it.", "function": [FUNCTION]}
        write_lines(tmp_path / f"BFCL_v4_{category}.json", [line | {"ground_truth": [{"oven.heat": {}}]}])

    def sampled(size, *more):
        lines = [when2call_line(kind, f"{kind} {number}") for kind in KINDS for number in range(6)]
        write_lines(tmp_path / "when2call.jsonl", [*lines, *more])
        return sampled_requests(tmp_path / "when2call.jsonl", tmp_path, Sample(size, bfcl=1, longest=1000))

    return sampled


def test_only_a_callable_request_expects_a_call(sample):
    by_group = {request.group: request.case for request in sample(1)}
    expected = [by_group[group].settings.expected for group in GROUPS[:3]]
    assert expected == [[ExpectedCall("oven_heat", {"degrees": 180})], [], []]
    schema = by_group[GROUPS[0]].tools["oven_heat"].schema
    assert schema == {"type": "object", "properties": {"degrees": {"type": "number"}}}


def test_a_larger_sample_adds_to_a_smaller_one(sample):
    small, large = ({request.case.prompt for request in sample(size)} for size in (2, 4))
    assert small < large


@pytest.mark.parametrize(
    "unusable", [when2call_line("tool_call", "No tools.", tools=()), when2call_line("tool_call", "Long. " * 200)]
)
def test_a_request_that_is_long_or_has_no_tools_is_not_drawn(sample, unusable):
    with pytest.raises(InputError, match="Only 6 requests of When2Call, callable can be used, and 7 are needed"):
        sample(7, unusable)


def test_a_line_of_another_set_is_refused_with_its_place(sample):
    with pytest.raises(InputError, match=r"19.*not a request of When2Call's"):
        sample(1, {"messages": []})


def lists(**cases):
    return {key: cases.get(key, []) for keys in COLUMNS.values() for key in keys}


OUTCOMES = {
    "loose": lists(right=[1], refused=[2, 3, 4]),
    "strict": lists(right=[1, 2], silently_wrong=[3, 4]),
    "guarded": lists(right=[1], declined=[2, 3, 4]),
}


def test_a_table_counts_only_its_own_cases():
    strict = list(table("Some", OUTCOMES, {1, 2, 3}))[3].split(" | ")
    assert strict[1:4] == ["2 (67%, 21-94)", "0 (0%, 0-56)", "1 (33%, 6-79)"]
    assert strict[7] == "+1 -0, p = 1.000"


def test_a_case_that_was_not_judged_gives_no_figure():
    with pytest.raises(SystemExit, match="Only 4 of 5"):
        list(table("Some", OUTCOMES, {1, 2, 3, 4, 5}))


def test_declines_are_of_the_possible_requests():
    line = declines(OUTCOMES, possible={1, 2, 3})
    assert (
        line.startswith("Guarded declined 2 (67%, 21-94) of 3 possible")
        and "right 1, invalid 0, silently wrong 1" in line
    )
