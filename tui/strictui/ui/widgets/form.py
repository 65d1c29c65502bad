"""A dialog of labelled fields."""

import math
from collections.abc import Mapping
from typing import TypeVar

from textual.app import ComposeResult
from textual.containers import Grid
from textual.content import Content
from textual.widgets import Label

from strictui.ui.text import MUTED, clickable, plain
from strictui.ui.widgets.dialogs import Answer, Dialog
from strictui.ui.widgets.line import Line
from strictui.ui.widgets.words import Words
from strictui.util.errors import InputError

Number = TypeVar("Number", int, float)


class Toggle(Words, can_focus=True):
    """On or off. With `unset`, which names who decides then, it may also be neither."""

    ALLOW_SELECT = False
    BINDINGS = [("space,right", "turn(1)", "Next"), ("left", "turn(-1)", "Before"), ("enter", "screen.confirm", "OK")]

    def __init__(self, value: bool | None, unset: str = "") -> None:
        super().__init__()
        self._options: list[tuple[str, bool | None]] = [("off", False), ("on", True)]
        self._options[:0] = [(unset, None)] if unset else []
        self._position = next((n for n, (_, each) in enumerate(self._options) if each is value), 0)

    @property
    def value(self) -> bool | None:
        return self._options[self._position][1]

    def render(self) -> Content:
        return Content("  ").join(
            clickable(plain(f"● {name}", "bold") if n == self._position else plain(f"○ {name}", MUTED), f"pick({n})")
            for n, (name, _) in enumerate(self._options)
        )

    def action_pick(self, position: int) -> None:
        self._position = position % len(self._options)
        self.refresh()

    def action_turn(self, direction: int) -> None:
        self.action_pick(self._position + direction)


class Form(Dialog[Answer]):
    HINT = "tab Next · enter OK · esc Cancel"

    def __init__(self, title: str, fields: Mapping[str, Line | Toggle], message: str = "") -> None:
        """`fields` are by their labels, which also name them in errors."""
        super().__init__(title, message)
        self._fields = fields

    def compose_body(self) -> ComposeResult:
        with Grid(classes="form"):
            for label, field in self._fields.items():
                yield Label(label)
                yield field

    def text(self, label: str) -> str:
        return str(self._fields[label].value).strip()

    def switch(self, label: str) -> bool | None:
        value = self._fields[label].value
        return value if isinstance(value, bool) else None

    def number(self, label: str, lowest: Number, highest: Number) -> Number | None:
        """Whole if its bounds are, and None for an empty field."""
        if not self.text(label):
            return None
        try:
            number = type(lowest)(self.text(label))
            if math.isfinite(number) and lowest <= number <= highest:
                return number
        except (ValueError, OverflowError):
            pass
        self._fields[label].focus()
        raise InputError(
            f"{label} must be a {'whole ' * isinstance(lowest, int)}number from {lowest:,} to {highest:,}."
        )
