"""Small questions, forms of labelled fields, and asking for a file to read or write. Escape answers None."""

import asyncio
import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import Grid, Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.visual import VisualType
from textual.widgets import Button, Label, OptionList, Static

from strictui.ui.text import BAD, MUTED, clickable, plain
from strictui.ui.widgets.line import LineInput
from strictui.ui.widgets.panel import ClickableText
from strictui.ui.widgets.ticks import Ticks
from strictui.util.errors import InputError, StrictuiError

if TYPE_CHECKING:
    from strictui.outputs import Output

Answer = TypeVar("Answer")

Number = TypeVar("Number", int, float)


class Dialog(ModalScreen[Answer | None], Generic[Answer]):
    """A box with a title, a message, a body and buttons. A subclass gives `compose_body` and `answer`."""

    BINDINGS = [("escape", "cancel", "Cancel")]
    CONFIRM: str | None = "OK"  # the label of the button that answers, or None for no such button
    CANCEL = "Cancel"
    HINT = "enter OK · esc Cancel"

    def __init__(self, title: str, message: str = "") -> None:
        super().__init__()
        self._title = title
        self._message = message

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = plain(self._title, "bold")
            box.border_subtitle = self.HINT
            if self._message:
                yield Static(plain(self._message), id="message")
            yield from self.compose_body()
            yield Static(id="problem")
            with Horizontal(id="buttons"):
                yield from self.compose_buttons()
                yield Button(self.CANCEL, id="cancel", compact=True)

    def compose_body(self) -> ComposeResult:
        yield from ()

    def compose_buttons(self) -> ComposeResult:
        """The buttons before Cancel."""
        if self.CONFIRM:
            yield Button(self.CONFIRM, "primary", id="confirm", compact=True)

    def answer(self) -> Answer | None:
        """What the dialog closes with when it is confirmed. A StrictuiError from here is shown, and leaves it open."""
        return None

    def action_confirm(self) -> None:
        try:
            self._close(self.answer())
        except StrictuiError as error:
            self.show_problem(str(error))

    def show_problem(self, problem: str) -> None:
        self.query_one("#problem", Static).update(plain(problem, BAD))
        self.add_class("-problem")

    def action_cancel(self) -> None:
        self._close(None)

    def _close(self, answer: Answer | None) -> None:
        if self.app.screen is self:  # a second key press may arrive before the first has closed it
            self.dismiss(answer)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id == "confirm":
            self.action_confirm()
        else:
            self.action_cancel()

    def on_input_submitted(self) -> None:
        self.action_confirm()


class Viewer(Dialog[None]):
    """A dialog that only shows something."""

    CONFIRM = None
    CANCEL = "Close"
    HINT = "esc Close"

    def __init__(self, title: str, *parts: VisualType) -> None:
        super().__init__(title)
        self._parts = parts

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(*map(Static, self._parts))


class Confirm(Dialog[bool]):
    """A question of yes or no. It opens on Cancel, so that an Enter meant for something else gives no consent."""

    AUTO_FOCUS = "#cancel"
    HINT = "y Yes · esc Cancel"
    BINDINGS = [("y", "confirm", "Yes"), ("n", "cancel", "No")]

    def __init__(self, title: str, message: str, verb: str) -> None:
        super().__init__(title, message)
        self.CONFIRM = verb

    def answer(self) -> bool:
        return True


class AskText(Dialog[Any]):
    """A dialog that asks for one line. `use` turns the text into the answer, or refuses it with a StrictuiError."""

    def __init__(
        self, title: str, message: str = "", value: str = "", *, paths: bool = False, use: Callable[[str], Any] = str
    ) -> None:
        super().__init__(title, message)
        self._line = LineInput(value, paths=paths)
        self._use = use

    def compose_body(self) -> ComposeResult:
        yield self._line

    def answer(self) -> Any:
        return self._use(self._line.value.strip())


class Choose(Dialog[Answer]):
    """A list from which to choose one. Each option is a label, and the value that it answers with."""

    CONFIRM = None
    HINT = "enter Choose · esc Cancel"

    def __init__(self, title: str, options: Sequence[tuple[str, Answer]], message: str = "", start: int = 0) -> None:
        super().__init__(title, message)
        self._values = [value for _, value in options]
        self._list = OptionList(*(plain(label) for label, _ in options), compact=True)
        self._list.highlighted = start

    def compose_body(self) -> ComposeResult:
        yield self._list

    def on_resize(self) -> None:
        # In rows, since Textual leaves a limit in vh out of the box's own height, which then ends in blank rows.
        self._list.styles.max_height = max(1, self.size.height * 6 // 10)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._close(self._values[event.option_index])


class ChooseMany(Dialog[list[str]]):
    """A list in which to tick one or more. Each option is a label, a value, and whether it starts ticked."""

    HINT = "space Tick · enter OK · esc Cancel"
    BINDINGS = [Binding("enter", "confirm", "OK", priority=True)]

    def __init__(self, title: str, options: Sequence[tuple[str, str, bool]], message: str = "") -> None:
        super().__init__(title, message)
        self._ticks = Ticks([(plain(label), value, ticked) for label, value, ticked in options])

    def compose_body(self) -> ComposeResult:
        yield self._ticks

    def answer(self) -> list[str]:
        if not self._ticks.ticked:
            raise InputError("Tick at least one.")
        return self._ticks.ticked


def to_path(text: str) -> Path:
    """The path that was typed, with ~ expanded."""
    if not text:
        raise InputError("Type a path.")
    return Path(os.path.expanduser(text))


def ask_to_open(title: str, message: str, read: Callable[[Path], Any], value: str = "") -> AskText:
    """A dialog that asks for a path, and answers with what `read` makes of it."""
    return AskText(title, message, value, paths=True, use=lambda text: read(to_path(text)))


async def ask_where_to_save(app: App[Any], title: str, value: str, message: str = "") -> "Output | None":
    """The file that the user names, or None if they cancel or will not replace what is there."""
    from strictui.outputs import Output  # it brings the readers, which the first frame has no need of

    path: Path | None = await app.push_screen_wait(AskText(title, message, value, paths=True, use=to_path))
    if path is None:
        return None
    if not os.path.exists(path):
        return Output(path)
    loss = await asyncio.to_thread(lambda: Output(path).loss)
    may_replace = await app.push_screen_wait(Confirm(title, f"{path} {loss or 'exists'}.", "Replace"))
    return Output(path, force=True) if may_replace else None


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
