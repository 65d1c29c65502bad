"""Profiles from, and back to, a `vllm serve` command line or a --config file."""

import io
import os
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from strictui.engine.command import SECRET_FLAGS, build_command, is_secret
from strictui.engine.models import profile_for
from strictui.engine.profile import Profile, flag_name, flag_value
from strictui.util.documents import read_document
from strictui.util.errors import InputError
from strictui.util.jsondata import Json

_OPTION = re.compile(r"--?[A-Za-z]")
_EXAMPLE = "Give a line like `vllm serve Qwen/Qwen3-8B --tool-call-parser hermes`, or a config file's path."


def import_profile(source: str) -> Profile:
    """`source` is a command line, or the path of a config file. Nothing in it is run, and keys are left out."""
    path = os.path.expanduser(source.strip())
    flags, env = (_config(Path(path)), {}) if os.path.isfile(path) else _command_line(source)
    if "config" in flags:
        flags = _config(Path(str(flags.pop("config"))).expanduser()) | flags
    model = flags.pop("model", None)
    if not isinstance(model, str):
        raise InputError(f"That names no model. {_EXAMPLE}")
    secrets = [name for name in SECRET_FLAGS if flags.pop(name, None)] + [name for name in env if is_secret(name)]
    try:
        base = profile_for(model)
    except InputError:  # a folder on another machine
        base = replace(profile_for("imported"), model=model)
    notes = f"Imported without its keys ({', '.join(secrets)})." if secrets else "Imported."
    kept = {name: value for name, value in env.items() if not is_secret(name)}
    return replace(base, flags={}, env=kept, notes=notes).with_flags(flags)


def _config(path: Path) -> Json:
    document = read_document(path)
    if not isinstance(document, dict):
        raise InputError(f"{path}: this is not a vLLM config file. It needs one `flag: value` a line.")
    return {flag_name(name): value for name, value in document.items()}


def _command_line(line: str) -> tuple[Json, dict[str, str]]:
    try:
        words = shlex.split(re.sub(r"\\\s*\n", " ", line).strip().removeprefix("$ "), comments=True)
    except ValueError as error:
        raise InputError(f"The command cannot be read: {error}. Check its quotes.") from error
    start = next((i for i, word in enumerate(words) if word == "serve" or word.endswith(".api_server")), None)
    if start is None:
        raise InputError(f"That is neither a vllm serve command nor a file. {_EXAMPLE}")
    env = dict(word.split("=", 1) for word in words[:start] if re.match(r"[A-Za-z_]\w*=", word))
    options: list[tuple[str, list[str]]] = [("model", [])]
    for word in words[start + 1 :]:
        if re.match(r"[|&;]|\d?>", word):  # the rest is for the shell
            break
        if _OPTION.match(word):
            name, equals, value = word.partition("=")
            options.append((flag_name(name), [value] if equals else []))
        else:
            options[-1][1].append(word)
    flags: Json = {}
    for name, values in options:
        parsed: list[Any] = values if name == "model" else [flag_value(value) for value in values]
        if parsed:
            flags[name] = parsed[0] if len(parsed) == 1 else parsed
        elif name != "model":
            flags[name.removeprefix("no-")] = not name.startswith("no-")
    return flags, env


def export_command(profile: Profile) -> str:
    return build_command(profile, None, cpu=False).shell_line()


def export_config(profile: Profile) -> str:
    """For `vllm serve --config`. It has no place for the environment."""
    command = build_command(profile, None, cpu=False)
    # vLLM turns a YAML list into words, and this flag takes one JSON word.
    flags = {name: "[]" if value == [] else value for name, value in command.flags.items()}
    text = io.StringIO()
    YAML().dump({"model": command.model, **flags}, text)
    return text.getvalue()
