"""Checks before a launch: what vLLM would take most of a minute to say, or would never say."""

import ipaddress
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from strictui.engine import hardware, ports
from strictui.engine.command import Command
from strictui.engine.flags import EngineFlags
from strictui.engine.hardware import share_that_fits
from strictui.engine.profile import Profile, flag_text
from strictui.model.machine import Machine
from strictui.util.errors import did_you_mean, near_match
from strictui.util.jsondata import Json

_NOT_PLAIN_HTTP = ("uds", "grpc", "headless", "ssl-keyfile", "ssl-certfile")


@dataclass(frozen=True)
class Concern:
    severity: Literal["error", "consent", "warning"]
    code: str
    message: str
    flags: Json = field(default_factory=dict)  # the change that would settle it


def preflight(
    profile: Profile, command: Command, known: EngineFlags | None, machine: Machine | None, *, cpu: bool
) -> list[Concern]:
    """The port is checked apart, since a restart keeps its own."""
    concerns = [
        *_needs(profile, command),
        *(_flags(command.flags, known) if known else ()),
        *enforcement_concerns(command, known),
        *(_memory(profile, command, machine, cpu) if machine else ()),
        *consent_concerns(profile, command),
    ]
    return sorted(concerns, key=lambda concern: ("error", "consent", "warning").index(concern.severity))


def busy_port(host: str, port: int) -> Concern:
    free = ports.first_free(host, port + 1)
    return Concern("error", "port_in_use", f"Port {port} is in use. Port {free} is free: use that.", {"port": free})


def _needs(profile: Profile, command: Command) -> Iterator[Concern]:
    for flag, what in profile.unanswered.items():
        yield Concern("error", "missing_file", f"{profile.name} needs {what}. Give it with --set {flag}=PATH.")
    template = command.flags.get("chat-template")
    if isinstance(template, str) and "{" not in template and not os.path.isfile(template):
        yield Concern("error", "missing_file", f"chat-template: there is no file {template}. Check the path.")
    if command.model.startswith(("/", "./", "../")) and not Path(command.model).exists():
        yield Concern("error", "model_not_found", f"There is no model at {command.model}. Check the path.")
    for name in _NOT_PLAIN_HTTP:
        if command.flags.get(name):
            yield Concern(
                "error", "bad_flag", f"strictui reaches its server by plain HTTP. Remove --{name}.", {name: None}
            )
    if not 0 < hardware.whole_number(command.flags["port"], 0) < 65536:
        yield Concern("error", "bad_flag", "port must be a number from 1 to 65535.", {"port": None})


def _flags(flags: Json, known: EngineFlags) -> Iterator[Concern]:
    for name, value in flags.items():
        flag = known.find(name)
        if flag is None:
            match = near_match(name, known.flags)
            advice = f"Did you mean --{match}?" if match else "Remove it."
            cure = {name: None} | ({match: value} if match else {})
            yield Concern("error", "bad_flag", f"This vLLM has no flag --{name}. {advice}", cure)
        elif flags.get(name.replace("-call", "") + "-plugin") is None:  # a plugin adds parsers of its own
            yield from _value(name, value, flag.kind, known.choices(flag.name))


def _value(name: str, value: Any, kind: str, choices: list[str]) -> Iterator[Concern]:
    text = flag_text(value)
    if choices and kind != "list" and text not in choices:
        match = near_match(text, choices)
        listed = "" if match and len(choices) > 8 else f" The choices are {', '.join(choices)}."
        code = "unknown_parser" if name.endswith("-parser") else "bad_flag"
        message = f"--{name} cannot be {text}.{did_you_mean(text, choices)}{listed}"
        yield Concern("error", code, message, {name: match} if match else {})
    elif kind == "switch" and not isinstance(value, bool):
        yield Concern("error", "bad_flag", f"--{name} is a switch: set it to true or false, not {text}.")
    elif kind in ("int", "float") and not re.fullmatch(r"-?\d+" if kind == "int" else r"-?\d*\.?\d+(e-?\d+)?", text):
        yield Concern("error", "bad_flag", f"--{name} takes a {'whole ' * (kind == 'int')}number, not {text}.")
    elif name.endswith("-config") and isinstance(value, str) and text.lstrip().startswith("{"):
        yield Concern("error", "bad_flag", f"--{name} is not valid JSON: {text}. Check its quotes and commas.")
    elif name == "max-model-len" and not re.fullmatch(r"auto|-1|\d+(\.\d+)?[kKmMgG]?", text):
        yield Concern("error", "bad_flag", f"--{name} takes a number of tokens or auto, not {text}.")


def _memory(profile: Profile, command: Command, machine: Machine, cpu: bool) -> Iterator[Concern]:
    gpus, needed = hardware.usable_gpus(profile, machine), hardware.gpus_needed(profile)
    if not cpu and gpus and needed > len(gpus) and not hardware.spans_machines(profile):
        message = f"{profile.name} needs {needed} GPUs, and has {len(gpus)}. Lower its parallelism, or choose more."
        yield Concern("error", "too_few_gpus", message, {"tensor-parallel-size": 2 ** int(math.log2(len(gpus)))})
        return
    fit = hardware.fit(profile, machine, on_cpu=cpu)
    if fit.fits is False:
        message = f"{profile.name} {fit.detail}. Free some memory, or choose a smaller or quantised model."
        yield Concern("warning", "out_of_memory", message)
    share = command.flags.get("gpu-memory-utilization")
    for gpu in [] if cpu else gpus[:needed]:
        free = gpu.memory_free
        if isinstance(share, int | float) and free is not None and gpu.memory_total and share * gpu.memory_total > free:
            fitting = share_that_fits(free, gpu.memory_total)
            message = (
                f"gpu-memory-utilization {share} is more than is free on GPU {gpu.index} "
                f"({free / 2**30:.1f} of {gpu.memory_total / 2**30:.1f} GiB). A share of {fitting} fits."
            )
            yield Concern("warning", "gpu_busy", message, {"gpu-memory-utilization": fitting})


# Each of these makes vLLM import code that the profile chose, or read more flags that could.
_CODE_FLAGS = (
    "trust-remote-code",
    "tool-parser-plugin",
    "reasoning-parser-plugin",
    "middleware",
    "logits-processors",
    "model-class-overrides",
    "worker-cls",
    "worker-extension-cls",
    "scheduler-cls",
    "io-processor-plugin",
    "config",
    "log-config-file",
)
_WHOLE_FLAGS = ("model", "reasoning-parser")  # these start as a flag above does, and are not its abbreviation
_CODE_VARIABLE = re.compile(r"PYTHON(PATH|HOME|USERBASE|WARNINGS)|LD_\w+|PATH|BASH_ENV|CC|CXX|VLLM_LOGGING_CONFIG_PATH")


def _loads_code(name: str) -> bool:
    """argparse takes any unambiguous start of a flag's name."""
    return name not in _WHOLE_FLAGS and any(flag.startswith(name) for flag in _CODE_FLAGS)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def consent_concerns(profile: Profile, command: Command) -> Iterator[Concern]:
    used = [name for name, value in command.flags.items() if value is not False and value != []]
    loaders = [f"--{name}" for name in used if _loads_code(name)]
    loaders += [name for name in profile.env if _CODE_VARIABLE.fullmatch(name)]
    loaders += [
        word
        for value in command.flags.values()
        if isinstance(value, list)
        for word in map(flag_text, value)
        if word.startswith("--")
    ]
    if loaders:
        message = f"{profile.name} loads code that will run as you ({', '.join(loaders)})."
        yield Concern("consent", "remote_code", message)
    host = str(command.flags["host"])
    if not _is_loopback(host):
        message = f"{profile.name} listens on {host}, beyond this machine, and vLLM's API key leaves some routes open."
        yield Concern("consent", "exposed", message)


# vLLM 0.35's parsers that have a structural tag, for when the engine has not been asked.
_TAGGED = (
    "deepseek_v3 deepseek_v31 deepseek_v32 deepseek_v4 deepseek_v41 glm45 glm47 granite_toolcall_parser hermes "
    "hy_v4 kimi_k2 kimi_k3 ling3 llama3_json llama4_json longcat mimo minimax_m2 openai plamo3 qwen3_coder "
    "qwen3_json qwen3_xml ripple step3p5 step5"
)
_OWN_GRAMMAR = {
    "beam": None,
    "mistral": "ignores the strict level: it holds only tools marked strict: true, and masks loose calls too",
    "cohere_command3": "builds its own grammar whatever the level, so the loose lane is masked too",
    "cohere_command4": "builds its own grammar whatever the level, so the loose lane is masked too",
    "hf": "cannot enforce: it ignores the level, and refuses strict tools and required calls",
}


def enforcement_concerns(command: Command, known: EngineFlags | None) -> Iterator[Concern]:
    flags = command.flags
    parser = flags.get("tool-call-parser")
    tagged = known.tool_parsers.get(str(parser)) if known else parser in _TAGGED.split()
    if not parser:
        message = "No tool-call-parser is set, so the server will refuse requests that offer tools. Set one."
        yield Concern("warning", "not_enforced", message)
    elif str(parser) in _OWN_GRAMMAR:
        if problem := _OWN_GRAMMAR[str(parser)]:
            yield Concern("warning", "not_enforced", f"The {parser} parser {problem}.")
    elif tagged is False:
        message = f"The {parser} parser cannot enforce: it has no structural tag, so strict will silently do nothing."
        yield Concern("warning", "not_enforced", message)
    config = flags.get("structured-outputs-config")
    backend = config.get("backend") if isinstance(config, dict) else None
    if backend not in (None, "auto", "xgrammar"):
        message = f"The {backend} backend cannot compile tool grammars, so every strict call will fail. Use xgrammar."
        yield Concern("warning", "backend", message, {"structured-outputs-config.backend": "xgrammar"})
    switch = {**os.environ, **command.env}.get("VLLM_ENFORCE_STRICT_TOOL_CALLING", "1")
    if switch.lower() not in ("1", "true"):
        yield Concern("warning", "not_enforced", "VLLM_ENFORCE_STRICT_TOOL_CALLING turns strict off. Unset it.")
    if flags.get("speculative-config"):
        message = (
            "Speculative decoding with strict can fail to advance the grammar, most of all with reasoning, "
            "and some requests then get HTTP 500. X-ray is n/a with it."
        )
        yield Concern("warning", "speculation", message, {"speculative-config": None})
