"""The self-check's judgement of each figure, and its report. tests/engine_real runs it on vLLM itself."""

import dataclasses
import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from strictui import selfcheck
from strictui.model.figures import MaskCost, MaskMeter, RequestFigures, Sample, Xray
from strictui.model.reply import Call, Reply
from strictui.selfcheck import Expected, Seen, judge
from strictui.session.server import Proof
from tests.fakes.server import GIB, gpu, machine, mask_meter
from tests.fakes.xray import xray
from tests.helpers import case_for, evaluated, obj

ON_GPU = Expected(on_gpu=True, level="parameter", speculates=False)
COST = MaskCost(steps=3, tokens=3, compile_ms=9, compile_cached=False, fill_ms=1, accept_ms=1, apply_ms=1, total_ms=3)
CALL_XRAY = xray('<tool_call>{"name": "tool", "arguments": {"code": "', "zqxvorp", '"}}')


def result(*, masked=True, cost=COST, tokens=CALL_XRAY, arguments='{"code": "zqxvorp"}', **reply):
    reply = Reply([Call("tool", arguments)], **{"prompt_tokens": 50, "completion_tokens": 3} | reply)
    case = case_for(obj(code={"enum": ["zqxvorp"]}), "Open it.")
    judged = evaluated(case, replace(reply, figures=RequestFigures(masked, cost)), tokens)
    return replace(judged, masked=masked, mask=cost, duration_ms=100)


def again(**changes):
    return result(cost=replace(COST, **{"compile_cached": True} | changes))


def samples(*gpus, clock="cuda_events", meter=None, **changes):
    figures = {"first_token_ms": 20, "kv_cache": 0, "running": 0, "waiting": 0, "mask_share": 0.01} | changes
    mask = MaskMeter.from_json(mask_meter(clock=clock, **meter or {}))
    return [Sample(machine=machine(*gpus), mask=mask, **figures)]


SOUND = Seen(
    proof=Proof("enforced", "seen", "enforced"),
    loose=result(masked=False),
    strict=result(),
    call=result(),
    call_again=again(),
    hidden_word=result(text="zqxvorp", tokens=xray(("zqxvorp", "apple"))),
    samples=samples(gpu()),
    tokens_received=15,
    tokens_counted=15,
)


def not_ok(expected=ON_GPU, **changes):
    checks = judge(dataclasses.replace(SOUND, **changes), expected)
    return {check.name: check.state for check in checks if check.state != "ok"}


def test_a_sound_server_passes_every_check():
    assert not_ok() == {}


@pytest.mark.parametrize(
    ("changes", "name", "state"),
    [
        ({"proof": Proof("not_enforced", "", "not_enforced")}, "proof", "failed"),
        ({"proof": Proof("envelope_only", "", "enforced")}, "proof", "failed"),
        ({"proof": Proof("unverified", "", "enforced")}, "proof", "unknown"),
        ({"proof": Proof()}, "proof", "unknown"),
        ({"loose": result()}, "level", "failed"),
        ({"strict": result(masked=False)}, "level", "failed"),
        ({"strict": result(prompt_tokens=54)}, "level", "failed"),
        ({"strict": result(error="refused")}, "level", "failed"),
        ({"strict": result(masked=None)}, "level", "unknown"),
        ({"call": result(cost=replace(COST, compile_ms=None))}, "compile", "failed"),
        ({"call": again()}, "compile", "failed"),
        ({"call_again": again(compile_cached=False)}, "compile", "unknown"),
        ({"call_again": again(steps=0)}, "fill", "failed"),
        ({"call_again": again(steps=6)}, "fill", "failed"),
        ({"call_again": again(tokens=6)}, "accept", "failed"),
        ({"call_again": again(accept_ms=None)}, "accept", "failed"),
        ({"call_again": again(apply_ms=0)}, "apply", "failed"),
        ({"call_again": again(apply_ms=500)}, "apply", "failed"),
        ({"samples": samples(gpu(), clock="host")}, "apply", "failed"),
        ({"call": result(completion_tokens=4)}, "xray", "failed"),
        ({"call": result(tokens=xray("a", "b", "c"))}, "xray", "failed"),
        ({"call": replace(result(), xray=Xray([], "the rows do not line up"))}, "xray", "failed"),
        ({"hidden_word": result(text="zqxvorp", tokens=xray("zqxvorp"))}, "forcing", "failed"),
        ({"hidden_word": result(text="apple", tokens=xray(("apple", "pear")))}, "forcing", "failed"),
        ({"hidden_word": result(error="refused")}, "forcing", "unknown"),
        ({"samples": samples(gpu(), meter={"token_us_p50": None})}, "meter", "failed"),
        ({"samples": samples(gpu(), mask_share=1.5)}, "meter", "failed"),
        ({"samples": samples(gpu(), kv_cache=None)}, "metrics", "failed"),
        ({"tokens_counted": 30}, "metrics", "failed"),
        ({"samples": samples()}, "readings", "failed"),
        ({"samples": samples(gpu(stale=True))}, "readings", "failed"),
        ({"samples": samples(gpu(server_memory=30 * GIB))}, "readings", "failed"),
        ({"samples": samples(gpu(server_memory=None))}, "readings", "unknown"),
        ({"samples": samples(gpu(utilisation=0))}, "readings", "unknown"),
    ],
)
def test_each_wrong_or_missing_figure_is_named(changes, name, state):
    assert not_ok(**changes) == {name: state}


def test_an_invalid_call_fails_and_leaves_its_xray_unknown():
    assert not_ok(call=result(arguments='{"code": "1234"}')) == {"call": "failed", "xray": "unknown"}


def test_a_gpu_counts_as_seen_busy_in_any_sample_and_one_that_is_not_in_use_is_left_out():
    idle = gpu(1, utilisation=0, server_memory=None)
    assert not_ok(samples=samples(gpu(), idle) + samples(gpu(utilisation=0), idle)) == {}


def test_what_the_command_asked_for_is_no_fault():
    assert not_ok(dataclasses.replace(ON_GPU, level="auto"), proof=Proof("not_enforced", "", "enforced")) == {}
    no_xray = replace(result(), xray=Xray([], "speculative decoding gives several rows a step"))
    speculating = dataclasses.replace(ON_GPU, speculates=True)
    assert not_ok(speculating, call=no_xray, call_again=again(steps=9)) == {"xray": "unknown"}


def test_on_a_cpu_the_gpu_is_unknown_and_never_passed():
    assert not_ok(dataclasses.replace(ON_GPU, on_gpu=False), samples=samples(clock="host")) == {"readings": "unknown"}


@pytest.fixture
def doctor(cli, fake_engine, monkeypatch):
    monkeypatch.setattr(selfcheck, "BUSY_MS", 0)
    return lambda *options: cli("doctor", "--profile", *options)


def test_a_parser_that_cannot_enforce_fails_with_the_launchs_warning(doctor):
    done = doctor("granite-350m", "--set", "tool-call-parser=granite4", "--json")
    checks = {check["name"]: check for check in done.json["checks"]}
    assert (done.status, checks["launch"]["ok"], checks["proof"]["state"]) == (1, True, "failed")
    assert "no structural tag" in checks["proof"]["message"] and done.json["setup"]["vllm"] == "0.35.0"


def test_a_launch_that_fails_still_gives_a_report(doctor):
    done = doctor("granite-350m", "--set", "model=too-long")
    assert done.status == 3
    assert "kv_cache_too_small" in done.out and "python" in done.out and "These failed:" in done.out


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_the_report_holds_no_secret_and_no_home_folder(doctor, tmp_path, monkeypatch, form):
    monkeypatch.setenv("HOME", str(tmp_path))
    flags = {
        "tool-call-parser": "hermes",
        "api-key": "hush-1",
        "speculative-config": {"extra": {"password": "hush-2"}},
        "served-model-name": "http://me:hush-3@127.0.0.1:1/traces?sig=hush-4",
        "chat-template": str(tmp_path / "mine.jinja"),
    }
    env = {"HF_TOKEN": "hush-5", "DATABASE": "hush-6", "VLLM_LOGGING_LEVEL": "INFO"}
    Path("mine.jinja").touch()
    Path("mine.yaml").write_text(json.dumps({"version": 1, "model": "org/model", "flags": flags, "env": env}))
    report = doctor("mine.yaml", *form).out
    assert "hush" not in report and str(tmp_path) not in report
    assert "~/mine.jinja" in report and "VLLM_LOGGING_LEVEL=INFO" in report and "accept" in report


@pytest.mark.parametrize("options", [["--set", "dtype=half"], ["--yes"], ["--log", "x", "--profile", "granite-350m"]])
def test_options_that_do_not_go_together_are_refused(cli, options):
    assert cli("doctor", *options).status == 2
