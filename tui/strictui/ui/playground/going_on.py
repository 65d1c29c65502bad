"""Going on from one lane's reply, with the tools' results typed in."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from strictui.model.result import JudgedCall, LaneResult
from strictui.ui.tasks import background, tell
from strictui.ui.text import plain
from strictui.ui.widgets.dialogs import Choose, Dialog
from strictui.ui.widgets.line import Line
from strictui.util.errors import InputError
from strictui.util.text import one_line

if TYPE_CHECKING:
    from strictui.ui.playground.screen import PlaygroundScreen


class ToolResults(Dialog[list[str]]):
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


@background
async def go_on(screen: PlaygroundScreen, result: LaneResult | None) -> None:
    """With `result`, a typed prompt is waiting to follow it."""
    shown, conversation = screen.shown, screen.conversation
    if shown is None:
        return
    prompt = screen.prompt.text.strip() if result else ""
    options = [(f"{each.label}  {each.verdict}", each) for each in shown.results if each.outcome != "error"]
    if result is None and len(options) > 1:
        result = await screen.app.push_screen_wait(Choose("Go on from which lane?", options, start=len(options) - 1))
    elif result is None:
        result = options[0][1]
    answers = await screen.app.push_screen_wait(ToolResults(result.calls)) if result and result.calls else []
    if result is None or answers is None:
        return
    conversation.follow(shown.case, result, answers)
    if result.label not in screen.lane_names:  # such as the "after" of a fix
        conversation.following = screen.lane_names[-1]
    screen.refresh_state()
    if answers or prompt:
        screen.run_turn(conversation.next_case(prompt))
    else:
        tell(screen, f"The next prompt follows the {result.label} reply.")
