"""A box of text that scrolls."""

from textual.containers import VerticalScroll
from textual.visual import VisualType

from strictui.ui.text import MUTED, plain
from strictui.ui.widgets.words import Words


class Panel(VerticalScroll):
    """A box of text that scrolls. `waiting` says why it is empty, until something is shown."""

    def __init__(self, waiting: str = "", *, title: str = "", id: str | None = None) -> None:
        self._words = Words(plain(waiting, MUTED))
        super().__init__(self._words, id=id)
        self.border_title = title

    def show(self, content: VisualType) -> None:
        self._words.update(content)

    def say(self, text: str, style: str = MUTED) -> None:
        """Shows a plain message."""
        self.show(plain(text, style))
