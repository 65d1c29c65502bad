"""Texts from a spreadsheet's export, whatever its separator. Its header may have a title above it, or be missing."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from strictui.util.errors import InputError, did_you_mean
from strictui.util.files import MAX_CHARACTERS
from strictui.util.text import count

SEARCHED_LINES = 20
_SEPARATORS = ",;\t|"
_QUOTED = re.compile('"[^"]*"')
_USUAL_TEXT_NAMES = frozenset(["message", "body", "content", "comment", "description"])
# A column's name is a few words, with no number or sentence in it. Chinese has no spaces, so its length counts.
_NAME = re.compile(r"[^\W\d]+([ -][^\W\d]+){0,2}")
_CHINESE_PHRASE = re.compile(r"[\u3400-\u9fff]{7}")


class SpreadsheetRow(NamedTuple):
    """One text of a table. Its `place` is the file and the line, for messages."""

    place: str
    id: str
    text: str


@dataclass(frozen=True)
class Spreadsheet:
    """The rows of a table, and a warning if a line that was not read as one may be a text."""

    rows: list[SpreadsheetRow]
    warning: str | None


@dataclass(frozen=True)
class _Columns:
    """The positions of the columns that are read. Without a column of ids, the rows are numbered."""

    text: int
    id: int | None


def read_spreadsheet(path: Path, text: str, text_column: str | None, id_column: str | None) -> Spreadsheet:
    """The table in `text`, which is the content of the file at `path`."""
    csv.field_size_limit(MAX_CHARACTERS)
    header = _find_header(path, text, text_column, id_column)
    return Spreadsheet(list(_texts_below(header, path, text, text_column, id_column)), header.warning)


@dataclass(frozen=True)
class _Header:
    """Where a table's header stands."""

    index: int  # of its line, from 0
    separator: str
    is_guessed: bool = False  # it has no name that is known, so it may be a text
    warning: str | None = None


def _texts_below(
    header: _Header, path: Path, text: str, text_column: str | None, id_column: str | None
) -> Iterator[SpreadsheetRow]:
    """Each row below the header that is not blank."""
    separator = header.separator
    # The lines above the header are emptied and not removed, so that messages give the file's own line numbers.
    from_header = text.split("\n", header.index)[-1]
    rows = _rows(path, "\n" * header.index + from_header, separator)
    _, header_cells = next(rows, ("", []))
    names = [name.strip() for name in header_cells]
    columns = _choose_columns(path, names, text_column, id_column)

    for number, (place, cells) in enumerate(rows, 1):
        if header.is_guessed and not _is_blank(cells[columns.text + 1 : len(names)]):
            raise _no_header(path, header.index)  # a title, which the spreadsheet padded to the table's width
        if not _is_blank(cells[len(names) :]):
            raise InputError(f"{place}: more cells than the header has. Put a text that holds {separator!r} in quotes.")
        if len(cells) <= max(columns.text, columns.id or 0):
            raise InputError(f"{place}: fewer cells than the header has. Complete the row, or remove it.")
        row_id = str(number) if columns.id is None else cells[columns.id].strip()
        if not row_id:
            raise InputError(f"{place}: the id is empty. Give the row one, or remove it.")
        yield SpreadsheetRow(place, row_id, cells[columns.text])


def _is_blank(cells: list[str]) -> bool:
    return not any(cell.strip() for cell in cells)


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    """The place and the cells of each row that is not blank."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if not _is_blank(cells):
                yield f"{path}, line {reader.line_num}", cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: not valid CSV: {error}. Check its quotes.") from error


def _choose_columns(path: Path, names: list[str], text_column: str | None, id_column: str | None) -> _Columns:
    """The columns that the user named, or else those named text and id. A lone other column is taken as the text."""
    text_index = _find_column(path, names, text_column or "text", "--text-column")
    id_index = _find_column(path, names, id_column or "id", "--id-column")
    for wanted, index in ((text_column, text_index), (id_column, id_index)):
        if wanted and index is None:
            hint = did_you_mean(wanted, names)
            raise InputError(f"{path}: no column is named {wanted}.{hint} It has {', '.join(names)}.")
    if text_index is not None:
        return _Columns(text_index, id_index)

    others = [index for index, name in enumerate(names) if name and index != id_index]
    if len(others) > 1:
        raise InputError(f"{path}: the text could be in any of {', '.join(names)}. Choose one with --text-column.")
    if not others:
        raise InputError(f"{path}: it has no column of texts. Add one named text.")
    return _Columns(others[0], id_index)


def _find_column(path: Path, names: list[str], wanted: str, option: str) -> int | None:
    """The position of the column that has a name, whatever its case, or None if no column has it."""
    matching = [index for index, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(matching) > 1:
        raise InputError(f"{path}: {len(matching)} columns are named {wanted}. Rename one, or use {option}.")
    return matching[0] if matching else None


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


def _find_header(path: Path, text: str, text_column: str | None, id_column: str | None) -> _Header:
    """The header of a table. Raises InputError where its first line is as likely to be a text or a title."""
    first_lines = text.split("\n", SEARCHED_LINES)[:SEARCHED_LINES]
    lines = [line for index, each in enumerate(first_lines) if (line := _Line(index, each)).cells]
    if not lines:
        raise InputError(f"{path}: it is empty, or its first {SEARCHED_LINES} lines are. Begin it with a header.")
    if known := _known_header(lines, (text_column or "text").casefold(), (id_column or "id").casefold()):
        warning = None
        if above := lines.index(known):
            warning = f"{path}: the header is line {known.index + 1}. Skipped {count(above, 'line')} above it."
        return _Header(known.index, known.separator, warning=warning)

    first = lines[0]
    if text_column or (first.could_be_names and len(first.cells) > 1):
        return _Header(first.index, first.separator)  # the choice of columns refuses it, and lists its names
    if not first.could_be_names or any(line.could_be_names for line in lines[1:2]):
        raise _no_header(path, first.index)
    warning = (
        f"{path}: line {first.index + 1} was taken as the header. If it is a text, add a line that says text above it."
    )
    return _Header(first.index, first.separator, is_guessed=True, warning=warning)


def _known_header(lines: list[_Line], text_column: str, id_column: str) -> _Line | None:
    """The line that names the text column, or else the first that has a usual name."""
    named = next((line for line in lines if text_column in line.cells), None)
    usual = next((line for line in lines if line.has_usual_name(id_column)), None)
    if named and usual and usual.index < named.index and len(usual.cells) == len(named.cells):
        return usual  # the other is a row of its table, which happens to hold that word
    return named or usual


def _no_header(path: Path, index: int) -> InputError:
    """The refusal of a table whose line at `index` may not be its header. It quotes nothing, as that may be a text."""
    return InputError(
        f"{path}, line {index + 1}: this may be a text or a title, and no header was found. Add a first line that "
        "names the columns, such as text or id,text. If it has a header, name the column with --text-column."
    )
