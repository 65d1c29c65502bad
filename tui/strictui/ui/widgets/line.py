"""One line of typed or pasted text, and the search box that is made of one."""

import os

from textual.suggester import Suggester
from textual.widgets import Input

from strictui.ui.keys import is_typed
from strictui.util.text import printable


class PathSuggester(Suggester):
    """Completes a path with the first name in its folder that begins as typed."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        folder, prefix = os.path.split(os.path.expanduser(value))
        if not prefix:
            return None
        try:
            names = [name for name in os.listdir(folder or ".") if name.startswith(prefix)]
        except (OSError, ValueError):
            return None
        if not names:
            return None
        return value + printable(min(names).removeprefix(prefix))


class LineInput(Input):
    """A text box of one line, which holds nothing that a terminal would obey. With `paths`, it completes them."""

    def __init__(self, value: str = "", placeholder: str = "", *, paths: bool = False) -> None:
        super().__init__(printable(value), placeholder, suggester=PathSuggester() if paths else None, compact=True)
        self.cursor_blink = False  # blinking would cost idle CPU

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return is_typed(key) or super().check_consume_key(key, character)

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(printable(text.replace("\t", " ")), start, end)


class Search(LineInput):
    """A search box. A screen's `search` action comes here, and Enter, Escape or Down goes back to the list."""

    BINDINGS = [("escape,down,enter", "leave", "List")]

    def __init__(self, placeholder: str, *, paths: bool = False) -> None:
        super().__init__(placeholder=f"/ {placeholder}", paths=paths)

    def action_leave(self) -> None:
        self.screen.focus_next()
