import pytest

from strictui.engine.diagnosis import diagnose
from strictui.engine.launch.command import build_command
from strictui.engine.launch.preflight import preflight
from strictui.engine.log import LaunchLog
from strictui.engine.profiles.catalogue import load_catalogue
from strictui.engine.profiles.profile import Profile, parse_settings
from tests.fakes.server import GIB, gpu, machine
from tests.helpers import DATA, KNOWN_FLAGS, command_for

HEALTHY = (DATA / "logs" / "healthy.log").read_text().splitlines()
WRAPPER = ['  File "core.py", line 1'] * 80 + ["RuntimeError: Engine core initialization failed. See root cause above."]


def concerns(*settings, known=KNOWN_FLAGS, memory_gb=1, env=None):
    """The concerns about a small profile with these settings, on a GPU that is half full."""
    base = Profile("p", "org/m", {"tool-call-parser": "hermes"}, env or {}, memory_gb)
    profile = base.with_flags(parse_settings(settings))
    command = command_for(profile)
    return preflight(profile, command, known, machine(gpu(memory_used=12 * GIB)), cpu=False)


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
    found = preflight(profile, command_for(profile), None, None, cpu=False)
    assert "consent" not in [concern.severity for concern in found]


@pytest.mark.parametrize("profile", load_catalogue()[0], ids=lambda profile: profile.name)
def test_a_shipped_profile_asks_for_consent_only_to_remote_code(profile):
    found = preflight(profile, command_for(profile), None, None, cpu=False)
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


@pytest.mark.parametrize("path", sorted((DATA / "logs").glob("*.log")), ids=lambda path: path.stem)
def test_each_recorded_log(cli, path):
    done = cli("doctor", "--log", path, "--json")
    assert (done.status, done.json["cause"]) == (0, None if path.stem == "healthy" else path.stem)


@pytest.mark.parametrize(
    ("line", "cause", "fix"),
    [
        ("torch.OutOfMemoryError: CUDA out of memory.", "out_of_memory", {}),
        (
            "ValueError: Free memory on device cuda:0 (12.0/24.0 GiB) on startup "
            "is less than desired GPU memory utilization (0.9, 21.6 GiB).",
            "gpu_busy",
            {"gpu-memory-utilization": 0.47},
        ),
        ("ValueError: No available memory for the cache blocks.", "kv_cache_too_small", {}),
        ("OSError: You are trying to access a gated repo.", "gated_model", {}),
        ("OSError: [Errno 98] Address already in use", "port_in_use", {"port": None}),
        ("KeyError: 'invalid tool call parser: x'", "unknown_parser", {}),
        (
            "Value error, World size (4) is larger than the number of available GPUs (2) in this node.",
            "too_few_gpus",
            {"tensor-parallel-size": 2},
        ),
        ("RuntimeError: The NVIDIA driver on your system is too old", "driver", {}),
        (
            "ValueError: Bfloat16 is only supported on GPUs with compute capability of at least 8.0.",
            "dtype",
            {"dtype": "float16"},
        ),
        (
            "Please pass the argument `trust_remote_code=True` to allow custom code to be run.",
            "remote_code",
            {"trust-remote-code": True},
        ),
        (
            "ValueError: max_num_seqs (512) exceeds available Mamba cache blocks (140).",
            "too_many_sequences",
            {"max-num-seqs": 140},
        ),
        (
            "RuntimeError: Could not find nvcc and default cuda_home doesn't exist",
            "missing_compiler",
            {"VLLM_USE_FLASHINFER_SAMPLER": "0"},
        ),
        ("RuntimeError: Failed to find C compiler.", "missing_compiler", {}),
        ("ZeroDivisionError: something new", "unknown", {}),
    ],
)
def test_the_cause_is_found_above_its_wrapper(line, cause, fix):
    found = diagnose(
        [*HEALTHY[:3], f"\x1b[36m(EngineCore pid=1)\x1b[0m ERROR 12-25 12:14:05 [core.py:1] {line}", *WRAPPER]
    )
    assert (found.cause, found.line, found.line_number, found.flags | found.env) == (cause, line, 4, fix)


def test_a_healthy_log_may_hold_alarming_words():
    info = "(EngineCore pid=1) INFO 12-25 12:14:05 [core.py:1] Free memory on device (9/24 GiB), trust_remote_code=True"
    assert diagnose([info, "ImportError: torchcodec", *HEALTHY, "(APIServer pid=2) ValueError: a bad request"]) is None


def test_a_later_crash_has_its_cause():
    crash = "(EngineCore pid=1) torch.OutOfMemoryError: CUDA out of memory."
    assert diagnose([*HEALTHY, crash]).cause == "out_of_memory"


def test_the_log_names_stages_and_counts_grammar_failures():
    log = LaunchLog()
    log.begin("Importing vLLM")
    for line in HEALTHY:
        log.add(line)
    log.finish()
    assert [stage.name for stage in log.stages][-3:] == ["Loading the weights", "Warming up", "Starting the API"]
    log.add("Failed to advance FSM for request chatcmpl-a for tokens 5.")
    log.add("Unexpected: grammar rejected tokens [5] for request chatcmpl-a. Terminating request.")
    log.add("Failed to advance FSM for request chatcmpl-b for tokens 5.")
    for status in (200, 200, 500, 200, 200):
        log.add(f'INFO: 127.0.0.1:1 - "POST /v1/chat/completions HTTP/1.1" {status}')
    assert log.trouble == "2 requests failed to advance the grammar; 1 request got HTTP 500"
