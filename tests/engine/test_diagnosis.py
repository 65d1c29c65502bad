"""Failures in the words of vLLM, Transformers, Triton, NCCL and FlashInfer, and logs as collectors pass them on."""

import json
from pathlib import Path

import pytest

from strictui.engine.diagnosis import diagnose
from tests.helpers import DATA

LOGS = {path.stem: path.read_text().splitlines() for path in sorted((DATA / "logs").glob("*.log"))}
TRACEBACK = ["Traceback (most recent call last):", '  File "a.py", line 1', "    1 / n", "ZeroDivisionError: new"]
NCCL_ERROR = "RuntimeError: NCCL error: unhandled system error (run with NCCL_DEBUG=INFO for details)"
TAKES_ALL = "The extensible KV cache already takes all device memory left after the weights; decrease `max_model_len`."
NO_BLOCKS = "ValueError: No available memory for the cache blocks."
AUTO_FIT = "ValueError: Cannot auto-fit max_model_len: not enough GPU memory available to serve even a single token."
UNSUPPORTED = "vllm.entrypoints.launchers.frontend_selection.FrontendUnsupported: The Rust frontend"
TIME = "2026-03-01T12:00:00.123456789Z"
COLLECTORS = {
    "compose": "llm-1  | {}".format,
    "compose in colour, with times": f"\x1b[36mllm-1  | \x1b[0m{TIME} {{}}".format,
    "podman-compose": "[llm] | {}".format,
    "swarm": "llm.1.x7k2@node-1    | {}".format,
    "kubectl": f"[pod/llm-7d9f-x2/vllm] {TIME} {{}}".format,
    "docker timestamps": f"{TIME} {{}}".format,
    "cri": "2026-03-01T12:00:00.123456789+01:00 stderr F {}".format,
    "journalctl": "Mar 01 12:00:00 gpu-box vllm[812]: {}".format,
    "journalctl short-iso": "2026-03-01T12:00:00+0100 gpu-box python3[812]: {}".format,
    "journalctl short-full": "Sun 2026-03-01 12:00:00 CET gpu-box vllm[812]: {}".format,
    "journalctl short-monotonic": "[  512.123456] gpu-box vllm[812]: {}".format,
    "syslog": "<30>Mar  1 12:00:00 gpu-box docker/llm[812]: {}".format,
    "syslog with no process id": "Mar  1 12:00:00 gpu-box vllm: {}".format,
    "syslog 5424": f"<30>1 {TIME} gpu-box vllm 812 - - {{}}".format,
    "srun": " 0: {}".format,
    "torch": "[rank0]: {}".format,
    "json-file": lambda line: json.dumps({"log": line + "\n", "stream": "stderr", "time": TIME}),
    "journalctl json": lambda line: json.dumps({"MESSAGE": list(line.encode()), "SYSLOG_IDENTIFIER": "vllm"}),
}


@pytest.mark.parametrize(
    ("lines", "cause", "said", "changes"),
    [
        (
            "box:9:9 [0] misc/shmutils.cc:72 NCCL WARN Error while creating shared memory segment /dev/shm/nccl-a "
            f"(size 9637888), error: No space left on device (28)\n{NCCL_ERROR}",
            "shared_memory",
            "--ipc=host or --shm-size",
            {},
        ),
        ("RuntimeError: Insufficient space in /dev/shm for a queue: 160 MiB required", "shared_memory", "--ipc", {}),
        (NCCL_ERROR, "nccl", "NCCL_DEBUG", {}),
        (
            "Value error, The checkpoint you are trying to load has model type `x` but Transformers does not "
            "recognize this architecture.",
            "engine_too_old",
            "engine install",
            {},
        ),
        ("ValueError: Model architectures ['XForCausalLM'] are not supported for now.", "engine_too_old", "", {}),
        (
            "Value error, The quantization method mxfp4 is not supported for the current GPU. Minimum capability: 80.",
            "unsupported_format",
            "another checkpoint",
            {},
        ),
        ("RuntimeError: Quantization scheme is not supported for the current GPU.", "unsupported_format", "", {}),
        (
            "ValueError(\"type fp8e4nv not supported in this architecture. The supported fp8 dtypes are ('fp8e5',)\")",
            "unsupported_format",
            "--kv-cache-dtype",
            {},
        ),
        ("Conversion from/to f8e4m3nv is only supported on compute capability >= 89", "unsupported_format", "", {}),
        (
            "ValueError: FP8 KV cache is not supported by the Triton attention backend on A100 (compute capability "
            "8.0); native FP8 (fp8e4nv) requires SM89+. Re-run with --kv-cache-dtype bfloat16.",
            "unsupported_format",
            "bfloat16",
            {"kv-cache-dtype": "bfloat16"},
        ),
        ("ptxas error: Feature '.bf16' requires .target sm_80 or higher", "dtype", "", {"dtype": "float16"}),
        (
            "Value error, Total number of attention heads (64) must be divisible by tensor parallel size (3).",
            "parallel_size",
            "1, 2, 4, 8, 16, 32, 64",
            {"tensor-parallel-size": 2},
        ),
        (
            "ValueError: Total number of attention heads (28) must be divisible by tensor parallel size (8).",
            "parallel_size",
            "1, 2, 4, 7, 14, 28",
            {"tensor-parallel-size": 7},
        ),
        ("ImportError: libcudart.so.13: cannot open shared object file: No such file", "driver", "580", {}),
        ("RuntimeError: CUDA error: no kernel image is available for execution on the device", "driver", "7.5", {}),
        ("ImportError: /e/vllm/_C.abi3.so: undefined symbol: _ZN3c10", "broken_engine", "install it again", {}),
        (f"{AUTO_FIT} {TAKES_ALL}", "kv_cache_too_small", "quantised", {}),
        ("RuntimeError: Ninja build failed. Ninja output:", "kernel_build", "nvcc", {}),
        (
            "RuntimeError: Ninja build failed.\nFAILED: /h/.cache/flashinfer/0.7/89/cached_ops/sampling/renorm.cuda.o",
            "kernel_build",
            "",
            {"VLLM_USE_FLASHINFER_SAMPLER": "0"},
        ),
        ("RuntimeError: Ninja build failed.\n/bin/sh: 1: /usr/bin/nvcc: not found", "missing_compiler", "", None),
        ("RuntimeError: Assertion error: NVCC version must be at least 12.9", "missing_compiler", "CUDA_HOME", {}),
        (
            f"{UNSUPPORTED} (VLLM_USE_RUST_FRONTEND=1) cannot serve this configuration: endpoint-plugin: a.",
            "rust_frontend",
            "",
            {"VLLM_USE_RUST_FRONTEND": "0"},
        ),
        (f"{UNSUPPORTED} (required by grpc-port) cannot serve this configuration", "rust_frontend", "--grpc-port", {}),
        ("OSError: [Errno 28] No space left on device", "disk_full", "HF_HOME", {}),
        ("AssertionError", "unknown", "", {}),
        ("Fatal Python error: Segmentation fault", "unknown", "", {}),
        ("run.sh: line 3:   812 Killed                  vllm serve a/b", "unknown", "out of memory", {}),
    ],
)
def test_a_failure_has_its_cause_and_its_fix(lines, cause, said, changes):
    found = diagnose([*lines.splitlines(), "RuntimeError: Engine core initialization failed."])
    assert found.cause == cause and said in found.fix
    assert changes is None or found.flags | found.env == changes


@pytest.mark.parametrize(
    "line",
    [
        NO_BLOCKS,
        f"{NO_BLOCKS} {TAKES_ALL}",
        f"{AUTO_FIT} CUDA graph capture and warmup left no memory. Increase `gpu_memory_utilization`.",
        f"ValueError: the estimated maximum model length is 900. {TAKES_ALL}",
    ],
)
def test_more_memory_is_not_advised_where_vllm_may_have_it_all(line):
    fix = diagnose([line]).fix
    assert "utilization" not in fix and "more memory" not in fix


def test_a_share_below_one_can_be_raised():
    hint = "The KV cache gets what is left after the weights within `gpu_memory_utilization`=0.6; increase it"
    assert diagnose([f"{NO_BLOCKS} {hint}"]).fix.startswith("Raise --gpu-memory-utilization from 0.6")


@pytest.mark.parametrize("collector", COLLECTORS)
def test_a_collector_changes_nothing(collector):
    crash = [*LOGS["healthy"], "(EngineCore pid=1) KeyError: 7"]
    bad_request = [*LOGS["healthy"], *TRACEBACK]
    for lines in (*LOGS.values(), TRACEBACK, TRACEBACK[-1:], crash, bad_request):
        assert diagnose(map(COLLECTORS[collector], lines)) == diagnose(lines)


@pytest.mark.parametrize("collector", COLLECTORS)
@pytest.mark.parametrize("raised", ["vllm.models._arch.UnsupportedArch: sm_70", "_queue.Empty"])
def test_an_exception_of_any_name_is_a_failure_after_a_traceback(collector, raised):
    assert diagnose(map(COLLECTORS[collector], [*TRACEBACK[:-1], raised])).line == raised
    assert diagnose([COLLECTORS[collector](raised)]) is None


def test_a_collector_that_is_not_known_hides_no_failure():
    for lines in (*LOGS.values(), TRACEBACK):
        found, clean = diagnose(f"ns llm-7d9f vllm >> {line}" for line in lines), diagnose(lines)
        assert (found and (found.cause, found.line_number)) == (clean and (clean.cause, clean.line_number))


def test_another_service_in_the_log_neither_hides_nor_causes_a_failure():
    def service(name, lines):
        return [f"{name}  | {line}" for line in lines]

    started = service("web-1", ["INFO:     Application startup complete."])
    assert diagnose(service("llm-1", LOGS["kv_cache_too_small"]) + started).cause == "kv_cache_too_small"
    assert diagnose(service("llm-1", TRACEBACK) + started).line == TRACEBACK[-1]
    assert diagnose(service("llm-1", LOGS["healthy"]) + service("web-1", TRACEBACK)) is None
    second = service("llm-2", ["vllm: error: unrecognized arguments: --tp"])
    assert diagnose(service("llm-1", LOGS["healthy"]) + second).cause == "bad_flag"


@pytest.mark.parametrize(
    ("collector", "ending"),
    [
        ("compose", "llm-1 exited with code {}"),
        (
            "journalctl",
            "Mar 01 12:00:09 box systemd[1]: llm.service: Main process exited, code=exited, status={}/n/a",
        ),
    ],
)
def test_a_supervisor_may_be_the_only_witness(collector, ending):
    served = [COLLECTORS[collector](line) for line in LOGS["healthy"]]
    assert diagnose([*served, ending.format(137)]).message == "vLLM was killed."
    assert diagnose([*served, ending.format(0)]) is None
    assert diagnose([*served, ending.format(137), *served]) is None  # it was started again


def test_a_log_that_stops_early_is_not_called_healthy(cli):
    Path("early.log").write_text("\n".join(LOGS["healthy"][:3]))
    assert "Nor does it show a server that became ready" in cli("doctor", "--log", "early.log").out


@pytest.mark.parametrize(
    ("lines", "cause", "flags"),
    [
        (LOGS["batch_too_small"], "batch_too_small", {"max-num-batched-tokens": 2496}),
        (
            ["ValueError: max_num_batched_tokens (512) is smaller than max_model_len (4096). "],
            "batch_too_small",
            {"max-num-batched-tokens": 4096},
        ),
        (LOGS["wrong_parser"], "wrong_parser", {"reasoning-parser": None}),
        (
            ["RuntimeError: Jamba Tool parser could not locate tool calls start/end tokens in the tokenizer!"],
            "wrong_parser",
            {},
        ),
    ],
)
def test_a_batch_or_a_parser_that_does_not_suit_the_model(lines, cause, flags):
    found = diagnose(lines)
    assert (found.cause, found.flags) == (cause, flags) and f"--{next(iter(flags), 'tool-call-parser')}" in found.fix


def test_the_error_above_one_that_only_points_to_it_is_shown():
    wrapper = "RuntimeError: Engine process failed to start. See stack trace for the root cause."
    assert diagnose([*TRACEBACK, *TRACEBACK[:-1], wrapper]).line == TRACEBACK[-1]
