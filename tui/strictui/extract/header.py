"""Finds the header of a spreadsheet's export, which may have a title above it, or may be missing."""

import csv
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from strictui.util.errors import InputError
from strictui.util.text import count

SEARCHED_LINES = 20
_SEPARATORS = ",;\t|"
_QUOTED = re.compile('"[^"]*"')
_USUAL_TEXT_NAMES = frozenset(["message", "body", "content", "comment", "description"])
# A column's name is a few words, with no number or sentence in it. Chinese has no spaces, so its length counts.
_NAME = re.compile(r"[^\W\d]+([ -][^\W\d]+){0,2}")
_CHINESE_PHRASE = re.compile(r"[\u3400-\u9fff]{7}")


@dataclass(frozen=True)
class _Line:
    """One of a file's first lines, read by itself."""

    index: int
    text: str

    @cached_property
    def separator(self) -> str:
        """The separator that stands most often in it, outside quotes."""
        return max(_SEPARATORS, key=_QUOTED.sub("", self.text).count)

    @cached_property
    def cells(self) -> list[str]:
        """Those that hold anything, without case. Excel's `sep=` hint has none."""
        if self.text.lower().startswith("sep="):
            return []
        cells = next(csv.reader([self.text], delimiter=self.separator, skipinitialspace=True), [])
        return [cell.strip().casefold() for cell in cells if cell.strip()]

    @property
    def could_be_names(self) -> bool:
        is_whole = self.text.count('"') % 2 == 0  # a quoted text may go on in the next line
        return is_whole and all(_NAME.fullmatch(cell) and not _CHINESE_PHRASE.search(cell) for cell in self.cells)

    def has_usual_name(self, id_column: str) -> bool:
        """Whether it names the ids, or has a name that texts often have, and is not a numbered row."""
        is_numbered = any(cell.isdigit() for cell in self.cells)
        return not is_numbered and (id_column in self.cells or not _USUAL_TEXT_NAMES.isdisjoint(self.cells))


@dataclass(frozen=True)
class Header:
    """Where a table's header stands."""

    index: int  # of its line, from 0
    separator: str
    is_guessed: bool = False  # it has no name that is known, so it may be a text
    warning: str | None = None


def find_header(path: Path, text: str, text_column: str | None, id_column: str | None) -> Header:
    """The header of a table. Raises InputError where its first line is as likely to be a text or a title."""
    first_lines = text.split("\n", SEARCHED_LINES)[:SEARCHED_LINES]
    lines = [line for index, each in enumerate(first_lines) if (line := _Line(index, each)).cells]
    if not lines:
        raise InputError(f"{path}: it is empty, or its first {SEARCHED_LINES} lines are. Begin it with a header.")
    if known := _known_header(lines, (text_column or "text").casefold(), (id_column or "id").casefold()):
        warning = None
        if above := lines.index(known):
            warning = f"{path}: the header is line {known.index + 1}. Skipped {count(above, 'line')} above it."
        return Header(known.index, known.separator, warning=warning)

    first = lines[0]
    if text_column or (first.could_be_names and len(first.cells) > 1):
        return Header(first.index, first.separator)  # the choice of columns refuses it, and lists its names
    if not first.could_be_names or any(line.could_be_names for line in lines[1:2]):
        raise no_header(path, first.index)
    warning = (
        f"{path}: line {first.index + 1} was taken as the header. If it is a text, add a line that says text above it."
    )
    return Header(first.index, first.separator, is_guessed=True, warning=warning)


def _known_header(lines: list[_Line], text_column: str, id_column: str) -> _Line | None:
    """The line that names the text column, or else the first that has a usual name."""
    named = next((line for line in lines if text_column in line.cells), None)
    usual = next((line for line in lines if line.has_usual_name(id_column)), None)
    if named and usual and usual.index < named.index and len(usual.cells) == len(named.cells):
        return usual  # the other is a row of its table, which happens to hold that word
    return named or usual


def no_header(path: Path, index: int) -> InputError:
    """The refusal of a table whose line at `index` may not be its header. It quotes nothing, as that may be a text."""
    return InputError(
        f"{path}, line {index + 1}: this may be a text or a title, and no header was found. Add a first line that "
        "names the columns, such as text or id,text. If it has a header, name the column with --text-column."
    )
