"""The shipped profiles and the user's own, as YAML files: read with the line of each fault, and saved with comments."""

import io
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, NoReturn

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from strictui.engine.profiles.profile import FLAG_NAME, VARIABLE_NAME, Profile, flag_name, policy_path, variable_text
from strictui.probe.policy import TOOL_LEVELS
from strictui.probe.protocol import POLICY_VARIABLE
from strictui.util.errors import InputError, did_you_mean, refuse_newer
from strictui.util.files import read_text, write_text
from strictui.util.jsondata import Json, dumps, same
from strictui.util.paths import config_dir, shipped_profiles_dir
from strictui.util.yamltext import parse_yaml, setting_value, with_numbers, yaml_errors

_SUFFIXES = (".yaml", ".yml")

PROFILE_VERSION = 1
MAX_PROFILE_CHARACTERS = 200_000
_SAVED_LINE_WIDTH = 110


@dataclass(frozen=True)
class BrokenProfile:
    """A profile's file that cannot be read, and why."""

    name: str
    path: Path
    problem: str


def _profile_files() -> list[Path]:
    """The file of every profile. The user's come after the shipped ones, so that they win by name."""
    files = []
    for folder in (shipped_profiles_dir(), user_profiles_dir()):
        files += sorted(path for path in folder.glob("*") if path.suffix in _SUFFIXES)
    return files


def load_catalogue() -> tuple[list[Profile], list[BrokenProfile]]:
    """Returns the profiles, the user's first and then by size, and the files that could not be read.

    A user's profile takes the place of a shipped one of its name. A broken one hides nothing.
    """
    profiles: dict[str, Profile] = {}
    broken = []
    for path in _profile_files():
        try:
            profiles[path.stem] = read_profile(path)
        except InputError as error:
            broken.append(BrokenProfile(path.stem, path, str(error)))
    ordered = sorted(profiles.values(), key=lambda profile: (profile.shipped, profile.memory_gb or 0, profile.name))
    return ordered, broken


def find_profile(name: str) -> Profile:
    """The profile that has this name, or that is in the file at this path."""
    if name.endswith(_SUFFIXES) or Path(name).is_file():
        return read_profile(Path(name).expanduser())
    paths = {path.stem: path for path in _profile_files()}
    if name not in paths:
        raise InputError(f"No profile is named {name}.{did_you_mean(name, paths)} See `strictui profiles`.")
    return read_profile(paths[name])


class _Field(NamedTuple):
    """What one field of a profile may hold, as types and in words."""

    types: tuple[type, ...]
    expected: str


_FIELDS = {
    "version": _Field((int,), "a whole number"),
    "model": _Field((str,), "a Hub id or a folder"),
    "flags": _Field((dict,), "lines of `flag: value`"),
    "env": _Field((dict,), "lines of `NAME: value`"),
    "policy": _Field((str, dict), "the path of a policy's file, or lines such as `default: guarded`"),
    "memory_gb": _Field((int, float), "a number"),
    "compute_capability": _Field((int, float), "a number, such as 8.0"),
    "tested": _Field((bool, str), "false, or where it was run"),
    "notes": _Field((str,), "text"),
    "needs": _Field((dict,), "lines of `flag: what to give it`"),
}


@dataclass(frozen=True)
class _Source:
    """A profile's file and its text, in which the line of a fault is looked up."""

    path: Path
    text: str

    def refuse(self, key: str, problem: str) -> NoReturn:
        """Raises InputError for the first line that sets `key`, or for line 1 if none does."""
        found = re.search(rf"^[ \t]*[\"']?{re.escape(key)}[\"']?[ \t]*:", self.text, re.MULTILINE)
        offset = found.start() if found else 0
        line_number = self.text.count("\n", 0, offset) + 1
        raise InputError(f"{self.path}, line {line_number}: {problem}")


def read_profile(path: Path) -> Profile:
    profile = parse_profile(read_text(path), path)
    return replace(profile, file_time=path.stat().st_mtime_ns)


def parse_profile(text: str, path: Path) -> Profile:
    """The profile in a YAML text, named after its `path`. Raises InputError with the line of the first fault."""
    if len(text) > MAX_PROFILE_CHARACTERS:
        raise InputError(f"{path}: larger than the limit of 200 kB for a profile. Check the path.")
    source = _Source(path, text)
    written = parse_yaml(text, path, as_written=True)
    data = with_numbers(written)
    if not isinstance(data, dict):
        source.refuse("", "this is not a profile. It needs at least `version: 1` and `model: ...`.")
    refuse_newer(data.get("version", PROFILE_VERSION), PROFILE_VERSION, str(path))
    _check_fields(data, source)

    model = data.get("model") or ""
    flags = {name: setting_value(value) for name, value in (written.get("flags") or {}).items()}
    env = {name: setting_value(value) for name, value in (written.get("env") or {}).items()}
    needs = data.get("needs") or {}
    notes = data.get("notes") or ""
    if not model.strip() or model.startswith("-"):
        source.refuse("model", "it names no model. Add `model:` with a Hub id or a folder.")
    _check_flags(flags, source)
    _check_env(env, source)
    if "\\u0000" in dumps(data):
        source.refuse("", "it holds a NUL character, which no command can take. Remove it.")

    profile = Profile(
        name=path.stem,
        model=model,
        env={name: variable_text(value) for name, value in env.items() if name != POLICY_VARIABLE},
        memory_gb=data.get("memory_gb"),
        tested=data.get("tested") or False,
        notes=" ".join(notes.split()),
        needs={flag_name(name): str(what) for name, what in needs.items()},
        path=path,
        compute_capability=data.get("compute_capability"),
        policy_file=_policy_file(data.get("policy"), variable_text(env.get(POLICY_VARIABLE)), source),
    )
    return profile.with_flags(flags)


def _policy_file(policy: str | Json | None, variable: str, source: _Source) -> Path | None:
    """The file that holds a profile's policy. It is not read here, so a fault in it hides no profile."""
    if variable and policy is not None:
        source.refuse(POLICY_VARIABLE, f"`policy:` and {POLICY_VARIABLE} both give a policy. Remove one.")
    if isinstance(policy, dict):
        return source.path
    if policy in TOOL_LEVELS:
        source.refuse("policy", f"{policy} is a level, and not a file. Write `policy: {{default: {policy}}}`.")
    written = policy or variable
    return policy_path(written, source.path.parent) if written else None


def _check_fields(data: Json, source: _Source) -> None:
    for key, value in data.items():
        field = _FIELDS.get(key)
        if field is None:
            advice = did_you_mean(key, _FIELDS) or " Flags go under `flags:`."
            source.refuse(key, f"{key} is not a profile field.{advice}")
        if value is not None and not isinstance(value, field.types):
            source.refuse(key, f"{key} must be {field.expected}.")


def _check_flags(flags: Json, source: _Source) -> None:
    for name in flags:
        if not FLAG_NAME.fullmatch(flag_name(name)):
            source.refuse(name, f"{name} is not a flag's name. Write one `flag: value` a line.")


def _check_env(env: Json, source: _Source) -> None:
    for name, value in env.items():
        if not VARIABLE_NAME.fullmatch(name) or isinstance(value, dict | list):
            source.refuse(name, f"{name} is not an environment variable with one value. Write `NAME: value`.")


def user_profiles_dir() -> Path:
    return config_dir() / "profiles"


def require_profile_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.+-]{0,100}", name):
        raise InputError(f"{name!r} cannot name a profile. Use letters, digits, dots and dashes.")


def save_profile(profile: Profile, name: str) -> Profile:
    """Writes a user profile, keeping the comments and order of the file that it came from."""
    require_profile_name(name)
    path = user_profiles_dir() / f"{name}.yml"
    if not path.exists():
        path = user_profiles_dir() / f"{name}.yaml"
    if path.exists():
        read_profile(path)  # a broken or newer file is left as it is
    text = _as_yaml(profile, path)
    saved = parse_profile(text, path)
    write_text(path, text)
    return replace(saved, file_time=path.stat().st_mtime_ns)


def _as_yaml(profile: Profile, destination: Path) -> str:
    """The text of the profile's own file, if it has one, with the profile's changes made in it."""
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = _SAVED_LINE_WIDTH
    document = CommentedMap()
    if profile.path and profile.path.exists():
        read_profile(profile.path)  # it may have been broken since it was read
        with yaml_errors(profile.path):
            document = yaml.load(read_text(profile.path))
    document["version"] = PROFILE_VERSION
    document["model"] = profile.model
    _update_section(document, "flags", profile.flags)
    _update_section(document, "env", profile.env)
    _update_policy(document, profile, destination)
    if profile.memory_gb:
        document.setdefault("memory_gb", profile.memory_gb)
    if profile.notes:
        document.setdefault("notes", profile.notes)
    if profile.shipped:
        document["tested"] = False
    text = io.StringIO()
    yaml.dump(document, text)
    return text.getvalue()


def _update_policy(document: CommentedMap, profile: Profile, destination: Path) -> None:
    """Makes the document give the profile's policy once it is saved as `destination`."""
    written = document.get("policy")
    if profile.policy_file is None:
        document.pop("policy", None)
    elif profile.holds_policy:
        if not isinstance(written, dict):
            raise InputError(f"{profile.path} no longer holds its policy, so nothing was saved. Restore it.")
    elif profile.policy_file.resolve() == destination.resolve():
        raise InputError(f"{destination} holds this profile's policy, so it was not replaced. Choose another name.")
    elif not isinstance(written, str) or policy_path(written, destination.parent) != profile.policy_file:
        document["policy"] = str(profile.policy_file.absolute())


def _update_section(document: CommentedMap, section: str, wanted: Json) -> None:
    """Makes a section hold `wanted`. Entries that are already right keep their spelling and their comments."""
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
