"""What an export rests on: the model's revision, and the runs that its policy notes."""

import json
import os
from pathlib import Path

import pytest
import yaml

from strictui.engine.install.installer import GPU_VERSION
from strictui.engine.profiles.policy_file import load_notes, load_policy, save_policy
from strictui.engine.profiles.run_notes import RunNote, note_lines
from strictui.model.tools import tools_text
from strictui.probe.policy import Policy
from tests.helpers import NASTY
from tests.ui import clinic

MODEL = "org/model"
CACHED = "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2"
MEASURED = "1e50000000000000000000000000000000000001"
POLICY = Path("policy.yaml")
RULES = "default: guarded\ntools:\n  get_token: strict\n"


@pytest.fixture
def export(cli):
    def run(*options, model=MODEL, flags=None, env=None, status=0):
        profile = {"model": model, "flags": {"tool-call-parser": "hermes"} | (flags or {}), "env": env or {}}
        Path("mine.yaml").write_text(json.dumps(profile))
        done = cli("export", "mine.yaml", "--format", "compose", "-o", "out", "--force", *options)
        assert done.status == status, done.err
        return done

    return run


@pytest.fixture
def trial(cli, server):
    """Tries some of the clinic's tools, and writes the verdict into the policy."""

    def run(tools=clinic.TOOLS[:1]):
        server.script = clinic.clinic_model
        Path("tools.json").write_text(tools_text(tools))
        assert cli("trial", "--tools", "tools.json", "--url", server.url, "--policy-out", POLICY).status == 0

    return run


def download(model=MODEL, revision=CACHED):
    folder = Path(os.environ["HF_HUB_CACHE"], "models--" + model.replace("/", "--"))
    (folder / "snapshots" / revision).mkdir(parents=True)
    (folder / "refs").mkdir(exist_ok=True)
    (folder / "refs" / "main").write_text(revision)


def noted(name="trial-1", model=MODEL, vllm=GPU_VERSION, rules=RULES):
    note = RunNote(1, name, "2026-05-01T10:00:00+00:00", model, MEASURED, vllm, {"get_token": "strict"})
    POLICY.write_text(rules + note_lines([note]))
    return "--policy", POLICY


def revisions():
    words = yaml.safe_load(Path("out/compose.yaml").read_text())["services"]["vllm"]["command"]
    return {word: words[at + 1] for at, word in enumerate(words) if word.endswith("revision")}


def readme():
    return " ".join(Path("out/README.md").read_text().split())


# The revision


def test_the_revision_is_the_users_or_else_the_runs_or_else_the_caches(export):
    assert "not pinned, because it is not known here" in export().out and revisions() == {}
    download()
    assert export("--json").json["revision"] == CACHED and revisions() == {"--revision": CACHED}
    assert f"pinned to revision {MEASURED[:12]}, which the run trial-1 used" in export(*noted()).out
    assert revisions() == {"--revision": MEASURED} and MEASURED[:12] in readme()
    assert export(*noted(), flags={"revision": "v2"}).err == "" and revisions() == {"--revision": "v2"}
    Path("vllm.yaml").write_text(f"revision: {CACHED}\n")
    assert "measured on another revision" in export(*noted(), flags={"config": "vllm.yaml"}).err
    assert revisions() == {"--revision": CACHED}
    assert "you unset it" in export("--set", "revision=").out and revisions() == {}


@pytest.mark.parametrize(
    "given",
    [
        {"flags": {"hf-config-path": "org/other"}},
        {"env": {"VLLM_USE_MODELSCOPE": "true"}},
        {"env": {"HF_HOME": "/data/hub"}},
        {"model": "s3://bucket/model"},
    ],
)
def test_no_revision_is_pinned_where_it_could_be_the_wrong_one(export, given):
    download()
    assert export("--json", **given).json["revision"] is None and revisions() == {}


def test_a_folder_has_no_revision_though_it_is_named_like_a_hub_model(export):
    download()
    Path(MODEL).mkdir(parents=True)
    assert "revision" not in export(*noted()).out and revisions() == {}


def test_another_models_run_gives_no_revision_even_under_the_same_alias(export):
    assert "measured on another model, org/other" in export(*noted(model="org/other")).err and revisions() == {}
    export(*noted(model="chat"), flags={"served-model-name": "chat"})
    assert revisions() == {}
    download(revision=MEASURED)
    download()
    export(*noted(model="chat"), flags={"served-model-name": "chat"})
    assert revisions() == {"--revision": MEASURED}


def test_a_tokenizer_of_another_repository_does_not_get_the_models_revision(export):
    download()
    export(flags={"tokenizer": "org/words"})
    assert revisions() == {"--revision": CACHED, "--tokenizer-revision": "main"}
    download("org/words", MEASURED)
    export(flags={"tokenizer": "org/words"})
    assert revisions()["--tokenizer-revision"] == MEASURED
    export(flags={"tokenizer": "org/words", "tokenizer-revision": "v1", "code-revision": "v3"})
    assert revisions() == {"--revision": CACHED, "--tokenizer-revision": "v1", "--code-revision": "v3"}


# The runs


def test_an_export_says_which_vllm_the_verdict_was_measured_on_or_that_there_is_none(export):
    assert "no verdict is known" in export().out and "no verdict is known" in readme()
    done = export(*noted(vllm=f"{GPU_VERSION}+cpu"))
    assert f"trial-1 was measured on vLLM {GPU_VERSION}+cpu, on 2026-05-01" in done.out and done.err == ""
    differs = f"measured on vLLM 0.32.0, and the export is for vLLM {GPU_VERSION}"
    assert differs in export(*noted(vllm="0.32.0")).err and differs in readme()
    assert "a vLLM that did not tell its version" in export(*noted(vllm=None)).out
    assert "follows it for 0 of its 1 tool" in export(*noted(rules="default: typed\n")).out


def test_a_trials_note_goes_with_its_policy_and_brings_its_report(cli, export, trial):
    assert "names no run" in export("--report", status=2).err and not Path("out").exists()
    trial()
    done = export("--policy", POLICY, "--report", "--json", model="tiny")
    (run,) = done.json["runs"]
    assert (run["name"], run["vllm"], run["levels"]) == ("trial-1", "0.35.0", {"set_dose": "guarded"})
    assert Path("out/policy.yaml").read_text() == POLICY.read_text() and "(report-trial-1.html)" in readme()
    assert Path("out/report-trial-1.html").read_text() == cli("runs", "export", "trial-1", "--format", "html").out

    POLICY.write_text(POLICY.read_text().replace(run["created"], "2020-01-01"))  # as if it were another's trial-1
    done = export("--policy", POLICY, "--report", model="tiny")
    assert "trial-1 is not stored here" in done.err and "measured on vLLM 0.35.0" in done.out
    assert not list(Path("out").glob("*.html"))


def test_a_run_that_found_no_level_is_no_evidence_and_still_brings_its_report(export, trial):
    trial(clinic.TOOLS[2:])
    done = export("--policy", POLICY, "--report", model="tiny")
    assert "It gave no tool a level" in done.out and Path("out/report-trial-1.html").exists()


def test_a_run_is_noted_for_as_long_as_a_level_rests_on_it(trial, server):
    trial()
    trial(clinic.TOOLS[1:2])
    written = POLICY.read_text()
    trial()
    assert POLICY.read_text() == written and [note.name for note in load_notes(POLICY)] == ["trial-1", "trial-2"]
    server.revision = MEASURED
    trial()
    assert [(note.name, note.revision) for note in load_notes(POLICY)] == [("trial-2", "abc"), ("trial-4", MEASURED)]


def test_an_edit_keeps_the_notes_even_of_a_newer_strictui_whose_export_is_refused(export):
    noted(rules=f"# Ours\n{RULES}")
    notes = load_notes(POLICY)
    save_policy(POLICY, Policy("guarded", {"other": "typed"}))
    assert load_notes(POLICY) == notes and POLICY.read_text().startswith("# Ours")
    POLICY.write_text(POLICY.read_text().replace('"version": 1', '"version": 2'))
    save_policy(POLICY, Policy("strict"))
    assert load_policy(POLICY) == Policy("strict")
    assert "format version 2" in export("--policy", POLICY, status=2).err


@pytest.mark.parametrize("damaged", ["{not json}", '{"version": 1}', '{"version": "x"}', '{"version": 1, "na'])
def test_a_damaged_note_is_named_and_stops_no_server(export, damaged):
    POLICY.write_text(f"{RULES}# strictui run: {damaged}\n")
    line = len(RULES.splitlines()) + 1
    assert f"line {line}: this note of a run is damaged" in export("--policy", POLICY, status=2).err
    assert not load_policy(POLICY).is_empty


def test_a_note_outlasts_private_comments_and_is_itself_neither_private_nor_markup(export):
    export(*noted(rules=f"# password: hush\n{RULES}"))
    assert "hush" not in Path("out/policy.yaml").read_text() and load_notes(Path("out/policy.yaml"))
    done = export(*noted(name="model=/data/hush/weights"), "--json")
    assert "hush" not in done.out + Path("out/policy.yaml").read_text() + readme()
    done = export(*noted(name=f"<img> [a](b)\n{NASTY}"))
    assert "?img?" in readme() and "[a]" not in readme() and "\x1b" not in done.out


def test_a_models_folder_is_noted_without_its_path(trial, server, export):
    server.models = ["/data/hush/weights"]
    trial()
    assert "hush" not in POLICY.read_text()
    assert "another model" not in export("--policy", POLICY, model="/data/hush/weights").err
