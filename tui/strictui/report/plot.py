"""One chart of `Curves` in characters: a mark for each figure, and braille lines between the marks."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from strictui.report.document import Curves, Plot, Span
from strictui.util.scales import scale_label

_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # a cell's bits by row, from the top, and by column
_SCALE_WIDTH = 5  # a label and its tick
_Cell = tuple[int, int]  # its row from the top, and its column


@dataclass(frozen=True)
class _Place:
    """Where a figure is. A whole number is the middle of a cell."""

    row: float
    column: int


@dataclass(frozen=True)
class _Line:
    """One lane. Its marks stand aside from its figures, in a column that no other lane has, so none is hidden."""

    mark: Span
    aside: int  # cells to the right
    places: list[_Place | None]


def least_width(curves: Curves) -> int:
    """The width at which no two marks, and no two labels of steps, share a cell."""
    return _SCALE_WIDTH + len(curves.steps) * (_step_width(curves) + 1) - 1


def plot_rows(curves: Curves, plot: Plot, width: int, height: int) -> list[list[Span]]:
    """`height` rows with their scale, and then the steps."""
    cells = width - _SCALE_WIDTH
    step_width = _step_width(curves)
    starts = _spread(len(curves.steps), cells - step_width)
    middles = [start + (step_width - 1) // 2 for start in starts]
    lines = []
    for aside, (lane, mark) in enumerate(curves.marks.items(), -((len(curves.marks) - 1) // 2)):
        places = [
            None if share is None else _Place((1 - share) * (height - 1), middle)
            for middle, share in zip(middles, plot.shares(lane), strict=False)
        ]
        lines.append(_Line(mark, aside, places))
    drawn = _drawn(lines)

    labels = {height - 1: 0.0}
    if drawn:  # an empty chart has no scale yet
        labels[0] = plot.top
        if height % 2:
            labels[height // 2] = plot.top / 2
    rows = []
    for row in range(height):
        scale = f"{_label(labels[row])}┤" if row in labels else "│"
        spans = [drawn.get((row, column), Span(" ")) for column in range(cells)]
        rows.append([Span(scale.rjust(_SCALE_WIDTH), "note"), *spans])
    axis = ""
    for start, step in zip(starts, curves.steps, strict=True):
        axis = axis.ljust(_SCALE_WIDTH + start) + str(step).center(step_width)
    return [*rows, [Span(axis, "note")]]


def _label(value: float) -> str:
    label = scale_label(value)
    return label if len(label) < _SCALE_WIDTH else label.removeprefix("0")


def _step_width(curves: Curves) -> int:
    return max([1, len(curves.marks), *(len(str(step)) for step in curves.steps)])


def _spread(count: int, last: int) -> list[int]:
    """Columns evenly from 0 to `last`. A lone one is in the middle."""
    if count == 1:
        return [last // 2]
    return [index * last // (count - 1) for index in range(count)]


def _drawn(lines: list[_Line]) -> dict[_Cell, Span]:
    """The cells that are not blank. Along a stretch that lines share, their colours take turns."""
    bits: dict[_Cell, int] = defaultdict(int)
    crossing: dict[_Cell, list[Span]] = defaultdict(list)
    for line in lines:
        for start, end in pairwise(line.places):
            for dot_row, dot_column in _dots_between(start, end) if start and end else ():
                cell = (dot_row // 4, dot_column // 2)
                bits[cell] |= _DOTS[dot_row % 4][dot_column % 2]
                if line.mark not in crossing[cell]:
                    crossing[cell].append(line.mark)
    drawn = {}
    for (row, column), marks in crossing.items():
        drawn[row, column] = replace(marks[column % len(marks)], text=chr(_BRAILLE + bits[row, column]))
    rows_taken: dict[int, list[float]] = defaultdict(list)  # at each step's column
    for line in lines:
        for place in filter(None, line.places):
            drawn[_mark_row(place.row, rows_taken[place.column]), place.column + line.aside] = line.mark
    return drawn


def _mark_row(row: float, taken: list[float]) -> int:
    """A figure that is close to an earlier one shares its row, or rounding would show 1% as a whole row's gap."""
    nearest = min(taken, key=lambda other: abs(other - row), default=None)
    if nearest is None or abs(nearest - row) >= 0.5:
        taken.append(row)
        nearest = row
    return int(nearest + 0.5)


def _dots_between(start: _Place, end: _Place) -> list[tuple[int, int]]:
    """The row and the column of each dot of a straight line. A cell is four dots high and two wide."""
    rise = 4 * (end.row - start.row)
    run = 2 * (end.column - start.column)
    length = max(run, round(abs(rise)))
    return [
        (int(4 * start.row + 2 + rise * dot / length), int(2 * start.column + 1 + run * dot / length))
        for dot in range(length + 1)
    ]
