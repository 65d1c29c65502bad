"""The texts to extract from: JSON Lines, a spreadsheet's export, or a folder."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from strictui.core.documents import read_records
from strictui.core.errors import InputError, did_you_mean
from strictui.core.files import MAX_CHARACTERS, read_text
from strictui.core.jsondata import Json
from strictui.core.paths import SHIPPED, SHIPPED_NAME
from strictui.extract.form import Form

_TEXT_SUFFIXES = (".txt", ".md", ".eml", ".text")
_ROWS_BEFORE_HEADER = 20


@dataclass(frozen=True)
class Source:
    id: str
    text: str
    expected: list[Json] | None = None  # the right records, in a labelled set


def read_sources(path: Path, text_column: str | None = None, id_column: str | None = None) -> list[Source]:
    if path.is_dir():
        files = sorted(
            p for p in path.rglob("*") if p.suffix.lower() in _TEXT_SUFFIXES and p.is_file() and p.name[0] != "."
        )
        found: Iterator[tuple[str, Source]] = ((str(p), Source(str(p.relative_to(path)), read_text(p))) for p in files)
    elif path.suffix.lower() in (".csv", ".tsv"):
        found = _table(path, text_column, id_column)
    else:
        found = _lines(path, text_column or "text", id_column or "id")
    places: dict[str, str] = {}
    sources = []
    for place, source in found:
        if places.setdefault(source.id, place) != place:
            raise InputError(
                f"{place}: the id {source.id} was already used at {places[source.id]}. Make each id unique."
            )
        sources.append(source)
    if not sources:
        raise InputError(
            f'{path}: it holds no text. Give JSON Lines of {{"id", "text"}}, CSV, or a folder of .txt files.'
        )
    return sources


def _lines(path: Path, text_key: str, id_key: str) -> Iterator[tuple[str, Source]]:
    for number, (place, record) in enumerate(read_records(path), 1):
        if not isinstance(record, dict) or not isinstance(record.get(text_key), str):
            raise InputError(f'{place}: it has no "{text_key}". Add it, or name the key with --text-column.')
        expected: Any = record.get("expected")
        if expected is not None and not (
            isinstance(expected, list) and all(isinstance(each, dict) for each in expected)
        ):
            raise InputError(f"{place}: expected must be a list of records.")
        yield place, Source(str(record.get(id_key, number)), record[text_key], expected)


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


def _table(path: Path, text_column: str | None, id_column: str | None) -> Iterator[tuple[str, Source]]:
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
        yield (
            f"{path}, line {line}",
            Source(str(number) if ids is None else row[ids].strip(), row[texts]),
        )


def open_texts(
    file: str, schema: str | None, text_column: str | None = None, id_column: str | None = None
) -> tuple[list[Source], Form]:
    """The name `builtin` stands for the shipped GPU orders, and for their schema."""
    path = SHIPPED / "gpu-orders.jsonl" if file == SHIPPED_NAME else Path(file).expanduser()
    if not schema and file != SHIPPED_NAME:
        raise InputError("Give the JSON Schema of one record with --schema.")
    own = schema and schema != SHIPPED_NAME
    form = Form.read(Path(str(schema)).expanduser() if own else SHIPPED / "gpu-order.schema.json")
    return read_sources(path, text_column, id_column), form
