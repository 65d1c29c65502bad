"""Which cases a score has, which stored runs count as scores, and when two differ by more than chance."""

import platform
from collections import Counter

import pytest

from strictui.engine.profiles.profile import Profile
from strictui.model.tools import tools_from
from strictui.probe.policy import Policy
from strictui.runs.bench.runner import Runner, begin_run
from strictui.runs.bench.suite import open_suite
from strictui.runs.score.board import read_boards
from strictui.runs.score.scoring import ScoreMark, sample_of_tools, score_plan, setup_of, this_machine
from strictui.runs.store.runs import open_store
from strictui.session.workstation import Workstation
from strictui.util.paths import store_path
from tests.fakes.server import Reply, machine
from tests.fakes.suite_taker import taker

SMALL = Profile("small", "a/small", {"tool-call-parser": "hermes"})


def setup(profile=SMALL, level=None):
    return setup_of(profile, Workstation(machine(), None), Policy(level))


def tools(number):
    schema = {"type": "object", "properties": {"n": {"type": "integer", "maximum": 9}}, "required": ["n"]}
    return tools_from([{"name": f"tool_{index}", "parameters": schema} for index in range(number)], "the test")


@pytest.fixture
def score(server, attached):
    async def take(profile=SMALL, script=None, *, suite=None, finished=True, **changes):
        server.script = script or taker()
        suite = suite or open_suite("builtin:sample")
        target = await attached()
        mark = ScoreMark(1, this_machine(), setup(profile)).to_json() | changes
        with open_store() as store:
            run = await begin_run(store, target, suite, score_plan(suite, target), score=mark)
            if finished:
                await Runner(store, run, suite).finish(target)

    return take


def test_the_sample_has_the_first_the_middle_and_the_last_case_of_each_kind():
    whole = [case for _, case in open_suite("builtin").cases(100)]
    sample = [case for _, case in open_suite("builtin:sample").cases(100)]
    assert len(sample) == open_suite("builtin:sample").size == 27
    for kind in {case.written_settings["kind"] for case in whole}:
        prompts = [case.prompt for case in whole if case.written_settings["kind"] == kind]
        taken = [case.prompt for case in sample if case.written_settings["kind"] == kind]
        assert taken == [prompts[0], prompts[(len(prompts) - 1) // 2], prompts[-1]]


@pytest.mark.parametrize(("number", "share"), [(9, 3), (40, 1)])
def test_each_of_the_users_tools_gets_an_equal_and_fixed_share(number, share):
    suite = sample_of_tools(tools(number))
    assert Counter(Counter(next(iter(case.tools)) for _, case in suite.cases(100)).values()) == {share: number}
    assert suite.info == sample_of_tools(tools(number)).info


def test_a_set_up_is_all_that_bears_on_an_answer_and_holds_no_key():
    assert setup(SMALL.with_flags({"port": 9, "api-key": "hunter2hunter2", "max-model-len": 4096})) == setup()
    assert "hunter2" not in str(setup(SMALL.with_env({"HF_TOKEN": "hunter2hunter2"})))
    others = [SMALL.with_flags({"tool-strict-level": None}), SMALL.with_env({"A": "b"}), SMALL.with_env({"A": "c"})]
    assert len({str(each) for each in [setup(), setup(level="guarded"), *map(setup, others)]}) == 5


async def test_only_a_difference_beyond_chance_is_better_or_worse(score):
    await score()
    await score(SMALL.with_flags({"seed": 1}), taker(silent_on=("nested",)))
    await score(SMALL.with_flags({"seed": 2}), taker(silent_on=("nested", "parallel")))
    await score(SMALL.with_flags({"seed": 3}), lambda body: Reply(status=400, text="No."))
    failed, far, near, best = read_boards().all[0].scores
    assert [each.right for each in (best, near, far)] == [27, 24, 21]
    standings = [each.against(best).text for each in (near, far, failed)]
    assert standings == ["within chance", "worse", "not comparable"] and best.against(far).text == "better"
    assert (failed.counts, far.differences_from(best.setup)) == ("every request failed", "seed 2")


async def test_a_board_has_the_latest_finished_score_of_each_set_up_on_its_own_cases(score):
    await score()
    await score(script=taker(silent_on=("nested",)))
    await score(suite=sample_of_tools(tools(2)))
    await score(finished=False)
    await score(machine=None, setup=None)
    own, shipped = read_boards().all
    assert [(each.run.name, each.right) for each in shipped.scores] == [("score-2", 24)]
    assert [each.run.name for each in own.scores] == ["score-3"] and own.subject.endswith("cases of tool_0 and 1 more")


async def test_a_store_from_another_machine_has_no_scores(score, monkeypatch):
    await score()
    monkeypatch.setattr(platform, "node", lambda: "another")
    boards = read_boards()
    assert [board.scores for board in boards.all] == [[]] and not boards.problem


async def test_a_newer_score_or_a_damaged_store_is_named_and_stops_nothing(score):
    await score()
    await score(version=2, setup="anything")
    boards = read_boards()
    assert len(boards.all[0].scores) == 1 and "score-2: this is format version 2" in boards.problem
    store_path().write_bytes(b"not a database" * 100)
    assert "the store is damaged" in read_boards().problem


async def test_a_locked_server_is_scored_without_the_loose_lane(score, server):
    server.locked = ["off", "function", "typed"]
    await score()
    (taken,) = read_boards().all[0].scores
    assert (taken.run.lanes, taken.right) == (["as_is"], 27)
