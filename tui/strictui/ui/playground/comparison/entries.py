"""What the comparison says, row by row, whatever the width at which it is shown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from msgspec import UNSET
from textual.content import Content

from strictui.checks.totals import Totals
from strictui.checks.turn.alignment import AlignedCall, Cell, LaneCall, Row, align
from strictui.checks.turn.changes import group_equal
from strictui.checks.turn.judged import JudgedLane
from strictui.model.findings import MARKS, Finding
from strictui.model.result import LaneResult
from strictui.report.totals import totals_text
from strictui.session.conversation import Turn
from strictui.ui.playground.lane_text import finding_text, left_to_validation, without_repeats
from strictui.ui.text import ACCENT, BAD, MAX_SHOWN, MUTED, SEVERITY, WARN, plain
from strictui.util.jsondata import dumps, label, show
from strictui.util.text import count, one_line

_VALUE_LINES = 2  # while it is folded
_PROSE_LINES = 5
_ANSWER_LINES = 40  # of words that are the whole reply
_LONG_VALUE = 60  # characters
_FEW_ROWS = 8  # up to this many are all in view, and so may stay in their written order
_MAX_FOLDED_FIELDS = 50  # of one call
_CONTEXT = 12  # characters that are kept before the place where two long values part
_MAX_LABEL = 120
_END_OF_CLAUSE = re.compile("[;,] ")
# A cell has a word or two for these. The X-ray under a selected field has their whole message.
_BRIEFLY = {
    "forced": "forced",
    "steered": "steered",
    "unexplained": "forced, effect unknown",
    "dropped_key": "key dropped",
    "repaired": "repaired",
    "double_encoded": "JSON in a string",
}
# The messages of these keywords would only repeat the rule that stands beside them.
_BROKEN_RULES = {"enum": "not a listed value", "pattern": "breaks the pattern"}


@dataclass(frozen=True)
class Column:
    """One lane's answer. A turn that was repeated has a column for each different answer of a lane."""

    name: str
    lane: JudgedLane
    share: str = ""  # of the repeats that gave this answer
    is_cure: bool = False  # its call is invalid because a fix worked

    @property
    def result(self) -> LaneResult:
        """With the calls that a guard held back, so that they can be seen beside the others."""
        return self.lane.written


@dataclass(frozen=True)
class Said:
    """What one column has in one row: a text, and the findings about it."""

    text: Content = field(default_factory=Content)
    marks: list[Content] = field(default_factory=list)
    telling_from: int = 0  # where the text is shown from, if it is too long to be shown whole


@dataclass(frozen=True)
class Entry:
    """One row of the table. `findings` has, for each column, those that the row is about."""

    label: Content
    cells: list[Said]
    rule: str = ""
    findings: list[list[Finding]] = field(default_factory=list)
    call: AlignedCall | None = None
    row: Row | None = None
    folded_lines: int | None = _VALUE_LINES  # None for a text that is never folded
    is_problem: bool = False
    is_footnote: bool = False  # about the lanes and not their replies, so it cannot be selected
    is_wide: bool = False  # its texts take the whole width, one under another
    holds_more: bool = False  # than it shows until it is unfolded


def columns_of(turn: Turn) -> list[Column]:
    """A turn's columns. The commonest answer of a repeated lane comes first."""
    if not turn.repeats:
        is_cure = turn.conclusion is not None and turn.conclusion.is_invalid_as_intended
        lanes = turn.judged.lanes
        return [Column(lane.label, lane, is_cure=is_cure and lane is lanes[-1]) for lane in lanes]
    columns = []
    for repeats in zip(*(each.lanes for each in turn.rounds), strict=False):
        groups = group_equal(repeats, lambda lane: lane.result)
        for number, group in enumerate(groups, 1):
            name = group[0].label if len(groups) == 1 else f"{group[0].label} #{number}"
            columns.append(Column(name, group[0], f"{len(group)} of {len(repeats)}"))
    return columns


def entries_of(columns: list[Column], tally: Totals | None, *, unfolded: bool, raw: bool) -> list[Entry]:
    """The rows: what failed, then the calls, then what is long and no problem, then the footnotes."""
    results = [column.result for column in columns]
    calls = align([column.lane for column in columns])
    numbered = list(enumerate(calls, 1))
    is_long = sum(len(call.rows) + 1 for call in calls) > _FEW_ROWS
    if is_long:
        numbered.sort(key=lambda pair: not _has_problem(pair[1]))

    whole_reply = _whole_reply(results)
    entries = [whole_reply] if whole_reply.is_problem else []
    for number, call in numbered:
        name = one_line(call.name, _MAX_LABEL) or "no name"
        heading = plain(f"{number} {name}" if len(calls) > 1 else name, f"bold {ACCENT}")
        if raw:
            entries.append(_raw_call(heading, call, results))
        else:
            entries.append(_call(heading, call))
            entries += _fields(call, problems_first=is_long, unfolded=unfolded)
    if not whole_reply.is_problem:
        entries.append(whole_reply)
    entries += _prose(results, unfolded=unfolded, raw=raw)
    entries += _footnotes(results, tally)
    return [each for each in entries if each.call or any(cell.text or cell.marks for cell in each.cells)]


def is_abridged(finding: Finding) -> bool:
    """Whether a cell leaves out something of a finding's message."""
    return finding.code in _BRIEFLY or finding.severity == "note"


def _has_problem(call: AlignedCall) -> bool:
    return _is_faulty(call) or any(row.is_problem for row in call.rows)


def _is_faulty(call: AlignedCall) -> bool:
    """Whether a call as a whole is missing from a lane, or has more than a note there."""
    return any(each is None or _any_grave(each.findings) for each in call.lanes)


def _any_grave(findings: list[Finding]) -> bool:
    return any(finding.severity != "note" for finding in findings)


def _whole(text: str, style: str = "") -> Content:
    """A text of any length, which the table folds by itself."""
    return Content().join(plain(text[start : start + MAX_SHOWN], style) for start in range(0, len(text), MAX_SHOWN))


def _whole_reply(results: list[LaneResult]) -> Entry:
    """The errors of requests, and the findings about a reply as a whole."""
    findings = [result.findings_of(None) for result in results]
    cells = []
    for result, found in zip(results, findings, strict=True):
        error = [plain(f"! {result.error}", BAD)] if result.error else []
        cells.append(Said(marks=error + [finding_text(finding) for finding in found]))
    is_problem = any(result.error for result in results) or any(map(_any_grave, findings))
    return Entry(plain("reply"), cells, findings=findings, is_problem=is_problem, is_wide=True)


def _call(heading: Content, call: AlignedCall) -> Entry:
    findings = [each.findings if each else [] for each in call.lanes]
    cells = [_call_cell(each) for each in call.lanes]
    return Entry(heading, cells, findings=findings, call=call, folded_lines=_PROSE_LINES, is_problem=_is_faulty(call))


def _call_cell(lane: LaneCall | None) -> Said:
    """The findings about a whole call, and its text if that cannot be read as fields."""
    if lane is None:
        return Said(plain("○ no such call", MUTED))
    marks = [_mark(finding, "") for finding in lane.findings]
    if not lane.is_readable:
        return Said(_whole(lane.call.arguments.strip()), marks)
    return Said(plain("" if lane.call.decoded else "no arguments", MUTED), marks)


def _raw_call(heading: Content, call: AlignedCall, results: list[LaneResult]) -> Entry:
    """A call's arguments as the model wrote them, with all its findings."""
    cells = []
    findings = []
    for lane, result in zip(call.lanes, results, strict=True):
        found = result.findings_of(lane.index) if lane else []
        findings.append(found)
        marks = [finding_text(finding) for finding in without_repeats(found)]
        cells.append(Said(_whole(lane.call.arguments), marks) if lane else _call_cell(None))
    return Entry(heading, cells, findings=findings, folded_lines=None)


def _fields(call: AlignedCall, *, problems_first: bool, unfolded: bool) -> Iterator[Entry]:
    rows = list(call.rows)
    if problems_first or any(map(_has_long_value, rows)):
        rows.sort(key=lambda row: (not row.is_problem, _has_long_value(row)))
    shown = len(rows) if unfolded else _MAX_FOLDED_FIELDS
    for row in rows[:shown]:
        texts = [_value_text(row, cell, unfolded=unfolded) for cell in row.cells]
        start = _parting(texts) if row.differs else 0
        yield Entry(
            plain(one_line(label(row.path), _MAX_LABEL) or '""'),
            [_field_cell(row, cell, text, start) for cell, text in zip(row.cells, texts, strict=True)],
            row.rule,
            [cell.findings for cell in row.cells],
            call,
            row,
            is_problem=row.is_problem,
        )
    if len(rows) > shown:
        problems = sum(row.is_problem for row in rows[shown:])
        of_them = f", {problems:,} with a problem" if problems else ""
        more = plain(f"{count(len(rows) - shown, 'more field')}{of_them}; z unfolds", WARN if problems else MUTED)
        yield Entry(more, [Said() for _ in call.lanes], call=call, is_footnote=True, holds_more=True)


def _has_long_value(row: Row) -> bool:
    values = [cell.value for cell in row.cells if isinstance(cell.value, str | list | dict)]
    return not row.has_members and any(len(dumps(value)) > _LONG_VALUE for value in values)


def _value_text(row: Row, cell: Cell, *, unfolded: bool) -> str:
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


def _field_cell(row: Row, cell: Cell, text: str, start: int) -> Said:
    findings = without_repeats(cell.findings)
    marks = [_mark(finding, row.path, cell.value) for finding in findings if finding not in cell.models_own]
    if len(marks) < len(findings):
        marks.append(plain("= the model's doing", MUTED))
    if cell.differs and not _any_grave(cell.findings):
        marks.insert(0, plain("≠ differs", WARN))
    if cell.is_absent:
        return Said(plain("left out", f"italic {MUTED}"), marks)
    return Said(_whole(text, f"bold {WARN}" if cell.differs else ""), marks, start)


def _mark(finding: Finding, path: str, value: Any = UNSET) -> Content:
    """A finding, for the cell of the value at `path`. It repeats neither that value nor its place."""
    if finding.path and finding.path != path:
        return finding_text(finding)
    keyword = (finding.schema_path or "").rpartition("/")[2]
    message = _BRIEFLY.get(finding.code) or _BROKEN_RULES.get(keyword) or finding.message
    if value is not UNSET:
        message = message.removeprefix(f"{show(value)} ")
    if finding.severity == "note":
        message = _END_OF_CLAUSE.split(message)[0]
    return plain(f"{MARKS[finding.severity]} {message.removeprefix('is ')}", SEVERITY[finding.severity])


def _prose(results: list[LaneResult], *, unfolded: bool, raw: bool) -> Iterator[Entry]:
    """The replies' words, their reasoning, and what the lanes got on their way."""
    words = [Said(_whole(result.text if raw else result.text.strip())) for result in results]
    most = _PROSE_LINES if any(result.calls for result in results) else _ANSWER_LINES
    yield Entry(plain("words"), words, folded_lines=None if raw else most)

    thoughts = []
    for result in results:
        if unfolded or raw:
            thoughts.append(Said(_whole(result.reasoning.strip(), f"italic {MUTED}")))
        else:
            length = f"{count(len(result.reasoning), 'character')}; z unfolds" if result.reasoning else ""
            thoughts.append(Said(plain(length, MUTED)))
    yield Entry(plain("reasoning"), thoughts, folded_lines=None, holds_more=not raw)

    for index in range(max(len(result.steps) for result in results)):
        steps = []
        for result in results:
            step = result.steps[index] if index < len(result.steps) else None
            steps.append(Said(_whole(f"{step.name}: {step.text.strip()}" if step else "", MUTED)))
        yield Entry(plain(f"step {index + 1}"), steps, folded_lines=None if raw else _VALUE_LINES, is_wide=True)


def _footnotes(results: list[LaneResult], tally: Totals | None) -> Iterator[Entry]:
    def footnote(name: str, texts: list[str], *, is_wide: bool = False) -> Entry:
        cells = [Said(plain(text, MUTED)) for text in texts]
        return Entry(plain(name, MUTED), cells, folded_lines=None, is_footnote=True, is_wide=is_wide)

    notes = [_notes(result) for result in results]
    for index, note in enumerate(dict.fromkeys(note for lane in notes for note in lane)):
        yield footnote("" if index else "note", [note if note in lane else "" for lane in notes], is_wide=True)
    yield footnote("cost", [result.cost for result in results])
    if tally and any(counts.tried for counts in tally.lanes.values()):
        yield footnote("so far", [totals_text(tally.lane(result.label)) for result in results])


def _notes(result: LaneResult) -> list[str]:
    refusal = ["Typed leaves this to your agent."] if left_to_validation(result) else []
    return refusal + result.all_caveats
