"""The flags under which strict would fail, or silently do nothing."""

import os
from collections.abc import Iterator

from strictui.engine.command import Command
from strictui.engine.concern import Concern
from strictui.engine.flags import EngineFlags

# vLLM 0.35's parsers that have a structural tag, for when the engine has not been asked.
_TAGGED = (
    "deepseek_v3 deepseek_v31 deepseek_v32 deepseek_v4 deepseek_v41 glm45 glm47 granite_toolcall_parser hermes "
    "hy_v4 kimi_k2 kimi_k3 ling3 llama3_json llama4_json longcat mimo minimax_m2 openai plamo3 qwen3_coder "
    "qwen3_json qwen3_xml ripple step3p5 step5"
)
_OWN_GRAMMAR = {
    "beam": None,
    "mistral": "ignores the strict level: it holds only tools marked strict: true, and masks loose calls too",
    "cohere_command3": "builds its own grammar whatever the level, so the loose lane is masked too",
    "cohere_command4": "builds its own grammar whatever the level, so the loose lane is masked too",
    "hf": "cannot enforce: it ignores the level, and refuses strict tools and required calls",
}


def enforcement_concerns(command: Command, known: EngineFlags | None) -> Iterator[Concern]:
    flags = command.flags
    parser = flags.get("tool-call-parser")
    tagged = known.tool_parsers.get(str(parser)) if known else parser in _TAGGED.split()
    if not parser:
        message = "No tool-call-parser is set, so the server will refuse requests that offer tools. Set one."
        yield Concern("warning", "not_enforced", message)
    elif str(parser) in _OWN_GRAMMAR:
        if problem := _OWN_GRAMMAR[str(parser)]:
            yield Concern("warning", "not_enforced", f"The {parser} parser {problem}.")
    elif tagged is False:
        message = f"The {parser} parser cannot enforce: it has no structural tag, so strict will silently do nothing."
        yield Concern("warning", "not_enforced", message)
    config = flags.get("structured-outputs-config")
    backend = config.get("backend") if isinstance(config, dict) else None
    if backend not in (None, "auto", "xgrammar"):
        message = f"The {backend} backend cannot compile tool grammars, so every strict call will fail. Use xgrammar."
        yield Concern("warning", "backend", message, {"structured-outputs-config.backend": "xgrammar"})
    switch = {**os.environ, **command.env}.get("VLLM_ENFORCE_STRICT_TOOL_CALLING", "1")
    if switch.lower() not in ("1", "true"):
        yield Concern("warning", "not_enforced", "VLLM_ENFORCE_STRICT_TOOL_CALLING turns strict off. Unset it.")
    if flags.get("speculative-config"):
        message = (
            "Speculative decoding with strict can fail to advance the grammar, most of all with reasoning, "
            "and some requests then get HTTP 500. X-ray is n/a with it."
        )
        yield Concern("warning", "speculation", message, {"speculative-config": None})
