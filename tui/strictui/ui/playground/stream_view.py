"""A reply while it streams."""

from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from strictui.model.reply import Reply
from strictui.report.words import thought_line
from strictui.ui.text import chopped
from strictui.util.text import one_line, printable

_PAGES_WRAPPED = 2  # of a long reply's end; the rest could not be seen, so it is not worth wrapping
_LONGEST_MESSAGE = 600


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
