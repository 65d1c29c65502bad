"""Models on this machine or on the Hub, and the profile that suits one."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from strictui.engine.profile import Profile
from strictui.util.errors import InputError
from strictui.util.jsondata import Json

# By the model's name or architecture: its tool parser and its reasoning parser. The first match wins.
_PARSERS = (
    (r"qwen-?3.?coder", "qwen3_xml", None),
    (r"qwen-?3[._][5-9](?!b)", "qwen3_coder", "qwen3"),
    (r"qwen-?3.*instruct", "hermes", None),
    (r"qwen-?3|qwq", "hermes", "qwen3"),
    (r"qwen|hermes|granite|smollm", "hermes", None),
    (r"kimi.?k3", "kimi_k3", None),
    (r"kimi", "kimi_k2", "kimi_k2"),
    (r"deepseek.?v4", "deepseek_v4", "deepseek_v4"),
    (r"deepseek.?v3[._]?2", "deepseek_v32", None),
    (r"deepseek.?v3[._]?1", "deepseek_v31", None),
    (r"deepseek", "deepseek_v3", None),
    (r"glm.?4[._]?[56]", "glm45", "glm45"),
    (r"glm", "glm47", "glm45"),
    (r"gpt.?oss", "openai", None),
    (r"minimax", "minimax_m2", "minimax_m2"),
    (r"llama.?4", "llama4_json", None),
    (r"llama", "llama3_json", None),
    (r"m[ia]\w*stral|mixtral|devstral", "mistral", None),
    (r"gemma.?4", "gemma4", "gemma4"),
)
_WEIGHTS = (".safetensors", ".bin", ".gguf", ".pt")


def hub_cache() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    return Path(os.environ.get("HF_HUB_CACHE") or Path(os.environ.get("HF_HOME") or base) / "hub").expanduser()


def _cache_folder(model: str) -> Path:
    return hub_cache() / f"models--{model.replace('/', '--')}"


def _size(paths: list[Path]) -> int:
    total = 0
    for path in paths:
        with suppress(OSError):
            total += path.stat().st_size
    return total


def _weights(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if path.suffix in _WEIGHTS and path.exists()]


def local_folder(model: str) -> Path | None:
    """Where the model's weights are, if all of them are here."""
    own = Path(os.path.expanduser(model))
    for folder in [own] if os.path.isdir(own) else sorted(_cache_folder(model[:200]).glob("snapshots/*")):
        weights = _weights(folder)
        shards = [int(found[1]) for path in weights if (found := re.search(r"-of-(\d+)\.", path.name))]
        if weights and len(shards) >= max(shards, default=0):
            return folder
    return None


def downloaded_bytes(model: str) -> int:
    """Of a Hub model, finished or not."""
    return _size(list(_cache_folder(model[:200]).glob("blobs/*")))


def cached_models() -> list[str]:
    names = [folder.name.removeprefix("models--").replace("--", "/") for folder in hub_cache().glob("models--*")]
    return sorted(name for name in names if local_folder(name))


def profile_for(model: str) -> Profile:
    """A new profile for a Hub id or a folder, with its parsers suggested."""
    model = model.strip()
    if os.path.isdir(os.path.expanduser(model)):
        model = os.path.abspath(os.path.expanduser(model))
    elif not re.fullmatch(r"\w[\w.-]{0,95}(/[\w.-]{1,96})?", model):
        raise InputError(f"{model} is neither a folder nor a Hub id such as Qwen/Qwen3-8B. Check it.")
    folder = local_folder(model)
    hints = [Path(model).name, _model_type(folder or Path(model))]
    found = next((rule for hint in hints for rule in _PARSERS if re.search(rule[0], hint.lower())), None)
    flags: Json = {"tool-call-parser": found[1] if found else "hermes"}
    if found and found[2]:
        flags["reasoning-parser"] = found[2]
    basis = "its family" if found else "nothing but being the commonest: check it"
    return Profile(
        re.sub(r"[^\w.+-]+", "-", Path(model).name.lower()).strip("-.") or "model",
        model,
        flags,
        # The weights, and a quarter more for the cache and activations.
        memory_gb=round(_size(_weights(folder)) / 1e9 * 1.25 + 1, 1) if folder else None,
        notes=f"The {flags['tool-call-parser']} parser is suggested by {basis}.",
    )


def _model_type(folder: Path) -> str:
    try:
        return str(json.loads((folder / "config.json").read_bytes())["model_type"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""
