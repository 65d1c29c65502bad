"""Evaluates calls that were saved from somewhere else."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from strictui.api import chat
from strictui.api.saved_replies import SHAPES, saved_replies
from strictui.lanes.base import Answer
from strictui.model.case import Case
from strictui.model.reply import Reply
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.session.evaluate import Observation, evaluate
from strictui.util.errors import InputError


def evaluate_saved(path: Path, tools: list[Tool]) -> Iterator[tuple[str, Case, LaneResult]]:
    """The place, case and result of each entry of a file. One that has a `prompt` has its values checked too."""
    unusable = {tool.name for tool in tools if tool.problem}
    empty = True
    for place, reply, prompt in saved_replies(path):
        empty = False
        case = chat.new_case(prompt, tools)
        for choice_place, choice in _choices(reply, place):
            for part in _parts(choice, unusable):
                yield choice_place, case, evaluate(case, Observation(Answer(part), attempts=[]))
    if empty:
        raise InputError(f"{path}: it holds no calls. {SHAPES}")


def _choices(reply: Reply, place: str) -> list[tuple[str, Reply]]:
    if not reply.other_choices:
        return [(place, reply)]
    choices = [replace(reply, other_choices=[]), *reply.other_choices]
    return [(f"{place}, choice {number}", choice) for number, choice in enumerate(choices, 1)]


def _parts(reply: Reply, unusable: set[str]) -> list[Reply]:
    """A reply, in two parts if it also calls tools that cannot be used, so that its other calls are still judged."""
    judged = [call for call in reply.calls if call.name not in unusable]
    unjudged = [call for call in reply.calls if call.name in unusable]
    if not judged or not unjudged:
        return [reply]
    return [replace(reply, calls=judged), Reply(calls=unjudged)]
