"""One box of the meters: figures in its top border and under it, then a chart that stands on the bottom border."""

from collections.abc import Callable
from typing import NamedTuple

from strictui.model.figures import Sample
from strictui.ui.meters.drawing import MeterChart, Period, chart_rows, time_axis
from strictui.ui.meters.rows import DOT, FAINT, SPACE, MeterRow, flowed, padded, split_to_fit, words, wrapped

_FRAME_COLUMNS = 4  # its border and padding
_FRAME_ROWS = 2
_LEAST_CHART_ROWS = 2
_EDGE = ("│", FAINT)
_LINE = ("─", FAINT)


class MeterPanel(NamedTuple):
    """What a box says. The most needed parts and rows come first, because a small box drops the last."""

    title: list[MeterRow]  # parts that do not fit in the border go under the rows
    rows: list[MeterRow]
    chart: MeterChart | None = None
    message: MeterRow | None = None  # why figures are missing
    aside: MeterRow | None = None  # for the border, if it has room to spare


PanelSource = Callable[[int], MeterPanel]  # given the width of its rows


def name(text: str) -> MeterRow:
    """The first part of a title."""
    return [(text, "bold")]


def why_no_probe_figures(sample: Sample) -> MeterRow:
    reason = "the server is lost" if sample.lost else sample.no_probe_because
    return words(f"n/a, because {reason}" if reason else "waiting for a server")


def draw_panel(source: PanelSource, width: int, height: int, period: Period) -> list[MeterRow]:
    """A panel as rows of exactly this size. Its chart has at least half of the height."""
    room = width - _FRAME_COLUMNS
    inner_rows = height - _FRAME_ROWS
    panel = source(room)
    title, left_over = split_to_fit(panel.title, room, DOT)
    title, _ = split_to_fit([title, panel.aside or []], room, DOT)
    rows = [*filter(None, panel.rows), *flowed(left_over, room)]
    chart = panel.chart
    if chart and panel.message and not period.history.has_values(chart.series, period.seconds):
        chart = None  # it would be empty, and the message says why
    if chart:
        message = wrapped(panel.message, room, inner_rows - 1)
        most_rows = inner_rows - max(_LEAST_CHART_ROWS, inner_rows // 2)
        text = [*message, *rows][: max(most_rows, len(message))]
    else:
        text = [*wrapped(panel.message, room, inner_rows), *rows, *[[]] * inner_rows][:inner_rows]
    return _box(title, text, chart, period, width, height)


def _box(
    title: MeterRow, text: list[MeterRow], chart: MeterChart | None, period: Period, width: int, height: int
) -> list[MeterRow]:
    inside = width - 2
    box = [[("╭ ", FAINT), *padded([*title, SPACE], inside - 1, _LINE), ("╮", FAINT)]]
    box += [[("│ ", FAINT), *padded(row, inside - 1), _EDGE] for row in text]
    bottom = padded([], inside, _LINE)
    if chart:
        box += [[_EDGE, *row, _EDGE] for row in chart_rows(chart, period, inside, height - _FRAME_ROWS - len(text))]
        bottom = time_axis(period, inside)
    return [*box, [("╰", FAINT), *bottom, ("╯", FAINT)]]
