"""Lets one request choose its strict level, with the prompt left as it is."""

from types import ModuleType
from typing import Any

from . import patching
from .patching import Method
from .protocol import LEVEL_KEY


def install() -> None:
    patching.when_imported("vllm.parser.abstract_parser", "level", _patch)


def _patch(module: ModuleType) -> None:
    levels = {"function": module.ToolStrictLevel.FUNCTION, "parameter": module.ToolStrictLevel.PARAMETER}
    _ = module.DelegatingParser.tool_strict_level  # without it, setting a level would silently do nothing

    def wrapper_for(original: Method) -> Method:
        def apply_structural_tag(parser: Any, *args: Any, **kwargs: Any) -> Any:
            try:
                request = args[0] if args else kwargs["request"]
                extra_arguments = getattr(request, "vllm_xargs", None) or {}
                level = extra_arguments.get(LEVEL_KEY)
                if level == "off":
                    return request
                if isinstance(level, str) and level in levels:
                    parser.tool_strict_level = levels[level]  # each request has its own parser
            except Exception as error:
                patching.report("level", error)
            return original(parser, *args, **kwargs)

        return apply_structural_tag

    patching.wrap("level", module.DelegatingParser, "_apply_structural_tag", wrapper_for)
