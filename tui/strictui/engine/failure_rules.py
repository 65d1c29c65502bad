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
    fix: str | Callable[[re.Match[str]], str]  # {name} and {value} are those of the first of its flags
    flags: Callable[[re.Match[str]], Json] = lambda match: {}  # the flags that fix it, given the pattern's match
    env: dict[str, str] = field(default_factory=dict)


def _lower_memory_share(match: re.Match[str]) -> Json:
    """The share that fits the free memory that the log gives, or a half if it gives none."""
    free, total = match.groups()
    share = share_that_fits(float(free), float(total)) if free else 0.5
    return {"gpu-memory-utilization": share}


def _dividing_sizes(match: re.Match[str]) -> list[int]:
    """The tensor parallel sizes that divide the number of heads that the log gives."""
    heads = int(match["heads"])
    return [size for size in range(1, heads + 1) if heads % size == 0]


def _largest_dividing_size(match: re.Match[str]) -> Json:
    """The largest size that divides the heads and needs no more GPUs than the one that failed."""
    smaller = [size for size in _dividing_sizes(match) if size <= int(match["size"])]
    return {"tensor-parallel-size": smaller[-1]}


def _name_dividing_sizes(match: re.Match[str]) -> str:
    sizes = ", ".join(map(str, _dividing_sizes(match)))
    return (
        f"Set --tensor-parallel-size to {{value}}. The sizes that divide {match['heads']} heads are {sizes}. "
        "--pipeline-parallel-size can use the other GPUs."
    )


_NO_CACHE_ROOM = r"larger than the available KV|No available memory for the cache blocks|Cannot auto-fit max_model_len"
_WEIGHTS_TOO_LARGE = "The weights leave too little memory for the KV cache."
_NEED_LESS = "lower --max-num-seqs, set --enforce-eager, or use more GPUs or a smaller or quantised model."
_CONTEXT_DOES_NOT_FIT = "The KV cache cannot hold one request of the full context."

# The first rule that matches any line wins, so a specific cause stands before its consequences.
RULES = (
    Rule(
        "hook_misfit",
        r"policy or lock cannot be applied: (.*)\. Use the vLLM",
        "The plugin does not fit this vLLM, so the server would not have kept to its policy or its lock.",
        lambda match: f"Run `strictui engine install`, or upgrade strictui. The fault is that {match[1]}.",
    ),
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
        "rust_frontend",
        r"The Rust frontend \(VLLM_USE_RUST_FRONTEND=1\) (cannot serve|is not installed)",
        "vLLM's Rust frontend is missing, or cannot serve this set-up. It never starts beside the probe.",
        "Set VLLM_USE_RUST_FRONTEND=0.",
        env={"VLLM_USE_RUST_FRONTEND": "0"},
    ),
    Rule(
        "rust_frontend",
        r"The Rust frontend \(required by [\w-]+\) cannot serve",
        "--grpc-port or the model's media input needs vLLM's Rust frontend, which cannot serve this set-up.",
        "Remove --grpc-port, or set --language-model-only. The probe cannot run in that frontend.",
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
        "driver",
        r"lib(cudart|cublas\w*|nvrtc|nvJitLink)\.so[.\d]*: cannot open shared object",
        "vLLM was built for a version of CUDA that its environment lacks, as happens on an older driver.",
        "Update the NVIDIA driver to 580 or newer for CUDA 13, then remove the engine and install it again.",
    ),
    Rule(
        "driver",
        r"no kernel image is available",
        "This build of vLLM or PyTorch has no kernels for this GPU.",
        "The official build needs compute capability 7.5 and driver 580, which `strictui doctor` checks. "
        "If the machine has both, remove the engine and install the newest.",
    ),
    Rule(
        "driver",
        r"Driver/library version mismatch|unsupported display driver / cuda driver combination",
        "The NVIDIA driver that is running is not the one that is installed.",
        "Restart the machine. In a container, update the host's driver.",
    ),
    Rule(
        "broken_engine",
        r"ImportError: .{0,400}undefined symbol|No module named 'vllm\._C",
        "vLLM's compiled kernels are missing, or were built for another PyTorch.",
        "Remove the engine and install it again.",
    ),
    Rule(
        "shared_memory",
        r"Error while (creating|attaching to) shared memory segment|failed to extend /dev/shm|"
        r"Insufficient space in /dev/shm",
        "Shared memory (/dev/shm) is too small.",
        "Start the container with --ipc=host or --shm-size 16g. In Compose, set `ipc: host`; "
        "in Kubernetes, mount an emptyDir of medium Memory at /dev/shm.",
    ),
    Rule(
        "parallel_size",
        r"attention heads \((?P<heads>[1-9]\d{0,3})\) must be divisible "
        r"by tensor parallel size \((?P<size>[1-9]\d{0,3})\)",
        "The model's attention heads cannot be shared evenly among that many GPUs.",
        _name_dividing_sizes,
        _largest_dividing_size,
    ),
    Rule(
        "parallel_size",
        r"(must be|is not) divisible by (the )?(tensor[ _-]parallel|tp_size|weight quantization block)",
        "The model cannot be split evenly among that many GPUs.",
        "Set --tensor-parallel-size to a smaller power of two. --pipeline-parallel-size can use the other GPUs.",
    ),
    Rule(
        "unsupported_format",
        r"KV cache (?:is not supported|needs native).{0,300}--kv-cache-dtype (\w+)",
        "This GPU lacks the number format of the KV cache.",
        "Set --kv-cache-dtype to {value}.",
        lambda match: {"kv-cache-dtype": match[1]},
    ),
    Rule(
        "unsupported_format",
        r"(quantization method .{1,40}|Quantization scheme) is not supported for the current GPU|"
        r"Failed to find a kernel that can implement the",
        "This GPU cannot run the checkpoint's quantisation.",
        "Use another checkpoint of the model, such as an AWQ, a GPTQ or an unquantised one.",
    ),
    Rule(
        "unsupported_format",
        r"type fp8\w+ not supported in this architecture|f8e\w+ is only supported on compute capability|"
        r"Feature '[^']{0,40}e[2-5]m[1-3][^']{0,40}' (requires|not supported on) \.target",
        "This GPU lacks a number format, such as FP8, that the checkpoint or the KV cache uses.",
        "If --kv-cache-dtype is set, set it to auto. Otherwise use another checkpoint of the model, "
        "such as an AWQ, a GPTQ or an unquantised one.",
    ),
    Rule(
        "dtype",
        r"Bfloat16 is only supported|Feature '[^']{0,40}bf16[^']{0,40}' requires \.target",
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
    # vLLM takes all of a GPU by default, so more memory is advised only where its log says that there is more.
    Rule(
        "kv_cache_too_small",
        r"estimated maximum model length is (\d+)\. The extensible KV cache already takes all",
        _CONTEXT_DOES_NOT_FIT,
        "Set --max-model-len to {value} or less.",
        lambda match: {"max-model-len": int(match[1])},
    ),
    Rule(
        "kv_cache_too_small",
        r"estimated maximum model length is (\d+)",
        _CONTEXT_DOES_NOT_FIT,
        "Set --max-model-len to {value} or less, or give the cache more memory.",
        lambda match: {"max-model-len": int(match[1])},
    ),
    Rule(
        "kv_cache_too_small",
        rf"(?:{_NO_CACHE_ROOM}).*`gpu_memory_utilization`=(0\.\d+); increase it",
        _WEIGHTS_TOO_LARGE,
        lambda match: f"Raise --gpu-memory-utilization from {match[1]}, {_NEED_LESS}",
    ),
    Rule(
        "kv_cache_too_small",
        rf"(?:{_NO_CACHE_ROOM}).*Try increasing `gpu_memory_utilization`",
        _WEIGHTS_TOO_LARGE,
        f"If --gpu-memory-utilization is set below 0.92, unset it. Otherwise {_NEED_LESS}",
    ),
    Rule(
        "kv_cache_too_small",
        _NO_CACHE_ROOM,
        _WEIGHTS_TOO_LARGE,
        f"Stop other programs that use the GPU, {_NEED_LESS}",
    ),
    Rule(
        "wrong_parser",
        r"(?i)reasoning (parser|extractor) could not locate",
        "The reasoning parser is for another model, since this one lacks the tokens that it looks for.",
        "Remove --{name} if the model does not think, or else set it to the one that the model's page names.",
        lambda match: {"reasoning-parser": None},
    ),
    Rule(
        "wrong_parser",
        r"(?i)(parser|extractor) could not locate .{0,100} in the tokenizer",
        "The tool parser is for another model, since this one lacks the tokens that it looks for.",
        "Set --tool-call-parser to the one that the model's page names.",
    ),
    Rule(
        "batch_too_small",
        r"max_tokens_per_mm_item \((\d+)\) is larger than max_num_batched_tokens|"
        r"max_num_batched_tokens \(\d+\) (?:is smaller than|must be greater than or equal to) \w+ \((\d+)\)",
        "A batch has too few tokens for the largest thing that must fit in one.",
        "Set --{name} to {value} or more.",
        lambda match: {"max-num-batched-tokens": int(match[1] or match[2])},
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
        r"NVCC version must be at least|NVCC compiler is not executable|failed to parse NVCC version",
        "DeepGEMM compiles this model's kernels with nvcc, which is missing or too old.",
        "Install the CUDA toolkit, 12.9 or newer, and name its folder in CUDA_HOME.",
    ),
    Rule(
        "missing_compiler",
        r"Could not find nvcc|nvcc.{0,40}(not found|No such file)|No such file or directory: '[^']{0,200}nvcc'",
        "FlashInfer needs nvcc to compile a kernel, and it is missing.",
        "Run `strictui engine download-kernels`, or install the CUDA toolkit. "
        "If the kernel is the sampler, VLLM_USE_FLASHINFER_SAMPLER=0 does without it.",
        env={"VLLM_USE_FLASHINFER_SAMPLER": "0"},
    ),
    Rule(
        "missing_compiler",
        r"Failed to find C(\+\+)? compiler|No working C\+\+ compiler|Python\.h: No such file",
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
    Rule(
        "engine_too_old",
        r"Transformers does not recognize this architecture|Model architectures .{0,300} are not supported for now|"
        r"Unknown quantization method",
        "The engine is too old for this model, or does not support it.",
        "Install the vLLM that the model's page asks for, with `strictui engine install VERSION`.",
    ),
    Rule(
        "disk_full",
        r"No space left on device|Disk quota exceeded",
        "A disk is full.",
        "Free some space. To keep the weights on a larger disk, name a folder there in HF_HOME.",
    ),
    Rule(
        "kernel_build",
        r"^FAILED: .{0,400}flashinfer.{0,200}/sampling/",
        "FlashInfer could not compile its sampler.",
        "Set VLLM_USE_FLASHINFER_SAMPLER=0, or put the nvcc of CUDA 13 on PATH.",
        env={"VLLM_USE_FLASHINFER_SAMPLER": "0"},
    ),
    Rule(
        "kernel_build",
        r"Ninja build failed|ninja: build stopped",
        "A kernel could not be compiled, most often because nvcc is older than the engine's CUDA.",
        "Put the nvcc of CUDA 13 on PATH, and delete ~/.cache/flashinfer. "
        "If the kernel is FlashInfer's sampler, VLLM_USE_FLASHINFER_SAMPLER=0 does without it.",
    ),
    Rule(
        "nccl",
        r"NCCL error\b",
        "The GPUs could not talk to each other through NCCL.",
        "In a container, give it more shared memory with --ipc=host or --shm-size 16g. "
        "Otherwise launch with NCCL_DEBUG=WARN, and the log will give NCCL's reason.",
    ),
)
