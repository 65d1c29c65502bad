"""The slide on which the lanes stream, and settle under their large verdict blocks."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Static

from strictui.demo.captions import caption_of_answers
from strictui.demo.script import Asking
from strictui.demo.steps import Played
from strictui.model.result import LaneResult
from strictui.report.turn import LaneView, lone_view
from strictui.report.words import Line, cost, word_text
from strictui.ui.demo.large_type import LargeType, StyledPiece
from strictui.ui.demo.parts import caption, request_line
from strictui.ui.playground.stream_view import StreamView
from strictui.ui.text import MUTED, lines, painted, plain
from strictui.util.text import one_line, printable, shorten

if TYPE_CHECKING:  # it brings aiohttp, which the first frame must not wait for
    from strictui.session.asking import ColumnRun

ASK_AGAIN = "Press r to ask again."
_REDRAW_SECONDS = 1 / 15
_LONGEST_VALUE = 200  # characters
_LONGEST_KEY = 24
_SHORT_LINES = 6
_SHORT_CHARACTERS = 160


def verdict_class(result: LaneResult) -> str:
    return "-" + result.word.replace("_", "-")


def _verdict_block(word: str) -> LargeType:
    return LargeType(
        [StyledPiece(word)], "verdict", peers=[[StyledPiece(word_text("invalid"))], [StyledPiece(word_text("no_call"))]]
    )


class AnsweredLane(Vertical):
    """A lane that has ended. It tells only of the shape, since the values are for the next slide."""

    def __init__(self, lane: LaneView, *, is_bent: bool = False) -> None:
        """`is_bent` is for strict in a cure, whose values have been revealed already."""
        result = lane.result
        super().__init__(classes=f"lane {'-bent' if is_bent else verdict_class(result)}")
        self._word = "bent" if is_bent else word_text(result.word)
        self._lane = lane
        self.border_title = plain(result.label, "bold")
        self.border_subtitle = plain(cost(result))

    def compose(self) -> ComposeResult:
        yield _verdict_block(self._word)
        yield VerticalScroll(Static(_reply_text(self._lane)), can_focus=False)


class StreamingLane(Vertical):
    """A lane whose reply is arriving."""

    def __init__(self, running: ColumnRun) -> None:
        super().__init__(classes="lane -live")
        self._running_column = running
        self._stream = StreamView()
        self.border_title = plain(running.column.label, "bold")

    def compose(self) -> ComposeResult:
        yield _verdict_block(self._running_column.column.label)
        yield self._stream

    def draw(self) -> None:
        reply = self._running_column.latest_reply
        if reply and reply.error:
            self._stream.show_message(one_line(printable(reply.error)))
        elif reply and (reply.text or reply.calls or reply.reasoning):
            self._stream.show_reply(reply)
        else:
            self._stream.show_message("waiting…")


class StreamingSlide(Vertical):
    """A step's lanes while they stream. A cure streams beside what strict had answered."""

    def __init__(self, asking: Asking, *, press_waits: bool) -> None:
        super().__init__()
        self._step = asking.step
        self._lanes = [StreamingLane(running) for running in asking.run.columns]
        self._turns = cycle(self._lanes)
        self._press_waits = press_waits
        self._timer: Timer | None = None

    def compose(self) -> ComposeResult:
        yield request_line(self._step.case)
        earlier = [AnsweredLane(self._step.cures.view.lanes[-1], is_bent=True)] if self._step.cures else []
        yield Horizontal(*earlier, *self._lanes)
        follows = " The next slide follows as soon as it ends." if self._press_waits else ""
        yield caption(Line(f"The model is answering.{follows}"))

    def on_mount(self) -> None:
        # One lane a tick, so that a key press never waits for both to be painted.
        self._timer = self.set_interval(_REDRAW_SECONDS / len(self._lanes), lambda: next(self._turns).draw())

    def set_hidden(self, hidden: bool) -> None:
        """Stops painting while another screen is in front. The replies go on arriving."""
        if self._timer and hidden:
            self._timer.pause()
        elif self._timer:
            self._timer.resume()


class AnswersSlide(Vertical):
    """A step's lanes once they have ended."""

    def __init__(self, played: Played) -> None:
        super().__init__()
        self._played = played

    def compose(self) -> ComposeResult:
        yield request_line(self._played.case)
        with Horizontal():
            for lane in self._played.view.lanes:
                yield AnsweredLane(lane, is_bent=self._played.conclusion is not None and lane.name == "strict")
        yield caption(caption_of_answers(self._played), ASK_AGAIN if self._played.failed else "")


def _reply_text(lane: LaneView) -> Content:
    """A reply's words and calls, with no value marked. Its errors follow, unless they would be out of view there."""
    errors = [painted(line) for line in lane.transcript() if line.tone == "bad"]
    reply = lone_view(lane.turn.case, lane.result).reply  # by itself, so that it gives no difference away
    keys = [plain(one_line(line.place, _LONGEST_KEY), MUTED) for line in reply]
    width = max((key.cell_length for key in keys), default=0) + 2
    shown = []
    for key, line in zip(keys, reply, strict=True):
        if key:
            shown.append(key.pad_right(width - key.cell_length) + plain(shorten(line.text, _LONGEST_VALUE), "bold"))
        else:
            shown.append(plain(line.text) if line.depth else painted(line, "bold" if line.tone == "accent" else ""))
    is_short = len(shown) <= _SHORT_LINES and sum(map(len, shown)) <= _SHORT_CHARACTERS
    return lines([*shown, *errors] if is_short else [*errors, *shown])
