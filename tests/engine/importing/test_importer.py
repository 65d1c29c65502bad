"""Profiles from the ways that people start vLLM."""

import json
from pathlib import Path

import pytest

from strictui.engine.importing.importer import import_profile
from strictui.engine.profiles.catalogue import find_profile, user_profiles_dir
from strictui.util.errors import InputError
from tests.helpers import DATA

SAMPLES = sorted((DATA / "imports").iterdir())  # each starts the same server
KEY = "hunter2-hunter2"
TWO = {"tensor-parallel-size": 2}
SAME = {"name": "b", "model": "a/b", "flags": TWO | {"speculative-config": {"method": "ngram"}}, "env": {"X": "1"}}


def compose(**service):
    return json.dumps({"services": {"llm": {"image": "vllm/vllm-openai"} | service}})


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_file_becomes_a_saved_profile_without_its_keys(cli, sample, encoding, newline):
    Path(sample.name).write_text(sample.read_text(), encoding=encoding, newline=newline)
    done = cli("profiles", "import", sample.name, "--json")
    assert done.json["profile"] == SAME and "HF_TOKEN" in done.json["notes"]
    assert find_profile("b").flags == import_profile(sample.read_text()).flags == SAME["flags"]
    assert KEY not in done.out + done.err + Path(done.json["file"]).read_text()


def test_a_dry_run_saves_nothing_and_no_profile_is_replaced_or_hidden(cli):
    Path("run.sh").write_text("vllm serve Qwen/Qwen3-8B -tp 2")
    assert "tensor-parallel-size: 2" in cli("profiles", "import", "run.sh", "--dry-run").out
    assert "cannot name a profile" in cli("profiles", "import", "run.sh", "--dry-run", "--name", "../x").err
    assert not user_profiles_dir().exists()
    assert cli("profiles", "import", "run.sh", "--json").json["profile"]["name"] == "my-qwen3-8b"
    again = cli("profiles", "import", "run.sh")
    assert again.status == 2 and "--name" in again.err
    assert [cli("profiles", "import", "run.sh", "--name", name).status for name in ("other", "../up")] == [0, 2]


@pytest.mark.parametrize(
    "text",
    [
        "docker run --gpus all -e X=1 vllm/vllm-openai:latest --model a/b --tensor-parallel-size 2",
        "$ podman run -dit -eX=1 --name vllm --shm-size 8g vllm/vllm-openai a/b -tp=2",
        "export X=1\ndocker container run -e X --entrypoint vllm own/image serve a/b -tp 2",
        "docker run --env=X=1 own/image --model a/b --tensor-parallel-size 2",
        "docker run -e X=1 nvcr.io/nvidia/vllm:26.01 vllm serve a/b -tp 2",
        "docker run --entrypoint /bin/bash -e X=1 own/image -c 'pip list && vllm serve a/b -tp 2; echo ended'",
        "```bash\nX=1 vllm serve a/b \\ \n  -tp 2\n```",
        "X=1 vllm serve a/b\n  # two cards\n  -tp 2\necho started",
        "X=1 \x1b[32mvllm\x1b[0m\u00a0serve a/b -tp 2",
        "X=1 vllm serve a/b -tp 2;echo started",
        "X=1 vllm serve a/b -tp 2>log -tp 2|tee log",
        "cd /srv && export X=1 && exec uv run vllm serve a/b -tp 2 # two cards",
        "env X=1 python3 -m vllm.entrypoints.openai.api_server --model a/b -tp 2",
        "X=1 bash -lc 'vllm serve a/b -tp 2'",
        'N=2\nMORE="-tp $N"\nX=1\nexport X\nvllm serve a/b $MORE ${NONE:-}',
        ': "${N:=2}"\nset -a\nX=1\nvllm serve a/b -tp "$N"',
        "cat <<'END'\nDon't vllm serve c/d\nEND\nmain() {\n  X=1 vllm serve a/b -tp 2\n}\nmain",
        "if true; then\n  N=2\n  X=1 vllm serve a/b -tp $N\nfi",
        compose(command=["--model", "a/b", "--tensor-parallel-size", 2], environment={"X": 1}),
        compose(command=["--model=a/b", "--tensor-parallel-size 2"], environment=["X=1"]),
        compose(entrypoint="vllm serve", command="a/b \\ -tp 2", environment=["X=${X:-${Y:-1}}"]),
        compose(entrypoint=["sh", "-c"], command=["echo $$X\nvllm serve a/b -tp $${N:-2}"], environment=["X=1"]),
        "llm:\n  image: vllm/vllm-openai\n  environment: {X: 1}\n  command: |\n    a/b \\\n    -tp 2\n",
        "    image: vllm/vllm-openai\n    environment: {X: 1}\n    command: a/b -tp 2\n",
    ],
)
def test_each_way_to_write_the_same_start(text):
    profile = import_profile(text)
    assert (profile.model, profile.flags, profile.env) == ("a/b", TWO, {"X": "1"})


def test_a_value_is_kept_whole():
    profile = import_profile(r"""vllm serve /m/run#3 --chat-template "/t/a #1.jinja" --c a\ b\" --a ';' --b '$x'""")
    assert profile.model == "/m/run#3"
    assert profile.flags == {"chat-template": "/t/a #1.jinja", "a": ";", "b": "$x", "c": 'a b"'}


def test_the_command_after_the_last_flag_is_no_part_of_its_value():
    assert import_profile("vllm serve a/b --tool-call-parser hermes\necho started").flags == {
        "tool-call-parser": "hermes"
    }


def test_a_containers_paths_and_gpus_become_the_hosts(tmp_path):
    (tmp_path / "stack/models/tiny").mkdir(parents=True)
    Path("stack/models/more.yaml").write_text("tokenizer: /models/tiny\nseed: '7'")
    Path("stack/.env").write_text(f"MODEL=tiny # ours\nAPI_KEY='{KEY}'\n")
    Path("stack/compose.yaml").write_text(
        compose(
            command="/models/${MODEL} --config /models/more.yaml --api-key ${API_KEY}",
            volumes=["./models:/models:ro"],
            deploy={"resources": {"reservations": {"devices": [{"device_ids": ["2", "3"]}]}}},
            environment=["CUDA_VISIBLE_DEVICES=1"],
        )
    )
    profile = import_profile("stack/compose.yaml")
    tiny = str(tmp_path / "stack/models/tiny")
    assert (profile.model, profile.flags) == (tiny, {"tokenizer": tiny, "seed": 7})
    assert profile.env == {"CUDA_VISIBLE_DEVICES": "3"}
    run = import_profile("""docker run --gpus '"device=1,2"' -v /data:/m vllm/vllm-openai /m/x --a /more""")
    assert (run.model, run.flags, run.env) == ("/data/x", {"a": "/more"}, {"CUDA_VISIBLE_DEVICES": "1,2"})
    assert "not on this machine (model, a)" in run.notes


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        ("vllm serve a/b &\nvllm serve c/d", "Left out: line 2"),
        ("docker run --env-file .env -p 80:8000 vllm/vllm-openai a/b", "image, --publish"),
        ("docker run --env-file .env vllm/vllm-openai a/b", "variables, .env, was not found"),
        (compose(command="a/b", env_file=".env"), "variables, .env, was not found"),
        ("source settings.sh\nvllm serve a/b", "Line 1 reads another file"),
        ("export PATH=/opt/bin:$PATH\nvllm serve a/b", "not in the text are left out (PATH)"),
        ('M=a/b\nif [ -n "$BIG" ]; then M=c/d; fi\nvllm serve $M', "M is set under a condition"),
        ('M=a/b\n[ -n "$BIG" ] && M=c/d\nvllm serve $M', "M is set under a condition"),
        ("M=a/b\ncase $1 in\n  --big) M=c/d ;;\n  -s|--small) M=e/f ;;\nesac\nvllm serve $M", "M is set under"),
        ('vllm serve a/b "$@"', "its own arguments"),
    ],
)
def test_what_is_not_followed_is_said(text, noted):
    profile = import_profile(text)
    assert (profile.model, profile.flags, profile.env) == ("a/b", {}, {}) and noted in profile.notes


@pytest.mark.parametrize(
    "text",
    [
        f"vllm serve a/b --api-key {KEY} other --hf_token={KEY}",
        f"vllm serve a/b --api-k {KEY}",
        "docker run -e HF_TOKEN=<token> vllm/vllm-openai a/b",
        f"export K={KEY}\nvllm serve a/b --api-key $K",
        f"HF_TOKEN={KEY}\nCOPY=$HF_TOKEN vllm serve a/b --api-key $(cat key)",
        f"HTTPS_PROXY=http://me:{KEY}@proxy:3128 OPENAI_APIKEY={KEY} vllm serve a/b",
        f"""vllm serve a/b --model-loader-extra-config '{{"s3_secret_access_key": "{KEY}"}}'""",
        compose(command="a/b --api-key ${API_KEY:-" + KEY + "}", environment={"HUGGING_FACE_HUB_TOKEN": KEY}),
        f"model: a/b\napi_key: {KEY}",
    ],
)
def test_a_key_is_left_out_wherever_it_stands(text):
    profile = import_profile(text)
    assert (profile.flags, profile.env) == ({}, {}) and KEY not in repr(profile) and "left out" in profile.notes


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "it is empty"),
        ("ollama serve", "does not start vLLM"),
        ("docker run ghcr.io/ggml-org/llama.cpp:server --model a.gguf", "does not start vLLM"),
        ("services:\n  db:\n    image: postgres", "does not start vLLM"),
        ("docker run vllm/vllm-openai", "does not name one model"),
        ("vllm serve a/b -tp <your GPUs> --seed 1", "<your GPUs> is not known"),
        ("vllm serve $MODEL", "$MODEL is not known"),
        ("vllm serve a/b -tp $(nvidia-smi -L | wc -l)", "$(…) is not known"),
        (f"vllm serve a/b --api-key {KEY} $MORE_FLAGS", "$MORE_FLAGS is not known"),
        (f"\nvllm serve a/b --api-key '{KEY}", "line 2: a ' is never closed"),
        (f"services:\n  llm:\n    environment:\n      HF_TOKEN: {KEY}\n      HF_TOKEN: {KEY}\n", "line 5"),
        (compose(command={"a": 1}), "`command` of the service llm"),
        ("apiVersion: apps/v1\nkind: Deployment", "Kubernetes"),
        ("A=aaaaaaaa\n" + "A=$A$A\n" * 40, "limit"),
    ],
)
def test_what_cannot_be_imported_is_refused_with_its_cause(text, said):
    with pytest.raises(InputError) as refused:
        import_profile(text)
    assert said in str(refused.value) and KEY not in str(refused.value)
