"""The lanes side by side, while a turn streams into them."""

from __future__ import annotations

import math
from itertools import cycle, zip_longest
from typing import TYPE_CHECKING

from rich.segment import Segment
from rich.style import Style
from textual.containers import Container
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from strictui.model.reply import Reply
from strictui.model.result import LaneResult
from strictui.report.words import thought_line
from strictui.session.session import Session
from strictui.ui.playground.lane_text import verdict_text
from strictui.ui.sizes import BORDER_LABEL_MARGIN
from strictui.ui.text import chopped, plain
from strictui.util.text import one_line, printable

if TYPE_CHECKING:
    from strictui.session.asking import TurnRun

_MIN_LANE_WIDTH = 26
_MIN_PANE_ROWS = 3  # its borders, and a line
_REDRAW_SECONDS = 1 / 15

_PAGES_WRAPPED = 2  # of a long reply's end; the rest could not be seen, so it is not worth wrapping
_LONGEST_MESSAGE = 600


class Lanes(Container):
    """A pane for each lane. They stand side by side, and stack when they would be too narrow."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._panes: list[StreamView] = []
        self._count = 0  # of the panes that are in use

    @property
    def _rows(self) -> int:
        """The fewest rows of panes that will hold them all."""
        return max(1, math.ceil(self._count / max(1, self.app.size.width // _MIN_LANE_WIDTH)))

    @property
    def _columns(self) -> int:
        return max(1, math.ceil(self._count / self._rows))

    def on_resize(self) -> None:
        self._fit_to_window()

    async def lay_out(self, labels: list[str]) -> None:
        """Shows an empty pane for each label. Panes that are left over are hidden, to be used again."""
        self._count = len(labels)
        new_panes = [StreamView() for _ in range(len(labels) - len(self._panes))]
        self._panes += new_panes
        await self.mount_all(new_panes)
        for index, pane in enumerate(self._panes):
            pane.display = index < len(labels)
            pane.remove_class("-ended")
            pane.border_title = plain(labels[index] if pane.display else "", "bold")
            pane.show_message("waiting…")
        self._fit_to_window()

    def _fit_to_window(self) -> None:
        self.styles.grid_size_columns = self._columns
        self.set_class(0 < self.size.height < self._rows * _MIN_PANE_ROWS, "-scrolling")

    async def play(self, run: TurnRun) -> list[LaneResult]:
        """Streams one turn into the panes that were laid out for it."""
        # One lane a tick, so that a key press never waits for all of them to be painted.
        indexes = cycle(range(self._count))
        timer = self.set_interval(_REDRAW_SECONDS / self._count, lambda: self._draw_stream(run, next(indexes)))
        try:
            return await run.finish(self._draw_early_result)
        finally:
            timer.stop()

    def _draw_stream(self, run: TurnRun, index: int) -> None:
        """Draws as much of a reply as has arrived, or else what it is waiting for."""
        running = run.columns[index]
        if running.result is not None:
            return
        reply = running.latest_reply
        if reply and (reply.text or reply.calls or reply.reasoning):
            self._panes[index].show_reply(reply)
            return
        mask = self._session.latest.mask
        is_compiling = bool(mask and mask.compiling) and running.column.label != "loose"
        self._panes[index].show_message("compiling the grammar…" if is_compiling else "waiting…")

    def _draw_early_result(self, index: int, result: LaneResult) -> None:
        """Draws a lane that has ended, while the others may still be streaming."""
        pane = self._panes[index]
        pane.add_class("-ended")
        pane.border_title = verdict_text(
            result, result.word, self.app.size.width // self._columns - BORDER_LABEL_MARGIN
        )
        if result.error:
            pane.show_message(result.error)
        elif result.attempts:
            pane.show_reply(result.attempts[-1])


class StreamView(Widget):
    """The end of a reply that is still arriving.

    It repaints only the rows that changed, and so it turns half a page at a time: scrolling would change them all.
    """

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[str] = []
        self._call_names: set[str] = set()  # a row that is one of these is bold
        self._request_id: str | None = None
        self._skipped = 0  # characters that have left the top

    def show_message(self, message: str) -> None:
        self._request_id = None
        self._show_rows(chopped(printable(one_line(message, _LONGEST_MESSAGE)), self.size.width or len(message)))

    def show_reply(self, reply: Reply) -> None:
        if reply.request_id != self._request_id:
            self._request_id = reply.request_id
            self._skipped = 0
        self._call_names = {call.name for call in reply.calls}
        rows = self._last_page(_reply_text(reply))
        self._show_rows([printable(row.rstrip("\n").replace("\t", " ")) for row in rows])

    def _last_page(self, text: str) -> list[str]:
        """The rows of `text` that are in view. When they overflow, the page is turned."""
        width = max(2, self.size.width)
        height = max(1, self.size.height)
        self._skipped = max(self._skipped, len(text) - _PAGES_WRAPPED * width * height)
        rows = []
        for line in text[self._skipped :].splitlines(keepends=True):
            rows += chopped(line, width)
        if len(rows) <= height:
            return rows
        kept = max(1, height // 2)
        self._skipped += sum(map(len, rows[:-kept]))
        return rows[-kept:]

    def _show_rows(self, rows: list[str]) -> None:
        changed = [y for y, (old, new) in enumerate(zip_longest(self._rows, rows)) if old != new]
        self._rows = rows
        if changed:
            top = changed[0]
            height = changed[-1] - top + 1
            self.refresh(Region(0, top, self.size.width, height))

    def render_line(self, y: int) -> Strip:
        row = self._rows[y] if y < len(self._rows) else ""
        style = self.rich_style + Style(bold=row in self._call_names)
        return Strip([Segment(row, style)]).adjust_cell_length(self.size.width, self.rich_style)


def _reply_text(reply: Reply) -> str:
    """A reply as plain text: the length of its reasoning, then its text, then its calls."""
    parts = []
    if reply.reasoning:
        parts.append(str(thought_line(reply.reasoning)))
    if text := reply.text.strip():
        parts.append(text)
    for call in reply.calls:
        parts.append(f"{call.name}\n{call.arguments}")
    return "\n".join(parts)
