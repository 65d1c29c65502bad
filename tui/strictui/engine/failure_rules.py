"""The start-up failures that vLLM's log is known to show, each with its fix."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from strictui.engine.hardware import share_that_fits
from strictui.util.jsondata import Json


@dataclass(frozen=True)
class Rule:
    """One known failure: the pattern of its line in the log, and what to tell the user."""

    cause: str
    pattern: str
    message: str
    fix: str  # {name} and {value} are those of the first of its flags
    flags: Callable[[re.Match[str]], Json] = lambda match: {}  # the flags that fix it, given the pattern's match
    env: dict[str, str] = field(default_factory=dict)


def _lower_memory_share(match: re.Match[str]) -> Json:
    """The share that fits the free memory that the log gives, or a half if it gives none."""
    free, total = match.groups()
    share = share_that_fits(float(free), float(total)) if free else 0.5
    return {"gpu-memory-utilization": share}


# The first rule that matches any line wins, so a specific cause stands before its consequences.
RULES = (
    Rule(
        "bad_flag",
        r"unrecognized arguments: (?:--)?([^\s=]+)",
        "vLLM does not know one of the flags.",
        "Correct the spelling of --{name}, or remove it.",
        lambda match: {match[1]: None},
    ),
    Rule(
        "unknown_parser",
        r"invalid (tool call|reasoning) parser",
        "vLLM has no parser of that name.",
        "Set the parser to one of the names that the log lists.",
    ),
    Rule(
        "bad_flag",
        r"error: argument |requires --tool-call-parser|error: ambiguous option",
        "vLLM refused a flag's value.",
        "Give that flag one of the values that the log lists.",
    ),
    Rule(
        "port_in_use",
        r"(?i)address already in use",
        "Another program holds the port.",
        "Use another port with --port, or stop that program.",
        lambda match: {"port": None},
    ),
    Rule(
        "gated_model",
        r"trying to access a gated repo|Cannot access gated repo|GatedRepoError",
        "The model is gated.",
        "Accept its licence on its Hub page, then run `hf auth login` or set HF_TOKEN.",
    ),
    Rule(
        "model_not_found",
        r"Invalid repository ID or local directory|is not a valid model identifier|Repo id must|"
        r"RepositoryNotFoundError|LocalEntryNotFoundError|couldn't connect to 'https://hugging",
        "The model was not found.",
        "Check its Hub id or its folder, and that the Hub can be reached.",
    ),
    Rule(
        "too_few_gpus",
        r"larger than the number of available GPUs(?: \((\d+)\))?|required GPUs exceeds the total number",
        "The parallel sizes need more GPUs than there are.",
        "Set --tensor-parallel-size to {value}, or choose more GPUs.",
        lambda match: {"tensor-parallel-size": max(1, int(match[1] or 1))},
    ),
    Rule(
        "driver",
        r"NVIDIA driver on your system is too old|Found no NVIDIA driver|unsupported toolchain|"
        r"Failed to infer device type|CUDA driver version is insufficient|libcuda\.so.{0,20}cannot open",
        "vLLM found no GPU with a driver that it can use.",
        "Update the NVIDIA driver until nvidia-smi works. Without a GPU, use a CPU build of vLLM.",
    ),
    Rule(
        "dtype",
        r"Bfloat16 is only supported",
        "This GPU has no bfloat16.",
        "Set --dtype to {value}.",
        lambda match: {"dtype": "float16"},
    ),
    Rule(
        "gpu_busy",
        r"(?:\((\d+\.?\d*)/([1-9]\d*\.?\d*) GiB\) on startup )?is less than desired [GC]PU memory utilization",
        "Other programs hold some of the memory that vLLM asked for.",
        "Stop them, or set --gpu-memory-utilization to {value}.",
        _lower_memory_share,
    ),
    Rule(
        "too_many_sequences",
        r"exceeds available Mamba cache blocks \((\d+)\)",
        "Each sequence needs a Mamba cache block, and there are too few.",
        "Set --max-num-seqs to {value} or fewer.",
        lambda match: {"max-num-seqs": int(match[1])},
    ),
    Rule(
        "kv_cache_too_small",
        r"estimated maximum model length is (\d+)",
        "The KV cache cannot hold one request of the full context.",
        "Set --max-model-len to {value} or less, or give the cache more memory.",
        lambda match: {"max-model-len": int(match[1])},
    ),
    Rule(
        "kv_cache_too_small",
        r"larger than the available KV|No available memory for the cache blocks",
        "The weights leave too little memory for the KV cache.",
        "Raise --gpu-memory-utilization, lower --max-model-len, or use a smaller or quantised model.",
    ),
    Rule(
        "context_too_long",
        r"greater than the derived max_model_len(?: \(\w+=(\d+))?",
        "The context is longer than the model allows.",
        "Set --max-model-len to {value} or less.",
        lambda match: {"max-model-len": int(match[1] or 4096)},
    ),
    Rule(
        "out_of_memory",
        r"CUDA out of memory|OutOfMemoryError|CUDA error: out of memory|can't allocate memory|^MemoryError",
        "The engine ran out of memory.",
        "Use a smaller or quantised model or more GPUs, or lower --max-model-len and --max-num-seqs.",
    ),
    Rule(
        "missing_compiler",
        r"Could not find nvcc|nvcc.{0,40}(not found|No such file)|No such file or directory: '[^']{0,200}nvcc'",
        "FlashInfer's sampler needs nvcc, which is missing.",
        "Set VLLM_USE_FLASHINFER_SAMPLER=0, or install the CUDA toolkit.",
        env={"VLLM_USE_FLASHINFER_SAMPLER": "0"},
    ),
    Rule(
        "missing_compiler",
        r"Failed to find C compiler|No working C\+\+ compiler|Python\.h: No such file",
        "vLLM compiles kernels as it starts, and a compiler is missing.",
        "Install gcc, g++ and Python's headers (build-essential and python3-dev on Debian).",
    ),
    Rule(
        "remote_code",
        r"(pass the argument|setting|set the option|Error\b.{0,600}) .?trust_remote_code=True",
        "The model needs code from its repository.",
        "If you trust its authors, set --trust-remote-code.",
        lambda match: {"trust-remote-code": True},
    ),
)
