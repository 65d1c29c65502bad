"""A reply while it streams."""

from itertools import zip_longest

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from strictui.model.reply import Reply
from strictui.ui.text import chopped
from strictui.util.text import printable


class StreamView(Widget):
    """It repaints only the lines that changed, and so turns half a page at a time: scrolling would change all."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[str] = []
        self._names: set[str] = set()
        self._request_id: str | None = None
        self._skipped = 0  # characters that have left the top

    def say(self, text: str) -> None:
        self._request_id = None
        self._show([text])

    def follow(self, reply: Reply) -> None:
        if reply.request_id != self._request_id:
            self._request_id = reply.request_id
            self._skipped = 0
        self._names = {call.name for call in reply.calls}
        thought = f"▸ reasoning, {len(reply.reasoning):,} characters" if reply.reasoning else ""
        calls = (f"{call.name}\n{call.arguments}" for call in reply.calls)
        text = "\n".join(filter(None, [thought, reply.text.strip(), *calls]))
        width, height = max(2, self.size.width), max(1, self.size.height)
        self._skipped = max(self._skipped, len(text) - 2 * width * height)
        rows = [row for line in text[self._skipped :].splitlines(True) for row in chopped(line, width)]
        if len(rows) > height:
            kept = max(1, height // 2)
            self._skipped += sum(map(len, rows[:-kept]))
            rows = rows[-kept:]
        self._show([printable(row.rstrip("\n").replace("\t", " ")) for row in rows])

    def _show(self, rows: list[str]) -> None:
        changed = [y for y, (old, new) in enumerate(zip_longest(self._rows, rows)) if old != new]
        self._rows = rows
        if changed:
            self.refresh(Region(0, changed[0], self.size.width, changed[-1] - changed[0] + 1))

    def render_line(self, y: int) -> Strip:
        row = self._rows[y] if y < len(self._rows) else ""
        style = self.rich_style + Style(bold=row in self._names)
        return Strip([Segment(row, style)]).adjust_cell_length(self.size.width, self.rich_style)
