"""A container, as `docker run`, `podman run` or a Compose file describes it, and what its settings mean on the host."""

import io
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from dotenv.parser import parse_stream

from strictui.engine.importing.shell_script import (
    MAX_CHARACTERS,
    ShellCommand,
    ShellReader,
    assignments,
    first_unknown,
    parameter_value,
    unknown,
    usual_variables,
)
from strictui.engine.profiles.profile import flag_text
from strictui.util.errors import InputError
from strictui.util.files import read_text
from strictui.util.jsondata import Json
from strictui.util.secrets import is_engine_variable

_PROGRAM_IN_IMAGE = re.compile(r"vllm|(ba|da|z)?sh|python[\d.]*|uv|env|serve|sleep|tail")
_VLLM_FLAG = re.compile(r"--(tensor.parallel.size|max.model.len|gpu.memory.utilization|tool.call.parser)")
_VLLM_IMAGE = re.compile(r"([\w.:-]+/)?(vllm/vllm-[\w-]+|(nvidia|rocm)/vllm)([:@].+)?")
_MOUNT = re.compile(r"(?P<source>[A-Za-z]:[^:]+(?=:/)|[^:]*):(?P<target>[^:]+)")  # from a Windows drive too
_PATH_IN_VALUE = re.compile(r"(?s)(?P<name>[\w.-]+=)?(?P<path>\.{0,2}/.*)")  # --lora-modules takes NAME=PATH
_IMAGE_VARIABLES = ("PATH", "HOME", "LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH")  # they name the image's folders
_MODEL_CACHE = ".cache/huggingface"


@dataclass
class Container:
    """What a container runs, and what it is given."""

    place: str  # where it is described, in words
    folder: Path  # from which the host's relative paths start
    name: str = ""
    image: str = ""
    entrypoint: list[str] = field(default_factory=list)
    command: list[str] = field(default_factory=list)
    workdir: str = ""
    env: dict[str, str] = field(default_factory=dict)
    file_env: dict[str, str] = field(default_factory=dict)  # from its files of variables, which `env` overrides
    mounts: dict[str, str] = field(default_factory=dict)  # the host's path or a volume's name, by the path inside
    gpus: list[str] = field(default_factory=list)  # empty where it is not given particular ones
    left_out: list[str] = field(default_factory=list)  # the settings that a profile has no place for
    notes: list[str] = field(default_factory=list)  # on what else could not be read

    def commands(self) -> list[ShellCommand]:
        """What it runs. The entry point of vLLM's image is `vllm serve`."""
        words = self.entrypoint + self.command
        first = PurePosixPath(words[0]).name if words else ""
        if self.seems_to_be_vllm() and not self.entrypoint and not _PROGRAM_IN_IMAGE.fullmatch(first):
            self._require_image_in_place()
            words = ["vllm", "serve", *words]
        return ShellReader(self.notes, self.file_env | self.env).read_words(words, line=1)

    def seems_to_be_vllm(self) -> bool:
        """Whether its image is vLLM's, by name or by its flags. Other model servers take --model too."""
        if "vllm" in self.image.lower() or any(map(_VLLM_FLAG.match, self.command)) or self._has_stray_image():
            return True
        image_is_unknown = not self.image or first_unknown(self.image) is not None
        return image_is_unknown and any(word.partition("=")[0] == "--model" for word in self.command)

    def _has_stray_image(self) -> bool:
        """Whether another word was taken for the image, and vLLM's is among its arguments."""
        return "/" not in self.image and any(map(_VLLM_IMAGE.fullmatch, self.command))

    def _require_image_in_place(self) -> None:
        if not self._has_stray_image():
            return
        if written := first_unknown(self.image):
            raise InputError(f"{self.place}: the value of {written} is not known. Write it in its place.")
        # The word is not shown, since it may be a key.
        raise InputError(
            f"{self.place}: a word before the image belongs to no option. Write variables as -e NAME=value."
        )

    # Its settings, as they are added

    def add_variable(self, setting: str, outside: dict[str, str]) -> None:
        """Adds NAME=value, or a NAME whose value comes from `outside`."""
        name, equals, value = setting.partition("=")
        self.env[name] = value if equals else outside.get(name, unknown(f"${name}"))

    def add_env_file(self, written: str, read: Callable[[Path], dict[str, str]]) -> None:
        """Adds the variables of a file, or a note if it is not on this machine."""
        path = self.folder / os.path.expanduser(written)
        if os.path.isfile(path):
            self.file_env |= read(path)
        else:
            self.notes.append(f"Its file of variables, {_shown(written)}, was not found, so they are left out.")

    def add_mount(self, setting: str) -> None:
        """Adds SOURCE:TARGET, with any options after it."""
        if mount := _MOUNT.match(setting):
            self.mounts[mount["target"]] = mount["source"]
        else:
            self.left_out.append(f"mount {_shown(setting)}")

    def add_gpus(self, request: str, setting: str) -> None:
        """Adds the GPUs in a list of their numbers or UUIDs. A request that names none is left out, as `setting`."""
        if names := _gpu_names(request):
            self.gpus += names
        elif request not in ("all", "-1"):
            self.left_out.append(setting)

    # Its settings, as the host has them

    def on_host(self, text: str) -> str:
        """A path inside the container as the host has it. Other text is kept."""
        value = _PATH_IN_VALUE.fullmatch(text)
        inside = self._mount_of(text)
        if value is None or inside is None or not _is_host_path(self.mounts[inside]):
            return text
        below = PurePosixPath(self.workdir, value["path"]).relative_to(inside)
        return (value["name"] or "") + os.path.normpath(self._source_of(inside) / below)

    def _source_of(self, inside: str) -> Path:
        return self.folder / os.path.expanduser(self.mounts[inside])

    def _mount_of(self, text: str) -> str | None:
        """The innermost mount that holds the path in a value."""
        value = _PATH_IN_VALUE.fullmatch(text)
        if value is None:
            return None
        path = PurePosixPath(self.workdir, value["path"])
        return max(filter(path.is_relative_to, self.mounts), key=len, default=None)

    def mount_notes(self, texts: list[str]) -> list[str]:
        """What to say of the mounts that `on_host` does not follow for these values."""
        used = set(map(self._mount_of, texts))
        notes = []
        unused = []
        for inside, source in self.mounts.items():
            if inside in used:
                if not _is_host_path(source):
                    notes.append(
                        f"{inside} is in a volume or on a drive that only Docker sees. Give this machine's path."
                    )
            elif not (inside.rstrip("/").endswith(_MODEL_CACHE) and _is_host_path(source)):
                unused.append(_shown(inside))
            elif self._source_of(inside) != Path.home() / _MODEL_CACHE:
                notes.append(f"To use the models that it has downloaded, set HF_HOME to {_shown(source)}.")
        if unused:
            notes.append(f"Mounts that no setting names are left out ({', '.join(unused)}).")
        return notes

    def foreign_variables(self, env: dict[str, str]) -> list[str]:
        """The variables that are not for the engine: the image's own, and those of other programs in a shared file."""
        shared = [name for name in self.file_env if name not in self.env and not is_engine_variable(name)]
        return [name for name in env if name in _IMAGE_VARIABLES or name in shared]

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


def _is_host_path(source: str) -> bool:
    return source.startswith(("/", ".", "~", "\0"))


def _shown(text: str) -> str:
    """A text with its unknown parts as they were written."""
    return text.replace("\0", "")


def _gpu_names(text: str) -> list[str]:
    """The numbers or UUIDs in a list of devices, which may also be `all`."""
    names = [name.strip() for name in text.split(",")]
    return [name for name in names if re.fullmatch(r"\d+|(GPU|MIG)-.+|.*\0.*", name)]


# A container as `docker run` or `podman run` describes it.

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
_CDI_GPU = "nvidia.com/gpu="  # how the Container Device Interface names a GPU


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
    elif name == "--device" and value.startswith(_CDI_GPU):
        container.add_gpus(value.removeprefix(_CDI_GPU), name)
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


# The containers that a Compose file describes.

_COMPOSE_VARIABLE = re.compile(r"\$(\$|[A-Za-z_]\w*|\{(?:[^{}]|\{[^{}]*\})*\})")
_MAX_EXTENDS = 10
_SEVERAL_WORDS = re.compile(r"vllm serve |--?[\w-]+[ =][^{\s]+ +--?[A-Za-z]")  # in one item of a list
_READ = (
    *("image", "entrypoint", "command", "working_dir", "environment", "env_file", "volumes"),
    *("deploy", "gpus", "devices", "extends"),
)


def compose_services(document: Json, path: Path | None, notes: list[str]) -> list[Container]:
    """The containers of a Compose file, or of a part of one. The `.env` beside its `path` gives its variables."""
    services = document.get("services", document)
    if services is None and _is_service(document):
        raise InputError("its lines have lost their indentation, so `services` is empty. Copy it again.")
    if _is_service(services):
        services = {"": services}
    if not isinstance(services, dict):
        return []
    found = [name for name, service in services.items() if _is_service(service)]
    if not found:
        return []
    folder = path.absolute().parent if path else Path.cwd()
    variables = usual_variables()
    if "include" in document:
        notes.append("The files under `include` were not read.")
    if path:
        if (folder / ".env").is_file():
            variables |= _read_dot_env(folder / ".env")
        if (override := path.with_name(f"{path.stem}.override{path.suffix}")).exists():
            notes.append(f"{override.name} was not read. To merge it, import what `docker compose config` prints.")
    containers = []
    for name in found:
        container = Container(f"the service {name}".strip(), folder, name)
        for service in _with_bases(services[name], services, container):
            _ServiceReader(service, container, variables).read()
        containers.append(container)
    return containers


def _is_service(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return "extends" in value or any(
        isinstance(value.get(key), str | list) for key in ("image", "command", "entrypoint")
    )


def _with_bases(service: Json, services: Json, container: Container) -> list[Json]:
    """A service after those of the same file that it extends, the furthest first."""
    chain = [service]
    while base := chain[0].get("extends"):
        if isinstance(base, dict) and "file" not in base:
            base = base.get("service")
        if not isinstance(base, str) or not isinstance(services.get(base), dict):
            container.notes.append("The service that it extends is not in this text, and was not read.")
            break
        if len(chain) > _MAX_EXTENDS:
            raise InputError(f"`extends` of {container.place} goes past the limit of {_MAX_EXTENDS}. Is it a circle?")
        chain.insert(0, services[base])
    return chain


def _read_dot_env(path: Path) -> dict[str, str]:
    """The variables of a file in Compose's own format, which has quotes, comments and variables."""
    variables: dict[str, str] = {}
    known = usual_variables()
    size = 0
    for setting in parse_stream(io.StringIO(read_text(path))):
        written = setting.original.string
        if setting.error:
            line = setting.original.line + written[: -len(written.lstrip())].count("\n")
            raise InputError(f"{path}, line {line}: this is not NAME=value, with its quotes closed. Correct it.")
        if setting.key is None or setting.value is None:
            continue
        is_literal = written.partition("=")[2].lstrip().startswith("'")
        value = setting.value if is_literal else _interpolate(setting.value.replace("\\$", "$$"), known)
        variables[setting.key] = known[setting.key] = value
        size += len(value)
        if size > MAX_CHARACTERS:
            raise InputError(f"{path}: its variables expand past the limit of 200 kB. Import the command alone.")
    return variables


def _interpolate(text: str, variables: dict[str, str]) -> str:
    size = 0

    def value_of(found: re.Match[str]) -> str:
        nonlocal size
        if found[1] == "$":
            return "$"
        value = parameter_value(found[1], variables, lambda default: _interpolate(default, variables))
        size += len(value)
        if size > MAX_CHARACTERS:
            raise InputError("its variables expand past the limit of 200 kB. Give the command alone.")
        return value

    return _COMPOSE_VARIABLE.sub(value_of, text)


class _ServiceReader:
    """Adds the settings of one service to a container, over any that it has."""

    def __init__(self, service: Json, container: Container, variables: dict[str, str]) -> None:
        self._service = service
        self._container = container
        self._variables = variables

    def read(self) -> None:
        container = self._container
        container.image = self._text(self._service.get("image")) or container.image
        container.workdir = self._text(self._service.get("working_dir")) or container.workdir
        if "entrypoint" in self._service:
            container.entrypoint = self._words("entrypoint")
        if "command" in self._service:
            container.command = self._words("command")
        self._read_environment()
        self._read_volumes()
        self._read_gpus()
        container.left_out += [key for key in self._service if key not in _READ]

    def _text(self, value: Any) -> str:
        return _interpolate(flag_text(value), self._variables)

    def _refusal(self, key: str, problem: str) -> InputError:
        return InputError(f"`{key}` of {self._container.place} {problem}")

    def _list(self, key: str) -> list[Any]:
        value = self._service.get(key) or []
        if not isinstance(value, list):
            raise self._refusal(key, "must be a list. Correct it.")
        return value

    def _words(self, key: str) -> list[str]:
        if isinstance(self._service[key], str):
            return self._split(key, self._text(self._service[key]))
        words: list[str] = []
        for item in map(self._text, self._list(key)):
            before = words if key == "entrypoint" else self._container.entrypoint + words
            is_script = bool(before and re.fullmatch(r"-[a-z]*c[a-z]*", before[-1]))
            words += self._split(key, item) if _SEVERAL_WORDS.match(item) and not is_script else [item]
        return words

    def _split(self, key: str, text: str) -> list[str]:
        try:  # a folded text turns a shell's continued lines into a backslash between blanks
            words = shlex.split(re.sub(r"(?<!\S)\\(\s|$)", " ", text))
        except ValueError as error:
            raise self._refusal(key, f"cannot be read: {error}. Check its quotes.") from error
        if any(re.fullmatch(r"#\S*", word) for word in words):
            raise self._refusal(key, "holds a #, which starts no comment there. Remove the comment.")
        return words

    def _read_environment(self) -> None:
        files = self._service.get("env_file")
        for file in [files] if isinstance(files, str) else self._list("env_file"):
            self._container.add_env_file(
                self._text(file.get("path") if isinstance(file, dict) else file), _read_dot_env
            )
        if isinstance(environment := self._service.get("environment"), dict):
            settings = [key if value is None else f"{key}={flag_text(value)}" for key, value in environment.items()]
        else:
            settings = self._list("environment")
        for number, setting in enumerate(settings, 1):
            if not isinstance(setting, str):
                raise self._refusal("environment", f"has no NAME=value as its item {number}. Write it so.")
            self._container.add_variable(self._text(setting), self._variables)

    def _read_volumes(self) -> None:
        for volume in self._list("volumes"):
            if isinstance(volume, dict):
                self._container.mounts[self._text(volume.get("target"))] = self._text(volume.get("source"))
            else:
                self._container.add_mount(self._text(volume))

    def _read_gpus(self) -> None:
        container = self._container
        for device in map(self._text, self._list("devices")):
            if device.startswith(_CDI_GPU):
                container.add_gpus(device.removeprefix(_CDI_GPU), "devices")
            else:
                container.left_out.append("devices")
        for key, value in _settings_within([self._service.get("deploy"), self._service.get("gpus")]):
            if key == "device_ids":
                container.add_gpus(self._text(value).removeprefix(_CDI_GPU), key)
            elif key == "count":
                if self._text(value) != "all":
                    container.left_out.append("count of GPUs")
            elif key not in ("", "driver", "capabilities"):
                container.left_out.append(key)


def _settings_within(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value within a value, with the nearest key above it."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _settings_within(member, name)
    elif isinstance(value, list):
        for member in value:
            yield from _settings_within(member, key)
    else:
        yield key, value
