"""A command as the Models screen shows it and copies it."""

import shlex
import subprocess
from dataclasses import replace

import pytest

from strictui.engine.profiles.profile import Profile
from strictui.ui.models.command_view import command_lines, hidden_settings, script_to_paste
from tests.helpers import command_for

BASE = Profile("p", "org/m", {"tool-call-parser": "hermes", "seed": 1, "headless": True}, {"A": "1", "VLLM_B": "x y"})


def edits(profile, unedited=BASE):
    lines = command_lines(command_for(profile), command_for(unedited))
    return {(line.edit, line.text, line.old_value) for line in lines if line.edit}


def test_the_lines_are_the_launchs_own_words():
    lines = command_lines(command_for(BASE), command_for(BASE))
    assert [word for line in lines if line.kind != "variable" for word in shlex.split(line.text)] == command_for(
        BASE
    ).argv
    assert "VLLM_B='x y'" in [line.text for line in lines] and not edits(BASE)


def test_each_kind_of_edit_is_marked():
    flags = {"tool-call-parser": "granite4", "max-num-seqs": 8, "headless": False, "tool-strict-level": None}
    assert edits(replace(BASE, model="org/n", flags=flags, env={"A": "2", "C": "3"})) == {
        ("changed", "vllm serve org/n", "org/m"),
        ("changed", "--tool-call-parser granite4", "hermes"),
        ("added", "--max-num-seqs 8", ""),
        ("removed", "--seed 1", ""),
        ("removed", "--headless", ""),
        ("removed", "--tool-strict-level parameter", ""),
        ("changed", "A=2", "1"),
        ("added", "C=3", ""),
        ("removed", "VLLM_B='x y'", ""),
    }


@pytest.mark.parametrize(
    ("flags", "env", "name"),
    [
        ({"api-key": "SECRET"}, {}, "VLLM_API_KEY"),
        ({}, {"HF_TOKEN": "SECRET"}, "HF_TOKEN"),
        ({}, {"HTTPS_PROXY": "http://me:SECRET@proxy"}, "HTTPS_PROXY"),
        ({"model-loader-extra-config": {"password": "SECRET"}}, {}, "model-loader-extra-config"),
        ({"served-model-name": "SECRET-of-the-shell"}, {}, "served-model-name"),
    ],
)
def test_no_key_is_shown_or_copied_whether_new_or_old(monkeypatch, flags, env, name):
    monkeypatch.setenv("MY_TOKEN", "SECRET-of-the-shell")
    keyed = BASE.with_flags(flags).with_env(env)
    for marked in (edits(keyed), edits(BASE, keyed)):
        assert name in str(marked) and "SECRET" not in str(marked)
    assert "SECRET" not in script_to_paste(command_for(keyed))
    assert hidden_settings(command_for(keyed)) == [name]


def test_a_changed_key_is_marked_with_neither_value():
    assert edits(BASE.with_env({"HF_TOKEN": "new"}), BASE.with_env({"HF_TOKEN": "old"})) == {
        ("changed", "HF_TOKEN='<hidden>'", "<hidden>")
    }


def test_a_shell_runs_the_copy_as_the_launch_would():
    awkward = command_for(BASE.with_flags({"chat-template": "{{ it's }}\n$HOME"}))
    printing = replace(awkward, program=["sh", "-c", 'printf "%s\\0" "$VLLM_B" "$@"', "sh"])
    printed = subprocess.run(["sh", "-c", script_to_paste(printing)], capture_output=True, text=True, check=True)
    assert printed.stdout.split("\0")[:-1] == ["x y", *awkward.argv[2:]]


def test_the_copy_demands_a_hidden_variable_of_its_shell():
    printing = replace(command_for(BASE.with_env({"MODE": "fast"})), program=["sh", "-c", 'printf "$MODE"', "sh"])
    for script in (script_to_paste(printing), printing.shell_line()):
        assert "fast" not in script
        assert subprocess.check_output(["/bin/sh", "-c", script], env={"MODE": "slow", "PATH": "/bin"}) == b"slow"
        assert b"MODE" in subprocess.run(["/bin/sh", "-c", script], env={}, capture_output=True).stderr
