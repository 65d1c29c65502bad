"""The file of `vllm serve --config`, whose settings count as those of the profile that names it."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from strictui.engine.profiles.profile import VARIABLE_NAME, Profile, flag_name, flag_text, flag_value, variable_text
from strictui.util.documents import parse_document
from strictui.util.errors import InputError
from strictui.util.files import read_text
from strictui.util.jsondata import Json, dumps
from strictui.util.yamltext import setting_value


@dataclass(frozen=True)
class Config:
    """The settings of a --config file. vLLM has no `env` there, but the launchers that write such files do."""

    flags: Json
    env: dict[str, str]


def config_from(document: Any, source: object) -> Config:
    """The settings of a document that was read as it is written."""
    if not isinstance(document, dict):
        raise InputError(f"{source}: this is not a vLLM config file. It needs one `flag: value` a line.")
    if "\\u0000" in dumps(document):
        raise InputError(f"{source}: it holds a NUL character, which no command can take. Remove it.")
    flags = {flag_name(name): setting_value(value) for name, value in document.items() if name != "env"}
    env = _variables(document.get("env") or {}, source)
    # vLLM makes a command line of the file, so "2" is the same as 2.
    texts = {name: value for name, value in flags.items() if isinstance(value, str) and name != "model"}
    return Config(flags | {name: flag_value(text) for name, text in texts.items()}, env)


def _variables(written: Any, source: object) -> dict[str, str]:
    if isinstance(written, dict) and all(map(VARIABLE_NAME.fullmatch, written)):
        return {name: variable_text(setting_value(value)) for name, value in written.items()}
    raise InputError(f"{source}: `env` must hold variables. Write one `NAME: value` a line under it.")


def read_config(name: str, folder: Path) -> Config:
    """A --config file, which is looked for beside what names it, and then in the working folder."""
    path = Path(os.path.expanduser(name))
    if os.path.isfile(folder / path):
        path = folder / path
    return config_from(parse_document(read_text(path), path, as_written=True), path)


def config_of(profile: Profile) -> Config:
    """The settings of a profile's --config file, if it names one. Raises InputError if that cannot be read."""
    if not profile.flags.get("config"):
        return Config({}, {})
    return read_config(flag_text(profile.flags["config"]), Path.cwd())


def with_config_read(profile: Profile) -> Profile:
    """A copy that has its --config file's settings beneath its own, so that no default of ours goes over them.

    Only the profile itself chooses the model and the host, since a file that was written for a container listens on
    every address. A file that cannot be read stays among the flags, and the checks before a launch refuse it.
    """
    try:
        config = config_of(profile)
    except InputError:
        return profile
    from_file = {
        name: value for name, value in config.flags.items() if name not in ("model", "host") and value not in (None, [])
    }
    # A null in the profile takes away a default of ours, and leaves the file's value.
    own = {name: value for name, value in profile.flags.items() if value is not None or name not in from_file}
    flags = {name: value for name, value in (from_file | own).items() if name != "config"}
    return replace(profile, flags=flags, env=config.env | profile.env)


def config_text(flags: Json) -> str:
    """Some flags as a --config file, written by the library with which vLLM reads it."""
    return yaml.safe_dump(flags, sort_keys=False, allow_unicode=True)
