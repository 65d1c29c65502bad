"""Profiles from the ways that people start vLLM."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from strictui.engine.importing.containers import Container, compose_services, docker_run, require_no_docker_options
from strictui.engine.importing.pasted import as_script, as_typed, is_document, lines_named
from strictui.engine.importing.shell_script import MAX_CHARACTERS, ShellCommand, ShellReader, assignments, first_unknown
from strictui.engine.profiles.config_file import config_from, read_config
from strictui.engine.profiles.models import profile_for
from strictui.engine.profiles.profile import (
    FLAG_NAME,
    KEY_IN_MODEL,
    VARIABLE_NAME,
    Profile,
    flag_name,
    flag_value,
    flags_from,
    key_variable,
    policy_path,
)
from strictui.probe.protocol import POLICY_VARIABLE
from strictui.util.documents import parse_document
from strictui.util.errors import InputError
from strictui.util.files import read_text
from strictui.util.jsondata import Json, label, leaves, with_texts
from strictui.util.text import one_line

_OPTION = re.compile(r"--?[A-Za-z]")
_VLLM = re.compile(r"(.*/)?vllm(\.entrypoints\.cli\.main)?|\0[^\0]*\0")  # or a variable that stands for it
_LONE_PATH = re.compile(r"[~./]\S*|\S+\.(ya?ml|sh|json|service|txt)")
_OMISSION = re.compile(r"\.\.\.|…|(?i:\[(options|args|flags)\.*\])")  # as a manual writes [OPTIONS]
_KUBERNETES = re.compile(r"""(?m)^[ \t{-]*"?apiVersion"?:""")
_USUAL_NAME = re.compile(r"[A-Z_][A-Z\d_]*\b|[a-z]+_proxy\b")
_ONLY_MENTION = ("echo", "printf", "pkill", "pgrep", "grep")  # their arguments are text, and not a command to run
_CHANGE_NOTHING = (
    *_ONLY_MENTION,
    "set",
    "shift",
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
    if _KUBERNETES.search(text):  # which may be several documents, or a template, and so no YAML to read
        raise InputError("Kubernetes manifests are not read. Write the container's arguments after `vllm serve`.")
    if is_document(text):
        starts = _starts_in_document(parse_document(text, name, as_written=True), name, path, notes)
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


def _starts_in_document(document: Any, name: str, path: Path | None, notes: list[str]) -> list[_Start]:
    if not isinstance(document, dict):
        return []
    if isinstance(document.get("flags"), dict):
        raise InputError("this is a profile already. Launch it by its path, or copy it among your profiles.")
    containers = compose_services(document, path, notes)
    if not containers and "services" not in document:
        _refuse_launcher(document)
        config = config_from(document, name)
        return [_Start(config.flags, config.env, "")]
    starts = [start for container in containers for start in _starts_in_container(container)]
    if containers and not starts:
        places = ", ".join(container.place for container in containers)
        raise InputError(
            f"it does not start vLLM, by the image and the command of {places}. "
            "Write the command as `vllm serve MODEL`, with its flags and no shell."
        )
    return starts


def _refuse_launcher(document: Json) -> None:
    """Raises InputError for the file of a program that starts vLLM, such as llama-swap. Each has its own variables."""
    for place, value in leaves(document):
        if isinstance(value, str) and re.search(r"vllm\s+serve|vllm\.entrypoints|vllm/vllm-", value):
            raise InputError(
                f"this is neither a Compose file nor a --config file, but another launcher's, which has vLLM under "
                f"{one_line(label(place), 60)}. Import that command alone, with the values of its variables written in."
            )


def _starts_in_script(text: str, folder: Path, notes: list[str]) -> list[_Start]:
    if re.search(r"(?m)^FROM \S", text):
        raise InputError("Dockerfiles are not read. Write the arguments of its CMD after `vllm serve`.")
    if re.search(r"(?m)^\[Service\]", text):
        in_unit = _starts_in_script(_unit_as_script(text), folder, notes)
        if not in_unit and (script := re.search(r"(?m)^ExecStart *=.*?(\S+\.sh)\b", text)):
            raise InputError(f"this unit only runs {one_line(script[1])}. Import that script instead.")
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


def _parse_arguments(words: list[str]) -> Json:
    settings: list[tuple[str, Any]] = []
    model: list[str] = []
    for name, texts in _group_by_flag(words):
        if name == "model":
            model += texts
        elif texts:
            values = [flag_value(text) for text in texts]
            settings.append((name, values[0] if len(values) == 1 else values))
        else:
            settings.append((name.removeprefix("no-"), not name.startswith("no-")))
    models = list(dict.fromkeys(model))
    if models:
        settings.insert(0, ("model", models[0] if len(models) == 1 else models))
    return flags_from(settings)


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
    env = start.env
    if "config" in flags:
        config_path = on_host(str(flags.pop("config")))
        _require_known({"config": config_path})
        config = read_config(config_path, folder)
        flags = config.flags | flags
        env = config.env | env
    if container := start.container:
        require_no_docker_options(start.flags)
        container_notes = _container_notes(container, _texts([start.flags, flags, env]))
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


def _texts(value: Any) -> list[str]:
    return [leaf for _, leaf in leaves(value) if isinstance(leaf, str)]


def _without_keys(flags: Json, env: dict[str, str], notes: list[str]) -> tuple[Json, dict[str, str]]:
    """The flags and variables that hold no key."""
    secrets = Profile("", "", flags, env).secrets
    if secrets.holds_key("model", flags.get("model")):
        raise InputError(KEY_IN_MODEL)
    in_flags = [name for name, value in flags.items() if key_variable(name) or secrets.holds_key(name, value)]
    in_env = [name for name, value in env.items() if secrets.variable_holds_key(name, value)]

    if variables := [*filter(None, map(key_variable, in_flags)), *in_env]:
        notes.append(f"Keys are left out ({_names(variables)}): set them in the environment that starts strictui.")
    if others := [name for name in in_flags if not key_variable(name)]:
        notes.append(f"Flags that hold a key are left out ({', '.join(others)}): give them with --set.")
    kept_flags = {name: value for name, value in flags.items() if name not in in_flags}
    return kept_flags, {name: value for name, value in env.items() if name not in in_env}


def _require_known(flags: Json) -> None:
    """Raises InputError for a flag that has no usable name, or a value that only running the script would give."""
    for name, value in flags.items():
        for text in [name, *_texts(value)]:
            if _OMISSION.fullmatch(text):
                raise InputError(
                    f"{text} stands for something that was left out. Write that in its place, or remove it."
                )
            if written := first_unknown(text):
                raise InputError(f"the value of {written} is not known, since nothing is run. Write it in its place.")
        if not FLAG_NAME.fullmatch(name):
            raise InputError(f"{name[:40]} is not a flag's name. Correct it.")


def _known_variables(env: dict[str, str], notes: list[str]) -> dict[str, str]:
    known = {name: value for name, value in env.items() if VARIABLE_NAME.fullmatch(name) and "\0" not in value}
    if others := [name for name in env if name not in known]:
        notes.append(f"Variables whose values are not in the text are left out ({_names(others)}).")
    return known


def _names(variables: list[str]) -> str:
    return ", ".join(dict.fromkeys(map(_variable_name, variables)))


def _variable_name(written: str) -> str:
    """A variable's name for a note. What stands in the place of a name may be a key, or hold one, as in TOKEN:key."""
    name = _USUAL_NAME.match(written)
    return first_unknown(written) or (name[0] if name else "one with an unusual name")
