"""Profiles from, and back to, a `vllm serve` command line or a --config file."""

import io
import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from ruamel.yaml import YAML

from strictui.engine.command import SECRET_FLAGS, build_command
from strictui.engine.models import profile_for
from strictui.engine.profile import Profile, flag_name, flag_value
from strictui.util.documents import read_document
from strictui.util.errors import InputError
from strictui.util.jsondata import Json
from strictui.util.secrets import is_secret

_OPTION = re.compile(r"--?[A-Za-z]")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELL_OPERATOR = re.compile(r"[|&;]|\d?>")
_EXAMPLE = "Give a line like `vllm serve Qwen/Qwen3-8B --tool-call-parser hermes`, or a config file's path."


def import_profile(source: str) -> Profile:
    """The profile for a command line, or for the path of a config file. Nothing is run, and keys are left out."""
    path = os.path.expanduser(source.strip())
    env: dict[str, str] = {}
    if os.path.isfile(path):
        flags = _read_config(Path(path))
    else:
        flags, env = _parse_command_line(source)
    if "config" in flags:
        config_path = Path(str(flags.pop("config"))).expanduser()
        flags = _read_config(config_path) | flags
    model = flags.pop("model", None)
    if not isinstance(model, str):
        raise InputError(f"That names no model. {_EXAMPLE}")

    secrets = [name for name in SECRET_FLAGS if flags.get(name)]
    secrets += [name for name in env if is_secret(name)]
    flags = {name: value for name, value in flags.items() if name not in SECRET_FLAGS}
    env = {name: value for name, value in env.items() if not is_secret(name)}
    notes = f"Imported without its keys ({', '.join(secrets)})." if secrets else "Imported."

    try:
        base = profile_for(model)
    except InputError:  # a folder on another machine
        base = replace(profile_for("imported"), model=model)
    return replace(base, flags={}, env=env, notes=notes).with_flags(flags)


def _read_config(path: Path) -> Json:
    document = read_document(path)
    if not isinstance(document, dict):
        raise InputError(f"{path}: this is not a vLLM config file. It needs one `flag: value` a line.")
    return {flag_name(name): value for name, value in document.items()}


def _parse_command_line(line: str) -> tuple[Json, dict[str, str]]:
    """The flags of a command line, with its model among them, and the variables that it sets."""
    joined = re.sub(r"\\\s*\n", " ", line).strip().removeprefix("$ ")
    try:
        words = shlex.split(joined, comments=True)
    except ValueError as error:
        raise InputError(f"The command cannot be read: {error}. Check its quotes.") from error
    env: dict[str, str] = {}
    for index, word in enumerate(words):
        if word == "serve" or word.endswith(".api_server"):
            return _parse_arguments(words[index + 1 :]), env
        if _ASSIGNMENT.match(word):
            name, _, value = word.partition("=")
            env[name] = value
    raise InputError(f"That is neither a vllm serve command nor a file. {_EXAMPLE}")


def _parse_arguments(words: list[str]) -> Json:
    flags: Json = {}
    for name, texts in _group_by_flag(words):
        if texts:
            values = texts if name == "model" else [flag_value(text) for text in texts]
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
        if _SHELL_OPERATOR.match(word):  # the rest is for the shell
            break
        if _OPTION.match(word):
            name, equals, text = word.partition("=")
            texts = [text] if equals else []
            groups.append((flag_name(name), texts))
        else:
            texts.append(word)
    return groups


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
