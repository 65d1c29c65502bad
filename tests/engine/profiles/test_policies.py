"""A profile's policy: how it is read, saved and imported, and what the checks before a launch say of it."""

from dataclasses import replace
from pathlib import Path

import pytest

from strictui.engine.importing.importer import import_file
from strictui.engine.install.environments import Engine
from strictui.engine.launch.command import build_command
from strictui.engine.launch.preflight import preflight
from strictui.engine.profiles.catalogue import (
    find_profile,
    load_catalogue,
    read_profile,
    save_profile,
    user_profiles_dir,
)
from strictui.engine.profiles.policy_file import load_policy
from strictui.probe.policy import Policy
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError
from tests.fakes.server import machine
from tests.helpers import command_for

START = "version: 1\nmodel: org/model\nflags:\n  tool-call-parser: hermes\n"
HERE = Workstation(machine(), None)


def written(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def errors(profile):
    return {each.code: each.message for each in HERE.concerns(profile) if each.severity == "error"}


@pytest.mark.parametrize(
    "lines",
    [
        "policy: levels.yaml\n",
        "policy: ~/team/levels.yaml\n",
        "env:\n  STRICTUI_POLICY: levels.yaml\n",
        "policy:\n  default: typed  # a comment\n",
    ],
)
def test_a_policy_reaches_the_command_and_survives_saving_elsewhere(lines, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    written("team/levels.yaml", "default: typed\n")
    profile = read_profile(written("team/mine.yaml", START + lines))
    saved = save_profile(profile.with_flags({"max-model-len": 99}), "other")
    for each in (profile, saved, find_profile("other"), save_profile(saved, "third")):
        followed = Path(HERE.command(each).env["STRICTUI_POLICY"])
        assert followed.is_absolute() and load_policy(followed) == Policy("typed")
        assert each.env == {} and errors(each) == {}
        assert each.holds_policy == ("comment" in lines) == ("a comment" in each.path.read_text())
    assert ("~/team" in saved.path.read_text()) == ("~" in lines)
    assert "STRICTUI" not in command_for(profile).shell_line()


def test_saving_keeps_a_relative_path_that_still_works_and_drops_a_policy_that_was_removed():
    profile = read_profile(written(user_profiles_dir() / "mine.yaml", START + "policy: ../levels.yaml\n"))
    assert "policy: ../levels.yaml" in save_profile(profile, "other").path.read_text()
    assert save_profile(replace(profile, policy_file=None), "other").policy_file is None


def test_saving_never_loses_a_policy():
    holder = read_profile(written(user_profiles_dir() / "holder.yaml", START + "policy: {default: typed}\n"))
    with pytest.raises(InputError, match="holds this profile's policy"):
        save_profile(find_profile("granite-350m").with_policy(holder.path), "holder")
    assert load_policy(holder.path) == Policy("typed")
    holder.path.unlink()
    with pytest.raises(InputError, match="no longer holds its policy"):
        save_profile(holder, "other")


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("policy: gone.yaml\n", "gone.yaml: the policy cannot be read"),
        ("policy: .\n", "must be an ordinary file"),
        ("policy:\n  tools:\n    refund: typde\n", "mine.yaml, line 7: typde is not a level"),
    ],
)
def test_a_profile_with_a_bad_policy_is_listed_and_refused(lines, said):
    written(user_profiles_dir() / "mine.yaml", START + lines)
    profiles, broken = load_catalogue()
    assert profiles[0].name == "mine" and not broken
    assert said in errors(profiles[0])["bad_policy"]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("policy: typed\n", r"line 5: typed is a level, and not a file"),
        ("policy: [typed]\n", r"line 5: policy must be"),
        ("policy: a.yaml\nenv:\n  STRICTUI_POLICY: b.yaml\n", r"line 7: .* both give a policy"),
    ],
)
def test_a_policy_field_of_the_wrong_form_gives_its_line(lines, said):
    with pytest.raises(InputError, match=said):
        read_profile(written("mine.yaml", START + lines))


def test_an_imported_policy_and_lock_are_kept(tmp_path):
    script = written("site/serve.sh", "STRICTUI_POLICY=policy.yaml STRICTUI_LOCKED=1 vllm serve org/model\n")
    saved = save_profile(import_file(script), "imported")
    assert (saved.policy_file, saved.env) == (tmp_path / "site/policy.yaml", {"STRICTUI_LOCKED": "1"})


@pytest.mark.parametrize(
    ("flags", "env", "said"),
    [
        ({"tool-call-parser": None}, {}, "no tool-call-parser"),
        ({"tool-call-parser": "granite4"}, {}, "has no structural tag"),
        ({"tool-call-parser": "mistral"}, {}, "a grammar of its own"),
        ({"tool-call-parser": "kimi_k3"}, {}, "no typed level"),
        ({"enable-auto-tool-choice": False}, {}, "enable-auto-tool-choice"),
        ({"structured-outputs-config.backend": "guidance"}, {}, "guidance backend"),
        ({}, {"VLLM_ENFORCE_STRICT_TOOL_CALLING": "0"}, "turns the mask off"),
    ],
)
def test_a_policy_that_would_not_be_applied_is_refused(flags, env, said):
    profile = read_profile(written("mine.yaml", START)).with_flags(flags).with_env(env)
    assert said in errors(profile.with_policy(written("a.yaml", "default: typed\n")))["policy_not_applied"]
    assert errors(profile) == errors(profile.with_policy(written("empty.yaml", "version: 1\n"))) == {}


@pytest.mark.parametrize(
    ("value", "version", "plain", "with_policy"),
    [
        ("0", "0.36.0", [], []),
        (" Auto", "0.36.0", [], []),
        ("1", "0.36.0", ["rust_frontend"], ["policy_not_applied", "rust_frontend"]),
        ("1", None, ["rust_frontend"], ["policy_not_applied", "rust_frontend"]),
        ("1", "0.35.0", [], ["policy_not_applied"]),
    ],
)
def test_the_rust_frontend_is_refused_only_where_it_is_forced(value, version, plain, with_policy):
    engine = version and Engine("python", version, "vllm", None, False, (), "")
    profile = read_profile(written("mine.yaml", START)).with_env({"VLLM_USE_RUST_FRONTEND": value})
    typed = profile.with_policy(written("a.yaml", "default: typed\n"))
    for each, codes in ((profile, plain), (typed, with_policy)):
        found = preflight(each, build_command(each, engine, cpu=False), None, None)
        refusals = [concern for concern in found if concern.severity == "error"]
        assert [concern.code for concern in refusals] == codes
        assert all("Rust frontend" in concern.message for concern in refusals)


def test_a_parser_with_no_typed_level_takes_a_policy_without_it():
    profile = read_profile(written("mine.yaml", START + "policy: {default: envelope, tools: {pay: strict}}\n"))
    assert errors(profile.with_flags({"tool-call-parser": "kimi_k3"})) == {}
