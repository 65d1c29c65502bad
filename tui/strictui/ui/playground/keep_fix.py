"""The question that ends a fix: keep it, or try the other one."""

from typing import Literal

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from strictui.report.conclusion import Conclusion
from strictui.ui.playground.lane_text import conclusion_text
from strictui.ui.text import MUTED, plain
from strictui.ui.widgets.dialogs import Dialog


class KeepFix(Dialog[Literal["keep", "other"]]):
    """Says what a fix means and what it came to. It opens on Cancel, so that a stray Enter keeps nothing."""

    AUTO_FOCUS = "#cancel"
    CONFIRM = "Keep"
    HINT = "y Keep · esc Cancel"
    BINDINGS = [("y", "confirm", "Keep"), ("n", "cancel", "No"), ("f", "other", "Try the other")]

    def __init__(self, meaning: list[str], conclusion: Conclusion | None, other: str | None) -> None:
        """`other` is the summary of another fix that is on offer."""
        super().__init__("Keep this fix?")
        self._other = other
        self._parts = [plain(paragraph) for paragraph in meaning]
        if conclusion:
            self._parts.append(conclusion_text(conclusion))
        if other:
            self.HINT = "y Keep · f Try the other fix · esc Cancel"

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(Static(Content("\n\n").join(self._parts)))
        if self._other:
            yield Static(plain(f"\nThe other fix is to {self._other}.", MUTED))

    def on_mount(self) -> None:
        if self._other:
            button = Button("Try the other fix", action="screen.other", compact=True)
            self.query_one("#buttons").mount(button, before="#cancel")

    def answer(self) -> Literal["keep"]:
        return "keep"

    def action_other(self) -> None:
        if self._other:
            self._close("other")
