"""A container as `docker run` or `podman run` describes it."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from pathlib import Path

from strictui.engine.importing.containers import Container
from strictui.engine.importing.shell_script import ShellCommand, assignments, unknown
from strictui.util.errors import InputError
from strictui.util.files import read_text

_PROGRAMS = ("docker", "podman", "nerdctl", "nvidia-docker", "docker.exe")
# The options of `docker run` and `podman run` that take no value. Every other takes one.
_SWITCHES = (
    *("--detach", "--interactive", "--tty", "--rm", "--privileged", "--init", "--read-only", "--publish-all"),
    *("--quiet", "--no-healthcheck", "--oom-kill-disable", "--sig-proxy", "--disable-content-trust"),
    *("--use-api-socket", "--replace", "--rmi", "--env-host", "--no-hosts", "--http-proxy", "--tls-verify"),
)
_SHORT_OPTION = re.compile(r"-[ditPq]*(?:(?P<letter>\w)=?(?P<value>.*))?", re.DOTALL)  # after any short switches
_LONG_NAMES = {"e": "--env", "v": "--volume", "p": "--publish", "w": "--workdir"}
# Docker's commonest options, of which vLLM has none.
_DOCKER_OPTIONS = ("-e", "-v", "-p", "--env", "--env-file", "--volume", "--gpus", "--ipc", "--shm-size", "--runtime")
CDI_GPU = "nvidia.com/gpu="  # how the Container Device Interface names a GPU


def docker_run(command: ShellCommand, folder: Path, earlier: list[Container]) -> Container | None:
    """The container in which a command runs something, or None. `docker exec` names one of the `earlier` ones."""
    programs = [index for index, word in enumerate(command.words) if Path(word).name in _PROGRAMS]
    if not programs:
        return None
    words = iter(command.words[programs[0] + 1 :])
    verb = next((word for word in words if word in ("run", "create", "exec", "compose", "network", "volume")), None)
    if verb not in ("run", "create", "exec"):
        return None
    env = command.env | assignments(command.words[: programs[0]])
    options, target = _options_and_target(words)
    container = Container(f"line {command.line}", folder, image=target)
    if verb == "exec":
        container = deepcopy(next((each for each in earlier if each.name == target), container))
        container.place = f"line {command.line}"
        container.entrypoint = ["env"]  # the command is run as it stands, whatever the image's entry point
    for name, value in options:
        _apply_option(container, name, value, env)
    container.command = list(words)
    return container


def require_no_docker_options(flags: Iterable[str]) -> None:
    """Raises InputError for an option of Docker's among the names of the flags that vLLM would get."""
    for name in flags:
        option = f"-{name}" if len(name) == 1 else f"--{name}"
        if option in _DOCKER_OPTIONS:
            raise InputError(f"{option} is Docker's option, but it stands after the image. Move it before the image.")


def _options_and_target(words: Iterator[str]) -> tuple[list[tuple[str, str]], str]:
    """The options, and the image or container that follows them. `words` is left at the command."""
    options: list[tuple[str, str]] = []
    for word in words:
        if not word.startswith("-"):
            return options, word
        options.append(_option(word, words))
    return options, ""


def _option(word: str, following: Iterator[str]) -> tuple[str, str]:
    """An option's name and its value, which may be the next word."""
    if word.startswith("--"):
        name, equals, value = word.partition("=")
        return name, value if equals or name in _SWITCHES else next(following, "")
    short = _SHORT_OPTION.fullmatch(word)
    if short is None or short["letter"] is None:
        return word.partition("=")[0], ""
    return _LONG_NAMES.get(short["letter"], f"-{short['letter']}"), short["value"] or next(following, "")


def _apply_option(container: Container, name: str, value: str, env: dict[str, str]) -> None:
    if name == "--env":
        container.add_variable(value, env)
    elif name == "--env-file":
        container.add_env_file(value, _read_env_file)
    elif name == "--volume":
        container.add_mount(value)
    elif name == "--mount":
        source = re.search(r"(?:^|,)(?:source|src)=([^,]+)", value)
        target = re.search(r"(?:^|,)(?:target|destination|dst)=([^,]+)", value)
        if source and target:
            container.mounts[target[1]] = source[1]
        else:
            container.left_out.append(name)
    elif name == "--workdir":
        container.workdir = value
    elif name == "--entrypoint":
        container.entrypoint = value.split()
    elif name == "--gpus":
        _, names_devices, devices = value.strip("\"'").partition("device=")
        if names_devices:
            container.add_gpus(devices.rstrip("\"'"), name)
        elif not value.strip("\"'").startswith("all"):
            container.left_out.append("count of GPUs")
    elif name == "--device" and value.startswith(CDI_GPU):
        container.add_gpus(value.removeprefix(CDI_GPU), name)
    else:
        if name == "--name":
            container.name = value
        container.left_out.append(name)


def _read_env_file(path: Path) -> dict[str, str]:
    """The variables of an --env-file. Docker takes each value as it stands, with any quotes."""
    variables = {}
    for line in map(str.lstrip, read_text(path).splitlines()):
        if line and not line.startswith("#"):
            name, equals, value = line.partition("=")
            variables[name] = value if equals else unknown(f"${name}")
    return variables
