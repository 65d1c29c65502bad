"""Checks before a launch: what vLLM would take most of a minute to say, or would never say."""

import ipaddress
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

from strictui.engine import hardware, parsers
from strictui.engine.fit.verdict import Fit
from strictui.engine.install import kernels
from strictui.engine.install.environments import EngineFlags, Flag
from strictui.engine.launch import ports
from strictui.engine.launch.command import Command
from strictui.engine.profiles import models
from strictui.engine.profiles.config_file import config_of, with_config_read
from strictui.engine.profiles.policy_file import policy_of
from strictui.engine.profiles.profile import KEY_IN_MODEL, Profile, flag_text, flag_value
from strictui.model.machine import GB, Gpu
from strictui.probe.policy import Policy
from strictui.probe.protocol import LOCK_VARIABLE, POLICY_VARIABLE
from strictui.util.errors import InputError, did_you_mean, near_match
from strictui.util.jsondata import Json

ConcernSeverity = Literal["error", "consent", "warning"]  # the gravest first

_MAX_LISTED_CHOICES = 8  # more are left out of a message that can suggest one
_NOT_PLAIN_HTTP = ("uds", "grpc", "headless", "ssl-keyfile", "ssl-certfile")

# The parsers that do not go by a structural tag, each with its drawback if it has one.
_OWN_GRAMMAR = {
    "beam": None,
    "mistral": "ignores the strict level: it holds only tools marked strict: true, and masks loose calls too",
    "cohere_command3": "builds its own grammar whatever the level, so the loose lane is masked too",
    "cohere_command4": "builds its own grammar whatever the level, so the loose lane is masked too",
    "hf": "cannot enforce: it ignores the level, and refuses strict tools and required calls",
}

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


@dataclass(frozen=True)
class Concern:
    """Something about a launch that stops it, needs the user's consent, or deserves a warning."""

    severity: ConcernSeverity
    code: str
    message: str
    flags: Json = field(default_factory=dict)  # the change that would fix it


def preflight(profile: Profile, command: Command, known: EngineFlags | None, fit: Fit | None) -> list[Concern]:
    """Every concern about a launch, the gravest first. The port is checked apart, since a restart keeps its own."""
    concerns = list(_config_concerns(profile))
    profile = with_config_read(profile)
    concerns += _path_concerns(profile, command)
    concerns += _address_concerns(command)
    if known:
        concerns += _flag_concerns(command.flags, known)
    concerns += policy_concerns(profile, command, known)
    concerns += _frontend_concerns(command)
    concerns += _ignored_variable_concerns(command)
    concerns += enforcement_concerns(command, known)
    concerns += _thinking_concerns(command)
    if fit:
        concerns += _hardware_concerns(profile, command, fit)
    concerns += consent_concerns(profile, command)
    secrets = command.secrets
    concerns = [replace(concern, message=secrets.public_text(concern.message)) for concern in concerns]
    return sorted(concerns, key=lambda concern: get_args(ConcernSeverity).index(concern.severity))


def busy_port(host: str, port: int) -> Concern:
    """The error for a port that is in use, with a free one as its fix."""
    free = ports.first_free(host, port + 1)
    return Concern("error", "port_in_use", f"Port {port} is in use. Port {free} is free: use that.", {"port": free})


def _config_concerns(profile: Profile) -> Iterator[Concern]:
    """An error for a --config file that cannot be read, and a warning if the host that it names is not used."""
    try:
        host = config_of(profile).flags.get("host")
    except InputError as error:
        yield Concern("error", "missing_file", str(error))
        return
    if host and not profile.flags.get("host") and not _is_loopback(str(host)):
        message = f"The server listens on loopback, and not on the --config file's {host}. To allow that, set host."
        yield Concern("warning", "ignored_host", message)


def _path_concerns(profile: Profile, command: Command) -> Iterator[Concern]:
    """Errors for the files and folders that the launch needs and does not have."""
    for flag, what in profile.unanswered.items():
        yield Concern("error", "missing_file", f"{profile.name} needs {what}. Give it with --set {flag}=PATH.")
    template = command.flags.get("chat-template")
    if isinstance(template, str) and "{" not in template and not os.path.isfile(template):
        yield Concern("error", "missing_file", f"chat-template: there is no file {template}. Check the path.")
    if command.public.model != command.model:  # each request and reply would repeat it
        yield _bad_flag(KEY_IN_MODEL)
    if command.model.startswith(("/", "./", "../")) and not Path(command.model).exists():
        yield Concern("error", "model_not_found", f"There is no model at {command.model}. Check the path.")


def _address_concerns(command: Command) -> Iterator[Concern]:
    """Errors for the flags that would keep strictui from reaching the server."""
    for name in _NOT_PLAIN_HTTP:
        if command.flags.get(name):
            yield _bad_flag(f"strictui reaches its server by plain HTTP. Remove --{name}.", {name: None})
    port = hardware.whole_number(command.flags["port"], default=0)
    if not 1 <= port <= ports.MAX_PORT:
        yield _bad_flag(f"port must be a number from 1 to {ports.MAX_PORT}.", {"port": None})


def _bad_flag(message: str, fix: Json | None = None) -> Concern:
    return Concern("error", "bad_flag", message, fix or {})


def _flag_concerns(flags: Json, known: EngineFlags) -> Iterator[Concern]:
    """Errors for the flags that this vLLM does not have, and for the values that it would refuse."""
    for name, value in flags.items():
        flag = known.find(name)
        if flag is None:
            yield _unknown_flag(name, value, known)
            continue
        plugin_flag = name.replace("-call", "") + "-plugin"  # tool-call-parser has tool-parser-plugin
        if flags.get(plugin_flag) is not None:  # a plugin adds parsers of its own
            continue
        choices = known.choices(flag.name)
        text = flag_text(value)
        if choices and flag.kind != "list" and text not in choices:
            yield _unknown_choice(name, text, choices)
        elif problem := _value_problem(name, value, flag):
            yield _bad_flag(f"--{name} {problem}.")


def _unknown_flag(name: str, value: Any, known: EngineFlags) -> Concern:
    if match := near_match(name, known.flags):
        return _bad_flag(f"This vLLM has no flag --{name}. Did you mean --{match}?", {name: None, match: value})
    return _bad_flag(f"This vLLM has no flag --{name}. Remove it.", {name: None})


def _unknown_choice(name: str, text: str, choices: list[str]) -> Concern:
    match = near_match(text, choices)
    message = f"--{name} cannot be {text}.{did_you_mean(text, choices)}"
    if not match or len(choices) <= _MAX_LISTED_CHOICES:
        message += f" The choices are {', '.join(choices)}."
    code = "unknown_parser" if name.endswith("-parser") else "bad_flag"
    return Concern("error", code, message, {name: match} if match else {})


def _value_problem(name: str, value: Any, flag: Flag) -> str | None:
    """What is wrong with the form of a value, as words to follow the flag's name."""
    text = flag_text(value)
    if flag.kind == "switch" and not isinstance(value, bool):
        return f"is a switch: set it to true or false, not {text}"
    if flag.kind == "int" and not re.fullmatch(r"-?\d+", text):
        return f"takes a whole number, not {text}"
    if flag.kind == "float" and not re.fullmatch(r"-?\d*\.?\d+(e-?\d+)?", text):
        return f"takes a number, not {text}"
    if name.endswith("-config") and isinstance(flag_value(text), str) and text.lstrip().startswith("{"):
        return f"is not valid JSON: {text}. Check its quotes and commas"
    if name == "max-model-len" and not re.fullmatch(r"auto|-1|\d+(\.\d+)?[kKmMgG]?", text):
        return f"takes a number of tokens or auto, not {text}"
    return None


def enforcement_concerns(command: Command, known: EngineFlags | None) -> Iterator[Concern]:
    """Warnings for the settings under which strict decoding would do nothing, or fail."""
    if message := _parser_warning(command.flags.get("tool-call-parser"), known):
        yield Concern("warning", "not_enforced", message)
    backend = _backend(command)
    if command.flags.get("tool-call-parser") == "mistral":
        if backend not in (None, "auto", "guidance"):
            message = f"The {backend} backend does not hold Mistral's grammar, so strict will do nothing. Use auto."
            yield Concern("warning", "backend", message, {"structured-outputs-config.backend": "auto"})
    elif backend not in (None, "auto", "xgrammar"):
        message = f"The {backend} backend cannot compile tool grammars, so every strict call will fail. Use xgrammar."
        yield Concern("warning", "backend", message, {"structured-outputs-config.backend": "xgrammar"})
    if _strict_is_switched_off(command):
        yield Concern("warning", "not_enforced", "VLLM_ENFORCE_STRICT_TOOL_CALLING turns strict off. Unset it.")
    if command.flags.get("speculative-config"):
        message = (
            "Speculative decoding with strict can fail to advance the grammar, most of all with reasoning, "
            "and some requests then get HTTP 500. X-ray is n/a with it."
        )
        yield Concern("warning", "speculation", message, {"speculative-config": None})


def _backend(command: Command) -> Any:
    config = command.flags.get("structured-outputs-config")
    return config.get("backend") if isinstance(config, dict) else None


def _strict_is_switched_off(command: Command) -> bool:
    return command.full_env.get("VLLM_ENFORCE_STRICT_TOOL_CALLING", "1").lower() not in ("1", "true")


def policy_concerns(profile: Profile, command: Command, known: EngineFlags | None) -> Iterator[Concern]:
    """Errors for a policy that cannot be read, or that the server would not apply."""
    try:
        policy = policy_of(profile)
    except InputError as error:
        yield Concern("error", "bad_policy", str(error))
        return
    if policy.is_empty:
        return
    for obstacle in _policy_obstacles(policy, command, known):
        yield Concern("error", "policy_not_applied", f"The policy cannot be applied, because {obstacle}.")


def _policy_obstacles(policy: Policy, command: Command, known: EngineFlags | None) -> Iterator[str]:
    """Each reason why a server would not give tools their levels, with its fix. It follows "because"."""
    parser = parsers.named_in(command.flags)
    needs_mask = policy.levels != {"guarded"}  # the guard uses a mask where there is one, and can do without
    has_no_tag = known is not None and known.tool_parsers.get(parser or "") is False
    if parser is None:
        yield "no tool-call-parser is set. Set one"
    elif needs_mask and (obstacle := parsers.policy_obstacle(parser)):
        yield f"{obstacle}. Give every tool the guarded level, or choose another parser"
    elif needs_mask and has_no_tag:
        yield f"the {parser} tool parser has no structural tag in this vLLM. Upgrade it, or choose another parser"
    elif "typed" in policy.levels and (obstacle := parsers.typed_obstacle(parser)):
        yield f"{obstacle}, so it has no typed level. Give its tools guarded, envelope or strict"
    elif not command.flags.get("enable-auto-tool-choice"):
        yield "vLLM uses no tool parser without enable-auto-tool-choice. Set it to true"
    builds_tag = not (has_no_tag or parsers.policy_obstacle(parser) or _strict_is_switched_off(command))
    if (needs_mask or builds_tag) and _backend(command) not in (None, "auto", "xgrammar"):
        yield f"the {_backend(command)} backend cannot compile tool grammars. Use xgrammar"
    if needs_mask and _strict_is_switched_off(command):
        yield "VLLM_ENFORCE_STRICT_TOOL_CALLING turns the mask off. Unset it"
    if _forces_rust_frontend(command):
        yield "the probe cannot run in vLLM's Rust frontend. Unset VLLM_USE_RUST_FRONTEND"


def _forces_rust_frontend(command: Command) -> bool:
    """Under `auto`, vLLM sees the probe's routes and chooses its Python frontend."""
    return command.full_env.get("VLLM_USE_RUST_FRONTEND", "0").strip().lower() not in ("", "0", "auto")


def _frontend_concerns(command: Command) -> Iterator[Concern]:
    """An error for the Rust frontend, unless the engine is so old that it would only leave the probe out."""
    if _forces_rust_frontend(command) and (command.engine is None or command.engine.release >= (0, 36)):
        message = "vLLM will not start its Rust frontend beside the probe. Set VLLM_USE_RUST_FRONTEND to 0 or auto."
        yield Concern("error", "rust_frontend", message)


def _ignored_variable_concerns(command: Command) -> Iterator[Concern]:
    """Warnings for the probe's variables in the user's shell, which a launch does not inherit."""
    instead = {POLICY_VARIABLE: "Give --policy instead.", LOCK_VARIABLE: "Set it under `env:` in the profile instead."}
    for name, advice in instead.items():
        if os.environ.get(name, "0") not in ("", "0") and name not in command.env:
            yield Concern("warning", "ignored_variable", f"{name} is set in your shell, and is ignored. {advice}")


def _parser_warning(parser: Any, known: EngineFlags | None) -> str | None:
    """Why a tool parser would not follow the strict level, or None if it would."""
    if not parser:
        return "No tool-call-parser is set, so the server will refuse requests that offer tools. Set one."
    name = str(parser)
    if name in _OWN_GRAMMAR:
        drawback = _OWN_GRAMMAR[name]
        return f"The {name} parser {drawback}." if drawback else None
    is_untagged = known.tool_parsers.get(name) is False if known else name in parsers.UNTAGGED
    if is_untagged:
        return f"The {name} parser cannot enforce: it has no structural tag, so strict will silently do nothing."
    return None


def _thinking_concerns(command: Command) -> Iterator[Concern]:
    """A warning for a model that can think, served with nothing to set its thought apart."""
    config = command.flags.get("structured-outputs-config")
    in_config = config.get("reasoning_parser") if isinstance(config, dict) else None
    if command.flags.get("reasoning-parser") or in_config:
        return
    if parser := models.suggested_reasoning_parser(command.model):
        message = (
            "This model can think, and no reasoning parser is set, so its thought will be read as its answer and "
            f"a required call will be masked from the first token. Add --set reasoning-parser={parser}."
        )
        yield Concern("warning", "no_reasoning_parser", message, {"reasoning-parser": parser})


def _hardware_concerns(profile: Profile, command: Command, fit: Fit) -> Iterator[Concern]:
    """An error for too few GPUs, or else warnings for what does not fit, and for kernels that are missing."""
    gpus = fit.gpus
    found = f"{profile.name} {fit.detail}."
    if fit.obstacle == "too_few_gpus" and gpus:
        fewer = {"tensor-parallel-size": 2 ** int(math.log2(len(gpus)))}
        yield Concern("error", "too_few_gpus", f"{found} Lower its parallelism, or choose more.", fewer)
        return
    if fit.obstacle == "number_format":
        other = "in another number format, such as AWQ" if gpus else "that is not quantised"
        yield Concern("warning", "number_format", f"{found} Choose a model {other}.")
    elif fit.obstacle and fit.shorter_context_fits:
        message = f"{found} Set max-model-len to auto, for about {fit.need.longest_context:,} tokens."
        yield Concern("warning", fit.obstacle, message, {"max-model-len": "auto"})
    elif fit.obstacle == "context_too_long":
        yield Concern("warning", fit.obstacle, found)
    elif fit.obstacle:
        yield Concern("warning", "out_of_memory", f"{found} Free some memory, or choose a smaller model.")
    if share := hardware.stated_share(command.flags):
        yield from _busy_gpu_concerns(gpus, share)
    yield from _kernel_concerns(profile, command, gpus)


def _kernel_concerns(profile: Profile, command: Command, gpus: list[Gpu]) -> Iterator[Concern]:
    """Warnings for the kernels that vLLM would have to compile on these GPUs."""
    if command.engine and (offer := kernels.download_offer(command.engine, gpus)):
        yield Concern("warning", "no_kernels", offer)
    # The check runs nvcc, and nothing that a profile chose may run before the user's consent.
    has_own_nvcc = any(name in profile.env for name in kernels.NVCC_VARIABLES)
    needs_check = kernels.wanted_by(gpus) and kernels.needs_nvcc(command.model) and not has_own_nvcc
    if needs_check and (problem := kernels.nvcc_problem()):
        yield Concern("warning", "no_nvcc", problem)


def _busy_gpu_concerns(gpus: list[Gpu], share: float) -> Iterator[Concern]:
    """A warning for each GPU that has less than `share` of its memory free."""
    for gpu in gpus:
        free = gpu.memory_free
        total = gpu.memory_total
        if free is not None and total and share * total > free:
            fitting = hardware.share_that_fits(free, total)
            message = (
                f"gpu-memory-utilization {share} is more than is free on GPU {gpu.index} "
                f"({free / GB:.1f} of {total / GB:.1f} GB). A share of {fitting} fits."
            )
            yield Concern("warning", "gpu_busy", message, {hardware.SHARE_FLAG: fitting})


def consent_concerns(profile: Profile, command: Command) -> Iterator[Concern]:
    """What the user must agree to: running code that the profile chose, and listening beyond this machine."""
    if loaders := _code_loaders(profile, command):
        message = f"{profile.name} loads code that will run as you ({', '.join(loaders)})."
        yield Concern("consent", "remote_code", message)
    host = str(command.flags["host"])
    if not _is_loopback(host):
        message = f"{profile.name} listens on {host}, beyond this machine, and vLLM's API key leaves some routes open."
        yield Concern("consent", "exposed", message)


def _code_loaders(profile: Profile, command: Command) -> list[str]:
    """The flags and variables through which a launch could load code."""
    used = [name for name, value in command.flags.items() if value is not False and value != []]
    loaders = [f"--{name}" for name in used if _loads_code(name)]
    loaders += [name for name in profile.env if _CODE_VARIABLE.fullmatch(name)]
    for value in command.flags.values():
        if isinstance(value, list):  # each item becomes a word of the command, so it could be any flag
            loaders += [word for word in map(flag_text, value) if word.startswith("--")]
    return loaders


def _loads_code(name: str) -> bool:
    """Whether a flag loads code, or is short for one that does: argparse takes any unambiguous start of a name."""
    return name not in _WHOLE_FLAGS and any(flag.startswith(name) for flag in _CODE_FLAGS)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
