"""The lanes side by side, while a turn streams into them."""

from __future__ import annotations

import math
from itertools import cycle
from typing import TYPE_CHECKING

from textual.containers import Container

from strictui.model.result import LaneResult
from strictui.session.session import Session
from strictui.ui.playground.lane_text import verdict_text
from strictui.ui.playground.stream_view import StreamView
from strictui.ui.sizes import BORDER_LABEL_MARGIN
from strictui.ui.text import plain

if TYPE_CHECKING:  # it brings aiohttp
    from strictui.session.asking import TurnRun

_MIN_LANE_WIDTH = 26
_MIN_PANE_ROWS = 3  # its borders, and a line
_PANE_ROWS_WANTED = 8
_REDRAW_SECONDS = 1 / 15


class Lanes(Container):
    """A pane for each lane. They stand side by side, and stack when they would be too narrow."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._panes: list[StreamView] = []
        self._count = 0  # of the panes that are in use

    @property
    def rows_wanted(self) -> int:
        return self._rows * _PANE_ROWS_WANTED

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
