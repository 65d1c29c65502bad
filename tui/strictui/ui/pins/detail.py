"""What stands under the grid: each column's calls for the selected prompt, or what a row of totals means."""

from msgspec import UNSET
from textual.content import Content

from strictui.checks.summary import summarise
from strictui.checks.turn.alignment import Row, align, worst_severity
from strictui.checks.turn.judged import JudgedLane
from strictui.model.findings import MARKS
from strictui.session.conversation import Turn
from strictui.session.pins.setups import described
from strictui.ui.pins.figures import Figure
from strictui.ui.pins.grid import Column, padded
from strictui.ui.text import ACCENT, BAD, MUTED, SEVERITY, TONE, lines, plain, within
from strictui.util.jsondata import label, show
from strictui.util.text import one_line

_NAME_WIDTH = 4  # cells, for "now" and a gap
_MAX_FIELDS = 40  # of one call; no line could show more
_MAX_ERROR = 400  # characters


def figure_detail(figure: Figure, columns: list[Column]) -> Content:
    """What a figure means, and each column's whole set-up."""
    setups = [_name(column) + plain(described(column.pin.origin.setup), MUTED) for column in columns]
    return lines([plain(figure.meaning), *setups])


def prompt_detail(key: str, first: Column, columns: list[Column], width: int, *, is_brief: bool) -> Content:
    """For each column that has the prompt, its lanes' calls, and a line on what happened unless it `is_brief`."""
    shown = []
    for column in columns:
        turn = column.pin.turns.get(key)
        if turn is None:
            continue
        rows = _lane_lines(turn, None if column is first else first.pin.turns.get(key), width - _NAME_WIDTH)
        if not is_brief:
            summary = summarise(turn.judged)
            rows.insert(0, within(plain(f"{summary.mark} {summary.sentence}", TONE[summary.tone]), width - _NAME_WIDTH))
        shown.append(_name(column) + rows[0])
        shown += [row.pad_left(_NAME_WIDTH) for row in rows[1:]]
    return lines(shown)


def _name(column: Column) -> Content:
    return padded(plain(column.name, "bold"), _NAME_WIDTH)


def _lane_lines(turn: Turn, first: Turn | None, width: int) -> list[Content]:
    lane_width = max(len(result.label) for result in turn.results) + 2
    shown = []
    for lane in turn.judged.lanes:
        result = lane.result
        start = padded(plain(result.label, MUTED), lane_width)
        if result.error:  # it says why, so it wraps where a call is cut
            shown.append(start + plain(one_line(result.error, _MAX_ERROR), BAD))
            continue
        for answer in _answer_lines(lane, first.judged.lane(lane.label) if first else None):
            shown.append(within(start + answer, width))
            start = Content(" " * start.cell_length)
    return shown


def _answer_lines(lane: JudgedLane, first: JudgedLane | None) -> list[Content]:
    """A line for each call, or else for the reply's words. Fields that differ from `first`, or have a fault, lead."""
    if not lane.result.calls:
        return [plain(one_line(lane.result.text) or "The reply is empty.", "italic")]
    shown = []
    for call in align([first, lane] if first else [lane]):
        own = call.lanes[-1]
        if own is None:
            shown.append(plain(f"≠ no call to {call.name}", f"bold {ACCENT}"))
            continue
        name = plain(call.name, "bold")
        if first and not first.result.error and call.lanes[0] is None:
            name = plain("≠ ", f"bold {ACCENT}") + name
        if not own.is_readable:
            shown.append(name + plain(f"  {one_line(own.call.arguments)}", BAD))
            continue
        rows = sorted(call.rows, key=lambda row: (not row.differs, not row.cells[-1].findings))
        shown.append(Content("  ").join([name, *filter(None, map(_field, rows[:_MAX_FIELDS]))]))
    return shown


def _field(row: Row) -> Content:
    """The last lane's value of a field."""
    cell = row.cells[-1]
    if row.has_members or (cell.value is UNSET and not (row.differs or cell.findings)):
        return Content()
    parts = [plain("≠ ", f"bold {ACCENT}")] if row.differs else []
    parts.append(plain(f"{label(row.path)} ", MUTED))
    parts.append(plain("left out" if cell.value is UNSET else show(cell.value), "bold" if row.differs else ""))
    severity = worst_severity(cell.findings)
    if severity and severity != "note":
        parts.append(plain(f" {MARKS[severity]}", SEVERITY[severity]))
    return Content.assemble(*parts)
