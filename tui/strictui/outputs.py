"""The files that a user asks strictui to write, and what each would take the place of."""

import os
import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from strictui.api.cases import is_request
from strictui.util.documents import read_entries
from strictui.util.errors import InputError
from strictui.util.files import open_text, replacing
from strictui.util.paths import store_path

_JSON_RECORD = re.compile(r'(?m)^\[?\s*\{\s*"')
_YAML_REQUEST = re.compile(r"(?m)^[ {-]*(messages|input):")
_RECORDS_READ = 3  # a pin's requests begin on its second line


@dataclass(frozen=True)
class Output:
    """A file to write, whole or not at all."""

    path: Path
    force: bool = False  # the user has agreed to lose whatever is there
    inputs: tuple[Path, ...] = ()  # the files that the command reads

    @property
    def loss(self) -> str | None:
        """What is at the path that cannot be made again, in words to follow it."""
        if input_lost := self._input_lost:
            return input_lost
        return "holds a recording or a suite" if os.path.isfile(self.path) and _may_hold_requests(self.path) else None

    @property
    def _input_lost(self) -> str | None:
        if self._is_among([store_path()]):
            return "is the store of all your runs"
        return "is one of this command's own inputs" if self._is_among(self.inputs) else None

    def _is_among(self, files: Iterable[Path]) -> bool:
        return os.path.isfile(self.path) and any(os.path.isfile(file) and self.path.samefile(file) for file in files)

    def refuse_input(self) -> None:
        """The part of the check that needs no content, and so can come before the work."""
        if not self.force and (loss := self._input_lost):
            raise self._refusal(loss)

    def write(self, pieces: Iterable[str]) -> None:
        """Raises InputError where that would be a loss that the user has not agreed to."""
        if not self.force and (loss := self.loss):
            if self._holds(pieces):  # as when a trial is run again
                return
            raise self._refusal(loss)
        with replacing(self.path) as file:
            file.writelines(pieces)

    def _refusal(self, loss: str) -> InputError:
        return InputError(f"{self.path} {loss}, so it was not replaced. Name another file, or add --force.")

    def _holds(self, pieces: Iterable[str]) -> bool:
        with open_text(self.path, errors="replace") as file:
            return all(file.read(len(piece)) == piece for piece in pieces) and not file.read(1)


def _may_hold_requests(path: Path) -> bool:
    """JSON that cannot be read counts too, since it may be a recording with one damaged line."""
    with open_text(path, errors="replace") as file:
        start = file.read(4096).lstrip()
    has_json = bool(_JSON_RECORD.search(start))
    if not (has_json or _YAML_REQUEST.search(start)):
        return False
    try:
        with closing(read_entries(path)) as entries:
            records = [record for _, record in islice(entries, _RECORDS_READ)]
    except InputError:
        return has_json and (start.startswith(("{", "[")) or path.suffix == ".jsonl")  # a report may quote JSON too
    return any(map(is_request, records))
