"""Asking what a reply's calls would have returned, so that the conversation can go on from it."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from strictui.model.result import JudgedCall
from strictui.ui.text import plain
from strictui.ui.widgets.dialogs import Dialog
from strictui.ui.widgets.line import Line
from strictui.util.errors import InputError
from strictui.util.text import one_line


class ToolResults(Dialog[list[str]]):
    """Answers with a result for each call."""

    def __init__(self, calls: list[JudgedCall]) -> None:
        super().__init__("Tool results", "No tool is run. Type what each call would have returned.")
        self._calls = calls

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for call in self._calls:
                yield Static(plain(one_line(f"{call.name} {call.arguments}", 140), "bold"))
                yield Line(placeholder='for example {"status": "ok"}')

    def action_confirm(self) -> None:
        """Enter moves on to a call that still lacks its result."""
        if waiting := [line for line in self.query(Line) if not line.value and not line.has_focus]:
            waiting[0].focus()
        else:
            super().action_confirm()

    def answer(self) -> list[str]:
        typed = [line.value for line in self.query(Line)]
        if not all(typed):
            raise InputError("Each call needs a result.")
        return typed
