"""The HTML report's charts, as inline SVG."""

from dataclasses import dataclass

from strictui.runs.bench.report import Lanes, PlotPoint, plot_points
from strictui.runs.bench.statistics import Interval
from strictui.util.tables import escaped

# Lengths are in the units of the SVG's viewBox. A text's y is its baseline.
_IMAGE_WIDTH = 500
_PLOT_LEFT = 80
_PLOT_WIDTH = 360
_BASELINE_DROP = 4  # from a height to the baseline of a text that is centred on it

# The bar chart has a row for each lane, with two bars in it.
_BARS_TOP = 4
_ROW_HEIGHT = 38
_BAR_HEIGHT = 13
_BAR_PITCH = 15  # from the top of a row's first bar to the top of its second
_ROW_LABEL_BASELINE = 18  # below the top of the row
_BAR_LABEL_BASELINE = 11  # below the top of the bar
_BAR_LABEL_GAP = 5

# The plot of accuracy against time.
_PLOT_TOP = 10
_PLOT_HEIGHT = 220
_GRID_STEPS = 4
_ACCURACY_LABEL_LEFT = _PLOT_LEFT - 40
_TIME_LABEL_BASELINE = _PLOT_TOP + _PLOT_HEIGHT + 18
_AXIS_TITLE_BASELINE = _TIME_LABEL_BASELINE + 17
_PLOT_IMAGE_HEIGHT = _AXIS_TITLE_BASELINE + 7


@dataclass(frozen=True)
class _TimeAxis:
    """The range of seconds that the plot's width stands for."""

    start: float
    span: float

    @staticmethod
    def around(points: list[PlotPoint]) -> "_TimeAxis":
        """An axis that holds every point, with a margin on either side."""
        times = [point.seconds for point in points] or [0]
        start = min(times) * 0.9
        end = max(times) * 1.05
        return _TimeAxis(start, (end - start) or 1)

    def x_of(self, seconds: float) -> float:
        return _PLOT_LEFT + _PLOT_WIDTH * (seconds - self.start) / self.span


def charts(lanes: Lanes) -> str:
    """The report's section of charts: a heading, the key to the colours, the bar chart and the plot."""
    key = '<p><span class="shape">■ valid shape</span> &nbsp; <span class="values">■ right values</span></p>'
    return f"<h2>Shape, values and cost</h2>{key}{_bar_chart(lanes)}{_time_plot(lanes)}"


def _svg(label: str, height: float, parts: list[str]) -> str:
    return f'<svg role="img" aria-label="{label}" viewBox="0 0 {_IMAGE_WIDTH} {height:g}">{"".join(parts)}</svg>\n'


def _letter(row: int) -> str:
    """The letter that stands for a lane in both charts."""
    return chr(ord("A") + row)


def _bar_chart(lanes: Lanes) -> str:
    """The chart of each lane's two accuracies."""
    parts = []
    for row, (lane, scores) in enumerate(lanes.items()):
        top = _BARS_TOP + row * _ROW_HEIGHT
        parts.append(f'<text x="0" y="{top + _ROW_LABEL_BASELINE}">{_letter(row)} {escaped(lane)}</text>')
        parts += _bar("shape", scores.schema_accuracy, scores.schema_accuracy_interval, top)
        parts += _bar("values", scores.task_accuracy, scores.task_accuracy_interval, top + _BAR_PITCH)
    return _svg("Accuracy of each lane, with 95% intervals", _BARS_TOP + len(lanes) * _ROW_HEIGHT, parts)


def _bar(style: str, share: float | None, interval: Interval | None, top: int) -> list[str]:
    """One bar with its interval and its percentage, or nothing for an accuracy that was not measured."""
    if share is None or not interval:
        return []
    low, high = (_PLOT_LEFT + _PLOT_WIDTH * end for end in interval)
    middle = top + _BAR_HEIGHT / 2
    return [
        f'<rect class="{style}" x="{_PLOT_LEFT}" y="{top}" width="{_PLOT_WIDTH * share:.1f}" height="{_BAR_HEIGHT}"/>',
        f'<line class="interval" x1="{low:.1f}" x2="{high:.1f}" y1="{middle}" y2="{middle}"/>',
        f'<text x="{high + _BAR_LABEL_GAP:.1f}" y="{top + _BAR_LABEL_BASELINE}">{share:.0%}</text>',
    ]


def _time_plot(lanes: Lanes) -> str:
    """The plot of each lane's two accuracies against its median time."""
    points = plot_points(lanes)
    axis = _TimeAxis.around(points)
    parts = _grid(axis)
    # Letters, since lanes often score alike and their names would cover one another.
    letters = {lane: _letter(row) for row, lane in enumerate(lanes)}
    for point in points:
        for style, share in (("shape", point.schema_accuracy), ("values", point.task_accuracy)):
            if share is None:
                continue
            x = axis.x_of(point.seconds)
            y = _PLOT_TOP + _BASELINE_DROP + _PLOT_HEIGHT * (1 - share)
            tooltip = f"<title>{escaped(point.lane)}: {share:.0%}, {point.seconds:.3g} s</title>"
            mark = letters[point.lane] + tooltip
            parts.append(f'<text class="{style}" x="{x:.1f}" y="{y:.1f}" text-anchor="middle">{mark}</text>')
    return _svg("Accuracy against time", _PLOT_IMAGE_HEIGHT, parts)


def _grid(axis: _TimeAxis) -> list[str]:
    """The plot's horizontal lines, and the labels of both axes."""
    centre = _PLOT_LEFT + _PLOT_WIDTH / 2
    parts = [f'<text x="{centre}" y="{_AXIS_TITLE_BASELINE}" text-anchor="middle">median seconds a turn</text>']
    for step in range(_GRID_STEPS + 1):
        share = step / _GRID_STEPS
        x = _PLOT_LEFT + _PLOT_WIDTH * share
        y = _PLOT_TOP + _PLOT_HEIGHT * (1 - share)
        seconds = axis.start + axis.span * share
        parts += [
            f'<line x1="{_PLOT_LEFT}" x2="{_PLOT_LEFT + _PLOT_WIDTH}" y1="{y}" y2="{y}"/>',
            f'<text x="{_ACCURACY_LABEL_LEFT}" y="{y + _BASELINE_DROP}">{share:.0%}</text>',
            f'<text x="{x}" y="{_TIME_LABEL_BASELINE}" text-anchor="middle">{seconds:.3g}</text>',
        ]
    return parts
