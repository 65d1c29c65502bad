"""A dialog of labelled fields."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from textual.app import ComposeResult
from textual.containers import Grid
from textual.content import Content
from textual.widgets import Label

from strictui.ui.text import MUTED, clickable, plain
from strictui.ui.widgets.dialogs import Answer, Dialog
from strictui.ui.widgets.line import LineInput
from strictui.ui.widgets.panel import ClickableText
from strictui.util.errors import InputError

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class _Option:
    """One position of a toggle."""

    label: str
    value: bool | None


class Toggle(ClickableText, can_focus=True):
    """A switch that is on or off. With `unset`, which names who decides then, it may also be neither."""

    ALLOW_SELECT = False
    BINDINGS = [("space,right", "turn(1)", "Next"), ("left", "turn(-1)", "Before"), ("enter", "screen.confirm", "OK")]

    def __init__(self, value: bool | None, unset: str = "") -> None:
        super().__init__()
        self._options = [_Option("off", False), _Option("on", True)]
        if unset:
            self._options.insert(0, _Option(unset, None))
        self._position = 0
        for position, option in enumerate(self._options):
            if option.value is value:
                self._position = position

    @property
    def value(self) -> bool | None:
        return self._options[self._position].value

    def render(self) -> Content:
        shown = []
        for position, option in enumerate(self._options):
            if position == self._position:
                label = plain(f"● {option.label}", "bold")
            else:
                label = plain(f"○ {option.label}", MUTED)
            shown.append(clickable(label, f"pick({position})"))
        return Content("  ").join(shown)

    def action_pick(self, position: int) -> None:
        self._position = position % len(self._options)
        self.refresh()

    def action_turn(self, direction: int) -> None:
        self.action_pick(self._position + direction)


class Form(Dialog[Answer]):
    """A dialog of fields, each under a label by which it is read, and which also names it in errors."""

    HINT = "tab Next · enter OK · esc Cancel"

    def __init__(self, title: str, fields: Mapping[str, LineInput | Toggle], message: str = "") -> None:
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
        """The value of a toggle."""
        value = self._fields[label].value
        return value if isinstance(value, bool) else None

    def number(self, label: str, lowest: Number, highest: Number) -> Number | None:
        """The number in a field, or None if it is empty. It must lie within the bounds, and be whole if they are."""
        text = self.text(label)
        if not text:
            return None
        with suppress(ValueError, OverflowError):
            number = type(lowest)(text)
            if math.isfinite(number) and lowest <= number <= highest:
                return number
        self._fields[label].focus()
        kind = "whole number" if isinstance(lowest, int) else "number"
        raise InputError(f"{label} must be a {kind} from {lowest:,} to {highest:,}.")
