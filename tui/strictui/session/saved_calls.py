"""Judges calls that were saved from somewhere else."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from strictui.api.reply import ReplyReader
from strictui.checks.shape import judge
from strictui.checks.values import check_values
from strictui.model.case import Case
from strictui.model.reply import Turn
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.util.documents import read_records
from strictui.util.errors import InputError

_SHAPES = 'Give {"name", "arguments"}, an OpenAI tool call, an assistant message or a chat completion.'


def judge_saved(path: Path, tools: list[Tool]) -> Iterator[tuple[str, LaneResult]]:
    offered = Case.of("", tools)
    empty = True
    for place, entry in read_records(path, exact=True):
        empty = False
        result = judge(offered, _turn(entry, place))
        if isinstance(prompt := entry.get("prompt"), str):
            check_values(offered.asking(prompt), result)
        yield place, result
    if empty:
        raise InputError(f"{path}: it holds no calls. {_SHAPES}")


def _turn(entry: Any, place: str) -> Turn:
    reader = ReplyReader(Turn())
    try:
        if "choices" in entry:
            reader.take(entry)
        elif "tool_calls" in entry or entry.get("role") == "assistant":
            reader.take_message(entry)
        elif isinstance(entry.get("function", entry)["name"], str):
            reader.take_message({"tool_calls": [{"arguments": entry.get("input")} | entry]})
        else:
            raise TypeError("a name is text")
    except (TypeError, AttributeError, LookupError, ValueError) as error:
        raise InputError(f"{place}: this is not a call. {_SHAPES}") from error
    return reader.turn
