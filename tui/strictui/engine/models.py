"""Models on this machine or on the Hub, and the profile that suits one."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from strictui.engine.profile import Profile
from strictui.util.errors import InputError
from strictui.util.jsondata import Json

_WEIGHT_SUFFIXES = (".safetensors", ".bin", ".gguf", ".pt")
_SHARD_COUNT = re.compile(r"-of-(\d+)\.")  # as in model-00001-of-00002.safetensors
_HUB_ID = re.compile(r"\w[\w.-]{0,95}(/[\w.-]{1,96})?")
_MAX_ID_CHARACTERS = 200  # so that a folder's name stays within the file system's limit
_COMMONEST_TOOL_PARSER = "hermes"


class _Family(NamedTuple):
    """A family of models, known by a pattern in their names or architectures, and the parsers that suit it."""

    pattern: str
    tool_parser: str
    reasoning_parser: str | None = None
    begins_in_thought: bool = False  # its chat template opens the thought, so the reply has no marker at its start


# The first match wins.
_FAMILIES = (
    _Family(r"qwen-?3.?coder", "qwen3_xml"),
    _Family(r"qwen-?3[._][5-9](?!b)", "qwen3_coder", "qwen3", begins_in_thought=True),
    _Family(r"qwen-?3.*instruct", "hermes"),
    _Family(r"qwen-?3|qwq", "hermes", "qwen3"),
    _Family(r"qwen|hermes|granite|smollm", "hermes"),
    _Family(r"kimi.?k3", "kimi_k3"),
    _Family(r"kimi", "kimi_k2", "kimi_k2"),
    _Family(r"deepseek.?v4", "deepseek_v4", "deepseek_v4"),
    _Family(r"deepseek.?v3[._]?2", "deepseek_v32"),
    _Family(r"deepseek.?v3[._]?1", "deepseek_v31"),
    _Family(r"deepseek", "deepseek_v3"),
    _Family(r"glm.?4[._]?[56]", "glm45", "glm45"),
    _Family(r"glm", "glm47", "glm45"),
    _Family(r"gpt.?oss", "openai"),
    _Family(r"minimax", "minimax_m2", "minimax_m2"),
    _Family(r"llama.?4", "llama4_json"),
    _Family(r"llama", "llama3_json"),
    _Family(r"m[ia]\w*stral|mixtral|devstral", "mistral"),
    _Family(r"gemma.?4", "gemma4", "gemma4"),
)


def hub_cache() -> Path:
    """The folder in which huggingface_hub keeps the models that it downloads."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    hub_home = Path(os.environ.get("HF_HOME") or user_cache / "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or hub_home / "hub").expanduser()


def _cache_folder(model: str) -> Path:
    name = model[:_MAX_ID_CHARACTERS].replace("/", "--")
    return hub_cache() / f"models--{name}"


def _size(paths: list[Path]) -> int:
    total = 0
    for path in paths:
        with suppress(OSError):
            total += path.stat().st_size
    return total


def _weights(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if path.suffix in _WEIGHT_SUFFIXES and path.exists()]


def _has_all_weights(folder: Path) -> bool:
    weights = _weights(folder)
    if not weights:
        return False
    # Each shard's name says how many there are.
    totals = [int(found[1]) for path in weights if (found := _SHARD_COUNT.search(path.name))]
    return len(totals) >= max(totals, default=0)


def local_folder(model: str) -> Path | None:
    """The folder of the model's weights, if all of them are on this machine."""
    path = Path(os.path.expanduser(model))
    candidates = [path] if os.path.isdir(path) else sorted(_cache_folder(model).glob("snapshots/*"))
    for folder in candidates:
        if _has_all_weights(folder):
            return folder
    return None


def downloaded_bytes(model: str) -> int:
    """How much of a Hub model has been downloaded, finished or not."""
    return _size(list(_cache_folder(model).glob("blobs/*")))


def cached_models() -> list[str]:
    """The ids of the Hub models that are fully downloaded."""
    names = [folder.name.removeprefix("models--").replace("--", "/") for folder in hub_cache().glob("models--*")]
    return sorted(name for name in names if local_folder(name))


def profile_for(model: str) -> Profile:
    """A new profile for a Hub id or a folder, with its parsers suggested."""
    model = model.strip()
    if os.path.isdir(os.path.expanduser(model)):
        model = os.path.abspath(os.path.expanduser(model))
    elif not _HUB_ID.fullmatch(model):
        raise InputError(f"{model} is neither a folder nor a Hub id such as Qwen/Qwen3-8B. Check it.")
    folder = local_folder(model)
    name = Path(model).name
    family = _find_family(name) or _find_family(_model_type(folder or Path(model)))
    tool_parser = family.tool_parser if family else _COMMONEST_TOOL_PARSER
    flags: Json = {"tool-call-parser": tool_parser}
    if family and family.reasoning_parser:
        flags["reasoning-parser"] = family.reasoning_parser
    basis = "its family" if family else "nothing but being the commonest: check it"
    return Profile(
        name=re.sub(r"[^\w.+-]+", "-", name.lower()).strip("-.") or "model",
        model=model,
        flags=flags,
        memory_gb=_estimate_memory_gb(folder) if folder else None,
        notes=f"The {tool_parser} parser is suggested by {basis}.",
    )


def suggested_reasoning_parser(model: str) -> str | None:
    """The reasoning parser of a model's family, if it has one."""
    family = _find_family(Path(model).name)
    return family.reasoning_parser if family else None


def begins_in_thought(model: str) -> bool:
    """Whether a model's reply is a thought from its first word, unless thinking is off."""
    family = _find_family(Path(model).name)
    return family is not None and family.begins_in_thought


def _find_family(name: str) -> _Family | None:
    for family in _FAMILIES:
        if re.search(family.pattern, name.lower()):
            return family
    return None


def _estimate_memory_gb(folder: Path) -> float:
    """The size of the weights, with a quarter more and one gigabyte for the cache and activations."""
    weights_gb = _size(_weights(folder)) / 1e9
    return round(weights_gb * 1.25 + 1, 1)


def _model_type(folder: Path) -> str:
    """The architecture that the model's config.json names, or an empty string."""
    try:
        return str(json.loads((folder / "config.json").read_bytes())["model_type"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""
