"""Checks before a launch: what vLLM would take most of a minute to say, or would never say."""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from strictui.engine import hardware, ports
from strictui.engine.command import Command
from strictui.engine.concern import Concern
from strictui.engine.consent import consent_concerns
from strictui.engine.enforcement import enforcement_concerns
from strictui.engine.flags import EngineFlags
from strictui.engine.hardware import share_that_fits
from strictui.engine.profile import Profile, flag_text
from strictui.util.errors import did_you_mean, near_match
from strictui.util.jsondata import Json

_NOT_PLAIN_HTTP = ("uds", "grpc", "headless", "ssl-keyfile", "ssl-certfile")


def preflight(
    profile: Profile, command: Command, known: EngineFlags | None, machine: Json | None, *, cpu: bool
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


def _memory(profile: Profile, command: Command, machine: Json, cpu: bool) -> Iterator[Concern]:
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
        free = hardware.free_bytes(gpu)
        if isinstance(share, int | float) and free is not None and share * gpu["memory_total"] > free:
            fitting = share_that_fits(free, gpu["memory_total"])
            message = (
                f"gpu-memory-utilization {share} is more than is free on GPU {gpu['index']} "
                f"({free / 2**30:.1f} of {gpu['memory_total'] / 2**30:.1f} GiB). A share of {fitting} fits."
            )
            yield Concern("warning", "gpu_busy", message, {"gpu-memory-utilization": fitting})
