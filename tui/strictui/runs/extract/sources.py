"""The texts to extract from: JSON Lines, a spreadsheet's export, or a folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from strictui.runs.extract.form import Form
from strictui.runs.extract.spreadsheet import read_table
from strictui.util.documents import read_entries
from strictui.util.errors import InputError
from strictui.util.files import read_text
from strictui.util.jsondata import Json
from strictui.util.paths import SHIPPED, SHIPPED_NAME

_TEXT_SUFFIXES = (".txt", ".md", ".eml", ".text")
_TABLE_SUFFIXES = (".csv", ".tsv")


@dataclass(frozen=True)
class Source:
    """One text to extract from."""

    id: str
    text: str
    expected: list[Json] | None = None  # the right records, in a labelled set


def read_sources(path: Path, text_column: str | None = None, id_column: str | None = None) -> list[Source]:
    """The texts in a file or a folder. There must be some, and each must have an id of its own."""
    if path.is_dir():
        found = _from_folder(path)
    elif path.suffix.lower() in _TABLE_SUFFIXES:
        found = _from_table(path, text_column, id_column)
    else:
        found = _from_json_lines(path, text_column or "text", id_column or "id")

    place_by_id: dict[str, str] = {}
    sources = []
    for place, source in found:
        first_place = place_by_id.setdefault(source.id, place)
        if first_place != place:
            raise InputError(f"{place}: the id {source.id} was already used at {first_place}. Make each id unique.")
        sources.append(source)
    if not sources:
        raise InputError(
            f'{path}: it holds no text. Give JSON Lines of {{"id", "text"}}, CSV, or a folder of .txt files.'
        )
    return sources


def _from_folder(folder: Path) -> Iterator[tuple[str, Source]]:
    """The place and the source of each text file under a folder. Its id is its path within the folder."""
    for path in sorted(filter(_is_text_file, folder.rglob("*"))):
        yield str(path), Source(str(path.relative_to(folder)), read_text(path))


def _is_text_file(path: Path) -> bool:
    return path.suffix.lower() in _TEXT_SUFFIXES and path.is_file() and not path.name.startswith(".")


def _from_table(path: Path, text_column: str | None, id_column: str | None) -> Iterator[tuple[str, Source]]:
    """The place and the source of each row."""
    for row in read_table(path, text_column, id_column):
        yield row.place, Source(row.id, row.text)


def _from_json_lines(path: Path, text_key: str, id_key: str) -> Iterator[tuple[str, Source]]:
    """The place and the source of each line. One without an id gets its number."""
    for number, (place, record) in enumerate(read_entries(path), 1):
        if not isinstance(record, dict) or not isinstance(record.get(text_key), str):
            raise InputError(f'{place}: it has no "{text_key}". Add it, or name the key with --text-column.')
        expected = record.get("expected")
        if expected is not None and not _is_list_of_objects(expected):
            raise InputError(f"{place}: expected must be a list of records.")
        yield place, Source(str(record.get(id_key, number)), record[text_key], expected)


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def open_texts(
    file: str, schema: str | None, text_column: str | None = None, id_column: str | None = None
) -> tuple[list[Source], Form]:
    """The texts and the form that the user named. `builtin` stands for the shipped GPU orders, and for their schema."""
    is_shipped = file == SHIPPED_NAME
    path = SHIPPED / "gpu-orders.jsonl" if is_shipped else Path(file).expanduser()
    if not schema and not is_shipped:
        raise InputError("Give the JSON Schema of one record with --schema.")
    if schema and schema != SHIPPED_NAME:
        form = Form.read(Path(schema).expanduser())
    else:
        form = Form.read(SHIPPED / "gpu-order.schema.json")
    return read_sources(path, text_column, id_column), form
