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

_MAX_CALL_CHARACTERS = 140


class ToolResults(Dialog[list[str]]):
    """A dialog with a line to type in for each call. It answers with what was typed, in the calls' order."""

    def __init__(self, calls: list[JudgedCall]) -> None:
        super().__init__("Tool results", "No tool is run. Type what each call would have returned.")
        self._calls = calls

    def compose_body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for call in self._calls:
                yield Static(plain(one_line(f"{call.name} {call.arguments}", _MAX_CALL_CHARACTERS), "bold"))
                yield Line(placeholder='for example {"status": "ok"}')

    def action_confirm(self) -> None:
        """Enter moves on to a call that still lacks its result."""
        for line in self.query(Line):
            if not line.value and not line.has_focus:
                line.focus()
                return
        super().action_confirm()

    def answer(self) -> list[str]:
        typed = [line.value for line in self.query(Line)]
        if not all(typed):
            raise InputError("Each call needs a result.")
        return typed
