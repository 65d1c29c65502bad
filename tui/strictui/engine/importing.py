"""Profiles from the ways that people start vLLM, and back to a `vllm serve` command line or a --config file."""

import io
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from strictui.engine.command import SECRET_FLAGS, build_command
from strictui.engine.compose_file import compose_services
from strictui.engine.containers import Container
from strictui.engine.docker_run import docker_run, require_no_docker_options
from strictui.engine.models import profile_for
from strictui.engine.pasted import as_script, as_typed, is_document, lines_named
from strictui.engine.profile import FLAG_NAME, Profile, flag_name, flag_value, policy_path
from strictui.engine.shell_script import MAX_CHARACTERS, ShellCommand, ShellReader, assignments, first_unknown
from strictui.probe.protocol import POLICY_VARIABLE
from strictui.util.documents import parse_document, read_document
from strictui.util.errors import InputError
from strictui.util.files import read_text
from strictui.util.jsondata import Json
from strictui.util.secrets import SHORTEST_KEY, is_secret, looks_secret

_OPTION = re.compile(r"--?[A-Za-z]")
_VLLM = re.compile(r"(.*/)?vllm(\.entrypoints\.cli\.main)?|\0[^\0]*\0")  # or a variable that stands for it
_LONE_PATH = re.compile(r"[~./]\S*|\S+\.(ya?ml|sh|json|service|txt)")
_OMISSION = re.compile(r"\.\.\.|…|(?i:\[(options|args|flags)\.*\])")  # as a manual writes [OPTIONS]
_VARIABLE_NAME = re.compile(r"[A-Z_][A-Z\d_]*\b|[a-z]+_proxy\b")
_ONLY_MENTION = ("echo", "printf", "pkill", "pgrep", "grep")  # their arguments are text, and not a command to run
_CHANGE_NOTHING = (
    *_ONLY_MENTION,
    "set",
    "unset",
    "source",
    ".",
    ":",
    "[",
    "[[",
    "test",
    "true",
    "tee",
    "sleep",
    "wait",
)
_UNIT_SETTING = re.compile(r"(ExecStart|EnvironmentFile|Environment) *= *[-+@]?")
_AS_SHELL = {"ExecStart": "", "EnvironmentFile": "source ", "Environment": "export "}
_EXAMPLE = (
    "Give a `vllm serve` or `docker run` command, a script or systemd unit that has one, a Compose service, "
    "or a --config file."
)


@dataclass(frozen=True)
class _Start:
    """One start of vLLM that a text describes."""

    flags: Json  # with its model among them
    env: dict[str, str]
    place: str  # in words; empty for a whole file
    container: Container | None = None


def import_profile(source: str) -> Profile:
    """The profile for pasted text, or for the file whose path it is. Nothing is run, and keys are left out."""
    written = source.strip().strip("'\"")  # a terminal puts quotes around a file that is dropped on it
    path = os.path.expanduser(written)
    if os.path.isfile(path) or (_LONE_PATH.fullmatch(written) and "\0" not in written):
        return import_file(Path(path))
    return import_text(source, "The text")


def import_file(path: Path, service: str | None = None) -> Profile:
    """The profile for a script, a Compose file or a --config file. Its notes say all that was left out."""
    return import_text(read_text(path), str(path), service, path)


def import_text(text: str, name: str, service: str | None = None, path: Path | None = None) -> Profile:
    """The profile for a text, which errors call `name`. `service` chooses among several containers."""
    try:
        return _read_profile(text, name, service, path)
    except RecursionError as error:
        raise InputError(f"{name}: its variables are nested too deeply. Give the command alone.") from error
    except InputError as error:
        if str(error).startswith(name):
            raise
        raise InputError(f"{name}: {error}") from error


def _read_profile(text: str, name: str, service: str | None, path: Path | None) -> Profile:
    if len(text) > MAX_CHARACTERS:
        raise InputError("larger than the limit of 200 kB for an import. Give the command or the service alone.")
    if "\0" in text:
        raise InputError(f"it holds a NUL character, so it is not text. {_EXAMPLE}")
    notes: list[str] = []
    text = as_typed(text, notes)
    if not text.strip():
        raise InputError(f"it is empty. {_EXAMPLE}")
    folder = path.absolute().parent if path else Path.cwd()
    if is_document(text):
        starts = _starts_in_document(parse_document(text, name), path, notes)
    else:
        starts = _starts_in_script(text, folder, notes)
    if not starts:
        raise InputError(f"it does not start vLLM. {_where_vllm_is_named(text)}{_EXAMPLE}")
    start = _chosen(starts, service, notes)
    try:
        return _as_profile(start, folder, notes)
    except InputError as error:
        raise InputError(f"{name}, {start.place}: {error}" if start.place else str(error)) from error


def _where_vllm_is_named(text: str) -> str:
    """A sentence on the first line that names vLLM, for a text that does not start it."""
    for number, line in enumerate(text.split("\n"), 1):
        if "vllm" in line.lower():
            return f"Line {number} names it, but not in a command that serves a model. "
    return ""


def _chosen(starts: list[_Start], service: str | None, notes: list[str]) -> _Start:
    """The start in the container of this name, or else the first that serves a chat model."""
    with_model = [start for start in starts if start.flags.keys() & {"model", "config"}] or starts
    if service is None:
        chosen = next((start for start in with_model if start.flags.get("runner") != "pooling"), with_model[0])
    else:
        by_name = {start.container.name: start for start in starts if start.container and start.container.name}
        if service not in by_name:
            raise InputError(f"no service named {service} starts vLLM. Those that do: {', '.join(by_name) or 'none'}.")
        chosen = by_name[service]
    if others := [start.place for start in with_model if start is not chosen]:
        notes.append(f"Of {len(others) + 1} starts of vLLM, this is {chosen.place}. Left out: {', '.join(others)}.")
    return chosen


# Finding where vLLM is started


def _starts_in_document(document: Any, path: Path | None, notes: list[str]) -> list[_Start]:
    if not isinstance(document, dict):
        return []
    if "apiVersion" in document:
        raise InputError("Kubernetes manifests are not read. Write the container's arguments after `vllm serve`.")
    if isinstance(document.get("flags"), dict):
        raise InputError("this is a profile already. Launch it by its path, or copy it among your profiles.")
    containers = compose_services(document, path, notes)
    if not containers and "services" not in document:
        return [_Start(_config_flags(document), {}, "")]
    starts = [start for container in containers for start in _starts_in_container(container)]
    if containers and not starts:
        places = ", ".join(container.place for container in containers)
        raise InputError(
            f"it does not start vLLM, by the image and the command of {places}. "
            "Write the command as `vllm serve MODEL`, with its flags and no shell."
        )
    return starts


def _starts_in_script(text: str, folder: Path, notes: list[str]) -> list[_Start]:
    if re.search(r"(?m)^FROM \S", text):
        raise InputError("Dockerfiles are not read. Write the arguments of its CMD after `vllm serve`.")
    if re.search(r"(?m)^\[Service\]", text):
        in_unit = _starts_in_script(_unit_as_script(text), folder, notes)
        return [replace(start, place="ExecStart") for start in in_unit]
    starts: list[_Start] = []
    containers: list[Container] = []
    other_lines = []
    for command in filter(_may_matter, ShellReader(notes).read(as_script(text))):
        if container := docker_run(command, folder, containers):
            containers.append(container)
            found = _starts_in_container(container)
        else:
            start = _start_of(command)
            found = [start] if start else []
        starts += found
        if not any(start.flags for start in found):
            other_lines.append(command.line)
    if other_lines:
        notes.append(f"Other commands are left out ({lines_named(sorted(set(other_lines)))}).")
    return starts


def _may_matter(command: ShellCommand) -> bool:
    """Whether a command may start vLLM or prepare for it. What one does to variables has been followed already."""
    return bool(command.words) and command.words[0] not in _CHANGE_NOTHING


def _unit_as_script(unit: str) -> str:
    """A systemd unit's environment and then its command, as a shell would write them."""
    settings = []
    for line in re.sub(r"\\\n", " ", unit).splitlines():
        if setting := _UNIT_SETTING.match(line.strip()):
            settings.append((setting[1] == "ExecStart", _AS_SHELL[setting[1]] + line.strip()[setting.end() :]))
    return "\n".join(line for _, line in sorted(settings, key=lambda setting: setting[0]))


def _starts_in_container(container: Container) -> list[_Start]:
    starts = [_start_of(command) for command in container.commands() if _may_matter(command)]
    if None in starts:
        container.left_out.append("other commands")
    return [replace(start, place=container.place, container=container) for start in starts if start]


def _start_of(command: ShellCommand) -> _Start | None:
    """The start of vLLM that a command is, whatever wraps it, such as `nohup` or `uv run`."""
    words = command.words
    for index, word in enumerate(words):
        is_serve = word == "serve" and (index == 0 or _VLLM.fullmatch(words[index - 1]))
        if is_serve or re.search(r"vllm.*[./]api_server(\.py)?$", word):
            env = command.env | assignments(words[:index])
            return _Start(_parse_arguments(words[index + 1 :]), env, f"line {command.line}")
    return None


def _config_flags(document: Json) -> Json:
    """The flags of a --config file. vLLM makes a command line of it, so "2" is the same as 2."""
    flags = {flag_name(name): value for name, value in document.items()}
    written = {name: value for name, value in flags.items() if isinstance(value, str) and name != "model"}
    return flags | {name: flag_value(text) for name, text in written.items()}


def _parse_arguments(words: list[str]) -> Json:
    flags: Json = {}
    for name, texts in _group_by_flag(words):
        if name == "model" and texts:
            flags[name] = texts[0] if len(texts) == 1 and flags.get(name) in (None, texts[0]) else texts
        elif texts:
            values = [flag_value(text) for text in texts]
            flags[name] = values[0] if len(values) == 1 else values
        elif name.startswith("no-"):
            flags[name.removeprefix("no-")] = False
        elif name != "model":
            flags[name] = True
    return flags


def _group_by_flag(words: list[str]) -> list[tuple[str, list[str]]]:
    """Each flag's name, with the words that follow it. The words before the first flag are the model's."""
    texts: list[str] = []
    groups = [("model", texts)]
    for word in words:
        if _OPTION.match(word):
            name, *texts = re.split(r"=| +", word, maxsplit=1)  # an item of a Compose list may hold both
            groups.append((flag_name(name), texts))
        else:
            texts.append(word)
    return groups


# From a start to a profile


def _as_profile(start: _Start, folder: Path, notes: list[str]) -> Profile:
    def on_host(text: str) -> str:
        return start.container.on_host(text) if start.container else text

    flags = dict(start.flags)
    if "config" in flags:
        config = on_host(str(flags.pop("config")))
        _require_known({"config": config})
        flags = read_config(config, folder) | flags
    env = start.env
    if container := start.container:
        require_no_docker_options(start.flags)
        written = [start.flags, flags, env]
        container_notes = _container_notes(container, [text for _, text in _named_texts("", written)])
        env = container.host_env(env)
    else:
        container_notes = []
    flags = with_texts(flags, on_host)
    env = with_texts(env, on_host)
    # A variable after a key is no second key, but may hold more flags.
    _require_known({name: value[1:] for name, value in flags.items() if isinstance(value, list)})
    flags, env = _without_keys(flags, env, notes)
    _require_known(flags)
    if container and (foreign := container.foreign_variables(env)):
        notes.append(f"Variables that are not for the engine are left out ({_names(foreign)}).")
        env = {name: value for name, value in env.items() if name not in foreign}
    env = _known_variables(env, notes)
    if broken := [name for name, value in flags.items() if _is_broken_json(value)]:
        notes.append(f"Some values are not valid JSON, so check their quotes ({', '.join(broken)}).")

    if missing := [name for name, value in (flags | env).items() if _is_missing_path(value)]:
        notes.append(f"Some paths are not on this machine ({', '.join(missing)}).")

    notes += container_notes

    model = flags.pop("model", None)
    if not isinstance(model, str) or not model.strip():
        raise InputError("it does not name one model. Give the model right after `vllm serve`, or with --model.")
    try:
        base = profile_for(model)
    except InputError:  # a folder on another machine
        base = replace(profile_for("imported"), model=model)
    if policy := env.pop(POLICY_VARIABLE, None):
        base = base.with_policy(policy_path(policy, folder))
    return replace(base, flags={}, env=env, notes=" ".join(dict.fromkeys(["Imported.", *notes]))).with_flags(flags)


def _container_notes(container: Container, texts: list[str]) -> list[str]:
    """What a profile whose settings hold these texts does not take from a container."""
    left_out = ", ".join(dict.fromkeys(["image", *container.left_out]))
    return [*container.notes, *container.mount_notes(texts), f"A profile has no place for the container's {left_out}."]


def _is_broken_json(value: Any) -> bool:
    """Whether a value begins as a JSON object, and was not read as one. A chat template begins with {{, {% or {#."""
    return isinstance(value, str) and bool(re.match(r"\{[^{%#]", value))


def _is_missing_path(value: Any) -> bool:
    is_path = isinstance(value, str) and value.startswith(("/", "~/", "./", "../")) and ":" not in value
    return is_path and not os.path.exists(os.path.expanduser(value))


def read_config(name: str, folder: Path) -> Json:
    """The flags of a --config file, which is looked for beside what names it, and then in the working folder."""
    path = Path(os.path.expanduser(name))
    if os.path.isfile(folder / path):
        path = folder / path
    document = read_document(path)
    if not isinstance(document, dict):
        raise InputError(f"{path}: this is not a vLLM config file. It needs one `flag: value` a line.")
    return _config_flags(document)


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A value with each text within it changed."""
    if isinstance(value, dict):
        return {key: with_texts(member, change) for key, member in value.items()}
    if isinstance(value, list):
        return [with_texts(member, change) for member in value]
    return change(value) if isinstance(value, str) else value


def _named_texts(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each text within a value, with the key that it stands under."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _named_texts(key, member)
    elif isinstance(value, list):
        for member in value:
            yield from _named_texts(name, member)
    elif isinstance(value, str):
        yield name, value


def _without_keys(flags: Json, env: dict[str, str], notes: list[str]) -> tuple[Json, dict[str, str]]:
    """The flags and variables that hold no key: by their name, by their look, or as a copy of one that does."""
    # vLLM takes the start of a flag's name for the flag.
    secret = [name for name in flags if len(name) > 3 and any(flag.startswith(name) for flag in SECRET_FLAGS)]
    secret += [name for name in env if is_secret(name)]
    settings = flags | env
    keys = [text for name in secret for _, text in _named_texts(name, settings[name]) if len(text) >= SHORTEST_KEY]
    for name, value in settings.items():
        for key, text in _named_texts(name, value):
            if looks_secret(key, text) or any(each in text for each in keys):
                secret.append(name)
    if secret:
        of_flags = [SECRET_FLAGS.get(name, name) for name in secret if name in flags]
        names = ", ".join(dict.fromkeys(of_flags + [_variable_name(name) for name in secret if name in env]))
        notes.append(f"Keys are left out ({names}): set them in the environment that starts strictui.")
    kept_flags = {name: value for name, value in flags.items() if name not in secret}
    return kept_flags, {name: value for name, value in env.items() if name not in secret}


def _require_known(flags: Json) -> None:
    """Raises InputError for a flag that has no usable name, or a value that only running the script would give."""
    for name, value in flags.items():
        for _, text in [("", name), *_named_texts(name, value)]:
            if _OMISSION.fullmatch(text):
                raise InputError(
                    f"{text} stands for something that was left out. Write that in its place, or remove it."
                )
            if written := first_unknown(text):
                raise InputError(f"the value of {written} is not known, since nothing is run. Write it in its place.")
        if not FLAG_NAME.fullmatch(name):
            raise InputError(f"{name[:40]} is not a flag's name. Correct it.")


def _known_variables(env: dict[str, str], notes: list[str]) -> dict[str, str]:
    known = {name: value for name, value in env.items() if re.fullmatch(r"[A-Za-z_]\w*", name) and "\0" not in value}
    if others := [name for name in env if name not in known]:
        notes.append(f"Variables whose values are not in the text are left out ({_names(others)}).")
    return known


def _names(variables: list[str]) -> str:
    return ", ".join(dict.fromkeys(map(_variable_name, variables)))


def _variable_name(written: str) -> str:
    """A variable's name for a note. What stands in the place of a name may be a key, or hold one, as in TOKEN:key."""
    name = _VARIABLE_NAME.match(written)
    return first_unknown(written) or (name[0] if name else "one with an unusual name")


# Exporting


def export_command(profile: Profile) -> str:
    """The profile as a `vllm serve` line for a shell, without its keys."""
    return build_command(profile, None, cpu=False).shell_line()


def export_config(profile: Profile) -> str:
    """The profile as a file for `vllm serve --config`, which has no place for the environment."""
    command = build_command(profile, None, cpu=False)
    # vLLM turns a YAML list into words, and this flag takes one JSON word.
    flags = {name: "[]" if value == [] else value for name, value in command.flags.items()}
    text = io.StringIO()
    YAML().dump({"model": command.model, **flags}, text)
    return text.getvalue()
