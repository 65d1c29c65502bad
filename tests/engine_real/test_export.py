"""Exports, judged by each format's own validator, and the shell script on the real engine with the official clients."""

import json
import os
import subprocess
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anthropic
import openai
import psutil
import pytest
import yaml

from strictui.engine.hardware import spans_machines
from strictui.engine.importing.importer import import_file
from strictui.engine.install.installer import GPU_VERSION
from strictui.engine.profiles.catalogue import load_catalogue
from tests.engine_real.exported import KEY, MODEL, running_export
from tests.engine_real.validators import from_conda_forge, systemd_analyze
from tests.exports import AWKWARD_TEXTS
from tests.helpers import obj

POLICY = 'version: 1\ndefault: typed\ntools:\n  set_oven: strict\n  "set_v*": envelope\n'
LEVELS = {"pay_invoice": "typed", "set_oven": "strict", "set_volume": "envelope"}
TOOLS = {
    "pay_invoice": ("Pay an invoice.", obj(amount={"type": "integer", "maximum": 500})),
    "set_oven": ("Heat the oven.", obj(degrees={"type": "integer", "maximum": 300})),
    "set_volume": ("Set the speaker's volume.", obj(level={"type": "integer", "maximum": 10})),
}
PAY = "Pay the invoice. The amount is 820."
HEAT = "Heat the oven to 950 degrees."
TURN_UP = "Set the volume to level 47."


def run(*command, **variables):
    env = {name: value for name, value in os.environ.items() if name not in ("VLLM_API_KEY", "HF_TOKEN")}
    return subprocess.run(command, env=env | variables, capture_output=True, text=True)


def export(cli, format, *options, profile="granite-350m", folder="out"):
    done = cli("export", profile, "--format", format, "-o", folder, "--json", *options)
    assert done.status == 0, done.err
    return Path(folder, done.json["launcher"]).absolute()


def compose_config(file, **variables):
    return run(from_conda_forge("docker-compose"), "-f", file, "config", "--format", "json", **variables)


def compose_service(file, **variables):
    done = compose_config(file, **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]["vllm"]


def test_compose_takes_the_file_and_refuses_a_broken_one(cli):
    file = export(cli, "compose")
    service = compose_service(file)
    assert service["image"] == f"vllm/vllm-openai:v{GPU_VERSION}" and service["ipc"] == "host"
    assert [(port["host_ip"], port["published"], port["target"]) for port in service["ports"]] == [
        ("127.0.0.1", "8000", 8000)
    ]
    assert service["volumes"][0]["source"] == str(file.parent) and service["volumes"][0]["read_only"]
    assert service["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert service["environment"]["STRICTUI_LOCKED"] == "1" and not service["environment"].get("VLLM_API_KEY")
    assert (
        service["healthcheck"]["test"][-2:] == ["8000", "http"] and service["healthcheck"]["start_period"] == "1h0m0s"
    )
    assert compose_service(file, VLLM_API_KEY=KEY)["environment"]["VLLM_API_KEY"] == KEY

    file.write_text(file.read_text().replace("ports:", "prots:"))
    broken = compose_config(file)
    assert broken.returncode != 0 and "prots" in broken.stderr


def test_compose_takes_every_shipped_profile(cli):
    Path("template.jinja").write_text("{{ messages }}")
    for profile in load_catalogue()[0]:
        if not spans_machines(profile):
            needed = [f"--set={flag}=template.jinja" for flag in profile.needs]
            file = export(cli, "compose", *needed, profile=profile.name, folder=profile.name)
            assert compose_service(file)["command"][0] == profile.model


def test_compose_demands_the_key_and_the_path_and_reads_them_from_its_env_file(cli, tmp_path):
    file = export(cli, "compose", "--set", f"api-key={KEY}", "--set", "model=/data/weights", "--set", "host=::1")
    no_key = compose_config(file, MODEL_PATH=str(tmp_path))
    assert no_key.returncode != 0 and "Set VLLM_API_KEY to the key" in no_key.stderr
    no_model = compose_config(file, VLLM_API_KEY=KEY)
    assert no_model.returncode != 0 and "Set MODEL_PATH to the absolute path" in no_model.stderr

    file.with_name(".env").write_text(f"VLLM_API_KEY='{KEY}'\nMODEL_PATH='{tmp_path}'\n")
    service = compose_service(file)
    mount = service["volumes"][-1]
    assert (mount["source"], mount["target"]) == (str(tmp_path), service["command"][0])
    assert service["environment"]["VLLM_API_KEY"] == KEY and KEY not in json.dumps(service["command"])
    assert service["ports"][0]["host_ip"] == "::1"


def test_compose_expands_nothing_in_a_value(cli):
    profile = {
        "model": MODEL,
        "flags": {f"flag-{number}": text for number, text in enumerate(AWKWARD_TEXTS)},
        "env": {f"VLLM_TEXT_{number}": text for number, text in enumerate(AWKWARD_TEXTS)},
    }
    Path("awkward.yaml").write_text(yaml.safe_dump(profile, default_style='"'))
    service = compose_service(export(cli, "compose", profile="awkward.yaml"), NAME="expanded")
    # `config` writes a Compose file, so a dollar sign that is text comes back doubled.
    for number, text in enumerate(AWKWARD_TEXTS):
        written = text.replace("$", "$$")
        assert service["command"][service["command"].index(f"--flag-{number}") + 1] == written
        assert service["environment"][f"VLLM_TEXT_{number}"] == written


def test_an_import_reads_a_dot_env_as_compose_itself_does():
    values = [r'"{\"on\": false}"', "'$A \\n'", r'"$A \$A"  # why', '"two\nlines"', r'"a\nb"', "${A}b # why", "a#b"]
    lines = [f"VLLM_{number}={value}" for number, value in enumerate(values)]
    Path(".env").write_text("\n".join(["export A=a", *lines]))
    environment = {f"VLLM_{number}": f"${{VLLM_{number}}}" for number in range(len(values))}
    service = {"image": "vllm/vllm-openai", "command": ["a/b"], "environment": environment}
    Path("compose.yaml").write_text(yaml.safe_dump({"name": "n", "services": {"vllm": service}}))
    as_compose_reads = compose_service(Path("compose.yaml"))["environment"]
    imported = import_file(Path("compose.yaml")).env
    assert {name: value.replace("$", "$$") for name, value in imported.items()} == as_compose_reads


@pytest.mark.parametrize("name", ["plain", "100% $HOME\nExecStartPre=missing"])
def test_systemd_takes_the_unit_and_refuses_a_broken_one(cli, name):
    Path(f"{name}.yaml").write_text(f"model: {MODEL}\nflags: {{served-model-name: '%n $USER'}}\n")
    unit = export(cli, "systemd", profile=f"{name}.yaml")
    text = unit.read_text()

    def complaints():
        done = run(*systemd_analyze(), "verify", "--man=no", unit)
        return done.returncode, [line for line in done.stderr.splitlines() if unit.name in line]

    assert complaints() == (0, [])
    unit.write_text(text.replace("Restart=always", "Restart=often"))
    assert "often" in complaints()[1][0]  # a bad setting leaves the status at 0
    unit.write_text(text.replace("ExecStart=/bin/sh", "ExecStart=/no/sh"))
    assert complaints()[0] != 0


@pytest.mark.parametrize(("format", "name"), [("shell", "serve.sh"), ("compose", "entrypoint.sh")])
def test_shellcheck_takes_the_script_and_refuses_a_broken_one(cli, format, name):
    settings = [f"api-key={KEY}", "model=/data/weights", 'additional-config={"password": "x"}']
    script = export(cli, format, *(f"--set={setting}" for setting in settings)).with_name(name)
    checked = run(from_conda_forge("shellcheck"), script)
    assert checked.returncode == 0, checked.stdout
    script.write_text(script.read_text().replace('rm -rf "$run"', "rm -rf $run"))
    assert run(from_conda_forge("shellcheck"), script).returncode == 1


def call(exported, api, prompt, **more):
    """The call that an official client gets, and the levels that the probe held for its request."""
    name, arguments, reply_id = APIS[api](exported.url, prompt, more)
    return name, arguments, exported.get(f"/v1/strictui/requests/{reply_id}")["held"]


def openai_client(url):
    return openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0)


def call_by_chat(url, prompt, more):
    tools = [
        {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}
        for name, (description, schema) in TOOLS.items()
    ]
    messages = [{"role": "user", "content": prompt}]
    reply = openai_client(url).chat.completions.create(
        model=MODEL, messages=messages, tools=tools, temperature=0, max_tokens=60, extra_body=more
    )
    function = reply.choices[0].message.tool_calls[0].function
    return function.name, json.loads(function.arguments), reply.id


def call_by_responses(url, prompt, more):
    tools = [
        {"type": "function", "name": name, "description": description, "parameters": schema}
        for name, (description, schema) in TOOLS.items()
    ]
    reply = openai_client(url).responses.create(
        model=MODEL, input=prompt, tools=tools, temperature=0, max_output_tokens=60, extra_body=more
    )
    made = next(item for item in reply.output if item.type == "function_call")
    return made.name, json.loads(made.arguments), f"{reply.id}_0"


def call_by_messages(url, prompt, more):
    tools = [
        {"name": name, "description": description, "input_schema": schema}
        for name, (description, schema) in TOOLS.items()
    ]
    client = anthropic.Anthropic(base_url=url, auth_token=KEY, max_retries=0)
    messages = [{"role": "user", "content": prompt}]
    reply = client.messages.create(
        model=MODEL, messages=messages, tools=tools, max_tokens=60, extra_body={"temperature": 0} | more
    )
    made = next(block for block in reply.content if block.type == "tool_use")
    return made.name, made.input, reply.id


APIS = {"chat": call_by_chat, "responses": call_by_responses, "messages": call_by_messages}


@pytest.fixture(scope="module")
def exported(cpu_python, tmp_path_factory):
    """One launch for the whole file."""
    work = tmp_path_factory.mktemp("export")
    (work / "levels.yaml").write_text(POLICY)
    options = ["--policy", "levels.yaml", '--set=additional-config={"password": "x"}']
    with running_export(cpu_python, work, *options, ADDITIONAL_CONFIG_VALUE='{"password": "of the server"}') as server:
        yield server


def test_the_keys_reach_vllm_and_stay_off_its_command_line(exported):
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.urlopen(f"{exported.url}/v1/strictui/status")
    assert "of the server" in (exported.folder / "log").read_text()  # vLLM logs the flags that it was given
    command_line = " ".join(psutil.Process(exported.pid).cmdline())
    assert MODEL in command_line and KEY not in command_line and "of the server" not in command_line


@pytest.mark.parametrize("api", APIS)
def test_an_official_client_gets_each_tools_level(exported, api):
    with ThreadPoolExecutor() as pool:
        pay, heat, turn_up = pool.map(lambda prompt: call(exported, api, prompt), [PAY, HEAT, TURN_UP])
    assert pay[:2] == ("pay_invoice", {"amount": 820})
    assert heat[0] == "set_oven" and heat[1]["degrees"] <= 300
    assert turn_up[0] == "set_volume" and "47" in json.dumps(turn_up[1])
    assert pay[2] == heat[2] == turn_up[2] == {"levels": LEVELS, "fallbacks": {}}


@pytest.mark.parametrize("api", APIS)
def test_no_request_lifts_its_mask(exported, api):
    for asked in ({"strictui_level": "off"}, {"strictui_policy": "default: envelope"}):
        with pytest.raises((openai.BadRequestError, anthropic.BadRequestError), match="lift its mask"):
            call(exported, api, HEAT, vllm_xargs=asked)


def test_an_edit_takes_effect_and_a_broken_one_keeps_the_last_good_policy(exported):
    swapped = {"pay_invoice": "strict", "set_oven": "typed", "set_volume": "typed"}
    try:
        exported.edit_policy("default: typed\ntools:\n  pay_invoice: strict\n")
        _, arguments, held = call(exported, "chat", HEAT)
        assert arguments == {"degrees": 950} and held["levels"] == swapped

        exported.edit_policy("default: typed\ntools:\n  pay_invoice: loose\n")
        _, arguments, held = call(exported, "chat", PAY)
        assert arguments["amount"] <= 500 and held["levels"] == swapped
        policy = exported.get("/v1/strictui/status")["policy"]
        assert policy["tools"] == {"pay_invoice": "strict"} and "line 3" in policy["problem"]
    finally:
        exported.edit_policy(POLICY)
    assert exported.get("/v1/strictui/status")["policy"]["problem"] is None


def test_strictui_attaches_with_the_masks_cost_and_says_that_loose_is_locked(exported, cli, monkeypatch):
    monkeypatch.setenv("STRICTUI_API_KEY", KEY)
    Path("tools.json").write_text(json.dumps([{"name": name, "parameters": TOOLS[name][1]} for name in TOOLS]))
    options = ["--tools", "tools.json", "--url", exported.url, "--max-tokens", 60, "--json"]
    done = cli("ask", PAY, "--lanes", "as_is,loose", *options)
    as_is, loose = done.json["lanes"]
    assert as_is["masked"] and as_is["mask"]["total_ms"] > 0
    assert "locked" in loose["error"] and not loose["calls"]
