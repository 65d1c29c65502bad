"""The texts to extract from: JSON Lines, a spreadsheet's export, or a folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from strictui.runs.extract.form import Form
from strictui.runs.extract.spreadsheet import read_table
from strictui.util.documents import read_records
from strictui.util.errors import InputError
from strictui.util.files import read_text
from strictui.util.jsondata import Json
from strictui.util.paths import SHIPPED, SHIPPED_NAME

_TEXT_SUFFIXES = (".txt", ".md", ".eml", ".text")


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
        found = ((place, Source(name, text)) for place, name, text in read_table(path, text_column, id_column))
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
