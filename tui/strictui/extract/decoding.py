"""The text of a source file, in the encoding that the user named, with the line of a byte that does not fit."""

import re
from pathlib import Path

from strictui.util.errors import InputError
from strictui.util.files import MAX_CHARACTERS, open_text, within_limit

UNDECODED_BYTE = re.compile("[\udc80-\udcff]")  # as the surrogateescape handler writes one
ASK_FOR_ENCODING = "Name its encoding with --encoding, such as cp1252 or gb18030, or save it as UTF-8."


def check_encoding(encoding: str) -> None:
    """Raises InputError unless this is the name of a text encoding."""
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"No encoding is named {encoding}. Use a name such as cp1252 or gb18030.") from error


def read_escaped(path: Path, encoding: str | None = None) -> str:
    """A file's text, in which each byte that does not fit the encoding is kept as an `UNDECODED_BYTE`."""
    with open_text(path, errors="surrogateescape", encoding=encoding) as file:
        return within_limit(file.read(MAX_CHARACTERS + 1), path)


def read_decoded(path: Path, encoding: str | None) -> str:
    """A file's text. Every byte of it must fit the encoding."""
    text = read_escaped(path, encoding)
    if undecoded := UNDECODED_BYTE.search(text):
        line = text.count("\n", 0, undecoded.start()) + 1
        raise InputError(f"{path}, line {line}: this is not {encoding or 'UTF-8'} text. {ASK_FOR_ENCODING}")
    return text
