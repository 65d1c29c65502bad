"""What stands under the grid: each column's calls for the selected prompt, or what a row of totals means."""

from textual.content import Content

from strictui.playground.conversation import Turn
from strictui.report.calls import DIFFERS, ValueView
from strictui.report.turn import LaneView, TurnView
from strictui.report.words import MARKS
from strictui.runs.pins.contrast import described
from strictui.ui.pins.figures import Figure
from strictui.ui.pins.grid import PinColumn, padded
from strictui.ui.text import ACCENT, BAD, MUTED, SEVERITY, lines, painted, plain, within
from strictui.util.jsondata import label
from strictui.util.text import one_line

_NAME_WIDTH = 4  # cells, for "now" and a gap
_MAX_FIELDS = 40  # of one call; no line could show more
_MAX_ERROR = 400  # characters
_DIFFERS = plain(f"{DIFFERS} ", f"bold {ACCENT}")


def figure_detail(figure: Figure, columns: list[PinColumn]) -> Content:
    """What a figure means, and each column's whole set-up."""
    setups = [_name(column) + plain(described(column.pin), MUTED) for column in columns]
    return lines([plain(figure.meaning), *setups])


def prompt_detail(key: str, first: PinColumn, columns: list[PinColumn], width: int, *, is_brief: bool) -> Content:
    """For each column that has the prompt, its lanes' calls, and a line on what happened unless it `is_brief`."""
    shown = []
    for column in columns:
        turn = column.pin.turns.get(key)
        if turn is None:
            continue
        rows = _lane_lines(turn, None if column is first else first.pin.turns.get(key), width - _NAME_WIDTH)
        if not is_brief:
            rows.insert(0, within(painted(turn.view.summary), width - _NAME_WIDTH))
        shown.append(_name(column) + rows[0])
        shown += [row.pad_left(_NAME_WIDTH) for row in rows[1:]]
    return lines(shown)


def _name(column: PinColumn) -> Content:
    return padded(plain(column.name, "bold"), _NAME_WIDTH)


def _lane_lines(turn: Turn, first: Turn | None, width: int) -> list[Content]:
    lane_width = max(len(result.label) for result in turn.results) + 2
    shown = []
    for judged in turn.judged.lanes:
        start = padded(plain(judged.label, MUTED), lane_width)
        if judged.result.error:  # it says why, so it wraps where a call is cut
            shown.append(start + plain(one_line(judged.result.error, _MAX_ERROR), BAD))
            continue
        before = first.judged.lane(judged.label) if first else None
        beside = TurnView.of(before, judged) if before and not before.result.error else TurnView.of(judged)
        for answer in _answer_lines(beside.lanes[-1]):
            shown.append(within(start + answer, width))
            start = Content(" " * start.cell_length)
    return shown


def _answer_lines(lane: LaneView) -> list[Content]:
    """A line for each call, or else for the reply's words. Values that differ from the first pin's lead."""
    if not lane.result.calls:
        return [plain(one_line(lane.gist), "italic")]
    shown = []
    for call in lane.turn.calls:
        own = call.lanes[-1]
        if own is None:
            shown.append(_DIFFERS + plain(f"no call to {call.name}", f"bold {ACCENT}"))
            continue
        parts = [(_DIFFERS if call.lanes[0] is None else Content()) + plain(call.name, "bold")]
        if not own.is_readable:
            parts.append(plain(one_line(own.call.arguments), BAD))
        values = sorted(call.values_of(lane.index), key=lambda value: (not value.differs, not value.findings))
        shown.append(Content("  ").join([*parts, *map(_field, values[:_MAX_FIELDS])]))
    return shown


def _field(value: ValueView) -> Content:
    text = plain(f"{label(value.path)} ", MUTED) + plain(value.text(), "bold" if value.differs else "")
    if value.fault:
        text += plain(f" {MARKS[value.fault.severity]}", SEVERITY[value.fault.severity])
    return _DIFFERS + text if value.differs else text
