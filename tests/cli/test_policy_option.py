"""--policy on the commands that launch, and what commands say of a server's policy and lock."""

import json
import subprocess
from pathlib import Path

import pytest

from strictui import selfcheck
from strictui.probe.policy import Policy
from strictui.probe.protocol import LOCKED_LEVELS
from strictui.runs.store.runs import open_store
from tests.helpers import start

WITH_URL = ["", "ask hello --tools t.json", "bench builtin", "demo", "tap", "extract builtin"]
LAUNCHING = [f"{command} --profile granite-350m" for command in (*WITH_URL, "sweep builtin", "doctor")]
LAUNCHING += ["serve granite-350m", "serve granite-350m --dry-run", "sweep builtin --profile granite-350m --dry-run"]


@pytest.fixture
def policy(home):
    Path("policy.yaml").write_text("default: typed\ntools:\n  pay: strict\n  'web_*': envelope\n")
    return Path("policy.yaml")


@pytest.fixture
def bench(cli, server):
    return lambda *options: cli("bench", "builtin", "--limit", 1, "--url", server.url, "--json", *options)


def stored_runs():
    with open_store() as store:
        return {run.name: run for run in store.all()}


@pytest.mark.parametrize("command", LAUNCHING)
def test_a_bad_policy_stops_a_command_before_it_looks_for_an_engine(cli, policy, monkeypatch, command):
    monkeypatch.setenv("STRICTUI_ENGINE", "/no/such/python")
    missing = cli(*command.split(), "--policy", "gone.yaml")
    policy.write_text("version: 1\ndefault: typde\n")
    broken = cli(*command.split(), "--policy", policy)
    assert missing.status == 2 and "gone.yaml: the policy cannot be read" in missing.err
    assert broken.status == 2 and "policy.yaml, line 2: typde is not a level" in broken.err


@pytest.mark.parametrize(
    "command", ["--profile", "serve --dry-run", "sweep builtin --profile", "bench builtin --profile"]
)
def test_a_profiles_own_broken_policy_stops_a_command(cli, command):
    Path("mine.yaml").write_text("model: org/model\npolicy:\n  default: typde\n")
    done = cli(*command.split(), "mine.yaml")
    assert done.status == 2 and "mine.yaml, line 3" in done.err


@pytest.mark.parametrize("command", WITH_URL)
def test_a_policy_cannot_go_with_a_url(cli, server, policy, command):
    done = cli(*command.split(), "--url", server.url, "--policy", policy)
    assert done.status == 2 and "strictui serve PROFILE --policy" in done.err and not server.seen


def test_a_dry_run_shows_the_policy_in_place_of_the_profiles_and_refuses_one_that_cannot_apply(cli, policy):
    Path("mine.yaml").write_text("model: org/model\nflags: {tool-call-parser: hermes}\npolicy: gone.yaml\n")
    dry_run = ("serve", "mine.yaml", "--dry-run", "--json", "--policy", policy)
    assert cli(*dry_run).json["env"]["STRICTUI_POLICY"] == str(policy.absolute())
    refused = cli(*dry_run, "--set", "tool-call-parser=pythonic")
    assert refused.status == 2 and "no structural tag" in refused.err


def test_serve_gives_its_policy_and_tells_of_each_edit(fake_engine, policy):
    with start("serve", "granite-350m", "--json", "--policy", policy, stderr=subprocess.PIPE) as process:
        try:
            ready = json.loads(process.stdout.readline())
            assert (ready["strict"], ready["held"], ready["strict_lane"]) == ("envelope_only", "typed", "enforced")
            assert ready["policy"]["default"] == "typed" and ready["policy"]["tools"]["pay"] == "strict"
            policy.write_text("version: 1\ndefault: typde\n")
            warning = next(line for line in process.stderr if "last good" in line)
            assert "policy.yaml, line 2" in warning
            policy.write_text("default: strict\n")
            assert process.stderr.readline() == "The policy has changed, and is now: strict.\n"
        finally:
            process.terminate()


@pytest.mark.parametrize("command", LAUNCHING)
def test_a_level_cannot_go_with_a_policy(cli, policy, command):
    done = cli(*command.split(), "--policy", policy, "--level", "guarded")
    assert done.status == 2 and "write `default: guarded` in policy.yaml" in done.err


@pytest.mark.parametrize("parser", ["hermes", "granite4"])
def test_a_level_takes_the_place_of_the_profiles_policy_with_any_parser(fake_engine, parser):
    Path("mine.yaml").write_text(f"model: org/model\nflags: {{tool-call-parser: {parser}}}\npolicy: gone.yaml\n")
    with start("serve", "mine.yaml", "--json", "--level", "guarded") as process:
        ready = json.loads(process.stdout.readline())
        process.terminate()
    assert (ready["policy"]["default"], ready["held"], ready["strict"]) == ("guarded", "guarded", "enforced")


def test_a_level_that_the_parser_cannot_give_is_refused(cli):
    done = cli("serve", "granite-350m", "--dry-run", "--level", "strict", "--set", "tool-call-parser=granite4")
    assert done.status == 2 and "no structural tag. Give every tool the guarded level" in done.err


def test_the_tap_tells_of_a_fallback_as_it_happens(server):
    server.policy = Policy("typed")
    with start("tap", "--url", server.url, "--port", 0, stderr=subprocess.PIPE) as process:
        try:
            assert "Point your agent" in process.stdout.readline()
            server.fallbacks = {"odd_tool": "it is odd"}
            assert process.stderr.readline().startswith("Warning: odd_tool is held at envelope")
        finally:
            process.terminate()


def test_a_policy_that_the_probe_does_not_report_is_told_and_fails_the_doctor(cli, fake_engine, policy, monkeypatch):
    monkeypatch.setattr(selfcheck, "BUSY_MS", 0)
    done = cli("doctor", "--profile", "granite-350m", "--set", "model=deaf", "--policy", policy, "--json")
    checks = {check["name"]: check["state"] for check in done.json["checks"]}
    assert "Warning: The policy is NOT in force" in done.err and checks["policy"] == "failed"


def test_the_doctor_checks_a_policy_and_keeps_its_path_and_tools_private(cli, fake_engine, policy, monkeypatch):
    monkeypatch.setattr(selfcheck, "BUSY_MS", 0)
    done = cli("doctor", "--profile", "granite-350m", "--policy", policy, "--json")
    checks = {check["name"]: check for check in done.json["checks"]}
    assert [checks[name]["state"] for name in ("proof", "typed", "policy")] == ["ok", "ok", "ok"]
    assert "3 test tools" in checks["policy"]["message"] and "STRICTUI_POLICY" in done.json["setup"]["command"]
    assert "policy.yaml" not in done.out and "web_" not in done.out


def test_a_locked_server_names_its_lanes_and_a_run_with_one_stops_at_once(bench, server):
    server.locked = list(LOCKED_LEVELS)
    refused = bench()
    assert refused.status == 2 and "These lanes cannot run: loose." in refused.err
    assert not server.requests and not stored_runs()
    done = bench("--lanes", "as_is,strict", "--name", "locked")
    assert done.status == 0 and done.err.count("these lanes are locked: loose, envelope, typed") == 1
    assert stored_runs()["locked"].setup.to_json()["locked"] is True


@pytest.mark.parametrize(
    ("setting", "value", "said"),
    [("tool_parser", "kimi_k3", "its own rules"), ("levels", [], "earlier strictui"), ("probe", False, "no probe")],
)
def test_a_typed_run_that_the_server_cannot_give_stops_at_once(bench, server, setting, value, said):
    setattr(server, setting, value)
    done = bench("--lanes", "loose,typed")
    assert done.status == 2 and said in done.err.splitlines()[-1] and not server.requests and not stored_runs()


def test_the_envelope_lane_without_the_probe_is_still_counted_as_errors(bench, server):
    server.probe = False
    done = bench("--lanes", "loose,envelope")
    assert done.status == 0 and done.json["lanes"]["envelope"]["errors"] == 1


def test_nothing_is_launched_for_a_typed_run_that_cannot_be_and_a_sweep_goes_on(cli, fake_engine):
    options = ("builtin", "--profile", "granite-350m", "--limit", 1, "--lanes", "typed")
    assert cli("bench", *options, "--set", "tool-call-parser=granite4").status == 2
    varied = ("--vary", "tool-call-parser=granite4", "--vary", "tool-call-parser=hermes")
    done = cli("sweep", *options, *varied, "--name", "s")
    assert done.status == 0 and "failed: lane_refused" in done.out and "granite4 is skipped" in done.err
    assert stored_runs()["s/granite-350m,tool-call-parser=hermes"].state == "done"
    assert len(Path("launches").read_text().split()) == 1


def test_a_run_records_its_policy_and_resumes_under_no_other(cli, bench, server):
    bench("--name", "plain")
    server.policy = Policy("typed", {"a*": "strict", "ab*": "envelope"})
    bench("--name", "held")
    assert not {"policy", "locked"} & stored_runs()["plain"].setup.to_json().keys()
    assert cli("runs", "compare", "plain", "held", "--json").json["setup"] == {
        "policy.default": [None, "typed"],
        "policy.tools.a*": [None, "strict"],
        "policy.tools.ab*": [None, "envelope"],
        "policy.patterns": [None, ["a*", "ab*"]],
    }
    server.fallbacks = {"tool": "it is odd"}
    assert bench("--resume", "held").status == 0
    assert "began with policy.default unset, and this server has typed" in bench("--resume", "plain").err
    for other in (None, Policy("strict", server.policy.tools), Policy("typed", {"ab*": "envelope", "a*": "strict"})):
        server.policy = other
        done = bench("--resume", "held")
        assert done.status == 2 and "began with policy." in done.err
