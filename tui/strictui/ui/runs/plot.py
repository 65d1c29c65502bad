"""Each lane's accuracy against its time. This module brings numpy, so it is imported only when a plot is shown."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static
from textual_plot import PlotWidget

from strictui.runs.bench.report import Lanes, plot_points
from strictui.ui.text import MUTED, lines, plain


class LanePlot(Vertical):
    """A scatter plot in which each lane is a letter, under a legend."""

    def __init__(self, lanes: Lanes) -> None:
        super().__init__()
        self._points = {chr(ord("A") + n): point for n, point in enumerate(plot_points(lanes))}
        self._plot = PlotWidget(allow_pan_and_zoom=False)

    def compose(self) -> ComposeResult:
        legend = "  ".join(f"{letter}={point.lane}" for letter, point in self._points.items())
        about = "Capitals: valid shape. Small letters: right values. One may cover another."
        yield Static(lines([plain(legend), plain(about, MUTED)]))
        yield self._plot

    def on_mount(self) -> None:
        for letter, point in self._points.items():
            self._mark(point.seconds, point.schema_accuracy, letter, "bold blue")
            self._mark(point.seconds, point.task_accuracy, letter.lower(), "bold magenta")
        self._set_axes()

    def _mark(self, seconds: float, share: float | None, marker: str, style: str) -> None:
        if share is not None:
            self._plot.scatter([seconds], [share * 100], marker=marker, marker_style=style)

    def _set_axes(self) -> None:
        """Labels the axes, and leaves a margin so that no letter lies on an edge."""
        times = [point.seconds for point in self._points.values()]
        left = min(times, default=0) * 0.9
        right = max(times, default=0) * 1.05
        self._plot.set_xlimits(left, right or 1)
        self._plot.set_ylimits(-5, 105)
        self._plot.set_yticks([0, 50, 100])
        self._plot.set_xlabel("median seconds a turn")
        self._plot.set_ylabel("%")
