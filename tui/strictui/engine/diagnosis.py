"""Why a launch failed, from its log: the failures that vLLM is known to show, each with its line and its fix."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from strictui.engine.hardware import share_that_fits
from strictui.engine.log import TRACEBACK, LogLine, read_lines
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.secrets import Secrets
from strictui.util.text import one_line

_EXCEPTION = re.compile(r"[\w.]{0,200}(Error|Exception)([:(]|$)|\S{1,100}( serve)?: error:")
# An exception of any other name, as a traceback ends with it: Python puts its module before it.
_QUALIFIED_EXCEPTION = re.compile(r"[a-z_][\w.]{0,200}\._?[A-Z]\w{0,100}(: |$)")
# How Python, a shell, Compose and systemd say that a process died. Status 0 and SIGTERM are an orderly stop.
_DEATH = re.compile(
    r"Fatal Python error|(^|: +\d+ )(Killed|Segmentation fault|Bus error|Illegal instruction|Aborted)( \(| {2}|$)|"
    r"^\S+ exited with code (?!(0|130|143)\b)\d|Main process exited, code=\w+, status=(?!(0|2/INT|15|130|143)\b)\d"
)
_KILL = re.compile(r"Killed|code 137|status=(9/KILL|137)")
# These errors only report that an earlier one, in another process, ended the engine.
_WRAPPER = re.compile(r"(Engine core|WorkerProc) initialization failed|EngineDeadError|See (stack trace|root cause)")
_READY = ("Application startup complete", "Starting vLLM server on")
_KILLED = 137  # the exit status after SIGKILL
_AFTER_A_KILL = "If you did not kill it, the system may have run out of memory: see dmesg. Then start it again."


class Diagnosis(Record, frozen=True):
    """Why vLLM failed, and what to do about it."""

    cause: str  # a code, such as out_of_memory
    message: str
    fix: str
    line: str = ""
    line_number: int | None = None
    flags: Json = {}  # the fix, where it is a flag
    env: dict[str, str] = {}

    def __str__(self) -> str:
        shown = f"\n  The log says: {one_line(self.line, 400)}" if self.line else ""
        return f"{self.message} ({self.cause}){shown}\n  Fix: {self.fix}"


@dataclass(frozen=True)
class LogReading:
    """What a log shows. With no failure and no ready server, it does not show how the launch went."""

    failure: Diagnosis | None
    became_ready: bool


class _Evidence:
    """The few lines of a log that may explain a failure. A log can be too large to keep whole."""

    def __init__(self, server_is_up: bool) -> None:
        self.server_is_up = server_is_up
        self._first_matches: dict[int, tuple[re.Match[str], LogLine]] = {}  # by the rule's place in RULES
        self._exception: LogLine | None = None  # the last fatal one, for a failure that no rule knows
        self._death: LogLine | None = None  # for a failure that left no exception
        self._has_traceback = False

    def add(self, line: LogLine) -> None:
        for rank, rule in enumerate(_RULES):
            if rank not in self._first_matches and (match := re.search(rule.pattern, line.text)):
                self._first_matches[rank] = (match, line)
        self._has_traceback |= line.text.endswith(TRACEBACK)
        if self._is_fatal_exception(line) or self._continues_exception(line):
            self._exception = line
        elif self._death is None and _DEATH.search(line.text):
            self._death = line

    def _is_fatal_exception(self, line: LogLine) -> bool:
        if not (_EXCEPTION.match(line.text) or (self._has_traceback and _QUALIFIED_EXCEPTION.match(line.text))):
            return False
        if _WRAPPER.search(line.text):
            return self._exception is None  # the error that it wraps says more
        # A running server logs the exceptions of bad requests, and lives on.
        return line.from_engine or not self.server_is_up

    def _continues_exception(self, line: LogLine) -> bool:
        """Whether this line gives the reason for an invalid config, which pydantic puts on the next line."""
        exception = self._exception
        return exception is not None and exception.text.endswith("Config") and line.number == exception.number + 1

    def diagnosis(self) -> Diagnosis | None:
        if self._first_matches:
            rank = min(self._first_matches)
            match, line = self._first_matches[rank]
            return _known_failure(_RULES[rank], match, line)
        if self._death and _KILL.search(self._death.text):
            return Diagnosis("unknown", "vLLM was killed.", _AFTER_A_KILL, self._death.text, self._death.number)
        if last := self._exception or self._death:
            message = f"vLLM failed: {one_line(Secrets().public_text(last.text), 200)}"
            return Diagnosis("unknown", message, "Read the log above that line.", last.text, last.number)
        return None


def read_log(lines: Iterable[str]) -> LogReading:
    """What a log shows of vLLM. Where it holds several services, each is read apart, and vLLM's count."""
    by_source: dict[str, _Evidence] = {}
    surely_vllm = set()
    perhaps_vllm = set()  # a vLLM that fails at once logs nothing in its own format
    for line in read_lines(lines):
        if line.shows_vllm:
            surely_vllm.add(line.source)
        elif line.mentions_vllm:
            perhaps_vllm.add(line.source)
        if any(mark in line.text for mark in _READY):  # whatever came before did not stop the launch
            by_source[line.source] = _Evidence(server_is_up=True)
        elif line.source not in by_source:
            by_source[line.source] = _Evidence(server_is_up=False)
        if not _is_routine(line):
            by_source[line.source].add(line)
    vllm_sources = surely_vllm | perhaps_vllm if surely_vllm else set(by_source)
    counted = [each for source, each in by_source.items() if source in vllm_sources]
    failures = [failure for each in counted if (failure := each.diagnosis())]
    return LogReading(_public(failures[0]) if failures else None, any(each.server_is_up for each in counted))


def _public(diagnosis: Diagnosis) -> Diagnosis:
    """A log that another program kept may quote any flag."""
    return replace(diagnosis, line=Secrets().public_text(diagnosis.line))


def diagnose(lines: Iterable[str]) -> Diagnosis | None:
    """The failure that a log shows, or None if it shows none."""
    return read_log(lines).failure


def diagnose_exit(lines: list[str], status: int) -> Diagnosis:
    """Why an engine ended. If its log does not say, the diagnosis gives its exit status."""
    found = diagnose(lines)
    if status == _KILLED and (found is None or found.cause == "unknown"):
        return Diagnosis("unknown", "vLLM was killed.", _AFTER_A_KILL)
    if found:
        return found
    last_line = lines[-1] if lines else ""
    return Diagnosis("unknown", f"vLLM ended with status {status}.", "Read the end of the log.", last_line)


def _is_routine(line: LogLine) -> bool:
    """Whether a line cannot be the report of a failure: it is ordinary logging, or a traceback's source."""
    return line.level in ("INFO", "WARNING", "DEBUG") or line.text.startswith(("INFO:", "raise ", 'File "'))


@dataclass(frozen=True)
class _Rule:
    """One known failure: the pattern of its line in the log, and what to tell the user."""

    cause: str
    pattern: str
    message: str
    fix: str | Callable[[re.Match[str]], str]  # {name} and {value} are those of the first of its flags
    flags: Callable[[re.Match[str]], Json] = lambda match: {}  # the flags that fix it, given the pattern's match
    env: dict[str, str] = field(default_factory=dict)


def _known_failure(rule: _Rule, match: re.Match[str], line: LogLine) -> Diagnosis:
    flags = rule.flags(match)
    fix = rule.fix(match) if callable(rule.fix) else rule.fix
    if flags:
        name, value = next(iter(flags.items()))
        fix = fix.format(name=name, value=value)
    return Diagnosis(rule.cause, rule.message, fix, line.text, line.number, flags, rule.env)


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
_RULES = (
    _Rule(
        "hook_misfit",
        r"policy or lock cannot be applied: (.*)\. Use the vLLM",
        "The plugin does not fit this vLLM, so the server would not have kept to its policy or its lock.",
        lambda match: f"Run `strictui engine install`, or upgrade strictui. The fault is that {match[1]}.",
    ),
    _Rule(
        "bad_flag",
        r"unrecognized arguments: (?:--)?([^\s=]+)",
        "vLLM does not know one of the flags.",
        "Correct the spelling of --{name}, or remove it.",
        lambda match: {match[1]: None},
    ),
    _Rule(
        "unknown_parser",
        r"invalid (tool call|reasoning) parser",
        "vLLM has no parser of that name.",
        "Set the parser to one of the names that the log lists.",
    ),
    _Rule(
        "bad_flag",
        r"error: argument |requires --tool-call-parser|error: ambiguous option",
        "vLLM refused a flag's value.",
        "Give that flag one of the values that the log lists.",
    ),
    _Rule(
        "rust_frontend",
        r"The Rust frontend \(VLLM_USE_RUST_FRONTEND=1\) (cannot serve|is not installed)",
        "vLLM's Rust frontend is missing, or cannot serve this set-up. It never starts beside the probe.",
        "Set VLLM_USE_RUST_FRONTEND=0.",
        env={"VLLM_USE_RUST_FRONTEND": "0"},
    ),
    _Rule(
        "rust_frontend",
        r"The Rust frontend \(required by [\w-]+\) cannot serve",
        "--grpc-port or the model's media input needs vLLM's Rust frontend, which cannot serve this set-up.",
        "Remove --grpc-port, or set --language-model-only. The probe cannot run in that frontend.",
    ),
    _Rule(
        "port_in_use",
        r"(?i)address already in use",
        "Another program holds the port.",
        "Use another port with --port, or stop that program.",
        lambda match: {"port": None},
    ),
    _Rule(
        "gated_model",
        r"trying to access a gated repo|Cannot access gated repo|GatedRepoError",
        "The model is gated.",
        "Accept its licence on its Hub page, then run `hf auth login` or set HF_TOKEN.",
    ),
    _Rule(
        "model_not_found",
        r"Invalid repository ID or local directory|is not a valid model identifier|Repo id must|"
        r"RepositoryNotFoundError|LocalEntryNotFoundError|couldn't connect to 'https://hugging",
        "The model was not found.",
        "Check its Hub id or its folder, and that the Hub can be reached.",
    ),
    _Rule(
        "too_few_gpus",
        r"larger than the number of available GPUs(?: \((\d+)\))?|required GPUs exceeds the total number",
        "The parallel sizes need more GPUs than there are.",
        "Set --tensor-parallel-size to {value}, or choose more GPUs.",
        lambda match: {"tensor-parallel-size": max(1, int(match[1] or 1))},
    ),
    _Rule(
        "driver",
        r"NVIDIA driver on your system is too old|Found no NVIDIA driver|unsupported toolchain|"
        r"Failed to infer device type|CUDA driver version is insufficient|libcuda\.so.{0,20}cannot open",
        "vLLM found no GPU with a driver that it can use.",
        "Update the NVIDIA driver until nvidia-smi works. Without a GPU, use a CPU build of vLLM.",
    ),
    _Rule(
        "driver",
        r"lib(cudart|cublas\w*|nvrtc|nvJitLink)\.so[.\d]*: cannot open shared object",
        "vLLM was built for a version of CUDA that its environment lacks, as happens on an older driver.",
        "Update the NVIDIA driver to 580 or newer for CUDA 13, then remove the engine and install it again.",
    ),
    _Rule(
        "driver",
        r"no kernel image is available",
        "This build of vLLM or PyTorch has no kernels for this GPU.",
        "The official build needs compute capability 7.5 and driver 580, which `strictui doctor` checks. "
        "If the machine has both, remove the engine and install the newest.",
    ),
    _Rule(
        "driver",
        r"Driver/library version mismatch|unsupported display driver / cuda driver combination",
        "The NVIDIA driver that is running is not the one that is installed.",
        "Restart the machine. In a container, update the host's driver.",
    ),
    _Rule(
        "broken_engine",
        r"ImportError: .{0,400}undefined symbol|No module named 'vllm\._C",
        "vLLM's compiled kernels are missing, or were built for another PyTorch.",
        "Remove the engine and install it again.",
    ),
    _Rule(
        "shared_memory",
        r"Error while (creating|attaching to) shared memory segment|failed to extend /dev/shm|"
        r"Insufficient space in /dev/shm",
        "Shared memory (/dev/shm) is too small.",
        "Start the container with --ipc=host or --shm-size 16g. In Compose, set `ipc: host`; "
        "in Kubernetes, mount an emptyDir of medium Memory at /dev/shm.",
    ),
    _Rule(
        "parallel_size",
        r"attention heads \((?P<heads>[1-9]\d{0,3})\) must be divisible "
        r"by tensor parallel size \((?P<size>[1-9]\d{0,3})\)",
        "The model's attention heads cannot be shared evenly among that many GPUs.",
        _name_dividing_sizes,
        _largest_dividing_size,
    ),
    _Rule(
        "parallel_size",
        r"(must be|is not) divisible by (the )?(tensor[ _-]parallel|tp_size|weight quantization block)",
        "The model cannot be split evenly among that many GPUs.",
        "Set --tensor-parallel-size to a smaller power of two. --pipeline-parallel-size can use the other GPUs.",
    ),
    _Rule(
        "unsupported_format",
        r"KV cache (?:is not supported|needs native).{0,300}--kv-cache-dtype (\w+)",
        "This GPU lacks the number format of the KV cache.",
        "Set --kv-cache-dtype to {value}.",
        lambda match: {"kv-cache-dtype": match[1]},
    ),
    _Rule(
        "unsupported_format",
        r"(quantization method .{1,40}|Quantization scheme) is not supported for the current GPU|"
        r"Failed to find a kernel that can implement the",
        "This GPU cannot run the checkpoint's quantisation.",
        "Use another checkpoint of the model, such as an AWQ, a GPTQ or an unquantised one.",
    ),
    _Rule(
        "unsupported_format",
        r"type fp8\w+ not supported in this architecture|f8e\w+ is only supported on compute capability|"
        r"Feature '[^']{0,40}e[2-5]m[1-3][^']{0,40}' (requires|not supported on) \.target",
        "This GPU lacks a number format, such as FP8, that the checkpoint or the KV cache uses.",
        "If --kv-cache-dtype is set, set it to auto. Otherwise use another checkpoint of the model, "
        "such as an AWQ, a GPTQ or an unquantised one.",
    ),
    _Rule(
        "dtype",
        r"Bfloat16 is only supported|Feature '[^']{0,40}bf16[^']{0,40}' requires \.target",
        "This GPU has no bfloat16.",
        "Set --dtype to {value}.",
        lambda match: {"dtype": "float16"},
    ),
    _Rule(
        "gpu_busy",
        r"(?:\((\d+\.?\d*)/([1-9]\d*\.?\d*) GiB\) on startup )?is less than desired [GC]PU memory utilization",
        "Other programs hold some of the memory that vLLM asked for.",
        "Stop them, or set --gpu-memory-utilization to {value}.",
        _lower_memory_share,
    ),
    _Rule(
        "too_many_sequences",
        r"exceeds available Mamba cache blocks \((\d+)\)",
        "Each sequence needs a Mamba cache block, and there are too few.",
        "Set --max-num-seqs to {value} or fewer.",
        lambda match: {"max-num-seqs": int(match[1])},
    ),
    # vLLM takes all of a GPU by default, so more memory is advised only where its log says that there is more.
    _Rule(
        "kv_cache_too_small",
        r"estimated maximum model length is (\d+)\. The extensible KV cache already takes all",
        _CONTEXT_DOES_NOT_FIT,
        "Set --max-model-len to {value} or less.",
        lambda match: {"max-model-len": int(match[1])},
    ),
    _Rule(
        "kv_cache_too_small",
        r"estimated maximum model length is (\d+)",
        _CONTEXT_DOES_NOT_FIT,
        "Set --max-model-len to {value} or less, or give the cache more memory.",
        lambda match: {"max-model-len": int(match[1])},
    ),
    _Rule(
        "kv_cache_too_small",
        rf"(?:{_NO_CACHE_ROOM}).*`gpu_memory_utilization`=(0\.\d+); increase it",
        _WEIGHTS_TOO_LARGE,
        lambda match: f"Raise --gpu-memory-utilization from {match[1]}, {_NEED_LESS}",
    ),
    _Rule(
        "kv_cache_too_small",
        rf"(?:{_NO_CACHE_ROOM}).*Try increasing `gpu_memory_utilization`",
        _WEIGHTS_TOO_LARGE,
        f"If --gpu-memory-utilization is set below 0.92, unset it. Otherwise {_NEED_LESS}",
    ),
    _Rule(
        "kv_cache_too_small",
        _NO_CACHE_ROOM,
        _WEIGHTS_TOO_LARGE,
        f"Stop other programs that use the GPU, {_NEED_LESS}",
    ),
    _Rule(
        "wrong_parser",
        r"(?i)reasoning (parser|extractor) could not locate",
        "The reasoning parser is for another model, since this one lacks the tokens that it looks for.",
        "Remove --{name} if the model does not think, or else set it to the one that the model's page names.",
        lambda match: {"reasoning-parser": None},
    ),
    _Rule(
        "wrong_parser",
        r"(?i)(parser|extractor) could not locate .{0,100} in the tokenizer",
        "The tool parser is for another model, since this one lacks the tokens that it looks for.",
        "Set --tool-call-parser to the one that the model's page names.",
    ),
    _Rule(
        "batch_too_small",
        r"max_tokens_per_mm_item \((\d+)\) is larger than max_num_batched_tokens|"
        r"max_num_batched_tokens \(\d+\) (?:is smaller than|must be greater than or equal to) \w+ \((\d+)\)",
        "A batch has too few tokens for the largest thing that must fit in one.",
        "Set --{name} to {value} or more.",
        lambda match: {"max-num-batched-tokens": int(match[1] or match[2])},
    ),
    _Rule(
        "context_too_long",
        r"greater than the derived max_model_len(?: \(\w+=(\d+))?",
        "The context is longer than the model allows.",
        "Set --max-model-len to {value} or less.",
        lambda match: {"max-model-len": int(match[1] or 4096)},
    ),
    _Rule(
        "out_of_memory",
        r"CUDA out of memory|OutOfMemoryError|CUDA error: out of memory|can't allocate memory|^MemoryError",
        "The engine ran out of memory.",
        "Use a smaller or quantised model or more GPUs, or lower --max-model-len and --max-num-seqs.",
    ),
    _Rule(
        "missing_compiler",
        r"NVCC version must be at least|NVCC compiler is not executable|failed to parse NVCC version",
        "DeepGEMM compiles this model's kernels with nvcc, which is missing or too old.",
        "Install the CUDA toolkit, 12.9 or newer, and name its folder in CUDA_HOME.",
    ),
    _Rule(
        "missing_compiler",
        r"Could not find nvcc|nvcc.{0,40}(not found|No such file)|No such file or directory: '[^']{0,200}nvcc'",
        "FlashInfer needs nvcc to compile a kernel, and it is missing.",
        "Run `strictui engine download-kernels`, or install the CUDA toolkit. "
        "If the kernel is the sampler, VLLM_USE_FLASHINFER_SAMPLER=0 does without it.",
        env={"VLLM_USE_FLASHINFER_SAMPLER": "0"},
    ),
    _Rule(
        "missing_compiler",
        r"Failed to find C(\+\+)? compiler|No working C\+\+ compiler|Python\.h: No such file",
        "vLLM compiles kernels as it starts, and a compiler is missing.",
        "Install gcc, g++ and Python's headers (build-essential and python3-dev on Debian).",
    ),
    _Rule(
        "remote_code",
        r"(pass the argument|setting|set the option|Error\b.{0,600}) .?trust_remote_code=True",
        "The model needs code from its repository.",
        "If you trust its authors, set --trust-remote-code.",
        lambda match: {"trust-remote-code": True},
    ),
    _Rule(
        "engine_too_old",
        r"Transformers does not recognize this architecture|Model architectures .{0,300} are not supported for now|"
        r"Unknown quantization method",
        "The engine is too old for this model, or does not support it.",
        "Install the vLLM that the model's page asks for, with `strictui engine install VERSION`.",
    ),
    _Rule(
        "disk_full",
        r"No space left on device|Disk quota exceeded",
        "A disk is full.",
        "Free some space. To keep the weights on a larger disk, name a folder there in HF_HOME.",
    ),
    _Rule(
        "kernel_build",
        r"^FAILED: .{0,400}flashinfer.{0,200}/sampling/",
        "FlashInfer could not compile its sampler.",
        "Set VLLM_USE_FLASHINFER_SAMPLER=0, or put the nvcc of CUDA 13 on PATH.",
        env={"VLLM_USE_FLASHINFER_SAMPLER": "0"},
    ),
    _Rule(
        "kernel_build",
        r"Ninja build failed|ninja: build stopped",
        "A kernel could not be compiled, most often because nvcc is older than the engine's CUDA.",
        "Put the nvcc of CUDA 13 on PATH, and delete ~/.cache/flashinfer. "
        "If the kernel is FlashInfer's sampler, VLLM_USE_FLASHINFER_SAMPLER=0 does without it.",
    ),
    _Rule(
        "nccl",
        r"NCCL error\b",
        "The GPUs could not talk to each other through NCCL.",
        "In a container, give it more shared memory with --ipc=host or --shm-size 16g. "
        "Otherwise launch with NCCL_DEBUG=WARN, and the log will give NCCL's reason.",
    ),
)
