"""The rules that a step shows before it is played."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from strictui.model.case import Case
from strictui.model.tools import Tool
from strictui.playground.conversation import Turn
from strictui.report.rules import rule_text
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, child, label
from strictui.util.schema import ValueSchema

_MAX_DEPTH = 3  # of objects and lists within each other, which may lead in a circle
_MAX_FIELDS = 40


@dataclass(frozen=True)
class FieldRule:
    """What a schema asks of one field."""

    name: str
    rule: str
    required: bool


def tools_to_show(case: Case) -> list[Tool]:
    """All that a case offers. Which the model will call is not known, so those that its file points to come first."""
    likely = []
    if (choice := case.params.tool_choice) and choice.name:
        likely.append(choice.name)
    if isinstance(case.settings.expected, list):
        likely += [call.name for call in case.settings.expected]
    with suppress(InputError):  # the demo asks afresh, so it has no need of a file's saved results
        likely += [call.name for result in Turn.from_saved(case, "").results for call in result.calls]
    return [case.tools[name] for name in dict.fromkeys([*likely, *case.tools]) if name in case.tools]


def field_rules(tool: Tool) -> list[FieldRule]:
    """A tool's fields in the schema's order, with those of nested objects in their place."""
    return list(islice(_field_rules(tool.schema, "", 0), _MAX_FIELDS))


def _field_rules(schema: Json, path: str, depth: int) -> Iterable[FieldRule]:
    holder = ValueSchema.at(schema, path)
    for key in holder.declared:
        inner = child(path, key)
        yield FieldRule(label(inner), rule_text(schema, inner) or "anything", key in holder.required)
        if depth < _MAX_DEPTH:
            yield from _field_rules(schema, inner, depth + 1)
    if depth < _MAX_DEPTH and any("items" in node for node in holder.nodes):
        yield from _field_rules(schema, child(path, 0), depth + 1)
