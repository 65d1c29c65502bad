import pytest

from strictui.engine.launch.command import build_command
from strictui.engine.launch.preflight import preflight
from strictui.engine.profiles.catalogue import load_catalogue
from strictui.engine.profiles.profile import Profile, parse_settings
from strictui.session.workstation import Workstation
from tests.fakes.server import GIB, gpu, machine
from tests.helpers import KNOWN_FLAGS, command_for


def concerns(*settings, known=KNOWN_FLAGS, memory_gb=1, env=None):
    """The concerns about a small profile with these settings, on a GPU that is half full."""
    base = Profile("p", "org/m", {"tool-call-parser": "hermes"}, env or {}, memory_gb)
    profile = base.with_flags(parse_settings(settings))
    command = command_for(profile)
    return preflight(profile, command, known, Workstation(machine(gpu(memory_used=12 * GIB)), None).fit(profile))


def test_a_sound_profile_raises_no_concern():
    assert concerns("max-model-len=8k", "tp=1", "trust-remote-code=false") == []


@pytest.mark.parametrize(
    ("setting", "severity", "said"),
    [
        ("max-modle-len=9", "error", "Did you mean --max-model-len?"),
        ("tool-strict-level=2", "error", "auto, function, parameter"),
        ("tool-call-parser=hermez", "error", "Did you mean hermes?"),
        ("max-num-seqs=many", "error", "whole number"),
        ("speculative-config={x", "error", "not valid JSON"),
        ("tensor-parallel-size=2", "error", "needs 2 GPUs"),
        ("tool-call-parser=granite4", "warning", "cannot enforce"),
        ("tool-call-parser=mistral", "warning", "only tools marked strict"),
        ('structured-outputs-config={"backend":"guidance"}', "warning", "every strict call will fail"),
        ('speculative-config={"method":"ngram"}', "warning", "HTTP 500"),
        ("gpu-memory-utilization=0.9", "warning", "A share of 0.47 fits"),
        ("trust-remote-code=true", "consent", "loads code"),
        ("host=0.0.0.0", "consent", "beyond this machine"),
    ],
)
def test_each_concern(setting, severity, said):
    first = concerns(setting)[0]
    assert first.severity == severity and said in first.message


@pytest.mark.parametrize(("parser", "warned"), [("qwen4", False), ("ergo", False), ("new", False), ("gemma4", True)])
def test_only_a_parser_that_is_known_to_have_no_tag_is_said_to_do_nothing(parser, warned):
    found = concerns(f"tool-call-parser={parser}", known=None)
    assert [concern.code for concern in found] == (["not_enforced"] if warned else [])


@pytest.mark.parametrize(
    "setting",
    [
        "trust-remote=true",
        "config=other.yaml",
        "reasoning-parser-p=a.py",
        "model-class-overrides.A=b:C",
        "middleware=a.b",
        'served-model-name=["a","--trust-remote-code"]',
    ],
)
def test_other_ways_to_load_code_need_consent_too(setting):
    assert "consent" in [concern.severity for concern in concerns(setting, known=None)]


@pytest.mark.parametrize("flag", ["model", "reasoning-parser"])
def test_a_whole_flag_is_not_taken_for_the_start_of_one_that_loads_code(flag):
    profile = Profile("p", "org/m", {flag: "x"})
    found = preflight(profile, command_for(profile), None, None)
    assert "consent" not in [concern.severity for concern in found]


@pytest.mark.parametrize("profile", load_catalogue()[0], ids=lambda profile: profile.name)
def test_a_shipped_profile_asks_for_consent_only_to_remote_code(profile):
    found = preflight(profile, command_for(profile), None, None)
    asked = [concern.message.partition("(")[2] for concern in found if concern.severity == "consent"]
    expected = ["--trust-remote-code)."] if "trust-remote-code" in profile.flags else []
    assert asked == expected


def test_a_short_flag_is_checked_and_sent_by_its_long_name():
    assert "needs 2 GPUs" in concerns("tp=2")[0].message
    assert [concern.code for concern in concerns("sc.method=ngram")] == ["speculation"]
    argv = build_command(Profile("p", "org/m").with_flags({"-tp": 2}), None, cpu=False).argv
    assert argv[argv.index("--tensor-parallel-size") + 1] == "2"


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        (["model=HuggingFaceTB/SmolLM3-3B"], "qwen3"),
        (["model=deepseek-ai/DeepSeek-R1"], "deepseek_r1"),
        (["model=Qwen/Qwen3-8B", "reasoning-parser=qwen3"], None),
        (["model=Qwen/Qwen3-8B", "structured-outputs-config.reasoning_parser=qwen3"], None),
        (["model=Qwen/Qwen3-4B-Instruct-2507"], None),
        (["model=openai/gpt-oss-20b"], None),
    ],
)
def test_a_model_that_thinks_is_told_its_reasoning_parser(settings, fix):
    found = concerns(*settings)
    assert [(each.severity, each.flags) for each in found] == ([("warning", {"reasoning-parser": fix})] if fix else [])
    assert all(f"--set reasoning-parser={fix}" in each.message for each in found)


@pytest.mark.parametrize(("backend", "warned"), [("auto", False), ("guidance", False), ("xgrammar", True)])
def test_mistrals_grammar_needs_guidance(backend, warned):
    found = concerns("tool-call-parser=mistral", f"structured-outputs-config.backend={backend}")
    fixes = [concern.flags for concern in found if concern.code == "backend"]
    assert fixes == ([{"structured-outputs-config.backend": "auto"}] if warned else [])


def test_concerns_without_the_engines_flags():
    found = concerns("tool-call-parser=gemma4", known=None, memory_gb=20)
    assert [concern.code for concern in found] == ["not_enforced", "out_of_memory"]
    assert concerns(env={"LD_PRELOAD": "x.so"})[0].severity == "consent"
