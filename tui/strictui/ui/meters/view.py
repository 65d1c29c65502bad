"""The widget that shows the meters, and which panels stand where: in one line, in a strip, or in a whole window."""

from collections.abc import Iterator, Sequence
from itertools import chain, product, zip_longest
from typing import Literal

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from strictui.model.figures import Sample
from strictui.model.machine import Machine
from strictui.session.session import Session
from strictui.ui.meters.drawing import (
    BUSY,
    FAINT,
    GAP,
    SPACE,
    TURN,
    MeterRow,
    Period,
    joined,
    padded,
    period_name,
    sparkline,
    width_of,
    words,
)
from strictui.ui.meters.panels import MachineMeter, MaskCostMeter, PanelSource, ServerMeter, draw_panel
from strictui.ui.sizes import TALL
from strictui.ui.tasks import follow
from strictui.ui.text import MUTED, fitting, plain, tabs

_LEAST_STRIP_ROWS = 5
_LEAST_STRIP_COLUMNS = 76
_MOST_ROWS_ABOVE_WORK = 9  # in which one row of panels has all of its figures
_MOST_ROWS_ON_AN_EMPTY_PAGE = 24
_SHORT_EMPTY_PAGE_ROWS = 15  # for the bars, the prompt box and a few words
_TALL_EMPTY_PAGE_ROWS = 24  # for those and a list of tools, or a launch's progress
_LEAST_TIER_ROWS = 7  # where panels stand above one another
_PANEL_COLUMNS = (26, 20)  # the least that is wanted, and the least that will do
_STRIP_SHARES = (28, 29, 23)  # of the width; at 80 columns, each is just wide enough for its figures
_DIVIDER = (" │ ", FAINT)
_SPARKLINE_CELLS = 8
_FIGURES_BEFORE_SPARKLINES = 3  # of each meter

Tier = list[PanelSource]  # panels side by side
# One line, one row of panels, about a third of any window, or all that an empty page can spare.
MeterRoom = Literal["line", "row", "third", "most"]

PERIODS = (60, 300, 900)  # seconds that the charts can go back


def strip_height(room: MeterRoom, window: Size) -> int:
    """The rows that the meters take. The length of a page's work has no part in it, so that they stay still."""
    is_tall = window.height >= TALL
    rows = 1
    if room == "row" and is_tall:
        rows = min(window.height // 5, _MOST_ROWS_ABOVE_WORK)
    elif room == "third":
        rows = window.height * 3 // 10
    elif room == "most":
        kept = _TALL_EMPTY_PAGE_ROWS if is_tall else _SHORT_EMPTY_PAGE_ROWS
        rows = min(window.height - kept, _MOST_ROWS_ON_AN_EMPTY_PAGE)
    return rows if _holds_panels(window.width, rows) else 1


def _holds_panels(width: int, height: int) -> bool:
    return width >= _LEAST_STRIP_COLUMNS and height >= _LEAST_STRIP_ROWS


class Dashboard:
    """The three meters at one moment. `machine` is the last one that was read, which may be before this sample."""

    def __init__(self, sample: Sample, machine: Machine | None, period: Period) -> None:
        self._sample = sample
        self._known = machine
        self._gpus = machine.gpus if machine else []
        self._period = period
        self._machine = MachineMeter(sample, machine, self._gpus)
        self._mask = MaskCostMeter(sample)
        self._server = ServerMeter(sample)

    def strip(self, width: int, height: int) -> list[MeterRow]:
        """The meters as they stand under a page's top line."""
        if not _holds_panels(width, height):
            return [self._line(width)]
        machine, mask, server = self._machine, self._mask, self._server
        if self._sample.machine and self._sample == Sample(machine=self._sample.machine):  # there is no server yet
            return self._draw([[machine.load_panel, _with_hint(machine.memory_panel)]], width, height)
        tiers: list[Tier] = [[machine.whole_panel, mask.whole_panel, _with_hint(server.whole_panel)]]
        if height >= 2 * _LEAST_TIER_ROWS:
            tiers = [
                [machine.load_panel, mask.share_panel, _with_hint(server.speed_panel)],
                [machine.memory_panel, mask.token_panel, server.cache_panel],
            ]
        return self._draw(tiers, width, height, _STRIP_SHARES)

    def window(self, width: int, height: int) -> list[MeterRow]:
        """The fullest arrangement that fits, with a panel for each GPU."""
        for least_columns, tiers in product(_PANEL_COLUMNS, self._arrangements()):
            is_tall_enough = height >= len(tiers) * _LEAST_TIER_ROWS
            if is_tall_enough and width >= max(map(len, tiers)) * least_columns:
                return self._draw(tiers, width, height)
        return self.strip(width, height)

    def _arrangements(self) -> Iterator[list[Tier]]:
        """Ways to fill a window, from the fullest to the plainest."""
        mask, server = self._mask, self._server
        host = MachineMeter(self._sample, self._known, [])
        mask_tier: Tier = [mask.share_panel, mask.token_panel]
        server_tier: Tier = [server.speed_panel, server.cache_panel]
        plainest: Tier = [mask.whole_panel, server.whole_panel]
        if not self._gpus:
            yield [[host.load_panel, host.memory_panel], mask_tier, server_tier]
            yield [[host.load_panel, host.memory_panel], plainest]
            return
        gpus = [MachineMeter(self._sample, self._known, [gpu]) for gpu in self._gpus]
        in_pairs: list[Tier] = [[gpu.load_panel, gpu.memory_panel] for gpu in gpus]
        whole: Tier = [gpu.whole_panel for gpu in gpus]
        others: list[list[Tier]] = [
            [mask_tier, server_tier, [host.load_panel, host.memory_panel]],
            [mask_tier, [server.whole_panel, host.whole_panel]],
            [plainest],
        ]
        for below in others:
            yield in_pairs + below
            for columns in (2, 4, 8):
                yield [whole[start : start + columns] for start in range(0, len(whole), columns)] + below

    def _draw(self, tiers: list[Tier], width: int, height: int, shares: Sequence[int] = ()) -> list[MeterRow]:
        rows: list[MeterRow] = []
        for tier, tier_height in zip(tiers, _divided(height, [1] * len(tiers)), strict=True):
            widths = _divided(width, shares or [1] * len(tier))
            boxes = [draw_panel(*sized, tier_height, self._period) for sized in zip(tier, widths, strict=True)]
            rows += [list(chain(*side_by_side)) for side_by_side in zip(*boxes, strict=True)]
        return rows

    def _line(self, width: int) -> MeterRow:
        """The meters take turns to add their next figure, for as long as there is room."""
        meters = (self._machine, self._mask, self._server)
        kept: list[list[MeterRow]] = [[] for _ in meters]
        room = width - 2 - (len(meters) - 1) * len(_DIVIDER[0]) + len(meters) * len(GAP[0])
        sparkline_room = _SPARKLINE_CELLS + len(GAP[0])
        charted = []
        for rank, figures in enumerate(zip_longest(*(meter.summary() for meter in meters))):
            if rank == _FIGURES_BEFORE_SPARKLINES and room >= len(meters) * sparkline_room:
                charted = [index for index, parts in enumerate(kept) if len(parts) == _FIGURES_BEFORE_SPARKLINES]
                room -= len(charted) * sparkline_room
            for parts, part in zip(kept, figures, strict=True):
                if part and len(parts) == rank and (needed := width_of(part) + len(GAP[0])) <= room:
                    parts.append(part)
                    room -= needed
        for index in charted:
            kept[index].insert(1, sparkline(meters[index].chart, self._period, _SPARKLINE_CELLS))
        return [SPACE, *joined(map(joined, kept), _DIVIDER)]


def _with_hint(source: PanelSource) -> PanelSource:
    return lambda width: source(width)._replace(aside=words("F10 enlarges"))


def _divided(length: int, shares: Sequence[int]) -> list[int]:
    """Whole lengths in the given proportions, which add up to `length`."""
    lengths = [length * share // sum(shares) for share in shares]
    for index in range(length - sum(lengths)):
        lengths[index] += 1
    return lengths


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
