"""Text that is only shown: with parts that can be clicked, and in a box that scrolls."""

from textual.containers import VerticalScroll
from textual.visual import VisualType
from textual.widgets import Static

from strictui.ui.text import MUTED, plain


class ClickableText(Static):
    """Text whose clickable parts keep their own colours, which Textual would replace with its link colour."""

    def on_mount(self) -> None:
        self.auto_links = False


class Panel(VerticalScroll):
    """A box of text that scrolls. `waiting` says why it is empty, until something is shown."""

    def __init__(self, waiting: str = "", *, title: str = "", id: str | None = None) -> None:
        self._text = ClickableText(plain(waiting, MUTED))
        super().__init__(self._text, id=id)
        self.border_title = title

    def show(self, content: VisualType) -> None:
        self._text.update(content)

    def say(self, text: str, style: str = MUTED) -> None:
        """Shows a plain message."""
        self.show(plain(text, style))
