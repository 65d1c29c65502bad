"""The tool parsers of vLLM 0.36: which have a structural tag, and how each one's calls are written."""

import re
from typing import Literal

from strictui.util.jsondata import Json

FormatName = Literal["json", "qwen_xml", "mimo_xml", "glm_xml", "minimax_xml", "deepseek_xml", "deepseek_v41_xml"]

# The parsers that have a structural tag, each with the format in which xgrammar holds a call's arguments to their
# schema. Where that is None, vLLM gives xgrammar no whole schema, and makes the rules for the arguments itself.
TAGGED: dict[str, FormatName | None] = {
    "deepseek_v3": "json",
    "deepseek_v31": "json",
    "deepseek_v32": "deepseek_xml",
    "deepseek_v4": "deepseek_xml",
    "deepseek_v41": "deepseek_v41_xml",
    "ergo": "json",
    "glm45": "glm_xml",
    "glm47": "glm_xml",
    "granite_toolcall_parser": "qwen_xml",
    "hermes": "json",
    "hy_v4": None,
    "kimi_k2": "json",
    "kimi_k3": None,
    "ling3": "glm_xml",
    "llama3_json": "json",
    "llama4_json": "json",
    "longcat": "json",
    "mimo": "mimo_xml",
    "minimax_m2": "minimax_xml",
    "openai": "json",
    "plamo3": "json",
    "qwen3_coder": "qwen_xml",
    "qwen3_json": "json",
    "qwen3_xml": "qwen_xml",
    "qwen4": "qwen_xml",
    "ripple": "json",
    "step3p5": "qwen_xml",
    "step5": "qwen_xml",
}
# The tagged parsers that take keys in any order. xgrammar then counts the keys, and may let a required one be absent.
ANY_KEY_ORDER = ("ergo",)
# The parsers that build a grammar in their own way, with no structural tag.
OWN_GRAMMAR = ("beam", "cohere_command3", "cohere_command4", "mistral")
# The parsers for which strict does nothing.
UNTAGGED = (
    "apertus",
    "dots",
    "ernie45",
    "functiongemma",
    "gemma4",
    "gigachat3",
    "granite",
    "granite-20b-fc",
    "granite4",
    "hf",
    "hunyuan_a13b",
    "hy_v3",
    "inkling",
    "internlm",
    "k2_horizon",
    "lfm2",
    "llama4_pythonic",
    "minicpm5",
    "minimax_m3",
    "muse",
    "muse_glimmer",
    "musespark",
    "olmo3",
    "phi4_mini_json",
    "poolside_v1",
    "pythonic",
    "seed_oss",
    "step3",
    "xlam",
    "zaya",
    "zaya_xml",
)
ALL = (*TAGGED, *OWN_GRAMMAR, *UNTAGGED)


def named_in(flags: Json) -> str | None:
    """The tool parser that some flags of vLLM name, if they name one."""
    name = flags.get("tool-call-parser")
    return str(name) if name else None


def decoding_parser(model: str, name: str) -> str | None:
    """The model's own parser, where that reads the same markup as `name` and also undoes double encoding."""
    is_granite_4 = re.search(r"granite.?4(?![._]2(?!b))", model.lower())  # 4.2 writes its calls as Qwen's XML
    return "granite4" if is_granite_4 and name == "hermes" else None


def policy_obstacle(name: str | None) -> str | None:
    """Why a tool parser cannot give each tool a level of its own, where that is known. It follows "because"."""
    if name in OWN_GRAMMAR:
        return f"the {name} tool parser builds a grammar of its own"
    if name in UNTAGGED:
        return f"the {name} tool parser has no structural tag"
    return None


def typed_obstacle(name: str | None) -> str | None:
    """Why a tool parser cannot hold a tool at the typed level, where that is known. It follows "because"."""
    if name in TAGGED and TAGGED[name] is None:
        return f"the {name} tool parser makes its own rules from a schema"
    return policy_obstacle(name)


def frees_arguments(name: str | None) -> bool:
    """Whether vLLM's level `function` is known to hold nothing of a schema. GLM's tag holds its keys and enums."""
    return TAGGED.get(name or "") not in (None, "glm_xml")
