"""The command that a launch would run, one setting a line, with its edits marked."""

import re

from rich.cells import cell_len
from textual.content import Content

from strictui.engine.launch.command import Command
from strictui.ui.models.command_lines import CommandLine, command_lines, hidden_settings, script_to_paste
from strictui.ui.tasks import tell
from strictui.ui.text import BAD, GOOD, MUTED, WARN, chopped, lines, plain
from strictui.ui.widgets.panel import Panel
from strictui.util.text import count, printable, shorten

_MARKS = {None: " ", "added": "+", "changed": "~", "removed": "-"}
_STYLES = {None: "", "added": f"bold {GOOD}", "changed": f"bold {WARN}", "removed": f"strike {BAD}"}
_INDENT = "    "  # of the rows that continue a line
_ROWS_AFTER_AN_EDIT = 3  # that are brought into view with it
_MAX_LINE_CHARACTERS = 600  # a whole chat template may be a flag's value


class CommandView(Panel):
    """A box that shows a command, and brings its newest edit into view."""

    def __init__(self, waiting: str = "") -> None:
        super().__init__(waiting, title="Command")
        self._command: Command | None = None
        self._lines: list[CommandLine] = []
        self._line_in_view: CommandLine | None = None

    def show_command(self, command: Command, unedited: Command) -> None:
        self._command = command
        shown = command_lines(command, unedited)
        if shown != self._lines:
            new_edits = [line for line in shown if line.edit and line not in self._lines]
            self._line_in_view = next(iter(new_edits or [line for line in shown if line.edit]), None)
            self._lines = shown
            self._draw()

    def clear(self, why: str) -> None:
        self._command = None
        self._lines = []
        self.border_title = "Command"
        self.border_subtitle = ""
        self.say(why)

    def copy(self) -> None:
        """Puts the command on the clipboard, and says what it lacks."""
        if self._command is None:
            return
        self.app.copy_to_clipboard(script_to_paste(self._command))
        message = "Copied, if your terminal allows it. Run by hand, it starts vLLM without strictui's probe."
        if hidden := hidden_settings(self._command):
            message += f" What may be secret is left out, so give {', '.join(hidden)} yourself."
        tell(self, message)

    def on_resize(self) -> None:
        if self._lines:
            self._draw()

    def _draw(self) -> None:
        width = self.size.width - 1  # the last cell is the scroll bar's
        if width <= 0:
            return  # it is drawn once it has a size
        rows: list[Content] = []
        top = 0
        first_variable = next((line for line in self._lines if line.kind == "variable"), None)
        for line in self._lines:
            if line is first_variable:
                rows.append(plain("  With these variables:", MUTED))
            rows += line_rows(line, width)
            if line is self._line_in_view:
                top = max(0, len(rows) - self.size.height + _ROWS_AFTER_AN_EDIT)
        edits = sum(line.edit is not None for line in self._lines)
        self.border_title = f"Command · {count(edits, 'edit')}" if edits else "Command"
        self.border_subtitle = "tab, ↑ ↓ scroll" if len(rows) > self.size.height else ""
        self.show(lines(rows))
        self.call_after_refresh(self.scroll_to, y=top, animate=False)


def difference_line(command: Command, running: Command) -> Content:
    """The line that says how a command differs from that of the running server."""
    if differences := command.differences_from(running):
        return plain(f"Differs from the running server: {'; '.join(differences)}", WARN)
    return plain("The same as the running server.", MUTED)


def line_rows(line: CommandLine, width: int) -> list[Content]:
    """A line after its mark, and a changed one's old value, in rows of at most `width` cells."""
    mark = _MARKS[line.edit]
    if line.kind == "program" and not line.edit:
        mark = "$"
    style = _STYLES[line.edit]
    pieces = re.split(" (?=--)", line.text) if line.kind == "program" else [line.text]  # --model gets a row too
    first, *rest = _wrapped(pieces[0], width)
    for piece in pieces[1:]:
        rest += _wrapped(piece, width - 2)
    rows = [plain(f"{mark} ", style.removeprefix("strike ")) + plain(first, style)]
    rows += [Content(_INDENT) + plain(row, style) for row in rest]
    if line.edit == "changed":
        was = f"(was {line.old_value})"
        if rows[-1].cell_length + 1 + cell_len(printable(was)) <= width and was.isprintable():
            rows[-1] += plain(f" {was}", MUTED)
        else:
            rows += [plain(_INDENT + row, MUTED) for row in _wrapped(was, width - 2)]
    return rows


def _wrapped(text: str, width: int) -> list[str]:
    """A text in rows that fit after a mark and then after an indent, broken between words where it can be."""
    text = printable(shorten(text, _MAX_LINE_CHARACTERS)).replace("\n", "\\n").replace("\t", "\\t")
    if cell_len(text) <= width - 2:
        return [text]
    room = width - len(_INDENT)
    rows: list[str] = []
    for word in text.split(" "):
        if rows and cell_len(f"{rows[-1]} {word}") <= room:
            rows[-1] += f" {word}"
        else:
            rows += chopped(word, room)
    return rows
