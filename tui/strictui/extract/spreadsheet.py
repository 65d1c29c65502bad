"""Texts from a spreadsheet's export, whatever its separator, and with or without a title above its header."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from strictui.extract.header import Header, find_header, no_header
from strictui.util.errors import InputError, did_you_mean
from strictui.util.files import MAX_CHARACTERS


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
    header = find_header(path, text, text_column, id_column)
    return Spreadsheet(list(_texts_below(header, path, text, text_column, id_column)), header.warning)


def _texts_below(
    header: Header, path: Path, text: str, text_column: str | None, id_column: str | None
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
            raise no_header(path, header.index)  # a title, which the spreadsheet padded to the table's width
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
