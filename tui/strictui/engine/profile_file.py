"""Profiles as YAML files: read with the line of each fault, and saved with their comments."""

import io
import re
from pathlib import Path
from typing import NoReturn

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from strictui.engine.profile import FLAG_NAME, Profile, flag_name, flag_text
from strictui.util.errors import InputError, did_you_mean, refuse_newer
from strictui.util.files import read_text, write_text
from strictui.util.jsondata import Json, dumps, same
from strictui.util.paths import config_dir
from strictui.util.yamltext import parse_yaml, yaml_errors

PROFILE_VERSION = 1
MAX_PROFILE_CHARACTERS = 200_000
_FIELDS: dict[str, tuple[tuple[type, ...], str]] = {
    "version": ((int,), "a whole number"),
    "model": ((str,), "a Hub id or a folder"),
    "flags": ((dict,), "lines of `flag: value`"),
    "env": ((dict,), "lines of `NAME: value`"),
    "memory_gb": ((int, float), "a number"),
    "tested": ((bool, str), "false, or where it was run"),
    "notes": ((str,), "text"),
    "needs": ((dict,), "lines of `flag: what to give it`"),
}


def read_profile(path: Path) -> Profile:
    return parse_profile(read_text(path), path)


def parse_profile(text: str, path: Path) -> Profile:
    def refuse(key: str, problem: str) -> NoReturn:
        found = re.search(rf"^[ \t]*[\"']?{re.escape(key)}[\"']?[ \t]*:", text, re.MULTILINE)
        raise InputError(f"{path}, line {text.count(chr(10), 0, found.start() if found else 0) + 1}: {problem}")

    if len(text) > MAX_PROFILE_CHARACTERS:
        raise InputError(f"{path}: larger than the limit of 200 kB for a profile. Check the path.")
    data = parse_yaml(text, path)
    if not isinstance(data, dict):
        refuse("", "this is not a profile. It needs at least `version: 1` and `model: ...`.")
    refuse_newer(data.get("version", PROFILE_VERSION), PROFILE_VERSION, str(path))
    for key, value in data.items():
        if key not in _FIELDS:
            refuse(
                key,
                f"{key} is not a profile field.{did_you_mean(key, _FIELDS) or ' Flags go under `flags:`.'}",
            )
        if value is not None and not isinstance(value, _FIELDS[key][0]):
            refuse(key, f"{key} must be {_FIELDS[key][1]}.")
    if not (data.get("model") or "").strip() or data["model"].startswith("-"):
        refuse("model", "it names no model. Add `model:` with a Hub id or a folder.")
    flags, env = data.get("flags") or {}, data.get("env") or {}
    for name in flags:
        if not FLAG_NAME.fullmatch(flag_name(name)):
            refuse(name, f"{name} is not a flag's name. Write one `flag: value` a line.")
    for name, value in env.items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name) or isinstance(value, dict | list):
            refuse(name, f"{name} is not an environment variable with one value. Write `NAME: value`.")
    if "\\u0000" in dumps(data):
        refuse("", "it holds a NUL character, which no command can take. Remove it.")
    return Profile(
        path.stem,
        data["model"],
        env={name: str(int(v)) if isinstance(v, bool) else flag_text(v) for name, v in env.items()},
        memory_gb=data.get("memory_gb"),
        tested=data.get("tested") or False,
        notes=" ".join((data.get("notes") or "").split()),
        needs={flag_name(name): str(what) for name, what in (data.get("needs") or {}).items()},
        path=path,
    ).with_flags(flags)


def user_profiles_dir() -> Path:
    return config_dir() / "profiles"


def save_profile(profile: Profile, name: str) -> Profile:
    """Writes a user profile, keeping the comments and order of the file that it came from."""
    if not re.fullmatch(r"\w[\w.+-]{0,100}", name):
        raise InputError(f"{name!r} cannot name a profile. Use letters, digits, dots and dashes.")
    path = next(user_profiles_dir().glob(f"{name}.yml"), user_profiles_dir() / f"{name}.yaml")
    if path.exists():
        read_profile(path)  # a broken or newer file is left as it is
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 110
    document = CommentedMap()
    if profile.path and profile.path.exists():
        read_profile(profile.path)
        with yaml_errors(profile.path):
            document = yaml.load(read_text(profile.path))
    document["version"], document["model"] = PROFILE_VERSION, profile.model
    _update(document, "flags", profile.flags)
    _update(document, "env", profile.env)
    for key in ("memory_gb", "notes"):
        if key not in document and getattr(profile, key):
            document[key] = getattr(profile, key)
    if profile.shipped:
        document["tested"] = False
    text = io.StringIO()
    yaml.dump(document, text)
    saved = parse_profile(text.getvalue(), path)
    write_text(path, text.getvalue())
    return saved


def _update(document: CommentedMap, section: str, wanted: Json) -> None:
    if document.get(section) is None:
        if not wanted:
            return
        document[section] = CommentedMap()
    entries = document[section]
    spelling = {flag_name(key) if section == "flags" else key: key for key in entries}
    for name in spelling.keys() - wanted.keys():
        del entries[spelling[name]]
    for name, value in wanted.items():
        if name not in spelling or not same(entries[spelling[name]], value):
            entries[spelling.get(name, name)] = value
