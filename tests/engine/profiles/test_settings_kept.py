"""No setting changes on its way from a user's file to vLLM."""

import json
from pathlib import Path

import pytest
import yaml

from strictui.engine.importing.importer import import_profile
from strictui.engine.profiles.catalogue import read_profile, save_profile
from strictui.ui.models.command_view import script_to_paste
from strictui.util.errors import InputError
from tests.helpers import command_for

WRITTEN = ["0123456", "1.10", "1e5", "12e4567", "1_000", "0x1f", "+1", "2027-01-02T03:04:05Z"]
SERVICE = "services:\n  llm:\n    image: vllm/vllm-openai\n"


def after(profile, flag):
    argv = command_for(profile).argv
    return [argv[index + 1] for index, word in enumerate(argv) if word == flag]


def imported(text, **files):
    for name, content in files.items():
        Path(f".{name}").write_text(content)
    Path("compose.yaml").write_text(text)
    return import_profile("compose.yaml")


@pytest.mark.parametrize("text", WRITTEN)
def test_a_value_that_looks_like_a_number_stays_as_it_is_written(text):
    Path("p.yaml").write_text(f"model: a/b\nflags:\n  revision: {text}  # mine\nenv:\n  VLLM_V: {text}\n")
    profile = read_profile(Path("p.yaml"))
    saved = save_profile(profile.with_flags({"seed": 1}), "saved")
    for each in (
        profile,
        saved,
        import_profile(f"model: a/b\nrevision: {text}\nenv:\n  VLLM_V: {text}"),
        imported(f"{SERVICE}    command: a/b --revision {text}\n    environment:\n      VLLM_V: {text}"),
        imported(
            f"{SERVICE}    environment: ['VLLM_V={text}']\n    command:\n    - a/b\n    - --revision\n    - {text}"
        ),
        import_profile(f"VLLM_V={text} vllm serve a/b --revision {text}"),
    ):
        assert (after(each, "--revision"), each.env) == ([text], {"VLLM_V": text})
    assert yaml.safe_load(command_for(profile).config_file())["revision"] == text and "# mine" in saved.path.read_text()


def test_numbers_within_json_and_a_profiles_own_fields_stay_numbers():
    Path("p.yaml").write_text("model: a/b\nmemory_gb: 7.50\nflags: {hf-overrides: {factor: 4.00, revision: 0123456}}")
    profile = read_profile(Path("p.yaml"))
    assert (profile.memory_gb, after(profile, "--hf-overrides")) == (7.5, ['{"factor": 4.0, "revision": "0123456"}'])


def test_a_flag_that_vllm_collects_keeps_each_value(cli):
    profile = import_profile("vllm serve a/b --middleware a.One --seed 1 --middleware=b.Two --seed 2")
    assert (after(profile, "--middleware"), after(profile, "--seed")) == (["a.One", "b.Two"], ["2"])
    assert import_profile(command_for(profile).shell_line()).flags["middleware"] == ["a.One", "b.Two"]
    assert "Give these flags yourself: middleware" in command_for(profile).config_file()
    assert (
        "--middleware a --middleware b"
        in cli(*["serve", "qwen3-8b", "--dry-run", "--set", "middleware=a", "--set", "middleware=b"]).out
    )


@pytest.mark.parametrize(
    ("line", "value"),
    [
        (r'''KW="{\"enable_thinking\": false}"''', '{"enable_thinking": false}'),
        ("KW='$A \\n'", "$A \\n"),
        ('KW="$A \\$A"  # a comment', "a $A"),
        ('export KW="two\nlines"', "two\nlines"),
        ("KW=${A}b # a comment", "ab"),
        ("KW=" + "x" * 5000, "x" * 5000),
    ],
    ids=lambda text: text[:20],
)
def test_a_dot_env_is_read_as_compose_reads_it(line, value):
    profile = imported(f"{SERVICE}    command: [a/b]\n    environment: ['VLLM_KW=${{KW}}']", env=f"A=a\n{line}\n")
    assert profile.env == {"VLLM_KW": value}


@pytest.mark.parametrize(
    ("env", "said"),
    [("A=1\n\nB='open\n", ".env, line 3"), ("A=aaaaaaaa\n" + "A=$A$A\n" * 40, "limit of 200 kB")],
    ids=["open quote", "endless"],
)
def test_a_dot_env_that_cannot_be_read_is_refused(env, said):
    with pytest.raises(InputError, match=said):
        imported(f"{SERVICE}    command: [a/b]", env=env)


@pytest.mark.parametrize(
    "script",
    ['echo starting\nexec vllm serve "$$@"', "vllm serve $$1 $$2 $$3", 'M=$$1; shift; vllm serve "$$M" $$@'],
)
def test_an_entry_points_script_gets_the_command_as_its_arguments(script):
    service = {"image": "vllm/vllm-openai", "entrypoint": ["bash", "-c", script, "--"], "command": ["a/b", "-tp", "2"]}
    profile = imported(json.dumps({"services": {"llm": service}}))
    assert (profile.model, profile.flags) == ("a/b", {"tensor-parallel-size": 2}) and "none" not in profile.notes


def test_arguments_that_are_added_under_a_condition_are_said_to_be_left_out():
    profile = import_profile('set -- a/b\nif [ -n "$X" ]; then set -- "$@" --seed 1; fi\nvllm serve "$@"')
    assert (profile.model, profile.flags) == ("a/b", {}) and "An argument of the script is set under" in profile.notes


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("kind: Service\napiVersion: v1\n---\napiVersion: apps/v1\nkind: Deployment", "Kubernetes"),
        ("{{- if .Values.on }}\napiVersion: apps/v1\n{{- end }}", "Kubernetes"),
        ("models:\n  chat:\n    cmd: |\n      vllm serve a/b\n      --port ${PORT}", "under models.chat.cmd"),
        ("model: a/b\nenv: [1]", "`env` must hold variables"),
    ],
)
def test_a_refusal_names_the_true_cause(text, said):
    with pytest.raises(InputError, match=said):
        import_profile(text)


def test_a_launch_keeps_what_a_config_file_sets(cli):
    Path("c.yaml").write_text("port: 9001\nmax-model-len: 99\ntool-strict-level: auto\nenv: {VLLM_A: 0}")
    done = cli("serve", "granite-350m", "--set", "config=c.yaml", "--dry-run")
    for setting in ("--port 9001", "--max-model-len 99", "--tool-strict-level auto", "VLLM_A=0"):
        assert setting in done.out
    Path("c.yaml").write_text("trust-remote-code: true")
    assert "--trust-remote-code" in cli("serve", "granite-350m", "--set", "config=c.yaml").err
    assert "gone.yaml: cannot read it" in cli("serve", "granite-350m", "--set", "config=gone.yaml").err


def test_flags_with_keys_reach_vllm_whole_and_not_by_its_command_line(tmp_path):
    config = {"password": "hush", "size": 1}
    profile = import_profile("vllm serve a/b").with_flags({"additional-config": config, "api-key": ["one", "two"]})
    *argv, option, path = command_for(profile).argv_without_keys(tmp_path)
    assert option == "--config" and not {"--additional-config", "--api-key"} & set(argv)
    assert yaml.safe_load(Path(path).read_text()) == {"additional-config": config, "api-key": ["one", "two"]}
    assert Path(path).stat().st_mode & 0o077 == 0
    assert "--api-key" not in command_for(profile).shell_line() + script_to_paste(command_for(profile))
