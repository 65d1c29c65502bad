"""Making a profile of a pasted command line."""

from textual.app import ComposeResult

from strictui.engine.importing import import_profile
from strictui.engine.profile import Profile
from strictui.ui.widgets.dialogs import Dialog
from strictui.ui.widgets.editor import Editor


class ImportDialog(Dialog[Profile]):
    HINT = "tab, enter OK · esc Cancel"

    def __init__(self) -> None:
        super().__init__("Import", "Paste a vllm serve command line, or the path of a --config file. Nothing is run.")

    def compose_body(self) -> ComposeResult:
        yield Editor()

    def answer(self) -> Profile:
        return import_profile(self.query_one(Editor).text)
