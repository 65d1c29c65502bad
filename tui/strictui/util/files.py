"""Reading and writing users' files, with errors that name the file."""

import io
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from strictui.util.errors import InputError

MAX_CHARACTERS = 32_000_000  # of a whole document, or of one line of JSON Lines


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[TextIO]:
    try:
        with path.open("rb") as raw:
            yield io.TextIOWrapper(raw, encoding=json.detect_encoding(raw.peek(4)[:4]), errors=errors)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise InputError(f"{path}: this is not UTF-8 or UTF-16 text. Save it as UTF-8.") from error


def within_limit(text: str, place: object) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{place}: larger than the limit of {MAX_CHARACTERS // 10**6} MB. Split it.")
    return text


def read_text(path: Path) -> str:
    with open_text(path) as file:
        return within_limit(file.read(MAX_CHARACTERS + 1), path)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Makes the folder of `path`, and turns a failure to write there into a message."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot write it: {error.strerror}. Free some space, or use a folder that you can write."
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file that takes the place of `path` whole, or not at all. New files are private to the user."""
    target = path.resolve()
    with writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
                yield stream
            return
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with open(descriptor, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            if target.exists():
                os.chmod(draft, target.stat().st_mode)
            os.replace(draft, target)
        finally:
            Path(draft).unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text)


def append_line(path: Path, line: str) -> None:
    """Adds one whole line to a private file. A write that fails half way is taken back."""
    with writing(path), open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "r+b", 0) as file:
        size = file.seek(0, os.SEEK_END)
        if not json.detect_encoding(os.pread(file.fileno(), 4, 0)).startswith("utf-8"):
            raise InputError(f"{path}: lines can only be added to UTF-8 text. Save it as UTF-8.")
        unfinished = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
        data = memoryview(b"\n" * unfinished + line.encode("utf-8", "backslashreplace") + b"\n")
        try:
            while data:
                data = data[file.write(data) :]
        except OSError:
            file.truncate(size)
            raise
