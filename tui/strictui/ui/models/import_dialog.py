"""The dialog that makes a profile of a pasted command."""

from rich.text import Text
from textual.app import ComposeResult

from strictui.engine.importing.importer import import_profile
from strictui.engine.profiles.profile import Profile
from strictui.ui.widgets.dialogs import Dialog
from strictui.ui.widgets.editor import Editor
from strictui.util.secrets import covered


class _KeylessEditor(Editor):
    """A text box that draws dots in place of the keys that it holds."""

    def __init__(self) -> None:
        self._drawn_for: list[str] = []
        self._drawn: list[str] = []
        super().__init__()

    def get_line(self, line_index: int) -> Text:
        if self._drawn_for != self.document.lines:
            self._drawn_for = list(self.document.lines)
            self._drawn = covered("\n".join(self._drawn_for)).split("\n")
        line = super().get_line(line_index)
        line.plain = self._drawn[line_index]
        return line


class ImportDialog(Dialog[Profile]):
    """A dialog that makes a profile of a pasted command, script or Compose file."""

    HINT = "tab, enter OK · esc Cancel"

    def __init__(self) -> None:
        super().__init__("Import", "Paste a command, a script, a Compose file or a path. Nothing is run.")

    def compose_body(self) -> ComposeResult:
        yield _KeylessEditor()

    def answer(self) -> Profile:
        return import_profile(self.query_one(Editor).text)
