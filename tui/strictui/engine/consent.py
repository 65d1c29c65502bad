"""What a launch must ask first: a profile may load code, or listen beyond this machine."""

import ipaddress
import re
from collections.abc import Iterator

from strictui.engine.command import Command
from strictui.engine.concern import Concern
from strictui.engine.profile import Profile, flag_text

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
