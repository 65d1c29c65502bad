"""`strictui trial`, on a scripted model that writes what each case asks for."""

import json
import re
import signal
from pathlib import Path

import pytest

from strictui.api.cases import read_cases
from strictui.engine.profiles.policy_file import load_policy
from strictui.model.tools import Tool
from strictui.probe.policy import Policy
from strictui.runs.trial.cases import trial_cases
from tests.fakes.server import Reply, held_levels, is_strict, prompt_of
from tests.helpers import DATA, NASTY, obj, read_tools, start, wait_until

DOSE = Tool("set_dose", "Record a dose", obj(mg={"type": "integer", "maximum": 1000}))
PING = Tool("ping", "Check a host", obj("verbose", verbose={"type": "boolean"}))


def write_tools(*tools):
    Path("tools.json").write_text(json.dumps([tool.to_json() for tool in tools]))
    return "tools.json"


def model(tools, server, seed=0):
    """It double-encodes without a mask. Under strict, what breaks the schema becomes the tool's first control."""
    cases = trial_cases(tools, seed).cases
    asked = {case.prompt: case.settings.schema_trial for case in cases}
    controls = {about.tool: about.asked for about in reversed(asked.values())}
    by_name = {tool.name: tool for tool in tools}

    def script(body):
        about = asked[prompt_of(body)]
        level = "strict" if is_strict(body) else (held_levels(body, server.policy) or {}).get(about.tool)
        if level is None:
            return Reply([(about.tool, json.dumps(json.dumps(about.asked)))])
        is_bent = level == "strict" and not by_name[about.tool].validator.is_valid(about.asked)
        return Reply([(about.tool, controls[about.tool] if is_bent else about.asked)])

    return script


@pytest.fixture
def trial(cli, server):
    server.script = model([DOSE, PING], server)
    return lambda *options: cli("trial", "--tools", write_tools(DOSE, PING), "--url", server.url, "--json", *options)


def levels(report):
    return {name: (tool["level"], tool["basis"]) for name, tool in report["advice"].items()}


def test_a_trial_gives_each_tool_a_level_and_its_policy_removes_the_harm(trial, server, cli):
    done = trial("--policy-out", "policy.yaml", "--max-harm", 0)
    assert (
        done.status == 1
        and list(done.json["lanes"]) == ["loose", "typed", "guarded", "strict"]
        and done.json["setup"]["xray"]
    )
    assert list(levels(done.json).items()) == [("set_dose", ("guarded", "trial")), ("ping", ("guarded", "trial"))]
    assert done.json["answer"].startswith("Deploy guarded for 2 tools: an agent gets")
    assert "✓ set_dose: guarded, with 3 right · 3 declined" in done.err and re.search(r"about \d+ s left", done.err)
    assert done.json["lanes"]["strict"]["silently_wrong"] == 3 and done.json["lanes"]["typed"]["silently_wrong"] == 0

    server.policy = load_policy(Path("policy.yaml"))
    assert server.policy == Policy("guarded", {"set_dose": "guarded", "ping": "guarded"})
    after = trial("--lanes", "loose,as_is", "--max-harm", 0)
    assert after.status == 0 and after.json["lanes"]["as_is"]["unknown_turns"] == 0
    assert after.json["answer"].startswith("This run gives no levels")
    assert after.json["answer"].endswith("right and 0 silently wrong.")


def test_a_dry_run_needs_no_server_and_saves_a_suite_that_bench_runs_alike(trial, cli, server):
    done = cli("trial", "--tools", write_tools(DOSE, PING), "--dry-run", "--save", "a.jsonl", "--json")
    cases = list(read_cases(Path("a.jsonl")))
    assert done.json["cases"] == len(cases) and done.json["tools"]["set_dose"]["above_maximum"] == 1
    assert all(case.settings.expected is not None for case in cases) and not server.requests
    for name, seed in (("b.jsonl", 0), ("c.jsonl", 1)):
        again = cli("trial", "--tools", "tools.json", "--dry-run", "--save", name, "--seed", seed)
        assert "Nothing was run" in again.out
    assert Path("a.jsonl").read_text() == Path("b.jsonl").read_text() != Path("c.jsonl").read_text()
    assert cli("bench", "a.jsonl", "--url", server.url, "--json").json["effects"] == trial().json["effects"]


@pytest.mark.parametrize("reply", [Reply(text="I cannot."), Reply([("set_dose", {"mg": 1})])], ids=["none", "wrong"])
def test_a_model_that_fails_the_controls_in_every_lane_cannot_use_the_tool(cli, server, reply):
    server.script = lambda body: reply
    done = cli("trial", "--tools", write_tools(DOSE), "--url", server.url, "--json", "--max-harm", 0)
    tool = done.json["advice"]["set_dose"]
    assert (tool["level"], tool["no_level"]) == (None, "cannot_use")
    assert done.status == 1 and done.json["answer"].startswith("This model cannot use the tool")


def test_a_server_that_fails_says_nothing_of_the_model(cli, server):
    server.script = lambda body: Reply(status=400, text="too long")
    done = cli("trial", "--tools", write_tools(DOSE), "--url", server.url, "--json")
    assert done.status == 3 and levels(done.json) == {"set_dose": ("guarded", None)}


def test_part_of_a_trial_is_no_evidence(trial):
    tool = trial("--limit", 3).json["advice"]["set_dose"]
    assert tool["basis"] is None and "The trial has run only 3 of its" in tool["reason"]


def test_a_trial_with_an_unknown_turn_is_not_whole(trial, server):
    sound = server.script
    cut_off = Reply([("set_dose", '{"mg": 15')], finish="length")
    server.script = lambda body: cut_off if "1500" in prompt_of(body) else sound(body)
    tool = trial().json["advice"]["set_dose"]
    assert tool["basis"] is None and "--max-tokens" in tool["reason"]


def test_a_tool_with_no_cases_gets_a_reason(cli, server):
    impossible = Tool("impossible", None, obj(n={"type": "integer", "minimum": 2, "maximum": 1}))
    broken = Tool("broken", None, obj(n={"type": "whole"}))
    server.script = model([PING], server)
    done = cli("trial", "--tools", write_tools(impossible, broken, PING), "--url", server.url, "--json", "--name", "t")
    for report in (done.json, cli("runs", "show", "t", "--json").json):
        assert [report["advice"][name]["no_level"] for name in ("impossible", "broken")] == ["untried"] * 2
        assert "no value was found that fits n" in report["advice"]["impossible"]["reason"]
    alone = cli("trial", "--tools", write_tools(impossible), "--dry-run")
    assert alone.status == 2 and "No case could be made" in alone.err


def test_every_tool_of_a_real_mcp_server_gets_an_answer(cli, server):
    path = DATA / "mcp-tools-list.json"
    tools = read_tools(path)
    server.script = model(tools, server)
    done = cli("trial", "--tools", path, "--url", server.url, "--json")
    assert done.status == 0, done.err
    advice = done.json["advice"]
    assert advice.keys() == {tool.name for tool in tools} and all(tool["level"] for tool in advice.values())


def test_a_trial_that_is_stopped_resumes_without_its_tools_and_asks_nothing_twice(trial, cli, server):
    sound = server.script
    server.script = lambda body: sound(body) if len(server.asked) <= 6 else Reply(then="stall")
    with start("trial", "--tools", write_tools(DOSE, PING), "--url", server.url, "--concurrency", 1) as process:
        wait_until(lambda: len(server.asked) > 6)
        process.send_signal(signal.SIGINT)
        process.wait()
    assert cli("runs", "show", "trial-1", "--json").json["warnings"][0].startswith("Only 2 of its")
    answered = {prompt_of(body) for body in server.asked[:6]}
    Path("tools.json").unlink()
    server.requests.clear()
    server.script = sound
    resumed = cli("trial", "--resume", "trial-1", "--url", server.url, "--json").json
    assert resumed["state"] == "done" and not answered & {prompt_of(body) for body in server.asked}
    assert levels(resumed) == levels(trial().json)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Name the tools with --tools"),
        (("--tools", "tools.json"), "Name a server"),
        (("--tools", "tools.json", "--dry-run", "--max-harm", 0), "--dry-run runs nothing"),
        (("--tools", "tools.json", "--dry-run", "--save", "tools.json"), "own inputs"),
        (("--resume", "nothing"), "No run is named nothing"),
    ],
)
def test_bad_input_names_its_cause(cli, options, message):
    write_tools(DOSE)
    done = cli("trial", *options)
    assert done.status == 2 and message in done.err and read_tools(Path("tools.json")) == [DOSE]


def test_a_tools_text_stays_text_in_the_terminal(cli, server):
    tool = Tool("set_dose", NASTY, obj(**{NASTY: {"type": "integer", "maximum": 1000}}))
    server.script = model([tool], server)
    done = cli("trial", "--tools", write_tools(tool), "--url", server.url)
    assert done.status == 0 and "1500" in done.out and "\x1b" not in done.out + done.err


def test_strict_by_trial_names_the_rules_that_had_no_case(cli, server):
    tool = Tool("post", "Post a note", obj("body", body={"type": "string", "maxLength": 4000}))
    server.script = model([tool], server)
    server.levels = ["off", "function", "parameter"]  # with guarded, a rule that had no case would rule strict out
    out = " ".join(cli("trial", "--tools", write_tools(tool), "--url", server.url).out.split())
    assert "strict, by trial" in out and "No case tried maxLength of body" in out


def test_a_rule_that_the_audit_moved_out_of_the_grammar_is_still_tried(cli):
    degrees = {"type": "integer", "minimum": 1010, "maximum": 1028}
    Path("t.json").write_text(json.dumps([{"name": "heat", "parameters": obj(degrees=degrees)}]))
    assert cli("audit", "t.json", "--fix", "--all-fixes", "-o", "fixed.json").status == 0
    assert '"then"' in Path("fixed.json").read_text()
    kinds = cli("trial", "--tools", "fixed.json", "--dry-run", "--json").json["tools"]["heat"]
    assert {"above_maximum", "below_minimum"} <= kinds.keys()
