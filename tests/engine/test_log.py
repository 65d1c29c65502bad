"""Recorded logs of real launches: their stages, and the cause of each failure."""

import pytest

from strictui.engine.diagnosis import diagnose
from strictui.engine.log import LaunchLog
from tests.helpers import DATA

HEALTHY = (DATA / "logs" / "healthy.log").read_text().splitlines()
WRAPPER = ['  File "core.py", line 1'] * 80 + ["RuntimeError: Engine core initialization failed. See root cause above."]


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
