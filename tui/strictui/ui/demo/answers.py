"""The slide on which the lanes stream, and settle under their large verdict blocks."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Static

from strictui.checks.summary import Summary
from strictui.model.result import LaneResult
from strictui.session.demo.captions import caption_of_answers, verdict_word
from strictui.session.demo.script import Asking
from strictui.session.demo.steps import Played
from strictui.ui.demo.large_type import LargeType, Piece
from strictui.ui.demo.parts import caption, request_line
from strictui.ui.playground.stream_view import StreamView
from strictui.ui.text import ACCENT, BAD, MUTED, lines, plain
from strictui.util.jsondata import label, show
from strictui.util.text import one_line, printable, shorten

if TYPE_CHECKING:  # it brings aiohttp, which the first frame must not wait for
    from strictui.session.asking import ColumnRun

ASK_AGAIN = "Press r to ask again."
_REDRAW_SECONDS = 1 / 15
_LONGEST_VALUE = 200  # characters
_LONGEST_TEXT = 2000
_LONGEST_KEY = 24
_SHORT_LINES = 6
_SHORT_CHARACTERS = 160


def verdict_class(result: LaneResult) -> str:
    return "-" + verdict_word(result).replace(" ", "-")


def _verdict_block(word: str) -> LargeType:
    return LargeType([Piece(word)], "verdict", peers=[[Piece("invalid")], [Piece("no call")]])


class AnsweredLane(Vertical):
    """A lane that has ended. It tells only of the shape, since the values are for the next slide."""

    def __init__(self, result: LaneResult, *, is_bent: bool = False) -> None:
        """`is_bent` is for strict in a cure, whose values have been revealed already."""
        super().__init__(classes=f"lane {'-bent' if is_bent else verdict_class(result)}")
        self._word = "bent" if is_bent else verdict_word(result)
        self._result = result
        self.border_title = plain(result.label, "bold")
        self.border_subtitle = plain(result.cost)

    def compose(self) -> ComposeResult:
        yield _verdict_block(self._word)
        yield VerticalScroll(Static(_reply_text(self._result)), can_focus=False)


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
        earlier = [AnsweredLane(self._step.cures.strict, is_bent=True)] if self._step.cures else []
        yield Horizontal(*earlier, *self._lanes)
        follows = " The next slide follows as soon as it ends." if self._press_waits else ""
        yield caption(Summary("unknown", f"The model is answering.{follows}"))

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
            for result in self._played.compared:
                yield AnsweredLane(result, is_bent=self._played.conclusion is not None and result.label == "strict")
        yield caption(caption_of_answers(self._played), ASK_AGAIN if self._played.failed else "")


def _reply_text(result: LaneResult) -> Content:
    """A reply's words and calls, a field on each line. Its errors follow, unless they would be out of view there."""
    errors = [plain(f"! {result.error}", BAD)] if result.error else []
    for finding in result.findings:
        if finding.severity == "error":
            place = f"{label(finding.path)}: " if finding.path else ""
            errors.append(plain(f"✗ {place}{finding.message}", BAD))
    shown = []
    if result.reasoning:
        shown.append(plain(f"▸ reasoning, {len(result.reasoning):,} characters", MUTED))
    if text := result.text.strip():
        shown.append(plain(shorten(text, _LONGEST_TEXT)))
    for call in result.calls:
        shown.append(plain(call.name, f"bold {ACCENT}"))
        if not isinstance(call.decoded, dict):
            shown.append(plain(shorten(call.arguments.strip(), _LONGEST_TEXT)))
            continue
        keys = [plain(one_line(key, _LONGEST_KEY), MUTED) for key in call.decoded]
        width = max((key.cell_length for key in keys), default=0) + 2
        for key, value in zip(keys, call.decoded.values(), strict=True):
            shown.append(key.pad_right(width - key.cell_length) + plain(show(value, _LONGEST_VALUE), "bold"))
    is_short = len(shown) <= _SHORT_LINES and sum(map(len, shown)) <= _SHORT_CHARACTERS
    return lines([*shown, *errors] if is_short else [*errors, *shown])
