"""Imports of `docker run` and Compose, in the forms in which people copy them from terminals, pages and posts."""

import io
import sys
import textwrap
from pathlib import Path

import pytest

from strictui.engine.importing.importer import import_profile
from strictui.util.errors import InputError
from strictui.util.secrets import covered

IMAGE = "vllm/vllm-openai:latest"
KEY = "hunter2-hunter2"
RUN = f"docker run --gpus all -e X=1 {IMAGE} --model a/b -tp 2"
PARTS = ["docker run --gpus all", "-e X=1", IMAGE, "--model a/b", "-tp 2"]


def service(*lines):
    return f"services:\n  llm:\n    image: {IMAGE}\n" + textwrap.indent("\n".join(lines), "    ") + "\n"


def with_x(*lines):
    return service("environment: [X=1]", *lines)


COMPOSE = with_x("command: a/b -tp 2")
SAME_START = {
    "prompt and sudo": f"$ sudo -E {RUN}",
    "bash's two prompts": "me@box:~/llm$ " + " \\\n> ".join(PARTS),
    "second prompt alone": f"docker run -e X=1 {IMAGE} a/b \\\n> -tp 2",
    "a redirection is no prompt": f"{RUN} \\\n> log",
    "root's prompt": "# " + " \\\n  ".join(PARTS),
    "prompts before an export": f"(venv) [me@box ~]$ export X=1\n❯ docker run -e X {IMAGE} a/b -tp 2",
    "notebook": f"!{RUN}",
    "powershell": "PS C:\\Users\\me> " + " `\r\n>> ".join(PARTS),
    "cmd": "C:\\llm>" + " ^\r\n  ".join(PARTS),
    "a post": f"Here's how I start it:\n\n```bash\n{RUN}\n```\nIt doesn't work.",
    "tildes": f"~~~sh\n{RUN}\n~~~",
    "only the closing fence": f"{RUN}\n```",
    "inline code": f"`{RUN}`",
    "fences on one line": f"```{RUN}```",
    "quoted": "> " + " \\\n>   ".join(PARTS),
    "under a label": f"Command:\n{RUN}",
    "blanks and CRLF": " \\ \t\r\n".join(PARTS),
    "double spaced": " \\\n\n".join(PARTS),
    "joined lines": " \\ ".join(PARTS),
    "comments after backslashes": " \\ # why\n".join(PARTS),
    "lines commented out": " \\\n  # --seed 1 \\\n  ".join(PARTS),
    "comments in backticks": " `# why` \\\n".join(PARTS),
    "a backslash too many": f"{RUN} \\\n\n./other.sh\necho started \\",
    "word processor": f"docker run –gpus all –e “X=1” –it {IMAGE} —model=‘a/b’ --tensor‑parallel‑size 2",
    "invisible characters": RUN.replace("a/b", "a/b\u200b").replace(" -e", "\u202f-e"),
    "podman": f"podman run --device nvidia.com/gpu=all --security-opt=label=disable -e X=1 docker.io/{IMAGE} a/b -tp 2",
    "nvidia-docker": RUN.replace("docker", "nvidia-docker"),
    "create": RUN.replace("run", "create"),
    "exec": f"docker run -d --name v -e X=1 --entrypoint sleep {IMAGE} 9d\ndocker exec v sh -c 'vllm serve a/b -tp 2'",
    "entry point of two words": f"docker run -e X=1 --entrypoint 'vllm serve' {IMAGE} a/b -tp 2",
    "shell": f'docker run -e X=1 --entrypoint "" {IMAGE} bash -e -c "pip install -U x && vllm serve a/b -tp 2"',
    "defaults": f"docker run -e X=${{X:-1}} {IMAGE} ${{MODEL:-a/b}} -tp ${{TP:-2}}",
    "folded": with_x("command: >", "  --model a/b", "  --tensor-parallel-size 2"),
    "literal": with_x("command: |", "  --model a/b", "  -tp 2"),
    "plain lines": with_x("command:", "  --model a/b", "  -tp 2"),
    "flags in one item": with_x("command:", "  - --model a/b -tp 2"),
    "command in one item": with_x("command:", "  - vllm serve a/b -tp 2"),
    "script in one item": with_x("entrypoint: [sh, -c]", "command:", "  - vllm serve a/b -tp 2"),
    "folded shell": with_x("entrypoint: []", "command: >", '  bash -c "vllm serve a/b', '    -tp 2"'),
    "curly list": with_x("command: [“--model”, “a/b”, “-tp”, “2”]"),
    "anchors": "x-env: &env\n  X: 1\n" + service("environment:", "  <<: *env", "command: a/b -tp 2"),
    "extends": with_x() + "  big:\n    extends: {service: llm}\n    command: a/b -tp 2",
    "after an embedder": service("command: e/e --runner pooling") + COMPOSE.replace("services:\n  llm", "  chat"),
    "compose in a post": f"My file:\n```yaml\n{COMPOSE}```\nThen:\n```\ndocker compose up\n```",
    "compose under its name": f"docker-compose.yml\n\n{COMPOSE}",
    "compose from cat": f"$ cat compose.yaml\n{COMPOSE}$ ",
    "compose in a here-document": f"cat > compose.yaml <<EOF\n{COMPOSE}EOF\ndocker compose up",
}


@pytest.mark.parametrize("form", SAME_START)
def test_each_way_to_paste_the_same_start(form):
    profile = import_profile(SAME_START[form])
    assert (profile.model, profile.flags, profile.env) == ("a/b", {"tensor-parallel-size": 2}, {"X": "1"})


def test_typography_within_plain_quotes_is_a_value():
    profile = import_profile("echo It’s up\nvllm serve a/b --chat-template '{{ “a” }} –b'")
    assert (profile.flags, profile.notes) == ({"chat-template": "{{ “a” }} –b"}, "Imported.")


@pytest.mark.parametrize(
    "text",
    [
        f"""docker run --gpus '"device=0,1"' {IMAGE} a/b""",
        f"docker run --gpus ‘“device=0,1”’ {IMAGE} a/b",
        f'docker run --gpus \\"device=0,1\\" {IMAGE} a/b',
        f"podman run --device nvidia.com/gpu=0 --device nvidia.com/gpu=1 {IMAGE} a/b",
        service("command: a/b", "devices: [nvidia.com/gpu=0, nvidia.com/gpu=1]"),
        service("command: a/b", "gpus: [{driver: nvidia, device_ids: ['0,1']}]"),
    ],
)
def test_each_way_to_choose_gpus(text):
    profile = import_profile(text)
    assert profile.env == {"CUDA_VISIBLE_DEVICES": "0,1"} and profile.notes.endswith("the container's image.")


def test_paths_from_the_working_folder_and_in_pairs_become_the_hosts():
    profile = import_profile(f"docker run -v /data:/m -w /m {IMAGE} ./x --lora-modules one=/m/l")
    assert (profile.model, profile.flags) == ("/data/x", {"lora-modules": "one=/data/l"})
    assert "Mounts" not in profile.notes


@pytest.mark.parametrize(
    "text",
    [
        f"docker run --env-file v.env -e NCCL_DEBUG=INFO {IMAGE} sh -c 'vllm serve $MODEL'",
        service("env_file: v.env", "environment: [NCCL_DEBUG=INFO]", "command: sh -c 'vllm serve $$MODEL'"),
        service("env_file: [{path: v.env}]", "environment: [NCCL_DEBUG=INFO]", "command: a/b"),
    ],
)
def test_a_file_of_variables_gives_only_the_engines(text):
    lines = ["# ours", "VLLM_X=1", "NCCL_DEBUG=WARN", "", f"HF_TOKEN={KEY}", "DB_PASS=swordfish", "MODEL=a/b"]
    Path("v.env").write_text("\r\n".join(lines), encoding="utf-8-sig")
    profile = import_profile(text)
    assert (profile.model, profile.env) == ("a/b", {"VLLM_X": "1", "NCCL_DEBUG": "INFO"})
    assert "(HF_TOKEN, DB_PASS)" in profile.notes and "(MODEL)" in profile.notes
    assert KEY not in repr(profile) and "swordfish" not in repr(profile)


@pytest.mark.parametrize(
    ("text", "noted"),
    [
        (SAME_START["a post"], "not read (lines 1, 6)"),
        (SAME_START["word processor"], "read as plain ones (line 1)"),
        (SAME_START["shell"], "other commands"),
        (SAME_START["after an embedder"], "this is the service chat. Left out: the service llm."),
        (f"docker run -it -e X=1 --entrypoint bash {IMAGE}\nvllm serve a/b", "Other commands are left out (line 1)"),
        (f"docker run --gpus 2 {IMAGE} a/b", "count of GPUs"),
        (f"docker run --gpus device=first {IMAGE} a/b", "--gpus"),
        (f"docker run -v /data/hf:/root/.cache/huggingface {IMAGE} a/b", "set HF_HOME to /data/hf"),
        (f"docker run -v ./fix.py:/vllm/x.py {IMAGE} a/b", "no setting names are left out (/vllm/x.py)"),
        (f"docker run -v models:/models {IMAGE} /models/x", "/models is in a volume"),
        (f'docker run -v "D:/models:/models" {IMAGE} /models/x', "/models is in a volume or on a drive"),
        (f"docker run --mount type=tmpfs,dst=/tmp {IMAGE} a/b", "--mount"),
        (f"docker run -e PATH=/opt/bin {IMAGE} a/b", "not for the engine are left out (PATH)"),
        (service('command: a/b --limit-mm-per-prompt {"image":2}'), "check their quotes (limit-mm-per-prompt)"),
        (service("command: a/b", "deploy: {replicas: 2}"), "replicas"),
        (service("command: a/b", "extends: {file: base.yaml, service: llm}"), "extends is not in this text"),
        ("include: [more.yaml]\n" + COMPOSE, "`include` were not read"),
    ],
)
def test_what_is_left_out_or_changed_is_named(text, noted):
    assert noted in import_profile(text).notes


def test_an_override_file_is_named():
    Path("compose.yaml").write_text(COMPOSE)
    Path("compose.override.yaml").touch()
    assert "compose.override.yaml was not read" in import_profile("'compose.yaml'").notes


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"\n{RUN} -e HF_TOKEN={KEY}", "The text, line 2: -e is Docker's option"),
        (f"docker run $OPTIONS {IMAGE} --model a/b --max-model-len 9", "line 1: the value of $OPTIONS"),
        (f"docker run -e HF_TOKEN {KEY} --name v {IMAGE} a/b", "line 1: a word before the image"),
        (f"{RUN} ...", "line 1: ... stands for"),
        (f"{RUN} --enforce-eager [OPTIONS]", "line 1: [OPTIONS] stands for"),
        (f"docker run {IMAGE} c/d --model a/b", "line 1: it does not name one model"),
        (f"Here's mine:\n{RUN}\nIt doesn't work.", "Line 2 names it"),
        (f"FROM {IMAGE}\nENV X=1\nCMD vllm serve a/b", "Dockerfiles"),
        ("compose.yaml", "compose.yaml: cannot read it"),
        (service("command: >", "  a/b", "  # --seed 1"), "`command` of the service llm holds a #"),
        (service("command: a/b", "environment:", f"  - HF_TOKEN: {KEY}"), "of the service llm has no NAME=value"),
        (service("command: ${MODEL:?set it}"), "the service llm: the value of $MODEL"),
        (service("extends: llm"), "`extends` of the service llm goes past the limit"),
        ("services:\n  own:\n    build: .\n    command: a/b", "the command of the service own"),
        (f"services:\nllm:\nimage: {IMAGE}\ncommand: a/b", "lost their indentation"),
    ],
)
def test_what_is_not_understood_is_refused_by_name_and_place(text, said):
    with pytest.raises(InputError) as refused:
        import_profile(text)
    assert said in str(refused.value) and KEY not in str(refused.value)


@pytest.mark.parametrize("setting", [f"HF_TOKEN:{KEY}", KEY, f"hf_{'k' * 30}", f"“HF_TOKEN={KEY}”"])
def test_a_key_in_the_place_of_a_name_is_not_shown(setting):
    profile = import_profile(f"docker run -e {setting} {IMAGE} a/b")
    assert "left out" in profile.notes and KEY not in repr(profile) and "kkk" not in repr(profile)


@pytest.mark.parametrize(
    "text",
    [
        'docker run -e HF_TOKEN -e "HF_TOKEN={}" x --api-key={} --max-num-batched-tokens 9',
        "K={}\nvllm serve a/b --api-key $K --hf-token \\\n  '{}' --tokenizer a/b",
        "HF_TOKEN: {}\nCOPY: {}\nVLLM_API_KEY: ${{VLLM_API_KEY:-{}}}",
        "command:\n  - --api-key\n  - {}\n  - --seed",
        'command: ["--api-key", "{}", "--seed"]',
        "curl -H 'Authorization: Bearer {}' http://{}@proxy",
    ],
)
def test_keys_are_covered_and_nothing_else_is(text):
    assert covered(text.format(KEY, KEY, KEY)) == text.format(*["•" * len(KEY)] * 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_standard_input_and_a_chosen_service(cli, monkeypatch, encoding):
    def imported(*options):
        text = COMPOSE + f"  other:\n    image: {IMAGE}\n    command: c/d"
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode(encoding))))
        return cli("profiles", "import", "-", "--dry-run", "--json", *options)

    assert imported().json["profile"]["model"] == "a/b"
    assert imported("--service", "other").json["profile"] == {"name": "d", "model": "c/d", "flags": {}, "env": {}}
    refused = imported("--service", "web")
    assert refused.status == 2 and "Standard input: no service named web" in refused.err and "llm, other" in refused.err
