"""Exporting the server in use from the app."""

from pathlib import Path

import pytest

from strictui.engine.profiles.policy_file import load_notes, load_policy
from strictui.model.target import Target
from strictui.probe.policy import Policy
from tests.helpers import GARAGE, example, write_lines
from tests.ui.clinic import store_trial
from tests.ui.runs.test_answer import open_newest, shown

TINY = Target(settings=("model=tiny",))
EXPORTED = Path("deploy/policy.yaml")


@pytest.fixture
def profile(home):
    """One that has the scripted server's model."""
    (home / "profiles").mkdir(parents=True)
    path = home / "profiles" / "mine.yaml"
    path.write_text("model: tiny\nflags: {tool-call-parser: hermes, seed: 7}\n")
    return path


@pytest.fixture
def trial(cli, server):
    store_trial(cli, server)


@pytest.fixture
def replay(cli, server):
    assert cli("bench", write_lines(Path("s.jsonl"), [example(GARAGE).to_json()]), "--url", server.url).status == 0


@pytest.fixture
def exported(cli, profile):
    assert cli("export", "mine", "--format", "compose", "-o", "by-command").status == 0


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


async def to_the_form(user):
    await user.press("E")
    await user.sees("A Compose file")
    await user.press("enter")
    await user.sees("Folder")


async def confirm(user):
    await user.press("enter")
    await user.sees("Exported")


async def test_a_launched_server_is_exported_with_its_policy_as_it_is_when_the_folder_is_written(fake_engine, open_app):
    path = Path("ours.yaml").absolute()
    path.write_text("default: strict\n")
    async with open_app(Target(settings=("model=tiny", "max-model-len=999"), policy=path)) as user:
        await user.press("f4")
        await to_the_form(user)
        edited = "# Ours\ndefault: strict\ntools:\n    pay: guarded\n"
        path.write_text(edited)
        await confirm(user)
        assert "cd ./deploy && docker compose up -d" in shown(user) and "runs vLLM 0.35.0" in shown(user)
        assert EXPORTED.read_text() == edited
        compose = " ".join(Path("deploy/compose.yaml").read_text().split())
        assert '"--max-model-len" - "999"' in compose and '"--revision" - "abc"' in compose

        await user.app.session.server.refresh_policy()
        path.write_text("default: tpyed\n")
        await user.press("escape")
        await to_the_form(user)
        await user.answer("Folder", "other")
        await user.sees("Exported", "last good policy")
        assert load_policy(Path("other/policy.yaml")) == Policy("strict", {"pay": "guarded"})


async def test_no_policy_is_said_and_the_playgrounds_levels_go_in_only_when_they_are_added(fake_engine, open_app):
    async with open_app(TINY) as user:
        user.playground.conversation.set_level("pay", "typed")
        await user.press("escape", "E")
        await user.sees("This server has no policy", "every tool is guarded")
        await user.press("enter")
        await user.sees("The playground's levels are not deployed", "pay typed")
        await confirm(user)
        assert load_policy(EXPORTED) == Policy("guarded")
        await user.press("escape")
        await to_the_form(user)
        await user.press("tab", "space", "tab", "space", "enter")
        await user.sees("deploy is not empty")
        await user.press("y")
        await user.sees("Exported")
        assert load_policy(EXPORTED) == Policy("guarded", {"pay": "typed"})
        assert '"STRICTUI_LOCKED": "0"' in Path("deploy/compose.yaml").read_text()
        assert load_policy(user.app.session.launch.policy_file).is_empty


async def test_a_deployed_verdict_takes_its_note_and_its_report_from_any_screen(fake_engine, trial, open_app):
    async with open_app(TINY) as user:
        await open_newest(user)
        await user.press("d")
        await user.sees("Policy in force")
        await user.press("escape", "f2")
        await to_the_form(user)
        await confirm(user)
        assert "trial-1 was measured on vLLM 0.35.0" in shown(user)
    assert [note.name for note in load_notes(EXPORTED)] == ["trial-1"]
    assert "set_dose" in Path("deploy/report-trial-1.html").read_text()


async def test_a_verdict_that_is_not_deployed_can_be_added_and_its_report_saved(trial, profile, server, open_app):
    server.policy = Policy("strict", {"pay": "envelope"})
    async with open_app() as user:
        await open_newest(user)
        await to_the_form(user)
        assert "This run's levels are not deployed" in shown(user) and "set_dose guarded" in shown(user)
        await user.press("tab", "tab", "space")
        await confirm(user)
        assert load_policy(EXPORTED).tools == {"pay": "envelope", "set_dose": "guarded", "get_status": "guarded"}
        await user.press("escape")
        await user.more("Save the report")
        await user.answer("Export", "page.html")
        await user.told("Wrote page.html")
    assert Path("page.html").read_text() == Path("deploy/report-trial-1.html").read_text()


async def test_a_report_with_real_prompts_is_left_out_unless_it_is_asked_for(replay, profile, open_app):
    async with open_app() as user:
        await open_newest(user)
        await to_the_form(user)
        await user.sees("shows its prompts")
        await confirm(user)
    assert load_notes(EXPORTED) and not list(Path("deploy").glob("*.html"))


async def test_an_attached_server_gets_the_commands_own_folder_and_is_told_what_differs(exported, server, open_app):
    server.flags = {"quantization": "awq", "tensor-parallel-size": 1, "dtype": "auto"}
    server.revision = None
    async with open_app() as user:
        await user.press("escape", "E")
        await user.sees("not launched here", "profile mine")
        await user.press("enter")
        await confirm(user)
        assert "flags that the export does not set: quantization awq." in shown(user)
    assert contents("deploy") == contents("by-command")


async def test_no_file_of_the_users_is_lost_and_the_form_stays_to_be_corrected(profile, open_app):
    Path("deploy").mkdir()
    Path("deploy/README.md").write_text("Mine.")
    async with open_app() as user:
        await user.press("escape")
        await to_the_form(user)
        await user.press("enter")
        await user.sees("deploy is not empty")
        await user.press("y")
        await user.sees("README.md was edited")
        await user.answer("Folder", "deploy/README.md")
        await user.sees("is not a folder")
        assert contents("deploy") == {Path("README.md"): b"Mine."}
        await user.answer("Folder", "my server")
        await user.sees("Exported", "cd './my server'")


async def test_the_user_chooses_among_profiles_and_is_told_why_there_is_no_export(profile, open_app):
    alias = profile.with_name("alias.yaml")
    alias.write_text("model: org/large\nflags: {served-model-name: tiny}\n")
    async with open_app() as user:
        user.burst("escape", "E", "E")
        await user.sees("Export which profile?", "alias", "mine")
        await user.press("escape")
        assert user.app.screen is user.playground
        alias.unlink()
        profile.unlink()
        await user.press("E")
        await user.told("no profile has its model, tiny")
        await user.app.session.stop()
        await user.press("E")
        await user.told("No server is running")
