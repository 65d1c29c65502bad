import shlex
from pathlib import Path

import pytest

from strictui.engine.importing.importer import import_profile
from strictui.engine.launch.command import build_command
from strictui.engine.profiles import models
from strictui.engine.profiles.catalogue import (
    find_profile,
    load_catalogue,
    read_profile,
    save_profile,
    user_profiles_dir,
)
from strictui.engine.profiles.profile import parse_settings
from strictui.util.errors import InputError
from tests.helpers import command_for

MINE = "# mine\nversion: 1\nmodel: org/m  # the model\nflags:\n  # why\n  max_model_len: 100  # short\n  dtype: auto\n"


def user_file(name, data):
    user_profiles_dir().mkdir(parents=True, exist_ok=True)
    (user_profiles_dir() / name).write_bytes(data)
    return user_profiles_dir() / name


def argv(profile, **options):
    return build_command(profile, None, **{"cpu": False} | options).argv


def test_strict_is_chosen_for_each_model():
    profiles, broken = load_catalogue()
    levels = {p.name: command_for(p).flags["tool-strict-level"] for p in profiles}
    assert not broken and len({profile.model for profile in profiles}) == 19
    assert {name for name, level in levels.items() if level == "auto"} == {
        "gpt-oss-20b",
        "qwen3.6-27b",
        "qwen3.6-35b-a3b",
        "glm-5.1",
    }
    assert [profile.name for profile in profiles if profile.tested] == ["granite-350m", "smollm3-3b"]


def test_a_powershell_file_loads_and_a_cut_off_one_hides_nothing(cli):
    user_file("windows.yaml", MINE.replace("\n", "\r\n").encode("utf-8-sig"))
    cut = user_file("granite-350m.yaml", b'version: 1\nflags: {a: 1,\n  b: "x')
    listed = cli("profiles", "--json").json
    assert {"windows", "granite-350m", "qwen3-8b"} <= {each["name"] for each in listed["profiles"]}
    assert "granite-350m.yaml, line 3" in listed["broken"][0]["message"]
    with pytest.raises(InputError):
        save_profile(find_profile("windows"), "granite-350m")
    assert cut.read_bytes().endswith(b'"x')


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("version: 2\nmodel: m\nnew: 1", "Upgrade strictui"),
        ("version: 1\nmodel: m\nflag: {}", "line 3.*Did you mean flags"),
        ("version: 1\nmodel: m\nmemory_gb: lots", "line 3: memory_gb must be a number"),
        ("version: 1\n", "names no model"),
    ],
)
def test_a_broken_profile_names_its_line_and_fix(text, said):
    with pytest.raises(InputError, match=said):
        read_profile(user_file("p.yaml", text.encode()))


def test_saving_keeps_comments():
    path = user_file("mine.yaml", MINE.encode())
    save_profile(read_profile(path).with_flags({"max-model-len": 200, "seed": 1}), "mine")
    assert path.read_text() == MINE.replace("100", "200") + "  seed: 1\n"


def test_settings_are_typed_merged_and_unset():
    settings = [
        "enforce_eager=false",
        "structured-outputs-config.backend=auto",
        "tool-strict-level=",
        "host=",
        "revision=1e5",
    ]
    words = shlex.join(argv(find_profile("granite-350m").with_flags(parse_settings(settings)), cpu=True))
    assert all(
        part in words for part in ("--no-enforce-eager", '{"backend": "auto"}', "--host 127.0.0.1", "--revision 1e5")
    )
    assert "strict-level" not in words


def test_a_folder_with_a_space_is_one_argument():
    folder = Path("my models/tiny-ft")
    folder.mkdir(parents=True)
    (folder / "config.json").write_text('{"model_type": "qwen3"}')
    (folder / "model.safetensors").write_text("x")
    profile = models.profile_for("my models/tiny-ft")
    assert argv(profile)[2] == str(folder.absolute()) and profile.flags["reasoning-parser"] == "qwen3"


def test_a_model_is_downloaded_once_all_its_shards_are():
    snapshot = models.hub_cache() / "models--org--m" / "snapshots" / "abc"
    snapshot.mkdir(parents=True)
    (snapshot / "model-00001-of-00002.safetensors").write_text("x")
    assert models.cached_models() == []
    (snapshot / "model-00002-of-00002.safetensors").write_text("x")
    assert models.cached_models() == ["org/m"]


def test_the_suggested_parser_is_the_catalogues():
    for profile in load_catalogue()[0]:
        suggested = models.profile_for(profile.model).flags
        for flag in ("tool-call-parser", "reasoning-parser"):
            assert suggested.get(flag) == profile.flags.get(flag), profile.name


@pytest.mark.parametrize(
    ("model", "tool_parser", "reasoning_parser", "begins_in_thought"),
    [
        ("MiniMaxAI/MiniMax-M3", "minimax_m3", "minimax_m3", False),
        ("MiniMaxAI/MiniMax-M2.7", "minimax_m2", "minimax_m2", True),
        ("deepseek-ai/DeepSeek-V4.1-Flash", "deepseek_v41", "deepseek_v41", True),
        ("deepseek-ai/DeepSeek-V4-Flash-0731", "deepseek_v4", "deepseek_v4", True),
        ("deepseek-ai/DeepSeek-V3.2", "deepseek_v32", "deepseek_v3", False),
        ("deepseek-ai/DeepSeek-V3-0324", "deepseek_v3", None, False),
        ("deepseek-ai/DeepSeek-R1", "deepseek_v3", "deepseek_r1", True),
        ("deepseek-ai/DeepSeek-R1-Distill-Qwen-32B", "hermes", "deepseek_r1", True),
        ("deepseek-ai/DeepSeek-R1-Distill-Llama-8B", "llama3_json", "deepseek_r1", True),
        ("nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16", "qwen3_coder", "nemotron_v3", True),
        ("nvidia/NVIDIA-Nemotron-3.5-Lightning-30B-A3B-NVFP4", "qwen3_coder", "nemotron_v3", True),
        ("nvidia/Llama-3.1-Nemotron-70B-Instruct-HF", "llama3_json", None, False),
        ("moonshotai/Kimi-K3", "kimi_k3", "kimi_k3", True),
        ("moonshotai/Kimi-K2-Thinking", "kimi_k2", "kimi_k2", False),
        ("moonshotai/Kimi-K2-Instruct-0905", "kimi_k2", None, False),
        ("HuggingFaceTB/SmolLM3-3B", "hermes", "qwen3", False),
        ("HuggingFaceTB/SmolLM-360M-Instruct", "hermes", None, False),
        ("Qwen/QwQ-32B", "hermes", "deepseek_r1", True),
        ("Qwen/Qwen3-4B-Thinking-2507", "hermes", "deepseek_r1", True),
        ("Qwen/Qwen3-4B-Instruct-2507", "hermes", None, False),
        ("Qwen/Qwen3-8B", "hermes", "qwen3", False),
        ("org/Qwen4-Flash", "qwen4", "qwen4", False),
        ("Qwen/Qwen1.5-4B-Chat", "hermes", None, False),
        ("Qwen/Qwen3.5-0.8B", "qwen3_coder", "qwen3", False),
        ("Qwen/Qwen3.5-27B", "qwen3_coder", "qwen3", True),
        ("zai-org/GLM-4.6", "glm45", "glm45", False),
        ("zai-org/GLM-4.7-Flash", "glm47", "glm45", True),
        ("mistralai/Ministral-3-8B-Reasoning-2512", "mistral", "mistral", False),
        ("mistralai/Mistral-Small-4-119B-2603", "mistral", "mistral", False),
        ("mistralai/Mistral-Large-3-675B-Instruct-2512", "mistral", None, False),
        ("stepfun-ai/Step-3.5-Flash", "step3p5", "step3p5", True),
        ("inclusionAI/Ling-3.0-flash", "ling3", "ling3", True),
        ("thinkingmachines/Inkling", "inkling", "inkling", False),
        ("openai/gpt-oss-120b", "openai", None, False),
    ],
)
def test_each_family_has_its_parsers(model, tool_parser, reasoning_parser, begins_in_thought):
    flags = models.profile_for(model).flags
    assert (flags["tool-call-parser"], flags.get("reasoning-parser")) == (tool_parser, reasoning_parser)
    assert models.suggested_reasoning_parser(model) == reasoning_parser
    assert models.begins_in_thought(model) == begins_in_thought


@pytest.mark.parametrize(("name", "backend"), [("ministral-3-8b", "auto"), ("qwen3-8b", "xgrammar")])
def test_only_mistrals_grammar_is_left_to_find_its_backend(name, backend):
    assert command_for(find_profile(name)).flags["structured-outputs-config"] == {"backend": backend}


def test_flashinfers_sampler_is_off_unless_the_user_says_otherwise(monkeypatch):
    switch = "VLLM_USE_FLASHINFER_SAMPLER"
    monkeypatch.delenv(switch, raising=False)
    profile = find_profile("qwen3-8b")
    assert command_for(profile).full_env[switch] == "0"
    assert command_for(profile.with_env({switch: "1"})).full_env[switch] == "1"
    monkeypatch.setenv(switch, "1")
    assert command_for(profile).full_env[switch] == "1"


def test_deepseek_v4_is_split_as_its_recipe_says():
    assert "--tensor-parallel-size 4 --enable-expert-parallel" in shlex.join(argv(find_profile("deepseek-v4-flash")))


def test_a_command_line_is_imported_without_its_keys():
    line = "HF_TOKEN=hf_x A=1 vllm serve org/m -tp 2 \\\n --no-enable-prefix-caching --api-key sk-x"
    line += " --served-model-name a b --seed=-1 | tee log"
    profile = import_profile(line)
    assert profile.flags == {
        "tensor-parallel-size": 2,
        "enable-prefix-caching": False,
        "served-model-name": ["a", "b"],
        "seed": -1,
    }
    assert profile.env == {"A": "1"} and "sk-x" not in repr(profile)


def test_an_export_imports_as_the_same_command():
    profile = find_profile("deepseek-v4-flash")
    command = command_for(profile)
    Path("config.yaml").write_text(command.config_file())
    assert argv(import_profile(command.shell_line())) == argv(import_profile("config.yaml")) == argv(profile)
