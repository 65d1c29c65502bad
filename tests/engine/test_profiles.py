import shlex
from pathlib import Path

import pytest

from strictui.engine import hardware, models
from strictui.engine.catalogue import find_profile, load_catalogue
from strictui.engine.command import build_command
from strictui.engine.importing import export_command, export_config, import_profile
from strictui.engine.profile import parse_settings
from strictui.engine.profile_file import read_profile, save_profile, user_profiles_dir
from strictui.util.errors import InputError
from tests.fakes.server import GIB, gpu, machine

MINE = "# mine\nversion: 1\nmodel: org/m  # the model\nflags:\n  # why\n  max_model_len: 100  # short\n  dtype: auto\n"


def user_file(name, data):
    user_profiles_dir().mkdir(parents=True, exist_ok=True)
    (user_profiles_dir() / name).write_bytes(data)
    return user_profiles_dir() / name


def argv(profile, **options):
    return build_command(profile, None, **{"cpu": False} | options).argv


def test_strict_is_chosen_for_each_model():
    profiles, broken = load_catalogue()
    levels = {p.name: build_command(p, None, cpu=False).flags["tool-strict-level"] for p in profiles}
    assert not broken and len({profile.model for profile in profiles}) == 14
    assert {name for name, level in levels.items() if level == "auto"} == {
        "gpt-oss-20b",
        "qwen3.6-27b",
        "qwen3.6-35b-a3b",
        "glm-5.1",
    }
    assert [profile.name for profile in profiles if profile.tested] == ["granite-350m"]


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
        assert models.profile_for(profile.model).flags["tool-call-parser"] == profile.flags["tool-call-parser"]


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
    Path("config.yaml").write_text(export_config(profile))
    assert argv(import_profile(export_command(profile))) == argv(import_profile("config.yaml")) == argv(profile)


@pytest.mark.parametrize(
    ("free", "name"), [(23, "qwen3-8b"), (8, "qwen3-1.7b"), (4, "granite-350m"), (None, "granite-350m")]
)
def test_the_first_profile_fits_the_free_memory(free, name):
    gpus = [gpu(memory_used=(24 - free) * GIB)] if free else []
    assert hardware.best_fit(load_catalogue()[0], machine(*gpus)).name == name
