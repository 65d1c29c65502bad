"""The policy in the header, in notifications and on the Models screen."""

from pathlib import Path

from strictui.engine.profiles.catalogue import user_profiles_dir
from strictui.model.target import Target
from strictui.probe.policy import Policy
from strictui.probe.protocol import LOCKED_LEVELS
from tests.fakes.server import is_proof, tempted
from tests.helpers import NASTY, until


async def samples_pass(server):
    def asked():
        return sum(path.endswith("/meters") for _, path, _, _ in server.seen)

    before = asked()
    await until(lambda: asked() >= before + 3)


async def test_the_header_follows_the_policy_and_each_warning_is_told_once(open_app, server):
    server.script = lambda body: tempted(body, server.policy)
    server.policy = Policy("typed", {"pay": "strict", "web_*": "envelope"})
    async with open_app() as user:
        await user.sees("policy typed + 2 rules · held at typed")
        proofs = sum(map(is_proof, server.requests))
        server.policy_problem = f"policy.yaml, line 3: {NASTY}"
        await user.sees("⚠ broken edit · policy typed + 2 rules")
        server.fallbacks = {"odd_tool": "it is odd"}
        await user.sees("⚠ 1 fallback")
        await samples_pass(server)
        changes = []
        user.app.session.changed.subscribe(lambda: changes.append(1))
        await samples_pass(server)
        broken, fallback = [toast.message for toast in user.toasts]
        assert "last good policy is still in force" in broken and "line 3" in broken and "\x1b" not in broken
        assert "odd_tool is held at envelope" in fallback
        assert not changes and sum(map(is_proof, server.requests)) == proofs

        server.policy, server.policy_problem, server.fallbacks = Policy("strict"), None, {}
        await user.sees("ready · policy strict · strict enforced")
        server.policy_fault = "the hook does not fit"
        await user.sees("✗ policy not in force")
        await user.told("NOT in force, because the hook does not fit")


async def test_a_failed_proof_is_not_crowded_out_by_the_policy(open_app, server):
    server.policy, server.masks = Policy("typed", {"pay": "strict", "web_*": "envelope"}), False
    async with open_app(size=(120, 30)) as user:
        await user.sees("strict not enforced")


async def test_a_locked_server_names_its_lanes(open_app, server):
    server.locked = list(LOCKED_LEVELS)
    async with open_app() as user:
        await user.sees("strict enforced · locked")
        assert sum("these lanes are locked: loose, envelope, typed" in toast.message for toast in user.toasts) == 1


async def test_the_option_holds_for_a_later_launch(open_app, fake_engine):
    policy = Path("policy.yaml").absolute()
    policy.write_text("default: typed\n")
    async with open_app(Target(profile="granite-350m", policy=policy)) as user:
        await user.press("f2", "slash", *"qwen3-1.7b", "enter")
        await user.sees("Policy: typed, from --policy")
        await user.press("enter")
        await user.sees("policy typed · held at typed · qwen3-1.7b")


async def test_the_models_screen_shows_a_profiles_policy(open_app):
    user_profiles_dir().mkdir(parents=True)
    (user_profiles_dir() / "a.yaml").write_text("model: org/a\npolicy: {default: typed, tools: {pay: strict}}\n")
    (user_profiles_dir() / "b.yaml").write_text("model: org/b\npolicy: gone.yaml\n")
    async with open_app() as user:
        await user.press("f2")
        await user.sees("★ granite-350m")
        await user.press("ctrl+home")
        await user.sees("Policy: typed + 1 rule, written in the profile.")
        await user.press("down")
        await user.sees("✗ Its policy stops a launch.")
