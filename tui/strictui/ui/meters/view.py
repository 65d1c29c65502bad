"""The widget that shows the meters."""

from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from strictui.session.session import Session
from strictui.ui.meters.drawing import BUSY, TURN, Period, period_name
from strictui.ui.meters.layout import Dashboard
from strictui.ui.meters.rows import MeterRow, padded
from strictui.ui.tasks import follow
from strictui.ui.text import MUTED, fitting, plain, tabs

PERIODS = (60, 300, 900)  # seconds that the charts can go back


class Meters(Widget):
    """The meters under a page's top line. After a sample, it repaints only the rows that changed."""

    ALLOW_SELECT = False
    ON_CLICK = "screen.meters"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.auto_links = False
        self.seconds = PERIODS[0]
        self._session = session
        self._rows: list[MeterRow] = []
        self._drawn_size: Size | None = None  # None while the rows are out of date
        self._skips_busy_sample = False
        self._rich_styles: dict[str, Style] = {}

    def on_mount(self) -> None:
        follow(self, self._session.sampled, self._show_sample)

    async def on_click(self) -> None:
        await self.run_action(self.ON_CLICK)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._rich_styles.clear()

    def _show_sample(self) -> None:
        """Charts skip every other sample of a busy server, which halves their cost. The next is half a second away."""
        is_busy = self._session.latest.busy
        if is_busy and self._skips_busy_sample:
            self._skips_busy_sample = False
            return
        self.redraw()
        self._skips_busy_sample = is_busy and len(self._rows) > 1 and self._drawn_size is not None

    def redraw(self) -> None:
        """Shows the latest sample. Behind another screen, that waits until this is next painted."""
        if not self.screen.is_active or self._drawn_size != self.size:
            self._drawn_size = None
            return
        earlier = self._rows
        self._draw()
        changed = [y for y, (old, new) in enumerate(zip_longest(earlier, self._rows)) if old != new]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def catch_up(self) -> None:
        """Shows what was sampled while another screen was in front."""
        if self._drawn_size is None:
            self.refresh()

    def arrange_meters(self, dashboard: Dashboard, size: Size) -> list[MeterRow]:
        return dashboard.strip(*size)

    def _draw(self) -> None:
        session = self._session
        dashboard = Dashboard(session.latest, session.history.machine, Period(session.history, self.seconds))
        self._drawn_size = self.size
        self._rows = self.arrange_meters(dashboard, self.size)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._drawn_size != self.size:
            self._draw()
            self.refresh()  # or Textual would paint the rows that it has kept
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        assert self._drawn_size
        width = self._drawn_size.width
        row = padded(self._rows[y] if y < len(self._rows) else [], width)
        return Strip([Segment(text, self._rich_style(style)) for text, style in row], width)

    def _rich_style(self, name: str) -> Style:
        if name not in self._rich_styles:
            self._rich_styles[name] = (self.visual_style + self.app.stylesheet.parse_style(name)).rich_style
        return self._rich_styles[name]


class WindowMeters(Meters):
    """The meters with a whole window to themselves."""

    ON_CLICK = "screen.back"

    def show_last(self, seconds: int) -> None:
        """Sets how far back the charts go."""
        self.seconds = seconds
        self.redraw()

    def arrange_meters(self, dashboard: Dashboard, size: Size) -> list[MeterRow]:
        return dashboard.window(*size)


def window_heading(seconds: int, width: int) -> Content:
    """The heading of the whole window: a tab for each period, and a key to the marks."""
    periods = tabs(map(period_name, PERIODS), PERIODS.index(seconds))
    marks = [
        Content.assemble(mark, (meaning, MUTED)) for mark, meaning in ((TURN, " turn began"), (BUSY, " server busy"))
    ]
    return fitting([plain("Meters", "bold"), *periods, *marks], width)
