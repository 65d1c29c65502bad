"""Each line is given to a real shell, where stand-ins for the programs report what they were started with."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from strictui.session.server import Server
from strictui.tap.client_settings import client_settings
from tests.helpers import NASTY, ROOT

URL = "http://127.0.0.1:8787"
REPORT = "import json, os, sys; print(json.dumps([dict(os.environ), sys.argv[1:]]))"


def settings(model="org/model", url=URL, context=32768, parser="hermes"):
    server = Server(None, model, launch_flags={"tool-call-parser": parser}, context=context)
    return {each.client: each for each in client_settings(url, model, server)}


def pasted(setting, **variables):
    """The environment and the arguments that the client would get."""
    for name in ("claude", "codex", "agent"):
        Path(name).write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-ISc", REPORT])} "$@"\n')
        Path(name).chmod(0o755)
    script = f"{setting.setting}\nagent" if setting.setting.startswith("export ") else setting.setting
    environment = {"PATH": str(Path.cwd()), "PYTHONUTF8": "1"} | variables
    return json.loads(subprocess.check_output(["/bin/sh", "-euc", script], env=environment))


@pytest.mark.parametrize(
    ("client", "api", "variable", "address"),
    [
        ("openai SDK", "chat", "OPENAI_BASE_URL", f"{URL}/v1"),
        ("openai-agents", "responses", "OPENAI_BASE_URL", f"{URL}/v1"),
        ("pydantic-ai", "responses", "OPENAI_BASE_URL", f"{URL}/v1"),
        ("LangChain", "chat", "OPENAI_API_BASE", f"{URL}/v1"),
        ("LiteLLM", "chat", "HOSTED_VLLM_API_BASE", f"{URL}/v1"),
        ("anthropic SDK", "messages", "ANTHROPIC_BASE_URL", URL),
        ("Claude Code", "messages", "ANTHROPIC_BASE_URL", URL),
    ],
)
def test_a_line_replaces_the_clients_address(client, api, variable, address):
    setting = settings(url=f"{URL}/")[client]
    environment, _ = pasted(setting, **{variable: "http://127.0.0.1:1"})
    assert (setting.api, environment[variable]) == (api, address)


def test_codex_is_given_a_provider_of_its_own():
    _, (model, *options) = pasted(settings()["Codex"])
    overrides = dict(each.split("=", 1) for each in options[1::2])
    provider = f"model_providers.{overrides['model_provider']}"
    assert model == "--model=org/model" and set(options[::2]) == {"-c"}
    assert (overrides[f"{provider}.base_url"], overrides[f"{provider}.env_key"]) == (f"{URL}/v1", "OPENAI_API_KEY")
    assert overrides["analytics.enabled"] == "false"


def test_a_coding_agent_is_given_the_servers_context_or_the_user_is_asked_to():
    assert pasted(settings()["Claude Code"])[0]["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] == "32768"
    assert "model_context_window=32768" in pasted(settings()["Codex"])[1]
    for client, name in (("Claude Code", "CLAUDE_CODE_MAX_CONTEXT_TOKENS"), ("Codex", "model_context_window")):
        unknown = settings(context=None)[client]
        assert name in unknown.note and name not in unknown.setting
        assert settings()[client].note == ""


@pytest.mark.parametrize("parser", ["openai", "hermes", None])
def test_codex_offers_gpt_oss_only_plain_functions(parser):
    arguments = pasted(settings(parser=parser)["Codex"])[1]
    for override in ("web_search=disabled", "features.multi_agent=false"):
        assert (override in arguments) == (parser == "openai")


@pytest.mark.parametrize("servers_key", [{}, {"STRICTUI_API_KEY": "of the server"}])
def test_a_client_gets_the_servers_key_or_a_placeholder_and_never_a_providers(monkeypatch, servers_key):
    of_providers = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "sk-of a provider")
    for name, key in (of_providers | servers_key).items():
        monkeypatch.setenv(name, key)
    for setting in settings().values():
        environment, arguments = pasted(setting, **of_providers, **servers_key)
        name = "HOSTED_VLLM_API_KEY" if setting.client == "LiteLLM" else "OPENAI_API_KEY"
        if setting.api == "messages":
            name = "ANTHROPIC_AUTH_TOKEN"
            assert not environment.get("ANTHROPIC_API_KEY")
        assert environment[name] == servers_key.get("STRICTUI_API_KEY", "none")
        assert " of " not in setting.setting + "".join(arguments)


def test_openai_agents_uploads_no_traces():
    environment, _ = pasted(settings()["openai-agents"], OPENAI_AGENTS_DISABLE_TRACING="0")
    assert environment["OPENAI_AGENTS_DISABLE_TRACING"] == "1"


@pytest.mark.parametrize("model", ["a b'; >made; '\"$(>made)`>made` \\ ~ * # 北京", "--yolo"])
def test_the_shell_takes_a_models_name_as_text(model):
    given = {client: pasted(setting) for client, setting in settings(model).items()}
    assert given["openai-agents"][0]["OPENAI_DEFAULT_MODEL"] == model
    assert {value for name, value in given["Claude Code"][0].items() if name.endswith("_MODEL")} == {model}
    assert given["Codex"][1][0] == f"--model={model}"
    assert not Path("made").exists()


@pytest.mark.parametrize("model", ["", "two\nlines", "a\ttab", NASTY, "half \ud800"])
def test_a_name_that_is_unknown_or_cannot_be_pasted_is_left_to_the_user(model):
    for each in settings(model).values():
        assert (each.setting + each.note).isprintable()
    asked = [each.client for each in settings(model).values() if "in place of MODEL" in each.note]
    assert asked == ["openai-agents", "pydantic-ai", "LiteLLM", "Claude Code", "Codex"]


def test_a_name_with_capitals_must_be_given_to_openai_agents_in_code():
    assert "openai/Qwen/Qwen3-8B" in settings("Qwen/Qwen3-8B")["openai-agents"].note
    assert "openai/" not in settings("org/model")["openai-agents"].note


def test_each_client_has_exactly_its_known_line():
    known = (ROOT / "tests" / "data" / "client-lines.txt").read_text()
    assert "\n".join(f"# {each.client}\n{each.setting}\n" for each in settings("my-model").values()) == known


def test_the_manual_names_every_client_and_shows_the_real_first_line():
    manual = (ROOT / "docs" / "watch.md").read_text()
    listed = " ".join(manual.partition("for each of these:")[2].partition("The first is:")[0].split())
    first, *_ = lines = settings("my-model").values()
    assert [each.client for each in lines if each.client not in listed] == []
    assert f"```\n{first.setting}\n```" in manual
