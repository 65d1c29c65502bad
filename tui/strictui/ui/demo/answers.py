"""The slides of a step that is played: its lanes stream and settle, and then its differences are revealed."""

from __future__ import annotations

import re
from itertools import cycle
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.geometry import Size
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from strictui.demo.captions import is_bent
from strictui.demo.reveal import Difference
from strictui.demo.script import Asking
from strictui.demo.story import Scene, Stage, Step
from strictui.model.result import LaneResult
from strictui.report.turn import LaneView, lone_view
from strictui.report.words import LEFT_OUT, Line, cost, value_verdict, word_text
from strictui.report.xray import ForcedChoice, odds, probability_bar
from strictui.ui import sizes
from strictui.ui.demo.large_type import LargeType, StyledPiece
from strictui.ui.demo.slides import caption, request_line
from strictui.ui.playground.lanes import StreamView
from strictui.ui.text import ACCENT, MUTED, TONE, WARN, fitting, lines, painted, plain, within
from strictui.util.jsondata import show
from strictui.util.text import one_line, printable, shorten

if TYPE_CHECKING:
    from strictui.session.asking import ColumnRun

_REDRAW_SECONDS = 1 / 15
_LONGEST_VALUE = 200  # characters
_LONGEST_KEY = 24
_SHORT_LINES = 6
_SHORT_CHARACTERS = 160

_LONGEST_TOKEN = 16  # characters
_LONGEST_START = 8
_COLUMNS_BESIDE_BAR = 16  # a row's first word, its percentage and the gaps
_SHORTEST_BAR = 10


def _verdict_class(result: LaneResult) -> str:
    return "-" + result.word.replace("_", "-")


def _verdict_block(word: str) -> LargeType:
    return LargeType([StyledPiece(word)], "verdict", peers=[[StyledPiece(word_text("declined"))]])


class AnsweredLane(Vertical):
    """A lane that has ended. Until its values have been revealed, it tells only of the shape."""

    def __init__(self, lane: LaneView, *, is_revealed: bool = False) -> None:
        result = lane.result
        shows_bent = is_revealed and is_bent(lane.judged)
        super().__init__(classes=f"lane {'-bent' if shows_bent else _verdict_class(result)}")
        self._word = "bent" if shows_bent else word_text(result.word)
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


class StreamingLanes(Horizontal):
    """A scene's lanes while they stream, after any that have been answered before."""

    def __init__(self, earlier: list[AnsweredLane], asking: Asking) -> None:
        self._lanes = [StreamingLane(running) for running in asking.run.columns]
        super().__init__(*earlier, *self._lanes)
        self._turns = cycle(self._lanes)
        self._timer: Timer | None = None

    def on_mount(self) -> None:
        # One lane a tick, so that a key press never waits for both to be painted.
        self._timer = self.set_interval(_REDRAW_SECONDS / len(self._lanes), lambda: next(self._turns).draw())

    def set_hidden(self, hidden: bool) -> None:
        """Stops painting while another screen is in front. The replies go on arriving."""
        if self._timer and hidden:
            self._timer.pause()
        elif self._timer:
            self._timer.resume()


def answers_slide(scene: Scene, asking: Asking | None, said: Line) -> ComposeResult:
    """A step's lanes, as they stream or once they have ended. Guarded stands beside what strict had answered."""
    step = scene.step
    assert step
    yield request_line(step.case)
    is_cure = scene.stage == Stage.CURE
    earlier = [AnsweredLane(step.turn.view.lanes[-1], is_revealed=True)] if is_cure and step.turn else []
    if scene.turn:
        yield Horizontal(*earlier, *(AnsweredLane(lane, is_revealed=is_cure) for lane in scene.turn.view.lanes))
    elif asking:
        yield StreamingLanes(earlier, asking)
    has_failed = scene.turn and any(result.error for result in scene.turn.results)
    yield caption(said, "Press r to ask again." if has_failed else "")


def _reply_text(lane: LaneView) -> Content:
    """A reply's words and calls, with no value marked. Its errors follow, unless they would be out of view there."""
    errors = [painted(line) for line in lane.transcript() if line.tone == "bad"]
    # By itself, and with only what it holds, so that it gives away nothing of the next slide.
    reply = [
        line for line in lone_view(lane.turn.case, lane.result).reply if not (line.place and line.text == LEFT_OUT)
    ]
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


class XrayBars(Widget):
    """Two bars for a forced token: how likely the model found what it wanted, and what it got."""

    def __init__(self, choice: ForcedChoice) -> None:
        super().__init__()
        self._choice = choice

    def render(self) -> Content:
        choice = self._choice
        # A token that goes on with a word or a number, such as the last 0 of 1500, means nothing without its start.
        start = re.split(r"\W", choice.before)[-1][-_LONGEST_START:] if choice.wanted[:1].isalnum() else ""
        tokens = [plain(show(start + token, _LONGEST_TOKEN), "bold") for token in (choice.wanted, choice.got)]
        token_width = max(token.cell_length for token in tokens)
        wanted, got = (token.pad_right(token_width - token.cell_length) for token in tokens)
        blocked = plain(f"  ✗ blocked by {choice.rule or 'the mask'}")
        room = self.size.width - token_width - _COLUMNS_BESIDE_BAR
        if blocked.cell_length > room // 2 and choice.rule:  # the whole rule stands above the values
            blocked = plain(f"  ✗ blocked by {re.split('[:,]', choice.rule)[0]}")
        bar_width = max(_SHORTEST_BAR, min(room // 2, room - blocked.cell_length))
        rows = [
            _bar_row("wanted", wanted, choice.wanted_probability, bar_width, ACCENT) + blocked,
            _bar_row("got", got, choice.got_probability, bar_width, WARN) + plain("  forced"),
        ]
        margin = max(0, self.size.width - rows[0].cell_length) // 2
        return lines(within(row.pad_left(margin), self.size.width) for row in rows)


def _bar_row(word: str, token: Content, probability: float | None, width: int, style: str) -> Content:
    """A token that was not among the model's top choices has no known probability, and so no bar."""
    bar = probability_bar(probability, width)
    track = plain("·" * (width - len(bar)), "$foreground 35%")
    return Content.assemble(
        (f"{word:<7}", MUTED), token, " ", (bar, style), track, (f" {odds(probability):>6}", "bold")
    )


class DifferenceView(Vertical):
    """One difference: its field and rule, its values in large type, and its X-ray or a note."""

    def __init__(self, difference: Difference, neighbours: list[Difference]) -> None:
        super().__init__()
        self._peers = list(map(_pieces, neighbours))
        self._difference = difference

    def compose(self) -> ComposeResult:
        difference = self._difference
        rule = plain(f"  ·  schema: {difference.rule}" if difference.rule else "", MUTED)
        yield Static(plain(one_line(difference.subject), "bold") + rule, classes="subject")
        yield LargeType(_pieces(difference), stacks=True, peers=self._peers)
        if difference.choice:
            yield XrayBars(difference.choice)
        elif difference.note:
            yield Static(plain(difference.note), classes="note")


def _pieces(difference: Difference) -> list[StyledPiece]:
    style = TONE[difference.tone]
    if difference.before is None:
        return [StyledPiece(difference.after, style)]
    return [StyledPiece(difference.before), StyledPiece(f"→ {difference.after}", style)]


def reveal_slide(step: Step, said: Line, window: Size) -> ComposeResult:
    """As many of a step's differences as the window can show large, and a line for the rest."""
    assert step.turn
    yield request_line(step.case)
    yield Horizontal(*map(_verdict_strip, step.turn.results), classes="strips")
    room = _room_for_differences(window.height)
    large, rest = step.differences[:room], step.differences[room:]
    for difference in large:
        yield DifferenceView(difference, large)
    if rest:
        listed = [plain(f"And {len(rest):,} more, which i shows:", MUTED), *(plain(str(each)) for each in rest)]
        yield Static(fitting(listed, window.width - 4), classes="subject")
    yield caption(said)


def _room_for_differences(height: int) -> int:
    if height < sizes.SHORT:
        return 1
    return 2 if height < sizes.TALL + 10 else 3


def _verdict_strip(result: LaneResult) -> Static:
    text = f"{result.label}: {word_text(result.word)}"
    classes = f"verdict {_verdict_class(result)}"
    if result.doubts:
        text += f"  {value_verdict(result)}"
        classes += " -doubted"
    return Static(plain(text, "bold"), classes=classes)
