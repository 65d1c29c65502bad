"""The earlier turns of the playground, folded to a line each above the one on show."""

from textual.content import Content

from strictui.playground.conversation import Turn
from strictui.ui.sizes import SHORT, TALL
from strictui.ui.text import MUTED, TONE, clickable, lines, plain, within
from strictui.ui.widgets.panel import ClickableText
from strictui.util.text import count, one_line

_ROWS_IN_A_SHORT_WINDOW = 3
_ROWS_IN_A_TALL_WINDOW = 5


class EarlierTurns(ClickableText):
    """The latest of the turns before the one on show. A click on one runs the screen's `unfold` action."""

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._drawn: object = None
        self._turns: list[Turn] = []

    def show(self, turns: list[Turn], following: str | None) -> None:
        """`turns` begin with the conversation's first. `following` is the lane whose replies stand for them."""
        width, height = self.app.size
        most_rows = _most_rows(height)
        key = ([id(turn) for turn in turns], following, width, most_rows)
        if key == self._drawn:
            return
        self._drawn = key
        self._turns = turns  # so that no other turn gets one of their ids
        shown = []
        first = max(0, len(turns) - most_rows)
        if first > 0 and most_rows > 0:
            first += 1
            shown.append(clickable(plain(f"▸ {count(first, 'earlier turn')}, under History", MUTED), "screen.turns"))
        for index in range(first, len(turns)):
            shown.append(clickable(_folded(turns[index], following, width - 2), f"screen.unfold({index})"))
        self.display = bool(shown)
        self.update(lines(shown))


def _most_rows(window_height: int) -> int:
    if window_height >= TALL:
        return _ROWS_IN_A_TALL_WINDOW
    return _ROWS_IN_A_SHORT_WINDOW if window_height >= SHORT else 0


def _folded(turn: Turn, following: str | None, width: int) -> Content:
    """A turn's mark, its last message and one lane's reply. An arrow leads a turn that had a history."""
    message = turn.case.last_message
    has_history = sum(each.role != "system" for each in turn.case.messages) > 1
    lead = ("↳ " if has_history else "▸ ") + ("Tool " if message.role == "tool" else "You ")
    asked = within(plain(one_line(message.text, width)), width // 2)
    if not turn.results:
        return Content.assemble((lead, MUTED), asked, ("  not sent", MUTED))
    summary = turn.view.summary
    reply = (turn.replies(following) or turn.results)[0]
    lane = next(lane for lane in turn.view.lanes if lane.result.label == reply.label)
    answer = plain(one_line(f"{reply.label}: {lane.gist}", width), MUTED)
    mark = plain(f"  {summary.mark} ", f"bold {TONE[summary.tone]}")
    return within(Content.assemble((lead, MUTED), asked, mark, answer), width)
