"""A profile: a model, and the flags and environment to serve it with."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from strictui.model.target import PolicyChoice
from strictui.probe.policy import ToolLevel
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, dumps, is_number
from strictui.util.paths import shipped_profiles_dir
from strictui.util.secrets import Secrets

# vLLM takes these after one dash only, and the checks go by the long names.
_SHORT_NAMES = {
    "ac": "attention-config",
    "asc": "api-server-count",
    "cc": "compilation-config",
    "dc": "diffusion-config",
    "dcp": "decode-context-parallel-size",
    "dp": "data-parallel-size",
    "dpa": "data-parallel-address",
    "dpb": "data-parallel-backend",
    "dpe": "data-parallel-external-lb",
    "dph": "data-parallel-hybrid-lb",
    "dpl": "data-parallel-size-local",
    "dpm": "data-parallel-multi-port-external-lb",
    "dpn": "data-parallel-rank",
    "dpp": "data-parallel-rpc-port",
    "dpr": "data-parallel-start-rank",
    "ep": "enable-expert-parallel",
    "n": "nnodes",
    "pcp": "prefill-context-parallel-size",
    "pp": "pipeline-parallel-size",
    "q": "quantization",
    "r": "node-rank",
    "sc": "speculative-config",
    "tp": "tensor-parallel-size",
}
FLAG_NAME = re.compile(r"[A-Za-z][\w.+-]*")
VARIABLE_NAME = re.compile(r"[A-Za-z_]\w*")
REPEATED_FLAGS = ("middleware",)  # vLLM takes one item after each mention of these
# Anyone on the machine can read a command line, so these flags travel in the environment.
KEY_FLAGS = {"api-key": "VLLM_API_KEY", "hf-token": "HF_TOKEN"}
KEY_IN_MODEL = "The model's address holds a key. Take it out, and give it in a variable."


@dataclass(frozen=True)
class Profile:
    """A named way to serve one model."""

    name: str
    model: str
    flags: Json = field(default_factory=dict)  # under vLLM's own names; None takes away a default of ours
    env: dict[str, str] = field(default_factory=dict)
    # A shipped profile has its need for 8,192 tokens on a GPU, rounded up, or else the minimum in vLLM's recipe.
    memory_gb: float | None = None
    tested: bool | str = False  # false, or where it was run
    notes: str = ""
    needs: dict[str, str] = field(default_factory=dict)  # flags that the user must give, and what they are
    path: Path | None = None
    compute_capability: float | None = None  # the least that a GPU needs for the model's number format
    policy_file: Path | None = None  # which the server follows; it is `path` where the profile itself holds the policy
    level: ToolLevel | None = None  # the default of a policy that has no file; it is never saved
    file_time: int | None = field(default=None, compare=False)  # when the file that it was read from was last written

    @property
    def shipped(self) -> bool:
        """Whether it comes with strictui."""
        return self.path is not None and self.path.parent == shipped_profiles_dir()

    @property
    def holds_policy(self) -> bool:
        """Whether its policy is written in its own file."""
        return self.policy_file is not None and self.policy_file == self.path

    @property
    def unanswered(self) -> dict[str, str]:
        """The entries of `needs` whose flag has not been given."""
        return {flag: what for flag, what in self.needs.items() if not self.flags.get(flag)}

    @property
    def secrets(self) -> Secrets:
        """Its keys, with those of the environment."""
        flags = {key_variable(name) or name: value for name, value in self.flags.items()}
        return Secrets.of({"model": self.model}, flags, self.env)

    @property
    def public(self) -> "Profile":
        """A copy with each key hidden, and the value of each variable that is not known to be harmless."""
        secrets = self.secrets
        flags = {name: secrets.public_value(key_variable(name) or name, value) for name, value in self.flags.items()}
        model = secrets.public_value("model", self.model)
        return replace(self, model=model, flags=flags, env=secrets.public_variables(self.env))

    def with_flags(self, changes: Mapping[str, Any]) -> "Profile":
        """A copy with these flags set, in any spelling that vLLM takes. A flag named `model` sets the model."""
        flags = dict(self.flags)
        for spelling, value in changes.items():
            name, _, key = flag_name(spelling).partition(".")
            flags[name] = _with_key(flags.get(name), key, value)
        model = flags.pop("model", None) or self.model
        return replace(self, model=str(model), flags=flags)

    def with_env(self, changes: Mapping[str, str]) -> "Profile":
        return replace(self, env={**self.env, **changes})

    def with_policy(self, choice: PolicyChoice | None) -> "Profile":
        """A copy that follows this policy in place of its own. With None, it keeps its own."""
        if choice is None:
            return self
        if isinstance(choice, Path):
            return replace(self, policy_file=choice, level=None)
        return replace(self, policy_file=None, level=choice)


def policy_path(written: str, folder: Path) -> Path:
    """The file that a user means by a path, which may start with ~ or from `folder`."""
    return folder.absolute() / os.path.expanduser(written)


def _with_key(current: Any, dotted: str, value: Any) -> Any:
    """A flag's value with one dotted key set, as vLLM does for `--config.key value`. No key means all of it."""
    if not dotted:
        return value
    key, _, rest = dotted.partition(".")
    known = current if isinstance(current, dict) else {}
    return known | {key: _with_key(known.get(key), rest, value)}


def flag_name(spelling: str) -> str:
    """A flag's long name, with dashes between its words and none in front. A dotted key is kept as it is."""
    name, dot, key = spelling.strip().lstrip("-").partition(".")
    return _SHORT_NAMES.get(name, name.replace("_", "-")) + dot + key


def flag_value(text: str) -> Any:
    """The value that a user typed: JSON where it is JSON, None where it is empty, and otherwise the text."""
    if not text:
        return None
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    # A revision such as 1e5 or 1.10 must reach vLLM as it was typed.
    if is_number(value) and dumps(value) != text:
        return text
    return value


def flag_text(value: Any) -> str:
    """A value as a user would type it."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return dumps(value)


def variable_text(value: Any) -> str:
    """A YAML value as the text of an environment variable."""
    if isinstance(value, bool):
        return "1" if value else "0"
    return flag_text(value)


def flags_from(settings: Iterable[tuple[str, Any]]) -> Json:
    """The flags of a command line. As in vLLM, a flag's last value counts, unless the flag can be repeated."""
    flags: Json = {}
    for name, value in settings:
        if name in REPEATED_FLAGS and flags.get(name) and value:
            value = [*as_list(flags[name]), *as_list(value)]
        flags[name] = value
    return flags


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def key_variable(flag: str) -> str | None:
    """The variable that stands for a flag such as api-key. vLLM takes the start of a flag's name for the flag."""
    for name, variable in KEY_FLAGS.items():
        if len(flag) > 3 and name.startswith(flag):
            return variable
    return None


def parse_setting(setting: str) -> tuple[str, Any]:
    """The flag's name and its value, from FLAG=VALUE."""
    name, equals, text = setting.partition("=")
    if not equals or not FLAG_NAME.fullmatch(flag_name(name)):
        raise InputError(f"{name or setting} is not a setting. Write FLAG=VALUE, such as max-model-len=8192.")
    return flag_name(name), flag_value(text)


def parse_settings(settings: Iterable[str]) -> Json:
    return flags_from(map(parse_setting, settings))
