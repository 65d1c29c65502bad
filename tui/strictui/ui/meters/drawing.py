"""What the meters are drawn with: rows of styled text, and braille charts with their scale and their time axis.

Rows are plain lists, which cost far less to build and compare than Textual's Content.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from strictui.session.history import History, Series
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN, chopped
from strictui.util.scales import round_up, scale_label
from strictui.util.text import one_line, printable

StyledSpan = tuple[str, str]  # a text and its style
MeterRow = list[StyledSpan]

FAINT = "$foreground 35%"
SPACE: StyledSpan = (" ", "")
GAP: StyledSpan = ("  ", "")
DOT: StyledSpan = (" · ", MUTED)
_LEAST_BAR = 3  # cells


class Thresholds(NamedTuple):
    """The values from which a figure is yellow and red."""

    high: float
    critical: float

    def style(self, value: float) -> str:
        if value >= self.critical:
            return BAD
        return WARN if value >= self.high else GOOD


def figure(value: str, name: str = "", unit: str = "", style: str = "") -> MeterRow:
    """A value in bold, between its name and its unit."""
    row = [(value, f"bold {style}".rstrip())]
    if name:
        row.insert(0, (f"{name} ", MUTED))
    if unit:
        row.append((unit, MUTED))
    return row


def judged(text: str, value: float | None, thresholds: Thresholds, name: str = "", unit: str = "") -> MeterRow:
    """A figure that is coloured once it is high, and has a warning sign once it is critical."""
    if value is None or value < thresholds.high:
        return figure(text, name, unit)
    sign = "⚠ " if value >= thresholds.critical else ""
    return figure(sign + text, name, unit, thresholds.style(value))


def number(value: float | None, unit: str = "") -> str:
    return "n/a" if value is None else f"{value:.0f}{unit}"


def words(text: str, style: str = MUTED) -> MeterRow:
    """Text that may come from a server, made safe."""
    return [(printable(one_line(text)), style)] if text else []


def width_of(row: MeterRow) -> int:
    return sum([cell_len(text) for text, _ in row])


def padded(row: MeterRow, width: int, fill: StyledSpan = SPACE) -> MeterRow:
    glyph, style = fill
    room = width - width_of(row)
    return [*row, (glyph * room, style)] if room > 0 else row


def joined(parts: Iterable[MeterRow], gap: StyledSpan = GAP) -> MeterRow:
    row: MeterRow = []
    for part in filter(None, parts):
        row += [gap, *part] if row else part
    return row


def split_to_fit(parts: Iterable[MeterRow], width: int, gap: StyledSpan = GAP) -> tuple[MeterRow, list[MeterRow]]:
    """A row of as many whole parts as fit, and the parts that are left over."""
    kept = []
    left_over = []
    room = width + len(gap[0])  # the first part needs no gap
    for part in filter(None, parts):
        needed = width_of(part) + len(gap[0])
        if needed <= room:
            kept.append(part)
            room -= needed
        else:
            left_over.append(part)
    return joined(kept, gap), left_over


def flowed(parts: Iterable[MeterRow], width: int, gap: StyledSpan = GAP) -> list[MeterRow]:
    """Rows that hold the parts whole and in order. A part that is wider than a row is left out."""
    rows: list[MeterRow] = []
    for part in parts:
        if not 0 < width_of(part) <= width:
            continue
        if rows and width_of(longer := [*rows[-1], gap, *part]) <= width:
            rows[-1] = longer
        else:
            rows.append(part)
    return rows


def wrapped(message: MeterRow | None, width: int, most_rows: int) -> list[MeterRow]:
    """A message of one style, broken between its words. It ends in an ellipsis if it needs more rows."""
    if not message:
        return []
    text, style = message[0]
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(longer := f"{lines[-1]} {word}") <= width:
            lines[-1] = longer
        else:
            lines += chopped(word, width)
    if len(lines) > most_rows:
        rest = " ".join(lines[most_rows - 1 :])
        lines[most_rows - 1 :] = [set_cell_size(rest, width - 1).rstrip() + "…"]
    return [[(line, style)] for line in lines]


def shared_out(amounts: Sequence[float], total: float, cells: int) -> list[int]:
    """The cells that each amount takes of a bar that is full at `total`. Any amount above zero takes at least one."""
    lengths = [max(1, int(min(1, amount / total) * cells + 1e-9)) if amount > 0 else 0 for amount in amounts]
    while sum(lengths) > cells:
        lengths[lengths.index(max(lengths))] -= 1
    return lengths


def gauge(
    name: str, parts: Sequence[tuple[float, StyledSpan]], total: float | None, value: MeterRow, width: int
) -> MeterRow:
    """A name, a bar of some parts of `total`, and a value. Where room is short the name goes first, then the bar."""
    label = [(f"{name} ", MUTED)] if name else []
    cells = width - width_of(value) - 1
    if total is None or total <= 0 or cells < _LEAST_BAR:
        return split_to_fit([[*label, *value]], width)[0]
    if cells - width_of(label) < 2 * _LEAST_BAR:
        label = []
    cells -= width_of(label)
    lengths = shared_out([amount for amount, _ in parts], total, cells)
    bar = [(glyph * length, style) for (_, (glyph, style)), length in zip(parts, lengths, strict=True) if length]
    return [*label, *padded(bar, cells, ("·", FAINT)), SPACE, *value]


# Braille charts over time, with their scale and their time axis.

SCALE_COLUMNS = 5  # a label and its tick
TURN: StyledSpan = ("▲", f"bold {ACCENT}")
BUSY: StyledSpan = ("━", ACCENT)
REST_STYLE = "$text-accent"  # of what a chart's `part` leaves over
_BRAILLE = 0x2800
_DOTS_A_ROW = 4
# The bits of a braille cell for a column of 0 to 4 dots, from the bottom up.
_LEFT_DOTS = (0, 0x40, 0x44, 0x46, 0x47)
_RIGHT_DOTS = (0, 0x80, 0xA0, 0xB0, 0xB8)
_ROWS_FOR_A_MIDDLE_LABEL = 5
_CELLS_FOR_A_MIDDLE_TIME = 28


class Period(NamedTuple):
    """The last so many seconds of a history."""

    history: History
    seconds: int

    def peaks(self, series: Series, steps: int) -> list[float | None]:
        return self.history.peaks(series, self.seconds, steps)


class MeterChart(NamedTuple):
    """What a chart shows, and on what scale."""

    series: Series
    top: float  # of the scale
    grows: bool = False  # whether the scale rises past `top` to hold the highest value
    per_unit: float = 1  # the value that the scale shows as 1
    unit: str = ""
    thresholds: Thresholds | None = None
    part: Series | None = None  # of `series`; it is drawn solid, and the rest in stripes


class _Column(NamedTuple):
    """The glyph and the style of each cell in one column of a chart, from the top down."""

    glyphs: str
    styles: tuple[str, ...]


def chart_rows(chart: MeterChart, period: Period, width: int, height: int) -> list[MeterRow]:
    """A chart and its scale. Zero is a line of dots, and a time with no figure is blank."""
    plot, top = _plot(chart, period, width - SCALE_COLUMNS, height)
    labels = {height - 1: 0.0, 0: top}
    if height >= _ROWS_FOR_A_MIDDLE_LABEL:
        labels[height // 2] = top / 2
    rows = []
    for y, row in enumerate(plot):
        if y in labels:
            label = scale_label(labels[y] / chart.per_unit, chart.unit)
            rows.append([(label.rjust(SCALE_COLUMNS - 1), MUTED), ("┤", FAINT), *row])
        else:
            rows.append([("│".rjust(SCALE_COLUMNS), FAINT), *row])
    return rows


def sparkline(chart: MeterChart, period: Period, width: int) -> MeterRow:
    """A chart of one row, with no scale."""
    plot, _ = _plot(chart, period, width, 1)
    return plot[0]


def time_axis(period: Period, width: int) -> MeterRow:
    """The line under a chart: how far back it goes, when the server was busy, and where each turn began."""
    cells = width - SCALE_COLUMNS
    line = [BUSY if busy else ("─", FAINT) for busy in period.peaks(Series("busy"), cells)]
    for dot in period.history.turn_steps(period.seconds, 2 * cells):
        line[dot // 2] = TURN
    if cells >= _CELLS_FOR_A_MIDDLE_TIME:
        label = f" {period_name(period.seconds / 2)} "
        start = (cells - len(label)) // 2
        if TURN not in line[start : start + len(label)]:
            line[start : start + len(label)] = [(letter, MUTED) for letter in label]
    first_label = f" {period_name(period.seconds)} "
    line = line[len(first_label) - SCALE_COLUMNS :]
    return [(first_label, MUTED), *((glyph * len(list(run)), style) for (glyph, style), run in groupby(line))]


def period_name(seconds: float) -> str:
    return f"{seconds:g} s" if seconds <= 60 else f"{seconds / 60:g} min"


def _plot(chart: MeterChart, period: Period, cells: int, height: int) -> tuple[list[MeterRow], float]:
    """The rows of dots, and the value at their top."""
    values = period.peaks(chart.series, 2 * cells)
    top = chart.top
    if chart.grows:
        top = round_up(max([top, *filter(None, values)]))
    dots = _dots(values, top, height)
    if chart.part:
        part_dots = _dots(period.peaks(chart.part, 2 * cells), top, height)
        pairs = zip(dots[1::2], part_dots[1::2], strict=True)
        columns = [_split_column(whole, min(whole, part), height) for whole, part in pairs]
    else:
        styles = [_style_of(value, chart.thresholds) for value in _cell_peaks(values)]
        bands = tuple(_style_of(top * (row - 0.01) / height, chart.thresholds) for row in range(height, 0, -1))
        columns = [_column(*cell, bands) for cell in zip(dots[::2], dots[1::2], styles, strict=True)]
    glyph_rows = zip(*[column.glyphs for column in columns], strict=True)
    style_rows = zip(*[column.styles for column in columns], strict=True)
    return [_runs("".join(glyphs), row) for glyphs, row in zip(glyph_rows, style_rows, strict=True)], top


def _dots(values: list[float | None], top: float, height: int) -> list[int]:
    """The height of each value in dots: one for zero, and none for a gap."""
    above_zero = height * _DOTS_A_ROW - 1
    return [0 if value is None else 1 + round(min(1, max(0, value / top)) * above_zero) for value in values]


def _cell_peaks(values: list[float | None]) -> list[float]:
    return [max(left or 0, right or 0) for left, right in zip(values[::2], values[1::2], strict=True)]


def _style_of(value: float, thresholds: Thresholds | None) -> str:
    return thresholds.style(value) if thresholds else ACCENT


@lru_cache(maxsize=1024)
def _column(left: int, right: int, peak_style: str, bands: tuple[str, ...]) -> _Column:
    """Each row has the colour of its band of the scale, but the highest has that of the value itself."""
    height = len(bands)
    styles = list(bands)
    if tallest := max(left, right):
        styles[height - math.ceil(tallest / _DOTS_A_ROW)] = peak_style
    return _Column(_glyphs(left, right, height), tuple(styles))


@lru_cache(maxsize=256)
def _split_column(whole: int, part: int, height: int) -> _Column:
    """The whole has only the left dots of each cell, so that what the part leaves over is striped."""
    part_rows = math.ceil(part / _DOTS_A_ROW)
    if whole > part and part % _DOTS_A_ROW == 1:
        part_rows -= 1  # the row that they share is mostly the rest's
    styles = (REST_STYLE,) * (height - part_rows) + (ACCENT,) * part_rows
    return _Column(_glyphs(whole, part, height), styles)


def _glyphs(left: int, right: int, height: int) -> str:
    glyphs = ""
    for row in reversed(range(height)):
        below = row * _DOTS_A_ROW
        bits = _LEFT_DOTS[min(_DOTS_A_ROW, max(0, left - below))] | _RIGHT_DOTS[min(_DOTS_A_ROW, max(0, right - below))]
        glyphs += chr(_BRAILLE + bits) if bits else " "
    return glyphs


def _runs(glyphs: str, styles: tuple[str, ...]) -> MeterRow:
    row = []
    start = 0
    for style, run in groupby(styles):
        end = start + len(list(run))
        row.append((glyphs[start:end], style))
        start = end
    return row
