"""Several lines of typed or pasted text."""

from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from strictui.ui.keys import is_typed
from strictui.util.text import printable


class Editor(TextArea):
    """A text box of several lines, which holds nothing that a terminal would obey."""

    def __init__(self, text: str = "", *, placeholder: str = "", numbered: bool = False, id: str | None = None) -> None:
        super().__init__(
            printable(text),
            placeholder=placeholder,
            show_line_numbers=numbered,
            id=id,
            compact=True,
            highlight_cursor_line=False,
        )
        self.cursor_blink = False  # blinking would cost idle CPU

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("select_line", "select_all")  # their keys, F6 and F7, belong to the app

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return is_typed(key) or super().check_consume_key(key, character)

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(edit.text.replace("\r\n", "\n").replace("\r", "\n"))
        return super().edit(edit)

    def show(self, text: str) -> None:
        """Replaces all the text, and puts the cursor at its end."""
        self.load_text(printable(text))
        self.move_cursor(self.document.end)
