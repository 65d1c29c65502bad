"""Texts from a spreadsheet's export, whatever its separator, and with or without a title above its header."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from strictui.util.errors import InputError, did_you_mean
from strictui.util.files import MAX_CHARACTERS, read_text

_ROWS_BEFORE_HEADER = 20


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        yield from ((reader.line_num, row) for row in reader if any(cell.strip() for cell in row))
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: not valid CSV: {error}. Check its quotes.") from error


def _header(text: str, wanted: str) -> tuple[int, str]:
    """The header's line, from 0, and the separator. A title may stand above it."""
    lines = text.split("\n", _ROWS_BEFORE_HEADER)[:_ROWS_BEFORE_HEADER]
    named = re.compile(rf'(?:^|[,;\t|])[ "]*{re.escape(wanted)}[ "]*(?:$|[,;\t|])', re.IGNORECASE)
    filled = [n for n, line in enumerate(lines) if line.strip(",;\t| ") and not line.lower().startswith("sep=")]
    number = next((n for n in filled if named.search(lines[n])), next(iter(filled), 0))
    return number, max(",;\t|", key=re.sub('"[^"]*"', "", lines[number]).count)


def _column(path: Path, names: list[str], wanted: str, option: str) -> int | None:
    matching = [index for index, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(matching) > 1:
        raise InputError(f"{path}: {len(matching)} columns are named {wanted}. Rename one, or use {option}.")
    return next(iter(matching), None)


def read_table(path: Path, text_column: str | None, id_column: str | None) -> Iterator[tuple[str, str, str]]:
    """Each row's place, id and text."""
    csv.field_size_limit(MAX_CHARACTERS)
    text = read_text(path)
    skipped, delimiter = _header(text, text_column or "text")
    rows = _rows(path, "\n" * skipped + text.split("\n", skipped)[-1], delimiter)
    names = [name.strip() for name in next(rows, (0, []))[1]]
    texts, ids = (
        _column(path, names, text_column or "text", "--text-column"),
        _column(path, names, id_column or "id", "--id-column"),
    )
    for wanted, found in ((text_column, texts), (id_column, ids)):
        if wanted and found is None:
            raise InputError(
                f"{path}: no column is named {wanted}.{did_you_mean(wanted, names)} It has {', '.join(names)}."
            )
    others = [index for index, name in enumerate(names) if name and index != ids]
    if texts is None and len(others) > 1:
        raise InputError(f"{path}: the text could be in any of {', '.join(names)}. Choose one with --text-column.")
    if texts is None and not others:
        raise InputError(f"{path}: it has no column of texts. Add one named text.")
    texts = others[0] if texts is None else texts
    for number, (line, row) in enumerate(rows, 1):
        if any(cell.strip() for cell in row[len(names) :]):
            raise InputError(
                f"{path}, line {line}: more cells than the header has. Put a text that holds {delimiter!r} in quotes."
            )
        if len(row) <= max(texts, ids or 0):
            raise InputError(f"{path}, line {line}: fewer cells than the header has. Complete the row, or remove it.")
        if ids is not None and not row[ids].strip():
            raise InputError(f"{path}, line {line}: the id is empty. Give the row one, or remove it.")
        yield f"{path}, line {line}", str(number) if ids is None else row[ids].strip(), row[texts]
