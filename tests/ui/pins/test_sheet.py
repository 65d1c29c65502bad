"""Pinning in the playground, and the sheet that replays the pins."""

from strictui.engine.profiles.catalogue import find_profile
from strictui.model.target import Target
from strictui.runs.store.runs import open_store
from strictui.ui.messages import LaunchRequested
from tests.fakes.server import Reply, is_proof, recorded
from tests.helpers import GARAGE, NASTY, until


async def pin(user, prompt=GARAGE):
    await user.send(prompt)
    await user.press("escape", "p")
    await user.told("Pinned 1 turn")


async def test_a_pin_is_replayed_once_the_next_launch_is_ready(open_app, fake_engine):
    async with open_app(Target(profile="granite-350m")) as user:
        await pin(user)
        session = user.app.session
        first_launch = session.launch
        user.app.post_message(LaunchRequested(find_profile("granite-350m").with_flags({"model": "slow"})))
        await until(lambda: session.state == "starting" and session.launch is not first_launch)
        await user.press("equals_sign")
        await user.sees("Waiting for granite-350m to be ready")

        changed = find_profile("granite-350m").with_flags({"tool-call-parser": "granite4"})
        user.app.post_message(LaunchRequested(changed))
        await user.sees("With the parser granite4, strict is off.", "⚠ changed", "✗ invalid ≠", "≠ degrees 35")
        await user.press("p")
        await user.told("The replay is now pin 2")
        await user.press("enter")
        await user.told("This turn is from pin 2")
        await until(lambda: user.app.screen is user.playground)
        await until(lambda: [result.outcome for result in user.playground.results] == ["invalid", "invalid"])


async def test_pins_outlive_the_app_and_a_replay_can_be_stopped_and_a_pin_removed(open_app, server, home):
    async with open_app() as user:
        await user.press("escape", "equals_sign")
        await user.sees("Nothing is pinned yet")
        await user.press("escape")
        user.playground.prompt.focus()
        await pin(user, NASTY)
    damaged = home / "pins" / "0.jsonl"
    damaged.parent.mkdir()
    damaged.write_text("{")
    server.models = ["org/large"]
    server.script = lambda body: recorded(body) if is_proof(body) else Reply(text="Half", then="stall")
    async with open_app(size=(160, 48)) as user:
        await user.press("escape", "equals_sign")
        await user.sees("1 tiny", "now: large", "Replaying prompt 1 of 1", "[bold]x[/]", "18.3 GB", "0.jsonl")
        await until(lambda: len(server.asked) == 4)
        await user.press("x")
        await user.sees("The replay stopped after 0 of 1 prompt.")
        await until(lambda: server.hung_up == 2)
        server.script = lambda body: Reply(text=NASTY)
        await user.press("r")
        await user.sees("With the model large, 1 of 1 prompt got another answer.", "○ no call ≠")
        assert "\x1b" not in user.text
        await user.press("left", "delete", "y")
        await user.sees("Nothing is pinned yet")
    with open_store() as store:
        assert store.all() == [] and damaged.exists()
