"""What a step shows of its fields: their rules before it is played, and afterwards the values in which lanes differ."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from operator import eq
from typing import Any

from msgspec import UNSET

from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.playground.conversation import Turn
from strictui.report.calls import CallView, FieldView, rule_text
from strictui.report.turn import LaneView
from strictui.report.words import LEFT_OUT, MARKS, SEVERITY_TONES, Tone, no_xray, word_text
from strictui.report.xray import ForcedChoice, choice_behind, first_forced_choice, why_no_xray
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, child, label, show
from strictui.util.schema import ValueSchema
from strictui.util.text import one_line

_MAX_DEPTH = 3  # of objects and lists within each other, which may lead in a circle
_MAX_FIELDS = 40

_LONGEST_VALUE = 120  # characters
_LEAD = 20  # characters that are kept before the place at which two long values part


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


@dataclass(frozen=True)
class Difference:
    """One thing to show in large type: `before → after`, or `after` alone where there is nothing to set before it."""

    subject: str  # a field, or what else it is about
    before: str | None
    after: str
    tone: Tone
    rule: str = ""
    choice: ForcedChoice | None = None
    note: str = ""  # stands in place of the X-ray's bars

    def __str__(self) -> str:
        before = "" if self.before is None else f"{self.before} → "
        return one_line(f"{self.subject} {before}{self.after}", 400)


def differences(turn: Turn) -> list[Difference]:
    """Strict against loose, the worst first. There is none where strict failed, or there is nothing to point at."""
    if turn.results[-1].error:
        return []
    found = sorted(_of_fields(turn), key=lambda difference: difference.tone not in ("warning", "bad"))
    return found or list(_of_whole_reply(turn))


def _of_fields(turn: Turn) -> Iterator[Difference]:
    first = turn.results[0]
    for call in turn.view.calls:
        own = call.lanes[-1]
        if own is None or (first.calls and call.name not in first.calls_by_tool):
            continue  # the lanes called different tools, which matters more than any field
        for field in call.fields:
            value = field.values[-1]
            if not field.has_members and value.is_known and (value.differs or value.fault):
                place = f", in call {own.index + 1}" if len(turn.results[-1].calls) > 1 else ""
                yield _of_field(turn.view.lanes[-1], call, field, label(field.path) + place)


def _of_field(lane: LaneView, call: CallView, field: FieldView, subject: str) -> Difference:
    value = field.values[-1]
    before, after = (
        _written_pair(field.values[0].value, value.value) if value.differs else (None, _written(value.value))
    )
    finding = value.fault
    if finding or value.is_harmed:
        tone = SEVERITY_TONES[finding.severity] if finding else "warning"
    else:
        tone = "good" if lane.judged.effect == "helped" else "unknown"

    note = _no_token(lane.result, "The X-ray ties no forced token to this value.")
    if finding:
        fault = f"{MARKS[finding.severity]} {finding.message}."
        note = f"{fault} {note}" if finding.severity == "warning" else fault
    return Difference(subject, before, after, tone, field.rule, choice_behind(lane, call, field), note)


def _of_whole_reply(turn: Turn) -> Iterator[Difference]:
    first, last = turn.results[0], turn.results[-1]
    note = _no_token(last, "The X-ray shows that the mask forced no token.")
    shown = partial(Difference, tone=turn.view.summary.tone, choice=first_forced_choice(turn.case, last), note=note)
    if first.calls and last.calls and first.calls_by_tool.keys() != last.calls_by_tool.keys():
        yield shown("the tool", ", ".join(first.calls_by_tool), ", ".join(last.calls_by_tool))
    elif first.calls and last.calls and len(first.calls) != len(last.calls):
        yield shown("the calls", str(len(first.calls)), str(len(last.calls)))
    elif first.word != last.word and not first.error:
        yield shown("the reply", word_text(first.word), word_text(last.word))
    elif turn.judged.lanes[-1].harms or last.has("steered"):  # with no loose reply, the X-ray alone shows these
        yield shown("the reply", None, word_text(last.word))


def _no_token(result: LaneResult, sentence: str) -> str:
    """`sentence` says that nothing was forced, which only an X-ray can show."""
    why = why_no_xray(result)
    return no_xray(why) if why else sentence


def _written(value: Any, *, quoted: bool = False) -> str:
    """A value for the room. A string loses its quotes, unless it could not be read rightly without them."""
    if value is UNSET:
        return LEFT_OUT
    text = show(value, _LONGEST_VALUE)
    is_plain = isinstance(value, str) and value.isprintable() and value == value.strip() and value not in ("", LEFT_OUT)
    return value if is_plain and not quoted and len(text) < _LONGEST_VALUE else text


def _written_pair(before: Any, after: Any) -> tuple[str, str]:
    """Two values, written so that what differs can be seen."""
    if isinstance(before, str) and isinstance(after, str):
        if max(len(before), len(after)) >= _LONGEST_VALUE - len('""'):
            shared = sum(1 for _ in takewhile(bool, map(eq, before, after)))
            if shared > _LEAD:
                return _written("…" + before[shared - _LEAD :]), _written("…" + after[shared - _LEAD :])
        return _written(before), _written(after)
    changed_type = before is not UNSET and after is not UNSET
    return _written(before, quoted=changed_type), _written(after, quoted=changed_type)
