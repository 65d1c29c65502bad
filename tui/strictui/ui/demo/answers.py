"""The slides of a step that is played: its lanes stream and settle, and then its differences are revealed."""

from __future__ import annotations

import re
from itertools import cycle
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Static

from strictui.demo.captions import caption_after, caption_of_answers
from strictui.demo.reveal import Difference, differences
from strictui.demo.script import Asking, Played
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

_ASK_AGAIN = "Press r to ask again."
_REDRAW_SECONDS = 1 / 15
_LONGEST_VALUE = 200  # characters
_LONGEST_KEY = 24
_SHORT_LINES = 6
_SHORT_CHARACTERS = 160

_LONGEST_TOKEN = 16  # characters
_COLUMNS_BESIDE_BAR = 16  # a row's first word, its percentage and the gaps
_SHORTEST_BAR = 10
_CELLS_PER_CAPTION_CHARACTER = 5  # of the window, since a caption may take only a part of it


def _verdict_class(result: LaneResult) -> str:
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
        super().__init__(classes=f"lane {'-bent' if is_bent else _verdict_class(result)}")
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
        yield caption(caption_of_answers(self._played), _ASK_AGAIN if self._played.failed else "")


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
        tokens = [plain(show(token, _LONGEST_TOKEN), "bold") for token in (choice.wanted, choice.got)]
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


class RevealSlide(Vertical):
    """As many of a step's differences as the window can show large, and a line for the rest."""

    def __init__(self, played: Played) -> None:
        super().__init__()
        self._played = played

    def compose(self) -> ComposeResult:
        played = self._played
        yield request_line(played.case)
        yield Horizontal(*map(_verdict_strip, played.results), classes="strips")
        found = differences(played)
        room = _room_for_differences(self.app.size.height)
        for difference in found[:room]:
            yield DifferenceView(difference, found[:room])
        if rest := found[room:]:
            listed = [plain(f"And {len(rest):,} more, which i shows:", MUTED), *(plain(str(each)) for each in rest)]
            yield Static(fitting(listed, self.app.size.width - 4), classes="subject")
        what_now = played.conclusion.next_step if played.conclusion else ""
        summary = caption_after(played)
        if len(summary.text) + len(what_now) > self.app.size.area // _CELLS_PER_CAPTION_CHARACTER:
            what_now = ""  # it would be cut off, and the notes above say what validation refuses
        yield caption(summary, _ASK_AGAIN if played.failed else what_now)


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
