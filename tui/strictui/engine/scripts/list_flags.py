"""Writes the flags and parsers of this Python's vLLM to the JSON file that the argument names."""

import argparse
import json
import sys
from typing import Any


def serve_parser() -> Any:
    """The argument parser of `vllm serve`."""
    sys.argv[1:] = ["--help"]  # vLLM builds its help texts only then
    from vllm import platforms

    if platforms.current_platform.is_unspecified():  # an official wheel without a GPU
        from vllm.platforms.cpu import CpuPlatform

        platforms.current_platform = CpuPlatform()
    from vllm.entrypoints.cli.serve import make_arg_parser
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    return make_arg_parser(FlexibleArgumentParser())


def kind_of(action: argparse.Action) -> str:
    if action.nargs == 0:
        return "switch"
    if action.nargs in ("+", "*"):
        return "list"
    if action.type is int:
        return "int"
    if action.type is float:
        return "float"
    return "text"


def describe(action: argparse.Action) -> dict[str, Any]:
    """One flag, as the app's `Flag` reads it. Its name is its first spelling with two dashes."""
    default = action.default
    spellings = sorted(action.option_strings, key=lambda spelling: not spelling.startswith("--"))
    name, *aliases = [spelling.lstrip("-") for spelling in spellings]
    text = "" if action.help in (None, argparse.SUPPRESS) else str(action.help)
    return {
        "name": name,
        "aliases": aliases,
        "kind": kind_of(action),
        "choices": [str(choice) for choice in action.choices or []],
        "default": default if isinstance(default, bool | int | float | str) else None,
        "help": " ".join(text.replace("%%", "%").split()),
    }


def tool_parsers() -> dict[str, bool | None]:
    """For each parser, whether it has a structural tag; None when it cannot be loaded."""
    from vllm.tool_parsers import ToolParserManager

    tagged: dict[str, bool | None] = {}
    for name in ToolParserManager.list_registered():
        try:
            parser = ToolParserManager.get_tool_parser(name)
            tagged[name] = getattr(parser, "structural_tag_model", None) is not None
        except Exception:
            tagged[name] = None
    return tagged


def reasoning_parsers() -> list[str]:
    from vllm.reasoning import ReasoningParserManager

    return list(ReasoningParserManager.list_registered())


def main(destination: str) -> None:
    flags = [describe(action) for action in serve_parser()._actions if action.option_strings]
    listing = {"flags": flags, "tool_parsers": tool_parsers(), "reasoning_parsers": reasoning_parsers()}
    with open(destination, "w", encoding="utf-8") as file:
        json.dump(listing, file)


if __name__ == "__main__":
    main(sys.argv[1])
