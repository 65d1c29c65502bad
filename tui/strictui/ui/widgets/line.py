"""One line of typed or pasted text."""

import os

from textual.suggester import Suggester
from textual.widgets import Input

from strictui.util.text import printable


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        folder, start = os.path.split(os.path.expanduser(value))
        try:
            names = sorted(name for name in os.listdir(folder or ".") if start and name.startswith(start))
        except (OSError, ValueError):
            return None
        return value + printable(names[0][len(start) :]) if names else None


class Line(Input):
    """It holds nothing that a terminal would obey."""

    def __init__(self, value: str = "", placeholder: str = "", *, paths: bool = False) -> None:
        super().__init__(printable(value), placeholder, suggester=PathSuggester() if paths else None, compact=True)
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(printable(text.replace("\t", " ")), start, end)
