"""The command that a launch would run, one setting a line, without its keys, and with its edits marked."""

import re
import shlex
from dataclasses import dataclass, replace
from typing import Literal

from rich.cells import cell_len
from textual.content import Content

from strictui.engine.launch.command import Command, flag_words
from strictui.engine.profiles.profile import flag_text
from strictui.ui.tasks import tell
from strictui.ui.text import BAD, GOOD, MUTED, WARN, chopped, lines, plain
from strictui.ui.widgets.panel import Panel
from strictui.util.jsondata import Json, same
from strictui.util.text import count, printable, shorten

LineEdit = Literal["added", "changed", "removed"]

_MARKS = {None: " ", "added": "+", "changed": "~", "removed": "-"}
_STYLES = {None: "", "added": f"bold {GOOD}", "changed": f"bold {WARN}", "removed": f"strike {BAD}"}
_INDENT = "    "  # of the rows that continue a line
_ROWS_AFTER_AN_EDIT = 3  # that are brought into view with it
_MAX_LINE_CHARACTERS = 600  # a whole chat template may be a flag's value


@dataclass(frozen=True)
class CommandLine:
    """The program with its model, one flag, or one variable, as it is written for a shell."""

    kind: Literal["program", "flag", "variable"]
    text: str
    edit: LineEdit | None = None
    old_value: str = ""  # of a line that was changed


def command_lines(command: Command, unedited: Command) -> list[CommandLine]:
    """The program, the flags and then the variables, each marked with how it differs from `unedited`."""
    shown = command.public
    shown_before = unedited.public
    program = CommandLine("program", shlex.join([*shown.program, shown.model]))
    if command.model != unedited.model:
        program = replace(program, edit="changed", old_value=shown_before.model)
    lines = [program]
    for name, edit in _edits(command.flags, unedited.flags).items():
        value = (shown_before if edit == "removed" else shown).flags[name]
        old_value = flag_text(shown_before.flags[name]) if edit == "changed" else ""
        if words := flag_words(name, value):
            lines.append(CommandLine("flag", shlex.join(words), edit, old_value))
        elif edit == "changed":  # a switch that has no --no- form is switched off by leaving it out
            lines.append(CommandLine("flag", shlex.join(flag_words(name, shown_before.flags[name])), "removed"))
    for name, edit in _edits(command.env, unedited.env).items():
        value = (shown_before if edit == "removed" else shown).env[name]
        old_value = shown_before.env[name] if edit == "changed" else ""
        lines.append(CommandLine("variable", _assignment(name, value), edit, old_value))
    return lines


def _edits(settings: Json, before: Json) -> dict[str, LineEdit | None]:
    """What became of each setting, with those that were removed at the end."""
    edits: dict[str, LineEdit | None] = {}
    for name, value in settings.items():
        if name not in before:
            edits[name] = "added"
        else:
            edits[name] = None if same(value, before[name]) else "changed"
    for name in before:
        edits.setdefault(name, "removed")
    return edits


def _assignment(name: str, value: str) -> str:
    return f"{name}={shlex.quote(value)}"


def hidden_settings(command: Command) -> list[str]:
    """The names of the settings whose values are not shown or copied whole."""
    public = command.public
    settings = {"model": command.model, **command.flags, **command.env}
    shown = {"model": public.model, **public.flags, **public.env}
    return [name for name, value in settings.items() if shown[name] != value]


def script_to_paste(command: Command) -> str:
    """The command to paste into a shell, one setting a line."""
    public = command.to_paste
    variables = public.assignments()
    program, *flags = [line.text for line in command_lines(public, public) if line.kind != "variable"]
    return " \\\n".join([*variables, program, *(f"  {flag}" for flag in flags)])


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
