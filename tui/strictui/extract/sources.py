"""The texts to extract from: JSON Lines, a spreadsheet's export, a mail, or a folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from strictui.extract.decoding import check_encoding, read_decoded
from strictui.extract.form import RecordForm
from strictui.extract.mail import read_mail
from strictui.extract.spreadsheet import read_spreadsheet
from strictui.util.documents import read_entries
from strictui.util.errors import InputError
from strictui.util.jsondata import Json
from strictui.util.paths import SHIPPED, SHIPPED_NAME
from strictui.util.text import count, shorten

_MAIL_SUFFIX = ".eml"
_TEXT_SUFFIXES = (".txt", ".md", _MAIL_SUFFIX, ".text")
_TABLE_SUFFIXES = (".csv", ".tsv")
_NAMED_IN_A_WARNING = 3


@dataclass(frozen=True)
class Source:
    """One text to extract from."""

    id: str
    text: str
    expected: list[Json] | None = None  # the right records, in a labelled set


@dataclass(frozen=True)
class ReadOptions:
    """What the user said of how to read the texts. None leaves it to the reader."""

    text_column: str | None = None
    id_column: str | None = None
    encoding: str | None = None


@dataclass
class Texts:
    """The texts of a file or a folder, and all that was left out of them."""

    sources: list[Source] = field(default_factory=list)
    skipped_files: list[str] = field(default_factory=list)
    skipped_attachments: list[str] = field(default_factory=list)
    header_warning: str | None = None

    @property
    def warnings(self) -> list[str]:
        """A message for each kind of thing that was left out."""
        warnings = [self.header_warning] if self.header_warning else []
        if self.skipped_files:
            warnings.append(f"Skipped {_listed(self.skipped_files, 'file')}. Only .txt, .md and .eml files are read.")
        if self.skipped_attachments:
            warnings.append(f"Skipped {_listed(self.skipped_attachments, 'attachment')}. Only a mail's text is read.")
        return warnings


def _listed(names: list[str], noun: str) -> str:
    """A count with its first few names, such as "2 files: a.pdf, b.png"."""
    shown = ", ".join(shorten(name) for name in names[:_NAMED_IN_A_WARNING])
    rest = len(names) - _NAMED_IN_A_WARNING
    return f"{count(len(names), noun)}: {shown}" + (f" and {rest:,} more" if rest > 0 else "")


def read_texts(path: Path, options: ReadOptions) -> Texts:
    """The texts in a file or a folder. There must be some, and each must have an id of its own."""
    if options.encoding:
        check_encoding(options.encoding)
    if path.is_dir():
        texts = _from_files(path, _visible_files(path), options.encoding)
    elif path.suffix.lower() == _MAIL_SUFFIX and path.is_file():
        texts = _from_files(path.parent, [path], options.encoding)
    elif path.suffix.lower() in _TABLE_SUFFIXES:
        texts = _from_table(path, options)
    else:
        texts = Texts(_with_unique_ids(_from_json_lines(path, options)))
    if not texts.sources:
        advice = 'Give JSON Lines of {"id", "text"}, CSV with a header, or a folder of .txt files.'
        raise InputError(" ".join([f"{path}: it holds no text.", *texts.warnings, advice]))
    return texts


def _with_unique_ids(found: Iterator[tuple[str, Source]]) -> list[Source]:
    """The sources, of which each comes with its place. An id that stands twice is refused."""
    place_by_id: dict[str, str] = {}
    sources = []
    for place, source in found:
        first_place = place_by_id.setdefault(source.id, place)
        if first_place != place:
            raise InputError(f"{place}: the id {source.id} was already used at {first_place}. Make each id unique.")
        sources.append(source)
    return sources


def _visible_files(folder: Path) -> list[Path]:
    """What is under a folder and not hidden, in order. A link to a folder is listed, and not followed."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot read it: {error.strerror}. Allow it, or move it away.") from error

    found: list[Path] = []
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name) for name in files + links if not name.startswith(".")]
    return sorted(found)


def _from_files(folder: Path, paths: list[Path], encoding: str | None) -> Texts:
    """A text for each file of a kind that is read. Its id is its path within the folder."""
    texts = Texts()
    for path in paths:
        name = str(path.relative_to(folder))
        suffix = path.suffix.lower()
        if suffix not in _TEXT_SUFFIXES or not path.is_file():
            texts.skipped_files.append(name)
        elif suffix == _MAIL_SUFFIX:
            mail = read_mail(path, encoding)
            texts.sources.append(Source(name, mail.text))
            texts.skipped_attachments += [f"{attachment} in {name}" for attachment in mail.attachments]
        else:
            texts.sources.append(Source(name, read_decoded(path, encoding)))
    return texts


def _from_table(path: Path, options: ReadOptions) -> Texts:
    """A text for each row."""
    table = read_spreadsheet(path, read_decoded(path, options.encoding), options.text_column, options.id_column)
    sources = _with_unique_ids((row.place, Source(row.id, row.text)) for row in table.rows)
    return Texts(sources, header_warning=table.warning)


def _from_json_lines(path: Path, options: ReadOptions) -> Iterator[tuple[str, Source]]:
    """The place and the source of each line. One without an id gets its number."""
    text_key = options.text_column or "text"
    id_key = options.id_column or "id"
    for number, (place, record) in enumerate(read_entries(path, encoding=options.encoding), 1):
        if not isinstance(record, dict) or not isinstance(record.get(text_key), str):
            raise InputError(f'{place}: it has no "{text_key}". Add it, or name the key with --text-column.')
        expected = record.get("expected")
        if expected is not None and not _is_list_of_objects(expected):
            raise InputError(f"{place}: expected must be a list of records.")
        yield place, Source(str(record.get(id_key, number)), record[text_key], expected)


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def open_texts(file: str, schema: str | None, options: ReadOptions) -> tuple[Texts, RecordForm]:
    """The texts and the form that the user named. `builtin` stands for the shipped GPU orders, and for their schema."""
    is_shipped = file == SHIPPED_NAME
    path = SHIPPED / "gpu-orders.jsonl" if is_shipped else Path(file).expanduser()
    if not schema and not is_shipped:
        raise InputError("Give the JSON Schema of one record with --schema.")
    if schema and schema != SHIPPED_NAME:
        form = RecordForm.read(Path(schema).expanduser())
    else:
        form = RecordForm.read(SHIPPED / "gpu-order.schema.json")
    return read_texts(path, options), form
