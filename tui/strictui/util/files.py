"""Reading and writing users' files, with errors that name the file."""

import errno
import io
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from strictui.util.errors import InputError

MAX_CHARACTERS = 32_000_000  # of a whole document, or of one line of JSON Lines
_ENCODING_BYTES = 4  # at the start of a file, from which its encoding is told
_PRIVATE_MODE = 0o600


@contextmanager
def open_text(path: Path, errors: str = "strict", encoding: str | None = None) -> Iterator[TextIO]:
    """A file opened for reading. A failure raises InputError.

    Its encoding is the one that its first bytes show. Where they show none, it is `encoding`, or else UTF-8.
    """
    try:
        with path.open("rb") as raw:
            first_bytes = raw.peek(_ENCODING_BYTES)[:_ENCODING_BYTES]
            shown = json.detect_encoding(first_bytes)
            yield io.TextIOWrapper(raw, encoding=encoding if encoding and shown == "utf-8" else shown, errors=errors)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise InputError(f"{path}: this is not {encoding or 'UTF-8 or UTF-16'} text. Save it as UTF-8.") from error


def within_limit(text: str, place: object) -> str:
    """Returns `text`, or raises an InputError that names `place` if the text is too large."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{place}: larger than the limit of {MAX_CHARACTERS // 10**6} MB. Split it.")
    return text


def read_text(path: Path) -> str:
    """The whole text of a file that is within the limit on size."""
    with open_text(path) as file:
        return within_limit(file.read(MAX_CHARACTERS + 1), path)


def read_standard_input() -> str:
    """All the text on standard input, read as a file's is."""
    data = sys.stdin.buffer.read(MAX_CHARACTERS + 1)
    try:
        return within_limit(data.decode(json.detect_encoding(data)), "Standard input")
    except UnicodeError as error:
        raise InputError("Standard input: this is not UTF-8 or UTF-16 text. Send it as UTF-8.") from error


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
            with _open_for_writing(path) as stream:
                yield stream
            return
        if target.exists() and not os.access(target, os.W_OK):  # its folder alone would allow that
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        try:
            with _open_for_writing(descriptor) as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            if target.exists():
                os.chmod(draft, target.stat().st_mode)
            os.replace(draft, target)
        finally:
            Path(draft).unlink(missing_ok=True)


def _open_for_writing(file: Path | int) -> TextIO:
    return open(file, "w", encoding="utf-8", errors="backslashreplace", newline="")


def write_text(path: Path, text: str) -> None:
    """Replaces a file's text whole, or not at all."""
    with replacing(path) as file:
        file.write(text)


def append_line(path: Path, line: str) -> None:
    """Adds one whole line to a private file. A write that fails half way is taken back."""
    flags = os.O_RDWR | os.O_APPEND | os.O_CREAT
    with writing(path), open(os.open(path, flags, _PRIVATE_MODE), "r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        first_bytes = os.pread(file.fileno(), _ENCODING_BYTES, 0)
        if not json.detect_encoding(first_bytes).startswith("utf-8"):
            raise InputError(f"{path}: lines can only be added to UTF-8 text. Save it as UTF-8.")

        data = line.encode("utf-8", "backslashreplace") + b"\n"
        last_line_is_unfinished = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
        if last_line_is_unfinished:
            data = b"\n" + data

        unwritten = memoryview(data)
        try:
            while unwritten:
                written = file.write(unwritten)
                unwritten = unwritten[written:]
        except OSError:
            file.truncate(size)
            raise
