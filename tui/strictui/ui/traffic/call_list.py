"""The live list of the server's latest calls."""

import time

from rich.cells import cell_len, set_cell_size
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from strictui.model.calls import CountedCall
from strictui.report.counts import outcome_line
from strictui.ui.text import MUTED, TONE, plain, within
from strictui.util.text import one_line

_LONGEST_NAME = 32  # cells


class CallList(ScrollView, can_focus=True):
    """A line for each call. Only those in sight are made, since a busy server renews hundreds twice a second."""

    BORDER_TITLE = "Latest calls"

    def __init__(self) -> None:
        super().__init__()
        self._calls: list[CountedCall] = []
        self._is_wide = False
        self._name_width = 0
        self._level_width = 0
        self._outcome_width = 0

    def show(self, calls: list[CountedCall], is_wide: bool) -> None:
        self._calls = calls
        self._is_wide = is_wide
        self._name_width = min(_LONGEST_NAME, max((cell_len(call.tool) for call in calls), default=0))
        self._level_width = max((len(call.level) for call in calls), default=0)
        outcomes = {call.outcome for call in calls}
        self._outcome_width = max((len(str(outcome_line(outcome))) for outcome in outcomes), default=0)
        self.virtual_size = Size(0, len(calls))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        width = self.scrollable_content_region.width
        if index >= len(self._calls) or width < 1:
            return Strip.blank(width, self.rich_style)
        line = within(self._line(self._calls[index]), width)
        return Visual.to_strips(self, line, width, 1, self.visual_style, pad=True)[0]

    def _line(self, call: CountedCall) -> Content:
        outcome = outcome_line(call.outcome)
        when = time.strftime("%b %d %H:%M:%S" if self._is_wide else "%H:%M:%S", time.localtime(call.at))
        api = f"  {one_line(call.api):<9}" if self._is_wide else ""
        name = set_cell_size(one_line(call.tool, self._name_width), self._name_width)
        return Content.assemble(
            plain(f"{when}{api}  ", MUTED),
            plain(f"{name}  {call.level:<{self._level_width}}  "),
            plain(f"{outcome!s:<{self._outcome_width}}  ", TONE[outcome.tone]),
            plain(one_line(call.rule or "")),
        )
