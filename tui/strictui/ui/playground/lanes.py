"""The lanes side by side, and the turn that streams into them."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from strictui.model.reply import Reply
from strictui.model.result import LaneResult
from strictui.session.session import Session
from strictui.ui.playground import lane_text
from strictui.ui.playground.stream_view import StreamView
from strictui.ui.text import MUTED, fitting, lines, plain
from strictui.ui.widgets.words import Words

if TYPE_CHECKING:
    from strictui.checks.tally import Tally
    from strictui.session.asking import TurnRun

NARROWEST_LANE = 36
ROWS_FOR_BANNERS = 28
REDRAW_SECONDS = 1 / 15


class LanePane(VerticalScroll):
    def __init__(self) -> None:
        super().__init__()
        self.banner, self.body = Static(classes="banner"), Words(classes="body")
        self.live = StreamView()

    def compose(self) -> ComposeResult:
        yield self.banner
        yield self.body
        yield self.live

    def wait(self, lane: str, text: str, *, live: bool) -> None:
        self.set_classes("-live" if live else "-empty")
        self.border_title = plain(lane, "bold")
        self.body.update(plain(text, MUTED))
        self.live.say(text)
        self.banner.update(plain(" ".join("WORKING"), MUTED) if live else "")

    def stream(self, reply: Reply | None, *, compiling: bool) -> None:
        if reply and (reply.text or reply.calls or reply.reasoning):
            self.live.follow(reply)
        else:
            self.live.say("compiling the grammar…" if compiling else "waiting…")

    def settle(self, result: LaneResult, content: Content, width: int) -> None:
        self.set_classes(f"-{result.outcome}" + (" -doubted" if result.doubts else ""))
        self.border_title = lane_text.verdict(result, width - 6)
        self.banner.update(Content.assemble((" ".join(result.verdict.upper()), "bold"), "\n", result.value_verdict))
        self.body.update(content)


class Lanes(Container):
    """It stacks its lanes when they would be too narrow."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._panes: list[LanePane] = []
        self.rounds: list[list[LaneResult]] = []
        self.reasoning_open = False
        self.tally: Tally | None = None
        self._session = session
        self._columns = 2

    async def lay_out(self, names: list[str], text: str = "", *, live: bool = False) -> None:
        self.rounds = []
        fresh = [LanePane() for _ in names[len(self._panes) :]]
        self._panes += fresh
        await self.mount_all(fresh)
        for index, pane in enumerate(self._panes):
            pane.display = index < len(names)
            pane.wait(names[index] if pane.display else "", text, live=live)
        self.on_resize()

    def on_resize(self) -> None:
        shown = sum(pane.display for pane in self._panes)
        fit = max(1, self.app.size.width // NARROWEST_LANE)
        rows = -(-shown // fit)
        self._columns = self.styles.grid_size_columns = max(1, -(-shown // max(1, rows)))
        self.set_class(rows > 2, "-scrolling")
        self.set_class(rows == 1 and self.app.size.height >= ROWS_FOR_BANNERS, "-roomy")
        self.redraw()

    async def show(self, rounds: list[list[LaneResult]]) -> None:
        await self.lay_out([result.label for result in rounds[0]])
        self.rounds = rounds
        self.redraw()

    def redraw(self) -> None:
        width = self.app.size.width // self._columns
        for index, repeats in enumerate(zip(*self.rounds, strict=True)):
            pane, shown = self._panes[index], repeats[0]
            content = lane_text.judged(shown, index, reasoning_open=self.reasoning_open)
            if len(repeats) > 1:
                from strictui.checks.changes import group_equal

                groups = group_equal(list(repeats))
                shown = groups[0][0]
                content = lines(
                    Content.assemble(
                        (f"{len(group)} of {len(repeats)}  {group[0].verdict}\n", "bold underline"),
                        lane_text.judged(group[0]),
                    )
                    for group in groups
                )
            pane.settle(shown, content, width)
            counts = self.tally.lanes.get(shown.label) if self.tally else None
            pane.border_subtitle = fitting(map(plain, str(counts or "").split(" · ")), width - 6, " · ")

    async def play(self, run: TurnRun) -> list[LaneResult]:
        """Streams one turn. If it is cancelled, what had arrived stays on show."""
        labels = [each.column.label for each in run.columns]
        await self.lay_out(labels, "waiting…", live=True)

        def settle(index: int, result: LaneResult) -> None:
            self._panes[index].settle(result, lane_text.judged(result, index), self.app.size.width // self._columns)

        def draw() -> None:
            index = next(in_turn)
            running = run.columns[index]
            if running.result is None:
                mask = self._session.samples[-1].mask
                compiling = bool(mask and mask.compiling) and labels[index] != "loose"
                self._panes[index].stream(running.latest_reply, compiling=compiling)

        # One lane a tick, so that a key press never waits for all of them to be painted.
        in_turn = cycle(range(len(labels)))
        clock = self.set_interval(REDRAW_SECONDS / len(labels), draw)
        try:
            return await run.finish(settle)
        finally:
            clock.stop()
            self.rounds = [run.results_so_far()]
            if self.is_attached:
                self.redraw()
