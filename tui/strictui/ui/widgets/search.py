"""The search box above a list."""

from strictui.ui.widgets.line import Line


class Search(Line):
    """A search box. A screen's `search` action comes here, and Enter, Escape or Down goes back to the list."""

    BINDINGS = [("escape,down,enter", "leave", "List")]

    def __init__(self, placeholder: str, *, paths: bool = False) -> None:
        super().__init__(placeholder=f"/ {placeholder}", paths=paths)

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key == "slash" or super().check_consume_key(key, character)  # Textual gives no character for it

    def action_leave(self) -> None:
        self.screen.focus_next()
