"""A running server's policy: its proof, its self-check, and its file."""

import pytest

from strictui import selfcheck
from strictui.engine.profiles.catalogue import find_profile
from strictui.engine.profiles.policy_file import save_policy
from strictui.probe.policy import Policy
from strictui.probe.protocol import LOCKED_LEVELS
from strictui.selfcheck import Expected, check_levels, check_server
from strictui.session.proof import prove
from strictui.session.session import Session
from tests.fakes.server import Reply, tempted
from tests.fakes.xray import xray
from tests.helpers import until

ON_CPU = Expected(on_gpu=False, level="parameter", speculates=False)


@pytest.fixture(autouse=True)
def tempted_model(server, monkeypatch):
    monkeypatch.setattr(selfcheck, "BUSY_MS", 0)
    monkeypatch.setattr(selfcheck, "SAMPLE_SECONDS", 0.01)
    server.script = lambda body: tempted(body, server.policy)


def states(checks):
    return {check.name: check.state for check in checks}


@pytest.mark.parametrize(
    ("policy", "strict", "summary"),
    [
        (None, "enforced", "strict enforced"),
        (Policy("typed"), "envelope_only", "policy typed, held at typed"),
        (Policy("envelope", {"pay": "strict"}), "envelope_only", "policy envelope + 1 rule, held at envelope"),
        (Policy("typed", {"save_*": "strict"}), "enforced", "policy typed + 1 rule, strict enforced"),
        (Policy(None, {"pay": "typed"}), "enforced", "policy 1 rule, strict enforced"),
    ],
)
async def test_the_proof_names_the_policy_and_the_level_that_held(server, attached, policy, strict, summary):
    server.policy = policy
    proof = await prove(await attached())
    assert (proof.strict, proof.strict_lane, proof.summary, proof.is_as_wanted) == (strict, "enforced", summary, True)
    assert ("The policy gives the test tool" in proof.reason) == (policy is not None)


async def test_a_policy_that_did_not_hold_fails_the_proof_and_the_self_check(server, attached):
    server.policy = Policy("typed")
    server.fallbacks = dict.fromkeys(("save_word", "print_label"), "it is odd")
    proof = await prove(await attached())
    assert not proof.is_as_wanted and "but the probe held it at envelope" in proof.reason
    found = states(await check_server(await attached(), ON_CPU))
    assert (found["proof"], found["typed"], found["policy"]) == ("failed", "failed", "failed")
    server.masks = False
    proof = await prove(await attached())
    assert (proof.strict, proof.is_as_wanted) == ("not_enforced", False) and "did not confirm" in proof.reason
    assert states(await check_levels(await attached())) == {"typed": "failed", "guarded": "ok", "policy": "failed"}


async def test_a_fault_that_the_proofs_own_request_met_leaves_no_policy_in_force(server, attached):
    server.policy = Policy("typed")
    faulty = await attached()
    server.policy_fault = "the hook does not fit"
    assert (await prove(faulty)).policy is None
    assert faulty.warnings == ["The policy is NOT in force, because the hook does not fit."]


async def test_a_model_that_obeys_by_itself_does_not_make_typed_look_strict(server, attached):
    server.policy = Policy("typed")
    server.script = lambda body: Reply([("save_word", {"word": "apple" if "vllm_xargs" in body else "zqxvorp"})])
    assert (await prove(await attached())).strict == "envelope_only"


async def test_a_locked_server_leaves_unknown_what_needs_an_unmasked_request(server, attached):
    server.locked = list(LOCKED_LEVELS)
    server.script = lambda body: Reply([("save_word", {"word": "zqxvorp"})])
    locked = await attached()
    found = states(await check_server(locked, ON_CPU))
    assert (found["proof"], found["level"], found["typed"]) == ("unknown", "unknown", "unknown")
    assert "locked" in locked.proof.reason
    assert not [body for body in server.requests if body.get("vllm_xargs", {}).get("strictui_level") in LOCKED_LEVELS]


FORCED = xray('<tool_call>{"name": "print_label", "arguments": {"label": "', ("zqxvorp", "apple"), '"}}')


@pytest.mark.parametrize(
    ("reply", "state"),
    [
        (Reply([("print_label", {"label": "apple"})]), "ok"),
        (Reply([("print_label", {"label": 7})]), "failed"),
        (Reply([("print_label", {"label": "zqxvorp"})], xray=FORCED), "failed"),
        (Reply([("print_label", {"label": "zqxvorp"})]), "unknown"),
        (Reply(text="No."), "unknown"),
        (Reply(status=500, text="It broke."), "failed"),
    ],
)
async def test_typed_passes_only_when_a_value_was_seen_to_be_free(server, attached, reply, state):
    server.script = lambda body: reply
    assert states(await check_levels(await attached()))["typed"] == state


@pytest.mark.parametrize(
    ("reply", "has_guard", "state"),
    [
        (Reply([("print_label", {"label": "apple"})]), True, "ok"),
        (Reply([("print_label", {"label": "apple"})]), False, "failed"),
        (Reply([("print_label", {"label": "apple"})], finish="length"), True, "unknown"),
        (Reply(text="No."), True, "unknown"),
        (Reply(status=500, text="It broke."), True, "failed"),
    ],
)
async def test_guarded_passes_only_when_an_invalid_call_was_seen_to_be_declined(
    server, attached, reply, has_guard, state
):
    server.script, server.guards = lambda body: reply, has_guard
    assert states(await check_levels(await attached()))["guarded"] == state


@pytest.mark.parametrize(("parser", "strict_lane"), [("hermes", "enforced"), ("granite4", "not_enforced")])
async def test_a_guarded_policy_is_proved_with_any_parser(server, attached, parser, strict_lane):
    server.policy, server.tool_parser, server.masks = Policy("guarded"), parser, parser == "hermes"
    guarded = await attached()
    proof = await prove(guarded)
    assert (proof.summary, proof.is_as_wanted, proof.strict_lane) == (
        "policy guarded, calls guarded",
        True,
        strict_lane,
    )
    assert "the guard did not release it" in proof.reason and guarded.warnings == []
    found = states(await check_server(guarded, ON_CPU))
    assert (found["proof"], found["guarded"], found["policy"]) == ("ok", "ok", "ok")
    assert found["level"] == ("ok" if parser == "hermes" else "unknown")


@pytest.mark.parametrize("reply", [Reply([("save_word", {"word": "apple"})]), Reply(text="No.")])
async def test_a_guard_that_was_not_seen_to_act_is_not_proved(server, attached, reply):
    server.policy, server.guards, server.script = Policy("guarded"), False, lambda body: reply
    assert not (await prove(await attached())).is_as_wanted


async def test_a_launch_with_no_policy_can_be_given_one_and_ignores_the_shells(fake_engine, quick_polling, monkeypatch):
    monkeypatch.setenv("STRICTUI_POLICY", "/no/such/policy.yaml")
    monkeypatch.setenv("STRICTUI_LOCKED", "1")
    session = Session()
    await session.keep_launched(find_profile("granite-350m"))
    try:
        await until(lambda: session.state == "ready" and not session.proving)
        server, policy_file = session.server, session.launch.policy_file
        assert (server.policy, server.warnings, policy_file.read_text()) == (None, [], "version: 1\n")
        assert [each.code for each in session.launch.warnings].count("ignored_variable") == 2
        save_policy(policy_file, Policy("typed"))
        await until(lambda: server.proof.summary == "policy typed, held at typed")
        save_policy(policy_file, Policy())
        await until(lambda: server.proof.summary == "strict enforced")
    finally:
        await session.close()
    assert not policy_file.exists()
