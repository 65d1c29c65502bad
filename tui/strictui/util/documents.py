"""JSON, JSON Lines, YAML, TOML and event streams as people save them, within stated limits."""

import json
import math
import re
from collections.abc import Generator, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from strictui.util.errors import InputError
from strictui.util.exact_json import exact_number, repeated_keys
from strictui.util.files import MAX_CHARACTERS, open_text, read_text, within_limit
from strictui.util.jsondata import MAX_DEPTH, Json, label, too_deep

# Each pattern matches a whole string first, as group 1, so that what lies inside one is left alone.
_STRING = r'("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])")
_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")
_YAML_SUFFIXES = (".yaml", ".yml")
_STREAM_START = re.compile(r'data: ?(\{\s*"|\[DONE\])|event: ?[\w.]+\s*$|:')
_LINES_WITHOUT_DATA = (":", "event:", "id:", "retry:")
STREAM_END = "[DONE]"  # the one event that is not JSON


class _RepeatedKey(Exception):
    """An object holds the same key twice."""


def _object_without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    built = dict(pairs)
    if len(built) < len(pairs):
        raise _RepeatedKey
    return built


def _finite_float(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text} is not a JSON number")
    return number


def _load(text: str, exact: bool) -> Any:
    parse_float = exact_number if exact else _finite_float
    return json.loads(
        text, object_pairs_hook=_object_without_repeats, parse_float=parse_float, parse_constant=_finite_float
    )


def _as_strict_json(text: str) -> str:
    """`text` with spaces in place of its comments and trailing commas, so that errors keep their line and column."""

    def blank_unless_string(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"[^\n]", " ", match[0])

    without_comments = _COMMENT.sub(blank_unless_string, text)
    return _TRAILING_COMMA.sub(blank_unless_string, without_comments).rstrip()


def parse_json(text: str, source: object, first_line: int = 1, *, exact: bool = False) -> Any:
    """The value of JSON text, which may hold comments and trailing commas. `exact` keeps fractions as Decimals.

    An InputError names `source`, and counts lines from `first_line`.
    """
    too_nested = f"{source}, line {first_line}: nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."
    try:
        try:
            value = _load(text, exact)
        except json.JSONDecodeError:
            text = _as_strict_json(text)
            value = _load(text, exact)
    except json.JSONDecodeError as error:
        raise InputError(_syntax_message(error, text, source, first_line)) from error
    except _RepeatedKey as error:
        raise InputError(_repeat_message(text, source, first_line)) from error
    except RecursionError as error:
        raise InputError(too_nested) from error
    except ValueError as error:  # a number that is not finite, or is too long
        problem = str(error).partition(":")[0]
        raise InputError(f"{source}, line {first_line}: {problem}. Correct it.") from error
    if too_deep(value):
        raise InputError(too_nested)
    return value


def _syntax_message(error: json.JSONDecodeError, text: str, source: object, first_line: int) -> str:
    cut_off = error.pos >= len(text) or error.msg.startswith("Unterminated")
    problem = "it ends too early. Is it cut off?" if cut_off else f"{error.msg}. Correct it there."
    line = first_line + error.lineno - 1
    return f"{source}, line {line}, column {error.colno}: not valid JSON: {problem}"


def _repeat_message(text: str, source: object, first_line: int) -> str:
    try:
        repeat = repeated_keys(text)[0]
    except (LookupError, ValueError):  # the text is also broken further on
        return f"{source}: an object holds the same key twice. Keep one."
    line = first_line + text.count("\n", 0, repeat.value.start)
    return f"{source}, line {line}: the key {label(repeat.path)} appears twice. Keep one."


def parse_document(text: str, source: object, *, exact: bool = False, as_written: bool = False) -> Any:
    """The value of one JSON, YAML or TOML document. `as_written` is that of `parse_yaml`."""
    if not text.strip():
        raise InputError(f"{source}: it is empty. Check that it was saved.")
    if str(source).lower().endswith(".toml"):
        return _parse_toml(text, source)
    looks_like_json = text.lstrip().startswith(("{", "[", "/"))  # a slash opens a comment
    if looks_like_json and not str(source).endswith(_YAML_SUFFIXES):
        return parse_json(text, source, exact=exact)

    from strictui.util.yamltext import parse_yaml  # ruamel.yaml is slow to import

    return parse_yaml(text, source, as_written=as_written)


def _parse_toml(text: str, source: object) -> Any:
    import tomllib

    try:
        # By way of JSON, in which a date is text, and which has the limits on numbers and nesting.
        return parse_json(json.dumps(tomllib.loads(text), default=str), source)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid TOML: {error}. Correct it there.") from error


def read_document(path: Path) -> Any:
    """The value of a JSON or YAML file."""
    return parse_document(read_text(path), path)


def read_entries(
    path: Path, *, exact: bool = False, encoding: str | None = None, events: bool = False
) -> Generator[tuple[str, Any], None, None]:
    """Each record of a file, after the words that place it there.

    The file is JSON Lines, records that each take several lines, an array or a lone document. JSON Lines are read one
    at a time, so such a file may be of any size. With `events`, it may also hold server-sent events.
    """
    with open_text(path, encoding=encoding) as file:
        is_json_lines = False
        numbered_lines = enumerate(_bounded_lines(file), 1)
        for number, line in numbered_lines:
            place = f"{path}, line {number}"
            within_limit(line, place)
            if _is_blank_or_comment(line):
                continue
            if events and not is_json_lines and _STREAM_START.match(line) and path.suffix not in _YAML_SUFFIXES:
                yield from _events(chain([(number, line)], numbered_lines), path, exact)
                return
            if is_json_lines or _starts_json_lines(line, path):
                is_json_lines = True
                line = line.lstrip("\ufeff")  # files that were joined end to end may have one on any line
                try:
                    record = parse_json(line, path, number, exact=exact)
                except InputError:
                    following = file.readline(MAX_CHARACTERS)
                    if not _continues_record(following):
                        raise
                    line += following
                else:
                    yield place, record
                    continue
            skipped_lines = "\n" * (number - 1)  # so that errors keep their line numbers
            text = within_limit(skipped_lines + line + file.read(MAX_CHARACTERS), path)
            yield from _records(text, path, exact)
            return


def _events(numbered_lines: Iterable[tuple[int, str]], path: Path, exact: bool) -> Iterator[tuple[str, Any]]:
    """The value of each `data:` line. Unlike a live stream's reader, it refuses any line that it does not know."""
    for number, line in numbered_lines:
        place = f"{path}, line {number}"
        line = within_limit(line, place).lstrip("\ufeff")
        if _is_blank_or_comment(line) or line.startswith(_LINES_WITHOUT_DATA):
            continue
        if not line.startswith("data:"):
            raise InputError(f"{place}: this is no part of a stream. Remove it, or write data: before it.")
        data = line.removeprefix("data:").strip()
        yield place, STREAM_END if data == STREAM_END else parse_json(data, path, number, exact=exact)


def _continues_record(line: str) -> bool:
    return bool(line.strip()) and line.startswith((" ", "\t", '"'))


def _records(text: str, path: Path, exact: bool) -> Iterator[tuple[str, Any]]:
    """The records of one document, or of JSON objects that follow each other."""
    try:
        document = parse_document(text, path, exact=exact)
    except InputError as error:
        cause = error.__cause__
        if not (isinstance(cause, json.JSONDecodeError) and cause.msg == "Extra data"):
            raise
        yield from _joined_records(_as_strict_json(text), path, exact)
    else:
        yield from _entries(document, path)


def _joined_records(text: str, path: Path, exact: bool) -> Iterator[tuple[str, Any]]:
    decoder = json.JSONDecoder()
    line = 1
    end = 0
    previous_start = 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and (start := gap.end()) < len(text):
        line += text.count("\n", previous_start, start)
        previous_start = start
        try:
            end = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            end = len(text)  # parsing all the rest gives the message
        yield f"{path}, line {line}", parse_json(text[start:end], path, line, exact=exact)


def refuse_unless_json_lines(path: Path) -> None:
    """Checks that a file with records can take one more line. An array or a longer document would be broken by it."""
    with open_text(path) as file:
        if not file.encoding.startswith("utf-8"):
            raise InputError(f"{path}: lines can only be added to UTF-8 text. Save it as UTF-8.")
        first_line = next((line for line in _bounded_lines(file) if not _is_blank_or_comment(line)), "")
    if not _starts_json_lines(first_line, path):
        raise InputError(f"{path}: lines can only be added to JSON Lines, with one request a line. Name another file.")


def _is_blank_or_comment(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith(("//", "#"))


def _bounded_lines(file: TextIO) -> Iterator[str]:
    """The lines of a file. One that is past the limit is cut just after it, and never read whole."""
    while line := file.readline(MAX_CHARACTERS + 1):
        yield line


def _starts_json_lines(line: str, path: Path) -> bool:
    """Whether a file's first line is a record by itself, and not the start of a longer document."""
    line = line.strip()
    if not line.startswith("{") or line == "{":
        return False
    return line.endswith("}") or path.suffix == ".jsonl"


def _entries(document: Any, path: Path) -> Iterator[tuple[str, Any]]:
    entries = document if isinstance(document, list) else [document]
    for number, entry in enumerate(entries, 1):
        yield f"{path}, entry {number}", entry
