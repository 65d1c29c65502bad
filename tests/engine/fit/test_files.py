"""Reading a model's files, in a folder and on the Hub, through `profiles fit`."""

import json
import os
from pathlib import Path

import pytest
from huggingface_hub import constants

from strictui.engine.fit import hub as hub_reading
from strictui.engine.profiles import models
from tests.fakes.architectures import QWEN3
from tests.fakes.hub import GRANITE_FILES, SMOLLM3_FILES, File, safetensors, text_file, write_model

GRANITE = "ibm-granite/granite-4.0-350m"
MILLION = (1000, 1000)
LAYER = safetensors({"model.layers.0.mlp.weight": ("BF16", *MILLION)})
EMBEDDING = {"model.embed_tokens.weight": ("BF16", *MILLION)}
HEAD = {"lm_head.weight": ("BF16", *MILLION)}
SHARDS = {"model-00001-of-00002.safetensors": LAYER, "model-00002-of-00002.safetensors": LAYER}
PICKLED = File(b"", 4_000_000)


@pytest.fixture
def fit(cli):
    def run(model, *settings):
        done = cli("profiles", "fit", model, *(f"--set={setting}" for setting in settings), "--json")
        assert done.status == 0, done.err
        return done.json

    return run


@pytest.mark.parametrize("place", ["folder", "hub", "mirror"])
@pytest.mark.parametrize(
    ("files", "changes", "dtype", "megabytes"),
    [
        (SHARDS | {"consolidated.safetensors": safetensors({"w": ("BF16", 2, *MILLION)})}, {}, "auto", 4),
        (SHARDS | {"pytorch_model.bin": PICKLED}, {}, "auto", 4),
        (
            SHARDS
            | {"adapter.safetensors": LAYER}
            | {"model.safetensors.index.json": text_file({"weight_map": dict(enumerate(SHARDS))})},
            {},
            "auto",
            4,
        ),
        ({"pytorch_model.bin": PICKLED, "training_args.bin": PICKLED}, {}, "float32", 8),
        ({"pytorch_model.bin": PICKLED}, {"torch_dtype": "float32"}, "auto", 2),
        ({"model.safetensors": safetensors({"w": ("F32", *MILLION)})}, {}, "auto", 2),
        ({"model.safetensors": safetensors(EMBEDDING | HEAD)}, {}, "auto", 4),
        ({"model.safetensors": safetensors(EMBEDDING | HEAD)}, {"tie_word_embeddings": True}, "auto", 2),
        ({"model.safetensors": safetensors(EMBEDDING | {"mtp.fc.weight": ("BF16", *MILLION)})}, {}, "auto", 2),
        ({"model.safetensors": safetensors(EMBEDDING | {"qweight": ("I32", 125, 1000)})}, {}, "float32", 4.5),
        ({f"model-{n:05}-of-00030.safetensors": LAYER for n in range(1, 31)}, {}, "auto", 60),
    ],
    ids=[
        "consolidated",
        "bin-beside",
        "index",
        "bin",
        "bin-narrowed",
        "narrowed",
        "untied",
        "tied",
        "draft-head",
        "packed",
        "many",
    ],
)
def test_the_weights_are_those_that_vllm_would_load(fit, hub, place, files, changes, dtype, megabytes):
    files = files | {"config.json": text_file(QWEN3 | changes)}
    hub.models["org/m"] = files | {"original/model.safetensors": LAYER}
    hub.lists_sizes = place == "hub"
    model = write_model("my model", files) if place == "folder" else "org/m"
    assert fit(model, f"dtype={dtype}")["weights_gb"] == megabytes / 1000
    assert len(hub.asked) <= {"folder": 0, "hub": 5, "mirror": 32}[place]


def test_a_look_is_no_download_and_is_kept_for_offline(fit, cli, hub, monkeypatch):
    hub.models[GRANITE] = GRANITE_FILES
    first = fit("granite-350m")
    assert (first["weights_gb"], first["kv_cache_gb"], first["need_gb"]) == (1.4095, 0.2349, 6.557)
    assert not models.hub_cache().exists()
    hub.asked.clear()
    assert fit(GRANITE)["need_gb"] == 6.557 and hub.asked == []
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "weights 1.4, cache 2.1 reserved (0.2 for 4,096 tokens)" in cli("profiles", "fit", "granite-350m").out
    listed = cli("profiles", "--json").json["profiles"][0]
    assert (listed["memory_gb"], listed["need_gb"], listed["downloaded"]) == (4, 6.557, False)


def test_neither_the_list_nor_a_launch_asks_the_hub(cli, hub, fake_engine):
    assert cli("profiles").status == cli("serve", "granite-350m", "--dry-run").status == 0
    assert hub.asked == []


def test_an_old_look_is_renewed_and_serves_if_it_cannot_be(fit, hub, home):
    hub.models["org/m"] = GRANITE_FILES
    fit("org/m")
    (kept,) = (home / "model-files").iterdir()
    os.utime(kept, (0, 0))
    del hub.models["org/m"]
    assert fit("org/m")["weights_gb"] == 0.7048
    hub.models["org/m"] = SMOLLM3_FILES
    assert fit("org/m")["weights_gb"] == 6.1502


def test_a_damaged_look_is_replaced_and_a_newer_one_is_left(fit, hub, home):
    hub.models["org/m"] = GRANITE_FILES
    fit("org/m")
    (kept,) = (home / "model-files").iterdir()
    for damaged in ("{", "[]", '{"version": 1}'):
        kept.write_text(damaged)
        assert fit("org/m")["weights_gb"] == 0.7048
    kept.write_text('{"version": 2}')
    assert "Upgrade strictui" in fit("org/m")["note"] and json.loads(kept.read_text()) == {"version": 2}


def test_each_revision_has_its_own_files_and_a_download_needs_no_hub(fit, hub):
    folder = models.hub_cache() / "models--org--m"
    write_model(folder / "snapshots" / "aaa", SMOLLM3_FILES)
    write_model(folder / "snapshots" / "bbb", GRANITE_FILES)
    write_model(folder / "refs", {"main": text_file("bbb"), "large": text_file("aaa")})
    sizes = [fit("org/m", f"revision={revision}")["weights_gb"] for revision in ("", "large", "aaa")]
    assert sizes == [0.7048, 6.1502, 6.1502] and hub.asked == []
    hub.models |= {"org/m": GRANITE_FILES, "org/m@v2": SMOLLM3_FILES}
    assert fit("org/m", "revision=v2")["weights_gb"] == 6.1502
    assert fit("org/m", "revision=v3")["note"] == "The Hub has no revision v3 of it."


@pytest.mark.parametrize("way", ["variable", "flag"])
def test_a_gated_model_needs_the_users_token(fit, hub, home, monkeypatch, way):
    hub.models[GRANITE] = GRANITE_FILES
    hub.gated.add(GRANITE)
    refused = fit("granite-350m")
    assert "gated" in refused["note"] and (refused["need_gb"], refused["from_profile"]) == (4, True)
    if way == "variable":
        monkeypatch.setenv("HF_TOKEN", hub.token)
    found = fit("granite-350m", *([f"hf-token={hub.token}"] if way == "flag" else []))
    assert (found["need_gb"], found["from_profile"], found["note"]) == (6.557, False, "")
    assert all(hub.token not in kept.read_text() for kept in (home / "model-files").iterdir())


def test_offline_the_profiles_figure_is_used_and_that_is_said(fit, cli):
    found = fit("qwen3-8b")
    assert (found["need_gb"], found["weights_gb"], found["longest_context"]) == (21, None, None)
    said = cli("profiles", "fit", "qwen3-8b").out
    assert "the profile's figure, for a GPU. The Hub's offline mode is on." in " ".join(said.split())
    assert (fit("org/m")["need_gb"], fit("org/m")["fits"]) == (None, None)


@pytest.mark.parametrize("variable", ["HF_ENDPOINT: 'http://127.0.0.1:9'", "HF_HUB_OFFLINE: 1"])
def test_the_hub_hears_nothing_of_a_profile_that_keeps_away_from_it(fit, hub, monkeypatch, variable):
    monkeypatch.delenv("HF_HUB_OFFLINE")
    Path("private.yaml").write_text(f"model: org/m\nmemory_gb: 9\nenv: {{{variable}}}")
    found = fit("private.yaml")
    assert "The Hub is not asked" in found["note"] and found["need_gb"] == 9 and hub.asked == []


def test_a_hub_that_does_not_answer_is_given_up_on(fit, hub, monkeypatch):
    monkeypatch.setattr(hub_reading, "TIMEOUT_SECONDS", 0.05)
    hub.answering.clear()
    assert fit("granite-350m")["note"] == "The Hub cannot be reached."


@pytest.mark.parametrize("place", ["folder", "hub"])
@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({"model.safetensors": LAYER}, "no config.json"),
        ({"config.json": text_file(QWEN3), "model.gguf": PICKLED}, "no weights"),
        (GRANITE_FILES | {"config.json": text_file("<html>")}, "not valid JSON"),
        (GRANITE_FILES | {"config.json": text_file([])}, "not a JSON object"),
        (GRANITE_FILES | {"model.safetensors": text_file("version https://git-lfs")}, "not a safetensors file"),
    ],
)
def test_files_that_cannot_be_used_are_named(fit, hub, place, files, why):
    hub.models["org/m"] = files
    found = fit(write_model("model", files) if place == "folder" else "org/m")
    assert why in found["note"] and found["fits"] is None


def test_a_name_that_is_no_profile_and_no_model_is_refused(fit, cli, hub):
    hub.models["bare"] = GRANITE_FILES
    assert fit("bare")["weights_gb"] == 0.7048
    assert "no such model" in fit("org/nothing")["note"]
    Path("broken.yaml").write_text("model: [")
    for arguments, why in [
        (["granite-35m"], "Did you mean granite-350m?"),
        (["./nowhere"], "neither a folder nor a Hub id"),
        (["./broken.yaml"], "broken.yaml"),
        (["bare", "--set", "config=missing.yaml"], "missing.yaml"),
    ]:
        done = cli("profiles", "fit", *arguments)
        assert done.status == 2 and why in done.err
