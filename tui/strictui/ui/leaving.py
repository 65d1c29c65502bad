"""The question of whether to leave a server running or to stop it, as at quitting."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from textual.app import ComposeResult
from textual.widgets import Button

from strictui.ui.widgets.dialogs import Dialog

if TYPE_CHECKING:  # quitting must not wait for the engine's modules
    from strictui.session.launch import Launch

Fate = Literal["leave", "stop"]


class LeaveOrStop(Dialog[Fate]):
    """Asks what becomes of a server. It opens on Cancel, so that an Enter meant for something else does nothing."""

    AUTO_FOCUS = "#cancel"
    HINT = "l Leave it running · x Stop it · esc Cancel"
    BINDINGS = [
        ("l", "choose('leave')", "Leave it running"),
        ("x", "choose('stop')", "Stop it"),
        ("left", "app.focus_previous", "Before"),
        ("right", "app.focus_next", "Next"),
    ]

    def __init__(self, title: str, message: str, *, can_leave: bool = True) -> None:
        super().__init__(title, message)
        self._can_leave = can_leave
        if not can_leave:
            self.HINT = "x Stop it · esc Cancel"

    def compose_buttons(self) -> ComposeResult:
        if self._can_leave:
            yield Button("Leave it running", "primary", action="screen.choose('leave')", compact=True)
        yield Button("Stop it", action="screen.choose('stop')", compact=True)

    def action_choose(self, fate: Fate) -> None:
        if fate == "stop" or self._can_leave:
            self._close(fate)


class AskAtQuit(LeaveOrStop):
    """The question before quitting. To quit again does what closing the terminal would."""

    BINDINGS = [("y,q,ctrl+c", "confirm", "Quit"), ("n", "cancel", "Cancel")]

    def __init__(self, launch: Launch, *, is_loading: bool, has_tap: bool) -> None:
        message = _quit_message(launch, is_loading)
        if has_tap:
            message += "\n\nThe tap ends with the app in either case, so an agent must use the server's own address."
        super().__init__("Quit?", message, can_leave=launch.can_be_left)
        self._usual: Fate = "leave" if launch.left else "stop"

    def answer(self) -> Fate:
        return self._usual


def _quit_message(launch: Launch, is_loading: bool) -> str:
    name = launch.profile.name
    if not launch.can_be_left:
        return f"Quitting stops the launch of {name}. It can be left running only once its vLLM has started."
    state = "is still loading" if is_loading else f"is running at {launch.command.url}"
    again = "leaves it running" if launch.left else "stops it"
    return (
        f"{name} {state}.\n\nIf you leave it running, it keeps its memory, and strictui finds it at the next start. "
        f"Quitting again {again}."
    )
