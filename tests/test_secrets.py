"""No secret leaves the machine. A different marker is planted wherever one can stand, and everything is run."""

import asyncio
import json
import re
import shlex
import subprocess
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import aiohttp
import psutil
import pytest

from strictui import selfcheck
from strictui.cli.main import strictui
from strictui.engine.install.environments import flags_cache_path
from strictui.engine.left import find_left
from strictui.model.target import Consent, Target
from strictui.ui.app import StrictuiApp
from strictui.ui.opening import Opening
from tests.fakes.mcp_sources import entry, http_server
from tests.fakes.server import Reply
from tests.helpers import GARAGE, ROOT, example, obj, start, stored_text, until, wheel, write_lines
from tests.ui.driver import Driver

MARKER = re.compile(r"marker[-\d][\w-]*")
FLAGS = {
    "api-key": ["marker-api-key", "marker-second-api-key"],
    "hf-token": "marker-hf-token",
    "kv-transfer-config": {"kv_role": "kv_both", "kv_connector_extra_config": {"password": "marker-json-password"}},
    "model-loader-extra-config": '{"aws_secret_access_key": "marker-json-in-a-text", "concurrency": 4}',
    "additional-config": {
        "store": "AccountName=me;AccountKey=marker-connection-string",
        "clone_with": "ghp_marker0by0its0look0123456789",
        "copy": "x-marker-of-the-shell",
        "headers": {"X-Tenant": "marker-json-header"},
        "arguments": ["--password", "marker-after-a-flag"],
        "pairs": [{"name": "Authorization", "value": "marker-in-a-pair"}],
        "quoted": {"secret": 'it\'s "marker-quoted"'},
    },
    "otlp-traces-endpoint": "https://me:marker-login@traces.example/marker0in0a0path12345?sig=marker-query",
    "lora-modules": ["a=org/adapter", "b=s3://me:marker-list-item@bucket/b"],
}
KEY_VARIABLES = {
    **{name: f"marker-{name.lower()}" for name in ("PGPASSWORD", "REDIS_PASS", "DB_PWD", "GITHUB_PAT")},
    **{name: f"marker-{name.lower()}" for name in ("REGISTRY_AUTH", "SSL_PASSPHRASE", "VLLM_PLUGIN_SECRET")},
    "AZURE_STORAGE": "DefaultEndpointsProtocol=https;AccountKey=marker-account-key;EndpointSuffix=example",
    "OTEL_EXPORTER_OTLP_HEADERS": "x-team=marker-otel-header",
    "HTTPS_PROXY": "http://me:marker-proxy-login@127.0.0.1:1",
    "HF_ENDPOINT": "https://me:marker-in-an-engines-variable@hub.example",
    "NCCL_LICENCE": "marker0random0123456789",
}
# An import keeps this one in its profile, which is the user's own file, since nothing says that it is a key.
UNKNOWN_VARIABLE = {"ACME": "marker-of-no-known-name"}
REMOTE_SERVER = {
    "server_url": "https://me:marker-mcp-login@mcp.example/s/marker-mcp-path/mcp?k=marker-mcp-query",
    "authorization": "marker-mcp-authorization",
    "headers": {"X-Tenant": "marker-mcp-header"},
}
IN_A_BODY = {
    "api_key": "marker-body-key",
    "aws_secret_access_key": "marker-body-aws",
    "cache_salt": "marker-cache-salt",
    "extra_headers": {"X-Tenant": "marker-extra-header"},
    "extra_body": {"azure_ad_token": "marker-extra-body"},
    "metadata": {"session_token": "marker-metadata"},
}
TOOL = {"name": "log_in", "parameters": obj(password={"type": "string"}, api_key={"type": "string"})}
REQUESTS = {
    "chat/completions": example(GARAGE).request | IN_A_BODY,
    "responses": {"input": "Hi.", "tools": [TOOL | {"type": "function"}, {"type": "mcp"} | REMOTE_SERVER]} | IN_A_BODY,
    "messages": {
        "messages": [{"role": "user", "content": "Hi."}],
        "system": "Be brief.",
        "mcp_servers": [{"type": "url", "url": REMOTE_SERVER["server_url"], "authorization_token": "marker-mcp-token"}],
    },
}
REQUEST_HEADERS = {"Authorization": "Bearer marker-bearer", "X-Api-Key": "marker-header-key"}

LAUNCH = "--profile mine --trust"
SOURCES = ("serve.sh", "compose.yaml", "docker.sh", "vllm.service", "vllm.yaml")
EXPORTS = ("shell", "compose", "systemd")
RUN_FORMATS = ("jsonl", "csv", "md", "html", "k2vv")
# Each command's arguments, with its exit status. They run in this order, with --json and without where it has that.
COMMANDS = {
    "profiles": [("", 0)],
    "profiles fit": [("mine", 0)],
    "profiles import": [(f"{source} --dry-run", 0) for source in SOURCES],
    "serve": [
        ("mine --dry-run", 0),
        ("mine --trust --set model=loud-failure", 3),
        ("mine --set dtype=s3://a:marker-typed@b", 2),
    ],
    "servers": [("", 0)],  # these two have a server in `while_left`
    "stop": [("", 2)],
    "doctor": [("", 0), (LAUNCH, 1), (f"{LAUNCH} --set model=loud-failure", 3), ("--log vllm.log", 0)],
    "export": [
        ("mine --format shell -o refused", 2),
        *((f"mine --set lora-modules= --format {kind} -o {kind} --force", 0) for kind in EXPORTS),
    ],
    "audit": [
        ("mcp.json#echo,remote --trust-mcp", 0),
        ("mcp.json --trust-mcp", 2),
        ("requests.jsonl --profile mine --fix -o fixed.json", 0),
    ],
    "check": [("call.json --tools mcp.json#echo --trust-mcp", 1)],
    "ask": [(f"--request request.json {LAUNCH}", 0)],
    "demo": [(f"requests.jsonl {LAUNCH}", 0)],
    "bench": [(f"requests.jsonl {LAUNCH} --policy-out policy.yaml", 0)],
    "trial": [(f"--tools mcp.json#echo --trust-mcp {LAUNCH} --limit 1 --save trial.jsonl", 0)],
    "sweep": [
        (f"requests.jsonl {LAUNCH} --vary seed=1 --dry-run", 0),
        (f"requests.jsonl {LAUNCH} --vary model=loud --vary model=loud-failure", 0),
        (f"requests.jsonl {LAUNCH} --vary additional-config.password=marker-varied", 2),
    ],
    "extract": [(f"texts.jsonl --schema builtin --attempts 1 --name texts-1 {LAUNCH}", 3)],
    "load": [(f"requests.jsonl {LAUNCH} --lanes strict --concurrency 1 --seconds 0.05 --rounds 1", 0)],
    "runs list": [("", 0)],
    "runs show": [(what, 0) for what in ("requests-1", "requests-1 --case 2", "sweep-1", "texts-1", "load-1")],
    "runs compare": [("requests-1 sweep-1/mine,model=loud", 0), ("load-1 load-2", 0)],
    "runs export": [(f"requests-1 --lane strict --format {form} -o run.{form}", 0) for form in RUN_FORMATS],
    "runs delete": [("nothing", 2)],
    "engine install": [
        ("--from vllm-0.35.0-py3-none-any.whl --yes --skip-checks", 0),
        ("--from http://me:marker-wheel@127.0.0.1:1/vllm-1-py3-none-any.whl?sig=marker-signed --yes --skip-checks", 3),
    ],
    "engine list": [("", 0)],
    "engine download-kernels": [("", 3)],
    "engine remove": [("nothing", 2)],
    "tap": [],  # it runs until it is signalled, in `through_the_tap`
}
# The files that put something on the clipboard. `in_the_app` uses each.
COPYING = {"models/command_view.py", "models/flags.py", "playground/inspect.py", "traffic/clients.py"}


def every_command(group=strictui, prefix=""):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if not hasattr(command, "commands") or command.invoke_without_command:
            yield prefix + name, command
        if hasattr(command, "commands"):
            yield from every_command(command, f"{name} ")


def plant(home, mcp_url):
    """Writes the user's own files, and returns their paths."""
    env = KEY_VARIABLES | UNKNOWN_VARIABLE
    flags = {"tool-call-parser": "hermes", "config": "more.yaml"} | FLAGS
    words = []
    for name, value in FLAGS.items():
        values = value if isinstance(value, list) else [value]
        words += [f"--{name}", *(each if isinstance(each, str) else json.dumps(each) for each in values)]
    command = shlex.join(["vllm", "serve", "a/b", *words])
    settings = [f"{name}={value}" for name, value in env.items()]
    service = {"image": "vllm/vllm-openai", "command": ["a/b", *words], "environment": env, "env_file": "v.env"}
    with_keys = {"env": {"DB_TOKEN": "marker-mcp-env", "ACME": "marker-mcp-unknown"}}
    arguments = ["--token", "marker-mcp-argument", "postgres://me:marker-mcp-url@db", "marker0bare0123456789"]
    servers = {
        "echo": entry("paged", *arguments, **with_keys),
        "remote": {
            "url": f"{mcp_url}/mcp?key=marker-mcp-file-query",
            "headers": {"X-Tenant": "marker-mcp-file-header"},
        },
        "dying": entry("dying", *arguments, **with_keys),
        "leaking": entry("echo", **with_keys),
        "gone": {"url": f"{mcp_url}/marker0in0a0path67890", "headers": {"Authorization": "Bearer ${env:MY_TOKEN}"}},
    }
    files = {
        home / "profiles" / "mine.yaml": json.dumps({"model": "loud", "flags": flags, "env": env}),
        "more.yaml": "hf-overrides: {auth_token: marker-config-file}\nenv: {QUEUE_PASSWORD: marker-config-env}",
        "serve.sh": "".join(f"export {shlex.quote(each)}\n" for each in settings) + command,
        "docker.sh": shlex.join(
            ["docker", "run", *(f"-e{each}" for each in settings), "vllm/vllm-openai", "a/b", *words]
        ),
        "vllm.service": "[Service]\n"
        + "".join(f'Environment="{each}"\n' for each in settings)
        + f"ExecStart={command}",
        "compose.yaml": json.dumps({"services": {"llm": service}}),
        "v.env": "HF_TOKEN=marker-env-file\nOTHER=marker-of-another-program",
        "vllm.yaml": json.dumps({"model": "a/b", "env": env} | FLAGS),
        "vllm.log": "ValueError: cannot reach redis://:marker-in-a-log@db with {'password': 'marker-logged'}",
        "mcp.json": json.dumps({"mcpServers": servers}),
        "request.json": json.dumps(REQUESTS["responses"]),
        "requests.jsonl": "\n".join(map(json.dumps, REQUESTS.values())),
    }
    (home / "profiles").mkdir()
    for path, text in files.items():
        Path(path).write_text(text)
    return {Path(path).absolute() for path in files}


def through_the_tap(server):
    """What the tap prints. Its server quotes each request, as vLLM does in a refusal."""
    with start(
        "tap", "--url", server.url, "--port", 0, "--record", "tap.jsonl", "--json", stderr=subprocess.STDOUT
    ) as tap:
        printed = tap.stdout.readline() + tap.stdout.readline()
        url = json.loads(printed.splitlines()[-1])["base_url"]
        for route, body in REQUESTS.items():
            request = urllib.request.Request(
                f"{url}/{route}?key=marker-tap", json.dumps(body).encode(), REQUEST_HEADERS
            )
            with suppress(urllib.error.HTTPError):
                urllib.request.urlopen(request).close()
        tap.terminate()
        return printed + tap.stdout.read()


async def in_the_app(target, use):
    """Every screen that `use` looks at, with every toast, and all that it copies."""
    seen = []
    async with StrictuiApp(Opening(target)).run_test(size=(200, 70), notifications=True) as pilot:
        user = Driver(pilot)

        async def look(*texts):
            await user.sees(*texts)
            seen.extend([user.text, user.app.clipboard])

        await user.ready()
        await use(user, look)
    return "\n".join([*seen, *(toast.message for toast in user.toasts)])


async def with_the_profile(user, look):
    await user.send(GARAGE)
    await user.press("escape", "p", "equals_sign", "up")
    await look("profile mine")
    await user.press("escape", "E")
    await look("Export mine")
    await user.press("enter", "enter")
    await look("An item of lora-modules holds a key")
    await user.press("escape", "f6")
    await look("ACME is")
    await user.press("escape", "f2")
    await look("Command", "kv_both")
    await user.press("c")
    await look()
    assert 'ACME="${ACME:?}"' in user.app.clipboard and "kv_both" in user.app.clipboard
    await user.press("e")
    await look("Flags of mine", "kv-transfer-config")
    await user.more("Export")
    await user.press("enter")
    await look("Copied")
    await user.press("escape")
    await user.more("Export")
    await user.press("down", "enter")
    await user.answer("Export", "flags.yaml")
    await until(Path("flags.yaml").exists)
    await user.press("slash", *"kv-transfer", "enter", "enter")
    await look("--kv-transfer-config", "OK")
    await user.press("escape", "escape", "escape", "f2", "o")
    await user.sees("Paste a command")
    await user.paste('vllm serve a/b --api-key marker-pasted --additional-config \'{"password": "marker-too"}\'')
    await look("••••")


async def with_the_found_server(user, look):
    await user.press("f6")
    await look("ACME is")
    await user.press("escape", "f2")
    await look("Command", "kv_both", "in use")
    await user.press("c")
    await look()


def while_left(cli, home):
    """All that is printed, shown and stored of a server that is left running."""
    printed = [cli("serve", "mine", "--trust", "--detach"), cli("servers"), cli("servers", "--json")]
    shown = asyncio.run(in_the_app(Target(), with_the_found_server))
    stored = [path.read_text() for path in (home / "servers").iterdir()]
    command = psutil.Process(find_left().running[0].keeper.pid).cmdline()
    printed.append(cli("stop", "--json"))
    assert len(stored) == 2 and not any(done.status for done in printed)
    return "\n".join([shown, *stored, *command, *(done.out + done.err for done in printed)])


async def with_an_export(user, look):
    await user.press("f4", "E")
    await look("Export mine")
    await user.press("enter")
    await look("The report of requests-1")
    await user.press("tab", "tab", "space", "enter")
    await look("Exported", "Set VLLM_API_KEY")


async def with_traffic(user, look):
    await user.press("f4", "space")
    await user.sees("tap at")
    async with aiohttp.ClientSession() as agent:
        await agent.post(
            f"{user.app.screen.tap_view.tap.url}/v1/responses", json=REQUESTS["responses"], headers=REQUEST_HEADERS
        )
    await look("! failed", "Cannot take")
    await user.press("c", "enter")
    await look()
    assert "OPENAI_BASE_URL" in user.app.clipboard
    await user.finishes("escape", "enter")
    await user.press("escape", "i")
    await user.tab("Stream")
    await look("mcp.example")
    await user.press("c")
    await look("curl -N")
    await user.more("Copy Python")
    await look("import os")
    assert "mcp.example/s/<hidden>/mcp" in user.app.clipboard


def test_every_command_and_every_copy_action_is_listed():
    assert COMMANDS.keys() == dict(every_command()).keys()
    ui = ROOT / "tui" / "strictui" / "ui"
    assert {
        str(path.relative_to(ui)) for path in ui.rglob("*.py") if "copy_to_clipboard" in path.read_text()
    } == COPYING


@pytest.mark.timeout(600)  # it launches some twenty servers
def test_no_marker_is_printed_copied_or_stored(cli, fake_engine, server, home, tmp_path, monkeypatch, quick_polling):
    monkeypatch.setenv("MY_TOKEN", "marker-of-the-shell")
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setattr(selfcheck, "BUSY_MS", 0)
    write_lines(Path("call.json"), [{"name": "search", "arguments": {"a": "x"}}])
    write_lines(Path("texts.jsonl"), [{"text": "Two GPUs."}])
    wheel("0.35.0")
    known = json.loads(flags_cache_path(fake_engine).read_text())
    known["flags"] += [known["flags"][0] | {"name": name} for name in (*FLAGS, "hf-overrides", "seed")]
    flags_cache_path(fake_engine).write_text(json.dumps(known))
    outputs = {}
    unexpected = {}
    with http_server() as mcp_url:
        planted = plant(home, mcp_url)
        for name, runs in COMMANDS.items():
            has_json = any("--json" in option.opts for option in dict(every_command())[name].params)
            for arguments, status in runs:
                for form in ["", "--json"] if has_json else [""]:
                    done = cli(*name.split(), *shlex.split(f"{arguments} {form}"))
                    if done.status != status:
                        unexpected[f"{name} {arguments}"] = done.status, done.err[-300:]
                    outputs[f"{name} {arguments} {form}"] = done.out + done.err
    assert not unexpected
    for number, source in enumerate(SOURCES):
        imported = Path(cli("profiles", "import", source, "--name", f"n{number}", "--json").json["file"])
        outputs[source] = imported.read_text().replace(UNKNOWN_VARIABLE["ACME"], "")
        imported.unlink()

    server.script = lambda body: Reply(status=400, text=f"Cannot take {server.seen[-1][3].decode()}")
    outputs["tap"] = through_the_tap(server)
    outputs["traffic"] = asyncio.run(in_the_app(Target(url=server.url), with_traffic))
    outputs["app"] = asyncio.run(in_the_app(Target(profile="mine", consent=Consent(trust=True)), with_the_profile))
    outputs["left"] = while_left(cli, home)
    exportable = Target(
        profile="mine", settings=("lora-modules=",), policy=Path("policy.yaml").absolute(), consent=Consent(trust=True)
    )
    outputs["app's export"] = asyncio.run(in_the_app(exportable, with_an_export))

    installed = (home / "engines", tmp_path / "uv")
    for path in tmp_path.rglob("*"):
        if path.is_file() and path not in planted and not any(map(path.is_relative_to, installed)):
            outputs[path] = stored_text(path)
    assert {place: set(found) for place, text in outputs.items() if (found := MARKER.findall(text))} == {}
    # What was searched is what could have held them.
    assert len(Path("tap.jsonl").read_text().splitlines()) == 3 and "pinned prompts" in outputs[home / "runs.sqlite"]
    assert all("kv_both" in outputs[path] for path in (tmp_path / "run.html", next(home.glob("logs/*"))))
    assert "kv_both" in outputs[tmp_path / "deploy" / "report-requests-1.html"]
    assert '"password":' in outputs[home / "runs.sqlite"] and "--config" in outputs[tmp_path / "engine-argv"]
