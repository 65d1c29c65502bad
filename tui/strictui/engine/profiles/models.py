"""Models on this machine or on the Hub, and the profile that suits one."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from strictui.engine.profiles.profile import Profile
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


# From vLLM 0.36's parsers, its recipes and the models' chat templates. The first match wins, so a model that is built
# on another's stands above it. A model that always thinks gets deepseek_r1, which `enable_thinking: false` cannot fool.
_FAMILIES = (
    _Family(r"deepseek.?r1.*qwen", "hermes", "deepseek_r1", begins_in_thought=True),
    _Family(r"deepseek.?r1.*llama", "llama3_json", "deepseek_r1", begins_in_thought=True),
    _Family(r"deepseek.?r1", "deepseek_v3", "deepseek_r1", begins_in_thought=True),
    _Family(r"deepseek.?v4[._]?1(?!\d*b)", "deepseek_v41", "deepseek_v41", begins_in_thought=True),
    _Family(r"deepseek.?v4", "deepseek_v4", "deepseek_v4", begins_in_thought=True),
    _Family(r"deepseek.?v3[._]?2", "deepseek_v32", "deepseek_v3"),
    _Family(r"deepseek.?v3[._]?1", "deepseek_v31", "deepseek_v3"),
    _Family(r"deepseek", "deepseek_v3"),
    _Family(r"nemotron.?3(?:[._]\d)?.(?:nano|super|ultra|light)", "qwen3_coder", "nemotron_v3", begins_in_thought=True),
    _Family(r"qwen4(?!\d*b)", "qwen4", "qwen4"),
    _Family(r"qwen-?3.?coder", "qwen3_xml"),
    _Family(r"qwen-?3[._]5-(?:0[._]8|2)b", "qwen3_coder", "qwen3"),  # these think only when they are asked to
    _Family(r"qwen-?3[._][5-9](?!b)", "qwen3_coder", "qwen3", begins_in_thought=True),
    _Family(r"qwen-?3.*thinking|qwq", "hermes", "deepseek_r1", begins_in_thought=True),
    _Family(r"qwen-?3.*instruct", "hermes"),
    _Family(r"qwen-?3|smollm-?3(?!\d)|mellum.*thinking", "hermes", "qwen3"),  # deepseek_r1 loses calls with no thought
    _Family(r"granite.?4[._]2(?!b)", "granite_toolcall_parser", "granite_thinking_parser", begins_in_thought=True),
    _Family(r"qwen|hermes|granite|smollm|mellum", "hermes"),
    _Family(r"kimi.?k3", "kimi_k3", "kimi_k3", begins_in_thought=True),
    _Family(r"kimi.?k2[._]?[5-9]", "kimi_k2", "kimi_k2", begins_in_thought=True),
    _Family(r"kimi.*instruct", "kimi_k2"),
    _Family(r"kimi", "kimi_k2", "kimi_k2"),
    _Family(r"glm.?4[._]?[56]", "glm45", "glm45"),
    _Family(r"glm.?(?:4[._]?7|5)", "glm47", "glm45", begins_in_thought=True),
    _Family(r"glm.?4-\d+b|chatglm", "glm47"),  # from before GLM thought
    _Family(r"glm", "glm47", "glm45"),
    _Family(r"gpt.?oss", "openai"),  # vLLM sets its reasoning parser by itself
    _Family(r"minimax.?m3", "minimax_m3", "minimax_m3"),
    _Family(r"minimax.?m2", "minimax_m2", "minimax_m2", begins_in_thought=True),
    _Family(r"minimax", "minimax_m2", "minimax_m2"),
    _Family(r"llama.?4", "llama4_json"),
    _Family(r"llama", "llama3_json"),
    _Family(r"magistral|ministral.*reasoning|mistral.?(?:small.?4|medium.?3[._]5)", "mistral", "mistral"),
    _Family(r"m[ia]\w*stral|mixtral|devstral", "mistral"),
    _Family(r"functiongemma", "functiongemma"),
    _Family(r"gemma.?4", "gemma4", "gemma4"),
    _Family(r"mimo.?v2[._]5", "mimo", "mimo"),
    _Family(r"mimo.?v2", "qwen3_xml", "qwen3"),
    _Family(r"\bstep.?3[._p][5-9]", "step3p5", "step3p5", begins_in_thought=True),
    _Family(r"\bling.?3", "ling3", "ling3", begins_in_thought=True),
    _Family(r"\bhy.?v?3", "hy_v3", "hy_v3"),
    _Family(r"seed.?oss", "seed_oss", "seed_oss"),
    _Family(r"lfm2.*thinking|lfm2[._]5-8b", "lfm2", "qwen3"),
    _Family(r"lfm2", "lfm2"),
    _Family(r"intern.?s1", "internlm", "deepseek_r1"),
    _Family(r"intern.?s2", "qwen3_coder", "qwen3"),
    _Family(r"trinity.*thinking", "qwen3_coder", "deepseek_r1"),
    _Family(r"\bdots.?3", "dots", "qwen3"),
    _Family(r"minicpm.?v.?4[._]6", "qwen3_coder"),
    _Family(r"laguna", "poolside_v1", "poolside_v1"),
    _Family(r"muse.?glimmer", "muse_glimmer", "muse_glimmer"),
    _Family(r"\binkling", "inkling", "inkling"),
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


def local_folder(model: str, revision: str | None = None) -> Path | None:
    """The folder of the model's weights, if all of them are on this machine. Without a `revision`, any will do."""
    path = Path(os.path.expanduser(model))
    snapshots = _cache_folder(model) / "snapshots"
    if os.path.isdir(path):
        candidates = [path]
    elif revision:
        candidates = [snapshots / (cached_revision(model, revision) or revision)]
    else:
        main = cached_revision(model)
        candidates = sorted(snapshots.glob("*"), key=lambda folder: (folder.name != main, folder))
    for folder in candidates:
        if os.path.isdir(folder) and _has_all_weights(folder):
            return folder
    return None


def is_hub_id(model: str) -> bool:
    """Whether vLLM would look for a model on the Hub."""
    return bool(_HUB_ID.fullmatch(model)) and not os.path.exists(model)


def cached_revision(model: str, branch: str = "main") -> str | None:
    """The commit that a Hub model's branch was at when it was last downloaded."""
    try:
        revision = (_cache_folder(model) / "refs" / branch).read_text().strip()
    except (OSError, ValueError):
        return None
    return revision if revision.isalnum() and has_revision(model, revision) else None


def has_revision(model: str, revision: str) -> bool:
    """Whether any file of a Hub model has been downloaded at a commit."""
    return os.path.isdir(_cache_folder(model) / "snapshots" / revision)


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
        notes=f"The {tool_parser} parser is suggested by {basis}.",
    )


def suggested_tool_parser(model: str) -> str | None:
    """The tool parser of a model's family, if that is known."""
    family = _find_family(Path(model).name)
    return family.tool_parser if family else None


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


def _model_type(folder: Path) -> str:
    """The architecture that the model's config.json names, or an empty string."""
    try:
        return str(json.loads((folder / "config.json").read_bytes())["model_type"])
    except (OSError, ValueError, LookupError, TypeError):
        return ""
