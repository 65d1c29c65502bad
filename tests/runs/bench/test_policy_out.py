"""How --policy-out changes a policy that is already there, and how it names any tool."""

from pathlib import Path

import pytest

from strictui.api.chat import new_case
from strictui.engine.profiles.policy_file import load_policy
from strictui.model.tools import Tool, tools_text
from strictui.probe.policy import Policy
from tests.fakes.server import Reply, is_strict
from tests.helpers import obj, write_lines
from tests.runs.bench.weather import NO_GUARD
from tests.ui import clinic

POLICY = Path("policy.yaml")
SCHEMA = obj(amount={"type": "integer", "maximum": 500})


@pytest.fixture
def write_policy(cli, server):
    """Benches 20 refunds, on a server where strict need only change nothing. It bends any amount over 500."""
    server.levels = NO_GUARD

    def run(amount, name="refund"):
        server.script = lambda body: Reply([(name, {"amount": min(amount, 500) if is_strict(body) else amount})])
        cases = [new_case(f"Refund {amount} on order {9000 + n}.", [Tool(name, None, SCHEMA)]) for n in range(20)]
        path = write_lines(Path("suite.jsonl"), [case.to_json() for case in cases])
        done = cli("bench", path, "--url", server.url, "--policy-out", POLICY)
        assert done.status == 0, done.err
        return done.err

    return run


def test_a_harmless_run_does_not_undo_what_an_earlier_one_proved(write_policy):
    write_policy(750)
    proved = POLICY.read_text()
    told = write_policy(40)
    assert POLICY.read_text() == proved and load_policy(POLICY) == Policy("guarded", {"refund": "guarded"})
    assert "refund stays guarded, though this run recommends strict" in told


@pytest.mark.parametrize("level", ["strict", "typed", "envelope"])
def test_a_rule_gives_way_to_a_call_that_strict_changed_and_the_change_is_named(write_policy, level):
    POLICY.write_text(f"default: typed\ntools:\n  refund: {level}\n  other: envelope\n")
    assert f"refund: {level} → guarded" in write_policy(750)
    assert load_policy(POLICY) == Policy("typed", {"refund": "guarded", "other": "envelope"})


def test_a_whole_trial_that_recommends_strict_makes_an_envelope_rule_guarded(cli, server):
    server.levels = NO_GUARD
    server.script = clinic.clinic_model
    POLICY.write_text("tools:\n  get_status: envelope\n")
    Path("tools.json").write_text(tools_text(clinic.TOOLS[1:2]))
    done = cli("trial", "--tools", "tools.json", "--url", server.url, "--policy-out", POLICY, "--json")
    assert done.json["advice"]["get_status"]["level"] == "strict" and "get_status: envelope → guarded" in done.err


def test_a_rule_that_is_new_to_a_file_is_named(write_policy):
    POLICY.write_text("default: guarded\n")
    assert "refund: guarded → strict" in write_policy(40)


@pytest.mark.parametrize(("amount", "level"), [(40, "typed"), (750, "strict")])
def test_no_rule_goes_over_a_pattern_that_the_user_wrote(write_policy, amount, level):
    POLICY.write_text(f"default: guarded\ntools:\n  're*': {level}\n")
    assert f"refund stays {level}" in write_policy(amount)
    assert load_policy(POLICY) == Policy("guarded", {"re*": level})


@pytest.mark.parametrize("name", ["*", "get[s]", "what?", "[", "look\u00a0up", "yes", "1.10", "a: b", "#tag", "<<"])
@pytest.mark.parametrize("earlier", ["", "tools:\n  kept: typed\ndefault: guarded\n"])
def test_a_rule_names_its_tool_alone_whatever_the_name(write_policy, name, earlier):
    POLICY.write_text(earlier)
    write_policy(40, name)
    policy = load_policy(POLICY)
    assert policy.level_for(name) == "strict"
    assert {policy.level_for(other) for other in ("gets", "whats", "look up", "other")} == {"guarded"}
    written = POLICY.read_text()
    write_policy(40, name)
    assert POLICY.read_text() == written


def test_a_level_for_an_odd_name_wins_over_the_patterns_that_fit_it():
    policy = Policy(None, {"*": "typed"}).with_levels({"*": "strict", "get[s]": "guarded"})
    assert [policy.level_for(name) for name in ("*", "get[s]", "gets")] == ["strict", "guarded", "typed"]


@pytest.mark.parametrize(
    "start", ["# Ours.\n\n# Ask Ana.\n---\n", "%YAML 1.1\n# Ours.\n--- # the policy\n", "# Ours.\n"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_comments_are_kept_wherever_they_stand(write_policy, start, line_end):
    text = f"{start}# The default.\ndefault: guarded  # safe\ntools:\n  old: typed  # chosen\n# The end.\n"
    POLICY.write_text(text, newline=line_end)
    write_policy(40)
    assert load_policy(POLICY).level_for("refund") == "strict"
    assert set(text.splitlines()) <= set(POLICY.read_text().splitlines())
