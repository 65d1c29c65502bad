import json
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from strictui.engine.install.environments import Engine
from strictui.engine.launch.probe_setup import lay_out_probe
from strictui.engine.profiles.profile import Profile
from strictui.session.launch import LaunchFailed
from strictui.session.session import Session
from tests.helpers import alive, start, wait_until


@pytest.fixture
def serve(fake_engine):
    started = []

    def run(*arguments):
        started.append(process := start("serve", "granite-350m", "--json", *arguments))
        return process

    yield run
    for process in started:
        process.kill()
        process.communicate()


@pytest.mark.parametrize(
    ("whom", "number", "status"),
    [
        ("strictui", signal.SIGINT, 0),
        ("strictui", signal.SIGHUP, 0),
        ("strictui", signal.SIGKILL, -9),
        ("engine", signal.SIGKILL, 3),
    ],
)
def test_nothing_is_left_behind(serve, whom, number, status):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        process = serve("--set", f"model={'stubborn' if number == signal.SIGKILL else 'tiny'}")
        ready = json.loads(process.stdout.readline())
        family = [each.pid for each in psutil.Process(process.pid).children(recursive=True)]
        assert ready["strict"] == "enforced" and len(family) == (4 if number == signal.SIGKILL else 2)
        psutil.Process(process.pid if whom == "strictui" else ready["pid"]).send_signal(number)
        wait_until(lambda: not any(map(alive, family)), 10)
        assert process.wait() == status and alive(bystander.pid)
        bystander.kill()


def test_two_instances_take_two_ports(serve):
    processes = [serve(), serve()]
    assert len({json.loads(process.stdout.readline())["url"] for process in processes}) == 2


def test_a_port_that_could_be_shared_is_refused(cli, fake_engine):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as listener:
        done = cli("serve", "granite-350m", "--port", listener.getsockname()[1])
    assert done.status == 2 and "is free: use that" in done.err


def test_a_failed_launch_gives_its_cause_and_keeps_its_log(cli, fake_engine, home):
    done = cli("serve", "granite-350m", "--set", "model=too-long")
    assert done.status == 3 and "kv_cache_too_small" in done.err and "18560" in done.err
    assert cli("doctor", "--log", next((home / "logs").iterdir()), "--json").json["cause"] == "kv_cache_too_small"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["--set", "host=0.0.0.0"], "--trust"), (["--set", "tool-strict-level=2"], "auto, function")],
)
def test_a_launch_is_refused_before_it_starts(cli, fake_engine, tmp_path, arguments, said):
    done = cli("serve", "granite-350m", *arguments)
    assert done.status == 2 and said in done.err and not (tmp_path / "launches").exists()


@pytest.mark.parametrize("as_flag", [True, False])
def test_a_key_reaches_the_engine_but_not_its_command_or_log(serve, home, monkeypatch, as_flag):
    monkeypatch.setenv("VLLM_API_KEY", "another" if as_flag else "sk-secret")
    process = serve(*["--set", "api-key=sk-secret"] * as_flag)
    engine = psutil.Process(json.loads(process.stdout.readline())["pid"])
    assert engine.environ()["VLLM_API_KEY"] == "sk-secret" and "sk-secret" not in str(engine.cmdline())
    engine.kill()
    process.wait()
    log = next((home / "logs").iterdir()).read_text()
    assert "<hidden>" in log and "sk-secret" not in log


def test_the_probe_does_not_shut_out_other_plugins(tmp_path):
    engine = Engine("python", "0.35.0", "vllm", None, False, ("theirs",), "")
    assert lay_out_probe(tmp_path / "a", engine, {})["VLLM_PLUGINS"] == "theirs,strictui_hooks,strictui_routes"
    assert (
        lay_out_probe(tmp_path / "b", engine, {"VLLM_PLUGINS": ""})["VLLM_PLUGINS"] == "strictui_hooks,strictui_routes"
    )


def test_only_the_user_lets_vllm_download_adapters(tmp_path):
    engine = Engine("python", "0.35.0", "vllm", None, False, ("lora_filesystem_resolver", "lora_hf_hub_resolver"), "")
    assert lay_out_probe(tmp_path / "a", engine, {})["VLLM_PLUGINS"].startswith("lora_filesystem_resolver,strictui_")
    asked = lay_out_probe(tmp_path / "b", engine, {"VLLM_PLUGINS": "lora_hf_hub_resolver"})
    assert asked["VLLM_PLUGINS"].startswith("lora_hf_hub_resolver,")


@pytest.mark.parametrize(("sampler", "offered"), [("1", {"VLLM_USE_FLASHINFER_SAMPLER": "0"}), ("0", {})])
async def test_a_variable_that_the_launch_already_had_is_not_offered_as_its_fix(fake_engine, sampler, offered):
    profile = Profile("mine", "no-nvcc", {"tool-call-parser": "hermes"}, {"VLLM_USE_FLASHINFER_SAMPLER": sampler})
    with pytest.raises(LaunchFailed) as failed:
        async with Session().launched(profile):
            pass
    assert (failed.value.diagnosis.cause, failed.value.diagnosis.env) == ("missing_compiler", offered)
