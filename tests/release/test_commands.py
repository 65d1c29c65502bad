"""The JSON and the exit status of every command, against the shapes that were released and against snapshots."""

import json
import shlex
import signal
from pathlib import Path

import pytest

from strictui import selfcheck
from strictui.cli.main import strictui
from strictui.engine.profiles.policy_file import load_policy
from strictui.probe.protocol import LOCKED_LEVELS
from tests.fakes.hub import GRANITE_FILES
from tests.fakes.server import Reply
from tests.helpers import DATA, GARAGE, start, wait_until, wheel
from tests.release.golden import EXTRACT, VARYING, assert_as_released, shape_of
from tests.release.script import trial_script

REPLY_IDS = (*VARYING, "id")
EVERY_LANE = "loose,envelope,strict,as_is,closed,nullable,draft,repair,retry,program"
ASK = f"ask '{GARAGE}' --tools tools.json"

ON_A_SERVER = {
    "ask": (f"{ASK} --lanes {EVERY_LANE} --xray", REPLY_IDS),
    "ask-repeat": (f"{ASK} --repeat 2 --seed 1 --lanes strict --tool-choice set_thermostat --system Hi", REPLY_IDS),
    "ask-request": ("ask --request request.json --max-tokens 50", REPLY_IDS),
    "ask-failed": ("ask Fail. --tools tools.json --xray", REPLY_IDS),
    "ask-bad-lane": (f"{ASK} --lanes tight", ()),
    "ask-typed": (f"{ASK} --lanes loose,typed --thinking off", REPLY_IDS),
    "ask-responses": ("ask --request responses-request.json", REPLY_IDS),
    "ask-messages": ("ask --request messages-request.json", REPLY_IDS),
    "demo": ("demo suite.jsonl --limit 2", REPLY_IDS),
    "bench": ("bench suite.jsonl --xray --noise --concurrency 1 --retry-requests 2 --min-schema-accuracy 0.5", VARYING),
    "bench-gate-missed": ("bench suite.jsonl --limit 1 --lanes loose --min-schema-accuracy 1 --name one", VARYING),
    "bench-harmed": ("bench suite.jsonl --limit 1 --lanes loose,typed,strict --max-harm 0", VARYING),
    "extract": (EXTRACT, VARYING),
}
OFFLINE = {
    "check": "check calls.jsonl --tools tools.json",
    "check-valid": "check valid-calls.jsonl --tools tools.json",
    "check-missing-file": "check nothing.jsonl --tools tools.json",
    "check-responses": "check responses-replies.jsonl --tools tools.json",
    "check-messages": "check messages-replies.jsonl --tools tools.json",
    "audit": "audit gaps.json",
    "audit-parser": "audit gaps.json --parser qwen3_coder --notes",
    "audit-all-fixes": "audit gaps.json --fix --all-fixes -o fixed.json",
    "audit-fix": "audit gaps.json --fix -o fixed.json",
    "doctor-log": f"doctor --log {DATA}/logs/kv_cache_too_small.log",
    "doctor-healthy-log": f"doctor --log {DATA}/logs/healthy.log",
    "serve-no-consent": "serve granite-350m",
    "runs-missing": "runs show nothing",
    "runs-delete-missing": "runs delete nothing",
    "profiles-import": "profiles import serve.sh --name imported",
    "profiles-import-dry-run": "profiles import serve.sh --dry-run",
}
SWEEP = "sweep suite.jsonl --profile mine --vary tool-call-parser=hermes --vary tool-call-parser=nonesuch"
WITH_AN_ENGINE = {
    "serve-dry-run": "serve mine --dry-run --set max-model-len=2048 --set api-key=sk-secret",
    "serve-failed": "serve mine --set model=too-long",
    "serve-broken-policy": "serve mine --policy tools.json",
    "sweep-dry-run": f"{SWEEP} --dry-run",
    "sweep": f"{SWEEP} --limit 1 --lanes strict --name new --min-schema-accuracy 0.5",
}


@pytest.mark.parametrize("name", ON_A_SERVER)
def test_a_command_on_a_server(cli, server, pinned, name):
    command, varying = ON_A_SERVER[name]
    done = cli(*shlex.split(command), "--url", server.url, "--json")
    pinned(name, done.status, done.out, varying)


def test_what_each_lane_sends(cli, server, snapshot):
    for probe in (True, False):
        server.probe = probe
        for lane in EVERY_LANE.split(","):
            cli(*shlex.split(ASK), "--url", server.url, "--lanes", lane, "--retry-requests", 2)
    assert [json.dumps(body, sort_keys=True) for body in server.requests] == snapshot


def test_ask_without_the_probe(cli, server, pinned):
    server.probe = False
    done = cli(*shlex.split(ASK), "--lanes", "loose,envelope,strict", "--xray", "--url", server.url, "--json")
    pinned("ask-no-probe", done.status, done.out, REPLY_IDS)


@pytest.mark.parametrize("command", ["bench suite.jsonl --limit 1 --lanes strict", EXTRACT], ids=["bench", "extract"])
def test_every_request_failing(cli, server, pinned, command):
    server.script = lambda body: Reply(status=500, text="It broke.")
    done = cli(*command.split(), "--url", server.url, "--json")
    pinned(f"{command.split()[0]}-failed", done.status, done.out, VARYING)


def test_ask_under_a_policy_that_falls_back(cli, server, pinned):
    server.policy, server.fallbacks = load_policy(Path("policy.yaml")), {"set_thermostat": "a $ref leads nowhere"}
    done = cli(*shlex.split(ASK), "--lanes", "as_is", "--url", server.url, "--json")
    pinned("ask-policy", done.status, done.out, REPLY_IDS)


def test_bench_on_a_locked_server(cli, server, pinned):
    server.locked = list(LOCKED_LEVELS)
    done = cli("bench", "suite.jsonl", "--url", server.url, "--json")
    pinned("bench-locked", done.status, done.out)


def test_bench_under_a_policy_with_a_turn_that_is_too_long(cli, server, pinned):
    server.policy = load_policy(Path("policy.yaml"))
    server.script = lambda body: Reply(status=400, text="This model's maximum context length is 4096 tokens.")
    done = cli("bench", "suite.jsonl", "--limit", 1, "--lanes", "loose,as_is", "--url", server.url, "--json")
    pinned("bench-too-long", done.status, done.out, VARYING)


@pytest.mark.parametrize(
    ("name", "command"),
    [("trial", "trial --tools tools.json"), ("bench-policy-out", "bench trial.jsonl --max-harm 0 --gate-lane typed")],
    ids=["trial", "bench"],
)
def test_a_run_that_writes_a_policy(cli, server, pinned, name, command):
    server.script = trial_script(Path("tools.json"))
    cli("trial", "--tools", "tools.json", "--dry-run", "--save", "trial.jsonl")
    done = cli(*command.split(), "--policy-out", "found.yaml", "--concurrency", 1, "--url", server.url, "--json")
    pinned(name, done.status, done.out, VARYING)
    assert load_policy(Path("found.yaml")).tools == {"set_thermostat": "guarded"}


def test_load_and_its_comparison(cli, server):
    """Nearly every value is a timing, so there is no snapshot."""
    load = f"load suite.jsonl --url {server.url} --concurrency 6 --seconds 0.05 --rounds 2"
    for name, command in (("load", load), ("load-compare", "runs compare load-1 load-1")):
        done = cli(*command.split(), "--json")
        assert_as_released(name, shape_of(done.json) | {("exit", str(done.status))})


def test_a_trial_that_is_not_run(cli, pinned):
    done = cli("trial", "--tools", "gaps.json", "--dry-run", "--json")
    pinned("trial-dry-run", done.status, done.out, keyed_by_data=["output/tools/*"])


@pytest.mark.parametrize("kind", ["shell", "compose", "systemd"])
def test_export(cli, released_home, pinned, kind):
    options = f"--policy policy.yaml --set api-key=sk-secret --format {kind} -o deploy"
    done = cli("export", "mine", *options.split(), "--json")
    pinned(f"export-{kind}", done.status, done.out)


@pytest.mark.parametrize("name", OFFLINE)
def test_a_command_with_no_server(cli, pinned, name):
    done = cli(*shlex.split(OFFLINE[name]), "--json")
    pinned(name, done.status, done.out)


@pytest.mark.parametrize("name", WITH_AN_ENGINE)
def test_a_command_with_an_engine(cli, fake_engine, released_home, pinned, name):
    done = cli(*WITH_AN_ENGINE[name].split(), "--json")
    pinned(name, done.status, done.out, VARYING)


def test_profiles(cli, released_home, pinned):
    (released_home / "profiles" / "broken.yaml").write_text("model: [")
    done = cli("profiles", "--json")
    listed = done.json
    # The shipped profiles may change, but for the names.
    own = listed | {"profiles": listed["profiles"][:1]}
    pinned("profiles", done.status, json.dumps(own), ["fits", "fit_detail", "fits_after_stop"])
    assert_as_released("profile-names", shape_of({profile["name"]: True for profile in listed["profiles"][1:]}))


def test_a_fit(cli, hub, pinned):
    hub.models["ibm-granite/granite-4.0-350m"] = GRANITE_FILES
    done = cli("profiles", "fit", "granite-350m", "--set", "max-model-len=8k", "--json")
    pinned("profiles-fit", done.status, done.out, ["fits", "fit_detail", "fits_after_stop", "longest_context"])


def test_doctor(cli, fake_engine, pinned):
    done = cli("doctor", "--json")
    pinned("doctor", done.status, done.out, ["ok", "state", "message"])


@pytest.mark.parametrize(
    ("name", "setting"),
    [("doctor-profile", "tool-call-parser=granite4"), ("doctor-profile-failed", "model=too-long")],
    ids=["check-failed", "launch-failed"],
)
def test_doctor_on_a_profile(cli, fake_engine, released_home, pinned, monkeypatch, name, setting):
    monkeypatch.setattr(selfcheck, "BUSY_MS", 0)
    done = cli("doctor", "--profile", "mine", "--set", setting, "--json")
    pinned(name, done.status, done.out, ["ok", "state", "message", "strictui", "system", "command"])


def test_engine(cli, pinned, monkeypatch, tmp_path):
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    for command in (["install", "--from", wheel("0.35.0"), "--yes"], ["list"], ["remove"]):
        done = cli("engine", *command, "--json")
        pinned(f"engine-{command[0]}", done.status, done.out)


@pytest.mark.parametrize("name", ["serve", "serve-policy", "tap"])
def test_a_command_that_runs_until_signalled(fake_engine, released_home, server, pinned, name):
    commands = {
        "serve": "serve mine",
        "serve-policy": "serve mine --policy policy.yaml",
        "tap": f"tap --url {server.url} --port 0",
    }
    with start(*commands[name].split(), "--json") as process:
        ready = process.stdout.readline()
        process.terminate()
    pinned(name, process.returncode, ready, VARYING)


def test_a_server_that_is_left_running(cli, fake_engine, released_home, pinned):
    for name, command in (
        ("serve-detach", "serve mine --detach"),
        ("servers", "servers"),
        ("stop", "stop"),
        ("stop-none", "stop"),
    ):
        done = cli(*command.split(), "--json")
        pinned(name, done.status, done.out, (*VARYING, "port", "log"))


def test_a_command_that_is_stopped_by_a_signal(server, pinned):
    server.script = lambda body: Reply(then="stall")
    with start(*shlex.split(ASK), "--url", server.url, "--json") as process:
        wait_until(lambda: server.asked)
        process.send_signal(signal.SIGTERM)
        out = process.stdout.read()
    pinned("ask-signalled", process.returncode, out)


def test_every_command_keeps_its_options():
    def options(command):
        found = {}
        for option in command.params:
            choices = [f"={choice}" for choice in getattr(option.type, "choices", [])]
            names = [name for name in (*option.opts, *option.secondary_opts) if name.startswith("-")]
            found |= {name + ending: True for name in names for ending in ("", *choices)}
        for name in command.list_commands(None) if hasattr(command, "list_commands") else []:
            found[name] = options(command.get_command(None, name))
        return found

    assert_as_released("options", shape_of(options(strictui)))
