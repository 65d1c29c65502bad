"""The search box above a list."""

from strictui.ui.widgets.dialogs import Line


class Search(Line):
    """A screen's `search` action comes here, and Escape or Down goes back to the list."""

    BINDINGS = [("escape,down,enter", "leave", "List")]

    def __init__(self, placeholder: str, *, paths: bool = False) -> None:
        super().__init__(placeholder=f"/ {placeholder}", paths=paths)

    def action_leave(self) -> None:
        self.screen.focus_next()
