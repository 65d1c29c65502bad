"""Appends an agent's requests to a suite. Only the body is kept, so no header or key reaches the file."""

import os
from pathlib import Path

from strictui.api.cases import refuse_unless_suite
from strictui.model.case import Case, CaseSettings
from strictui.util.errors import InputError
from strictui.util.files import append_line, within_limit, writing
from strictui.util.text import timestamp

NOTICE = "It holds the prompts and tool results in full, and only you can read it."
_OWNER_ONLY = 0o600


class Recording:
    """A suite that the tap adds to. Making one checks the file, and makes it private."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a plain file. Give the path of a .jsonl file.")
        refuse_unless_suite(path)
        with writing(path):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, _OWNER_ONLY))
            path.chmod(_OWNER_ONLY)  # for a file that was already there

    def add(self, case: Case) -> None:
        """Appends a case, with the time at which it was recorded."""
        line = case.with_settings(CaseSettings(recorded=timestamp())).to_line()
        append_line(self.path, within_limit(line, "A request"))
        self.count += 1
