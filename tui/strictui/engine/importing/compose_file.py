"""The containers that a Compose file describes."""

import io
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream

from strictui.engine.importing.containers import Container
from strictui.engine.importing.docker_run import CDI_GPU
from strictui.engine.importing.shell_script import MAX_CHARACTERS, parameter_value, usual_variables
from strictui.engine.profiles.profile import flag_text
from strictui.util.errors import InputError
from strictui.util.files import read_text
from strictui.util.jsondata import Json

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
            if device.startswith(CDI_GPU):
                container.add_gpus(device.removeprefix(CDI_GPU), "devices")
            else:
                container.left_out.append("devices")
        for key, value in _settings_within([self._service.get("deploy"), self._service.get("gpus")]):
            if key == "device_ids":
                container.add_gpus(self._text(value).removeprefix(CDI_GPU), key)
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
