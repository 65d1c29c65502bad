"""Writes the flags and parsers of this Python's vLLM to the JSON file that the argument names."""

import argparse
import json
import sys
from typing import Any


def serve_parser() -> Any:
    sys.argv[1:] = ["--help"]  # vLLM builds its help texts only then
    from vllm import platforms

    if platforms.current_platform.is_unspecified():  # an official wheel without a GPU
        from vllm.platforms.cpu import CpuPlatform

        platforms.current_platform = CpuPlatform()
    from vllm.entrypoints.cli.serve import make_arg_parser
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    return make_arg_parser(FlexibleArgumentParser())


def describe(action: argparse.Action) -> dict[str, Any]:
    default = action.default
    names = sorted(action.option_strings, key=lambda name: not name.startswith("--"))
    text = "" if action.help in (None, argparse.SUPPRESS) else str(action.help)
    if action.nargs == 0:
        kind = "switch"
    elif action.nargs in ("+", "*"):
        kind = "list"
    else:
        kind = action.type.__name__ if isinstance(action.type, type) and action.type in (int, float) else "text"
    return {
        "name": names[0].lstrip("-"),
        "aliases": [name.lstrip("-") for name in names[1:]],
        "kind": kind,
        "choices": [str(choice) for choice in action.choices or []],
        "default": default if isinstance(default, bool | int | float | str) else None,
        "help": " ".join(text.replace("%%", "%").split()),
    }


def tool_parsers() -> dict[str, Any]:
    """For each parser, whether it has a structural tag; None when it cannot be loaded."""
    from vllm.tool_parsers import ToolParserManager

    tagged: dict[str, Any] = {}
    for name in ToolParserManager.list_registered():
        try:
            tagged[name] = getattr(ToolParserManager.get_tool_parser(name), "structural_tag_model", None) is not None
        except Exception:
            tagged[name] = None
    return tagged


if __name__ == "__main__":
    destination = sys.argv[1]
    flags = [describe(action) for action in serve_parser()._actions if action.option_strings]
    from vllm.reasoning import ReasoningParserManager

    reasoning = ReasoningParserManager.list_registered()
    with open(destination, "w", encoding="utf-8") as file:
        json.dump({"flags": flags, "tool_parsers": tool_parsers(), "reasoning_parsers": reasoning}, file)
