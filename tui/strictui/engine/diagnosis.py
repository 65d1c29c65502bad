"""Why a launch failed, from its log: the cause, the line that shows it, and the fix."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from strictui.core.jsondata import Json
from strictui.core.text import one_line
from strictui.engine.preflight import share_that_fits

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PREFIX = re.compile(r"^(\([^()]{1,80}\)\s*)*((INFO|WARNING|ERROR|DEBUG|CRITICAL) [\d-]+ [\d:]+ \[[^\]]*\] ?)?")
_EXCEPTION = re.compile(r"^[\w.]{0,200}(Error|Exception)\b[:(]|^\S{1,100}( serve)?: error:")
_WRAPPERS = ("Engine core initialization failed", "WorkerProc initialization failed", "EngineDeadError")
_READY = ("Application startup complete", "Starting vLLM server on")


@dataclass(frozen=True)
class Diagnosis:
    cause: str
    message: str
    fix: str
    line: str = ""
    line_number: int | None = None
    flags: Json = field(default_factory=dict)  # the fix, where it is a flag
    env: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        shown = f"\n  The log says: {one_line(self.line, 400)}" if self.line else ""
        return f"{self.message} ({self.cause}){shown}\n  Fix: {self.fix}"


@dataclass(frozen=True)
class _Rule:
    cause: str
    pattern: str
    message: str
    fix: str  # {value} is the value of its first flag
    flags: Callable[[re.Match[str]], Json] = lambda match: {}
    env: dict[str, str] = field(default_factory=dict)


# The first rule that matches any line wins, so a specific cause stands before its consequences.
_RULES = (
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
        "dtype",
        r"Bfloat16 is only supported",
        "This GPU has no bfloat16.",
        "Set --dtype to {value}.",
        lambda match: {"dtype": "float16"},
    ),
    _Rule(
        "gpu_busy",
        r"(?:\((\d+\.?\d*)/([1-9]\d*\.?\d*) GiB\) on startup )?is less than desired [GC]PU memory utilization",
        "Other programs hold some of the memory that vLLM asked for.",
        "Stop them, or set --gpu-memory-utilization to {value}.",
        lambda m: {"gpu-memory-utilization": share_that_fits(float(m[1]), float(m[2])) if m[1] else 0.5},
    ),
    _Rule(
        "too_many_sequences",
        r"exceeds available Mamba cache blocks \((\d+)\)",
        "Each sequence needs a Mamba cache block, and there are too few.",
        "Set --max-num-seqs to {value} or fewer.",
        lambda match: {"max-num-seqs": int(match[1])},
    ),
    _Rule(
        "kv_cache_too_small",
        r"estimated maximum model length is (\d+)",
        "The KV cache cannot hold one request of the full context.",
        "Set --max-model-len to {value} or less, or give the cache more memory.",
        lambda match: {"max-model-len": int(match[1])},
    ),
    _Rule(
        "kv_cache_too_small",
        r"larger than the available KV|No available memory for the cache blocks",
        "The weights leave too little memory for the KV cache.",
        "Raise --gpu-memory-utilization, lower --max-model-len, or use a smaller or quantised model.",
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
        r"Could not find nvcc|nvcc.{0,40}(not found|No such file)|No such file or directory: '[^']{0,200}nvcc'",
        "FlashInfer's sampler needs nvcc, which is missing.",
        "Set VLLM_USE_FLASHINFER_SAMPLER=0, or install the CUDA toolkit.",
        env={"VLLM_USE_FLASHINFER_SAMPLER": "0"},
    ),
    _Rule(
        "missing_compiler",
        r"Failed to find C compiler|No working C\+\+ compiler|Python\.h: No such file",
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
)


def without_colour(line: str) -> str:
    return _COLOUR.sub("", line) if "\x1b" in line else line


def diagnose(lines: Iterable[str]) -> Diagnosis | None:
    """None for a log that shows no failure."""
    matches: dict[int, tuple[int, str, re.Match[str]]] = {}
    exception: tuple[int, str] | None = None
    ready = False
    for number, raw in enumerate(lines, 1):
        line = without_colour(raw[:4000]).rstrip()
        prefix = _PREFIX.match(line)
        assert prefix
        text = line[prefix.end() :].strip()
        if any(mark in text for mark in _READY):  # whatever came before did not stop the launch
            matches, exception, ready = {}, None, True
        if prefix[3] in ("INFO", "WARNING", "DEBUG") or text.startswith(("INFO:", "raise ", 'File "')):
            continue
        for rank, rule in enumerate(_RULES):
            if rank not in matches and (match := re.search(rule.pattern, text)):
                matches[rank] = (number, text, match)
        wrapper = any(mark in text for mark in _WRAPPERS)
        # A running server logs the exceptions of bad requests, and lives on.
        fatal = not ready or wrapper or line.startswith(("(EngineCore", "(Worker"))
        if _EXCEPTION.match(text) and fatal and not (wrapper and exception):
            exception = (number, text)
        elif exception and exception[1].endswith("Config") and number == exception[0] + 1:
            exception = (number, text)  # pydantic gives the reason on the next line
    if matches:
        rule = _RULES[min(matches)]
        number, text, match = matches[min(matches)]
        flags = rule.flags(match)
        name, value = next(iter(flags.items()), (None, None))
        return Diagnosis(
            rule.cause, rule.message, rule.fix.format(name=name, value=value), text, number, flags, rule.env
        )
    if exception:
        message = f"vLLM failed: {one_line(exception[1], 200)}"
        return Diagnosis("unknown", message, "Read the log above that line.", exception[1], exception[0])
    return None


def diagnose_exit(lines: list[str], status: int) -> Diagnosis:
    """For an engine that has ended, which always has a cause."""
    found = diagnose(lines)
    if status == 137 and (found is None or found.cause == "unknown"):
        fix = "If you did not kill it, the system may have run out of memory: see dmesg. Then start it again."
        return Diagnosis("unknown", "vLLM was killed.", fix)
    last = lines[-1] if lines else ""
    return found or Diagnosis("unknown", f"vLLM ended with status {status}.", "Read the end of the log.", last)
