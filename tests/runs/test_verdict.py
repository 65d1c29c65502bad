"""The level for each tool, the gate and the policy, from whole runs on a scripted server."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strictui.api.chat import new_case
from strictui.engine.policy_file import load_policy
from strictui.model import reply as replies
from strictui.model.tools import Tool
from strictui.probe.policy import Policy
from strictui.runs.bench.advice import Advisor
from tests.fakes.server import Reply, is_proof, is_strict, prompt_of, recorded
from tests.fakes.xray import xray
from tests.helpers import evaluated, obj, settings, write_lines

CITY = {"type": "string", "maxLength": 12}
WEATHER = Tool("get_weather", None, obj("days", city=CITY, days={"type": "integer", "maximum": 7}))
WEATHER.schema["additionalProperties"] = False
NEWS = Tool("get_news", None, obj(city=CITY))
OSLO = {"city": "Oslo"}
TURNS = 40
THREE_LANES = ("--lanes", "loose,typed,strict")


def weather(arguments, **more):
    return Reply([("get_weather", arguments)], **more)


FINE = weather(OSLO)
ENCODED_TWICE = weather(json.dumps(json.dumps(OSLO)))
CUT_OFF = weather('{"city": "Os', finish="length")
FOURTEEN = weather(OSLO | {"days": 14})
SEVEN = weather(OSLO | {"days": 7})


def case_of(number, **written):
    prompt = f"Weather in Oslo or Longyearbyen Airport, for 14 days, for 7 people. Request {100 + number}"
    return new_case(prompt, [WEATHER, NEWS]).with_settings(settings(**written))


def level_of(body):
    return "strict" if is_strict(body) else {"typed": "typed"}.get(body["vllm_xargs"]["strictui_level"], "loose")


@pytest.fixture
def run(cli, server):
    """Benches 40 turns. In `odd` of them the lanes answer as given, and in the others strict fixes the encoding."""

    def bench(loose, strict, *options, typed=None, odd=16, turns=TURNS, **written):
        def script(body):
            if int(prompt_of(body).split()[-1]) - 100 < odd:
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
    assert (tool["level"], tool["recommendation"]) == (None, "fix_schema")
    assert tool["lanes"]["strict"]["harmed"] == list(range(1, 17))
    assert tool["lanes"]["strict"]["worst"]["text"].startswith(worst)
    assert counts(done.json["lanes"]["strict"]) == (16, 24, 0) and counts(done.json["lanes"]["loose"]) == (None,) * 3
    assert done.status == 1 and "harmed 16 turns, and the limit is 15" in done.err
    assert done.json["answer"] == "No tool has a level yet: strict harmed 16 of 40 turns."


def test_a_right_answer_that_became_wrong_is_harm(run):
    expected = [{"name": "get_weather", "arguments": OSLO | {"days": 5}}]
    tool = run(weather(OSLO | {"days": 5}), FINE, expected=expected).json["advice"]["get_weather"]
    assert tool["recommendation"] == "fix_schema" and len(tool["lanes"]["strict"]["harmed"]) == 16


@pytest.mark.parametrize(
    ("loose", "options"),
    [(Reply(status=400, text="no"), ()), (weather('{"city": "Oslo",}'), ()), (FINE, ("--lanes", "strict"))],
    ids=["loose fails", "trailing comma", "loose was not run"],
)
def test_with_nothing_to_compare_with_and_no_xray_nothing_is_known(run, loose, options):
    done = run(loose, FINE, "--max-harm", 0, *options, odd=TURNS)
    tool = done.json["advice"]["get_weather"]
    assert (tool["level"], tool["basis"], tool["recommendation"]) == (None, None, "too_few")
    assert not any(tool["cases"].values()) and len(tool["lanes"]["strict"]["unknown"]) == TURNS
    assert "--xray" in tool["reason"]
    assert done.status == 1 and "no turn of the strict lane could be judged" in done.err


def test_an_xray_stands_in_for_the_loose_lane(run):
    seen = weather(OSLO, xray=xray('{"name": "get_weather", "arguments": {"city": "Oslo"}}'))
    done = run(FINE, seen, "--lanes", "strict", "--xray", "--max-harm", 0, odd=TURNS)
    assert done.status == 0 and done.json["advice"]["get_weather"]["level"] == "strict"


def test_a_run_in_which_no_mask_ran_is_unknown_and_says_so_first(run, server, cli):
    server.masks = False
    done = run(FINE, FINE, "--name", "r", "--max-harm", 0, odd=TURNS)
    assert done.status == 1 and done.json["advice"]["get_weather"]["level"] is None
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
    tool = run(CUT_OFF, CUT_OFF, odd=TURNS).json["advice"]["get_weather"]
    assert (tool["recommendation"], tool["no_level"]) == ("too_few", "unknown") and "--max-tokens" in tool["reason"]


@pytest.mark.parametrize("dropped", [{"people": 7}, {"days": 30}], ids=["forbidden", "invented"])
def test_dropping_a_forbidden_key_or_an_invented_value_is_no_harm(run, dropped):
    done = run(weather(OSLO | dropped), FINE, "--max-harm", 0)
    tool = done.json["advice"]["get_weather"]
    assert (done.status, tool["level"], tool["basis"], tool["recommendation"]) == (0, "strict", "traffic", "turn_on")
    assert tool["cases"]["lost_key"] == [] and counts(done.json["lanes"]["strict"]) == (0, TURNS, 0)


def test_a_tool_that_is_never_called_has_a_row_that_says_so(run, cli):
    tool = run(FINE, FINE, "--name", "r").json["advice"]["get_news"]
    assert (tool["level"], tool["no_level"], tool["recommendation"]) == (None, "never_called", "too_few")
    shown = cli("runs", "show", "r").out
    assert "get_news" in shown and "never called" in shown


def test_a_run_in_which_nothing_is_called_cannot_pass_the_gate(run):
    done = run(Reply(text="Hello."), Reply(text="Hello."), "--max-harm", 0, odd=TURNS)
    assert done.status == 1 and "the model used none of the tools" in done.err


@pytest.mark.parametrize(
    ("typed", "strict", "turns", "level"),
    [
        (FOURTEEN, FOURTEEN, TURNS, "strict"),
        (SEVEN, FOURTEEN, TURNS, "strict"),
        (FOURTEEN, SEVEN, TURNS, "typed"),
        (FINE, SEVEN, TURNS, "envelope"),
        (FOURTEEN, SEVEN, 19, None),
        (FINE, SEVEN, 19, None),
        (Reply(status=429, text="busy"), SEVEN, 20, None),  # an unknown turn is no evidence
    ],
)
def test_the_level_is_the_strictest_that_harmed_nothing(run, typed, strict, turns, level):
    report = run(FOURTEEN, strict, *THREE_LANES, typed=typed, odd=1, turns=turns).json
    tool = report["advice"]["get_weather"]
    assert (tool["level"], tool["basis"]) == (level, "traffic" if level else None)
    assert next(iter(report["advice"])) == "get_weather"


def test_the_answer_says_what_typed_gives_up(run):
    days_as_text = weather(OSLO | {"days": "7"})
    report = run(days_as_text, SEVEN, *THREE_LANES, odd=2).json
    tool = report["advice"]["get_weather"]
    assert tool["typed_gives_up"] == [1, 2]
    assert tool["typed_gives_up_example"] == {"case": 1, "text": 'days "7" is not of type integer'}
    assert report["answer"] == "Deploy strict for 1 tool, leaving 1 with no level: strict harmed none of 40 turns."


def test_the_gate_judges_the_lane_that_it_is_given(run):
    assert run(FOURTEEN, SEVEN, *THREE_LANES, "--max-harm", 0, "--gate-lane", "typed").status == 0
    assert run(FOURTEEN, SEVEN, "--max-harm", 16).status == 0
    assert "has no mask" in run(FINE, FINE, "--max-harm", 0, "--gate-lane", "loose", turns=1).err


def test_the_cases_behind_each_outcome_are_those_that_were_counted(run):
    expected = [{"name": "get_weather", "arguments": OSLO | {"days": 14}}]
    report = run(FOURTEEN, SEVEN, odd=2, turns=3, expected=expected).json
    empty = {"right": [], "declined": [], "no_call": [], "cut_in_thought": [], "error": []}
    assert report["outcomes"] == {
        "loose": empty | {"refused": [1, 2, 3], "silently_wrong": [], "unchecked": []},
        "strict": empty | {"refused": [], "silently_wrong": [1, 2], "unchecked": [3]},
    }


def test_a_harm_with_no_xray_is_asked_for_again_and_kept_if_it_repeats(run, server, cli):
    report = run(FOURTEEN, SEVEN, "--noise", "--name", "r", odd=1, turns=2).json
    assert [level_of(body) for body in server.asked].count("strict") == 3
    assert report["effects"]["strict"]["harmed"] == [1] and report["state"] == "done"
    assert cli("runs", "show", "r", "--json").json["effects"] == report["effects"]
    assert "Loose differed from itself in none of 2 turns." in cli("runs", "show", "r").out


def test_the_policy_names_each_level_and_what_strict_harmed(run, cli):
    done = run(FOURTEEN, SEVEN, *THREE_LANES, "--name", "r", "--policy-out", "new.yaml", typed=FINE)
    assert load_policy(Path("new.yaml")) == Policy("guarded", {"get_weather": "envelope"})
    assert "found no level for 1 tool: get_news" in done.err

    run(FOURTEEN, SEVEN, "--policy-out", "few.yaml", turns=3)
    assert load_policy(Path("few.yaml")) == Policy("guarded", {"get_weather": "guarded"})

    Path("mine.yaml").write_text("# Ours.\nversion: 1\ndefault: strict\ntools:\n  get_*: typed\n")
    assert cli("runs", "show", "r", "--policy-out", "mine.yaml").status == 0
    assert load_policy(Path("mine.yaml")) == Policy("strict", {"get_*": "typed", "get_weather": "envelope"})
    assert Path("mine.yaml").read_text().startswith("# Ours.")


def test_a_file_that_is_no_policy_is_refused_before_the_run_and_left_alone(run, server):
    Path("notes.txt").write_text("Buy milk.\n")
    done = run(FINE, FINE, "--policy-out", "notes.txt")
    assert done.status == 2 and not server.requests and Path("notes.txt").read_text() == "Buy milk.\n"


@pytest.mark.parametrize("can_type", [True, False])
def test_a_replay_has_the_typed_lane_where_the_server_can_run_it(run, server, can_type):
    if not can_type:
        server.levels = ["off", "function", "parameter"]
    done = run(FINE, FINE, "--name", "r", odd=1, turns=1, recorded="today")
    assert list(done.json["lanes"]) == (["loose", "typed", "strict"] if can_type else ["loose", "strict"])
    assert ("The typed lane is left out, because" in done.err) != can_type
    assert run(FINE, FINE, "--resume", "r", odd=1, turns=1, recorded="today").status == 0


def _result(case, reply):
    calls = [replies.Call(name, text) for name, text in reply.written_calls()]
    error = reply.text if reply.status != 200 else None
    return evaluated(case, replies.Reply(calls, finish_reason=reply.finish, error=error, status=reply.status))


NO_CALL = Reply(text="No.")
HARMLESS = [(FINE, FINE), (ENCODED_TWICE, FINE), (FOURTEEN, FOURTEEN), (CUT_OFF, CUT_OFF), (NO_CALL, NO_CALL)]
HARMFUL = [
    (FOURTEEN, SEVEN),
    (FOURTEEN, FINE),
    (FINE, NO_CALL),
    (NO_CALL, FINE),
    (FINE, CUT_OFF),
    (FINE, ENCODED_TWICE),
    (FINE, Reply(status=400, text="no")),
    (FINE, Reply([("get_news", OSLO)])),
    (Reply([("get_news", OSLO)]), FINE),
    (FINE, weather(OSLO | {"days": 2})),
    (FINE, Reply([("get_weather", OSLO)] * 2)),
]


@given(st.lists(st.sampled_from(HARMLESS), max_size=12), st.sampled_from(HARMFUL), st.randoms(use_true_random=False))
def test_one_harmed_turn_anywhere_takes_strict_away_from_its_tool(others, harmful, random):
    def advice(turns):
        advisor = Advisor(["loose", "typed", "strict"])
        for number, (loose, strict) in enumerate(turns, 1):
            case = case_of(number)
            unmasked = _result(case, loose)
            advisor.add(number, case, {"loose": unmasked, "typed": unmasked, "strict": _result(case, strict)})
        return advisor.advice({})["get_weather"]

    turns = [(FINE, FINE)] * 20 + others
    random.shuffle(turns)
    assert advice(turns).level == "strict"
    turns.insert(random.randint(0, len(turns)), harmful)
    harmed = advice(turns)
    assert (harmed.level, harmed.recommendation) == ("typed", "fix_schema")


def test_envelope_comes_with_what_it_gives_up_in_every_report(run, cli):
    tool = run(FOURTEEN, SEVEN, *THREE_LANES, "--name", "r", typed=FINE, odd=1).json["advice"]["get_weather"]
    for command in (["show", "r"], ["export", "r", "--format", "md"], ["export", "r", "--format", "html"]):
        assert "Envelope was not tried" in cli("runs", *command).out
    assert "Typed harmed 1 and helped 39" in tool["reason"] and "what typed repaired in 39 turns" in tool["caveat"]
