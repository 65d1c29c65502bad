"""Each lane's accuracy against its time."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static
from textual_plot import PlotWidget

from strictui.runs.bench.report import Lanes, plot_points
from strictui.ui.text import MUTED, lines, plain


class LanePlot(Vertical):
    def __init__(self, lanes: Lanes) -> None:
        super().__init__()
        self._points = {chr(ord("A") + n): point for n, point in enumerate(plot_points(lanes))}
        self._plot = PlotWidget(allow_pan_and_zoom=False)

    def compose(self) -> ComposeResult:
        key = "  ".join(f"{letter}={point.lane}" for letter, point in self._points.items())
        about = "Capitals: valid shape. Small letters: right values. One may cover another."
        yield Static(lines([plain(key), plain(about, MUTED)]))
        yield self._plot

    def on_mount(self) -> None:
        plot = self._plot
        for letter, point in self._points.items():
            for marker, style, share in (
                (letter, "bold blue", point.schema_accuracy),
                (letter.lower(), "bold magenta", point.task_accuracy),
            ):
                if share is not None:
                    plot.scatter([point.seconds], [share * 100], marker=marker, marker_style=style)
        times = [point.seconds for point in self._points.values()] or [0]
        plot.set_xlimits(min(times) * 0.9, max(times) * 1.05 or 1)
        plot.set_ylimits(-5, 105)
        plot.set_yticks([0, 50, 100])
        plot.set_xlabel("median seconds a turn")
        plot.set_ylabel("%")
