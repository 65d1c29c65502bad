"""The slide that reveals a step's differences in large type, each with its X-ray."""

import re

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from strictui.demo.captions import caption_after
from strictui.demo.reveal import Difference, differences
from strictui.demo.steps import Played
from strictui.model.result import LaneResult
from strictui.report.words import value_verdict, word_text
from strictui.report.xray import ForcedChoice, odds, probability_bar
from strictui.ui import sizes
from strictui.ui.demo.answers import ASK_AGAIN, verdict_class
from strictui.ui.demo.large_type import LargeType, StyledPiece
from strictui.ui.demo.parts import caption, request_line
from strictui.ui.text import ACCENT, MUTED, TONE, WARN, fitting, lines, plain, within
from strictui.util.jsondata import show
from strictui.util.text import one_line

_LONGEST_TOKEN = 16  # characters
_COLUMNS_BESIDE_BAR = 16  # a row's first word, its percentage and the gaps
_SHORTEST_BAR = 10
_CELLS_PER_CAPTION_CHARACTER = 5  # of the window, since a caption may take only a part of it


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
        yield caption(summary, ASK_AGAIN if played.failed else what_now)


def _room_for_differences(height: int) -> int:
    if height < sizes.SHORT:
        return 1
    return 2 if height < sizes.TALL + 10 else 3


def _verdict_strip(result: LaneResult) -> Static:
    text = f"{result.label}: {word_text(result.word)}"
    classes = f"verdict {verdict_class(result)}"
    if result.doubts:
        text += f"  {value_verdict(result)}"
        classes += " -doubted"
    return Static(plain(text, "bold"), classes=classes)
