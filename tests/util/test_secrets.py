"""What counts as a key, and what does not. A false alarm hides a setting, or keeps it out of an export."""

import json
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strictui.engine.profiles.catalogue import load_catalogue
from strictui.util.secrets import HIDDEN, Secrets, covered, names_key
from tests.helpers import DATA, command_for

KEYS = "PGPASSWORD REDIS_PASS DB_PWD GITHUB_PAT REGISTRY_AUTH SSL_PASSPHRASE AccountKey X-Api-Key apiKey TOKEN_GITHUB"
OTHERS = "max_tokens eos_token tokenizer ssl-keyfile pass_config KeyError X-Region PATH allowed-headers HF_TOKEN_PATH"
REVISION = "0123456789abcdef0123456789abcdef01234567"


def test_names():
    assert [name for name in (*KEYS.split(), *OTHERS.split()) if names_key(name)] == KEYS.split()


@pytest.mark.parametrize(
    "text",
    [
        "AccountName=a;AccountKey={};EndpointSuffix=x",
        "{{'api_key': ['{}'], 'n': 1}}",
        '"{{\\"password\\": \\"{}\\"}}"',
        "redis://{}@host/0",
        "HTTPS_PROXY={}@proxy:3128",
        "https://host/v1?v=2&sig={}&sets=projects",
        "serve --token {}; ls",
        "Authorization=Basic {},team=a",
    ],
)
def test_a_key_in_a_text_is_hidden_and_nothing_else_is(text):
    assert Secrets().public_text(text.format("me:hush")) == text.format(HIDDEN)


def test_ordinary_settings_are_left_as_they_are(monkeypatch):
    monkeypatch.setenv("SORT_KEY", "created_at")
    flags = {
        "revision": REVISION,
        "model": f"/data/hf_models_of_the_team/snapshots/{REVISION}",
        "tokenizer": "acme/sk-llama-3-8b-instruct",
        "speculative-config": {"num_speculative_tokens": 3, "eos_token": "</s>", "use_key": True, "by": "created_at"},
        "compilation-config": '{"pass_config":{"post_grad_custom_post_pass":"my.fusion"}}',
        "chat-template": "{% for key, value in items %}{{ bos_token }}{{ key }}: {{ value }}{% endfor %}",
        "otlp-traces-endpoint": "https://traces.example:443/@team/v1?region=eu-west-1",
    }
    env = {"VLLM_MULTI_STREAM_GEMM_TOKEN_THRESHOLD": "256", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "HF_HOME": "/data"}
    env |= {"VLLM_PRECOMPILED_WHEEL_COMMIT": REVISION, "CUDA_VISIBLE_DEVICES": f"0,GPU-{uuid.UUID(int=1)}"}
    secrets = Secrets.of(flags, env)
    assert (secrets.public_flags(flags), secrets.public_variables(env)) == (flags, env)
    for profile in load_catalogue()[0]:
        command = command_for(profile)
        assert command.public == command


def test_a_real_log_is_left_as_it_is():
    text = (DATA / "logs" / "healthy.log").read_text()
    assert Secrets().public_text(text) == text


@given(st.text(min_size=4, max_size=20), st.sampled_from([repr, json.dumps, str]))
def test_a_known_key_is_hidden_however_a_log_spells_it(start, spell):
    key = f"{start}zq9zq9"
    assert "zq9" not in Secrets([key]).public_text(f"It failed with {spell(key)}.")


@given(st.lists(st.sampled_from([*"\"'=:@/{}\\ \n,", "key", "--token", "Bearer ", "http://", "a1b2"])).map("".join))
def test_covering_keeps_each_line_as_long_as_it_was(text):
    assert list(map(len, covered(text).split("\n"))) == list(map(len, text.split("\n")))
