"""The gates, on whole runs of a scripted server. None passes on what was not observed."""

import json
from pathlib import Path

import pytest

from strictui.model.case import CONTROL
from strictui.model.tools import tools_text
from strictui.probe.policy import Policy
from tests.fakes.server import Reply, is_proof, prompt_of
from tests.helpers import write_lines
from tests.runs.bench.weather import ALL_LANES, FINE, FOURTEEN, OSLO, SEVEN, case_of, level_of, number_of, weather
from tests.ui import clinic

DUE = [{"name": "get_weather", "arguments": OSLO}]
WRONG = weather({"city": "Bergen"})
WORDS = Reply(text="I cannot.")
REFUSED = Reply(status=400, text="no")
TWICE = json.dumps(json.dumps(OSLO))


@pytest.fixture
def bench(cli, server):
    """Benches 30 turns. Every lane is right, but where `odd` gives a lane's answer to the first `turns` of them."""

    def run(*options, turns=0, expected=DUE, **odd):
        server.script = lambda body: odd.get(level_of(body), FINE) if number_of(body) < turns else FINE
        path = write_lines(Path("suite.jsonl"), [case_of(n, expected=expected).to_json() for n in range(30)])
        done = cli("bench", path, "--url", server.url, *options)
        return done.status, done.err.strip().splitlines()[-1].partition("the gate: ")[2]

    return run


@pytest.mark.parametrize(
    ("gate", "strict", "turns", "status", "said"),
    [
        (("--min-right", 0.9), WRONG, 3, 0, "the strict lane got 27 right in 30 cases that expected a call."),
        (("--min-right", 0.9), WRONG, 4, 1, "which is 0.867, below 0.9"),
        (("--min-right", 0.9), WORDS, 4, 1, "below 0.9"),
        (("--min-right", 0.5), REFUSED, 4, 1, "over a tenth is unknown: 4 of 30 turns"),
        (("--max-wrong", 3), WRONG, 3, 0, "the strict lane was silently wrong in 3 of 30 turns."),
        (("--max-wrong", 3), WRONG, 4, 1, "and the limit is 3"),
        (("--max-wrong", 0), REFUSED, 3, 0, "with nothing known of 3"),
        (("--max-wrong", 0), REFUSED, 4, 1, "because the requests failed"),
        (("--max-wrong", 0), weather(TWICE), 30, 1, "made no valid call to get_weather in its 30 turns"),
        (("--max-wrong", 0), WORDS, 30, 1, "made no valid call to get_weather"),
        (("--min-schema-accuracy", 0.99), WORDS, 3, 0, "with nothing known of 3"),
        (("--min-schema-accuracy", 0.99), WORDS, 29, 1, "because it made no call where one was due"),
        (("--min-right", 0.5, "--max-wrong", 0), WRONG, 1, 1, "and the limit is 0"),
    ],
)
def test_a_gate_holds_a_lane_to_its_limit(bench, gate, strict, turns, status, said):
    got_status, clause = bench(*gate, strict=strict, turns=turns)
    assert got_status == status and said in clause


@pytest.mark.parametrize(("turns", "status"), [(3, 0), (4, 1), (29, 1)])
def test_no_harm_is_not_shown_where_over_a_tenth_of_the_requests_failed(bench, turns, status):
    assert bench("--max-harm", 0, loose=REFUSED, strict=REFUSED, turns=turns)[0] == status


def test_calls_that_strict_lost_on_traffic_count_against_its_accuracy(bench):
    assert bench("--min-schema-accuracy", 0.99, strict=WORDS, turns=29, expected=None)[0] == 1


@pytest.mark.parametrize("gate", [("--min-right", 0), ("--max-wrong", 30)])
def test_a_gate_on_outcomes_cannot_pass_with_no_expected_calls(bench, gate):
    status, clause = bench(*gate, expected=None)
    assert status == 1 and "Use a trial, or --max-harm" in clause


def test_a_gate_on_outcomes_judges_the_recommended_policy_unless_a_lane_is_named(bench):
    lanes = {"loose": FOURTEEN, "typed": FOURTEEN, "strict": SEVEN, "turns": 2}
    assert bench(*ALL_LANES, "--max-wrong", 0, **lanes) == (
        0,
        "the recommended policy was silently wrong in 0 of 30 turns.",
    )
    assert bench(*ALL_LANES, "--max-wrong", 0, "--gate-lane", "strict", **lanes)[0] == 1
    assert bench(*ALL_LANES, "--max-harm", 0, **lanes)[0] == 1


def test_a_deployed_policy_does_not_pass_with_a_tool_whose_every_call_is_invalid(cli, server):
    server.policy = Policy("strict", {"get_news": "envelope"})
    server.script = lambda body: Reply([("get_news", TWICE)]) if number_of(body) < 2 else FINE
    path = write_lines(Path("suite.jsonl"), [case_of(number).to_json() for number in range(30)])
    done = cli("bench", path, "--url", server.url, "--lanes", "loose,as_is", "--max-harm", 0)
    assert done.status == 1 and "the as_is lane made no valid call to get_news in its 2 turns" in done.err


@pytest.fixture
def trial(cli, server):
    server.script = clinic.clinic_model
    Path("tools.json").write_text(tools_text(clinic.TOOLS[:2]))
    return lambda *options: cli("trial", "--tools", "tools.json", "--url", server.url, *options)


@pytest.mark.parametrize("gate", [("--max-harm", 99), ("--max-wrong", 99)])
def test_a_trial_does_not_pass_where_every_tempting_case_failed(trial, server, gate):
    controls = {case.prompt for case in clinic.CASES if case.settings.schema_trial.kind == CONTROL}
    assert trial(*gate).status == 0
    server.script = lambda body: clinic.clinic_model(body) if is_proof(body) or prompt_of(body) in controls else REFUSED
    done = trial(*gate)
    assert done.status == 1 and "over a tenth is unknown" in done.err


def test_a_part_of_a_trial_does_not_pass(trial):
    done = trial("--max-wrong", 0, "--limit", 3)
    assert done.status == 1 and "only a part of the trial of set_dose" in done.err


@pytest.mark.parametrize("option", ["--min-right", "--min-schema-accuracy"])
def test_a_share_that_is_no_number_is_refused(trial, server, option):
    assert trial(option, "nan").status == 2 and not server.requests
