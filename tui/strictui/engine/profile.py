"""A profile: a model, and the flags and environment to serve it with."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from strictui.util.errors import InputError
from strictui.util.jsondata import Json, dumps
from strictui.util.paths import shipped_profiles_dir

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


@dataclass(frozen=True)
class Profile:
    name: str
    model: str
    flags: Json = field(default_factory=dict)  # under vLLM's own names; None takes away a default of ours
    env: dict[str, str] = field(default_factory=dict)
    memory_gb: float | None = None
    tested: bool | str = False
    notes: str = ""
    needs: dict[str, str] = field(default_factory=dict)  # flags that the user must give, and what they are
    path: Path | None = None

    @property
    def shipped(self) -> bool:
        return self.path is not None and self.path.parent == shipped_profiles_dir()

    @property
    def unanswered(self) -> dict[str, str]:
        return {flag: what for flag, what in self.needs.items() if not self.flags.get(flag)}

    def with_flags(self, changes: Mapping[str, Any]) -> "Profile":
        flags = dict(self.flags)
        for name, value in changes.items():
            name, _, key = flag_name(name).partition(".")
            flags[name] = _merged(flags.get(name), key, value)
        return replace(self, model=str(flags.pop("model", None) or self.model), flags=flags)

    def with_env(self, changes: Mapping[str, str]) -> "Profile":
        return replace(self, env={**self.env, **changes})


def _merged(current: Any, dotted: str, value: Any) -> Any:
    """vLLM takes `--config.key value` for one key of a JSON flag."""
    if not dotted:
        return value
    key, _, rest = dotted.partition(".")
    known = current if isinstance(current, dict) else {}
    return known | {key: _merged(known.get(key), rest, value)}


def flag_name(spelling: str) -> str:
    name, dot, key = spelling.strip().lstrip("-").partition(".")
    return _SHORT_NAMES.get(name, name.replace("_", "-")) + dot + key


def flag_value(text: str) -> Any:
    """A value as typed: JSON where it is JSON, and nothing for an empty one."""
    if text.lower() in ("true", "false", ""):
        return {"true": True, "false": False}.get(text.lower())
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    # A revision such as 1e5 or 1.10 must reach vLLM as it was typed.
    return text if isinstance(value, float) and dumps(value) != text else value


def flag_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else dumps(value)


def parse_setting(setting: str) -> tuple[str, Any]:
    name, equals, text = setting.partition("=")
    if not equals or not FLAG_NAME.fullmatch(flag_name(name)):
        raise InputError(f"{name or setting} is not a setting. Write FLAG=VALUE, such as max-model-len=8192.")
    return flag_name(name), flag_value(text)


def parse_settings(settings: Iterable[str]) -> Json:
    return dict(map(parse_setting, settings))
