import json

import pytest
from msgspec.structs import replace

from strictui.checks.turn.judged_turn import judge_turn
from strictui.model.reply import Call, Reply
from strictui.playground.fix_trial import FixTrial
from strictui.report.words import value_verdict
from strictui.runs.bench.counts import RunCounts
from strictui.runs.store.runs import StoredCase
from strictui.session.asking import ask_lanes
from tests.fakes import server as fake
from tests.helpers import case_for, evaluated, found, obj

SCHEMA = obj(
    *("force", "reason", "limit", "kind", "options"),
    name={"type": "string"},
    namespace={"enum": ["dev", "staging", "prod"]},
    force={"type": "boolean"},
    reason={"type": ["string", "null"]},
    limit={"default": 10},
    kind={"const": "Deployment"},
    options={"type": "object"},
)
CASE = case_for(SCHEMA, "Scale checkout.")
LOOSE = {"name": "checkout"}
PROD = LOOSE | {"namespace": "prod"}
WARNED = [("ungrounded", "/namespace")]


def result(label, arguments, case=CASE):
    return replace(evaluated(case, Reply([Call("tool", json.dumps(arguments))])), label=label)


@pytest.mark.parametrize(
    ("prompt", "added", "paths"),
    [
        ("", {"namespace": "prod"}, ["/namespace"]),
        ("", {"force": True}, ["/force"]),
        ("", {"reason": "Traffic is high"}, ["/reason"]),
        ("", {"limit": 5}, ["/limit"]),  # it has one warning, not two
        ("", {"options": {"wait": True, "zone": "checkout"}}, ["/options/wait"]),
        ("It is in production.", {"namespace": "prod"}, []),
        ("Force it.", {"force": True}, []),
        ("Traffic is high.", {"reason": "Traffic is high"}, []),
        ("", {"reason": None, "limit": 10, "kind": "Deployment", "options": {}}, []),
    ],
)
def test_a_key_that_strict_added_is_a_warning_unless_it_was_named(prompt, added, paths):
    case = case_for(SCHEMA, f"Scale checkout. {prompt}")
    _, strict = judge_turn(case, [result("loose", LOOSE, case), result("strict", LOOSE | added, case)]).results
    assert found(strict.findings, "warning") == [("ungrounded", path) for path in paths]
    assert not any(path in paths for _, path in found(strict.findings, "note"))


def test_an_optional_choice_that_loose_made_too_stays_a_note():
    case = case_for(SCHEMA | {"required": ["name"]}, "Scale checkout.")
    _, strict = judge_turn(case, [result("loose", PROD, case), result("strict", PROD, case)]).results
    assert (found(strict.findings, "note"), strict.doubts) == (WARNED, 0)


def test_loose_need_not_be_the_first_lane():
    strict, _ = judge_turn(CASE, [result("strict", PROD), result("loose", LOOSE)]).results
    assert found(strict.findings, "warning") == WARNED


async def test_a_turn_has_the_warning(server, attached):
    server.script = lambda body: fake.Reply([("tool", PROD if fake.is_strict(body) else json.dumps(json.dumps(LOOSE)))])
    _, strict = await ask_lanes(await attached(), CASE, ["loose", "strict"])
    assert (found(strict.findings, "warning"), value_verdict(strict)) == (WARNED, "⚠ check 1 value")


def test_a_run_counts_it_and_shows_it():
    results = {"loose": result("loose", LOOSE), "strict": result("strict", PROD)}
    counts = RunCounts(list(results))
    counts.add(0, judge_turn(CASE, list(results.values())))
    scores = counts.lane_scores()["strict"]
    assert (scores.ungrounded_values, scores.tools["tool"].harmed_turns) == (1, 1)
    assert found(StoredCase(0, CASE, results, {}).judged(list(results)).results[1].findings, "warning") == WARNED


def test_a_fix_that_leaves_the_key_made_up_keeps_the_warning():
    strict = judge_turn(CASE, [result("loose", LOOSE), result("strict", PROD)]).lane("strict")
    turn = FixTrial(CASE, [], strict).beside_before(result("strict", PROD))
    assert [found(each.findings, "warning") for each in turn.results] == [WARNED, WARNED]
