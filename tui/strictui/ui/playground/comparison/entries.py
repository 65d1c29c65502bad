"""A turn's view as the rows of a table: their order, and what is folded, whatever the width."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from textual.content import Content

from strictui.checks.totals import Totals
from strictui.model.findings import Finding
from strictui.model.result import LaneResult
from strictui.report.calls import CallView, FieldView, LaneCall, ValueView, brief_line, without_repeats
from strictui.report.turn import LaneView, TurnView
from strictui.report.words import NO_NAME, cost, finding_line, totals_text
from strictui.ui.text import ACCENT, MAX_SHOWN, MUTED, WARN, painted, plain
from strictui.util.jsondata import dumps, label
from strictui.util.text import count, one_line

_VALUE_LINES = 2  # while it is folded
_PROSE_LINES = 5
_ANSWER_LINES = 40  # of words that are the whole reply
_LONG_VALUE = 60  # characters
_FEW_ROWS = 8  # up to this many are all in view, and so may stay in their written order
_MAX_FOLDED_FIELDS = 50  # of one call
_CONTEXT = 12  # characters that are kept before the place where two long values part
_MAX_LABEL = 120


@dataclass(frozen=True)
class Said:
    """What one column has in one row: a text, and the findings about it."""

    text: Content = field(default_factory=Content)
    marks: list[Content] = field(default_factory=list)
    telling_from: int = 0  # where the text is shown from, if it is too long to be shown whole


@dataclass(frozen=True)
class TableEntry:
    """One row of the table. `findings` has, for each column, those that the row is about."""

    label: Content
    cells: list[Said]
    rule: str = ""
    findings: list[list[Finding]] = field(default_factory=list)
    call: CallView | None = None
    row: FieldView | None = None
    folded_lines: int | None = _VALUE_LINES  # None for a text that is never folded
    is_problem: bool = False
    is_footnote: bool = False  # about the lanes and not their replies, so it cannot be selected
    is_wide: bool = False  # its texts take the whole width, one under another
    holds_more: bool = False  # than it shows until it is unfolded


def entries_of(turn: TurnView, tally: Totals | None, *, unfolded: bool, raw: bool) -> list[TableEntry]:
    """The rows: what failed, then the calls, then what is long and no problem, then the footnotes."""
    results = [lane.judged.written for lane in turn.lanes]
    calls = turn.calls
    numbered = list(enumerate(calls, 1))
    is_long = sum(len(call.fields) + 1 for call in calls) > _FEW_ROWS
    if is_long:
        numbered.sort(key=lambda pair: not (pair[1].is_faulty or any(each.is_problem for each in pair[1].fields)))

    whole_reply = _whole_reply(turn.lanes)
    entries = [whole_reply] if whole_reply.is_problem else []
    for number, call in numbered:
        name = one_line(call.name, _MAX_LABEL) or NO_NAME
        heading = plain(f"{number} {name}" if len(calls) > 1 else name, f"bold {ACCENT}")
        if raw:
            entries.append(_raw_call(heading, call, results))
        else:
            entries.append(_call(heading, call))
            entries += _fields(call, problems_first=is_long, unfolded=unfolded)
    if not whole_reply.is_problem:
        entries.append(whole_reply)
    entries += _prose(results, unfolded=unfolded, raw=raw)
    entries += _footnotes(turn.lanes, tally)
    return [each for each in entries if each.call or any(cell.text or cell.marks for cell in each.cells)]


def _whole(text: str, style: str = "") -> Content:
    """A text of any length, which the table folds by itself."""
    return Content().join(plain(text[start : start + MAX_SHOWN], style) for start in range(0, len(text), MAX_SHOWN))


def _whole_reply(lanes: list[LaneView]) -> TableEntry:
    """The errors of requests, and the findings about a reply as a whole."""
    findings = [lane.judged.written.findings_of(None) for lane in lanes]
    said = [[*lane.error, *map(finding_line, found)] for lane, found in zip(lanes, findings, strict=True)]
    is_problem = any(line.tone != "note" for lines in said for line in lines)
    cells = [Said(marks=list(map(painted, lines))) for lines in said]
    return TableEntry(plain("reply"), cells, findings=findings, is_problem=is_problem, is_wide=True)


def _call(heading: Content, call: CallView) -> TableEntry:
    findings = [each.findings if each else [] for each in call.lanes]
    cells = [_call_cell(each) for each in call.lanes]
    return TableEntry(
        heading, cells, findings=findings, call=call, folded_lines=_PROSE_LINES, is_problem=call.is_faulty
    )


def _call_cell(lane: LaneCall | None) -> Said:
    """The findings about a whole call, and its text if that cannot be read as fields."""
    if lane is None:
        return Said(plain("○ no such call", MUTED))
    marks = [painted(brief_line(finding, "")) for finding in lane.findings]
    if not lane.is_readable:
        return Said(_whole(lane.call.arguments.strip()), marks)
    return Said(plain("" if lane.call.decoded else "no arguments", MUTED), marks)


def _raw_call(heading: Content, call: CallView, results: list[LaneResult]) -> TableEntry:
    """A call's arguments as the model wrote them, with all its findings."""
    cells = []
    findings = []
    for lane, result in zip(call.lanes, results, strict=True):
        found = result.findings_of(lane.index) if lane else []
        findings.append(found)
        marks = [painted(finding_line(finding)) for finding in without_repeats(found)]
        cells.append(Said(_whole(lane.call.arguments), marks) if lane else _call_cell(None))
    return TableEntry(heading, cells, findings=findings, folded_lines=None)


def _fields(call: CallView, *, problems_first: bool, unfolded: bool) -> Iterator[TableEntry]:
    rows = list(call.fields)
    if problems_first or any(map(_has_long_value, rows)):
        rows.sort(key=lambda row: (not row.is_problem, _has_long_value(row)))
    shown = len(rows) if unfolded else _MAX_FOLDED_FIELDS
    for row in rows[:shown]:
        texts = [_value_text(row, cell, unfolded=unfolded) for cell in row.values]
        start = _parting(texts) if row.differs else 0
        yield TableEntry(
            plain(one_line(label(row.path), _MAX_LABEL) or '""'),
            [_field_cell(cell, text, start) for cell, text in zip(row.values, texts, strict=True)],
            row.rule,
            [cell.findings for cell in row.values],
            call,
            row,
            is_problem=row.is_problem,
        )
    if len(rows) > shown:
        problems = sum(row.is_problem for row in rows[shown:])
        of_them = f", {problems:,} with a problem" if problems else ""
        more = plain(f"{count(len(rows) - shown, 'more field')}{of_them}; z unfolds", WARN if problems else MUTED)
        yield TableEntry(more, [Said() for _ in call.lanes], call=call, is_footnote=True, holds_more=True)


def _has_long_value(row: FieldView) -> bool:
    values = [cell.value for cell in row.values if isinstance(cell.value, str | list | dict)]
    return not row.has_members and any(len(dumps(value)) > _LONG_VALUE for value in values)


def _value_text(row: FieldView, cell: ValueView, *, unfolded: bool) -> str:
    value: Any = cell.value
    if not cell.is_known or cell.is_absent:
        return ""
    if row.has_members:
        return count(len(value), "item" if isinstance(value, list) else "key")
    if unfolded and isinstance(value, str) and "\n" in value:  # such as code, which is read by its lines
        return f'"{value}"'
    return dumps(value)


def _parting(texts: list[str]) -> int:
    """A place a little before that at which some texts first differ."""
    letters = zip(*filter(None, texts), strict=False)
    shared = next((index for index, column in enumerate(letters) if len(set(column)) > 1), 0)
    return shared - _CONTEXT if shared > 2 * _CONTEXT else 0


def _field_cell(value: ValueView, text: str, start: int) -> Said:
    marks = list(map(painted, value.remarks))
    if value.is_absent:
        return Said(plain(value.text(), f"italic {MUTED}"), marks)
    return Said(_whole(text, f"bold {WARN}" if value.differs else ""), marks, start)


def _prose(results: list[LaneResult], *, unfolded: bool, raw: bool) -> Iterator[TableEntry]:
    """The replies' words, their reasoning, and what the lanes got on their way."""
    words = [Said(_whole(result.text if raw else result.text.strip())) for result in results]
    most = _PROSE_LINES if any(result.calls for result in results) else _ANSWER_LINES
    yield TableEntry(plain("words"), words, folded_lines=None if raw else most)

    thoughts = []
    for result in results:
        if unfolded or raw:
            thoughts.append(Said(_whole(result.reasoning.strip(), f"italic {MUTED}")))
        else:
            length = f"{count(len(result.reasoning), 'character')}; z unfolds" if result.reasoning else ""
            thoughts.append(Said(plain(length, MUTED)))
    yield TableEntry(plain("reasoning"), thoughts, folded_lines=None, holds_more=not raw)

    for index in range(max(len(result.steps) for result in results)):
        steps = []
        for result in results:
            step = result.steps[index] if index < len(result.steps) else None
            steps.append(Said(_whole(f"{step.name}: {step.text.strip()}" if step else "", MUTED)))
        yield TableEntry(plain(f"step {index + 1}"), steps, folded_lines=None if raw else _VALUE_LINES, is_wide=True)


def _footnotes(lanes: list[LaneView], tally: Totals | None) -> Iterator[TableEntry]:
    def footnote(name: str, texts: list[str], *, is_wide: bool = False) -> TableEntry:
        cells = [Said(plain(text, MUTED)) for text in texts]
        return TableEntry(plain(name, MUTED), cells, folded_lines=None, is_footnote=True, is_wide=is_wide)

    notes = [lane.notes for lane in lanes]
    for index, note in enumerate(dict.fromkeys(note for lane in notes for note in lane)):
        yield footnote("" if index else "note", [note if note in lane else "" for lane in notes], is_wide=True)
    yield footnote("cost", [cost(lane.result) for lane in lanes])
    if tally and any(counts.tried for counts in tally.lanes.values()):
        yield footnote("so far", [totals_text(tally.lane(lane.result.label)) for lane in lanes])
