"""The level for each tool, the gate and the policy, from whole runs on a scripted server."""

import json
from pathlib import Path

import pytest

from strictui.engine.profiles.policy_file import load_policy
from strictui.probe.policy import Policy
from tests.fakes.server import Reply, is_proof, is_strict, recorded
from tests.fakes.xray import xray
from tests.helpers import write_lines
from tests.runs.bench.weather import (
    ALL_LANES,
    FINE,
    FOURTEEN,
    NO_GUARD,
    OSLO,
    SEVEN,
    WEATHER,
    case_of,
    level_of,
    number_of,
    weather,
)

WEATHER.schema["additionalProperties"] = False
TURNS = 40
ENCODED_TWICE = weather(json.dumps(json.dumps(OSLO)))
CUT_OFF = weather('{"city": "Os', finish="length")


@pytest.fixture
def run(cli, server):
    """Benches 40 turns. In `odd` of them the lanes answer as given, and in the others strict fixes the encoding."""

    def bench(loose, strict, *options, typed=None, odd=16, turns=TURNS, **written):
        def script(body):
            if number_of(body) < odd:
                return {"loose": loose, "typed": typed or loose, "strict": strict}[level_of(body)]
            return ENCODED_TWICE if level_of(body) == "loose" else FINE

        server.script = script
        cases = [case_of(number, **(written if number < odd else {})) for number in range(turns)]
        path = write_lines(Path("suite.jsonl"), [case.to_json() for case in cases])
        return cli("bench", path, "--url", server.url, "--json", *options)

    return bench


def counts(lane):
    return lane["harmed_turns"], lane["helped_turns"], lane["unknown_turns"]


@pytest.mark.parametrize(
    ("loose", "strict", "worst"),
    [
        (FINE, Reply(text="I cannot."), "lost a call to get_weather"),
        (FINE, weather('{"city":' + " " * 1200, piece=400), "the model looped on whitespace"),
        (FINE, Reply(status=400, text="no grammar"), "the request failed"),
        (FINE, CUT_OFF, "the token limit cut off the call"),
        (FINE, Reply([("get_news", OSLO)]), "called get_news in place of get_weather"),
        (weather({"city": "Longyearbyen Airport"}), weather({"city": "Longyearbyen"}), "city cut to 12 characters"),
        (FOURTEEN, SEVEN, "days 14 → 7"),
    ],
    ids=["no call", "runaway", "refused", "cut off", "other tool", "cut text", "bent to a number that was said"],
)
def test_harm_counts_under_the_tool_that_loose_called_and_fails_the_gate(run, loose, strict, worst):
    done = run(loose, strict, "--max-harm", 15)
    tool = done.json["advice"]["get_weather"]
    assert tool["level"] == "guarded" and tool["reason"] == "Strict changed or lost a call in 16 turns."
    assert tool["lanes"]["strict"]["harmed"] == list(range(1, 17))
    assert tool["lanes"]["strict"]["worst"]["text"].startswith(worst)
    assert counts(done.json["lanes"]["strict"]) == (16, 24, 0) and counts(done.json["lanes"]["loose"]) == (None,) * 3
    assert done.status == 1 and "harmed 16 turns, and the limit is 15" in done.err
    assert done.json["answer"].startswith("Deploy guarded for ")


def test_a_right_answer_that_became_wrong_is_harm(run):
    expected = [{"name": "get_weather", "arguments": OSLO | {"days": 5}}]
    tool = run(weather(OSLO | {"days": 5}), FINE, expected=expected).json["advice"]["get_weather"]
    assert len(tool["outcomes"]["strict"]["wrong_by_mask"]) == len(tool["lanes"]["strict"]["harmed"]) == 16


@pytest.mark.parametrize(
    ("loose", "options"),
    [(Reply(status=400, text="no"), ()), (weather('{"city": "Oslo",}'), ()), (FINE, ("--lanes", "strict"))],
    ids=["loose fails", "trailing comma", "loose was not run"],
)
def test_with_nothing_to_compare_with_and_no_xray_nothing_is_known(run, server, loose, options):
    server.levels = NO_GUARD
    done = run(loose, FINE, "--max-harm", 0, *options, odd=TURNS)
    tool = done.json["advice"]["get_weather"]
    assert (tool["level"], tool["basis"], tool["no_level"]) == (None, None, "unknown")
    assert len(tool["lanes"]["strict"]["unknown"]) == TURNS and "--xray" in tool["reason"]
    assert done.status == 1 and "40 of 40 turns of the strict lane could not be judged" in done.err


def test_an_xray_stands_in_for_the_loose_lane(run, server):
    server.levels = NO_GUARD
    seen = weather(OSLO, xray=xray('{"name": "get_weather", "arguments": {"city": "Oslo"}}'))
    done = run(FINE, seen, "--lanes", "strict", "--xray", "--max-harm", 0, odd=TURNS)
    assert done.status == 0 and done.json["advice"]["get_weather"]["level"] == "strict"


def test_a_run_in_which_no_mask_ran_is_unknown_and_says_so_first(run, server, cli):
    server.masks = False
    done = run(FINE, FINE, "--name", "r", "--max-harm", 0, odd=TURNS)
    assert done.status == 1 and done.json["advice"]["get_weather"]["basis"] is None
    assert counts(done.json["lanes"]["strict"]) == (0, 0, TURNS)
    assert done.json["warnings"][0].startswith("No mask ran in 40 turns of the strict lane")
    assert "No mask ran" in cli("runs", "show", "r").out.strip().splitlines()[0]


@pytest.mark.parametrize(
    ("masks_plain", "masks_strict", "why"),
    [(True, True, "loose_masked"), (False, False, "no_mask"), (False, True, None)],
)
def test_without_the_probe_a_proof_shows_whether_the_lanes_differ(cli, server, masks_plain, masks_strict, why):
    def script(body):
        if not is_proof(body):
            return FINE
        is_masked = masks_strict if is_strict(body) else masks_plain
        return recorded(body) if is_masked else Reply([("save_word", {"word": "apple"})])

    server.probe = False
    server.script = script
    path = write_lines(Path("suite.jsonl"), [case_of(number).to_json() for number in range(20)])
    report = cli("bench", path, "--url", server.url, "--json").json
    assert report["effects"]["strict"]["unknown_because"] == ({why: 20} if why else {})
    assert report["advice"]["get_weather"]["level"] == (None if why else "strict")
    assert bool(report["warnings"]) == bool(why)


def test_a_mask_that_nothing_shows_is_warned_of(cli, server):
    server.probe = False
    server.script = lambda body: Reply(text="No.") if is_proof(body) else FINE
    path = write_lines(Path("suite.jsonl"), [case_of(0).to_json()])
    assert "Nothing shows that a mask ran" in cli("bench", path, "--url", server.url, "--json").json["warnings"][0]


def test_where_both_lanes_hit_the_token_limit_the_answer_is_to_raise_it(run):
    tool = run(CUT_OFF, CUT_OFF, *ALL_LANES, odd=TURNS).json["advice"]["get_weather"]
    assert (tool["level"], tool["basis"]) == ("guarded", None) and "--max-tokens" in tool["reason"]


@pytest.mark.parametrize(("dropped", "harmed"), [({"people": 7}, 16), ({"days": 30}, 0)], ids=["asked for", "invented"])
def test_dropping_a_key_is_harm_unless_the_model_made_it_up(run, dropped, harmed):
    done = run(weather(OSLO | dropped), FINE, "--max-harm", 0)
    assert (done.status, counts(done.json["lanes"]["strict"])) == (bool(harmed), (harmed, TURNS - harmed, 0))
    assert len(done.json["outcomes"]["strict"]["changed"]) == harmed


def test_a_tool_that_is_never_called_has_a_row_that_says_so(run, cli):
    tool = run(FINE, FINE, "--name", "r").json["advice"]["get_news"]
    assert (tool["level"], tool["no_level"]) == (None, "never_called")
    shown = cli("runs", "show", "r").out
    assert "get_news" in shown and "never called" in shown


def test_a_run_in_which_nothing_is_called_cannot_pass_the_gate(run):
    done = run(Reply(text="Hello."), Reply(text="Hello."), "--max-harm", 0, odd=TURNS)
    assert done.status == 1 and "made no valid call" in done.err


def test_a_lane_in_which_no_call_works_is_never_recommended(run):
    """Typed and strict change one value's case, and only envelope would have changed nothing."""
    shouted = weather({"city": "OSLO"})
    report = run(ENCODED_TWICE, shouted, *ALL_LANES, typed=shouted, odd=1, turns=30).json
    assert report["advice"]["get_weather"]["level"] == "guarded"
    assert report["answer"].endswith("an agent gets 30 valid, 1 of them changed.")
    assert report["policy_outcomes"] == report["outcomes"]["guarded"]


def test_the_previous_verdict_is_gone(run):
    text = run(FOURTEEN, SEVEN, *ALL_LANES).out
    assert not [word for word in ("recommendation", "distinct_clean_turns", "fix_schema", "turn_on") if word in text]


def test_the_json_says_what_typed_gives_up(run):
    report = run(weather(OSLO | {"days": "7"}), SEVEN, *ALL_LANES, odd=2).json
    assert report["advice"]["get_weather"]["typed_gives_up"] == [1, 2]


def test_the_gate_judges_the_lane_that_it_is_given(run):
    assert run(FOURTEEN, SEVEN, *ALL_LANES, "--max-harm", 0, "--gate-lane", "typed").status == 0
    assert run(FOURTEEN, SEVEN, "--max-harm", 16).status == 0
    assert "has no mask" in run(FINE, FINE, "--max-harm", 0, "--gate-lane", "loose", turns=1).err


def test_the_cases_behind_each_outcome_are_those_that_were_counted(run):
    expected = [{"name": "get_weather", "arguments": OSLO | {"days": 14}}]
    report = run(FOURTEEN, SEVEN, odd=2, turns=3, expected=expected).json
    found = {lane: {key: cases for key, cases in each.items() if cases} for lane, each in report["outcomes"].items()}
    assert found == {
        "loose": {"refused": [1, 2, 3]},
        "strict": {"silently_wrong": [1, 2], "wrong_by_mask": [1, 2], "unchecked": [3]},
    }


def test_a_harm_with_no_xray_is_asked_for_again_and_kept_if_it_repeats(run, server, cli):
    report = run(FOURTEEN, SEVEN, "--noise", "--name", "r", odd=1, turns=2).json
    assert [level_of(body) for body in server.asked].count("strict") == 3
    assert report["effects"]["strict"]["harmed"] == [1] and report["state"] == "done"
    assert cli("runs", "show", "r", "--json").json["effects"] == report["effects"]
    assert "Loose differed from itself in none of 2 turns." in cli("runs", "show", "r").out


def test_a_server_that_cannot_guard_gives_strict_only_what_strict_left_unchanged(run, server):
    server.levels = NO_GUARD
    clean = run(FINE, FINE).json["advice"]["get_weather"]
    assert (clean["level"], clean["basis"]) == ("strict", "traffic")
    assert clean["caveat"].startswith("No case tried additionalProperties of the arguments, maxLength of city")

    done = run(FOURTEEN, SEVEN, "--policy-out", "new.yaml", odd=1)
    bent = done.json["advice"]["get_weather"]
    assert (bent["level"], bent["no_level"]) == (None, "needs_plugin") and "plugin" in bent["reason"]
    assert done.json["answer"].startswith("1 tool needs the plugin.")
    assert load_policy(Path("new.yaml")) == Policy("guarded", {"get_weather": "guarded"})
    assert "found no level for 2 tools: get_weather, get_news" in done.err


def test_a_file_that_is_no_policy_is_refused_before_the_run_and_left_alone(run, server):
    Path("notes.txt").write_text("Buy milk.\n")
    done = run(FINE, FINE, "--policy-out", "notes.txt")
    assert done.status == 2 and not server.requests and Path("notes.txt").read_text() == "Buy milk.\n"


@pytest.mark.parametrize(
    ("levels", "parser", "lanes", "told"),
    [
        (None, "hermes", "loose typed guarded strict", None),
        (None, "granite4", "loose guarded strict", "The typed lane is left out, because"),
        (NO_GUARD, "hermes", "loose strict", "The guarded and typed lanes are left out, because"),
    ],
)
def test_a_replay_has_each_lane_that_the_server_can_run(run, server, levels, parser, lanes, told):
    server.levels = levels or server.levels
    server.tool_parser = parser
    done = run(FINE, FINE, "--name", "r", odd=1, turns=1, recorded="today")
    assert list(done.json["lanes"]) == lanes.split()
    assert told in done.err if told else "left out" not in done.err
    assert run(FINE, FINE, "--resume", "r", odd=1, turns=1, recorded="today").status == 0


@pytest.mark.parametrize(
    ("written", "action", "requests"),
    [
        (FINE, "released", 1),
        (weather(OSLO | {"days": "7"}), "respelled", 1),
        (FOURTEEN, "declined", 1),
        (weather(OSLO | {"days": 30}), "declined", 2),
    ],
)
def test_typed_is_guardeds_first_attempt_and_takes_no_request(run, cli, server, written, action, requests):
    run(FINE, FINE, *ALL_LANES, "--name", "r", typed=written, odd=1, turns=1)
    assert [level_of(body) for body in server.asked].count("typed") == requests
    _, typed, guarded, _ = cli("runs", "show", "r", "--case", 1, "--json").json["lanes"]
    assert guarded["guard"]["action"] == action
    assert [(call["name"], call["arguments"]) for call in typed["calls"]] == written.written_calls()
    assert (typed["guard"], typed["levels"], typed["text"]) == (None, {"get_weather": "typed"}, "")
    assert (typed["outcome"], typed["finish_reason"]) == ("valid" if action == "released" else "invalid", "tool_calls")
