"""A profile's flags and variables, with all that is private or particular to this machine taken out."""

import os
import re
import uuid
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from strictui.engine.launch.command import (
    CPU_TUNING,
    GPU_TUNING,
    THREADS_VARIABLE,
    build_command,
    flag_words,
    place_anywhere,
)
from strictui.engine.profiles.config_file import config_of, with_config_read
from strictui.engine.profiles.profile import (
    FLAG_NAME,
    KEY_FLAGS,
    KEY_IN_MODEL,
    Profile,
    as_list,
    flag_text,
    flag_value,
    key_variable,
)
from strictui.probe import protocol
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, with_texts
from strictui.util.records import Record
from strictui.util.secrets import Secrets, is_engine_variable, may_be_key_file, names_key

MAX_COPIED_BYTES = 1_000_000
_PATH_START = re.compile(r"/|~[\w-]*(/|$)|\.\.?(/|$)")
_PATH_SETTING = re.compile(r"(model|tokenizer|template|dir|path|file|plugin|home|root)$", re.I)
_PATH_IN_TEXT = re.compile(r"(?<![\w/:<.*])(~|/[\w.-]+)/[\w.-]")
_GPU_UUID = re.compile(r"\b(GPU|MIG)-[0-9a-f]{4}")
FOLDER = "here"  # the launcher's variable for the exported folder
_MARK = uuid.uuid4().hex  # stands on each side of a variable's name within a text, and is in no text of the user's
_LAUNCHER_VARIABLES = re.compile(r"here|python|found|build|plugins|run|threads|at_start|IFS")
_OWN_VARIABLES = (protocol.FOLDER_VARIABLE, protocol.POLICY_VARIABLE, protocol.LOCK_VARIABLE)
_MACHINE_FOLDER = re.compile(r"PATH|HOME|TMPDIR|HF_HOME|XDG_\w+|(\w+_)?CACHE(_(DIR|ROOT|PATH|HOME))?|download-dir")
_NEVER_PATHS = ("root-path", "served-model-name", "host")
_BEFORE_PATH = re.compile(r"[\w.-]+=|(file|ipc|unix)://|")  # as in a LoRA module's name=path
# A flag is one whose whole value is secret. A value is that of a variable which is not known to be harmless.
RequirementKind = Literal["key", "path", "flag", "value"]


def _is_local_path(name: str, text: str) -> bool:
    """Whether a setting's text is a path. A bare word is one only where a path is expected and there is such a file."""
    if _PATH_START.match(text):
        return True
    may_be_path = "/" in text or "." in text or _PATH_SETTING.search(name)
    return bool(may_be_path) and os.path.exists(text)


def _names_gpu(value: Any) -> bool:
    return bool(_GPU_UUID.search(flag_text(value)))


def _names_home(text: str) -> bool:
    home = str(Path.home()).rstrip("/")
    return bool(home) and re.search(rf"(?<![\w.]){re.escape(home)}(?![\w.-])", text) is not None


def is_shareable(text: str, secrets: Secrets) -> bool:
    """Whether a file's text shows no key and no path."""
    return not (secrets.holds_key("", text) or _names_home(text) or _PATH_IN_TEXT.search(text))


def _shareable_content(name: str, path: Path, secrets: Secrets) -> bytes | None:
    """What is in the file that a setting names, or None unless it is a small text that can be shared."""
    if may_be_key_file(f"{name} {path.name}"):
        return None
    with suppress(OSError, UnicodeError):
        if path.is_file() and path.stat().st_size <= MAX_COPIED_BYTES:
            content = path.read_bytes()
            if b"\0" not in content and is_shareable(content.decode(), secrets):
                return content
    return None


class Requirement(Record, frozen=True):
    """A variable that the launcher demands, in place of something that was left out."""

    variable: str
    kind: RequirementKind
    setting: str  # the flag or the variable that it is for
    suffix: str = ""  # of a file's name, by which vLLM may tell its kind

    @property
    def what(self) -> str:
        """What to set it to."""
        if self.kind == "path":
            return f"the absolute path for {self.setting}"
        if self.kind == "flag":
            return f"the whole value of {self.setting}, which holds a key"
        if self.kind == "value":
            return "the value that the profile gives it"
        if self.variable == KEY_FLAGS["api-key"]:
            return "the key that clients must send"
        return "its secret value"

    @property
    def demand(self) -> str:
        return f"Set {self.variable} to {self.what}."


@dataclass(frozen=True)
class BuildSettings:
    """The flags for one build of vLLM, and the variables that strictui adds for it."""

    flags: Json
    env: dict[str, str]
    tuning: dict[str, str]  # variables that keep their value where the user has set one


@dataclass(frozen=True)
class Settings:
    """What a launcher gives vLLM. Any text in it may refer to the launcher's variables: see `pieces`."""

    model: str
    env: dict[str, str]  # the profile's own
    gpu: BuildSettings
    cpu: BuildSettings
    required: list[Requirement]
    files: dict[str, bytes]  # copied ones, by their path in the folder
    notes: list[str]  # what was left out or changed

    @property
    def has_key(self) -> bool:
        return any(each.variable == KEY_FLAGS["api-key"] for each in self.required)


def pieces(text: str) -> list[tuple[str, str]]:
    """A setting's text, as pairs of plain text and the name of the variable that follows it, which may be empty."""
    parts = [*text.split(_MARK), ""]
    return list(zip(parts[::2], parts[1::2], strict=True))


def _reference(variable: str) -> str:
    return f"{_MARK}{variable}{_MARK}"


def portable_settings(profile: Profile) -> Settings:
    """The settings that `serve` would use on a GPU and on a CPU. Any machine makes the same ones."""
    in_config = config_of(profile).flags
    profile = with_config_read(profile)
    bare = replace(profile, env={}, policy_file=None)
    flags = {name: value for name, value in profile.flags.items() if value is not None}
    _refuse_unwritable(profile.model, flags, profile.env)

    cleaner = _Cleaner(profile.secrets, taken=set(profile.env))
    model = cleaner.model(profile.model)
    clean_flags = cleaner.flags(flags)
    env = cleaner.env(profile.env)
    if in_config:
        cleaner.notes.append("The flags of the --config file are written out in the launcher.")
    _refuse_home({"model": model, **clean_flags, **env})

    def settings_for(*, cpu: bool) -> BuildSettings:
        placement = None if cpu else place_anywhere(profile)
        command = build_command(bare, None, cpu=cpu, placement=placement)
        chosen = {}
        for name, value in command.flags.items():
            is_default = flags.get(name) in (None, "") and not key_variable(name)
            if is_default or name in clean_flags:
                chosen[name] = value if is_default else clean_flags[name]
        tuning = CPU_TUNING if cpu else GPU_TUNING
        elsewhere = {*tuning, THREADS_VARIABLE, *KEY_FLAGS.values(), *env}
        added = {name: value for name, value in command.env.items() if name not in elsewhere}
        return BuildSettings(chosen, added, {name: value for name, value in tuning.items() if name not in env})

    gpu = settings_for(cpu=False)
    cpu = settings_for(cpu=True)
    return Settings(model, env, gpu, cpu, list(cleaner.required.values()), cleaner.files, cleaner.notes)


def _refuse_unwritable(model: str, flags: Json, env: dict[str, str]) -> None:
    if model.startswith("-"):
        raise InputError("The model's name starts with a dash. Give a Hub id or a folder.")
    for name in env:
        if not name.isascii() or _LAUNCHER_VARIABLES.fullmatch(name):
            raise InputError(f"A launcher cannot set the variable {name}. Rename it, or remove it from the profile.")
    for name, value in flags.items():
        if not FLAG_NAME.fullmatch(name):
            raise InputError(f"{name[:40]} is not a flag's name. Correct it.")
        if isinstance(value, list) and any(word.startswith("--") for word in flag_words(name, value)[1:]):
            raise InputError(f"An item of {name} would be read as a flag. Give that flag a line of its own.")
    for name, value in {"model": model, **flags, **env}.items():
        if any(re.search("[\0\ud800-\udfff]", word) for word in flag_words(name, value)):
            raise InputError(f"{name} holds a NUL, or a byte that is not UTF-8, which no launcher can hold. Remove it.")


def _refuse_home(settings: Json) -> None:
    for name, value in settings.items():
        if _names_home(flag_text(value)):
            raise InputError(f"{name} names this machine's home folder in the middle of its value. Take that path out.")


@dataclass
class _Cleaner:
    """Takes keys and paths out of settings, and keeps account of what takes their place."""

    secrets: Secrets
    taken: set[str]  # the names of variables that are in use
    required: dict[str, Requirement] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def model(self, model: str) -> str:
        if _is_local_path("model", model):
            self.notes.append("The model is a folder. Without served-model-name, clients must name it by its path.")
            return self._path_variable("the model", "MODEL", Path(model))
        if self.secrets.holds_key("model", model):
            raise InputError(KEY_IN_MODEL)
        return model

    def flags(self, flags: Json) -> Json:
        clean = {}
        for name, value in flags.items():
            if variable := key_variable(name):
                if value and value is not True:
                    self.required[variable] = Requirement(variable, "key", f"--{name}")
                if len(as_list(value)) > 1:
                    self.notes.append(f"The profile has several keys in {name}, and {variable} holds only one.")
            elif self._is_left_to_machine(name, value):
                continue
            elif self.secrets.holds_key(name, value):
                self._secret_flag(name, value)
            else:
                clean[name] = value if name in _NEVER_PATHS else self._flag_without_paths(name, value)
        return clean

    def env(self, env: dict[str, str]) -> dict[str, str]:
        clean = {}
        for name, value in env.items():
            is_harmless = self.secrets.is_harmless(name, value)
            if name in _OWN_VARIABLES:
                self.notes.append(f"The profile's {name} is left out, since the launcher sets it.")
            elif self._is_left_to_machine(name, value) or (names_key(name) and not value):
                continue
            elif is_harmless and name.endswith(("PATH", "PRELOAD")) and "://" not in value:
                clean[name] = ":".join(self._variable_without_path(name, part) for part in value.split(":"))
            elif is_harmless:
                clean[name] = self._variable_without_path(name, value)
            elif _is_local_path(name, value) and os.path.exists(os.path.expanduser(value)):
                clean[name] = self._path_variable(name, name, Path(value))
            else:
                kind: RequirementKind = "key" if self.secrets.variable_holds_key(name, value) else "value"
                self.required.setdefault(name, Requirement(name, kind, name))
        return clean

    def _variable_without_path(self, name: str, text: str) -> str:
        """Another program's file is never copied, since nothing is known of what it may hold."""
        return self._without_path(name, name, text, may_copy=is_engine_variable(name))

    def _is_left_to_machine(self, name: str, value: Any) -> bool:
        """Whether a setting is dropped, since the other machine has its own."""
        if _names_gpu(value):
            self.notes.append(f"{name} is left out, since it names GPUs of this machine.")
            return True
        if _MACHINE_FOLDER.fullmatch(name) and _is_local_path(name, flag_text(value)):
            self.notes.append(f"{name} is left out, so the server uses its own machine's folder.")
            return True
        return False

    def _secret_flag(self, name: str, value: Any) -> None:
        if isinstance(value, list):
            raise InputError(f"An item of {name} holds a key. Take it out, and give it in a variable of the profile.")
        variable = self._new_variable(f"{name}_VALUE")
        self.required[variable] = Requirement(variable, "flag", f"--{name}")

    def _flag_without_paths(self, name: str, value: Any) -> Any:
        setting = f"--{name}"
        if isinstance(value, list):
            return [self._flag_without_paths(name, item) for item in value]
        parsed = flag_value(value) if isinstance(value, str) and value.lstrip().startswith("{") else value
        if isinstance(parsed, dict):
            clean = with_texts(parsed, lambda text: self._without_path(setting, name, text, may_copy=False))
            return value if clean == parsed else clean
        if not isinstance(value, str):
            return value
        if name == "chat-template" and "{" not in value:  # a template that is written out has braces
            return self._stand_in(setting, name, value, may_copy=True)
        return self._without_path(setting, name, value)

    def _without_path(self, setting: str, name: str, text: str, *, may_copy: bool = True) -> str:
        """A text that is a path, or ends in one, with a stand-in for that path. Any other is as it was."""
        found = _BEFORE_PATH.match(text)
        assert found
        before = "" if os.path.exists(text) else found[0]
        path = text.removeprefix(before)
        if not _is_local_path(name, path):
            return text
        return before + self._stand_in(setting, name, path, may_copy=may_copy)

    def _stand_in(self, setting: str, name: str, text: str, *, may_copy: bool) -> str:
        """The copy of a small file within the folder, or else a variable for its path."""
        path = Path(os.path.expanduser(text))
        content = _shareable_content(name, path, self.secrets) if may_copy else None
        if content is None:
            return self._path_variable(setting, name, path)
        file_name = re.sub(r"[^\w.-]", "_", path.name, flags=re.ASCII)
        copy = f"files/{file_name}"
        if self.files.get(copy, content) != content:
            copy = f"files/{len(self.files)}/{file_name}"
        self.files[copy] = content
        self.notes.append(f"The file of {setting} is copied to {copy}.")
        return f"{_reference(FOLDER)}/{copy}"

    def _path_variable(self, setting: str, name: str, path: Path) -> str:
        variable = self._new_variable(f"{name}_PATH")
        suffix = path.suffix if re.fullmatch(r"\.[a-z]{1,8}", path.suffix) else ""
        self.required[variable] = Requirement(variable, "path", setting, suffix)
        return _reference(variable)

    def _new_variable(self, name: str) -> str:
        base = re.sub(r"\W", "_", name, flags=re.ASCII).upper()
        variable = base
        number = 1
        while variable in self.taken:
            number += 1
            variable = f"{base}_{number}"
        self.taken.add(variable)
        return variable
