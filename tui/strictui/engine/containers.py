"""A container as `docker run` or a Compose file describes it."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from strictui.engine.profile import flag_text
from strictui.engine.shell_script import (
    ShellCommand,
    ShellReader,
    assignments,
    first_unknown,
    parameter_value,
    unknown,
    usual_variables,
)
from strictui.util.errors import InputError
from strictui.util.files import read_text
from strictui.util.jsondata import Json

_PROGRAMS = ("docker", "podman", "nerdctl")
# The options of `docker run` and `podman run` that take no value. Every other takes one.
_SWITCHES = (
    *("--detach", "--interactive", "--tty", "--rm", "--privileged", "--init", "--read-only", "--publish-all"),
    *("--quiet", "--no-healthcheck", "--oom-kill-disable", "--sig-proxy", "--disable-content-trust"),
    *("--use-api-socket", "--replace", "--rmi", "--env-host", "--no-hosts", "--http-proxy", "--tls-verify"),
)
_SHORT_OPTION = re.compile(r"-[ditPq]*(?:(?P<letter>\w)=?(?P<value>.*))?", re.DOTALL)  # after any short switches
_LONG_NAMES = {"e": "--env", "v": "--volume", "p": "--publish"}
_COMPOSE_VARIABLE = re.compile(r"\$(\$|[A-Za-z_]\w*|\{(?:[^{}]|\{[^{}]*\})*\})")
_DOT_ENV_LINE = re.compile(r"""\s*(?:export +)?(\w+) *= *(?:'(.*?)'|"(.*?)"|(.*?))(?:\s+#.*|\s*)""")
_MAX_VALUE = 4000  # characters of a variable in a .env file
_PROGRAM_IN_IMAGE = re.compile(r"vllm|(ba|da|z)?sh|python[\d.]*|uv|env|serve")
_VLLM_FLAG = re.compile(r"--(tensor.parallel.size|max.model.len|gpu.memory.utilization|tool.call.parser)")


@dataclass
class Container:
    """What a container runs, and what it is given."""

    place: str  # where it is described, in words
    image: str = ""
    entrypoint: list[str] = field(default_factory=list)
    command: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    mounts: dict[str, str] = field(default_factory=dict)  # the host's path or a volume's name, by the path inside
    gpus: list[str] = field(default_factory=list)  # empty where it is not given particular ones
    left_out: list[str] = field(default_factory=list)  # the settings that a profile has no place for

    def commands(self, notes: list[str]) -> list[ShellCommand]:
        """What it runs. The entry point of vLLM's image is `vllm serve`."""
        words = self.entrypoint + self.command
        first = PurePosixPath(words[0]).name if words else ""
        if self._seems_to_be_vllm() and not self.entrypoint and not _PROGRAM_IN_IMAGE.fullmatch(first):
            words = ["vllm", "serve", *words]
        return ShellReader(notes, self.env).read_words(words, line=1)

    def _seems_to_be_vllm(self) -> bool:
        """Whether its image is vLLM's, by name or by its flags. Other model servers take --model too."""
        if "vllm" in self.image.lower() or any(map(_VLLM_FLAG.match, self.command)):
            return True
        image_is_unknown = not self.image or first_unknown(self.image) is not None
        return image_is_unknown and any(word.partition("=")[0] == "--model" for word in self.command)

    def on_host(self, text: str, folder: Path) -> str:
        """A path inside the container as the host has it. Relative mounts start at `folder`. Other text is kept."""
        for inside in sorted(self.mounts, key=len, reverse=True):
            source = self.mounts[inside]
            is_host_path = source.startswith(("/", ".", "~", "\0"))
            if is_host_path and text.startswith("/") and PurePosixPath(text).is_relative_to(inside):
                return os.path.normpath(folder / os.path.expanduser(source) / PurePosixPath(text).relative_to(inside))
        return text

    def host_env(self, env: dict[str, str]) -> dict[str, str]:
        """Its variables, with its choice of GPUs made as it is outside a container."""
        env = dict(env)
        gpus = self.gpus or _gpu_names(env.get("NVIDIA_VISIBLE_DEVICES", ""))
        env.pop("NVIDIA_VISIBLE_DEVICES", None)
        if gpus:
            by_number_inside = {str(number): name for number, name in enumerate(gpus)}
            chosen = env.get("CUDA_VISIBLE_DEVICES", ",".join(by_number_inside)).split(",")
            env["CUDA_VISIBLE_DEVICES"] = ",".join(by_number_inside.get(name.strip(), name) for name in chosen)
        return env

    def add_variable(self, setting: str, outside: dict[str, str]) -> None:
        """Adds NAME=value, or a NAME whose value comes from `outside`."""
        name, equals, value = setting.partition("=")
        self.env[name] = value if equals else outside.get(name, unknown(f"${name}"))

    def add_mount(self, setting: str) -> None:
        """Adds SOURCE:TARGET, with any options after it."""
        source, _, rest = setting.partition(":")
        if target := rest.partition(":")[0]:
            self.mounts[target] = source


def _gpu_names(text: str) -> list[str]:
    """The numbers or UUIDs in a list of devices, which may also be `all`."""
    names = [name.strip() for name in text.split(",")]
    return [name for name in names if re.fullmatch(r"\d+|(GPU|MIG)-.+|.*\0.*", name)]


# docker run


def docker_run(command: ShellCommand) -> Container | None:
    """The container that a command starts, or None if it starts none."""
    programs = [index for index, word in enumerate(command.words) if Path(word).name in _PROGRAMS]
    if not programs or "run" not in command.words[programs[0] :]:
        return None
    env = command.env | assignments(command.words[: programs[0]])
    container = Container(f"line {command.line}")
    words = iter(command.words[command.words.index("run", programs[0]) + 1 :])
    for word in words:
        if not word.startswith("-"):
            container.image = word
            break
        name, value = _option(word, words)
        _apply_option(container, name, value, env)
    container.command = list(words)
    return container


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
    elif name == "--volume":
        container.add_mount(value)
    elif name == "--mount":
        source = re.search(r"(?:^|,)(?:source|src)=([^,]+)", value)
        target = re.search(r"(?:^|,)(?:target|destination|dst)=([^,]+)", value)
        if source and target:
            container.mounts[target[1]] = source[1]
    elif name == "--entrypoint":
        container.entrypoint = [value] if value else []
    elif name == "--gpus":
        container.gpus = _gpu_names(value.strip("\"'").partition("device=")[2])
    elif name == "--device" and value.startswith("nvidia.com/gpu="):
        container.gpus += _gpu_names(value.partition("=")[2])
    else:
        container.left_out.append(name)


# Compose


def compose_services(document: Json, folder: Path | None) -> list[Container]:
    """The containers of a Compose file, or of a part of one. The `.env` in its `folder` gives its variables."""
    services = document.get("services", document)
    if _is_service(services):
        services = {"": services}
    if not isinstance(services, dict):
        return []
    found = {name: service for name, service in services.items() if _is_service(service)}
    variables = usual_variables()
    if found and folder:
        variables |= _read_dot_env(folder / ".env")
    return [_service(name, service, variables) for name, service in found.items()]


def _is_service(value: Any) -> bool:
    return isinstance(value, dict) and any(
        isinstance(value.get(key), str | list) for key in ("image", "command", "entrypoint")
    )


def _read_dot_env(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    variables = usual_variables()
    for line in read_text(path).splitlines():
        if setting := _DOT_ENV_LINE.fullmatch(line[:_MAX_VALUE]):
            name, literal, quoted, plain = setting.groups()
            variables[name] = literal or _interpolate(quoted or plain or "", variables)[:_MAX_VALUE]
    return variables


def _interpolate(text: str, variables: dict[str, str]) -> str:
    def value_of(found: re.Match[str]) -> str:
        if found[1] == "$":
            return "$"
        return parameter_value(found[1], variables, lambda default: _interpolate(default, variables))

    return _COMPOSE_VARIABLE.sub(value_of, text)


def _service(name: str, service: Json, variables: dict[str, str]) -> Container:
    container = Container(f"the service {name}".strip())

    def text_of(value: Any) -> str:
        return _interpolate(flag_text(value), variables)

    def listed(key: str) -> list[Any]:
        value = service.get(key) or []
        if not isinstance(value, list):
            raise InputError(f"`{key}` of {container.place} must be a list. Correct it.")
        return value

    def words_of(key: str) -> list[str]:
        if not isinstance(service.get(key), str):
            return [text_of(word) for word in listed(key)]
        try:  # a folded text turns a shell's continued lines into a backslash between blanks
            return shlex.split(re.sub(r"(?<!\S)\\(\s|$)", " ", text_of(service[key])))
        except ValueError as error:
            raise InputError(f"`{key}` of {container.place} cannot be read: {error}. Check its quotes.") from error

    container.image = text_of(service.get("image"))
    container.entrypoint = words_of("entrypoint")
    container.command = words_of("command")

    if isinstance(environment := service.get("environment"), dict):
        settings = [key if value is None else f"{key}={flag_text(value)}" for key, value in environment.items()]
    else:
        settings = listed("environment")
    for setting in settings:
        container.add_variable(text_of(setting), variables)

    for volume in listed("volumes"):
        if isinstance(volume, dict):
            container.add_mount(f"{text_of(volume.get('source'))}:{text_of(volume.get('target'))}")
        else:
            container.add_mount(text_of(volume))

    container.gpus = _gpu_names(",".join(map(text_of, _device_ids([service.get("deploy"), service.get("gpus")]))))
    read = ("image", "entrypoint", "command", "environment", "volumes", "deploy", "gpus")
    container.left_out = [key for key in service if key not in read]
    return container


def _device_ids(value: Any) -> Iterator[Any]:
    """The members of every `device_ids` within a value."""
    if isinstance(value, dict):
        if isinstance(value.get("device_ids"), list):
            yield from value["device_ids"]
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from _device_ids(member)
